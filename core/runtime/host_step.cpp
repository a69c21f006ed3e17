#include "runtime/host_step.hpp"

#include "graph/calls.hpp"
#include "graph/frame.hpp"

#include <lazycl/error.hpp>

namespace lazycl::runtime {
namespace {

using graph::Node;

Blob join_pieces(Node& node, const std::vector<Blob>& blobs) {
    auto joined = host_buffer(node.outputs()[0].bytes);
    auto room = joined.bytes;
    for (std::size_t i = 0; i < blobs.size(); ++i) {
        const graph::Piece piece = graph::piece_of(node, node.operands()[i]);
        graph::Handles::output(blobs[i]).value->read(piece.offset, room.first(piece.bytes));
        room = room.subspan(piece.bytes);
    }
    return graph::leaf(node.engine, Type::bytes, std::move(joined.mem));
}

Blob view_piece(Node& node, const Blob& whole) {
    const graph::Piece piece = graph::piece_of(node, node.operands()[0]);
    graph::Value& value = *graph::Handles::output(whole).value;
    const MemPtr mem = value.on_host();
    Blob view =
        graph::leaf(node.engine, Type::bytes, host_mem({mem->host() + piece.offset, piece.bytes}, mem));
    graph::Handles::output(view).value->set_borrowed(value.is_borrowed()); // nobody else can see it yet
    return view;
}

std::string doubt_about_host_call(const Node& node) {
    if (node.kind == Node::Kind::attempt)
        return "call to 'try:': its first argument failed, which it need not do on another machine.";
    const auto& code = node.host().code;
    const std::string label =
        code ? "'" + code->text.substr(0, code->text.find(':')) + ":'" : "code in a blob";
    return "call to " + label + ": its language says that another run may give other bytes.";
}

/// Finishes the node if `blob` is evaluated; else returns it.
Blob conclude(graph::ForestLock& lock, Node& node, const Blob& blob, bool reproducible) {
    const graph::Output& from = graph::Handles::output(blob);
    if (!from.value) return blob;
    graph::Output& output = node.outputs()[0];
    output.add_doubt(from.doubt);
    if (!reproducible) output.add_doubt(graph::doubt_that(doubt_about_host_call(node)));
    graph::take_value(lock, output, blob);
    lock.finish(node);
    return {};
}

} // namespace

Blob step_on_host(Node& node, std::size_t attempt) {
    std::vector<Blob> operands;
    bool view = false;
    {
        graph::ForestLock lock;
        while (node.state == Node::State::running) lock.wait();
        if (!node.wanted()) return {};
        if (node.opened) {
            graph::finish_opened(lock, node);
            return {};
        }
        // Whether an argument fails may depend on the machine, so a later one is no reproducible answer.
        if (node.kind == Node::Kind::attempt)
            return conclude(lock, node, std::get<Blob>(node.host().arguments[attempt].value), attempt == 0);
        if (node.kind == Node::Kind::host && node.host().returned.blob)
            return conclude(lock, node, node.host().returned.blob, node.host().returned.reproducible);
        if (!node.settled) graph::settle(node);
        view = graph::is_view(node);
        for (const auto& operand : node.operands())
            if (operand.source != nullptr) operands.push_back(graph::Handles::blob(operand));
        node.state = Node::State::running;
    }

    HostResult result;
    std::exception_ptr failure;
    try {
        result = node.kind == Node::Kind::host
                     ? node.host().run(operands)
                     : HostResult{view ? view_piece(node, operands[0]) : join_pieces(node, operands)};
        if (!result.blob) throw EvaluationError{"a host function returned an empty Blob handle"};
    } catch (...) {
        failure = std::current_exception();
    }
    graph::ForestLock lock;
    node.state = Node::State::pending;
    graph::ForestLock::wake_waiters();
    if (failure) std::rethrow_exception(failure);
    Blob awaited = conclude(lock, node, result.blob, result.reproducible);
    if (awaited) node.host().returned = std::move(result);
    return awaited;
}

bool has_attempt(Node& node, std::size_t attempt) {
    const graph::ForestLock lock;
    return node.kind == Node::Kind::attempt && (!node.wanted() || attempt < node.host().arguments.size());
}

} // namespace lazycl::runtime
