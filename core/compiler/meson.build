compiler_sources = files(
  'compiler.cpp', 'dispatch.cpp', 'fit.cpp', 'pipeline.cpp', 'study.cpp', 'targets.cpp',
  'ir/builder.cpp', 'ir/dump.cpp', 'ir/fold.cpp', 'ir/identities.cpp', 'ir/ir.cpp', 'ir/range.cpp', 'ir/rewrite.cpp',
  'ir/verify.cpp',
  'translate/arithmetic.cpp', 'translate/builtins.cpp', 'translate/atomics.cpp',
  'translate/collectives.cpp',
  'translate/expressions.cpp', 'translate/half.cpp', 'translate/layout.cpp',
  'translate/images.cpp',
  'translate/places.cpp', 'translate/statements.cpp', 'translate/translate.cpp',
  'translate/by_value.cpp', 'library/library.cpp', 'library/prepared.cpp', 'passes/link_math.cpp',
  'passes/emulate_atomics.cpp', 'passes/emulate_floats.cpp', 'passes/limit_constants.cpp', 'passes/watch_loops.cpp',
  'passes/narrow_doubles.cpp', 'passes/pair_sines.cpp', 'passes/pool_doubles.cpp', 'passes/share_divisors.cpp',
  'passes/unroll_for_registers.cpp', 'passes/use_float_constants.cpp',
  'analysis/affine.cpp', 'analysis/aliases.cpp', 'analysis/uniformity.cpp',
  'passes/cut_at_barriers.cpp', 'passes/divide_in_double.cpp', 'passes/entries.cpp', 'passes/flatten_nesting.cpp',
  'passes/forward_values.cpp', 'passes/fuse_elements.cpp', 'passes/fuse_group.cpp', 'passes/gather_barriers.cpp',
  'passes/group_labels.cpp', 'passes/group_layout.cpp', 'passes/hide_complements.cpp',
  'passes/hide_narrow_integers.cpp', 'passes/hide_negative_zeros.cpp', 'passes/hide_receding_loops.cpp',
  'passes/hint_loops.cpp', 'passes/hold_accumulators.cpp', 'passes/inline_calls.cpp', 'passes/join_branches.cpp',
  'passes/keep_loops_scalar.cpp', 'passes/launch_groups.cpp', 'passes/launch_items.cpp', 'passes/merge_accesses.cpp',
  'passes/pass_objects.cpp', 'passes/promote_objects.cpp', 'passes/remove_dead_code.cpp', 'passes/remove_jumps.cpp',
  'passes/resolve_pointers.cpp', 'passes/resolve_spaces.cpp',
  'passes/restrict_buffers.cpp', 'passes/select_for_branches.cpp',
  'passes/settle_nans.cpp',
  'passes/expand_exact_sums.cpp', 'sums/accumulators.cpp',
  'prover.cpp', 'analysis/inequalities.cpp', 'analysis/numbers.cpp', 'analysis/reach.cpp', 'analysis/sites.cpp',
  'passes/check_bounds.cpp',
  'print/print.cpp', 'print/values.cpp',
)
compiler_sources += files(
  'analysis/liveness.cpp', 'lanes/accesses.cpp', 'lanes/control.cpp', 'lanes/gain.cpp', 'lanes/item_loop.cpp',
  'lanes/spread.cpp', 'lanes/strides.cpp', 'passes/expand_private_atomics.cpp', 'passes/form_lanes.cpp',
  'passes/find_shared_columns.cpp', 'passes/outline_entry.cpp', 'passes/spread_objects.cpp', 'print/vectors.cpp',
)
compiler_lib = static_library(
  'compiler', compiler_sources, embed.process('translate/builtins.cl', 'print/helpers.cl', 'print/vectors.cl'),
  embed.process('sums/exact.cl'),
  embed.process('library/flushing.cl', 'library/soft_float.cl'),
  embed.process('translate/images.cl'),
  dependencies: [clc_dep, math_dep, boost_dep], kwargs: hidden,
)
compiler_dep = declare_dependency(link_with: compiler_lib, dependencies: [clc_dep, math_dep])
core_parts += compiler_lib
