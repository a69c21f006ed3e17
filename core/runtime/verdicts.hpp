// What a trial of a device has shown, kept for the process, and on disk for that version of the driver.
#pragma once

#include "device/disk_cache.hpp"

#include <map>
#include <mutex>

namespace lazycl::runtime {

class Verdicts {
public:
    /// `source` and `subject` tell one trial from another.
    Verdicts(const device::ListedDevice& listed, std::string_view source, const std::string& subject)
        : disk_(listed), key_(disk_.key(source, subject)), name_(listed.info.backend + subject) {}

    [[nodiscard]] std::optional<std::string> find() const {
        const std::lock_guard lock{kept().mutex};
        if (const auto found = kept().by_name.find(name_); found != kept().by_name.end())
            return found->second;
        return key_.empty() ? std::nullopt : disk_.load(key_);
    }

    void keep(const std::string& verdict) {
        if (!key_.empty() && disk_.is_writable()) disk_.store(key_, verdict);
        const std::lock_guard lock{kept().mutex};
        kept().by_name[name_] = verdict;
    }

private:
    struct Kept {
        std::mutex mutex;
        std::map<std::string, std::string> by_name;
    };
    static Kept& kept() {
        static auto* const all = new Kept;
        return *all;
    }

    device::DiskCache disk_;
    std::string key_, name_;
};

} // namespace lazycl::runtime
