#include "graph/tape.hpp"

#include "graph/calls.hpp"
#include "graph/op.hpp"
#include "graph/sharing.hpp"

#include <lazycl/error.hpp>

#include <algorithm>

namespace lazycl::graph {
namespace {

thread_local Tape* current_tape = nullptr;

/// Hides the tape from a call that it is making itself.
struct TapePause {
    TapePause() = default;
    TapePause(const TapePause&) = delete;
    TapePause& operator=(const TapePause&) = delete;
    ~TapePause() { current_tape = paused; }

    Tape* paused = std::exchange(current_tape, nullptr);
};

Blob unreadable(const EnginePtr& engine, const BlobShape& shape) {
    const auto refuse = [](const std::vector<Blob>&) -> HostResult {
        throw ArgumentError{"this blob depends on an argument of a recorded function, but isn't among its "
                            "results, or was made on another thread. So it has no value.\n"
                            "Return it from the function."};
    };
    Blob blob = call_host(engine, {.run = refuse}, {}, KnownResult{shape.type, shape.bytes});
    const ForestLock lock;
    if (!shape.doubt.empty()) Handles::output(blob).add_doubt(doubt_that(shape.doubt));
    return blob;
}

/// Whether any number may be given there without a change to the plan.
bool is_free(const Node& node, std::size_t position) {
    if (node.kind == Node::Kind::slice) return slice_parameters.at(position).name == "first";
    if (node.kind == Node::Kind::op) return node.op().parameters[position].kind == OpParameter::Kind::value;
    const clc::Parameter& parameter = node.kernel().kernel->parameters[position];
    return parameter.kind == clc::Parameter::Kind::value && !parameter.is_sampler;
}

/// Removes the steps that the outputs don't need, and lets go of the blobs that nothing uses.
void prune(Script& script, std::vector<Blob>& made) {
    std::vector<bool> needed(made.size()), constants(script.constants.size());
    const auto need = [&](const Script::Source& source) {
        if (source.from == Script::From::step) needed[source.index] = true;
        if (source.from == Script::From::constant) constants[source.index] = true;
    };
    std::ranges::for_each(script.results, need);
    for (auto step = script.steps.rbegin(); step != script.steps.rend(); ++step) {
        for (std::uint32_t& output : step->outputs)
            if (output != Script::none && !needed[output]) made[std::exchange(output, Script::none)] = {};
        if (std::ranges::all_of(step->outputs, [](auto output) { return output == Script::none; }))
            step->make = nullptr;
        else
            for (const auto& hole : step->holes) need(hole.blob);
    }
    std::erase_if(script.steps, [](const Script::Step& step) { return !step.make; });
    for (std::size_t i = 0; i < constants.size(); ++i)
        if (!constants[i]) script.constants[i] = {};
}

} // namespace

Tape::Tape(EnginePtr engine) : engine_(std::move(engine)) { current_tape = this; }
Tape::~Tape() { current_tape = nullptr; }
Tape* Tape::current() { return current_tape; }

void Tape::refuse_reading() {
    if (current_tape != nullptr)
        throw ArgumentError{"a recorded function can't read or evaluate a blob, since later frames don't run "
                            "the function.\nReturn the blob, and read it outside."};
}

void Tape::note_closure() {
    if (current_tape != nullptr) current_tape->has_closures_ = true;
}

Blob Tape::stand_in(const BlobShape& shape) {
    const Blob& blob = stand_ins_.emplace_back(unreadable(engine_, shape));
    sources_[&Handles::output(blob)] = {Script::From::argument,
                                        static_cast<std::uint32_t>(script_.blob_count++)};
    return blob;
}

VaryingNumber Tape::stand_in(const Number& number) {
    VaryingNumber varying{number};
    varying.variable_ = variables_.emplace_back(std::make_shared<Variable>());
    varying.variable_->index = static_cast<std::uint32_t>(script_.number_count++);
    return varying;
}

bool Tape::owns(const VaryingNumber& number) const {
    const auto& variable = number.variable_;
    return variable && variable->index < variables_.size() && variables_[variable->index] == variable;
}

Blob Tape::token(std::span<const VaryingNumber> lanes, bool is_list) {
    const Blob& token = stand_ins_.emplace_back(unreadable(engine_, {}));
    Script::Hole& hole = tokens_[&Handles::output(token)];
    hole.is_list = is_list;
    for (const VaryingNumber& lane : lanes)
        hole.lanes.push_back(owns(lane) ? Script::Lane{lane.variable_->index, lane.number_}
                                        : Script::Lane{Script::none, lane.get()});
    return token;
}

Script::Source Tape::source_of(const Blob& blob) {
    const auto next = static_cast<std::uint32_t>(script_.constants.size());
    const auto [known, is_new] =
        sources_.try_emplace(&Handles::output(blob), Script::Source{Script::From::constant, next});
    if (is_new) script_.constants.push_back(without_as(blob));
    return {known->second.from, known->second.index, reinterpreted_as(blob)};
}

Outputs Tape::add(Arguments arguments, Script::Make make) {
    Script::Step step{std::move(make), {arguments.begin(), arguments.end()}};
    bool varies = false;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        const Blob* blob = blob_within(step.arguments[i].value);
        if (blob == nullptr || !*blob) continue;
        const auto token = tokens_.find(&Handles::output(*blob));
        if (token == tokens_.end()) {
            step.holes.push_back({i, source_of(*blob)});
            continue;
        }
        Script::Hole& hole = step.holes.emplace_back(token->second);
        hole.argument = i;
        std::vector<Number> lanes;
        for (const auto& lane : hole.lanes) lanes.push_back(lane.fixed);
        step.arguments[i].value = hole.is_list ? Argument::Value{lanes} : lanes[0];
        varies = true;
    }

