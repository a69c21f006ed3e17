# In the order of their definitions: a file uses only those before it.
math_sources = files(
  'cl/exact.cl', 'cl/double_double.cl', 'cl/float_float.cl', 'cl/constants.cl', 'cl/wide.cl', 'cl/rounding.cl',
  'cl/exp.cl', 'cl/sigmoid.cl', 'cl/log.cl', 'cl/pow.cl', 'cl/trig.cl', 'cl/inverse_trig.cl', 'cl/hyperbolic.cl',
  'cl/special.cl', 'cl/guess.cl', 'cl/from_doubles.cl', 'cl/from_floats.cl', 'cl/quotient.cl',
)
math_assembled = custom_target(
  input: math_sources, output: ['host_source.inc', 'pieces.inc'],
  command: [find_program('assemble.py'), '@OUTPUT@', '@INPUT@'],
)
math_lib = static_library(
  'math', 'host.cpp', 'library.cpp', 'strict.cpp', math_assembled, dependencies: base_dep, kwargs: hidden,
)
math_dep = declare_dependency(link_with: math_lib, dependencies: base_dep)
core_parts += math_lib
