#include "tests/support.hpp"

#include <cstdlib>
#include <future>
#include <random>
#include <thread>

using namespace lazycl;
using namespace lazycl::test;

BOOST_AUTO_TEST_SUITE(fusion)

constexpr std::string_view forest_code = "opencl1.2:"
#include "forest.cl.inc"
    ;

Blob special_values(const Runtime& lz, std::mt19937& random, std::size_t size) {
    constexpr std::array<std::uint32_t, 8> specials{0,          0x80000000, 0x7f800000, 0xff800000,
                                                    0xffc00001, 0x7f800001, 1,          0x7f7fffff};
    std::vector<std::uint32_t> bits(size);
    for (auto& word : bits)
        word = random() % 8 == 0
                   ? specials[random() % specials.size()]
                   : std::bit_cast<std::uint32_t>(static_cast<float>(random() % 2001) / 300 - 3);
    return lz.wrap(bits).as<float>();
}

/// The digests of a random forest's results, and of the intermediates that it holds. `other` makes some of
/// the calls. As the `oracle` it leaves out what saves copies.
std::vector<std::string> run_forest(const Runtime& lz, const Runtime& other, unsigned seed,
                                    bool oracle = false) {
    constexpr std::array kernels{
        "scale",        "divide",     "squash",          "move",         "bits",     "guarded",
        "leaves_early", "accumulate", "reads_an_output", "does_nothing", "rewrites", "one_byte",
        "stencil",      "shifted",    "window",          "in_groups"};
    constexpr std::size_t elementwise = 11;
    constexpr std::array<std::size_t, 6> sizes{1, 37, 256, 700, 1031, 4099};
    std::mt19937 random{seed};
    const std::size_t size = sizes[seed % sizes.size()];
    std::vector<Blob> made{special_values(lz, random, size), special_values(lz, random, size)};
    std::vector<Blob> held;
    const auto any = [&] { return made[random() % 2 == 0 ? made.size() - 1 : random() % made.size()]; };
    const auto start = [&]() -> Argument::Value {
        if (random() % 2 == 0) return out(size);
        if (random() % 2 == 0) return any();
        return consume(any());
    };
    const auto sliced = [&](const Blob& blob, std::size_t first, std::size_t count) {
        if (!oracle) return blob.slice(first, count);
        const auto all = blob.to_vector<float>();
        return lz.wrap(std::span{all}.subspan(first, count));
    };
    // It only moves bits, so every compiler gives the same.
    const auto natively = [&](const Argument::Value& a, const Blob& b) {
        return lz.call_all(
            "opencl1.2:(global uint* a, global uint* b) { b[get_global_id(0)] ^= a[get_global_id(0)] >> 9; }",
            {.global = size, .math = oracle ? Math::strict : Math::native},
            {{"a", a}, {"b", b.as<std::uint32_t>()}});
    };
    for (int call = 0; call < 10; ++call) {
        if (random() % 16 == 0) lz.eval({any()});
        if (random() % 8 == 0) {
            const Blob a = any().as<std::uint32_t>();
            const Blob b = any();
            const auto outputs = random() % 2 == 0 ? natively(a, b) : natively(consume(Blob{a}), b);
            if (random() % 2 == 0) (random() % 2 == 0 ? held : made).push_back(outputs["a"].as<float>());
            made.push_back(outputs["b"].as<float>());
        }
        if (random() % 8 == 0) {
            const Blob pair = concat({any(), any()});
            if (random() % 2 == 0) lz.eval({pair});
            const std::size_t first = random() % 2 == 0 ? random() % size : random() % size / 32 * 32;
            made.push_back(sliced(pair, first, size));
        }
        if (random() % 16 == 0) made.push_back(concat({any().slice(1, size - 1), any().slice(0, 1)}));
        const Launch launch{.global = random() % 16 == 0 ? size / 2 : size,
                            .kernel = kernels[random() % (random() % 2 == 0 ? elementwise : kernels.size())]};
        const Runtime& caller = random() % 4 == 0 ? other : lz;
        const auto outputs = caller.call_all(forest_code, launch,
                                             {{"p", start()},
                                              {"q", start()},
                                              {"a", any()},
                                              {"b", any()},
                                              {"k", static_cast<double>(random() % 9) / 4 - 1}});
        if (random() % 3 == 0) made.push_back(outputs["q"]);
        made.push_back(outputs["p"]);
        if (random() % 4 == 0) held.push_back(any());
    }
    held.push_back(made.back());
    made.clear();
    lz.eval({held.back(), held[random() % held.size()]});
    std::vector<std::string> digests(held.size());
    std::transform(held.begin(), held.end(), digests.begin(), std::mem_fn(&Blob::digest));
    return digests;
}

/// The suite's device as one of `kind` that needs lowered code. So `reference` interprets fused kernels.
Runtime fusing_as(DeviceInfo::Kind kind) {
    const auto port = std::make_shared<Relay>();
    port->claimed.kind = kind;
    port->claimed.strict = false;
    return Runtime{port, {.fusion = Fusion::always, .trace = [](const TraceEvent& event) {
                              if (event.name.starts_with("not fused")) BOOST_ERROR(event.name);
                          }}};
}

unsigned setting(const char* name, unsigned otherwise) {
    const char* const text = std::getenv(name);
    return text != nullptr ? std::stoul(text) : otherwise;
}

