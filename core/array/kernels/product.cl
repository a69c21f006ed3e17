// A batch of matrix products of any strides. Each result is one chain, as in op:matmul.
kernel void product(global T* out, global const T* a, long a_offset, long a_batch, long a_row, long a_step,
                    global const T* b, long b_offset, long b_batch, long b_step, long b_column, long k) {
    long column = get_global_id(0), row = get_global_id(1), batch = get_global_id(2);
    long a_first = a_offset + batch * a_batch + row * a_row;
    long b_first = b_offset + batch * b_batch + column * b_column;
    T sum = 0;
    for (long i = 0; i < k; i++) {
#if REAL
        sum = fma(a[a_first + i * a_step], b[b_first + i * b_step], sum);
#else
        sum += a[a_first + i * a_step] * b[b_first + i * b_step];
#endif
    }
    out[(batch * get_global_size(1) + row) * get_global_size(0) + column] = sum;
}
