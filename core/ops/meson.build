ops_kernels = embed.process(
  'kernels/elementwise.cl', 'kernels/factor.cl', 'kernels/matmul_cpu.cl', 'kernels/matmul_gpu.cl',
  'kernels/matmul_plain.cl', 'kernels/matmul_thin_cpu.cl', 'kernels/matmul_thin_gpu.cl',
  'kernels/random.cl', 'kernels/real.cl', 'kernels/reduce_groups.cl', 'kernels/reduce_items.cl',
  'kernels/reduce_node.cl',
  'kernels/exact_sum.cl', 'kernels/scatter_add.cl',
)
ops_lib = static_library(
  'ops', 'common.cpp', 'elementwise.cpp', 'exact.cpp', 'matmul.cpp', 'matmul_thin.cpp', 'matmul_tiled.cpp',
  'random.cpp', 'reduce.cpp', 'table.cpp', ops_kernels,
  dependencies: compiler_dep, kwargs: hidden,
)
core_parts += ops_lib
