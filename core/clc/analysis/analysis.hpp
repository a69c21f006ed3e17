// What the analysis keeps for extent() and for the compiler.
#pragma once

#include "clc/analysis/polynomial.hpp"
#include "clc/tree/types.hpp"

namespace lazycl::clc {

/// A polynomial equals a kernel's integer only modulo the size of its type. This says that nothing wrapped.
struct Fit {
    Polynomial value;
    Scalar type = Scalar::none;
    bool operator==(const Fit&) const = default;
};

/// `bytes` bytes at `offset` are touched wherever all guards are at least 0, provided that all fits hold
/// there.
struct Access {
    Polynomial offset;
    std::uint64_t bytes = 0;
    /// Each has at most one term with an axis, which is plus or minus that axis.
    std::vector<Polynomial> guards;
    std::vector<Fit> fits;
    bool is_store = false;
    bool operator==(const Access&) const = default;
};

struct ParameterUse {
    /// The type of an integer that is passed by value.
    Scalar integer = Scalar::none;

    /// Some of the accesses that certainly happen.
    std::vector<Access> certain;
    bool loaded = false;
    bool stored = false;
    /// A load may see what the buffer held at the start.
    bool reads_contents = false;
    /// Otherwise each load is of bytes that its work-item has stored, provided that these hold everywhere.
    std::vector<Fit> reloads_if;
    /// Bit n - 1: every access is within the element at the work-item's id over n dimensions. Bits 3 and 4
    /// are for 2 and 3 dimensions with the last one running fastest.
    unsigned own_ids = 31;
    /// The kernel itself indexes the pointer and does nothing else with it, so the pointer can be given
    /// another address space.
    bool direct = false;
};

struct Analysis {
    std::vector<ParameterUse> parameters;
    /// It has atomics, fences or `volatile` pointers, through which work-items may talk.
    bool communicates = false;
};

} // namespace lazycl::clc
