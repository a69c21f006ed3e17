mpfr_dep = dependency('mpfr', version: '>=4.2')
gmp_dep = dependency('gmpxx')

oracle_lib = static_library(
  'oracle', 'gmp_oracle.cpp', 'mpfr_oracle.cpp', 'sum_oracle.cpp', dependencies: [headers_dep, gmp_dep, mpfr_dep],
)
oracle_dep = declare_dependency(link_with: oracle_lib, dependencies: headers_dep)

generate_constants = executable(
  'generate_constants', 'generate_constants.cpp', 'float_polynomials.cpp', dependencies: [base_dep, mpfr_dep],
  kwargs: test_options,
)
test('math_constants', generate_constants, args: files('../cl/constants.cl'), suite: 'host', timeout: 300)

if get_option('hard_cases') != ''
  test_env += {'LAZYCL_HARD_CASES': meson.project_source_root() / get_option('hard_cases')}
endif

math_cases_dep = declare_dependency(
  link_with: static_library('math_cases', 'functions.cpp', dependencies: headers_dep),
  dependencies: [math_dep, oracle_dep],
)
math_host_test = executable(
  'math_host_test', 'host_test.cpp', 'bounds_test.cpp', 'guesses_test.cpp', math_assembled,
  cpp_args: '-DLAZYCL_JVM_VALUES="@0@"'.format(meson.current_source_dir() / 'strict_math_exp.txt'),
  dependencies: [test_dep, math_cases_dep], kwargs: test_options,
)
test('math_host', math_host_test, env: test_env, suite: 'host', timeout: 600)

math_on_backend_dep = declare_dependency(
  link_with: static_library('math_on_backend', 'on_backend.cpp', dependencies: headers_dep),
  dependencies: [math_cases_dep, lazycl_dep],
)
backend_tests += {
  'math': executable(
    'math_backend_test', 'backend_test.cpp', 'half_test.cpp',
    dependencies: [backend_test_dep, math_on_backend_dep], kwargs: test_options,
  ),
}
executable('math_survey', 'survey.cpp', 'guess_survey.cpp', dependencies: math_on_backend_dep)
