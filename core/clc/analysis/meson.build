clc_sources += files('accesses.cpp', 'addresses.cpp', 'aliases.cpp', 'analyze.cpp', 'extent.cpp', 'polynomial.cpp', 'symbolic.cpp', 'walk.cpp')
