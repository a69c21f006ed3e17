#include "runtime/batch.hpp"

#include "graph/calls.hpp"
#include "graph/sharing.hpp"
#include "math/fp_mode.hpp"
#include "runtime/evaluator.hpp"

#include <lazycl/error.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace lazycl::runtime {
namespace {

using graph::Node;
using InUse = plan::Net::In::Use;

std::string node_label(const Node& node) {
    if (node.kind == Node::Kind::kernel) return node.kernel().label;
    if (node.kind == Node::Kind::op) return fmt::format("'op:{}'", node.op().name);
    return node.kind == Node::Kind::slice ? "'slice:'" : "'concat:'";
}

void list_values_to_fetch(Node& node, std::vector<Blob>& to_fetch) {
    if (node.kind != Node::Kind::kernel) return;
    const auto& parameters = node.kernel().kernel->parameters;
    for (std::size_t i = 0; i < parameters.size(); ++i)
        if (const auto* source = node.operands()[i].source;
            source != nullptr && parameters[i].kind == clc::Parameter::Kind::value &&
            source->value->host_bytes() == nullptr)
            to_fetch.push_back(graph::Handles::blob(node.operands()[i]));
}

} // namespace

Batch::Batch(Backend& backend, std::span<Node* const> nodes) : backend_(backend) {
    for (std::vector<Blob> to_fetch; !try_claim(nodes, to_fetch); to_fetch.clear())
        for (const Blob& blob : to_fetch) graph::Handles::output(blob).value->on_host();
}

/// Fails after waiting for a running node, and while by-value arguments are on a device alone.
bool Batch::try_claim(std::span<Node* const> nodes, std::vector<Blob>& to_fetch) {
    graph::ForestLock lock;
    std::vector<Node*> wanted;
    wanted.reserve(nodes.size());
    for (Node* node : nodes) {
        if (node->state == Node::State::running) {
            lock.wait();
            return false;
        }
        if (!node->wanted()) continue;
        if (node->opened) return has_opened_frame_ = true;
        wanted.push_back(node);
        if (!node->settled) list_values_to_fetch(*node, to_fetch);
        if (!node->settled && to_fetch.empty()) graph::settle(*node);
    }
    if (!to_fetch.empty()) return false;

    const auto& buffers = capture_.emplace(wanted).outline.buffers;
    inputs_.resize(buffers.size());
    for (std::size_t i = 0; i < buffers.size(); ++i) {
        graph::Output& output = *capture_->outputs[i];
        if (buffers[i].external)
            inputs_[i] = output.value;
        else if (!buffers[i].kept)
            graph::stop_sharing(*output.node); // an equal call made from now on would find no value here
    }
    for (const auto& unchanged : capture_->unchanged)
        if (unchanged.buffer == plan::none) graph::stop_sharing(*unchanged.output->node);
    claimed_ = std::move(wanted);
    for (Node* node : claimed_) node->state = Node::State::running;
    return true;
}

Batch::~Batch() {
    if (!claimed_.empty()) {
        const graph::ForestLock lock;
        for (Node* node : claimed_) node->state = Node::State::pending;
    }
    graph::ForestLock::wake_waiters();
}

bool Batch::is_divisible() const { return claimed_.size() > 1 || claimed_[0]->kind == Node::Kind::frame; }

void Batch::fetch_foreign_inputs() {
    std::vector<graph::Value*> foreign;
    {
        const graph::ForestLock lock;
        for (const auto& value : inputs_)
            if (value && value->host_bytes() == nullptr && !value->is_on(*backend_.home))
                foreign.push_back(value.get());
    }
    for (auto* value : foreign) value->on_host();
}

/// How many bytes the device must free before the net fits.
std::size_t Batch::shortfall(const plan::Net& net) const {
    std::size_t total = backend_.port->stats().device_bytes + net.bytes;
    if (total <= backend_.capacity) return 0;
    const graph::ForestLock lock;
    for (const auto& in : net.ins)
        if (in.use != InUse::by_value && inputs_[in.buffer]->is_on(*backend_.home))
            total -= std::min(total, in.param.bytes);
    return total - std::min(total, backend_.capacity);
}

