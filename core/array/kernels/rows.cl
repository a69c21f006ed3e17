// The layers on dense rows, in one pass. A group of ITEMS takes a row, and gives the bits of the formulas in
// layers.cpp. The row is `packs` runs of PACK elements, which is 1 or 4, and a work-item holds up to EACH of
// them.

#define PASTE(a, b) a##b
#define JOINED(a, b) PASTE(a, b)
#if PACK == 4
typedef JOINED(T, 4) Pack;
#define ACROSS(join, p) join(join((p).s0, (p).s1), join((p).s2, (p).s3))
#else
typedef T Pack;
#define ACROSS(join, p) (p)
#endif

#define GROUP __attribute__((reqd_work_group_size(ITEMS, 1, 1)))
// Neighbouring work-items hold neighbouring packs: item l has those at i = l, l + ITEMS, and so on.
#define FOR_EACH _Pragma("unroll") for (int j = 0, i = item; j < EACH; j++, i += ITEMS)
// A gap after every 32 terms spreads a run of them over the banks of local memory.
#define PADDED(i) ((i) + ((i) >> 5))

#define ADD(a, b) ((a) + (b))
#define TREE_1(join, p, i) p[i]
#define TREE_2(join, p, i) join(TREE_1(join, p, i), TREE_1(join, p, i + 1))
#define TREE_4(join, p, i) join(TREE_2(join, p, i), TREE_2(join, p, i + 2))
#define TREE_8(join, p, i) join(TREE_4(join, p, i), TREE_4(join, p, i + 4))
#define TREE_16(join, p, i) join(TREE_8(join, p, i), TREE_8(join, p, i + 8))
#define TREE_32(join, p, i) join(TREE_16(join, p, i), TREE_16(join, p, i + 16))
#define TREE(count) JOINED(TREE_, count)

#define START(padding)                                                                                       \
    local T terms[PADDED(ITEMS * EACH)], parts[ITEMS], eighths[EIGHTHS];                                     \
    int item = get_local_id(0), packs = length / PACK;                                                       \
    global const Pack* row = (global const Pack*)x + get_group_id(0) * packs;                                \
    global Pack* results = (global Pack*)out + get_group_id(0) * packs;                                      \
    Pack v[EACH];                                                                                            \
    FOR_EACH v[j] = INSIDE ? row[i] : padding
// A row that is FULL has no padding.
#define INSIDE (FULL || i < packs)

// Joins the items' values of `result`, for all of them.
#define JOIN_ITEMS(result, join)                                                                             \
    parts[item] = result;                                                                                    \
    barrier(CLK_LOCAL_MEM_FENCE);                                                                            \
    if (item < EIGHTHS) eighths[item] = TREE_8(join, parts, 8 * item);                                       \
    barrier(CLK_LOCAL_MEM_FENCE);                                                                            \
    result = TREE(EIGHTHS)(join, eighths, 0)

// Declares `result` as the row's sum of `term`.
#define SUM_ROW(result, term)                                                                                \
    FOR_EACH {                                                                                               \
        Pack pack = term;                                                                                    \
        terms[PADDED(i)] = INSIDE ? ACROSS(ADD, pack) : -(T)0;                                               \
    }                                                                                                        \
    barrier(CLK_LOCAL_MEM_FENCE);                                                                            \
    T result = TREE(EACH)(ADD, terms, PADDED(EACH * item));                                                  \
    JOIN_ITEMS(result, ADD)

// Whatever this makes of a NaN, the sum then makes the whole row NaN. Which zero it gives shows only in the
// sign of a difference of two zeros, and then the logarithm that is subtracted from that is not zero.
T greater(T a, T b) { return a > b ? a : b; }

kernel GROUP void softmax(global T* out, global const T* x, int length) {
    START(-INFINITY);
    T most = -INFINITY;
    FOR_EACH most = greater(most, ACROSS(greater, v[j]));
    JOIN_ITEMS(most, greater);
#if LOGARITHM
    FOR_EACH v[j] -= most;
    SUM_ROW(total, exp(v[j]));
    total = log(total);
    FOR_EACH if (INSIDE) results[i] = v[j] - total;
#else
    FOR_EACH v[j] = exp(v[j] - most);
    SUM_ROW(total, v[j]);
    FOR_EACH if (INSIDE) results[i] = v[j] / total;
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
    FOR_EACH if (INSIDE) {
        Pack result = v[j] / spread;
#if WEIGHTED
        result *= ((global const Pack*)weight)[i];
#endif
#if BIASED
        result += ((global const Pack*)bias)[i];
#endif
        results[i] = result;
    }
}
