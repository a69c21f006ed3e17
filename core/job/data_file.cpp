#include "job/data_file.hpp"

#include "job/messages.hpp"

#include <cerrno>

namespace lazycl::job {

DataFile::DataFile(const std::filesystem::path& path) {
    // Asked before opening, which would wait forever on a pipe with no writer.
    std::error_code error;
    const auto status = std::filesystem::status(path, error);
    if (!error && !std::filesystem::is_regular_file(status)) throw FileError{"it is not a regular file"};
    if (!error) remaining_ = std::filesystem::file_size(path, error);
    if (error) throw FileError{error.message()};
    file_.reset(std::fopen(path.c_str(), "rbe"));
    if (!file_) throw FileError{std::generic_category().message(errno)};
}

void DataFile::read(std::span<std::byte> into) {
    if (!into.empty() && std::fread(into.data(), into.size(), 1, file_.get()) != 1)
        throw FileError{std::ferror(file_.get()) != 0 ? std::generic_category().message(errno)
                                                      : "it shrank while it was being read"};
}

std::string DataReader::read_text(std::size_t size) {
    std::string text(std::min(size, remaining_), '\0');
    remaining_ -= text.size();
    read(std::as_writable_bytes(std::span{text}));
    return text;
}

HostBuffer DataReader::read_rest() {
    auto buffer = host_buffer(std::exchange(remaining_, 0));
    read(buffer.bytes);
    return buffer;
}

void make_folder(const std::filesystem::path& folder) {
    std::error_code error;
    std::filesystem::create_directories(folder, error);
    if (error)
        throw FileError{fmt::format("can't make the folder '{}': {}", folder.string(), error.message())};
}

} // namespace lazycl::job
