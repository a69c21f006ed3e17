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
    /// Some node passes `mixes_addresses_and_numbers`. A pointer may then come from any number.
    [[nodiscard]] bool mixes_with_numbers() const { return mixes_with_numbers_; }

private:
    /// Where pointers are kept: a variable, a function's result, or one of the two members below.
    using Holder = const void*;

    [[nodiscard]] Holder holder(const Variable& variable) const;
    [[nodiscard]] Holder holder(const Expr& lvalue) const;
    [[nodiscard]] Targets held(Holder holder) const;
    [[nodiscard]] Targets loaded(const Expr& lvalue) const;
    [[nodiscard]] Targets made_from_numbers() const;
    void flow(Holder into, const Expr& value);
    void propagate(const Function& function);

    std::map<Holder, Targets> contents_;
    /// Stands for every object whose address is taken.
    char memory_ = 0;
    char numbers_ = 0;
    /// The holders in which a union lays something over a pointer.
    std::set<Holder> overlaid_;
    bool changed_ = true;
    bool mixes_with_numbers_ = false;
    /// The bytes of a pointer may be loaded as a number, or the reverse.
    bool puns_ = false;
    /// A pointer to const may be loaded as one that can be written through.
    bool overlays_pointers_ = false;
};

} // namespace lazycl::clc
