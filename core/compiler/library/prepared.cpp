#include "compiler/library/prepared.hpp"

#include "clc/tree/tree.hpp"
#include "compiler/ir/rewrite.hpp"
#include "compiler/passes/passes.hpp"
#include "compiler/translate/translate.hpp"
#include "math/library.hpp"

#include <mutex>
#include <stdexcept>

namespace lazycl::compiler {
namespace {

constexpr std::string_view soft_float_text =
#include "soft_float.cl.inc"
    ;
constexpr std::string_view flushing_text =
#include "flushing.cl.inc"
    ;

std::shared_ptr<const clc::Program> program_with(const std::string& function) {
    clc::Source source{function + ".cl"};
    if (function.starts_with("lzs_")) {
        source.text = soft_float_text;
        if (function.starts_with("lzs_flushing_")) source.text += flushing_text;
        source.options = function.ends_with("_f32") ? "-DBITS=32" : "-DBITS=64";
    } else {
        source.text = math::library(std::vector{function}).source;
    }
    source.text += "kernel void unused(void) {}";
    return clc::compile(source).kernels.front().program;
}

/// Drops what the strict rules add for users' code.
void trust(Routine& routine) {
    rewrite(routine, [](Builder&, Instruction& it) -> Replacement {
        if (it.is(Opcode::canonical)) return it.operands[0];
        if (it.is(Opcode::to_signed) || it.is(Opcode::to_unsigned)) it.bits = 1;
        return keep;
    });
}

void make_plain(Unit& unit) {
    for (const auto pass : {inline_calls, group_labels, remove_jumps}) pass(unit);
    do {
        for (const auto pass : {forward_values, remove_dead_code, join_branches, select_for_branches,
                                forward_values, follow_pointers, remove_dead_code})
            pass(unit);
    } while (promote_objects(unit));
    resolve_pointers(unit);
    verify(unit);
}

using PreparedUnits = std::map<std::string, Unit, std::less<>>;

/// With the functions that it calls, while their program is at hand.
void prepare_from(const clc::Program& program, const std::string& name, PreparedUnits& units) {
    if (units.contains(name)) return;
    const auto function = std::ranges::find(program.functions, name, &clc::Function::name);
    if (function == program.functions.end()) throw std::logic_error("the library has no function " + name);
    Unit unit = translate_by_value(**function);
    for (Routine& routine : unit.routines) trust(routine);
    make_plain(unit);
    for (const Routine& routine : unit.routines)
        if (&routine != &unit.root()) prepare_from(program, routine.name, units);
    units.emplace(name, std::move(unit));
}

} // namespace

const Routine& prepared(const std::string& function) {
    struct Cache {
        std::mutex mutex;
        PreparedUnits units;
    };
    // Never destroyed, since a compile in the background may outlive main().
    static auto* const cache = new Cache;
    const std::lock_guard lock{cache->mutex};
    if (!cache->units.contains(function)) prepare_from(*program_with(function), function, cache->units);
    return cache->units.at(function).root();
}

} // namespace lazycl::compiler
