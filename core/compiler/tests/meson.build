test(
  'passes',
  executable(
    'passes_test', 'float_passes_test.cpp', 'ir_test.cpp', 'passes_test.cpp', 'form_lanes_test.cpp', 'schedules_test.cpp',
    dependencies: [test_dep, compiler_dep], kwargs: test_options,
  ),
  suite: 'host', timeout: 120,
)

backend_tests += {'compiler': executable(
  'compiler_test', 'drivers_test.cpp', 'emulation_test.cpp', 'forms_test.cpp', 'images_test.cpp', 'language_test.cpp',
  'floats_test.cpp', 'idioms_test.cpp', 'counting_test.cpp', 'divergence_test.cpp', 'lanes_test.cpp', 'bounds_test.cpp',
  embed.process('bounds.cl', 'lanes.cl', 'operators.cl'),
  dependencies: backend_test_dep, kwargs: test_options,
)}
subdir('random')
