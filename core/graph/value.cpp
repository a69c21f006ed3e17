#include "graph/value.hpp"

#include "base/sha256.hpp"
#include "graph/node.hpp"

#include <lazycl/error.hpp>

#include <algorithm>
#include <shared_mutex>

namespace lazycl::graph {
namespace {

/// A loop over a large blob's elements should not pay for a transfer each.
constexpr std::uint8_t most_peeks = 8;
/// Copying this much is quicker than taking a hold on the memory.
constexpr std::size_t most_bytes_under_lock = 256;

} // namespace

struct Value::DeviceCopy {
    DeviceCopy(std::shared_ptr<Home> its_home, MemPtr its_mem)
        : home{std::move(its_home)}, mem{std::move(its_mem)} {}

    const std::shared_ptr<Home> home;
    MemPtr mem;
    /// Rises only under the lock, while the value has this copy.
    std::atomic<std::size_t> loans = 0;
    std::shared_mutex readers;
};

/// Lets a thread copy from a device without the lock. It is made under the lock, and never waits: `leave`
/// shuts readers out only of a copy that the value has dropped.
class Value::Reading {
public:
    explicit Reading(std::shared_ptr<DeviceCopy> copy) : copy_{std::move(copy)}, reader_{copy_->readers} {}
    [[nodiscard]] const Mem& mem() const { return *copy_->mem; }

private:
    std::shared_ptr<DeviceCopy> copy_;
    std::shared_lock<std::shared_mutex> reader_;
};

Value::Value(MemPtr host) : state_{State::host}, host_{std::move(host)} {}

Value::Value(std::shared_ptr<Home> home, MemPtr mem, MemPtr downloaded)
    : state_{downloaded ? State::downloaded : State::device}, host_{std::move(downloaded)},
      copy_{std::make_shared<DeviceCopy>(std::move(home), std::move(mem))} {}

/// Also makes it the most recently used of the list that it now belongs in.
void Value::enter(State state) {
    state_ = state;
    std::list<Value*>* list = nullptr;
    if (copy_ && owners_ != 0) list = host_ ? &copy_->home->spare : &copy_->home->sole;
    if (list_ != nullptr && list != nullptr)
        list->splice(list->end(), *list_, place_);
    else if (list != nullptr)
        place_ = list->insert(list->end(), this);
    else if (list_ != nullptr)
        list_->erase(place_);
    list_ = list;
}

/// The caller destroys the result, outside the lock.
std::shared_ptr<Value::DeviceCopy> Value::drop_copy() {
    auto dropped = std::exchange(copy_, nullptr);
    enter(host_ ? State::host : State::gone);
    return dropped;
}

void Value::add_owner() {
    if (++owners_ == 1) enter(state_);
}

void Value::remove_owner() {
    if (--owners_ == 0) enter(state_);
}

bool Value::is_on(const Home& home) const { return copy_ && copy_->home.get() == &home; }

bool Value::is_on_loan() const { return copy_ && copy_->loans != 0; }

std::size_t Value::freeable_bytes() const { return copy_ && !is_on_loan() ? copy_->mem->size() : 0; }

const std::byte* Value::host_bytes() const {
    if (state_ == State::lent) return copy_->mem->host();
    return host_ ? host_->host() : nullptr;
}

MemPtr Value::host_input() const {
    if (state_ != State::lent) return host_;
    ++copy_->loans;
    std::shared_ptr<const void> loan{nullptr, [copy = copy_](const void*) { --copy->loans; }};
    return host_mem({copy_->mem->host(), copy_->mem->size()}, std::move(loan));
}

MemPtr Value::input_for(const Home& home) {
    if (!is_on(home)) return host_input();
    enter(state_);
    return copy_->mem;
}

MemPtr Value::take_for_update(ForestLock& lock, const Home& home) {
    if (!is_on(home) || state_ == State::uploaded || is_on_loan()) return host_input();
    MemPtr mem = std::move(copy_->mem);
    lock.discard(drop_copy());
    return mem;
}

void Value::note_upload(ForestLock& lock, std::shared_ptr<Home> home, MemPtr mem) {
    host_ = host_input(); // if it was lent, the loan now lasts as long as the value
    if (copy_) lock.discard(drop_copy());
    copy_ = std::make_shared<DeviceCopy>(std::move(home), std::move(mem));
    enter(State::uploaded);
}

MemPtr Value::on_host() {
    std::optional<Reading> reading;
    bool lend = false;
    {
        const ForestLock lock;
        if (state_ == State::gone)
            throw EvaluationError{
                "this value is gone: it was given to consume(), and that evaluation failed"};
        if (state_ != State::device) return host_input();
        const Mem& mem = reading.emplace(copy_).mem();
        lend = copy_->home->lends && mem.host() != nullptr && mem.size() > small_value_bytes;
    }
    if (lend) reading->mem().read(0, {}); // lets a lost device say so
    const MemPtr downloaded = lend ? nullptr : download(reading->mem());
    reading.reset();

    // Another thread may have brought it to the host meanwhile.
    const ForestLock lock;
    if (state_ == State::device) {
        host_ = downloaded;
        enter(lend ? State::lent : State::downloaded);
    }
    return host_input();
}

void Value::read(std::size_t offset, std::span<std::byte> into) {
    std::optional<Reading> reading;
    {
        const ForestLock lock;
        if (const std::byte* bytes = host_bytes(); bytes != nullptr && into.size() <= most_bytes_under_lock) {
            std::copy_n(bytes + offset, into.size(), into.begin());
            return;
        }
        if (state_ == State::device && copy_->mem->size() > small_value_bytes && peeks_ < most_peeks) {
            if (into.size() < copy_->mem->size()) ++peeks_;
            reading.emplace(copy_);
        }
    }
    if (reading) return reading->mem().read(offset, into);
    const MemPtr host = on_host();
    std::copy_n(host->host() + offset, into.size(), into.begin());
}

std::string Value::digest() {
    if (const ForestLock lock; digest_) return *digest_;
    const MemPtr host = on_host();
    std::string digest = base::sha256({reinterpret_cast<const char*>(host->host()), host->size()});
    const ForestLock lock;
    digest_ = std::make_unique<const std::string>(digest);
    return digest;
}

bool Value::leave(const Home& home) {
    std::optional<Reading> reading;
    if (const ForestLock lock; is_on(home) && !host_) reading.emplace(copy_);
    const MemPtr spilled = reading ? download(reading->mem()) : nullptr;
    reading.reset();

    std::shared_ptr<DeviceCopy> dropped;
    {
        const ForestLock lock;
        if (!is_on(home)) return false;
        if (!host_) host_ = spilled;
        dropped = drop_copy();
    }
    std::unique_lock{dropped->readers}.unlock(); // waits for them
    if (dropped->loans == 0) dropped->mem = nullptr;
    return spilled != nullptr;
}

MemPtr download(const Mem& mem) {
    auto copy = host_buffer(mem.size());
    mem.read(0, copy.bytes);
    return std::move(copy.mem);
}

} // namespace lazycl::graph
