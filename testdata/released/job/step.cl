kernel void step_once(global float* y, global uint* counts, global const float* x, float k, float2 limits,
                      local float* scratch) {
    const size_t i = get_global_id(0);
    scratch[get_local_id(0)] = x[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    y[i] = clamp(sin(x[i]) * k + scratch[1 - get_local_id(0)], limits.x, limits.y);
    counts[i] += i << SHIFT;
}
