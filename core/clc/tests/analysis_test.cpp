#include "clc/kernel.hpp"

#include <lazycl/error.hpp>

#include <boost/test/unit_test.hpp>

namespace lazycl::clc {
namespace {

/// The parameters are out, in, n and m, and `i` is the work-item's id.
Kernel analysed(const std::string& body, const std::string& helpers = "") {
    const std::string head = "kernel void k(global int* out, global const int* in, int n, uint m)";
    return compile({.text = helpers + head + "{ int i = get_global_id(0); " + body + "}"}).kernels.back();
}

struct ExtentCase {
    const char* body;
    std::int64_t n;
    /// Of `out`, in elements, over 10 by 4 work-items with m = 4.
    std::int64_t low, high, overwritten;
};

// clang-format off
const ExtentCase extent_cases[] = {
    {"out[i] = 1;", 0, 0, 10, 10},
    {"out[i + n] = 1;", 5, 0, 15, 0},
    {"out[i - 1] = 1;", 0, -1, 9, 0},
    {"out[get_global_id(0) - 1] = 1;", 0, -1, 9, 0},
    {"out[9 - i] = 1;", 0, 0, 10, 10},
    {"out[2 * i] = 1;", 0, 0, 19, 1},
    {"out[i] += 1;", 0, 0, 10, 0},
    {"out[i] = 0; for (int k = 0; k < n; k++) out[i] += k;", 3, 0, 10, 10},
    {"out[i] = 0; out[i] += out[0];", 0, 0, 10, 0},
    {"int s = 0; for (int k = 0; k < n; ++k) s += in[k]; out[get_global_id(1) * n + i] = s;", 10, 0, 40, 40},
    {"out[get_global_id(1) * n + i] = 1;", 12, 0, 46, 10},
    {"out[i * m + get_global_id(1)] = 1;", 0, 0, 40, 40},
    {"for (int k = 0; k < n; k++) out[i * n + k] = 1;", 3, 0, 30, 30},
    {"for (int k = 0; k < n; k++) out[i * n + k] = 1;", -3, 0, 0, 0},
    {"for (int k = 0; k < n; k++) { out[k] = 1; if (in[k]) break; }", 30, 0, 0, 0},
    {"for (int k = 0; k < n; k++) { out[k] = 1; k += in[k]; }", 30, 0, 0, 0},
    {"for (uchar k = 0; k < n; k++) out[k] = 1;", 300, 0, 0, 0},
    {"if (i < n) out[i] = 1;", 7, 0, 7, 7},
    {"if (i < n) out[i] = 1;", 70, 0, 10, 10},
    {"if (i < n) out[i] = 1;", 0, 0, 0, 0},
    {"if (i >= n || get_global_id(1) >= m) return; out[i] = 1;", 7, 0, 7, 7},
    {"if (i > 0 && i < n - 1) out[i - 1] = out[i + 1];", 10, 0, 10, 0},
    {"if (i == 3) out[i + n] = 1;", 2, 0, 6, 0},
    {"if (i - 1 < m) out[i + 20] = 1;", 0, 0, 0, 0},
    {"if (in[i]) out[i] = 1;", 0, 0, 0, 0},
    {"if (in[i]) return; out[i] = 1;", 0, 0, 0, 0},
    {"if (n) { if (in[i]) return; } out[i] = 1;", 1, 0, 0, 0},
    {"while (in[n]) if (++n > 5) return; out[i] = 1;", 0, 0, 0, 0},
    {"in[i] ? out[i] = 1 : 0;", 0, 0, 0, 0},
    {"in[i] && (out[i] = 1);", 0, 0, 0, 0},
    {"switch (n) { case 1: out[i] = 1; }", 0, 0, 0, 0},
    {"if (in[i]) goto end; out[i] = 1; end:;", 0, 0, 0, 0},
    {"if (in[i]) i = 0; out[i + 50] = 1;", 0, 0, 0, 0},
    {"int* p = &i; *p = 0; out[i] = 1;", 0, 0, 0, 0},
    {"out[(uchar)(i + n)] = 1;", 250, 0, 0, 0},
    {"out[i * n * n] = 1;", 65536, 0, 0, 0},
    {"out += 2 * i; out[0] = 1; out++; *out = 2;", 0, 0, 20, 1},
    {"vstore3((int3)(1), i, out);", 0, 0, 30, 30},
    {"((global int4*)out)[i].y = 1;", 0, 0, 38, 0},
    {"int a = (uchar)n; out[a + n] = 1; int y = out[2 * a]; for (int k = 0; k < 999; k++) out[k] = y;", 300, 0, 999, 0},
    {"float x = peek((ulong)out); out[i] = x;", 0, 0, 10, 0},
    {"ulong a; *(global int**)&a = out; int x = *(global int*)a; out[i] = x;", 0, 0, 10, 0},
    {"put(out, at(i, n));", 2, 0, 12, 0},
};
// clang-format on

} // namespace

BOOST_AUTO_TEST_CASE(extent_is_what_certainly_happens) {
    const std::string helpers =
        "int at(int a, int b) { return a + b; } void put(global int* p, int i) { p[i] = 1; }"
        "float peek(ulong address) { return *(global int*)address; }";
    for (const ExtentCase& c : extent_cases) {
        BOOST_TEST_CONTEXT(c.body << " with n = " << c.n) {
            const std::uint64_t values[] = {0, 0, static_cast<std::uint32_t>(c.n), 4};
            const Extent found = extent(analysed(c.body, helpers), 0, {2, {10, 4, 1}}, values);
            BOOST_TEST(found.low == 4 * c.low);
            BOOST_TEST(found.high == 4 * c.high);
            BOOST_TEST(found.overwritten == 4U * c.overwritten);
        }
    }
}

BOOST_AUTO_TEST_CASE(extent_follows_offsets_and_groups) {
    const std::uint64_t values[4]{};
    const ForkSize fork{1, {12, 1, 1}, {4, 1, 1}, {100, 0, 0}};
    BOOST_TEST(extent(analysed("out[i] = 1;"), 0, fork, values).high == 4 * 112);
    BOOST_TEST(extent(analysed("out[i] = 1;"), 0, fork, values).overwritten == 0U);
    BOOST_TEST(extent(analysed("out[i - get_global_offset(0)] = 1;"), 0, fork, values).overwritten ==
               4U * 12);
    const Kernel leader = analysed("if (get_local_id(0) == 0) out[get_group_id(0)] = 1;");
    BOOST_TEST(extent(leader, 0, fork, values).overwritten == 4U * 3);
    BOOST_TEST(extent(analysed("out[i - get_local_id(0)] = 1;"), 0, fork, values).high == 0);
}

BOOST_AUTO_TEST_CASE(writes_are_found_through_helpers_and_structs) {
    const std::string helpers = "typedef struct { global int* to; global const int* from; } pair;"
                                "global int* next(pair* p) { return p->to + *p->from; }";
    BOOST_TEST(analysed("pair p = {out, in}; *next(&p) = 1;", helpers).parameters[0].written);
    BOOST_TEST(!analysed("pair p = {out, in}; n = *next(&p);", helpers).parameters[0].written);
    BOOST_TEST(analysed("atomic_inc(out);").parameters[0].written);
    BOOST_TEST(analysed("frexp(1.0f, out);").parameters[0].written);
    for (const char* body : {"ulong a; *(global int**)&a = out; *(global int*)a = 1;",
                             "ulong a = (ulong)out; **(global int**)&a = 1;",
                             "union { global int* p; ulong n; } u = {out}, v; v.n = u.n; *v.p = 1;"})
        BOOST_TEST(analysed(body).parameters[0].written, body);
    BOOST_TEST(!analysed("out[i] = *(global int*)in;").parameters[1].written);
    for (const char* body : {"*(global int*)in = 1;", "pair p = {(global int*)in, in}; *next(&p) = 1;",
                             "vstore2((int2)(1), 0, (global int*)in);", "*(global int*)(ulong)in = 1;",
                             "const int c = 1; *(int*)&c = 2;", "**(global int**)&in = 1;",
                             "union { global const int* a; global int* b; } u = {in}; *u.b = 1;"})
        BOOST_CHECK_THROW(analysed(body, helpers), CompileError);
}

BOOST_AUTO_TEST_CASE(own_ids_are_recognised) {
    const std::pair<const char*, int> cases[] = {
        {"out[i] = in[0];", 1},
        {"if (i < n) out[i] = 1; else *(out + i) = 2;", 1},
        {"out[get_global_id(1) * get_global_size(0) + i] = 1;", 2},
        {"out[(get_global_id(2) * get_global_size(1) + get_global_id(1)) * get_global_size(0) + i] = 1;", 3},
        {"out[get_global_id(1) * n + i] = 1;", 0},
        {"out[i] += 1;", 0},
        {"out[i + 1] = 1;", 0},
        {"out[(uchar)i] = 1;", 0},
        {"out[i] = 1; out[0] = 1;", 0},
    };
    for (const auto& [body, dimensions] : cases)
        BOOST_TEST(analysed(body).parameters[0].own_id_dimensions == dimensions, body);
}

BOOST_AUTO_TEST_CASE(every_way_to_see_an_address_makes_a_kernel_order_dependent) {
    const std::string helpers = R"(
        typedef struct { global int* p; ulong n; } pointer_first;
        typedef struct { ulong n; global int* p; } number_first;
        typedef union { global int* p; ulong n; } either;
        constant int one = 1;
        constant int* constant table[] = {&one};
        constant int* constant* constant tables[] = {table};
        constant ulong* constant bits = (constant ulong*)table;
        constant ulong* constant* constant further = &bits;
        void keep(void* at, global int* p) { *(global int**)at = p; }
        int total(global const int* p, global const int* end) { int s = 0; while (p != end) s += *p++; return s; }
    )";
    for (const char* body : {
             "ulong a; *(global int**)&a = out; *out = a;",
             "*out = *(ulong*)&in;",
             "ulong a; keep(&a, out); *out = a;",
             "local ulong a; *(global int* local*)&a = out; *out = a;",
             "*(global int* global*)out = out;",
             "either u = {out}; *out = u.n;",
             "struct { union { ulong n; global int* p; }; } s = {.p = out}; *out = s.n;",
             "pointer_first s = {out}; *(global pointer_first*)out = s;",
             "pointer_first s = {out}; ulong2 v; *(pointer_first*)&v = s; *out = v.x;",
             "pointer_first s = {out}; number_first t = *(number_first*)&s; *out = t.n;",
             "global int** p = &out; *out = **(ulong**)&p;",
             "*out = as_int2((ulong)out).x;",
             "*out = vload2(0, (int*)&in).x;",
             "*out = *bits;",
             "*out = **further;",
             "local int a; event_t e = async_work_group_copy(&a, in, 1, 0); *out = *(int*)&e;",
             "*out = in == (global int*)4096;",
             "*out = in - (global int*)0;",
             "*out = in == out;",
             "*out = in + 1 < out;",
         })
        BOOST_TEST(analysed(body, helpers).order_dependent, body);
    for (const char* body : {
             "pointer_first s = {out, 1}, t = s; *t.p = t.n;",
             "global int* p = out; **(global float**)&p = 1;",
             "*out = *(global const uchar*)in;",
             "union { float f; int n; } u = {1}; *out = u.n;",
             "*out = **table + ***tables;",
             "*out = in != 0 && out;",
             "*out = total(in, in + n) + total(out + 1, out + n);",
         })
        BOOST_TEST(!analysed(body, helpers).order_dependent, body);
    BOOST_CHECK_THROW(analysed("*out = as_ulong(in);"), CompileError);
}

