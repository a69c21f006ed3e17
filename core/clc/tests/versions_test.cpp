// The versions of the language, what a source can ask about them, and kernels that are refused one by one.
#include "clc/tests/support.hpp"
#include "clc/tests/tree_check.hpp"

#include <fmt/core.h>

using namespace lazycl;
using namespace lazycl::clc;

namespace {

bool holds_in_condition(const std::string& condition, const std::string& options = "") {
    return !compile({.text = "#if " + condition + "\nkernel void k() {}\n#endif", .options = options})
                .kernels.empty();
}

/// The kernels that run, then those that are refused.
std::string kernels_of(const Source& source) {
    const Module module = compile(source);
    if (!source.native) check_module(module);
    std::string names;
    for (const Kernel& kernel : module.kernels) names += kernel.name + " ";
    names += "|";
    for (const RefusedKernel& kernel : module.refused) names += " " + kernel.name;
    return names;
}

} // namespace

BOOST_AUTO_TEST_SUITE(versions)

BOOST_AUTO_TEST_CASE(a_version_test_takes_the_right_branch) {
    BOOST_TEST(holds_in_condition("__OPENCL_C_VERSION__ < CL_VERSION_2_0 && CL_VERSION_3_0 == 300"));
    BOOST_TEST(holds_in_condition("!defined CL_VERSION_2_0 && !defined __opencl_c_fp64"));
    BOOST_TEST(holds_in_condition("__OPENCL_C_VERSION__ == CL_VERSION_2_0", "-cl-std=CL2.0"));
    BOOST_TEST(holds_in_condition("__OPENCL_VERSION__ == 300 && defined CL_VERSION_3_0", "-cl-std=CL3.0"));
    BOOST_TEST(holds_in_condition("__OPENCL_C_VERSION__ == 120", "-cl-std=CL3.0 -cl-std=CL1.1"));
    BOOST_TEST(error_of({.text = "_Static_assert(CL_VERSION_2_0 == 200); enum { CL_VERSION_3_0 = 1 };"}) ==
               "");
}

BOOST_AUTO_TEST_CASE(the_constants_of_half_are_macros_only_from_2_0_on) {
    BOOST_TEST(holds_in_condition("!defined cl_khr_fp16 && !defined HALF_MAX"));
    BOOST_TEST(holds_in_condition("defined cl_khr_fp16 && HALF_MIN_EXP == -13", "-cl-std=CL2.0"));
    BOOST_TEST(error_of({.text = "constant float HALF_MAX = 1, M_PI_H = 2; typedef ushort half, half2;"}) ==
               "");
    std::string checks = R"(
        _Static_assert(as_ushort(HALF_MAX) == 0x7bff && HALF_MIN == 0x1p-14 && HALF_EPSILON == 0x1p-10);
        _Static_assert(HALF_DIG == 3 && HALF_MANT_DIG == 11 && HALF_RADIX == 2 && HALF_MAX_10_EXP == 4);
        _Static_assert(HALF_MAX_EXP == 16 && HALF_MIN_EXP == -13 && HALF_MIN_10_EXP == -4);)";
    for (const std::string name : {"M_E", "M_LOG2E", "M_LOG10E", "M_LN2", "M_LN10", "M_PI", "M_PI_2",
                                   "M_PI_4", "M_1_PI", "M_2_PI", "M_2_SQRTPI", "M_SQRT2", "M_SQRT1_2"})
        checks += fmt::format("_Static_assert(as_ushort({0}_H) == as_ushort((half){0}));", name);
    BOOST_TEST(error_of({.text = checks}) == "");
    BOOST_TEST(error_of({.text = checks, .options = "-cl-std=CL3.0"}) == "");
}

BOOST_AUTO_TEST_CASE(the_version_is_part_of_the_identity) {
    const auto identity = [](const char* options) {
        return compile({.text = "kernel void k() {}", .options = options}).identity;
    };
    BOOST_TEST(identity("-cl-std=CL1.2") == identity(""));
    BOOST_TEST(identity("-cl-std=CL2.0") != identity(""));
    BOOST_TEST(identity("-cl-std=CL2.0 -cl-std=CL3.0") == identity("-cl-std=CL3.0"));
}

