// What goes into a call and what comes out.
#pragma once

#include <lazycl/blob.hpp>
#include <lazycl/bounds.hpp>
#include <lazycl/image_format.hpp>

#include <concepts>
#include <initializer_list>
#include <variant>

namespace lazycl {

/// Up to three sizes: `64`, `{640, 480}`.
struct Sizes {
    Sizes() = default;
    template <std::integral... N>
    Sizes(N... sizes) : values{static_cast<std::size_t>(sizes)...}, dimensions(sizeof...(N)) {}

    std::array<std::size_t, 3> values{};
    std::size_t dimensions = 0;
};

enum class Math : std::uint8_t {
    strict,
    /// The source goes to the vendor's compiler as it is, and the bits are the vendor's.
    native,
};

struct Launch {
    Sizes global{};
    Sizes local{};
    Sizes offset{};
    /// Needed where the code has several kernels.
    std::string kernel{};
    /// As for clBuildProgram: `-D`, `-I` and the standard's others.
    std::string options{};
    Math math = Math::strict;
    /// Where the code came from, for messages and for `#include "..."`.
    std::string file{};
    /// If false, a language that reaches the network is refused, also where the code is a blob.
    bool allow_network = true;
    Bounds bounds = Bounds::unset;
};

/// A number of any arithmetic type, kept whole until it is converted to a parameter's type.
struct Number {
    template <std::signed_integral T>
    Number(T number) : value(std::int64_t{number}) {}
    template <std::unsigned_integral T>
    Number(T number) : value(std::uint64_t{number}) {}
    Number(float number) : value(number) {}
    Number(double number) : value(number) {}

    std::variant<std::int64_t, std::uint64_t, float, double> value;
};

/// The size of a fresh, zeroed output or of a `local` buffer.
struct Space {
    std::size_t amount = 0;
    /// Otherwise `amount` counts what the parameter points to.
    bool in_bytes = false;
};
inline Space out(std::size_t count) { return {count, false}; }
inline Space local(std::size_t count) { return {count, false}; }
inline Space bytes(std::size_t size) { return {size, true}; }

struct Consumed {
    Blob blob;
};
/// Gives an output's starting contents, to be updated in place if nobody else holds them by then. If that
/// evaluation fails, the value is gone.
inline Consumed consume(Blob&& blob) { return {std::move(blob)}; }

/// A value for a vector parameter: `vec(1, 2.5, 3, 4)`.
template <class... N>
std::vector<Number> vec(N... lanes) {
    return {Number{lanes}...};
}

/// An argument for `image2d_t` and the like. What a kernel writes comes back as a plain blob.
struct Image {
    /// Empty for a fresh, zeroed output.
    Blob pixels;
    ImageLayout layout;
};
/// `image(blob, {640, 480}, format)`, and without a blob a fresh output. These throw ArgumentError unless
/// each size is from 1 to 2^30, with fewer than 2^32 pixels in all.
LAZYCL_API Image image(Blob pixels, Sizes size, ImageFormat format = {});
LAZYCL_API Image image(Sizes size, ImageFormat format = {});
/// From the names that `name_of` gives. Throws ArgumentError.
LAZYCL_API ImageFormat image_format(std::string_view order, std::string_view type);

/// The values of these three are those of CLK_ADDRESS_NONE and the rest in a kernel.
enum class Addressing : std::uint8_t {
    none = 0,
    clamp_to_edge = 2,
    clamp = 4,
    repeat = 6,
    mirrored_repeat = 8
};
enum class Filter : std::uint8_t { nearest = 0x10, linear = 0x20 };
enum class Coordinates : std::uint8_t { pixels = 0, normalized = 1 };
/// A value for a `sampler_t` parameter.
inline Number sampler(Addressing addressing, Filter filter = Filter::nearest,
                      Coordinates coordinates = Coordinates::pixels) {
    return static_cast<unsigned>(addressing) | static_cast<unsigned>(filter) |
           static_cast<unsigned>(coordinates);
}
/// The same from the enumerators' names. Throws ArgumentError.
LAZYCL_API Number sampler(std::string_view addressing, std::string_view filter, Coordinates coordinates);

/// `value`, or `{"name", value}`. Positional arguments come first. `nullptr` is a null pointer.
struct Argument {
    using Value = std::variant<Blob, Number, std::vector<Number>, Space, Consumed, Image, std::nullptr_t>;

    template <class T, class = std::enable_if_t<std::is_convertible_v<T, Value>>>
    Argument(T&& value) : value(std::forward<T>(value)) {} // NOLINT(bugprone-forwarding-reference-overload)
    Argument(std::string name, Value value) : name(std::move(name)), value(std::move(value)) {}

    std::string name;
    Value value;
};

/// A braced list or a vector of arguments, which it doesn't own.
struct Arguments : std::span<const Argument> {
    Arguments() = default;
    Arguments(std::initializer_list<Argument> list) : span(list.begin(), list.size()) {}
    Arguments(const std::vector<Argument>& list) : span(list) {}
};

/// Every output of a call, in parameter order. Code that is not a kernel has one, named "out", at position 0.
struct LAZYCL_API Outputs {
    struct Entry {
        std::string name;
        /// Among all parameters.
        std::size_t position = 0;
        Blob blob;
    };
    std::vector<Entry> entries;
    /// The entry that `call` returns.
    std::size_t primary = 0;

    /// Throws ArgumentError for an unknown name.
    const Blob& operator[](std::string_view name) const;
};

} // namespace lazycl
