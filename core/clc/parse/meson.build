clc_sources += files(
  'calls.cpp', 'constants.cpp', 'conversions.cpp', 'declarations.cpp', 'declarators.cpp', 'expressions.cpp',
  'initializers.cpp', 'later_calls.cpp',
  'lvalues.cpp', 'operators.cpp', 'parser.cpp', 'records.cpp', 'recovery.cpp', 'refusals.cpp',
  'specifiers.cpp', 'statements.cpp',
  'images.cpp',
)
