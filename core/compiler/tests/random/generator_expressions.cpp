#include "generator.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <numeric>

namespace random_kernels {
namespace {

struct Row {
    std::string_view name, group, types, shape;
};
constexpr Row rows[] = {
#define BUILTIN(name, group, types, shape) {#name, #group, #types, shape},
#define ALIAS(name, target, types)
#include "clc/tree/builtins.def"
#undef BUILTIN
#undef ALIAS
};

bool row_takes(const Row& row, Shape t) {
    if (row.group == "geometric" && (t.lanes > 4 || (row.name == "cross" && t.lanes < 3))) return false;
    if (row.types == "floats") return t.is_float();
    if (row.types == "float_") return t.scalar == f32;
    if (row.types == "double_") return t.scalar == f64;
    if (row.types == "integers") return !t.is_float();
    if (row.types == "signed_") return !t.is_float() && t.scalar % 2 == 0;
    if (row.types == "narrow") return t.scalar <= u32;
    if (row.types == "int32") return t.scalar == i32 || t.scalar == u32;
    return row.types == "numbers";
}

bool is_long_function(const Row& row) {
    constexpr std::string_view brief =
        " ceil fabs floor rint round sqrt trunc copysign fdim fmax fmin maxmag minmag "
        "nextafter fma ldexp ilogb logb fract modf frexp ";
    return row.group == "math" && brief.find(fill(" $ ", {std::string(row.name)})) == std::string_view::npos;
}

/// See BuiltinInfo::shape.
Shape shape_of(char letter, Shape t) {
    switch (letter) {
    case 's': return {t.scalar};
    case 'i': return {i32};
    case 'I':
    case 'Q': return {i32, t.lanes};
    case 'U': return t.integer(false);
    case 'M': return t.integer(true);
    case 'W': return {t.scalar + 2, t.lanes};
    case 'R': return t.lanes == 1 ? Shape{i32} : t.integer(true);
    default: return t;
    }
}

std::string hex(std::uint64_t bits) {
    std::array<char, 16> digits{};
    return {digits.begin(), std::to_chars(digits.begin(), digits.end(), bits, 16).ptr};
}

} // namespace

Shape Shape::integer(bool with_sign) const {
    return {2U * std::countr_zero(lane_bytes()) + (with_sign ? 0 : 1), lanes};
}

std::string fill(std::string_view pattern, std::initializer_list<std::string> parts) {
    std::string text;
    const std::string* part = parts.begin();
    for (const char c : pattern) text += c == '$' ? *part++ : std::string(1, c);
    return text;
}

std::uint64_t special_value(std::mt19937_64& random, unsigned scalar) {
    const unsigned bits = 8 * Shape{scalar}.lane_bytes();
    const std::uint64_t all = ~std::uint64_t{0} >> (64 - bits);
    const std::uint64_t any = random();
    const std::uint64_t nudge = random() % 3 - 1;
    const unsigned kind = random() % 8;
    if (kind == 0) return any & all;
    if (scalar < f32) {
        if (kind < 3) return (any % 19 - 9) & all;
        if (kind == 3) return (((any % 2) << (bits - 1)) + nudge) & all;
        return ((kind < 6 ? std::uint64_t{1} << any % bits : any >> random() % 64) + nudge) & all;
    }
    const unsigned fraction = scalar == f32 ? 23 : 52;
    const std::uint64_t top = all >> 1 >> fraction;
    const std::uint64_t sign = any >> 63 << (bits - 1);
    const std::uint64_t digits = any & ((std::uint64_t{1} << fraction) - 1);
    constexpr int edges[] = {-25, -24, -14, -1, 0, 7, 8, 15, 16, 23, 24, 31, 32, 53, 63, 64};
    switch (kind) {
    case 1:
        return sign | (random() % 2 * top) << fraction | (random() % 2 * digits); // 0, subnormal, inf, NaN
    case 2: return sign | (((top / 2 + edges[random() % 16]) << fraction) + nudge);
    case 3: return sign | (random() % 2 == 0 ? 1 : top - 1) << fraction | digits;
    case 4:
        return sign | (top / 2 + random() % 5 - 1) << fraction | digits >> (fraction - 3) << (fraction - 3);
    default: return sign | (top / 2 + random() % 24 - 8) << fraction | digits;
    }
}

Shape Expressions::any_shape() {
    if (!lvalues.empty() && one_in(2)) return lvalues[below(lvalues.size())].shape;
    const unsigned scalar = one_in(3) ? f32 + below(2) : below(10);
    if (one_in(16)) return {scalar, 8U << below(2)};
    return {scalar, one_in(2) ? 1 : 2 + below(3)};
}

std::string Expressions::literal(Shape shape) {
    const Shape lane{shape.scalar};
    const std::string bits = hex(special_value(random, shape.scalar));
    const std::string number =
        shape.is_float() && one_in(2)
            ? one_of({"0.0f", "-0.0f", "1.0f", "-1.0f", "2.0f", "0.1", "NAN", "INFINITY"})
            : fill("as_$(($)0x$UL)", {lane.name(), lane.integer(false).name(), bits});
    return fill("(($)(($)$))", {shape.name(), lane.name(), shape.is_float() ? number : "0x" + bits + "UL"});
}

std::string Expressions::lanes_of(unsigned from, unsigned count, bool distinct) {
    if ((from + 1) / 2 == count && one_in(2)) return one_of({".lo", ".hi", ".even", ".odd"});
    std::vector<unsigned> lanes(from);
    std::iota(lanes.begin(), lanes.end(), 0);
    std::string text = ".s";
    for (unsigned i = 0; i < count; ++i) {
        const auto lane = lanes.begin() + below(lanes.size());
        text += hex(*lane);
        if (distinct) lanes.erase(lane);
    }
    return text;
}

Expressions::Lvalue Expressions::any_lvalue(bool writable) {
    Lvalue chosen = lvalues[below(lvalues.size())];
    while (writable && !chosen.writable) chosen = lvalues[below(lvalues.size())];
    if (const auto at = chosen.text.find('#'); at != std::string::npos)
        chosen.text.replace(at, 1, one_in(2) ? std::to_string(below(4)) : value({i32}, below(2)) + " & 3");
    const unsigned lanes = chosen.shape.lanes;
    if (lanes > 1 && one_in(3)) {
        chosen.shape.lanes = 1 + below(std::min(lanes, 4U));
        chosen.text += chosen.shape.lanes == 1 && one_in(3) ? fill("[$ + get_global_id(0)]", {leaf({u32})})
                                                            : lanes_of(lanes, chosen.shape.lanes, true);
    }
    return chosen;
}

std::string Expressions::leaf(Shape shape) {
    for (int tries = 0; tries < 4 && !lvalues.empty(); ++tries) {
        const Lvalue& candidate = lvalues[below(lvalues.size())];
        if (candidate.shape.scalar != shape.scalar) continue;
        std::string text = candidate.text;
        std::replace(text.begin(), text.end(), '#', static_cast<char>('0' + below(4)));
        if (candidate.shape == shape) return text;
        if (candidate.shape.lanes > 1) return text + lanes_of(candidate.shape.lanes, shape.lanes, false);
    }
    if (!in_kernel || one_in(4)) return literal(shape);
    const std::string input(scalar_names[shape.scalar]);
    const std::string start = std::to_string(below(input_count - 16 * items));
    return shape.lanes == 1 ? fill("in_$[id + $]", {input, start})
                            : fill("vload$(id, in_$ + $)", {shape.width(), input, start});
}

std::string Expressions::binary_operator(Shape shape) {
    if (shape.is_float()) return one_of({"+", "-", "*", "/", "+", "*"});
    return one_of({"+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>"});
}

std::string Expressions::operation(Shape shape, int depth) {
    if (one_in(6))
        return fill("($ $)", {one_of({"-", "+", shape.is_float() ? "-" : "~"}), value(shape, depth)});
    Shape other = shape;
    if (one_in(4)) other = shape.lanes > 1 ? Shape{shape.scalar} : Shape{below(shape.is_float() ? 10 : 8)};
    return fill("($ $ $)", {value(shape, depth), binary_operator(shape), value(other, depth)});
}

std::string Expressions::conversion(Shape shape, int depth) {
    Shape from{below(10), shape.lanes};
    if (one_in(3)) {
        from.lanes = shape.bytes() / from.lane_bytes();
        if (from.lanes == 4 && one_in(3)) from.lanes = 3;
        if (from.lanes < 1 || from.lanes > 16) from = shape.integer(false);
        return fill("as_$($)", {shape.name(), value(from, depth)});
    }
    if (shape.lanes == 1 && one_in(2)) return value(from, depth);
    return fill("convert_$$$($)", {shape.name(), !shape.is_float() && one_in(2) ? "_sat" : "",
                                   one_of({"", "", "_rte", "_rtz", "_rtp", "_rtn"}), value(from, depth)});
}

std::string Expressions::comparison(Shape shape, int depth) {
    Shape of = shape.lanes == 1 ? Shape{below(10)} : shape.integer(one_in(2));
    if (shape.lanes > 1 && shape.lane_bytes() >= 4 && one_in(2))
        of.scalar = shape.lane_bytes() == 4 ? f32 : f64;
    const std::string mask =
        one_in(8) ? fill("(!$)", {value(of, depth)})
                  : fill("($ $ $)", {value(of, depth), one_of({"<", "<=", ">", ">=", "==", "!=", "&&", "||"}),
                                     value(of, depth)});
    if (one_in(3)) return fill("convert_$($)", {shape.name(), mask});
    return fill("($ ? $ : $)", {mask, value(shape, depth), value(shape, depth)});
}

std::string Expressions::assembly(Shape shape, int depth) {
    const Shape source{shape.scalar, 2U << below(3)};
    if (shape.lanes == 1 || one_in(4))
        return fill("($)$", {value(source, depth), lanes_of(source.lanes, shape.lanes, false)});
    if (shape.lanes != 3 && one_in(3)) {
        if (one_in(2))
            return fill("shuffle($, $)", {value(source, depth), value(shape.integer(false), depth)});
        return fill("shuffle2($, $, $)", {value(source, depth), leaf(source), leaf(shape.integer(false))});
    }
    const unsigned first = shape.lanes > 4 ? shape.lanes / 2 : 1 + below(shape.lanes - 1);
    return fill("(($)($, $))", {shape.name(), value({shape.scalar, first}, depth),
                                value({shape.scalar, shape.lanes - first}, depth)});
}

std::string Expressions::call(Shape shape, int depth) {
    for (const Function& function : functions) {
        if (function.result != shape) continue;
        std::string text = function.name + "(&counter";
        for (const Shape parameter : function.parameters) text += ", " + value(parameter, depth);
        return text + ")";
    }
    return operation(shape, depth);
}

std::string Expressions::builtin(Shape shape, int depth) {
    for (int tries = 0; tries < 400; ++tries) {
        const Row& row = rows[below(std::size(rows))];
        const Shape t = one_in(2) ? shape : Shape{below(10), shape.lanes > 1 ? shape.lanes : 1 + below(4)};
        if (row.shape.empty() || row.group == "async" || row.group == "atomic" || !row_takes(row, t))
            continue;
        if (shape_of(row.shape[0], t) != shape) continue;
        if (is_long_function(row) && (long_functions == 0 || t.lanes > 3 || !one_in(8))) continue;
        std::string text(row.name);
        for (const char letter : row.shape.substr(2)) {
            const Shape operand = shape_of(letter, t);
            text += text == row.name ? "(" : ", ";
            if (letter != 'P' && letter != 'Q') {
                text += value(operand, depth);
                continue;
            }
            const auto stored = std::find_if(lvalues.begin(), lvalues.end(), [&](const Lvalue& lvalue) {
                return lvalue.shape == operand && lvalue.text[0] == 'v';
            });
            text += stored != lvalues.end() ? "&" + stored->text : fill("($[1]){0}", {operand.name()});
        }
        if (is_long_function(row) && long_functions > 0) --long_functions;
        return text + ")";
    }
    return leaf(shape);
}

std::string Expressions::change(const Lvalue& target, int depth) {
    const Shape shape = target.shape;
    if (one_in(5) && (shape.lanes == 1 || !shape.is_float())) {
        const std::string step = one_of({"++", "--"});
        return one_in(2) ? step + target.text : target.text + step;
    }
    const Shape right = shape.lanes == 1 && one_in(3) ? Shape{below(10)} : shape;
    const std::string op = one_in(2) ? "" : binary_operator(right.is_float() ? right : shape);
    return fill("$ $= $", {target.text, op, value(right, depth)});
}

std::string Expressions::condition(int depth) {
    const Shape shape{below(10)};
    if (one_in(3)) return fill("($ & 1)", {value({below(8)}, depth)});
    return fill("($ $ $)", {value(shape, depth), one_of({"<", ">=", "!=", "&&"}), value(shape, depth)});
}

std::string Expressions::value(Shape shape, int depth) {
    if (depth-- <= 0) return leaf(shape);
    std::string text;
    switch (below(12)) {
    case 0: text = conversion(shape, depth); break;
    case 1: text = comparison(shape, depth); break;
    case 2: text = assembly(shape, depth); break;
    case 3: text = call(shape, depth); break;
    case 4:
        text = fill("($ ? $ : $)", {condition(depth - 1), value(shape, depth), value(shape, depth)});
        break;
    case 5: {
        const Lvalue target = any_lvalue(true);
        text = target.shape == shape ? fill("($)", {change(target, depth)})
                                     : fill("($, $)", {change(target, depth - 1), value(shape, depth)});
        break;
    }
    case 6:
    case 7:
    case 8: text = builtin(shape, depth); break;
    case 9: text = conversion(shape, depth); break;
    default: text = operation(shape, depth);
    }
    return shape.lanes == 1 ? fill("(($)$)", {shape.name(), text}) : text;
}

} // namespace random_kernels
