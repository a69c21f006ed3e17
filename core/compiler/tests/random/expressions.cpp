#include "expressions.hpp"

#include <algorithm>
#include <charconv>
#include <numeric>
#include <utility>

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

std::string fill(std::string_view pattern, std::initializer_list<std::string> parts) {
    std::string text;
    const std::string* part = parts.begin();
    for (const char c : pattern) text += c == '$' ? *part++ : std::string(1, c);
    return text;
}

Shape Expressions::any_shape() {
    if (!lvalues.empty() && one_in(2)) return lvalues[below(lvalues.size())].shape;
    const unsigned scalar = one_in(3) && abilities.floats ? any_float() : any_scalar();
    if (one_in(16)) return {scalar, 8U << below(2)};
    return {scalar, one_in(2) ? 1 : 2 + below(3)};
}

std::string Expressions::literal(Shape shape) {
    const Shape lane{shape.scalar};
    const std::string bits = hex(special_value(random, shape.scalar));
    const std::string number = shape.is_float() && one_in(2)
                                   ? one_of({"0.0f", "-0.0f", "1.0f", "-1.0f", "2.0f", "0.1", "NAN", "-NAN",
                                             "as_float(0xffc00123u)", "INFINITY"})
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

std::string Expressions::converted(Shape shape) {
    Lvalue from = lvalues[below(lvalues.size())];
    std::replace(from.text.begin(), from.text.end(), '#', static_cast<char>('0' + below(4)));
    if (from.shape.lanes == 1)
        return fill("(($)($)$)", {shape.name(), Shape{shape.scalar}.name(), from.text});
    return fill("convert_$($$)", {shape.name(), from.text, lanes_of(from.shape.lanes, shape.lanes, false)});
}

std::string Expressions::constant(Shape shape, int depth) {
    const bool was_constant = std::exchange(constant_, true);
    std::string text = one_in(2) ? conversion(shape, depth - 1) : value(shape, depth);
    constant_ = was_constant;
    return shape.lanes == 1 ? fill("(($)$)", {shape.name(), text}) : text;
}

std::string Expressions::leaf(Shape shape) {
    if (constant_) return literal(shape);
    for (int tries = 0; tries < 4 && !lvalues.empty(); ++tries) {
        const Lvalue& candidate = lvalues[below(lvalues.size())];
        if (candidate.shape.scalar != shape.scalar) continue;
        std::string text = candidate.text;
        std::replace(text.begin(), text.end(), '#', static_cast<char>('0' + below(4)));
        if (candidate.shape == shape) return text;
        if (candidate.shape.lanes > 1) return text + lanes_of(candidate.shape.lanes, shape.lanes, false);
    }
    if (one_in(4)) return literal(shape);
    if (!has_buffers) return converted(shape);
    const std::string input(scalar_names[shape.scalar]);
    const std::string start = std::to_string(below(input_slack));
    return shape.lanes == 1 ? fill("in_$[id + $]", {input, start})
                            : fill("vload$(id, in_$ + $)", {shape.width(), input, start});
}

std::string Expressions::binary_operator(Shape shape) {
    if (shape.is_float()) return one_of({"+", "-", "*", "/", "+", "*"});
    return one_of({"+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>"});
}

std::string Expressions::operation(Shape shape, int depth) {
    if (shape.is_float() && shape.lanes == 1 && one_in(3)) return float_idiom(shape, depth);
    if (one_in(6))
        return fill("($ $)", {one_of({"-", "+", shape.is_float() ? "-" : "~"}), value(shape, depth)});
    Shape other = shape;
    if (one_in(4))
        other = shape.lanes > 1 ? Shape{shape.scalar} : Shape{shape.is_float() ? any_scalar() : below(f32)};
    return fill("($ $ $)", {value(shape, depth), binary_operator(shape), value(other, depth)});
}

std::string Expressions::conversion(Shape shape, int depth) {
    Shape from{any_scalar(), shape.lanes};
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
    Shape of = shape.lanes == 1 ? Shape{any_scalar()} : shape.integer(one_in(2));
    const unsigned floating = shape.lane_bytes() == 4 ? f32 : f64;
    if (shape.lanes > 1 && shape.lane_bytes() >= 4 && floating < scalars && one_in(2)) of.scalar = floating;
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
        const Shape t = one_in(2) ? shape : Shape{any_scalar(), shape.lanes > 1 ? shape.lanes : 1 + below(4)};
        if (row.shape.empty() || row.group == "async" || row.group == "atomic" || !row_takes(row, t))
            continue;
        if (row.group == "collective" || (row.name == "ctz" && !is_later)) continue;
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
    const Shape right = shape.lanes == 1 && one_in(3) ? Shape{any_scalar()} : shape;
    const std::string op = one_in(2) ? "" : binary_operator(right.is_float() ? right : shape);
    return fill("$ $= $", {target.text, op, value(right, depth)});
}

std::string Expressions::condition(int depth) {
    const Shape shape{any_scalar()};
    if (one_in(3)) return fill("($ & 1)", {value({below(f32)}, depth)});
    return fill("($ $ $)", {value(shape, depth), one_of({"<", ">=", "!=", "&&"}), value(shape, depth)});
}

std::string Expressions::value(Shape shape, int depth) {
    if (depth-- <= 0) return leaf(shape);
    if (!constant_ && one_in(24)) return constant(shape, depth + 1);
    if (is_later && abilities.floats && one_in(10)) return through_halves(shape, depth);
    if (is_later && !constant_ && one_in(12)) return through_generic_pointer(shape, depth);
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
