clc_sources = files('compile.cpp', 'large_stack.cpp', 'portable.cpp')
foreach part : ['preprocess', 'parse', 'tree', 'analysis']
  subdir(part)
endforeach

clc_lib = static_library(
  'clc', clc_sources, embed.process('preprocess/predefined.cl', 'preprocess/predefined_2_0.cl'),
  dependencies: base_dep, kwargs: hidden,
)
clc_dep = declare_dependency(link_with: clc_lib, dependencies: base_dep)
core_parts += clc_lib
