// What is worked out once for a kernel and a device, and then consulted for each call.
#pragma once

#include "compiler/memo.hpp"
#include "compiler/pipeline.hpp"
#include "compiler/prover.hpp"

#include <mutex>
#include <variant>

namespace lazycl::compiler {

/// Thread-safe. The kernel and the device must be alive whenever it is used.
class Study {
    /// A chain, and what stands for it as a kernel. It comes first, since `kernel` may refer to it.
    struct Joined {
        Chain chain;
        clc::Kernel kernel;
    };
    const std::unique_ptr<const Joined> joined_;

public:
    Study(const clc::Kernel& kernel, const DeviceInfo& device, Pipeline::Observer observer = {},
          Bounds bounds = Bounds::off)
        : kernel(kernel), device(device), target(target_for(device)), observer(std::move(observer)),
          bounds(bounds) {}
    Study(const Chain& chain, const DeviceInfo& device);

    /// What `Pipeline::prepare` gives, made when it is first asked for. Its root is one work-item's work.
    [[nodiscard]] const Unit& prepared() const;
    [[nodiscard]] const Prover& prover() const;
    /// A copy of that, or with checks of the prover's unit, after `Pipeline::shape`. A copy's instructions
    /// have the ids of the original's.
    [[nodiscard]] const Unit& shaped(const Shape& shape) const;
    /// Whether the rows of a launch are long enough for vectors.
    [[nodiscard]] bool fills_lanes(const ForkSize& fork) const;
    /// See `Variant::divides_finely`.
    [[nodiscard]] bool divides_finely(const Call& call) const;

    const clc::Kernel& kernel;
    const DeviceInfo& device;
    const Target target;
    const Pipeline::Observer observer;
    const Bounds bounds;
    /// For `ownership`, by all that it was told; and for `keeps_pace`.
    const Memo<std::vector<std::uint64_t>, std::optional<Ownership>> ownerships{};
    const Memo<Variant, std::size_t> lanes{};

private:
    mutable std::mutex mutex_;
    mutable std::optional<Unit> prepared_;
    mutable std::optional<Prover> prover_;
    mutable std::map<Shape, Unit> shaped_;
    const Memo<std::monostate, std::vector<std::size_t>> divisors_{};
};

} // namespace lazycl::compiler
