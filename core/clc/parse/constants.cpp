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
    // clang-format off
    {"CLK_NORMALIZED_COORDS_FALSE", 0}, {"CLK_NORMALIZED_COORDS_TRUE", 1}, {"CLK_FILTER_NEAREST", 0x10},
    {"CLK_FILTER_LINEAR", 0x20}, {"CLK_ADDRESS_NONE", 0}, {"CLK_ADDRESS_CLAMP_TO_EDGE", 2},
    {"CLK_ADDRESS_CLAMP", 4}, {"CLK_ADDRESS_REPEAT", 6}, {"CLK_ADDRESS_MIRRORED_REPEAT", 8},
    {"CLK_R", 0x10b0}, {"CLK_A", 0x10b1}, {"CLK_RG", 0x10b2}, {"CLK_RA", 0x10b3}, {"CLK_RGB", 0x10b4},
    {"CLK_RGBA", 0x10b5}, {"CLK_BGRA", 0x10b6}, {"CLK_ARGB", 0x10b7}, {"CLK_INTENSITY", 0x10b8},
    {"CLK_LUMINANCE", 0x10b9}, {"CLK_Rx", 0x10ba}, {"CLK_RGx", 0x10bb}, {"CLK_RGBx", 0x10bc},
    {"CLK_DEPTH", 0x10bd}, {"CLK_sRGB", 0x10bf}, {"CLK_sRGBx", 0x10c0}, {"CLK_sRGBA", 0x10c1},
    {"CLK_sBGRA", 0x10c2}, {"CLK_ABGR", 0x10c3}, {"CLK_SNORM_INT8", 0x10d0}, {"CLK_SNORM_INT16", 0x10d1},
    {"CLK_UNORM_INT8", 0x10d2}, {"CLK_UNORM_INT16", 0x10d3}, {"CLK_UNORM_SHORT_565", 0x10d4},
    {"CLK_UNORM_SHORT_555", 0x10d5}, {"CLK_UNORM_INT_101010", 0x10d6}, {"CLK_SIGNED_INT8", 0x10d7},
    {"CLK_SIGNED_INT16", 0x10d8}, {"CLK_SIGNED_INT32", 0x10d9}, {"CLK_UNSIGNED_INT8", 0x10da},
    {"CLK_UNSIGNED_INT16", 0x10db}, {"CLK_UNSIGNED_INT32", 0x10dc}, {"CLK_HALF_FLOAT", 0x10dd},
    {"CLK_FLOAT", 0x10de}, {"CLK_IMAGE_MEM_FENCE", 4},
    // clang-format on
};

} // namespace

const Expr* Checker::named_constant(std::string_view name, Location at) {
    for (const NamedConstant& row : named_constants)
        if (row.name == name && row.since <= version) return constant(numeric_type(row.scalar), row.bits, at);
    return nullptr;
}

} // namespace lazycl::clc
