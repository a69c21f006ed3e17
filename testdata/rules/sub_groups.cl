// Sub-groups on paths of their own, between the group's barriers. This follows collectives.cl.
#ifndef DECLARATIONS
local int parts[3], cells[80];
int total = 0;
for (int turn = 0; turn <= id / 32; ++turn) total += sub_group_reduce_add(1);
if (lane == 0) parts[id / 32] = total;
barrier(CLK_LOCAL_MEM_FENCE);
if (id < 32) {
    cells[id] = sub_group_reduce_add(lane < 3 ? parts[lane] : 0) + id;
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    total = cells[31 - id];
}
CHECK(32 + 2 * min(size - 32, 32) + 3 * max(size - 64, 0) + 31, work_group_broadcast(total, 0));
#endif
