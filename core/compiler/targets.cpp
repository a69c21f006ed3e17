#include "compiler/targets.hpp"

#include <algorithm>
#include <cstdlib>
#include <string_view>

namespace lazycl::compiler {
namespace {

using DeviceKind = DeviceInfo::Kind;

constexpr Tiling modest_tilings[] = {
    {Type::f32, 64, 64, 8, 8, 8, 1, 2},
    {Type::f32, 32, 32, 16, 4, 4, 1, 1},
    {Type::f64, 32, 32, 16, 4, 4, 1, 1},
};
constexpr clc::Builtin floats_on_a_gpu[] = {clc::Builtin::cosh, clc::Builtin::rsqrt};
constexpr TileShape modest_tile_shapes[] = {
    {256, {16, 16}, {4, 4}, 16, 4, 2}, {64, {8, 8}, {4, 4}, 16, 4, 1.5}, {64, {16, 1}, {}, 64, 8, 1}};
constexpr Tuning any_gpu{.wide_bytes = 16,
                         .quicker_in_floats = floats_on_a_gpu,
                         .shares_divisors = true,
                         .tile_shapes = modest_tile_shapes,
                         .tilings = modest_tilings};
// Loops over items would use up the rounds that it allows. It inlines every call and takes time by the square
// of the result, so a work-item gets one element.
constexpr Tuning llvmpipe{.selects_elements = true};
constexpr Tuning any_cpu{.loops_over_items = true, .span = 16384, .span_items = 1};

// Speeds are in TFLOP/s, on an H100.
constexpr Tiling nvidia_tilings[] = {
    {Type::f32, 128, 128, 8, 8, 16, 1, 52},   {Type::f32, 64, 128, 8, 8, 8, 2, 50},
    {Type::f32, 64, 64, 16, 8, 4, 1, 42, 32}, {Type::f32, 32, 64, 16, 4, 4, 1, 35, 32},
    {Type::f32, 32, 32, 32, 4, 4, 1, 30}, // deep, since with few groups nothing else hides a slab's latency
    {Type::f64, 128, 128, 8, 8, 8, 2, 24},    {Type::f64, 64, 64, 8, 8, 8, 2, 21},
    {Type::f64, 32, 32, 16, 4, 4, 1, 12},
};
constexpr TileShape nvidia_tile_shapes[] = {
    {256, {16, 16}, {8, 8}, 8, 8, 52}, {128, {16, 8}, {8, 8}, 16, 4, 50}, {256, {16, 16}, {4, 4}, 16, 16, 44},
    {64, {8, 8}, {4, 4}, 16, 16, 38},  {64, {8, 8}, {2, 2}, 32, 16, 18},  {128, {32, 1}, {}, 128, 32, 10},
    {128, {16, 1}, {}, 256, 32, 9},    {128, {128, 1}, {}, 32, 32, 7},
};
constexpr Tuning nvidia{.wide_bytes = 16,
                        .unroll = 16,
                        .fused_unroll = 8,
                        .words_ahead = 64,
                        .quicker_in_floats = floats_on_a_gpu,
                        .shares_divisors = true,
                        .pools_constants = true,
                        .group_items = 256,
                        .elementwise_group_items = 128,
                        .fused_group_items = 256,
                        .tile_shapes = nvidia_tile_shapes,
                        .jammed_rows = {4},
                        .tilings = nvidia_tilings};

// Six rows of 64 bytes are twelve of AVX2's sixteen registers.
constexpr Tuning intel{
    .loops_over_items = true, .panel_rows = 6, .panel_bytes = 64, .span = 16384, .span_items = 1};
constexpr Tuning pocl{.loops_over_items = true,
                      .warms_up = true,
                      .copies_entries = true,
                      .fused_unroll = 4,
                      .lanes = 16,
                      .panel_rows = 6,
                      .panel_bytes = 64,
                      .span = 16384,
                      .span_items = 1};

constexpr Workarounds for_nvidia{.gather_barriers = false,
                                 .add_first_exits = false,
                                 .hide_widened_integers = false,
                                 .vectorize_only_plain_loops = false,
                                 .keep_wrapping_loops_scalar = false,
                                 .hide_ones = false,
                                 .hide_complements = false,
                                 .hide_extremes = false,
                                 .hide_zero = false,
                                 .lower_tuned_kernels = false};

constexpr Workarounds for_llvm_on_a_cpu(bool is_intel) {
    return {.gather_barriers = false,
            .add_first_exits = false,
            .add_sure_exits = false,
            .hide_narrow_integers = false,
            .hide_widened_integers = false,
            .hide_receding_loops = false,
            .hide_split_points = false,
            .vectorize_only_plain_loops = is_intel,
            .hide_negative_zeros = is_intel,
            .hide_ones = false,
            .hide_complements = is_intel,
            .hide_negations = is_intel,
            .hide_extremes = is_intel,
            .hide_magnitudes = false,
            .hide_float_orders = false,
            .hide_zero = !is_intel,
            .distrust_restrict = false,
            .heed_argument_limits = false,
            .lower_tuned_kernels = false};
}

struct Row {
    DeviceKind kind;
    /// What DeviceInfo::vendor and DeviceInfo::name start with.
    std::string_view vendor, device;
    /// The first number of DeviceInfo::driver in the oldest version that was tried.
    long oldest;
    Target target;
};

// PoCL gives the processor's maker as its vendor, so it is known by the names of its devices.
constexpr Row rows[] = {
    {DeviceKind::gpu, "NVIDIA", "", 580, {for_nvidia, nvidia}},
    {DeviceKind::cpu, "", "pthread-", 3, {for_llvm_on_a_cpu(false), pocl}},
    {DeviceKind::cpu, "", "basic-", 3, {for_llvm_on_a_cpu(false), pocl}},
    {DeviceKind::cpu, "", "cpu-", 3, {for_llvm_on_a_cpu(false), pocl}},
    {DeviceKind::cpu, "Intel(R)", "", 2025, {for_llvm_on_a_cpu(true), intel}},
};

const Row* row_for(const DeviceInfo& device) {
    const Row* row = std::ranges::find_if(rows, [&](const Row& each) {
        return each.kind == device.kind && device.vendor.starts_with(each.vendor) &&
               device.name.starts_with(each.device);
    });
    return row != std::end(rows) ? row : nullptr;
}

Target listed_target(const DeviceInfo& device) {
    if (cuts_loops_short(device)) return {{}, llvmpipe};
    const Row* row = row_for(device);
    if (!row) return {{}, device.kind == DeviceKind::cpu ? any_cpu : any_gpu};
    Target target = row->target;
    if (!has_been_tried(device)) target.workarounds = {};
    return target;
}

} // namespace

bool cuts_loops_short(const DeviceInfo& device) { return device.name.starts_with("llvmpipe"); }

bool has_been_tried(const DeviceInfo& device) {
    const Row* row = row_for(device);
    return row && std::strtol(device.driver.c_str(), nullptr, 10) >= row->oldest;
}

Target target_for(const DeviceInfo& device) {
    Target target = listed_target(device);
    target.math_in_floats = !device.doubles || device.slow_doubles;
    target.locks_wide_atomics = !device.atomics64;
    target.finds_races = device.backend == "reference";
    // Emulated floats cost more than any shortcut through them saves.
    if (!device.subnormals || !device.exact_fma) {
        target.tuning.quicker_in_floats = {};
        target.tuning.shares_divisors = false;
    }
    target.tuning.forced = std::getenv("LAZYCL_FORCE_PASSES") != nullptr;
    return target;
}

} // namespace lazycl::compiler
