#include "launch.hpp"

#include "group.hpp"
#include "math/fp_mode.hpp"

#include <lazycl/error.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <mutex>
#include <system_error>
#include <thread>

namespace lazycl::reference {
namespace {

/// The threads of one run. It starts as the caller alone and takes on a helper every few ticks, so that a
/// short launch never pays for a thread.
class Crew final : Supervisor {
public:
    /// `threaded` is set before the first helper starts.
    Crew(const Range& range, std::size_t threads, bool& threaded)
        : range_(range), threads_(threads), threaded_(threaded),
          share_(std::clamp<std::size_t>(range.group_count() / (64 * threads), 1, 1024)) {}

    /// The fault of the lowest group that had one.
    std::optional<GroupFault> run() {
        work();
        for (std::thread& helper : helpers_) helper.join();
        if (error_) std::rethrow_exception(error_);
        return std::move(fault_);
    }

private:
    bool tick(std::size_t group) override {
        constexpr unsigned ticks_per_helper = 4;
        if (std::this_thread::get_id() == caller_ && ++ticks_ % ticks_per_helper == 0 &&
            helpers_.size() + 1 < threads_ && next_ < end_) {
            if (!threaded_) threaded_ = true;
            try {
                helpers_.emplace_back([this] { work(); });
            } catch (const std::system_error&) {
                threads_ = 1; // those that we have will do
            }
        }
        return group < end_;
    }

    void work() noexcept {
        const math::DefaultFpMode mode;
        try {
            GroupRunner runner(range_, *this);
            for (std::size_t first = 0; (first = next_.fetch_add(share_)) < end_;) {
                for (std::size_t group = first; group < first + share_ && group < end_; ++group)
                    if (auto fault = runner.run(group)) report(group, std::move(*fault));
            }
        } catch (...) {
            const std::lock_guard lock(mutex_);
            error_ = std::current_exception();
            end_ = 0;
        }
    }

    /// Lower groups go on, since one of them may fault too.
    void report(std::size_t group, GroupFault fault) {
        const std::lock_guard lock(mutex_);
        if (group >= end_) return;
        end_ = group;
        fault_ = std::move(fault);
    }

    const Range& range_;
    std::size_t threads_;
    bool& threaded_;
    const std::size_t share_;
    const std::thread::id caller_ = std::this_thread::get_id();
    unsigned ticks_ = 0;
    std::vector<std::thread> helpers_;

