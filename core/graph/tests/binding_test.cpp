#include "tests/support.hpp"

#include <cmath>
#include <fstream>
#include <limits>

#include <unistd.h>

using namespace lazycl;
using namespace lazycl::test;

BOOST_AUTO_TEST_SUITE(binding)

constexpr std::string_view blur = R"(opencl1.2:
kernel void blur(global float* dst, global const float* src, int radius) {
    dst[get_global_id(0)] = src[get_global_id(0)] * radius;
})";

BOOST_AUTO_TEST_CASE(a_wrong_argument_is_refused_at_the_call_by_name) {
    const Runtime lz;
    const auto x = lz.wrap(std::vector{1.F, 2.F});
    const auto refused = [&](const std::vector<Argument>& arguments,
                             std::initializer_list<std::string_view> parts) {
        check_throws<ArgumentError>(
            [&] { (void)lz.call(blur, {.global = 2, .file = "dir/blur.cl"}, arguments); }, parts);
    };
    refused({{"src", 1.5}, {"radius", 1}},
            {"'blur' (blur.cl)", "'src'", "global const float*", "the number 1.5"});
    refused({{"src", x}}, {"'radius'", "missing"});
    refused({{"source", x}, {"radius", 1}}, {"'source'", "dst, src, radius"});
    refused({{"src", x}, {"radius", 2.5}}, {"'radius'", "whole number", "2.5"});
    refused({{"src", x}, {"radius", 2147483648U}}, {"'radius'", "2147483648"});
    refused({{"src", x}, {"radius", std::numeric_limits<double>::quiet_NaN()}}, {"'radius'"});
    refused({{"src", x}, {"radius", x}}, {"'radius'", "4 bytes", "has 8"});
    refused({{"src", x}, {"radius", vec(1, 2)}}, {"'radius'", "a list of 2"});
    refused({{"src", lz.wrap(std::vector{1.0, 2.0})}, {"radius", 1}},
            {"'src'", "holds double", ".as<float>()"});
    refused({{"src", x}, {"src", x}, {"radius", 1}}, {"'src'", "twice"});
    refused({{"src", Blob{}}, {"radius", 1}}, {"'src'", "empty Blob"});
    refused({{"src", x}, 1}, {"argument 1", "follows a named one"});
    refused({out(2), x, 1, 2}, {"4 arguments", "3 parameters"});
    refused({2, x, 1}, {"'dst'", "out(count)"});
    refused({out(-1), x, 1}, {"'dst'", "-1"});
    refused({out(1), x, 1}, {"element 1", "'dst'", "1 elements"});
    refused({out(2), x.slice(0, 1), 1}, {"element 1", "'src'"});
    BOOST_TEST(lz.stats().pending_nodes == 0U);
}

BOOST_AUTO_TEST_CASE(a_wrong_launch_is_refused_with_its_numbers) {
    const Runtime lz;
    const auto refused = [&](const Launch& launch, std::initializer_list<std::string_view> parts) {
        check_throws<ArgumentError>(
            [&] { (void)lz.call("opencl1.2:(global int* o) { o[0] = 1; }", launch, {out(1)}); }, parts);
    };
    refused({}, {"'global'", "1 to 3"});
    refused({.global = -4}, {"'global' is -4"});
    refused({.global = {345, 912}, .local = {13, 3}}, {"dimension 0", "13", "345"});
    refused({.global = {4, 4}, .local = 2}, {"'local' has 1", "'global' has 2"});
    refused({.global = 4, .local = 0}, {"dimension 0", "size 0"});
    refused({.global = {1 << 30, 1 << 30, 1 << 30}}, {"2^48"});
    refused({.global = 1, .kernel = "other"}, {"no kernel 'other'"});
    check_throws<ArgumentError>([&] { (void)lz.call("op:sum", {.global = 4}, {}); }, {"only OpenCL C"});
    check_throws<ArgumentError>(
        [&] {
            (void)lz.call("opencl1.2: kernel __attribute__((reqd_work_group_size(4, 1, 1))) void k(global "
                          "int* o) { *o = 1; }",
                          {.global = 8, .local = 2}, {out(1)});
        },
        {"reqd_work_group_size says 4"});
}

