#pragma once

#include "shape.hpp"

#include <vector>

namespace random_kernels {

/// Replaces each `$` by the next part. A braced list is evaluated in order, so a seed means the same
/// everywhere.
std::string fill(std::string_view pattern, std::initializer_list<std::string> parts);

/// Expressions over the lvalues and functions that are in scope.
class Expressions {
public:
    Expressions(std::uint64_t seed, const Abilities& abilities)
        : random(seed), abilities(abilities), is_later(seed / 10 % 3 == 1) {}

    /// Each input has this many elements more than 16 for each work-item.
    static constexpr unsigned input_slack = 256;

    struct Lvalue {
        /// A `#` stands for an index from 0 to 3.
        std::string text;
        Shape shape;
        bool writable = true;
    };
    struct Function {
        std::string name;
        Shape result;
        std::vector<Shape> parameters;
    };

    unsigned below(std::size_t count) { return random() % count; }
    bool one_in(unsigned count) { return below(count) == 0; }
    std::string one_of(std::initializer_list<std::string_view> words) {
        return std::string(words.begin()[below(words.size())]);
    }
    unsigned any_scalar() { return below(scalars); }
    unsigned any_float() { return f32 + below(scalars - f32); }
    Shape any_shape();
    Shape small_shape() { return {any_scalar(), one_in(2) ? 1 : 2 + below(3)}; }

    /// Of exactly this type.
    std::string value(Shape shape, int depth);
    /// With literals for operands, which a compiler will fold.
    std::string constant(Shape shape, int depth);
    std::string condition(int depth);
    /// An assignment, compound assignment, increment or decrement.
    std::string change(const Lvalue& target, int depth);
    /// Any lvalue in scope, or some lanes of one.
    Lvalue any_lvalue(bool writable);
    std::string literal(Shape shape);

    std::mt19937_64 random;
    const Abilities abilities;
    /// The program is in OpenCL C 2.0, and computes with halves too.
    const bool is_later;
    /// How many of the scalars it may use.
    const unsigned scalars = abilities.floats ? record : f32;
    std::vector<Lvalue> lvalues;
    std::vector<Function> functions;
    /// `id` is in scope, and so are `in_TYPE` and `out_TYPE` for each scalar and for the struct.
    bool has_buffers = false;
    /// How many more calls of long math functions the program may have; they are slow to compile.
    unsigned long_functions = 2;

private:
    std::string leaf(Shape shape);
    std::string converted(Shape shape);
    std::string operation(Shape shape, int depth);
    std::string conversion(Shape shape, int depth);
    std::string comparison(Shape shape, int depth);
    std::string assembly(Shape shape, int depth);
    std::string call(Shape shape, int depth);
    std::string builtin(Shape shape, int depth);
    /// In float_idioms.cpp, for a scalar.
    std::string float_idiom(Shape shape, int depth);
    std::string binary_operator(Shape shape);
    std::string lanes_of(unsigned from, unsigned count, bool distinct);

    // later_features.cpp
    std::string half_value(unsigned lanes, int depth);
    std::string through_halves(Shape shape, int depth);
    std::string through_generic_pointer(Shape shape, int depth);

    bool constant_ = false;
};

} // namespace random_kernels
