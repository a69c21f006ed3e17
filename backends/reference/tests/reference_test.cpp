// What only the reference backend does. Its results are tested with every other backend's, by `conform`.
#include "base/files.hpp"
#include "tests/support.hpp"

#include <lazycl/devices.hpp>
#include <lazycl/error.hpp>

#include <boost/test/unit_test.hpp>
#include <fmt/core.h>

#include <cfenv>
#include <cstring>
#include <numeric>
#include <sstream>
#include <unistd.h>

namespace {

using namespace lazycl;
using Ints = std::vector<int>;

/// The backend reads its variables when it is opened.
std::shared_ptr<OpenCL> open_reference(const char* threads, const char* check_races = "1") {
    setenv("LAZYCL_REFERENCE_THREADS", threads, 1);
    setenv("LAZYCL_CHECK_RACES", check_races, 1);
    return open_backend("reference");
}

KernelCodePtr code_of(const std::string& source, const std::string& entry = "k") {
    return std::make_shared<const KernelCode>(KernelCode{.source = source, .entry = entry, .label = entry});
}

ForkSize fork_of(std::size_t global, std::size_t local = 0) {
    ForkSize fork{.global = {global, 1, 1}};
    if (local != 0) fork.local = {local, 1, 1};
    return fork;
}

/// Runs `kernel void k(global int* out)` with this body.
Ints run(OpenCL& port, const std::string& body, const ForkSize& fork, std::size_t count) {
    const CallParam out{CallParam::Kind::output, {}, count * sizeof(int)};
    const auto bytes =
        port.call(code_of("kernel void k(global int* out) {" + body + "}"), fork, {&out, 1}).at(0);
    Ints ints(count);
    std::memcpy(ints.data(), bytes.data(), bytes.size());
    return ints;
}

/// Empty if nothing was thrown.
template <class Thrown = KernelFault, class Work>
std::string message_of(Work work) {
    try {
        work();
    } catch (const Thrown& error) {
        return error.what();
    }
    return "";
}

/// Long enough, over thousands of items, for every helper thread to start.
const std::string busy = "int i = get_global_id(0); uint x = i; for (int r = 0; r < 30; r++) x = x * 5 + 1;";

} // namespace

BOOST_AUTO_TEST_CASE(sub_groups_and_generic_pointers_have_their_faults) {
    const Runtime lz{open_reference("1")};
    const auto fault_of = [&](const std::string& body, std::size_t global = 64) {
        return message_of([&] {
            lz.eval(
                {lz.call("opencl1.2:(global int* out) { local int cells[64]; int id = get_local_id(0), own;" +
                             body + "}",
                         {.global = global, .local = 64, .options = "-cl-std=CL2.0"}, {out(128)})});
        });
    };
    const std::string store = "cells[id] = id; sub_group_barrier(1);";
    const std::pair<std::string, std::string> cases[] = {
        {store + "out[id] = cells[id ^ 31]; sub_group_barrier(1); cells[id] = 0;", ""},
        {store + "barrier(1); out[id] = cells[id ^ 32];", ""},
        {store + "out[id] = cells[id ^ 32];", "work-item 32: data race: write"},
        {store + "out[id] = cells[id ^ 1]; cells[id] = 0;", "data race"},
        {store + "sub_group_barrier(1); if (id == 40) out[0] = cells[0];", "work-item 40: data race: read"},
        {"cells[id] = 1; work_group_all(1); out[id] = cells[id ^ 1];", "data race"},
        {"if (id == 0) *cells = 1; if (id >= 32) sub_group_barrier(1); work_group_all(1); if (id == 1) *out "
         "= *cells;",
         "data race"},
        {"if (id >= 32) out[id] = sub_group_reduce_add(1);", ""},
        {"if (id > 32) out[id] = sub_group_reduce_add(1);",
         "work-item 33: divergent sub_group_reduce_add: work-item 32 finished without reaching it"},
        {"if (id < 32) out[id] = work_group_reduce_add(1);", "work-item 32: divergent work_group_reduce_add"},
        {"int* any = id ? &own : (int*)out; *(global int*)any = 1;",
         "work-item 1: cast of a generic pointer into private variable 'own' to one into global memory"},
        {"int* any = &own; atomic_fetch_add(any, 1);", "atomic update of private variable 'own'"},
        {"int* any = cells; *any = id;", "work-item 1: data race"},
    };
    for (const auto& [body, fault] : cases) {
        const std::string message = fault_of(body);
        BOOST_TEST((fault.empty() ? message.empty() : message.find(fault) != std::string::npos),
                   body << " gave: " << message);
    }
    BOOST_TEST(fault_of("out[64 * get_group_id(0) + id + 61] = 1;", 67) == "");
    BOOST_TEST(fault_of("out[64 * get_group_id(0) + id + 61] = 1;", 68).find("work-item 67: out-of-bounds") !=
               std::string::npos);
}

