// What is the same for all work-items of a group, in a kernel without faults.
#pragma once

#include "compiler/ir/ir.hpp"

namespace lazycl::compiler {

class Uniformity {
public:
    /// With `loads_of`, ids count as uniform, and the loads that vary there are all that differences come
    /// from.
    explicit Uniformity(const Routine& routine, const Uniformity* loads_of = nullptr);

    /// It may differ between the work-items that compute it together. For an instruction without a value:
    /// what it does may differ.
    [[nodiscard]] bool varies(const Instruction* value) const { return varies_[value->id]; }
    [[nodiscard]] bool varies(const Register* held) const { return registers_[held->id]; }
    /// Some work-items may reach it while others don't.
    [[nodiscard]] bool is_divergent(const Instruction* instruction) const {
        return divergent_[instruction->id];
    }
    /// Work-items that enter the loop together may leave it in different rounds.
    [[nodiscard]] bool is_uneven(const Instruction* loop) const { return uneven_[loop->id]; }

private:
    [[nodiscard]] bool is_source(const Instruction& it) const;
    void scan(const Region& region, bool divergent, const Instruction* loop, bool apart_in_loop);
    void raise(std::vector<bool>& table, std::uint32_t id, bool flag);

    std::vector<bool> varies_, registers_, divergent_, uneven_;
    const Uniformity* loads_of_;
    bool changed_ = true;
};

} // namespace lazycl::compiler
