#include "job/npz.hpp"

#include "job/messages.hpp"

#include <zip.h>

#include <map>

namespace lazycl::job {
namespace {

using Archive = std::unique_ptr<zip_t, void (*)(zip_t*)>;

[[noreturn]] void refuse_archive(zip_error_t* error) {
    throw FileError{fmt::format("the .npz archive can't be unpacked: {}", zip_error_strerror(error))};
}

Archive open_archive(const std::filesystem::path& path) {
    int code = 0;
    if (zip_t* archive = zip_open(path.c_str(), ZIP_RDONLY, &code)) return {archive, zip_discard};
    zip_error_t error;
    zip_error_init_with_code(&error, code);
    const std::unique_ptr<zip_error_t, void (*)(zip_error_t*)> cleanup{&error, zip_error_fini};
    refuse_archive(&error);
}

zip_uint64_t find_array(zip_t* archive, std::optional<std::string_view> key) {
    constexpr std::string_view suffix = ".npy";
    std::map<std::string_view, zip_uint64_t> arrays;
    for (zip_int64_t i = 0; i < zip_get_num_entries(archive, 0); ++i) {
        const char* text = zip_get_name(archive, i, 0);
        if (text == nullptr) refuse_archive(zip_get_error(archive));
        // The Finder adds a file of metadata for each one that it packs.
        const std::string_view name = text;
        if (name.ends_with(suffix) && !name.starts_with("__MACOSX/"))
            arrays[name.substr(0, name.size() - suffix.size())] = i;
    }
    if (arrays.empty()) throw FileError{"the .npz archive holds no array"};
    if (!key && arrays.size() == 1) return arrays.begin()->second;
    if (key && arrays.contains(*key)) return arrays[*key];
    std::string keys;
    for (const auto& array : arrays) keys.append(keys.empty() ? "" : ", ").append(array.first);
    throw FileError{
        key ? fmt::format("it has no array {}; its keys are: {}", quote(*key), printable(keys, 400))
            : fmt::format("it holds {} arrays, so a 'key' must name one of: {}", arrays.size(),
                          printable(keys, 400))};
}

class NpzArray final : public DataReader {
public:
    NpzArray(const std::filesystem::path& path, std::optional<std::string_view> key)
        : archive_(open_archive(path)) {
        const zip_uint64_t index = find_array(archive_.get(), key);
        zip_stat_t facts;
        if (zip_stat_index(archive_.get(), index, 0, &facts) == 0)
            file_.reset(zip_fopen_index(archive_.get(), index, 0));
        if (!file_) refuse_archive(zip_get_error(archive_.get()));
        remaining_ = facts.size;
    }

private:
    void read(std::span<std::byte> into) override {
        while (!into.empty()) {
            const std::size_t size = read_some(into);
            if (size == 0) throw FileError{"the array is shorter than the .npz archive says"};
            into = into.subspan(size);
        }
        // libzip compares the checksum when it meets the end.
        if (std::byte extra{}; remaining_ == 0 && read_some({&extra, 1}) != 0)
            throw FileError{"the array is longer than the .npz archive says"};
    }

    std::size_t read_some(std::span<std::byte> into) {
        constexpr std::size_t most = 1 << 30; // zlib counts in 32 bits
        const zip_int64_t size = zip_fread(file_.get(), into.data(), std::min(into.size(), most));
        if (size < 0) refuse_archive(zip_file_get_error(file_.get()));
        return size;
    }

    Archive archive_;
    std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file_{nullptr, zip_fclose};
};

} // namespace

std::unique_ptr<DataReader> open_npz_array(const std::filesystem::path& path,
                                           std::optional<std::string_view> key) {
    return std::make_unique<NpzArray>(path, key);
}

} // namespace lazycl::job
