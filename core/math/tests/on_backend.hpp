// Math functions run as a user would run them: from a kernel, through the public API.
#pragma once

#include "math/tests/functions.hpp"

#include <lazycl/runtime.hpp>

namespace lazycl::math::test {

struct Result {
    std::uint64_t returned = 0;
    std::uint64_t stored = 0;
    bool operator==(const Result&) const = default;
};

struct CaseList {
    const Function* function;
    std::vector<Operands> cases;
};

/// The backend's device, said to have slow or quick `double`.
Runtime with_doubles(bool slow, const std::string& backend = {});

/// One result for each case, list after list. One kernel serves all lists, since compiling takes longest.
std::vector<Result> run_on(const Runtime& runtime, const std::vector<CaseList>& lists);

inline Result run_on_host(HostFunction function, const Operands& arguments) {
    Result result;
    result.returned = function(arguments.data(), &result.stored);
    return result;
}

} // namespace lazycl::math::test
