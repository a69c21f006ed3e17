// A program with its launches, and how it is compared with `reference`.
#pragma once

#include "shape.hpp"

#include <lazycl/runtime.hpp>

#include <map>

namespace random_kernels {

struct Program {
    /// Filled with special values, one input after another, from `seed`.
    struct Input {
        unsigned scalar = i32;
        std::size_t count = 0;
        /// Floats are small instead, and seldom NaN, so that their sums show a wrong addend.
        bool is_tame = false;
    };
    /// What an argument's number means: which input, the bytes of a new output or of `local` memory, the
    /// value itself, or which argument of the calls so far, as its call left it. An `image` is no argument of
    /// its own: it gives the one before it the layout that `pack` made its number from.
    enum class Kind : std::uint8_t { input, output, local, number, result, null, image };
    struct Call {
        /// Or "op:NAME", whose result counts as one more argument.
        std::string kernel;
        std::vector<std::size_t> global, local, offset;
        std::vector<std::pair<Kind, std::size_t>> arguments;
        /// Its outputs are compared. Otherwise they may be fused away.
        bool kept = true;
        /// Of an op: its blobs hold doubles, and not floats.
        bool in_doubles = false;
    };

    std::uint64_t seed = 0;
    /// The device claims to be a GPU. `reference` claims to be NVIDIA's, and runs what we print for that.
    bool as_gpu = false;
    std::string options;
    unsigned kernels = 0;
    unsigned with_barriers = 0;
    /// The accesses that may be out of bounds, and the name of its calls' `bounds`.
    enum class Planted : std::uint8_t { none, loads, one };
    Planted overruns = Planted::none;
    std::string bounds;
    std::vector<Input> inputs;
    std::vector<Call> calls;
    std::string source;
};

/// For sizes below 256.
std::size_t pack(const lazycl::ImageLayout& layout);

/// The source, after a comment of one line that holds the rest as JSON.
std::string to_text(const Program& program);
Program from_text(const std::string& text);
void save(const Program& program, const std::filesystem::path& path);
Program load(const std::filesystem::path& path);

Abilities abilities_of(const lazycl::DeviceInfo& device);

enum class Outcome : std::uint8_t {
    equal,
    differing,
    crashed,
    hung,
    /// The device threw Unsupported.
    refused,
    /// It threw anything else.
    failed,
    /// `reference` has no one result for it, so it says nothing of the device.
    invalid,
};
constexpr std::array<std::string_view, 7> outcome_names{"equal",   "differing", "crashed", "hung",
                                                        "refused", "failed",    "invalid"};

struct Verdict {
    Outcome outcome = Outcome::equal;
    std::string detail;
    /// The calls that ran as part of a fused kernel.
    unsigned fused = 0;
    /// `reference` found an access out of bounds.
    bool overran = false;
    /// How many kernels each pass has left a note on.
    std::map<std::string, unsigned> passes{};
};

using Port = std::shared_ptr<lazycl::OpenCL>;

/// Runs a program on `reference`, and then, if it is valid, on the port that `device` gives.
Verdict judge(const Program& program, const std::function<Port()>& device);

} // namespace random_kernels
