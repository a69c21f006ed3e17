// The entry for element-wise kernels, one or several, as one pass. A work-item loads a few elements of each
// buffer into a private object, runs the steps on each element there, and stores the results. Inlining and
// `promote_objects` then hand each step's result to the next, and `merge_accesses` makes the loads wide.
//
//     y[id] = f(x[id])               own_x = x[4 * id ... 4 * id + 3]
//     z[id] = g(y[id])         ->    for each of the four: own_y = f(own_x), own_z = g(own_y)
//                                    z[4 * id ... 4 * id + 3] = own_z
#include "clc/analysis/analysis.hpp"
#include "clc/tree/tree.hpp"
#include "compiler/analysis/affine.hpp"
#include "compiler/ir/rewrite.hpp"
#include "compiler/passes/entries.hpp"
#include "compiler/passes/passes.hpp"
#include "compiler/translate/translate.hpp"

#include <variant>

namespace lazycl::compiler {
namespace {

/// Null for a parameter that is no pointer.
const clc::CType* element_type(const clc::Kernel& kernel, std::size_t parameter) {
    const clc::CType& type = *kernel.function->parameters[parameter]->type;
    return type.is_pointer() ? type.element : nullptr;
}

/// Every access of such a kernel is within the work-item's own element. This counts its offset from there.
void confine_to_element(Routine& routine, const clc::Kernel& kernel) {
    rewrite(routine, [&](Builder& b, Instruction& it) {
        const auto parameter = std::ranges::find(routine.parameters, it.object(), &Parameter::object);
        if (!it.object() || parameter - routine.parameters.begin() >= std::ssize(kernel.parameters))
            return keep;
        const clc::CType* element = element_type(kernel, parameter - routine.parameters.begin());
        if (!element) return keep;
        const auto is_whole = [&](const auto& term) {
            return as_signed(term.second, 64) % as_signed(element->size, 64) == 0;
        };
        const Affine offset = affine(it.operands[0]);
        const auto size = static_cast<std::int64_t>(element->size);
        it.operands[0] = std::ranges::all_of(offset.terms, is_whole)
                             ? b.constant(i64, (as_signed(offset.constant, 64) % size + size) % size)
                             : b.with(Opcode::unsigned_remainder, it.operands[0], element->size);
        return keep;
    });
}

unsigned width_for(const clc::Kernel& kernel, const Tuning& tuning) {
    // With a loop, the time goes into arithmetic, and more work-items hide its latency better.
    if (kernel.loops || kernel.private_bytes > 64) return 1;
    std::size_t largest = 4;
    for (std::size_t i = 0; i < kernel.parameters.size(); ++i) {
        const clc::CType* element = element_type(kernel, i);
        if (element && !element->is_numeric()) return 1;
        if (element) largest = std::max<std::size_t>(largest, element->size);
    }
    return std::max<std::size_t>(tuning.wide_bytes / largest, 1);
}

class ElementWriter {
public:
    struct Buffer {
        /// Null for a temporary.
        Object* far = nullptr;
        bool loaded = false;
        bool stored = false;
        /// The buffer whose elements its own start as. With none, those that aren't loaded start as zeros.
        std::optional<std::size_t> source;
        const clc::CType* type = nullptr;
    };
    struct Step {
        Routine* routine = nullptr;
        /// For each parameter: a buffer's index, or what is passed by value.
        std::vector<std::variant<std::size_t, Actual>> arguments;
    };

    ElementWriter(Unit& unit, std::string name)
        : b(add_routine(unit, Routine::Role::entry, std::move(name))), unit_(unit) {}

    void write(unsigned width, bool in_runs) {
        size_ = b.bits_as(b.at_most(b.routine.add_parameter(i64), INT32_MAX), in_runs ? i64 : i32);
        if (in_runs) return OwnRun(b, size_, 0).for_each(b, [&](Value id) { run(id, 1); });
        const Value chunk = b.bits_as(b.query(Builtin::get_global_id, 0), i32);
        const auto rest = [&] {
            if (width == 1) return;
            const Value first = b.with(Opcode::multiply, chunk, width);
            b.count(first, size_, nullptr, {.unroll = 1, .over_items = true}, [&](Value id) { run(id, 1); });
        };
        b.if_(
            b.below(chunk, b.with(Opcode::unsigned_divide, size_, width)), [&] { run(chunk, width); }, rest);
    }

    Builder b;
    std::vector<Buffer> buffers;
    std::vector<Step> steps;

private:
    void move(const Address& to, const Address& from, const clc::CType& type, unsigned count) {
        std::vector<Fragment> fragments;
        for (unsigned k = 0; k < count; ++k)
            for (const Fragment& fragment : fragments_of(type))
                fragments.push_back({fragment.offset + k * type.size, fragment.bytes, fragment.type});
        b.copy(to, from, count * type.size, fragments);
    }

