# What every test program is built with. Tests compile unoptimised, since that is most of their cost.
test_options = {'override_options': ['optimization=0']}
# PoCL compiles a kernel again to save its binary, so the disk cache is off but for its own tests.
test_env = {
  'LAZYCL_CACHE_DIR': meson.project_build_root() / 'cache',
  'LAZYCL_CACHE_LIMIT': '0',
  'LAZYCL_GARBAGE': '1',
  'LAZYCL_TESTDATA': meson.project_source_root() / 'testdata',
}

# For a test that needs no backend, or names its own.
test_dep = declare_dependency(
  link_whole: static_library('test_main', 'main.cpp', dependencies: boost_test_dep, kwargs: test_options),
  # In a unity build, g++ takes each test file for a header, and warns of its file-local fixtures.
  compile_args: cpp.get_supported_arguments('-Wno-subobject-linkage'),
  dependencies: [boost_test_dep, base_dep],
)

# For a test that runs on each backend in turn: add it to backend_tests, by name.
backend_test_dep = declare_dependency(
  link_whole: static_library('test_backend', 'backend.cpp', dependencies: [boost_test_dep, headers_dep], kwargs: test_options),
  dependencies: [test_dep, lazycl_dep],
)
backend_tests = {}
