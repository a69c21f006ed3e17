// Waiting for evaluations, in a way that an `Interruptible` can end.
#pragma once

#include <lazycl/blob.hpp>

#include <future>

namespace lazycl::runtime {

/// With `reading`, there is one root, and it is about to be read.
void evaluate_and_wait(std::vector<Blob> roots, bool reading);

/// Throws what the evaluation failed with.
void wait_for_outcome(const std::shared_future<void>& outcome);

} // namespace lazycl::runtime
