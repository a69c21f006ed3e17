// Accesses out of bounds. `reference` is the oracle for what is one, and for the words that report it.
#include "support.hpp"
#include "tests/support.hpp"

#include <regex>

namespace compiler_test {
BOOST_AUTO_TEST_SUITE(bounds)

using test::check_equal;
using test::check_throws;
using test::counting;

constexpr std::string_view bounds_code = "opencl1.2:"
#include "bounds.cl.inc"
    ;

Blob call(const Runtime& lz, std::string kernel, Sizes global, Arguments arguments,
          Bounds bounds = Bounds::unset) {
    return lz.call(bounds_code,
                   {.global = global, .kernel = std::move(kernel), .file = "b.cl", .bounds = bounds},
                   arguments);
}

Blob ints(const Runtime& lz, std::vector<int> values) { return lz.wrap(std::move(values)); }

Blob gather(const Runtime& lz, std::vector<int> index, Bounds bounds = Bounds::unset) {
    const std::size_t count = index.size();
    return call(lz, "gather", count,
                {out(count), lz.wrap(std::vector{1.F, 2.F, 3.F}), ints(lz, std::move(index))}, bounds);
}

/// Without the backend's name. Empty if there is no fault.
std::string fault_of(const Blob& blob) try {
    std::ignore = blob.digest();
    return {};
} catch (const KernelFault& fault) {
    return std::regex_replace(fault.what(), std::regex(" on \\S+: "), ": ");
}

BOOST_AUTO_TEST_CASE(a_stray_load_reads_zero_and_warns_once_unless_the_call_says_otherwise) {
    std::vector<std::string> warnings;
    const Runtime lz{{.warn = [&](const std::string& message) { warnings.push_back(message); }}};
    check_equal<float>(gather(lz, {2, 0, 1}), {3, 1, 2});
    check_equal<float>(gather(lz, {2, 0, 1}, Bounds::off), {3, 1, 2});
    check_equal<float>(gather(lz, {2, 3, -1, INT32_MIN}, Bounds::zero), {3, 0, 0, 0});
    const std::string message =
        "b.cl:3, work-item 1: out-of-bounds read of 4 bytes at byte 12 of buffer 'src', which has 12 bytes";
    check_throws<KernelFault>(
        [&] {
            lz.eval({gather(lz, {2, 3}, Bounds::fault)});
        },
        {"'gather' (b.cl) on ", message});
    BOOST_TEST(warnings.empty());
    BOOST_TEST(lz.stats().stray_loads == 0U);
    if (lz.device().strict)
        return check_throws<KernelFault>([&] { lz.eval({gather(lz, {2, 3})}); }, {message});

    check_equal<float>(gather(lz, {2, 3}), {3, 0});
    check_equal<float>(gather(lz, {-7, 1 << 30, 0}), {0, 0, 1});
    BOOST_TEST(lz.stats().stray_loads == 2U);
    BOOST_REQUIRE(warnings.size() == 1U);
    BOOST_TEST(warnings[0].find(message) != std::string::npos, warnings[0]);
}

BOOST_AUTO_TEST_CASE(every_space_and_kind_of_access_is_reported_in_the_words_of_reference) {
    const auto run = [](const Runtime& lz, int which, int by, Bounds bounds) {
        return lz.call(bounds_code, {.global = {2, 2}, .local = {2, 2}, .kernel = "ways", .bounds = bounds},
                       {out(5), ints(lz, {7, 8}), local(3), lz.wrap(std::vector<float>(8, 1)), which, by});
    };
    const Runtime oracle{{.backend = "reference"}};
    for (const Runtime& lz : {Runtime{}, Runtime{std::make_shared<PosingPort>()}}) {
        for (int which = 0; which <= 12; ++which) {
            BOOST_TEST_CONTEXT("way " << which) {
                const std::string expected = fault_of(run(oracle, which, 1, Bounds::fault));
                BOOST_TEST(expected.find("work-item (1, 1)") != std::string::npos);
                BOOST_TEST(fault_of(run(lz, which, 1, Bounds::fault)) == expected);
                BOOST_TEST(run(lz, which, 0, Bounds::fault).digest() ==
                           run(oracle, which, 0, Bounds::fault).digest());
            }
        }
    }
}

BOOST_AUTO_TEST_CASE(the_bytes_that_are_inside_are_still_read) {
    const Runtime lz;
    const Blob text = lz.wrap(std::vector<std::uint8_t>{1, 2, 3, 4, 5, 6});
    check_equal<std::uint32_t>(call(lz, "tails", 1, {out(2), text}, Bounds::zero),
                               {0x04030201, 0x0605, 0, 0, 0, 0x0605, 0, 6});
    check_equal<std::uint32_t>(call(lz, "tails", 1, {out(2), text.slice(0, 0)}, Bounds::zero),
                               std::vector<std::uint32_t>(8));
    check_throws<ArgumentError>([&] { call(lz, "tails", 1, {out(2), text}); }, {"reaches element"});
}

BOOST_AUTO_TEST_CASE(a_stray_store_or_atomic_is_a_fault_in_every_mode) {
    const Runtime lz;
    for (const Bounds bounds : {Bounds::unset, Bounds::zero}) {
        check_throws<KernelFault>(
            [&] {
                lz.eval({call(lz, "scatter", 3, {out(3), ints(lz, {0, 1 << 28, 2})}, bounds)});
            },
            {"b.cl:7, work-item 1", "write of 4 bytes at byte 1073741824 of buffer 'out'"});
    }
    check_throws<KernelFault>(
        [&] {
            lz.eval({call(lz, "count", 3, {out(2), ints(lz, {0, 1, -1})})});
        },
        {"work-item 2", "atomic update of 4 bytes at byte -4 of buffer 'bins'"});
    check_throws<KernelFault>(
        [&] {
            lz.eval({call(lz, "runaway", 1, {out(4), 3})});
        },
        {"at byte 17179869180"});
}

BOOST_AUTO_TEST_CASE(a_bad_index_of_scatter_add_is_a_fault) {
    const Runtime lz;
    for (const std::size_t bins : {2, 1 << 20}) {
        const Blob sums = scatter_add(lz, lz.wrap(std::vector<float>(bins)), ints(lz, {0, -1}),
                                      lz.wrap(std::vector{1.F, 2.F}));
        check_throws<KernelFault>([&] { lz.eval({sums}); }, {"work-item 1: out-of-bounds atomic update"});
    }
}

BOOST_AUTO_TEST_CASE(a_work_item_that_faults_hangs_no_barrier) {
    for (const Runtime& lz : {Runtime{}, Runtime{std::make_shared<PosingPort>()}}) {
        const auto run = [&](const std::vector<int>& index) {
            return call(lz, "rounds", 64, {out(64), ints(lz, {3}), ints(lz, index)}, Bounds::fault);
        };
        std::vector<int> index(64);
        check_equal(run(index), std::vector<int>(64, 0 + 1 + 3));
        for (const int item : {0, 37, 63}) {
            index.assign(64, 0);
            index[item] = 1;
            check_throws<KernelFault>([&] { lz.eval({run(index)}); },
                                      {"work-item " + std::to_string(item) + ":"});
        }
    }
}

BOOST_AUTO_TEST_CASE(nothing_from_a_fault_is_kept_and_all_else_stays_usable) {
    for (const Fusion fusion : {Fusion::never, Fusion::always}) {
        const Runtime lz{{.fusion = fusion}};
        Blob state = test::add(lz, ints(lz, {10, 20, 30}), 1);
        lz.eval({state});
        const Blob updated = call(lz, "count", 2, {consume(std::move(state)), ints(lz, {0, 2})});
        const Blob bad = call(lz, "scatter", 3, {out(3), test::add(lz, ints(lz, {0, 1, 2}), 1)});
        const Blob after = test::add(lz, bad, 5);
        const Blob beside = test::add(lz, ints(lz, {4, 5, 6}), 2);
        check_throws<KernelFault>([&] { lz.eval({updated, after, beside}); }, {"'scatter'", "work-item 2"});
        BOOST_TEST(!bad.evaluated());
        BOOST_TEST(!after.evaluated());
        check_equal<int>(beside, {6, 7, 8});
        // `reference` stops at once, so there the consumed value is gone, as after any failure.
        if (!lz.device().strict) check_equal<int>(updated, {12, 21, 32});
        check_throws<KernelFault>([&] { lz.eval({after}); }, {"'scatter'", "work-item 2"});
        check_equal<int>(lz.call("try:", {after, beside}), {6, 7, 8});
    }
}

BOOST_AUTO_TEST_CASE(a_fused_pass_names_the_step_that_strays) {
    const Runtime lz{{.fusion = Fusion::always}};
    std::vector<int> values(2001, 1);
    const auto run = [&] {
        const Blob squares =
            call(lz, "look_up", 2001, {out(2001), test::add(lz, ints(lz, values), 1)}, Bounds::fault);
        return test::add(lz, squares, 1);
    };
    check_equal(run(), std::vector<int>(2001, 5));
    BOOST_TEST((lz.device().strict || lz.stats().launches == 1U));
    values[2000] = 3;
    check_throws<KernelFault>([&] { lz.eval({run()}); },
                              {"'look_up'", "work-item 2000", "private array 'squares'"});
}

BOOST_AUTO_TEST_CASE(a_cached_plan_follows_its_scalars_and_a_proven_batch_pays_nothing) {
    struct Counting : test::Relay {
        DependResult call_dependnet(std::span<const DependIn> ins, std::span<const DependOp> ops,
                                    std::span<const DependParam> outs) override {
            shape = {ins.size(), ops.size(), outs.size(), ops.back().args.size()};
            source = ops.back().code->source;
            return Relay::call_dependnet(ins, ops, outs);
        }
        std::array<std::size_t, 4> shape{};
        std::string source;
    };
    const auto port = std::make_shared<Counting>();
    const Runtime lz{port};
    const auto run = [&](int n, int by, Bounds bounds = Bounds::fault) {
        return call(lz, "shift", 8, {out(4), ints(lz, counting(6)), n, by}, bounds);
    };
    check_equal<int>(run(4, 2, Bounds::off), {2, 3, 4, 5});
    const auto unchecked = std::pair{port->shape, port->source};
    for (int round = 0; round < 2; ++round) {
        check_equal<int>(run(4, 2), {2, 3, 4, 5});
        BOOST_TEST((std::pair{port->shape, port->source} == unchecked));
        check_throws<KernelFault>([&] { lz.eval({run(4, 3)}); }, {"work-item 3", "buffer 'x'"});
        check_throws<KernelFault>([&] { lz.eval({run(5, -9)}); }, {"work-item 4", "buffer 'out'"});
        check_equal<int>(run(3, -1), {0, 0, 1, 0});
    }
    BOOST_TEST(lz.stats().plans == 2U);
}

BOOST_AUTO_TEST_CASE(one_of_several_like_calls_may_leave_its_bounds) {
    const Runtime lz{{.fusion = Fusion::never}};
    const auto run = [&](std::array<int, 3> shifts) {
        Blob x = ints(lz, counting(8));
        for (const int by : shifts) x = call(lz, "shift", 8, {out(8), x, 6, by}, Bounds::fault);
        return x;
    };
    check_equal<int>(run({0, 0, 0}), {0, 1, 2, 3, 4, 5, 0, 0});
    check_equal<int>(run({1, 1, 1}), {3, 4, 5, 6, 0, 0, 0, 0});
    check_throws<KernelFault>([&] { lz.eval({run({1, 1, 3})}); }, {"work-item 5", "at byte 32"});
    check_throws<KernelFault>([&] { lz.eval({run({2, 8, 2})}); }, {"out-of-bounds read"});
    check_equal<int>(run({2, 2, 2}), {6, 7, 0, 0, 0, 0, 0, 0});
}

BOOST_AUTO_TEST_CASE(bounds_are_part_of_a_call_and_only_of_a_strict_kernel) {
    const Runtime lz;
    const Blob plain = gather(lz, {0}), zero = gather(lz, {0}, Bounds::zero);
    BOOST_TEST((recipe_of(zero)->launch.bounds == Bounds::zero));
    BOOST_TEST((recipe_of(plain)->launch.bounds == Bounds::unset));
    check_throws<ArgumentError>([&] { return lz.call("op:sum", {.bounds = Bounds::off}, {plain}); },
                                {"bounds"});
    check_throws<ArgumentError>(
        [&] {
            return lz.call(bounds_code,
                           {.global = 1, .kernel = "runaway", .math = Math::native, .bounds = Bounds::fault},
                           {out(1), 0});
        },
        {"native", "\"fault\""});
}

BOOST_AUTO_TEST_SUITE_END()
} // namespace compiler_test
