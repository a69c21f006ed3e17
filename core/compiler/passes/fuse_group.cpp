// The entry for small calls that one work-group runs, step after step with barriers between. Their
// temporaries are in `local` memory where they fit. On a CPU one work-item does it all, and needs no
// barriers.
//
//     y = f(x), 100 items            step f: for n = get_local_id(0); n < 100; n += get_local_size(0): call f
//     n z = f(y), 100 items      ->    entry:  call step f x shared[0]; barrier; call step f shared[0] z
#include "compiler/passes/entries.hpp"
#include "compiler/passes/group_layout.hpp"
#include "compiler/passes/passes.hpp"

#include <algorithm>
#include <utility>

namespace lazycl::compiler {
namespace {

/// What is left to the driver of the device's local memory.
constexpr std::size_t local_reserve = 256;

class GroupWriter {
public:
    GroupWriter(Unit& unit, const Chain& chain, const KernelRoutines& routines, const DeviceInfo& device)
        : unit_(unit), chain_(chain), routines_(routines), tuning_(target_for(device).tuning),
          alone_(tuning_.loops_over_items),
          // A CPU's caches serve all memory alike.
          layout_(chain, alone_ ? 0 : device.local_bytes - std::min(device.local_bytes, local_reserve)),
          b(add_routine(unit, Routine::Role::entry, "group")),
          shared_(unit.new_object(
              {.name = "shared", .space = AddressSpace::local, .bytes = layout_.local_bytes})),
          scratch_(unit.new_object({.name = "scratch", .space = AddressSpace::global})),
          checks_(unit, b, chain) {}

    void write(Lowered& lowered) {
        Region work;
        b.within(work, [&] {
            for (std::size_t i = 0; i < chain_.buffers.size(); ++i) take_buffer(i);
            for (const Chain::Step& step : chain_.steps) run_step(step);
        });
        checks_.take_buffer();
        if (layout_.scratch_bytes != 0) relay(b, {.object = scratch_});
        checks_.take_word();
        const Value warming_up = b.equals(b.routine.add_parameter(i64), 0);
        (alone_ ? b.if_(warming_up, {})->regions[1] : b.routine.body) = std::move(work);
        lowered.scratch_bytes = layout_.scratch_bytes;
        lowered.width = alone_ ? 1 : std::min((most_items_ + 31) / 32 * 32, tuning_.fused_group_items);
    }

private:
    using Likely = std::vector<std::optional<std::uint64_t>>;

    Address address_of(std::size_t buffer) {
        const Placement& place = layout_.placements[buffer];
        if (place.kind == Placement::Kind::parameter) return b.start_of(parameters_[buffer]);
        return b.moved(b.start_of(place.kind == Placement::Kind::local ? shared_ : scratch_), place.offset);
    }

    /// The group shares out `count` turns, of which each work-item has had `taken`.
    void share(Builder& in, std::size_t count, std::size_t taken, LoopHints hints,
               const std::function<void(Value)>& turn) const {
        const auto numbered = [&](Value n) { turn(in.at_most(n, count - 1)); };
        hints.over_items = true;
        if (alone_) return in.count(in.constant(i64, 0), in.constant(i64, count), nullptr, hints, numbered);
        const Value items = in.bits_as(in.query(Builtin::get_local_size, 0), i32);
        Value n = in.bits_as(in.query(Builtin::get_local_id, 0), i32);
        for (std::size_t i = 0; i < taken; ++i, n = in.add(n, items)) numbered(n);
        in.count(n, in.constant(i32, count), items, hints, numbered);
    }

    /// Zeroes the buffer if there is no `source`.
    void fill(std::size_t buffer, const std::optional<Address>& source) {
        const std::size_t bytes = chain_.buffers[buffer].bytes;
        const unsigned step = bytes % 16 == 0 ? 16 : bytes % 4 == 0 ? 4 : 1;
        std::vector<Fragment> fragments;
        for (unsigned at = 0; at < step; at += 4) fragments.push_back({at, std::min(step, 4U), i32});
        const std::size_t count = bytes / step;
        // Written out, a work-item's loads are all in flight at once.
        share(b, count, std::min<std::size_t>(count / tuning_.fused_group_items, 16), {}, [&](Value n) {
            const Value index = b.bits_as(n, i64);
            const Address to = b.element(address_of(buffer), index, step);
            if (source) return b.copy(to, b.element(*source, index, step), step, fragments);
            for (const Fragment& fragment : fragments)
                b.store(b.moved(to, fragment.offset), b.constant(i32, 0), fragment.bytes);
        });
        most_items_ = std::max(most_items_, count / 4);
        unfenced_ = true;
    }

    void take_buffer(std::size_t index) {
        using Role = Chain::Buffer::Role;
        const Chain::Buffer& buffer = chain_.buffers[index];
        Object*& object = parameters_.emplace_back();
        if (buffer.role == Role::temporary) return;
        object = unit_.new_object(
            {.name = "buffer", .space = AddressSpace::global, .read_only = buffer.role != Role::result});
        relay(b, {.object = object});
        if (buffer.role == Role::input && layout_.placements[index].kind == Placement::Kind::local)
            fill(index, b.start_of(object));
        if (buffer.role != Role::immediate) return;
        object->space = AddressSpace::private_;
        object->bytes = buffer.bytes;
        object->word_bytes = buffer.bytes % 4 == 0 ? 4 : 1;
        // With an offset that isn't constant, a GPU's compiler would give each work-item its own copy.
        std::vector<Fragment> fragments;
        for (std::size_t at = 0; at < buffer.bytes && !alone_; at += object->word_bytes)
            fragments.push_back({at, object->word_bytes, i32});
        b.if_(b.equals(b.query(Builtin::get_local_id, 0), 0),
              [&] { b.copy(address_of(index), b.start_of(object), buffer.bytes, fragments); });
        unfenced_ = true;
    }

