#pragma once

#include "clc/kernel.hpp"
#include "graph/doubt.hpp"

#include <lazycl/recipe.hpp>

#include <functional>
#include <map>
#include <string_view>

namespace lazycl::graph {

/// What `clc::Kernel` says only of strict kernels.
struct NativeMemory {
    std::size_t stack_bytes = 0, local_bytes = 0;
};

/// One kernel of a parsed program.
struct KernelSource {
    std::shared_ptr<const clc::Module> module;
    const clc::Kernel* kernel = nullptr;
    bool native = false;
    /// Never reused, unlike an address, so caches may be keyed on it.
    std::uint64_t id = 0;
    /// For messages: "'blur' (blur.cl)".
    std::string label;
    /// The position of the output that `call` returns. Empty if there is no output.
    std::optional<std::size_t> primary;
    std::shared_ptr<const Recipe::Code> recipe;
    /// By parameter, for a native kernel alone: an output that is certainly left as it starts.
    std::vector<bool> only_read{};
    /// Why its results are not reproducible, or null if they are.
    Doubt doubt{};
    Bounds bounds = Bounds::unset;

    /// The extents of its latest call, which the next is likely to repeat. Under the graph's lock.
    struct Extents {
        ForkSize fork;
        std::vector<std::uint64_t> integers;
        std::vector<clc::Extent> by_parameter;
    };
    mutable Extents latest{};
    /// See `native_memory`.
    mutable std::optional<NativeMemory> native_memory{};
    /// See `specialized`. A copy owns its `kernel`.
    mutable std::map<std::vector<std::uint32_t>, std::shared_ptr<const KernelSource>> copies{};
    std::shared_ptr<const clc::Kernel> own_kernel{};
};
using KernelSourcePtr = std::shared_ptr<const KernelSource>;

struct KernelRequest {
    std::string_view text;
    /// May be empty if the text has one kernel.
    std::string_view name{};
    std::string_view options{};
    bool native = false;
    std::string_view file{};
    Bounds bounds = Bounds::unset;
};

/// Parses the text, unless it has been seen and its included files are unchanged. Throws CompileError, or
/// ArgumentError for a wrong name. Thread-safe.
KernelSourcePtr kernel_source(const KernelRequest& request);

/// The same for the kernel named, or for all of them if none is.
std::vector<KernelSourcePtr> kernel_sources(const KernelRequest& request);

/// A copy of the kernel that `change` has changed, made once for each `key`. Thread-safe.
KernelSourcePtr specialized(const KernelSource& general, const std::vector<std::uint32_t>& key,
                            const std::function<void(clc::Kernel&)>& change);

/// For this a native kernel is parsed in full, once. Both sizes are 0 if only a vendor's compiler can read
/// it. Thread-safe.
NativeMemory native_memory(const KernelSource& source);

} // namespace lazycl::graph
