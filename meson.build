project(
  'lazycl', 'c', 'cpp',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>=1.0.0',
  default_options: [
    'cpp_std=c++20', 'c_std=c11', 'warning_level=2', 'optimization=2', 'debug=false', 'b_ndebug=true', 'unity_size=100',
  ],
)

cpp = meson.get_compiler('cpp')
# Host code computes strict results too, so the compiler may not fuse a multiply with an add.
add_project_arguments('-ffp-contract=off', '-Wno-missing-field-initializers', language: ['c', 'cpp'])

threads_dep = dependency('threads')
dl_dep = dependency('dl')
fmt_dep = dependency('fmt')
json_dep = dependency('nlohmann_json')
crypto_dep = dependency('libcrypto')
zip_dep = dependency('libzip')
boost_dep = dependency('boost', include_type: 'system')

public_include = include_directories('include')
headers_dep = declare_dependency(
  include_directories: [public_include, include_directories('core')],
  dependencies: [fmt_dep, threads_dep],
)
# For each static library that goes into liblazycl or a module.
hidden = {'gnu_symbol_visibility': 'inlineshidden', 'pic': true}

# embed.process('a.cl') makes a.cl.inc, which holds the file as one string literal.
embed = generator(find_program('core/embed.py'), output: '@PLAINNAME@.inc', arguments: ['@INPUT@', '@OUTPUT@'])

# The library, the modules and the program are linked here, so that they lie side by side in the build
# folder as they do when installed. Each part adds its static library to one of these.
core_parts = []
modules = {} # name: static library, for lazycl-NAME.so
cli_parts = []

foreach part : ['base', 'math', 'clc', 'compiler', 'graph', 'ops', 'plan', 'device', 'runtime', 'array', 'job']
  subdir('core' / part)
endforeach

# A Python package carries the library and the modules in its own folder. A wheel can hold no symbolic
# link, so there the library has no version.
python = import('python').find_installation(pure: false, required: get_option('python'))
as_python_package = get_option('python').enabled()
library_dir = as_python_package ? python.get_install_dir() / 'lazycl' : get_option('libdir')

# Hidden visibility doesn't reach the template instances of std, fmt and Boost; version scripts do.
library_exports = meson.current_source_dir() / 'tools/package/library.map'
module_exports = meson.current_source_dir() / 'tools/package/module.map'

liblazycl = shared_library(
  'lazycl', link_whole: core_parts,
  link_args: '-Wl,--version-script=' + library_exports, link_depends: library_exports,
  install: true, install_dir: library_dir, kwargs: as_python_package ? {} : {'version': meson.project_version()},
)
lazycl_dep = declare_dependency(link_with: liblazycl, include_directories: public_include, dependencies: threads_dep)
meson.override_dependency('lazycl', lazycl_dep)

foreach part : ['backends', 'backends/reference', 'plugins']
  subdir(part)
endforeach
module_targets = []
foreach name, part : modules
  module_targets += shared_module(
    'lazycl-' + name, link_whole: part, name_prefix: '',
    link_args: '-Wl,--version-script=' + module_exports, link_depends: module_exports,
    # Where the system has no OpenCL loader, the wrap installs one beside the modules.
    install: true, install_dir: library_dir, install_rpath: '$ORIGIN',
  )
endforeach

if as_python_package
  subdir('tools/python')
  subdir_done()
endif
subdir('tools/package')
if meson.is_subproject()
  subdir_done()
endif

subdir('tools/cli')
lazycl_program = executable(
  'lazycl', link_whole: cli_parts, dependencies: lazycl_dep, install: true, install_rpath: program_rpath,
)
subdir('examples')

boost_test_dep = dependency(
  'boost', modules: ['unit_test_framework'], static: true, include_type: 'system', required: get_option('tests'),
)
if boost_test_dep.found()
  subdir('core/tests')
  foreach part : ['math', 'clc', 'compiler', 'graph', 'plan', 'device', 'runtime', 'ops', 'array', 'job']
    subdir('core' / part / 'tests')
  endforeach
  foreach part : ['backends', 'backends/reference', 'plugins', 'tools/cli', 'tools/cli/conform', 'tools/package', 'examples', 'docs']
    subdir(part / 'tests')
  endforeach
  subdir('tools/bench')
  suites = {'reference': {'LAZYCL_BACKEND': 'reference'}, 'pocl': {'LAZYCL_BACKEND': 'pocl'}}
  listed = run_command(find_program('core/tests/count_devices.py'), check: false)
  foreach i : range(listed.returncode() == 0 ? listed.stdout().to_int() : 1)
    suites += {i == 0 ? 'icd' : f'icd@i@': {'LAZYCL_BACKEND': f'icd:@i@', 'LAZYCL_TEST_LISTED': '1'}}
  endforeach
  foreach suite, choice : suites
    if suite != 'reference'
      choice += {'MALLOC_PERTURB_': '0'} # Meson turns it on, and a driver then takes twice as long to compile
    endif
    foreach name, program : backend_tests
      test(
        name, program,
        suite: suite, env: test_env + choice, depends: module_targets, timeout: 900,
        priority: suite == 'pocl' ? 1 : 0, # the longest first
      )
    endforeach
  endforeach
endif
