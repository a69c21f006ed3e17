// Python's % and //, which round down. As in NumPy, both give 0 for a divisor of 0.
T HELPER(remainder)(T a, T b) {
    T rest = a % b;
    return b == 0 ? 0 : rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

T HELPER(floor_divide)(T a, T b) { return b == 0 ? 0 : a / b - (a % b != 0 && (a < 0) != (b < 0)); }

// A negative power is cut toward zero.
T HELPER(pow)(T base, T power) {
    if (power < 0) return base != 1 && base != -1 ? 0 : power & 1 ? base : 1;
    T result = 1;
    for (; power != 0; power >>= 1, base *= base)
        if (power & 1) result *= base;
    return result;
}
