// What a device lacks is supplied, with the same bits. The suite's device poses as one that lacks it.
#include "compiler/tests/support.hpp"
#include "tests/support.hpp"

#include <fmt/format.h>

#include <sstream>

namespace compiler_test {
namespace {

constexpr std::string_view operators_source =
#include "operators.cl.inc"
    ;

boost::test_tools::assertion_result is_compiled_for(boost::unit_test::test_unit_id) {
    return !open_backend("")->info().strict;
}

std::shared_ptr<test::Relay> lacking(std::string_view names) {
    auto port = std::make_shared<test::Relay>();
    port->claimed = without(port->claimed, names);
    return port;
}

std::vector<std::string> operator_lines() {
    std::vector<std::string> lines;
    std::istringstream text{std::string{operators_source}};
    for (std::string line; std::getline(text >> std::ws, line);)
        if (line.starts_with("REAL(") || line.starts_with("WHOLE(")) lines.push_back(line);
    return lines;
}

std::vector<std::uint64_t> operator_hashes(const Runtime& lz, int bits, std::size_t items,
                                           std::uint64_t first, std::uint32_t rounds) {
    const std::size_t count = operator_lines().size();
    const std::string types =
        bits == 32 ? "-DT=float -DU=uint -DOTHER=double" : "-DT=double -DU=ulong -DOTHER=float";
    return lz
        .call(fmt::format("opencl1.2:{}", operators_source),
              {.global = items, .options = fmt::format("{} -DBITS={} -DCOUNT={}", types, bits, count)},
              {out(items * count), first, rounds})
        .to_vector<std::uint64_t>();
}

void check_operators(const Runtime& oracle, std::string_view hidden, int bits, std::size_t items,
                     std::uint32_t rounds) {
    const Runtime lz{lacking(hidden)};
    const auto lines = operator_lines();
    const auto expected = operator_hashes(oracle, bits, items, 0, rounds);
    const auto got = operator_hashes(lz, bits, items, 0, rounds);
    const std::size_t item = (std::ranges::mismatch(got, expected).in1 - got.begin()) / lines.size();
    BOOST_TEST_MESSAGE(fmt::format("{} bits without {}: {} operands, {}", bits, hidden, items * rounds,
                                   item == items ? "all equal" : "NOT EQUAL"));
    BOOST_TEST(item == items, bits << " bits without " << hidden);
    if (item == items) return;
    const auto right = operator_hashes(oracle, bits, rounds, item * rounds, 1);
    const auto wrong = operator_hashes(lz, bits, rounds, item * rounds, 1);
    const std::size_t at = std::ranges::mismatch(wrong, right).in1 - wrong.begin();
    const std::size_t row = at - at % lines.size();
    BOOST_REQUIRE(at < wrong.size());
    BOOST_ERROR(fmt::format("{} gave {:#x}, not {:#x}, for a, b, c, whole = {:#x}", lines[at - row],
                            wrong[at], right[at], fmt::join(std::span{right}.subspan(row, 4), ", ")));
}

std::vector<Blob> outputs_of(const Outputs& outputs) {
    std::vector<Blob> blobs;
    for (const auto& entry : outputs.entries) blobs.push_back(entry.blob);
    return blobs;
}

/// Against `reference`, as it is compiled for the port's own kind of device and for a GPU.
void check_both_kinds(const std::shared_ptr<test::Relay>& port, const MakeBlobs& make) {
    const auto expected = digests(Runtime{{.backend = "reference"}}, make);
    BOOST_TEST(digests(Runtime{port}, make) == expected, boost::test_tools::per_element());
    BOOST_TEST(digests(Runtime{std::make_shared<PosingPort>(port)}, make) == expected,
               boost::test_tools::per_element());
}

} // namespace

BOOST_AUTO_TEST_SUITE(emulation, *boost::unit_test::precondition(is_compiled_for))

BOOST_AUTO_TEST_CASE(operators_keep_their_bits) {
    const Runtime reference{{.backend = "reference"}};
    check_operators(reference, "doubles", 64, 1024, 16);
    check_operators(reference, "floats", 32, 1024, 16);
    check_operators(reference, "subnormals", 32, 1024, 16);
}

BOOST_AUTO_TEST_CASE(wide_atomics_are_made_of_narrow_ones) {
    const auto port = lacking("atomics64");
    port->before_prepare = [](const KernelCode& code) {
        BOOST_CHECK(code.source.find("atom_") == std::string::npos);
    };
    check_both_kinds(port, [](const Runtime& lz) {
        const Outputs all = lz.call_all(R"(opencl1.2:
            (global ulong* sums, global ulong* bits, global long* least, global ulong* tickets) {
                const ulong i = get_global_id(0), x = (i + 1) * 0x9e3779b97f4a7c15;
                atom_add(&sums[i % 3], x);
                atom_dec(&sums[3]);
                atom_xor(&bits[i % 2], x);
                atom_min(&least[i % 2], (long)x);
                // Every ticket is drawn once, in some order.
                const ulong ticket = atom_add(&tickets[0], 0x1ffffffff);
                atom_add(&sums[4], ticket * ticket);
            })",
                                        {.global = 500}, {out(5), out(2), out(2), out(1)});
        return outputs_of(all);
    });
}

