#include "array/writer.hpp"

#include "array/expression.hpp"
#include "array/functions.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace lazycl::array {
namespace {

/// Where `value` is in `list`, to which it is added if it is new.
template <class T>
std::size_t place_in(std::vector<T>& list, const T& value) {
    const std::size_t place = std::find(list.begin(), list.end(), value) - list.begin();
    if (place == list.size()) list.push_back(value);
    return place;
}

/// A GPU keeps its memory busy only if a work-item moves four elements at a time. That repeats the
/// expression.
constexpr std::int64_t many_elements = 1 << 20;
constexpr std::size_t most_packed_nodes = 32;

/// Whether each four neighbours along the last axis are one aligned vector.
bool is_in_packs(const Layout& layout) {
    return layout.strides.back() == 1 && layout.offset % 4 == 0 &&
           std::all_of(layout.strides.begin(), layout.strides.end() - 1,
                       [](std::int64_t stride) { return stride % 4 == 0; });
}

class KernelWriter {
public:
    KernelWriter(const Array& x, Argument::Value target, const Layout& layout)
        : root_(Expression::of(x)), nodes_(nodes_beneath({&root_, 1})), shape_(x.shape()),
          parameters_(fmt::format("global {}* out", spelling_of(x.dtype()))) {
        arguments_.emplace_back("", std::move(target));
        layouts_.push_back(layout);
        for (const Node* node : nodes_)
            if (node->has_layout()) layouts_.push_back(node->layout);
        merge_axes(shape_, layouts_);
        // The compiler finds the wide accesses of a dense 1-D kernel by itself.
        const bool is_plain = std::ranges::all_of(layouts_, [](const Layout& each) {
            return each == Layout{0, {1}};
        });
        packed_ = x.size() >= many_elements && !is_plain && nodes_.size() <= most_packed_nodes &&
                  shape_.back() % 4 == 0 && is_in_packs(layouts_[0]);
    }

    Blob call(const Runtime& lz) && {
        const Sizes global = write_indices();
        write_sources(write_addresses());
        const std::string_view type = spelling_of(root_->dtype);
        if (packed_) line("{}4 pack;", type);
        std::string values;
        for (std::size_t i = 0; i < nodes_.size(); ++i)
            fmt::format_to(std::back_inserter(values), "    {} v{} = {};\n", spelling_of(nodes_[i]->dtype), i,
                           value_of(*nodes_[i], sources_[i]));
        for (int lane = 0; lane < (packed_ ? 4 : 1); ++lane) {
            if (packed_) line("{{ const int lane = {};", lane);
            body_ += values;
            if (packed_) line("pack.s{} = v{}; }}", lane, nodes_.size() - 1);
        }
        packed_ ? line("*(global {}4*)(out + at0) = pack;", type)
                : line("out[at0] = v{};", nodes_.size() - 1);
        std::string helpers;
        for (const DType dtype : helped_) helpers += helpers_for(dtype);
        return lz.call(
            fmt::format("opencl1.2:{}kernel void elements({}) {{\n{}}}\n", helpers, parameters_, body_),
            {.global = global, .bounds = Bounds::off}, arguments_);
    }

private:
    template <class... Parts>
    void line(fmt::format_string<Parts...> format, Parts&&... parts) {
        body_.append("    ").append(fmt::format(format, std::forward<Parts>(parts)...)).append("\n");
    }

    std::string parameter(std::string_view type, Argument::Value value) {
        std::string name = fmt::format("p{}", arguments_.size());
        parameters_.append(", ").append(type).append(" ").append(name);
        arguments_.emplace_back("", std::move(value));
        return name;
    }

    std::string buffer(const Node& node) {
        return parameter(fmt::format("global const {}*", spelling_of(node.dtype)), node.blob);
    }

    /// The last two axes get a dimension of the launch each, and the others share the third.
    Sizes write_indices() {
        const std::size_t axes = shape_.size();
        Sizes global{1};
        global.dimensions = std::clamp<std::size_t>(axes, 1, 3);
        for (std::size_t d = 0; d < axes && d < 3; ++d) {
            const std::size_t axis = axes - 1 - d;
            global.values[d] = d < 2 ? shape_[axis] : count_of(std::span{shape_}.first(axis + 1));
            if (d < 2 || axis == 0)
                line("long i{} = {}get_global_id({});", axis, d == 0 && packed_ ? "4 * " : "", d);
        }
        if (packed_) global.values[0] /= 4;
        if (axes <= 3) return global;
        line("ulong rest = get_global_id(2);");
        for (std::size_t axis = axes - 3; axis > 0; --axis) {
            const std::string size = parameter("ulong", Number{shape_[axis]});
            line("long i{} = rest % {};", axis, size);
            line("rest /= {};", size);
        }
        line("long i0 = rest;");
        return global;
    }

