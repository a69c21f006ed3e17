// The port point's contract, on each backend.
#include "device/tests/nets.hpp"

#include <boost/test/unit_test.hpp>

#include <sys/wait.h>
#include <unistd.h>

#include <mutex>
#include <thread>

namespace {

using namespace lazycl;
using namespace lazycl::nets;

const std::string port_source =
#include "port_test.cl.inc"
    ;
const KernelCodePtr add = code_of(port_source, "add"), sum = code_of(port_source, "sum"),
                    reverse = code_of(port_source, "reverse"), churn = code_of(port_source, "churn");

constexpr std::size_t n = 64;

OpenCL& shared_port() {
    static const auto port = open_backend("");
    return *port;
}

/// out = in + k, over `count` words.
Net add_net(MemPtr in, std::uint32_t k, std::size_t count = n) {
    const auto a = words_param(0, count), out = words_param(2, count);
    return {{{a, std::move(in)}, {words_param(1, 1), mem_of({k})}},
            {kernel_op(add, count, {writes(out), reads(a), ValuePar{1, 0, 4}})},
            {out}};
}

std::uint32_t churned(std::uint32_t x, std::uint32_t rounds) {
    for (std::uint32_t i = 0; i < rounds; ++i) x = x * x + 12345U;
    return x;
}

} // namespace

BOOST_AUTO_TEST_CASE(call_takes_each_kind_of_parameter) {
    using Kind = CallParam::Kind;
    const auto in = counting(n);
    const auto bytes = std::as_bytes(std::span{in});
    const std::array<CallParam, 3> adding{
        {{Kind::output, {}, 4 * n + 4}, {Kind::input, bytes}, {Kind::value, bytes.subspan(28, 4)}}};
    auto expected = counting(n, 7);
    expected.push_back(0);
    const auto added = shared_port().call(add, {.global = {n, 1, 1}}, adding).at(0);
    BOOST_TEST(words_of(*host_mem(added, nullptr)) == expected);

    const std::array<CallParam, 2> reversing{{{Kind::output, bytes}, {Kind::local, {}, 4 * n}}};
    const auto reversed =
        shared_port().call(reverse, {.global = {n, 1, 1}, .local = {n, 1, 1}}, reversing).at(0);
    BOOST_TEST(words_of(*host_mem(reversed, nullptr)) == Words(in.rbegin(), in.rend()));
    BOOST_TEST(in == counting(n));
}

BOOST_AUTO_TEST_CASE(a_long_chain_counts_the_same_everywhere) {
    constexpr std::uint32_t links = 1000;
    auto& port = shared_port();
    auto net = add_net(mem_of(counting(n)), 3);
    for (std::uint32_t i = 1; i < links; ++i)
        net.ops.push_back(kernel_op(
            add, n, {writes(words_param(2 + i % 2, n)), reads(words_param(3 - i % 2, n)), ValuePar{1, 0, 4}},
            {i - 1}));
    net.outs = {words_param(3, n)};
    const auto before = port.stats();
    const auto result = net.start(port);
    BOOST_TEST(result.completion->finished_ops() <= links);
    BOOST_TEST(words_of(*result.outs[0]) == counting(n, 3 * links));
    BOOST_TEST(result.completion->finished_ops() == links);
    const auto after = port.stats();
    BOOST_TEST(after.launches - before.launches == links);
    BOOST_TEST(after.uploads - before.uploads == 1U);
    BOOST_TEST(after.downloads - before.downloads == 1U);
    BOOST_TEST(after.device_bytes == 4 * n);
    BOOST_TEST(after.compiles <= 1U); // all kernels come from one source
}

