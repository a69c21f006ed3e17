// Builds typed expressions. Each function checks its operands, makes their conversions explicit and folds.
#pragma once

#include "clc/tree/fold.hpp"

#include <lazycl/error.hpp>

#include <fmt/core.h>

#include <span>

namespace lazycl::clc {

using Exprs = std::vector<const Expr*>;

/// The type of a scalar after the integer promotions, and of two after the usual arithmetic conversions.
Scalar promoted(Scalar scalar);
Scalar common_scalar(Scalar a, Scalar b);
/// "float4" and the like, for the ten types that have vectors. Null for any other name.
const CType* numeric_type_named(std::string_view name);
/// The types of the operands, for a message: "float, int4".
std::string type_list(const Exprs& operands);
/// Why a name that the standard knows is not in the language, or nothing.
std::string_view refusal(std::string_view name, unsigned version);
/// Whether the name came with OpenCL C 2.0. Under 1.2 it is the source's own.
bool is_later_name(std::string_view name);
/// Whether a pointer to `from` becomes one to `to` without a cast.
bool converts_space(Qualifiers from, Qualifiers to);

/// The code may well be valid, but we can't run it. That stops only the kernels that need it.
struct RefusedCode : CompileError {
    using CompileError::CompileError;
};

/// Its parameters, less its images' layouts.
std::size_t declared_parameters(const Function& function);

class Checker {
public:
    Checker(Program& program, unsigned version) : version(version), program_(program) {}

    /// As in Options.
    const unsigned version;

    /// A constant condition has left an operand that is no constant out of the tree.
    [[nodiscard]] bool has_dropped_code() const { return has_dropped_code_; }

    template <class... Arguments>
    [[noreturn]] void fail(Location at, std::string_view format, const Arguments&... arguments) const {
        program_.sources.fail(at, fmt::vformat(format, fmt::make_format_args(arguments...)));
    }

    template <class... Arguments>
    [[noreturn]] void refuse(Location at, std::string_view format, const Arguments&... arguments) const {
        throw RefusedCode(
            program_.sources.describe(at, fmt::vformat(format, fmt::make_format_args(arguments...))));
    }

    /// Where new variables are listed. Both are null at program scope.
    Function* function = nullptr;
    Stmt* block = nullptr;
    Evaluator evaluator;

    // conversions.cpp
    const Expr* make(Expr node);
    const Expr* constant(const CType* type, std::uint64_t bits, Location at);
    /// Loads an lvalue, or lets it decay. Operands may be lvalues everywhere below.
    const Expr* value(const Expr* expr);
    /// As by assignment. `purpose` ends a message: "in this assignment".
    const Expr* implicit(const Expr* expr, const CType* to, std::string_view purpose);
    const Expr* cast(const Expr* expr, const CType* to, Location at);
    const Expr* condition(const Expr* expr);
    /// A scalar or vector value as another type with its lanes, or a scalar in every lane.
    const Expr* convert(const Expr* expr, const CType* to);
    /// Missing lanes are an error in a literal, and zero between braces.
    const Expr* vector_literal(const CType* type, Exprs parts, bool braced, Location at);
    std::int64_t integer_constant(const Expr* expr, std::string_view what);

    // constants.cpp
    /// What a name stands for where nothing is declared or defined under it, or null.
    const Expr* named_constant(std::string_view name, Location at);

    // lvalues.cpp
    Variable& add_variable(Variable variable);
    const Expr* variable(const Variable& variable, Location at);
    const Expr* temporary(const CType* type, std::vector<Initializer> initializers, Location at);
    const Expr* deref(const Expr* pointer, Location at);
    const Expr* address(const Expr* expr, Location at);
    const Expr* subscript(const Expr* base, const Expr* index, Location at);
    /// A member of a record, or a swizzle of a vector.
    const Expr* member(const Expr* base, std::string_view name, Location at);
    /// The indices of the fields that lead to a member, through anonymous ones. Empty if there is none.
    static std::vector<std::size_t> member_path(const CType& record, std::string_view name);

    // operators.cpp
    /// Operator::add is the unary plus.
    const Expr* unary(Operator op, const Expr* operand, Location at);
    const Expr* binary(Operator op, const Expr* left, const Expr* right, Location at);
    const Expr* conditional(const Expr* test, const Expr* yes, const Expr* no, Location at);
    const Expr* comma(const Expr* left, const Expr* right, Location at);
    const Expr* assign(const Expr* target, const Expr* source, Location at);
    const Expr* modify(Operator op, const Expr* target, const Expr* operand, bool postfix, Location at);

    // calls.cpp
    [[nodiscard]] bool names_builtin(std::string_view name) const;
    const Expr* call_builtin(std::string_view name, Exprs arguments, Location at);
    const Expr* call(const Function& callee, Exprs arguments, Location at);
    /// The overload that fits best, or null if none fits, or if `exactly` and none fits without a conversion.
    const Function* choose_overload(std::span<Function* const> overloads, const Exprs& arguments,
                                    bool exactly, Location at) const;

private:
    // images.cpp
    void check_image_use(const Expr& node) const;
    /// The layout of an image, which is the load of a parameter.
    const Expr* layout_of(const Expr* image);
    /// Makes samplers constants where that can be done, and adds the layouts of the images.
    void complete_arguments(const Function& callee, Exprs& arguments);
    const Expr* sampler_value(const Expr* sampler);
    /// These two give null if no form takes the arguments.
    const Expr* image_call(Builtin builtin, const Exprs& arguments, Location at);
    const Expr* image_query(Builtin builtin, const Expr* image, Location at);

    /// A call that takes more than a row's shape to resolve, or null. later_calls.cpp
    const Expr* call_later(const BuiltinInfo& row, const Exprs& arguments, Location at);
    const Expr* convert_pointer(const Expr* pointer, const CType* to, bool is_cast = false);
    const Expr* swizzle(const Expr* base, std::span<const std::uint8_t> components, Location at);
    static void mark_address_taken(const Expr* lvalue);
    void check_assignable(const Expr* target, Location at);
    const CType* operation_type(Operator op, const Expr* left, const Expr* right, Location at) const;
    const CType* common_type(const Expr* left, const Expr* right) const;
    const CType* common_pointer(const Expr* left, const Expr* right);
    const Expr* pointer_operation(Operator op, const Expr* left, const Expr* right, Location at);
    const Expr* truth(Expr node);
    [[noreturn]] void fail_operands(Operator op, const Expr* left, const Expr* right, Location at) const;
    const Expr* pointer_step(const Expr* pointer, const Expr* count, Location at);

    friend class BuiltinCall;
    friend class LaterCall;
    Program& program_;
    bool has_dropped_code_ = false;
};

/// A zero of an integer type, or one cast to `void*`.
bool is_null_constant(const Expr& expr);

} // namespace lazycl::clc