BOOST_AUTO_TEST_CASE(a_condition_may_ask_what_there_is) {
    const ScratchFolder folder;
    folder.write("sub/a.h", "kernel void from_header() {}");
    const std::string path = "-I " + folder.path;
    BOOST_TEST(holds_in_condition("__has_include(<sub/a.h>) && !__has_include(\"b.h\")", path));
    BOOST_TEST(holds_in_condition("__has_include(NAME)", path + " -DNAME=<sub/a.h>"));
    BOOST_TEST(holds_in_condition("__has_attribute(__packed__) && !__has_attribute(vector_size)"));
    BOOST_TEST(holds_in_condition("!__has_builtin(__builtin_expect) && !__has_feature(blocks)"));
    BOOST_TEST(holds_in_condition("defined(__has_attribute) && __has_attribute(aligned)"));
    BOOST_TEST(holds_in_condition("!defined __has_builtin"));
    BOOST_TEST(holds_in_condition("defined __has_builtin", "-cl-std=CL2.0"));
    BOOST_TEST(holds_in_condition("__has_builtin(x) == 7", "-D__has_builtin(x)=7"));
    check_contains(error_of({.text = "#if __has_include(a)\n#endif"}), "takes \"FILE\" or <FILE>");

    const Module native = compile({.text = "#if __has_include(<sub/a.h>)\n#include <sub/a.h>\n#endif",
                                   .options = path,
                                   .native = true});
    BOOST_TEST(kernels_of({.text = native.source}) == "from_header |");
}

