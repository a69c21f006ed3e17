// The peer that uses no library: Khronos's C API, with as little around it as keeps the benchmarks short.
#pragma once

#include <CL/cl.h>

#include <memory>
#include <span>
#include <string>
#include <vector>

namespace bench {

/// Throws for anything but CL_SUCCESS.
void check_status(cl_int status, const char* call);

/// One device. What it hands out lives as long as it does.
class PlainApi {
public:
    /// The first device of that name, or of any name if it is empty.
    explicit PlainApi(const std::string& device_name);

    [[nodiscard]] cl_command_queue queue() const { return queue_; }

    /// Takes `opencl1.2:(params){body}`. The driver sees it as it is, after a definition of `sigmoid`.
    cl_kernel kernel(std::string_view code);
    cl_mem buffer(std::size_t floats);
    cl_mem buffer(std::span<const float> contents);
    std::span<float> pinned(std::size_t floats);

    /// These three don't wait.
    void write(cl_mem buffer, std::span<const float> contents) const;
    template <class... Arguments>
    void launch(cl_kernel kernel, std::size_t items, Arguments... arguments) const {
        launch_in_groups(kernel, items, 0, arguments...);
    }
    /// A `group` of 0 leaves its size to the driver.
    template <class... Arguments>
    void launch_in_groups(cl_kernel kernel, std::size_t items, std::size_t group,
                          Arguments... arguments) const {
        cl_uint index = 0;
        // NOLINTNEXTLINE(bugprone-sizeof-expression): a buffer is passed as its handle
        (check_status(clSetKernelArg(kernel, index++, sizeof arguments, &arguments), "clSetKernelArg"), ...);
        check_status(clEnqueueNDRangeKernel(queue_, kernel, 1, nullptr, &items, group != 0 ? &group : nullptr,
                                            0, nullptr, nullptr),
                     "clEnqueueNDRangeKernel");
    }

    void read(cl_mem buffer, std::span<float> into) const;
    void finish() const;

    ~PlainApi();
    PlainApi(const PlainApi&) = delete;
    PlainApi& operator=(const PlainApi&) = delete;

private:
    template <class Handle, class Release, class Create, class... Arguments>
    Handle make(const char* call, Release release, Create create, Arguments... arguments);

    cl_device_id device_ = nullptr;
    cl_context context_ = nullptr;
    cl_command_queue queue_ = nullptr;
    std::vector<std::shared_ptr<void>> owned_;
};

} // namespace bench
