#include "compiler/pipeline.hpp"

#include "clc/analysis/analysis.hpp"
#include "compiler/analysis/spins.hpp"
#include "compiler/analysis/weight.hpp"
#include "compiler/study.hpp"
#include "compiler/translate/translate.hpp"

#include <fmt/core.h>

#include <stdexcept>

#define RUN(pass, ...) run(#pass, pass, __VA_ARGS__)

namespace lazycl::compiler {

// The verifier costs little beside a driver's compiler, so it always runs.
void Pipeline::check(std::string_view name, const Unit& unit) try {
    verify(unit);
    if (observer_) observer_(name, unit);
} catch (const std::logic_error& error) {
    throw std::logic_error(
        fmt::format("lazycl: a fault of the compiler's, after {}: {}", name, error.what()));
}

void Pipeline::simplify(Unit& unit) {
    RUN(forward_values, unit);
    RUN(remove_dead_code, unit);
    RUN(join_branches, unit);
    RUN(select_for_branches, unit);
    RUN(forward_values, unit);
    RUN(remove_dead_code, unit);
}

Unit Pipeline::prepare(const clc::Kernel& kernel, bool watches) {
    Unit unit = translate(kernel, watches);
    check("translate", unit);
    RUN(inline_calls, unit);
    RUN(flatten_nesting, unit);
    RUN(group_labels, unit);
    RUN(remove_jumps, unit);
    // A pointer that is kept in a struct can be followed only when the struct is in registers, and the struct
    // gets there only when the pointers to it have been followed.
    bool promoted = true;
    for (int round = 0; round < 4 && promoted; ++round) {
        simplify(unit);
        RUN(follow_spaces, unit);
        RUN(follow_pointers, unit);
        RUN(remove_dead_code, unit);
        promoted = promote_objects(unit);
        check("promote_objects", unit);
    }
    if (promoted) simplify(unit);
    promoted = unroll_for_registers(unit);
    check("unroll_for_registers", unit);
    while (promoted) {
        simplify(unit);
        promoted = promote_objects(unit);
        check("promote_objects", unit);
    }
    RUN(resolve_spaces, unit);
    RUN(resolve_pointers, unit);
    if (!watches) RUN(pass_objects, unit);
    return unit;
}

void Pipeline::add_checks(Unit& unit, const Checks& checks) {
    if (checks.sites.empty()) return;
    RUN(check_bounds, unit, checks, target_);
    RUN(pass_objects, unit);
    RUN(promote_objects, unit);
    // First, so that the stores of a vector's lanes come to share one branch.
    RUN(remove_dead_code, unit);
    RUN(join_branches, unit);
    simplify(unit);
}

void Pipeline::shape(Unit& unit, const Shape& shape) {
    add_checks(unit, shape.checks);
    if (shape.order) reorder(unit, *shape.order);
}

/// `Digits` name instructions as they are when `split_ids` runs, so nothing before it may depend on them.
void Pipeline::reorder(Unit& unit, const Reordering& order) {
    if (order.local[0] != 0) RUN(forget_groups, unit, order.local);
    simplify(unit);
    RUN(hold_accumulators, unit);
    simplify(unit);
    if (!order.digits.empty()) {
        RUN(split_ids, unit, order);
        simplify(unit);
    }
    if (order.is_swapped) RUN(swap_dimensions, unit);
    if (order.rows > 1) RUN(jam_rows, unit, order.rows);
}

/// Leaves only instructions that the device has.
void Pipeline::supply(Unit& unit, Lowered& lowered) {
    const std::size_t routines = unit.routines.size();
    RUN(narrow_doubles, unit);
    RUN(use_float_constants, unit);
    if (target_.workarounds.hide_float_orders) RUN(hide_float_orders, unit);
    RUN(forward_values, unit);
    RUN(remove_dead_code, unit);
    RUN(pair_sines, unit);
    if (target_.tuning.shares_divisors || target_.tuning.forced) RUN(share_divisors, unit);
    RUN(hide_resized_floats, unit);
    RUN(link_math, unit, target_);
    if (target_.tuning.selects_elements) {
        RUN(select_elements, unit);
        RUN(promote_objects, unit);
        simplify(unit);
    }
    const auto inline_library = [&] {
        RUN(inline_calls, unit);
        simplify(unit);
    };
    // Constants fold only while their operations are still instructions.
    if (unit.routines.size() != routines) inline_library();
    if (!device_.exact_division && device_.doubles && device_.subnormals) RUN(divide_in_double, unit);
    if (!device_.doubles || !device_.subnormals || !device_.exact_division || !device_.exact_fma) {
        RUN(emulate_floats, unit, device_);
        inline_library();
    }
    if (!device_.atomics64) RUN(emulate_atomics, unit, lowered);
    // A lone group would only wait for the table.
    if ((target_.tuning.pools_constants && lowered.form != Form::group) || target_.tuning.forced)
        RUN(pool_constants, unit);
    if (target_.workarounds.heed_argument_limits) RUN(limit_constants, unit, device_.constant_arguments);
    if (cuts_loops_short(device_)) RUN(watch_loops, unit, lowered);
}

void Pipeline::finish(Unit& unit, const Variant& variant, Lowered& lowered) {
    const Tuning& tuning = target_.tuning;
    const Workarounds& workarounds = target_.workarounds;
    RUN(inline_calls, unit);
    RUN(forward_values, unit);
    RUN(promote_objects, unit);
    simplify(unit);
    RUN(expand_exact_sums, unit, device_);
    RUN(hold_accumulators, unit);
    RUN(settle_nans, unit);
    if (variant.form == Form::exact && tuning.loops_over_items) {
        RUN(remove_dead_code, unit);
        RUN(cut_at_barriers, unit, variant.local);
    }
    simplify(unit);
    const bool in_lanes = tuning.lanes != 0 && variant.fills_lanes && variant.form != Form::group;
    if (variant.is_sparse) RUN(load_ahead, unit, tuning.words_ahead);
    RUN(merge_accesses, unit, in_lanes ? 16 : tuning.wide_bytes);
    RUN(hint_loops, unit, variant.form, tuning);
    supply(unit, lowered);
    RUN(keep_loops_scalar, unit, variant.form, workarounds);
    if (workarounds.add_first_exits) RUN(add_first_exits, unit);
    if (workarounds.hide_complements) RUN(hide_complements, unit);
    if (workarounds.hide_negations) RUN(hide_negations, unit);
    if (workarounds.hide_extremes) RUN(hide_extremes, unit);
    if (workarounds.hide_magnitudes) RUN(hide_magnitudes, unit);
    if (workarounds.hide_negative_zeros) RUN(hide_negative_zeros, unit);
    if (workarounds.hide_ones) RUN(hide_ones, unit);
    if (workarounds.hide_receding_loops) RUN(hide_receding_loops, unit);
    if (workarounds.hide_split_points) RUN(hide_split_points, unit);
    if (workarounds.add_sure_exits) RUN(add_sure_exits, unit);
    if (workarounds.hide_narrow_integers) RUN(hide_narrow_integers, unit);
    if (workarounds.hide_widened_integers) RUN(hide_widened_integers, unit);
    if (workarounds.hide_zero) RUN(hide_zero, unit);
    RUN(forward_values, unit);
    RUN(remove_dead_code, unit);
    if (tuning.loops_over_items && variant.form == Form::padded) RUN(find_shared_columns, unit);
    if (in_lanes) {
        RUN(form_lanes, unit, variant, tuning);
        RUN(remove_dead_code, unit);
        // The second round sees which of the registers that the first left alone in a loop never change.
        for (int round = 0; round < 2; ++round) RUN(forward_values, unit);
        if (variant.shape.has_small_buffers) RUN(step_offsets, unit);
        RUN(remove_dead_code, unit);
    }
    if (variant.form == Form::exact && tuning.loops_over_items) RUN(expand_private_atomics, unit);
    if (tuning.copies_entries && unit.root().lanes > 1 && variant.form != Form::guest)
        RUN(outline_entry, unit);
    RUN(restrict_buffers, unit, target_);
}

Unit Pipeline::compile(const Study& study, const Variant& variant, Lowered& lowered) {
    const clc::Kernel& kernel = study.kernel;
    Unit unit = study.shaped(variant.shape).copy();
    lowered.form = variant.form;
    lowered.loops = kernel.loops;
    if (variant.form == Form::wide) {
        lowered.width = elements_to_an_item(kernel, target_.tuning);
        if (lowered.width == 1) lowered.form = Form::padded;
        // A double function takes so many registers that few work-items fit, and each must have more on its
        // way.
        if (lowered.width == 2 && is_one_long_function(unit.root().body)) lowered.width = 4;
    }
    if (lowered.form == Form::exact) {
        RUN(gather_barriers, unit, target_, variant.uneven);
        RUN(launch_groups, unit, kernel, variant, target_.tuning);
    } else if (lowered.form == Form::tiled) {
        RUN(stage_loops, unit, variant.tile);
        simplify(unit);
        RUN(launch_tiles, unit, variant.tile);
        if (target_.workarounds.gather_barriers || spins_before_a_barrier(unit, target_))
            RUN(gather_barriers, unit, target_, false);
    } else if (lowered.form == Form::wide) {
        RUN(launch_wide, unit, kernel, lowered.width);
    } else {
        RUN(launch_items, unit, lowered.form, target_.tuning);
    }
    Variant laid = variant;
    laid.form = lowered.form;
    finish(unit, laid, lowered);
    return unit;
}

Unit Pipeline::prepare_step(const Chain::Step& step) {
    const clc::Kernel& kernel = *step.kernel;
    const Ownership& ownership = step.ownership;
    // What was found out about a pointer that the kernel doesn't index directly holds for the watched unit.
    bool watches = !step.checks.sites.empty() || !ownership.places.empty();
    for (std::size_t i = 0; i < kernel.parameters.size(); ++i)
        watches |= (ownership.element_bytes[i] != 0 || kernel.parameters[i].constant_space) &&
                   !kernel.analysis->parameters[i].direct;
    Unit unit = prepare(kernel, watches);
    RUN(place_in_elements, unit, ownership);
    Checks checks = step.checks;
    checks.sites.resize(sites_of(unit).size());
    add_checks(unit, checks);
    if (watches && checks.sites.empty()) RUN(pass_objects, unit);
    if (kernel.observes_group) RUN(forget_groups, unit, step.fork.local);
    return unit;
}

Unit Pipeline::fuse_steps(const Chain& chain, Lowered& lowered) {
    Unit unit;
    std::vector<Routine*> routines;
    for (const Chain::Step& step : chain.steps) {
        const auto code_of = [](const Chain::Step& each) {
            return std::tie(each.kernel, each.fork.local, each.ownership.element_bytes, each.ownership.places,
                            each.checks);
        };
        const auto alike = std::ranges::find(chain.steps, code_of(step), code_of);
        if (&*alike == &step) {
            Unit own = prepare_step(step);
            unit.irregular |= own.irregular;
            unit.checked |= own.checked;
            unit.absorb(std::move(own));
        }
        routines.push_back(&*alike == &step ? &unit.root() : routines[alike - chain.steps.begin()]);
    }
    RUN(fuse_elements, unit, chain, routines, target_.tuning, lowered);
    return unit;
}

Unit Pipeline::prepare(const Chain& chain) {
    Lowered unused;
    Unit unit = fuse_steps(chain, unused);
    RUN(inline_calls, unit);
    RUN(forward_values, unit);
    RUN(promote_objects, unit);
    simplify(unit);
    return unit;
}

Unit Pipeline::compile(const Chain& chain, Lowered& lowered) {
    lowered.form = chain.form;
    for (const Chain::Step& step : chain.steps) lowered.loops |= step.kernel->loops;
    Unit unit;
    if (chain.form == Form::group) {
        KernelRoutines routines;
        for (const Chain::Step& step : chain.steps) {
            if (routines.contains(step.kernel)) continue;
            Unit own = prepare(*step.kernel, !step.checks.sites.empty());
            add_checks(own, step.checks);
            unit.absorb(std::move(own));
            routines[step.kernel] = &unit.root();
        }
        RUN(fuse_group, unit, chain, routines, device_, lowered);
        if (spins_before_a_barrier(unit, target_)) RUN(gather_barriers, unit, target_, false);
    } else {
        unit = fuse_steps(chain, lowered);
    }
    finish(unit, {chain.form}, lowered);
    return unit;
}

} // namespace lazycl::compiler

#undef RUN
