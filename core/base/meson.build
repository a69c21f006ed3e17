base_lib = static_library(
  'base', 'files.cpp', 'process.cpp', 'sha256.cpp', 'version.cpp',
  cpp_args: '-DLAZYCL_VERSION="@0@"'.format(meson.project_version()),
  dependencies: [headers_dep, crypto_dep], kwargs: hidden,
)
base_dep = declare_dependency(link_with: base_lib, dependencies: headers_dep)
core_parts += base_lib

# Apart from base_lib, which modules link too: these have public functions, and the process's one list of plugins.
core_parts += static_library(
  'host', 'host_memory.cpp', 'plugins.cpp',
  cpp_args: '-DBOOST_DLL_USE_STD_FS', dependencies: [base_dep, boost_dep, dl_dep], kwargs: hidden,
)
