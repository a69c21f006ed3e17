#include "device/flight.hpp"

#include "base/process.hpp"

#include <lazycl/error.hpp>

#include <numeric>

namespace lazycl::device {

void Flight::wait() {
    if (!finished_) {
        const InDriver inside{InDriver::finishing};
        const std::lock_guard lock{waiting_};
        if (!finished_) finish(nullptr);
    }
    if (failure_) std::rethrow_exception(failure_);
}

void Flight::wait_quietly() noexcept {
    if (base::in_forked_child()) return;
    try {
        wait();
    } catch (...) { // whoever reads an out gets the failure
    }
}

void Flight::finish(const std::function<void(const Queue&)>& then) {
    // Last first: the pool then hands them out in the same order next time.
    for (auto queue = work_->queues.rbegin(); queue != work_->queues.rend(); ++queue) {
        try {
            if (queue->handle) context_->queues.finish(std::move(*queue), then);
        } catch (...) {
            if (!failure_) failure_ = std::current_exception();
        }
    }
    std::unique_ptr<Work> work;
    {
        const std::lock_guard lock{progress_};
        work = std::move(work_);
    }
    work->buffers.clear();
    if (failure_) context_->pool.trim(); // some drivers allocate at first use, and say so only now
    finished_ = true;
    if (!failure_) emit_trace(work->timed);
}

void Flight::emit_trace(std::vector<Timed>& timed) const {
    const auto& driver = context_->driver;
    std::optional<Clock::time_point> device_epoch;
    for (auto& [event, trace] : timed) {
        std::array<std::uint64_t, 3> times{};
        if (driver.table.event_times(event, times.data()) != LAZYCL_OK) continue;
        using std::chrono::nanoseconds;
        if (!device_epoch) device_epoch = trace.begin - nanoseconds{times[0]};
        trace.begin = *device_epoch + nanoseconds{times[1]};
        trace.end = *device_epoch + nanoseconds{times[2]};
        driver.trace(trace);
    }
}

std::size_t Flight::finished_ops() const {
    base::refuse_forked_child();
    const std::lock_guard lock{progress_};
    if (!work_) return failure_ ? 0 : ops_;
    std::array<std::size_t, op_queues> finished{};
    for (auto each = work_->milestones.rbegin(); each != work_->milestones.rend(); ++each)
        if (finished[each->queue] == 0 && context_->driver.table.has_finished(each->event) != 0)
            finished[each->queue] = each->ops;
    return std::accumulate(finished.begin(), finished.end(), std::size_t{0});
}

/// Puts a small read behind the ops of a single queue, so that one wait serves both. It goes through pinned
/// memory because NVIDIA's driver spins while a read into any other memory is waiting its turn.
bool Flight::read_in_queue(std::span<std::byte> to, const Block& from, std::size_t offset) {
    if (finished_ || to.size() > Transfers::small) return false;
    const std::lock_guard lock{waiting_};
    if (finished_) return false;
    const auto in_use = [](const Queue& queue) { return queue.handle != nullptr; };
    auto& queues = work_->queues;
    if (std::count_if(queues.begin(), queues.end(), in_use) != 1) return false;
    auto& queue = *std::find_if(queues.begin(), queues.end(), in_use);
    std::byte* scratch = context_->transfers.scratch_of(queue);
    if (scratch == nullptr) return false;

    auto& driver = context_->driver;
    const lazycl_order order{sizeof order, driver.handle(), queue.handle.get()};
    driver.check(driver.table.read(&order, scratch, from.buffer.get(), offset, to.size()));
    finish([&to](const Queue& done) { std::memcpy(to.data(), done.scratch->host, to.size()); });
    return true;
}

void Flight::read(std::span<std::byte> to, const Block& from, std::size_t offset) {
    const InDriver inside{InDriver::finishing};
    auto& driver = context_->driver;
    driver.refuse_if_lost();
    const bool on_device = from.host == nullptr && !to.empty();
    const bool has_read = on_device && !driver.trace && read_in_queue(to, from, offset);
    wait();
    const auto begin = driver.trace ? Clock::now() : Clock::time_point{};
    if (on_device && !has_read) context_->transfers.download(to, from.buffer.get(), offset);
    if (!on_device && !to.empty()) std::memcpy(to.data(), from.host + offset, to.size());
    ++driver.downloads;
    driver.trace_since(begin, "transfer", "download", "host");
}

MemPtr Flight::read_behind(std::size_t queue, const Block& from, std::size_t size) {
    const InDriver inside{InDriver::finishing};
    auto& driver = context_->driver;
    const std::lock_guard lock{waiting_};
    if (finished_ && (failure_ || driver.has_queues())) return nullptr;
    if (!finished_ && !work_->queues[queue].handle) return nullptr;
    // As in `read_in_queue`, pinned memory keeps NVIDIA's driver from spinning.
    const Lease pinned = context_->transfers.try_pinned(size);
    const HostBuffer to =
        pinned ? HostBuffer{{pinned->host, size}, host_mem({pinned->host, size}, pinned)} : host_buffer(size);
    if (!finished_) work_->ins.push_back(to.mem);
    const lazycl_order order{sizeof order, driver.handle(),
                             finished_ ? nullptr : work_->queues[queue].handle.get()};
    driver.check(driver.table.read(&order, to.bytes.data(), from.buffer.get(), 0, size));
    return to.mem;
}

void DeviceMem::prefetch() const {
    if (host() == nullptr) prefetched_ = writer_->read_behind(queue_, *lease_, size_);
}

void DeviceMem::read(std::size_t offset, std::span<std::byte> into) const {
    base::check_read(offset, into.size(), size_);
    if (!prefetched_) return writer_->read(into, *lease_, offset);
    writer_->wait();
    prefetched_->read(offset, into);
}

} // namespace lazycl::device
