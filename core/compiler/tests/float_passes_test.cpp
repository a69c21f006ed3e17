// That the passes for cheaper float arithmetic act where they may, and nowhere else. floats_test.cpp checks
// the bits.
#include "compiler/tests/changes.hpp"

namespace {

using namespace lazycl;
using namespace lazycl::compiler;
using namespace lazycl::compiler::test;

Counter calls(const std::string& function) {
    return [=](const Instruction& it) { return it.callee && it.callee->name == function; };
}

Counter is_math(Builtin function) {
    return [=](const Instruction& it) { return it.is(Opcode::math) && it.builtin == function; };
}

/// Whether the entry, as it is printed, computes in double. Its rare calls may.
bool ends_with_doubles(const std::string& code, const DeviceInfo& device = nvidia) {
    const clc::Kernel kernel = kernel_of(code);
    const std::string source = lower(*study(kernel, device), {}).source;
    return source.find("double", source.rfind("kernel void")) != std::string::npos;
}

} // namespace

BOOST_AUTO_TEST_CASE(one_double_operation_between_floats_is_done_in_float) {
    for (const std::string value :
         {"x[i] * 0.5", "1.0 / x[i]", "x[i] + (double)x[n]", "sqrt((double)x[i])",
          "-(3.0 - fabs((double)x[i]))", "1.0 - 2.0 * x[i]", "select(0.1, x[i] * 1.5, (long)n)",
          "fmax(x[i], 0.0) / 3", "(double)n", "x[i] < 0.1", "x[i] == 0.1"})
        BOOST_TEST(!ends_with_doubles("out[2 * i] = " + value + ";"), value);
    for (const std::string value :
         {"x[i] * 0.1", "0.5 * x[i] * x[n]", "1.0 - 3.0 * x[i]", "(x[i] + 1.0) + x[n]", "x[i] * (double)n",
          "(double)(n * 12345678901L)", "x[i] * 0.5 < 1", "x[i] * 0x1p-150"})
        BOOST_TEST(ends_with_doubles("out[2 * i] = " + value + ";"), value);
}

BOOST_AUTO_TEST_CASE(constant_operands_allow_cheaper_operations) {
    CHECK_CHANGE(2, 0, "use_float_constants", is(Opcode::divide),
                 "out[2 * i] = x[i] / -8 + x[n] / 0x1p-900;");
    CHECK_CHANGE(2, 2, "use_float_constants", is(Opcode::divide),
                 "out[2 * i] = x[i] / 3 + x[n] / 0x1p-128f;");
    CHECK_CHANGE(2, 0, "use_float_constants", is(Opcode::math), "out[2 * i] = clamp(x[i], 0.f, 1.f);");
    CHECK_CHANGE(1, 0, "use_float_constants", is(Opcode::canonical),
                 "out[2 * i] = 2 * clamp(x[i], 0.f, 1.f);");
    CHECK_CHANGE(1, 1, "use_float_constants", is(Opcode::canonical), "out[2 * i] = 0 * fmax(x[i], 0.f);");
    CHECK_CHANGE(3, 1, "use_float_constants", is_math(Builtin::pow),
                 "out[2 * i] = pow(x[i], .5f) + pow(x[i], 2) + pow(x[i], 3);");
}

BOOST_AUTO_TEST_CASE(a_sine_and_a_cosine_of_one_angle_are_one_call) {
    const std::string once = "float a = x[i]; out[2 * i] = cos(a * 2) * x[n] + sin(a * 2);";
    CHECK_CHANGE(0, 2, "pair_sines", is_math(Builtin::sincos), once);
    CHECK_CHANGE(0, 1, "link_math", calls("lzm_sincos_doubles_f32"), once);
    CHECK_CHANGE(0, 0, "pair_sines", is_math(Builtin::sincos), "out[2 * i] = cos(x[i]) + sin(x[n]);");
    CHECK_CHANGE(0, 0, "pair_sines", is_math(Builtin::sincos),
                 "float a = x[i]; out[2 * i] = cos(a); if (n) out[n] = sin(a);");
    CHECK_CHANGE(0, 1, "pair_sines", is_math(Builtin::cos), "float c; sincos(x[i], &c); out[2 * i] = c;");
}

