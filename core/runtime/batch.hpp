#pragma once

#include "runtime/capture.hpp"
#include "runtime/engine.hpp"
#include "runtime/eviction.hpp"

namespace lazycl::runtime {

class Evaluator;

/// Calls of one stage that go to a device as one dependnet. While it lives they are `running`, and other
/// evaluations that need them wait. If it ends without having run, they are pending again.
class Batch {
public:
    /// Waits for those of `nodes` that are running elsewhere, and claims those that are still wanted.
    Batch(Backend& backend, std::span<graph::Node* const> nodes);
    ~Batch();
    Batch(const Batch&) = delete;
    Batch& operator=(const Batch&) = delete;

    /// False if the device has no room for all of these calls, but may have for fewer; or if a frame
    /// among them has been opened since it was staged.
    /// If `to_read` is among the results and small, it comes to the host within the one wait.
    bool run(Evaluator& evaluator, const graph::Output* to_read);

private:
    bool try_claim(std::span<graph::Node* const> nodes, std::vector<Blob>& to_fetch);
    [[nodiscard]] bool is_divisible() const;
    void fetch_foreign_inputs();
    [[nodiscard]] std::size_t shortfall(const plan::Net& net) const;
    void make_room(const plan::Net& net, Eviction what);
    bool run_alone(const Plan& plan, Evaluator& evaluator, const graph::Output* to_read);
    std::vector<DependIn> gather_ins(const Plan& plan);
    void execute(const Plan& plan, Evaluator& evaluator, const graph::Output* to_read);
    void commit(const plan::Net& net, const std::vector<MemPtr>& outs, const graph::Output* to_read,
                const MemPtr& read, const Spoilt* spoilt = nullptr);

    Backend& backend_;
    std::vector<graph::Node*> claimed_;
    std::optional<Capture> capture_;
    /// By the outline's buffer; null for those made here.
    std::vector<graph::ValuePtr> inputs_;
    /// A value's only copy has gone to the device to be overwritten, so there is no second try.
    bool consumed_ = false;
    bool has_opened_frame_ = false;
};

} // namespace lazycl::runtime
