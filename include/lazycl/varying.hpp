// Numbers that may differ from one call of a recorded function to the next. See record.hpp.
#pragma once

#include <lazycl/call.hpp>

namespace lazycl {

namespace graph {
struct Variable;
class Tape;
} // namespace graph

/// A number that knows whether a recorded function has looked at it. Outside one, it is just the number.
class LAZYCL_API VaryingNumber {
public:
    VaryingNumber(Number number) : number_(number) {}

    /// From now on, the recording serves this value alone.
    [[nodiscard]] const Number& get() const;
    /// Whether it is an argument of the function that this thread is recording.
    [[nodiscard]] bool varies() const;
    /// For a call, which leaves the number free to vary. The result is good for nothing else.
    [[nodiscard]] Argument::Value passed() const;

private:
    friend class graph::Tape;
    Number number_;
    std::shared_ptr<graph::Variable> variable_;
};

/// `passed`, for the lanes of a vector.
LAZYCL_API Argument::Value passed_lanes(std::span<const VaryingNumber> lanes);

/// `blob.slice`, from an element that may vary freely.
LAZYCL_API Blob slice_from(const Blob& blob, const VaryingNumber& first, std::size_t count);

/// A recorded function's parameter. Passed on to a call, it may vary freely. Used as a `T`, it ties the
/// recording to its value.
template <class T>
class Varying {
    static_assert(std::is_arithmetic_v<T>);

public:
    Varying(T value = {}) : number(Number{value}) {}

    [[nodiscard]] T value() const {
        return std::visit([](auto held) { return static_cast<T>(held); }, number.get().value);
    }
    operator T() const { return value(); }
    operator Sizes() const requires std::integral<T> { return value(); }
    operator VaryingNumber() const { return number; }
    operator Argument::Value() const { return number.passed(); }

    VaryingNumber number;
};

namespace detail {
template <class T>
inline constexpr bool is_varying = false;
template <class T>
inline constexpr bool is_varying<Varying<T>> = true;

template <class T>
VaryingNumber lane_of(const T& lane) {
    if constexpr (is_varying<T>)
        return lane.number;
    else
        return Number{lane};
}
} // namespace detail

template <class... N>
requires(detail::is_varying<N> || ...) Argument::Value vec(N... lanes) {
    return passed_lanes(std::array{detail::lane_of(lanes)...});
}

} // namespace lazycl
