// Random kernels that are well typed, end, and have no fault.
#pragma once

#include <array>
#include <cstdint>
#include <random>
#include <string>
#include <vector>

namespace random_kernels {

constexpr std::array<std::string_view, 10> scalar_names{"char", "uchar", "short", "ushort", "int",
                                                        "uint", "long",  "ulong", "float",  "double"};
enum Scalar : unsigned { i8, u8, i16, u16, i32, u32, i64, u64, f32, f64, record };

constexpr unsigned items = 32;
constexpr unsigned group_items = 8;
/// The elements of each input, and a bound on the size of the program's struct.
constexpr unsigned input_count = 1024;
constexpr unsigned record_bytes = 256;

struct Shape {
    unsigned scalar = i32;
    unsigned lanes = 1;

    [[nodiscard]] bool is_float() const { return scalar >= f32; }
    [[nodiscard]] unsigned lane_bytes() const { return is_float() ? 4U << (scalar - f32) : 1U << scalar / 2; }
    [[nodiscard]] unsigned bytes() const { return lane_bytes() * (lanes == 3 ? 4 : lanes); }
    [[nodiscard]] std::string width() const { return lanes == 1 ? "" : std::to_string(lanes); }
    [[nodiscard]] std::string name() const { return std::string(scalar_names[scalar]) + width(); }
    /// The integers with the same lanes.
    [[nodiscard]] Shape integer(bool with_sign) const;
    bool operator==(const Shape&) const = default;
};

/// Bits that are often at the edge of some range.
std::uint64_t special_value(std::mt19937_64& random, unsigned scalar);

/// Its kernel `every` runs all the others. Each takes an output for each scalar and one for the struct, then
/// the inputs likewise.
struct Program {
    std::string source;
    /// For each output: the statement that stores each run of `items` elements.
    std::array<std::vector<std::string>, record + 1> stores;
};

Program generate(std::uint64_t seed, unsigned kernels);

/// Replaces each `$` by the next part. A braced list is evaluated in order, so a seed means the same
/// everywhere.
std::string fill(std::string_view pattern, std::initializer_list<std::string> parts);

/// Expressions over the lvalues and functions that are in scope.
class Expressions {
public:
    explicit Expressions(std::uint64_t seed) : random(seed) {}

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
    Shape any_shape();

    /// Of exactly this type.
    std::string value(Shape shape, int depth);
    std::string condition(int depth);
    /// An assignment, compound assignment, increment or decrement.
    std::string change(const Lvalue& target, int depth);
    /// Any lvalue in scope, or some lanes of one.
    Lvalue any_lvalue(bool writable);
    std::string literal(Shape shape);

    std::mt19937_64 random;
    std::vector<Lvalue> lvalues;
    std::vector<Function> functions;
    /// The inputs and `id` are in scope.
    bool in_kernel = false;
    /// How many more calls of long math functions the program may have; they are slow to compile.
    unsigned long_functions = 2;

private:
    std::string leaf(Shape shape);
    std::string operation(Shape shape, int depth);
    std::string conversion(Shape shape, int depth);
    std::string comparison(Shape shape, int depth);
    std::string assembly(Shape shape, int depth);
    std::string call(Shape shape, int depth);
    std::string builtin(Shape shape, int depth);
    std::string binary_operator(Shape shape);
    std::string lanes_of(unsigned from, unsigned count, bool distinct);
};

} // namespace random_kernels
