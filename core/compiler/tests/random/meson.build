random_kernels_dep = declare_dependency(
  link_with: static_library(
    'random_kernels',
    'element_chains.cpp', 'loop_nests.cpp',
    'edits.cpp', 'expressions.cpp', 'generator.cpp', 'group_flow.cpp', 'group_memory.cpp', 'later_features.cpp',
    'images.cpp', 'overruns.cpp',
    'float_idioms.cpp',
    'program.cpp', 'reducer.cpp', 'shape.cpp', 'statements.cpp', 'worker.cpp', embed.process('collectives.cl'),
    dependencies: [headers_dep, boost_dep, json_dep], kwargs: test_options,
  ),
  dependencies: [headers_dep, lazycl_dep],
)

# For long runs. A copy of it runs wherever the library and the modules lie beside it.
executable(
  'random_kernels', 'main.cpp', dependencies: [random_kernels_dep, cli11_dep], build_rpath: '$ORIGIN', kwargs: test_options,
)

backend_tests += {'random kernels': executable(
  'random_kernels_test', 'random_kernels_test.cpp', dependencies: [backend_test_dep, random_kernels_dep], kwargs: test_options,
)}

test(
  'random kernel tools',
  # In this order, since the tools fork, which no process may do once it has used a device.
  executable('random_tools_test', 'tools_test.cpp', 'proofs_test.cpp', dependencies: [test_dep, random_kernels_dep], kwargs: test_options),
  env: test_env, depends: module_targets, suite: 'reference', timeout: 900,
)
