// The preprocessor, options, included files, encodings, messages and native modules.
#include "clc/tests/support.hpp"
#include "clc/tests/tree_check.hpp"
#include "clc/tree/tree.hpp"

#include <fmt/core.h>

using namespace lazycl;
using namespace lazycl::clc;

namespace {

/// The tokens that `text` becomes after `directives`. They stand in an attribute, which the parser skips.
std::string expansion(std::string_view directives, std::string_view text, std::string options = "") {
    const std::string program = fmt::format("{}\n__attribute__((unknown(\n{}\n))) int;", directives, text);
    const Module module = compile({"a.cl", program, std::move(options)});
    check_module(module);
    const std::size_t first = module.identity.find("unknown ( ") + 10;
    return module.identity.substr(first, module.identity.rfind(" ) ) ) int") - first);
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
    for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
        text.replace(at, from.size(), to);
    return text;
}

} // namespace

BOOST_AUTO_TEST_SUITE(source)

BOOST_AUTO_TEST_CASE(macros_expand_as_in_c99) {
    // clang-format off
    const char* const cases[][3] = {
        {"#define A B + A\n#define B A * 2", "A", "A * 2 + A"},
        {"#define F(x) [x]", "F F\n(1) F((a, b)) F() F(F(2))", "F [ 1 ] [ ( a , b ) ] [ ] [ [ 2 ] ]"},
        {"#define F (x) x", "F", "( x ) x"},
        {"#define F(a) a * G\n#define G(a) F(a)", "F(2)(9)", "2 * 9 * G"},
        {"#define ID(x) x\n#define SELF ID(SELF)", "ID(ID(SELF))", "SELF"},
        {"#define CALL(f) f(1)\n#define INC(x) x + 1", "CALL(INC)", "1 + 1"},
        {"#define S(x) #x\n#define T(x) S(x)\n#define N 4", R"(S(N) T(N) S( a  +b ) S("\n" '"') S())",
         R"("N" "4" "a +b" "\"\\n\" '\"'" "")"},
        {"#define P(a, b, c) a ## b ## c\n#define N 4\n#define xy 7", "P(N,,) P(,N,1) P(x,,y) P(,,) P(1.,e,3) P(<,<,=)",
         "4 N1 7 1.e3 <<="},
        {"#define P(a, b) z a ## b", "P(, y) P(p q, r s)", "z y z p qr s"},
        {"#define V(a, ...) a: __VA_ARGS__ #__VA_ARGS__", "V(1, 2, 3) V(1)", R"(1 : 2 , 3 "2, 3" 1 : "")"},
        {"#define L(f, rest...) g(f, ## rest)", "L(1) L(1, 2)", "g ( 1 ) g ( 1 , 2 )"},
        {"#define M -", "-M 0x1.8p-52 1e+3", "- - 0x1.8p-52 1e+3"},
        {"#define N 1\n#undef N\n#undef M_PI", "N M_PI", "N M_PI"},
        {"#define HERE __LINE__", "HERE __FILE__ __COUNTER__ __COUNTER__", "3 \"a.cl\" 0 1"},
        {"#line 40 \"b.cl\"", "__LINE__ __FILE__", "41 \"b.cl\""},
        {"%:define LONG sp\\\nlit /* two\nlines */ on\n#\n?\?=define T 1", "LONG T", "split on 1"},
        {"#define F(x) x", "F(\n#ifdef F\nyes\n#else\nno\n#endif\n)", "yes"},
        {"#if 0\n#bad don't\n#if 1/0\n#else\n#endif\n#elif 1\n#define R 2\n#elif 1/0\n#else\n#endif", "R", "2"},
    };
    // clang-format on
    for (const auto& [directives, text, expected] : cases)
        BOOST_TEST(expansion(directives, text) == expected);
}

BOOST_AUTO_TEST_CASE(conditions_count_in_64_bits) {
    for (const char* condition :
         {"defined N && defined(N) && !defined M", "HAS_N", "unknown == 0", "-1 > 0u", "1 << 40 > 0xffffffff",
          "-1 < 0xffffffff", "'a' == 97", "1 || 1 / 0", "(0 ? 1 / 0 : N) == 3", "~0 == -1 && -7 / 2 == -3",
          "__OPENCL_VERSION__ == CL_VERSION_1_2",
          "!defined __FAST_RELAXED_MATH__ && !defined __IMAGE_SUPPORT__"})
        BOOST_TEST(expansion("#define N 3\n#define HAS_N defined(N)",
                             fmt::format("#if {}\nyes\n#else\nno\n#endif", condition),
                             "-cl-fast-relaxed-math") == "yes",
                   condition);
}

