// Barriers that all items of a group reach, though a compiler can't tell. This runs as 3 groups of 8 items.
// clang-format off
#ifdef DECLARATIONS
#define BARRIER barrier(CLK_LOCAL_MEM_FENCE)
// Each item takes its neighbour's x. So where x starts as `id`, it is PASSED(n) after n passes.
#define PASS { box[id] = x; BARRIER; x = box[(id + 1) % 8]; BARRIER; }
#define PASSED(n) ((id + (n)) % 8)

// A loop with two ways in.
int pass_by_jumps(local int* box, int rounds, bool from_the_middle) {
    const int id = get_local_id(0);
    int x = id;
    if (from_the_middle) goto middle;
top:
    PASS
middle:
    PASS
    if (--rounds > 0) goto top;
    return x;
}

int pass_in_the_first_round(local int* box) {
    const int id = get_local_id(0);
    for (int round = 0, x = id;; round++) {
        if (round == 0) PASS
        if (round == id) return 10 * round + x;
    }
}
#else
const int id = get_local_id(0), group = get_group_id(0);
global uint* ours = scratch + 64 * group;
local int box[8], rounds, changed;
int x, total;

// Conditions that come from memory, or from ids that cancel.
if (id == 5) rounds = ours[0] = group + 1;
BARRIER;
x = id;
for (int i = 0; i < rounds; i++) PASS
CHECK(PASSED(group + 1), x);
x = id;
switch (ours[0]) { case 1: PASS case 3: PASS }
CHECK(PASSED(group == 0 ? 2 : group == 2), x);
x = id;
if (get_global_id(0) - id == 8) PASS
CHECK(PASSED(group == 1), x);

// Until nothing changes: the greatest id moves down one place in each round.
x = id;
total = 0;
do {
    box[id] = x;
    BARRIER;
    changed = 0;
    BARRIER;
    if (id < 7 && box[id + 1] > x) { x = box[id + 1]; changed = 1; }
    total++;
    BARRIER;
} while (changed);
CHECK(7, x);
CHECK(8, total);

// Jumps.
CHECK(PASSED(group == 1 ? 3 : 2 * group + 2), pass_by_jumps(box, group + 1, group == 1));

// Items run different numbers of rounds, and meet only in those that all of them run.
x = id;
total = 0;
for (int round = 0; round < group + id; round++) { total++; if (round < group) PASS }
CHECK(PASSED(group), x);
CHECK(group + id, total);
x = id;
for (int outer = 0; outer < I(2); outer++) {
    for (int round = 0;; round++) {
        if (round >= 2 + id % 3) break;
        if (round != 1) continue;
        PASS
    }
    PASS
}
CHECK(PASSED(4), x);
CHECK(10 * id + PASSED(1), pass_in_the_first_round(box));
CHECK(PASSED(2), pass_by_jumps(box, 1, false));
#endif
