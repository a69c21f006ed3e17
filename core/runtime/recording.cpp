#include "runtime/recording.hpp"

#include "graph/binding.hpp"
#include "graph/calls.hpp"
#include "runtime/capture.hpp"
#include "runtime/stages.hpp"

#include <cstring>
#include <map>
#include <set>

namespace lazycl::runtime {
namespace {

using graph::Node;
using graph::Script;

/// Works out a Recording's frame from the nodes that were made while it was taken.
class Framer {
public:
    Framer(Recording& recording, const graph::Tape::Taken& taken) : recording_(recording), taken_(taken) {
        for (const Script::Step& step : recording.steps)
            steps_[graph::Handles::output(taken.made[std::ranges::min(step.outputs)]).node] = &step;
    }

    void run() {
        std::vector<Blob> roots;
        roots.reserve(recording_.outputs.size());
        for (const std::uint32_t index : recording_.outputs) roots.push_back(taken_.made[index]);
        const Stages order{roots, false};
        std::vector<Node*> nodes;
        std::ranges::copy_if(order.nodes(), std::back_inserter(nodes),
                             [&](const Node* node) { return steps_.contains(node); });

        const graph::ForestLock lock;
        if (nodes.empty() || nodes.size() != steps_.size() ||
            !std::ranges::all_of(nodes, [&](Node* node) { return goes_with_the_others(*node); }))
            return;
        Capture capture{nodes};
        plan::Frame frame{std::move(capture.outline), {}};
        if (!add_buffers(frame, capture)) return;
        recording_.scalars = std::move(capture.scalars);
        for (std::size_t i = 0; i < nodes.size(); ++i)
            add_numbers(*nodes[i], frame.body, frame.body.operands_of(frame.body.calls[i]));
        recording_.frame = {std::make_shared<const plan::Frame>(std::move(frame))};
    }

private:
    using Operands = std::span<const plan::Outline::Operand>;

    bool goes_with_the_others(Node& node) const {
        const auto has_value = [](const graph::Output& output) { return output.value != nullptr; };
        // A call that isn't settled waits for a host language's result, or for a by-value blob.
        return node.kind != Node::Kind::host && node.kind != Node::Kind::attempt && node.settled &&
               node.engine == recording_.engine && node.state == Node::State::pending &&
               std::ranges::none_of(node.outputs(), has_value);
    }

    Script::Source source_of(graph::Output& input) {
        if (const auto known = taken_.sources.find(&input); known != taken_.sources.end())
            return known->second;
        // The call made it for itself, as it does for a null pointer.
        recording_.constants.push_back(graph::Handles::blob(input));
        return {Script::From::constant, static_cast<std::uint32_t>(recording_.constants.size() - 1)};
    }

    /// False if a result has no buffer, which is so where a native kernel leaves a constant as it is.
    bool add_buffers(plan::Frame& frame, const Capture& capture) {
        auto& buffers = frame.body.buffers;
        std::vector<bool> in_out(buffers.size());
        for (const auto& operand : frame.body.operands)
            if (operand.source != plan::none && operand.result != plan::none) in_out[operand.source] = true;
        std::unordered_map<const graph::Output*, std::uint32_t> numbers;
        for (std::uint32_t i = 0; i < buffers.size(); ++i) {
            numbers[capture.outputs[i]] = i;
            buffers[i].kept = buffers[i].disposable = buffers[i].may_be_immediate = false;
            if (!buffers[i].external) continue;
            const Script::Source source = source_of(*capture.outputs[i]);
            recording_.inputs.push_back({source.from, source.index, in_out[i]});
        }
        for (const std::uint32_t index : recording_.outputs) {
            const graph::Output& output = graph::Handles::output(taken_.made[index]);
            if (!numbers.contains(&output)) return false;
            frame.results.push_back(numbers[&output]);
            recording_.output_shapes.push_back(
                {output.bytes, output.type, output.doubt ? output.doubt->text : ""});
        }
        return true;
    }

    std::uint32_t conversion(const Recording::Conversion& wanted) {
        auto& all = recording_.conversions;
        const auto [known, is_new] = conversions_.try_emplace({wanted.variable, wanted.type, wanted.scale},
                                                              static_cast<std::uint32_t>(all.size()));
        if (is_new) all.push_back(wanted);
        all[known->second].most = std::min(all[known->second].most, wanted.most);
        return known->second;
    }

    void add_numbers(Node& node, const plan::Outline& body, Operands operands) {
        const Script::Step& step = *steps_.at(&node);
        std::vector<Recording::Place> in_ranges;
        for (const Script::Hole& hole : step.holes) {
            if (hole.lanes.empty()) continue;
            const std::size_t position = graph::position_of(step, hole.argument, node);
            const std::uint32_t first = hole.lanes[0].variable;
            if (first != Script::none && taken_.tied[first] && !hole.is_list) continue;
            if (node.kind == Node::Kind::kernel) {
                add_lanes(node.kernel().kernel->parameters[position], hole, operands[position].number);
                if (!node.kernel().native && clc::extents_depend_on(*node.kernel().kernel, position))
                    in_ranges.push_back({position, recording_.scalar_places.back().conversion});
            } else if (node.kind == Node::Kind::op) {
                recording_.scalar_places.push_back(
                    {operands[position].number, conversion({first, Type::u64})});
            } else {
                const std::size_t scale = size_of(node.outputs()[0].type);
                const std::size_t most = (node.operands()[0].source->bytes - node.outputs()[0].bytes) / scale;
                recording_.scalar_places.push_back(
                    {operands[0].number, conversion({first, Type::u64, scale, most})});
            }
        }
        if (!in_ranges.empty()) add_range_check(node, body, operands, std::move(in_ranges));
    }

