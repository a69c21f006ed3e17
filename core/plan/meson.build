plan_lib = static_library('plan', 'expand.cpp', 'fuse.cpp', 'net.cpp', 'queues.cpp', dependencies: base_dep, kwargs: hidden)
core_parts += plan_lib
