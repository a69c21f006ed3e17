// Watching a function make its calls.
//
// The function gets stand-ins. For a blob that is a pending one of the same type and size, which can't be
// evaluated. For a number it is a VaryingNumber, which reaches a call as a token: a blob that the tape knows.
#pragma once

#include "graph/node.hpp"
#include "graph/script.hpp"

#include <unordered_map>

namespace lazycl::graph {

/// One of a recorded function's numbers.
struct Variable {
    std::uint32_t index = 0;
    /// The calls may depend on its value in a way that the script doesn't show.
    std::atomic<bool> tied = false;
};

/// All that a recorded function can learn about a blob.
struct BlobShape {
    std::size_t bytes = 0;
    Type type = Type::bytes;
    /// Why it is not reproducible, or empty.
    std::string doubt{};
    bool operator==(const BlobShape&) const = default;
};

/// While it lives, it is shown each call that its thread makes.
class Tape {
public:
    explicit Tape(EnginePtr engine);
    ~Tape();
    Tape(const Tape&) = delete;
    Tape& operator=(const Tape&) = delete;

    /// This thread's, or null.
    static Tape* current();
    /// Throws ArgumentError if there is one.
    static void refuse_reading();
    /// Says that a C++ function has been put in the forest, which may look at a number only later.
    static void note_closure();

    // The stand-ins for the function's arguments, in their order.
    Blob stand_in(const BlobShape& shape);
    VaryingNumber stand_in(const Number& number);

    [[nodiscard]] bool owns(const VaryingNumber& number) const;
    /// What stands for these numbers among a call's arguments.
    Blob token(std::span<const VaryingNumber> lanes, bool is_list);

    /// Makes a call, and notes it.
    Outputs add(Arguments arguments, Script::Make make);

    struct Taken {
        Script script;
        /// By number.
        std::vector<bool> tied;
        /// The blobs that the steps made this time, or empty handles for those that nothing uses.
        std::vector<Blob> made;
        /// Which blob each Output is.
        std::unordered_map<const Output*, Script::Source> sources;
    };
    /// Ends the recording.
    Taken take(const std::vector<Blob>& results) &&;

private:
    Script::Source source_of(const Blob& blob);
    void fix_kept_blobs();
    void tie_unless_free(const Script::Step& step, Node& node);

    EnginePtr engine_;
    Script script_;
    std::vector<std::shared_ptr<Variable>> variables_;
    std::unordered_map<const Output*, Script::Source> sources_;
    std::unordered_map<const Output*, Script::Hole> tokens_;
    /// These keep the keys of the two maps from being used again.
    std::vector<Blob> stand_ins_, made_;
    bool has_closures_ = false;
};

/// The position among its node's parameters of a step's argument. The node is a kernel, an op or a slice.
std::size_t position_of(const Script::Step& step, std::size_t argument, const Node& node);

/// `make(arguments)`, which gives one blob, in a way that this thread's tape sees.
template <class Make>
Blob taped(Arguments arguments, const Make& make) {
    Tape* tape = Tape::current();
    if (tape == nullptr) return make(arguments);
    const auto make_all = [make](Arguments given) { return Outputs{{{"out", 0, make(given)}}}; };
    return tape->add(arguments, make_all).entries[0].blob;
}

} // namespace lazycl::graph
