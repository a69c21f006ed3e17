// What is known of each driver: the mistakes that it makes, and the shapes that run fastest on it.
// None of this changes a result.
#pragma once

#include "clc/tree/builtins.hpp"
#include "compiler/schedule.hpp"

#include <lazycl/device_info.hpp>
#include <lazycl/type.hpp>

#include <span>

namespace lazycl::compiler {

/// Each is on unless a driver is known to do without. tests/drivers_test.cpp has a kernel that needs each.
struct Workarounds {
    /// A kernel that has a barrier in a branch or a loop gets one barrier, in one plain loop.
    bool gather_barriers = true;
    /// Each loop can be left before it has changed anything.
    bool add_first_exits = true;
    /// No loop can be left only through one side of a branch.
    bool add_sure_exits = true;
    /// The driver is kept from doing arithmetic in 16 bits.
    bool hide_narrow_integers = true;
    /// It isn't shown that a `long` which it compares or divides was once an `int`.
    bool hide_widened_integers = true;
    /// It is kept from counting the rounds of a loop whose counter may move away from its bound, or overflow.
    bool hide_receding_loops = true;
    /// It is kept from splitting a loop just past a number that may be the largest of its type, and from
    /// splitting one that has a barrier.
    bool hide_split_points = true;
    /// It makes vectors only of the simplest loops over work-items. In others it may reorder a sum, miscount,
    /// or crash.
    bool vectorize_only_plain_loops = true;
    /// It makes none of a loop in which a number wraps at a few bits, as in `x[3 * i % 64]`. It may miss the
    /// wrap.
    bool keep_wrapping_loops_scalar = true;
    /// It is shown no -0 that it could take for +0, and no integer that it could turn into -0.
    bool hide_negative_zeros = true;
    /// It is shown no bits of 1.0 or -1.0, beside which it would change the sign of a zero.
    bool hide_ones = true;
    /// It is shown no integer's `~x`.
    bool hide_complements = true;
    /// It is shown no integer's `-x`.
    bool hide_negations = true;
    /// It is shown no integer `min` or `max`.
    bool hide_extremes = true;
    /// It is shown no integer's magnitude.
    bool hide_magnitudes = true;
    /// It can't tell how two floats compare, nor that a choice is of the lesser or the greater.
    bool hide_float_orders = true;
    /// It may know that a launch has no offset, so what is hidden from it rests on more than that.
    bool hide_zero = true;
    /// Nothing is `restrict` in a kernel that reads an output. The driver would turn `c ? out[i] : in[i]`
    /// into one load, and then forget that this may see a store to `out`.
    bool distrust_restrict = true;
    /// It is given no more `constant` arguments, and no more bytes of parameters, than it says that it takes.
    bool heed_argument_limits = true;
    /// The ops' tuned kernels go through our compiler, like a user's.
    bool lower_tuned_kernels = true;
};

/// How matmul_gpu cuts the work: a group computes m x n results, `depth` steps of k at a time.
struct Tiling {
    Type type;
    std::size_t m, n, depth, item_m, item_n, unroll;
    /// Only the ratios between a device's tilings matter.
    double speed;
    /// If not 0, the depth where no compute unit has a second group to hide the first one's loads.
    std::size_t lone_depth = 0;
};

/// A `Tile` that may suit a user's kernel. Only the ratios of speeds matter, among the flat shapes and among
/// the others.
struct TileShape {
    unsigned group;
    Block threads, items;
    unsigned depth, unroll;
    double speed;
};

struct Tuning {
    /// Each of the device's work-items is a group by itself, and loops over a run of the user's. The driver
    /// then sees no barrier, makes vectors of the loop, and never compiles for a second local size.
    bool loops_over_items = false;
    /// The driver makes machine code at a kernel's first launch, so a fused one is launched once in vain.
    bool warms_up = false;
    /// It compiles an entry several times over, so long code is better kept in a routine.
    bool copies_entries = false;
    /// The widest load or store that is worth forming, in bytes.
    unsigned wide_bytes = 0;
    /// The power of two by which a short loop that loads is unrolled, by itself and in a fused group. 0
    /// leaves it free.
    unsigned unroll = 0;
    unsigned fused_unroll = 0;
    /// How many words a loop loads at a time in a sparse launch, or 0.
    unsigned words_ahead = 0;
    /// How many work-items run as the lanes of one vector: 16, or 0 for a driver that isn't known to be built
    /// on Clang, whose extensions the vectors need.
    unsigned lanes = 0;
    /// The functions whose way in floats is the quickest even where `double` is quick.
    std::span<const clc::Builtin> quicker_in_floats{};
    /// Float division is slow enough to be worth an inverse that several share.
    bool shares_divisors = false;
    /// Constants that do not fit into an instruction come quicker from a table.
    bool pools_constants = false;
    /// Accesses to memory are slow to compile, so small arrays are kept in registers whatever their indices.
    bool selects_elements = false;

    /// The work-items of a group, where the choice is ours: in general, for element-wise calls, and at most
    /// for fused ones. The driver must be able to run the last however many registers a kernel needs.
    std::size_t group_items = 64;
    std::size_t elementwise_group_items = 64;
    std::size_t fused_group_items = 64;
    /// The most groups in the second or third dimension.
    std::size_t most_groups = 65535;

    /// For tests, from LAZYCL_FORCE_PASSES: a pass runs wherever it is right, whether or not it pays.
    bool forced = false;

    /// What `schedules` may offer: tiles, and counts of rows that go
    /// together, if their sums fit in so many registers.
    std::span<const TileShape> tile_shapes{};
    std::array<unsigned, 2> jammed_rows{4, 8};
    std::size_t most_jammed_sums = 16;

    std::span<const Tiling> tilings;
    /// For matmul_cpu: the rows and the bytes of a row that are held in registers, and how many such panels a
    /// work-item takes each way.
    std::size_t panel_rows = 4, panel_bytes = 32, panels_m = 12, panels_n = 8;
    /// For reductions: the longest span of one group, and its work-items.
    std::size_t span = 4096, span_items = 256;
};

struct Target {
    Workarounds workarounds;
    Tuning tuning;
    /// Float functions avoid `double`, which is slow or emulated.
    bool math_in_floats = false;
    /// It has no 64-bit atomics, so one may wait for a lock.
    bool locks_wide_atomics = false;
    /// Even a harmless race is a fault, as on `reference` when it is given what we print for a driver.
    bool finds_races = false;
};

/// A driver that isn't in the table, or is older than any that was tried, gets every workaround.
Target target_for(const DeviceInfo& device);
bool has_been_tried(const DeviceInfo& device);
/// Mesa's llvmpipe does; see passes/watch_loops.cpp.
bool cuts_loops_short(const DeviceInfo& device);

} // namespace lazycl::compiler