    void add_lanes(const clc::Parameter& parameter, const Script::Hole& hole, std::size_t offset) {
        for (std::size_t lane = 0; lane < parameter.lanes; ++lane)
            if (const auto variable = hole.lanes[hole.is_list ? lane : 0].variable; variable != Script::none)
                recording_.scalar_places.push_back(
                    {offset + lane * size_of(parameter.type), conversion({variable, parameter.type})});
    }

    void add_range_check(const Node& node, const plan::Outline& body, Operands operands,
                         std::vector<Recording::Place> varying) {
        const clc::Kernel& kernel = *node.kernel().kernel;
        Recording::RangeCheck check{std::static_pointer_cast<const graph::KernelSource>(node.code), node.fork,
                                    std::vector<std::uint64_t>(operands.size()), std::move(varying)};
        std::vector<std::uint64_t> key{node.kernel().id};
        for (std::size_t i = 0; i < operands.size(); ++i) {
            const auto& operand = operands[i];
            if (kernel.parameters[i].kind == clc::Parameter::Kind::value) {
                if (clc::extents_depend_on(kernel, i))
                    std::memcpy(&check.integers[i], &recording_.scalars[operand.number],
                                kernel.parameters[i].bytes);
                key.push_back(check.integers[i]);
                continue;
            }
            const std::uint32_t buffer = operand.result != plan::none ? operand.result : operand.source;
            const auto& added = check.buffers.emplace_back(Recording::RangeCheck::Buffer{
                i, buffer != plan::none ? body.buffers[buffer].bytes : operand.number,
                operand.result != plan::none && body.buffers[buffer].overwritten});
            key.insert(key.end(), {added.bytes, static_cast<std::uint64_t>(added.overwritten)});
        }
        for (const auto& sizes : {node.fork.global, node.fork.local, node.fork.offset})
            key.insert(key.end(), sizes.begin(), sizes.end());
        for (const auto& place : check.varying) key.insert(key.end(), {place.at, place.conversion});
        if (checks_.insert(std::move(key)).second) recording_.range_checks.push_back(std::move(check));
    }

    Recording& recording_;
    const graph::Tape::Taken& taken_;
    std::unordered_map<const Node*, const Script::Step*> steps_;
    std::map<std::tuple<std::uint32_t, Type, std::size_t>, std::uint32_t> conversions_;
    std::set<std::vector<std::uint64_t>> checks_;
};

/// By conversion. Empty if a number doesn't fit.
std::optional<std::vector<std::uint64_t>> converted(const Recording& recording,
                                                    std::span<const Number> numbers) {
    std::vector<std::uint64_t> words;
    words.reserve(recording.conversions.size());
    for (const auto& [variable, type, scale, most] : recording.conversions) {
        const auto bits = graph::convert(numbers[variable], type);
        if (!bits || *bits > most) return std::nullopt;
        words.push_back(*bits * scale);
    }
    return words;
}

bool ranges_hold(const Recording::RangeCheck& check, std::span<const std::uint64_t> words) {
    std::vector<std::uint64_t> integers = check.integers;
    for (const auto& place : check.varying) integers[place.at] = words[place.conversion];
    return std::ranges::all_of(check.buffers, [&](const Recording::RangeCheck::Buffer& buffer) {
        const clc::Extent extent = clc::extent(*check.kernel->kernel, buffer.position, check.fork, integers);
        const bool stores_alone = check.kernel->bounds == Bounds::zero;
        return (stores_alone ? extent.low_store : extent.low) >= 0 &&
               (stores_alone ? extent.high_store : extent.high) <= static_cast<std::int64_t>(buffer.bytes) &&
               (!buffer.overwritten || extent.overwritten >= buffer.bytes);
    });
}

} // namespace

Recording::Recording(graph::EnginePtr its_engine, graph::Tape::Taken taken)
    : Script(std::move(taken.script)), engine(std::move(its_engine)), consumes(blob_count) {
    for (const Step& step : steps)
        for (const Hole& hole : step.holes)
            if (hole.blob.from == From::argument &&
                std::holds_alternative<Consumed>(step.arguments[hole.argument].value))
                consumes[hole.blob.index] = true;
    Framer{*this, taken}.run();
}

bool Recording::suits(std::span<const Number> numbers) const {
    const auto words = converted(*this, numbers);
    return words && std::ranges::all_of(range_checks,
                                        [&](const RangeCheck& check) { return ranges_hold(check, *words); });
}

void Recording::write_scalars(std::span<const Number> numbers, std::span<std::byte> into) const {
    std::copy_n(scalars.data(), scalars.size(), into.data()); // g++ 12 makes a loop of ranges::copy
    if (scalar_places.empty()) return;
    const auto words = converted(*this, numbers).value_or(std::vector<std::uint64_t>{});
    for (const auto& [at, conversion] : scalar_places)
        std::memcpy(&into[at], &words.at(conversion), size_of(conversions[conversion].type));
}

} // namespace lazycl::runtime
