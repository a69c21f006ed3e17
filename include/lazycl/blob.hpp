#pragma once

#include <lazycl/export.hpp>
#include <lazycl/type.hpp>

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace lazycl {

namespace graph {
struct Output;
struct Handles;
} // namespace graph

/// A blob's elements on the host. It keeps them alive.
template <Element T>
class View {
public:
    View(std::span<const T> elements, std::shared_ptr<const void> owner)
        : elements_(elements), owner_(std::move(owner)) {}

    [[nodiscard]] const T* data() const { return elements_.data(); }
    [[nodiscard]] std::size_t size() const { return elements_.size(); }
    [[nodiscard]] const T* begin() const { return data(); }
    [[nodiscard]] const T* end() const { return data() + size(); }
    const T& operator[](std::size_t index) const { return elements_[index]; }
    [[nodiscard]] const std::shared_ptr<const void>& owner() const { return owner_; }

private:
    std::span<const T> elements_;
    std::shared_ptr<const void> owner_;
};

/// A cheap, thread-safe handle to an immutable string of bits, which may not have been computed yet.
/// Reading it evaluates it. A typed blob is read as its own type, or as a struct or bytes; `as` reinterprets.
class LAZYCL_API Blob {
public:
    /// A handle to nothing, as a moved-from one is. Using it throws ArgumentError.
    Blob() = default;
    Blob(const Blob& other) noexcept;
    Blob(Blob&& other) noexcept : output_(std::exchange(other.output_, nullptr)), type_(other.type_) {}
    Blob& operator=(Blob other) noexcept {
        std::swap(output_, other.output_);
        type_ = other.type_;
        return *this;
    }
    ~Blob();
    explicit operator bool() const { return output_ != nullptr; }

    // These six evaluate the blob only where the answer depends on what a host language returns.
    [[nodiscard]] Type type() const;
    [[nodiscard]] std::size_t size_bytes() const;
    [[nodiscard]] std::size_t size_bits() const { return 8 * size_bytes(); }
    /// In elements.
    [[nodiscard]] std::size_t size() const { return size_bytes() / size_of(type()); }
    /// False if it comes, at any remove, from a native or order-dependent call.
    [[nodiscard]] bool reproducible() const;
    /// That call, and the line in it. Empty for a blob that is reproducible.
    [[nodiscard]] std::string why_not_reproducible() const;

    [[nodiscard]] bool evaluated() const;

    /// The same bytes as another type.
    [[nodiscard]] Blob as(Type type) const;
    template <Element T>
    [[nodiscard]] Blob as() const {
        return as(type_of<T>());
    }
    /// Lazy; in elements.
    [[nodiscard]] Blob slice(std::size_t first, std::size_t count) const;

    template <Element T>
    [[nodiscard]] T at(std::size_t index) const {
        std::array<std::byte, sizeof(T)> element{};
        read_element(type_of<T>(), index, element);
        return std::bit_cast<T>(element);
    }
    /// Bit 0 is the lowest of the first byte.
    [[nodiscard]] bool bit(std::size_t index) const;
    /// `into` must have exactly the blob's size.
    template <Element T, std::size_t N>
    void read_into(std::span<T, N> into) const {
        read_all(type_of<T>(), std::as_writable_bytes(into));
    }
    template <Element T>
    [[nodiscard]] View<T> view() const {
        const auto bytes = host_bytes(type_of<T>(), sizeof(T), alignof(T));
        return {{reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)}, bytes.owner()};
    }
    template <Element T>
    [[nodiscard]] std::vector<T> to_vector() const {
        std::vector<T> elements(count_of(type_of<T>(), sizeof(T)));
        read_into(std::span{elements});
        return elements;
    }
    /// SHA-256 of the bytes, in hex.
    [[nodiscard]] std::string digest() const;
    /// Writes a `.npy` file, atomically.
    void save(const std::filesystem::path& path) const;

    /// Equal for handles to the same output of the same call, while one of them lives.
    [[nodiscard]] const void* key() const { return output_; }

private:
    friend struct graph::Handles;
    void read_element(Type type, std::size_t index, std::span<std::byte> into) const;
    void read_all(Type type, std::span<std::byte> into) const;
    [[nodiscard]] std::size_t count_of(Type type, std::size_t size) const;
    [[nodiscard]] View<std::byte> host_bytes(Type type, std::size_t size, std::size_t alignment) const;

    graph::Output* output_ = nullptr;
    std::optional<Type> type_; // set by `as`
};

/// Lazy. The parts, one or more, have the same type or are untyped.
LAZYCL_API Blob concat(const std::vector<Blob>& parts);

} // namespace lazycl
