clc_sources += files('builtins.cpp', 'diagnostics.cpp', 'fold.cpp', 'types.cpp')
