// What the ops share: checks of arguments, the choice of a path, and the making of kernels and steps.
#pragma once

#include "compiler/targets.hpp"
#include "graph/op.hpp"

namespace lazycl::ops {

using Arguments = std::span<const graph::OpArgument>;
using Step = graph::OpStep;
using Kind = graph::OpParameter::Kind;

// The families that `find_op` joins.
std::vector<graph::Op> matmul_ops();
std::vector<graph::Op> reduction_ops();
std::vector<graph::Op> elementwise_ops();
std::vector<graph::Op> random_ops();
std::vector<graph::Op> exact_ops();

/// The type, float or double, of the blobs that lead `arguments`, one for each name. Untyped bytes take
/// another operand's type, or else float. Throws ArgumentError.
Type real_type(Arguments arguments, std::initializer_list<std::string_view> names);

/// The length of each row, if `elements` of the parameter 'x' make `rows` equal ones. Throws ArgumentError.
std::size_t row_length(std::size_t elements, std::uint64_t rows);

/// `count` elements of `type`. Throws ArgumentError if no memory could hold them.
graph::OpResult result_of(Type type, std::uint64_t count);

/// `a * b`, or the largest number if that overflows.
std::uint64_t saturating_product(std::uint64_t a, std::uint64_t b);

constexpr std::size_t divide_up(std::size_t a, std::size_t b) { return (a + b - 1) / b; }

enum class Path : std::uint8_t { plain, cpu, gpu };

Path path_for(const DeviceInfo& device);

bool runs_group(const DeviceInfo& device, std::size_t items, std::size_t local_bytes);

/// A kernel of `text`, which sees kernels/real.cl's definitions for `type`. If it is tuned for a device whose
/// driver is known to get it right, and which lacks nothing that it needs, it runs as written.
graph::KernelSourcePtr real_kernel(Type type, std::string_view text, std::string_view name,
                                   std::string_view options = {}, const DeviceInfo* tuned_for = nullptr);

/// One dimension, in groups that the runtime chooses.
ForkSize items(std::size_t count);
ForkSize groups(std::size_t count, std::size_t items_each);

/// Adds a buffer to the plan.
Step::Temporary temporary(graph::OpPlan& plan, std::size_t bytes);

} // namespace lazycl::ops
