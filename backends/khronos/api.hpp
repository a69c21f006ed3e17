// The Khronos C API as a table, so that a module can fill it from a loader or from a driver.
#pragma once

#include <lazycl/plugin.h>

#include <CL/cl.h>

#include <stdexcept>
#include <string>

// clang-format off
#define LAZYCL_KHRONOS_CALLS(X) \
    X(clGetPlatformIDs) X(clGetPlatformInfo) X(clGetDeviceIDs) X(clGetDeviceInfo) \
    X(clCreateContext) X(clReleaseContext) X(clCreateCommandQueue) X(clReleaseCommandQueue) \
    X(clCreateBuffer) X(clReleaseMemObject) X(clEnqueueMapBuffer) X(clEnqueueUnmapMemObject) \
    X(clCreateProgramWithSource) X(clCreateProgramWithBinary) X(clBuildProgram) X(clGetProgramInfo) \
    X(clGetProgramBuildInfo) X(clReleaseProgram) \
    X(clCreateKernel) X(clReleaseKernel) X(clGetKernelInfo) X(clGetKernelWorkGroupInfo) X(clSetKernelArg) \
    X(clEnqueueWriteBuffer) X(clEnqueueReadBuffer) X(clEnqueueCopyBuffer) X(clEnqueueFillBuffer) \
    X(clEnqueueNDRangeKernel) X(clEnqueueNativeKernel) X(clEnqueueMarkerWithWaitList) X(clFlush) X(clFinish) \
    X(clCreateImage) X(clEnqueueCopyBufferToImage) X(clEnqueueCopyImageToBuffer) \
    X(clEnqueueWriteImage) X(clEnqueueReadImage) X(clCreateSampler) X(clReleaseSampler) \
    X(clWaitForEvents) X(clGetEventInfo) X(clGetEventProfilingInfo) X(clRetainEvent) X(clReleaseEvent)
// clang-format on

namespace lazycl::khronos {

struct Api {
#define LAZYCL_MEMBER(name) decltype(&::name) name = nullptr; // NOLINT(bugprone-macro-parentheses)
    LAZYCL_KHRONOS_CALLS(LAZYCL_MEMBER)
#undef LAZYCL_MEMBER
};

/// Each module has its own, and fills it in while it lists its devices.
inline Api cl;

/// Thrown inside a module, and turned into a status at its edge.
struct Failure : std::runtime_error {
    Failure(lazycl_status kind, const std::string& text) : std::runtime_error{text}, status{kind} {}
    lazycl_status status;
};

/// "CL_OUT_OF_RESOURCES (-5)".
std::string error_name(cl_int code);
Failure failure_of(cl_int code, const char* call);

inline void check(cl_int code, const char* call) {
    if (code != CL_SUCCESS) throw failure_of(code, call);
}

/// What `query(size, value, size_out)` gives, up to its first zero; empty if it fails.
template <class Query>
std::string queried_text(const Query& query) {
    std::size_t size = 0;
    if (query(0, nullptr, &size) != CL_SUCCESS) return {};
    std::string text(size, '\0');
    if (size == 0 || query(size, text.data(), nullptr) != CL_SUCCESS) return {};
    return text.substr(0, text.find('\0'));
}

} // namespace lazycl::khronos