    /// Runs the steps on the `count` elements of one chunk.
    void run(Value chunk, unsigned count) {
        chunk = b.bits_as(b.at_most(chunk, INT32_MAX / count), i64);
        std::vector<Object*> near(buffers.size());
        const auto far = [&](const Buffer& buffer) {
            return b.element(b.start_of(buffer.far), chunk, count * buffer.type->size);
        };
        for (std::size_t i = 0; i < buffers.size(); ++i) {
            near[i] = unit_.new_object({.name = "elements", .bytes = count * buffers[i].type->size});
            if (buffers[i].loaded)
                move(b.start_of(near[i]), far(buffers[i]), *buffers[i].type, count);
            else
                b.clear(near[i]);
        }
        Item item(b);
        item.size[0] = b.bits_as(size_, i64);
        for (unsigned k = 0; k < count; ++k) {
            item.id[0] = b.with(Opcode::add, b.with(Opcode::multiply, chunk, count), k);
            run_steps(near, k, item);
        }
        for (std::size_t i = 0; i < buffers.size(); ++i)
            if (buffers[i].stored) move(far(buffers[i]), b.start_of(near[i]), *buffers[i].type, count);
    }

    void run_steps(const std::vector<Object*>& near, unsigned k, const Item& item) {
        std::vector<bool> started(buffers.size());
        const auto element = [&](std::size_t i) {
            return b.moved(b.start_of(near[i]), k * buffers[i].type->size);
        };
        for (const Step& step : steps) {
            std::vector<Actual> actuals;
            for (const auto& argument : step.arguments) {
                const std::size_t* i = std::get_if<std::size_t>(&argument);
                actuals.push_back(i ? Actual{element(*i).offset, near[*i]} : std::get<Actual>(argument));
                if (!i || started[*i] || !buffers[*i].source) continue;
                started[*i] = true;
                move(element(*i), element(*buffers[*i].source), *buffers[*i].type, 1);
            }
            call_routine(b, *step.routine, actuals, item);
        }
    }

    Unit& unit_;
    Value size_ = nullptr;
};

} // namespace

unsigned elements_to_an_item(const clc::Kernel& kernel, const Tuning& tuning) {
    // A guarded kernel may be given buffers that are shorter than its launch, which wide loads would overrun.
    for (const clc::ParameterUse& use : kernel.analysis->parameters)
        if ((use.loaded || use.stored) && std::ranges::none_of(use.certain, [](const clc::Access& access) {
                return access.guards.empty();
            }))
            return 1;
    return width_for(kernel, tuning);
}

void launch_wide(Unit& unit, const clc::Kernel& kernel, unsigned width) {
    Routine& root = unit.root();
    confine_to_element(root, kernel);
    ElementWriter writer(unit, root.name);
    auto& step = writer.steps.emplace_back(ElementWriter::Step{&root});
    for (std::size_t i = 0; i < kernel.parameters.size(); ++i) {
        const Actual actual = relay(writer.b, root.parameters[i]);
        const clc::CType* element = element_type(kernel, i);
        if (!element) {
            step.arguments.emplace_back(actual);
            continue;
        }
        const clc::ParameterUse& use = kernel.analysis->parameters[i];
        step.arguments.emplace_back(writer.buffers.size());
        writer.buffers.push_back({actual.object, use.loaded || use.stored, use.stored, {}, element});
    }
    writer.write(width, false);
}

void fuse_elements(Unit& unit, const Chain& chain, const KernelRoutines& routines, const Tuning& tuning,
                   Lowered& lowered) {
    using Role = Chain::Buffer::Role;
    lowered.width = SIZE_MAX;
    for (const auto& [kernel, routine] : routines) {
        confine_to_element(*routine, *kernel);
        lowered.width = std::min<std::size_t>(lowered.width, width_for(*kernel, tuning));
    }
    ElementWriter writer(unit, "fused");
    const StepChecks checks(unit, writer.b, chain);
    for (const Chain::Buffer& buffer : chain.buffers) {
        auto& own = writer.buffers.emplace_back();
        own.loaded = buffer.role == Role::input;
        own.stored = buffer.role == Role::result;
        if (buffer.start == Chain::Buffer::Start::copy) own.source = buffer.source;
        if (buffer.role == Role::temporary) continue;
        own.far = unit.new_object({.name = "buffer", .space = AddressSpace::global, .read_only = own.loaded});
        relay(writer.b, {.object = own.far});
    }
    for (const Chain::Step& step : chain.steps) {
        auto& own = writer.steps.emplace_back(ElementWriter::Step{routines.at(step.kernel)});
        for (std::size_t i = 0; i < step.kernel->parameters.size(); ++i) {
            const clc::CType* element = element_type(*step.kernel, i);
            if (!element) {
                own.arguments.emplace_back(relay_copy(unit, writer.b, own.routine->parameters[i]));
                continue;
            }
            own.arguments.emplace_back(step.buffers[i]);
            auto& buffer = writer.buffers[step.buffers[i]];
            if (!buffer.type) buffer.type = element;
            if (buffer.source && !writer.buffers[*buffer.source].type)
                writer.buffers[*buffer.source].type = element;
        }
        for (const Actual& actual : checks.actuals(step)) own.arguments.emplace_back(actual);
    }
    checks.take_buffer();
    checks.take_word();
    writer.write(lowered.width, tuning.loops_over_items);
}

} // namespace lazycl::compiler