BOOST_AUTO_TEST_CASE(wrong_directives_are_refused) {
    const char* const cases[][2] = {
        {"#error too  small", "#error too small"},
        {"#if 1", "has no #endif"},
        {"#endif", "#endif without #if"},
        {"#if 1\n#else\n#else\n#endif", "#else after #else"},
        {"#if 1 / 0\n#endif", "division by zero"},
        {"#if 1.5\n#endif", "expected an integer"},
        {"#if\n#endif", "ends too early"},
        {"#defien X", "unknown directive '#defien'"},
        {"#define 1", "expected a macro name"},
        {"#define F(a, a)", "two parameters named 'a'"},
        {"#define F(a) #b", "'#' must be followed"},
        {"#define F ## a", "'##' needs a token"},
        {"#define F(a) a ## +\nF(x)", "'x+', which is not one token"},
        {"#define F(a)\nF(1, 2)", "takes 1 argument(s), but 2 came"},
        {"#define F(a)\nF(1", "has no ')'"},
        {"#include \"absent.h\"", "can't find the included file 'absent.h'"},
        {"#include \"/\"", "can't find"},
        {"/* open", "never closed"},
    };
    for (const auto& [code, message] : cases) check_contains(error_of({.text = code}), message);
}

BOOST_AUTO_TEST_CASE(options_define_macros_or_are_refused_by_name) {
    BOOST_TEST(expansion("", "A B C D E F(2) G H",
                         R"(-DA -D B=2 -DC=1 -UC -D"D=a b" -DE=\"s\" -DF(x)=x+x -DG='c' -DH=)") ==
               "1 2 C a b \"s\" 2 + 2 'c'");
    const std::string code = "_Static_assert(sizeof(0.1) == 4, \"double\");";
    check_module(compile({.text = code, .options = "-cl-single-precision-constant"}));
    check_contains(error_of({.text = code, .options = "-w -Werror -cl-std=CL1.2 -cl-mad-enable"}), "double");
    check_contains(error_of({.options = "-cl-nv-verbose"}), "unknown option '-cl-nv-verbose'");
    check_contains(error_of({.options = "-cl-std=CLC++"}), "CL2.0 and CL3.0");
    check_contains(error_of({.options = "-D"}), "needs a value");
    check_contains(error_of({.options = "-I\"open"}), "never closed");
}

BOOST_AUTO_TEST_CASE(files_as_people_save_them_give_the_clean_program) {
    const std::string clean =
        "#define TWICE(x) \\\n  (2 * (x))\n(global int* out) { // note\n  out[0] = TWICE(__LINE__);\n}\n";
    const std::string variants[] = {
        "\xef\xbb\xbf" + clean,
        replaced(clean, "\n", "\r\n"),
        replaced(clean, "\n", "\r"),
        replaced(clean, "\\\n", "\\ \t\r\n"),
        replaced(clean, "note", "caf\xe9 \xff"),
        replaced(clean, "note", "caf\xc3\xa9 \xe2\x82\xac"),
        replaced(clean, "  ", "\xc2\xa0\t"),
        clean.substr(0, clean.size() - 1),
        clean + "// the end",
        replaced(clean, "(global", "_Pragma(\"OPENCL FP_CONTRACT ON\") (global"),
    };
    for (const std::string& text : variants)
        BOOST_TEST(compile({.text = text}).identity == compile({.text = clean}).identity);

    std::string wide;
    for (const char c : clean) wide += {c, '\0'};
    for (const bool native : {false, true})
        for (const std::string& text : {wide, "\xff\xfe" + wide, std::string("\xfe\xff\0", 3) + wide})
            check_contains(error_of({"wide.cl", text, "", native}), "wide.cl: error: the source is UTF-16");
}

