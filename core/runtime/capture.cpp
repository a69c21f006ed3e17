#include "runtime/capture.hpp"

#include "graph/calls.hpp"
#include "graph/frame.hpp"
#include "runtime/recording.hpp"

#include <unordered_map>

namespace lazycl::runtime {
namespace {

using graph::Node;
using graph::Output;

class Capturer {
public:
    explicit Capturer(Capture& capture) : capture_(capture), outline_(capture.outline) {}

    void add(std::span<Node* const> nodes) {
        constexpr std::size_t usual_operands = 4;
        outline_.calls.reserve(nodes.size());
        outline_.operands.reserve(usual_operands * nodes.size());
        outline_.buffers.reserve(nodes.size() + usual_operands);
        capture_.outputs.reserve(outline_.buffers.capacity());
        capture_.scalars.resize(usual_operands * sizeof(std::uint64_t) * nodes.size());
        reads_.reserve(outline_.buffers.capacity());
        for (Node* node : nodes) add(*node);
        capture_.scalars.resize(scalar_bytes_);
        for (std::size_t i = 0; i < reads_.size(); ++i)
            decide_fate(outline_.buffers[i], *capture_.outputs[i], reads_[i]);
    }

private:
    struct Reads {
        std::uint32_t count = 0;
        bool consumed = false;
        bool in_out = false;
        /// An unchanged output will have its value.
        bool shared = false;
    };

    std::uint32_t new_buffer(Output& output, const plan::Buffer& buffer) {
        outline_.buffers.push_back(buffer);
        capture_.outputs.push_back(&output);
        reads_.emplace_back();
        return static_cast<std::uint32_t>(reads_.size() - 1);
    }

    std::uint32_t result(Output& output) {
        const auto buffer = new_buffer(output, {.bytes = output.bytes, .overwritten = output.overwritten});
        if (!output.value) output.number = buffer; // else it was supplied, and its readers take that value
        return buffer;
    }

    std::uint32_t buffer_of(Output& output) {
        const bool listed = output.number < reads_.size() && capture_.outputs[output.number] == &output &&
                            (!output.value || outline_.buffers[output.number].external);
        if (!listed) output.number = new_buffer(output, {.bytes = output.bytes, .external = true});
        return output.number;
    }

    std::uint32_t source(const graph::Operand& operand, bool in_out = false) {
        Output& output = *operand.source;
        Reads& reads = reads_[buffer_of(output)];
        reads = {reads.count + 1, reads.consumed || operand.has(graph::Operand::consumed),
                 reads.in_out || in_out, reads.shared};
        return output.number;
    }

    std::span<std::byte> new_scalar(plan::Outline::Operand& operand, std::size_t bytes) {
        auto& scalars = capture_.scalars;
        operand.number = scalar_bytes_;
        scalar_bytes_ += (bytes + 7) / 8 * 8;
        if (scalar_bytes_ > scalars.size()) scalars.resize(scalar_bytes_);
        return std::span{scalars}.subspan(operand.number, bytes);
    }

    std::uint32_t kernel_index(const Node& node) {
        // Most outlines have a few kernels, and then need no table.
        constexpr std::uint32_t few = 8;
        const auto next = static_cast<std::uint32_t>(outline_.kernels.size());
        for (std::uint32_t i = 0; i < std::min(next, few); ++i)
            if (outline_.kernels[i].get() == node.code.get()) return i;
        const auto index =
            next < few ? next : kernel_indices_.try_emplace(node.code.get(), next).first->second;
        if (index == next)
            outline_.kernels.push_back(std::static_pointer_cast<const graph::KernelSource>(node.code));
        return index;
    }

    /// Whether an output that is only read needs no buffer: nobody wants it, or it can have its start's
    /// value.
    static bool needs_no_buffer(const Output& output, const Output& start) {
        return output.holders.load(std::memory_order_acquire) == 0 ||
               (output.readers == 0 && start.value && !start.value->is_borrowed());
    }

    std::uint32_t unchanged(Output& output, const graph::Operand& start) {
        const std::uint32_t buffer = source(start);
        const bool held = output.holders.load(std::memory_order_acquire) != 0;
        reads_[buffer].shared |= held;
        capture_.unchanged.push_back({&output, held ? buffer : plan::none});
        return buffer;
    }