void Batch::make_room(const plan::Net& net, Eviction what) {
    if (const std::size_t bytes = shortfall(net); bytes != 0)
        backend_.spills += evict(*backend_.home, bytes, what, inputs_);
}

bool Batch::run(Evaluator& evaluator, const graph::Output* to_read) {
    if (claimed_.empty()) return !has_opened_frame_;
    const math::DefaultFpMode mode; // for any port, and for the threads that compile
    const PlanPtr plan = backend_.plans->find_or_make(*capture_, backend_.capacity);
    if (!plan) return false;
    const DeviceInfo& device = backend_.port->info();
    const bool one_too_large = device.max_allocation != 0 && plan->net.largest_param > device.max_allocation;
    if (plan->net.bytes > backend_.capacity || one_too_large) {
        if (is_divisible()) return false;
        throw OutOfMemory{
            fmt::format("call to {}: it needs {} bytes {}, but the limit on {} is {} bytes.",
                        node_label(*claimed_[0]), one_too_large ? plan->net.largest_param : plan->net.bytes,
                        one_too_large ? "in one buffer" : "of device memory at once", device.backend,
                        one_too_large ? device.max_allocation : backend_.capacity)};
    }
    evaluator.check_cancelled();
    fetch_foreign_inputs();

    // Under a limit, a batch that can't be tried twice doesn't race others for the room.
    const auto overwrites = [](const plan::Net::In& in) { return in.use == InUse::overwrite; };
    if (!backend_.limited || std::none_of(plan->net.ins.begin(), plan->net.ins.end(), overwrites)) {
        const std::shared_lock shared{backend_.memory};
        try {
            if (shortfall(plan->net) == 0) {
                execute(*plan, evaluator, to_read);
                return true;
            }
        } catch (const OutOfMemory&) {
            if (consumed_) throw;
        }
    }
    return run_alone(*plan, evaluator, to_read);
}

/// The cheap remedies come first: dropping copies that the host has too, then smaller batches, then spilling.
bool Batch::run_alone(const Plan& plan, Evaluator& evaluator, const graph::Output* to_read) {
    const std::unique_lock alone{backend_.memory};
    make_room(plan.net, Eviction::spare_copies);
    if (is_divisible() && shortfall(plan.net) != 0) return false;
    make_room(plan.net, Eviction::anything);
    try {
        execute(plan, evaluator, to_read);
        return true;
    } catch (const OutOfMemory&) {
        if (consumed_) throw;
        if (is_divisible()) return false;
    }
    // The device has less room than the sums say.
    evict_elsewhere(*backend_.home, inputs_);
    backend_.spills += evict(*backend_.home, ~std::size_t{0}, Eviction::anything, inputs_);
    execute(plan, evaluator, to_read);
    return true;
}

std::vector<DependIn> Batch::gather_ins(const Plan& plan) {
    std::vector<DependIn> ins;
    ins.reserve(plan.net.ins.size() + 2);
    if (const auto& scalars = capture_->scalars; !scalars.empty())
        ins.push_back({{plan::scalars_id, scalars.size()}, host_mem(scalars, nullptr)});
    if (plan.constants->size() != 0)
        ins.push_back({{plan::constants_id, plan.constants->size()}, plan.constants});
    ins.insert(ins.end(), plan.net.zeros.begin(), plan.net.zeros.end());

    graph::ForestLock lock;
    for (const auto& in : plan.net.ins) {
        graph::Value& value = *inputs_[in.buffer];
        ins.push_back({in.param, in.use == InUse::by_value ? value.host_input()
                                 : in.use == InUse::read   ? value.input_for(*backend_.home)
                                                           : value.take_for_update(lock, *backend_.home)});
        consumed_ = consumed_ || value.is_gone();
    }
    return ins;
}

