backend_tests += {
  'ops': executable(
    'ops_test', 'exact_test.cpp', 'functions_test.cpp', 'guests_test.cpp', 'large_test.cpp', 'matmul_test.cpp', 'reduce_test.cpp',
    dependencies: [backend_test_dep, oracle_dep], kwargs: test_options,
  ),
}
