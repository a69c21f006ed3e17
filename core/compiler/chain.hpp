// Calls that are fused into one kernel.
#pragma once

#include "compiler/ownership.hpp"

namespace lazycl::compiler {

/// Its parameters are the buffers that are not temporaries, in order; then each step's by-value parameters,
/// in order. On a CPU, with all hidden words 0 it touches no buffer, so that a driver which compiles at the
/// first launch can be warmed up.
struct Chain {
    struct Buffer {
        enum class Role : std::uint8_t {
            input,
            /// A small input that comes by value, as one parameter of `bytes` bytes, to save an upload. Group
            /// only.
            immediate,
            result,
            temporary,
        };
        /// What the first step that has it finds in it, whether or not that step writes it. The fused kernel
        /// sees to that.
        enum class Start : std::uint8_t { anything, zeros, copy };
        Role role = Role::input;
        Start start = Start::anything;
        /// For `copy`: an earlier buffer of the same size.
        std::uint32_t source = 0;
        std::size_t bytes = 0;
    };
    struct Step {
        const clc::Kernel* kernel = nullptr;
        ForkSize fork;
        /// For each parameter: a pointer's buffer; anything for a value.
        std::vector<std::uint32_t> buffers;
        /// For each parameter, or empty: the bytes that an integer scalar is likely to have. A `group` gets a
        /// quicker path for them, and stays right for any others.
        std::vector<std::optional<std::uint64_t>> likely{};
        /// In any form but `group`.
        Ownership ownership{};
        /// In a `group`, the same for all steps of one kernel. If any step `records`, the chain takes a
        /// buffer after the by-value parameters, with a `FaultRecord` for each step from the offset that its
        /// first word gives.
        Checks checks{};
    };
    /// What a `guest` and the kernel that calls it hand each other, in private memory.
    struct Handover {
        std::vector<std::uint32_t> buffers{};
        /// Of their elements: f32 or f64.
        Type type = Type::f32;
        /// The caller gives them. Else it gets them.
        bool is_given = false;
    };

    /// `group`: every step passes `joins_group`. Forks and sizes are compiled in.
    /// Any other: every step's grid has the same number of elements, and every step owns its elements of the
    /// buffers that the chain makes. No size is compiled in. It is `wide`, `guest`, or `padded` for a kernel
    /// that is studied and scheduled like any other.
    Form form = Form::wide;
    std::vector<Buffer> buffers;
    std::vector<Step> steps;
    /// One work-item for each element.
    ForkSize fork{};
    Handover handover{};

    /// How many parameters come before any for checks.
    [[nodiscard]] std::size_t parameter_count() const;
    /// The first step with the same fork and grid.
    [[nodiscard]] std::uint32_t first_like(const Step& step) const;
    /// The step has just the chain's elements, in one dimension.
    [[nodiscard]] bool is_whole(const Step& step) const;
    /// The step's ids are the chain's own, axis by axis.
    [[nodiscard]] bool is_launched(const Step& step) const;
};

/// A hidden word of a chain that is no `group`. They come in this order.
struct ChainWord {
    enum class Kind : std::uint8_t { records, elements, buffer_bytes, global_size, extent };
    Kind kind = Kind::records;
    /// A buffer, or a step.
    std::uint32_t index = 0;
    /// A dimension, or an axis.
    std::uint32_t dimension = 0;
    auto operator<=>(const ChainWord&) const = default;
};
std::map<ChainWord, std::uint64_t> words_of(const Chain& chain);

/// All that the chain's code depends on, but for its kernels and checks.
std::vector<std::uint64_t> code_key(const Chain& chain);
/// With the `Variant::steps` of its fit.
Chain checked(Chain chain, std::span<const Checks> steps);

/// Whether the kernel may be a step of a `group` chain. Whether that pays is the planner's question.
bool joins_group(const clc::Kernel& kernel);
/// Each step's share of a chain's call.
std::vector<Call> calls_of(const Chain& chain, const Call& call);
/// `studies` has each step's. It fills in `Variant::steps`, which belong in the chain that is lowered.
Fit fit(const Chain& chain, std::span<const std::shared_ptr<const Study>> studies, const Call& call);
/// For a chain that isn't `padded`.
Lowered lower(const Chain& chain, const DeviceInfo& device, const Views& views = {});

/// Of a `padded` chain that is `checked`. It serves all chains with the same kernels and `code_key`.
std::shared_ptr<const Study> study(const Chain& chain, const DeviceInfo& device);
/// The plain fit of such a study, from that of its chain.
Fit fit(const Study& study, const Call& call, const Fit& chains);

} // namespace lazycl::compiler
