#include "khronos/waits.hpp"

#include "khronos/pocl_turns.hpp"

#include <algorithm>
#include <chrono>
#include <thread>
#include <utility>

namespace lazycl::khronos {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// CL_COMPLETE, a state before it, or an error.
cl_int state_of(cl_event event) {
    cl_int state = CL_QUEUED;
    const cl_int code =
        cl.clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, nullptr);
    return code != CL_SUCCESS ? code : state;
}

/// NVIDIA's own waits keep a core busy. This spins while a sleep would be felt, then sleeps for a small part
/// of the time that has passed.
cl_int poll(cl_event event) {
    const auto start = Clock::now();
    for (;;) {
        if (const cl_int state = state_of(event); state <= CL_COMPLETE) return state;
        const auto waited = Clock::now() - start;
        if (waited > 30ms) std::this_thread::sleep_for(std::min<decltype(waited / 64)>(waited / 64, 5ms));
    }
}

/// Linux tends to wake PoCL's threads on one core, and to leave them there while the waiter's core sleeps. So
/// the waiter stays awake for a moment, and offers its core to them. On a busy machine that gives whole time
/// slices away, so after each moment that is in vain it leaves out more of the waits that follow.
void linger(const lazycl_device& device, cl_event event) {
    constexpr unsigned most_left_out = 255;
    auto& [left_out, to_leave_out] = device.lingering;
    if (state_of(event) <= CL_COMPLETE) return;
    if (const unsigned count = to_leave_out; count != 0) return to_leave_out.store(count - 1);
    const auto end = Clock::now() + 1ms;
    while (state_of(event) > CL_COMPLETE && Clock::now() < end) std::this_thread::yield();
    const unsigned before = left_out;
    if (Clock::now() < end)
        left_out = std::max(before, 1U) - 1;
    else
        to_leave_out = left_out = std::min(2 * before + 8, most_left_out);
}

cl_int await(const lazycl_device& device, cl_event event) {
    if (device.found.is_nvidia) return poll(event);
    const cl_int code = cl.clWaitForEvents(1, &event);
    return code == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST ? std::min(state_of(event), -1) : code;
}

/// Waits through an event where it can, since clFinish needn't report a command that failed.
cl_int drain(lazycl_queue& queue) {
    const auto& found = queue.device.found;
    auto last = std::move(queue.last);
    if (last && may_linger(queue)) linger(queue.device, last.get());
    queue.commands = 0;
    queue.gave_event = queue.may_have_groups = false;
    // On PoCL a marker costs as much as a launch, and its commands can't fail once they are queued.
    if (found.is_pocl_cpu || (found.before_1_2 && !last)) return cl.clFinish(queue.queue.get());
    if (!last) {
        cl_event marker = nullptr;
        const cl_int code = cl.clEnqueueMarkerWithWaitList(queue.queue.get(), 0, nullptr, &marker);
        if (code != CL_SUCCESS) return code;
        last.reset(marker);
    }
    const cl_int code = cl.clFlush(queue.queue.get());
    return code != CL_SUCCESS ? code : await(queue.device, last.get());
}

} // namespace

bool may_linger(const lazycl_queue& queue) {
    // A long chain of small launches runs faster with PoCL's threads where they are, and one group needs only
    // one.
    constexpr std::size_t few_commands = 4;
    return queue.may_have_groups && queue.commands <= few_commands;
}

void flush(lazycl_queue* queue) {
    // NVIDIA starts an idle queue's first command at once, and a flush is a twentieth of a small frame.
    if (queue->device.found.is_nvidia && queue->commands == 1 && !queue->gave_event) return;
    queue->device.check(cl.clFlush(queue->queue.get()), "clFlush");
}

void finish(lazycl_queue* queue) {
    const cl_int code = drain(*queue);
    if (queue->device.found.is_pocl_cpu) forget_turns(*queue);
    if (code == CL_SUCCESS) return;
    cl.clFinish(queue->queue.get()); // it may be the wait that failed, with the commands still running
    queue->device.fail(code, "a queued command");
}

void wait(lazycl_device* device, lazycl_event* event) {
    device->check(await(*device, event_of(event)), "a queued command");
}

int has_finished(lazycl_event* event) { return state_of(event_of(event)) == CL_COMPLETE ? 1 : 0; }

void release_event(lazycl_event* event) { cl.clReleaseEvent(event_of(event)); }

void event_times(lazycl_event* event, std::uint64_t* times) {
    for (const cl_profiling_info what :
         {CL_PROFILING_COMMAND_QUEUED, CL_PROFILING_COMMAND_START, CL_PROFILING_COMMAND_END})
        check(cl.clGetEventProfilingInfo(event_of(event), what, sizeof(cl_ulong), times++, nullptr),
              "clGetEventProfilingInfo");
}

} // namespace lazycl::khronos
