#include "peers.hpp"

#include "plain_api.hpp"
#include "recurrent_net.hpp"

#include <fmt/core.h>

#include <cstdio>
#include <dlfcn.h>
#include <sstream>

namespace bench {
namespace {

constexpr std::string_view torch_script =
#include "torch_peers.py.inc"
    ;

/// What a shell command prints, or nothing if it fails. The arguments reach it as "$@", whatever they hold.
std::optional<std::string> output_of(std::string_view command,
                                     const std::vector<std::string_view>& arguments) {
    std::string line = "set --";
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        setenv(fmt::format("LAZYCL_BENCH_ARGUMENT_{}", i).c_str(), std::string{arguments[i]}.c_str(), 1);
        line += fmt::format(R"( "$LAZYCL_BENCH_ARGUMENT_{}")", i);
    }
    std::FILE* pipe = popen(fmt::format("{}; {}", line, command).c_str(), "r");
    if (pipe == nullptr) return std::nullopt;
    std::string output;
    for (int c = 0; (c = std::fgetc(pipe)) != EOF;) output += static_cast<char>(c);
    return pclose(pipe) == 0 ? std::optional{output} : std::nullopt;
}

/// The library stays loaded: these have threads and caches that outlive a call.
template <class Function>
Function* function_in(const char* library, const char* name) {
    void* handle = dlopen(library, RTLD_NOW);
    return handle == nullptr ? nullptr : reinterpret_cast<Function*>(dlsym(handle, name));
}

// CBLAS's constants, which CLBlast shares.
constexpr int row_major = 101, no_transpose = 111, transpose = 112;

} // namespace

std::optional<std::map<std::string, double>> python_seconds(const std::vector<std::string_view>& script) {
    const auto output = output_of(R"(python3 -c "$@")", script);
    if (!output) return std::nullopt;
    std::map<std::string, double> times;
    std::istringstream lines{*output};
    for (std::string name; lines >> name;) lines >> times[name];
    return times;
}

std::optional<double> torch_seconds(Context& context, const std::string& work) {
    if (!context.on_gpu() || context.smoke) return std::nullopt;
    if (!context.torch)
        context.torch = python_seconds({torch_script}).value_or(std::map<std::string, double>{});
    const auto found = context.torch->find(work);
    return found == context.torch->end() ? std::nullopt : std::optional{found->second};
}

std::optional<double> clblast_seconds(const Context& context, const Factors& factors) {
    using std::size_t;
    auto* sgemm =
        function_in<int(int, int, int, size_t, size_t, size_t, float, cl_mem, size_t, size_t, cl_mem, size_t,
                        size_t, float, cl_mem, size_t, size_t, cl_command_queue*, cl_event*)>(
            "libclblast.so.1", "CLBlastSgemm");
    if (sgemm == nullptr || context.smoke) return std::nullopt;
    PlainApi api{context.device.name};
    const size_t n = factors.side;
    cl_mem a = api.buffer(factors.a), b = api.buffer(factors.b), c = api.buffer(factors.a);
    cl_command_queue queue = api.queue();
    return median_seconds([&] {
        check_status(sgemm(row_major, no_transpose, no_transpose, n, n, n, 1, a, 0, n, b, 0, n, 0, c, 0, n,
                           &queue, nullptr),
                     "CLBlastSgemm");
        api.finish();
    });
}

std::optional<double> openblas_seconds(const Factors& factors) {
    auto* sgemm = function_in<void(int, int, int, int, int, int, float, const float*, int, const float*, int,
                                   float, float*, int)>("libopenblas.so.0", "cblas_sgemm");
    if (sgemm == nullptr) return std::nullopt;
    const int n = static_cast<int>(factors.side);
    std::vector<float> c(factors.a.size());
    return median_seconds([&] {
        sgemm(row_major, no_transpose, no_transpose, n, n, n, 1, factors.a.data(), n, factors.b.data(), n, 0,
              c.data(), n);
    });
}

std::optional<double> openblas_vector_seconds(const lazycl::View<float>& x,
                                              const lazycl::View<float>& matrix) {
    auto* sgemv = function_in<void(int, int, int, int, float, const float*, int, const float*, int, float,
                                   float*, int)>("libopenblas.so.0", "cblas_sgemv");
    if (sgemv == nullptr) return std::nullopt;
    std::vector<float> y(matrix.size() / x.size());
    const int k = static_cast<int>(x.size()), n = static_cast<int>(y.size());
    return median_seconds(
        [&] { sgemv(row_major, transpose, k, n, 1, matrix.data(), n, x.data(), 1, 0, y.data(), 1); });
}

double plain_product_seconds(const std::string& device_name, const Factors& factors) {
    PlainApi api{device_name};
    cl_kernel kernel = api.kernel(recurrent_net::product_code);
    cl_mem a = api.buffer(factors.a), b = api.buffer(factors.b), out = api.buffer(factors.a.size());
    const auto n = static_cast<cl_int>(factors.side);
    return median_seconds([&] {
        api.launch(kernel, factors.a.size(), out, a, b, n, n);
        api.finish();
    });
}

Times beside_plain_reading(const std::function<void()>& ours, const lazycl::DeviceInfo& device,
                           const lazycl::View<float>& floats) {
    constexpr std::size_t streams = 8, lanes = 16;
    PlainApi api{device.name};
    cl_kernel kernel = api.kernel(R"(opencl1.2:(global uint16* out, global const uint16* in, int n) {
        in += get_global_id(0) * 8 * n;
        uint16 all = 0;
        for (int i = 0; i < n; i++)
            for (int stream = 0; stream < 8; stream++) all ^= in[stream * n + i];
        out[get_global_id(0)] = all;
    })");
    const std::size_t units = device.compute_units;
    cl_mem in = api.buffer(floats), out = api.buffer(units * lanes);
    const auto n = static_cast<cl_int>(floats.size() / (units * streams * lanes));
    return in_turns(ours, [&] {
        api.launch_in_groups(kernel, units, 1, out, in, n);
        api.finish();
    });
}

std::optional<double> oclgrind_seconds(std::size_t side, bool check_races) {
    const auto output = output_of(
        fmt::format(R"(oclgrind {} "$1" --plain-product {})", check_races ? "--data-races" : "", side),
        {std::filesystem::read_symlink("/proc/self/exe").native()});
    return output ? std::optional{std::stod(*output)} : std::nullopt;
}

} // namespace bench
