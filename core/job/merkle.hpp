#pragma once

#include <lazycl/job.hpp>

namespace lazycl::job {

/// A forest with its ids, and those that earlier releases gave to the same calls.
struct NamedForest {
    Forest forest;
    /// By strict version, from 1 up to the last before this one, and then by node.
    std::vector<std::vector<std::string>> older_ids;
};

NamedForest forest_with_older_ids(const std::vector<Blob>& blobs);

} // namespace lazycl::job
