// The part of the Linker that tries a call's other schedules.
#include "compiler/targets.hpp"
#include "runtime/linker.hpp"
#include "runtime/race.hpp"
#include "runtime/workers.hpp"

#include <lazycl/error.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace lazycl::runtime {

/// A tile may need more registers than the device has for a group, or be too much for its compiler.
Linker::ExecutablePtr Linker::if_it_runs(const Request& request) try {
    ExecutablePtr executable = executables_for({&request, 1})[0];
    return executable->limits.max_group_items >= request.fit.variant.tile.group ? executable : nullptr;
} catch (const InputError&) {
    if (compiler::target_for(port_.info()).tuning.forced) throw;
    return nullptr;
}

/// The first stands for all if none can be timed.
std::size_t Linker::quickest(std::span<const Request> entrants, std::span<const std::byte> scalars) try {
    std::vector<ExecutablePtr> executables(entrants.size());
    run_parallel(entrants.size(),
                 [&](std::size_t i) { executables[i] = exiting() ? nullptr : if_it_runs(entrants[i]); });
    Linked trial{net_for_race(*entrants[0].task, port_.info())};
    trial.net.ops.resize(entrants.size(), trial.net.ops[0]);
    for (std::uint32_t i = 0; i < entrants.size(); ++i) {
        Request entrant = entrants[i];
        entrant.op = i;
        if (executables[i]) complete(trial, entrant, *executables[i]);
    }
    const auto begin = std::chrono::steady_clock::now();
    const std::vector<double> seconds = race(port_, trial.net, scalars, trials_);
    for (std::size_t i = 0; trace_ && i < entrants.size(); ++i)
        trace_({"plan",
                fmt::format("{}, {}: {:.1f} us", task_label(*entrants[i].task),
                            compiler::describe(entrants[i].fit.variant), seconds[i] * 1e6),
                "host", begin, std::chrono::steady_clock::now()});
    return std::ranges::min_element(seconds) - seconds.begin();
} catch (const OutOfMemory&) {
    return 0;
}

void Linker::tune(Request& request, std::span<const std::byte> scalars, Effort effort) {
    const Tuner::Field field = tuner_.field(request.subject, request.call, request.fit, effort);
    request.is_provisional = field.is_provisional;
    if (field.fits.size() == 1 && field.fits[0].variant.form != compiler::Form::tiled) {
        request.fit = field.fits[0];
        return;
    }
    std::vector<Request> entrants(field.fits.size(), request);
    for (std::size_t i = 0; i < entrants.size(); ++i) entrants[i].fit = field.fits[i];
    const std::size_t winner = entrants.size() > 1 ? quickest(entrants, scalars) : 0;
    if (exiting()) return;
    if (entrants.size() > 1) tuner_.remember(request.subject, field, winner);
    if (if_it_runs(entrants[winner])) request.fit = field.fits[winner];
}

} // namespace lazycl::runtime
