// NumPy's .npy format: a magic string, a version, a Python dict that describes the array, and its bytes.
#include "base/files.hpp"
#include "graph/node.hpp"
#include "job/data_file.hpp"
#include "job/messages.hpp"
#include "job/npz.hpp"

#include <algorithm>
#include <charconv>
#include <cstring>

namespace lazycl::job {
namespace {

constexpr std::string_view npy_magic = "\x93NUMPY";
constexpr std::size_t max_npy_header = 1 << 20;
constexpr std::size_t max_npy_axes = 64;

struct Dtype {
    std::string_view code;
    Type type;
};
// `save` takes a type's first row, and `load` a code's.
constexpr std::array<Dtype, 13> dtypes{{{"i1", Type::i8},
                                        {"u1", Type::u8},
                                        {"i2", Type::i16},
                                        {"u2", Type::u16},
                                        {"i4", Type::i32},
                                        {"u4", Type::u32},
                                        {"i8", Type::i64},
                                        {"u8", Type::u64},
                                        {"f2", Type::f16},
                                        {"f4", Type::f32},
                                        {"f8", Type::f64},
                                        {"b1", Type::u8},
                                        {"u1", Type::bytes}}};

struct NpyHeader {
    Type type = Type::bytes;
    bool big_endian = false;
    bool fortran_order = false;
    std::vector<std::size_t> shape;
};

FileError unsupported_dtype(std::string_view what) {
    return FileError{fmt::format("{} is not supported; save an array of bool, of integers, or of float16, "
                                 "float32 or float64",
                                 what)};
}

std::string dtype_description(std::string_view descr, std::string_view code) {
    constexpr std::array<std::pair<char, std::string_view>, 8> kinds{{{'c', "complex"},
                                                                      {'f', "long double"},
                                                                      {'O', "pickled Python objects"},
                                                                      {'S', "strings"},
                                                                      {'U', "strings"},
                                                                      {'V', "void"},
                                                                      {'M', "datetime"},
                                                                      {'m', "timedelta"}}};
    for (const auto& kind : kinds)
        if (code.starts_with(kind.first)) return fmt::format("dtype {} ({})", quote(descr), kind.second);
    return "dtype " + quote(descr);
}

class NpyHeaderParser {
public:
    explicit NpyHeaderParser(std::string_view text) : rest_(text) {}

    // header: '{' (string ':' value ','?)* '}'
    NpyHeader parse() {
        std::vector<std::string_view> missing{"descr", "fortran_order", "shape"};
        require("{");
        while (!accept("}")) {
            const auto key = string();
            if (std::erase(missing, key) == 0)
                throw FileError{fmt::format("the header has an unknown or repeated key {}", quote(key))};
            require(":");
            if (key == "descr") descr();
            if (key == "fortran_order") fortran_order();
            if (key == "shape") shape();
            if (!next_is("}")) require(",");
        }
        skip_space();
        if (!rest_.empty()) fail("its end");
        if (!missing.empty()) throw FileError{fmt::format("the header has no '{}'", missing.front())};
        return header_;
    }

private:
    void descr() {
        if (next_is("[")) throw unsupported_dtype("a structured dtype");
        const auto text = string();
        const auto code = text.substr(text.find_first_of("<>|=") == 0 ? 1 : 0);
        const auto* row = std::find_if(dtypes.begin(), dtypes.end(), [&](auto d) { return d.code == code; });
        if (row == dtypes.end()) throw unsupported_dtype(dtype_description(text, code));
        header_.type = row->type;
        header_.big_endian = text.starts_with('>');
    }
    void fortran_order() {
        header_.fortran_order = accept("True");
        if (!header_.fortran_order) require("False");
    }
    // shape: '(' (digits 'L'? ','?)* ')'
    void shape() {
        require("(");
        while (!accept(")")) {
            if (header_.shape.size() == max_npy_axes)
                throw FileError{fmt::format("the shape has more than {} axes", max_npy_axes)};
            const auto [end, error] =
                std::from_chars(rest_.data(), rest_.data() + rest_.size(), header_.shape.emplace_back());
            if (error != std::errc{}) fail("a size in the shape");
            rest_.remove_prefix(end - rest_.data());
            accept("L"); // Python 2 wrote it
            if (!next_is(")")) require(",");
        }
    }
    std::string_view string() {
        const auto end = next_is("'") || next_is("\"") ? rest_.find(rest_[0], 1) : std::string_view::npos;
        if (end == std::string_view::npos) fail("a string");
        const auto text = rest_.substr(1, end - 1);
        rest_.remove_prefix(end + 1);
        return text;
    }

    void skip_space() { rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size())); }
    bool next_is(std::string_view token) {
        skip_space();
        return rest_.starts_with(token);
    }
    bool accept(std::string_view token) {
        if (!next_is(token)) return false;
        rest_.remove_prefix(token.size());
        return true;
    }
    void require(std::string_view token) {
        if (!accept(token)) fail(quote(token));
    }
    [[noreturn]] void fail(std::string_view expected) const {
        throw FileError{
            fmt::format("the header is broken: expected {} at '{}'", expected, printable(rest_, 24))};
    }

