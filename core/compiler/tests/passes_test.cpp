// That each pass does its job, by what it was given and what it left. That no pass changes a result is for
// the tests that run on a backend.
#include "compiler/tests/changes.hpp"

#include <lazycl/error.hpp>

#include <boost/test/unit_test.hpp>

#include <bit>

namespace {

using namespace lazycl;
using namespace lazycl::compiler;
using namespace lazycl::compiler::test;

/// `code` twice over, with a temporary between.
Change change_in_chain(std::string_view pass, const Counter& counts, Form form, const DeviceInfo& device,
                       const std::string& code = "out[i] = x[i] * n;") {
    using Role = Chain::Buffer::Role;
    const clc::Kernel kernel = kernel_of(code);
    const ForkSize fork{1, {64, 1, 1}};
    const Ownership own{.grid = {.extents = fork.global}, .element_bytes = {4, 4, 0}};
    const Chain chain{form,
                      {{.role = Role::input, .bytes = 256},
                       {.role = Role::temporary, .bytes = 256},
                       {.role = Role::result, .bytes = 256}},
                      {{&kernel, fork, {1, 0, 0}, {}, own}, {&kernel, fork, {2, 1, 0}, {}, own}},
                      fork};
    return change_by(pass, counts, device,
                     [&](Pipeline& pipeline, Lowered& lowered) { pipeline.compile(chain, lowered); });
}

const std::string wait = "barrier(CLK_LOCAL_MEM_FENCE);";

} // namespace

BOOST_AUTO_TEST_CASE(calls_are_inlined_unless_the_copies_would_be_too_many) {
    std::string code = "int f0(int a) { return a * a + 1; }";
    const auto with_levels = [&](int levels, const std::string& first) {
        std::string text = code;
        for (int n = 1; n <= levels; ++n)
            text += "int f" + std::to_string(n) + "(int a) {" + first + "return f" + std::to_string(n - 1) +
                    "(f" + std::to_string(n - 1) + "(a)); }";
        return text + "kernel void k(global int* o) { *o = f" + std::to_string(levels) + "(*o); }";
    };
    CHECK_CHANGE(6, 0, "inline_calls", is(Opcode::call), with_levels(2, ""));
    BOOST_TEST(change("inline_calls", is(Opcode::call), with_levels(12, "")).after > 0);
    BOOST_CHECK_THROW(change("inline_calls", is(Opcode::call), with_levels(30, wait)), Unsupported);
}

BOOST_AUTO_TEST_CASE(deep_nesting_is_flattened) {
    std::string code;
    for (int level = 0; level < 100; ++level) code += "while (x[i] < 1)";
    CHECK_CHANGE(100, 27, "flatten_nesting", is(Opcode::loop), code + "out[i] = 1;");
}

BOOST_AUTO_TEST_CASE(many_labels_are_grouped_in_halves) {
    std::string code = "switch (n) {";
    for (int value = 0; value < 32; ++value) code += "case " + std::to_string(value) + ": ++i;";
    CHECK_CHANGE(0, 2 + 4, "group_labels", is(Opcode::if_), code + "} out[i] = 1;");
}

BOOST_AUTO_TEST_CASE(jumps_are_removed) {
    const std::string code = "again: if (x[i] < 0) return; out[i++] = 1; if (i < n) goto again;";
    CHECK_CHANGE(2, 0, "remove_jumps", is(Opcode::jump), code);
    CHECK_CHANGE(0, 1, "remove_jumps", is(Opcode::loop), code);
}

BOOST_AUTO_TEST_CASE(pointers_are_resolved) {
    const auto unresolved = [](const Instruction& it) { return it.is_access() && it.objects.empty(); };
    const std::string code =
        "global const float* p = n ? x : out + 1; global float* q = out; out[i] = *p; q[n] = 2;";
    CHECK_CHANGE(3, 1, "follow_pointers", unresolved, code);
    CHECK_CHANGE(
        0, 1, "resolve_pointers", [](const Instruction& it) { return it.objects.size() == 2; }, code);
}

