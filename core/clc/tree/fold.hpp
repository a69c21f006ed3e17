// Constant evaluation, by the same rules as at run time. The thread must be in the default floating-point
// mode.
#pragma once

#include "clc/tree/tree.hpp"

#include <unordered_map>

namespace lazycl::clc {

/// The binary operator that a token spells, and how tightly it binds: 1 for || to 10 for *. 0 if it is none.
std::pair<Operator, int> binary_operator(std::string_view spelling);

/// The number that the zero-extended bits of an integer stand for.
std::int64_t extended(Scalar scalar, std::uint64_t bits);
/// An operator from add to greater_equal on one lane. A comparison gives 0 or 1.
std::uint64_t apply(Operator op, Scalar scalar, std::uint64_t a, std::uint64_t b);

struct Value {
    std::array<std::uint64_t, 16> lanes{};
    /// A pointer is lanes[0] bytes into this, or is that number if this is null.
    const Variable* target = nullptr;
};

class Evaluator {
public:
    /// The value of a scalar, vector or pointer expression, if it is known without running the kernel.
    [[nodiscard]] std::optional<Value> value(const Expr& expr) const;
    /// Makes one store of a constant's initialiser. Returns the expression that is not constant, or null.
    const Expr* store(Variable& constant, std::uint64_t offset, const Expr& expr) const;
    /// `const int n = 4;` may give the length of an array, as it may in Clang.
    void remember(const Variable& variable, const Value& value) { known_[&variable] = value; }

private:
    [[nodiscard]] std::optional<Value> address(const Expr& lvalue) const;
    [[nodiscard]] std::optional<Value> load(const Expr& lvalue) const;
    [[nodiscard]] std::optional<Value> concatenation(const Expr& expr) const;

    std::unordered_map<const Variable*, Value> known_;
};

} // namespace lazycl::clc
