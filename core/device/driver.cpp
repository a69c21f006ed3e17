#include "device/driver.hpp"

#include "math/fp_mode.hpp"

#include <lazycl/error.hpp>

#include <fmt/core.h>

#include <csignal>
#include <thread>

namespace lazycl::device {

void on_clean_threads(std::size_t count, const std::function<void(std::size_t)>& work) {
    std::vector<std::exception_ptr> failures(count);
    const auto run = [&](std::size_t index) {
        const math::DefaultFpMode mode;
        // LLVM gives the thread a signal stack of its own, which AddressSanitizer would try to unmap.
        stack_t signal_stack{};
        sigaltstack(nullptr, &signal_stack);
        try {
            work(index);
        } catch (...) {
            failures[index] = std::current_exception();
        }
        sigaltstack(&signal_stack, nullptr);
    };
    try {
        std::vector<std::jthread> threads;
        threads.reserve(count);
        for (std::size_t index = 0; index < count; ++index) threads.emplace_back(run, index);
    } catch (const std::system_error& error) {
        throw EvaluationError{fmt::format("can't start a thread: {}", error.what())};
    }
    for (const auto& failure : failures)
        if (failure) std::rethrow_exception(failure);
}

void on_clean_thread(const std::function<void()>& work) {
    on_clean_threads(1, [&](std::size_t) { work(); });
}

Driver::Driver(const ListedDevice& listed, TraceSink sink) : ListedDevice{listed}, trace{std::move(sink)} {
    on_clean_thread([this] {
        lazycl_device* opened = nullptr;
        if (table.open(index, &opened) != LAZYCL_OK)
            throw BackendUnavailable{fmt::format("backend '{}' can't open its device '{}': {}", info.backend,
                                                 info.name, plugin->last_error())};
        handle_ = {opened, {table.close}};
    });
}

void Driver::fail(lazycl_status status, std::string_view subject) {
    if (status == LAZYCL_DEVICE_LOST) lost_ = true;
    const auto about = subject.empty() ? std::string{} : fmt::format("{} on ", subject);
    base::throw_status(status, fmt::format("{}{}: {}", about, info.backend, plugin->last_error()));
}

void Driver::refuse_if_lost() const {
    if (lost_)
        throw DeviceLost{fmt::format("{}: the device '{}' was lost, with every value that only it held",
                                     info.backend, info.name)};
}

void Driver::trace_since(Clock::time_point begin, const char* category, std::string_view name,
                         std::string_view track) const {
    if (trace) trace({category, std::string{name}, std::string{track}, begin, Clock::now()});
}

} // namespace lazycl::device
