test(
  'clc',
  executable(
    'clc_test', 'analysis_test.cpp', 'language_test.cpp', 'limits_test.cpp', 'manual_test.cpp', 'source_test.cpp',
    'exact_sums_test.cpp', 'tree_check.cpp', 'versions_test.cpp',
    embed.process('constants.cl', 'typing.cl', '../preprocess/predefined.cl', '../preprocess/predefined_2_0.cl'),
    dependencies: [test_dep, clc_dep], kwargs: test_options,
  ),
  suite: 'host', env: test_env, timeout: 300,
)

if get_option('fuzz')
  executable('clc_fuzz', 'fuzz.cpp', 'tree_check.cpp', dependencies: compiler_dep, link_args: '-fsanitize=fuzzer')
endif
