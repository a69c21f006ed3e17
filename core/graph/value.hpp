// Who owns an evaluated blob's memory.
#pragma once

#include <lazycl/opencl.hpp>

#include <atomic>
#include <list>

namespace lazycl::graph {

class ForestLock;
class Value;

/// A value of this size or less comes to the host whole, and stays, when any of it is read.
inline constexpr std::size_t small_value_bytes = std::size_t{1} << 20;

/// The values that one device holds, least recently used first. They keep the lists, under the lock.
struct Home {
    /// Views may point into the device's memory where the host can address it. Not under a memory limit,
    /// since that memory could then not be freed.
    bool lends = false;
    /// Nothing will run there again, so its copies are dropped when their values go elsewhere.
    std::atomic<bool> closed = false;
    /// Those of which the host has a copy of its own, and the others.
    std::list<Value*> spare{}, sole{};
};

/// An evaluated blob's bytes: on the host, on the device that made them, or both. Once the host has them, any
/// number of devices may have an upload too. They never change while anyone can see them. Device memory
/// leaves this class to be written in one place alone, `take_for_update`.
class Value : public std::enable_shared_from_this<Value> {
public:
    /// Uploads aside.
    enum class State : std::uint8_t {
        host,
        device,
        /// On a device, whose memory the host reads in place. Each view of it is a loan.
        lent,
        /// On both, in separate memory.
        downloaded,
        /// Its only copy was handed over to be updated.
        gone,
    };

    explicit Value(MemPtr host);
    /// A device's result, with `downloaded` if that has been done.
    Value(std::shared_ptr<Home> home, MemPtr mem, MemPtr downloaded);
    Value(const Value&) = delete;
    Value& operator=(const Value&) = delete;

    // These need the lock.

    /// The owners are the Outputs that have this value. It is in its homes' lists while there are any.
    void add_owner();
    void remove_owner();
    [[nodiscard]] bool has_one_owner() const { return owners_ == 1; }

    [[nodiscard]] bool is_on_a_device() const { return made_ || !uploads_.empty(); }
    [[nodiscard]] bool is_on(const Home& home) const;
    /// Its bytes are a program's, which may change them once it has dropped their blob and has evaluated the
    /// calls that read it. So no result may go on pointing into them.
    void set_borrowed(bool borrowed) { borrowed_ = borrowed; }
    [[nodiscard]] bool is_borrowed() const { return borrowed_; }
    /// Whether `on_host` copies nothing, and gives bytes that its devices can use where they are.
    [[nodiscard]] bool may_be_viewed() const;
    /// What `leave` would free: nothing while a view points into the device's copy.
    [[nodiscard]] std::size_t freeable_bytes(const Home& home) const;
    /// Null unless the host can address them now. Good while the lock is held.
    [[nodiscard]] const std::byte* host_bytes() const;

    /// The host's bytes, which must be there, as a Mem that no port takes for its own.
    [[nodiscard]] MemPtr host_input() const;
    /// An in that `home`'s port only reads: its own copy, or else `host_input`.
    MemPtr input_for(const Home& home);
    /// An in that `home`'s port writes to, for the one owner's last reader. If nobody else can see the
    /// device's copy, the value gives that up. Otherwise this is `host_input`, which a port copies first.
    MemPtr take_for_update(ForestLock& lock, const Home& home);
    [[nodiscard]] bool is_gone() const { return state_ == State::gone; }
    /// Records the copy that a port made of `host_input`. It may be the host's very bytes.
    void note_upload(ForestLock& lock, std::shared_ptr<Home> home, MemPtr mem);
    /// Drops what other devices than `home` have of it, if the host has it too.
    void leave_others(ForestLock& lock, const Home& home);

    // These take the lock.

    /// The bytes where the host can address them, downloaded at most once. Throws if they are gone.
    MemPtr on_host();
    /// Copies part of it out, without keeping a second copy of a large value. Throws if it is gone.
    void read(std::size_t offset, std::span<std::byte> into);
    /// The SHA-256 of the bytes, which is worked out once. Throws if they are gone.
    std::string digest();
    /// Frees its copy on `home`, once other threads have finished reading that. Says whether it had to be
    /// downloaded first. No batch may be running there.
    bool leave(const Home& home);

private:
    struct DeviceCopy;
    class Reading;

    using CopyPtr = std::shared_ptr<DeviceCopy>;

    [[nodiscard]] DeviceCopy* copy_on(const Home& home) const;
    [[nodiscard]] std::vector<DeviceCopy*> copies() const;
    void relist(DeviceCopy& copy);
    void relist_all();
    void enter(State state);
    CopyPtr drop(DeviceCopy& copy);

    State state_;
    /// Single elements read from the device so far.
    std::uint8_t peeks_ = 0;
    bool borrowed_ = false;
    std::uint32_t owners_ = 0;
    MemPtr host_;
    std::unique_ptr<const std::string> digest_;
    CopyPtr made_;
    /// At most one for each other home. There are none without `host_`.
    std::vector<CopyPtr> uploads_;
};
using ValuePtr = std::shared_ptr<Value>;

MemPtr download(const Mem& mem);

} // namespace lazycl::graph
