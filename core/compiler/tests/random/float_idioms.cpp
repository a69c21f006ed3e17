// The shapes that the passes for cheaper float arithmetic look for, and near misses of them.
#include "expressions.hpp"

namespace random_kernels {

std::string Expressions::float_idiom(Shape shape, int depth) {
    const auto number = [&] {
        return one_of({"0.5", "-2.0", "3.0", "0.1", "0.0", "-0.0", "1.0", "-1.0", "0x1p-140", "0x1p127",
                       "1e-20", "255.0"});
    };
    const auto in_type = [&](const std::string& x) { return fill("($)$", {shape.name(), x}); };
    const auto operation = [&] { return one_of({"+", "-", "*", "/"}); };
    // It is the same value at each use, unless the expression between them changes it.
    const std::string shared = leaf(shape), x = value(shape, depth);
    switch (below(long_functions > 0 ? 9 : 7)) {
    case 0: return fill("($ $ $)", {x, operation(), number()});
    case 1: return fill("($ $ $ * $)", {x, operation(), number(), shared});
    case 2:
        return fill("((double)$ $ $((double)$))",
                    {x, operation(), one_of({"", "-", "fabs", "floor", "sqrt"}), shared});
    case 3:
        return fill("($ $ $ ? $ : $)", {x, one_of({"<", "<=", ">", ">=", "=="}), number(), shared, number()});
    case 4: return fill("$($, $)", {one_of({"fmin", "fmax"}), x, in_type(number())});
    case 5: return fill("($ / $)", {x, in_type(number())});
    case 6: return fill("($ / $ - $ / $ + $ / $)", {x, shared, leaf(shape), shared, leaf(shape), shared});
    case 7: return fill("pow($, $)", {x, in_type(one_of({"0.5", "-1", "1", "2"}))});
    default: --long_functions; return fill("(sin($) * $ - cos($))", {shared, x, shared});
    }
}

} // namespace random_kernels