BOOST_AUTO_TEST_CASE(objects_with_fixed_offsets_become_registers) {
    const auto is_private = [](const Instruction& it) {
        return it.is(Opcode::load) && it.access.space == AddressSpace::private_;
    };
    CHECK_CHANGE(2, 1, "promote_objects", is_private,
                 "union { float f; uchar c[4]; } u = {x[i]}; float a[2] = {1, 2}; out[i] = u.c[2] + a[n];");
}

BOOST_AUTO_TEST_CASE(routines_get_their_objects_as_parameters) {
    std::string code = "void f(global int* p) {";
    for (int i = 0; i < 100; ++i) code += "p[*p] += 1;";
    code += "} kernel void k(global int* o) {";
    for (int i = 0; i < 50; ++i) code += "f(o);";
    CHECK_CHANGE(
        0, 50, "pass_objects", [](const Instruction& it) { return it.callee && it.object(); }, code + "}");
}

BOOST_AUTO_TEST_CASE(values_are_forwarded_and_shared) {
    const std::string code = "int two = 2; out[i] = x[i] / (n * two) + x[i] / (n * 2) + 8 / two;";
    BOOST_TEST(change("forward_values", is(Opcode::get), code).after == 0);
    CHECK_CHANGE(1, 0, "forward_values", is(Opcode::signed_divide), code);
    CHECK_CHANGE(
        2, 1, "forward_values",
        [](const Instruction& it) { return it.is(Opcode::multiply) && it.type == i32; }, code);
}

BOOST_AUTO_TEST_CASE(dead_code_is_removed) {
    CHECK_CHANGE(2, 1, "remove_dead_code", is(Opcode::math),
                 "float a = 0, b = 0; while (n--) a = exp(a), b = log(b); out[i] = a;");
}

BOOST_AUTO_TEST_CASE(branches_are_joined_and_become_selects) {
    CHECK_CHANGE(2, 1, "join_branches", is(Opcode::if_),
                 "bool c = n > 0; if (c) out[0] = 1; if (c) out[1] = 2;");
    CHECK_CHANGE(2, 1, "select_for_branches", is(Opcode::if_),
                 "out[i] = n > 0 ? i + 1 : i; out[n] = n > 1 ? x[n] : 0;");
}

BOOST_AUTO_TEST_CASE(a_chain_of_arithmetic_settles_its_nan_once) {
    const auto settles_in_a_loop = [](const Instruction& it) {
        return it.is(Opcode::loop) && contains(it, Opcode::canonical);
    };
    for (const std::string start : {"0", "x[i]"}) {
        const std::string code = "float s = " + start + "; while (n--) s = s * x[n] + 1; out[i] = s;";
        BOOST_TEST(change("settle_nans", settles_in_a_loop, code).before == 1);
        BOOST_TEST(change("merge_accesses", settles_in_a_loop, code).after == 0);
        BOOST_TEST(change("merge_accesses", is(Opcode::canonical), code).after == 1);
    }
}

BOOST_AUTO_TEST_CASE(only_a_cpu_loops_over_items_and_groups) {
    CHECK_CHANGE(0, 0, "launch_items", is(Opcode::loop), "out[i] = x[n];");
    CHECK_CHANGE(0, 3, "launch_items", is(Opcode::loop), "out[i] = x[n];", pocl);
    CHECK_CHANGE(0, 0, "launch_groups", is(Opcode::loop), "out[i] = get_local_id(0);");
    CHECK_CHANGE(0, 1, "launch_groups", is(Opcode::loop), "out[i] = get_local_id(0);", pocl);
}

