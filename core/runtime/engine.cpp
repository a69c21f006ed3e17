#include "runtime/engine.hpp"

#include "base/process.hpp"
#include "runtime/alarms.hpp"
#include "runtime/waiting.hpp"

#include <lazycl/devices.hpp>
#include <lazycl/error.hpp>

#include <algorithm>

namespace lazycl::runtime {
namespace {

std::size_t capacity_of(const DeviceInfo& device, std::size_t limit) {
    constexpr auto unbounded = ~std::size_t{0} / 2;
    return std::min(limit != 0 ? limit : unbounded,
                    device.memory_bytes != 0 ? device.memory_bytes : unbounded);
}

void add_counts(Stats& total, const Backend& backend) {
    const std::uint64_t warm_ups = backend.plans->warm_ups(); // first, so that it never exceeds the launches
    const std::uint64_t fault_records = backend.fault_records;
    const DeviceStats device = backend.port->stats();
    total.launches += device.launches - std::min(warm_ups, device.launches);
    total.compiles += device.compiles;
    total.uploads += device.uploads - std::min(fault_records, device.uploads);
    total.downloads += device.downloads;
    total.device_bytes += device.device_bytes;
    total.idle_bytes += device.idle_bytes;
    total.peak_device_bytes = std::max(total.peak_device_bytes, device.peak_device_bytes);
    total.batches += backend.batches;
    total.plans += backend.plans->made();
    total.spills += backend.spills;
    total.stray_loads += backend.stray_loads;
}

} // namespace

Backend::Backend(std::shared_ptr<OpenCL> device, const Options& options)
    : port(heeding_alarms(std::move(device))), capacity(capacity_of(port->info(), options.memory_limit)),
      limited(options.memory_limit != 0), plans(std::make_shared<Plans>(port, options)),
      home(std::make_shared<graph::Home>()), warn_(options.warn) {
    home->lends = !limited;
}

void Backend::note_stray_load(const StrayAccess& stray) {
    ++stray_loads;
    if (const std::lock_guard lock{warning_}; !warn_ || !warned_places_.insert(stray.place).second) return;
    warn_(stray.place + ", " + stray.what +
          ".\nIt read zero. Set the call's bounds to \"zero\" if that is meant, or to \"fault\" to make it "
          "an error.");
}

Engine::Engine(Options options) : options_(std::move(options)) {
    base::refuse_forked_child();
    base::note_first_use();
}

void Engine::make_current(BackendPtr backend) {
    const auto previous = std::exchange(current_, std::move(backend));
    if (!previous || previous == current_ || std::count(opened_.begin(), opened_.end(), previous) != 0)
        return;
    add_counts(retired_, *previous);
    retired_.device_bytes = retired_.idle_bytes = 0;
}

void Engine::use(const std::string& name) {
    base::refuse_forked_child();
    {
        const std::lock_guard lock{mutex_};
        if (const auto known = by_name_.find(name); known != by_name_.end() && !known->second->lost)
            return make_current(known->second);
    }
    const auto port = open_backend(name, {options_.memory_limit, options_.trace});
    const std::lock_guard lock{mutex_};
    // "icd" and "icd:0" may be one device.
    auto same = std::find_if(opened_.begin(), opened_.end(), [&](const BackendPtr& backend) {
        return !backend->lost && backend->port->info().backend == port->info().backend;
    });
    if (same == opened_.end()) same = opened_.insert(same, std::make_shared<Backend>(port, options_));
    by_name_[port->info().backend] = by_name_[name] = *same;
    make_current(*same);
}

void Engine::use(std::shared_ptr<OpenCL> port) {
    base::refuse_forked_child();
    if (!port) throw ArgumentError{"a Runtime needs a port, but got a null pointer"};
    const std::lock_guard lock{mutex_};
    if (!current_ || current_->port != port)
        make_current(std::make_shared<Backend>(std::move(port), options_));
}

BackendPtr Engine::backend() const {
    base::refuse_forked_child();
    const std::lock_guard lock{mutex_};
    return current_;
}

Stats Engine::stats() const {
    base::refuse_forked_child();
    Stats total;
    {
        const std::lock_guard lock{mutex_};
        total = retired_;
        for (const auto& backend : opened_) add_counts(total, *backend);
        if (std::count(opened_.begin(), opened_.end(), current_) == 0) add_counts(total, *current_);
    }
    const graph::ForestLock lock;
    total.pending_nodes = pending_nodes;
    total.pending_bytes = pending_bytes;
    return total;
}

void Engine::evaluate(const Blob& blob, bool reading) { evaluate_and_wait({blob}, reading); }

} // namespace lazycl::runtime
