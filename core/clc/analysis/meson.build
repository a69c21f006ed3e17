clc_sources += files('accesses.cpp', 'addresses.cpp', 'aliases.cpp', 'analyze.cpp', 'exact_sums.cpp', 'extent.cpp', 'polynomial.cpp', 'symbolic.cpp', 'walk.cpp')