BOOST_AUTO_TEST_CASE(kernels_are_classified) {
    for (const char* body : {"out[i] = in[i];", "if (i >= n) return; out[i] += twice(in[i]);",
                             "for (int k = 0; k < n; ++k) out[i] ^= in[i];"})
        BOOST_TEST(analysed(body, "int twice(int x) { return 2 * x; }").elementwise, body);
    for (const char* body : {"out[i] = in[0];", "out[i] = get_local_id(0);", "atomic_inc(out + i);",
                             "for (; i < n; i += get_global_size(0)) out[i] = 1;"})
        BOOST_TEST(!analysed(body).elementwise, body);

    for (const char* body : {"out[0] = atomic_inc(out + 1);", "atomic_xchg(out, i);", "out[i] = (ulong)in;",
                             "atomic_add(out, i); atomic_max(out + 1, i);"})
        BOOST_TEST(analysed(body).order_dependent, body);
    for (const char* body : {"atomic_add(out, i); atomic_dec(out);", "n ? atomic_inc(out) : atomic_dec(out);",
                             "local int top; atomic_max(&top, i); atomic_inc(out);", "out[i] = in + i - in;"})
        BOOST_TEST(!analysed(body).order_dependent, body);

    const Kernel plain = analysed("float a[10]; do { out[i] = a[n]; } while (0);");
    BOOST_TEST(
        (!plain.observes_group && !plain.loops && plain.private_bytes == 40 && plain.local_bytes == 0));
    const Kernel busy =
        analysed("local int a[8]; again: wait(); if (a[0]) goto again;", "void wait() { barrier(0); }");
    BOOST_TEST((busy.observes_group && busy.loops && busy.private_bytes == 0 && busy.local_bytes == 32));
}

} // namespace lazycl::clc
