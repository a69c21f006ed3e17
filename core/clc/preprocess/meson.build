clc_sources += files(
  'condition.cpp', 'flatten.cpp', 'includes.cpp', 'inquiries.cpp', 'lexer.cpp', 'literals.cpp', 'macros.cpp',
  'options.cpp', 'preprocessor.cpp',
)
