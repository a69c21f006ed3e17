// docs/kernel-language.md lists what the tables hold.
#include "clc/tests/support.hpp"
#include "clc/tree/builtins.hpp"

#include <set>
#include <sstream>

using namespace lazycl;
using namespace lazycl::clc;

namespace {

constexpr const char* predefined_source =
#include "predefined.cl.inc"
#include "predefined_2_0.cl.inc"
    ;

/// The words in backquotes in the table rows of one section.
std::set<std::string> listed_under(const std::string& heading) {
    const std::string manual =
        base::read_file(std::getenv("LAZYCL_TESTDATA") + std::string("/../docs/kernel-language.md"));
    std::istringstream lines(manual.substr(manual.find("## " + heading) + 3));
    std::set<std::string> names;
    for (std::string line; std::getline(lines, line) && !line.starts_with("#");) {
        if (!line.starts_with("|")) continue;
        std::istringstream pieces(line);
        for (std::string quoted; std::getline(pieces, quoted, '`') && std::getline(pieces, quoted, '`');) {
            std::istringstream words(quoted);
            for (std::string word; words >> word;) names.insert(word);
        }
    }
    return names;
}

} // namespace

BOOST_AUTO_TEST_SUITE(manual)

BOOST_AUTO_TEST_CASE(lists_exactly_the_built_ins) {
    std::set<std::string> names;
    for (const BuiltinInfo& row : builtin_table())
        if (row.group != BuiltinGroup::vector_memory) names.emplace(row.name);
    BOOST_TEST(listed_under("Built-in functions") == names, boost::test_tools::per_element());
}

BOOST_AUTO_TEST_CASE(lists_exactly_the_predefined_macros) {
    std::set<std::string> names{"__FILE__", "__LINE__", "__COUNTER__", "__OPENCL_VERSION__",
                                "__OPENCL_C_VERSION__"};
    std::istringstream words(predefined_source);
    for (std::string word; words >> word;)
        if (word == "#define" && words >> word) names.insert(word.substr(0, word.find('(')));
    BOOST_TEST(listed_under("Predefined macros") == names, boost::test_tools::per_element());
}

BOOST_AUTO_TEST_SUITE_END()
