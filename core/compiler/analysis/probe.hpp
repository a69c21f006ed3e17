// Works a kernel's integers out on the host, for one call and one work-item.
#pragma once

#include "compiler/analysis/sources.hpp"
#include "compiler/compiler.hpp"

namespace lazycl::compiler {

class Probe {
public:
    using Ids = std::array<std::uint64_t, 3>;

    /// `kernel` has been given the shape of `fit`.
    Probe(const Routine& kernel, const Call& call, const Fit& fit);

    /// Exact for a formula without `input_data`. Anything else is a guess, good enough to tell which way an
    /// index runs: a load gives 0, and a register has the first value that it is ever given.
    [[nodiscard]] std::uint64_t at(Value value, const Sources& sources, const Ids& ids = {},
                                   std::uint64_t round = 0) const;
    /// How far an offset moves with one step of an id or of the round, in bytes.
    [[nodiscard]] std::uint64_t stride(Value offset, const Sources& sources, Source along) const;

private:
    class Evaluation;
    [[nodiscard]] std::uint64_t parameter(std::size_t index, const Ids& ids) const;

    const Routine& kernel_;
    const Call& call_;
    const Fit& fit_;
    /// By the ids of registers.
    std::vector<Value> first_values_;
};

} // namespace lazycl::compiler
