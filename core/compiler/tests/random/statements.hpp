#pragma once

#include "expressions.hpp"

#include <functional>

namespace random_kernels {

/// The elements of `exact_float` and `exact_double`: more than share one block of accumulators.
constexpr unsigned exact_bins = 35;

/// Statements that each work-item runs by itself. They need `int counter` and `uint sum` in scope.
class Statements : public Expressions {
public:
    using Expressions::Expressions;

    void line(const std::string& text) { body += text + "\n"; }
    std::string fresh(std::string_view stem) { return std::string(stem) + std::to_string(++names_); }
    /// The struct, the constant table and some functions.
    void define_commons();
    /// Moves `body` to the end of `source`.
    void finish_function();
    /// Puts in scope what every kernel has.
    void begin_scope();

    void statement(int depth);
    void declare_plain();
    void declare_other();
    /// Mixes a value into `sum`.
    void fold(Shape shape, const std::string& text);
    /// Stores a value, or folds it where there are no buffers.
    void output(Shape shape, const std::string& text);
    /// Outputs the lvalues that were declared last.
    void output_latest(unsigned count);
    /// Reserves `count` elements of an output for each work-item, and returns where they start.
    std::string reserve(unsigned scalar, unsigned count);

    /// A call of atomic_add_exact. The device must have floats.
    void exact_add();
    /// An operation whose order doesn't matter, as in "add".
    std::string any_atomic();
    std::string atomic_call(const std::string& kind, const std::string& target, Shape shape);

    struct Loop {
        /// An `int` that differs from round to round.
        std::string counter;
        std::string head;
        std::string tail = "}";
    };
    /// Declares a loop's variables. It runs `turns` rounds, or one more.
    Loop any_loop(const std::string& turns);

    /// The finished definitions, and the function that is being written.
    std::string source;
    std::string body;
    /// The work-items of the launch.
    unsigned items = 1;
    /// How many elements of each output a work-item has.
    std::array<unsigned, record + 1> reserved{};
    /// The statement by which a work-item may leave the function by itself, if it may.
    std::string early_return;
    /// May write a line of its own.
    std::function<void()> before_statement;
    [[nodiscard]] Shape table_shape() const { return table_; }
    const bool has_gotos = one_in(2);

private:
    void define_record();
    void define_function();
    void declare_record(const std::string& name);
    void rare_statement();
    void halves();
    void row_sum();
    void global_atomic();
    void block(int depth);
    void braced(const std::string& head, int depth, const std::string& tail = "");
    Loop counting_loop(const std::string& turns);
    Loop receding_loop(const std::string& turns);
    void loop(int depth);
    void switch_statement(int depth);
    void jump(int depth);

    /// Without casts and unions, the driver may tell objects apart by their types.
    const bool punning_ = one_in(2);
    std::vector<Lvalue> members_;
    Shape table_;
    std::array<std::string, record> atomics_;
    unsigned names_ = 0;
    bool in_loop_ = false;
};

} // namespace random_kernels
