// The parts of the translation. Each group of functions below is in the file that its comment names.
#pragma once

#include "clc/tree/tree.hpp"
#include "compiler/translate/translate.hpp"

#include <set>
#include <unordered_map>

namespace lazycl::compiler {

using clc::CType;
using clc::Expr;
using clc::ExprKind;
using clc::Operator;
using clc::Scalar;
using clc::Stmt;
using clc::StmtKind;

/// A value of the user's: one for each lane of a number, and a tag and an offset for a pointer. A struct or
/// union is a pointer to a private copy that nothing else changes.
using Lanes = std::vector<Value>;

// layout.cpp
ValueType type_for(Scalar scalar);
std::vector<ValueType> types_for(const CType& type);
/// One lane of each.
Lanes across(const std::vector<Lanes>& operands, unsigned lane);

// arithmetic.cpp
/// An integer whose bits above those of `scalar` may be anything, as the IR keeps it.
Value normalized(Builder& b, Value value, Scalar scalar);
Value canonical(Builder& b, Value value);
Value arithmetic(Builder& b, Operator op, Scalar scalar, Value x, Value y);
Value comparison(Builder& b, Operator op, Scalar scalar, Value x, Value y);
/// 1 or 0 for a scalar `type`, and -1 or 0 for a lane of a vector.
Value truth_as(Builder& b, Value truth, const CType& type);
Value top_bit(Builder& b, Value value, Scalar scalar);
Value convert_integer(Builder& b, Value value, Scalar from, Scalar to, bool saturate);
Lanes reinterpreted(Builder& b, Lanes lanes, const CType& from, const CType& to);
/// `choices[index]`, for an i32 below their number.
Value pick(Builder& b, const Lanes& choices, Value index);

// half.cpp
/// The 16 bits are the low ones of an i32.
Value half_from_bits(Builder& b, Value bits);
Value bits_of_half(Builder& b, Value half);
/// Of an f32.
Value nearest_half(Builder& b, Value x);
/// What is known of an image or a sampler: the kernel's parameter that it is, and a sampler's value.
struct Known {
    const clc::Parameter* parameter = nullptr;
    std::optional<std::uint32_t> sampler;
    auto operator<=>(const Known&) const = default;
};
/// By the positions of a function's parameters. It is translated once for each that it is called with.
using Knowledge = std::map<std::size_t, Known>;
/// images.cpp
Knowledge knowledge_of(const clc::Kernel& kernel);

/// What the functions of one kernel share. translate.cpp
class UnitTranslator {
public:
    /// Translates it if need be.
    Routine& routine(const clc::Function& function, const Knowledge& known = {});
    /// Makes `routine` serve for the function, which is then never translated.
    void provide(const clc::Function& function, Routine& routine) { routines_[{&function, {}}] = &routine; }
    /// The same for a function of ours, whose accesses are right by construction.
    Routine& own_routine(const clc::Function& function, const Knowledge& known = {});
    /// The function lz_NAME of builtins.cl, for that type.
    Routine& helper(std::string_view name, Scalar scalar);
    Object* object(const clc::Variable& variable);
    Object* temporary(const CType& type);
    /// The `local` memory of work-group and sub-group functions.
    Object* exchange();
    /// Adds the answers to the callee's questions, which become the caller's.
    static Lanes call(Builder& b, Routine& callee, Lanes arguments, std::vector<Choice> objects = {});

    Unit unit;
    /// As in clc::Kernel.
    std::size_t exchange_slots = 0, exchange_bytes = 0;
    /// Whether accesses through pointers are watched.
    bool watches = false;
    /// Our own library reads nothing that it hasn't set.
    bool zeroes_unset_objects = true;

private:
    std::map<std::pair<const clc::Function*, Knowledge>, Routine*> routines_;
    std::size_t specialized_ = 0;
    std::unordered_map<const clc::Variable*, Object*> objects_;
    std::uint32_t tags_ = 0;
    Object* exchange_ = nullptr;
};

/// Of a number or a pointer. places.cpp
Lanes load_lanes(Builder& b, const Address& address, const CType& type);

class FunctionTranslator {
public:
    FunctionTranslator(UnitTranslator& shared, const clc::Function& function, Routine& routine,
                       const Knowledge& known)
        : shared_(shared), function_(function), known_(known), b(routine, routine.body) {}
    void run();

private:
    // statements.cpp
    void find_marks(const Stmt& stmt, const Stmt* block);
    void enter_blocks_around(const Stmt& mark, std::set<const Stmt*>& entered);
    void statement(const Stmt& stmt);
    void block(const Stmt& stmt);
    void loop(const Stmt& stmt);
    void switch_(const Stmt& stmt);

