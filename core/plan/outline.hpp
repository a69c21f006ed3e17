// The shape of a batch of calls: all that a plan depends on. It has no contents and no scalars, so a frame
// loop gives an equal outline each time.
#pragma once

#include "graph/kernel_source.hpp"
#include "graph/op.hpp"

namespace lazycl::plan {

inline constexpr std::uint32_t none = ~std::uint32_t{0};

/// An input that is at most this large and on the host may reach a fused kernel by value.
inline constexpr std::size_t immediate_bytes = 512;

/// A blob's bytes. One task at most writes it.
struct Buffer {
    std::size_t bytes = 0;
    /// It has its value before the batch starts.
    bool external = false;
    /// Someone outside the batch holds it, so the device keeps it.
    bool kept = false;
    /// An external buffer whose device memory may be overwritten after its last use.
    bool disposable = false;
    bool may_be_immediate = false;
    /// Its kernel stores all of it, so it needs no starting contents.
    bool overwritten = false;
    bool operator==(const Buffer&) const = default;
};

struct Frame;

/// Equal to another if their frames are.
struct FramePtr : std::shared_ptr<const Frame> {
    bool operator==(const FramePtr& other) const;
};

struct Outline {
    struct Operand {
        /// The buffer given, and the buffer made.
        std::uint32_t source = none;
        std::uint32_t result = none;
        /// A by-value argument's offset among the batch's scalars; a `local` buffer's size; an op's shape;
        /// or where a slice's offset is among the scalars.
        std::uint64_t number = 0;
        /// The type of an op's or a slice's blob.
        Type type = Type::bytes;
        bool operator==(const Operand&) const = default;
    };
    struct Call {
        /// An index in `kernels`, or an op, or with neither, pieces of buffers put end to end.
        std::uint32_t kernel = none;
        /// The result of an op or of pieces. A kernel's are in its operands.
        std::uint32_t result = none;
        const graph::Op* op = nullptr;
        std::uint32_t first_operand = 0;
        std::uint32_t operand_count = 0;
        ForkSize fork;
        /// It has one piece, which may start anywhere in its buffer.
        bool slice = false;
        /// An index in `frames`. The first operand then says where the frame's scalars start; one follows for
        /// each external buffer of its body, and one for each result.
        std::uint32_t frame = none;
        bool operator==(const Call&) const = default;
    };

    /// Each comes after those that it reads from.
    std::vector<Call> calls;
    std::vector<Operand> operands;
    std::vector<Buffer> buffers;
    std::vector<graph::KernelSourcePtr> kernels;
    std::vector<FramePtr> frames;

    /// With each frame counted as its calls.
    [[nodiscard]] std::size_t call_count() const;
    [[nodiscard]] std::span<const Operand> operands_of(const Call& call) const {
        return std::span{operands}.subspan(call.first_operand, call.operand_count);
    }
    bool operator==(const Outline&) const = default;
};

/// A recorded function's calls, which an outline names as one. So they cost nothing to capture or compare.
struct Frame {
    /// It has no frames.
    Outline body;
    /// Buffers of the body.
    std::vector<std::uint32_t> results;
    bool operator==(const Frame&) const = default;
};

struct Inlined {
    /// It starts with the same buffers.
    Outline outline;
    /// For each of its calls, the one that it came from.
    std::vector<std::uint32_t> origins;
};
/// Puts each frame's calls in its place, less those whose results nobody needs.
Inlined inline_frames(const Outline& outline);

} // namespace lazycl::plan
