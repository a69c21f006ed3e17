#include <lazycl/store.hpp>

#include "base/files.hpp"
#include "base/sha256.hpp"
#include "graph/node.hpp"
#include "job/data_file.hpp"
#include "job/forest.hpp"
#include "job/merkle.hpp"
#include "job/messages.hpp"

#include <lazycl/version.hpp>

namespace lazycl::job {
namespace {

constexpr int store_version = 1;
constexpr std::size_t entry_header_bytes = 256;
// Storing a result means holding it, so a forest is evaluated and stored about this much at a time.
constexpr std::size_t store_batch_bytes = std::size_t{256} << 20;

std::filesystem::path entry_path(const std::filesystem::path& entries, std::string_view id) {
    if (id.size() != 64 || id.find_first_not_of("0123456789abcdef") != std::string_view::npos)
        throw ArgumentError{quote(id) + " is not a Merkle id, which is 64 lower-case hex digits"};
    return entries / id.substr(0, 2) / id.substr(2);
}

/// The checksum covers the id and the type too, so an entry under the wrong name is a broken one.
std::string entry_header(std::string_view id, Type type, std::string_view data) {
    const auto facts = fmt::format("lazycl-store {} {} {} {}", store_version, id, data.size(), name_of(type));
    const auto checksum = base::sha256(facts + " " + base::sha256(data));
    return fmt::format("{:<{}}\n", facts + " " + checksum, entry_header_bytes - 1);
}

std::optional<Type> type_in_header(std::string_view header) {
    for (const auto& row : detail::type_rows)
        if (header.find(fmt::format(" {} ", row.name)) != std::string_view::npos) return type_named(row.name);
    return std::nullopt;
}

void write_entry(const std::filesystem::path& path, std::string_view id, const Blob& blob) {
    const auto data = blob.view<std::byte>();
    make_folder(path.parent_path());
    base::write_file(path, {entry_header(id, blob.type(), as_text(data)), as_text(data)});
}

bool has_entry(const std::filesystem::path& entries, std::string_view id) {
    std::error_code ignored;
    return std::filesystem::exists(entry_path(entries, id), ignored);
}

/// Unlike `Blob::reproducible`, it never evaluates.
bool may_be_reproducible(const Blob& blob) {
    const graph::ForestLock lock;
    return graph::Handles::output(blob).reproducible;
}

enum class Need : std::uint8_t {
    none,
    /// Only `try:` asks for it, so it may fail or go unused.
    maybe,
    surely,
};

/// A blob that the store doesn't have. Unlike its node in the forest, it holds no input.
struct Miss {
    Forest::Node node;
    std::size_t index = 0;
    Need need = Need::none;
    bool is_call = false;
    std::size_t bytes = 0;
    Blob code_blob;
};

/// One evaluation through a store.
class StoredEvaluation {
public:
    StoredEvaluation(const ResultStore& store, const std::filesystem::path& entries, const Runtime& runtime)
        : store_(store), entries_(entries), runtime_(runtime) {}

    /// Copies each call's latest entry of `oldest_version` or later to its present id, if it has none there.
    void take_over(const NamedForest& named, int oldest_version) {
        for (std::size_t i = 0; i < named.forest.nodes.size(); ++i) {
            const auto& node = named.forest.nodes[i];
            if (!node.recipe || !may_be_reproducible(node.blob) || has_entry(entries_, node.id)) continue;
            std::optional<Blob> value;
            for (int version = strict_version() - 1; !value && version >= oldest_version; --version)
                value = store_.find(runtime_, named.older_ids[version - 1][i]);
            if (!value) continue;
            write_entry(entry_path(entries_, node.id), node.id, *value);
            ++counts_.taken_over;
        }
    }

    /// Supplies the topmost blobs that the store has, and notes the misses above them. Returns how many of
    /// those have an entry that is older than `trusted_version`.
    std::size_t look_up(NamedForest named, int trusted_version) {
        Forest& forest = named.forest;
        named.older_ids.resize(trusted_version - 1);
        std::vector<Need> needs(forest.nodes.size());
        unnamed_inputs_.resize(forest.nodes.size());
        for (const auto root : forest.roots) needs[root] = Need::surely;
        for (std::size_t i = forest.nodes.size(); i-- > 0;) {
            auto& node = forest.nodes[i];
            if (needs[i] == Need::none || is_leaf(node) || (node.recipe && take_stored(node))) continue;
            const auto recipe = std::exchange(node.recipe, std::nullopt);
            const auto has_older = [&](const auto& ids) { return has_entry(entries_, ids[i]); };
            if (recipe && may_be_reproducible(node.blob) &&
                std::any_of(named.older_ids.begin(), named.older_ids.end(), has_older))
                ++counts_.older;
            const bool tries = recipe && (!recipe->code || recipe->code->text.starts_with("try:"));
            for (const auto input : node.inputs)
                needs[input] = std::max(needs[input], tries ? Need::maybe : needs[i]);
            misses_.push_back({std::move(node), i, needs[i], recipe.has_value(),
                               recipe ? recipe->size_bytes.value_or(0) : 0,
                               recipe ? recipe->code_blob : Blob{}});
        }
        return counts_.older;
    }

