#include "races.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <memory>
#include <thread>

namespace lazycl::reference {
namespace {

constexpr std::size_t page_bytes = 4096;

// A cell, from its lowest bit: the kinds of access over the launch, those in the current phase, those since
// the sub-group's last barrier, four flags, and the stamp of the first party since then.
constexpr std::uint64_t varied = 8; // a kind: stores of different bytes
constexpr std::uint64_t kinds = 15;
constexpr unsigned phase_kinds_shift = 4;
constexpr unsigned recent_kinds_shift = 8;
constexpr std::uint64_t several_groups = 1 << 12;
constexpr std::uint64_t several_sub_groups = 1 << 13;
constexpr std::uint64_t several_items = 1 << 14;
constexpr std::uint64_t locked = 1 << 15;
constexpr unsigned stamp_shift = 16;

constexpr auto kind_of(Access access) { return static_cast<std::uint64_t>(access); }

constexpr std::uint64_t with_kind(std::uint64_t before, Access access, bool differs) {
    return before | kind_of(access) | (differs && (before & kind_of(Access::write)) != 0 ? varied : 0);
}
constexpr bool mixed(std::uint64_t set) { return (set & (set - 1)) != 0; }

/// Calls `move(at, Word{})` for aligned words that cover `size` bytes at `shared`.
template <class Move>
void by_words(const std::byte* shared, std::size_t size, Move move) {
    const std::size_t bits = reinterpret_cast<std::uintptr_t>(shared) | size;
    const auto each = [&](auto word) {
        for (std::size_t at = 0; at < size; at += sizeof word) move(at, word);
    };
    if (bits % 8 == 0) return each(std::uint64_t{});
    if (bits % 4 == 0) return each(std::uint32_t{});
    each(std::uint8_t{});
}

} // namespace

void load_racy(std::byte* into, const std::byte* shared, std::size_t size) {
    by_words(shared, size, [=]<class Word>(std::size_t at, Word word) {
        word = __atomic_load_n(reinterpret_cast<const Word*>(shared + at), __ATOMIC_RELAXED);
        std::memcpy(into + at, &word, sizeof word);
    });
}

void store_racy(std::byte* shared, const std::byte* from, std::size_t size) {
    by_words(shared, size, [=]<class Word>(std::size_t at, Word word) {
        std::memcpy(&word, from + at, sizeof word);
        __atomic_store_n(reinterpret_cast<Word*>(shared + at), word, __ATOMIC_RELAXED);
    });
}

// The time gets the bits that are left. For it to wrap, items times barriers must pass 2^46.
Party::Party(std::uint64_t groups, std::uint64_t group_items)
    : phase_shift_(std::bit_width(group_items - 1)),
      group_shift_(std::max<int>(phase_shift_, int{64 - stamp_shift} - int(std::bit_width(groups - 1)))) {}

void Party::pass_barrier() {
    phase_ += latest_ + 1;
    if (latest_ != 0) passed_ = {};
    latest_ = 0;
}

void Party::pass_sub_group_barrier(std::uint64_t item) {
    latest_ = std::max(latest_, ++passed_[item / clc::sub_group_items]);
}

Shadow::Shadow(std::span<std::byte> bytes, std::uint32_t grain, const bool* threaded)
    : bytes_(bytes), grain_shift_(std::countr_zero(grain)), threaded_(threaded),
      pages_((bytes.size() + page_bytes - 1) / page_bytes) {}

Shadow::~Shadow() {
    for (auto& page : pages_) delete[] page.load();
}

std::span<std::byte> Shadow::bytes_of_page(std::size_t index) const {
    return bytes_.subspan(index * page_bytes, std::min(page_bytes, bytes_.size() - index * page_bytes));
}

std::size_t Shadow::cells_of_page(std::size_t index) const {
    return ((bytes_of_page(index).size() - 1) >> grain_shift_) + 1;
}

Shadow::Cell* Shadow::page(std::size_t index) {
    Cell* present = pages_[index].load(std::memory_order_acquire);
    if (present != nullptr) return present;
    const auto saved = threaded_ != nullptr ? bytes_of_page(index) : std::span<std::byte>{};
    const std::size_t cells = cells_of_page(index);
    auto fresh = std::make_unique<Cell[]>(cells + (saved.size() + 7) / 8);
    // Nobody stores to a page before it is published, so the copy that wins holds the first contents.
    load_racy(reinterpret_cast<std::byte*>(fresh.get() + cells), saved.data(), saved.size());
    return pages_[index].compare_exchange_strong(present, fresh.get()) ? fresh.release() : present;
}

void Shadow::rewind() {
    for (std::size_t index = 0; index < pages_.size(); ++index) {
        const std::unique_ptr<Cell[]> page(pages_[index].exchange(nullptr));
        const auto bytes = bytes_of_page(index);
        if (page) std::memcpy(bytes.data(), page.get() + cells_of_page(index), bytes.size());
    }
}

/// The cell after an access, or 0 for a race.
inline Shadow::Cell Shadow::advance(Cell cell, const Party& party, Access access, bool differs) const {
    const std::uint64_t apart = (cell >> stamp_shift) ^ party.stamp_;
    const bool other_group = apart >> party.group_shift_ != 0;
    const Cell opening =
        party.stamp_ << stamp_shift |
        (party.collective ? 0 : kind_of(access) << phase_kinds_shift | kind_of(access) << recent_kinds_shift);
    if (cell == 0 || (other_group && threaded_ == nullptr)) return opening | kind_of(access);

    const std::uint64_t ever = with_kind(cell & kinds, access, differs);
    if (other_group || (cell & several_groups) != 0) return mixed(ever) ? 0 : cell | several_groups;

    const std::uint64_t before = cell >> phase_kinds_shift & kinds;
    if (before == 0 || !party.is_in_phase(cell >> stamp_shift)) return opening | ever;
    const std::uint64_t now = with_kind(before, access, differs);
    const std::uint64_t so_far = ever | now << phase_kinds_shift;
    const std::uint64_t items_apart = apart & ((std::uint64_t{1} << party.phase_shift_) - 1);
    // A copy is over once it was waited for, so it leaves no mark on the phase.
    if (party.collective) return mixed(now) ? 0 : cell | ever;
    if (items_apart >= clc::sub_group_items || (cell & several_sub_groups) != 0)
        return mixed(now) ? 0 : cell | so_far | several_sub_groups;

    if (apart != items_apart) return opening | so_far;
    const std::uint64_t recent = with_kind(cell >> recent_kinds_shift & kinds, access, differs);
    const bool several = apart != 0 || (cell & several_items) != 0;
    if (several && mixed(recent)) return 0;
    return cell | so_far | recent << recent_kinds_shift | (several ? several_items : 0);
}

inline Shadow::Cell Shadow::note(Cell& cell, const Party& party, Access access) const {
    const std::atomic_ref shared(cell);
    for (;; std::this_thread::yield()) {
        Cell before = shared.load(std::memory_order_relaxed) & ~locked;
        const Cell after = advance(before, party, access, false);
        if (after == 0) return before;
        if (after == before) return 0;
        if (threaded_ == nullptr || !*threaded_) {
            cell = after;
            return 0;
        }
        if (shared.compare_exchange_strong(before, after, std::memory_order_relaxed)) return 0;
    }
}

inline Shadow::Cell Shadow::store(Cell& cell, const Party& party, std::byte* at,
                                  const std::byte* stored) const {
    const std::atomic_ref shared(cell);
    Cell before = shared.load(std::memory_order_relaxed) & ~locked;
    if (threaded_ != nullptr && *threaded_) {
        while (!shared.compare_exchange_strong(before, before | locked, std::memory_order_acquire)) {
            if ((before & locked) != 0) std::this_thread::yield();
            before &= ~locked;
        }
    }
    bool differs = false;
    by_words(at, grain(), [&]<class Word>(std::size_t offset, Word word) {
        auto* const place = reinterpret_cast<Word*>(at + offset);
        std::memcpy(&word, stored + offset, sizeof word);
        differs |= __atomic_load_n(place, __ATOMIC_RELAXED) != word;
        __atomic_store_n(place, word, __ATOMIC_RELAXED);
    });
    const Cell after = advance(before, party, Access::write, differs);
    shared.store(after != 0 ? after : before, std::memory_order_release);
    return after != 0 ? 0 : before;
}

Race Shadow::describe(Cell cell, const Party& party, Access access, std::uint64_t offset) {
    const std::uint64_t stamp = cell >> stamp_shift;
    Race race{.offset = offset, .group = stamp >> party.group_shift_};
    race.item = stamp & ((std::uint64_t{1} << party.phase_shift_) - 1);
    race.across_groups = (cell & several_groups) != 0 || race.group != party.stamp_ >> party.group_shift_;
    const std::uint64_t earlier = race.across_groups ? cell : cell >> phase_kinds_shift;
    if ((earlier & kind_of(Access::write)) != 0)
        race.earlier = "written";
    else if ((earlier & kind_of(Access::atomic)) != 0 && access != Access::atomic)
        race.earlier = "updated atomically";
    else
        race.earlier = "read";
    return race;
}

std::optional<Race> Shadow::observe(const Party& party, Access access, std::uint64_t offset, std::size_t size,
                                    const std::byte* stored) {
    for (std::uint64_t at = offset & ~(grain() - 1); at < offset + size; at += grain()) {
        Cell& cell = page(at / page_bytes)[at % page_bytes >> grain_shift_];
        const Cell clash = access == Access::write ? store(cell, party, &bytes_[at], stored + (at - offset))
                                                   : note(cell, party, access);
        if (clash != 0) return describe(clash, party, access, std::max(at, offset));
    }
    return std::nullopt;
}

} // namespace lazycl::reference
