#pragma once

#include "graph/op.hpp"

namespace lazycl::ops {

/// The op that `op:NAME` calls. Throws CompileError if there is none.
const graph::Op& find_op(std::string_view name);

} // namespace lazycl::ops
