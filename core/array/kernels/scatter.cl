// Adds integers into the rows of `out` that `indices` name. They wrap, so the order doesn't matter.
kernel void scatter_integers(global T* out, global const long* indices, global const T* values) {
    size_t column = get_global_id(0), row = get_global_id(1), width = get_global_size(0);
    atomic_add(out + indices[row] * width + column, values[row * width + column]);
}
