test(
  'job',
  executable(
    'job_test', 'forest_test.cpp', 'load_test.cpp', 'npy_test.cpp', 'store_test.cpp', 'upgrade_test.cpp',
    'verify_test.cpp',
    dependencies: [test_dep, lazycl_dep], kwargs: test_options,
  ),
  suite: 'host', env: test_env, depends: module_targets, timeout: 300,
)
backend_tests += {
  'released': executable('released_test', 'released_test.cpp', dependencies: backend_test_dep, kwargs: test_options),
}
