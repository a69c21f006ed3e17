// Merkle ids. docs/jobs.md gives the encoding, and stores depend on it.
#include "job/merkle.hpp"

#include "base/sha256.hpp"
#include "graph/by_value.hpp"
#include "job/forest.hpp"
#include "job/numbers.hpp"

#include <lazycl/version.hpp>

#include <fmt/core.h>

namespace lazycl::job {
namespace {

/// A list of strings, each hashed as a netstring, so that no two lists have the same bytes.
class Fields {
public:
    template <class... Texts>
    Fields& add(const Texts&... texts) {
        (add_one(texts), ...);
        return *this;
    }
    [[nodiscard]] std::string hash() const { return base::sha256(bytes_); }

private:
    void add_one(std::string_view text) {
        bytes_.append(std::to_string(text.size())).append(":").append(text).append(",");
    }

    std::string bytes_;
};

std::string sizes_field(const Sizes& sizes) {
    std::string text;
    for (std::size_t i = 0; i < sizes.dimensions; ++i)
        text.append(i == 0 ? "" : " ").append(std::to_string(sizes.values[i]));
    return text;
}

std::string number_field(const Number& number) {
    if (const auto bits = odd_nan_bits(number)) return *bits;
    return std::visit(
        [](auto value) {
            if constexpr (std::is_integral_v<decltype(value)>) return std::to_string(value);
            return fmt::format("0x{:016x}", std::bit_cast<std::uint64_t>(static_cast<double>(value)));
        },
        number.value);
}

std::string leaf_content(const Blob& blob) {
    Fields fields;
    fields.add("leaf", blob.digest());
    // Or it would share a Dask key or a store's entry, and so its standing, with equal bytes that are.
    if (!blob.reproducible()) fields.add("not reproducible");
    return fields.hash();
}

std::optional<Type> type_before_evaluation(const Forest::Node& node) {
    return node.recipe ? node.recipe->type : node.blob.type();
}

class IdMaker {
public:
    /// Evaluates and hashes the leaves. The C++ code that computes them runs in its caller's floating-point
    /// environment.
    explicit IdMaker(const Forest& forest) : nodes_(forest.nodes), contents_(nodes_.size()) {
        for (std::size_t i = 0; i < nodes_.size(); ++i)
            if (is_leaf(nodes_[i])) contents_[i] = leaf_content(nodes_[i].blob);
    }

    /// By node.
    std::vector<std::string> ids_under(int version) {
        const StandardFpEnvironment environment;
        version_ = version;
        ids_.clear();
        for (std::size_t i = 0; i < nodes_.size(); ++i) {
            const auto& node = nodes_[i];
            if (is_reinterpretation(node)) contents_[i] = contents_[node.inputs[0]];
            if (node.recipe) contents_[i] = call_fields(node).add(std::to_string(node.recipe->output)).hash();
            const auto type = type_before_evaluation(node);
            ids_.push_back(Fields{}.add("blob", contents_[i], type ? name_of(*type) : "").hash());
        }
        return std::move(ids_);
    }

private:
    /// A kernel sees bytes alone, unless they are converted for it. Other code also sees their type.
    [[nodiscard]] bool sees_type(const Forest::Node& call, std::size_t position, std::size_t input) const {
        if (!is_kernel(*call.recipe)) return true;
        const auto& parameter = graph::Handles::output(call.blob).node->kernel().kernel->parameters[position];
        // Version 1 converted nothing. Its entries for calls that do convert are wrong, and go unfound.
        if (const auto type = type_before_evaluation(nodes_[input])) return graph::converts(parameter, *type);
        return version_ > 1 && parameter.kind == clc::Parameter::Kind::value;
    }

    Fields call_fields(const Forest::Node& node) {
        const Recipe& recipe = *node.recipe;
        const Launch& launch = recipe.launch;
        auto input = node.inputs.begin();
        Fields fields;
        fields.add("call", std::to_string(version_));
        if (recipe.code)
            fields.add("code", code_digest(*recipe.code));
        else
            fields.add("code_blob", contents_[*input++], launch.options);
        fields.add(launch.kernel, launch.math == Math::native ? "native" : "strict",
                   sizes_field(launch.global), sizes_field(launch.local),
                   launch.offset.values == Sizes{}.values ? "" : sizes_field(launch.offset));
        // No name of theirs is a number, as the next field is.
        if (launch.bounds != Bounds::unset) fields.add(name_of(launch.bounds));
        fields.add(std::to_string(recipe.arguments.size()));
        for (const auto& argument : recipe.arguments) {
            fields.add(argument.name);
            if (const auto* image = std::get_if<Image>(&argument.value)) {
                const auto& [size, format] = image->layout;
                fields.add("image", sizes_field({size[0], size[1], size[2]}), name_of(format.order),
                           name_of(format.type));
            }
            if (blob_in(argument) == nullptr) {
                add_constant(fields, argument.value);
                continue;
            }
            const std::size_t position = &argument - recipe.arguments.data();
            fields.add("blob", sees_type(node, position, *input) ? ids_[*input] : contents_[*input]);
            ++input;
        }
        return fields;
    }

    static void add_constant(Fields& fields, const Argument::Value& value) {
        if (const auto* number = std::get_if<Number>(&value)) fields.add("number", number_field(*number));
        if (std::holds_alternative<std::nullptr_t>(value)) fields.add("null");
        if (std::holds_alternative<Image>(value)) fields.add("fresh");
        if (const auto* space = std::get_if<Space>(&value))
            fields.add(space->in_bytes ? "bytes" : "count", std::to_string(space->amount));
        if (const auto* lanes = std::get_if<std::vector<Number>>(&value)) {
            fields.add("vector", std::to_string(lanes->size()));
            for (const auto& lane : *lanes) fields.add(number_field(lane));
        }
    }

    const std::string& code_digest(const Recipe::Code& code) {
        auto& digest = code_digests_[&code];
        if (digest.empty()) digest = base::sha256(code.identity);
        return digest;
    }

    const std::vector<Forest::Node>& nodes_;
    /// For each node, a hash that names its bytes whatever their type.
    std::vector<std::string> contents_;
    std::unordered_map<const Recipe::Code*, std::string> code_digests_;
    // Of the pass under way.
    int version_ = 0;
    std::vector<std::string> ids_;
};

NamedForest name_forest(const std::vector<Blob>& blobs, int oldest_version) {
    NamedForest named{walk(blobs)};
    IdMaker maker{named.forest};
    for (int version = oldest_version; version < strict_version(); ++version)
        named.older_ids.push_back(maker.ids_under(version));
    auto ids = maker.ids_under(strict_version());
    for (std::size_t i = 0; i < ids.size(); ++i) named.forest.nodes[i].id = std::move(ids[i]);
    return named;
}

} // namespace

NamedForest forest_with_older_ids(const std::vector<Blob>& blobs) { return name_forest(blobs, 1); }

} // namespace lazycl::job

namespace lazycl {

Forest forest_of(const std::vector<Blob>& blobs) { return job::name_forest(blobs, strict_version()).forest; }

std::vector<std::string> merkle_ids(const std::vector<Blob>& blobs) {
    const auto forest = forest_of(blobs);
    std::vector<std::string> ids;
    ids.reserve(blobs.size());
    for (const auto root : forest.roots) ids.push_back(forest.nodes[root].id);
    return ids;
}

} // namespace lazycl
