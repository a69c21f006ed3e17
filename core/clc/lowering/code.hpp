// Pieces of OpenCL C text.
#pragma once

#include "clc/tree/tree.hpp"

#include <fmt/core.h>

#include <span>

namespace lazycl::clc {

/// C's precedences, loosest first.
enum class Binding : std::uint8_t {
    comma,
    assignment,
    conditional,
    logical_or,
    logical_and,
    bit_or,
    bit_xor,
    bit_and,
    equality,
    relation,
    shift,
    sum,
    product,
    prefix,
    postfix,
};

/// An expression without side effects.
struct Code {
    std::string text;
    Binding binding = Binding::postfix;
    /// No later side effect changes its value.
    bool stable = false;
    /// Set if the text is `as_TYPE(x)` for an unsigned `x`, to the binding of `x`. Signed arithmetic wraps by
    /// going through unsigned, and a chain of it can stay there.
    std::optional<Binding> unsigned_binding;

    /// The text, in brackets if it binds more loosely than `least`.
    [[nodiscard]] std::string at(Binding least) const { return binding < least ? "(" + text + ")" : text; }
    /// As an argument or an initialiser.
    [[nodiscard]] std::string item() const { return at(Binding::assignment); }
};

Code infix(const Code& a, Operator op, const Code& b);
Code prefix(std::string_view op, const Code& a);
Code suffix(const Code& a, std::string_view text);
Code choice(const Code& condition, const Code& a, const Code& b);
Code cast(std::string_view type, const Code& a);
Code invoke(std::string_view function, std::span<const Code> arguments);
inline Code invoke(std::string_view function, std::initializer_list<Code> arguments) {
    return invoke(function, std::span{arguments.begin(), arguments.size()});
}
/// `(type)(parts)`, which for one scalar part is a splat.
Code vector_of(std::string_view type, std::span<const Code> parts);
/// `a.s3`; a scalar is its own lane.
Code lane_of(const Code& a, unsigned lane, unsigned lanes);

/// Exactly these bits, with exactly this type.
Code literal(Scalar type, std::uint64_t bits);
bool is_finite(Scalar type, std::uint64_t bits);

std::string join(std::span<const std::string> parts, std::string_view separator = ", ");

/// Lines of code, indented by their braces.
class Lines {
public:
    void add(std::string_view line);
    /// `head {`, `} head {` and `}tail`.
    void open(std::string_view head);
    void reopen(std::string_view head);
    void close(std::string_view tail = {});
    /// `head(parameters) {`, broken over lines if it is long.
    void open_function(std::string_view head, std::span<const std::string> parameters);
    void append(const Lines& lines) { text_ += lines.text_; }

    [[nodiscard]] const std::string& text() const { return text_; }
    explicit Lines(unsigned depth = 0) : depth_(depth) {}

private:
    std::string text_;
    unsigned depth_;
};

} // namespace lazycl::clc
