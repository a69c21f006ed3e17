opencl_headers_dep = dependency('OpenCL-Headers', include_type: 'system')
opencl_loader_dep = dependency('OpenCL')
opencl_dep = declare_dependency(dependencies: opencl_headers_dep, compile_args: '-DCL_TARGET_OPENCL_VERSION=120')

khronos_dep = declare_dependency(
  link_with: static_library(
    'khronos', 'khronos/commands.cpp', 'khronos/discovery.cpp', 'khronos/errors.cpp', 'khronos/images.cpp',
    'khronos/objects.cpp', 'khronos/pocl_limits.cpp', 'khronos/pocl_turns.cpp', 'khronos/table.cpp',
    'khronos/waits.cpp', '../core/clc/large_stack.cpp',
    dependencies: [headers_dep, opencl_dep], kwargs: hidden,
  ),
  include_directories: '.',
  dependencies: [headers_dep, opencl_dep],
)

modules += {
  'icd': static_library('icd', 'icd/icd.cpp', dependencies: [khronos_dep, opencl_loader_dep], kwargs: hidden),
  'pocl': static_library('pocl', 'pocl/pocl.cpp', dependencies: [khronos_dep, dl_dep], kwargs: hidden),
}
