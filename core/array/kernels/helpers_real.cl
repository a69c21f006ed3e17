// Python's %, whose result has the sign of b.
T HELPER(remainder)(T a, T b) {
    T rest = fmod(a, b);
    return rest == 0 ? copysign(rest, b) : (rest < 0) != (b < 0) ? rest + b : rest;
}

// Python's //. floor(a / b) would be one too high where the quotient rounds up to a whole number.
T HELPER(floor_divide)(T a, T b) {
    if (b == 0 || !isfinite(a) || !isfinite(b)) return a / b;
    T rest = fmod(a, b), near = (a - rest) / b;
    if (rest != 0 && (rest < 0) != (b < 0)) near -= 1;
    T whole = floor(near);
    return near == 0 ? copysign(near, a / b) : near - whole > 0.5f ? whole + 1 : whole;
}

T HELPER(logaddexp)(T a, T b) {
    // Equal infinities have no difference.
    return max(a, b) + log1p(exp(a == b ? 0 : -fabs(a - b)));
}

// Each of these keeps one result of a function that has two.
// clang-format off
T HELPER(fract)(T x) { T whole; return fract(x, &whole); }
T HELPER(modf_fraction)(T x) { T whole; return modf(x, &whole); }
T HELPER(frexp_fraction)(T x) { int n; return frexp(x, &n); }
int HELPER(frexp_exponent)(T x) { int n; frexp(x, &n); return n; }
int HELPER(lgamma_sign)(T x) { int n; lgamma_r(x, &n); return n; }
int HELPER(remquo_quotient)(T a, T b) { int n; remquo(a, b, &n); return n; }
// clang-format on
