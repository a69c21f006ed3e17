#include "compiler/analysis/data_flow.hpp"

#include <utility>

namespace lazycl::compiler {
namespace {

/// Follows loaded data through every value and register.
class DataFlow {
public:
    explicit DataFlow(const Routine& kernel)
        : values_(kernel.instructions.size()), registers_(kernel.registers.size()) {
        while (std::exchange(changed_, false)) scan(kernel.body, false);
    }
    bool is_oblivious = true;

private:
    void scan(const Region& region, bool depends) {
        for (const Instruction* it : region) {
            bool loaded = it->is_access() || it->is(Opcode::call) || (it->held && registers_[it->held->id]);
            for (const Instruction* operand : it->operands) loaded |= values_[operand->id];
            values_[it->id] = loaded;
            if (it->is(Opcode::set) && (loaded || depends) && !registers_[it->held->id])
                registers_[it->held->id] = changed_ = true;
            const bool is_wayward = it->is_access() && (values_[it->operands[0]->id] || !it->object());
            // A branch on data may be all that keeps an access in bounds.
            const bool may_stray = it->is_access() && depends && it->access.space != AddressSpace::local;
            is_oblivious &= !is_wayward && !may_stray && !it->callee && !it->is(Opcode::atomic) &&
                            !(it->is(Opcode::break_) && depends);
            for (const Region& inner : it->regions) scan(inner, depends || (it->is(Opcode::if_) && loaded));
        }
    }

    std::vector<bool> values_, registers_;
    bool changed_ = true;
};

} // namespace

bool is_oblivious(const Routine& kernel) { return DataFlow(kernel).is_oblivious; }

} // namespace lazycl::compiler
