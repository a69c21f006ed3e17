#include "base/process.hpp"
#include "device/backends.hpp"
#include "device/flight.hpp"

#include <lazycl/error.hpp>

namespace lazycl::device {
namespace {

std::size_t idle_limit_for(const DeviceInfo& info, const DeviceSettings& settings) {
    if (settings.idle_limit != 0) return settings.idle_limit;
    return std::max(info.memory_bytes / 8, std::size_t{256} << 20);
}

bool garbage_is_wanted() {
    const char* const setting = std::getenv("LAZYCL_GARBAGE");
    return setting != nullptr && std::string_view{setting} == "1";
}

/// Pinned pages can't be swapped out, so fewer of them are left idle.
constexpr std::size_t most_idle_pinned_bytes = std::size_t{4} << 30;

class PluginPort final : public OpenCL {
public:
    explicit PluginPort(std::shared_ptr<Context> context) : context_{std::move(context)} {}

    [[nodiscard]] std::string version() const override { return context_->driver.version; }
    [[nodiscard]] const DeviceInfo& info() const override { return context_->driver.info; }

    DependResult call_dependnet(std::span<const DependIn> ins, std::span<const DependOp> ops,
                                std::span<const DependParam> outs) override {
        const InDriver inside{InDriver::starting};
        context_->driver.refuse_if_lost();
        check_dependnet(ins, ops, outs);
        return submit(context_, ins, ops, outs);
    }

    KernelLimits prepare(const KernelCodePtr& code) override {
        const InDriver inside{InDriver::starting};
        if (!code) throw ArgumentError{"prepare: there is no code"};
        context_->driver.refuse_if_lost();
        const std::array codes{&code};
        return context_->kernels.get(codes).front()->limits;
    }

    HostBuffer allocate_host(std::size_t size) override {
        if (size < Transfers::large) return host_buffer(size);
        const InDriver inside{InDriver::finishing};
        auto lease = context_->transfers.lend_pinned(size);
        if (!lease) return host_buffer(size);
        const std::span bytes{lease->host, size};
        struct Owner {
            std::shared_ptr<Context> context;
            Lease lease;
        };
        return {bytes, host_mem(bytes, std::make_shared<Owner>(Owner{context_, std::move(lease)}))};
    }

    [[nodiscard]] DeviceStats stats() const override {
        base::refuse_forked_child();
        const auto& driver = context_->driver;
        DeviceStats stats{driver.launches, driver.compiles, driver.uploads, driver.downloads};
        context_->pool.report(stats);
        return stats;
    }

private:
    std::shared_ptr<Context> context_;
};

} // namespace

Context::Context(const ListedDevice& listed, const DeviceSettings& settings)
    : driver{listed, settings.trace}, pool{driver,
                                           listed.info.shares_host_memory ? Pool::Kind::shared
                                                                          : Pool::Kind::device,
                                           settings.memory_limit, idle_limit_for(listed.info, settings)},
      pinned{driver, Pool::Kind::pinned, 0,
             std::min(idle_limit_for(listed.info, {}), most_idle_pinned_bytes)},
      fills_with_garbage{garbage_is_wanted()} {}

std::shared_ptr<OpenCL> open_port(const ListedDevice& listed, const DeviceSettings& settings) {
    const InDriver inside{InDriver::starting};
    const std::shared_ptr<Context> context{new Context{listed, settings}, [](Context* dropped) {
                                               if (!base::in_forked_child()) delete dropped;
                                           }};
    finish_at_exit(context);
    return std::make_shared<PluginPort>(context);
}

} // namespace lazycl::device
