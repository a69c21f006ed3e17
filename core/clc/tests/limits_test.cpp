// Large programs compile and larger ones are refused, whatever the caller's stack.
#include "clc/limits.hpp"
#include "clc/tests/support.hpp"
#include "tests/support.hpp"

#include <fmt/core.h>

using namespace lazycl;
using namespace lazycl::clc;

namespace {

std::string error_on_small_stack(const std::string& text) {
    return test::on_small_stack([&] { return error_of(Source{.text = text}); });
}

/// `count` lines of `pattern`, in which {0} is the line's number from 1 and {1} the one before.
std::string chain(std::string_view pattern, std::size_t count) {
    std::string text;
    for (std::size_t i = 1; i <= count; ++i) text += fmt::format(fmt::runtime(pattern), i, i - 1) + "\n";
    return text;
}

std::string nested(std::string_view open, std::string_view middle, std::string_view close,
                   std::size_t count) {
    return repeated(open, count) + std::string(middle) + repeated(close, count);
}

} // namespace

BOOST_AUTO_TEST_SUITE(size_limits)

BOOST_AUTO_TEST_CASE(deep_code_compiles_up_to_the_limit) {
    const char* const shapes[][3] = {
        {"", "x", " + x"},
        {"(", "x", ")"},
        {"if (x) x++; else ", "x++", ""},
        {"x ? 1 : ", "x", ""},
        {"x = ", "x", ""},
        {"~", "x", ""},
        {"abs(", "x", ")"},
        {"{", "", "}"},
        {"p[", "x", "]"},
        {"sizeof ", "x", ""},
        {"while (x) ", "x--", ""},
        {"(int){", "x", "}"},
    };
    for (const auto& [open, middle, close] : shapes) {
        const auto kernel = [](const std::string& body) { return "(global int* p, uint x) {" + body + ";}"; };
        BOOST_TEST(error_on_small_stack(kernel(nested(open, middle, close, 2000))) == "");
        check_contains(error_on_small_stack(kernel(nested(open, middle, close, limits::tree_depth + 1))),
                       "limit of 10000");
    }
    BOOST_TEST(error_on_small_stack("(global int* p, int x) { *p = " + nested("", "x", "+x", 9900) + ";}") ==
               "");
    BOOST_TEST(error_on_small_stack("(int x) { switch (x) {" + chain("case {0}:", 20000) + ";} }") == "");
}

BOOST_AUTO_TEST_CASE(each_limit_has_its_message) {
    const std::size_t deep = limits::nesting + 1;
    const std::pair<std::string, const char*> cases[] = {
        {std::string(limits::source_bytes + 1, ' '), "limit of 16 MiB"},
        {"#define F(x) x\n" + nested("F(", "1", ")", deep), "macro calls nest deeper"},
        {"#if " + nested("(", "1", ")", deep), "this condition nests deeper"},
        {"typedef int " + repeated("*", deep) + "p;", "this type nests deeper"},
        {"typedef int t0;" + chain("typedef struct {{ t{1} m; }} t{0};", deep), "this type nests deeper"},
        {repeated("struct {", 2 * limits::tree_depth), "limit of 10000"},
        {"void f0() {}" + chain("void f{0}() {{ f{1}(); }}", 4000), "what it calls nest deeper"},
        {"struct s {" + chain("int m{0};", limits::members + 1) + "};", "more members"},
        {"typedef int big[1L << 40][1L << 40];", "limit of 256 MiB"},
        {"constant char big[100000000] = {1};", "limit of 64 MiB"},
    };
    for (const auto& [code, message] : cases) check_contains(error_on_small_stack(code), message);
}

BOOST_AUTO_TEST_CASE(macro_bombs_are_refused) {
    const std::string wide = repeated(" x", 100);
    check_contains(error_on_small_stack("#define F(x)" + wide + "\n" + nested("F(", "1", ")", 9)),
                   "macro expansion passes");
    check_contains(
        error_on_small_stack("#define P(x) x##x\n#define F(x) P(x)\n" + nested("F(", "a", ")", 60)),
        "limit of 64 MiB");
    check_contains(error_on_small_stack("#define M0" + repeated(" ;", 1000) + "\n" +
                                        chain("#define M{0} M{1} M{1}", 60) + "M60"),
                   "more tokens than the limit");
}

BOOST_AUTO_TEST_CASE(include_cycles_and_bombs_are_refused) {
    const ScratchFolder folder;
    folder.write("a.h", "#include \"b.h\"\n");
    folder.write("b.h", "#include \"a.h\"\n");
    for (int i = 0; i < 40; ++i)
        folder.write(fmt::format("{}.h", i), repeated(fmt::format("#include \"{}.h\"\n", i + 1), 2));
    folder.write("40.h", "");
    check_contains(error_of({folder.path + "/k.cl", "#include \"a.h\""}), "include itself?");
    check_contains(error_of({folder.path + "/k.cl", "#include \"0.h\""}), "included more often");
}

BOOST_AUTO_TEST_SUITE_END()
