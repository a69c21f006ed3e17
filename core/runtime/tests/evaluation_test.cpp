#include "tests/posing_port.hpp"
#include "tests/support.hpp"

#include <lazycl/interrupt.hpp>

#include <future>

using namespace lazycl;
using namespace lazycl::test;

BOOST_AUTO_TEST_SUITE(evaluation)

Blob add_in_place(const Runtime& lz, std::size_t size, const Argument::Value& x, int k) {
    return lz.call("opencl1.2:(global int* x, int k) { x[get_global_id(0)] += k; }", {.global = size},
                   {{"x", x}, {"k", k}});
}

/// A blob that can't be evaluated until `open` is called.
struct Gate {
    explicit Gate(const Runtime& lz)
        : blob(lz.generate<int>(1, [this](std::size_t) {
              reached.set_value();
              opened.get_future().wait();
              return 1;
          })) {}
    std::promise<void> reached, opened;
    Blob blob;
};

BOOST_AUTO_TEST_CASE(a_read_evaluates_what_it_needs_and_keeps_what_is_held) {
    const Runtime lz{{.fusion = Fusion::never}};
    const auto x = lz.wrap(counting(4));
    const auto held = add(lz, add(lz, x, 1), 1);
    const auto top = add(lz, held, 1);
    const auto aside = add(lz, held, 2);
    BOOST_TEST(lz.stats().pending_nodes == 4U);
    BOOST_TEST(lz.stats().pending_bytes == 16U);
    BOOST_TEST(lz.stats().launches == 0U);
    check_equal(top, counting(4, 3));
    BOOST_TEST(held.evaluated());
    BOOST_TEST(!aside.evaluated());
    BOOST_TEST(lz.stats().downloads == 1U);
    BOOST_TEST(lz.stats().pending_nodes == 1U);
    check_equal(held, counting(4, 2));
    check_equal(add(lz, x, 9), counting(4, 9));
    BOOST_TEST(lz.stats().launches == 4U);
    BOOST_TEST(lz.stats().uploads == 1U);
}

BOOST_AUTO_TEST_CASE(equal_pending_calls_run_once) {
    const Runtime lz{{.fusion = Fusion::never}};
    const auto x = lz.wrap(counting(4));
    std::vector<Blob> results(30);
    for (int i = 0; i < 30; ++i) results[i] = add(lz, add(lz, x, i % 3), 1);
    lz.eval(results);
    BOOST_TEST(lz.stats().launches == 6U);
    for (int i = 0; i < 30; ++i) check_equal(results[i], counting(4, i % 3 + 1));
}

BOOST_AUTO_TEST_CASE(a_pending_by_value_argument_ends_a_stage) {
    const Runtime lz;
    const auto x = lz.wrap(counting(3));
    check_equal(add(lz, add(lz, x, 1), add(lz, lz.wrap(std::vector{40}), 1)), counting(3, 42));
    BOOST_TEST(lz.stats().batches == 2U);
}

BOOST_AUTO_TEST_CASE(after_a_failure_finished_stages_stay_and_the_rest_is_tried_again) {
    const auto port = std::make_shared<Relay>();
    const Runtime lz{port, {.fusion = Fusion::never}};
    const auto k = add(lz, lz.wrap(std::vector{4}), 1);
    const auto result = add_in_place(lz, 3, add(lz, add(lz, lz.wrap(counting(3)), 1), k), 10);
    port->before_dependnet = [sent = 0]() mutable {
        if (++sent == 2) throw EvaluationError{"a passing fault"};
    };
    check_throws<EvaluationError>([&] { lz.eval({result}); }, {"passing fault"});
    BOOST_TEST(k.evaluated());
    BOOST_TEST(!result.evaluated());
    check_equal(result, counting(3, 16));
    BOOST_TEST(lz.stats().launches == 4U);
}

BOOST_AUTO_TEST_CASE(consume_updates_in_place_and_gives_up_the_retry) {
    constexpr std::size_t size = 1 << 14;
    const auto port = std::make_shared<Relay>();
    const Runtime lz{port};
    auto x = add_in_place(lz, size, out(size), 1);
    for (int i = 0; i < 5; ++i) {
        lz.eval({x});
        x = add_in_place(lz, size, consume(std::move(x)), 1);
    }
    lz.eval({x});
    BOOST_TEST(lz.stats().peak_device_bytes < 2 * size * sizeof(int));

    auto shared = x;
    auto y = add_in_place(lz, size, consume(std::move(shared)), 1);
    lz.eval({y});
    BOOST_TEST(x.at<int>(size - 1) == 6);

    y = add_in_place(lz, size, consume(std::move(y)), 1);
    port->before_dependnet = [] { throw EvaluationError{"a passing fault"}; };
    check_throws<EvaluationError>([&] { lz.eval({y}); }, {"passing fault"});
    port->before_dependnet = nullptr;
    check_throws<EvaluationError>([&] { lz.eval({y}); }, {"consume"});
}