    std::atomic<std::size_t> next_ = 0;
    std::atomic<std::size_t> end_ = range_.group_count();
    std::mutex mutex_;
    std::optional<GroupFault> fault_;
    std::exception_ptr error_;
};

Triple local_size_for(const LoadedKernel& kernel, const ForkSize& fork) {
    if (!kernel.executable.observes_group) return {1, 1, 1};
    Triple local = fork.local;
    if (local[0] == 0) local = kernel.facts.required_local.value_or(Triple{});
    for (std::size_t d = 0, room = 256; d < 3; ++d) {
        if (local[d] == 0) {
            for (local[d] = room; fork.global[d] % local[d] != 0;) --local[d];
            room /= local[d];
        }
        if (fork.global[d] % local[d] != 0 && !kernel.facts.takes_uneven_groups)
            throw ArgumentError(
                fmt::format("in dimension {}, the local size {} doesn't divide the global size {}", d,
                            local[d], fork.global[d]));
    }
    return local;
}

void describe_launch(const Range& range, Slot* frame) {
    for (Reg d = 0; d < 4; ++d) {
        frame[fixed::global_size + d] = d < 3 ? range.fork.global[d] : 1;
        frame[fixed::local_size + d] = frame[fixed::enqueued_size + d] = d < 3 ? range.fork.local[d] : 1;
        frame[fixed::num_groups + d] = d < 3 ? range.groups[d] : 1;
        frame[fixed::global_offset + d] = d < 3 ? range.fork.offset[d] : 0;
    }
    frame[fixed::work_dim] = range.fork.dimensions;
}

void unpack_value(const clc::Variable& parameter, const Argument& argument, Slot* into) {
    const clc::CType& type = *parameter.type;
    if (argument.size != type.size || argument.data == nullptr)
        throw ArgumentError(
            fmt::format("parameter '{}' takes a value of {} bytes", parameter.name, type.size));
    if (!type.is_vector()) {
        std::memcpy(into, argument.data, type.size);
        return;
    }
    const std::size_t lane = clc::size_of(type.scalar);
    for (std::size_t i = 0; i < type.lanes; ++i) std::memcpy(into + i, argument.data + i * lane, lane);
}

Region region_of(const Object& object) {
    if (object.space == clc::AddressSpace::private_ && object.address != 0)
        return {.kind = Region::Kind::private_,
                .size = object.size,
                .first = object.first,
                .address = object.address};
    if (object.space == clc::AddressSpace::local) return {.kind = Region::Kind::shared, .size = object.size};
    return {.data = reinterpret_cast<std::byte*>(const_cast<std::uint8_t*>(object.bytes.data())),
            .size = object.size};
}

void bind(Range& range, std::span<const Argument> arguments) {
    const Executable& executable = range.kernel.executable;
    const clc::Kernel& facts = range.kernel.facts;
    if (arguments.size() != facts.parameters.size())
        throw ArgumentError(fmt::format("kernel '{}' takes {} arguments, not {}", facts.name,
                                        facts.parameters.size(), arguments.size()));
    range.first_frame.resize(executable.pool.size() + fixed::end);
    Slot* frame = std::copy(executable.pool.begin(), executable.pool.end(), range.first_frame.data());
    describe_launch(range, frame);
    range.regions.resize(executable.objects.size());
    std::transform(executable.objects.begin(), executable.objects.end(), range.regions.begin(), region_of);

    for (std::size_t i = 0; i < arguments.size(); ++i) {
        const clc::Parameter& parameter = facts.parameters[i];
        if (parameter.kind == clc::Parameter::Kind::value) {
            unpack_value(*facts.function->parameters[i], arguments[i], frame + executable.arguments[i]);
            continue;
        }
        if (arguments[i].is_null) continue;
        frame[executable.arguments[i]] = pointers::to(i + 1);
        Region& region = range.regions[i + 1];
        region.size = arguments[i].size;
        if (parameter.kind == clc::Parameter::Kind::local) continue;
        if (arguments[i].data == nullptr)
            throw ArgumentError(fmt::format("parameter '{}' takes a buffer", parameter.name));
        region.data = arguments[i].data;
        if (parameter.kind == clc::Parameter::Kind::output && parameter.written)
            region.kind = Region::Kind::shared;
    }
}

void require_fit(const Range& range) {
    std::size_t local_bytes = 0;
    for (std::size_t i = 0; i < range.regions.size(); ++i)
        if (range.kernel.executable.objects[i].space == clc::AddressSpace::local)
            local_bytes += std::min(range.regions[i].size, pointers::bias);
    const auto limit = [&](const char* what, std::size_t needed, std::size_t most) {
        if (needed <= most) return;
        throw Unsupported(
            fmt::format("kernel '{}' needs {} {} in a work-group, and the reference backend allows {}",
                        range.kernel.facts.name, needed, what, most));
    };
    limit("work-items", range.fork.group_items(), max_group_items);
    limit("bytes of local memory", local_bytes, max_local_bytes);
    limit("bytes of private memory", range.frame_bytes(), max_frame_bytes);
}

} // namespace

void launch(const LoadedKernel& kernel, const ForkSize& fork, std::span<const Argument> arguments) {
    Range range{.kernel = kernel, .fork = fork};
    range.fork.local = local_size_for(kernel, fork);
    for (std::size_t d = 0; d < 3; ++d)
        range.groups[d] = (fork.global[d] + range.fork.local[d] - 1) / range.fork.local[d];
    bind(range, arguments);
    require_fit(range);

    std::optional<ExactSums> sums;
    if (kernel.facts.sums_exactly) sums.emplace();
    for (std::size_t i = 0; sums && i < arguments.size(); ++i)
        if (kernel.facts.parameters[i].summed) range.regions[i + 1].sums = &*sums;

    bool threaded = false;
    std::list<Shadow> shadows;
    for (Region& region : range.regions) {
        if (region.kind == Region::Kind::shared && region.data != nullptr && kernel.settings.check_races &&
            fork.items() > 1)
            region.shadow = &shadows.emplace_back(std::span{region.data, region.size},
                                                  kernel.executable.global_grain, &threaded);
    }

    // One thread keeps printed lines in order.
    const std::size_t threads =
        kernel.executable.prints
            ? 1
            : std::min<std::size_t>(kernel.settings.threads, max_frame_bytes / range.frame_bytes());
    auto fault = Crew(range, threads, threaded).run();
    if (fault && fault->is_race && threaded) {
        // Which of two racing accesses came second was up to the threads. Run again without them.
        for (Shadow& shadow : shadows) shadow.rewind();
        if (auto first = Crew(range, 1, threaded).run()) fault = std::move(first);
    }
    if (fault) throw KernelFault(fault->message);
    if (sums) sums->finish();
}

} // namespace lazycl::reference