// Two kinds of atomic on one buffer take locks. On a GPU, many groups then meet at each.
BOOST_AUTO_TEST_CASE(a_lock_passes_between_groups_with_its_data) {
    const bool on_gpu = Runtime{}.device().kind == DeviceInfo::Kind::gpu;
    const auto make = [&](const Runtime& lz) {
        return std::vector{lz.call(R"(opencl1.2:(global ulong* bins) {
            ulong x = get_global_id(0);
            for (int i = 0; i < 4; ++i, x += 977) atom_add(&bins[x % 4096], x << 28);
            if (get_global_id(0) == 0) atom_max(&bins[4096], x);
        })",
                                   {.global = on_gpu ? 1U << 19 : 1U << 12}, {out(4097)})};
    };
    BOOST_TEST(digests(Runtime{lacking("atomics64")}, make) ==
                   digests(Runtime{{.backend = "reference"}}, make),
               boost::test_tools::per_element());
}

BOOST_AUTO_TEST_CASE(calls_that_take_locks_share_a_gpus_group) {
    const auto port = lacking("atomics64");
    port->claimed.kind = DeviceInfo::Kind::gpu;
    const auto make = [](const Runtime& lz) {
        Blob x = lz.wrap(std::vector<std::uint64_t>{1, 2, 3, 5, 8, 13, 21, 34});
        for (int step = 0; step < 4; ++step)
            x = lz.call(R"(opencl1.2:(global ulong* most, global const ulong* x) {
                const ulong i = get_global_id(0);
                atom_max(&most[i % 8], (x[i / 8 % 8] + i) * 0x9e3779b97f4a7c15);
            })",
                        {.global = 100}, {out(8), x});
        return std::vector{x};
    };
    const Runtime lz{port, {.fusion = Fusion::always}};
    BOOST_TEST(digests(lz, make) == digests(Runtime{{.backend = "reference"}}, make),
               boost::test_tools::per_element());
    BOOST_TEST(lz.stats().launches == 1);
}

BOOST_AUTO_TEST_CASE(constant_arguments_stay_within_the_limit) {
    const auto port = lacking("");
    port->claimed.name = port->claimed.vendor = "unknown";
    port->claimed.constant_arguments = 2;
    port->before_prepare = [](const KernelCode& code) {
        BOOST_CHECK(code.source.find("(constant uchar* ") == std::string::npos);
        BOOST_CHECK(code.source.find(", constant uchar* ") == std::string::npos);
        BOOST_CHECK(code.source.find("constant uint m") == code.source.rfind("constant uint m"));
    };
    const std::string code = R"(opencl1.2:
        constant int odd[3] = {1, 3, 5}, even[5] = {0, 2, 4, 6, 8};
        (global int* out, constant int* a, constant int* b, constant int* c) {
            const int i = get_global_id(0);
            constant int* any = i % 4 == 0 ? a : i % 4 == 1 ? odd : i % 4 == 2 ? even : b;
            out[i] = any[i % 3] + 10 * c[i % 3] + 100 * even[i % 5];
        })";
    const auto call = [&](const Runtime& lz, Math math) {
        const auto three = [&](int first) { return lz.wrap(test::counting(3, first)); };
        return lz.call(code, {.global = 24, .math = math}, {out(24), three(10), three(20), three(30)});
    };
    BOOST_TEST(call(Runtime{port}, Math::strict).digest() ==
               call(Runtime{{.backend = "reference"}}, Math::strict).digest());
    test::check_throws<Unsupported>([&] { (void)call(Runtime{port}, Math::native).digest(); },
                                    {"3 'constant' parameters", "allows 2"});
}

BOOST_AUTO_TEST_CASE(parameters_past_the_limit_work_or_are_refused) {
    const auto last_of = [](const Runtime& lz) {
        return lz
            .call("opencl1.2: typedef struct { int all[300]; } big; (global int* out, big x) { *out = "
                  "x.all[299]; }",
                  {.global = 1}, {out(1), lz.wrap(test::counting(300)).as(Type::bytes)})
            .at<int>(0);
    };
    BOOST_TEST(last_of(Runtime{}) == 299);
    const auto port = lacking("");
    port->claimed.name = port->claimed.vendor = "unknown";
    port->claimed.parameter_bytes = 1024;
    test::check_throws<Unsupported>([&] { last_of(Runtime{port}); },
                                    {"its parameters take 12", "allows 1024"});
}

BOOST_AUTO_TEST_CASE(a_loop_that_the_driver_cuts_short_is_refused) {
    const auto port = lacking("");
    const bool cuts = port->claimed.name.starts_with("llvmpipe");
    port->claimed.name = "llvmpipe";
    const auto chain = [](int rounds) {
        return [=](const Runtime& lz) {
            return std::vector{lz.call(
                "opencl1.2:(global int* out, int n) { for (int i = 0; i < n; ++i) *out = *out * *out + i; }",
                {.global = 1}, {out(1), rounds})};
        };
    };
    check_both_kinds(port, chain(cuts ? 60'000 : 70'000));
    if (cuts)
        test::check_throws<Unsupported>([&] { digests(Runtime{port}, chain(70'000)); }, {"65,535 rounds"});
}

BOOST_AUTO_TEST_SUITE_END()

// Against the device's own arithmetic. The argument is the number of operands.
BOOST_AUTO_TEST_CASE(emulation_survey, *boost::unit_test::disabled()) {
    const auto& suite = boost::unit_test::framework::master_test_suite();
    const double operands = suite.argc > 1 ? std::stod(suite.argv[1]) : 1e9;
    constexpr std::size_t items = 1 << 17;
    const auto rounds = static_cast<std::uint32_t>(operands / items) + 1;
    const Runtime hardware;
    BOOST_REQUIRE(hardware.device().subnormals);
    BOOST_REQUIRE(hardware.device().doubles);
    check_operators(hardware, "doubles", 64, items, rounds);
    for (const char* hidden : {"floats", "subnormals", "division"})
        check_operators(hardware, hidden, 32, items, rounds);
}

} // namespace compiler_test
