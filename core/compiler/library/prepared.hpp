#pragma once

#include "compiler/ir/ir.hpp"

namespace lazycl::compiler {

/// The library's function of that name, simplified, as `translate_by_value` shapes it. Its callees have no
/// bodies: each stands for the prepared function of its name. It never changes or goes away. Thread-safe.
const Routine& prepared(const std::string& function);

} // namespace lazycl::compiler
