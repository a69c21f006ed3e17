#include "published.hpp"

#include "bench.hpp"

namespace bench {
namespace {

using lazycl::out;
using lazycl::Runtime;

std::size_t pick(Extent extent, std::size_t tiny, std::size_t cpu, std::size_t gpu) {
    return extent == Extent::tiny ? tiny : extent == Extent::cpu ? cpu : gpu;
}

std::size_t groups_for(std::size_t items, std::size_t group) { return (items + group - 1) / group; }

/// Element i is `expression`, in which `u` is a random float in [0, 1).
lazycl::Blob random_ints(const Runtime& lz, std::size_t count, const std::string& expression,
                         std::size_t n = 0) {
    auto ints = lz.call("opencl1.2:(global int* out, global const float* x, int n) {"
                        "int i = get_global_id(0); float u = x[i]; out[i] = " +
                            expression + "; }",
                        {.global = count}, {out(count), random_floats(lz, 9, count), n});
    lz.eval({ints});
    return ints;
}

Invocation call_heat(const Runtime& lz, Extent extent) {
    const std::size_t n = pick(extent, 30, 1024, 8192), steps = 2, side = 16 * groups_for(n, 16 - 2 * steps);
    return {{.global = {side, side}, .local = {16, 16}},
            {out(n * n), random_floats(lz, 1, n * n), random_floats(lz, 2, n * n), n, n, steps, 0.001F, 0.5F,
             10.F, 10.F, 80.F}};
}

Invocation call_stencil(const Runtime& lz, Extent extent) {
    const std::size_t n = pick(extent, 21, 256, 1024), depth = pick(extent, 5, 64, 128),
                      count = n * n * depth;
    return {{.global = {n - 2, n - 2, depth - 2}},
            {out(count), random_floats(lz, 1, count), 1.F / 6, 1.F / 36, n, n, depth}};
}

Invocation call_kmeans(const Runtime& lz, Extent extent) {
    const std::size_t n = pick(extent, 100, 100'000, 4'000'000), centres = 5, features = 34;
    return {{.global = 256 * groups_for(n, 256)},
            {out(n), random_floats(lz, 1, n * features), random_floats(lz, 2, centres * features), n, centres,
             features}};
}

Invocation call_flux(const Runtime& lz, Extent extent) {
    const std::size_t n = pick(extent, 150, 200'000, 8'000'000);
    const auto neighbours =
        random_ints(lz, 4 * n, "u < 0.01f ? -1 : u < 0.02f ? -2 : (i + (int)(u * 200)) % n", n);
    return {{.global = 192 * groups_for(n, 192)},
            {out(5 * n), neighbours, random_floats(lz, 1, 12 * n), random_floats(lz, 2, 5 * n),
             random_floats(lz, 3, 6), n}};
}

Invocation call_particles(const Runtime& lz, Extent extent) {
    const std::size_t boxes = pick(extent, 2, 16, 4096), neighbours = pick(extent, 1, 26, 26),
                      n = 100 * boxes;
    return {{.global = 128 * boxes, .local = 128},
            {out(n), random_floats(lz, 1, 4 * n), random_floats(lz, 2, n),
             random_ints(lz, boxes * neighbours, "u * n", boxes), neighbours, 0.5F}};
}

Invocation call_paths(const Runtime& lz, Extent extent) {
    const std::size_t n = pick(extent, 300, 200'000, 8'000'000), rows = 20, group = 256;
    const auto wall = random_ints(lz, n * rows, "u * 10");
    return {
        {.global = group * groups_for(n, group - 2 * rows), .local = group},
        {out(n), wall, random_ints(lz, n, "u * 10"), n, rows, lazycl::local(group), lazycl::local(group)}};
}

Invocation call_reduction(const Runtime& lz, Extent extent) {
    const std::size_t n = pick(extent, 1 << 12, 1 << 22, 1 << 28), groups = pick(extent, 2, 64, 2048);
    return {{.global = 256 * groups, .local = 256},
            {out(groups), random_floats(lz, 1, n), lazycl::local(256), n}};
}

Invocation call_lennard_jones(const Runtime& lz, Extent extent) {
    const std::size_t n = pick(extent, 150, 24'576, 1 << 20), neighbours = pick(extent, 8, 128, 128);
    const auto list = random_ints(lz, n * neighbours, "(i + 1 + (int)(u * min(n - 1, 1000))) % n", n);
    return {{.global = n}, {out(n), random_floats(lz, 1, 4 * n), list, neighbours, 0.8F, 1.5F, 2.F, n}};
}

Invocation call_fft(const Runtime& lz, Extent extent) {
    const std::size_t transforms = pick(extent, 2, 1024, 1 << 17);
    return {{.global = 64 * transforms, .local = 64},
            {out(512 * transforms), random_floats(lz, 1, 1024 * transforms)}};
}

Invocation call_md5(const Runtime& /*lz*/, Extent extent) {
    const std::size_t items = pick(extent, 50, 25'000, 4'000'000), base = 10;
    return {{.global = items}, {out(items), 5, pick(extent, 7, 0xffff, 0xffff), items * base - 3, base}};
}

Invocation call_rates(const Runtime& lz, Extent extent) {
    const std::size_t n = pick(extent, 50, 110'592, 4'096'000);
    return {{.global = n}, {out(40 * n), random_floats(lz, 1, n), 1200.F, n}};
}

Invocation call_mri(const Runtime& lz, Extent extent) {
    const std::size_t n = pick(extent, 50, 4096, 1 << 18), samples = pick(extent, 20, 256, 2048);
    return {{.global = n},
            {out(n), out(n), random_floats(lz, 1, n), random_floats(lz, 2, n), random_floats(lz, 3, n),
             random_floats(lz, 4, 4 * samples), samples}};
}

Invocation call_tiled_product(const Runtime& lz, Extent extent) {
    const std::size_t n = pick(extent, 32, 320, 2048);
    return {{.global = {n, n}, .local = {16, 16}},
            {out(n * n), random_floats(lz, 1, n * n), random_floats(lz, 2, n * n), n}};
}

Invocation call_gemm(const Runtime& lz, Extent extent) {
    const std::size_t n = pick(extent, 21, 320, 2048);
    return {{.global = {32 * groups_for(n, 32), 8 * groups_for(n, 8)}},
            {random_floats(lz, 3, n * n), random_floats(lz, 1, n * n), random_floats(lz, 2, n * n), 1.5F,
             1.2F, n, n, n}};
}

Invocation call_convolution(const Runtime& lz, Extent extent) {
    const std::size_t n = pick(extent, 37, 2048, 8192);
    return {{.global = {n, n}}, {out(n * n), random_floats(lz, 1, n * n), n, n}};
}

Invocation call_bilateral(const Runtime& lz, Extent extent) {
    const std::size_t width = pick(extent, 19, 240, 3840), height = pick(extent, 3, 135, 2160), radius = 4;
    return {{.global = {width, height}},
            {out(width * height), random_floats(lz, 1, 4 * (width + 2 * radius) * (height + 2 * radius)),
             radius, 8.F}};
}

// clang-format off
constexpr PublishedKernel all_published[] = {
    {"heat",
#include "heat.cl.inc"
     , call_heat},
    {"stencil",
#include "stencil.cl.inc"
     , call_stencil},
    {"kmeans",
#include "kmeans.cl.inc"
     , call_kmeans},
    {"flux",
#include "flux.cl.inc"
     , call_flux},
    {"particles",
#include "particles.cl.inc"
     , call_particles},
    {"paths",
#include "paths.cl.inc"
     , call_paths},
    {"reduction",
#include "reduction.cl.inc"
     , call_reduction},
    {"lennard_jones",
#include "lennard_jones.cl.inc"
     , call_lennard_jones},
    {"fft",
#include "fft.cl.inc"
     , call_fft},
    {"md5",
#include "md5.cl.inc"
     , call_md5},
    {"rates",
#include "rates.cl.inc"
     , call_rates},
    {"mri",
#include "mri.cl.inc"
     , call_mri},
    {"tiled_product",
#include "tiled_product.cl.inc"
     , call_tiled_product},
    {"gemm",
#include "gemm.cl.inc"
     , call_gemm},
    {"convolution",
#include "convolution.cl.inc"
     , call_convolution},
    {"bilateral",
#include "bilateral.cl.inc"
     , call_bilateral},
};
// clang-format on

} // namespace

std::span<const PublishedKernel> published_kernels() { return all_published; }

} // namespace bench
