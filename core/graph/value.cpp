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

    void move_to_end_of(std::list<Value*>* next, Value* value) {
        if (list != nullptr && next != nullptr)
            next->splice(next->end(), *list, place);
        else if (next != nullptr)
            place = next->insert(next->end(), value);
        else if (list != nullptr)
            list->erase(place);
        list = next;
    }

    const std::shared_ptr<Home> home;
    MemPtr mem;
    /// Rises only under the lock, while the value has this copy.
    std::atomic<std::size_t> loans = 0;
    std::shared_mutex readers;
    /// Where its value is in one of the home's lists.
    std::list<Value*>* list = nullptr;
    std::list<Value*>::iterator place;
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
      made_{std::make_shared<DeviceCopy>(std::move(home), std::move(mem))} {}

Value::DeviceCopy* Value::copy_on(const Home& home) const {
    if (made_ && made_->home.get() == &home) return made_.get();
    for (const CopyPtr& upload : uploads_)
        if (upload->home.get() == &home) return upload.get();
    return nullptr;
}

std::vector<Value::DeviceCopy*> Value::copies() const {
    std::vector<DeviceCopy*> all;
    if (made_) all.push_back(made_.get());
    for (const CopyPtr& upload : uploads_) all.push_back(upload.get());
    return all;
}

/// Makes it the most recently used of the list that it now belongs in.
void Value::relist(DeviceCopy& copy) {
    std::list<Value*>& list = host_ ? copy.home->spare : copy.home->sole;
    copy.move_to_end_of(owners_ != 0 ? &list : nullptr, this);
}

void Value::relist_all() {
    if (made_) relist(*made_);
    for (const CopyPtr& upload : uploads_) relist(*upload);
}

void Value::enter(State state) {
    state_ = state;
    if (made_) relist(*made_);
}

/// The caller destroys the result, outside the lock.
Value::CopyPtr Value::drop(DeviceCopy& copy) {
    copy.move_to_end_of(nullptr, this);
    if (&copy == made_.get()) {
        state_ = host_ ? State::host : State::gone;
        return std::exchange(made_, nullptr);
    }
    const auto found = std::ranges::find(uploads_, &copy, &CopyPtr::get);
    CopyPtr dropped = std::move(*found);
    uploads_.erase(found);
    return dropped;
}

void Value::add_owner() {
    if (++owners_ == 1) relist_all();
}

void Value::remove_owner() {
    if (--owners_ == 0) relist_all();
}

bool Value::is_on(const Home& home) const { return copy_on(home) != nullptr; }

bool Value::may_be_viewed() const {
    const auto is_addressable = [](const DeviceCopy* copy) {
        return copy->home->lends && copy->mem->host() != nullptr;
    };
    return (host_ || (made_ && made_->mem->size() > small_value_bytes)) &&
           std::ranges::all_of(copies(), is_addressable);
}

std::size_t Value::freeable_bytes(const Home& home) const {
    const DeviceCopy* copy = copy_on(home);
    return copy != nullptr && copy->loans == 0 ? copy->mem->size() : 0;
}

const std::byte* Value::host_bytes() const {
    if (state_ == State::lent) return made_->mem->host();
    return host_ ? host_->host() : nullptr;
}

MemPtr Value::host_input() const {
    if (state_ != State::lent) return host_;
    ++made_->loans;
    std::shared_ptr<const void> loan{nullptr, [copy = made_](const void*) { --copy->loans; }};
    return host_mem({made_->mem->host(), made_->mem->size()}, std::move(loan));
}

MemPtr Value::input_for(const Home& home) {
    DeviceCopy* copy = copy_on(home);
    if (copy == nullptr) return host_input();
    relist(*copy);
    return copy->mem;
}

MemPtr Value::take_for_update(ForestLock& lock, const Home& home) {
    // It will be uploaded afresh, and the batch has counted on this copy's room for that.
    if (DeviceCopy* uploaded = copy_on(home); uploaded != nullptr && uploaded != made_.get())
        lock.discard(drop(*uploaded));
    if (!made_ || made_->home.get() != &home || made_->loans != 0) return host_input();
    MemPtr mem = std::move(made_->mem);
    lock.discard(drop(*made_));
    return mem;
}

void Value::note_upload(ForestLock& lock, std::shared_ptr<Home> home, MemPtr mem) {
    if (!host_) {
        host_ = host_input(); // it is lent, and the loan now lasts as long as the value
        relist_all();
    }
    for (DeviceCopy* copy : copies())
        if (copy->home->closed) lock.discard(drop(*copy));
    relist(*uploads_.emplace_back(std::make_shared<DeviceCopy>(std::move(home), std::move(mem))));
}

void Value::leave_others(ForestLock& lock, const Home& home) {
    if (!host_) return;
    for (DeviceCopy* copy : copies())
        if (copy->home.get() != &home) lock.discard(drop(*copy));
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
        const Mem& mem = reading.emplace(made_).mem();
        lend = made_->home->lends && mem.host() != nullptr && mem.size() > small_value_bytes;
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
        if (state_ == State::device && made_->mem->size() > small_value_bytes && peeks_ < most_peeks) {
            if (into.size() < made_->mem->size()) ++peeks_;
            reading.emplace(made_);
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
    if (const ForestLock lock; is_on(home) && !host_) reading.emplace(made_);
    const MemPtr spilled = reading ? download(reading->mem()) : nullptr;
    reading.reset();

    std::shared_ptr<DeviceCopy> dropped;
    {
        const ForestLock lock;
        DeviceCopy* copy = copy_on(home);
        if (copy == nullptr) return false;
        if (!host_) host_ = spilled;
        dropped = drop(*copy);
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
