#include "tests/support.hpp"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <thread>

using namespace lazycl;
using namespace lazycl::test;

BOOST_AUTO_TEST_SUITE(lifetime)

void on_threads(int count, const std::function<void(int)>& work) {
    std::vector<std::jthread> threads(count);
    for (int i = 0; i < count; ++i) threads[i] = std::jthread{work, i};
}

int exit_status_of(pid_t child) {
    int status = -1;
    waitpid(child, &status, 0);
    return status;
}

BOOST_AUTO_TEST_CASE(blobs_outlive_their_runtime_and_die_on_other_threads) {
    Blob pending;
    Blob evaluated;
    {
        const Runtime lz;
        lz.eval({evaluated = add(lz, lz.wrap(counting(3)), 1)});
        pending = add(lz, evaluated, 1);
    }
    check_equal(pending.slice(1, 2), counting(2, 3));
    std::jthread{[gone = std::move(pending)] {}}.join();
    check_equal(evaluated, counting(3, 1));
}

BOOST_AUTO_TEST_CASE(threads_share_a_kernel_and_a_pending_blob) {
    const Runtime lz{{.fusion = Fusion::never}};
    const auto shared = add(lz, lz.wrap(counting(64)), 1);
    std::atomic<int> right = 0;
    on_threads(8, [&](int thread) {
        for (int k = 100 * thread; k < 100 * thread + 25; ++k)
            right += add(lz, shared, k).to_vector<int>() == counting(64, k + 1) && shared.at<int>(63) == 64
                         ? 1
                         : 0;
    });
    BOOST_TEST(right == 200);
    BOOST_TEST(lz.stats().launches == 201U);
}

// PoCL aborts if it is left to run one kernel at two sizes at once.
BOOST_AUTO_TEST_CASE(one_kernel_runs_at_several_sizes_at_once) {
    const auto count = [](const Runtime& lz, std::size_t items, int steps) {
        return lz.call("opencl1.2:(global int* o, int n) { while (n--) atomic_inc(o + get_group_id(0)); }",
                       {.global = items, .local = 1}, {out(items), steps});
    };
    const Runtime lz;
    const Runtime other;
    lz.eval({count(lz, 1, 1), count(other, 1, 1)}); // compiles
    const auto slow = count(lz, 1, 2'000'000);
    const auto evaluation = lz.start({slow});
    for (std::size_t items = 2; items < 4 || (items < 500 && !evaluation.ready()); ++items)
        BOOST_TEST(count(items % 2 == 0 ? lz : other, items, 3).at<int>(items - 1) == 3);
    BOOST_TEST(slow.at<int>(0) == 2'000'000);
}

BOOST_AUTO_TEST_CASE(threads_make_equal_calls_under_a_tight_limit) {
    const Runtime lz{{.fusion = Fusion::never, .memory_limit = 4096}};
    const auto x = lz.wrap(counting(256));
    std::atomic<int> right = 0;
    on_threads(4, [&](int) {
        for (int k = 0; k < 100; ++k) {
            const auto middle = add(lz, add(lz, x, k), 1);
            right += add(lz, middle, 1).to_vector<int>() == counting(256, k + 2) && middle.at<int>(0) == k + 1
                         ? 1
                         : 0;
        }
    });
    BOOST_TEST(right == 400);
    BOOST_TEST(lz.stats().peak_device_bytes <= 4096U);
}

BOOST_AUTO_TEST_CASE(long_chains_need_no_stack) {
    const Runtime lz{{.fusion = Fusion::never}};
    int last = 0;
    on_small_stack([&] {
        auto x = lz.wrap(counting(1));
        for (int i = 0; i < 1'000'000; ++i) x = add(lz, x, 1);
        x = lz.wrap(counting(1));
        for (int i = 0; i < 100'000; ++i) x = add(lz, x, 1);
        last = x.at<int>(0);
    });
    BOOST_TEST(last == 100'000);
    BOOST_TEST(lz.stats().pending_nodes == 0U);
}

BOOST_AUTO_TEST_CASE(long_chains_of_host_calls_need_no_stack) {
    const Runtime lz;
    int last = 0;
    on_small_stack([&] {
        const auto chain = [&] {
            auto x = lz.wrap(std::vector{7});
            for (int i = 0; i < 10'000; ++i)
                x = lz.call("try:", {lz.apply([x](const auto&) { return x; }, {})});
            return x;
        };
        chain();
        last = chain().at<int>(0);
    });
    BOOST_TEST(last == 7);
    BOOST_TEST(lz.stats().pending_nodes == 0U);
}

BOOST_AUTO_TEST_CASE(a_forked_child_is_refused_and_the_parent_goes_on) {
    std::optional<Runtime> lz{std::in_place};
    auto x = add(*lz, lz->wrap(counting(2)), 1);
    lz->eval({x});
    const pid_t child = fork();
    if (child == 0) {
        const auto refused = [](const std::function<void()>& action) {
            try {
                action();
            } catch (const Error& error) {
                return std::string_view{error.what()}.find("fork") != std::string_view::npos;
            }
            return false;
        };
        const bool all = refused([&] { (void)x.at<int>(0); }) && refused([&] { add(*lz, x, 1); }) &&
                         refused([] { Runtime{}; });
        x = {};
        lz.reset();
        _exit(all ? 0 : 1);
    }
    BOOST_TEST(exit_status_of(child) == 0);
    check_equal(add(*lz, x, 1), counting(2, 2));
}

BOOST_AUTO_TEST_CASE(leave_work_queued, *boost::unit_test::disabled()) {
    static const Runtime lz;
    static auto x = lz.wrap(counting(1000));
    for (int frame = 0; frame < 2; ++frame)
        lz.eval({x = add(lz, add(lz, x, 1), 1)}); // starts a background compile
    for (int i = 0; i < 1000; ++i) x = add(lz, x, 1);
    BOOST_TEST(lz.start({x}).progress().done <= 1000U);
}

BOOST_AUTO_TEST_CASE(exit_with_work_queued_is_clean) {
    std::string program = boost::unit_test::framework::master_test_suite().argv[0];
    std::string choice = "--run_test=lifetime/leave_work_queued";
    const std::array<char*, 3> arguments{program.data(), choice.data(), nullptr};
    pid_t child = 0;
    BOOST_REQUIRE(posix_spawn(&child, program.c_str(), nullptr, nullptr, arguments.data(), environ) == 0);
    BOOST_TEST(exit_status_of(child) == 0);
}

BOOST_AUTO_TEST_SUITE_END()
