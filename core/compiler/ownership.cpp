// A first run of the kernel's arithmetic shows how far its addresses move with each id, which suggests a
// grid. Further runs prove that, and leave out one scalar after another.
#include "compiler/ownership.hpp"

#include "clc/analysis/analysis.hpp"
#include "clc/large_stack.hpp"
#include "clc/tree/tree.hpp"
#include "compiler/ir/rewrite.hpp"
#include "compiler/study.hpp"

#include <algorithm>

namespace lazycl::compiler {
namespace {

/// An element is kept in registers.
constexpr std::int64_t most_element_bytes = 128;

/// How far the offset moves with one step of the id.
std::int64_t slope_along(const Linear& offset, const Linear& id) {
    const auto unit = std::ranges::find(id.terms, 1, &Linear::Term::factor);
    if (unit == id.terms.end()) return 0;
    const auto term = std::ranges::find(offset.terms, unit->unknown, &Linear::Term::unknown);
    return term != offset.terms.end() ? term->factor : 0;
}

class OwnerFinder {
public:
    OwnerFinder(const Study& study, const Call& call, const std::vector<bool>& needed)
        : kernel_(study.kernel), reach_(study.prover().reach()), call_(call), needed_(needed),
          words_(kernel_.parameters.size()), told_(words_.size()), widest_(words_.size()),
          is_movable_(words_.size()), slopes_(words_.size()) {
        for (std::size_t i = 0; i < words_.size(); ++i) {
            told_[i] = root().parameters[i].value != nullptr && reach_.depends_on(i);
            words_[i] = root().parameters[i].value ? call.handed_on(i).bits : call.bytes(i);
            const clc::CType& type = *kernel_.function->parameters[i]->type;
            is_movable_[i] = type.is_pointer() && type.element->complete && type.element->size != 0;
        }
        for (const Routine& routine : reach_.unit().routines)
            walk(routine.body, [&](const Instruction& it) { note_access(routine, it); });
    }

    std::optional<Ownership> run() && {
        for (std::size_t i = 0; i < words_.size(); ++i)
            if ((needed_[i] || kernel_.parameters[i].constant_space) && !is_movable_[i]) return std::nullopt;
        if (!guess()) return std::nullopt;
        if (auto general = prove(std::vector<bool>(told_.size()))) return general;
        std::optional<Ownership> found = prove(told_);
        for (std::size_t i = 0; i < told_.size() && found; ++i) {
            if (!told_[i]) continue;
            told_[i] = false;
            if (auto without = prove(told_))
                found = std::move(without);
            else
                told_[i] = true;
        }
        return found;
    }

private:
    using Slopes = std::array<std::int64_t, 3>;

    [[nodiscard]] const Routine& root() const { return reach_.unit().root(); }
    [[nodiscard]] std::optional<std::uint32_t> buffer_of(const Instruction& access) const {
        return access.object() ? sizing_parameter(root(), access.object()) : std::nullopt;
    }

    /// A buffer can be given another place only if the kernel's own routine makes all its accesses.
    void note_access(const Routine& routine, const Instruction& it) {
        for (const Choice& choice : it.objects) {
            const auto buffer = sizing_parameter(root(), choice.object);
            if (!buffer) continue;
            widest_[*buffer] = std::max<std::int64_t>(widest_[*buffer], it.access.bytes);
            if (&routine != &root() || !it.is_watched() || has_tag(it)) is_movable_[*buffer] = false;
        }
    }

    bool guess() {
        std::optional<std::uint32_t> output;
        const bool ends = reach_.follow(call_.fork, words_, told_, [&](const Reach::Sighting& seen) {
            const auto buffer = buffer_of(seen.access);
            if (!buffer) return;
            if (!output && seen.access.is(Opcode::store)) output = buffer;
            if (slopes_[*buffer]) return;
            Slopes& slopes = slopes_[*buffer].emplace();
            for (unsigned d = 0; d < 3; ++d) slopes[d] = slope_along(seen.offset, seen.ids[d]);
        });
        return ends && output && guess_grid(*output);
    }

