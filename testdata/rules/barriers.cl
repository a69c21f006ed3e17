// Barriers under conditions that are plainly the same in a whole group. This runs as 3 groups of 8 items.
// clang-format off
#ifdef DECLARATIONS
#define BARRIER barrier(CLK_LOCAL_MEM_FENCE)
// Each item takes its neighbour's x. So where x starts as `id`, it is PASSED(n) after n passes.
#define PASS { box[id] = x; BARRIER; x = box[(id + 1) % 8]; BARRIER; }
#define PASSED(n) ((id + (n)) % 8)

int pass_times(local int* box, int x, int times) {
    const int id = get_local_id(0);
    for (;;) {
        if (times-- == 0) return x;
        PASS
    }
}

typedef struct { char tag; int values[3]; } bundle;
#else
const int id = get_local_id(0), group = get_group_id(0);
local int box[8], turn;
local bundle shared;
int x;

// Read before they are written.
CHECK(0, turn | shared.tag | shared.values[id % 3]);

// Branches.
x = id;
if (group == 0) PASS else { PASS PASS }
CHECK(PASSED(group == 0 ? 1 : 2), x);
x = id;
switch (group) { case 0: PASS case 1: PASS break; default: break; }
CHECK(PASSED(2 - group), x);
box[id] = id;
if (group == 1) { BARRIER; x = box[7 - id]; } else { x = -1; }
CHECK(group == 1 ? 7 - id : -1, x);
BARRIER;

// Loops.
x = id;
for (int i = 0; i < group; i++) PASS
CHECK(PASSED(group), x);
x = id;
int left = I(3);
while (left-- > group) PASS
CHECK(PASSED(3 - group), x);
x = id;
do PASS while (++left < I(2));
CHECK(PASSED(3 - group), x);
x = id;
for (int i = 0; i < I(9); i++) { if (i % 2) continue; if (i > 2 * group) break; PASS }
CHECK(PASSED(group + 1), x);
x = id;
for (int i = 0; i < 3; i++) for (int j = 0; j < i + group; j++) PASS
CHECK(PASSED(3 + 3 * group), x);
x = id;
for (uint i = group; i <= group; --i) PASS
CHECK(PASSED(group + 1), x);

// Calls.
CHECK(PASSED(group + 2), pass_times(box, pass_times(box, id, group), I(2)));
CHECK(group == 2 && id == 7, group == 2 && pass_times(box, id, 1) == 0);

// What an item owns lives across barriers.
int row[4] = {id, 1, 2, 3};
bundle mine = {id, {0, 10 * id}};
int* chosen = id % 2 ? &row[id / 2] : &mine.values[2];
for (int i = 0; i < I(2); i++) { *chosen += 100; BARRIER; mine.tag++; }
CHECK(id % 2 ? 200 + (id == 1 ? 1 : id / 2) : id / 2, row[id / 2]);
CHECK(id % 2 ? 0 : 200, mine.values[2]);
CHECK(11 * id + 2, mine.tag + mine.values[1]);

// Scalars and structs in local memory.
x = 0;
for (int i = 0; i < I(3); i++) { if (id == i) turn += i + 1; BARRIER; x = 10 * x + turn; BARRIER; }
CHECK(136, x);
if (id == 4) shared = mine;
BARRIER;
CHECK(246, shared.tag + shared.values[1] + shared.values[2]);

// A sum of 1 to 8, with a doubling stride.
box[id] = id + 1;
BARRIER;
for (int d = 1; d < get_local_size(0); d *= 2) { if (id % (2 * d) == 0) box[id] += box[id + d]; BARRIER; }
CHECK(36, box[0]);
BARRIER;

// The scan of Hillis and Steele.
box[id] = id + 1;
for (int d = 1; d < I(8); d *= 2) { BARRIER; x = id >= d ? box[id - d] : 0; BARRIER; box[id] += x; }
CHECK((id + 1) * (id + 2) / 2, box[id]);

// Blelloch's.
box[id] = id + 1;
for (int d = 1; d < I(8); d *= 2) { BARRIER; if ((id + 1) % (2 * d) == 0) box[id] += box[id - d]; }
if (id == 7) box[7] = 0;
for (int d = I(4); d > 0; d /= 2) {
    BARRIER;
    if ((id + 1) % (2 * d) == 0) { x = box[id - d]; box[id - d] = box[id]; box[id] += x; }
}
BARRIER;
CHECK(id * (id + 1) / 2, box[id]);
#endif