BOOST_AUTO_TEST_CASE(consume_touches_neither_borrowed_nor_viewed_bytes) {
    constexpr std::size_t size = 1 << 19;
    const Runtime lz{{.fusion = Fusion::never}};
    const auto memory = host_buffer(size * sizeof(int));
    std::fill(memory.bytes.begin(), memory.bytes.end(), std::byte{0});
    auto x = lz.borrow(Type::i32, memory.bytes, memory.mem);
    lz.eval({add(lz, x, 1)}); // now it is on the device too
    x = add_in_place(lz, size, consume(std::move(x)), 1);
    const auto view = x.view<int>();
    x = add_in_place(lz, size, consume(std::move(x)), 1);
    BOOST_TEST(x.at<int>(0) == 2);
    BOOST_TEST(view[0] == 1);
    BOOST_TEST((memory.bytes[0] == std::byte{0}));
}

BOOST_AUTO_TEST_CASE(start_returns_at_once_and_other_reads_do_not_wait_for_it) {
    const Runtime lz;
    Gate gate{lz};
    const auto slow = add(lz, gate.blob, 1);
    const auto evaluation = lz.start({slow});
    gate.reached.get_future().wait();
    check_equal(add(lz, lz.wrap(counting(2)), 1), counting(2, 1));
    BOOST_TEST(!evaluation.ready());
    BOOST_TEST(evaluation.progress().total == 2U);
    gate.opened.set_value();
    evaluation.wait();
    BOOST_TEST(evaluation.ready());
    BOOST_TEST(evaluation.progress().done == 2U);
    BOOST_TEST(slow.evaluated());
    BOOST_TEST(slow.at<int>(0) == 2);
}

BOOST_AUTO_TEST_CASE(a_cancelled_evaluation_leaves_its_blobs_valid) {
    const Runtime lz;
    Gate gate{lz};
    const auto slow = add(lz, gate.blob, 1);
    const auto evaluation = lz.start({slow});
    gate.reached.get_future().wait();
    evaluation.cancel();
    gate.opened.set_value();
    check_throws<Cancelled>([&] { evaluation.wait(); });
    BOOST_TEST(lz.stats().launches == 0U);
    BOOST_TEST(slow.at<int>(0) == 2);
}

void check_interruptions(const Runtime& lz) {
    struct Stop {};
    Gate gate{lz};
    const auto slow = add(lz, gate.blob, 1);
    {
        const auto reached = gate.reached.get_future();
        const Interruptible interruptible{[&] {
            reached.wait();
            throw Stop{};
        }};
        BOOST_CHECK_THROW((void)slow.at<int>(0), Stop);
        BOOST_CHECK_THROW(lz.eval({slow}), Stop);
        const auto evaluation = lz.start({slow});
        BOOST_CHECK_THROW(evaluation.wait(), Stop);
        evaluation.cancel();
    }
    gate.opened.set_value();
    const Interruptible patient{[] {}};
    for (int k = 0; k < 100; ++k) BOOST_TEST(add(lz, slow, k).at<int>(0) == 2 + k);
    const auto failing = lz.generate<int>(1, [](std::size_t) -> int { throw FileError{"no such number"}; });
    check_throws<FileError>([&] { lz.eval({failing}); }, {"no such number"});
}

BOOST_AUTO_TEST_CASE(an_interrupted_wait_leaves_its_blobs_valid) {
    check_interruptions(Runtime{});
    // With cores to spare, the waits for a GPU spin at first.
    check_interruptions(Runtime{std::make_shared<PosingPort>()});
}

BOOST_AUTO_TEST_CASE(use_swaps_backends_with_blobs_alive) {
    const Runtime lz;
    const std::string first = lz.device().backend;
    auto x = lz.wrap(counting(5));
    int total = 0;
    for (const auto& entry : devices()) {
        if (!entry.info) continue;
        const auto evaluated = add(lz, x, 1);
        lz.eval({evaluated});
        const auto pending = add(lz, evaluated, 1);
        lz.use(entry.backend);
        BOOST_TEST(lz.device().backend == entry.info->backend);
        lz.eval({x = add(lz, pending, 1)});
        lz.use(first);
        check_equal(evaluated, counting(5, total + 1));
        total += 3;
    }
    check_equal(x, counting(5, total));
    check_throws<BackendUnavailable>([&] { lz.use("no-such-backend"); }, {"no-such-backend"});
    BOOST_TEST(lz.device().backend == first);
}

BOOST_AUTO_TEST_CASE(another_runtimes_blob_is_evaluated_by_its_owner) {
    const Runtime lz;
    const Runtime other{{.backend = "reference"}};
    check_equal(add(lz, add(other, add(lz, other.wrap(counting(3)), 1), 1), 1), counting(3, 3));
    BOOST_TEST(lz.stats().launches == 2U);
    BOOST_TEST(other.stats().launches == 1U);
}

BOOST_AUTO_TEST_CASE(a_trace_has_planning_and_kernels) {
    std::mutex mutex;
    std::string categories;
    const Runtime lz{{.trace = [&](const TraceEvent& event) {
        const std::lock_guard lock{mutex};
        if (event.begin <= event.end) categories += event.category + ' ';
    }}};
    check_equal(add(lz, lz.wrap(counting(3)), 1), counting(3, 1));
    BOOST_TEST(categories.find("plan") != std::string::npos);
    BOOST_TEST(categories.find("kernel") != std::string::npos);
}

BOOST_AUTO_TEST_SUITE_END()