BOOST_AUTO_TEST_CASE(messages_show_the_users_line_and_column) {
    BOOST_TEST(error_of({"big.cl", repeated("typedef int t;\r\n", 822) + "  } // here\r\n"}) ==
               "big.cl:823:3: error: stray '}': there is no '{' left to close\n  } // here\n  ^");
    BOOST_TEST(error_of({.text = "(int a) { b; }", .options = "-DX"}) ==
               "<code>:1:11: error: unknown name 'b'\n(int a) { b; }\n          ^");
    BOOST_TEST(error_of({.text = "() {\n\t/* \xe9 */ int a\n}"}) ==
               "<code>:2:15: error: expected ';'\n\t/* \xc3\xa9 */ int a\n\t             ^");
    check_contains(error_of({.text = "#define M \\\n b\n() {\n  M; }"}), "<code>:4:3:");
    BOOST_TEST(error_of({.text = "() {" + repeated("1;", 5000) + "b;" + repeated("1;", 5000) + "}"}).size() <
               1000u);
}

BOOST_AUTO_TEST_CASE(a_module_needs_no_files_and_keeps_their_places) {
    const auto compile_in_new_folder = [](bool native) {
        const ScratchFolder folder;
        folder.write("my inc/a.h", "\xef\xbb\xbf#pragma once\n#include \"sub/b.h\"\n\nint a() { return B; }");
        folder.write("my inc/sub/b.h", "#ifndef B\n#define B N\n#include \"../a.h\"\n#endif\n");
        const std::string code =
            "#define NAME <a.h>\n#include NAME\n#include \"a.h\"\n(global int* p) {\n *p = a(); }";
        return compile(
            {folder.path + "/k \"1\".cl", code, "-DN=2 -I \"" + folder.path + "/my inc\"", native});
    };
    for (const bool native : {false, true}) {
        const Module module = compile_in_new_folder(native);
        BOOST_TEST(module.identity == compile_in_new_folder(native).identity);
        BOOST_TEST(module.options == "");
        BOOST_TEST(std::count_if(module.includes.begin(), module.includes.end(),
                                 [](const auto& f) { return !f.text; }) == 1);

        const Module again = compile({.text = module.source});
        BOOST_TEST(again.includes.empty());
        const Program& program = *again.kernels.at(0).program;
        const Place helper = program.sources.place(program.functions.at(0)->location);
        const Place store = program.sources.place(program.functions.at(1)->body->statements.at(0)->location);
        BOOST_TEST((helper.file.ends_with("/my inc/a.h") && helper.line == 4));
        BOOST_TEST((store.file.ends_with("/k \"1\".cl") && store.line == 5));
    }
}

BOOST_AUTO_TEST_CASE(native_modules_leave_all_but_signatures_to_the_vendor) {
    const ScratchFolder folder;
    folder.write("vendor.h", "int only_for_the_vendor;");
    const std::string code = R"(#ifdef __VENDOR__
#include "vendor.h"
#else
#error for one vendor
#endif
#include <vendors_own.h>
typedef struct { half a; float b; } pair;
global atomic_int counter = ATOMIC_VAR_INIT(0);
__weird(3) float helper(image2d_t i) { return 1.0h; }
kernel void k(global pair* p, half4 h) { asm("mov.u32 %0, %%laneid;" : "=r"(x)); @ }
)";
    const Module module =
        compile({folder.path + "/k.cl", "\xef\xbb\xbf" + code, "-cl-nv-verbose -DN=1 -cl-std=CL2.0", true});
    const Kernel& kernel = module.kernels.at(0);
    BOOST_TEST((kernel.parameters.at(0).bytes == 8 && kernel.parameters.at(1).type == Type::f16));
    BOOST_TEST((!kernel.program && kernel.order_dependent));
    BOOST_TEST(module.options == "-cl-nv-verbose -cl-std=CL2.0");
    for (const char* part :
         {"#define N 1", "#ifdef __VENDOR__", "only_for_the_vendor", "<vendors_own.h>", "laneid"})
        check_contains(module.source, part);
    BOOST_TEST(module.source.find('\xef') == std::string::npos);
    check_contains(error_of({.text = "kernel void k(image2d_depth_t i) {}", .native = true}),
                   "images are not supported");
}

BOOST_AUTO_TEST_SUITE_END()
