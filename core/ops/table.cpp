#include "ops/table.hpp"

#include "ops/common.hpp"

#include <lazycl/error.hpp>

#include <fmt/core.h>

namespace lazycl::ops {

const graph::Op& find_op(std::string_view name) {
    // Never destroyed: pending calls point into it, and may be evaluated while the process exits.
    static const auto* const all = [] {
        auto* joined = new std::vector<graph::Op>;
        for (const auto& family :
             {matmul_ops(), reduction_ops(), elementwise_ops(), random_ops(), exact_ops()})
            joined->insert(joined->end(), family.begin(), family.end());
        return joined;
    }();
    for (const graph::Op& op : *all)
        if (op.name == name) return op;
    std::string known;
    for (const graph::Op& op : *all) known.append(known.empty() ? "" : ", ").append(op.name);
    throw CompileError{fmt::format("there is no 'op:{}'. The ops are: {}.", name, known)};
}

} // namespace lazycl::ops
