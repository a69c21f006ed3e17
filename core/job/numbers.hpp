// Numbers to and from text, exactly. Nothing here depends on the locale.
#pragma once

#include <lazycl/call.hpp>

#include <cfenv>

namespace lazycl::job {

/// The functions below need one of these around them. It differs from math::DefaultFpMode in also setting
/// the x87 control word, which is where strtod finds its rounding direction.
class StandardFpEnvironment {
public:
    StandardFpEnvironment() {
        std::fegetenv(&saved_);
        std::fesetenv(FE_DFL_ENV);
    }
    ~StandardFpEnvironment() { std::fesetenv(&saved_); }
    StandardFpEnvironment(const StandardFpEnvironment&) = delete;
    StandardFpEnvironment& operator=(const StandardFpEnvironment&) = delete;

private:
    std::fenv_t saved_{};
};

/// The bits of `text` as a `type`, rounded once. Throws FileError if it is no number or is out of range.
std::uint64_t parse_element(Type type, const std::string& text);

/// An integer if it is spelt as one and fits 64 bits, else a double.
Number parse_number(const std::string& text);

/// The same, for a parameter of a known type.
Number parse_number(Type type, const std::string& text);

/// Whether converting `parse_number(text)` to some type can differ from reading `text` as that type.
bool needs_type(const std::string& text);

/// "0x" and all the hex digits of a NaN that is not the canonical one of its type.
std::optional<std::string> odd_nan_bits(const Number& number);

/// `parse_number` gives it back, a float as the equal double if there is one.
std::string number_text(const Number& number);

} // namespace lazycl::job
