clc_sources += files(
  'calls.cpp', 'conversions.cpp', 'declarations.cpp', 'declarators.cpp', 'expressions.cpp', 'initializers.cpp',
  'lvalues.cpp', 'operators.cpp', 'parser.cpp', 'records.cpp', 'refusals.cpp', 'specifiers.cpp', 'statements.cpp',
)
