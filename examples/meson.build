examples = {}
example_programs = []
# name: the files of OpenCL C that it embeds
foreach name, kernels : {
  'compressor': ['compressor.cl'],
  'coral': ['coral.cl'],
  'first': [],
  'guide': [],
  'periodogram': ['periodogram.cl'],
  'recurrent_net': [],
  'resize': ['resize.cl'],
}
  embedded = kernels.length() > 0 ? embed.process(kernels) : []
  examples += {name: executable(name, name + '.cpp', embedded, dependencies: lazycl_dep)}
  example_programs += examples[name]
endforeach

run_target('main-job', command: examples['recurrent_net'], depends: module_targets)
