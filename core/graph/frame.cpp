#include "graph/frame.hpp"

#include "graph/binding.hpp"
#include "graph/calls.hpp"

namespace lazycl::graph {
namespace {

/// By the alternative of a Number.
constexpr std::array number_types{Type::i64, Type::u64, Type::f32, Type::f64};

bool awaits_value(const Output& output) {
    return !output.value && output.holders.load(std::memory_order_relaxed) > 0;
}

/// Waits until it isn't running, since a running node's inputs must not get a new holder.
bool needs_opening(ForestLock& lock, Node& frame) {
    while (frame.state == Node::State::running) lock.wait();
    return !frame.opened && frame.wanted();
}

/// The script's `outputs` for the frame's arguments, or nothing if it needs no opening.
std::vector<Blob> play_frame(Node& frame) {
    std::shared_ptr<const Script> script;
    std::vector<Blob> blobs;
    std::vector<bool> consumed;
    std::vector<VaryingNumber> numbers;
    {
        ForestLock lock;
        if (!needs_opening(lock, frame)) return {};
        script = std::static_pointer_cast<const Script>(frame.code);
        for (const Operand& operand : frame.operands().first(script->blob_count)) {
            blobs.push_back(operand.source != nullptr ? Handles::blob(operand) : Blob{});
            consumed.push_back(operand.has(Operand::consumed));
        }
        for (const Number& number : frame_numbers(frame)) numbers.emplace_back(number);
    }
    return script->play(blobs, consumed, numbers);
}

} // namespace

std::vector<Blob> call_frame(const EnginePtr& engine, std::shared_ptr<const Script> script,
                             std::span<const BlobShape> outputs, std::span<const Operand> inputs,
                             std::span<const Number> numbers) {
    auto node = make_draft(engine, Node::Kind::frame, outputs.size(),
                           std::max(inputs.size() + 2 * numbers.size(), outputs.size()));
    node->code = std::move(script);
    node->settled = true;
    std::ranges::copy(inputs, node->operands().begin());
    auto word = node->operands().last(2 * numbers.size()).begin();
    for (const Number& number : numbers) {
        word++->word = number.value.index();
        word++->word = convert(number, number_types[number.value.index()]).value_or(0);
    }
    for (std::size_t i = 0; i < outputs.size(); ++i) {
        Output& output = node->outputs()[i];
        output.bytes = outputs[i].bytes;
        output.type = outputs[i].type;
        if (!outputs[i].doubt.empty()) output.add_doubt(doubt_that(outputs[i].doubt));
        output.sized = output.judged = true;
    }
    Call call{std::move(node)};
    std::vector<Blob> made;
    made.reserve(outputs.size());
    for (std::size_t i = 0; i < outputs.size(); ++i) made.push_back(call.take(i));
    return made;
}

std::vector<Number> frame_numbers(Node& frame) {
    const auto words = frame.operands().last(2 * frame.script().number_count);
    std::vector<Number> numbers;
    numbers.reserve(words.size() / 2);
    for (std::size_t i = 0; i < words.size(); i += 2)
        numbers.push_back(number_of(words[i + 1].word, number_types[words[i].word]));
    return numbers;
}

std::vector<Blob> open_frame(Node& frame) {
    Tape::refuse_reading();
    const std::vector<Blob> made = play_frame(frame);
    std::vector<Blob> wanted;
    wanted.reserve(frame.output_count);
    ForestLock lock;
    if (needs_opening(lock, frame)) { // another thread may have opened or run it meanwhile
        std::vector<Operand> operands(frame.operand_count);
        for (std::size_t i = 0; i < made.size(); ++i)
            if (awaits_value(frame.outputs()[i])) operands[i] = Handles::operand(made[i]);
        lock.rewire(frame, operands);
        frame.opened = true;
    }
    for (Output& output : frame.outputs())
        if (awaits_value(output)) wanted.push_back(Handles::blob(output));
    return wanted;
}

Blob out_of_frame(const Blob& blob) {
    Output& output = Handles::output(blob);
    Node& frame = *output.node;
    if (frame.kind != Node::Kind::frame) return blob;
    for (;; open_frame(frame)) {
        const ForestLock lock;
        if (output.value) return blob;
        if (frame.opened)
            return Handles::blob(*frame.operands()[&output - frame.outputs().data()].source,
                                 reinterpreted_as(blob));
    }
}

void finish_opened(ForestLock& lock, Node& frame) {
    for (std::size_t i = 0; i < frame.output_count; ++i) {
        Output& output = frame.outputs()[i];
        if (!awaits_value(output)) continue;
        const Output& from = *frame.operands()[i].source;
        output.add_doubt(from.doubt);
        lock.set_value(output, from.value);
    }
    lock.finish(frame);
}

} // namespace lazycl::graph
