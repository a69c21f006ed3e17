// Choosing a recording for a call of a recorded function, and making one where none suits.
#include "graph/frame.hpp"
#include "runtime/recording.hpp"

#include <lazycl/record.hpp>

#include <algorithm>
#include <cstring>
#include <list>

namespace lazycl {
namespace runtime {
namespace {

/// Of one function. The least recently used goes first.
constexpr std::size_t most_recordings = 64;

/// Unlike `==`, it tells 0 from -0, and knows a NaN again.
bool same_bits(const Number& a, const Number& b) {
    const auto same = []<class T>(const T& x, const auto& y) {
        using Bytes = std::array<std::byte, sizeof(T)>;
        if constexpr (std::is_same_v<decltype(x), decltype(y)>)
            return std::bit_cast<Bytes>(x) == std::bit_cast<Bytes>(y);
        else
            return false;
    };
    return std::visit(same, a.value, b.value);
}

} // namespace

/// The arguments of one call.
struct Given {
    explicit Given(Recorder::Inputs inputs)
        : key(std::move(inputs.key)), blobs(std::move(inputs.blobs)), consumed(blobs.size()) {
        for (const std::size_t index : inputs.consumed) consumed.at(index) = true;
        shapes.reserve(blobs.size());
        for (const Blob& blob : blobs)
            shapes.push_back({blob.size_bytes(), blob.type(), blob.why_not_reproducible()});
        numbers.reserve(inputs.numbers.size());
        for (const VaryingNumber& number : inputs.numbers) numbers.push_back(number.get());
    }

    std::string key;
    std::vector<Blob> blobs;
    std::vector<bool> consumed;
    std::vector<graph::BlobShape> shapes;
    std::vector<Number> numbers;
};

/// A recording, and the arguments for which the function would make the same calls.
struct Take {
    [[nodiscard]] bool matches(const Given& given) const {
        if (key != given.key || shapes != given.shapes || numbers.size() != given.numbers.size())
            return false;
        for (std::size_t i = 0; i < numbers.size(); ++i)
            if (tied[i] && !same_bits(numbers[i], given.numbers[i])) return false;
        return true;
    }

    /// The script's `outputs`.
    [[nodiscard]] std::vector<Blob> replay(const Given& given) {
        if (!recording->frame)
            return recording->play(given.blobs, given.consumed,
                                   std::vector<VaryingNumber>{given.numbers.begin(), given.numbers.end()});
        std::vector<graph::Operand> inputs(given.blobs.size());
        for (const std::uint32_t i : used_arguments) {
            inputs[i] = graph::Handles::operand(given.blobs[i]);
            if (given.consumed[i] || recording->consumes[i]) inputs[i].word |= graph::Operand::consumed;
        }
        {
            const graph::ForestLock lock;
            std::erase_if(pending_constants,
                          [](const graph::Output* output) { return output->value != nullptr; });
            for (graph::Output* output : pending_constants) inputs.push_back({output});
        }
        return graph::call_frame(recording->engine, recording, recording->output_shapes, inputs,
                                 given.numbers);
    }

    std::string key;
    std::vector<graph::BlobShape> shapes;
    std::vector<Number> numbers;
    std::vector<bool> tied;
    std::shared_ptr<const Recording> recording;
    std::shared_ptr<const void> rest;
    std::vector<std::uint32_t> used_arguments{};
    /// Under the forest's lock.
    std::vector<graph::Output*> pending_constants{};
};
using TakePtr = std::shared_ptr<Take>;

namespace {

TakePtr make_take(const graph::EnginePtr& engine, const Given& given, const Recorder::Run& run) {
    graph::Tape tape{engine};
    std::vector<Blob> blobs;
    std::vector<VaryingNumber> numbers;
    for (const auto& shape : given.shapes) blobs.push_back(tape.stand_in(shape));
    for (const auto& number : given.numbers) numbers.push_back(tape.stand_in(number));
    Recorder::Results results = run(std::move(blobs), std::move(numbers));
    auto taken = std::move(tape).take(results.blobs);
    auto take = std::make_shared<Take>(
        Take{given.key, given.shapes, given.numbers, taken.tied, nullptr, std::move(results.rest)});
    take->recording = std::make_shared<const Recording>(engine, std::move(taken));

    for (const auto& input : take->recording->inputs)
        if (input.from == graph::Script::From::argument) take->used_arguments.push_back(input.index);
    for (const Blob& constant : take->recording->constants)
        if (constant) take->pending_constants.push_back(&graph::Handles::output(constant));
    return take;
}

/// For numbers with which the calls have another outline, or are refused. It doesn't run the function.
TakePtr take_again(const graph::EnginePtr& engine, const Given& given, const Take& old) {
    return make_take(engine, given, [&](const auto& blobs, const auto& numbers) {
        for (std::size_t i = 0; i < numbers.size(); ++i)
            if (old.tied[i]) (void)numbers[i].get();
        const auto made = old.recording->play(blobs, std::vector<bool>(blobs.size()), numbers);
        return Recorder::Results{old.recording->results_for(blobs, made), old.rest};
    });
}

} // namespace

class Recordings {
public:
    explicit Recordings(graph::EnginePtr engine) : engine_(std::move(engine)) {}

    TakePtr take_for(const Given& given, const Recorder::Run& run) {
        TakePtr similar;
        {
            const std::lock_guard lock{mutex_};
            for (auto take = takes_.begin(); take != takes_.end(); ++take) {
                if (!(*take)->matches(given)) continue;
                similar = *take;
                if (!similar->recording->suits(given.numbers)) continue;
                takes_.splice(takes_.begin(), takes_, take);
                return similar;
            }
        }
        TakePtr made = similar ? take_again(engine_, given, *similar) : make_take(engine_, given, run);
        std::list<TakePtr> dropped; // destroyed outside the lock, since that may run a user's code
        const std::lock_guard lock{mutex_};
        takes_.push_front(made);
        if (takes_.size() > most_recordings) dropped.splice(dropped.end(), takes_, std::prev(takes_.end()));
        return made;
    }

private:
    const graph::EnginePtr engine_;
    std::mutex mutex_;
    /// Most recently used first.
    std::list<TakePtr> takes_;
};

} // namespace runtime

Recorder::Recorder(const Runtime& runtime)
    : recordings_(std::make_shared<runtime::Recordings>(runtime.engine_)) {}

Recorder::Results Recorder::call(Inputs inputs, const Run& run) const {
    if (graph::Tape::current() != nullptr) return run(std::move(inputs.blobs), std::move(inputs.numbers));
    const runtime::Given given{std::move(inputs)};
    const runtime::TakePtr take = recordings_->take_for(given, run);
    return {take->recording->results_for(given.blobs, take->replay(given)), take->rest};
}

} // namespace lazycl
