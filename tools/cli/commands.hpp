// One function a command. Each returns the exit status, or throws.
#pragma once

#include <lazycl/job.hpp>

namespace lazycl::cli {

struct JobFile {
    std::string path;
    JobOptions options;
};

struct RunRequest {
    JobFile job;
    Options runtime;
    std::optional<std::string> out;
    std::optional<std::string> store;
    int trust_strict_version = 0;
    std::optional<std::string> trace;
    bool raw = false;
    bool json = false;
};

struct LowerRequest {
    Launch launch;
    std::vector<std::string> defines;
    std::vector<std::string> includes;
    std::string backend;
    std::string after;
    std::string without;
};

int devices_command(bool json);
int run_command(const RunRequest& request);
int verify_command(const JobFile& job, const std::vector<std::string>& backends);
int lower_command(const LowerRequest& request);
int graph_command(const JobFile& job, const std::string& backend);

} // namespace lazycl::cli
