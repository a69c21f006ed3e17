// The passes. Each is in the file of its name, which shows what it does. pipeline.cpp has their order.
// A pass may reorder work-items, and never the operations of one.
#pragma once

#include "compiler/chain.hpp"
#include "compiler/ir/builder.hpp"
#include "compiler/targets.hpp"

namespace lazycl::compiler {

// From the translated tree to plain, structured routines.
void inline_calls(Unit& unit);
void flatten_nesting(Unit& unit);
void group_labels(Unit& unit);
void remove_jumps(Unit& unit);
/// In resolve_spaces.cpp. It resolves only what can be in just one space.
void follow_spaces(Unit& unit);
void resolve_spaces(Unit& unit);
/// In resolve_pointers.cpp. It resolves only the accesses that can touch just one object.
void follow_pointers(Unit& unit);
void resolve_pointers(Unit& unit);
/// Whether it found any.
bool promote_objects(Unit& unit);
/// Whether it unrolled any.
bool unroll_for_registers(Unit& unit);
void pass_objects(Unit& unit);
/// It takes a unit with watched accesses, just before `pass_objects`.
void check_bounds(Unit& unit, const Checks& checks, const Target& target);

// Simplifying.
void forward_values(Unit& unit);
void select_for_branches(Unit& unit);
void join_branches(Unit& unit);
void remove_dead_code(Unit& unit);
void hold_accumulators(Unit& unit);
void settle_nans(Unit& unit);

// Cheaper float arithmetic with the same bits.
void narrow_doubles(Unit& unit);
void use_float_constants(Unit& unit);
void pair_sines(Unit& unit);
void share_divisors(Unit& unit);
void pool_constants(Unit& unit);

// Reordering work-items.
/// In forget_groups.cpp.
bool shares_with_group(const Unit& unit);
void forget_groups(Unit& unit, const std::array<std::size_t, 3>& local);
void split_ids(Unit& unit, const Reordering& order);
void swap_dimensions(Unit& unit);
void jam_rows(Unit& unit, unsigned rows);
void stage_loops(Unit& unit, const Tile& tile);

// Each of these adds an entry that calls the root. `dispatch` gives the entry's hidden words.
void launch_items(Unit& unit, Form form, const Tuning& tuning);
void launch_groups(Unit& unit, const clc::Kernel& kernel, const Variant& variant, const Tuning& tuning);
void launch_tiles(Unit& unit, const Tile& tile);
/// A `width` of 1 gains nothing over `launch_items`.
void launch_wide(Unit& unit, const clc::Kernel& kernel, unsigned width);
unsigned elements_to_an_item(const clc::Kernel& kernel, const Tuning& tuning);

// And these a routine that calls each step's.
/// In fuse_elements.cpp, for one step's unit. If there are `places`, its accesses are still watched.
void place_in_elements(Unit& unit, const Ownership& ownership);
void fuse_elements(Unit& unit, const Chain& chain, std::span<Routine* const> routines, const Tuning& tuning,
                   Lowered& lowered);
using KernelRoutines = std::map<const clc::Kernel*, Routine*>;
void fuse_group(Unit& unit, const Chain& chain, const KernelRoutines& routines, const DeviceInfo& device,
                Lowered& lowered);

// Barriers.
/// If `uneven`, the device may run work-items past the end of their group, and they do nothing.
void gather_barriers(Unit& unit, const Target& target, bool uneven);
void cut_at_barriers(Unit& unit, const std::array<std::size_t, 3>& local);

// For the target.
void link_math(Unit& unit, const Target& target);
void select_elements(Unit& unit);
void expand_exact_sums(Unit& unit, const DeviceInfo& device);
void merge_accesses(Unit& unit, unsigned wide_bytes);
/// `words` is how many a work-item may have on their way.
void load_ahead(Unit& unit, std::size_t words);
/// No buffer may have 1 GiB or more.
void step_offsets(Unit& unit);
void hint_loops(Unit& unit, Form form, const Tuning& tuning);
void keep_loops_scalar(Unit& unit, Form form, const Workarounds& workarounds);
void find_shared_columns(Unit& unit);
void form_lanes(Unit& unit, const Variant& variant, const Tuning& tuning);
void outline_entry(Unit& unit);
void expand_private_atomics(Unit& unit);
void divide_in_double(Unit& unit);
void emulate_floats(Unit& unit, const DeviceInfo& device);
void emulate_atomics(Unit& unit, Lowered& lowered);
void watch_loops(Unit& unit, Lowered& lowered);
void limit_constants(Unit& unit, std::size_t most);
void add_first_exits(Unit& unit);
void add_sure_exits(Unit& unit);
void hide_complements(Unit& unit);
void hide_extremes(Unit& unit);
void hide_float_orders(Unit& unit);
void hide_magnitudes(Unit& unit);
void hide_negations(Unit& unit);
void hide_ones(Unit& unit);
void hide_zero(Unit& unit);
void hide_resized_floats(Unit& unit);
void hide_negative_zeros(Unit& unit);
void hide_receding_loops(Unit& unit);
void hide_split_points(Unit& unit);
void hide_narrow_integers(Unit& unit);
void hide_widened_integers(Unit& unit);
void restrict_buffers(Unit& unit, const Target& target);

} // namespace lazycl::compiler
