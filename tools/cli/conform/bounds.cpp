// Accesses out of bounds, in each address space.
#include "trial.hpp"

#include <fmt/core.h>

namespace lazycl::cli {
namespace {

constexpr const char* bounds_code = "opencl1.2:"
#include "bounds.cl.inc"
    ;

void check_stray_loads(Trial& trial) {
    const Runtime& lz = trial.lz;
    const auto look = [&](Bounds bounds) {
        return lz.call(bounds_code, {.global = 6, .local = 6, .kernel = "look", .bounds = bounds},
                       {out(6), lz.wrap(std::vector{0, 2, 3, -1, 1 << 30, 1}), lz.wrap(std::vector{1, 2, 3}),
                        lz.wrap(std::vector{100, 200, 300})});
    };
    const std::vector expected{11111, 33333, 0, 0, 0, 22222};
    trial.expect_equal("loads with the bounds \"zero\"", expected, look(Bounds::zero));
    trial.expect_refusal<KernelFault>("a load with the bounds \"fault\"", "out-of-bounds read",
                                      [&] { lz.eval({look(Bounds::fault)}); });
    if (lz.device().strict) return;
    trial.expect_equal("loads with no bounds given", expected, look(Bounds::unset));
    trial.expect(lz.stats().stray_loads == 1, "a call with a load out of bounds is counted");
}

void check_stray_stores(Trial& trial) {
    constexpr std::array places{"write of 4 bytes at byte 16 of buffer 'out'",
                                "atomic update of 4 bytes at byte 16 of buffer 'out'",
                                "write of 4 bytes at byte 16 of local array 'shared'",
                                "write of 4 bytes at byte 16 of private array 'own'"};
    for (std::size_t where = 0; where < places.size(); ++where) {
        const auto touch = [&](int at) {
            return trial.lz.call(bounds_code, {.global = 4, .local = 4, .kernel = "touch"},
                                 {out(4), where, at});
        };
        trial.expect_refusal<KernelFault>(fmt::format("the {}", places[where]),
                                          fmt::format("work-item 3: out-of-bounds {}", places[where]),
                                          [&] { trial.lz.eval({touch(4)}); });
        trial.expect_equal("the same call in bounds", std::vector(4, 1), touch(3));
    }
}

} // namespace

std::vector<Group> bounds_groups() {
    return {{"bounds: loads", check_stray_loads}, {"bounds: stores", check_stray_stores}};
}

} // namespace lazycl::cli
