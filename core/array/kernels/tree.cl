// One pass of a reduction along the middle of three axes. A work-item joins SPAN elements: neighbours, then
// neighbouring results, and so on. IN is the elements' type, and one of SUM, PROD, MIN and MAX is defined.
// Joining `neutral` changes nothing, so it stands for the elements past the end.

T join(T a, T b) {
#if defined(SUM)
    return a + b;
#elif defined(PROD)
    return a * b;
#elif defined(MIN) && REAL
    return isunordered(a, b) ? NAN : min(a, b);
#elif defined(MIN)
    return min(a, b);
#elif REAL
    return isunordered(a, b) ? NAN : max(a, b);
#else
    return max(a, b);
#endif
}

#define JOIN_1(i) ((i) < left ? (T)x[first + (i)*step] : neutral)
#define JOIN_2(i) join(JOIN_1(i), JOIN_1(i + 1))
#define JOIN_4(i) join(JOIN_2(i), JOIN_2(i + 2))
#define JOIN_8(i) join(JOIN_4(i), JOIN_4(i + 4))
#define JOIN_32(i) join(join(JOIN_8(i), JOIN_8(i + 8)), join(JOIN_8(i + 16), JOIN_8(i + 24)))
#if SPAN == 64
#define JOIN_SPAN join(JOIN_32(0), JOIN_32(32))
#else
#define JOIN_SPAN JOIN_32(0)
#endif

kernel void tree(global T* out, global const IN* x, long offset, long outer_step, long step, long inner_step,
                 long length) {
    long inner = get_global_id(0), span = get_global_id(1), outer = get_global_id(2);
    long first = offset + outer * outer_step + SPAN * span * step + inner * inner_step;
    long left = length - SPAN * span;
#if defined(SUM)
    T neutral = -(T)0;
#elif defined(PROD)
    T neutral = 1;
#else
    T neutral = x[first];
#endif
    T total;
    if (left >= SPAN) {
        // With no test between them, the loads are all in flight at once.
        const long left = SPAN;
        total = JOIN_SPAN;
    } else {
        total = left > 8 ? JOIN_SPAN : JOIN_8(0);
    }
    out[(outer * get_global_size(1) + span) * get_global_size(0) + inner] = total;
}
