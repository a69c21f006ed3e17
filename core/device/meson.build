device_lib = static_library(
  'device',
  'abilities.cpp', 'backends.cpp', 'check.cpp', 'disk_cache.cpp', 'driver.cpp', 'exit.cpp', 'flight.cpp',
  'kernel_cache.cpp', 'opencl.cpp', 'plugin_port.cpp', 'pool.cpp', 'queues.cpp', 'submission.cpp', 'transfers.cpp',
  'special_args.cpp',
  dependencies: base_dep, kwargs: hidden,
)
device_dep = declare_dependency(link_with: device_lib, dependencies: base_dep)
core_parts += device_lib
