#pragma once

#include "runtime/engine.hpp"
#include "runtime/stages.hpp"

#include <future>

namespace lazycl::runtime {

/// One evaluation, on the backends that are current when it is made.
class Evaluator {
public:
    explicit Evaluator(std::vector<Blob> roots);

    /// With `reading`, there is one root, and it is about to be read.
    void run(bool reading = false);

    /// Whether all of its roots' backends are GPUs. Ask before it runs.
    [[nodiscard]] bool is_on_gpus() const;

    // These two may be called from any thread.
    void cancel() { cancelled_ = true; }
    [[nodiscard]] Evaluation::Progress progress() const;

    /// Of an evaluator that `Runtime::start` runs.
    std::shared_future<void> outcome;

    // For batches.
    void check_cancelled() const;
    struct Unwatch {
        void operator()(Evaluator* evaluator) const;
    };
    /// While the result lives, `progress` counts the completion's ops as their share of `calls`.
    std::unique_ptr<Evaluator, Unwatch> watch(const Completion& completion, std::size_t ops,
                                              std::size_t calls);

private:
    /// A host call may need a blob that nobody knew of before it ran. That blob gets a frame, instead of a
    /// recursive evaluation.
    struct Frame {
        explicit Frame(std::vector<Blob> blobs) : roots(std::move(blobs)), stages(roots) {}
        std::vector<Blob> roots;
        Stages stages;
        std::size_t next = 0;
        /// If the next node is a `try:`, the argument that it has come to.
        std::size_t attempt = 0;
    };

    void push(std::vector<Blob> roots);
    void advance(Frame& frame, std::size_t count);
    void step(Frame& frame);
    void run_stage(Frame& frame);
    bool fall_back();
    Backend& backend_for(const graph::Node& node);

    std::vector<Blob> roots_;
    const graph::Output* to_read_ = nullptr;
    std::vector<std::unique_ptr<Frame>> frames_;
    std::vector<std::pair<graph::EnginePtr, BackendPtr>> backends_;
    std::atomic<bool> cancelled_ = false;

    mutable std::mutex progress_mutex_;
    Evaluation::Progress progress_;
    const Completion* watched_ = nullptr;
    std::size_t watched_ops_ = 0;
    std::size_t watched_calls_ = 0;
};

} // namespace lazycl::runtime