BOOST_AUTO_TEST_CASE(numbers_convert_up_to_the_edges_of_their_type) {
    const Runtime lz;
    const auto run = [&](const Argument::Value& a, const Argument::Value& b) {
        return lz.call("opencl1.2:(global long* o, char a, ulong b) { o[0] = a; o[1] = b; }", {.global = 1},
                       {out(2), {"a", a}, {"b", b}});
    };
    check_equal<std::int64_t>(run(-128, ~std::uint64_t{0}), {-128, -1});
    check_equal<std::int64_t>(run(127.0, 0x1p62F), {127, std::int64_t{1} << 62});
    check_equal<std::int64_t>(run(-0.0, true), {0, 1});
    check_throws<ArgumentError>([&] { run(128, 0); }, {"'a'"});
    check_throws<ArgumentError>([&] { run(-129, 0); }, {"'a'"});
    check_throws<ArgumentError>([&] { run(0, -1); }, {"'b'"});
    check_throws<ArgumentError>([&] { run(0, 0x1p64); }, {"'b'"});
}

/// The bytes that a parameter of this type gets.
Blob echo(const Runtime& lz, const std::string& type, const Argument::Value& value) {
    return lz.call("opencl1.2:(global " + type + "* o, " + type + " k) { o[0] = k; }", {.global = 1},
                   {out(1), {"k", value}});
}

BOOST_AUTO_TEST_CASE(a_nan_keeps_its_bits_until_it_is_converted) {
    const Runtime lz;
    const auto single = std::bit_cast<float>(0xffa00001);
    const auto twice = std::bit_cast<double>(0xfff0000000000005);
    check_equal<std::uint32_t>(echo(lz, "float", single).as<std::uint32_t>(), {0xffa00001});
    check_equal<std::uint32_t>(echo(lz, "float", twice).as<std::uint32_t>(), {0x7fc00000});
    check_equal<std::uint64_t>(echo(lz, "double2", vec(single, twice)).as<std::uint64_t>(),
                               {0x7ff8000000000000, 0xfff0000000000005});
}

BOOST_AUTO_TEST_CASE(a_number_is_rounded_once_to_a_half) {
    const Runtime lz;
    const auto bits = [&](const char* type, const Argument::Value& value) {
        return echo(lz, type, value).as<std::uint16_t>();
    };
    // As a float, the first would be halfway between two halves.
    check_equal<std::uint16_t>(
        bits("half8", vec(1 + 0x1p-11 + 0x1p-40, 1 + 0x1p-11, 65519, 65520, -0x1p-25, 0x1.8p-24, NAN, -2)),
        {0x3c01, 0x3c00, 0x7bff, 0x7c00, 0x8000, 2, 0x7e00, 0xc000});
    const Blob payload = lz.wrap(std::vector<std::uint16_t>{0xfc01}).as(Type::f16);
    check_equal<std::uint16_t>(bits("half", payload), {0xfc01});
    check_equal<std::uint16_t>(bits("half", lz.wrap(std::vector{0.1})), {0x2e66});
    check_equal<std::uint32_t>(echo(lz, "float", payload).as<std::uint32_t>(), {0x7fc00000});
    check_equal<int>(echo(lz, "int", echo(lz, "half", -3)), {-3});
}

