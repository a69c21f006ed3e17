// What the parser and the checker accept, build and refuse.
#include "clc/tests/support.hpp"
#include "clc/tests/tree_check.hpp"
#include "clc/tree/tree.hpp"

#include <cfenv>

using namespace lazycl;
using namespace lazycl::clc;

namespace {

constexpr const char* constants_source =
#include "constants.cl.inc"
    ;
constexpr const char* typing_source =
#include "typing.cl.inc"
    ;

/// Code that is refused, and a part of the message.
using Refusal = std::pair<const char*, const char*>;

// clang-format off
constexpr Refusal refused_programs[] = {
    {"_Static_assert(1 == 2, \"no\");", "static assertion failed: no"},
    {"typedef int t; typedef uint t;", "'t' is already declared"},
    {"int f(int n) { return f(n); }", "recursion is not allowed"},
    {"void g(); void f() { g(); } void g() { f(); }", "recursion is not allowed"},
    {"void g(); void f() { g(); }", "'g' is declared but never defined"},
    {"void f() {} void f() {}", "'f' is already defined"},
    {"void f(int); void f(float x) {}", "declared before with another type"},
    {"int f() { return; }", "must return a value"},
    {"void f() { local int x; }", "only a kernel"},
    {"void f(int, ...);", "variadic"},
    {"void (*f)(void);", "function pointers"},
    {"int counter;", "must be constant"},
    {"constant int x;", "needs an initializer"},
    {"constant float x = exp(1.f);", "must be a constant expression"},
    {"extern constant int x; int f() { return x; }", "never defined"},
    {"struct s { int a : 3; };", "bit-fields"},
    {"struct s { int a; union { int a; }; };", "two members named 'a'"},
    {"struct s { struct s inner; };", "incomplete type 'struct s'"},
    {"struct s { int a; }; union s* f();", "another kind of type"},
    {"kernel int k() { return 0; }", "must return void"},
    {"kernel void k(int* p) {}", "must be global, constant or local"},
    {"kernel void k(global int* global* p) {}", "pointers inside data"},
    {"kernel void k(bool b) {}", "parameter 'b'"},
    {"kernel void k(global float x) {}", "Is a '*' missing?"},
    {"kernel void k() {", "this '{' is never closed"},
    {"kernel void k(image2d_depth_t i) {}", "'image2d_depth_t' is refused: depth"},
    {"void f(read_only global int* p) {}", "only an image can be read_only"},
    {"void f(read_only write_only image2d_t i) {}", "can't be both read_only and write_only"},
    {"void f(image2d_t i) { image2d_t j = i; }", "only a parameter can be an image"},
    {"struct s { image2d_t i; };", "only a parameter can be an image"},
    {"void f(image2d_t i[2]) {}", "only a parameter can be an image"},
    {"image2d_t f(void);", "only a parameter can be an image"},
    {"void f(image2d_t i, image2d_t j) { i = j; }", "an image can only be passed to a function"},
    {"void f(image2d_t i, image2d_t j, int n) { f(n ? i : j, j, n); }", "can't convert 'read_only image2d_t'"},
    {"ulong f(image2d_t i) { return (ulong)i; }", "an image can only be passed to a function"},
    {"void f(image2d_t i) { global void* p = i; }", "can't convert 'read_only image2d_t'"},
    {"void f(image2d_t i) {} void g(void) { f(0); }", "to 'read_only image2d_t'"},
    {"void f(image2d_t i) {} void g(write_only image2d_t i) { f(i); }", "can't convert 'write_only image2d_t'"},
    {"void f(image2d_t i) { write_imagef(i, 0, 0); }", "can't write to a 'read_only image2d_t'"},
    {"void f(write_only image2d_t i) { read_imagef(i, 0); }", "can't read a 'write_only image2d_t'"},
    {"void f(read_write image2d_t i) { read_imagef(i, 0, 0); }", "is read without a sampler"},
    {"void f(image2d_t i) { read_imagef(i, (float2)0); }", "no form of 'read_imagef' takes"},
    {"void f(image3d_t i) { read_imagef(i, 0, (int2)0); }", "no form of 'read_imagef' takes"},
    {"void f(image1d_t i) { get_image_height(i); }", "no form of 'get_image_height' takes"},
    {"void f(sampler_t s) { s = 0; }", "can't assign"},
    {"kernel void k(global atomic_int* p) {}", "'atomic_int' is refused: it is OpenCL C 2.0"},
    {"typedef int v __attribute__((vector_size(16)));", "'vector_size' is not supported"},
};

constexpr Refusal refused_statements[] = {
    {"y = 1;", "unknown name 'y'"},
    {"flaot y;", "unknown type 'flaot'"},
    {"sqr(2);", "unknown function 'sqr'"},
    {"int i;", "'i' is already declared"},
    {"i = 08;", "'08' is not a valid number"},
    {"i = 0x1.8;", "not a valid number"},
    {"i = 99999999999999999999;", "doesn't fit in 64 bits"},
    {"i = '\\x100';", "escape sequence"},
    {"i = 'a;", "this quote is never closed"},
    {"i = 1 \xe2\x88\x92 2;", "stray '\xe2\x88\x92'"},
    {"1 = i;", "names no object"},
    {"in[0] = 1;", "can't assign to a 'global const float'"},
    {"v.xx = 1;", "repeats a lane"},
    {"v.xyz.w;", "'float3' has no component 'w'"},
    {"v.xyzwx;", "has no component"},
    {"&v.x;", "vector's component"},
    {"int4 w = v;", "Use convert_int4()"},
    {"(int4)v;", "can't convert 'float4' to 'int4'"},
    {"(float4)(1, 2, 3);", "has 4 lanes, but 3 came"},
    {"v + v.xy;", "'+' can't be applied to 'float4' and 'float2'"},
    {"v * (double)i;", "can't be applied"},
    {"v % 2;", "can't be applied"},
    {"i << (int2)(1);", "can't be applied"},
    {"if (v > 0) {}", "Use any() or all()"},
    {"(char4)(1) ? v : v;", "can't choose between"},
    {"local float* q = p;", "points into global memory, not local"},
    {"i = p;", "can't convert 'global float*' to 'int'"},
    {"p[0.5f];", "must be an integer"},
    {"int a[i];", "must be an integer constant"},
    {"int a[2] = {1, 2, 3};", "too many initializers"},
    {"int a[2] = {[2] = 1};", "must be from 0 to 1"},
    {"char s[2] = \"abc\";", "doesn't fit"},
    {"local int x = 0;", "can't have an initializer"},
    {"break;", "not inside a loop or switch"},
    {"switch (i) { case 1: case 2 - 1:; }", "already has this case"},
    {"goto out;", "no label 'out'"},
    {"a: a:;", "two labels"},
    {"sqrt(1, 2);", "takes 1 argument(s), but 2 came"},
    {"abs(1.5f);", "no form of 'abs' takes (float)"},
    {"fmax(v, v.xy);", "no form of 'fmax' takes (float4, float2)"},
    {"dot((float8)(1), (float8)(1));", "no form of 'dot'"},
    {"atomic_add(p, 1);", "no form of 'atomic_add'"},
    {"atomic_inc(&i);", "no form of 'atomic_inc'"},
    {"vstore4(v, 0, in);", "can't store through"},
    {"as_int(v);", "no form of 'as_int'"},
    {"convert_float_sat(i);", "unknown function"},
    {"printf(p);", "string literal"},
    {"(half4)(1) + v;", "can't be applied"},
    {"(half2)(1) * v.x;", "can't be applied"},
    {"work_group_reduce_add(i);", "OpenCL C 2.0"},
    {"__asm__(\"nop\");", "math = native"},
    {"__TIME__;", "'__TIME__' is refused"},
};
// clang-format on

} // namespace

