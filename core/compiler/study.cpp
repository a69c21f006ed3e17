#include "compiler/study.hpp"

#include "clc/large_stack.hpp"
#include "compiler/ir/rewrite.hpp"
#include "compiler/lanes/strides.hpp"

#include <algorithm>
#include <unordered_set>

namespace lazycl::compiler {
namespace {

clc::Kernel kernel_for(const Chain& chain) {
    clc::Kernel kernel;
    kernel.observes_group = kernel.order_dependent = false;
    kernel.loops =
        std::ranges::any_of(chain.steps, [](const Chain::Step& step) { return step.kernel->loops; });
    return kernel;
}

/// The positions of the scalars by which a kernel divides its first id, or a sum or a multiple of that.
std::vector<std::size_t> divisors_of_id(const Routine& kernel) {
    std::unordered_set<const Instruction*> ids;
    for (const Parameter& each : kernel.parameters)
        if (each.question == Question{Builtin::get_global_id, 0}) ids.insert(each.value);
    std::vector<std::size_t> positions;
    walk(kernel.body, [&](const Instruction& it) {
        if (is_linear(it) && std::ranges::any_of(it.operands, [&](Value x) { return ids.contains(x); }))
            ids.insert(&it);
        if (!divides_by_variable(it) || !ids.contains(it.operands[0])) return;
        Value divisor = it.operands[1];
        while (is_linear(*divisor) && divisor->operands.size() == 1) divisor = divisor->operands[0];
        const auto found = std::ranges::find(kernel.parameters, divisor, &Parameter::value);
        if (found != kernel.parameters.end() && !found->question)
            positions.push_back(found - kernel.parameters.begin());
    });
    return positions;
}

} // namespace

Study::Study(const Chain& chain, const DeviceInfo& device)
    : joined_(std::make_unique<const Joined>(Joined{chain, kernel_for(chain)})), kernel(joined_->kernel),
      device(device), target(target_for(device)), bounds(Bounds::off) {}

bool Study::fills_lanes(const ForkSize& fork) const {
    // A call that is over at once isn't worth code of its own.
    const bool is_brief = !kernel.loops && fork.items() < 1024;
    return target.tuning.forced || is_brief || 2 * fork.global[0] >= target.tuning.lanes;
}

bool Study::divides_finely(const Call& call) const {
    if (!kernel.loops) return false;
    const auto find = [&] {
        return clc::with_large_stack([&] { return divisors_of_id(prepared().root()); });
    };
    const std::uint64_t lanes = target.tuning.lanes;
    return std::ranges::any_of(divisors_.find_or_make({}, find), [&](std::size_t position) {
        return position < call.size() && call.bits(position) < 2 * lanes && call.bits(position) != lanes;
    });
}

const Unit& Study::prepared() const {
    const std::lock_guard lock{mutex_};
    if (!prepared_)
        clc::with_large_stack([&] {
            Pipeline pipeline(device, observer);
            prepared_ = joined_ ? pipeline.prepare(joined_->chain) : pipeline.prepare(kernel);
        });
    return *prepared_;
}

const Prover& Study::prover() const {
    const std::lock_guard lock{mutex_};
    if (!prover_)
        clc::with_large_stack(
            [&] { prover_.emplace(Pipeline(device, observer).prepare(kernel, true), bounds); });
    return *prover_;
}

const Unit& Study::shaped(const Shape& shape) const {
    const Unit& plain = shape.checks.sites.empty() ? prepared() : prover().unit();
    const std::lock_guard lock{mutex_};
    if (const auto found = shaped_.find(shape); found != shaped_.end()) return found->second;
    Unit unit = plain.copy();
    clc::with_large_stack([&] { Pipeline(device, observer).shape(unit, shape); });
    return shaped_.emplace(shape, std::move(unit)).first->second;
}

std::shared_ptr<const Study> study(const clc::Kernel& kernel, const DeviceInfo& device, Bounds bounds) {
    return std::make_shared<const Study>(kernel, device, nullptr, bounds);
}

std::shared_ptr<const Study> study(const Chain& chain, const DeviceInfo& device) {
    return std::make_shared<const Study>(chain, device);
}

} // namespace lazycl::compiler
