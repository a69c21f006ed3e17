backend_tests += {
  'runtime': executable(
    'runtime_test',
    'copies_test.cpp', 'evaluation_test.cpp', 'fusion_test.cpp', 'launch_test.cpp', 'lifetime_test.cpp',
    'elements_test.cpp', 'tuning_test.cpp', 'double_timing_test.cpp', '../double_timing.cpp',
    'memory_test.cpp', 'net_test.cpp', 'record_test.cpp',
    embed.process('elements.cl', 'forest.cl'),
    include_directories: include_directories('../../../examples'),
    dependencies: [backend_test_dep, oracle_dep], kwargs: test_options,
  ),
}
executable('soak', 'soak.cpp', dependencies: [lazycl_dep, fmt_dep])
