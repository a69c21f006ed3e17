// A frame: one node that stands for all the calls of a Script.
//
// Its operands are the arguments that the calls use; the constants that were still pending; and at the end
// two words for each number. Where the calls are needed one by one, for a recipe or for lack of memory, the
// frame is opened: they are made, its operands become their results, and all that is left for it is to take
// their values.
#pragma once

#include "graph/script.hpp"
#include "graph/tape.hpp"

namespace lazycl::graph {

/// `inputs` has an operand for each of the script's blobs, with no source where that isn't used, and then any
/// others that the frame must wait for. Returns the script's `outputs`.
std::vector<Blob> call_frame(const EnginePtr& engine, std::shared_ptr<const Script> script,
                             std::span<const BlobShape> outputs, std::span<const Operand> inputs,
                             std::span<const Number> numbers);

/// Of a frame that isn't opened. Under the lock.
std::vector<Number> frame_numbers(Node& frame);

/// Opens it unless that has been done, and gives its outputs that are still wanted. Takes the lock.
std::vector<Blob> open_frame(Node& frame);

/// For a frame's pending output, the blob that it will take its value from. Any other comes back as it is.
/// Takes the lock.
Blob out_of_frame(const Blob& blob);

/// For an opened frame whose operands are evaluated.
void finish_opened(ForestLock& lock, Node& frame);

} // namespace lazycl::graph
