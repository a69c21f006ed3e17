#include "runtime/evaluator.hpp"

#include "graph/frame.hpp"
#include "runtime/batch.hpp"
#include "runtime/host_step.hpp"
#include "runtime/workers.hpp"

#include <lazycl/error.hpp>

#include <algorithm>

namespace lazycl::runtime {
namespace {

/// One more wait is lost among this many launches. In return a plan's memory is bounded, a long chain reuses
/// one plan, and it can be cancelled.
constexpr std::size_t most_batch_calls = 16384;

/// The start of `nodes` that stands for no more calls than that, or else the first alone.
std::size_t nodes_for_a_batch(std::span<graph::Node* const> nodes) {
    if (nodes.size() == 1) return 1;
    const graph::ForestLock lock;
    std::size_t count = 0;
    for (std::size_t calls = 0; count < nodes.size(); ++count) {
        const graph::Node& node = *nodes[count];
        calls += node.kind == graph::Node::Kind::frame && node.code ? node.script().steps.size() : 1;
        if (calls > most_batch_calls) break;
    }
    return std::max<std::size_t>(count, 1);
}

} // namespace

Evaluator::Evaluator(std::vector<Blob> roots) : roots_(std::move(roots)) {
    for (const Blob& root : roots_) backend_for(*graph::Handles::output(root).node);
}

Backend& Evaluator::backend_for(const graph::Node& node) {
    for (const auto& [engine, backend] : backends_)
        if (engine == node.engine) return *backend;
    return *backends_.emplace_back(node.engine, engine_of(node.engine).backend()).second;
}

bool Evaluator::is_on_gpus() const {
    return std::ranges::all_of(
        backends_, [](const auto& each) { return each.second->port->info().kind == DeviceInfo::Kind::gpu; });
}

void Evaluator::check_cancelled() const {
    if (cancelled_ || (outcome.valid() && exiting())) throw Cancelled{"the evaluation was cancelled"};
}

Evaluation::Progress Evaluator::progress() const {
    const std::lock_guard lock{progress_mutex_};
    const std::size_t under_way =
        watched_ != nullptr ? watched_->finished_ops() * watched_calls_ / watched_ops_ : 0;
    return {progress_.done + under_way, progress_.total};
}

std::unique_ptr<Evaluator, Evaluator::Unwatch> Evaluator::watch(const Completion& completion, std::size_t ops,
                                                                std::size_t calls) {
    const std::lock_guard lock{progress_mutex_};
    watched_ = &completion;
    watched_ops_ = std::max<std::size_t>(ops, 1);
    watched_calls_ = calls;
    return std::unique_ptr<Evaluator, Unwatch>{this};
}

void Evaluator::Unwatch::operator()(Evaluator* evaluator) const {
    const std::lock_guard lock{evaluator->progress_mutex_};
    evaluator->watched_ = nullptr;
}

void Evaluator::push(std::vector<Blob> roots) {
    const Frame& frame = *frames_.emplace_back(std::make_unique<Frame>(std::move(roots)));
    const std::lock_guard lock{progress_mutex_};
    progress_.total += frame.stages.nodes().size();
}

void Evaluator::advance(Frame& frame, std::size_t count) {
    frame.next += count;
    frame.attempt = 0;
    const std::lock_guard lock{progress_mutex_};
    progress_.done += count;
}

void Evaluator::run(bool reading) try {
    if (reading) to_read_ = &graph::Handles::output(roots_[0]);
    push(std::move(roots_));
    while (!frames_.empty()) {
        try {
            step(*frames_.back());
        } catch (const Cancelled&) {
            throw;
        } catch (const std::exception&) {
            if (!fall_back()) throw;
        }
    }
    backends_.clear();
} catch (...) {
    // The handle may outlive the evaluation, and must not keep its blobs or devices.
    frames_.clear();
    backends_.clear();
    throw;
}

void Evaluator::step(Frame& frame) {
    if (frame.next == frame.stages.nodes().size()) return frames_.pop_back();
    check_cancelled();
    if (!frame.stages.on_host(frame.next)) return run_stage(frame);
    if (Blob awaited = step_on_host(*frame.stages.nodes()[frame.next], frame.attempt))
        push({std::move(awaited)});
    else
        advance(frame, 1);
}

/// All of the stage goes as one batch if there is room. Otherwise batches halve until one fits, and then grow
/// again. A replayed frame that doesn't fit is opened.
void Evaluator::run_stage(Frame& frame) {
    auto rest = frame.stages.stage_from(frame.next);
    Backend& backend = backend_for(*rest[0]);
    for (std::size_t size = rest.size(); !rest.empty();) {
        size = nodes_for_a_batch(rest.first(std::min(size, rest.size())));
        if (!Batch{backend, rest.first(size)}.run(*this, to_read_)) {
            if (size == 1) return push(graph::open_frame(*rest[0]));
            size /= 2;
            continue;
        }
        advance(frame, size);
        rest = rest.subspan(size);
        size *= 2;
    }
}

/// After a failure, goes back to the nearest `try:` that has another argument.
bool Evaluator::fall_back() {
    for (frames_.pop_back(); !frames_.empty(); frames_.pop_back()) {
        Frame& frame = *frames_.back();
        if (has_attempt(*frame.stages.nodes()[frame.next], ++frame.attempt)) return true;
    }
    return false;
}

} // namespace lazycl::runtime
