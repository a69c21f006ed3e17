// The built-in functions. The rows are in builtins.def.
//
// In the tree a call of one has its overload resolved and every operand converted to exactly the type that
// the shape gives, so `fmax(v, 0)`, `ldexp(v, 2)` and `mix(a, b, 0.5f)` have operands of full width.
// convert_* and as_* have no row: they become ExprKind::convert and ExprKind::reinterpret.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace lazycl::clc {

enum class Builtin : std::uint8_t {
#define BUILTIN(name, group, types, shape) name,
#define ALIAS(name, target, types)
#include "clc/tree/builtins.def"
#undef BUILTIN
#undef ALIAS
};

enum class BuiltinGroup : std::uint8_t {
    work_item,
    /// Lane by lane, lzm_NAME_f32 or lzm_NAME_f64 of math/library.hpp, where NAME is the row's name.
    math,
    /// Never in the tree.
    division,
    integer,
    /// min, max and clamp take integers too.
    common,
    /// On 1 to 4 lanes; `cross` on 3 or 4.
    geometric,
    relational,
    /// shuffle(x, mask) and shuffle2(x, y, mask). x has 2, 4, 8 or 16 lanes; the mask has unsigned lanes of
    /// the same size, as many as the result.
    shuffle,
    /// vload(size_t offset, p) and vstore(value, size_t offset, p), where p points at the value's scalar
    /// type, or at half. See Expr::width, Expr::aligned and Expr::rounding.
    vector_memory,
    atomic,
    synchronization,
    async,
    /// to_global(p) and the like, for a generic p: p, or null if it points into another space.
    address_space,
    /// What a work-group or sub-group computes together: see Collective.
    collective,
    /// Never in the tree: parse/later_calls.cpp spells them out.
    composed,
    /// read_image*(image, layout, uint sampler, coordinates) and write_image*(image, layout, coordinates,
    /// colour). The coordinates are `int` or `float`, with 1, 2 or 4 lanes. No sampler is sampler 0.
    image,
    /// printf(format, ...). The format is the decay of a string literal's variable. Scalars narrower than
    /// `int` are promoted; a `float` stays one.
    output,
};

/// The scalars that T may be made of.
enum class BuiltinTypes : std::uint8_t {
    none,
    floats,       // half, float, double
    float_,       // float
    double_,      // double
    integers,     // char to ulong
    signed_,      // char, short, int, long
    narrow,       // char to uint
    int32,        // int, uint
    words,        // int, uint, long, ulong
    exchangeable, // words and float
    numbers,      // integers and floats
};

struct BuiltinInfo {
    std::string_view name;
    Builtin id;
    BuiltinGroup group;
    BuiltinTypes types;
    /// "result:parameters", a letter each, or empty where the group's comment gives the signature.
    ///
    ///     T  the scalar or vector that the overload is for     s  one lane of T
    ///     I  int, with T's lanes                               U  unsigned, with T's lanes and lane size
    ///     F  floating, with T's lanes and lane size            W  T with lanes of twice the size
    ///     M  signed or unsigned, with T's lanes and lane size  R  int for a scalar T, else a signed M
    ///     P  pointer to T, in any space but constant           Q  the same, to I
    ///     A  pointer to a scalar T, global or local            G  pointer to const global T
    ///     D  pointer to T, global or local                     C  pointer to const T in the other of the two
    ///     e  event_t    E  pointer to event_t    i  int    u  uint    z  size_t    v  void
    ///
    /// A pointer operand keeps the `const` and `volatile` that it came with.
    std::string_view shape;
};

const BuiltinInfo& info(Builtin builtin);

/// The work-items of a sub-group, on every device. A group's last one may have fewer.
constexpr unsigned sub_group_items = 32;
/// The most work-items in a group whose kernel calls a collective function or sub_group_barrier.
constexpr unsigned most_collective_items = 1024;

struct Collective {
    /// `pick` gives the value of the work-item whose linear id is its second operand, or if there is none the
    /// caller's own. It alone takes vectors.
    enum class Kind : std::uint8_t { reduce, inclusive_scan, exclusive_scan, pick } kind;
    enum class Operation : std::uint8_t { add, min, max } operation;
    bool of_sub_group;
};

constexpr Collective collective_of(Builtin builtin) {
    const int row = static_cast<int>(builtin) - static_cast<int>(Builtin::work_group_reduce_add);
    return {static_cast<Collective::Kind>(row % 10 / 3), static_cast<Collective::Operation>(row % 10 % 3),
            row >= 10};
}

/// Every row and every alias. An alias has its own name and types, and the rest of its target's row.
std::span<const BuiltinInfo> builtin_table();

/// Null if there is none. vload4, vstore_half_rtz and the like are not found here.
const BuiltinInfo* find_builtin(std::string_view name);

} // namespace lazycl::clc
