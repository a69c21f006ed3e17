// Work-group and sub-group functions. This runs in groups of 80 items. ITEMS is the size of the launch, which
// may leave the last group with fewer.
#ifdef DECLARATIONS
// The sum of 2^24 and `count` - 1 ones, in the stated order: the first 1 is lost, and all others come in
// pairs.
float in_order(int count) {
    const int first = 1 << (31 - clz(count));
    return (0x1p24f + max(first - 2, 0)) + (count - first);
}
#else
const int id = get_local_id(0), size = min(80, ITEMS - 80 * (int)get_group_id(0));
const int lane = id % 32, lanes = min(32, size - (id - lane));
CHECK(size, get_local_size(0));
CHECK(80, get_enqueued_local_size(0));
CHECK(1, get_enqueued_local_size(U(3)));
CHECK(ITEMS, get_global_size(0));
CHECK((ITEMS + 79) / 80, get_num_groups(0));
CHECK(80 * get_group_id(0) + id, get_global_linear_id());
CHECK(id, get_local_linear_id());
CHECK(32, get_max_sub_group_size());
CHECK(lanes, get_sub_group_size());
CHECK(id / 32 * 100 + lane, get_sub_group_id() * 100 + get_sub_group_local_id());
CHECK((size + 31) / 32 * 10 + 3, get_num_sub_groups() * 10 + get_enqueued_num_sub_groups());

const float term = id == 0 ? 0x1p24f : 1;
CHECK_F(in_order(size), work_group_reduce_add(term));
CHECK_F(in_order(id + 1), work_group_scan_inclusive_add(term));
CHECK_F(id == 0 ? 0 : in_order(id), work_group_scan_exclusive_add(term));
CHECK(id == 0 ? LONG_MIN : id - 6L, work_group_scan_exclusive_max(id - 5L));
CHECK(id == 0 ? 0x7fc00000 : as_uint(1.0f),
      as_uint(work_group_scan_inclusive_min(id ? id : as_float(0xffc00001))));
CHECK(1, work_group_any(id == 5) + work_group_all(id != 5));
CHECK(0xffc00007, as_uint(work_group_broadcast(as_float(0xffc00000 + id), 7)));

CHECK_F(in_order(lanes), sub_group_reduce_add(lane == 0 ? 0x1p24f : 1));
CHECK(lane == 0 ? 255 : 200 - id + 1, sub_group_scan_exclusive_min((uchar)(200 - id)));
CHECK(id - lane + 3, sub_group_broadcast(id, 3));
CHECK((lane ^ 9) < lanes ? id ^ 9 : id, sub_group_shuffle_xor(id, 9));
CHECK(lane >= 2 ? 2 - id : -id, sub_group_shuffle_up((int2)(id, -id), 2).y);
CHECK(lane + 5 < lanes ? id + 5 : id, sub_group_shuffle_down(id, 5));
#endif
