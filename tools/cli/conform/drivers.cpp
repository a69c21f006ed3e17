// Small kernels of shapes that drivers have got wrong.
#include "trial.hpp"

namespace lazycl::cli {
namespace {

constexpr const char* drivers_code = "opencl1.2:"
#include "drivers.cl.inc"
    ;

/// The kernel's output comes first, and `others` after it.
void check_kernel(Trial& trial, const Launch& launch, std::vector<Argument> others,
                  const std::vector<int>& expected) {
    others.insert(others.begin(), out(expected.size()));
    trial.expect_equal(launch.kernel, expected, trial.lz.call(drivers_code, launch, others));
}

Launch in_groups(const std::string& kernel, std::size_t groups = 1, std::size_t size = 4) {
    return {.global = groups * size, .local = size, .kernel = kernel};
}

Launch alone(const std::string& kernel) { return {.global = 1, .kernel = kernel}; }

void check_barriers(Trial& trial) {
    check_kernel(trial, in_groups("barriers_in_both_branches"), {1, 2}, {1});
    check_kernel(trial, in_groups("barriers_in_both_branches"), {0, 2}, {2});
    check_kernel(trial, in_groups("local_scalar_in_a_loop"), {}, {0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2});
    check_kernel(trial, in_groups("interleaved_sum", 1, 8), {}, {8 * 9 / 2});
    try {
        check_kernel(trial, in_groups("interleaved_sum", 1, 256), {}, {256 * 257 / 2});
    } catch (const Unsupported& error) {
        // A driver may allow a kernel fewer items than its device claims.
        trial.expect(std::string_view(error.what()).find("256 work-items") != std::string_view::npos,
                     std::string("the refusal of a large group names its size: ") + error.what());
    }
    check_kernel(trial, in_groups("local_starts_at_zero", 1024), {local(4)}, std::vector<int>(4096, 791));
    check_kernel(trial, in_groups("early_returns", 3), {}, {4, 3, 0, 1, 0, 0, 0, 0, 4, 3, 0, 1});
}

void check_uneven_loops(Trial& trial) {
    check_kernel(trial, in_groups("barrier_in_the_first_round"), {}, {11, 22, 33, 4});
    check_kernel(trial, in_groups("barriers_in_the_first_rounds"), {2}, {22, 43, 64, 5});
    check_kernel(trial, in_groups("barrier_in_no_round"), {2}, {0, 1, 2, 3});
}

void check_integer_shapes(Trial& trial) {
    check_kernel(trial, alone("receding_counters"), {5}, std::vector<int>(6, 5));
    check_kernel(trial, alone("distant_bounds"), {UINT32_MAX - 1, INT32_MAX, 3}, {321045, 98, 123});
    check_kernel(trial, alone("far_beyond_bounds"), {INT32_MAX, INT32_MIN, 9}, {3, 9, 0, 9, INT32_MAX});
    check_kernel(trial, {.global = 4, .kernel = "split_and_unrolled"},
                 {trial.lz.generate<std::int64_t>(16, [](std::size_t i) { return i; })},
                 {1, 3, 6, 10, 5, 6, 7, 3});
    check_kernel(trial, alone("unrolled_to_a_minimum"), {4}, {1234, 1234567});
    check_kernel(trial, in_groups("tests_come_last"), {5}, {1234, 1234, 234, 34});
    check_kernel(trial, in_groups("exit_in_a_branch"), {2}, {0x7ff, 0xff, 0x1ff, 0x3ff});
    check_kernel(trial, alone("widened_comparisons"), {-5}, {1, 1, 0, 0, -5, -1, -1});
    check_kernel(trial, alone("ones_or_zeros"), {0}, {0, INT32_MIN, 0, 3});
    check_kernel(trial, alone("signs_of_negations"), {INT32_MIN}, {-1, -1, -1, -2});
    check_kernel(trial, alone("least_magnitudes"), {INT32_MIN, INT32_MIN, INT32_MIN, INT32_MIN, 7},
                 {-2, -2, -2, INT32_MIN});
    check_kernel(trial, alone("bytes_of_a_constant"), {}, {1, 2, 3, 4, 0x20001, 7});
    check_kernel(trial, alone("nested_blocks"), {1}, {1});
}

void check_float_shapes(Trial& trial) {
    constexpr std::size_t rows = 64;
    constexpr std::size_t columns = 1000;
    const auto terms = Noise{}.reals<float>(rows * columns);
    std::vector<float> sums(rows);
    for (std::size_t i = 0; i < terms.size(); ++i) sums[i / columns] += terms[i];
    // With one item to a group, a CPU driver turns to the loop for its vectors.
    for (const Sizes& group : {Sizes{}, Sizes{1}})
        trial.expect_equal("row_sums", sums,
                           trial.lz.call(drivers_code, {.global = rows, .local = group, .kernel = "row_sums"},
                                         {out(rows), trial.lz.wrap(terms), columns}));
    check_kernel(trial, alone("truncated_to_zero"), {-0.5F}, {0, 0, 0x7f800000});
    check_kernel(trial, alone("unordered_floats"), {-0.0F, 0x7fc12345},
                 {0, 0x7fc12345, 0x7fc12345, 0, 0, 0, 0});
    check_kernel(trial, alone("float_constants"), {}, {0, 0, 0, 0, 0, -1, -1, -1, 7});
}

void check_double_shapes(Trial& trial) {
    check_kernel(trial, alone("clamped_and_resized"), {-0.0, -0.0, -0.0, -0.0},
                 {1, INT32_MIN, INT32_MIN, 1, 0, INT32_MIN});
    check_kernel(trial, alone("zero_over_zero"), {0, 1}, {1});
    check_kernel(trial, alone("double_constants"), {}, {0, 0, 0, 0, 0, -1, -1, -1, 7});
}

} // namespace

std::vector<Group> driver_groups() {
    return {
        {"drivers: barriers", check_barriers},       {"drivers: uneven loops", check_uneven_loops},
        {"drivers: integers", check_integer_shapes}, {"drivers: float", check_float_shapes},
        {"drivers: double", check_double_shapes},
    };
}

} // namespace lazycl::cli
