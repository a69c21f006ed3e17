test(
  'analysis', executable('analysis_test', 'analysis_test.cpp', dependencies: [test_dep, lowering_dep], kwargs: test_options),
  suite: 'host',
)

backend_tests += {'lowering': executable(
  'lowering_test', 'forms_test.cpp',
  dependencies: backend_test_dep, kwargs: test_options,
)}
