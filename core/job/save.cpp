#include "base/files.hpp"
#include "base/sha256.hpp"
#include "job/data_file.hpp"
#include "job/forest.hpp"
#include "job/format.hpp"
#include "job/json.hpp"
#include "job/messages.hpp"
#include "job/numbers.hpp"

#include <unordered_set>

namespace lazycl::job {
namespace {

/// The files beside a job. Each is named by its contents and is written before the job itself, so saving
/// over a job never spoils it. Those that are new are removed again unless the job gets written.
class SideFiles {
public:
    explicit SideFiles(const std::filesystem::path& job) : folder_(job.string() + ".files") {}
    SideFiles(const SideFiles&) = delete;
    SideFiles& operator=(const SideFiles&) = delete;
    ~SideFiles() {
        std::error_code ignored;
        for (; !created_.empty(); created_.pop_back()) std::filesystem::remove(created_.back(), ignored);
    }

    /// Returns the path from the job's folder, as JSON.
    std::string add(const std::string& digest, std::string_view suffix,
                    const std::function<void(const std::filesystem::path&)>& write) {
        const auto name = digest.substr(0, 32).append(suffix);
        if (written_.insert(name).second) {
            // Failing to make the folder shows, with its cause, when the file is written.
            std::error_code ignored;
            if (std::filesystem::create_directory(folder_, ignored)) created_.push_back(folder_);
            if (!std::filesystem::exists(folder_ / name, ignored)) created_.push_back(folder_ / name);
            write(folder_ / name);
        }
        return exact_json_string((folder_.filename() / name).string());
    }
    void keep() { created_.clear(); }

private:
    std::filesystem::path folder_;
    std::unordered_set<std::string> written_;
    std::vector<std::filesystem::path> created_;
};

std::string joined(const std::vector<std::string>& items, std::string_view separator = ", ") {
    std::string text;
    for (const auto& item : items) text.append(text.empty() ? "" : separator).append(item);
    return text;
}

bool is_json_number(const std::string& text) { return text.find('n') == std::string::npos; } // inf, nan

std::string constant_json(const Argument::Value& value) {
    const StandardFpEnvironment environment;
    if (std::holds_alternative<std::nullptr_t>(value)) return "null";
    if (const auto* space = std::get_if<Space>(&value))
        return fmt::format(R"({{"{}": {}}})", space->in_bytes ? "bytes" : "count", space->amount);
    if (const auto* number = std::get_if<Number>(&value)) {
        const auto text = number_text(*number);
        return is_json_number(text) ? text : fmt::format(R"({{"number": "{}"}})", text);
    }
    std::vector<std::string> lanes;
    for (const auto& lane : std::get<std::vector<Number>>(value)) {
        const auto text = number_text(lane);
        lanes.push_back(is_json_number(text) ? text : json_string(text));
    }
    return "[" + joined(lanes) + "]";
}

std::string image_json(const ImageLayout& layout, std::string_view pixels) {
    return fmt::format(R"({{"image": {}, "size": [{}, {}, {}], "order": "{}", "type": "{}"}})", pixels,
                       layout.size[0], layout.size[1], layout.size[2], name_of(layout.format.order),
                       name_of(layout.format.type));
}

void add_launch_members(std::vector<std::string>& members, const Launch& launch) {
    const auto add_text = [&](std::string_view key, std::string_view text) {
        if (!text.empty()) members.push_back(fmt::format(R"("{}": {})", key, exact_json_string(text)));
    };
    const auto add_sizes = [&](std::string_view key, const Sizes& sizes) {
        std::vector<std::string> items;
        for (std::size_t i = 0; i < sizes.dimensions; ++i) items.push_back(std::to_string(sizes.values[i]));
        if (!items.empty()) members.push_back(fmt::format(R"("{}": [{}])", key, joined(items)));
    };
    add_text("kernel", launch.kernel);
    add_text("options", launch.options);
    add_text("math", launch.math == Math::native ? "native" : "");
    add_text("bounds", name_of(launch.bounds));
    add_sizes("global", launch.global);
    add_sizes("local", launch.local);
    add_sizes("offset", launch.offset);
}

class JobWriter {
public:
    explicit JobWriter(const std::filesystem::path& path) : path_(path), files_(path) {}

