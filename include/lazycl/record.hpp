// Record and replay: `Runtime::record`. docs/frames.md has the rules.
#pragma once

#include <lazycl/array.hpp>
#include <lazycl/runtime.hpp>
#include <lazycl/varying.hpp>

#include <ranges>
#include <tuple>

namespace lazycl {

namespace runtime {
class Recordings;
}

/// The recordings of one function, whose arguments and results have been laid out flat. It is what
/// `Runtime::record` and bindings for other languages are made of. Thread-safe; copies share the recordings.
class LAZYCL_API Recorder {
public:
    struct Inputs {
        /// Stands for all else in the arguments, such as their nesting. Another key means another recording.
        std::string key;
        std::vector<Blob> blobs;
        /// The places in `blobs` of those that are given up, as by `consume`.
        std::vector<std::size_t> consumed;
        std::vector<VaryingNumber> numbers;
    };
    struct Results {
        std::vector<Blob> blobs;
        /// All else in the results. It is kept with the recording, and comes back with each replay.
        std::shared_ptr<const void> rest;
    };
    /// Runs the function on stand-ins for the blobs and the numbers.
    using Run = std::function<Results(std::vector<Blob> blobs, std::vector<VaryingNumber> numbers)>;

    explicit Recorder(const Runtime& runtime);

    /// Replays a recording that suits the inputs, after `run` has made one if need be. Inside another
    /// recording, it just runs.
    [[nodiscard]] Results call(Inputs inputs, const Run& run) const;

private:
    std::shared_ptr<runtime::Recordings> recordings_;
};

namespace detail {

template <class T>
concept TupleLike = requires {
    std::tuple_size<T>::value;
};
template <class T>
inline constexpr bool is_optional = false;
template <class T>
inline constexpr bool is_optional<std::optional<T>> = true;

/// Calls `leaf` on each part of a nest that isn't a container, and on the size of each container.
template <class T, class Leaf>
void for_each_leaf(T& nest, Leaf& leaf) {
    using Plain = std::remove_const_t<T>;
    if constexpr (is_optional<Plain>) {
        leaf(nest.has_value());
        if (nest) for_each_leaf(*nest, leaf);
    } else if constexpr (TupleLike<Plain>) {
        std::apply([&](auto&... parts) { (for_each_leaf(parts, leaf), ...); }, nest);
    } else if constexpr (std::ranges::sized_range<Plain> && !std::ranges::view<Plain> &&
                         !std::is_same_v<Plain, std::string>) {
        leaf(std::ranges::size(nest));
        for (auto&& part : nest) for_each_leaf(part, leaf);
    } else {
        leaf(nest);
    }
}

/// Moves the blobs and varying numbers out of a nest, and describes the rest.
struct TakeLeaves {
    void operator()(Blob& blob) { flat.blobs.push_back(std::move(blob)); }
    void operator()(Consumed& consumed) {
        flat.consumed.push_back(flat.blobs.size());
        (*this)(consumed.blob);
    }
    void operator()(Array& x) {
        flat.blobs.push_back(x.blob());
        x = array::full(x.runtime(), x.shape(), false, x.dtype());
        (*this)(x.dtype());
        for_each_leaf(x.shape(), *this);
    }
    template <class T>
    void operator()(Varying<T>& varying) {
        flat.numbers.push_back(varying.number);
    }
    void operator()(const std::string& text) {
        (*this)(text.size());
        flat.key += text;
    }
    template <class T>
    requires std::is_arithmetic_v<T> || std::is_enum_v<T>
    void operator()(const T& value) { flat.key.append(reinterpret_cast<const char*>(&value), sizeof value); }

    Recorder::Inputs flat;
};

/// Puts others in their places.
struct PutLeaves {
    void operator()(Blob& blob) { blob = std::move(blobs[next_blob++]); }
    void operator()(Consumed& consumed) { (*this)(consumed.blob); }
    void operator()(Array& x) { x = x.with_elements(std::exchange(blobs[next_blob++], {})); }
    template <class T>
    void operator()(Varying<T>& varying) {
        varying.number = std::move(numbers[next_number++]);
    }
    void operator()(const auto& /*fixed*/) {}

    std::vector<Blob> blobs;
    std::vector<VaryingNumber> numbers{};
    std::size_t next_blob = 0, next_number = 0;
};

} // namespace detail

template <class Signature>
class Recorded;

/// What `Runtime::record` returns.
template <class Result, class... Parameters>
class Recorded<Result(Parameters...)> {
public:
    Recorded(const Runtime& runtime, std::function<Result(Parameters...)> function)
        : recorder_(runtime), function_(std::move(function)) {
        if (!function_) throw ArgumentError{"record needs a function, but got an empty one"};
    }

    std::decay_t<Result> operator()(std::decay_t<Parameters>... arguments) const {
        Given given{std::move(arguments)...};
        detail::TakeLeaves take;
        detail::for_each_leaf(given, take);
        auto made = recorder_.call(std::move(take.flat), [&](auto blobs, auto numbers) {
            detail::PutLeaves put{std::move(blobs), std::move(numbers)};
            detail::for_each_leaf(given, put);
            return run(std::move(given));
        });
        const auto& rest = *static_cast<const Rest*>(made.rest.get());
        auto result = rest.nest;
        detail::PutLeaves put{std::move(made.blobs), rest.numbers};
        detail::for_each_leaf(result, put);
        return result;
    }

private:
    using Given = std::tuple<std::decay_t<Parameters>...>;
    struct Rest {
        std::decay_t<Result> nest;
        std::vector<VaryingNumber> numbers;
    };

    [[nodiscard]] Recorder::Results run(Given given) const {
        Rest rest{std::apply(function_, std::move(given)), {}};
        detail::TakeLeaves take;
        detail::for_each_leaf(rest.nest, take);
        for (const auto& number : take.flat.numbers) rest.numbers.emplace_back(number.get());
        return {std::move(take.flat.blobs), std::make_shared<const Rest>(std::move(rest))};
    }

    Recorder recorder_;
    std::function<Result(Parameters...)> function_;
};

template <class Function>
auto Runtime::record(Function function) const {
    const auto typed = [this]<class Signature>(std::function<Signature> known) {
        return Recorded<Signature>{*this, std::move(known)};
    };
    return typed(std::function{std::move(function)});
}

} // namespace lazycl
