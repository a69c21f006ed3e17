// The entry for an element-wise kernel that gives each of the device's work-items several elements, so that
// its loads and stores can be wide.
//
//     y[id] = f(x[id])         ->    own_x = x[4 * id ... 4 * id + 3]
//                                    for each of the four: own_y = f(own_x)
//                                    y[4 * id ... 4 * id + 3] = own_y
#include "clc/analysis/analysis.hpp"
#include "clc/tree/tree.hpp"
#include "compiler/passes/element_writer.hpp"
#include "compiler/passes/passes.hpp"

#include <algorithm>

namespace lazycl::compiler {
namespace {

std::vector<std::uint32_t> pointee_bytes(const clc::Kernel& kernel) {
    std::vector<std::uint32_t> bytes(kernel.parameters.size());
    for (std::size_t i = 0; i < bytes.size(); ++i)
        if (const clc::CType* element = element_type(kernel, i)) bytes[i] = element->size;
    return bytes;
}

} // namespace

unsigned elements_to_an_item(const clc::Kernel& kernel, const Tuning& tuning) {
    // A guarded kernel may be given buffers that are shorter than its launch, which wide loads would overrun.
    for (const clc::ParameterUse& use : kernel.analysis->parameters)
        if ((use.loaded || use.stored) && std::ranges::none_of(use.certain, [](const clc::Access& access) {
                return access.guards.empty();
            }))
            return 1;
    return width_for(kernel, pointee_bytes(kernel), tuning);
}

void launch_wide(Unit& unit, const clc::Kernel& kernel, unsigned width) {
    Routine& root = unit.root();
    confine_to_elements(root, pointee_bytes(kernel));
    ElementWriter writer(unit, Routine::Role::entry, root.name);
    auto& step = writer.steps.emplace_back(ElementWriter::Step{&root});
    step.item = [&](Value number) {
        Item item(writer.b);
        item.id[0] = number;
        item.size[0] = writer.b.bits_as(writer.size, i64);
        return item;
    };
    for (std::size_t i = 0; i < kernel.parameters.size(); ++i) {
        const Actual actual = relay(writer.b, root.parameters[i]);
        const clc::CType* element = element_type(kernel, i);
        if (!element) {
            step.arguments.emplace_back(actual);
            continue;
        }
        const clc::ParameterUse& use = kernel.analysis->parameters[i];
        step.arguments.emplace_back(writer.slots.size());
        auto& slot = writer.slots.emplace_back(ElementWriter::slot_for(*element, element->size));
        slot.far = actual.object;
        slot.loaded = use.loaded || use.stored;
        slot.stored = use.stored;
    }
    writer.launch(width, false);
}

} // namespace lazycl::compiler
