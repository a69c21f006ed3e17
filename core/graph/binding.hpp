// What binding has in common for kernels, ops and the other languages.
#pragma once

#include <lazycl/call.hpp>
#include <lazycl/error.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace lazycl::graph {

/// `label` is as in "'blur' (blur.cl)".
template <class... Parts>
[[noreturn]] void refuse_call(std::string_view label, fmt::format_string<Parts...> format, Parts&&... parts) {
    throw ArgumentError{
        fmt::format("call to {}: {}", label, fmt::format(format, std::forward<Parts>(parts)...))};
}

/// An array that needs no allocation for a usual number of parameters.
template <class T>
class Scratch {
public:
    explicit Scratch(std::size_t size) : many_(size > few_.size() ? size : 0), size_(size) {
        if (many_.empty()) std::fill_n(few_.begin(), size, T{});
    }
    [[nodiscard]] std::span<T> span() { return {many_.empty() ? few_.data() : many_.data(), size_}; }

private:
    std::array<T, 16> few_;
    std::vector<T> many_;
    std::size_t size_;
};

/// Puts each argument at its parameter's position in `given`, which starts all null.
template <class Parameters>
void match_arguments(std::string_view label, const Parameters& parameters, Arguments arguments,
                     std::span<const Argument::Value*> given) {
    const auto names = [&] {
        std::string list;
        for (const auto& parameter : parameters) list.append(list.empty() ? "" : ", ").append(parameter.name);
        return list;
    };
    bool named = false;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        const Argument& argument = arguments[i];
        std::size_t position = i;
        if (!argument.name.empty()) {
            named = true;
            position = std::find_if(parameters.begin(), parameters.end(),
                                    [&](const auto& parameter) { return parameter.name == argument.name; }) -
                       parameters.begin();
            if (position == parameters.size())
                refuse_call(label, "there is no parameter '{}'. It has: {}.", argument.name, names());
        } else if (named) {
            refuse_call(label, "argument {} has no name, but follows a named one.", i);
        } else if (i >= parameters.size()) {
            refuse_call(label, "{} arguments were given for {} parameters ({}).", arguments.size(),
                        parameters.size(), names());
        }
        if (given[position] != nullptr)
            refuse_call(label, "parameter '{}' is given twice.", parameters[position].name);
        given[position] = &argument.value;
    }
}

/// For messages: "a blob", "the number 2.5".
std::string describe(const Argument::Value& value);

/// The number's bytes as `type`, zero-extended. Empty if an integer type can't hold it, and for
/// `bytes`. A NaN keeps its bits as its own type, and is canonical as the other.
std::optional<std::uint64_t> convert(const Number& number, Type type);
/// The reverse.
Number number_of(std::uint64_t bits, Type type);
bool is_finite(const Number& number);

/// An argument that must be a whole number from 0 to 2^64 - 1, or one that must be a blob.
std::uint64_t whole_argument(std::string_view label, std::string_view name, const Argument::Value* value);
const Blob& blob_argument(std::string_view label, std::string_view name, const Argument::Value* value);

} // namespace lazycl::graph
