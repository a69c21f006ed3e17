// How a kernel takes a flat id apart, by `/`, `%`, shifts and masks.
#pragma once

#include "compiler/analysis/probe.hpp"

namespace lazycl::compiler {

struct Split {
    /// The sizes of dimensions 0 and 1. The height is 0 if there is no third.
    std::uint64_t width = 0;
    std::uint64_t height = 0;
    std::vector<Digits> digits;
};

/// For a launch of one dimension, with no offset and under 2^31 work-items. No size is under `narrowest`.
/// The width is 0 if the id is only ever divided by 1, or not at all.
Split find_digits(const Routine& kernel, const Probe& probe, std::uint64_t items, std::uint64_t narrowest);

/// For a value that is known to fit in 31 bits, since no cast changes it.
Value without_casts(Value value);

} // namespace lazycl::compiler
