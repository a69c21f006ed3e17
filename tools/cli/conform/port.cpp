// The port point's own contract, and so the plugin table's. No runtime or lowering stands between.
#include "trial.hpp"

#include <algorithm>
#include <numeric>

namespace lazycl::cli {
namespace {

using Words = std::vector<std::uint32_t>;

constexpr const char* port_source =
#include "port.cl.inc"
    ;

KernelCodePtr port_kernel(const std::string& entry, const char* source = port_source) {
    return std::make_shared<const KernelCode>(KernelCode{.source = source, .entry = entry, .label = entry});
}

Words counting(std::size_t count, std::uint32_t first) {
    Words words(count);
    std::iota(words.begin(), words.end(), first);
    return words;
}

template <class T>
MemPtr mem_of(const std::vector<T>& elements) {
    const HostBuffer buffer = host_buffer(elements.size() * sizeof(T));
    std::memcpy(buffer.bytes.data(), elements.data(), buffer.bytes.size());
    return buffer.mem;
}

template <class T>
std::vector<T> elements_of(const MemPtr& mem) {
    std::vector<T> elements(mem->size() / sizeof(T));
    mem->read(0, std::as_writable_bytes(std::span{elements}));
    return elements;
}

std::vector<MemPtr> run_net(Trial& trial, const std::vector<DependIn>& ins, const std::vector<DependOp>& ops,
                            const std::vector<DependParam>& outs) {
    DependResult result = trial.port->call_dependnet(ins, ops, outs);
    result.completion->wait();
    return std::move(result.outs);
}

LockPar all_of(DependParam param, Lock lock) { return {param, lock, 0, param.bytes}; }

void check_call(Trial& trial) {
    const std::size_t group = std::min<std::size_t>(4, trial.port->info().max_group_items);
    const Words in = counting(12, 1000);
    const std::vector<std::uint64_t> start(12, 7);
    const std::uint8_t small = 200;
    const std::uint64_t large = 0x7fffffffffffffff;
    const std::array<std::uint32_t, 4> lanes{1, 2, 3, 40000};
    const std::array<std::uint64_t, 2> pair{5, std::uint64_t{1} << 40};
    const auto value = [](const auto& x) {
        return CallParam{CallParam::Kind::value, std::as_bytes(std::span{&x, 1})};
    };

    std::vector<std::uint64_t> expected;
    for (std::size_t i = 0; i < in.size(); ++i)
        expected.push_back(7 + large + in[i / group * group + group - 1 - i % group] + small + lanes[3] +
                           pair[0] + pair[1]);
    const CallParam params[] = {
        {CallParam::Kind::output, std::as_bytes(std::span{start})},
        {CallParam::Kind::input, std::as_bytes(std::span{in})},
        {CallParam::Kind::local, {}, 4 * group},
        value(small),
        value(large),
        value(lanes),
        value(pair),
    };
    const auto outputs =
        trial.port->call(port_kernel("mirror"), {.global = {12, 1, 1}, .local = {group, 1, 1}}, params);
    trial.expect_equal("every kind of argument", expected, elements_of<std::uint64_t>(mem_of(outputs.at(0))));
    trial.expect_equal("an input after the call", counting(12, 1000), in);
    trial.expect_equal("starting contents after the call", std::vector<std::uint64_t>(12, 7), start);
}

void check_transfers(Trial& trial) {
    for (const std::size_t size : {1001, 3000017}) {
        std::vector<std::uint8_t> source(size);
        std::generate(source.begin(), source.end(),
                      [noise = Noise()]() mutable { return noise.word() >> 56; });
        const DependParam from{0, size};
        const DependParam to{1, size};
        const MemPtr host = mem_of(source);
        const std::vector<DependOp> ops{
            {.kind = DependOp::Kind::copy, .args = {all_of(to, Lock::write), all_of(from, Lock::read)}},
            {.kind = DependOp::Kind::copy,
             .args = {LockPar{to, Lock::write, 3, 501}, LockPar{from, Lock::read, 130, 501}},
             .after = {0}},
            {.kind = DependOp::Kind::zero, .args = {LockPar{to, Lock::write, 77, 133}}, .after = {1}},
        };
        auto expected = source;
        std::copy_n(source.begin() + 130, 501, expected.begin() + 3);
        std::fill_n(expected.begin() + 77, 133, 0);

        const MemPtr result = run_net(trial, {{from, host}}, ops, {to}).at(0);
        trial.expect_equal("copy and zero at odd offsets", expected, elements_of<std::uint8_t>(result));
        std::vector<std::uint8_t> part(97);
        result->read(size - 98, std::as_writable_bytes(std::span{part}));
        trial.expect_equal("a read at an offset", {expected.end() - 98, expected.end() - 1}, part);
        trial.expect_equal("the source of a copy", source, elements_of<std::uint8_t>(host));
    }
}

void stir_on_host(Words& out, const Words& in, std::uint32_t rounds) {
    for (std::size_t i = 0; i < out.size(); ++i) {
        std::uint32_t x = in[i];
        for (std::uint32_t round = 0; round < rounds; ++round) x = x * 1664525 + 1013904223;
        out[i] = out[i] * 3 + x;
    }
}

/// Four queues stir a buffer each, the first for longest. Then each buffer takes in the one before it.
void check_ordering(Trial& trial) {
    constexpr std::size_t count = 64;
    const Words rounds{8000, 1, 200, 2};
    const Words seed = counting(count, 1);
    const DependParam input{4, 4 * count};
    const DependParam values{5, 4 * rounds.size()};
    const KernelCodePtr stir = port_kernel("stir");
    const auto buffer = [](std::uint32_t id) { return DependParam{id, 4 * count}; };
    const auto stirring = [&](std::uint8_t queue, DependParam from, std::size_t value, Words after) {
        return DependOp{.lane = queue,
                        .code = stir,
                        .fork = {.global = {count, 1, 1}},
                        .args = {all_of(buffer(queue), Lock::read_write), all_of(from, Lock::read),
                                 ValuePar{values.id, 4 * value, 4}},
                        .after = std::move(after)};
    };

    std::vector<DependOp> ops;
    std::vector<Words> expected(4, Words(count));
    for (std::uint8_t queue = 0; queue < 4; ++queue) {
        ops.push_back(
            {.kind = DependOp::Kind::zero, .lane = queue, .args = {all_of(buffer(queue), Lock::write)}});
        ops.push_back(stirring(queue, input, queue, {2U * queue}));
        stir_on_host(expected[queue], seed, rounds[queue]);
    }
    for (std::uint8_t queue = 1; queue < 4; ++queue) {
        ops.push_back(stirring(queue, buffer(queue - 1), 1, {2U * queue + 1, queue == 1 ? 1U : 6U + queue}));
        stir_on_host(expected[queue], expected[queue - 1], rounds[1]);
    }
    const DependIn scalars{values, mem_of(rounds)};
    const auto outs = run_net(trial, {{input, mem_of(seed)}, scalars}, ops, {buffer(0), buffer(3)});
    trial.expect_equal("ops that wait across queues", expected[3], elements_of<std::uint32_t>(outs.at(1)));

    stir_on_host(expected[3], expected[0], rounds[2]);
    const auto again = run_net(trial, {{buffer(0), outs[0]}, {buffer(3), outs[1]}, scalars},
                               {stirring(3, buffer(0), 2, {})}, {buffer(3)});
    trial.expect_equal("outs used as the next ins", expected[3], elements_of<std::uint32_t>(again.at(0)));
    trial.expect_equal("an out that was only read since", expected[0], elements_of<std::uint32_t>(outs[0]));

    ops[8].after = {3};
    trial.expect_refusal<ArgumentError>("a dependnet with unordered, clashing locks", "", [&] {
        run_net(trial, {{input, mem_of(seed)}, scalars}, ops, {buffer(3)});
    });
}

void check_errors(Trial& trial) {
    const CallParam output{CallParam::Kind::output, {}, 4};
    trial.expect_refusal<CompileError>("source that doesn't compile", "no_such_name", [&] {
        trial.port->call(
            port_kernel("broken", "kernel void broken(global int* out) { *out = no_such_name; }"), {},
            {&output, 1});
    });
    trial.expect_refusal<Error>("an unknown kernel", "", [&] {
        trial.port->call(port_kernel("absent"), {}, {&output, 1});
    });
    // The device is still good.
    check_call(trial);
}

} // namespace

std::vector<Group> port_groups() {
    return {
        {"port: call", check_call},
        {"port: transfers", check_transfers},
        {"port: queues and ordering", check_ordering},
        {"port: errors", check_errors},
    };
}

} // namespace lazycl::cli
