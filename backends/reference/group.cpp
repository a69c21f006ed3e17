#include "group.hpp"

#include "collectives.hpp"

#include <lazycl/error.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace lazycl::reference {
namespace {

constexpr unsigned instructions_per_burst = 128;
/// From 10 microseconds, where work-items are short, to 100.
constexpr unsigned bursts_per_tick = 384;

Triple position_of(std::size_t index, const Triple& sizes) {
    return {index % sizes[0], index / sizes[0] % sizes[1], index / sizes[0] / sizes[1]};
}

void step(Triple& position, const Triple& sizes) {
    for (std::size_t d = 0; d < 3 && ++position[d] == sizes[d]; ++d) position[d] = 0;
}

clc::Builtin purpose_of(const Instruction& meeting) { return static_cast<clc::Builtin>(meeting.immediate); }

bool is_collective(clc::Builtin purpose) { return clc::info(purpose).group == clc::BuiltinGroup::collective; }

bool is_of_sub_group(const Instruction* meeting) {
    if (meeting == nullptr) return false;
    const clc::Builtin purpose = purpose_of(*meeting);
    return is_collective(purpose) ? clc::collective_of(purpose).of_sub_group
                                  : purpose == clc::Builtin::sub_group_barrier;
}

} // namespace

Triple Range::size_of_group(const Triple& group_id) const {
    Triple size{};
    for (std::size_t d = 0; d < 3; ++d)
        size[d] = std::min(fork.local[d], fork.global[d] - group_id[d] * fork.local[d]);
    return size;
}

std::size_t Range::frame_bytes() const {
    const Executable& executable = kernel.executable;
    return (executable.pool.size() + executable.registers) * sizeof(Slot) *
           (executable.synchronizes ? fork.group_items() : 1);
}

GroupRunner::GroupRunner(const Range& range, Supervisor& supervisor)
    : range_(range), supervisor_(supervisor),
      memory_(executable_, range.regions, Party(range.group_count(), items_)),
      frames_(static_cast<Slot*>(std::calloc(range.frame_bytes(), 1))), until_tick_(bursts_per_tick) {
    if (!frames_) throw std::bad_alloc();
    memory_.stray_loads_read_zero = range.kernel.settings.stray_loads_read_zero;
    if (executable_.synchronizes) frame_stride_ = executable_.pool.size() + executable_.registers;
    for (std::size_t item = 0; item < (executable_.synchronizes ? items_ : 1); ++item)
        std::copy(range.first_frame.begin(), range.first_frame.end(), frames_.get() + item * frame_stride_);

    const auto each_local = [&](auto visit) {
        for (std::size_t i = 0; i < memory_.regions.size(); ++i)
            if (executable_.objects[i].space == clc::AddressSpace::local) visit(memory_.regions[i]);
    };
    std::size_t slots = 0;
    each_local([&](const Region& region) { slots += slots_for(region.size); });
    local_memory_.resize(slots);
    Slot* next = local_memory_.data();
    each_local([&](Region& region) {
        region.data = reinterpret_cast<std::byte*>(std::exchange(next, next + slots_for(region.size)));
        if (range.kernel.settings.check_races && items_ > 1)
            region.shadow = &local_shadows_.emplace_back(std::span{region.data, region.size},
                                                         executable_.local_grain, nullptr);
    });
}

Slot* GroupRunner::frame_of(std::size_t item) const {
    return frames_.get() + item * frame_stride_ + executable_.pool.size();
}

std::optional<GroupFault> GroupRunner::run(std::size_t group) {
    begin_group(group);
    try {
        if (run_items() && !memory_.pending.empty())
            throw Fault{memory_.pending.front().location, "an async copy is never waited for"};
    } catch (const Fault& fault) {
        return GroupFault{describe(fault), fault.race.has_value()};
    }
    return std::nullopt;
}

void GroupRunner::begin_group(std::size_t group) {
    if (group == group_ + 1)
        step(group_id_, range_.groups);
    else
        group_id_ = position_of(group, range_.groups);
    group_ = group;
    local_size_ = range_.size_of_group(group_id_);
    items_ = local_size_[0] * local_size_[1] * local_size_[2];
    events_ = 0;
    memory_.party.enter_group(group);
    std::fill(local_memory_.begin(), local_memory_.end(), 0);
}

