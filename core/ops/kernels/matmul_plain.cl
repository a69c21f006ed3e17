// The definition: one work-item for each element, and one chain of fma in each.

// By a factor's format: what it is stored as, and one element of it.
#define STORED_0 real
#define STORED_1 half
#define STORED_2 ushort
#define ELEMENT_0(from, index) from[index]
#define ELEMENT_1(from, index) (real) vload_half(index, from)
#define ELEMENT_2(from, index) (real) as_float((uint)from[index] << 16)

kernel void matmul_plain(global real* out, global const JOIN(STORED_, A_FORMAT) * a,
                         global const JOIN(STORED_, B_FORMAT) * b, ulong k, ulong n, ulong a_line,
                         ulong a_step, ulong b_line, ulong b_step
#if BATCHED
                         ,
                         ulong m, ulong a_batch, ulong b_batch
#endif
) {
    size_t id = get_global_id(0);
#if BATCHED
    ulong product = id / n / m;
    ulong row = product * a_batch + id / n % m * a_line, column = product * b_batch + id % n * b_line;
#else
    ulong row = id / n * a_line, column = id % n * b_line;
#endif
    real sum = 0;
    for (ulong i = 0; i < k; i++)
        sum = fma(JOIN(ELEMENT_, A_FORMAT)(a, row + i * a_step),
                  JOIN(ELEMENT_, B_FORMAT)(b, column + i * b_step), sum);
    out[id] = sum;
}