    /// For each layout, the number of its variable.
    std::vector<std::size_t> write_addresses() {
        std::vector<Layout> distinct;
        std::vector<std::size_t> addresses(layouts_.size());
        for (std::size_t i = 0; i < layouts_.size(); ++i) addresses[i] = place_in(distinct, layouts_[i]);
        for (std::size_t i = 0; i < distinct.size(); ++i) {
            std::string sum = distinct[i].offset == 0 ? "" : parameter("long", Number{distinct[i].offset});
            for (std::size_t axis = 0; axis < shape_.size(); ++axis) {
                const std::int64_t stride = distinct[i].strides[axis];
                if (stride != 0) sum += fmt::format("{}i{}", sum.empty() ? "" : " + ", axis);
                if (stride != 0 && stride != 1) sum.append(" * ").append(parameter("long", Number{stride}));
            }
            line("long at{} = {};", i, sum.empty() ? "0" : sum);
        }
        return addresses;
    }

    /// The text of each leaf, and the buffer of each gather. Their arguments serve all lanes.
    void write_sources(const std::vector<std::size_t>& addresses) {
        std::size_t next = 1;
        for (const Node* node : nodes_) {
            std::string& source = sources_.emplace_back();
            const std::string_view type = spelling_of(node->dtype);
            if (node->op == Node::Action::gather) source = buffer(*node);
            if (node->varying) source = parameter(type, node->varying->passed());
            // As bits, since a recipe's numbers are finite.
            if (node->op == Node::Action::constant && !node->varying)
                source = fmt::format("as_{}({})", type,
                                     parameter(name_of(word_of(node->dtype)), Number{node->bits}));
            if (!node->has_layout()) continue;
            const Layout& layout = layouts_[next];
            source = fmt::format("at{}", addresses[next++]);
            if (packed_ && node->op == Node::Action::load && is_in_packs(layout)) {
                line("{0}4 w{1} = *(global const {0}4*)({2} + {3});", type, next, buffer(*node), source);
                source = fmt::format("w{}[lane]", next);
                continue;
            }
            if (packed_ && layout.strides.back() != 0)
                source += " + lane * " + parameter("long", Number{layout.strides.back()});
            if (node->op == Node::Action::load) source = fmt::format("{}[{}]", buffer(*node), source);
        }
    }

    std::string value_of(const Node& node, const std::string& source) {
        std::array<std::string, 3> inputs;
        for (std::size_t i = 0; i < node.inputs.size(); ++i)
            inputs.at(i) = fmt::format("v{}", place_in<const Node*>(nodes_, node.inputs[i].get()));
        const std::string_view type = spelling_of(node.dtype);
        switch (node.op) {
        case Node::Action::load:
        case Node::Action::position:
        case Node::Action::constant: return source;
        case Node::Action::gather: return fmt::format("{}[{}]", source, inputs[0]);
        case Node::Action::cast:
            return node.dtype == DType::boolean ? inputs[0] + " != 0"
                                                : fmt::format("({}){}", type, inputs[0]);
        case Node::Action::function: break;
        }
        const DType working = node.inputs[node.function->rule == Rule::choice ? 1 : 0]->dtype;
        if (node.function->needs_helpers(working)) place_in(helped_, working);
        return node.function->text(working, inputs);
    }

    const NodePtr root_;
    std::vector<const Node*> nodes_;
    Shape shape_;
    /// The output's, then those of the nodes that have one.
    std::vector<Layout> layouts_;
    bool packed_ = false;
    std::vector<std::string> sources_;
    std::vector<DType> helped_;
    std::string parameters_, body_;
    std::vector<Argument> arguments_;
};

} // namespace

Blob write_elements(const Array& x, Argument::Value target, const Layout& layout) {
    return KernelWriter{x, std::move(target), layout}.call(x.runtime());
}

} // namespace lazycl::array
