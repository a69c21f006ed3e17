// Loops that end when a counter wraps around, such as `for (uint i = n - 1; i <= n; --i)`.
#pragma once

#include "clc/tree/tree.hpp"

#include <set>

namespace lazycl::clc {

/// The comparisons that keep a loop going while a counter is at or within a bound from which it moves away.
/// If the counter starts a constant distance from that bound, NVIDIA's compiler runs the loop just once.
std::set<const Expr*> receding_tests(const Stmt& loop);

} // namespace lazycl::clc
