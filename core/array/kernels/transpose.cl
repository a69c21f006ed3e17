// A dense copy of matrices whose columns are dense. A group of 32 x 8 turns a tile of SIDE x SIDE in local
// memory, so that neighbouring work-items read neighbouring elements, and write neighbouring ones.
#define FOR_EACH _Pragma("unroll") for (int n = 0; n < SIDE * SIDE / 256; n++)
#define DOWN (down + n / (SIDE / 32) * 8)
#define ACROSS (across + n % (SIDE / 32) * 32)

kernel __attribute__((reqd_work_group_size(32, 8, 1))) void transpose(global T* out, global const T* x,
                                                                      long offset, long batch_step,
                                                                      long column_step, long rows,
                                                                      long columns) {
    local T tile[SIDE][SIDE + 1];
    int across = get_local_id(0), down = get_local_id(1);
    long left = SIDE * get_group_id(0), top = SIDE * get_group_id(1), batch = get_global_id(2);
    int width = min(columns - left, (long)SIDE), height = min(rows - top, (long)SIDE);
    long from = offset + batch * batch_step + left * column_step + top,
         to = (batch * rows + top) * columns + left;
    // All the loads come first, so that they are in flight together.
    T held[SIDE * SIDE / 256];
    FOR_EACH if (DOWN < width && ACROSS < height) held[n] = x[from + DOWN * column_step + ACROSS];
    FOR_EACH tile[DOWN][ACROSS] = held[n];
    barrier(CLK_LOCAL_MEM_FENCE);
    FOR_EACH if (DOWN < height && ACROSS < width) out[to + DOWN * columns + ACROSS] = tile[ACROSS][DOWN];
}
