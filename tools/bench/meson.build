# Never part of a test run. Only the files that hold a timed loop or a check are worth optimising.
cli11_dep = dependency('CLI11', include_type: 'system')
bench_deps = [lazycl_dep, base_dep, opencl_dep, opencl_loader_dep, dl_dep]
published_sources = []
foreach name : [
  'heat', 'stencil', 'kmeans', 'flux', 'particles', 'paths', 'reduction', 'lennard_jones', 'fft',
  'md5', 'rates', 'mri', 'tiled_product', 'gemm', 'convolution', 'bilateral',
]
  published_sources += 'kernels' / name + '.cl'
endforeach
executable(
  'lazycl-bench',
  'array_benchmarks.cpp', 'bench.cpp', 'frame_benchmarks.cpp',
  'host_benchmarks.cpp', 'kernel_benchmarks.cpp', 'op_benchmarks.cpp',
  'peers.cpp', 'plain_api.cpp', 'published.cpp', 'sum_benchmarks.cpp', 'user_benchmarks.cpp',
  'emulation_benchmarks.cpp',
  'math_benchmarks.cpp',
  embed.process('gpt2.py', 'kernels/gpt2.cl', 'torch_peers.py', published_sources),
  link_whole: static_library('bench_main', 'main.cpp', dependencies: [bench_deps, cli11_dep, json_dep], kwargs: test_options),
  include_directories: '../../examples', dependencies: bench_deps,
)
