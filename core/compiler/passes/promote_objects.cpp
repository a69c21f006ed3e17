// Keeps a private object in registers if every access to it is at a constant offset. It is cut wherever an
// access starts or ends, so a union that is read as another type is only shifted and masked. Once fused steps
// are inlined, this is also what hands one step's store to the next one's load.
//
//     store s[4] v0              set s_4 v0
//     v1 = load s[4]       ->    v1 = get s_4
#include "compiler/analysis/aliases.hpp"
#include "compiler/ir/rewrite.hpp"
#include "compiler/passes/passes.hpp"

#include <set>

namespace lazycl::compiler {
namespace {

constexpr std::size_t most_cells = 512;

/// Bytes that every access takes all or none of. The register has them extended with zeros.
struct Cell {
    unsigned bytes = 0;
    Register* held = nullptr;
};
/// By their offsets.
using Cells = std::map<std::uint64_t, Cell>;

ValueType moved_type(const Instruction& access) {
    return access.is(Opcode::load) ? access.type : access.operands[2]->type;
}

bool is_fixed_access(const Instruction& it) {
    const std::uint64_t size = it.object()->bytes;
    const Instruction& offset = *it.operands[0];
    if (it.is(Opcode::clear)) return offset.is_constant(0) && it.bits == size;
    return !it.is(Opcode::atomic) && offset.is(Opcode::constant) && offset.bits < size &&
           it.access.bytes <= size - offset.bits;
}

std::optional<Cells> cut(Routine& routine, const std::vector<const Instruction*>& accesses) {
    std::set<std::uint64_t> cuts;
    for (const Instruction* it : accesses) {
        if (!is_fixed_access(*it)) return std::nullopt;
        if (!it->is(Opcode::clear))
            cuts.insert({it->operands[0]->bits, it->operands[0]->bits + it->access.bytes});
    }
    if (cuts.size() > most_cells) return std::nullopt;
    Cells cells;
    for (const Instruction* it : accesses) {
        const std::uint64_t start = it->operands[0]->bits;
        for (auto at = cuts.find(start); !it->is(Opcode::clear) && *at < start + it->access.bytes; ++at) {
            Cell& cell = cells[*at];
            cell.bytes = *std::next(at) - *at;
            if (!cell.held) cell.held = routine.new_register(cell.bytes > 4 ? i64 : i32, it->object()->name);
            if (cell.bytes == it->access.bytes && is_float(moved_type(*it)))
                cell.held->type = moved_type(*it);
        }
    }
    return cells;
}

Replacement use_cells(Builder& b, const Instruction& it, const Cells& cells) {
    if (it.is(Opcode::clear)) {
        for (const auto& entry : cells) b.set(entry.second.held, b.constant(entry.second.held->type, 0));
        return removed;
    }
    const std::uint64_t start = it.operands[0]->bits;
    const ValueType word = integer_of(it.access.bytes);
    Value loaded = b.constant(word, 0);
    for (auto at = cells.find(start); at != cells.end() && at->first < start + it.access.bytes; ++at) {
        const std::uint64_t shift = 8 * (at->first - start);
        const Cell& cell = at->second;
        if (it.is(Opcode::load)) {
            loaded = b.apply(Opcode::bit_or, loaded,
                             b.with(Opcode::shift_left, b.bits_as(b.get(cell.held), word), shift));
            continue;
        }
        const Value moved = b.with(Opcode::shift_right, b.bits_as(it.operands[2], word), shift);
        b.set(cell.held,
              b.bits_as(b.with(Opcode::bit_and, moved, all_ones(8 * cell.bytes)), cell.held->type));
    }
    return it.is(Opcode::load) ? b.bits_as(loaded, it.type) : removed;
}

} // namespace

bool promote_objects(Unit& unit) {
    const auto sole = sole_objects(unit);
    bool any = false;
    for (Routine& routine : unit.routines) {
        std::unordered_map<const Object*, std::vector<const Instruction*>> accesses;
        walk(routine.body, [&](const Instruction& it) {
            if (sole.contains(it.object())) accesses[it.object()].push_back(&it);
        });
        std::unordered_map<const Object*, Cells> promoted;
        for (const Object* object : objects_of(routine))
            if (auto cells = sole.contains(object) ? cut(routine, accesses[object]) : std::nullopt)
                promoted[object] = std::move(*cells);
        any |= !promoted.empty();
        rewrite(routine, [&](Builder& b, const Instruction& it) {
            const auto found = promoted.find(it.object());
            return found == promoted.end() ? keep : use_cells(b, it, found->second);
        });
    }
    return any;
}

} // namespace lazycl::compiler