    /// Where divisions hide the slopes, the grid is taken to be the launch.
    bool guess_grid(std::uint32_t output) {
        const Slopes& slopes = *slopes_[output];
        const auto& global = call_.fork.global;
        grid_.axes.clear();
        for (std::uint8_t d = 0; d < 3; ++d)
            if (global[d] > 1) grid_.axes.push_back(d);
        if (grid_.axes.empty()) grid_.axes = {0};
        const bool is_known = std::ranges::all_of(grid_.axes, [&](unsigned d) { return slopes[d] > 0; });
        if (is_known) std::ranges::stable_sort(grid_.axes, {}, [&](unsigned d) { return slopes[d]; });

        std::size_t room = call_.bytes(output) / element_bytes(output);
        for (std::size_t k = 0; k < grid_.axes.size(); ++k) {
            const unsigned d = grid_.axes[k];
            std::size_t& extent = grid_.extents[k] = std::min(global[d], room);
            if (is_known && k + 1 < grid_.axes.size()) extent = slopes[grid_.axes[k + 1]] / slopes[d];
            if (extent == 0 || extent > global[d] || extent > room) return false;
            room /= extent;
        }
        return grid_.elements() <= INT32_MAX;
    }

    [[nodiscard]] std::int64_t element_bytes(std::size_t buffer) const {
        const auto pointee = static_cast<std::int64_t>(kernel_.parameters[buffer].bytes);
        const std::int64_t slope = slopes_[buffer] ? (*slopes_[buffer])[grid_.axes[0]] : 0;
        return slope > 0 && slope <= most_element_bytes && slope % pointee == 0 ? slope : pointee;
    }

    [[nodiscard]] bool may_own(std::size_t buffer) const {
        const std::int64_t bytes = element_bytes(buffer);
        // An element that is loaded ahead would take up a register all through a loop.
        const bool is_wanted = needed_[buffer] || (slopes_[buffer] && !kernel_.loops);
        return is_movable_[buffer] && is_wanted && bytes <= most_element_bytes && bytes >= widest_[buffer] &&
               call_.bytes(buffer) / bytes >= grid_.elements();
    }

    [[nodiscard]] bool is_in_grid(const Reach::Sighting& seen) const {
        for (std::size_t k = 0; k < grid_.axes.size(); ++k)
            if (!seen.known.is_within(seen.ids[grid_.axes[k]], {0, grid_.extents[k] - 1})) return false;
        return true;
    }

    /// The offsets that the access may have within the work-item's own element, if it stays there.
    [[nodiscard]] std::optional<Span> place_of(const Reach::Sighting& seen, std::int64_t element) const {
        std::optional<Linear> rest = seen.offset;
        std::int64_t stride = element;
        for (std::size_t k = 0; k < grid_.axes.size() && rest; ++k) {
            rest = exact_sum(1, *rest, -stride, seen.ids[grid_.axes[k]]);
            stride *= static_cast<std::int64_t>(grid_.extents[k]);
        }
        if (!rest || !seen.is_proven) return std::nullopt;
        const Span allowed{0, element - seen.access.access.bytes};
        if (!seen.known.is_within(*rest, allowed)) return std::nullopt;
        return allowed.is_point() ? allowed : seen.known.span(*rest);
    }

