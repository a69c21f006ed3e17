#include <lazycl/version.hpp>

namespace lazycl {

std::string_view version() { return LAZYCL_VERSION; }
int strict_version() { return 2; }

} // namespace lazycl
