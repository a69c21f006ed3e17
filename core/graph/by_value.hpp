// A kernel's by-value arguments. Where one is a blob of numbers of another type, they are converted.
#pragma once

#include "graph/kernel_source.hpp"
#include "graph/node.hpp"

namespace lazycl::graph {

/// Whether a blob of `type` is converted for this parameter, rather than passed as its bytes.
bool converts(const clc::Parameter& parameter, Type type);

/// Makes the checks that can be made by now, and says whether the blob's bytes are at hand. Under the
/// lock. Throws ArgumentError.
bool check_value_blob(Node& node, std::size_t position);

/// Copies out the bytes that the kernel gets. A blob must be on the host. Under the lock. Throws
/// ArgumentError.
void copy_value(Node& node, std::size_t position, std::span<std::byte> into);

} // namespace lazycl::graph