    Outputs outputs = [&] {
        const TapePause pause;
        const KeepApart apart{varies}; // a call that is equal now may not be in the next frame
        return step.make(step.arguments);
    }();
    for (const auto& hole : step.holes)
        if (Blob* blob = blob_within(step.arguments[hole.argument].value)) *blob = {};
    for (const auto& entry : outputs.entries) {
        const auto next = static_cast<std::uint32_t>(made_.size());
        const bool is_new =
            sources_.try_emplace(&Handles::output(entry.blob), Script::Source{Script::From::step, next})
                .second;
        step.outputs.push_back(is_new ? next : Script::none);
        if (is_new) made_.push_back(entry.blob);
    }
    Node& node = *Handles::output(outputs.entries[outputs.primary].blob).node;
    step.is_kernel = node.kind == Node::Kind::kernel;
    tie_unless_free(step, node);
    script_.steps.push_back(std::move(step));
    return outputs;
}

void Tape::tie_unless_free(const Script::Step& step, Node& node) {
    if (node.kind == Node::Kind::host) return; // it is made afresh in each frame
    for (const auto& hole : step.holes)
        for (const auto& lane : hole.lanes)
            if (lane.variable != Script::none && !is_free(node, position_of(step, hole.argument, node)))
                variables_[lane.variable]->tied = true;
}

/// A blob that depends on no argument, and that someone has kept, belongs to the surroundings. So it is
/// computed once, as it would be without a recording. An array of weights keeps its blob in this way.
void Tape::fix_kept_blobs() {
    std::vector<bool> varies(made_.size());
    const auto fix = [&](Script::Source& source) {
        if (source.from != Script::From::step || varies[source.index]) return;
        const Blob& blob = made_[source.index];
        const Output& output = Handles::output(blob);
        Script::Source& known = sources_.at(&output);
        if (known.from == Script::From::step) {
            if (const ForestLock lock; output.holders.load() == output.readers + 1) return;
            known = {Script::From::constant, static_cast<std::uint32_t>(script_.constants.size())};
            script_.constants.push_back(blob);
        }
        source = {known.from, known.index, source.type};
    };
    for (Script::Step& step : script_.steps) {
        bool depends = false;
        for (Script::Hole& hole : step.holes) {
            fix(hole.blob);
            depends = depends || !hole.lanes.empty() || hole.blob.from == Script::From::argument ||
                      (hole.blob.from == Script::From::step && varies[hole.blob.index]);
        }
        for (const std::uint32_t output : step.outputs)
            if (output != Script::none) varies[output] = depends;
    }
}

Tape::Taken Tape::take(const std::vector<Blob>& results) && {
    current_tape = nullptr;
    for (const Blob& result : results) script_.results.push_back(source_of(result));
    script_.made_count = made_.size();
    fix_kept_blobs();
    prune(script_, made_);

    std::vector<std::uint32_t> places(made_.size(), Script::none);
    for (auto& result : script_.results) {
        if (result.from != Script::From::step) continue;
        if (places[result.index] == Script::none) {
            places[result.index] = static_cast<std::uint32_t>(script_.outputs.size());
            script_.outputs.push_back(result.index);
        }
        result.index = places[result.index];
    }
    std::vector<bool> tied;
    for (const auto& variable : variables_)
        tied.push_back(variable->tied || (has_closures_ && variable.use_count() > 1));
    return {std::move(script_), std::move(tied), std::move(made_), std::move(sources_)};
}

std::size_t position_of(const Script::Step& step, std::size_t argument, const Node& node) {
    const std::string& name = step.arguments[argument].name;
    if (name.empty()) return argument;
    const auto find_in = [&](const auto& parameters) -> std::size_t {
        return std::ranges::find_if(parameters, [&](const auto& each) { return each.name == name; }) -
               parameters.begin();
    };
    if (node.kind == Node::Kind::slice) return find_in(slice_parameters);
    return node.kind == Node::Kind::op ? find_in(node.op().parameters)
                                       : find_in(node.kernel().kernel->parameters);
}

} // namespace lazycl::graph

namespace lazycl {

const Number& VaryingNumber::get() const {
    if (variable_) variable_->tied = true;
    return number_;
}

bool VaryingNumber::varies() const {
    return variable_ && graph::Tape::current() != nullptr && graph::Tape::current()->owns(*this);
}

Argument::Value VaryingNumber::passed() const {
    if (varies()) return graph::Tape::current()->token({this, 1}, false);
    return get();
}

Argument::Value passed_lanes(std::span<const VaryingNumber> lanes) {
    if (std::ranges::any_of(lanes, &VaryingNumber::varies)) return graph::Tape::current()->token(lanes, true);
    std::vector<Number> numbers;
    numbers.reserve(lanes.size());
    for (const VaryingNumber& lane : lanes) numbers.push_back(lane.get());
    return numbers;
}

} // namespace lazycl
