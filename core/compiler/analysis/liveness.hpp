// The registers whose present value may still be read, around each branch and loop.
#pragma once

#include "compiler/ir/ir.hpp"

#include <boost/dynamic_bitset.hpp>

#include <unordered_map>

namespace lazycl::compiler {

class Liveness {
public:
    explicit Liveness(const Routine& routine);

    /// Of the registers that `changed` sets, those that are live at the start of a region, or after a branch
    /// or a loop. They are in the order of their first `set`. A register that is newer than this is never
    /// live.
    [[nodiscard]] std::vector<Register*> at_start(const Region& region, const Region& changed) const;
    [[nodiscard]] std::vector<Register*> after(const Instruction& it, const Region& changed) const;

private:
    using Live = boost::dynamic_bitset<>;

    /// Turns `live` at the end of the region into that at its start.
    void scan(const Region& region, Live& live, const Live* after_loop);
    [[nodiscard]] std::vector<Register*> among(const void* place, const Region& changed) const;

    /// By the address of a region or an instruction.
    std::unordered_map<const void*, Live> places_;
    bool again_ = true;
};

} // namespace lazycl::compiler