BOOST_AUTO_TEST_CASE(barriers_are_gathered_only_where_they_must_be) {
    const std::string even = "for (int k = i; k < n; k += 8) {" + wait + "out[k] = 1;" + wait + "}";
    const std::string uneven = "for (int k = 0; k < i; k++) if (n) {" + wait + "out[k] = 1;" + wait + "}";
    const std::string guarded = "if (i >= n) return;" + wait + even;
    for (const DeviceInfo& device : {nvidia, pocl}) {
        CHECK_CHANGE(2, 2, "gather_barriers", is(Opcode::barrier), even, device);
        CHECK_CHANGE(3, 3, "gather_barriers", is(Opcode::barrier), guarded, device);
        CHECK_CHANGE(2, 1, "gather_barriers", is(Opcode::barrier), uneven, device);
    }
    CHECK_CHANGE(2, 1, "gather_barriers", is(Opcode::barrier), even, stranger);
}

BOOST_AUTO_TEST_CASE(barriers_are_gathered_if_one_follows_a_spin) {
    const std::string waits = wait + "i += 2;" + wait;
    const auto check = [&](const std::string& spin) {
        CHECK_CHANGE(2, 1, "gather_barriers", is(Opcode::barrier), spin + waits);
        CHECK_CHANGE(2, 2, "gather_barriers", is(Opcode::barrier), "if (n) {" + waits + spin + "}");
        CHECK_CHANGE(2, 1, "gather_barriers", is(Opcode::barrier), "while (n--) {" + waits + spin + "}");
    };
    check("atomic_add_exact(out, x[i]);");
    check("while (atomic_inc((global int*)out) < i) {}");
    CHECK_CHANGE(2, 2, "gather_barriers", is(Opcode::barrier),
                 "for (int k = 0; k < n; k++) atomic_inc((global int*)out + k);" + waits);
}

BOOST_AUTO_TEST_CASE(the_lock_of_an_emulated_atomic_is_a_spin) {
    DeviceInfo lacking = nvidia;
    lacking.atomics64 = false;
    const std::string update = "atom_max((global long*)out, i);";
    CHECK_CHANGE(2, 2, "gather_barriers", is(Opcode::barrier), update + wait + wait);
    CHECK_CHANGE(2, 1, "gather_barriers", is(Opcode::barrier), update + wait + wait, lacking);
    BOOST_TEST(change_in_chain("gather_barriers", is(Opcode::barrier), Form::group, lacking, update).after ==
               1);
}

BOOST_AUTO_TEST_CASE(a_cpu_sees_no_barrier_and_no_local_memory) {
    const std::string code =
        "local int s; for (int k = 0; k < n; k++) { atomic_inc(&s);" + wait + "out[i] += s;" + wait + "}";
    const auto is_of_groups = [](const Instruction& it) {
        return it.is(Opcode::barrier) || it.access.space == AddressSpace::local;
    };
    CHECK_CHANGE(7, 0, "cut_at_barriers", is_of_groups, code, pocl);
}

BOOST_AUTO_TEST_CASE(aligned_neighbours_are_merged) {
    CHECK_CHANGE(4, 1, "merge_accesses", is(Opcode::load),
                 "((global float4*)out)[n] = ((global const float4*)x)[i];");
    CHECK_CHANGE(4, 4, "merge_accesses", is(Opcode::load), "vstore4(vload4(i, x), n, out);");
    // Four elements at once, and the last few one by one.
    CHECK_CHANGE(5, 2, "merge_accesses", is(Opcode::store), "out[i] = x[i];");
}

BOOST_AUTO_TEST_CASE(fused_steps_pass_their_results_without_global_memory) {
    const auto stores_far = [](const Instruction& it) {
        return it.is(Opcode::store) && it.access.space == AddressSpace::global;
    };
    BOOST_TEST(change_in_chain("form_lanes", is(Opcode::store), Form::wide, pocl).before == 1);
    BOOST_TEST(change_in_chain("restrict_buffers", is(Opcode::canonical), Form::wide, pocl).after == 1);
    BOOST_TEST(change_in_chain("restrict_buffers", stores_far, Form::group, nvidia).after == 1);
    BOOST_TEST(change_in_chain("fuse_group", is(Opcode::barrier), Form::group, nvidia).after == 1);
    BOOST_TEST(change_in_chain("fuse_group", is(Opcode::barrier), Form::group, pocl).after == 0);
}

