fake_icd = shared_module(
  'fake_icd', 'fake_icd.cpp', name_prefix: '',
  include_directories: '..', dependencies: [headers_dep, opencl_dep, dl_dep],
  gnu_symbol_visibility: 'inlineshidden', kwargs: test_options,
)
example_backend = shared_module(
  'lazycl-example', '../../plugins/example_backend/example.c', name_prefix: '',
  include_directories: public_include, dependencies: [opencl_headers_dep, opencl_loader_dep, threads_dep],
)

test(
  'drivers',
  executable(
    'drivers_test', 'disk_cache_test.cpp', 'drivers_test.cpp', 'limits_test.cpp', 'runtime_test.cpp',
    include_directories: ['..', '../../plugins'],
    cpp_args: [
      '-DTEST_FOLDER="@0@"'.format(meson.current_build_dir()),
      '-DLAZYCL_PROGRAM="@0@"'.format(lazycl_program.full_path()),
    ],
    dependencies: [test_dep, lazycl_dep, dl_dep], kwargs: test_options,
  ),
  suite: 'icd', env: test_env, depends: [module_targets, lazycl_program, fake_icd, example_backend], timeout: 900,
)
