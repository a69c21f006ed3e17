kernel void add_to_bins(global T* bins, global const uint* indices, global const T* values) {
    atomic_add_exact(bins + indices[get_global_id(0)], values[get_global_id(0)]);
}