BOOST_AUTO_TEST_CASE(a_driver_unrolls_only_by_powers_of_two) {
    const auto by = [](unsigned count) {
        return [=](const Instruction& it) { return it.hints.unroll == count; };
    };
    const std::string loop = "\nfor (int k = 0; k < n; k++) out[i] += x[k];";
    CHECK_CHANGE(0, 1, "hint_loops", by(8), "\n#pragma unroll 5" + loop);
    CHECK_CHANGE(0, 1, "hint_loops", by(32),
                 "\n#pragma unroll 259\nfor (; i < n; i++) if (x[i] > 0) out[i] = 1;");
    CHECK_CHANGE(0, 1, "hint_loops", by(4), "\n#pragma unroll 32\nfor (; i < n; i++)" + loop);
    CHECK_CHANGE(0, 1, "hint_loops", by(0), "\n#pragma unroll 99\nfor (i = 0; i < 99; i++) out[i] = n;");
    CHECK_CHANGE(1, 1, "hint_loops", by(8), "\n#pragma unroll 8\nfor (i = 0; i < 8; i++)" + loop);
    CHECK_CHANGE(1, 1, "hint_loops", by(0), "for (n = 1; n < 9; n *= 2)\n#pragma unroll" + loop);
    BOOST_TEST(std::has_single_bit(target_for(nvidia).tuning.unroll));
    BOOST_TEST(std::has_single_bit(target_for(nvidia).tuning.fused_unroll));
}

BOOST_AUTO_TEST_CASE(a_driver_is_not_asked_for_thousands_of_copies_of_a_loop) {
    const auto is_unrolled_far = [](const Instruction& it) {
        return it.hints.unroll == 0U || it.hints.unroll > 10'000U;
    };
    const auto unrolled = [](const std::string& loop) {
        return "\n#pragma unroll" + loop + "out[n] += x[k & 7];";
    };
    for (const char* loop :
         {" 2000000000\nfor (int k = 0; k < n; k++)", "\nfor (int k = 0; k < 100000; k++)",
          "\nfor (int k = n; k != n + 100000; k++)", "\nfor (i = 0; i < 64; i++) for (int k = i; k < n; k++)",
          "\nfor (uint k = 5; k != 4; k++)", "\nfor (long k = 0, m = -3; (ulong)m > k; k++, m--)"})
        CHECK_CHANGE(1, 0, "hint_loops", is_unrolled_far, unrolled(loop), stranger);
    for (const char* loop : {"\nfor (int k = 0; k < 500; k++)", "\nfor (int k = 1 << 30; k > 0; k >>= 1)",
                             "\nfor (i = 0; i < 64; i++) for (int k = 0; k < 3; k++)"})
        CHECK_CHANGE(1, 1, "hint_loops", is_unrolled_far, unrolled(loop), stranger);
}

BOOST_AUTO_TEST_CASE(a_loop_that_tests_last_gets_a_first_exit) {
    CHECK_CHANGE(1, 2, "add_first_exits", is(Opcode::break_), "do n += i; while (++i < 9); out[0] = n;",
                 stranger);
    CHECK_CHANGE(1, 1, "add_first_exits", is(Opcode::break_), "while (i < 9) n += i++; out[0] = n;",
                 stranger);
}

BOOST_AUTO_TEST_CASE(a_loop_that_only_a_branch_ends_gets_another_exit) {
    const auto added_to = [](const std::string& loop) {
        const Change seen = change("add_sure_exits", is(Opcode::break_), "int k = 0; bool done = 0;" + loop);
        return seen.after - seen.before;
    };
    for (const char* loop : {"for (;; i++) if (x[i] > 0) { out[k] = 1; if (++k > n) break; }",
                             "for (; !done; i++) if (x[i] > 0) { out[k] = 1; done = ++k > n; }",
                             "for (; k < n; i++) if (x[i] > 0) out[k++] = 1;"})
        BOOST_TEST(added_to(loop) == 1, loop);
    for (const char* loop : {"for (; i < n; i++) if (x[i] > 0) { out[k] = 1; if (++k > 3) break; }",
                             "while (i < n && x[i] > 0) i++; out[i] = 1;", "while (x[i] > 0) out[i++] = 1;",
                             "for (; !done; done = ++i > n) if (x[i] > 0) out[i] = 1;"})
        BOOST_TEST(added_to(loop) == 0, loop);
}

