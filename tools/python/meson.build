# nanobind comes from PyPI, as source.
nanobind_dir = run_command(python, '-c', 'import nanobind; print(nanobind.__path__[0])', check: true).stdout().strip()
nanobind_dep = declare_dependency(
  compile_args: [
    '-isystem' + nanobind_dir / 'include', '-isystem' + nanobind_dir / 'ext/robin_map/include', '-fno-strict-aliasing',
  ],
  dependencies: python.dependency(),
)
nanobind_lib = static_library(
  'nanobind', nanobind_dir / 'src/nb_combined.cpp',
  dependencies: nanobind_dep, override_options: ['warning_level=0', 'unity=off'], kwargs: hidden,
)

python.extension_module(
  '_core', 'arrays.cpp', 'borrowed.cpp', 'calls.cpp', 'jobs.cpp', 'keywords.cpp', 'module.cpp', 'recorder.cpp',
  'values.cpp', 'warnings.cpp',
  link_with: nanobind_lib, dependencies: [nanobind_dep, lazycl_dep], gnu_symbol_visibility: 'inlineshidden',
  install: true, install_rpath: '$ORIGIN', subdir: 'lazycl',
)
python.install_sources(
  'lazycl/__init__.py', 'lazycl/_blob.py', 'lazycl/_calls.py', 'lazycl/_core.pyi', 'lazycl/_devices.py',
  'lazycl/_dlpack.py', 'lazycl/_errors.py', 'lazycl/_forest.py', 'lazycl/_jobs.py', 'lazycl/_nested.py',
  'lazycl/_recorded.py', 'lazycl/_records.py', 'lazycl/_runtime.py', 'lazycl/_varying.py',
  'lazycl/_images.py', 'lazycl/dask.py', 'lazycl/py.typed',
  subdir: 'lazycl',
)
python.install_sources('lazycl/_arrays.pyi', subdir: 'lazycl')
python.install_sources(
  'lazycl/array/__init__.py', 'lazycl/array/_arguments.py', 'lazycl/array/_array.py', 'lazycl/array/_creation.py',
  'lazycl/array/_dtypes.py', 'lazycl/array/_elementwise.py', 'lazycl/array/_errors.py', 'lazycl/array/_keys.py',
  'lazycl/array/_manipulation.py', 'lazycl/array/_reductions.py', 'lazycl/array/_scatter.py', 'lazycl/array/_sorting.py',
  'lazycl/array/nn.py',
  'lazycl/array/random.py',
  subdir: 'lazycl/array',
)
