plan_lib = static_library(
  'plan', 'exact_sums.cpp', 'expand.cpp', 'frames.cpp', 'fuse.cpp', 'net.cpp', 'queues.cpp', 'views.cpp', 'zeroing.cpp',
  'runs.cpp', 'special_args.cpp', 'studies.cpp',
  embed.process('accumulators.cl', 'zero_buffers.cl'),
  dependencies: base_dep, kwargs: hidden,
)
core_parts += plan_lib