BOOST_AUTO_TEST_CASE(loops_get_the_targets_hints) {
    const std::string sum = "float s = 0; for (int k = 0; k < n; k++) s += x[k]; out[i] = s;";
    const auto unrolled = [](const Instruction& it) { return it.hints.unroll.has_value(); };
    const auto scalar = [](const Instruction& it) {
        return it.hints.vector_width == 1 && !contains(it.regions[0], Opcode::loop);
    };
    CHECK_CHANGE(0, 1, "hint_loops", unrolled, sum);
    CHECK_CHANGE(0, 0, "hint_loops", unrolled, sum, stranger);
    CHECK_CHANGE(0, 1, "keep_loops_scalar", scalar, sum, intel);
    CHECK_CHANGE(0, 0, "keep_loops_scalar", scalar, sum, pocl);
    const auto pinned = [](const Instruction& it) {
        return it.hints.is_pinned && !contains(it.regions[0], Opcode::loop);
    };
    CHECK_CHANGE(0, 1, "keep_loops_scalar", pinned, sum, intel);
    CHECK_CHANGE(0, 0, "keep_loops_scalar", pinned, "out[i] = x[i];", intel);
    CHECK_CHANGE(0, 0, "keep_loops_scalar", pinned, sum, pocl);
    CHECK_CHANGE(0, 1, "keep_loops_scalar", scalar, "for (int k = 0; k < n; k++) out[k] = x[3 * k % 64];",
                 pocl);
    CHECK_CHANGE(0, 0, "keep_loops_scalar", scalar, "for (int k = 0; k < n; k++) out[k] = as_int(x[k]) & 63;",
                 pocl);
    CHECK_CHANGE(0, 0, "keep_loops_scalar", scalar, "out[i] = x[get_local_id(0) % 4];", pocl);
}

