// atomic_add_exact in the front end, and what is said of the kernels that could have used it.
#include "clc/analysis/exact_sums.hpp"
#include "clc/tests/support.hpp"

namespace lazycl::clc {
namespace {

/// The body is line 2.
Source summing(const std::string& body, const std::string& before = "", bool native = false) {
    return {
        "sums.cl",
        before +
            " kernel void k(global float* a, global double* b, global const float* x, local float* l) {\n" +
            body + "}",
        "", native};
}

} // namespace

BOOST_AUTO_TEST_SUITE(exact_sums)

BOOST_AUTO_TEST_CASE(the_buffers_are_found_and_the_order_does_not_matter) {
    const Kernel kernel = compile(summing("add(a + 1, x[0]); atomic_add_exact(b, 1); l[0] = a + 1 - a;",
                                          "void add(global float* p, double v) { atomic_add_exact(p, v); }"))
                              .kernels[0];
    BOOST_TEST((kernel.parameters[0].summed == Type::f32 && kernel.parameters[1].summed == Type::f64));
    BOOST_TEST((!kernel.parameters[2].summed && !kernel.order_dependent));
}

BOOST_AUTO_TEST_CASE(the_addends_are_counted_unless_they_are_in_a_loop) {
    const auto most = [](const std::string& body) {
        const std::string twice =
            "int twice(global float* p) { atomic_add_exact(p, 1); atomic_add_exact(p, 1); }";
        return most_exact_adds(compile(summing(body, twice)).kernels[0]);
    };
    BOOST_TEST(
        (most("for (; *l < 9; ++*l) {} do twice(a); while (0); twice(a); atomic_add_exact(b, 1);") == 5U));
    for (const char* body : {"while (*l) twice(a);", "while (twice(a)) {}", "for (;; twice(a)) {}",
                             "again: twice(a); if (*l) goto again;"})
        BOOST_TEST(!most(body), body);
}

BOOST_AUTO_TEST_CASE(pointers_may_travel_together_in_a_struct) {
    const std::string job = "typedef struct { global float* sums; global const float* terms; } Job;"
                            "void add(Job* job) { atomic_add_exact(job->sums, job->terms[0]); }";
    BOOST_TEST(error_of(summing("Job job = {a, x}; add(&job);", job)) == "");
    check_contains(error_of(summing("Job job = {a, a}; add(&job);", job)), "this may access 'a'");
}

BOOST_AUTO_TEST_CASE(any_other_access_is_refused) {
    for (const std::string other :
         {"b[0] = a[1];", "a[1] = 0;", "a[1] += 1;", "vload2(0, a);", "vstore_half(1, 0, (global half*)a);",
          "atomic_xchg(a, 1);", "atomic_inc((global int*)a);", "fract(x[0], a);",
          "b[0] = *(x[0] > 0 ? a : x);", "async_work_group_copy(l, a, 1, 0);",
          "atomic_add_exact((global double*)a, 1);", "b[0] = *(global float*)(ulong)a;",
          "b[0] = ((global float4*)a)->y;", "global float* p = a; b[0] = **(global const float**)&p;"}) {
        const std::string error = error_of(summing("atomic_add_exact(a, 1);\n" + other));
        check_contains(error, "sums.cl:3:");
        check_contains(error, "this may access 'a', which takes atomic_add_exact of float at sums.cl:2.");
    }
}

BOOST_AUTO_TEST_CASE(wrong_uses_are_refused) {
    check_contains(error_of(summing("atomic_add_exact(l, 1);")), "only into 'global' memory");
    check_contains(error_of(summing("atomic_add_exact(x, 1);")), "can't store through");
    check_contains(error_of(summing("atomic_add_exact((global int*)a, 1);")),
                   "no form of 'atomic_add_exact'");
    check_contains(error_of(summing("float old = atomic_add_exact(a, 1);")), "void");
    check_contains(error_of(summing("ADD(a);", "#define ADD(p) atomic_add_exact(p, 1)\n", true)),
                   "only for strict calls");
}

BOOST_AUTO_TEST_CASE(a_source_may_have_its_own) {
    for (const std::string own : {"void atomic_add_exact(global float* p, float v) { *p += v; }",
                                  "float __attribute__((overloadable)) atomic_add_exact(global float* p, "
                                  "float v) { return *p += v; }",
                                  "#define atomic_add_exact(p, v) *p += v\n"}) {
        BOOST_TEST(!compile(summing("atomic_add_exact(a, 1.5);", own)).kernels[0].sums_exactly, own);
        for (const std::string& before : {own, "#ifdef SOME_VENDOR\n" + own + "\n#endif\n"})
            BOOST_TEST(error_of(summing("atomic_add_exact(a, 1.5);", before, true)) == "", before);
    }
    for (const bool native : {false, true})
        BOOST_TEST(error_of(summing("int atomic_add_exact = 1; *a = atomic_add_exact;", "", native)) == "");
}

BOOST_AUTO_TEST_CASE(an_order_dependent_kernel_says_where_and_why) {
    const auto why = [](const std::string& body) {
        return compile(summing("global int* p = (global int*)a;\n" + body)).kernels[0].order_dependence;
    };
    check_contains(why("b[0] = atomic_inc(p);"), "sums.cl:3: the value that atomic_inc returns is used");
    check_contains(why("atomic_inc(p);\natomic_max(p, 1);"),
                   "sums.cl:4: atomic_max is a second kind of atomic on 'a'");
    check_contains(why("b[0] = (ulong)x;"), "sums.cl:3: this mixes addresses and numbers");
    check_contains(why("b[0] = a == x;"), "sums.cl:3: this relates pointers into two objects");
    const std::string loop =
        why("int old = atomic_add(p, 0), seen;\n"
            "while ((seen = atomic_cmpxchg(p, old, as_int(as_float(old) + *x))) != old) old = seen;");
    check_contains(loop, "sums.cl:4: atomic_cmpxchg");
    check_contains(loop, "call atomic_add_exact");
    BOOST_TEST(why("atomic_inc(p);") == "");
}

BOOST_AUTO_TEST_SUITE_END()

} // namespace lazycl::clc
