#pragma once

#include <lazycl/call.hpp>

namespace lazycl {

/// How a pending blob is made: `call_all(code->text, launch, arguments).entries[output]` makes it again, in
/// any process and with no other file.
struct Recipe {
    struct Code {
        /// `language:text`, with includes resolved.
        std::string text;
        /// Equal for equal code and options, wherever its files lie. Ids are made from it.
        std::string identity;
    };
    /// The same object for calls of the same code. Null where the code is `code_blob`.
    std::shared_ptr<const Code> code;
    Blob code_blob;
    Launch launch;
    /// A kernel's are complete, named and in parameter order: blobs, finite numbers, spaces in bytes, images
    /// and nulls.
    std::vector<Argument> arguments;
    std::size_t output = 0;
    /// The output's name.
    std::string name;
    /// The call's type for it, before any `as`, and its size. Empty where only an evaluation can tell.
    std::optional<Type> type;
    std::optional<std::size_t> size_bytes;
    /// Equal for the outputs of one call, while one of them lives.
    const void* call = nullptr;
};

/// Empty for a leaf: a blob that is evaluated, or that C++ code will compute (`generate`, `fill`, `apply`).
LAZYCL_API std::optional<Recipe> recipe_of(const Blob& blob);

/// The type that `as` gave this handle, if any. It never evaluates.
LAZYCL_API std::optional<Type> reinterpreted_as(const Blob& blob);

/// The same output with its own type.
LAZYCL_API Blob without_as(const Blob& blob);

/// An evaluated blob with the same bytes and type, whose `reproducible()` is false. It is for bytes that left
/// the library as such a result and come back as data.
LAZYCL_API Blob not_reproducible(const Blob& blob);
/// The same, with the answer for `why_not_reproducible`.
LAZYCL_API Blob not_reproducible(const Blob& blob, std::string why);

/// Gives a pending blob its value, which the caller knows to be `value`'s, so that its call need not run.
LAZYCL_API void supply(const Blob& pending, const Blob& value);

} // namespace lazycl
