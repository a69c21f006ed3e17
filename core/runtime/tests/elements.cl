// Kernels for the tests of which calls fuse element by element. A matrix has `h` rows of `w`.

kernel void twice(global float* out, global const float* x) {
    out[get_global_id(0)] = 2 * x[get_global_id(0)];
}

kernel void add_bias(global float* out, global const float* x, constant float* bias, int w) {
    int i = get_global_id(0);
    out[i] = x[i] + bias[i % w];
}

kernel void add_gathered(global float* out, global const float* x, global const float* table,
                         global const int* index) {
    size_t i = get_global_id(0);
    out[i] = x[i] + table[index[i]];
}

kernel void scale_rows(global float* out, global const float* x, global const float* scale, int w, int h) {
    int column = get_global_id(0), row = get_global_id(1);
    if (column < w && row < h) out[row * w + column] = x[row * w + column] * scale[row];
}

kernel void rows_first(global float* out, global const float* x) {
    size_t at = get_global_id(0) * get_global_size(1) + get_global_id(1);
    out[at] = x[at] - get_global_id(0);
}

kernel void in_planes(global float* out, global const float* x) {
    size_t at =
        (get_global_id(2) * get_global_size(1) + get_global_id(1)) * get_global_size(0) + get_global_id(0);
    out[at] = x[at] + get_global_id(1) * get_global_id(2);
}

kernel void by_groups(global float* out, global const float* x, int n) {
    int i = get_group_id(0) * get_local_size(0) + get_local_id(0);
    if (i < n) out[i] = x[i] + get_local_id(0);
}

kernel void add_to(global float* state, global const float* x, int w) {
    int at = get_global_id(1) * w + get_global_id(0);
    if (get_global_id(0) % 2) state[at] += x[at];
}

kernel void shifted(global float* out, global const float* x, int by, int n) {
    int i = get_global_id(0);
    out[i] = x[(i + by) % n];
}

kernel void transposed(global float* out, global const float* x, int w, int h) {
    int column = get_global_id(0), row = get_global_id(1);
    out[column * h + row] = x[row * w + column];
}

kernel void pitched(global float* out, global const float* x, int w, int pitch) {
    int column = get_global_id(0), row = get_global_id(1);
    out[row * w + column] = x[row * pitch + column];
}

kernel void product(global float* out, global const float* a, global const float* b, int h, int k, int w) {
    int column = get_global_id(0), row = get_global_id(1);
    if (column >= w || row >= h) return;
    float sum = 0;
    for (int j = 0; j < k; j++) sum += a[row * k + j] * b[j * w + column];
    out[row * w + column] = sum;
}

kernel void rectify(global float* out, global const float* x) {
    out[get_global_id(0)] = fmax(x[get_global_id(0)], 0);
}
