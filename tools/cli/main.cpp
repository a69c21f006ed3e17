#include "commands.hpp"
#include "conform/conform.hpp"
#include "console.hpp"
#include "drafts.hpp"

#include <lazycl/error.hpp>
#include <lazycl/version.hpp>

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include <charconv>

namespace lazycl::cli {
namespace {

constexpr int failure_status = 1;
constexpr int bad_input_status = 2;

std::size_t byte_count(const std::string& text) {
    std::size_t count = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
    if (error != std::errc{} || end != text.data() + text.size())
        throw CLI::ValidationError{"--memory-limit", fmt::format("'{}' is not a number of bytes", text)};
    return count;
}

class CommandLine {
public:
    CommandLine() {
        app_.set_version_flag("--version",
                              fmt::format("lazycl {} (strict version {})", version(), strict_version()));
        app_.require_subcommand(0, 1);
        add_devices();
        add_run();
        add_verify();
        add_conform();
        add_lower();
        add_graph();
    }

    int execute(int argc, char** argv) {
        try {
            app_.parse(argc, argv);
        } catch (const CLI::Success& request) {
            std::ostringstream text;
            app_.exit(request, text);
            print(text.str());
            return 0;
        } catch (const CLI::ParseError& error) {
            throw InputError{fmt::format("{}\nSee 'lazycl --help'.", error.what())};
        }
        if (!action_) throw InputError{"a command is needed\n" + app_.help()};
        return action_();
    }

private:
    CLI::App& command(const std::string& name, const std::string& description, std::function<int()> action) {
        return *app_.add_subcommand(name, description)->callback([this, action = std::move(action)] {
            action_ = action;
        });
    }

    static void add_job(CLI::App& command, JobFile& job) {
        command.add_option("JOB", job.path, "The job file")->required();
        command.add_flag("--allow-download", job.options.allow_download, "Let the job reach the network");
    }

    static void add_path(CLI::App& command, const std::string& name, const std::string& kind,
                         std::optional<std::string>& into, const std::string& description) {
        const auto set = [&into, name](const std::string& path) {
            if (path.empty()) throw CLI::ValidationError{name, "the path is empty"};
            into = path;
        };
        command.add_option_function<std::string>(name, set, description)->type_name(kind);
    }

    void add_devices() {
        command("devices", "List the backends and their devices", [this] {
            return devices_command(json_);
        }).add_flag("--json", json_, "Print JSON");
    }

    void add_run() {
        auto& run = command("run", "Evaluate a job's outputs", [this] { return run_command(run_); });
        add_job(run, run_.job);
        run.add_option("--backend", run_.runtime.backend, "As 'lazycl devices' names it")->type_name("B");
        add_path(run, "--out", "DIR", run_.out, "Write each output there, as NAME.npy");
        run.add_flag("--raw", run_.raw, "With --out, write the bare bytes as NAME.bin");
        run.add_flag("--json", run_.json, "Print JSON");
        const auto set_fusion = [this](const std::string& name) {
            run_.runtime.fusion = name == "always"  ? Fusion::always
                                  : name == "never" ? Fusion::never
                                                    : Fusion::automatic;
        };
        run.add_option_function<std::string>("--fusion", set_fusion, "When calls are merged into one kernel")
            ->check(CLI::IsMember({"always", "auto", "never"}));
        const auto set_limit = [this](const std::string& text) {
            run_.runtime.memory_limit = byte_count(text);
        };
        run.add_option_function<std::string>("--memory-limit", set_limit, "Cap the device's memory")
            ->type_name("BYTES");
        add_path(run, "--store", "DIR", run_.store, "Reuse results from there, and add new ones");
        run.add_option("--trust-strict-version", run_.trust_strict_version,
                       "Take over the store's entries of this strict version and later")
            ->type_name("N")
            ->check(CLI::Range(1, strict_version()))
            ->needs("--store");
        add_path(run, "--trace", "FILE", run_.trace, "Write a Chrome trace");
    }

    void add_verify() {
        auto& verify = command("verify", "Run a job on several backends and compare the bits",
                               [this] { return verify_command(job_, backends_); });
        add_job(verify, job_);
        verify.add_option("--backend", backends_, "May be repeated; the default is every usable device")
            ->type_name("B")
            ->allow_extra_args(false);
    }

    void add_conform() {
        auto& test = command("conform", "Test a backend against known answers",
                             [this] { return conform(backend_, groups_); });
        test.add_option("--backend", backend_, "As 'lazycl devices' names it")->type_name("B");
        test.add_option("--group", groups_, "Only the groups whose names start so; may be repeated")
            ->type_name("TEXT")
            ->allow_extra_args(false);
    }

    void add_lower() {
        auto& lower = command("lower", "Print the strict source of a kernel file",
                              [this] { return lower_command(lower_); });
        lower.add_option("FILE", lower_.launch.file, "A file of OpenCL C")->required();
        lower.add_option("--kernel", lower_.launch.kernel, "Only this kernel")->type_name("NAME");
        lower.add_option("-D", lower_.defines, "Define a macro")
            ->type_name("NAME[=VALUE]")
            ->allow_extra_args(false);
        lower.add_option("-I", lower_.includes, "Look there for includes")
            ->type_name("DIR")
            ->allow_extra_args(false);
        lower.add_option("--options", lower_.launch.options, "Build options, as in a job");
        lower.add_option("--backend", lower_.backend, "For its device; by default for an unknown GPU")
            ->type_name("B");
        lower
            .add_option("--without", lower_.without,
                        "As if the device lacked these, as in doubles,subnormals")
            ->type_name("LIST");
        lower.add_option("--after", lower_.after, "Print the IR that this pass leaves")->type_name("PASS");
    }

    void add_graph() {
        auto& graph = command("graph", "Print a job's forest in Graphviz DOT",
                              [this] { return graph_command(job_, backend_); });
        add_job(graph, job_);
        graph.add_option("--backend", backend_, "Show the groups that it would fuse")->type_name("B");
    }

    CLI::App app_{"Runs OpenCL C kernels lazily, with the same bits on every backend.", "lazycl"};
    std::function<int()> action_;
    RunRequest run_;
    LowerRequest lower_;
    JobFile job_;
    std::string backend_;
    std::vector<std::string> backends_;
    std::vector<std::string> groups_;
    bool json_ = false;
};

int fail(const char* message, int status) {
    std::fprintf(stderr, "lazycl: %s\n", message);
    return status;
}

} // namespace
} // namespace lazycl::cli

int main(int argc, char** argv) {
    using namespace lazycl::cli;
    try {
        check_stdout();
        watch_signals();
        const int status = CommandLine{}.execute(argc, argv);
        print(""); // flushes, so that a command's unchecked writes fail here
        return status;
    } catch (const lazycl::InputError& error) {
        return fail(error.what(), bad_input_status);
    } catch (const std::bad_alloc&) {
        return fail("the host is out of memory", failure_status);
    } catch (const std::exception& error) {
        return fail(error.what(), failure_status);
    }
}
