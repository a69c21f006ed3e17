// Compiled programs on disk. The cache is only ever a help: nothing here throws for a file's sake.
#pragma once

#include "device/driver.hpp"

namespace lazycl::device {

class DiskCache {
public:
    /// Reads LAZYCL_CACHE_DIR and LAZYCL_CACHE_LIMIT, and touches no file.
    explicit DiskCache(const ListedDevice& device);
    /// For what we find out about a device, in place of its programs.
    explicit DiskCache(const DeviceInfo& device) : DiskCache(device, "findings") {}

    /// An entry's name; empty if there is no cache.
    [[nodiscard]] std::string key(std::string_view source, std::string_view options) const;

    /// Only bytes that were stored under this key, whole.
    [[nodiscard]] std::optional<std::string> load(const std::string& key) const;
    /// Makes the folder, and says whether `store` has a chance.
    [[nodiscard]] bool is_writable() const;
    /// Notes that the key is in use, and says whether it had been before.
    bool mark_seen(const std::string& key);
    void store(const std::string& key, std::string_view binary);

private:
    DiskCache(const DeviceInfo& info, std::string_view kind);
    void write_entry(const std::string& key, std::string_view checksum, std::string_view binary);
    void enforce_limit() const;

    std::string folder_;
    std::string identity_;
    std::uint64_t limit_ = std::uint64_t{256} << 20;
    std::atomic<std::uint64_t> stored_bytes_ = 0;
};

} // namespace lazycl::device
