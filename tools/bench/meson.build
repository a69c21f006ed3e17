# Never part of a test run. Only the files that hold a timed loop or a check are worth optimising.
cli11_dep = dependency('CLI11', include_type: 'system')
bench_deps = [lazycl_dep, base_dep, opencl_dep, opencl_loader_dep, dl_dep]
executable(
  'lazycl-bench',
  'array_benchmarks.cpp', 'bench.cpp', 'host_benchmarks.cpp', 'kernel_benchmarks.cpp', 'op_benchmarks.cpp',
  'peers.cpp', 'plain_api.cpp', embed.process('torch_peers.py'),
  link_whole: static_library('bench_main', 'main.cpp', dependencies: [bench_deps, cli11_dep, json_dep], kwargs: test_options),
  include_directories: '../../examples', dependencies: bench_deps,
)