BOOST_AUTO_TEST_CASE(random_forests_give_the_same_bytes_fused_unfused_and_on_reference) {
    const Runtime reference{{.backend = "reference"}};
    const Runtime unfused{{.fusion = Fusion::never}};
    const Runtime cramped{{.fusion = Fusion::never, .memory_limit = 110'000}};
    const Runtime as_cpu = fusing_as(DeviceInfo::Kind::cpu);
    const Runtime as_gpu = fusing_as(DeviceInfo::Kind::gpu);
    const unsigned first = setting("LAZYCL_TEST_FIRST_FOREST", 1);
    const unsigned forests = setting("LAZYCL_TEST_FORESTS", 200);
    // A driver takes seconds over each forest's fused kernels, so unless more are asked for it gets a few.
    const unsigned fused = setting("LAZYCL_TEST_FORESTS", unfused.device().strict ? forests : 6);
    // No CPU's driver is ever given a GPU's form, and PoCL's compiler aborts on some of its barriers.
    const bool both_forms = unfused.device().strict || unfused.device().kind != DeviceInfo::Kind::cpu;
    std::array<std::uint64_t, 3> launches{};
    for (unsigned seed = first; seed < first + forests; ++seed) {
        const auto expected = run_forest(reference, reference, seed, true);
        const auto check = [&](const Runtime& lz, const char* way, const Runtime* other = nullptr) {
            BOOST_TEST_CONTEXT("seed " << seed << ", " << way)
            BOOST_CHECK(run_forest(lz, other != nullptr ? *other : lz, seed) == expected);
        };
        check(unfused, "unfused");
        check(cramped, "under a memory limit");
        check(cramped, "shared between two Runtimes", &reference);
        if (seed >= first + fused) continue;
        check(as_cpu, "fused for a CPU");
        if (both_forms) check(as_gpu, "fused for a GPU");
        launches = {unfused.stats().launches, as_cpu.stats().launches, as_gpu.stats().launches};
    }
    if (fused > 1) BOOST_TEST(std::max(launches[1], launches[2]) < launches[0]);
}

BOOST_AUTO_TEST_CASE(a_fused_output_that_is_never_written_has_its_starting_contents) {
    constexpr std::string_view code = R"(opencl1.2:(global int* o, global const int* x, global int* zeros) {
        size_t i = get_global_id(0);
        o[i] = x[AT] + zeros[i];
    })";
    const Runtime lz = fusing_as(Runtime{}.device().kind);
    for (const char* index : {"-DAT=i", "-DAT=0"}) {
        const auto x = add(lz, lz.wrap(std::vector(8, 1)), 2);
        const auto outputs = lz.call_all(code, {.global = 8, .options = index}, {out(8), x, out(8)});
        const auto same = lz.call("opencl1.2:(global int* state) {}", {.global = 8}, {outputs["o"]});
        const auto before = lz.stats().launches;
        check_equal(same, std::vector(8, 3));
        check_equal(outputs["zeros"], std::vector(8, 0));
        BOOST_TEST(lz.stats().launches == before + 1);
    }
}

BOOST_AUTO_TEST_CASE(the_tests_run_with_garbage_in_new_buffers) {
    const DependParam untouched{0, 6};
    const auto result = open_backend("")->call_dependnet({}, {}, {&untouched, 1});
    std::string bytes(untouched.bytes, '\0');
    result.outs[0]->read(0, std::as_writable_bytes(std::span{bytes}));
    BOOST_TEST(bytes == std::string(untouched.bytes, 0x5b));
}

Blob chain_of_eight(const Runtime& lz, std::size_t size, int k) {
    auto x = lz.wrap(counting(size));
    for (int i = 0; i < 8; ++i) x = add(lz, x, k);
    return x;
}

BOOST_AUTO_TEST_CASE(eight_elementwise_calls_are_one_launch_planned_once) {
    const Runtime lz{{.fusion = Fusion::always}};
    for (int k = 0; k < 5; ++k) check_equal(chain_of_eight(lz, 5003, k), counting(5003, 8 * k));
    BOOST_TEST(lz.stats().launches == (lz.device().strict ? 40U : 5U));
    BOOST_TEST(lz.stats().plans == 1U);
    check_equal(chain_of_eight(lz, 2000, 1), counting(2000, 8));
    BOOST_TEST(lz.stats().compiles <= 1U);
}

BOOST_AUTO_TEST_CASE(automatic_fusion_never_waits_for_the_compiler) {
    const auto port = std::make_shared<Relay>();
    std::promise<void> release;
    port->before_prepare = [released = release.get_future().share()](const KernelCode& code) {
        if (code.label.find("fused") != std::string::npos) released.wait();
    };
    const Runtime lz{port};
    int k = 0;
    const auto launches_of_a_frame = [&] {
        const auto before = lz.stats().launches;
        ++k;
        BOOST_TEST((chain_of_eight(lz, 5003, k).to_vector<int>() == counting(5003, 8 * k)));
        return lz.stats().launches - before;
    };
    for (int frame = 0; frame < 5; ++frame) BOOST_TEST(launches_of_a_frame() == 8U);
    release.set_value();
    if (lz.device().strict) return;
    while (launches_of_a_frame() > 1) std::this_thread::sleep_for(std::chrono::milliseconds{20});
    BOOST_TEST(launches_of_a_frame() == 1U);
}

BOOST_AUTO_TEST_SUITE_END()
