// Chooses the variant of a kernel that runs one call.
#include "compiler/study.hpp"

#include <algorithm>
#include <bit>

namespace lazycl::compiler {

namespace {

void fit_lanes(const Study& study, const Call& call, Variant& variant) {
    const Tuning& tuning = study.target.tuning;
    const std::size_t row = call.fork.global[0];
    // A call that is over at once isn't worth code of its own.
    const bool is_brief = !study.kernel.loops && call.fork.items() < 1024;
    variant.fills_lanes = variant.form == Form::exact || tuning.forced || is_brief || 2 * row >= tuning.lanes;
    // Tests have no large buffers, so some of their calls get the code for those instead.
    bool& is_small = variant.shape.has_small_buffers = !tuning.forced || row % 3 != 0;
    for (std::size_t i = 0; i < call.size(); ++i) is_small &= call.bytes(i) < std::size_t{1} << 30;
}

/// Visits each step's by-value parameters, with their numbers among the chain's.
void for_each_value(const Chain& chain,
                    const std::function<void(std::size_t, std::size_t, std::size_t)>& visit) {
    std::size_t next = std::ranges::count_if(chain.buffers, [](const Chain::Buffer& buffer) {
        return buffer.role != Chain::Buffer::Role::temporary;
    });
    for (std::size_t step = 0; step < chain.steps.size(); ++step)
        for (std::size_t i = 0; i < chain.steps[step].buffers.size(); ++i)
            if (chain.steps[step].kernel->parameters[i].kind == clc::Parameter::Kind::value)
                visit(step, i, next++);
}

void fit_checks(const Study& study, const Call& call, Fit& result) {
    if (study.bounds == Bounds::off) return;
    const Checks& checks = result.variant.shape.checks = study.prover().checks_for({&call, 1});
    // It would load whole elements that may not be there.
    if (!checks.sites.empty() && result.variant.form == Form::wide) result.variant.form = Form::padded;
    if (checks.records) result.words.push_back(0);
    for (const std::uint32_t parameter : checks.sized) result.words.push_back(call.bytes(parameter));
}

} // namespace

std::vector<Call> calls_of(const Chain& chain, const Call& call) {
    std::vector<std::vector<Call::Argument>> arguments;
    for (const Chain::Step& step : chain.steps) {
        auto& own = arguments.emplace_back();
        for (const std::uint32_t buffer : step.buffers) own.push_back({chain.buffers[buffer].bytes});
    }
    for_each_value(chain, [&](std::size_t step, std::size_t own, std::size_t chains) {
        arguments[step][own] = call.handed_on(chains);
    });
    std::vector<Call> calls;
    calls.reserve(arguments.size());
    for (const Chain::Step& step : chain.steps)
        calls.emplace_back(step.fork, std::move(arguments[calls.size()]));
    return calls;
}

Fit fit(const Chain& chain, std::span<const std::shared_ptr<const Study>> studies, const Call& call) {
    Fit result{{}, call.fork};
    std::vector<Call> calls = calls_of(chain, call);
    std::map<const clc::Kernel*, std::vector<std::size_t>> steps_of;
    for (std::size_t step = 0; step < calls.size(); ++step)
        if (studies[step]->bounds != Bounds::off) steps_of[chain.steps[step].kernel].push_back(step);
    for (const auto& [kernel, steps] : steps_of) {
        std::vector<Call> own;
        for (const std::size_t step : steps) own.push_back(calls[step]);
        const Prover& prover = studies[steps[0]]->prover();
        const Checks checks =
            chain.form == Form::wide ? prover.checks_within_buffers(own) : prover.checks_for(own);
        if (!checks.sites.empty()) result.variant.steps.resize(calls.size());
        if (checks.records) result.words = {0};
        for (std::size_t i = 0; i < steps.size(); ++i) {
            calls[steps[i]] = std::move(own[i]);
            if (!checks.sites.empty()) result.variant.steps[steps[i]] = checks;
        }
    }
    for_each_value(chain, [&](std::size_t step, std::size_t own, std::size_t chains) {
        if (calls[step].was_consulted(own)) std::ignore = call.bits(chains);
    });
    return result;
}

Fit fit(const Study& study, const Call& call) {
    Fit result{{form_for(study.kernel, call.fork, study.device)}, call.fork};
    fit_checks(study, call, result);
    Variant& variant = result.variant;
    for (std::size_t i = 0; i < study.kernel.parameters.size(); ++i)
        if (study.kernel.parameters[i].kind == clc::Parameter::Kind::local)
            result.local_bytes.push_back(call.bytes(i));
    for (unsigned d = 0; d < 3 && variant.form == Form::exact; ++d)
        variant.uneven |= call.fork.global[d] % call.fork.local[d] != 0;
    if (variant.form == Form::exact && study.target.tuning.loops_over_items) {
        variant.local = call.fork.local;
        for (const std::size_t bytes : result.local_bytes)
            variant.local_bytes.push_back(std::bit_ceil(std::max<std::size_t>(bytes, 256)));
    }
    if (study.target.tuning.lanes != 0) fit_lanes(study, call, variant);
    return result;
}

} // namespace lazycl::compiler
