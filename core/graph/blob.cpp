#include "base/process.hpp"
#include "graph/calls.hpp"
#include "graph/tape.hpp"

#include <lazycl/error.hpp>

#include <fmt/core.h>

#include <functional>

namespace lazycl {
namespace {

/// What `read` gives for the blob's output, once `known` holds for that.
template <class Read>
auto read_when(const Blob& blob, bool graph::Output::*known, const Read& read) {
    const graph::Output& output = graph::Handles::output(blob);
    if (const graph::ForestLock lock; output.*known) return std::invoke(read, output);
    output.node->engine->evaluate(blob, false);
    const graph::ForestLock lock;
    return std::invoke(read, output);
}

graph::ValuePtr value_of(const Blob& blob) {
    graph::Tape::refuse_reading();
    graph::Output& output = graph::Handles::output(blob);
    if (const graph::ForestLock lock; output.value) return output.value;
    output.node->engine->evaluate(blob, true);
    const graph::ForestLock lock;
    return output.value;
}

void check_whole(std::size_t bytes, std::size_t element_size, Type type) {
    if (bytes % element_size != 0)
        throw ArgumentError{fmt::format("the blob's {} bytes are not a whole number of {}", bytes,
                                        type == Type::bytes ? fmt::format("{}-byte elements", element_size)
                                                            : std::string{name_of(type)})};
}

void check_read_as(Type held, Type wanted) {
    if (held != wanted && held != Type::bytes && wanted != Type::bytes)
        throw ArgumentError{
            fmt::format("the blob holds {0}, but is read as {1}.\nRead it as {0}, or reinterpret "
                        "its bytes with .as<{1}>().",
                        name_of(held), name_of(wanted))};
}

} // namespace

Blob::Blob(const Blob& other) noexcept : output_(other.output_), type_(other.type_) {
    if (output_ != nullptr) output_->holders.fetch_add(1, std::memory_order_relaxed);
}

Blob::~Blob() {
    if (output_ == nullptr) return;
    for (auto holders = output_->holders.load(std::memory_order_relaxed); holders > 1;)
        if (output_->holders.compare_exchange_weak(holders, holders - 1, std::memory_order_acq_rel)) return;
    if (!base::in_forked_child()) graph::ForestLock{}.drop(*output_);
}

Type Blob::type() const {
    if (type_ && output_ != nullptr) return *type_;
    return read_when(*this, &graph::Output::sized, &graph::Output::type);
}

std::size_t Blob::size_bytes() const {
    return read_when(*this, &graph::Output::sized, &graph::Output::bytes);
}

bool Blob::reproducible() const {
    return read_when(*this, &graph::Output::judged, &graph::Output::reproducible);
}

std::string Blob::why_not_reproducible() const {
    return read_when(*this, &graph::Output::judged,
                     [](const graph::Output& output) { return output.doubt ? output.doubt->text : ""; });
}

bool Blob::evaluated() const {
    const graph::ForestLock lock;
    return graph::Handles::output(*this).value != nullptr;
}

Blob Blob::as(Type type) const {
    graph::Output& output = graph::Handles::output(*this);
    const graph::ForestLock lock;
    if (output.sized) check_whole(output.bytes, size_of(type), type);
    return graph::Handles::blob(output, type);
}

Blob Blob::slice(std::size_t first, std::size_t count) const {
    return slice_from(*this, Number{first}, count);
}

Blob slice_from(const Blob& blob, const VaryingNumber& first, std::size_t count) {
    return graph::taped({blob, first.passed(), count}, [](Arguments arguments) {
        const auto& engine = graph::Handles::output(std::get<Blob>(arguments[0].value)).node->engine;
        return graph::call_slice(engine, "", arguments);
    });
}

Blob concat(const std::vector<Blob>& parts) {
    if (parts.empty()) throw ArgumentError{"concat needs at least one blob"};
    return graph::taped(std::vector<Argument>(parts.begin(), parts.end()), [](Arguments arguments) {
        const auto& engine = graph::Handles::output(std::get<Blob>(arguments[0].value)).node->engine;
        return graph::call_concat(engine, arguments);
    });
}

std::size_t Blob::count_of(Type type, std::size_t size) const {
    check_read_as(this->type(), type);
    const std::size_t bytes = size_bytes();
    check_whole(bytes, size, type);
    return bytes / size;
}

void Blob::read_element(Type type, std::size_t index, std::span<std::byte> into) const {
    check_read_as(this->type(), type);
    if (const std::size_t count = size_bytes() / into.size(); index >= count)
        throw ArgumentError{fmt::format("index {} is outside a blob of {} elements", index, count)};
    value_of(*this)->read(index * into.size(), into);
}

bool Blob::bit(std::size_t index) const {
    if (index >= size_bits())
        throw ArgumentError{fmt::format("bit {} is outside a blob of {} bits", index, size_bits())};
    return (at<std::byte>(index / 8) >> (index % 8) & std::byte{1}) != std::byte{0};
}

void Blob::read_all(Type type, std::span<std::byte> into) const {
    check_read_as(this->type(), type);
    if (into.size() != size_bytes())
        throw ArgumentError{
            fmt::format("the blob has {} bytes, but is read into {}", size_bytes(), into.size())};
    value_of(*this)->read(0, into);
}

View<std::byte> Blob::host_bytes(Type type, std::size_t size, std::size_t alignment) const {
    const std::size_t bytes = count_of(type, size) * size;
    MemPtr mem = value_of(*this)->on_host();
    // Borrowed bytes need only be aligned for the type that they came as.
    if (reinterpret_cast<std::uintptr_t>(mem->host()) % alignment != 0) mem = graph::download(*mem);
    return {{mem->host(), bytes}, mem};
}

std::string Blob::digest() const { return value_of(*this)->digest(); }

} // namespace lazycl
