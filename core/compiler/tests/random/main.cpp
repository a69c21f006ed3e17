// Compares random kernels with `reference`, on the device that LAZYCL_BACKEND names. See CONTRIBUTING.md.
#include "generator.hpp"
#include "reducer.hpp"

#include <lazycl/devices.hpp>

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include <deque>

namespace random_kernels {
namespace {

struct Settings {
    std::uint64_t first_seed = 0;
    std::uint64_t programs = 0;
    unsigned kernels = 8;
    unsigned jobs = 1;
    double time_limit = 60;
    bool as_gpu = false;
    bool overruns = false;
    bool integers = false;
    /// Empty for all.
    std::vector<Family> families;
    std::string folder = ".";
    std::vector<std::string> files;
};

std::uint64_t next_seed(const Settings& settings, std::uint64_t seed) {
    while (!settings.families.empty() && std::ranges::count(settings.families, family_of(seed)) == 0) ++seed;
    return seed;
}

Program program_for(const Settings& settings, std::uint64_t seed, Abilities abilities) {
    abilities.floats = !settings.integers;
    return generate(seed, settings.kernels, abilities, settings.overruns);
}

Port open_device() { return lazycl::open_backend(""); }

void say(const std::string& text) {
    fmt::print("{}\n", text);
    std::fflush(stdout);
}

std::string describe(const Verdict& verdict) {
    return fmt::format("{}{}{}", outcome_names[static_cast<int>(verdict.outcome)],
                       verdict.detail.empty() ? "" : ": ", verdict.detail);
}

struct Tally {
    void add(const Program& program, const Verdict& verdict) {
        ++programs[static_cast<int>(verdict.outcome)];
        if (verdict.outcome != Outcome::equal) {
            // A refusal keeps the promise.
            clean &= verdict.outcome == Outcome::refused;
            return;
        }
        equal += program.kernels;
        with_barriers += program.with_barriers;
        fused += verdict.fused;
        overran += verdict.overran ? 1 : 0;
        for (const auto& [pass, kernels] : verdict.passes) passes[pass] += kernels;
    }

    [[nodiscard]] std::string line() const {
        std::string text = fmt::format(
            "kernels: {} equal, of which {} with barriers, {} fused; programs:", equal, with_barriers, fused);
        for (std::size_t i = 0; i < programs.size(); ++i)
            text += fmt::format("{} {} {}", i == 0 ? "" : ",", programs[i], outcome_names[i]);
        for (const auto& [pass, kernels] : passes) text += fmt::format("; {} {}", pass, kernels);
        return overran == 0 ? text
                            : fmt::format("{}; {} of the equal ones went out of bounds", text, overran);
    }