    std::string_view rest_;
    NpyHeader header_;
};

std::string read_header_part(DataReader& file, std::size_t size) {
    if (size > file.remaining()) throw FileError{"the file is truncated inside its header"};
    return file.read_text(size);
}

NpyHeader read_npy_header(DataReader& file) {
    const auto magic = file.read_text(npy_magic.size());
    if (magic.empty()) throw FileError{"the file is empty"};
    if (!npy_magic.starts_with(magic)) throw FileError{"it is not a .npy file: the magic string is missing"};
    const auto version = read_header_part(file, 2);
    if (version[0] < 1 || version[0] > 3 || version[1] != 0)
        throw FileError{fmt::format("format version {}.{} is unknown; 1.0, 2.0 and 3.0 can be read",
                                    version[0] & 0xff, version[1] & 0xff)};
    const auto length_bytes = read_header_part(file, version[0] == 1 ? 2 : 4);
    std::uint32_t length = 0;
    std::memcpy(&length, length_bytes.data(), length_bytes.size());
    if (length > max_npy_header)
        throw FileError{
            fmt::format("its header of {} bytes is over the limit of {}", length, max_npy_header)};
    return NpyHeaderParser{read_header_part(file, length)}.parse();
}

std::size_t array_bytes(const NpyHeader& header) {
    if (std::count(header.shape.begin(), header.shape.end(), 0) > 0) return 0;
    std::size_t bytes = size_of(header.type);
    for (const auto extent : header.shape)
        if (__builtin_mul_overflow(bytes, extent, &bytes)) throw FileError{"the shape is too large"};
    return bytes;
}

void swap_byte_order(std::span<std::byte> bytes, std::size_t element) {
    for (std::size_t at = 0; at < bytes.size(); at += element)
        std::reverse(bytes.data() + at, bytes.data() + at + element);
}

HostBuffer in_c_order(std::span<const std::byte> fortran, const NpyHeader& header) {
    const std::size_t element = size_of(header.type);
    std::vector<std::size_t> strides{element};
    for (const auto extent : header.shape) strides.push_back(strides.back() * extent);
    auto result = host_buffer(fortran.size());
    std::vector<std::size_t> index(header.shape.size());
    for (std::size_t to = 0, from = 0; to < fortran.size(); to += element) {
        std::memcpy(&result.bytes[to], &fortran[from], element);
        for (std::size_t axis = index.size(); axis-- > 0;) {
            from += strides[axis];
            if (++index[axis] < header.shape[axis]) break;
            index[axis] = 0;
            from -= strides[axis + 1];
        }
    }
    return result;
}

Blob read_npy(const Runtime& runtime, DataReader& file) {
    const auto header = read_npy_header(file);
    const auto size = array_bytes(header);
    if (size != file.remaining())
        throw FileError{fmt::format("{}: its shape needs {} bytes of data, and it has {}",
                                    size > file.remaining() ? "the file is truncated"
                                                            : "the file goes on after its array",
                                    size, file.remaining())};
    auto data = file.read_rest();
    if (header.big_endian) swap_byte_order(data.bytes, size_of(header.type));
    if (header.fortran_order) data = in_c_order(data.bytes, header);
    return graph::as_own(runtime.borrow(header.type, data.bytes, data.mem));
}

Blob load_array(const Runtime& runtime, const std::filesystem::path& path,
                std::optional<std::string_view> key) {
    return at_place(fmt::format("can't read '{}'", path.string()), [&] {
        if (DataFile{path}.read_text(2) == "PK") return read_npy(runtime, *open_npz_array(path, key));
        if (key) throw FileError{"it is no .npz archive, so it has no keys"};
        DataFile file{path};
        return read_npy(runtime, file);
    });
}

std::string npy_header_for(Type type, std::size_t count) {
    const auto* row = std::find_if(dtypes.begin(), dtypes.end(), [&](auto d) { return d.type == type; });
    const auto dict = fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({},), }}",
                                  size_of(type) == 1 ? '|' : '<', row->code, count);
    // Any such dict fits in 128 bytes, which also keeps the data aligned for those who map the file.
    constexpr char length = 128 - 10;
    return fmt::format("{}\1{}{}{}{:<{}}\n", npy_magic, '\0', length, '\0', dict, length - 1);
}

} // namespace
} // namespace lazycl::job

namespace lazycl {

Blob Runtime::load(const std::filesystem::path& path) const { return job::load_array(*this, path, {}); }

Blob Runtime::load(const std::filesystem::path& path, std::string_view key) const {
    return job::load_array(*this, path, key);
}

void Blob::save(const std::filesystem::path& path) const {
    const auto data = view<std::byte>();
    base::write_file(path, {job::npy_header_for(type(), size()), job::as_text(data)});
}

} // namespace lazycl