BOOST_AUTO_TEST_CASE(only_what_a_driver_gets_wrong_is_hidden) {
    const auto hides = [](const Instruction& it) {
        return it.is(Opcode::query) && it.builtin == Builtin::get_global_offset;
    };
    CHECK_CHANGE(0, 0, "hide_receding_loops", hides, "for (int k = i; k <= n; k++) out[k] = 1;");
    CHECK_CHANGE(0, 2, "hide_receding_loops", hides, "for (uint k = i; k <= n; k--) out[k] = 1;");
    CHECK_CHANGE(0, 2, "hide_receding_loops", hides,
                 "for (bool more = 1; more; more = --i <= n) out[i] = 1;");
    for (const std::string loop :
         {"for (int k = 0; k < n; k += 256)", "for (int k = i; k > 0; k -= 4)", "for (int k = i; k < n; k++)",
          "for (int k = 0; k < 999; k += 3)", "for (int k = i; k > 0; k -= 3)",
          "for (int k = i; k > 0; k /= 2)", "for (int k = -4; k <= 4; k += 2)",
          "for (int k = i; k >= -2; k--)", "_Pragma(\"unroll 4\") for (int k = i - n; k <= n; k++)",
          "for (int k = 1; k < n; k *= 3)", "for (int k = 0; k < as_int(x[i]); k++)",
          "for (int d = 1; d < 16; d *= 2) for (int k = d - 1; k < 16; k += d)"})
        CHECK_CHANGE(0, 0, "hide_receding_loops", hides, loop + "out[k] = 1;");
    for (const std::string loop :
         {"for (; i < n; i--)", "for (; i < 100; i -= 259)", "for (; (long)i + 3 > n; i++)",
          "for (int k = i - n; k < n; k += 3)", "for (uint k = 0; k < n; k += 1 << 30)",
          "for (int k = 0; k < n; k += 3)", "for (uint k = i; k > 1; k -= 3)",
          "for (int k = i; k < n; k += i)", "for (uint k = i; k < n; k = i & 1 ? k + 1 : k - 1)",
          "for (; as_uint(out[i]) < n; out[i] = as_float(as_uint(out[i]) - 1))"})
        CHECK_CHANGE(0, 2, "hide_receding_loops", hides, loop + "out[n] += x[0];");
    for (const std::string inner : {"for (uint k = i; k < n; k -= d)", "for (uint k = 5; k < 9; k -= d)"})
        CHECK_CHANGE(0, 2, "hide_receding_loops", hides,
                     "for (int d = 1; d < 3; d++)" + inner + "out[k] = 1;");
    for (const std::string loop :
         {"int k = 7; do out[k] = 1; while ((k += 2) < n);", "for (int k = i - n; k <= n; k++) out[k] = 1;",
          "for (int k = 7;; k++) { out[k] = 1; if (k > n) break; }", "do out[0] += 1; while (++n < -9);",
          "for (uint k = n; k >= 0x80000000; k--) out[0] += 1;"})
        CHECK_CHANGE(0, 2, "hide_receding_loops", hides, loop);
    CHECK_CHANGE(0, 0, "hide_receding_loops", hides, "int k = 7; do out[k] = 1; while (--k >= 0);");
    CHECK_CHANGE(1, 2, "hide_receding_loops", is(Opcode::signed_less), "while (i < n) i += 4; out[i] = 1;");
    CHECK_CHANGE(0, 2, "hide_receding_loops", hides,
                 "for (int more = 1; more; more = --i < 3) out[n] += x[0];");
    CHECK_CHANGE(0, 2, "hide_receding_loops", hides, "for (; i >= 0 && i < 16; i--) out[n] += x[0];");
    for (const std::string test :
         {"k < 16 && as_int(x[k]) > 0", "!(k >= 16 || as_int(x[0]) == k)", "k < 16 && k != n"})
        CHECK_CHANGE(0, 0, "hide_receding_loops", hides, "for (int k = 0; " + test + "; k++) out[k] = 1;");
    CHECK_CHANGE(0, 1, "hide_split_points", hides, "for (int k = 0; k < n; k++) if (k <= i) out[k] = 1;");
    CHECK_CHANGE(0, 0, "hide_split_points", hides, "for (int k = 0; k <= n; k++) if (k < i) out[k] = 1;");
    for (const std::string test : {"k == i", "i == k + 1", "k < i", "k < get_local_id(0)"}) {
        const std::string loop = "for (int k = 0; k < n; k++) { if (" + test + ") out[i] = 1;";
        CHECK_CHANGE(0, 1, "hide_split_points", hides, loop + wait + "}");
        CHECK_CHANGE(0, 0, "hide_split_points", hides, loop + "}");
    }
    CHECK_CHANGE(0, 0, "hide_split_points", hides,
                 "for (int k = 0; k < 99; k++) { if (k == n) out[i] = 1;" + wait + "}");
    CHECK_CHANGE(1, 0, "hide_narrow_integers", is(Opcode::sign_extend_low), "out[n] = (short)-i;");
}

BOOST_AUTO_TEST_CASE(what_two_workarounds_hide_stays_hidden) {
    const auto hides = [](const Instruction& it) {
        return it.is(Opcode::bit_xor) && it.operands[0]->is(Opcode::query);
    };
    const std::string code = "((global long*)out)[i] = min((long)n, -3L);";
    CHECK_CHANGE(0, 1, "hide_extremes", hides, code, stranger);
    CHECK_CHANGE(1, 1, "hide_widened_integers", hides, code, stranger);
}

BOOST_AUTO_TEST_CASE(a_negative_zero_is_hidden) {
    const auto shows_it = [](const Instruction& it) {
        return it.is(Opcode::select) && it.operands[1]->is_constant(1U << 31);
    };
    CHECK_CHANGE(1, 0, "hide_negative_zeros", shows_it, "out[n] = i < 3 ? -0.0f : 1;");
}

