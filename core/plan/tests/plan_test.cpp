// What the planner sends to a GPU, seen by a port that only keeps the dependnet.
#include "tests/support.hpp"

#include <map>
#include <set>

using namespace lazycl;
using namespace lazycl::test;

namespace {

class Recorder : public OpenCL {
public:
    [[nodiscard]] std::string version() const override { return "OpenCL 1.2"; }
    [[nodiscard]] const DeviceInfo& info() const override { return device; }
    DependResult call_dependnet(std::span<const DependIn> ins, std::span<const DependOp> sent,
                                std::span<const DependParam> outs) override {
        struct Done : Completion {
            void wait() override {}
        };
        check_dependnet(ins, sent, outs);
        ops.assign(sent.begin(), sent.end());
        DependResult result{{}, std::make_unique<Done>()};
        for (const auto& param : outs) result.outs.push_back(host_buffer(param.bytes).mem);
        return result;
    }

    [[nodiscard]] std::size_t count(DependOp::Kind kind) const {
        return std::count_if(ops.begin(), ops.end(), [&](const DependOp& op) { return op.kind == kind; });
    }
    [[nodiscard]] std::size_t queues() const {
        std::set<int> used;
        for (const auto& op : ops) used.insert(op.lane);
        return used.size();
    }
    [[nodiscard]] std::size_t bytes() const {
        std::map<std::uint32_t, std::size_t> params;
        for (const auto& op : ops)
            for (const auto& arg : op.args)
                if (const auto* lock = std::get_if<LockPar>(&arg)) params[lock->param.id] = lock->param.bytes;
        return std::accumulate(params.begin(), params.end(), std::size_t{0},
                               [](auto sum, auto entry) { return sum + entry.second; });
    }

    DeviceInfo device{.backend = "recorder",
                      .kind = DeviceInfo::Kind::gpu,
                      .compute_units = 100,
                      .max_group_items = 1024,
                      .max_group_size = {1024, 1024, 64},
                      .subnormals = true,
                      .exact_division = true};
    std::vector<DependOp> ops;
};

struct Planning {
    std::shared_ptr<Recorder> port = std::make_shared<Recorder>();
    Runtime lz{port, {.fusion = Fusion::never}};
    Runtime fusing{port, {.fusion = Fusion::always}};
};

Blob spin(const Runtime& lz, std::size_t items, int seed) {
    return lz.call("opencl1.2:(global uint* o, uint x, int n) { for (int i = 0; i < n; i++) x = x * x + 1; "
                   "o[get_global_id(0)] = x; }",
                   {.global = items}, {{"x", seed}, {"n", 1000}});
}

constexpr std::string_view increment = "opencl1.2:(global int* x, int k) { x[get_global_id(0)] += k; }";

} // namespace

BOOST_FIXTURE_TEST_CASE(a_chain_needs_two_buffers_and_no_zeroing, Planning) {
    auto x = lz.wrap(counting(5000));
    for (int i = 0; i < 100; ++i) x = add(lz, x, i);
    lz.eval({x});
    BOOST_TEST(port->ops.size() == 100U);
    BOOST_TEST(port->bytes() == 3 * x.size_bytes());
}

BOOST_FIXTURE_TEST_CASE(only_a_held_starting_value_is_copied, Planning) {
    const auto held = lz.wrap(counting(5000));
    auto x = held;
    for (int i = 0; i < 10; ++i) x = lz.call(increment, {.global = 5000}, {x, i});
    lz.eval({x});
    BOOST_TEST(port->count(DependOp::Kind::copy) == 1U);
    x = lz.call(increment, {.global = 5000}, {consume(std::move(x)), 1});
    lz.eval({x});
    BOOST_TEST(port->ops.size() == 1U);
}

BOOST_FIXTURE_TEST_CASE(the_tallest_input_goes_first, Planning) {
    const auto x = lz.wrap(counting(5000));
    auto total = x;
    for (int i = 0; i < 100; ++i)
        total = lz.call("opencl1.2:(global int* o, global const int* a, global const int* b) { size_t i = "
                        "get_global_id(0); o[i] = a[i] + b[i]; }",
                        {.global = 5000}, {{"a", add(lz, x, i)}, {"b", total}});
    lz.eval({total});
    BOOST_TEST(port->bytes() <= 4 * x.size_bytes());
}

BOOST_FIXTURE_TEST_CASE(small_results_leave_the_large_temporaries_free, Planning) {
    constexpr std::size_t items = 1 << 20;
    std::vector<Blob> firsts(200);
    for (int i = 0; i < 200; ++i) firsts[i] = spin(lz, items, i).slice(0, 1);
    const auto all = concat(std::exchange(firsts, {}));
    lz.eval({all});
    BOOST_TEST(port->bytes() < 2 * items * sizeof(int));
}

BOOST_FIXTURE_TEST_CASE(reductions_hand_their_input_on_to_the_next_subtree, Planning) {
    for (const std::size_t items : {1 << 14, 1 << 17}) {
        std::vector<Blob> best(200);
        for (int i = 0; i < 200; ++i) best[i] = lz.call("op:argmax", {spin(lz, items, i).as<float>()});
        lz.eval(best);
        BOOST_TEST(port->bytes() < 3 * items * sizeof(float));
    }
}

BOOST_FIXTURE_TEST_CASE(small_long_kernels_run_side_by_side_and_unfused, Planning) {
    std::vector<Blob> small(8);
    std::vector<Blob> large(8);
    for (int i = 0; i < 8; ++i) {
        small[i] = spin(fusing, 64, i);
        large[i] = spin(fusing, 1 << 20, i);
    }
    fusing.eval(small);
    BOOST_TEST(port->ops.size() == 8U);
    BOOST_TEST(port->queues() == 8U);
    fusing.eval(large);
    BOOST_TEST(port->queues() == 1U);
}

BOOST_FIXTURE_TEST_CASE(a_prime_size_is_launched_like_its_neighbour, Planning) {
    lz.eval({spin(lz, 1 << 16, 0)});
    const ForkSize neighbour = port->ops.at(0).fork;
    lz.eval({spin(lz, 65521, 0)});
    BOOST_TEST((port->ops.at(0).fork == neighbour));
    BOOST_TEST(neighbour.local[0] >= 64U);
}

BOOST_FIXTURE_TEST_CASE(native_calls_never_fuse, Planning) {
    auto x = fusing.wrap(counting(5000));
    for (int i = 0; i < 6; ++i)
        x = fusing.call(increment, {.global = 5000, .math = i < 3 ? Math::strict : Math::native}, {x, i});
    BOOST_REQUIRE(fusing.fused_groups({x}).size() == 1U);
    BOOST_TEST(fusing.fused_groups({x})[0].size() == 3U);
    fusing.eval({x});
    BOOST_TEST(port->count(DependOp::Kind::kernel) == 4U);
    BOOST_TEST(!x.reproducible());
}

BOOST_FIXTURE_TEST_CASE(a_device_that_cannot_comply_says_what_it_lacks, Planning) {
    const auto refused = [&](const std::string& body, std::string_view lack) {
        const auto y = lz.call("opencl1.2:(global float* o, float a, float b) {" + body + "}", {.global = 1},
                               {out(1), 1, 3});
        check_throws<Unsupported>([&] { lz.eval({y}); }, {"recorder", lack});
    };
    port->device.unfit = "it is made of wood";
    refused("*o = a * b;", "wood");
    port->device.unfit.clear();
    port->device.little_endian = false;
    refused("*o = a;", "little-endian");
}
