array_kernels = embed.process(
  'kernels/attention.cl', 'kernels/choose.cl', 'kernels/helpers_integer.cl', 'kernels/helpers_real.cl',
  'kernels/product.cl', 'kernels/rows.cl', 'kernels/scan.cl', 'kernels/scatter.cl',
  'kernels/scan_span.cl', 'kernels/scan_tiles.cl',
  'kernels/sort.cl', 'kernels/transpose.cl', 'kernels/tree.cl',
)
core_parts += static_library(
  'array', 'array.cpp', 'attention.cpp', 'create.cpp', 'dtype.cpp', 'elementwise.cpp', 'functions.cpp', 'gather.cpp',
  'join.cpp', 'kernel.cpp', 'layers.cpp', 'layout.cpp', 'product.cpp', 'reduce.cpp', 'scan.cpp', 'sets.cpp', 'sort.cpp',
  'indices.cpp', 'scatter.cpp', 'transpose.cpp', 'views.cpp', 'writer.cpp', array_kernels,
  dependencies: base_dep, kwargs: hidden,
)
