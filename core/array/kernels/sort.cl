// A stable merge sort of dense rows, which may be DESCENDING. With INDEXED, each value takes along the place
// that it came from.

bool is_less(T a, T b) { return !(a >= b) & (a == a); }
bool precedes(T a, T b) { return DESCENDING ? is_less(b, a) : is_less(a, b); }

#if INDEXED
#define OUTPUTS global T *out, global long *index
#define INPUTS global const T *x, global const long *origin
#else
#define OUTPUTS global T* out
#define INPUTS global const T* x
#endif

bool goes_before(T other, bool is_earlier, T own) {
    return precedes(other, own) | (is_earlier & !precedes(own, other));
}

// For short rows, with a work-item for each element.
kernel void sort_by_counting(OUTPUTS, global const T* x) {
    int i = get_global_id(0), length = get_global_size(0);
    long row = get_global_id(1) * length, to = row;
    for (int j = 0; j < length; j++) to += goes_before(x[row + j], j < i, x[row + i]);
    out[to] = x[row + i];
#if INDEXED
    index[to] = i;
#endif
}

// Longer rows are cut into tiles, with a group for each. A tile stays put in local memory, beside lists of
// its places in order. A gap after every 16 entries spreads the items' parts of a list over the banks.
#define TILE 2048
#define GROUP __attribute__((reqd_work_group_size(128, 1, 1)))
#define PADDED(i) ((i) + ((i) >> 4))
#define FIND_TILE(id)                                                                                        \
    long tiles = (length + TILE - 1) / TILE, row = (id) / tiles * length, first = (id) % tiles * TILE;       \
    int count = min(length - first, (long)TILE)
#define FOR_EACH _Pragma("unroll") for (int n = 0, i = get_local_id(0); n < 16; n++, i += 128) if (i < count)

// The runs from a to b and from b to `end` are merged. Declares `taken` as the number of the first `before`
// results that come from the first run.
#define BISECT(Int, taken, AT, a, b, end, before)                                                            \
    Int taken = max(before - (end - b), (Int)0);                                                             \
    for (Int high = min(before, b - a); taken < high;) {                                                     \
        Int middle = (taken + high) >> 1;                                                                    \
        if (precedes(AT(b + before - middle - 1), AT(a + middle)))                                           \
            high = middle;                                                                                   \
        else                                                                                                 \
            taken = middle + 1;                                                                              \
    }

// Lists this item's 16 results of merging two runs of a tile, whose order is in `list` if they are `listed`.
#define PLACE_OF(i) (listed ? list[PADDED(i)] : (i))
#define IN_TILE(i) tile[PLACE_OF(i)]
void merge(local ushort* merged, local const T* tile, bool listed, local const ushort* list, int a, int b,
           int end) {
    int to = 16 * get_local_id(0), before = to - a, a_end = b;
    if (to >= end) return;
    BISECT(int, taken, IN_TILE, a, b, end, before);
    a += taken;
    b += before - taken;
    // The head of each run stays in registers, so that a step loads only one. Past its end, any element will
    // do.
    int a_place = PLACE_OF(min(a, end - 1)), b_place = PLACE_OF(min(b, end - 1));
    T a_head = tile[a_place], b_head = tile[b_place];
    merged += PADDED(to);
#pragma unroll
    for (int i = 0; i < 16; i++) {
        bool second = (a >= a_end) | ((b < end) & precedes(b_head, a_head));
        merged[i] = second ? b_place : a_place;
        a += !second;
        b += second;
        int next = min(second ? b : a, end - 1), place = PLACE_OF(next);
        T head = tile[place];
        a_place = second ? a_place : place, a_head = second ? a_head : head;
        b_place = second ? place : b_place, b_head = second ? head : b_head;
    }
}

#define MERGE_RUNS(run, to, from)                                                                            \
    start = 16 * get_local_id(0) & -2 * run;                                                                 \
    merge(to, tile, true, from, start, min(start + run, count), min(start + 2 * run, count));                \
    barrier(CLK_LOCAL_MEM_FENCE)

kernel GROUP void sort_tiles(OUTPUTS, global const T* x, long length) {
    local T tile[TILE];
    local ushort even[PADDED(TILE)], odd[PADDED(TILE)];
    FIND_TILE(get_group_id(0));
    FOR_EACH tile[i] = x[row + first + i];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = get_local_id(0); i < count; i += 128) {
        int run = i & -16, to = run;
        T own = tile[i];
#pragma unroll
        for (int j = 0; j < 16; j++) to += (run + j < count) & goes_before(tile[run + j], j < i - run, own);
        even[PADDED(to)] = i;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    int start;
    MERGE_RUNS(16, odd, even);
    MERGE_RUNS(32, even, odd);
    MERGE_RUNS(64, odd, even);
    MERGE_RUNS(128, even, odd);
    MERGE_RUNS(256, odd, even);
    MERGE_RUNS(512, even, odd);
    MERGE_RUNS(1024, odd, even);
    FOR_EACH {
        out[row + first + i] = tile[odd[PADDED(i)]];
#if INDEXED
        index[row + first + i] = first + odd[PADDED(i)];
#endif
    }
}

// These two merge neighbouring runs of `run` elements, a power of two. The first finds, for each tile of the
// result, how many elements of the first run go before it.
#define FIND_RUNS long a = first & -2 * run, b = min(a + run, length), end = min(b + run, length)
#define IN_ROW(i) x[row + (i)]
kernel void split_runs(global long* out, global const T* x, long length, long run) {
    FIND_TILE(get_global_id(0));
    FIND_RUNS;
    long before = first - a;
    BISECT(long, taken, IN_ROW, a, b, end, before);
    out[get_global_id(0)] = taken;
}

kernel GROUP void merge_runs(OUTPUTS, INPUTS, global const long* splits, long length, long run) {
    local T tile[TILE];
    local ushort list[PADDED(TILE)];
    FIND_TILE(get_group_id(0));
    FIND_RUNS;
    long taken = splits[get_group_id(0)];
    int from_a = (first + count == end ? b - a : splits[get_group_id(0) + 1]) - taken;
    long a_first = row + a + taken, b_first = row + b + (first - a - taken) - from_a;
    FOR_EACH tile[i] = x[(i < from_a ? a_first : b_first) + i];
    barrier(CLK_LOCAL_MEM_FENCE);
    merge(list, tile, false, list, 0, from_a, count);
    barrier(CLK_LOCAL_MEM_FENCE);
    FOR_EACH {
        int place = list[PADDED(i)];
        out[row + first + i] = tile[place];
#if INDEXED
        index[row + first + i] = origin[(place < from_a ? a_first : b_first) + place];
#endif
    }
}

kernel void search(global long* out, global const T* sorted, global const T* values, long length, int right) {
    T value = values[get_global_id(0)];
    long low = 0, high = length;
    while (low < high) {
        long middle = (low + high) >> 1;
        if (right ? is_less(value, sorted[middle]) : !is_less(sorted[middle], value))
            high = middle;
        else
            low = middle + 1;
    }
    out[get_global_id(0)] = low;
}
