// Where a kernel keeps the sums of atomic_add_exact while it runs.
//
// A finite float is a whole number of units, where a unit is the least subnormal number. An element's
// accumulator is a word of flags and then signed words, of which word k counts 2^(k * spacing) units. The
// words have 64 bits if the device has such atomics, so that a float fits into one of them. Else they
// have 32.
//
// With a spacing of 32, whoever makes a word overflow carries upwards, and there are words enough for 2^64
// addends of any size. But a GPU's atomics are faster if nobody asks for the old value. So where a launch's
// addends can be counted beforehand, the words may lie closer, until none can overflow.
#pragma once

#include <lazycl/device_info.hpp>
#include <lazycl/type.hpp>

#include <optional>

namespace lazycl::compiler {

struct Accumulators {
    /// What the words can't show. A NaN sets both infinities. `not_minus_zero` is set by a +0, and when a
    /// word may have come back to zero.
    enum Flag : std::uint8_t { plus_infinity = 1, minus_infinity = 2, not_minus_zero = 4, minus_zero = 8 };

    /// The buffer starts with this, so that one compiled kernel serves all sizes. plan/accumulators.cl fills
    /// it.
    struct Header {
        std::uint64_t word_step;
        std::uint32_t element_step;
        std::uint32_t spacing;
        /// n / spacing is n * reciprocal >> 16, for any exponent n of a float.
        std::uint32_t reciprocal;
        /// Only with close words: some element starts as -0 or a NaN, so addends that cancel must leave a
        /// flag.
        std::uint32_t watches_zeros;
        /// Only with close words: 1 << k if any element's word k has had an addend. Most have none, and the
        /// rounding leaves those out.
        alignas(16) std::uint32_t used[32];
    };
    static constexpr std::size_t header_bytes = 256;
    /// The buffer is cleared in whole pieces of this size.
    static constexpr std::size_t piece_bytes = 16;
    static constexpr unsigned carrying = 32;

    /// So many words of 32 bits hold any sum. exact.cl has them as DIGITS.
    static constexpr unsigned digits(Type type) { return type == Type::f64 ? 68 : 11; }
    static unsigned word_bytes_on(const DeviceInfo& device) { return device.atomics64 ? 8 : 4; }
    static bool may_lie_close(Type type, const DeviceInfo& device);

    /// `most_addends` is for all elements together.
    Accumulators(Type type, const DeviceInfo& device, std::size_t elements,
                 std::optional<std::uint64_t> most_addends = {});

    unsigned word_bytes;
    unsigned spacing = carrying;
    /// Without that of the flags.
    unsigned words;
    /// In bytes: from a word to the element's next, from an element to the next, and of the whole buffer.
    std::size_t word_step, element_step, bytes;
};

/// OpenCL C that takes numbers apart into such words and rounds their sums, for the type that BITS says.
std::string_view exact_source();

} // namespace lazycl::compiler