BOOST_AUTO_TEST_CASE(each_fault_gets_its_message_and_near_misses_get_none) {
    const std::string text = base::read_file(LAZYCL_FAULTS);
    const auto port = open_reference("2");
    const Ints zeros(8);
    const int one = 1;
    const CallParam params[] = {{CallParam::Kind::output, {}, 32},
                                {CallParam::Kind::input, std::as_bytes(std::span{zeros})},
                                {CallParam::Kind::local, {}, 32},
                                {CallParam::Kind::value, std::as_bytes(std::span{&one, 1})}};
    std::istringstream lines(text);
    std::string fault;
    std::size_t number = 0;
    std::size_t cases = 0;
    for (std::string line; std::getline(lines, line);) {
        ++number;
        if (const auto mark = line.find("//! "); mark != line.npos)
            fault = fmt::format("faults.cl:{}, {}", number + 1, line.substr(mark + 4));
        if (!line.starts_with("CASE(")) continue;
        const std::string name = line.substr(5, line.find(')') - 5);
        const std::string message = message_of(
            [&] { port->call(code_of("#line 1 \"faults.cl\"\n" + text, name), fork_of(8, 4), params); });
        if (fault.empty())
            BOOST_TEST(message == "");
        else
            BOOST_TEST((message.ends_with(fault) && message.find(name) != message.npos),
                       name << " gave: " << message);
        fault.clear();
        ++cases;
    }
    BOOST_TEST(cases > 50);
}

BOOST_AUTO_TEST_CASE(a_work_item_is_named_by_its_global_id) {
    const ForkSize fork{.dimensions = 2, .global = {4, 6, 1}, .local = {2, 3, 1}, .offset = {10, 20, 0}};
    const std::string body = "if (get_group_id(1) && get_local_id(0)) out[get_local_size(0)] = 1;";
    const std::string message = message_of([&] { run(*open_reference("1"), body, fork, 1); });
    BOOST_TEST(message.find("work-item (11, 23): out-of-bounds") != message.npos, message);
}

BOOST_AUTO_TEST_CASE(results_and_faults_are_the_same_for_any_number_of_threads) {
    constexpr int items = 8192;
    const std::pair<std::string, std::string> faults[] = {
        {"out[i] += x; if (i == 4000) out[4001] = 1;",
         "work-item 4001: data race: read at byte 16004 of buffer 'out', which work-item 4000 has written"},
        {"if (out[i] == 0) out[i] = 1; else out[-i] = 1; if (i > 3000) out[8191] = i;",
         "work-item 3002: data race: write at byte 32764"},
        {"out[i > 3000 ? -i : i] = x;", "work-item 3001: out-of-bounds"},
        // Items after the fault would never end.
        {"if (i == 3000) out[-i] = 1; while (i > 3000) x++;", "work-item 3000: out-of-bounds"},
    };
    for (const char* threads : {"1", "2", "7"}) {
        const auto port = open_reference(threads);
        const Ints out =
            run(*port, busy + "atomic_add(out, i); out[1] = 5; out[i + 2] = i;", fork_of(items), items + 2);
        Ints expected(items + 2);
        std::iota(expected.begin(), expected.end(), -2);
        expected[0] = items * (items - 1) / 2;
        expected[1] = 5;
        BOOST_TEST(out == expected);
        for (const auto& fault : faults) {
            const std::string message =
                message_of([&] { run(*port, busy + fault.first, fork_of(items), items); });
            BOOST_TEST(message.find(fault.second) != message.npos, message);
        }
    }
}

