// A stable merge sort of dense rows, which may be DESCENDING. With INDEXED, each value takes along the place
// that it came from.

bool is_less(T a, T b) { return a < b || (a == a && b != b); }
bool precedes(T a, T b) { return DESCENDING ? is_less(b, a) : is_less(a, b); }

#if INDEXED
#define OUTPUTS global T *out, global long *index
#define INPUTS global const T *x, global const long *origin
#else
#define OUTPUTS global T* out
#define INPUTS global const T* x
#endif

// Sorts runs of 16: each element counts those that go before it.
kernel void sort_runs(OUTPUTS, global const T* x) {
    long i = get_global_id(0), length = get_global_size(0), row = get_global_id(1) * length;
    long start = i & ~15L, end = min(start + 16, length), to = row + start;
    T own = x[row + i];
    for (long j = start; j < end; j++) to += j < i ? !precedes(own, x[row + j]) : precedes(x[row + j], own);
    out[to] = own;
#if INDEXED
    index[to] = i;
#endif
}

// Merges neighbouring runs of `run` elements, a power of two. A work-item makes 16 results, after it has
// found by bisection how many of the earlier ones come from each run.
kernel void merge_runs(OUTPUTS, INPUTS, long length, long run) {
    long first = 16 * get_global_id(0), row = get_global_id(1) * length;
    long start = first & ~(2 * run - 1), before = first - start;
    long a = row + start, a_end = row + min(start + run, length);
    long b = a_end, b_end = row + min(start + 2 * run, length);
    long low = max(before - (b_end - b), 0L), high = min(before, a_end - a);
    while (low < high) {
        long middle = (low + high) >> 1;
        if (precedes(x[b + before - middle - 1], x[a + middle]))
            high = middle;
        else
            low = middle + 1;
    }
    a += low;
    b += before - low;
    for (long to = row + first, end = min(to + 16, b_end); to < end; to++) {
        bool second = a == a_end || (b < b_end && precedes(x[b], x[a]));
        long from = second ? b : a;
        a += !second;
        b += second;
        out[to] = x[from];
#if INDEXED
        index[to] = origin[from];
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
