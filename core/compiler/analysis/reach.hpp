// Which accesses stay within bounds in one launch. It runs the kernel's integer arithmetic once, on sums of
// unknowns that stand for every work-item and every round of a loop.
#pragma once

#include "compiler/analysis/inequalities.hpp"
#include "compiler/analysis/sites.hpp"

#include <lazycl/fork_size.hpp>

#include <functional>
#include <span>

namespace lazycl::compiler {

/// A kernel that is ready for many such questions. Use it inside with_large_stack() if it `is_deep`.
class Reach {
public:
    /// The unit has been through `resolve_pointers`, and not `pass_objects`.
    explicit Reach(Unit unit);

    /// By site: whether it may be out of bounds. `words` has, for each of the kernel's parameters, a scalar's
    /// bits or a buffer's size in bytes. Unless it is `with_scalars`, those may be anything.
    [[nodiscard]] std::vector<bool> unproven(const ForkSize& fork, std::span<const std::uint64_t> words,
                                             bool with_scalars) const;

    /// One way of getting to a site. The numbers hold for every work-item that comes that way.
    struct Sighting {
        std::size_t site;
        const Instruction& access;
        bool is_proven;
        const Linear& offset;
        const std::array<Linear, 3>& ids;
        Inequalities& known;
    };
    using Watcher = std::function<void(const Sighting&)>;
    /// Shows `watch` every way to every site, unless it gives up and returns false. The scalars that aren't
    /// `told` may be anything.
    [[nodiscard]] bool follow(const ForkSize& fork, std::span<const std::uint64_t> words,
                              const std::vector<bool>& told, const Watcher& watch) const;

    /// Whether the answer may depend on that parameter.
    [[nodiscard]] bool depends_on(std::size_t parameter) const;
    [[nodiscard]] bool is_deep() const { return is_deep_; }

    [[nodiscard]] const std::vector<Instruction*>& sites() const { return sites_; }
    [[nodiscard]] const Unit& unit() const { return unit_; }

private:
    class Run;
    void find_tables();

    Unit unit_;
    std::vector<Instruction*> sites_;
    std::unordered_map<const Instruction*, std::size_t> numbers_;
    std::map<const Routine*, Slice> slices_;
    /// What an object is known to hold, for loads of so many bytes.
    std::map<std::pair<const Object*, unsigned>, std::optional<Span>> tables_;
    bool is_deep_ = false;
};

} // namespace lazycl::compiler
