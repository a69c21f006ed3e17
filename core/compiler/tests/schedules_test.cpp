// Which schedules a call is offered, however its kernel is spelt. That they keep its bits is for the random
// loop nests.
#include "compiler/study.hpp"

#include <boost/test/unit_test.hpp>

namespace lazycl::compiler::schedules_test {

DeviceInfo device_like(std::string vendor, std::string name, DeviceInfo::Kind kind) {
    return {.name = std::move(name),
            .vendor = std::move(vendor),
            .driver = "580",
            .kind = kind,
            .compute_units = 16,
            .max_group_items = 1024,
            .max_group_size = {1024, 1024, 64},
            .local_bytes = 49152,
            .subnormals = true,
            .exact_division = true,
            .doubles = true,
            .atomics64 = true};
}

const DeviceInfo gpu = device_like("NVIDIA", "", DeviceInfo::Kind::gpu);
const DeviceInfo cpu = device_like("", "pthread-", DeviceInfo::Kind::cpu);
constexpr std::size_t m = 600, n = 500, k = 70;
const ForkSize flat{1, {m * n, 1, 1}};
const ForkSize square{2, {n, m, 1}};

Schedules offered(const std::string& body, const ForkSize& fork, const DeviceInfo& device = gpu) {
    const std::string head =
        "(global float* o, global const float* a, global const float* b, int m, int n, int k) {";
    const clc::Kernel kernel = clc::compile({.text = head + "float s = 0;" + body + "}"}).kernels.at(0);
    const Study study(kernel, device);
    const Call call{fork, {{4 * m * n}, {4 * m * k}, {4 * k * n}, {4, m}, {4, n}, {4, k}}};
    return schedules(study, call, fit(study, call));
}

const std::string ids = "int c = get_global_id(0), r = get_global_id(1);";
const std::string product = "for (int j = 0; j < k; j++) s += a[r * k + j] * b[j * n + c]; o[r * n + c] = s;";

BOOST_AUTO_TEST_CASE(every_spelling_of_the_ids_gives_rows_and_columns) {
    const std::pair<std::string, ForkSize> spellings[] = {
        {ids, square},
        {"int r = get_global_id(0), c = get_global_id(1);", {2, {m, n, 1}}},
        {"int i = get_global_id(0), r = i / n, c = i % n;", flat},
        {"size_t i = get_global_id(0); if (i >= m * n) return; uint r = i / n, c = i - n * r;", flat},
        {"int i = get_group_id(0) * 100 + get_local_id(0), r = i / 500, c = i % n;",
         {1, flat.global, {100, 1, 1}}},
    };
    for (const auto& [text, fork] : spellings) {
        BOOST_TEST_CONTEXT(text) {
            const Fit tiled = offered(text + product, fork).fits.at(0);
            BOOST_TEST(tiled.fork.global == square.global);
            BOOST_TEST(tiled.variant.tile.items.y > 1U);
            BOOST_TEST(tiled.variant.tile.loops.at(0).runs_along_rounds == (std::vector{true, false}));
            const Fit jammed = offered(text + product, fork, cpu).fits.at(0);
            BOOST_TEST(jammed.fork.global[0] == n);
            BOOST_TEST(jammed.fork.global[1] < m);
        }
    }
}

BOOST_AUTO_TEST_CASE(rounds_are_counted_for_the_call) {
    const std::string step = "s = fmin(s, a[r * k + j] + b[j * n + c]);";
    const std::pair<std::string, std::size_t> loops[] = {
        {"for (size_t j = 0; j != k; ++j)" + step, k},
        {"for (int j = k - 1; j >= 0; j--)" + step, k},
        {"for (int j = 2; j <= k; j += 3)" + step, (k - 2) / 3 + 1},
        {"int j = k; while (j--)" + step, k},
        {"for (global const float *p = a + r * k, *e = p + k; p < e; b += n) s += *p++ * b[c];", k},
        {"for (int j = 0; j < k; j++) o[r * n + c] += a[r * k + j] * b[j * n + c];", k},
        // These wrap, never end, or differ between work-items.
        {"for (int j = 0; j != k; j += 3)" + step, 0},
        {"for (uint j = k; j < -1; j -= 4)" + step, 0},
        {"for (int j = 0; j < r; j++)" + step, 0},
        {"for (int j = 0; a[j] > 0; j++)" + step, 0},
    };
    for (const auto& [text, rounds] : loops)
        BOOST_TEST(offered(ids + text + "o[r * n + c] += s;", square).work == rounds * m * n, text);
}

BOOST_AUTO_TEST_CASE(a_loop_that_is_left_alone_has_a_reason) {
    const auto reason = [](const std::string& loop) {
        return offered(ids + loop + "o[c] = s;", square).notes.at(0);
    };
    BOOST_TEST(
        reason("for (int j = 0; j < r; j++) s += a[j];").ends_with("its rounds differ between work-items."));
    BOOST_TEST(
        reason("for (int j = 0; j < k; j++) if ((s += a[j]) > 9) break;").ends_with("left in two places."));
    BOOST_TEST(reason("for (int j = 0; j < 4; j++) s += a[j];").ends_with("it is short."));
}

BOOST_AUTO_TEST_CASE(a_row_an_item_is_loaded_by_the_whole_group) {
    const Tile tile =
        offered("int r = get_global_id(0); for (int j = 0; j < k; j++) s += a[r * k + j] * b[j]; o[r] = s;",
                flat)
            .fits.at(0)
            .variant.tile;
    BOOST_TEST(tile.size().y == 1U);
    BOOST_TEST(tile.loops.at(0).runs_along_rounds.at(0));
}

BOOST_AUTO_TEST_CASE(only_a_kernel_that_data_cannot_steer_is_timed) {
    BOOST_TEST(offered(ids + product, square).may_be_timed);
    BOOST_TEST(!offered(ids + "s = b[(int)a[r] - 1];" + product, square).may_be_timed);
    BOOST_TEST(!offered(ids + "while (s < 1) s += a[r];" + product, square).may_be_timed);
}

} // namespace lazycl::compiler::schedules_test