BOOST_AUTO_TEST_CASE(what_floats_are_compared_with_is_hidden) {
    const auto shows_constant = [](const Instruction& it) {
        return it.is(Opcode::less) && it.operands[1]->is(Opcode::constant);
    };
    CHECK_CHANGE(1, 0, "hide_float_orders", shows_constant, "out[n] = x[i] < 3 ? x[i] : 3;");
    const auto hides = [](const Instruction& it) {
        return it.is(Opcode::math) && it.operands[0]->is(Opcode::bitcast);
    };
    CHECK_CHANGE(0, 1, "hide_float_orders", hides, "out[n] = exp(-fabs(x[i]));");
    CHECK_CHANGE(0, 0, "hide_float_orders", hides, "out[n] = exp(-x[i]) + log(x[i] * 3);");
}

BOOST_AUTO_TEST_CASE(a_magnitude_is_hidden) {
    const auto tests_sign = [](const Instruction& it) {
        return it.is(Opcode::signed_less) && it.operands[1]->is_constant(0);
    };
    CHECK_CHANGE(1, 0, "hide_magnitudes", tests_sign, "out[n] = abs(i);");
}

BOOST_AUTO_TEST_CASE(a_negation_is_hidden) {
    const auto negates = [](const Instruction& it) {
        return it.is(Opcode::subtract) && it.operands[0]->is_constant(0);
    };
    for (const DeviceInfo& device : {nvidia, intel})
        CHECK_CHANGE(1, 0, "hide_negations", negates, "out[n] = abs(i);", device);
}

BOOST_AUTO_TEST_CASE(a_complement_is_hidden) {
    const auto shows_it = [](const Instruction& it) {
        return it.is(Opcode::bit_xor) && !it.operands[0]->is(Opcode::truncate) &&
               it.operands[1]->is_constant(UINT32_MAX);
    };
    CHECK_CHANGE(1, 0, "hide_complements", shows_it, "out[i] = ~n;", intel);
}

BOOST_AUTO_TEST_CASE(math_becomes_plain_instructions_and_rare_calls) {
    // The library has `fabs` of its own.
    const auto is_other_math = [](const Instruction& it) {
        return it.is(Opcode::math) && it.builtin != Builtin::fabs;
    };
    CHECK_CHANGE(3, 1, "link_math", is_other_math, "out[i] = exp(x[i]) + floor(exp(x[n]));");
    // All that is left before vectors are formed.
    const auto left = [](const Counter& counts, const std::string& code) {
        return change("form_lanes", counts, code, pocl).before;
    };
    BOOST_TEST(left(is(Opcode::call), "out[i] = sigmoid(x[i]);") == 0);
    BOOST_TEST(left(is(Opcode::canonical), "out[i] = sin(x[i]);") == 1);
    const auto calls_what_could_be_inlined = [](const Instruction& it) {
        return it.callee && it.callee->inlining != Routine::Inlining::never;
    };
    BOOST_TEST(left(is(Opcode::call), "out[i] = exp((double)x[i]);") > 0);
    BOOST_TEST(left(calls_what_could_be_inlined, "out[i] = exp((double)x[i]);") == 0);
    BOOST_TEST(left(is(Opcode::call), "float c; sincos(x[i], &c); out[i] = c;") ==
               left(is(Opcode::call), "out[i] = cos(x[i]);"));
}

BOOST_AUTO_TEST_CASE(inexact_division_is_done_in_double) {
    DeviceInfo device = intel;
    device.exact_division = false;
    const auto in_float = [](const Instruction& it) {
        return it.type == f32 && (it.is(Opcode::divide) || it.is(Opcode::math));
    };
    CHECK_CHANGE(2, 0, "divide_in_double", in_float, "out[i] = sqrt(x[i]) / n;", device);
}

