// The order of the passes.
#pragma once

#include "compiler/passes/passes.hpp"

namespace lazycl::compiler {

/// Use it inside with_large_stack().
class Pipeline {
public:
    /// Gets each pass's name, and what the pass left, which has been verified.
    using Observer = std::function<void(std::string_view, const Unit&)>;

    explicit Pipeline(const DeviceInfo& device, Observer observer = {})
        : device_(device), target_(target_for(device)), observer_(std::move(observer)) {}

    [[nodiscard]] const Observer& observer() const { return observer_; }

    /// What depends on neither the device nor the launch.
    /// A unit that `watches` its accesses is unfinished until `shape` has given it checks.
    Unit prepare(const clc::Kernel& kernel, bool watches = false);
    /// The same for a `padded` chain, whose steps have their checks already.
    Unit prepare(const Chain& chain);
    void shape(Unit& unit, const Shape& shape);

    /// Each gives a unit whose root is an entry, ready to be printed, and fills in `lowered` for `dispatch`.
    Unit compile(const Study& study, const Variant& variant, Lowered& lowered);
    Unit compile(const Chain& chain, Lowered& lowered);

private:
    Unit prepare_step(const Chain::Step& step);
    Unit fuse_steps(const Chain& chain, Lowered& lowered);
    void reorder(Unit& unit, const Reordering& order);
    void simplify(Unit& unit);
    void add_checks(Unit& unit, const Checks& checks);
    void supply(Unit& unit, Lowered& lowered);
    void finish(Unit& unit, const Variant& variant, Lowered& lowered);

    template <class Pass, class... Arguments>
    void run(std::string_view name, Pass pass, Unit& unit, Arguments&&... arguments) {
        pass(unit, std::forward<Arguments>(arguments)...);
        check(name, unit);
    }
    void check(std::string_view name, const Unit& unit);

    const DeviceInfo& device_;
    Target target_;
    Observer observer_;
};

} // namespace lazycl::compiler
