#include "compiler/chain.hpp"

#include "compiler/study.hpp"

#include <algorithm>

namespace lazycl::compiler {
namespace {

/// Visits each step's by-value parameters, with their numbers among the chain's. Gives the number after them.
std::size_t for_each_value(const Chain& chain,
                           const std::function<void(std::size_t, std::size_t, std::size_t)>& visit) {
    std::size_t next = std::ranges::count_if(chain.buffers, [](const Chain::Buffer& buffer) {
        return buffer.role != Chain::Buffer::Role::temporary;
    });
    for (std::size_t step = 0; step < chain.steps.size(); ++step)
        for (std::size_t i = 0; i < chain.steps[step].buffers.size(); ++i)
            if (chain.steps[step].kernel->parameters[i].kind == clc::Parameter::Kind::value)
                visit(step, i, next++);
    return next;
}

/// With its length, so that one list can't be taken for the start of another.
template <class List>
void append_list(std::vector<std::uint64_t>& key, const List& list) {
    key.push_back(list.size());
    key.insert(key.end(), list.begin(), list.end());
}

/// The steps of one kernel share their routine in a group, and so their checks.
std::vector<Checks> checks_of_group(const Chain& chain, std::span<const std::shared_ptr<const Study>> studies,
                                    std::vector<Call>& calls) {
    std::vector<Checks> all(calls.size());
    std::map<const clc::Kernel*, std::vector<std::size_t>> steps_of;
    for (std::size_t step = 0; step < calls.size(); ++step)
        if (studies[step]->bounds != Bounds::off) steps_of[chain.steps[step].kernel].push_back(step);
    for (const auto& [kernel, steps] : steps_of) {
        std::vector<Call> own;
        for (const std::size_t step : steps) own.push_back(calls[step]);
        const Checks checks = studies[steps[0]]->prover().checks_for(own);
        for (std::size_t i = 0; i < steps.size(); ++i) {
            calls[steps[i]] = std::move(own[i]);
            all[steps[i]] = checks;
        }
    }
    return all;
}

std::vector<Checks> checks_of_elements(const Chain& chain,
                                       std::span<const std::shared_ptr<const Study>> studies,
                                       const std::vector<Call>& calls) {
    std::vector<Checks> all(calls.size());
    for (std::size_t step = 0; step < calls.size(); ++step)
        if (studies[step]->bounds != Bounds::off)
            all[step] =
                studies[step]->prover().checks_beyond(calls[step], chain.steps[step].ownership.element_bytes);
    return all;
}

} // namespace

std::size_t Chain::parameter_count() const {
    return for_each_value(*this, [](std::size_t, std::size_t, std::size_t) {});
}

std::uint32_t Chain::first_like(const Step& step) const {
    const auto is_alike = [&](const Step& other) {
        return other.fork == step.fork && other.ownership.grid == step.ownership.grid;
    };
    return std::ranges::find_if(steps, is_alike) - steps.begin();
}

bool Chain::is_whole(const Step& step) const {
    return step.fork.dimensions == 1 && step.fork.global[0] == fork.items();
}

bool Chain::is_launched(const Step& step) const {
    return fork.dimensions > 1 && step.ownership.grid.extents == fork.global;
}

std::map<ChainWord, std::uint64_t> words_of(const Chain& chain) {
    using Kind = ChainWord::Kind;
    std::map<ChainWord, std::uint64_t> words;
    if (chain.form == Form::guest) words[{Kind::elements}] = chain.fork.items();
    for (const Chain::Step& step : chain.steps) {
        if (step.checks.records) words[{Kind::records}] = 0;
        if (chain.form == Form::group) continue;
        for (const std::uint32_t parameter : step.checks.sized)
            words[{Kind::buffer_bytes, step.buffers[parameter]}] =
                chain.buffers[step.buffers[parameter]].bytes;
        if (chain.is_whole(step)) continue;
        const std::uint32_t like = chain.first_like(step);
        const Grid& grid = step.ownership.grid;
        for (std::uint32_t d = 0; d < step.fork.dimensions; ++d)
            words[{Kind::global_size, like, d}] = step.fork.global[d];
        for (std::uint32_t k = 0; k + 1 < grid.axes.size() && !chain.is_launched(step); ++k)
            words[{Kind::extent, like, k}] = grid.extents[k];
    }
    return words;
}

std::vector<std::uint64_t> code_key(const Chain& chain) {
    const bool sized = chain.form == Form::group;
    std::vector<std::uint64_t> key{static_cast<std::uint64_t>(chain.form), chain.buffers.size(),
                                   chain.steps.size(), chain.fork.dimensions};
    for (const Chain::Buffer& buffer : chain.buffers)
        key.insert(key.end(),
                   {static_cast<std::uint64_t>(buffer.role), static_cast<std::uint64_t>(buffer.start),
                    buffer.source, sized ? buffer.bytes : 0});
    for (const Chain::Step& step : chain.steps) {
        append_list(key, step.buffers);
        append_list(key, step.fork.local);
        key.push_back(step.fork.dimensions);
        if (sized) {
            append_list(key, step.fork.global);
            append_list(key, step.fork.offset);
            continue;
        }
        append_list(key, step.ownership.grid.axes);
        append_list(key, step.ownership.element_bytes);
        key.insert(key.end(), {chain.first_like(step), chain.is_whole(step) ? 1U : 0U,
                               chain.is_launched(step) ? 1U : 0U, step.ownership.places.size()});
        for (const auto& [site, place] : step.ownership.places) key.insert(key.end(), {site, place});
    }
    append_list(key, chain.handover.buffers);
    key.insert(key.end(), {size_of(chain.handover.type), chain.handover.is_given ? 1U : 0U});
    return key;
}

Chain checked(Chain chain, std::span<const Checks> steps) {
    for (std::size_t i = 0; i < steps.size(); ++i) chain.steps[i].checks = steps[i];
    return chain;
}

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
    std::vector<Checks> checks = chain.form == Form::group ? checks_of_group(chain, studies, calls)
                                                           : checks_of_elements(chain, studies, calls);
    if (std::ranges::any_of(checks, [](const Checks& each) { return !each.sites.empty(); }))
        result.variant.steps = std::move(checks);
    for (const auto& word : words_of(checked(chain, result.variant.steps)))
        result.words.push_back(word.second);
    for_each_value(chain, [&](std::size_t step, std::size_t own, std::size_t chains) {
        if (calls[step].was_consulted(own)) std::ignore = call.bits(chains);
    });
    return result;
}

Fit fit(const Study& study, const Call& call, const Fit& chains) {
    Fit result = fit(study, call);
    result.variant.steps = chains.variant.steps;
    result.words = chains.words;
    return result;
}

} // namespace lazycl::compiler