/// Runs each item up to the next meeting, and so on to the end. False if the group was abandoned.
bool GroupRunner::run_items() {
    for (const Instruction* last = nullptr;;) {
        const Instruction* meeting = nullptr;
        for (std::size_t first = 0; first < items_; first += clc::sub_group_items) {
            if (!run_sub_group(first, last, meeting)) return false;
            meeting = memory_.waiting_at;
        }
        item_ = 0;
        if (meeting == nullptr) return true;
        hold_meeting(*meeting, 0, items_);
        last = meeting;
    }
}

/// Runs the sub-group that starts with item `first` from one meeting of the group, or from the start, through
/// its own meetings to the group's next. Unless it is the first, the earlier ones wait at `meeting`.
bool GroupRunner::run_sub_group(std::size_t first, const Instruction* from, const Instruction* meeting) {
    const std::size_t end = std::min<std::size_t>(first + clc::sub_group_items, items_);
    for (const Instruction* stop = nullptr;; from = stop) {
        for (item_ = first; item_ < end; ++item_) {
            Slot* frame = frame_of(item_);
            memory_.party.enter_item(item_);
            if (!resume(from != nullptr ? from + 1 : begin_item(frame), frame)) return false;
            if (item_ == first) stop = memory_.waiting_at;
            if (!executable_.synchronizes) continue;
            if (item_ != first)
                require_same_meeting(first, stop, memory_.waiting_at);
            else if (first != 0 && !is_of_sub_group(stop))
                require_same_meeting(0, meeting, stop);
        }
        if (!is_of_sub_group(stop)) return true;
        hold_meeting(*stop, first, end);
    }
}

const Instruction* GroupRunner::begin_item(Slot* frame) {
    for (Reg d = 0; d < 3; ++d) {
        frame[fixed::group_id + d] = group_id_[d];
        frame[fixed::local_size + d] = local_size_[d];
        frame[fixed::local_id + d] = local_id_[d];
        frame[fixed::global_id + d] =
            range_.fork.offset[d] + group_id_[d] * range_.fork.local[d] + local_id_[d];
    }
    frame[fixed::births] = 0;
    step(local_id_, local_size_);
    return &executable_.code[executable_.entry];
}

/// The interpreter's loop.
bool GroupRunner::resume(const Instruction* next, Slot* frame) {
    while (next != nullptr) {
        next = next->run(next, frame, memory_, instructions_per_burst - 1);
        if (--until_tick_ != 0) continue;
        until_tick_ = bursts_per_tick;
        if (!supervisor_.tick(group_)) return false;
    }
    return true;
}

void GroupRunner::require_same_meeting(std::size_t other, const Instruction* first, const Instruction* here) {
    const auto fail = [&](const std::string& how) {
        const Instruction& shown = here != nullptr ? *here : *first;
        throw Fault{shown.location,
                    fmt::format("divergent {}: {}", clc::info(purpose_of(shown)).name,
                                fmt::format(fmt::runtime(how), item_name(group_, other),
                                            first != nullptr ? place_name(first->location) : ""))};
    };
    if (here == nullptr && first == nullptr) return;
    if (here == nullptr)
        return fail("this work-item finished without reaching it, while work-item {0} waits there");
    if (first == nullptr) return fail("work-item {0} finished without reaching it");
    if (here != first) return fail("work-item {0} waits at another, at {1}");
    const Slot* ours = frame_of(item_);
    const Slot* theirs = frame_of(other);
    if (ours[here->c] != theirs[here->c])
        fail("work-item {0} reached it through another call or in another round of a loop");
    if (is_collective(purpose_of(*here))) return;
    // A wait's list is private, so only its length can be compared.
    const std::size_t compared = purpose_of(*here) == clc::Builtin::wait_group_events ? 1 : here->size;
    if (!std::equal(ours + here->a, ours + here->a + compared, theirs + here->a))
        fail("work-item {0} gave it other arguments");
}

