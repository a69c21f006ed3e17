// An entry is the SHA-256 of its key and binary, in hex, and then the binary. It appears by rename, whole or
// not at all, so processes share the folder without locks.
// An empty entry says that its program has been compiled but not saved.
#include "device/disk_cache.hpp"

#include "base/files.hpp"
#include "base/sha256.hpp"

#include <lazycl/error.hpp>
#include <lazycl/version.hpp>

#include <fmt/core.h>

#include <unistd.h>

#include <charconv>

namespace lazycl::device {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t digest_length = 64;
constexpr std::size_t least_entry_bytes = 4096;

std::string_view environment(const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr ? value : "";
}

fs::path cache_root() {
    if (const auto own = environment("LAZYCL_CACHE_DIR"); !own.empty()) return fs::absolute(own);
    if (const auto xdg = environment("XDG_CACHE_HOME"); xdg.starts_with('/')) return fs::path{xdg} / "lazycl";
    if (const auto home = environment("HOME"); home.starts_with('/')) return fs::path{home} / ".cache/lazycl";
    return {};
}

bool includes_files(std::string_view source) {
    for (auto at = source.find('#'); at != std::string_view::npos; at = source.find('#', at + 1)) {
        const auto word = source.find_first_not_of(" \t", at + 1);
        if (word != std::string_view::npos && source.substr(word).starts_with("include")) return true;
    }
    return false;
}

std::string entry_checksum(const std::string& key, std::string_view binary) {
    return base::sha256(key + base::sha256(binary));
}

bool is_hex(std::string_view text, std::size_t length) {
    return text.size() == length && text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

/// What a writer that was killed leaves behind.
bool is_draft(const fs::path& path) {
    const auto stem = path.stem().string();
    return path.extension() == ".tmp" && stem.starts_with('.') && is_hex(stem.substr(1), 16);
}

} // namespace

DiskCache::DiskCache(const ListedDevice& device)
    : DiskCache(device.info, fmt::format("{}\n{}", device.plugin->name, device.version)) {
    if (device.table.save_binary == nullptr) folder_.clear();
}

DiskCache::DiskCache(const DeviceInfo& info, std::string_view kind) {
    if (const auto text = environment("LAZYCL_CACHE_LIMIT"); !text.empty()) {
        const auto [end, error] = std::from_chars(text.begin(), text.end(), limit_);
        if (error != std::errc{} || end != text.end())
            throw ArgumentError{fmt::format("LAZYCL_CACHE_LIMIT is '{}', which is no number of bytes", text)};
    }
    const auto root = cache_root();
    if (root.empty() || limit_ == 0) return;
    folder_ = root / "kernels";
    identity_ =
        fmt::format("{}\n{}\n{}\n{}\n{}", strict_version(), kind, info.vendor, info.name, info.driver);
    // Without its version, a new driver would be handed an old one's binaries.
    if (info.driver.empty() || info.name.empty()) folder_.clear();
}

std::string DiskCache::key(std::string_view source, std::string_view options) const {
    // The driver would read included files, whose contents no key of ours covers.
    if (folder_.empty() || includes_files(source)) return {};
    return base::sha256(base::sha256(identity_) + base::sha256(options) + base::sha256(source));
}

std::optional<std::string> DiskCache::load(const std::string& key) const {
    const auto path = fs::path{folder_} / key;
    std::error_code ignored;
    if (!fs::is_regular_file(path, ignored)) return std::nullopt;
    try {
        const auto entry = base::read_file(path, limit_);
        if (entry.size() <= digest_length) return std::nullopt;
        auto binary = entry.substr(digest_length);
        if (!entry.starts_with(entry_checksum(key, binary))) return std::nullopt;
        fs::last_write_time(path, fs::file_time_type::clock::now(), ignored); // eviction goes by last use
        return binary;
    } catch (const FileError&) {
        return std::nullopt;
    }
}

bool DiskCache::is_writable() const {
    std::error_code failure;
    fs::create_directories(folder_, failure);
    return !failure && access(folder_.c_str(), W_OK | X_OK) == 0;
}

bool DiskCache::mark_seen(const std::string& key) {
    if (std::error_code ignored; fs::exists(fs::path{folder_} / key, ignored)) return true;
    if (is_writable()) write_entry(key, {}, {});
    return false;
}

void DiskCache::store(const std::string& key, std::string_view binary) {
    if (!binary.empty()) write_entry(key, entry_checksum(key, binary), binary);
}

void DiskCache::write_entry(const std::string& key, std::string_view checksum, std::string_view binary) {
    const std::uint64_t size = std::max(least_entry_bytes, checksum.size() + binary.size());
    if (size > limit_) return;
    try {
        base::write_file(fs::path{folder_} / key, {checksum, binary});
        // Listing the folder for every entry would be quadratic.
        const std::uint64_t slack = limit_ / 16 + 1;
        const auto before = stored_bytes_.fetch_add(size);
        if (before == 0 || before / slack != (before + size) / slack) enforce_limit();
    } catch (const FileError&) {
    } catch (const fs::filesystem_error&) {
    }
}

void DiskCache::enforce_limit() const {
    struct Entry {
        fs::file_time_type used;
        std::uint64_t size;
        fs::path path;
    };
    std::vector<Entry> entries;
    const auto long_ago = fs::file_time_type::clock::now() - std::chrono::hours{1};
    std::error_code gone; // other processes evict too
    for (const auto& file : fs::directory_iterator{folder_}) {
        const Entry entry{file.last_write_time(gone), file.file_size(gone), file.path()};
        if (gone) continue;
        if (is_hex(entry.path.filename().string(), digest_length)) entries.push_back(entry);
        if (is_draft(entry.path) && entry.used < long_ago) fs::remove(entry.path, gone);
    }
    std::sort(entries.begin(), entries.end(), [](const Entry& a, const Entry& b) { return a.used > b.used; });
    std::uint64_t total = 0;
    for (const auto& entry : entries) {
        total += std::max<std::uint64_t>(entry.size, least_entry_bytes);
        if (total > limit_ - limit_ / 16) fs::remove(entry.path, gone);
    }
}

} // namespace lazycl::device
