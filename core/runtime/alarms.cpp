#include "runtime/alarms.hpp"

#include "compiler/compiler.hpp"
#include "compiler/targets.hpp"

#include <lazycl/error.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace lazycl::runtime {
namespace {

std::uint32_t first_free_id(std::span<const DependIn> ins, std::span<const DependOp> ops,
                            std::span<const DependParam> outs) {
    std::uint32_t last = 0;
    for (const DependIn& in : ins) last = std::max(last, in.param.id);
    for (const DependParam& out : outs) last = std::max(last, out.id);
    for (const DependOp& op : ops)
        for (const DependArg& arg : op.args)
            if (const auto* lock = std::get_if<LockPar>(&arg)) last = std::max(last, lock->param.id);
    return last + 1;
}

class AlarmedPort final : public OpenCL {
public:
    explicit AlarmedPort(std::shared_ptr<OpenCL> port) : port_(std::move(port)) {}

    [[nodiscard]] std::string version() const override { return port_->version(); }
    [[nodiscard]] const DeviceInfo& info() const override { return port_->info(); }
    [[nodiscard]] DeviceStats stats() const override { return port_->stats(); }
    KernelLimits prepare(const KernelCodePtr& code) override { return port_->prepare(code); }
    HostBuffer allocate_host(std::size_t size) override { return port_->allocate_host(size); }

    DependResult call_dependnet(std::span<const DependIn> ins, std::span<const DependOp> ops,
                                std::span<const DependParam> outs) override {
        alignas(128) static constexpr std::array<std::byte, 4> quiet{};
        std::vector<DependIn> all_ins(ins.begin(), ins.end());
        std::vector<DependOp> all_ops(ops.begin(), ops.end());
        std::vector<DependParam> all_outs(outs.begin(), outs.end());
        std::vector<KernelCodePtr> watched;
        std::uint32_t id = first_free_id(ins, ops, outs);
        for (DependOp& op : all_ops) {
            if (!op.code || !op.code->options.ends_with(compiler::alarm_option)) continue;
            const DependParam alarm = all_outs.emplace_back(DependParam{id++, quiet.size()});
            all_ins.push_back({alarm, host_mem(quiet, nullptr)});
            op.args.emplace_back(LockPar{alarm, Lock::read_write, 0, quiet.size()});
            watched.push_back(op.code);
        }
        DependResult result = port_->call_dependnet(all_ins, all_ops, all_outs);
        for (std::size_t i = 0; i < watched.size(); ++i) {
            std::array<std::byte, quiet.size()> alarm{};
            result.outs[outs.size() + i]->read(0, alarm);
            if (alarm != quiet)
                throw Unsupported{
                    fmt::format("call to {}: {} ({}) cuts loops short once a work-item has had 65,535 "
                                "rounds, so it can't give "
                                "the strict result.\nUse another backend, or do less in each work-item.",
                                watched[i]->label, info().backend, info().name)};
        }
        result.outs.resize(outs.size());
        return result;
    }

private:
    std::shared_ptr<OpenCL> port_;
};

} // namespace

std::shared_ptr<OpenCL> heeding_alarms(std::shared_ptr<OpenCL> port) {
    if (!compiler::cuts_loops_short(port->info())) return port;
    return std::make_shared<AlarmedPort>(std::move(port));
}

} // namespace lazycl::runtime