/// Of the work-items from `first` up to `end`.
void GroupRunner::hold_meeting(const Instruction& meeting, std::size_t first, std::size_t end) {
    if (is_collective(purpose_of(meeting))) {
        std::vector<Slot*> frames;
        for (std::size_t item = first; item < end; ++item) frames.push_back(frame_of(item));
        return compute_together(meeting, frames, memory_);
    }
    if (purpose_of(meeting) == clc::Builtin::sub_group_barrier)
        return memory_.party.pass_sub_group_barrier(first);
    if (purpose_of(meeting) == clc::Builtin::barrier) return memory_.party.pass_barrier();
    if (purpose_of(meeting) == clc::Builtin::wait_group_events) return wait_for_copies(meeting);
    start_copy(meeting);
}

/// Copies at once, and guards both sides until the wait.
void GroupRunner::start_copy(const Instruction& meeting) {
    const Slot* arguments = frame_of(0) + meeting.a; // destination, source, count, [stride,] event
    const std::uint32_t size = meeting.alignment;
    const Slot event = arguments[meeting.size - 1];
    PendingCopy copy{.destination = {arguments[0], size, size, arguments[2]},
                     .source = {arguments[1], size, size, arguments[2]},
                     .event = event != 0 ? event : ++events_,
                     .location = meeting.location};
    const std::size_t object = pointers::object(arguments[0]);
    const bool gathers =
        object < executable_.objects.size() && executable_.objects[object].space == clc::AddressSpace::local;
    if (purpose_of(meeting) == clc::Builtin::async_work_group_strided_copy)
        (gathers ? copy.source : copy.destination).step = std::min(arguments[3], pointers::bias) * size;

    const Instruction access{.alignment = size, .location = meeting.location};
    memory_.party.collective = items_ > 1;
    for (std::uint64_t i = 0; i < copy.source.count; ++i) {
        std::byte element[128];
        memory_.read(access, frame_of(0), moved(copy.source.pointer, i, copy.source.step), element, size);
        memory_.write(access, frame_of(0), moved(copy.destination.pointer, i, copy.destination.step), element,
                      size);
    }
    memory_.party.collective = false;
    memory_.pending.push_back(copy);
    for (std::size_t item = 0; item < items_; ++item) frame_of(item)[meeting.out] = copy.event;
}

void GroupRunner::wait_for_copies(const Instruction& meeting) {
    Slot* frame = frame_of(0);
    for (std::int32_t i = 0; i < static_cast<std::int32_t>(frame[meeting.a]); ++i) {
        Slot event = 0;
        memory_.read({.location = meeting.location}, frame, moved(frame[meeting.a + 1], i, sizeof event),
                     &event, sizeof event);
        std::erase_if(memory_.pending, [event](const PendingCopy& copy) { return copy.event == event; });
    }
}

std::string GroupRunner::place_name(clc::Location location) const {
    const clc::Place place = range_.kernel.facts.program->sources.line_of(location);
    return fmt::format("{}:{}", place.file, place.line);
}

std::string GroupRunner::name_of(const Triple& position) const {
    if (range_.fork.dimensions == 1) return std::to_string(position[0]);
    if (range_.fork.dimensions == 2) return fmt::format("({}, {})", position[0], position[1]);
    return fmt::format("({}, {}, {})", position[0], position[1], position[2]);
}

/// Its global id.
std::string GroupRunner::item_name(std::size_t group, std::size_t item) const {
    const ForkSize& fork = range_.fork;
    const Triple group_id = position_of(group, range_.groups);
    Triple id = position_of(item, range_.size_of_group(group_id));
    for (std::size_t d = 0; d < 3; ++d) id[d] += fork.offset[d] + group_id[d] * fork.local[d];
    return name_of(id);
}

/// The library puts the kernel's name before it.
std::string GroupRunner::describe(const Fault& fault) const {
    std::string text = fmt::format("{}, work-item {}: {}", place_name(fault.location),
                                   item_name(group_, item_), fault.message);
    if (!fault.race) return text;
    const Race& race = *fault.race;
    std::string other = "work-item " + item_name(race.group, race.item);
    if (race.across_groups && range_.fork.group_items() > 1)
        other = race.group == group_ ? "another work-group"
                                     : "work-group " + name_of(position_of(race.group, range_.groups));
    else if (race.group == group_ && race.item == item_)
        other = memory_.party.collective ? "a work-item of the group" : "another work-item";
    return fmt::format("{}, which {} has {}{}", text, other, race.earlier,
                       race.across_groups ? "" : " since the last barrier");
}

} // namespace lazycl::reference
