#pragma once

#include "runtime/plans.hpp"

#include <set>
#include <shared_mutex>

namespace lazycl::runtime {

/// A port, with all that one Runtime keeps about it.
struct Backend {
    Backend(std::shared_ptr<OpenCL> device, const Options& options);
    ~Backend() { home->closed = true; }
    Backend(const Backend&) = delete;
    Backend& operator=(const Backend&) = delete;

    const std::shared_ptr<OpenCL> port;
    /// The bytes that it may hold: the memory limit, or the device's own.
    const std::size_t capacity;
    const bool limited;
    const std::shared_ptr<Plans> plans;
    const std::shared_ptr<graph::Home> home;
    /// Batches share it. One that finds no room takes it alone, so that the room it makes stays its own.
    std::shared_mutex memory;

    std::atomic<std::uint64_t> batches = 0;
    std::atomic<std::uint64_t> spills = 0;
    std::atomic<std::uint64_t> stray_loads = 0;
    /// The port counts each as an upload, though it is no blob.
    std::atomic<std::uint64_t> fault_records = 0;
    std::atomic<bool> lost = false;

    /// Counts it, and warns if it is the first at its place.
    void note_stray_load(const StrayAccess& stray);

private:
    const WarningSink warn_;
    std::mutex warning_;
    std::set<std::string> warned_places_;
};
using BackendPtr = std::shared_ptr<Backend>;

/// What a Runtime is a handle to. It holds no blob, so that blobs can hold it.
class Engine final : public graph::Engine {
public:
    explicit Engine(Options options);

    void use(const std::string& name);
    void use(std::shared_ptr<OpenCL> port);
    [[nodiscard]] BackendPtr backend() const;
    [[nodiscard]] Stats stats() const;

    void evaluate(const Blob& blob, bool reading) override;

private:
    void make_current(BackendPtr backend);

    const Options options_;
    mutable std::mutex mutex_;
    BackendPtr current_;
    /// Those opened by name stay open, with their kernels and values, so that swapping back costs nothing.
    std::vector<BackendPtr> opened_;
    std::map<std::string, BackendPtr> by_name_;
    /// What the backends that are gone had counted.
    Stats retired_;
};

inline Engine& engine_of(const graph::EnginePtr& engine) { return static_cast<Engine&>(*engine); }

} // namespace lazycl::runtime
