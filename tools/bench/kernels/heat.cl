// Several steps of heat flow on a chip. Each group keeps a tile and its halo in local memory.
#define TILE 16
#define WITHIN(v, low, high) ((v) >= (low) && (v) <= (high))

__kernel void heat(__global float* next, __global const float* now, __global const float* power, int cols,
                   int rows, int steps, float dt, float capacity, float rx, float ry, float rz) {
    __local float t[TILE][TILE];
    __local float p[TILE][TILE];
    __local float fresh[TILE][TILE];
    const float ambient = 80.0f;
    int tx = get_local_id(0);
    int ty = get_local_id(1);
    int inner = TILE - 2 * steps;
    int left = inner * get_group_id(0) - steps;
    int top = inner * get_group_id(1) - steps;
    int x = left + tx;
    int y = top + ty;
    int index = cols * y + x;

    if (WITHIN(y, 0, rows - 1) && WITHIN(x, 0, cols - 1)) {
        t[ty][tx] = now[index];
        p[ty][tx] = power[index];
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    int x0 = left < 0 ? -left : 0;
    int y0 = top < 0 ? -top : 0;
    int x1 = left + TILE > cols ? cols - 1 - left : TILE - 1;
    int y1 = top + TILE > rows ? rows - 1 - top : TILE - 1;
    int north = ty - 1 < y0 ? y0 : ty - 1;
    int south = ty + 1 > y1 ? y1 : ty + 1;
    int west = tx - 1 < x0 ? x0 : tx - 1;
    int east = tx + 1 > x1 ? x1 : tx + 1;
    float gain = dt / capacity;
    float gx = 1 / rx, gy = 1 / ry, gz = 1 / rz;

    bool done = false;
    for (int i = 0; i < steps; i++) {
        done = false;
        if (WITHIN(tx, i + 1, TILE - i - 2) && WITHIN(ty, i + 1, TILE - i - 2) && WITHIN(tx, x0, x1) &&
            WITHIN(ty, y0, y1)) {
            done = true;
            fresh[ty][tx] =
                t[ty][tx] +
                gain * (p[ty][tx] + (t[south][tx] + t[north][tx] - 2.0f * t[ty][tx]) * gy +
                        (t[ty][east] + t[ty][west] - 2.0f * t[ty][tx]) * gx + (ambient - t[ty][tx]) * gz);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        if (i == steps - 1) break;
        if (done) t[ty][tx] = fresh[ty][tx];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (done) next[index] = fresh[ty][tx];
}
