// What is certain about a native module, whose text goes to a compiler that we don't know.
#pragma once

#include "clc/kernel.hpp"

#include <string_view>

namespace lazycl::clc {

/// False if a vendor's own macros, headers or types could give it other code than we see in `text`, which
/// is a module's source.
bool is_portable_text(std::string_view text);

/// Whether `text` may declare `name`, as a macro or outside any function, under whatever conditions.
bool may_declare(std::string_view text, std::string_view name);

/// For each kernel of a native module and each of its parameters: whether it lacks `const`, and yet is
/// certainly never written through.
std::vector<std::vector<bool>> only_read_outputs(const Module& native);

} // namespace lazycl::clc