BOOST_AUTO_TEST_CASE(a_blob_of_another_type_is_converted_as_a_number_would_be) {
    const Runtime lz;
    const auto one = [&](auto number) { return lz.wrap(std::vector{number}); };
    check_equal<float>(echo(lz, "float", one(-2)), {-2});
    check_equal<float>(echo(lz, "float", one(0.1)), {0.1F});
    check_equal<float>(echo(lz, "float", one(0x40000000).as<float>()), {2});
    check_equal<float>(echo(lz, "float", one(0x40000000).as(Type::bytes)), {2});
    check_equal<int>(echo(lz, "int", one(0xffffffffU)), {-1});
    check_equal<int>(echo(lz, "int", one(std::int8_t{-3})), {-3});
    // Pending on the device, and of a type that only an evaluation can tell.
    check_equal<int>(echo(lz, "int", echo(lz, "float", 2)), {2});
    check_equal<int>(echo(lz, "int", lz.call("try:", {one(5.F)})), {5});
    for (const int lanes : {3, 4})
        check_equal<float>(echo(lz, "float3", lz.wrap(counting(lanes, 1))), {1, 2, 3, 0});

    const auto refused = [&](const Blob& blob, std::string_view cause) {
        check_throws<ArgumentError>([&] { lz.eval({echo(lz, "int", blob)}); }, {"'k'", cause});
    };
    refused(one(2.5F), "2.5");
    refused(echo(lz, "float", 2.5), "2.5");
    refused(one(std::int64_t{1} << 40), "1099511627776");
    refused(one(1).as<short>(), "2 of short");
    refused(one(1).as(Type::f16), "2 of half");
}

BOOST_AUTO_TEST_CASE(a_converted_number_counts_in_the_check_of_a_range) {
    const Runtime lz;
    const auto store_at = [&](float index) {
        return lz.call("opencl1.2:(global int* o, int at) { o[at] = 1; }", {.global = 1},
                       {out(2), lz.wrap(std::vector{index})});
    };
    check_equal<int>(store_at(1), {0, 1});
    check_throws<ArgumentError>([&] { store_at(2); }, {"element 2"});
}

BOOST_AUTO_TEST_CASE(an_output_is_left_out_only_for_stores_at_the_own_id) {
    const Runtime lz;
    const auto grid =
        lz.call("opencl1.2:(global int* o) { size_t i = get_global_id(1) * get_global_size(0) + "
                "get_global_id(0); o[i] = i; }",
                {.global = {3, 2}}, {});
    check_equal(grid, counting(6));
    check_throws<ArgumentError>(
        [&] {
            (void)lz.call("opencl1.2:(global int* o) { o[2 * get_global_id(0)] = 1; }", {.global = 2}, {});
        },
        {"'o'", "own id"});
    check_throws<ArgumentError>([&] { (void)lz.call("opencl1.2:(int k) {}", {.global = 2}, {1}); },
                                {"no output"});
}

BOOST_AUTO_TEST_CASE(call_returns_the_first_output_that_is_written) {
    const Runtime lz;
    constexpr std::string_view code =
        "opencl1.2:(global int* in, global int* twice, global int* next) {"
        "int i = get_global_id(0); twice[i] = 2 * in[i]; next[i] = in[i] + 1; }";
    const auto x = lz.wrap(std::vector{3, 4});
    check_equal<int>(lz.call(code, {.global = 2}, {x}), {6, 8});
    const auto all = lz.call_all(code, {.global = 2}, {x});
    BOOST_TEST(all.primary == 1U);
    BOOST_TEST(all.entries[2].position == 2U);
    check_equal<int>(all["in"], {3, 4});
    check_equal<int>(all["next"], {4, 5});
    check_throws<ArgumentError>([&] { (void)all["last"]; }, {"'last'"});
}

BOOST_AUTO_TEST_CASE(included_files_are_read_at_each_call) {
    const Runtime lz;
    const auto folder =
        std::filesystem::temp_directory_path() / ("lazycl-include-" + std::to_string(getpid()));
    std::filesystem::create_directories(folder);
    const auto call_with = [&](int value) {
        std::ofstream{folder / "value.h"} << "#define VALUE " << value << '\n';
        return lz.call("opencl1.2:#include \"value.h\"\nkernel void a(global int* o) { *o = VALUE + N; }\n"
                       "kernel void b(global int* o) { *o = 0; }",
                       {.global = 1, .kernel = "a", .options = "-DN=10 -I " + folder.string()}, {out(1)});
    };
    const auto first = call_with(1);
    const auto second = call_with(2);
    std::filesystem::remove_all(folder);
    BOOST_TEST(first.at<int>(0) == 11);
    BOOST_TEST(second.at<int>(0) == 12);
}

BOOST_AUTO_TEST_SUITE_END()
