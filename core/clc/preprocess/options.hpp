// The build options of a call.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace lazycl::clc {

struct Options {
    /// A #define or #undef for each -D and -U, in order.
    std::vector<std::string> directives;
    std::vector<std::string> include_folders;
    /// What is still needed once the macros and includes are in the source.
    std::string remaining;
    /// Of OpenCL C, from -cl-std: 120, 200 or 300.
    unsigned version = 120;
    /// -cl-uniform-work-group-size was given.
    bool even_groups = false;
    bool single_precision_constants = false;
    bool native = false;
};

/// Throws CompileError for an option that is malformed or, unless `native`, unknown or refused.
Options parse_options(std::string_view text, bool native);

} // namespace lazycl::clc