BOOST_AUTO_TEST_SUITE(language)

BOOST_AUTO_TEST_CASE(constants_and_types_are_as_stated) {
    check_module(compile({"constants.cl", std::string(constants_source) + "kernel void k() {}"}));
    const Module typing = compile({"typing.cl", typing_source});
    BOOST_TEST(typing.kernels.size() == 3u);
    check_module(typing);
}

BOOST_AUTO_TEST_CASE(constants_ignore_the_rounding_mode) {
    for (const int mode : {FE_UPWARD, FE_DOWNWARD}) {
        std::fesetround(mode);
        const std::string error = error_of({"constants.cl", constants_source});
        const int mode_after = std::fegetround();
        std::fesetround(FE_TONEAREST);
        BOOST_TEST(error == "");
        BOOST_TEST(mode_after == mode);
    }
}

BOOST_AUTO_TEST_CASE(wrong_code_is_refused_with_its_cause) {
    for (const auto& [code, message] : refused_programs) check_contains(error_of({.text = code}), message);
    const std::string head = "(global float* p, global const float* in, int i, float4 v) {\n";
    for (const auto& [code, message] : refused_statements) {
        const std::string error = error_of({.text = head + code + "\n}"});
        check_contains(error, message);
        check_contains(error, "<code>:2:");
    }
}

