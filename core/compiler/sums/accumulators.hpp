// Where a kernel keeps the sums of atomic_add_exact while it runs.
//
// A finite float is a whole number of units, where a unit is the least subnormal number. An element's
// accumulator is a row of signed words, of which word k counts 2^(32k) units, and then one word of flags. The
// words have 64 bits if the device has such atomics, so that a float fits into one of them and carries are
// rare. Else they have 32. There are enough for 2^64 addends of any size.
//
// The accumulators of 32 neighbouring elements are interleaved, word by word. Addends of like size then touch
// few cache lines. plan/round_sums.cl reads them.
#pragma once

#include <lazycl/device_info.hpp>
#include <lazycl/type.hpp>

namespace lazycl::compiler {

struct Accumulators {
    static constexpr unsigned interleaved = 32;
    /// What the words can't show. A NaN sets both infinities. `not_minus_zero` is set by a +0, and when a
    /// word comes back to zero.
    enum Flag : std::uint8_t { plus_infinity = 1, minus_infinity = 2, not_minus_zero = 4, minus_zero = 8 };

    /// So many words of 32 bits hold any sum. exact.cl has them as DIGITS.
    static constexpr unsigned digits(Type type) { return type == Type::f64 ? 68 : 11; }

    Accumulators(Type type, const DeviceInfo& device)
        : word_bytes(device.atomics64 ? 8 : 4), words(digits(type) - word_bytes / 8) {}

    [[nodiscard]] std::size_t bytes_for(std::size_t elements) const {
        return (elements + interleaved - 1) / interleaved * interleaved * (words + 1) * word_bytes;
    }

    unsigned word_bytes;
    /// Without that of the flags.
    unsigned words;
};

/// OpenCL C that takes numbers apart into such words and rounds their sums, for the type that BITS says.
std::string_view exact_source();

} // namespace lazycl::compiler
