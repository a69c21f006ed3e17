// The generic address space and the atomics of OpenCL C 2.0. This runs as 3 groups of 8 items.
#ifdef DECLARATIONS
const int everywhere[2] = {5, 6};
typedef struct {
    int* at;
    int step;
} cursor;
int fetched(const int* from) { return *from; }
void advance(cursor* c, int value) { *c->at = value, c->at += c->step; }
int space_of(const void* p) {
    return 4 * (to_global(p) != NULL) + 2 * (to_local(p) != NULL) + (to_private(p) != NULL);
}
void count_in(volatile atomic_uint* counter) { atomic_fetch_add(counter, 1); }
#else
const int id = get_local_id(0);
global int* ours = (global int*)scratch + 64 * get_group_id(0);
local int cells[16];
int own[2] = {0, 0};

// One pointer, into each space in turn.
int* any = id % 3 == 0 ? (int*)&ours[2 * id] : id % 3 == 1 ? (int*)&cells[2 * id] : own;
cursor walker = {any, 1};
advance(&walker, 10 + id);
advance(&walker, 20 + id);
CHECK(id % 3 == 0 ? 10 + id : 0, ours[2 * id]);
CHECK(id % 3 == 1 ? 20 + id : 0, cells[2 * id + 1]);
CHECK(id % 3 == 2 ? 20 + id : 0, own[1]);
CHECK(20 + id, vload2(0, any).y);
CHECK(2, walker.at - any);
CHECK(id % 3 == 2, any == own);
CHECK(4 >> id % 3, space_of(any));
CHECK(0, space_of(NULL));
CHECK(id % 3 == 1 ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE, get_fence(any));
CHECK(10 + id, id % 3 == 1 ? *(local int*)any : id % 3 == 0 ? *to_global(any) : *(private int*)any);
CHECK(6, fetched(&everywhere[1]));
CHECK(4, (frexp(F(8), any), *any));
CHECK(0x0803, ctz((ushort)U(8)) + (ctz((char)I(0)) << 8));

// Atomics.
local atomic_uint counter;
local atomic_float least, sum;
local atomic_flag flag;
global atomic_int* word = (global atomic_int*)&ours[32 + id];
if (id == 0) atomic_init(&counter, 100);
work_group_barrier(CLK_LOCAL_MEM_FENCE, memory_scope_work_group);
count_in(id < 3 ? (atomic_uint*)&counter : (atomic_uint*)&ours[60]);
atomic_fetch_min_explicit(&least, id == 3 ? NAN : -0.5f * id, memory_order_relaxed, memory_scope_work_group);
atomic_fetch_sub(&sum, id);
const int was_set = atomic_flag_test_and_set(&flag);
work_group_barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
CHECK(103, atomic_load(&counter));
CHECK(5, ours[60]);
CHECK_F(-3.5f, atomic_load_explicit(&least, memory_order_acquire));
CHECK_F(-28, atomic_load(&sum));
CHECK(7, work_group_reduce_add(was_set));
atomic_store(word, -3);
CHECK(-3, atomic_fetch_max(word, 12));
CHECK(12, atomic_fetch_xor(word, 5));
CHECK(9, atomic_exchange_explicit(word, 7, memory_order_acq_rel));
int hoped = 6;
CHECK(0, atomic_compare_exchange_strong(word, &hoped, 1));
CHECK(7, hoped);
CHECK(1, atomic_compare_exchange_weak_explicit(word, &hoped, 0, memory_order_seq_cst, memory_order_relaxed));
// A float is compared by its bits.
float real_hoped = -0.0f;
CHECK(0, atomic_compare_exchange_strong((global atomic_float*)word, &real_hoped, 1));
CHECK(1, atomic_compare_exchange_strong((global atomic_float*)word, &real_hoped, 0x1p24f));
CHECK_F(0x1p24f, atomic_fetch_add((global atomic_float*)word, 3));
CHECK_F(0x1p24f + 4, atomic_load((global atomic_float*)word));
#endif
