#pragma once

#include "worker.hpp"

namespace random_kernels {

/// Shrinks a program for as long as it stays valid and still goes wrong on the worker's device: first its
/// calls, then its statements, then their sub-expressions. `progress` sees each smaller one. Throws
/// ArgumentError if the program is equal or invalid.
Program reduce(Program program, Worker& worker,
               const std::function<void(const Program&, const Verdict&)>& progress);

} // namespace random_kernels
