#include "graph/script.hpp"

#include "graph/tape.hpp"

namespace lazycl::graph {
namespace {

Argument::Value numbers_for(const Script::Hole& hole, std::span<const VaryingNumber> numbers) {
    std::vector<VaryingNumber> lanes;
    lanes.reserve(hole.lanes.size());
    for (const auto& lane : hole.lanes)
        lanes.push_back(lane.variable != Script::none ? numbers[lane.variable] : lane.fixed);
    return hole.is_list ? passed_lanes(lanes) : lanes[0].passed();
}

} // namespace

Blob* blob_within(Argument::Value& value) {
    if (auto* consumed = std::get_if<Consumed>(&value)) return &consumed->blob;
    if (auto* image = std::get_if<Image>(&value)) return &image->pixels;
    return std::get_if<Blob>(&value);
}

Blob Script::blob_for(Source source, std::span<const Blob> blobs, std::span<const Blob> made) const {
    const Blob& blob = source.from == From::argument   ? blobs[source.index]
                       : source.from == From::constant ? constants[source.index]
                                                       : made[source.index];
    return source.type ? blob.as(*source.type) : blob;
}

std::vector<Blob> Script::play(std::span<const Blob> blobs, const std::vector<bool>& consumed,
                               std::span<const VaryingNumber> numbers) const {
    std::vector<Blob> made(made_count);
    for (const Step& step : steps) {
        std::vector<Argument> arguments = step.arguments;
        for (const Hole& hole : step.holes) {
            Argument::Value& value = arguments[hole.argument].value;
            if (!hole.lanes.empty()) {
                value = numbers_for(hole, numbers);
                continue;
            }
            if (step.is_kernel && hole.blob.from == From::argument && consumed[hole.blob.index] &&
                std::holds_alternative<Blob>(value))
                value = Consumed{};
            *blob_within(value) = blob_for(hole.blob, blobs, made);
        }
        Tape* tape = Tape::current();
        Outputs all = tape != nullptr ? tape->add(arguments, step.make) : step.make(arguments);
        for (std::size_t i = 0; i < step.outputs.size(); ++i)
            if (step.outputs[i] != none) made[step.outputs[i]] = std::move(all.entries[i].blob);
    }
    std::vector<Blob> wanted;
    wanted.reserve(outputs.size());
    for (const std::uint32_t index : outputs) wanted.push_back(std::move(made[index]));
    return wanted;
}

std::vector<Blob> Script::results_for(std::span<const Blob> blobs, std::span<const Blob> made) const {
    std::vector<Blob> all;
    all.reserve(results.size());
    for (const Source& result : results) all.push_back(blob_for(result, blobs, made));
    return all;
}

} // namespace lazycl::graph
