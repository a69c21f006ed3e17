// The race checker. It keeps one word for each grain of a buffer that is both written and touched.
//
// Accesses by several parties are harmless only if all are reads, all are atomic, or all store the same
// bytes. So a word need only say which kinds there were, and whether by one party or several: for groups over
// the whole launch, for a group's sub-groups since its last barrier, and for a sub-group's items since its
// own. That verdict doesn't depend on the order in which the accesses came.
#pragma once

#include "clc/tree/builtins.hpp"

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace lazycl::reference {

enum class Access : std::uint8_t { read = 1, write = 2, atomic = 4 };

/// A memcpy on bytes that a racing kernel may touch from another thread, which is then no race of ours.
void load_racy(std::byte* into, const std::byte* shared, std::size_t size);
void store_racy(std::byte* shared, const std::byte* from, std::size_t size);

/// Who is accessing: a group, a time that counts barriers, and an item, packed into a stamp.
class Party {
public:
    Party(std::uint64_t groups, std::uint64_t group_items);

    void enter_group(std::uint64_t group) {
        pass_barrier();
        phase_ = 0;
        stamp_ = group << group_shift_;
    }
    void enter_item(std::uint64_t item) {
        const std::uint64_t time = phase_ + (latest_ != 0 ? passed_[item / clc::sub_group_items] : 0);
        stamp_ = (stamp_ >> group_shift_ << group_shift_) | (time & time_mask()) << phase_shift_ | item;
    }
    void pass_barrier();
    /// For the sub-group of that item.
    void pass_sub_group_barrier(std::uint64_t item);
    /// While set, the group as a whole is accessing, as in an async copy.
    bool collective = false;

private:
    friend class Shadow;
    [[nodiscard]] std::uint64_t time_mask() const {
        return (std::uint64_t{1} << (group_shift_ - phase_shift_)) - 1;
    }
    [[nodiscard]] bool is_in_phase(std::uint64_t stamp) const {
        return (((stamp >> phase_shift_) - phase_) & time_mask()) <= latest_;
    }

    std::uint64_t stamp_ = 0;
    /// The time at the group's last barrier, the barriers of each sub-group since then, and the most of
    /// those.
    std::uint64_t phase_ = 0;
    std::array<std::uint64_t, clc::most_collective_items / clc::sub_group_items> passed_{};
    std::uint64_t latest_ = 0;
    unsigned phase_shift_;
    unsigned group_shift_;
};

struct Race {
    std::uint64_t offset = 0;
    /// What was done there before: "read", "written".
    const char* earlier = "";
    /// One of those who did it. It may be the racing party itself, if there were several.
    std::uint64_t group = 0;
    std::uint64_t item = 0;
    bool across_groups = false;
};

class Shadow {
public:
    /// `threaded` says, at each access, whether other threads may be here too. It is null for local memory,
    /// which one thread owns and each group gets afresh.
    Shadow(std::span<std::byte> bytes, std::uint32_t grain, const bool* threaded);
    Shadow(const Shadow&) = delete;
    Shadow& operator=(const Shadow&) = delete;
    ~Shadow();

    [[nodiscard]] std::size_t grain() const { return std::size_t{1} << grain_shift_; }
    /// A write covers whole grains. For one, this also makes the store of `stored`: comparing and storing
    /// must be one step.
    std::optional<Race> observe(const Party& party, Access access, std::uint64_t offset, std::size_t size,
                                const std::byte* stored);
    /// Gives a global buffer its first contents again, and forgets every access.
    void rewind();

private:
    using Cell = std::uint64_t;
    Cell* page(std::size_t index);
    [[nodiscard]] std::span<std::byte> bytes_of_page(std::size_t index) const;
    [[nodiscard]] std::size_t cells_of_page(std::size_t index) const;
    [[nodiscard]] Cell advance(Cell cell, const Party& party, Access access, bool differs) const;
    /// These two return the cell as it was if the access races with it, else 0.
    Cell note(Cell& cell, const Party& party, Access access) const;
    Cell store(Cell& cell, const Party& party, std::byte* at, const std::byte* stored) const;
    static Race describe(Cell cell, const Party& party, Access access, std::uint64_t offset);

    std::span<std::byte> bytes_;
    unsigned grain_shift_;
    const bool* threaded_;
    /// Made at the first touch: the cells, then for a global buffer the bytes that were there.
    std::vector<std::atomic<Cell*>> pages_;
};

} // namespace lazycl::reference
