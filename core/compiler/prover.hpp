// Decides which of a kernel's accesses a call must check, and puts what a check found into words.
#pragma once

#include "compiler/analysis/reach.hpp"
#include "compiler/call.hpp"
#include "compiler/checks.hpp"

#include <mutex>

namespace lazycl::compiler {

/// Thread-safe.
class Prover {
public:
    /// `watched` is what `Pipeline::prepare` gives when it is to watch accesses.
    Prover(Unit watched, Bounds bounds) : reach_(std::move(watched)), bounds_(bounds) {}

    /// Checks that serve all of these calls.
    [[nodiscard]] Checks checks_for(std::span<const Call> calls) const;
    /// The same for a call that is known to stay within the buffers whose `element_bytes` aren't 0.
    [[nodiscard]] Checks checks_beyond(const Call& call, std::span<const std::uint32_t> element_bytes) const;

    struct Finding {
        std::uint32_t location = 0;
        /// "out-of-bounds read of 4 bytes at byte 256 of buffer 'src', which has 256 bytes"
        std::string text;
    };
    [[nodiscard]] Finding describe(const Stray& stray, const Call& call) const;

    [[nodiscard]] const Reach& reach() const { return reach_; }
    [[nodiscard]] const Unit& unit() const { return reach_.unit(); }

private:
    using Sites = std::vector<bool>;

    [[nodiscard]] Sites unproven(std::span<const Call> calls) const;
    [[nodiscard]] Sites prove(const Call& call, bool with_scalars) const;
    [[nodiscard]] Sites familiar(Sites sites) const;
    [[nodiscard]] Checks checks_of(const Sites& needed, std::span<const Call> calls) const;
    [[nodiscard]] std::uint64_t size_of(const Object* object, const Call& call) const;

    const Reach reach_;
    const Bounds bounds_;
    mutable std::mutex mutex_;
    /// By all that a proof was told.
    mutable std::map<std::vector<std::uint64_t>, Sites> proofs_;
    mutable std::vector<Sites> familiar_;
};

} // namespace lazycl::compiler
