#include "plan/outline.hpp"

#include <algorithm>

namespace lazycl::plan {
namespace {

class FrameInliner {
public:
    explicit FrameInliner(const Outline& outline) : outer_(outline) {
        flat_.buffers = outline.buffers;
        flat_.kernels = outline.kernels;
    }

    Inlined run() && {
        for (const auto& call : outer_.calls) {
            if (call.frame != none)
                add_frame(*outer_.frames[call.frame], outer_.operands_of(call));
            else
                add(call, outer_.operands_of(call));
            origins_.resize(flat_.calls.size(), static_cast<std::uint32_t>(&call - outer_.calls.data()));
        }
        remove_unneeded();
        return {std::move(flat_), std::move(origins_)};
    }

private:
    std::span<Outline::Operand> add(Outline::Call call, std::span<const Outline::Operand> operands) {
        call.first_operand = static_cast<std::uint32_t>(flat_.operands.size());
        flat_.operands.insert(flat_.operands.end(), operands.begin(), operands.end());
        flat_.calls.push_back(call);
        return std::span{flat_.operands}.last(operands.size());
    }

    /// For each buffer of the body, the one that stands for it.
    std::vector<std::uint32_t> place_buffers(const Frame& frame, std::span<const Outline::Operand> given) {
        const auto& buffers = frame.body.buffers;
        std::vector<std::uint32_t> places(buffers.size(), none);
        auto next = given.begin();
        for (std::size_t i = 0; i < buffers.size(); ++i)
            if (buffers[i].external) places[i] = next++->source;
        for (const std::uint32_t result : frame.results) {
            places[result] = next++->result;
            flat_.buffers[places[result]].overwritten = buffers[result].overwritten;
        }
        for (std::size_t i = 0; i < buffers.size(); ++i) {
            if (places[i] != none) continue;
            places[i] = static_cast<std::uint32_t>(flat_.buffers.size());
            flat_.buffers.push_back(buffers[i]);
        }
        return places;
    }

    static bool is_scalar(const Outline& body, const Outline::Call& call, std::size_t position) {
        if (call.kernel != none)
            return body.kernels[call.kernel]->kernel->parameters[position].kind ==
                   clc::Parameter::Kind::value;
        if (call.op != nullptr) return call.op->parameters[position].kind == graph::OpParameter::Kind::value;
        return call.slice;
    }

    void add_frame(const Frame& frame, std::span<const Outline::Operand> given) {
        const Outline& body = frame.body;
        const auto places = place_buffers(frame, given.subspan(1));
        const auto move = [&](std::uint32_t& buffer) { buffer = buffer != none ? places[buffer] : none; };
        const auto first_kernel = static_cast<std::uint32_t>(flat_.kernels.size());
        flat_.kernels.insert(flat_.kernels.end(), body.kernels.begin(), body.kernels.end());
        for (const auto& call : body.calls) {
            const auto operands = add(call, body.operands_of(call));
            for (std::size_t i = 0; i < operands.size(); ++i) {
                move(operands[i].source);
                move(operands[i].result);
                if (is_scalar(body, call, i)) operands[i].number += given[0].number;
            }
            move(flat_.calls.back().result);
            if (call.kernel != none) flat_.calls.back().kernel += first_kernel;
        }
    }

    void remove_unneeded() {
        std::vector<bool> needed(flat_.buffers.size());
        for (std::size_t i = 0; i < needed.size(); ++i) needed[i] = flat_.buffers[i].kept;
        const auto is_needed = [&](std::uint32_t buffer) { return buffer != none && needed[buffer]; };
        std::size_t first = flat_.calls.size();
        for (std::size_t i = flat_.calls.size(); i-- > 0;) {
            const Outline::Call call = flat_.calls[i];
            const auto operands = flat_.operands_of(call);
            // A call that isn't from a frame is there because someone wants it.
            if (outer_.calls[origins_[i]].frame != none && !is_needed(call.result) &&
                std::ranges::none_of(operands, is_needed, &Outline::Operand::result))
                continue;
            for (const auto& operand : operands)
                if (operand.source != none) needed[operand.source] = true;
            flat_.calls[--first] = call;
            origins_[first] = origins_[i];
        }
        flat_.calls.erase(flat_.calls.begin(), flat_.calls.begin() + static_cast<std::ptrdiff_t>(first));
        origins_.erase(origins_.begin(), origins_.begin() + static_cast<std::ptrdiff_t>(first));
    }

    const Outline& outer_;
    Outline flat_;
    std::vector<std::uint32_t> origins_;
};

} // namespace

bool FramePtr::operator==(const FramePtr& other) const { return get() == other.get() || **this == *other; }

std::size_t Outline::call_count() const {
    if (frames.empty()) return calls.size();
    std::size_t count = 0;
    for (const Call& call : calls) count += call.frame != none ? frames[call.frame]->body.calls.size() : 1;
    return count;
}

Inlined inline_frames(const Outline& outline) { return FrameInliner{outline}.run(); }

} // namespace lazycl::plan
