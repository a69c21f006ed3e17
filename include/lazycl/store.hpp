#pragma once

#include <lazycl/job.hpp>

namespace lazycl {

/// A folder of results by Merkle id, which any number of threads and processes may share.
class LAZYCL_API ResultStore {
public:
    struct Counts {
        std::size_t found = 0;
        std::size_t stored = 0;
    };

    /// What to do about entries that a release of an earlier `strict_version()` wrote. Some may hold results
    /// that have been corrected since, so by default they are left alone and their calls run again.
    struct Older {
        /// Copies those of this version and later that the blobs' calls have to their present ids, and then
        /// uses them. 0 trusts none.
        int trust_strict_version = 0;
        /// If there are others, it is told how many before anything is computed.
        std::function<void(std::size_t count)> on_unused{};
    };
    struct Report : Counts {
        /// Results that had to be computed although there is an older entry for them.
        std::size_t older = 0;
        std::size_t taken_over = 0;
    };

    /// Makes the folder if it is missing. Throws FileError.
    explicit ResultStore(const std::filesystem::path& folder);

    /// Like `Runtime::eval`, but takes what it can from the store, and stores what it computes, the
    /// intermediates too.
    Counts eval(const Runtime& runtime, const std::vector<Blob>& blobs,
                const EvaluationWatcher& watcher = {}) const;
    Report eval(const Runtime& runtime, const std::vector<Blob>& blobs, const EvaluationWatcher& watcher,
                const Older& older) const;

    /// Empty if the entry is missing or broken. The id may be of any strict version.
    [[nodiscard]] std::optional<Blob> find(const Runtime& runtime, std::string_view id) const;

private:
    std::filesystem::path entries_;
};

} // namespace lazycl
