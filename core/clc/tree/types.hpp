// The types of OpenCL C. They are interned, so within a program equal types are equal pointers.
//
// A type has no qualifiers of its own: they belong to variables, to lvalues and to what a pointer points at.
// Typedefs are gone. An enum is the integer type that holds it. `size_t` is `ulong`, and `sampler_t` `uint`.
// An image is a `global void*` to its pixels, which is const if it is `read_only`.
#pragma once

#include <lazycl/image_format.hpp>

#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

namespace lazycl::clc {

enum class Scalar : std::uint8_t { none, boolean, i8, u8, i16, u16, i32, u32, i64, u64, f16, f32, f64 };

constexpr bool is_float(Scalar s) { return s >= Scalar::f16; }
/// `bool` counts as an unsigned integer.
constexpr bool is_integer(Scalar s) { return s >= Scalar::boolean && s <= Scalar::u64; }
/// True for signed integers alone.
constexpr bool is_signed(Scalar s) {
    return s == Scalar::i8 || s == Scalar::i16 || s == Scalar::i32 || s == Scalar::i64;
}
constexpr unsigned size_of(Scalar s) {
    constexpr unsigned sizes[] = {0, 1, 1, 1, 2, 2, 4, 4, 8, 8, 2, 4, 8};
    return sizes[static_cast<unsigned>(s)];
}
constexpr Scalar integer_scalar(unsigned bytes, bool with_sign) {
    switch (bytes) {
    case 1: return with_sign ? Scalar::i8 : Scalar::u8;
    case 2: return with_sign ? Scalar::i16 : Scalar::u16;
    case 4: return with_sign ? Scalar::i32 : Scalar::u32;
    default: return with_sign ? Scalar::i64 : Scalar::u64;
    }
}
/// "uchar", "float".
std::string_view name_of(Scalar scalar);

/// Only what a pointer points at can be `generic`: it then lies in any of the others.
enum class AddressSpace : std::uint8_t { private_, global, local, constant, generic };
/// "private", "global".
std::string_view name_of(AddressSpace space);

struct Qualifiers {
    AddressSpace space = AddressSpace::private_;
    bool is_const = false;
    bool is_volatile = false;
    /// The source says `private`, so a pointer to it is not generic. Never set in a type.
    bool says_private = false;
    bool operator==(const Qualifiers&) const = default;
};

enum class ImageAccess : std::uint8_t { read_only, write_only, read_write };
/// "image2d_t", "read_only".
std::string_view name_of(ImageKind kind);
std::string_view name_of(ImageAccess access);
/// The sizes that such an image has, an array's layers among them.
constexpr unsigned axes_of(ImageKind kind) {
    return kind <= ImageKind::image1d_buffer ? 1 : kind <= ImageKind::image2d ? 2 : 3;
}
constexpr bool has_layers(ImageKind kind) {
    return kind == ImageKind::image1d_array || kind == ImageKind::image2d_array;
}

struct CType;

struct Field {
    /// Empty for an anonymous struct or union.
    std::string name;
    const CType* type = nullptr;
    std::uint64_t offset = 0;
    bool is_const = false;
    bool is_volatile = false;
};

struct CType {
    enum class Kind : std::uint8_t { void_, scalar, vector, pointer, array, record, event };
    Kind kind = Kind::void_;
    /// Scalars and vectors: the type of a lane. `none` for all others.
    Scalar scalar = Scalar::none;
    /// 2, 3, 4, 8 or 16 for a vector, else 1. A 3-vector has the size of a 4-vector.
    std::uint8_t lanes = 1;
    /// False for void, a struct that is only declared and an array without a length.
    bool complete = true;
    /// In bytes. Pointers and events have 8; void has 1, which is what arithmetic on `void*` steps by.
    std::uint64_t size = 1;
    std::uint32_t alignment = 1;

    /// A vector's lane, an array's element, or what a pointer points at.
    const CType* element = nullptr;
    /// Pointers: the qualifiers of what is pointed at.
    Qualifiers pointee;
    /// Arrays: the length. A struct's last member may have 0.
    std::uint64_t count = 0;

    /// Records: the tag, else the first typedef name, else empty. It need not be unique.
    std::string name;
    std::vector<Field> fields;
    bool is_union = false;
    /// Records: `packed` or `aligned` was applied to it or to a member, so its layout may not be the natural
    /// one, and a member may be misaligned.
    bool custom_layout = false;
    /// It is a pointer, or has one among its elements or members.
    bool holds_pointer = false;
    /// The levels of arrays, pointers and records in it.
    std::uint32_t depth = 0;
    /// Only a parameter has such a type. It is loaded to be passed on, and nothing else is done with it.
    ImageKind image = ImageKind::none;
    ImageAccess access = ImageAccess::read_only;

    [[nodiscard]] bool is_void() const { return kind == Kind::void_; }
    [[nodiscard]] bool is_scalar() const { return kind == Kind::scalar; }
    [[nodiscard]] bool is_vector() const { return kind == Kind::vector; }
    [[nodiscard]] bool is_pointer() const { return kind == Kind::pointer; }
    [[nodiscard]] bool is_image() const { return image != ImageKind::none; }
    [[nodiscard]] bool is_array() const { return kind == Kind::array; }
    [[nodiscard]] bool is_record() const { return kind == Kind::record; }
    /// A scalar or a vector.
    [[nodiscard]] bool is_numeric() const { return scalar != Scalar::none; }
};

/// As a message shows it: "global const float4*", "struct point", "int[3]".
std::string spelling(const CType& type, Qualifiers qualifiers = {});

/// Void, events, images, scalars and vectors are shared by all programs.
const CType* void_type();
const CType* event_type();
const CType* image_type(ImageKind kind, ImageAccess access);
const CType* numeric_type(Scalar scalar, unsigned lanes = 1);

/// Owns the pointers, arrays and records of one program.
class TypeTable {
public:
    const CType* pointer(const CType* pointee, Qualifiers qualifiers);
    const CType* array(const CType* element, std::uint64_t count, bool complete = true);
    /// A new incomplete record, distinct from all others.
    CType* record(std::string name, bool is_union);

private:
    std::deque<CType> types_;
    std::map<std::tuple<const CType*, CType::Kind, std::uint64_t>, const CType*> derived_;
};

} // namespace lazycl::clc
