// Lowers one function. Its parts are in statements.cpp, expressions.cpp, places.cpp and builtin_calls.cpp.
//
// An expression becomes a list of side effects, in the order that the rules give, and text that has none. A
// value goes into a temporary only if a later side effect could change it.
#pragma once

#include "clc/lowering/unit.hpp"

#include <unordered_map>

namespace lazycl::clc {

/// The built-in stores or synchronises.
bool acts(const Expr& builtin);

class FunctionWriter {
public:
    FunctionWriter(Unit& unit, const Function& function, const Variant& variant)
        : unit_(unit), types_(unit.declarations), function_(function), variant_(variant) {}

    Lines write(const std::string& name);

private:
    /// An object, or some lanes of one.
    struct Place {
        Code object;
        const CType* type = nullptr;
        Qualifiers qualifiers;
        bool in_memory = true;
        /// It may lie anywhere in a packed struct.
        bool packed = false;
        Holding holding = Holding::exact;
        /// A swizzle or lane node, and the index of the latter.
        const Expr* lanes = nullptr;
        Code index;
    };
    using Blocks = std::vector<const Stmt*>;

    // statements.cpp
    std::string parameter(const Variable& variable);
    const std::string& name_of(const Variable& variable);
    void hoist(const Variable& variable);
    void find_landings(const Stmt& stmt, Blocks& around);
    void clear_blocks(const Blocks& entered);
    void hoist_over_barriers(const Stmt& block);
    void contents(const Stmt& block);
    void statement(const Stmt& stmt);
    void declare(const Stmt& stmt);
    void if_statement(const Stmt& stmt);
    bool can_split(const Stmt& stmt) const;
    void split_at_barriers(const Stmt& stmt);
    void loop(const Stmt& stmt);
    void switch_statement(const Stmt& stmt);
    std::string label(const Stmt& stmt);
    void flush();

    // expressions.cpp
    bool has_effects(const Expr& expr);
    Code value(const Expr& expr, Want want = Want::number);
    Code compute(const Expr& expr, Want want);
    void drop(const Expr& expr);
    /// Left to right. `wants` has one for each operand, or its last one goes for the rest.
    std::vector<Code> operands(const Expr& expr, const std::vector<Want>& wants = {Want::number});
    /// Puts the side effects of `work` into the text that it returns, for code that may run often or never.
    Code enclosed(const std::function<Code()>& work);
    Code enclosed_value(const Expr& expr, Want want = Want::number);
    Code enclosed_effects(const Expr& expr);
    std::string temporary(const CType& type);
    Code guarded(const Code& code, const Expr& expr);
    Code keep(const Code& code, const CType& type);
    Code settle(const Code& computed, const CType& type, Want want);
    Code wrap(const Code& computed, const CType& type);
    Code reinterpret(const Code& code, const CType& from, const CType& to);
    Code convert(const Code& code, const CType& from, const CType& to, Rounding rounding, bool saturate);
    Code opaque_test(const Expr& compare);
    Code unary(const Expr& expr);
    Code binary(Operator op, const Code& a, const Code& b, const Expr& right, const CType& type);
    Code splat(const CType& type, std::uint64_t bits);
    /// A 3-vector as a 4-vector.
    Code pad(const Code& code, const CType& type);
    Code logical_lanes(const Expr& expr);
    Code conditional(const Expr& expr, Want want);
    Code call(const Expr& expr);
    Code index(const Expr& expr);

    // places.cpp
    /// With `pin`, later side effects don't change which object it is.
    Place place(const Expr& lvalue, bool pin);
    Place place(const Variable& variable);
    Place element(const Expr& deref, bool pin);
    Place pointee(const Code& pointer, const CType& type);
    Code lane_index(const Code& index, const CType& vector);
    Code lane_in_memory(const Place& place, const Code& index);
    Code swizzle(const Code& vector, const Expr& swizzle);
    Code lane_of_value(const Expr& expr, Want want);
    Code load(const Place& place, Want want);
    Code address(const Expr& expr);
    /// `loose`: the value was asked for as a number, and any NaN in it is computed.
    void store(const Place& place, const Code& value, bool loose = false);
    void store_lanes(const Place& place, const Code& value);
    bool stores_loosely(Holding holding, const Expr& value) const;
    Code assign(const Expr& expr, std::optional<Want> result);
    Code modify(const Expr& expr, std::optional<Want> result);
    void clear(const Variable& variable);
    void initialize(const Variable& variable, const std::vector<Initializer>& stores);

    // builtin_calls.cpp
    Code builtin(const Expr& expr, Want want);
    Code query(const Expr& expr);
    Code math(const Expr& expr);
    Code selection(const Expr& expr, Want want);
    Code vector_memory(const Expr& expr, Want want);
    Code atomic(const Expr& expr);
    Code async(const Expr& expr);

    Unit& unit_;
    Declarations& types_;
    const Function& function_;
    const Variant& variant_;

    Lines top_{1};
    Lines lines_{1};
    std::vector<std::string> effects_;
    std::map<const Variable*, std::string> names_;
    /// Variables that are declared at the top, because of a jump or a barrier.
    std::set<const Variable*> hoisted_;
    /// Comparisons from which the driver must not work out how often a loop runs.
    std::set<const Expr*> opaque_tests_;
    /// For each label and case: the blocks that a jump to it may enter.
    std::map<const Stmt*, Blocks> landings_;
    std::map<const Stmt*, std::size_t> labels_;
    Blocks open_blocks_;
    std::unordered_map<const Expr*, bool> effectful_;
    std::size_t temporaries_ = 0;
    unsigned nesting_ = 0;
    bool may_have_returned_ = false;
};

} // namespace lazycl::clc
