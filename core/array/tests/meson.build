backend_tests += {
  'array': executable('array_test', 'array_test.cpp', dependencies: backend_test_dep, kwargs: test_options),
}
