// Constants that have a name and yet are no macros, so that a source may declare the name for itself.
#include "clc/parse/checker.hpp"

namespace lazycl::clc {
namespace {

struct NamedConstant {
    std::string_view name;
    std::uint32_t bits;
    Scalar scalar = Scalar::i32;
    unsigned since = 120;
};

constexpr NamedConstant named_constants[] = {
    {"CL_VERSION_2_0", 200},
    {"CL_VERSION_3_0", 300},
};

} // namespace

const Expr* Checker::named_constant(std::string_view name, Location at) {
    for (const NamedConstant& row : named_constants)
        if (row.name == name && row.since <= version) return constant(numeric_type(row.scalar), row.bits, at);
    return nullptr;
}

} // namespace lazycl::clc
