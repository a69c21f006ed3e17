#pragma once

#include <lazycl/runtime.hpp>

#include <cstdio>

namespace lazycl::job {

/// Bytes of a known size, read from front to back straight into memory that a device can use in place. Its
/// errors are FileErrors that leave it to the caller to name the file.
class DataReader {
public:
    DataReader() = default;
    DataReader(const DataReader&) = delete;
    DataReader& operator=(const DataReader&) = delete;
    virtual ~DataReader() = default;

    [[nodiscard]] std::size_t remaining() const { return remaining_; }
    /// The next `size` bytes, or as many as remain.
    std::string read_text(std::size_t size);
    HostBuffer read_rest();

protected:
    /// Fills `into`, or throws. `remaining_` has been lowered already.
    virtual void read(std::span<std::byte> into) = 0;

    std::size_t remaining_ = 0;
};

/// A regular file.
class DataFile final : public DataReader {
public:
    explicit DataFile(const std::filesystem::path& path);

private:
    void read(std::span<std::byte> into) override;

    struct Close {
        void operator()(std::FILE* file) const { std::fclose(file); }
    };
    std::unique_ptr<std::FILE, Close> file_;
};

inline std::string_view as_text(std::span<const std::byte> bytes) {
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}
inline std::string_view as_text(const View<std::byte>& bytes) {
    return as_text(std::span{bytes.data(), bytes.size()});
}

/// Makes a folder and its parents. Throws FileError.
void make_folder(const std::filesystem::path& folder);

} // namespace lazycl::job
