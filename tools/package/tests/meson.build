# A program outside the project would lack a sanitizer's flags.
if '@0@'.format(get_option('b_sanitize')) not in ['none', '[]']
  subdir_done()
endif

# That suite builds the whole library again, so it runs only if it is named.
add_test_setup('usual', exclude_suites: 'rebuild', is_default: true)

package_env = test_env + {
  'BUILD': meson.project_build_root(),
  'PREFIX': get_option('prefix'),
  'BINDIR': get_option('bindir'),
  'LIBDIR': get_option('libdir'),
}
foreach name, suite : {'Installed': 'package', 'Subproject': 'rebuild'}
  test(
    name.to_lower(), script_runner, args: [files('package_test.py'), name],
    suite: suite, env: package_env, depends: [module_targets, lazycl_program, examples['recurrent_net']],
    timeout: 1800,
  )
endforeach
