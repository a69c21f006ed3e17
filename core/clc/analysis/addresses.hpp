// Addresses differ between devices, so a result that depends on one is not reproducible.
#pragma once

#include "clc/analysis/aliases.hpp"

namespace lazycl::clc {

/// Whether the node lets an address, or an event, be read as a number, or a number as one of those.
bool mixes_addresses_and_numbers(const Expr& expr);

/// Whether the node compares or subtracts pointers in a way that shows where their objects lie.
bool relates_two_objects(const Expr& expr, const Aliases& aliases);

} // namespace lazycl::clc
