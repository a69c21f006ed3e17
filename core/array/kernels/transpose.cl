// A dense copy of matrices whose columns are dense. A group of 32 x 8 turns a tile of 32 x 32 in local
// memory, so that neighbouring work-items read neighbouring elements, and write neighbouring ones.
kernel __attribute__((reqd_work_group_size(32, 8, 1))) void transpose(global T* out, global const T* x,
                                                                      long offset, long batch_step,
                                                                      long column_step, long rows,
                                                                      long columns) {
    local T tile[32][33];
    int across = get_local_id(0), down = get_local_id(1);
    long left = 32 * get_group_id(0), top = 32 * get_group_id(1), batch = get_global_id(2);
    for (int i = down; i < down + 32; i += 8)
        if (left + i < columns && top + across < rows)
            tile[i][across] = x[offset + batch * batch_step + (left + i) * column_step + top + across];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = down; i < down + 32; i += 8)
        if (top + i < rows && left + across < columns)
            out[(batch * rows + top + i) * columns + left + across] = tile[across][i];
}