BOOST_AUTO_TEST_CASE(a_divisor_is_inverted_once_where_that_pays) {
    const auto check = [](int inverses, int quotients, const std::string& code) {
        BOOST_TEST(change("share_divisors", calls("lzm_divisor_inverse"), code).after == inverses, code);
        BOOST_TEST(change("share_divisors", calls("lzm_quotient"), code).after == quotients, code);
    };
    check(1, 1, "out[2 * i] = x[i] / 7;");
    check(1, 3, "float d = x[n]; out[2 * i] = x[i] / d + x[0] / d + x[1] / d;");
    check(0, 0, "float d = x[n]; out[2 * i] = x[i] / d + x[0] / d;");
    check(1, 1,
          "float s = 0; for (int j = 0; j < n; j++) s += x[j]; for (int j = 0; j < n; j++) out[j] = x[j] / "
          "(2 * s);");
    check(0, 0, "float s = 1; for (int j = 0; j < n; j++) s += x[j] / s; out[2 * i] = s;");
    check(0, 0, "for (int j = 0; j < n; j++) out[j] = 3 / out[0];");
}

BOOST_AUTO_TEST_CASE(double_constants_in_loops_come_from_a_table) {
    const auto from_the_table = [](const Instruction& it) {
        return it.is(Opcode::load) && it.access.space == AddressSpace::constant;
    };
    const std::string loop = "double s = x[i]; while (n--) s = (s * 0.1 + 0.7) * 0.1 + 1.5; out[2 * i] = s;";
    CHECK_CHANGE(0, 2, "pool_constants", from_the_table, loop);
    CHECK_CHANGE(0, 0, "pool_constants", from_the_table, "out[2 * i] = x[i] * 0.1;");
}

BOOST_AUTO_TEST_CASE(the_rate_of_double_chooses_the_way_to_a_float_function) {
    DeviceInfo slow = nvidia;
    slow.slow_doubles = true;
    CHECK_CHANGE(0, 1, "link_math", calls("lzm_exp_doubles_f32"), "out[2 * i] = exp(x[i]);");
    CHECK_CHANGE(0, 1, "link_math", calls("lzm_exp_floats_f32"), "out[2 * i] = exp(x[i]);", slow);
    CHECK_CHANGE(0, 1, "link_math", calls("lzm_erf_f32"), "out[2 * i] = erf(x[i]);", slow);
    std::string all = "float a = x[i], c; out[2 * i] = pow(a, x[n]) + sincos(a + 1, &c) + c + cos(a - 1)";
    for (const std::string name : {"exp", "exp2", "expm1", "log", "log2", "log1p", "sin", "tanh", "sigmoid",
                                   "sigmoid_derivative", "tanh_derivative"})
        all += " + " + name + "(a)";
    BOOST_TEST(!ends_with_doubles(all + ";", slow));
    BOOST_TEST(ends_with_doubles(all + ";"));
}

BOOST_AUTO_TEST_CASE(short_loops_over_a_private_array_are_unrolled) {
    const std::string fill = "float a[4]; for (int j = 0; j < 4; j++) a[j] = x[j] * 2;";
    CHECK_CHANGE(2, 0, "unroll_for_registers", is(Opcode::loop),
                 fill + "for (int j = 3; j > 0; j -= 2) out[j] = a[j - 1];");
    CHECK_CHANGE(1, 1, "unroll_for_registers", is(Opcode::loop), fill + "out[2 * i] = a[n];");
    CHECK_CHANGE(2, 2, "unroll_for_registers", is(Opcode::loop),
                 fill + "for (int j = 0; j < 4 && x[j]; j++) out[j] = a[j];");
    CHECK_CHANGE(1, 1, "unroll_for_registers", is(Opcode::loop),
                 "for (int j = 0; j < 4; j++) out[j] = x[j];");
}

BOOST_AUTO_TEST_CASE(local_memory_that_gets_only_computed_nans_holds_any) {
    const auto stores_canonical = [](const Instruction& it) {
        return it.is(Opcode::store) && it.operands[2]->is(Opcode::canonical);
    };
    const std::string first = "local float t[8]; t[i] = x[i] * 2; barrier(CLK_LOCAL_MEM_FENCE);";
    CHECK_CHANGE(2, 1, "settle_nans", stores_canonical, first + "out[2 * i] = t[n] + 1;");
    CHECK_CHANGE(2, 2, "settle_nans", stores_canonical, first + "out[2 * i] = t[n] + 1; t[n] = x[n];");
}

BOOST_AUTO_TEST_CASE(a_chain_of_conditions_carries_nothing_round_a_loop) {
    const auto gets_a_boolean = [](const Instruction& it) {
        return it.is(Opcode::get) && it.type == boolean;
    };
    const std::string code = "for (int j = 0; j < n; j++) if ((i > j && i < 9) && j != 3) out[j] = 1;";
    BOOST_TEST(change("restrict_buffers", gets_a_boolean, code).after == 0);
}
