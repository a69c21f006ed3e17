// Where NaNs are made canonical: as late as possible, so that a chain of arithmetic pays once.
#pragma once

#include "clc/tree/tree.hpp"

#include <set>
#include <span>

namespace lazycl::clc {

/// What is needed of a floating value.
enum class Want : std::uint8_t {
    /// Any NaN may stand for the right one.
    number,
    bits,
};

/// How a private variable, or a function's result, holds NaNs.
enum class Holding : std::uint8_t {
    /// With the right bits.
    exact,
    /// Only computed NaNs get there, so any NaN stands for the canonical one.
    loose,
    /// It is both loaded from memory and computed in a loop. A flag beside it says whether it is now loose.
    flagged,
};

inline Want wanted_by(Holding holding) { return holding == Holding::loose ? Want::number : Want::bits; }

class NanPlan {
public:
    explicit NanPlan(std::span<const Function* const> functions);

    [[nodiscard]] Holding holding(const Variable& variable) const;
    /// That of the variable that the lvalue is a part of, if that is known.
    [[nodiscard]] Holding holding(const Expr& lvalue) const;
    [[nodiscard]] Holding holding(const Function& function) const;
    /// Any NaN that it gives is the canonical one.
    [[nodiscard]] bool only_computed(const Expr& value) const { return (origins(value) & moved) == 0; }

private:
    /// Where a NaN may come from.
    enum Origin : unsigned { computed = 1, moved = 2 };
    struct Flow {
        const void* into;
        const Expr* value;
    };

    [[nodiscard]] unsigned origins(const Expr& value) const;
    [[nodiscard]] unsigned origins_in(const void* holder) const;
    void find_holders(const Function& function);
    void find_flows(const Function& function, std::vector<Flow>& flows);

    /// Has the variables and functions all of whose loads and stores are in sight.
    std::map<const void*, unsigned> origins_;
    std::set<const Variable*> assigned_in_loop_;
    std::set<const Variable*> assigned_in_part_;
};

/// The variable that an lvalue is, or is a part or element of; null if it is reached through a pointer.
const Variable* owning_variable(const Expr& lvalue);

} // namespace lazycl::clc
