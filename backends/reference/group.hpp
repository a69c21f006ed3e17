// One thread's share of a launch: it runs work-groups, one at a time.
#pragma once

#include "launch.hpp"
#include "memory.hpp"

#include <cstdlib>
#include <list>

namespace lazycl::reference {

using Triple = std::array<std::size_t, 3>;

/// What all threads of a launch have in common.
struct Range {
    const LoadedKernel& kernel;
    /// With its local size chosen. If the kernel doesn't observe its group, each item is a group.
    ForkSize fork;
    Triple groups{};
    /// The pool, with the arguments in it, and the fixed registers.
    std::vector<Slot> first_frame;
    /// Local regions have a size and no bytes yet.
    std::vector<Region> regions;

    [[nodiscard]] std::size_t group_count() const { return groups[0] * groups[1] * groups[2]; }
    /// Less than `fork.local` at the end of a launch which that doesn't divide.
    [[nodiscard]] Triple size_of_group(const Triple& group_id) const;
    /// What one thread allocates for frames.
    [[nodiscard]] std::size_t frame_bytes() const;
};

/// Lets a launch act while a long kernel is under way.
class Supervisor {
public:
    /// Called every few thousand instructions. False abandons the group.
    virtual bool tick(std::size_t group) = 0;

protected:
    ~Supervisor() = default;
};

struct GroupFault {
    std::string message;
    bool is_race = false;
};

class GroupRunner {
public:
    GroupRunner(const Range& range, Supervisor& supervisor);

    /// After a fault, or once a group was abandoned, the runner is of no more use.
    std::optional<GroupFault> run(std::size_t group);

private:
    struct Free {
        void operator()(void* memory) const { std::free(memory); }
    };

    void begin_group(std::size_t group);
    bool run_items();
    bool run_sub_group(std::size_t first, const Instruction* from, const Instruction* meeting);
    const Instruction* begin_item(Slot* frame);
    bool resume(const Instruction* next, Slot* frame);
    void require_same_meeting(std::size_t other, const Instruction* first, const Instruction* here);
    void hold_meeting(const Instruction& meeting, std::size_t first, std::size_t end);
    void start_copy(const Instruction& meeting);
    void wait_for_copies(const Instruction& meeting);
    [[nodiscard]] Slot* frame_of(std::size_t item) const;
    [[nodiscard]] std::string place_name(clc::Location location) const;
    [[nodiscard]] std::string name_of(const Triple& position) const;
    [[nodiscard]] std::string item_name(std::size_t group, std::size_t item) const;
    [[nodiscard]] std::string describe(const Fault& fault) const;

    const Range& range_;
    const Executable& executable_ = range_.kernel.executable;
    Supervisor& supervisor_;
    /// Of the group at hand.
    std::size_t items_ = range_.fork.group_items();
    Triple local_size_ = range_.fork.local;
    Memory memory_;
    /// One for each item if items wait for each other, else one for all in turn.
    std::unique_ptr<Slot, Free> frames_;
    std::size_t frame_stride_ = 0;
    std::vector<Slot> local_memory_;
    std::list<Shadow> local_shadows_;

    std::size_t group_ = 0;
    Triple group_id_{};
    std::size_t item_ = 0;
    Triple local_id_{};
    Slot events_ = 0;
    unsigned until_tick_;
};

} // namespace lazycl::reference