BOOST_AUTO_TEST_CASE(signatures_are_described) {
    const Module module = compile({.text = R"(
        typedef struct { int a; float b[2]; } item;
        __attribute__((reqd_work_group_size(8, 4, 1)))
        kernel void k(global const float3* in, global item out[], local short* scratch, constant half* table, ulong2 n) {})"});
    const Kernel& kernel = module.kernels.at(0);
    BOOST_TEST((kernel.required_local == std::array<std::size_t, 3>{8, 4, 1}));
    using enum Parameter::Kind;
    const Parameter expected[] = {
        {"in", "global const float3*", input, Type::f32, 3, 16},
        {"out", "global struct item*", output, Type::bytes, 1, 12},
        {"scratch", "local short*", local, Type::i16, 1, 2},
        {"table", "constant half*", input, Type::f16, 1, 2, true},
        {"n", "ulong2", value, Type::u64, 2, 16},
    };
    const auto fields = [](const Parameter& p) {
        return std::tie(p.name, p.spelling, p.kind, p.type, p.lanes, p.bytes, p.constant_space);
    };
    BOOST_REQUIRE(kernel.parameters.size() == std::size(expected));
    for (std::size_t i = 0; i < std::size(expected); ++i)
        BOOST_CHECK_MESSAGE(fields(kernel.parameters[i]) == fields(expected[i]), expected[i].name);
}

BOOST_AUTO_TEST_CASE(the_tree_keeps_hints_marks_and_spelt_out_names) {
    const Module module = compile({.text = R"((global half* p, float3 v) {
        int kept = 1, changed, pointed;
        changed++;
        frexp(v.x, &pointed);
        vstorea_half3_rtp(v, 0, p);
        convert_uchar_sat(kept);
        #pragma unroll 2 * 2
        while (changed) {}
    })"});
    const Function& function = *module.kernels.at(0).function;
    BOOST_TEST(function.name == "lazycl_kernel");
    const auto& variables = function.body->variables;
    BOOST_TEST((!variables.at(0)->assigned && variables.at(1)->assigned && !variables.at(1)->address_taken));
    BOOST_TEST(variables.at(2)->address_taken);
    const auto& statements = function.body->statements;
    const Expr& store = *statements.at(5)->value;
    BOOST_TEST(
        (store.builtin == Builtin::vstore_half && store.width == 3 && store.aligned && store.has_effects));
    BOOST_TEST((store.rounding == Rounding::up));
    BOOST_TEST(statements.at(6)->value->saturate);
    BOOST_TEST((statements.at(7)->unroll == 4u));
}

BOOST_AUTO_TEST_SUITE_END()
