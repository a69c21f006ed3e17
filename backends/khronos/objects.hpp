// What the plugin ABI's handles stand for. A lazycl_event is a cl_event.
#pragma once

#include "khronos/discovery.hpp"

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <set>

namespace lazycl::khronos {

template <auto release>
struct Releaser {
    template <class T>
    void operator()(T* object) const {
        (cl.*release)(object);
    }
};
using OwnedContext = std::unique_ptr<_cl_context, Releaser<&Api::clReleaseContext>>;
using OwnedQueue = std::unique_ptr<_cl_command_queue, Releaser<&Api::clReleaseCommandQueue>>;
using OwnedProgram = std::unique_ptr<_cl_program, Releaser<&Api::clReleaseProgram>>;
using OwnedKernel = std::unique_ptr<_cl_kernel, Releaser<&Api::clReleaseKernel>>;
using OwnedMem = std::unique_ptr<_cl_mem, Releaser<&Api::clReleaseMemObject>>;
using OwnedSampler = std::unique_ptr<_cl_sampler, Releaser<&Api::clReleaseSampler>>;
using OwnedEvent = std::unique_ptr<_cl_event, Releaser<&Api::clReleaseEvent>>;

inline cl_event event_of(lazycl_event* event) { return reinterpret_cast<cl_event>(event); }

} // namespace lazycl::khronos

struct lazycl_device {
    explicit lazycl_device(const lazycl::khronos::FoundDevice& listed);

    /// Like khronos::check, but finds out whether the failure has cost the device.
    void check(cl_int code, const char* call) const {
        if (code != CL_SUCCESS) fail(code, call);
    }
    [[noreturn]] void fail(cl_int code, const char* call) const;

    const lazycl::khronos::FoundDevice& found;
    lazycl::khronos::OwnedContext context;
    /// For mapping and probing; no kernel runs on it.
    lazycl::khronos::OwnedQueue side_queue;
    /// Those made so far, by their bits. There are only twenty kinds.
    std::map<std::uint32_t, lazycl::khronos::OwnedSampler> samplers;
    std::mutex samplers_mutex;
    /// How many waits slept at once after the last that stayed awake in vain, and how many still will.
    mutable struct { std::atomic<unsigned> left_out = 0, to_leave_out = 0; } lingering;
};

struct lazycl_queue {
    lazycl_queue(const lazycl_device& owner, bool timed);
    ~lazycl_queue();

    const lazycl_device& device;
    lazycl::khronos::OwnedQueue queue;
    /// The last command's event, if it has one. It saves `finish` a marker.
    lazycl::khronos::OwnedEvent last;
    /// Since the last `finish`: the commands, whether an event of one was handed out, and (on PoCL) whether a
    /// launch had several work-groups or left their size to the driver.
    std::size_t commands = 0;
    bool gave_event = false, may_have_groups = false;
};

struct lazycl_program {
    lazycl_program(const lazycl_device& owner, const char* source, const char* options);
    lazycl_program(const lazycl_device& owner, const void* binary, std::size_t size, const char* options);
    [[nodiscard]] std::vector<unsigned char> binary() const;

    const lazycl_device& device;
    /// A hash of the source or binary.
    const std::size_t identity;
    /// A generous guess at the files that its machine code takes.
    const std::size_t code_bytes;
    lazycl::khronos::OwnedProgram program;

private:
    void build(const char* options) const;
};

struct lazycl_buffer {
    lazycl_buffer(const lazycl_device& owner, cl_mem_flags flags, std::size_t size, void* host = nullptr);
    /// Takes over an image.
    lazycl_buffer(const lazycl_device& owner, lazycl::khronos::OwnedMem image);
    ~lazycl_buffer();
    void map(std::size_t size);

    const lazycl_device& device;
    lazycl::khronos::OwnedMem mem;
    /// Never reused, as addresses are.
    const std::uint64_t serial;
    void* mapped = nullptr;
};

/// A cl_kernel holds its arguments, so each thread that is launching needs its own.
struct lazycl_kernel {
    struct Argument {
        bool is_set = false;
        std::uint32_t kind = 0;
        std::uint64_t identity = 0; // a buffer's serial, or a size
        std::vector<unsigned char> value;
    };
    struct Instance {
        lazycl::khronos::OwnedKernel kernel;
        std::vector<Argument> arguments;
        /// The local sizes that it has run with, on PoCL.
        std::set<std::array<std::size_t, 3>> launched_shapes;
    };

    lazycl_kernel(const lazycl_program& owner, const char* entry, std::size_t& max_group_items);
    std::unique_ptr<Instance> take();
    void give_back(std::unique_ptr<Instance> instance);

    std::size_t promised_group_items = 0;
    /// Of the `local` variables that it declares. Asked of PoCL alone.
    cl_ulong local_bytes = 0;
    const std::size_t code_bytes;
    /// Equal for one kernel of equal programs.
    const std::size_t identity;

private:
    const lazycl_program& program_;
    const std::string name_;
    std::mutex mutex_;
    std::vector<std::unique_ptr<Instance>> idle_;
};