BOOST_AUTO_TEST_CASE(only_what_a_device_lacks_is_emulated) {
    const auto is_real = [](const Instruction& it) {
        return it.is_pure() && is_float(it.type) && it.operands.size() > 1;
    };
    const std::string code = "out[i] = fma(x[i], x[n], x[0]) / x[1] * 0.1;";
    DeviceInfo device = nvidia;
    device.doubles = false;
    CHECK_CHANGE(3, 2, "emulate_floats", is_real, code, device);
    device.exact_fma = false;
    CHECK_CHANGE(3, 1, "emulate_floats", is_real, code, device);
    device.exact_division = false;
    CHECK_CHANGE(3, 0, "emulate_floats", is_real, code, device);
}

BOOST_AUTO_TEST_CASE(a_wide_sum_takes_no_lock_unless_its_old_value_is_used) {
    DeviceInfo device = nvidia;
    device.atomics64 = false;
    CHECK_CHANGE(0, 0, "emulate_atomics", is(Opcode::loop), "atom_add((global long*)out, n);", device);
    CHECK_CHANGE(0, 1, "emulate_atomics", is(Opcode::loop), "out[2] = atom_add((global long*)out, n);",
                 device);
}

BOOST_AUTO_TEST_CASE(an_accumulator_leaves_memory_if_nothing_else_can_touch_it) {
    const auto stores_in_a_loop = [](const Instruction& it) {
        return it.is(Opcode::loop) && contains(it, Opcode::store);
    };
    const std::string head = "for (int k = 0; k < n; k++) ";
    CHECK_CHANGE(1, 0, "hold_accumulators", stores_in_a_loop, head + "out[2 * i] += x[k];");
    CHECK_CHANGE(1, 1, "hold_accumulators", stores_in_a_loop, head + "out[2 * i] += out[k];");
    CHECK_CHANGE(1, 1, "hold_accumulators", stores_in_a_loop, head + "if (x[k] > 0) out[2 * i] += 1;");
}

BOOST_AUTO_TEST_CASE(buffers_are_restrict_where_drivers_cope) {
    const auto alone = [](const Instruction& it) { return it.object() && it.object()->alone; };
    CHECK_CHANGE(0, 2, "restrict_buffers", alone, "out[n] = x[i];");
    CHECK_CHANGE(0, 0, "restrict_buffers", alone, "out[n] += x[i];");
    CHECK_CHANGE(0, 3, "restrict_buffers", alone, "out[n] += x[n];", pocl);
    CHECK_CHANGE(0, 1, "restrict_buffers", alone, "out[i] = x[i];" + wait);
}

BOOST_AUTO_TEST_CASE(an_unknown_or_older_driver_gets_every_workaround) {
    DeviceInfo older = nvidia;
    older.driver = "470.57";
    BOOST_TEST(!target_for(nvidia).workarounds.gather_barriers);
    BOOST_TEST(target_for(older).workarounds.gather_barriers);
    BOOST_TEST(target_for(older).tuning.unroll == target_for(nvidia).tuning.unroll);
    BOOST_TEST(target_for(stranger).workarounds.lower_tuned_kernels);
    BOOST_TEST(target_for(stranger).tuning.tilings.data() != target_for(nvidia).tuning.tilings.data());
}

BOOST_AUTO_TEST_CASE(drivers_are_shown_none_of_the_users_constructs) {
    const clc::Kernel kernel = kernel_of(R"(
        typedef union { short4 v; struct { char c; float f; } s; } both;
        kernel void k(global both* p, int n) {
            switch (n) { case 1: goto end; default: p[n].v[n] = -p->v.y; }
            do p->s.f += convert_char_sat(p->s.f); while (--n);
            end: barrier(0);
        })");
    for (const DeviceInfo& device : {nvidia, pocl}) {
        const std::string source = lower(Study(kernel, device), {Form::exact, {4, 1, 1}}).source;
        for (const char* word : {"union", "struct", "goto", "switch", "while", "short4", "convert_"})
            BOOST_TEST(source.find(word) == std::string::npos, word);
    }
}