void Batch::execute(const Plan& plan, Evaluator& evaluator, const graph::Output* to_read) try {
    const plan::Net& net = plan.net;
    if (net.ops.empty() && net.outs.empty()) return commit(net, {}, nullptr, nullptr);
    const auto moved = net.ops_for(capture_->scalars);
    auto ins = gather_ins(plan);
    std::vector<DependParam> with_records;
    if (!plan.records.empty()) plan.records.append(ins, with_records = net.outs);
    DependResult result = backend_.port->call_dependnet(ins, moved ? *moved : net.ops,
                                                        plan.records.empty() ? net.outs : with_records);
    ++backend_.batches;
    const auto records = std::span{result.outs}.subspan(net.outs.size());
    backend_.fault_records += records.size();
    for (const MemPtr& record : records) record->prefetch();
    MemPtr read;
    {
        const auto watch = evaluator.watch(*result.completion, net.ops.size(), claimed_.size());
        for (std::size_t i = 0; i < net.outs.size(); ++i)
            if (capture_->outputs[net.out_buffers[i]] == to_read &&
                net.outs[i].bytes <= graph::small_value_bytes)
                read = graph::download(*result.outs[i]);
        result.completion->wait();
    }
    result.completion = nullptr;
    ins.clear();
    const auto strays = plan.records.read(net, records, backend_.port->info().backend);
    result.outs.resize(net.outs.size());
    if (strays.empty()) return commit(net, result.outs, to_read, read);
    const Spoilt spoilt{capture_->outline, strays};
    commit(net, result.outs, to_read, read, &spoilt);
    for (const StrayAccess& stray : strays)
        if (!spoilt.calls[stray.call]) backend_.note_stray_load(stray);
    if (const auto fatal = std::ranges::find(strays, true, &StrayAccess::is_fatal); fatal != strays.end())
        throw KernelFault{fmt::format("{}, {}", fatal->place, fatal->what)};
} catch (const DeviceLost&) {
    backend_.lost = true;
    throw;
}

void Batch::commit(const plan::Net& net, const std::vector<MemPtr>& outs, const graph::Output* to_read,
                   const MemPtr& read, const Spoilt* spoilt) {
    const auto& buffers = capture_->outline.buffers;
    // Letting go of the inputs here, and not later, frees their memory before another batch looks for room.
    auto inputs = std::move(inputs_);
    graph::ForestLock lock;
    const auto is_held = [](const graph::Output& output) {
        return output.holders.load(std::memory_order_relaxed) > 0;
    };
    const auto is_spoilt = [&](std::size_t buffer) { return spoilt != nullptr && spoilt->buffers[buffer]; };
    for (std::size_t i = 0; i < outs.size(); ++i) {
        const std::uint32_t buffer = net.out_buffers[i];
        if (is_spoilt(buffer)) continue;
        graph::Output& output = *capture_->outputs[buffer];
        if (const auto& input = inputs[buffer]) {
            if (!input->is_on(*backend_.home)) input->note_upload(lock, backend_.home, outs[i]);
        } else if (is_held(output)) {
            lock.set_value(output, std::make_shared<graph::Value>(backend_.home, outs[i],
                                                                  &output == to_read ? read : nullptr));
        }
    }
    for (std::size_t i = 0; i < buffers.size(); ++i)
        if (buffers[i].kept && !buffers[i].external && buffers[i].bytes == 0 && !is_spoilt(i) &&
            is_held(*capture_->outputs[i]))
            lock.set_value(*capture_->outputs[i], std::make_shared<graph::Value>(host_mem({}, nullptr)));
    for (const auto& [output, buffer] : capture_->unchanged)
        if (buffer != plan::none && is_held(*output) && !output->value)
            lock.set_value(*output, inputs[buffer]);
    // After a fault, a call stays pending if its result was a temporary that a spoilt call needs.
    for (std::size_t i = claimed_.size(); spoilt != nullptr && i-- > 0;) {
        claimed_[i]->state = Node::State::pending;
        if (!claimed_[i]->wanted()) lock.finish(*claimed_[i]);
    }
    if (spoilt == nullptr)
        for (Node* node : claimed_) lock.finish(*node);
    claimed_.clear();
}

} // namespace lazycl::runtime
