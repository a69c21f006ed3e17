#include "compiler/study.hpp"

#include "clc/large_stack.hpp"

namespace lazycl::compiler {

const Unit& Study::prepared() const {
    const std::lock_guard lock{mutex_};
    if (!prepared_) clc::with_large_stack([&] { prepared_ = Pipeline(device, observer).prepare(kernel); });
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

} // namespace lazycl::compiler
