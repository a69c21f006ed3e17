// The two processes exchange lines of JSON. A request is a program's text, or "" to ask about the device. The
// child answers with null when it turns from `reference` to the device, and then with a verdict.
#include "worker.hpp"

#include <lazycl/error.hpp>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <csignal>
#include <cstring>
#include <system_error>
#include <utility>

#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

namespace random_kernels {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Abilities, floats, group_items)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Worker::Device, name, abilities)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Verdict, outcome, detail, fused, overran, passes)

namespace {

using Json = nlohmann::json;
using Clock = std::chrono::steady_clock;

/// If the other end has gone, the next read says so.
void send_line(int socket, const Json& message) {
    const std::string line = message.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
    ::send(socket, line.data(), line.size(), MSG_NOSIGNAL);
}

/// False once the other end has gone.
bool receive(int socket, std::string& into) {
    std::array<char, 65536> piece{};
    const ssize_t count = read(socket, piece.data(), piece.size());
    if (count > 0) into.append(piece.data(), count);
    return count > 0;
}

std::optional<Json> take_line(std::string& received) {
    const std::size_t end = received.find('\n');
    if (end == std::string::npos) return std::nullopt;
    Json message = Json::parse(received.substr(0, end));
    received.erase(0, end + 1);
    return message;
}

/// The child's life. It never returns into the parent's code.
[[noreturn]] void serve(int socket, const std::function<Port()>& open) noexcept {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    const rlimit no_core{};
    setrlimit(RLIMIT_CORE, &no_core);
    // A test framework's handlers would go on with the tests.
    for (const int signal : {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV}) std::signal(signal, SIG_DFL);
    Port port;
    const auto device = [&] {
        send_line(socket, nullptr);
        return port ? port : port = open();
    };
    for (std::string received; receive(socket, received);) {
        const auto request = take_line(received);
        if (!request) continue;
        try {
            if (const std::string text = *request; !text.empty()) {
                send_line(socket, judge(from_text(text), device));
            } else {
                const lazycl::DeviceInfo& info = device()->info();
                const Worker::Device answer{
                    fmt::format("{} ({}, driver {})", info.name, info.backend, info.driver),
                    abilities_of(info)};
                send_line(socket, Verdict{.detail = Json(answer).dump()});
            }
        } catch (const std::exception& error) {
            send_line(socket, Verdict{Outcome::invalid, error.what()});
        }
    }
    _exit(0);
}

} // namespace

void Worker::send(const std::string& request) {
    if (child_ == 0) {
        std::array<int, 2> ends{};
        std::fflush(nullptr);
        if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
            throw std::system_error{errno, std::generic_category(), "socketpair"};
        const pid_t child = fork();
        if (child < 0) throw std::system_error{errno, std::generic_category(), "fork"};
        if (child == 0) serve(ends[1], open_);
        close(ends[1]);
        child_ = child;
        socket_ = ends[0];
    }
    send_line(socket_, request);
    on_device_ = false;
    since_ = Clock::now();
}

std::string Worker::stop() {
    if (child_ == 0) return {};
    int status = 0;
    kill(child_, SIGKILL);
    waitpid(std::exchange(child_, 0), &status, 0);
    close(socket_);
    received_.clear();
    return WIFSIGNALED(status) ? strsignal(WTERMSIG(status))
                               : fmt::format("exit status {}", WEXITSTATUS(status));
}

Worker::Device Worker::device() {
    send("");
    std::optional<Verdict> answer;
    while (!answer) answer = verdict();
    if (answer->outcome != Outcome::equal) throw lazycl::BackendUnavailable{answer->detail};
    return Json::parse(answer->detail);
}

void Worker::start(const Program& program) { send(to_text(program)); }

std::optional<Verdict> Worker::verdict() {
    pollfd watched{.fd = socket_, .events = POLLIN};
    const bool has_news = poll(&watched, 1, 2) > 0;
    if (has_news && !receive(socket_, received_))
        return on_device_ ? Verdict{Outcome::crashed, stop()}
                          : Verdict{Outcome::invalid, "reference crashed: " + stop()};
    while (const auto message = take_line(received_)) {
        if (message->is_null()) {
            on_device_ = true;
            reference_time = Clock::now() - since_;
            since_ = Clock::now();
            continue;
        }
        // A device that has failed may fail whatever comes next.
        const Verdict verdict = *message;
        if (verdict.outcome == Outcome::failed) stop();
        return verdict;
    }
    const Seconds limit = on_device_ ? limit_ : reference_limit;
    if (has_news || Clock::now() - since_ < limit) return std::nullopt;
    stop();
    return Verdict{
        on_device_ ? Outcome::hung : Outcome::invalid,
        fmt::format("no result from {} in {:.3g} s", on_device_ ? "the device" : "reference", limit.count())};
}

Verdict Worker::judge(const Program& program) {
    start(program);
    for (;;)
        if (const auto answer = verdict()) return *answer;
}

} // namespace random_kernels
