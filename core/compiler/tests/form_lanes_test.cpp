// What `form_lanes` makes of a kernel. That it changes no result is for lanes_test.cpp and the random
// kernels.
#include "clc/large_stack.hpp"
#include "compiler/ir/rewrite.hpp"
#include "compiler/study.hpp"

#include <boost/test/unit_test.hpp>
#include <fmt/core.h>

namespace form_lanes_test {

using namespace lazycl;
using namespace lazycl::compiler;

/// What the entry, or the routine that does its work, is left with.
struct Outcome {
    /// Accesses on the quick paths: of neighbours, at a fixed distance, and with an offset for each lane.
    int dense = 0, strided = 0, scattered = 0;
    int scalar_loads = 0, stepped_loads = 0, vector_fmas = 0, lane_by_lane = 0, wrap_tests = 0;
    std::size_t lanes = 0, routines = 0;
    bool shares_columns = false;
    std::string notes;
};

struct Case {
    ForkSize fork{1, {1024, 1, 1}, {32, 1, 1}};
    std::size_t buffer_bytes = 4096;
    std::string device = "pthread-haswell";
    std::uint64_t n = 64;
};

Outcome outcome_of(const std::string& body, const Case& given = {}) {
    const DeviceInfo device{.name = given.device,
                            .driver = "3.1",
                            .kind = DeviceInfo::Kind::cpu,
                            .subnormals = true,
                            .exact_division = true,
                            .doubles = true,
                            .atomics64 = true};
    const std::string head =
        "(global float* out, global const float* x, global int* k, int n) { int i = get_global_id(0); ";
    const clc::Kernel kernel = clc::compile({.text = head + body + "}"}).kernels.at(0);
    Outcome seen;
    const auto count = [&](const Instruction& it) {
        seen.scalar_loads += it.is(Opcode::load) ? 1 : 0;
        seen.stepped_loads += it.is(Opcode::load) && it.operands[0]->is(Opcode::get) ? 1 : 0;
        seen.vector_fmas += it.is(Opcode::fma) && it.lanes > 1 ? 1 : 0;
        seen.lane_by_lane +=
            it.is(Opcode::loop) && contains(it, Opcode::lane) && !contains(it.regions[0], Opcode::loop) ? 1
                                                                                                        : 0;
        seen.wrap_tests += it.is(Opcode::signed_less) && it.operands[1]->is_constant(INT32_MAX - 14) ? 1 : 0;
        if ((!it.is(Opcode::gather) && !it.is(Opcode::scatter)) || !it.operands[2]->is_constant(1)) return;
        const bool is_dense = it.bits == std::uint64_t{it.access.bytes} * it.access.lanes;
        ++(it.operands[0]->lanes > 1 ? seen.scattered : is_dense ? seen.dense : seen.strided);
    };
    clc::with_large_stack([&] {
        const Study study(kernel, device);
        const Call call{given.fork, {kernel.parameters.size(), {given.buffer_bytes, given.n}}};
        Lowered lowered;
        const Unit unit = Pipeline(device).compile(study, fit(study, call).variant, lowered);
        for (const Routine& routine : unit.routines)
            if (!routine.is_library) walk(routine.body, count);
        seen.shares_columns = unit.shares_columns;
        seen.lanes = unit.root().lanes;
        seen.routines = unit.routines.size();
        for (const std::string& note : unit.notes) seen.notes += note + "\n";
    });
    return seen;
}

const std::string work = "float y = x[i]; for (int j = 0; j < n; j++) y = y * y + 1;";

BOOST_AUTO_TEST_CASE(accesses_follow_the_steps_of_their_offsets) {
    const Outcome product =
        outcome_of("float s = 0; for (int j = 0; j < n; j++) s += x[j] * x[j * n + i]; out[i] = s;");
    BOOST_TEST(product.lanes == 16);
    BOOST_TEST(product.dense == 2);
    // Full vectors have a loop of their own.
    BOOST_TEST(product.scalar_loads == 2);
    BOOST_TEST(product.strided + product.scattered == 0);
    BOOST_TEST(outcome_of(work + "out[3 * i] = y;").strided == 1);
    BOOST_TEST(outcome_of(work + "out[i] = y + x[k[i]];").scattered == 1);
    BOOST_TEST(outcome_of(work + "((global float4*)out)[i] = (float4)(y, 1, 2, y);").dense == 2);
    for (const std::string index : {"min(i + 1, n)", "i % n", "(i + n) & 255", "n ? i : i + 1"})
        BOOST_TEST(outcome_of(fmt::format("{}out[i] = y + x[{}];", work, index)).dense == 3, index);
    BOOST_TEST(outcome_of("global const float* p = x + i; float s = 0; for (int j = 0; j < n; j++, p += n) s "
                          "+= *p; out[i] = s;")
                   .dense == 2);
}

BOOST_AUTO_TEST_CASE(an_int_index_is_tested_for_wrapping_only_in_large_buffers) {
    BOOST_TEST(outcome_of(work + "out[i + n] = y;").wrap_tests == 0);
    BOOST_TEST(outcome_of(work + "out[i + n] = y;", {.buffer_bytes = std::size_t{1} << 34}).wrap_tests == 1);
}

BOOST_AUTO_TEST_CASE(scalar_loads_step_only_through_small_buffers) {
    const std::string body =
        "float s = 0; for (int j = 0; j < n; j++) s += x[j] * x[j * n + i] + x[n - j]; out[i] = s;";
    // Two in the loop for full vectors, and two in that for the last.
    BOOST_TEST(outcome_of(body).stepped_loads == 4);
    BOOST_TEST(outcome_of(body, {.buffer_bytes = std::size_t{1} << 34}).stepped_loads == 0);
}

BOOST_AUTO_TEST_CASE(a_counter_under_a_mask_stays_scalar) {
    const Outcome seen =
        outcome_of("if (x[i] > 0) { float s = 0; for (int j = 0; j < k[i]; j++) s += x[j]; out[i] = s; }");
    BOOST_TEST(seen.lanes == 16);
    BOOST_TEST(seen.scalar_loads == 1);
    BOOST_TEST(seen.scattered == 0);
}

BOOST_AUTO_TEST_CASE(private_arrays_and_indices_across_barriers_stay_dense) {
    const Outcome own =
        outcome_of(work + "float a[8]; for (int j = 0; j < 8; j++) a[j] = y + j; out[i] = a[n & 7];");
    BOOST_TEST(own.lanes == 16);
    BOOST_TEST(own.strided + own.scattered == 0);
    const Outcome group =
        outcome_of("local float t[33]; int l = get_local_id(0), at = n * get_group_id(0) + l; t[l] = x[at];"
                   "barrier(CLK_LOCAL_MEM_FENCE); out[at] = t[l] * t[l + 1];");
    BOOST_TEST(group.dense == 5);
    BOOST_TEST(group.strided + group.scattered == 0);
}

BOOST_AUTO_TEST_CASE(math_is_in_lanes_but_for_its_rare_paths) {
    const Outcome exp = outcome_of("out[i] = exp(x[i]);"), sin = outcome_of("out[i] = sin(x[i]);");
    BOOST_TEST(exp.vector_fmas > 4);
    BOOST_TEST(sin.vector_fmas > 4);
    BOOST_TEST(sin.lane_by_lane > 0);
}

BOOST_AUTO_TEST_CASE(a_loop_that_is_left_alone_says_why) {
    const auto says = [](const Outcome& seen, std::string_view why) {
        BOOST_TEST(seen.lanes == 1);
        BOOST_TEST(seen.notes.find(why) != std::string::npos, seen.notes);
    };
    says(outcome_of(work + "while (atomic_cmpxchg(k, 0, 1) != 0) {} out[0] += y; atomic_xchg(k, 0);"),
         "wait for each other");
    says(outcome_of("float a[5000]; for (int j = 0; j < n; j++) a[j] = x[j]; out[i] = a[i];"),
         "private arrays");
    says(outcome_of("atomic_inc(k + (i & 7));"), "gain little");
    says(outcome_of("for (int j = 0; j < n; j++) out[i * n + j] = x[i * n + j] * 2;"), "gain little");
    says(outcome_of(work + "out[i] = y + get_local_id(0);", {.fork = {1, {1000, 1, 1}, {2, 1, 1}}}),
         "too few");
    BOOST_TEST(outcome_of(work + "out[i] = y;", {.fork = {2, {3, 1000, 1}}}).lanes == 1);
    BOOST_TEST(outcome_of(work + "out[i] = y;", {.device = "unknown"}).lanes == 1);
}

BOOST_AUTO_TEST_CASE(a_narrow_product_stays_scalar_unless_its_terms_are_dear) {
    const auto lanes = [](const std::string& term) {
        return outcome_of(
                   "int row = i / n, column = i % n; float s = 0; for (int j = 0; j < 999; j++) s += " +
                       term + "; out[i] = s;",
                   {.n = 3})
            .lanes;
    };
    const std::string product = "x[row * 999 + j] * x[j * n + column]";
    BOOST_TEST(lanes(product) == 1);
    BOOST_TEST(lanes("exp(" + product + ")") == 16);
}

BOOST_AUTO_TEST_CASE(columns_that_rows_share_are_found) {
    const auto shares = [](const std::string& term) {
        return outcome_of("int y = get_global_id(1); float s = 0; for (int j = 0; j < n; j++) s += " + term +
                          "; out[y * n + i] = s;")
            .shares_columns;
    };
    BOOST_TEST(shares("x[y * n + j] * x[j * n + i]"));
    BOOST_TEST(!shares("x[(y + j) * n + i] * x[j]"));
    BOOST_TEST(!shares("x[y * n + j] * x[i]"));
}

BOOST_AUTO_TEST_CASE(pocl_gets_vectors_in_a_routine_of_their_own) {
    BOOST_TEST(outcome_of(work + "out[i] = y;").routines == 2);
    BOOST_TEST(outcome_of("atomic_inc(k + (i & 7));").routines == 1);
}

} // namespace form_lanes_test