    void add_kernel_operands(Node& node) {
        const auto& parameters = node.kernel().kernel->parameters;
        Output* next_output = node.outputs().data();
        for (std::size_t i = 0; i < parameters.size(); ++i) {
            const graph::Operand& given = node.operands()[i];
            auto& operand = outline_.operands.emplace_back();
            if (parameters[i].kind == clc::Parameter::Kind::value) {
                const auto bytes = new_scalar(operand, parameters[i].bytes);
                if (given.source == nullptr ||
                    (given.source->value && given.source->value->host_bytes() != nullptr))
                    graph::copy_value(node, i, bytes);
                continue;
            }
            const bool is_output = graph::makes_output(parameters[i], given);
            if (is_output && given.source != nullptr && node.kernel().native && node.kernel().only_read[i] &&
                needs_no_buffer(*next_output, *given.source)) {
                operand.source = unchanged(*next_output++, given);
                continue;
            }
            if (parameters[i].kind == clc::Parameter::Kind::local) operand.number = given.word;
            if (given.source != nullptr) operand.source = source(given, is_output);
            if (is_output) operand.result = result(*next_output++);
        }
    }

    void add_op_operands(Node& node) {
        for (std::size_t i = 0; i < node.operand_count; ++i) {
            const graph::Operand& given = node.operands()[i];
            auto& operand = outline_.operands.emplace_back();
            if (given.source != nullptr) {
                operand = {.source = source(given), .type = given.type()};
            } else if (node.op().parameters[i].kind == graph::OpParameter::Kind::value) {
                const auto word = std::as_bytes(std::span{&given.word, 1});
                std::copy(word.begin(), word.end(), new_scalar(operand, word.size()).begin());
            } else {
                operand.number = given.word;
            }
        }
    }

    void add_slice_operand(Node& node) {
        const graph::Operand& whole = node.operands()[0];
        auto& operand = outline_.operands.emplace_back();
        operand = {.source = source(whole), .type = whole.type()};
        const std::size_t offset = graph::piece_of(node, whole).offset;
        std::ranges::copy(std::as_bytes(std::span{&offset, 1}), new_scalar(operand, sizeof offset).begin());
    }

    std::uint32_t add_frame_operands(Node& node) {
        const auto& recording = static_cast<const Recording&>(node.script());
        plan::Outline::Operand start;
        recording.write_scalars(graph::frame_numbers(node), new_scalar(start, recording.scalars.size()));
        outline_.operands.push_back(start);
        // The recording holds its constants, so they are kept however their readers are counted.
        for (const auto& [from, index, in_out] : recording.inputs)
            outline_.operands.push_back(
                {.source = from == graph::Script::From::argument
                               ? source(node.operands()[index], in_out)
                               : buffer_of(graph::Handles::output(recording.constants[index]))});
        for (Output& output : node.outputs()) outline_.operands.push_back({.result = result(output)});

        auto& frames = outline_.frames;
        if (frames.empty() || frames.back().get() != recording.frame.get()) frames.push_back(recording.frame);
        return static_cast<std::uint32_t>(frames.size() - 1);
    }

    void add(Node& node) {
        plan::Outline::Call call{.first_operand = static_cast<std::uint32_t>(outline_.operands.size()),
                                 .fork = node.fork};
        if (node.kind == Node::Kind::kernel) {
            call.kernel = kernel_index(node);
            add_kernel_operands(node);
        } else if (node.kind == Node::Kind::op) {
            call.op = &node.op();
            add_op_operands(node);
        } else if (node.kind == Node::Kind::frame) {
            call.frame = add_frame_operands(node);
        } else if (node.kind == Node::Kind::slice) {
            call.slice = true;
            add_slice_operand(node);
        } else {
            for (const auto& given : node.operands()) outline_.operands.push_back({.source = source(given)});
        }
        if (call.kernel == plan::none && call.frame == plan::none) call.result = result(node.outputs()[0]);
        call.operand_count = static_cast<std::uint32_t>(outline_.operands.size()) - call.first_operand;
        outline_.calls.push_back(call);
    }

    static void decide_fate(plan::Buffer& buffer, const Output& output, Reads reads) {
        const bool held = output.holders.load(std::memory_order_acquire) > reads.count;
        buffer.kept = held && (buffer.external || !output.value);
        if (!buffer.external || !output.value) return;
        const graph::Value& value = *output.value;
        buffer.may_be_immediate =
            value.host_bytes() != nullptr && buffer.bytes <= plan::immediate_bytes && buffer.bytes % 4 == 0;
        // A port never writes to host bytes: it gives the kernel a copy.
        const bool sole = !held && !reads.shared && reads.in_out && value.has_one_owner();
        buffer.disposable = sole && (reads.consumed || !value.is_on_a_device());
    }

    Capture& capture_;
    plan::Outline& outline_;
    std::vector<Reads> reads_;
    /// How much of `Capture::scalars` is in use.
    std::size_t scalar_bytes_ = 0;
    std::unordered_map<const void*, std::uint32_t> kernel_indices_;
};

} // namespace

Capture::Capture(std::span<Node* const> nodes) { Capturer{*this}.add(nodes); }

} // namespace lazycl::runtime
