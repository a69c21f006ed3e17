#include "compiler/prover.hpp"

#include "clc/large_stack.hpp"
#include "compiler/analysis/affine.hpp"
#include "compiler/analysis/inequalities.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace lazycl::compiler {
namespace {

constexpr std::size_t most_kept_proofs = 1024;
/// A kernel is compiled for so many sets of checks, beside none and all.
constexpr std::size_t most_check_sets = 4;

bool has_any(const std::vector<bool>& sites) { return std::ranges::find(sites, true) != sites.end(); }

bool covers(const std::vector<bool>& many, const std::vector<bool>& few) {
    return std::ranges::equal(many, few, std::greater_equal<>());
}

/// Whether `next` is the following lane or member of one access in the source.
bool continues(const Instruction& access, const Instruction& next) {
    if (next.opcode != access.opcode || next.access.location != access.access.location ||
        next.object() != access.object())
        return false;
    const Affine from = affine(access.operands[0]);
    const Affine to = affine(next.operands[0]);
    return from.terms == to.terms && to.constant - from.constant == access.access.bytes;
}

std::string title_of(const Object& object, bool is_buffer) {
    if (is_buffer)
        return fmt::format("{}buffer '{}'", object.space == AddressSpace::local ? "local " : "", object.name);
    if (object.name.empty()) return "a compound literal";
    return fmt::format("{} {} '{}'", name_of(object.space), object.is_array ? "array" : "variable",
                       object.name);
}

} // namespace

std::uint64_t Prover::size_of(const Object* object, const Call& call) const {
    const auto parameter = sizing_parameter(unit().root(), object);
    return parameter ? call.bytes(*parameter) : object->bytes;
}

Prover::Sites Prover::prove(const Call& call, bool with_scalars) const {
    const ForkSize& fork = call.fork;
    // The call may have more arguments than the kernel: the offsets of its views.
    const auto own = static_cast<std::size_t>(std::ranges::count_if(
        unit().root().parameters, [](const Parameter& each) { return !each.question; }));
    std::vector<std::uint64_t> told(own);
    for (std::size_t i = 0; i < own; ++i) {
        const bool is_scalar = unit().root().parameters[i].value != nullptr;
        if (reach_.depends_on(i) && (with_scalars || !is_scalar))
            told[i] = is_scalar ? call.bits(i) : call.bytes(i);
    }
    for (const auto& sizes : {fork.global, fork.local, fork.offset})
        told.insert(told.end(), sizes.begin(), sizes.end());
    told.insert(told.end(), {fork.dimensions, with_scalars ? 1U : 0U});
    if (const std::lock_guard lock{mutex_}; proofs_.contains(told)) return proofs_[told];

    const auto work = [&] { return reach_.unproven(fork, std::span(told).first(own), with_scalars); };
    Sites sites = reach_.is_deep() ? clc::with_large_stack(work) : work();
    const std::lock_guard lock{mutex_};
    if (proofs_.size() >= most_kept_proofs) proofs_.clear();
    proofs_.emplace(std::move(told), sites);
    return sites;
}

Prover::Sites Prover::unproven(std::span<const Call> calls) const {
    Sites all(reach_.sites().size());
    for (const Call& call : calls) {
        // A proof that holds for any scalars spares the plan from being linked again when they change.
        if (!has_any(prove(call, false))) continue;
        const Sites own = prove(call, true);
        std::transform(all.begin(), all.end(), own.begin(), all.begin(), std::logical_or<>());
    }
    return all;
}

Prover::Sites Prover::familiar(Sites sites) const {
    const std::lock_guard lock{mutex_};
    if (std::ranges::find(familiar_, sites) != familiar_.end()) return sites;
    if (familiar_.size() < most_check_sets) return familiar_.emplace_back(std::move(sites));
    const auto found =
        std::ranges::find_if(familiar_, [&](const Sites& each) { return covers(each, sites); });
    return found != familiar_.end() ? *found : Sites(sites.size(), true);
}

Checks Prover::checks_for(std::span<const Call> calls) const {
    Sites sites = unproven(calls);
    return has_any(sites) ? checks_of(familiar(std::move(sites)), calls) : Checks{};
}