    ResultStore::Report compute(const EvaluationWatcher& watcher) {
        // The misses lie inputs last.
        while (!misses_.empty()) {
            const auto rest = evaluate_batch(watcher);
            for (; misses_.size() > rest; misses_.pop_back()) keep(misses_.back());
        }
        return counts_;
    }

private:
    bool take_stored(const Forest::Node& node) {
        const auto value = store_.find(runtime_, node.id);
        if (!value) return false;
        supply(node.blob, *value);
        ++counts_.found;
        return true;
    }

    /// Returns how many misses lie before the batch.
    std::size_t evaluate_batch(const EvaluationWatcher& watcher) {
        std::vector<Blob> batch;
        std::size_t rest = misses_.size();
        for (std::size_t bytes = 0; rest > 0 && bytes < store_batch_bytes;) {
            const auto& miss = misses_[--rest];
            if (miss.need != Need::surely) continue;
            batch.push_back(miss.node.blob);
            bytes += std::min(miss.bytes, store_batch_bytes);
        }
        eval_watched(runtime_, batch, watcher);
        return rest;
    }

    void keep(const Miss& miss) {
        const auto& node = miss.node;
        // The id of code that is a blob can't cover the files that it includes.
        bool unnamed = miss.code_blob && (!miss.code_blob.evaluated() || may_include(miss.code_blob));
        for (const auto input : node.inputs) unnamed = unnamed || unnamed_inputs_[input];
        unnamed_inputs_[miss.index] = unnamed;
        if (!miss.is_call || unnamed || !node.blob.evaluated() || !node.blob.reproducible()) return;
        write_entry(entry_path(entries_, node.id), node.id, node.blob);
        ++counts_.stored;
    }

    static bool may_include(const Blob& code) {
        std::string text{as_text(code.view<std::byte>())};
        std::erase_if(text, [](char c) { return c < 'a' || c > 'z'; }); // a line splice may divide the word
        return text.find("include") != std::string::npos;
    }

    const ResultStore& store_;
    const std::filesystem::path& entries_;
    const Runtime& runtime_;
    std::vector<Miss> misses_;
    /// For each node, whether it may depend on something that its id leaves out.
    std::vector<bool> unnamed_inputs_;
    ResultStore::Report counts_;
};

} // namespace
} // namespace lazycl::job

namespace lazycl {

ResultStore::ResultStore(const std::filesystem::path& folder)
    : entries_(folder / fmt::format("v{}", job::store_version)) {
    job::make_folder(entries_);
}

std::optional<Blob> ResultStore::find(const Runtime& runtime, std::string_view id) const {
    if (!job::has_entry(entries_, id)) return std::nullopt;
    try {
        job::DataFile file{job::entry_path(entries_, id)};
        const auto header = file.read_text(job::entry_header_bytes);
        const auto type = job::type_in_header(header);
        if (!type) return std::nullopt;
        const auto data = file.read_rest();
        if (header != job::entry_header(id, *type, job::as_text(data.bytes))) return std::nullopt;
        return graph::as_own(runtime.borrow(*type, data.bytes, data.mem));
    } catch (const FileError&) {
        return std::nullopt;
    }
}

ResultStore::Counts ResultStore::eval(const Runtime& runtime, const std::vector<Blob>& blobs,
                                      const EvaluationWatcher& watcher) const {
    return eval(runtime, blobs, watcher, {});
}

ResultStore::Report ResultStore::eval(const Runtime& runtime, const std::vector<Blob>& blobs,
                                      const EvaluationWatcher& watcher, const Older& older) const {
    const int trusted = older.trust_strict_version != 0 ? older.trust_strict_version : strict_version();
    if (trusted < 1 || trusted > strict_version())
        throw ArgumentError{fmt::format("strict version {} can't be trusted: this release knows 1 to {}",
                                        trusted, strict_version())};
    job::StoredEvaluation evaluation{*this, entries_, runtime};
    auto named = job::forest_with_older_ids(blobs);
    if (trusted < strict_version()) evaluation.take_over(named, trusted);
    const std::size_t unused = evaluation.look_up(std::move(named), trusted);
    if (unused != 0 && older.on_unused) older.on_unused(unused);
    const Report report = evaluation.compute(watcher);
    runtime.eval(blobs); // a replayed frame's results have yet to take their values from its calls
    return report;
}

} // namespace lazycl
