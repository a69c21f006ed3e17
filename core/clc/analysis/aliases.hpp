// What a pointer may point into, whatever the path taken and whoever the caller.
#pragma once

#include "clc/tree/tree.hpp"

#include <set>
#include <span>

namespace lazycl::clc {

/// The buffer of one of the kernel's parameters, or a variable that is `local` or `const`.
struct Target {
    const Variable* variable = nullptr;
    bool is_buffer = false;
    /// The pointer has been cast to one that can be written through.
    bool unlocked = false;

    [[nodiscard]] Qualifiers qualifiers() const {
        return is_buffer ? variable->type->pointee : variable->qualifiers;
    }
    auto operator<=>(const Target&) const = default;
};
using Targets = std::set<Target>;

class Aliases {
public:
    /// `functions` are those that `kernel` reaches.
    Aliases(const Function& kernel, std::span<const Function* const> functions);

    /// For a pointer, or for all the pointers in a record.
    [[nodiscard]] Targets of(const Expr& value) const;
    [[nodiscard]] Targets containing(const Expr& lvalue) const;
    /// Those whose address becomes a number.
    [[nodiscard]] Targets exposed() const { return held(&numbers_); }
    /// A union lets the bytes of a pointer be read as something else.
    [[nodiscard]] bool overlays_pointers() const { return overlays_pointers_; }

private:
    /// Where pointers are kept: a variable, a function's result, or one of the two members below.
    using Holder = const void*;

    [[nodiscard]] Holder holder(const Variable& variable) const;
    [[nodiscard]] Holder holder(const Expr& lvalue) const;
    [[nodiscard]] Targets held(Holder holder) const;
    [[nodiscard]] Targets loaded(const Expr& lvalue) const;
    void flow(Holder into, const Expr& value);
    void propagate(const Function& function);

    std::map<Holder, Targets> contents_;
    /// Stands for every object whose address is taken.
    char memory_ = 0;
    char numbers_ = 0;
    bool changed_ = true;
    bool overlays_pointers_ = false;
};

} // namespace lazycl::clc