Checks Prover::checks_beyond(const Call& call, std::span<const std::uint32_t> element_bytes) const {
    const auto beyond = [&](Sites sites) {
        for (std::size_t i = 0; i < sites.size(); ++i)
            for (const Choice& choice : reach_.sites()[i]->objects)
                if (const auto buffer = sizing_parameter(unit().root(), choice.object))
                    sites[i] = sites[i] && element_bytes[*buffer] == 0;
        return sites;
    };
    if (!has_any(beyond(Sites(reach_.sites().size(), true))) || !has_any(beyond(prove(call, false))))
        return {};
    const Sites sites = beyond(prove(call, true));
    return has_any(sites) ? checks_of(beyond(familiar(sites)), {&call, 1}) : Checks{};
}

Checks Prover::checks_of(const Sites& needed, std::span<const Call> calls) const {
    Checks checks{std::vector<Check>(needed.size()), bounds_};
    for (const Call& call : calls) checks.dimensions = std::max(checks.dimensions, call.fork.dimensions);
    std::set<std::uint32_t> sized;
    for (std::size_t i = 0; i < needed.size(); ++i) {
        if (!needed[i]) continue;
        const Instruction& access = *reach_.sites()[i];
        const auto indexing = indexing_of(access);
        Check& check = checks.sites[i] = indexing ? Check::by_index : Check::by_offset;
        for (const Choice& choice : access.objects) {
            if (const auto parameter = sizing_parameter(unit().root(), choice.object))
                sized.insert(*parameter);
            for (const Call& call : calls) {
                const std::uint64_t size = size_of(choice.object, call);
                if (size == 0 || size % access.access.bytes != 0) check = Check::by_bytes;
                if (check == Check::by_index &&
                    (size % indexing->stride != 0 || size / indexing->stride > INT32_MAX))
                    check = Check::by_offset;
            }
        }
        checks.records |= bounds_ != Bounds::zero || !access.is(Opcode::load);
    }
    checks.sized.assign(sized.begin(), sized.end());
    return checks;
}

Prover::Finding Prover::describe(const Stray& stray, const Call& call) const {
    const auto& sites = reach_.sites();
    const std::size_t site = stray.code / 2 - 1;
    // An unchecked kernel of the same batch may have written anywhere.
    if (site >= sites.size()) return {0, "an access out of bounds"};
    const Instruction& access = *sites[site];
    Whole offset = as_signed(stray.position, 64);
    if (const auto indexing = stray.code % 2 != 0 ? indexing_of(access) : std::nullopt)
        offset = (indexing->is_signed ? as_signed(stray.position, 32) : offset) * indexing->stride +
                 indexing->rest;
    std::uint64_t bytes = access.access.bytes;
    for (std::size_t i = site; i + 1 < sites.size() && continues(*sites[i], *sites[i + 1]); ++i)
        bytes += sites[i + 1]->access.bytes;
    for (std::size_t i = site; i > 0 && continues(*sites[i - 1], *sites[i]); --i) {
        bytes += sites[i - 1]->access.bytes;
        offset -= sites[i - 1]->access.bytes;
    }
    const std::string what = fmt::format("{} of {} byte{}",
                                         access.is(Opcode::load)    ? "read"
                                         : access.is(Opcode::store) ? "write"
                                                                    : "atomic update",
                                         bytes, bytes == 1 ? "" : "s");

    auto choice =
        has_tag(access) ? std::ranges::find(access.objects, stray.tag, &Choice::tag) : access.objects.begin();
    if (choice == access.objects.end())
        return {access.access.location,
                fmt::format("{} through {} pointer", what, stray.tag == 0 ? "a null" : "an invalid")};
    constexpr Whole far = Whole{1} << 39;
    const std::string where = offset >= far || offset < -far
                                  ? "far outside"
                                  : fmt::format("at byte {} of", static_cast<std::int64_t>(offset));
    return {
        access.access.location,
        fmt::format("out-of-bounds {} {} {}, which has {} bytes", what, where,
                    title_of(*choice->object, sizing_parameter(unit().root(), choice->object).has_value()),
                    size_of(choice->object, call))};
}

} // namespace lazycl::compiler
