// The library warns on whichever thread evaluates. Python hears of it when a wait next ends.
#pragma once

#include <string>

namespace lazycl::python {

/// A WarningSink. It needs no GIL.
void queue_warning(const std::string& message);
/// With the GIL. Throws what `warnings.warn` raises.
void issue_warnings();

} // namespace lazycl::python
