// The passes for cheaper float arithmetic against `reference`, on the operands where they could go wrong.
#include "support.hpp"

#include <bit>
#include <cmath>
#include <random>

using namespace compiler_test;

namespace {

/// Both ends of the range, the neighbours of the kernel's constants, and any bits.
std::vector<float> awkward_floats() {
    std::vector<float> values;
    for (const float x : {0.f, 0x1p-149f, 0x3p-149f, 0x1p-126f, 0x1p-60f, 0x1p-40f, 0.1f, 0.7f, 1.f, 6.f,
                          1.5707964f, 0x1p20f, 0x1p120f, 0x1p127f, INFINITY})
        for (const float near : {std::nextafter(x, 0.f), x, std::nextafter(x, INFINITY)})
            values.insert(values.end(), {near, -near});
    values.push_back(std::bit_cast<float>(0xffc00123U));
    std::mt19937 random(1);
    while (values.size() < 128) values.push_back(std::bit_cast<float>(static_cast<std::uint32_t>(random())));
    return values;
}

} // namespace

BOOST_AUTO_TEST_CASE(local_memory_starts_as_zeros_and_shows_only_canonical_nans) {
    const char* const code = R"(opencl1.2:(global uint* out, global const float* x) {
        local float computed[37], mixed[8];
        local uchar bytes[7];
        int i = get_local_id(0);
        float own[3];
        for (int j = 0; j < 3; j++) own[j] = j == 1 ? x[get_global_id(0)] : x[get_global_id(0)] * -j;
        computed[4 * i] = -own[2];
        mixed[i] = i & 1 ? own[0] : own[1];
        barrier(CLK_LOCAL_MEM_FENCE);
        out += 4 * get_global_id(0);
        vstore4((uint4)(as_uint(computed[28 - 4 * i]), as_uint(computed[29 + i]), as_uint(mixed[7 - i]), bytes[i % 7]), 0, out);
    })";
    check_forest([&](const Runtime& lz) -> std::vector<Blob> {
        return {lz.call(code, {.global = 128, .local = 8}, {out(512), lz.wrap(awkward_floats())})};
    });
}

BOOST_AUTO_TEST_CASE(cheaper_float_arithmetic_keeps_its_bits) {
    const std::vector<std::string> values = {
        // narrow_doubles
        "a * 0.75", "1.0 / a", "(double)a / b", "a - (double)b", "sqrt((double)a)", "0.25 * a + b",
        "b - a * 0x1p100", "a * 0.5 - b", "-fabs(a * 1.5)", "b > 0 ? a * 3.0 : 0.1",
        "fmin(a, 1.0) + round((double)b)", "(double)as_int(a)", "(double)as_uint(a)",
        "(a < 0.1) + 2 * (a <= 0.1) + 4 * (a > 0.7) + 8 * (a >= 0.7) + 16 * (a == 0.1) + 32 * (a != 0.1)",
        "(a < 0.7) + 2 * (a <= 0.7) + 4 * (a > 0.1) + 8 * (a >= 0.1) + 16 * (a < 1e300) + 32 * (a > -1e-300)",
        "a < (double)NAN",
        // use_float_constants
        "a / 4", "a / -0x1p-126f", "a / 0x1p126f", "fmax(a, 0.f)", "fmax(-0.f, a)", "fmin(a, 0.f)",
        "fmin(a, -0.f)", "fmax(a, NAN)", "clamp(a, -1.f, 6.f) * 2", "fmax(a, 1.f) - fmax(b, 1.f)",
        "1 / fmin(a, 0.f)", "pow(a, .5f)", "pow(a, -1.f)", "pow(a, 1.f)", "pow(a, 2.f)",
        // share_divisors
        "a / 6", "a / 1e-30f", "a / b", "(a + 1) / b", "3 / b",
        // pair_sines
        "cos(a)", "sin(a)"};
    std::string code = "opencl1.2:(global float* out, global const float* x) { float a = x[get_global_id(0) "
                       "% 128], b = x[get_global_id(0) / 128];"
                       "out += get_global_id(0) * " +
                       std::to_string(values.size()) + ";";
    for (const std::string& value : values) code += "*out++ = " + value + ";\n";
    constexpr std::size_t pairs = 128 * 128;
    check_forest([&](const Runtime& lz) -> std::vector<Blob> {
        return {
            lz.call(code + "}", {.global = pairs}, {out(pairs * values.size()), lz.wrap(awkward_floats())})};
    });
}
