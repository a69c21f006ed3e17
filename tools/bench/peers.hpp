// Other libraries. Each is looked for at run time; one that is missing gives no time.
#pragma once

#include "bench.hpp"

namespace bench {

/// Runs a Python script, which is followed by its arguments, and gives the lines "WORK SECONDS" that it
/// prints. Empty if it fails.
std::optional<std::map<std::string, double>> python_seconds(const std::vector<std::string_view>& script);

/// One of the works of torch_peers.py. The first use runs them all, in a child process.
std::optional<double> torch_seconds(Context& context, const std::string& work);

/// Two square matrices on the host.
struct Factors {
    std::size_t side;
    lazycl::View<float> a, b;
};
std::optional<double> clblast_seconds(const Context& context, const Factors& factors);
std::optional<double> openblas_seconds(const Factors& factors);
/// A vector times a matrix.
std::optional<double> openblas_vector_seconds(const lazycl::View<float>& x,
                                              const lazycl::View<float>& matrix);

/// The net's product kernel through the C API, on the device of that name.
double plain_product_seconds(const std::string& device_name, const Factors& factors);

/// `ours` in turns with a kernel that only reads the floats, through the C API, with a share for each compute
/// unit.
Times beside_plain_reading(const std::function<void()>& ours, const lazycl::DeviceInfo& device,
                           const lazycl::View<float>& floats);

/// Runs this program again under Oclgrind, where it prints `plain_product_seconds`.
std::optional<double> oclgrind_seconds(std::size_t side, bool check_races);

} // namespace bench
