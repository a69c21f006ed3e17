core_parts += static_library(
  'graph',
  'binding.cpp', 'blob.cpp', 'by_value.cpp', 'calls.cpp', 'frame.cpp', 'host_call.cpp',
  'kernel_call.cpp', 'kernel_checks.cpp',
  'kernel_source.cpp', 'launch.cpp', 'node.cpp', 'op_call.cpp', 'pieces.cpp', 'recipe.cpp', 'registry.cpp', 'sharing.cpp',
  'image_arguments.cpp', 'special_arguments.cpp',
  'script.cpp', 'tape.cpp', 'value.cpp',
  dependencies: base_dep, kwargs: hidden,
  override_options: ['optimization=3'], # making a call goes through many small functions
)