    [[nodiscard]] std::optional<Ownership> prove(const std::vector<bool>& told) const {
        Ownership found{grid_, std::vector<std::uint32_t>(words_.size())};
        for (std::size_t i = 0; i < words_.size(); ++i)
            if (may_own(i)) found.element_bytes[i] = element_bytes(i);
        std::vector<std::optional<Span>> places(reach_.sites().size());
        bool stays_in_grid = true;
        const bool ends = reach_.follow(call_.fork, words_, told, [&](const Reach::Sighting& seen) {
            const auto buffer = buffer_of(seen.access);
            if (!seen.is_proven || (buffer && !seen.access.is(Opcode::load)))
                stays_in_grid = stays_in_grid && is_in_grid(seen);
            if (!buffer || found.element_bytes[*buffer] == 0) return;
            if (const auto place = place_of(seen, found.element_bytes[*buffer]))
                places[seen.site] = places[seen.site].value_or(*place).with(*place);
            else
                found.element_bytes[*buffer] = 0;
        });
        if (!ends || !stays_in_grid) return std::nullopt;
        for (std::size_t i = 0; i < words_.size(); ++i) {
            if (needed_[i] && found.element_bytes[i] == 0) return std::nullopt;
            if (told[i]) found.premises.push_back(i);
        }
        for (std::uint32_t site = 0; site < places.size(); ++site) {
            const Instruction& access = *reach_.sites()[site];
            const auto buffer = buffer_of(access);
            // Any place will do for an access that is never reached.
            const Span place = places[site].value_or(Span{0, 0});
            if (buffer && found.element_bytes[*buffer] > access.access.bytes && place.is_point())
                found.places[site] = static_cast<std::uint32_t>(place.low);
        }
        return found;
    }

    const clc::Kernel& kernel_;
    const Reach& reach_;
    const Call& call_;
    const std::vector<bool>& needed_;
    /// These five are by parameter. The slopes are those of a buffer's first access.
    std::vector<std::uint64_t> words_;
    std::vector<bool> told_;
    std::vector<std::int64_t> widest_;
    std::vector<bool> is_movable_;
    std::vector<std::optional<Slopes>> slopes_;
    Grid grid_;
};

std::optional<Ownership> plain_ownership(const Study& study, const Call& call) {
    const clc::Kernel& kernel = study.kernel;
    if (form_for(kernel, call.fork, study.device) != Form::wide) return std::nullopt;
    Ownership plain{.grid = {.extents = call.fork.global}, .is_plain = true};
    for (std::size_t i = 0; i < kernel.parameters.size(); ++i) {
        const bool is_buffer = kernel.parameters[i].kind != clc::Parameter::Kind::value;
        plain.element_bytes.push_back(is_buffer ? kernel.parameters[i].bytes : 0);
        if (is_buffer && call.bytes(i) != call.fork.items() * kernel.parameters[i].bytes) return std::nullopt;
    }
    return plain;
}

/// Whether its work-items may be run in any order and in any groups.
bool has_free_items(const Study& study, const ForkSize& fork) {
    const clc::Kernel& kernel = study.kernel;
    if (kernel.analysis->communicates || kernel.order_dependent || kernel.sums_exactly || kernel.uses_images)
        return false;
    for (unsigned d = 0; d < 3; ++d)
        if (fork.offset[d] != 0 || fork.global[d] > INT32_MAX ||
            (kernel.observes_group && fork.global[d] % fork.local[d] != 0))
            return false;
    return !kernel.observes_group || (kernel.local_bytes == 0 && !shares_with_group(study.prepared()));
}

} // namespace

std::optional<Ownership> ownership(const Study& study, const Call& call, const std::vector<bool>& needed) {
    if (auto plain = plain_ownership(study, call)) return plain;
    if (!has_free_items(study, call.fork)) return std::nullopt;
    const Reach& reach = study.prover().reach();
    std::vector<std::uint64_t> key{call.fork.dimensions};
    for (const auto& sizes : {call.fork.global, call.fork.local})
        key.insert(key.end(), sizes.begin(), sizes.end());
    for (std::size_t i = 0; i < needed.size(); ++i) {
        const bool is_scalar = reach.unit().root().parameters[i].value != nullptr;
        key.push_back(!is_scalar            ? 2 * call.bytes(i) + (needed[i] ? 1 : 0)
                      : reach.depends_on(i) ? call.handed_on(i).bits
                                            : 0);
    }
    return study.ownerships.find_or_make(
        key, [&] { return clc::with_large_stack([&] { return OwnerFinder(study, call, needed).run(); }); });
}

} // namespace lazycl::compiler
