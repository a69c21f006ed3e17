#include "commands.hpp"
#include "console.hpp"
#include "drafts.hpp"

#include <lazycl/error.hpp>
#include <lazycl/store.hpp>
#include <lazycl/version.hpp>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <cerrno>
#include <fstream>

namespace lazycl::cli {
namespace {

constexpr std::size_t values_shown = 8;

/// What is printed of an output.
struct Summary {
    std::string name;
    std::string id;
    Type type = Type::bytes;
    std::size_t bytes = 0;
    /// Empty if it is reproducible.
    std::string why;
    std::string digest;
    std::string first_values;
};

std::string first_values_of(const Blob& blob) {
    std::string text;
    for (std::size_t i = 0; i < std::min(blob.size(), values_shown); ++i) text += " " + element_text(blob, i);
    return blob.size() > values_shown ? text + " ..." : text;
}

void write_bytes(const std::filesystem::path& path, const View<std::byte>& bytes) {
    std::ofstream file{path, std::ios::binary};
    file.write(reinterpret_cast<const char*>(bytes.data()), static_cast<std::streamsize>(bytes.size()));
    file.close();
    if (!file) throw FileError{std::generic_category().message(errno)};
}

std::filesystem::path output_path(const RunRequest& request, const std::string& name) {
    return std::filesystem::path{*request.out} / (name + (request.raw ? ".bin" : ".npy"));
}

/// Writes a draft of `target`. The user knows nothing of drafts, so an error keeps only its cause.
void write_draft(Drafts& drafts, const std::filesystem::path& target,
                 const std::function<void(const std::filesystem::path&)>& write) {
    const auto draft = drafts.add(target);
    try {
        write(draft);
    } catch (const FileError& error) {
        const std::string_view message = error.what();
        const auto path_end = message.rfind("': ");
        throw FileError{fmt::format("can't write '{}': {}", target.string(),
                                    message.substr(path_end == message.npos ? 0 : path_end + 3))};
    }
}

/// Finds a place that can't be written before the work rather than after it.
void check_destinations(const RunRequest& request, const Job& job) {
    Drafts trial;
    if (request.out) {
        trial.make_folder(*request.out);
        for (const auto& output : job.outputs) trial.add(output_path(request, output.name));
    }
    if (request.trace) trial.add(*request.trace);
}

Summary deliver(const RunRequest& request, const Runtime& runtime, const Job::Output& output,
                Drafts& drafts) {
    // One download serves the digest, the values and the file.
    const auto bytes = output.blob.view<std::byte>();
    const Blob local = runtime.borrow(output.blob.type(), {bytes.data(), bytes.size()}, bytes.owner());
    if (request.out)
        write_draft(drafts, output_path(request, output.name), [&](const std::filesystem::path& draft) {
            request.raw ? write_bytes(draft, bytes) : local.save(draft);
        });
    return {output.name,
            {},
            local.type(),
            bytes.size(),
            output.blob.why_not_reproducible(),
            local.digest(),
            first_values_of(local)};
}

std::string text_report(const std::vector<Summary>& summaries) {
    std::string text;
    for (const auto& output : summaries) {
        text += fmt::format("{}: {}[{}], {} bytes{}\n  values{}\n  sha256 {}\n  id     {}\n", output.name,
                            name_of(output.type), output.bytes / size_of(output.type), output.bytes,
                            output.why.empty() ? "" : ", not reproducible", output.first_values,
                            output.digest, output.id);
        if (!output.why.empty()) text += fmt::format("  why    {}\n", output.why);
    }
    return text;
}

std::string json_report(const Runtime& runtime, const std::vector<Summary>& summaries,
                        const ResultStore::Report& store) {
    auto outputs = nlohmann::json::object();
    for (const auto& output : summaries) {
        outputs[output.name] = {{"bytes", output.bytes},
                                {"sha256", output.digest},
                                {"reproducible", output.why.empty()},
                                {"type", name_of(output.type)},
                                {"id", output.id}};
        if (!output.why.empty()) outputs[output.name]["why_not_reproducible"] = output.why;
    }
    const Stats stats = runtime.stats();
    const nlohmann::json counts{{"launches", stats.launches},
                                {"compiles", stats.compiles},
                                {"uploads", stats.uploads},
                                {"downloads", stats.downloads},
                                {"peak_device_bytes", stats.peak_device_bytes},
                                {"device_bytes", stats.device_bytes},
                                {"idle_bytes", stats.idle_bytes},
                                {"batches", stats.batches},
                                {"plans", stats.plans},
                                {"spills", stats.spills},
                                {"stray_loads", stats.stray_loads},
                                {"pending_nodes", stats.pending_nodes},
                                {"pending_bytes", stats.pending_bytes},
                                {"store_found", store.found},
                                {"store_stored", store.stored},
                                {"store_older", store.older},
                                {"store_taken_over", store.taken_over}};
    const nlohmann::json report{
        {"backend", runtime.device().backend}, {"outputs", outputs}, {"stats", counts}};
    return report.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
}

void warn_of_older_entries(std::size_t count) {
    fmt::print(stderr,
               "lazycl: the store has older entries for {} of this job's results, from before strict version "
               "{}. They may be wrong, so they are computed again.\nTo take them over instead, pass "
               "--trust-strict-version 1.\n",
               count, strict_version());
}

ResultStore::Report evaluate(const RunRequest& request, const Runtime& runtime,
                             const std::vector<Blob>& blobs) {
    const auto progress = progress_display();
    if (request.store)
        return ResultStore{*request.store}.eval(runtime, blobs, progress,
                                                {request.trust_strict_version, warn_of_older_entries});
    const auto evaluation = runtime.start(blobs);
    if (progress) progress(evaluation);
    evaluation.wait();
    return {};
}

} // namespace

int run_command(const RunRequest& request) {
    const ChromeTrace trace;
    auto options = request.runtime;
    if (request.trace) options.trace = trace.sink();
    options.warn = [](const std::string& message) { fmt::print(stderr, "lazycl: warning: {}\n", message); };
    const Runtime runtime{options};
    const Job job = load_job(runtime, request.job.path, request.job.options);
    check_destinations(request, job);
    const auto ids = merkle_ids(job.blobs());
    const auto store_counts = evaluate(request, runtime, job.blobs());

    Drafts drafts;
    if (request.out) drafts.make_folder(*request.out);
    std::vector<Summary> summaries;
    for (std::size_t i = 0; i < ids.size(); ++i)
        summaries.emplace_back(deliver(request, runtime, job.outputs[i], drafts)).id = ids[i];
    if (request.trace) write_draft(drafts, *request.trace, [&](const auto& draft) { trace.save(draft); });
    drafts.commit();
    print(request.json ? json_report(runtime, summaries, store_counts) : text_report(summaries));
    return 0;
}

} // namespace lazycl::cli
