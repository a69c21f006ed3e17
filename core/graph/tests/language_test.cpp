#include "tests/support.hpp"

#include <lazycl/language.hpp>

#include <algorithm>

using namespace lazycl;
using namespace lazycl::test;

BOOST_AUTO_TEST_SUITE(host_languages)

Blob failing(const Runtime& lz, const std::string& why) {
    return lz.apply([why](const std::vector<Blob>&) -> Blob { throw std::runtime_error{why}; }, {});
}

Blob text_blob(const Runtime& lz, std::string_view text) { return lz.wrap(std::span{text}); }

BOOST_AUTO_TEST_CASE(a_user_adds_a_language) {
    const auto runs = std::make_shared<int>(0);
    const auto repeat = [runs](const HostCall& call) {
        ++*runs;
        const auto times = static_cast<std::size_t>(call.inputs[1].blob.at<std::int64_t>(0));
        return HostResult{concat(std::vector(times, call.inputs[0].blob)), call.text != "unsure"};
    };
    const auto check = [](std::string_view text) {
        if (text == "bad") throw CompileError{"bad text"};
    };
    add_language({.name = "repeat", .run = repeat, .check = check, .uses_network = true});
    for (const char* name : {"concat", "op", "opencl1.2", "repeat", "try"}) {
        const auto names = languages();
        BOOST_TEST(std::count(names.begin(), names.end(), name) == 1);
        check_throws<ArgumentError>([&] { add_language({name, repeat}); }, {"already"});
    }
    check_throws<ArgumentError>([&] { add_language({"../x", repeat}); }, {"can't name"});

    const Runtime lz;
    const auto x = add(lz, lz.wrap(counting(2)), 1);
    const auto twice = lz.call("repeat:", {x, 2});
    const auto equal = lz.call("repeat:", {x, 2});
    const auto thrice = lz.call("repeat:unsure", {x, 3});
    BOOST_TEST(*runs == 0);
    check_equal<int>(twice, {1, 2, 1, 2});
    BOOST_TEST(equal.evaluated());
    BOOST_TEST(*runs == 1);
    BOOST_TEST(twice.reproducible());
    BOOST_TEST(!thrice.slice(0, 1).reproducible());
    BOOST_TEST(thrice.slice(0, 1).why_not_reproducible().starts_with("call to 'repeat:'"));
    BOOST_TEST(thrice.size() == 6U);

    check_throws<CompileError>([&] { (void)lz.call("repeat:bad", {x, 1}); }, {"bad text"});
    check_throws<ArgumentError>(
        [&] {
            (void)lz.call("repeat:", {.allow_network = false}, {x, 1});
        },
        {"network"});
    check_throws<ArgumentError>(
        [&] {
            lz.eval({lz.call(text_blob(lz, "repeat:"), {.allow_network = false}, {x, 1})});
        },
        {"network"});
    check_throws<CompileError>([&] { (void)lz.call("cobol:x"); }, {"'cobol'", "opencl1.2"});
    check_throws<CompileError>([&] { (void)lz.call("(global int* a) { a[0] = 1 ? 2 : 3; }"); },
                               {"must start with its language"});
}

BOOST_AUTO_TEST_CASE(checks_wait_for_a_host_call) {
    const Runtime lz;
    const auto unknown = [&](auto values) {
        return lz.apply([=](const std::vector<Blob>&) { return lz.wrap(values); }, {});
    };
    const auto increment = [&](const Blob& x) {
        return lz.call("opencl1.2:(global int* x) { x[get_global_id(0)]++; }", {.global = 3}, {x});
    };
    const auto good = increment(increment(unknown(counting(4))));
    const auto too_short = increment(unknown(counting(2)));
    const auto mistyped = increment(unknown(std::vector{1.F, 2.F, 3.F}));
    BOOST_TEST(good.size() == 4U);
    check_equal<int>(good, {2, 3, 4, 3});
    check_throws<ArgumentError>([&] { lz.eval({too_short}); }, {"element 2", "'x'"});
    check_throws<ArgumentError>([&] { lz.eval({mistyped}); }, {"holds float"});
}

BOOST_AUTO_TEST_CASE(try_gives_its_first_argument_that_evaluates) {
    const Runtime lz;
    const auto good = add(lz, lz.wrap(counting(2)), 5);
    const auto unneeded = add(lz, good, 1);
    const auto inner = lz.call("try:", {failing(lz, "one"), failing(lz, "two")});
    const auto result = lz.call("try:", {inner.slice(0, 1), good, unneeded});
    check_equal<int>(result, {5, 6});
    BOOST_TEST(!unneeded.evaluated());
    BOOST_TEST(!result.reproducible());
    BOOST_TEST(result.why_not_reproducible().starts_with("call to 'try:': its first argument failed"));
    BOOST_TEST(lz.call("try:", {good, inner}).reproducible());
    check_throws<std::runtime_error>([&] { lz.eval({inner}); }, {"two"});
}

BOOST_AUTO_TEST_CASE(code_may_be_a_blob) {
    const Runtime lz;
    const auto code = lz.call("concat:", {text_blob(lz, "opencl1.2:(global int* o, int k)"),
                                          text_blob(lz, "{ o[get_global_id(0)] = k; }")});
    const auto result = lz.call(code, {.global = 2}, {{"k", 7}});
    const auto broken = lz.call(code.slice(0, 20), {.global = 2}, {});
    BOOST_TEST(!code.evaluated());
    check_equal<int>(result, {7, 7});
    check_throws<CompileError>([&] { lz.eval({broken}); });
}

BOOST_AUTO_TEST_SUITE_END()
