// The cheapest path down a grid, several rows at a time. Groups overlap by a halo that shrinks with each row.
#define MIN(a, b) ((a) <= (b) ? (a) : (b))

__kernel void paths(__global int* result, __global int* wall, __global int* start, int cols, int rows,
                    __local int* before, __local int* after) {
    int size = get_local_size(0);
    int tx = get_local_id(0);
    int left = (size - 2 * rows) * get_group_id(0) - rows;
    int x = left + tx;
    int low = left < 0 ? -left : 0;
    int high = left + size > cols ? cols - 1 - left : size - 1;
    int west = tx - 1 < low ? low : tx - 1;
    int east = tx + 1 > high ? high : tx + 1;
    bool valid = tx >= low && tx <= high;

    if (x >= 0 && x < cols) before[tx] = start[x];
    barrier(CLK_LOCAL_MEM_FENCE);

    bool done = false;
    for (int i = 0; i < rows; i++) {
        done = false;
        if (tx >= i + 1 && tx <= size - i - 2 && valid) {
            done = true;
            int shortest = MIN(before[west], before[tx]);
            shortest = MIN(shortest, before[east]);
            after[tx] = shortest + wall[cols * i + x];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        if (i == rows - 1) break;
        if (done) before[tx] = after[tx];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (done) result[x] = after[tx];
}