BOOST_AUTO_TEST_CASE(an_op_waits_for_several_queues) {
    constexpr std::uint32_t queues = 11;
    const std::uint32_t rounds = shared_port().info().strict ? 10 : 20000;
    Net net{{{words_param(0, queues), mem_of(counting(queues, rounds))},
             {words_param(1, n), mem_of(counting(n))}}};
    const auto total = words_param(2, n);
    auto expected = counting(n);
    for (std::uint32_t queue = 0; queue < queues; ++queue) {
        net.ops.push_back(
            kernel_op(churn, n, {writes(words_param(3 + queue, n)), ValuePar{0, 4 * queue, 4}}, {}, queue));
        for (std::uint32_t i = 0; i < n; ++i) expected[i] += churned(i, rounds + queue);
    }
    // The empty op is all that orders the sums after queue 0.
    net.ops.push_back(kernel_op(churn, 0, {writes(words_param(3, n)), ValuePar{0, 0, 4}}, {0}, 5));
    for (std::uint32_t queue = 0; queue < queues; ++queue) {
        const DependArg so_far = queue == 0 ? reads(words_param(1, n)) : reads(total);
        net.ops.push_back(kernel_op(sum, n, {updates(total), so_far, reads(words_param(3 + queue, n))},
                                    {queue == 0 ? queues : queue, queues + queue}, (queue + 3) % 4));
    }
    net.outs = {total};
    BOOST_TEST(words_of(*net.start(shared_port()).outs[0]) == expected);
}

BOOST_AUTO_TEST_CASE(copies_and_zeros_keep_to_their_ranges) {
    const auto in = words_param(0, 8), out = words_param(1, 8), empty = DependParam{2, 1};
    const Net net{{{in, mem_of(counting(8, 1))}, {empty, mem_of({})}},
                  {copy_op(writes(out), reads(in)), zero_op({out, Lock::write, 4, 8}, {0}),
                   copy_op({out, Lock::write, 24, 8}, {out, Lock::read, 12, 8}, {1}),
                   copy_op({out, Lock::write, 0, 0}, {empty, Lock::read, 0, 0}, {2})},
                  {out}};
    const auto mem = net.run(shared_port())[0];
    BOOST_TEST(words_of(*mem) == Words({1, 0, 0, 4, 5, 6, 4, 5}));
    std::array<std::uint32_t, 1> one{};
    mem->read(20, std::as_writable_bytes(std::span{one}));
    BOOST_TEST(one[0] == 6U);
    BOOST_CHECK_THROW(mem->read(29, std::as_writable_bytes(std::span{one})), ArgumentError);
}

BOOST_AUTO_TEST_CASE(host_bytes_are_never_written) {
    constexpr std::size_t count = 4096; // enough to be used in place
    auto& port = shared_port();
    const auto host = mem_of(counting(count));
    const auto param = words_param(0, count);
    const auto resident = Net{{{param, host}}, {}, {param}}.run(port)[0];
    BOOST_TEST((resident->host() == host->host()) == port.info().shares_host_memory);
    const auto uploads = port.stats().uploads;
    for (const auto& in : {resident, host})
        BOOST_TEST(words_of(*Net{{{param, in}}, {zero_op(writes(param))}, {param}}.run(port)[0]) ==
                   Words(count));
    BOOST_TEST(words_of(*host) == counting(count));
    BOOST_TEST(port.stats().uploads == uploads + 1);
}

BOOST_AUTO_TEST_CASE(large_transfers_arrive_whole) {
    constexpr std::size_t count = (17 << 18) + 3; // several chunks and a ragged end
    auto& port = shared_port();
    const auto words = counting(count);
    const auto a = words_param(0, count), b = words_param(1, count), c = words_param(2, count);
    const auto unaligned = host_mem(std::as_bytes(std::span{words}), nullptr);
    const Net net{{{a, unaligned}, {b, filled(port.allocate_host(4 * count), words)}},
                  {copy_op(writes(c), reads(a)),
                   copy_op({c, Lock::write, 0, 4 * count - 4}, {b, Lock::read, 4, 4 * count - 4}, {0})},
                  {c, a}};
    const auto result = net.start(port);
    auto shifted = counting(count, 1);
    shifted.back() = count - 1;
    BOOST_CHECK(words_of(*result.outs[0]) == shifted);
    const auto pinned = port.allocate_host(4 * count - 8);
    result.outs[1]->read(8, pinned.bytes);
    BOOST_CHECK(std::memcmp(pinned.bytes.data(), &words[2], pinned.bytes.size()) == 0);
}

BOOST_AUTO_TEST_CASE(threads_share_a_kernel_and_an_out) {
    auto& port = shared_port();
    const auto shared = add_net(mem_of(counting(n)), 1).start(port);
    std::atomic<int> wrong = 0;
    {
        std::vector<std::jthread> threads;
        for (std::uint32_t t = 0; t < 8; ++t)
            threads.emplace_back([&, t] {
                wrong += words_of(*shared.outs[0]) != counting(n, 1);
                for (std::uint32_t k = 100 * t; k < 100 * t + 50; ++k)
                    wrong += words_of(*add_net(shared.outs[0], k).start(port).outs[0]) != counting(n, k + 1);
            });
    }
    BOOST_TEST(wrong == 0);
}

