// Making calls: binding their arguments, checking them, and putting them in the forest.
#pragma once

#include "graph/by_value.hpp"
#include "graph/host_work.hpp"
#include "graph/kernel_source.hpp"
#include "graph/node.hpp"

namespace lazycl::graph {

/// A checked call, which may be an equal one that was pending already.
class Call {
public:
    explicit Call(Draft draft);
    [[nodiscard]] Blob take(std::size_t index) {
        return index == 0 ? std::move(first_) : std::move(rest_[index - 1]);
    }

private:
    Blob first_;
    std::vector<Blob> rest_;
};

Blob call_kernel(const EnginePtr& engine, KernelSourcePtr source, const Launch& launch, Arguments arguments);
Outputs call_kernel_all(const EnginePtr& engine, KernelSourcePtr source, const Launch& launch,
                        Arguments arguments);
Blob call_op(const EnginePtr& engine, const Op& op, Arguments arguments);
/// `type` is empty, or the name of a type to reinterpret the blob as.
Blob call_slice(const EnginePtr& engine, std::string_view type, Arguments arguments);
Blob call_concat(const EnginePtr& engine, Arguments arguments);
Blob call_attempt(const EnginePtr& engine, Arguments arguments);
Blob call_language(const EnginePtr& engine, const Runtime& runtime, std::shared_ptr<const Language> language,
                   std::string_view code, Arguments arguments);

struct KnownResult {
    Type type;
    std::size_t bytes;
};
Blob call_host(const EnginePtr& engine, HostWork work, const std::vector<Blob>& operands,
               std::optional<KnownResult> known = {});

/// Makes the checks that can be made by now, and works out the outputs' types and sizes. It runs at the call,
/// and again before the node runs unless it has set `settled`. Under the lock. Throws ArgumentError.
void settle(Node& node);
// Its parts. Each says whether it could make all of its checks.
bool settle_kernel(Node& node);
bool settle_op(Node& node);
bool settle_slice(Node& node);
bool settle_concat(Node& node);

/// Whether a kernel's parameter has an Output of the node.
inline bool makes_output(const clc::Parameter& parameter, const Operand& operand) {
    return parameter.kind == clc::Parameter::Kind::output && !operand.has(Operand::passes_through);
}

struct SliceParameter {
    std::string_view name;
};
/// In the order of a slice's operands.
inline constexpr std::array<SliceParameter, 3> slice_parameters{{{"x"}, {"first"}, {"count"}}};

/// The bytes that a slice or a concat takes from each of its blobs, once it is settled.
struct Piece {
    std::size_t offset;
    std::size_t bytes;
};
Piece piece_of(Node& node, const Operand& operand);

/// Whether it is a slice that should point into its blob's bytes, and copy none. Under the lock.
bool is_view(Node& node);

} // namespace lazycl::graph
