#include "job/forest.hpp"

#include "graph/frame.hpp"
#include "job/format.hpp"
#include "job/messages.hpp"

namespace lazycl::job {
namespace {

class ForestWalker {
public:
    Forest walk(const std::vector<Blob>& blobs) {
        forest_.roots.reserve(blobs.size());
        for (const auto& blob : blobs) forest_.roots.push_back(add_with_inputs(graph::out_of_frame(blob)));
        return std::move(forest_);
    }

private:
    using Key = std::pair<const void*, std::optional<Type>>;
    struct HashKey {
        std::size_t operator()(const Key& key) const { return std::hash<const void*>{}(key.first); }
    };
    struct OpenNode {
        Forest::Node node;
        std::vector<Blob> inputs;
    };

    static Key key_of(const Blob& blob) { return {blob.key(), reinterpreted_as(blob)}; }

    static OpenNode open(const Blob& blob) {
        if (reinterpreted_as(blob)) return {{blob}, {without_as(blob)}};
        OpenNode result{{blob, {}, recipe_of(blob)}, {}};
        if (const auto& recipe = result.node.recipe) {
            if (recipe->code_blob) result.inputs.push_back(graph::out_of_frame(recipe->code_blob));
            for (const auto& argument : recipe->arguments)
                if (const Blob* input = blob_in(argument))
                    result.inputs.push_back(graph::out_of_frame(*input));
        }
        return result;
    }

    // Depth first, on a stack of its own, since a chain may be any length.
    std::size_t add_with_inputs(const Blob& root) {
        std::vector<OpenNode> path;
        if (!indices_.contains(key_of(root))) path.push_back(open(root));
        while (!path.empty()) {
            auto& top = path.back();
            if (top.node.inputs.size() == top.inputs.size()) {
                indices_.emplace(key_of(top.node.blob), forest_.nodes.size());
                forest_.nodes.push_back(std::move(top.node));
                path.pop_back();
                continue;
            }
            const Blob& next = top.inputs[top.node.inputs.size()];
            if (const auto found = indices_.find(key_of(next)); found != indices_.end())
                top.node.inputs.push_back(found->second);
            else
                path.push_back(open(next));
        }
        return indices_.at(key_of(root));
    }

    Forest forest_;
    std::unordered_map<Key, std::size_t, HashKey> indices_;
};

Outputs call_again(const Forest::Node& node, const std::vector<Blob>& made, const Runtime& runtime) {
    const Recipe& recipe = *node.recipe;
    auto input = node.inputs.begin();
    const Blob code = recipe.code ? Blob{} : made[*input++];
    auto arguments = recipe.arguments;
    for (auto& argument : arguments) {
        if (blob_in(argument) == nullptr) continue;
        if (auto* image = std::get_if<Image>(&argument.value))
            image->pixels = made[*input++];
        else
            argument.value = made[*input++];
    }
    if (code) return {{{"out", 0, runtime.call(code, recipe.launch, arguments)}}, 0};
    return runtime.call_all(recipe.code->text, recipe.launch, arguments);
}

} // namespace

Forest walk(const std::vector<Blob>& blobs) { return ForestWalker{}.walk(blobs); }

std::vector<Blob> replay(const Forest& forest, const Runtime& runtime) {
    std::vector<Blob> made;
    made.reserve(forest.nodes.size());
    std::unordered_map<const void*, Outputs> calls;
    for (const auto& node : forest.nodes) {
        if (node.recipe) {
            auto& outputs = calls[node.recipe->call];
            if (outputs.entries.empty()) outputs = call_again(node, made, runtime);
            made.push_back(outputs.entries[node.recipe->output].blob);
        } else {
            made.push_back(is_leaf(node) ? node.blob : made[node.inputs[0]].as(*reinterpreted_as(node.blob)));
        }
    }
    return made;
}

bool is_kernel(const Recipe& recipe) { return recipe.code && recipe.code->text.starts_with(opencl_prefix); }

const Blob* blob_in(const Argument& argument) {
    if (const auto* consumed = std::get_if<Consumed>(&argument.value)) return &consumed->blob;
    if (const auto* image = std::get_if<Image>(&argument.value); image && image->pixels)
        return &image->pixels;
    return std::get_if<Blob>(&argument.value);
}

std::string code_label(const Recipe& recipe) {
    if (!recipe.code) return "code from a blob";
    if (!is_kernel(recipe)) return printable(recipe.code->text, 40);
    const auto& name = recipe.launch.kernel;
    return name.empty() || name == "lazycl_kernel" ? "kernel" : "kernel " + printable(name);
}

std::string name_in(const Job& job, const Blob& blob) {
    const auto found = job.names.find(blob.key());
    return found == job.names.end() ? "" : found->second;
}

void eval_watched(const Runtime& runtime, const std::vector<Blob>& blobs, const EvaluationWatcher& watcher) {
    if (!watcher) return runtime.eval(blobs);
    const auto evaluation = runtime.start(blobs);
    watcher(evaluation);
    evaluation.wait();
}

} // namespace lazycl::job

std::vector<lazycl::Blob> lazycl::remake(const Runtime& runtime, const std::vector<Blob>& blobs) {
    const Forest forest = job::walk(blobs);
    const auto made = job::replay(forest, runtime);
    std::vector<Blob> roots;
    for (const auto root : forest.roots) {
        const auto& node = forest.nodes[root];
        if (!node.recipe && (job::is_leaf(node) || job::is_leaf(forest.nodes[node.inputs[0]])))
            throw ArgumentError{
                fmt::format("remake: blob {} has no recipe, so there is nothing to run again.\n"
                            "A blob loses its recipe when it is evaluated: remake it first.",
                            roots.size())};
        roots.push_back(made[root]);
    }
    return roots;
}
