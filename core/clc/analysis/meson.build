clc_sources += files('accesses.cpp', 'addresses.cpp', 'aliases.cpp', 'analyze.cpp', 'exact_sums.cpp', 'extent.cpp', 'phases.cpp', 'polynomial.cpp', 'symbolic.cpp', 'walk.cpp')
