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
    {"memory_order_relaxed", 0, Scalar::i32, 200},
    {"memory_order_acquire", 2, Scalar::i32, 200},
    {"memory_order_release", 3, Scalar::i32, 200},
    {"memory_order_acq_rel", 4, Scalar::i32, 200},
    {"memory_order_seq_cst", 5, Scalar::i32, 200},
    {"memory_scope_work_item", 0, Scalar::i32, 200},
    {"memory_scope_work_group", 1, Scalar::i32, 200},
    {"memory_scope_device", 2, Scalar::i32, 200},
    {"memory_scope_all_svm_devices", 3, Scalar::i32, 200},
    {"memory_scope_all_devices", 3, Scalar::i32, 200},
    {"memory_scope_sub_group", 4, Scalar::i32, 200},
    {"HALF_DIG", 3},
    {"HALF_MANT_DIG", 11},
    {"HALF_MAX_10_EXP", 4},
    {"HALF_MAX_EXP", 16},
    {"HALF_MIN_10_EXP", -4U},
    {"HALF_MIN_EXP", -13U},
    {"HALF_RADIX", 2},
    {"HALF_MAX", 0x7bff, Scalar::f16},
    {"HALF_MIN", 0x400, Scalar::f16},
    {"HALF_EPSILON", 0x1400, Scalar::f16},
    {"M_E_H", 0x4170, Scalar::f16},
    {"M_LOG2E_H", 0x3dc5, Scalar::f16},
    {"M_LOG10E_H", 0x36f3, Scalar::f16},
    {"M_LN2_H", 0x398c, Scalar::f16},
    {"M_LN10_H", 0x409b, Scalar::f16},
    {"M_PI_H", 0x4248, Scalar::f16},
    {"M_PI_2_H", 0x3e48, Scalar::f16},
    {"M_PI_4_H", 0x3a48, Scalar::f16},
    {"M_1_PI_H", 0x3518, Scalar::f16},
    {"M_2_PI_H", 0x3918, Scalar::f16},
    {"M_2_SQRTPI_H", 0x3c83, Scalar::f16},
    {"M_SQRT2_H", 0x3da8, Scalar::f16},
    {"M_SQRT1_2_H", 0x39a8, Scalar::f16},
};

} // namespace

const Expr* Checker::named_constant(std::string_view name, Location at) {
    for (const NamedConstant& row : named_constants)
        if (row.name == name && row.since <= version) return constant(numeric_type(row.scalar), row.bits, at);
    return nullptr;
}

} // namespace lazycl::clc
