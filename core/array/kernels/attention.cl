// The two products of attention. Query i sees the first `seen + i * growth` keys, and never reads another.
// The others score -infinity, and their weights of +0 leave the bits of softmax's sum as they are.

kernel void score(global T* out, global const T* q, long q_offset, long q_batch, long q_row, long q_step,
                  global const T* k, long k_offset, long k_batch, long k_row, long k_step, long seen,
                  long growth, long depth, T scale) {
    long key = get_global_id(0), query = get_global_id(1), batch = get_global_id(2);
    long q_first = q_offset + batch * q_batch + query * q_row;
    long k_first = k_offset + batch * k_batch + key * k_row;
    T result = -INFINITY;
    if (key < seen + query * growth) {
        T sum = 0;
        for (long i = 0; i < depth; i++) sum = fma(q[q_first + i * q_step], k[k_first + i * k_step], sum);
        result = sum * scale;
    }
    out[(batch * get_global_size(1) + query) * get_global_size(0) + key] = result;
}

kernel void weigh(global T* out, global const T* weights, global const T* v, long v_offset, long v_batch,
                  long v_row, long v_step, long seen, long growth, long keys) {
    long column = get_global_id(0), query = get_global_id(1), batch = get_global_id(2);
    long row = batch * get_global_size(1) + query, v_first = v_offset + batch * v_batch + column * v_step;
    T sum = 0;
    for (long i = 0; i < seen + query * growth; i++)
        sum = fma(weights[row * keys + i], v[v_first + i * v_row], sum);
    out[row * get_global_size(0) + column] = sum;
}