    std::uint64_t equal = 0, with_barriers = 0, fused = 0, overran = 0;
    std::array<std::uint64_t, outcome_names.size()> programs{};
    std::map<std::string, std::uint64_t> passes;
    bool clean = true;
};

struct Job {
    explicit Job(double time_limit) : worker(open_device, Worker::Seconds{time_limit}) {}
    Worker worker;
    std::optional<Program> program;
};

int run_seeds(const Settings& settings) {
    std::filesystem::create_directories(settings.folder);
    std::deque<Job> jobs;
    while (jobs.size() < settings.jobs) jobs.emplace_back(settings.time_limit);
    const Worker::Device device = jobs.front().worker.device();
    say(device.name + (settings.as_gpu ? ", posing as a GPU" : ""));
    Tally tally;
    std::uint64_t seed = settings.first_seed;
    for (std::uint64_t started = 0, finished = 0; finished < settings.programs;) {
        for (Job& job : jobs) {
            if (const auto verdict = job.program ? job.worker.verdict() : std::nullopt) {
                tally.add(*job.program, *verdict);
                if (verdict->outcome != Outcome::equal) {
                    const auto path =
                        std::filesystem::path(settings.folder) /
                        fmt::format("random_{}{}.cl", job.program->seed, settings.as_gpu ? "_as_gpu" : "");
                    save(*job.program, path);
                    say(fmt::format("{}: {}", path.string(), describe(*verdict)));
                }
                job.program.reset();
                if (++finished % 100 == 0 && finished < settings.programs) say("so far, " + tally.line());
            }
            if (job.program || started == settings.programs) continue;
            ++started;
            seed = next_seed(settings, seed);
            job.program = program_for(settings, seed++, device.abilities);
            job.program->as_gpu = settings.as_gpu;
            job.worker.start(*job.program);
        }
    }
    say(tally.line());
    return tally.clean ? 0 : 1;
}

int replay_files(const Settings& settings) {
    Worker worker(open_device, Worker::Seconds{settings.time_limit});
    say(worker.device().name);
    Tally tally;
    for (const std::string& file : settings.files) {
        const Program program = load(file);
        const Verdict verdict = worker.judge(program);
        tally.add(program, verdict);
        say(fmt::format("{}: {}", file, describe(verdict)));
    }
    say(tally.line());
    return tally.clean ? 0 : 1;
}

int reduce_files(const Settings& settings) {
    for (const std::string& file : settings.files) {
        Worker worker(open_device, Worker::Seconds{settings.time_limit});
        const auto path = std::filesystem::path(file).replace_extension(".reduced.cl");
        const Program smallest =
            reduce(load(file), worker, [&](const Program& program, const Verdict& verdict) {
                save(program, path);
                say(fmt::format("{} bytes, {}", program.source.size(), describe(verdict)));
            });
        save(smallest, path);
        say(fmt::format("{}\nSaved as {}", smallest.source, path.string()));
    }
    return 0;
}

int print_program(const Settings& settings) {
    Worker worker(open_device, Worker::Seconds{settings.time_limit});
    say(to_text(program_for(settings, settings.first_seed, worker.device().abilities)));
    return 0;
}

} // namespace
} // namespace random_kernels

int main(int argc, char** argv) try {
    using namespace random_kernels;
    // No program comes twice, and PoCL compiles a kernel again to save its binary.
    setenv("LAZYCL_CACHE_LIMIT", "0", 0);
    Settings settings;
    CLI::App app{
        "Compares random kernels with the reference backend, on the device that LAZYCL_BACKEND names."};
    app.require_subcommand(1)->fallthrough()->option_defaults()->always_capture_default();
    app.add_option("--time-limit", settings.time_limit,
                   "Seconds in which the device must compile and run a program")
        ->check(CLI::PositiveNumber);
    app.add_option("--kernels", settings.kernels, "Kernels in a program")->check(CLI::Range(1, 32));
    app.add_flag("--overruns", settings.overruns, "Plant accesses out of bounds");
    app.add_flag("--integers", settings.integers, "Leave floats out");
    CLI::App& run = *app.add_subcommand("run", "Try programs, and save each that isn't equal");
    run.add_option("first-seed", settings.first_seed)->required();
    run.add_option("programs", settings.programs)->required();
    run.add_option("-j,--jobs", settings.jobs, "Programs at a time")->check(CLI::Range(1, 256));
    run.add_flag("--as-gpu", settings.as_gpu, "Give the device the code that is written for GPUs");
    const std::map<std::string, Family> families{{"groups", Family::groups},
                                                 {"images", Family::images},
                                                 {"lone-items", Family::lone_items},
                                                 {"loop-nests", Family::loop_nests},
                                                 {"wide-chain", Family::wide_chain},
                                                 {"small-chain", Family::small_chain},
                                                 {"element-chains", Family::element_chains}};
    run.add_option("--only", settings.families, "Skip the seeds of other families")
        ->delimiter(',')
        ->transform(CLI::CheckedTransformer(families));
    run.add_option("--save", settings.folder, "The folder for saved programs");
    CLI::App& replay = *app.add_subcommand("replay", "Try saved programs again");
    CLI::App& shrink = *app.add_subcommand("reduce", "Shrink saved programs, each into NAME.reduced.cl");
    for (CLI::App* command : {&replay, &shrink})
        command->add_option("files", settings.files)->required()->check(CLI::ExistingFile);
    app.add_subcommand("print", "Print the program of a seed")
        ->add_option("seed", settings.first_seed)
        ->required();
    CLI11_PARSE(app, argc, argv);
    if (run) return run_seeds(settings);
    if (replay) return replay_files(settings);
    return shrink ? reduce_files(settings) : print_program(settings);
} catch (const std::exception& error) {
    std::fprintf(stderr, "random_kernels: %s\n", error.what());
    return 2;
}
