#include "runtime/tuner.hpp"

#include "compiler/targets.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

namespace lazycl::runtime {
namespace {

constexpr std::size_t most_remembered = 4096;

/// In rounds of work-items, for each compute unit. Over the first, a GPU's plain kernel runs longer than a
/// tiled one compiles. Over the others, a plain kernel or any kernel takes too long to be run for nothing.
constexpr std::uint64_t repays_a_compile = std::uint64_t{1} << 33;
constexpr std::uint64_t too_long_when_plain = std::uint64_t{1} << 26;
constexpr std::uint64_t too_long_to_time = std::uint64_t{1} << 33;

bool asks_for_the_same(const compiler::Call& earlier, const compiler::Call& call) {
    for (std::size_t i = 0; i < call.size(); ++i)
        if (earlier.was_consulted(i) && earlier.bits(i) != call.bits(i)) return false;
    return true;
}

bool only_renames_ids(const compiler::Fit& fit) {
    const auto& order = fit.variant.shape.order;
    return fit.variant.form != compiler::Form::tiled && (!order || order->rows == 1);
}

} // namespace

Tuner::AnalysisPtr Tuner::analysis(const Subject& subject, const compiler::Call& call,
                                   const compiler::Fit& plain) {
    std::vector<std::uint64_t> key{subject.id, call.fork.dimensions};
    for (const auto& sizes : {call.fork.global, call.fork.local, call.fork.offset})
        key.insert(key.end(), sizes.begin(), sizes.end());
    for (std::size_t i = 0; i < call.size(); ++i) key.push_back(call.bytes(i));
    // The schedules hand these on, and a chain's don't follow from its launch and its buffers.
    key.insert(key.end(), plain.words.begin(), plain.words.end());
    // What is asked of the copy doesn't tie the plan to its scalars.
    compiler::Call copy = call;
    std::unique_lock lock{mutex_};
    if (const auto found = analyses_.find(key); found != analyses_.end()) {
        // Where nothing was found, other scalars are taken to offer nothing either. They may change each
        // frame.
        const Analysis& earlier = *found->second;
        if (earlier.schedules.fits.empty() ||
            (earlier.plain == plain.variant && asks_for_the_same(earlier.call, copy)))
            return found->second;
    }
    lock.unlock();
    auto schedules = compiler::schedules(*subject.study, copy, plain);
    auto made =
        std::make_shared<const Analysis>(Analysis{std::move(copy), plain.variant, std::move(schedules)});
    lock.lock();
    if (analyses_.size() >= most_remembered) analyses_.clear();
    return analyses_[key] = std::move(made);
}

Tuner::Field Tuner::field(const Subject& subject, const compiler::Call& call, const compiler::Fit& plain,
                          Effort effort) {
    const AnalysisPtr found = analysis(subject, call, plain);
    if (found->schedules.fits.empty()) return {{plain}};
    Field chosen = choose(subject, found->schedules, call, plain, effort);
    if (chosen.fits.size() > 1 || chosen.fits[0].variant != plain.variant)
        for (std::size_t i = 0; i < call.size(); ++i)
            if (found->call.was_consulted(i)) std::ignore = call.bits(i);
    return chosen;
}

Tuner::Field Tuner::choose(const Subject& subject, const compiler::Schedules& schedules,
                           const compiler::Call& call, const compiler::Fit& plain, Effort effort) {
    const compiler::Tuning tuning = compiler::target_for(device_).tuning;
    const std::vector<compiler::Fit>& others = schedules.fits;
    if (tuning.forced) return {{others[(call.fork.items() + call.bytes(0) / 12) % others.size()]}};

    const std::uint64_t work = schedules.work / device_.compute_units;
    Field all{others};
    if (!schedules.is_sure || (!tuning.loops_over_items && work < too_long_when_plain))
        all.fits.push_back(plain);
    if (work >= too_long_when_plain && !only_renames_ids(others[0]))
        std::erase_if(all.fits, only_renames_ids);
    const compiler::Fit& guess = schedules.is_sure ? others[0] : plain;
    const bool is_timed =
        all.fits.size() > 1 && schedules.may_be_timed && work < too_long_to_time && has_room_to_time(call);
    if (is_timed) {
        // Calls of about one size have one winner.
        all.key = fmt::format("{} {} {}", std::bit_width(others[0].fork.global[0]),
                              std::bit_width(call.fork.items()), std::bit_width(work));
        for (const compiler::Fit& fit : all.fits) all.key += "; " + compiler::describe(fit.variant);
        if (const auto known = winner(subject, all)) return {{all.fits[*known]}};
        if (effort == Effort::full) return all;
    }
    if (effort == Effort::full || guess.variant.form != compiler::Form::tiled || work >= repays_a_compile)
        return {{guess}, is_timed};
    return {{plain}, true};
}

bool Tuner::has_room_to_time(const compiler::Call& call) const {
    std::size_t bytes = 0;
    for (std::size_t i = 0; i < call.size(); ++i) bytes += call.bytes(i);
    return may_time_ && bytes <= device_.memory_bytes / 8;
}

std::string Tuner::disk_key(const Subject& subject, const Field& field) const {
    return disk_.key(*subject.identity, subject.name + " " + field.key);
}

std::optional<std::size_t> Tuner::winner(const Subject& subject, const Field& field) {
    const std::lock_guard lock{mutex_};
    if (winners_.size() >= most_remembered) winners_.clear();
    const auto [entry, is_new] = winners_.try_emplace({subject.id, field.key});
    if (const std::string key = is_new ? disk_key(subject, field) : std::string{}; !key.empty()) {
        const std::optional<std::string> kept = disk_.load(key);
        for (std::size_t i = 0; i < field.fits.size(); ++i)
            if (kept == compiler::describe(field.fits[i].variant)) entry->second = i;
    }
    return entry->second;
}

void Tuner::remember(const Subject& subject, const Field& field, std::size_t winner) {
    if (const std::string key = disk_key(subject, field); !key.empty() && disk_.is_writable())
        disk_.store(key, compiler::describe(field.fits[winner].variant));
    const std::lock_guard lock{mutex_};
    winners_[{subject.id, field.key}] = winner;
}

} // namespace lazycl::runtime
