// An `op:NAME`: a call whose result is fixed when it is made, and whose kernels are chosen at evaluation.
#pragma once

#include "graph/kernel_source.hpp"

#include <lazycl/device_info.hpp>

#include <variant>

namespace lazycl::graph {

struct OpParameter {
    enum class Kind : std::uint8_t {
        blob,
        /// A whole number that shapes the work. Another one means another plan.
        shape,
        /// A `ulong` that only kernels see, so that changing it needs no new plan.
        value,
    };
    std::string_view name;
    Kind kind = Kind::blob;
    /// For a number that may be left out.
    std::optional<std::uint64_t> fallback{};
    /// Recipes leave it out while it has that value, so that calls without it keep their ids and job files.
    bool is_addition = false;
};

/// By parameter position: a blob's type and size, or a shape's number.
struct OpArgument {
    Type type = Type::bytes;
    std::size_t bytes = 0;
    std::uint64_t number = 0;
};

struct OpResult {
    Type type = Type::bytes;
    std::size_t bytes = 0;
};

/// How a tuned kernel lets element-wise calls join it, as ops/kernels/real.cl describes.
struct Guests {
    enum class Place : std::uint8_t {
        nowhere,
        /// It takes the elements of all its inputs from them.
        before,
        /// It gives them the elements of its first operand, which is its only output.
        after,
    };
    Place place = Place::nowhere;
    /// Of those elements.
    Type type = Type::f32;

    [[nodiscard]] bool come_before() const { return place == Place::before; }
    [[nodiscard]] bool come_after() const { return place == Place::after; }
};

/// One launch of an op. Each step writes all of each of its outputs, or else its kernel is strict: those
/// start as zeros. No buffer is written by two steps.
struct OpStep {
    struct Parameter { // of the op: a blob for a pointer, or a `value` for a ulong
        std::uint32_t index;
    };
    struct Temporary {
        std::uint32_t index;
    };
    struct Result {};
    struct Constant { // a by-value scalar's bytes, or a `local` buffer's size
        std::uint64_t bits;
    };
    using Operand = std::variant<Parameter, Temporary, Result, Constant>;

    /// A strict kernel is lowered and may fuse. A native one runs as written, with exactly `fork`, so it must
    /// keep the strict rules by itself; the op's result counts as reproducible all the same.
    KernelSourcePtr kernel;
    ForkSize fork;
    std::vector<Operand> operands;
    /// It stores all of each output, whether or not its source shows that.
    bool overwrites = false;
    /// Where it runs as written, its first two inputs may be views, as ops/kernels/real.cl describes.
    bool takes_views = false;
    /// A blob or temporary that the first operand, an output, starts as a copy of.
    std::optional<Operand> start{};
    /// Only where it runs as written.
    Guests guests{};
};

struct OpPlan {
    std::vector<std::size_t> temporary_bytes;
    std::vector<OpStep> steps;
};

struct Op {
    std::string_view name;
    std::vector<OpParameter> parameters;
    /// Runs at the call, so it is quick. Throws ArgumentError, whose text gets "call to 'op:NAME': " before
    /// it.
    OpResult (*check)(std::span<const OpArgument> arguments);
    /// Runs once for each plan, and not for an empty result.
    OpPlan (*expand)(std::span<const OpArgument> arguments, const DeviceInfo& device);
};

} // namespace lazycl::graph
