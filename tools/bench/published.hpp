// Sixteen kernels of the kinds that Rodinia, SHOC, Parboil, PolyBench and GEGL have, and a call of each.
#pragma once

#include <lazycl/lazycl.hpp>

namespace bench {

enum class Extent : std::uint8_t { tiny, cpu, gpu };

struct Invocation {
    lazycl::Launch launch;
    std::vector<lazycl::Argument> arguments;
};

struct PublishedKernel {
    /// Of the kernel, and of its file in kernels/.
    std::string_view name;
    std::string_view source;
    /// The inputs are random, and the same on every backend.
    Invocation (*prepare)(const lazycl::Runtime&, Extent);
};

std::span<const PublishedKernel> published_kernels();

} // namespace bench