    // places.cpp
    struct Place {
        const CType* type = nullptr;
        /// Null if it is in memory.
        const std::vector<Register*>* registers = nullptr;
        Address address;
        /// The swizzle or lane that takes a part of it, and for a lane its index.
        const Expr* part = nullptr;
        Value index = nullptr;
    };
    Place place(const clc::Variable& variable);
    Place place(const Expr& lvalue);
    Address pointee(const Lanes& pointer, const CType& type, const Expr& access) const;
    Lanes load(const Place& place);
    Lanes part_of(Lanes whole, const Expr& part, Value index);
    Value lane_index(const Expr& lane);
    void store(const Place& place, const Lanes& lanes);
    void store_lane(const Place& place, unsigned lane, Value value);
    /// Evaluates `source` and stores it. For a struct or union, it gives nothing.
    Lanes assign(const Place& place, const Expr& source);
    void clear(const clc::Variable& variable);
    void initialize(const clc::Variable& variable, const std::vector<clc::Initializer>& stores);

    // expressions.cpp
    Lanes value(const Expr& expr);
    Value scalar(const Expr& expr) { return value(expr)[0]; }
    std::vector<Lanes> operands(const Expr& expr);
    void drop(const Expr& expr);
    Lanes compute(const Expr& expr, std::vector<Lanes> operands);
    Lanes on_pointers(const Expr& expr, const std::vector<Lanes>& operands);
    Value one_lane(const Expr& expr, const Lanes& operands);
    Lanes branch(const Expr& expr);
    Lanes modify(const Expr& expr);
    Lanes advanced(const Lanes& pointer, const CType& type, Operator op, Value count);
    Value convert(Value x, Scalar from, Scalar to, clc::Rounding rounding, bool saturate);

    // atomics.cpp
    /// Nothing if it is no atomic, or one that OpenCL C 1.2 has.
    std::optional<Lanes> later_atomic(const Expr& expr, const std::vector<Lanes>& operands);
    Value float_atomic(const Expr& expr, const std::vector<Lanes>& operands);

    // collectives.cpp
    /// The work-item's linear id in its group, and the number of that group's work-items, as i64.
    std::pair<Value, Value> place_in_group();
    Value combined(clc::Collective::Operation operation, Scalar scalar, Value x, Value y);
    Lanes collective(const Expr& expr, const std::vector<Lanes>& operands);

    // half.cpp
    Value to_half(Value x, Scalar from, clc::Rounding rounding);
    /// `call` is a `math` instruction as it would be for floats.
    Value math_of_halves(Instruction call);

    // builtins.cpp
    Lanes helper(std::string_view name, Scalar scalar, Lanes arguments);
    Lanes builtin(const Expr& expr, const std::vector<Lanes>& operands);
    Value builtin_lane(const Expr& expr, const Lanes& operands);
    Value answer(const Expr& expr, const std::vector<Lanes>& operands);
    Lanes math(const Expr& expr, std::vector<Lanes> operands);
    Lanes geometric(const Expr& expr, const std::vector<Lanes>& operands);
    Lanes vector_memory(const Expr& expr, const std::vector<Lanes>& operands);
    Lanes atomic(const Expr& expr, const std::vector<Lanes>& operands);
    void async_copy(const Expr& expr, const std::vector<Lanes>& operands);

    // images.cpp
    [[nodiscard]] std::optional<Known> known(const Expr& argument) const;
    [[nodiscard]] Knowledge passed_on(const Expr& call) const;
    Lanes image(const Expr& expr, std::vector<Lanes> operands);

    UnitTranslator& shared_;
    const clc::Function& function_;
    const Knowledge& known_;
    Builder b;
    std::unordered_map<const clc::Variable*, std::vector<Register*>> registers_;

    struct Mark {
        Register* held = nullptr;
        int number = 1;
    };
    /// Of each label and case, of the end of each loop and switch, and of the step of each loop.
    std::unordered_map<const Stmt*, Mark> marks_, steps_;
    /// The block around each label, case and block.
    std::unordered_map<const Stmt*, const Stmt*> blocks_around_;
    /// Blocks in which a jump may pass over a declaration.
    std::set<const Stmt*> with_marks_;
    std::set<const Stmt*> open_blocks_;
    Mark last_label_{nullptr, 0};
    Register* end_ = nullptr;
    std::vector<Register*> result_;
    /// Where a struct or union is returned.
    Object* result_object_ = nullptr;
};

} // namespace lazycl::compiler
