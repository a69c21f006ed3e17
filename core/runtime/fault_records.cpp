#include "runtime/fault_records.hpp"

#include "clc/tree/tree.hpp"
#include "compiler/study.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

namespace lazycl::runtime {
namespace {

StrayAccess described_stray(const FaultRecords::Launch& launch, std::size_t step,
                            const compiler::Stray& stray, std::string_view backend) {
    const plan::Task& task = *launch.task;
    const graph::KernelSource& source = task.fused ? *task.fused->kernels[step] : *task.kernel;
    const compiler::Call call =
        task.fused ? compiler::calls_of(task.fused->chain, launch.call)[step] : launch.call;
    const auto finding = launch.studies[step]->prover().describe(stray, call);
    const clc::Place place = source.kernel->program->sources.line_of(finding.location);
    const std::string id = fmt::to_string(fmt::join(std::span(stray.item).first(call.fork.dimensions), ", "));
    return {.call = task.fused ? task.fused->calls[step] : task.first_call,
            .place = fmt::format("{} on {}: {}:{}", source.label, backend, place.file, place.line),
            .what = call.fork.dimensions == 1 ? fmt::format("work-item {}: {}", id, finding.text)
                                              : fmt::format("work-item ({}): {}", id, finding.text)};
}

} // namespace

std::size_t FaultRecords::add(plan::Net& net, Launch launch) {
    DependOp& op = net.ops[launch.op];
    const auto [found, is_new] = buffers_.try_emplace(op.lane);
    DependParam& param = found->second.param;
    if (is_new) param.id = net.next_id++;
    const std::size_t offset = launch.offset = param.bytes;
    const std::size_t bytes = launch.studies.size() * sizeof(compiler::FaultRecord);
    param.bytes += bytes;
    net.bytes += bytes;
    op.args.emplace_back(LockPar{param, Lock::read_write});
    launches_.emplace(launch.op, std::move(launch));
    return offset;
}

void FaultRecords::close(plan::Net& net) {
    std::map<std::uint8_t, std::uint32_t> last;
    for (const auto& [index, launch] : launches_) {
        DependOp& op = net.ops[index];
        const DependParam param = buffers_.at(op.lane).param;
        op.args[launch.task->uses.size()] = LockPar{param, Lock::read_write, 0, param.bytes};
        if (const auto before = last.find(op.lane); before != last.end()) {
            const auto place = std::ranges::lower_bound(op.after, before->second);
            if (place == op.after.end() || *place != before->second) op.after.insert(place, before->second);
        }
        last[op.lane] = index;
    }
    std::erase_if(buffers_, [&](const auto& buffer) { return !last.contains(buffer.first); });
    for (auto& [queue, buffer] : buffers_) {
        const auto zeros = host_buffer(buffer.param.bytes);
        std::ranges::fill(zeros.bytes, std::byte{0});
        buffer.mem = zeros.mem;
    }
}

void FaultRecords::append(std::vector<DependIn>& ins, std::vector<DependParam>& outs) const {
    for (const auto& [queue, buffer] : buffers_) {
        ins.push_back(buffer);
        outs.push_back(buffer.param);
    }
}

std::vector<StrayAccess> FaultRecords::read(const plan::Net& net, std::span<const MemPtr> mems,
                                            std::string_view backend) const {
    std::vector<StrayAccess> strays;
    auto mem = mems.begin();
    for (const auto& [queue, buffer] : buffers_) {
        std::vector<compiler::FaultRecord> records(buffer.param.bytes / sizeof(compiler::FaultRecord));
        const Mem& written = **mem++;
        if (written.host() != nullptr)
            std::memcpy(records.data(), written.host(), buffer.param.bytes);
        else
            written.read(0, std::as_writable_bytes(std::span(records)));
        for (const auto& [op, launch] : launches_) {
            for (std::size_t step = 0; step < launch.studies.size() && net.ops[op].lane == queue; ++step) {
                const auto& [forgiven, fatal] = records[launch.offset / sizeof(compiler::FaultRecord) + step];
                if (forgiven.code == 0 && fatal.code == 0) continue;
                strays.push_back(described_stray(launch, step, fatal.code != 0 ? fatal : forgiven, backend));
                strays.back().is_fatal = fatal.code != 0;
            }
        }
    }
    std::ranges::stable_sort(strays, {}, &StrayAccess::call);
    return strays;
}

Spoilt::Spoilt(const plan::Outline& outline, std::span<const StrayAccess> strays)
    : calls(outline.calls.size()), buffers(outline.buffers.size()) {
    for (const StrayAccess& stray : strays)
        if (stray.is_fatal) calls[stray.call] = true;
    for (std::size_t i = 0; i < calls.size(); ++i) {
        const auto operands = outline.operands_of(outline.calls[i]);
        const auto reads_spoilt = [&](const auto& operand) {
            return operand.source != plan::none && buffers[operand.source];
        };
        if (!calls[i] && std::ranges::none_of(operands, reads_spoilt)) continue;
        calls[i] = true;
        if (outline.calls[i].result != plan::none) buffers[outline.calls[i].result] = true;
        for (const auto& operand : operands)
            if (operand.result != plan::none) buffers[operand.result] = true;
    }
}

} // namespace lazycl::runtime