BOOST_AUTO_TEST_CASE(an_enum_is_as_wide_as_its_values_need) {
    BOOST_TEST(error_of({.text = R"(
        enum wide { SMALL = 1, MIDDLE = 0x80000000, BIG = 0xcbbb9d5dc1059ed8UL, NEXT, ALL = ~0UL };
        enum both { LOW = -1, HIGH = 1L << 40 };
        enum narrow { TOP = 0xffffffff };
        _Static_assert(sizeof(enum wide) == 8 && sizeof(SMALL) == 4 && sizeof(MIDDLE) == 8);
        _Static_assert(NEXT == 0xcbbb9d5dc1059ed9UL && BIG > 0 && ALL >> 63 == 1);
        _Static_assert((enum both)LOW < 0 && -HIGH < 0 && sizeof(enum both) == 8);
        _Static_assert(sizeof(enum narrow) == 4 && sizeof(TOP) == 4);)"}) == "");
    check_contains(error_of({.text = "enum { A = ~0UL, B };"}), "don't fit in 64 bits");
    check_contains(error_of({.text = "enum { A = -1, B = ~0UL };"}), "don't fit in 64 bits");
}

BOOST_AUTO_TEST_CASE(later_names_are_a_source_s_own_under_1_2) {
    BOOST_TEST(kernels_of({.text = R"(
        typedef float atomic_int, memory_order;
        __attribute__((overloadable)) long ctz(long x) { return x; }
        float work_group_reduce_add(float x) { return x; }
        _Static_assert(sizeof(ctz(1)) == 8 && sizeof(nan((ushort)0)) == 4);
        kernel void k(global atomic_int* generic, int memory_order_relaxed, int pipe) {
            int own, *to_global = &own;
            private int* same = to_global;
            *generic = work_group_reduce_add(*same);
        })"}) == "k |");
}

BOOST_AUTO_TEST_CASE(wrong_later_code_is_refused_with_its_cause) {
    constexpr std::pair<const char*, const char*> cases[] = {
        {"global int* g = any;", "points into generic memory, not global"},
        {"any = table;", "points into constant memory, not generic"},
        {"(local int*)p;", "points into global memory, not local"},
        {"generic int x;", "can't itself be generic"},
        {"*(int*)(const int*)in = 1;", "which is const"},
        {"int x; atomic_fetch_add(&x, 1);", "no form of 'atomic_fetch_add' takes (int*, int)"},
        {"atomic_fetch_or((global float*)p, 1);", "no form of 'atomic_fetch_or'"},
        {"atomic_load_explicit(p);", "takes 2 to 3 argument(s), but 1 came"},
        {"atomic_compare_exchange_strong(p, 1, 2);", "no form of"},
        {"work_group_reduce_add((int2)(1));", "no form of"},
        {"sub_group_shuffle(p, 1);", "no form of"},
        {"get_sub_group_id(1);", "takes 0 argument(s)"},
        {"sub_group_ballot(1);", "'sub_group_ballot' is refused"},
        {"read_pipe(1, p);", "pipes are not supported"},
        {"enqueue_kernel(1);", "enqueueing from a device"},
        {"int (^twice)(int);", "blocks are refused"},
        {"static global int calls;", "'calls' is refused"},
    };
    const std::string head = "(global int* p, global const int* in, constant int* table) { int* any = p;\n";
    for (const auto& [code, message] : cases)
        check_contains(error_of({.text = head + code + "}", .options = "-cl-std=CL2.0"}), message);
    check_contains(error_of({.text = "kernel void k(int* p) {}", .options = "-cl-std=CL2.0"}),
                   "must be global");
}

BOOST_AUTO_TEST_CASE(later_atomics_are_order_dependent_only_where_they_must_be) {
    const auto kernel_with = [](const std::string& body) {
        const Module module =
            compile({.text = "void add(atomic_float* p) { atomic_fetch_add(p, 1); }\n"
                             "(global atomic_float* f, global atomic_int* g, local atomic_int* l) {" +
                             body + "}",
                     .options = "-cl-std=CL3.0"});
        check_module(module);
        return module.kernels.at(0);
    };
    for (const char* body : {"atomic_fetch_add(g, 1); atomic_fetch_sub_explicit(g, 2, memory_order_relaxed);",
                             "atomic_fetch_max(f, 1);",
                             "atomic_store(l, 0); barrier(1); atomic_fetch_add(l, 1); barrier(1); "
                             "atomic_fetch_add(g, atomic_load(l));"})
        BOOST_TEST(!kernel_with(body).order_dependent, body);
    for (const char* body :
         {"atomic_store(g, get_global_id(0));", "atomic_fetch_add(l, 1); *g = atomic_load(l);",
          "atomic_fetch_add(g, 1); barrier(1); *f = atomic_load(g);", "*g = atomic_fetch_add(f, 1);",
          "for (int i = 0; i < 2; ++i) { atomic_fetch_add(l, 1); barrier(1); *g = atomic_load(l); }",
          "add(f); f[1] = 2;", "add((local atomic_float*)l);",
          "int e = 0; atomic_compare_exchange_weak(g, &e, 1);"})
        BOOST_TEST(kernel_with(body).order_dependent, body);
    for (const char* body :
         {"add(f);", "if (*g) (void)atomic_fetch_sub(f, 1);", "*g ? atomic_fetch_add(f, 1) : 0;"}) {
        const Kernel kernel = kernel_with(body);
        BOOST_TEST((kernel.sums_exactly && !kernel.order_dependent), body);
    }
}

BOOST_AUTO_TEST_CASE(a_module_says_whether_an_older_compiler_can_take_it) {
    const auto is_later = [](const std::string& before, const std::string& body, const char* options = "") {
        return compile({.text = before + "kernel void k(global half* p) {" + body + "}", .options = options})
            .has_later_language;
    };
    BOOST_TEST(!is_later("enum { A = 0xffffffff };", "vstore_half(vload_half(0, &p[1]), 0, p);"));
    BOOST_TEST(is_later("", "", "-cl-std=CL2.0"));
    BOOST_TEST(is_later("enum { A = 1L << 32 };", ""));
    BOOST_TEST(is_later("int counter;", ""));
    for (const char* body :
         {"p[0] = p[1];", "half unused;", "global half4* q;", "1.0h;", "HALF_DIG;", "vload2(0, p);"})
        BOOST_TEST(is_later("", body), body);
}

BOOST_AUTO_TEST_CASE(a_statement_expression_may_be_a_whole_statement) {
    BOOST_TEST(
        kernels_of({.text = "kernel void a(int i) { if (i) ({ int i = 1; ({ (i++); }); }); else return; }"
                            "kernel void b(int i) { i = ({ 1; }); }"
                            "kernel void c(int i) { ({ 1; }) + i; }"}) == "a | b c");
}

BOOST_AUTO_TEST_CASE(a_refusal_stops_only_the_kernels_that_need_it) {
    const std::string source = R"(
        int later(void);
        int counter = 0, table[2] = {1, 2};
        typedef struct holder { clk_event_t event; } held;
        float sqrt(queue_t q) { return 1; }
        int again(int n) { return n ? again(n - 1) : 0; }
        kernel void piped(read_only pipe int p) {}
        kernel void counts() { table[0]++; }
        kernel void holds() { held h; }
        kernel void tagged() { struct holder h; }
        kernel void hidden(global float* p) { *p = sqrt(2); }
        kernel void calls() { later(); }
        kernel void recurs() { again(1); }
        kernel void unlocks(global const int* p) { *(global int*)p = 1; }
        int later(void) { for (;;) { out: __asm__("nop"); goto out; } }
        kernel void plain(global int* p) { int counter = 1; out: *p = counter; })";
    BOOST_TEST(kernels_of({.text = source}) ==
               "plain | piped counts holds tagged hidden calls recurs unlocks");
    for (const RefusedKernel& kernel : compile({.text = source}).refused)
        if (kernel.name == "calls") check_contains(kernel.error, "<code>:15:43: error: '__asm__' is refused");
    check_contains(error_of({.text = source + "kernel void typo() { sqr(1); }"}), "unknown function 'sqr'");
    BOOST_TEST(kernels_of({.text = "kernel void a(vendor_t v) {} kernel void b() {}", .native = true}) ==
               "b | a");
}

BOOST_AUTO_TEST_SUITE_END()
