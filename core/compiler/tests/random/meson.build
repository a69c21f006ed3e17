backend_tests += {'random kernels': executable(
  'random_kernels_test', 'generator.cpp', 'generator_expressions.cpp', 'random_kernels_test.cpp',
  dependencies: backend_test_dep, kwargs: test_options,
)}
