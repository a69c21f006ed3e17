conform_data = ['calls.cl', 'drivers.cl', 'math.cl', 'port.cl', meson.project_source_root() / 'testdata/answers/math.txt']
conform_data += ['bounds.cl', 'images.cl']
foreach name : ['atomics64', 'barriers', 'collectives', 'double', 'float', 'generic', 'groups', 'half', 'integers',
                'memory', 'order', 'prelude', 'real', 'sub_groups', 'uneven']
  conform_data += meson.project_source_root() / 'testdata/rules' / name + '.cl'
endforeach

# The time goes to the driver's compiler, not to this code.
conform_lib = static_library(
  'conform',
  'answers.cpp', 'calls.cpp', 'conform.cpp', 'drivers.cpp', 'math.cpp', 'ops.cpp', 'port.cpp', 'rules.cpp', 'trial.cpp',
  'exact.cpp', embed.process(conform_data, 'exact.cl'),
  'bounds.cpp', 'images.cpp',
  dependencies: [lazycl_dep, fmt_dep], override_options: ['optimization=0'],
)
cli_parts += conform_lib
