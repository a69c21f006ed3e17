// The forest. One lock guards all of it, for every Runtime, since a call may take another Runtime's blobs.
// It is held for bookkeeping alone: never around user code, a driver, or the destruction of a Blob or a Mem.
#pragma once

#include "graph/doubt.hpp"
#include "graph/value.hpp"

#include <lazycl/blob.hpp>

#include <atomic>
#include <mutex>

namespace lazycl::graph {

struct KernelSource;
struct Op;
struct HostWork;
struct Script;
struct Node;

/// What a node needs of the runtime, which it keeps alive.
class Engine {
public:
    virtual ~Engine() = default;
    /// With `reading`, the blob is about to be read, so a small one may come to the host within the same
    /// wait.
    virtual void evaluate(const Blob& blob, bool reading) = 0;

    // Under the lock.
    std::uint64_t pending_nodes = 0;
    std::uint64_t pending_bytes = 0;
};
using EnginePtr = std::shared_ptr<Engine>;

/// What a Blob points to.
struct Output {
    Node* node = nullptr;
    ValuePtr value;
    /// Null if it is `reproducible`.
    Doubt doubt;
    std::size_t bytes = 0;
    /// Blobs and operands that point here. It leaves and reaches 0 only under the lock.
    std::atomic<std::uint32_t> holders{0};
    /// The operands among them.
    std::uint32_t readers = 0;
    /// See sharing.hpp.
    Node* first_reader = nullptr;
    std::uint32_t tabled_readers = 0;
    /// Scratch for whoever holds the lock.
    std::uint32_t number = 0;
    Type type = Type::bytes;
    /// Whether `type` and `bytes`, and whether `reproducible`, are known yet.
    bool sized = false;
    bool judged = false;
    bool reproducible = true;
    /// Its kernel certainly stores all of it, so it needs no starting contents.
    bool overwritten = false;

    /// Makes it not reproducible, unless `cause` is null. The first cause stays.
    void add_doubt(const Doubt& cause) {
        if (!doubt) doubt = cause;
        reproducible = !doubt;
    }
};

/// One argument: a blob, or else a number or a size in bytes.
struct Operand {
    /// With a source, `word` holds these flags above the type that `as` gave, plus one.
    static constexpr std::uint64_t consumed = 1U << 8;
    /// An output parameter that is only loaded from, and so has no Output of its own.
    static constexpr std::uint64_t passes_through = 1U << 9;

    Output* source = nullptr;
    std::uint64_t word = 0;

    [[nodiscard]] std::optional<Type> reinterpreted() const {
        if ((word & 0xff) == 0) return std::nullopt;
        return static_cast<Type>((word & 0xff) - 1);
    }
    [[nodiscard]] Type type() const { return reinterpreted().value_or(source->type); }
    [[nodiscard]] bool has(std::uint64_t flag) const { return source != nullptr && (word & flag) != 0; }
    bool operator==(const Operand&) const = default;
};

/// A call. Its outputs and operands follow it in the same allocation.
struct Node {
    enum class Kind : std::uint8_t { leaf, kernel, op, slice, concat, host, attempt, frame };
    enum class State : std::uint8_t { draft, pending, running, done };
    enum class Sharing : std::uint8_t { none, first_reader, tabled };

    EnginePtr engine;
    std::shared_ptr<const void> code;
    ForkSize fork;
    Node* next_dead = nullptr;
    std::uint32_t output_count = 0;
    std::uint32_t operand_count = 0;
    /// Outputs that have holders, plus evaluations that have it on their list.
    std::uint32_t pins = 0;
    /// The longest path of calls beneath it that were pending when it was made.
    std::uint32_t height = 0;
    /// Scratch for whoever holds the lock.
    std::uint32_t number = 0;
    Kind kind = Kind::leaf;
    State state = State::draft;
    Sharing sharing = Sharing::none;
    /// Every check has been made. Some wait for a host language's result or a by-value blob.
    bool settled : 1 = false;
    /// A frame whose calls have been made one by one. See frame.hpp.
    bool opened : 1 = false;

    [[nodiscard]] std::span<Output> outputs() { return {reinterpret_cast<Output*>(this + 1), output_count}; }
    [[nodiscard]] std::span<Operand> operands() {
        return {reinterpret_cast<Operand*>(outputs().data() + output_count), operand_count};
    }
    [[nodiscard]] const KernelSource& kernel() const { return *static_cast<const KernelSource*>(code.get()); }
    [[nodiscard]] const Op& op() const { return *static_cast<const Op*>(code.get()); }
    [[nodiscard]] const HostWork& host() const { return *static_cast<const HostWork*>(code.get()); }
    [[nodiscard]] const Script& script() const { return *static_cast<const Script*>(code.get()); }
    /// Someone holds an output that has no value.
    [[nodiscard]] bool wanted();
};

struct DeleteNode {
    void operator()(Node* node) const noexcept;
};
/// A node that is not in the forest yet. Its operands hold nothing: the caller's Blobs keep them alive.
using Draft = std::unique_ptr<Node, DeleteNode>;
Draft make_draft(EnginePtr engine, Node::Kind kind, std::size_t outputs, std::size_t operands);

/// The lock, and the changes that need it. What they free is destroyed once it is released, without
/// recursion.
class ForestLock {
public:
    ForestLock();
    ~ForestLock();
    ForestLock(const ForestLock&) = delete;
    ForestLock& operator=(const ForestLock&) = delete;

    /// Until some running node has finished or is pending again.
    void wait();
    static void wake_waiters();

    /// Makes a draft pending.
    Node& adopt(Draft draft);
    /// Marks a node done and lets go of its inputs.
    void finish(Node& node);
    /// Gives a pending node that isn't shared other operands, as many as before.
    void rewire(Node& node, std::span<const Operand> operands);
    void set_value(Output& output, ValuePtr value);
    void drop(Output& output);
    void unpin(Node& node);
    void discard(std::shared_ptr<const void> object) { discarded_.push_back(std::move(object)); }

private:
    void let_go_of_inputs(Node& node);

    std::unique_lock<std::mutex> lock_;
    Node* dying_ = nullptr;
    std::vector<std::shared_ptr<const void>> discarded_;
};

/// The way between Blobs and the forest.
struct Handles {
    /// Under the lock, unless the output is known to have a holder.
    static Blob blob(Output& output, std::optional<Type> type = {});
    static Blob blob(const Operand& operand) { return blob(*operand.source, operand.reinterpreted()); }
    /// These throw ArgumentError for an empty handle.
    static Output& output(const Blob& blob);
    static Operand operand(const Blob& blob);
};

/// An evaluated blob of host bytes.
Blob leaf(EnginePtr engine, Type type, MemPtr mem);
/// The same, for a copy of `bytes`.
Blob leaf(EnginePtr engine, Type type, std::span<const std::byte> bytes);

/// For a new blob from `Runtime::borrow` whose bytes are the library's own, so that results may point into
/// them.
Blob as_own(Blob borrowed);

/// Gives `output` the value, type and size of `from`, which is evaluated.
void take_value(ForestLock& lock, Output& output, const Blob& from);

} // namespace lazycl::graph