    void write(const Job& job) {
        const auto forest = walk(job.blobs());
        for (const auto& node : forest.nodes) references_.push_back(json_string(reference_to(node)));
        std::vector<std::string> outputs;
        for (std::size_t i = 0; i < job.outputs.size(); ++i)
            outputs.push_back(fmt::format(R"({{"name": {}, "blob": {}}})", json_string(job.outputs[i].name),
                                          references_[forest.roots[i]]));
        base::write_file(path_, {fmt::format("{{\n  \"lazycl\": {},\n  \"blobs\": {{\n    ", format_version),
                                 joined(definitions_, ",\n    "), "\n  },\n  \"outputs\": [\n    ",
                                 joined(outputs, ",\n    "), "\n  ]\n}\n"});
        files_.keep();
    }

private:
    std::string reference_to(const Forest::Node& node) {
        if (is_leaf(node)) return add_definition(leaf_members(node.blob));
        if (!node.recipe)
            return add_definition(fmt::format(R"("blob": {}, "as": "{}")", references_[node.inputs[0]],
                                              name_of(node.blob.type())));
        auto& call = calls_[node.recipe->call];
        if (call.empty()) call = add_definition(call_members(node));
        return is_kernel(*node.recipe) ? call + "." + node.recipe->name : call;
    }

    std::string add_definition(const std::string& members) {
        auto name = fmt::format("b{}", definitions_.size());
        definitions_.push_back(fmt::format(R"("{}": {{{}}})", name, members));
        return name;
    }

    std::string leaf_members(const Blob& blob) {
        const bool typed = blob.type() != Type::bytes;
        const auto suffix = typed ? fmt::format(".{}.npy", name_of(blob.type())) : ".bin";
        const auto file = files_.add(blob.digest(), suffix, [&](const std::filesystem::path& path) {
            typed ? blob.save(path) : base::write_file(path, {as_text(blob.view<std::byte>())});
        });
        return R"("file": )" + file + (blob.reproducible() ? "" : R"(, "reproducible": false)");
    }

    /// Kernels get files of their own, which hold any bytes and serve every call of them.
    const std::string& code_member(const Recipe& recipe) {
        auto& member = code_members_[recipe.code.get()];
        if (!member.empty()) return member;
        const auto& code = recipe.code->text;
        const auto write = [&](const std::filesystem::path& path) { base::write_file(path, {code}); };
        return member = is_kernel(recipe) ? R"("code_file": )" + files_.add(base::sha256(code), ".cl", write)
                                          : R"("code": )" + exact_json_string(code);
    }

    std::string call_members(const Forest::Node& node) {
        const Recipe& recipe = *node.recipe;
        auto input = node.inputs.begin();
        std::vector members{recipe.code ? code_member(recipe) : R"("code_blob": )" + references_[*input++]};
        add_launch_members(members, recipe.launch);
        const bool named = !recipe.arguments.empty() && !recipe.arguments.back().name.empty();
        std::vector<std::string> items;
        for (const auto& argument : recipe.arguments) {
            if (is_digits(argument.name))
                throw ArgumentError{
                    fmt::format("a job file can't hold an argument named {}", quote(argument.name))};
            const auto key = argument.name.empty() ? std::to_string(items.size()) : argument.name;
            const auto* image = std::get_if<Image>(&argument.value);
            auto value = blob_in(argument) ? references_[*input++]
                         : image           ? "null"
                                           : constant_json(argument.value);
            if (image) value = image_json(image->layout, value);
            items.push_back(named ? exact_json_string(key) + ": " + value : value);
        }
        members.push_back(named ? R"("args": {)" + joined(items) + "}"
                                : R"("args": [)" + joined(items) + "]");
        return joined(members);
    }

    std::filesystem::path path_;
    SideFiles files_;
    std::vector<std::string> definitions_;
    /// For each node so far, its name as JSON.
    std::vector<std::string> references_;
    std::unordered_map<const void*, std::string> calls_;
    std::unordered_map<const Recipe::Code*, std::string> code_members_;
};

} // namespace
} // namespace lazycl::job

namespace lazycl {

void save_job(const std::filesystem::path& path, const Job& job) {
    std::unordered_set<std::string_view> seen;
    for (const auto& output : job.outputs) {
        if (!job::is_reference(output.name))
            throw ArgumentError{
                fmt::format("bad output name {}: {}", job::quote(output.name), job::name_rule)};
        if (!seen.insert(output.name).second)
            throw ArgumentError{"duplicate output " + job::quote(output.name)};
    }
    job::JobWriter{path}.write(job);
}

} // namespace lazycl
