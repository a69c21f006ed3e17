job_lib = static_library(
  'job',
  'chrome_trace.cpp', 'data_file.cpp', 'definition.cpp', 'dot.cpp', 'forest.cpp', 'json.cpp', 'load.cpp', 'merkle.cpp',
  'messages.cpp', 'npy.cpp', 'npz.cpp', 'numbers.cpp', 'save.cpp', 'store.cpp', 'verify.cpp',
  dependencies: [base_dep, json_dep, zip_dep], kwargs: hidden,
)
core_parts += job_lib