BOOST_AUTO_TEST_CASE(failures_are_typed_and_leave_the_port_usable) {
    auto& port = shared_port();
    BOOST_CHECK_EXCEPTION(port.prepare(code_of("kernel void k() { no_such_name; }", "k")), CompileError,
                          says("no_such_name"));
    BOOST_CHECK_THROW(port.prepare(code_of(port_source, "absent")), InputError);
    auto net = add_net(mem_of(counting(n)), 1);
    net.ops[0].args.pop_back();
    BOOST_CHECK_THROW(net.run(port), InputError);
    BOOST_TEST(port.stats().device_bytes == 0U);
    BOOST_TEST(words_of(*add_net(mem_of(counting(n)), 1).run(port)[0]) == counting(n, 1));
}

BOOST_AUTO_TEST_CASE(the_memory_limit_counts_idle_bytes_and_exact_sizes_fit) {
    constexpr std::size_t count = 1025, limit = 3 * 4 * count;
    const auto port = open_backend("", {.memory_limit = limit});
    for (std::size_t size = 100; size <= 3 * count; size += 425) {
        zeros_on(*port, size);
        BOOST_TEST(port->stats().idle_bytes <= limit);
    }
    std::vector held{zeros_on(*port, count), zeros_on(*port, count), zeros_on(*port, count)};
    BOOST_CHECK_EXCEPTION(zeros_on(*port, 25), OutOfMemory,
                          says("100 more bytes are needed with 12300 in use"));
    BOOST_TEST(port->stats().peak_device_bytes == limit);
    held.pop_back();
    BOOST_TEST(words_of(*zeros_on(*port, 25)) == Words(25));
}

BOOST_AUTO_TEST_CASE(the_pool_stays_flat_and_under_its_cap) {
    constexpr std::size_t cap = 1 << 20;
    const auto port = open_backend("", {.idle_limit = cap});
    for (std::size_t count = 1; count <= 200'000; count += 100) {
        const auto mem = zeros_on(*port, count);
        const auto stats = port->stats();
        BOOST_REQUIRE(stats.idle_bytes <= cap && stats.device_bytes >= 4 * count &&
                      stats.device_bytes <= 5 * count);
    }
    BOOST_TEST(port->stats().device_bytes == 0U);
    BOOST_TEST(port->stats().idle_bytes > cap / 2);
}

BOOST_AUTO_TEST_CASE(the_trace_has_each_step_on_the_host_clock) {
    std::mutex mutex;
    std::vector<TraceEvent> events;
    const auto begin = std::chrono::steady_clock::now();
    auto port = open_backend("", {.trace = [&](const TraceEvent& event) {
                                 const std::lock_guard lock{mutex};
                                 events.push_back(event);
                             }});
    const auto out = add_net(mem_of(counting(n)), 1).run(*port)[0];
    port.reset(); // a Mem may outlive its port
    BOOST_TEST(words_of(*out) == counting(n, 1));
    std::string categories;
    for (const auto& event : events) {
        categories += event.category + " ";
        BOOST_CHECK(begin <= event.begin && event.begin <= event.end &&
                    event.end <= std::chrono::steady_clock::now());
    }
    BOOST_TEST(categories == "compile transfer kernel transfer ");
}

BOOST_AUTO_TEST_CASE(a_forked_child_is_refused_and_the_parent_goes_on) {
    auto& port = shared_port();
    auto result = add_net(mem_of(counting(n)), 2).start(port);
    const pid_t child = fork();
    if (child == 0) {
        int refusals = 0;
        const std::array<std::function<void()>, 3> uses{[&] { words_of(*result.outs[0]); },
                                                        [&] { zeros_on(port, 1); }, [] { open_backend(""); }};
        for (const auto& use : uses) try {
                use();
            } catch (const Error& error) {
                refusals += says("fork")(error);
            }
        result = {};
        _exit(refusals);
    }
    int status = 0;
    waitpid(child, &status, 0);
    BOOST_CHECK(WIFEXITED(status) && WEXITSTATUS(status) == 3);
    BOOST_TEST(words_of(*result.outs[0]) == counting(n, 2));
}
