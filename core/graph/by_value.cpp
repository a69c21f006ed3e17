#include "graph/by_value.hpp"

#include "graph/binding.hpp"

#include <cstring>

namespace lazycl::graph {
namespace {

/// A by-value argument that is a blob of known size.
class ValueBlob {
public:
    ValueBlob(Node& node, std::size_t position)
        : label_(node.kernel().label), parameter_(node.kernel().kernel->parameters[position]),
          blob_(*node.operands()[position].source), type_(node.operands()[position].type()) {
        if (!converts(parameter_, type_)) {
            if (blob_.bytes != parameter_.bytes) refuse_size("");
            return;
        }
        // A 3-vector may come with its lane of padding or without.
        const std::size_t padded_lanes = parameter_.bytes / size_of(parameter_.type);
        if (blob_.bytes != parameter_.lanes * size_of(type_) && blob_.bytes != padded_lanes * size_of(type_))
            refuse_size(fmt::format(", as {} of {}", blob_.bytes / size_of(type_), name_of(type_)));
    }

    [[nodiscard]] bool on_host() const { return blob_.value && bytes() != nullptr; }

    /// Throws if a number doesn't fit the parameter's type.
    void check_numbers() const {
        if (!converts(parameter_, type_)) return;
        for (std::size_t lane = 0; lane < parameter_.lanes; ++lane) (void)converted(lane);
    }

    void copy(std::span<std::byte> into) const {
        if (!converts(parameter_, type_)) {
            std::copy_n(bytes(), into.size(), into.begin());
            return;
        }
        std::fill(into.begin(), into.end(), std::byte{});
        for (std::size_t lane = 0, size = size_of(parameter_.type); lane < parameter_.lanes; ++lane) {
            const std::uint64_t bits = converted(lane);
            std::memcpy(&into[lane * size], &bits, size);
        }
    }

private:
    [[nodiscard]] const std::byte* bytes() const { return blob_.value->host_bytes(); }

    [[nodiscard]] std::uint64_t converted(std::size_t lane) const {
        std::uint64_t bits = 0;
        std::memcpy(&bits, bytes() + lane * size_of(type_), size_of(type_));
        const Number number = number_of(bits, type_);
        if (const auto result = convert(number, parameter_.type)) return *result;
        refuse_call(label_,
                    "parameter '{}' is '{}' and takes only a whole number in its range, but the blob of {} "
                    "holds {}.",
                    parameter_.name, parameter_.spelling, name_of(type_), describe(number));
    }

    [[noreturn]] void refuse_size(std::string_view numbers) const {
        const auto advice = numbers.empty() ? std::string{}
                                            : fmt::format("\nGive a number for each lane, or reinterpret its "
                                                          "bytes with .as<{}>().",
                                                          name_of(parameter_.type));
        refuse_call(label_, "parameter '{}' is '{}', of {} bytes, but the blob has {}{}.{}", parameter_.name,
                    parameter_.spelling, parameter_.bytes, blob_.bytes, numbers, advice);
    }

    std::string_view label_;
    const clc::Parameter& parameter_;
    const Output& blob_;
    Type type_;
};

} // namespace

bool converts(const clc::Parameter& parameter, Type type) {
    if (parameter.kind != clc::Parameter::Kind::value) return false;
    if (type == parameter.type || type == Type::bytes || parameter.type == Type::bytes) return false;
    return is_floating(type) || is_floating(parameter.type) || size_of(type) != size_of(parameter.type);
}

bool check_value_blob(Node& node, std::size_t position) {
    if (!node.operands()[position].source->sized) return false;
    const ValueBlob blob{node, position};
    if (blob.on_host()) blob.check_numbers();
    return blob.on_host();
}

void copy_value(Node& node, std::size_t position, std::span<std::byte> into) {
    const Operand& operand = node.operands()[position];
    constexpr std::size_t word = sizeof operand.word;
    if (operand.source != nullptr) {
        ValueBlob{node, position}.copy(into);
    } else if (into.size() <= word) {
        std::memcpy(into.data(), &operand.word, into.size());
    } else {
        for (std::size_t i = 0; i < into.size() / word; ++i)
            std::memcpy(&into[i * word], &node.operands()[operand.word + i].word, word);
    }
}

} // namespace lazycl::graph
