// The layers on dense rows, in one pass. A group of 128 takes a row of up to 128 * EACH elements, and gives
// the bits of the formulas in layers.cpp.

#define GROUP __attribute__((reqd_work_group_size(128, 1, 1)))
// Neighbouring work-items hold neighbouring elements: item l has those at i = l, l + 128, and so on.
#define FOR_EACH for (int j = 0, i = item; j < EACH; j++, i += 128)
// A gap after every 32 terms spreads a run of them over the banks of local memory.
#define PADDED(i) ((i) + ((i) >> 5))

#define ADD(a, b) ((a) + (b))
#define TREE_1(join, p, i) p[i]
#define TREE_2(join, p, i) join(TREE_1(join, p, i), TREE_1(join, p, i + 1))
#define TREE_4(join, p, i) join(TREE_2(join, p, i), TREE_2(join, p, i + 2))
#define TREE_8(join, p, i) join(TREE_4(join, p, i), TREE_4(join, p, i + 4))
#define TREE_16(join, p, i) join(TREE_8(join, p, i), TREE_8(join, p, i + 8))
#define TREE_32(join, p, i) join(TREE_16(join, p, i), TREE_16(join, p, i + 16))
#define PASTE(a, b) a##b
#define TREE(count) PASTE(TREE_, count)

#define START(padding)                                                                                       \
    local T terms[PADDED(128 * EACH)], parts[128], eighths[16];                                              \
    int item = get_local_id(0);                                                                              \
    long row = get_group_id(0) * length;                                                                     \
    T v[EACH];                                                                                               \
    FOR_EACH v[j] = i < length ? x[row + i] : padding

// Joins the items' values of `result`, for all of them.
#define JOIN_ITEMS(result, join)                                                                             \
    parts[item] = result;                                                                                    \
    barrier(CLK_LOCAL_MEM_FENCE);                                                                            \
    if (item < 16) eighths[item] = TREE_8(join, parts, 8 * item);                                            \
    barrier(CLK_LOCAL_MEM_FENCE);                                                                            \
    result = TREE_16(join, eighths, 0)

// Declares `result` as the row's sum of `term`.
#define SUM_ROW(result, term)                                                                                \
    FOR_EACH terms[PADDED(i)] = i < length ? (term) : -(T)0;                                                 \
    barrier(CLK_LOCAL_MEM_FENCE);                                                                            \
    T result = TREE(EACH)(ADD, terms, PADDED(EACH * item));                                                  \
    JOIN_ITEMS(result, ADD)

// fmax skips a NaN, but the sum then makes the whole row NaN all the same.
kernel GROUP void softmax(global T* out, global const T* x, int length) {
    START(-INFINITY);
    T most = TREE(EACH)(fmax, v, 0);
    JOIN_ITEMS(most, fmax);
#if LOGARITHM
    FOR_EACH v[j] -= most;
    SUM_ROW(total, exp(v[j]));
    total = log(total);
    FOR_EACH if (i < length) out[row + i] = v[j] - total;
#else
    FOR_EACH v[j] = exp(v[j] - most);
    SUM_ROW(total, v[j]);
    FOR_EACH if (i < length) out[row + i] = v[j] / total;
#endif
}

// Without WEIGHTED or BIASED, that parameter is not read.
kernel GROUP void norm(global T* out, global const T* x, int length, global const T* weight,
                       global const T* bias, T eps) {
    START(0);
#if CENTRED
    SUM_ROW(total, v[j]);
    T mean = total / length;
    FOR_EACH v[j] -= mean;
#endif
    SUM_ROW(squares, v[j] * v[j]);
    T spread = sqrt(squares / length + eps);
    FOR_EACH if (i < length) {
        T result = v[j] / spread;
#if WEIGHTED
        result *= weight[i];
#endif
#if BIASED
        result += bias[i];
#endif
        out[row + i] = result;
    }
}