    void fence() {
        if (std::exchange(unfenced_, false) && !alone_) b.act(Opcode::barrier);
    }

    void start(std::size_t index) {
        const Chain::Buffer& buffer = chain_.buffers[index];
        if (buffer.start == Chain::Buffer::Start::anything || std::ranges::count(started_, index) != 0)
            return;
        started_.push_back(index);
        fill(index, buffer.start == Chain::Buffer::Start::copy ? std::optional(address_of(buffer.source))
                                                               : std::nullopt);
    }

    void run_step(const Chain::Step& step) {
        const Routine& kernel = *routines_.at(step.kernel);
        fence();
        std::vector<Actual> actuals;
        std::vector<AddressSpace> spaces;
        for (std::size_t i = 0; i < step.kernel->parameters.size(); ++i) {
            if (step.kernel->parameters[i].kind == clc::Parameter::Kind::value) {
                actuals.push_back(relay_copy(unit_, b, kernel.parameters[i]));
                spaces.push_back(AddressSpace::private_);
                continue;
            }
            start(step.buffers[i]);
            const Address place = address_of(step.buffers[i]);
            actuals.push_back({place.offset, place.tag->object()});
            spaces.push_back(place.space);
        }
        for (const Actual& actual : checks_.actuals(step)) {
            actuals.push_back(actual);
            spaces.push_back(AddressSpace::global);
        }
        fence();
        Routine*& shared =
            steps_[{step.kernel, spaces, step.fork.dimensions, step.fork.global, step.fork.offset}];
        if (!shared) shared = &add_step(step, spaces);
        call_routine(b, *shared, actuals, Item(b));
        most_items_ = std::max(most_items_, step.fork.items());
        unfenced_ = true;
    }

    /// The values that every step of this kernel is likely to have. One work-group hides no latency, so a
    /// loop whose bounds and strides are constants runs about twice as fast.
    [[nodiscard]] Likely likely_values(const Chain::Step& step) const {
        Likely values = step.kernel->loops && !alone_ ? step.likely : Likely{};
        for (const Chain::Step& other : chain_.steps)
            for (std::size_t i = 0; i < values.size() && other.kernel == step.kernel; ++i)
                if (other.likely.empty() || other.likely[i] != values[i]) values[i].reset();
        return values;
    }

    Routine& add_step(const Chain::Step& step, const std::vector<AddressSpace>& spaces) {
        Routine& kernel = *routines_.at(step.kernel);
        Routine& routine = *unit_.routines.emplace(std::prev(unit_.routines.end()));
        routine.name = kernel.name;
        routine.role = Routine::Role::step;
        Builder in(routine, routine.body);
        std::vector<Actual> actuals;
        actuals.reserve(spaces.size());
        for (std::size_t i = 0; i < spaces.size(); ++i)
            actuals.push_back(relay_copy(unit_, in, kernel.parameters[i], spaces[i]));
        std::vector<Actual> constants = actuals;
        Value as_expected = nullptr;
        const Likely likely = likely_values(step);
        for (std::size_t i = 0; i < likely.size(); ++i) {
            if (!likely[i]) continue;
            constants[i].value = in.constant(actuals[i].value->type, *likely[i]);
            const Value same = in.equals(actuals[i].value, *likely[i]);
            as_expected = as_expected ? in.apply(Opcode::bit_and, as_expected, same) : same;
        }
        if (as_expected)
            in.if_(
                as_expected, [&] { run_items(in, step, constants); }, [&] { run_items(in, step, actuals); });
        else
            run_items(in, step, actuals);
        return routine;
    }

    void run_items(Builder& in, const Chain::Step& step, const std::vector<Actual>& actuals) const {
        const ForkSize& fork = step.fork;
        share(in, fork.items(), 0, {.unroll = alone_ ? std::nullopt : std::optional(1U)}, [&](Value n) {
            Item item(in);
            item.dimensions = in.constant(i64, fork.dimensions);
            std::array<Value, 3> sizes{};
            for (unsigned d = 0; d < 3; ++d) sizes[d] = in.constant(n->type, fork.global[d]);
            const auto ids = coordinates(in, n, sizes);
            for (unsigned d = 0; d < 3; ++d) {
                item.size[d] = in.constant(i64, fork.global[d]);
                item.offset[d] = in.constant(i64, fork.offset[d]);
                item.id[d] = in.add(in.bits_as(ids[d], i64), item.offset[d]);
            }
            call_routine(in, *routines_.at(step.kernel), actuals, item);
        });
    }

    using Sizes = std::array<std::size_t, 3>;

    Unit& unit_;
    const Chain& chain_;
    const KernelRoutines& routines_;
    const Tuning tuning_;
    const bool alone_;
    const GroupLayout layout_;
    Builder b;
    Object* shared_;
    Object* scratch_;
    const StepChecks checks_;
    /// For each buffer, or null.
    std::vector<Object*> parameters_;
    std::vector<std::size_t> started_;
    /// Equal steps share a routine, which the driver compiles once.
    std::map<std::tuple<const clc::Kernel*, std::vector<AddressSpace>, std::uint32_t, Sizes, Sizes>, Routine*>
        steps_;
    std::size_t most_items_ = 1;
    /// Something has been stored since the last barrier.
    bool unfenced_ = false;
};

} // namespace

void fuse_group(Unit& unit, const Chain& chain, const KernelRoutines& routines, const DeviceInfo& device,
                Lowered& lowered) {
    GroupWriter(unit, chain, routines, device).write(lowered);
}

} // namespace lazycl::compiler
