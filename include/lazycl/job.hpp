// Forests of pending blobs as data: job files, Merkle ids and pictures.
#pragma once

#include <lazycl/recipe.hpp>
#include <lazycl/runtime.hpp>

#include <unordered_map>

namespace lazycl {

/// Blobs to compute, by name.
struct Job {
    struct Output {
        std::string name;
        Blob blob;
    };
    std::vector<Output> outputs;
    /// Optional names for the blobs beneath the outputs, by `Blob::key`, for messages and pictures. They are
    /// not handles, so those blobs stay temporaries.
    std::unordered_map<const void*, std::string> names{};

    [[nodiscard]] std::vector<Blob> blobs() const {
        std::vector<Blob> all;
        all.reserve(outputs.size());
        for (const auto& output : outputs) all.push_back(output.blob);
        return all;
    }
};

struct JobOptions {
    /// Without it, a job that would reach the network is refused.
    bool allow_download = false;
};

/// Reads a job file and the files that it names, and makes its calls. Nothing is run. Throws InputError.
LAZYCL_API Job load_job(const Runtime& runtime, const std::filesystem::path& path,
                        const JobOptions& options = {});

/// A file of OpenCL C, with or without the `opencl1.2:` prefix, as code for `call`. Pass its path as
/// `Launch::file` too.
LAZYCL_API std::string load_code(const std::filesystem::path& path);

/// Writes a job file, with its leaves and kernels in the folder `PATH.files`, atomically. The outputs stay
/// pending; leaves that C++ code computes are evaluated.
LAZYCL_API void save_job(const std::filesystem::path& path, const Job& job);

/// Each blob's Merkle id, in 64 hex digits. Equal ids mean equal types and, if reproducible, equal bytes. An
/// evaluated blob is a leaf, named by its contents, so take ids before evaluating.
LAZYCL_API std::vector<std::string> merkle_ids(const std::vector<Blob>& blobs);

/// A snapshot of some blobs and all beneath them. It holds every one, so drop it before evaluating them.
struct Forest {
    /// An output of a call (it has a recipe), what `as` makes of another node (no recipe, one input), or a
    /// leaf (no recipe, no input).
    struct Node {
        Blob blob;
        std::string id;
        std::optional<Recipe> recipe;
        /// Indices of earlier nodes: the recipe's `code_blob`, if any, and then its blob arguments in order.
        std::vector<std::size_t> inputs;
    };
    std::vector<Node> nodes;
    /// The node of each blob that was asked for.
    std::vector<std::size_t> roots;
};

/// Takes linear time.
LAZYCL_API Forest forest_of(const std::vector<Blob>& blobs);

/// The same pending calls, made again on `runtime`, so that reading the results runs them there. Blobs
/// beneath them that have no recipe are shared. One of `blobs` that has none is refused, since nothing would
/// run.
LAZYCL_API std::vector<Blob> remake(const Runtime& runtime, const std::vector<Blob>& blobs);

/// The job's forest in Graphviz DOT, with sizes and the groups that `runtime` would fuse.
LAZYCL_API std::string to_dot(const Runtime& runtime, const Job& job);

/// An element, spelt as in a job's `values`: the shortest text that gives it back, "nan" for any NaN.
LAZYCL_API std::string element_text(const Blob& blob, std::size_t index);

/// Is shown each evaluation as it starts, to report progress or cancel it. It need not wait for it.
using EvaluationWatcher = std::function<void(const Evaluation&)>;

/// Collects trace events for chrome://tracing and Perfetto. Thread-safe; copies share the events.
class LAZYCL_API ChromeTrace {
public:
    ChromeTrace();
    /// For `Options::trace`. It may outlive this object.
    [[nodiscard]] TraceSink sink() const;
    /// Writes the events so far, atomically.
    void save(const std::filesystem::path& path) const;

private:
    struct Events;
    std::shared_ptr<Events> events_;
};

} // namespace lazycl