BOOST_AUTO_TEST_CASE(race_checks_can_be_turned_off_and_the_others_stay) {
    const auto port = open_reference("4", "0");
    BOOST_TEST(run(*port, busy + "out[0] = out[0] / 2 + (x | 1) % 2;", fork_of(8192), 1).at(0) == 1);
    BOOST_TEST(message_of([&] { run(*port, busy + "out[x] = 1;", fork_of(2), 1); }) != "");
    BOOST_TEST(message_of<Error>([] { open_reference("1", "off"); }).find("LAZYCL_CHECK_RACES") !=
               std::string::npos);
}

BOOST_AUTO_TEST_CASE(large_private_arrays_give_a_result_or_an_error) {
    const auto port = open_reference("2");
    const std::string seven =
        "double a[7][512]; int i = get_global_id(0); a[i % 7][i % 512] = i; barrier(CLK_LOCAL_MEM_FENCE);"
        "out[i] = a[i % 7][i % 512] + a[(i + 1) % 7][3];";
    Ints ids(4096);
    std::iota(ids.begin(), ids.end(), 0);
    BOOST_TEST(run(*port, seven, fork_of(4096, 128), 4096) == ids);

    const std::string huge =
        "int a[8 << 20]; int i = get_global_id(0); a[i] = 7; barrier(CLK_LOCAL_MEM_FENCE); out[i] = a[i];";
    BOOST_TEST(run(*port, huge, fork_of(1, 1), 1) == Ints{7});
    const std::string message = message_of<Unsupported>([&] { run(*port, huge, fork_of(256, 256), 256); });
    BOOST_TEST(message.find("bytes of private memory") != message.npos, message);
}

BOOST_AUTO_TEST_CASE(a_deep_kernel_runs_on_a_small_stack_in_any_rounding_mode) {
    const Ints result = lazycl::test::on_small_stack([] {
        std::string body = "float x = out[0] + 1; out[1] = as_int(x";
        for (int i = 0; i < 5000; ++i) body += " + 0x1p-30f";
        std::fesetround(FE_UPWARD);
        Ints ints = run(*open_reference("2"), body + ");", fork_of(1), 2);
        ints[0] = std::fegetround();
        return ints;
    });
    BOOST_TEST(result == (Ints{FE_UPWARD, 0x3f800000}));
}

BOOST_AUTO_TEST_CASE(printf_writes_to_standard_error_in_order) {
    std::FILE* capture = std::tmpfile();
    const int saved = dup(STDERR_FILENO);
    dup2(fileno(capture), STDERR_FILENO);
    run(*open_reference("2"),
        R"(printf("%lu: %+05d %#x %hhd %5.2f %v2hlg %v3hu %-3s|%c%%\n", get_global_id(0), 12, -1, 200, 1.5f,
                  (float2)(0.25f, -2), (ushort3)(1, 2, 65535), "ab", 'c');)",
        fork_of(2), 1);
    dup2(saved, STDERR_FILENO);
    close(saved);
    std::string text(500, 0);
    std::rewind(capture);
    text.resize(std::fread(text.data(), 1, text.size(), capture));
    std::fclose(capture);
    const std::string rest = ": +0012 0xffffffff -56  1.50 0.25,-2 1,2,65535 ab |c%\n";
    BOOST_TEST(text == "0" + rest + "1" + rest);
}
