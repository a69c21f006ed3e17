#include "job/definition.hpp"

#include "base/files.hpp"
#include "graph/kernel_source.hpp"
#include "graph/node.hpp"
#include "job/data_file.hpp"
#include "job/format.hpp"
#include "job/numbers.hpp"

#include <cstring>
#include <iomanip>
#include <sstream>
#include <strings.h>

namespace lazycl::job {
namespace {

using Kind = Json::Kind;

constexpr std::string_view option_blanks = " \t\r\n";
constexpr std::size_t max_code_file = std::size_t{64} << 20;

/// Like `read_key`, for a key that may be left out.
template <class T, class Read>
void read_optional(const Json& object, std::string_view key, T& into, const Read& read) {
    if (object.find(key) != nullptr) into = read_key(object, key, read);
}

const std::string& numeral_of(const Json& value) {
    return value.kind == Kind::string ? value.text : value.expect(Kind::number).text;
}

std::size_t size_from(const Json& value) { return parse_element(Type::u64, value.expect(Kind::number).text); }

Type type_from(const Json& value) {
    if (const auto type = type_named(string_of(value))) return *type;
    std::string known;
    for (const auto& row : detail::type_rows) known += fmt::format(" {}", row.name);
    throw FileError{fmt::format("unknown type {}; the types are:{}", quote(value.text), known)};
}

std::filesystem::path path_from(const Scope& scope, const Json& value) {
    if (string_of(value).empty() || value.text.find('\0') != std::string::npos)
        throw FileError{quote(value.text) + " is not a path"};
    return scope.folder / value.text;
}

Outputs only_output(Blob blob) { return {{{"", 0, std::move(blob)}}, 0}; }

Blob load_bare(const Runtime& runtime, const std::filesystem::path& path, Type type) {
    return at_place(fmt::format("can't read '{}'", path.string()), [&] {
        const auto data = DataFile{path}.read_rest();
        if (data.bytes.size() % size_of(type) != 0)
            throw FileError{fmt::format("its {} bytes are not a whole number of {} elements",
                                        data.bytes.size(), name_of(type))};
        return graph::as_own(runtime.borrow(type, data.bytes, data.mem));
    });
}

Blob load_file(const Scope& scope, const Json& definition) {
    std::optional<Type> type;
    read_optional(definition, "type", type, type_from);
    std::optional<std::string> key;
    read_optional(definition, "key", key, string_of);
    const auto path = read_key(definition, "file", [&](const Json& v) { return path_from(scope, v); });
    const auto ends_in = [&](const char* suffix) {
        return strcasecmp(path.extension().c_str(), suffix) == 0;
    };
    if (!key && !ends_in(".npy") && !ends_in(".npz"))
        return load_bare(scope.runtime, path, type.value_or(Type::bytes));
    auto array = key ? scope.runtime.load(path, *key) : scope.runtime.load(path);
    if (type && *type != array.type())
        throw FileError{fmt::format("'type' is {}, but '{}' holds {}", name_of(*type), path.string(),
                                    name_of(array.type()))};
    return array;
}

Outputs define_file(Scope& scope, const Json& definition) {
    bool reproducible = true;
    read_optional(definition, "reproducible", reproducible,
                  [](const Json& value) { return value.expect(Kind::boolean).text == "true"; });
    const Blob blob = load_file(scope, definition);
    if (reproducible) return only_output(blob);
    return only_output(not_reproducible(
        blob, fmt::format("a job marks the file '{}' as not reproducible.", definition.find("file")->text)));
}

Outputs define_values(Scope& scope, const Json& definition) {
    const Type type = read_key(definition, "type", type_from);
    return read_key(definition, "values", [&](const Json& values) {
        const auto data = host_buffer(values.expect(Kind::list).items.size() * size_of(type));
        for (std::size_t i = 0; i < values.items.size(); ++i) {
            try {
                const auto bits = parse_element(type, numeral_of(values.items[i]));
                std::memcpy(&data.bytes[i * size_of(type)], &bits, size_of(type));
            } catch (const Error&) {
                rethrow_at(fmt::format("element {}", i));
            }
        }
        return only_output(graph::as_own(scope.runtime.borrow(type, data.bytes, data.mem)));
    });
}

Blob blob_at(const Scope& scope, const Json& definition, std::string_view key) {
    return read_key(definition, key, [&](const Json& name) { return scope.resolve(string_of(name)); });
}

Outputs define_reinterpreted(Scope& scope, const Json& definition) {
    return only_output(blob_at(scope, definition, "blob").as(read_key(definition, "as", type_from)));
}

Sizes sizes_from(const Json& value) {
    if (value.kind == Kind::number) return size_from(value);
    Sizes sizes;
    sizes.dimensions = value.expect(Kind::list).items.size();
    if (sizes.dimensions < 1 || sizes.dimensions > sizes.values.size())
        throw FileError{fmt::format("expected 1 to 3 dimensions, found {}", sizes.dimensions)};
    std::transform(value.items.begin(), value.items.end(), sizes.values.begin(), size_from);
    return sizes;
}

Math math_from(const Json& value) {
    if (string_of(value) == "strict") return Math::strict;
    if (value.text == "native") return Math::native;
    throw FileError{fmt::format("expected \"strict\" or \"native\", found {}", value.describe())};
}

Bounds bounds_from(const Json& value) {
    if (const auto bounds = bounds_named(string_of(value))) return *bounds;
    throw FileError{fmt::format(R"(expected "fault", "zero" or "off", found {})", value.describe())};
}

/// Where the word of build options that starts at `at` ends.
std::size_t option_word_end(std::string_view options, std::size_t at) {
    for (char open_quote = '\0'; at < options.size(); ++at) {
        const char c = options[at];
        if (c == '\\' && open_quote != '\'' && options.find_first_of("\"' \\", at + 1) == at + 1)
            ++at;
        else if (open_quote != '\0')
            open_quote = c == open_quote ? '\0' : open_quote;
        else if (c == '"' || c == '\'')
            open_quote = c;
        else if (option_blanks.find(c) != std::string_view::npos)
            break;
    }
    return at;
}

/// The options, with the job's folder put before each relative folder of `-I`.
std::string rebase_includes(std::string options, const std::filesystem::path& folder) {
    std::ostringstream prefix;
    prefix << std::quoted((folder / "").string());
    for (std::size_t at = 0; (at = options.find_first_not_of(option_blanks, at)) != std::string::npos;) {
        if (options.compare(at, 2, "-I") == 0) {
            at = options.find_first_not_of(option_blanks, at + 2);
            const auto first = options.find_first_not_of("\"'", at);
            if (first != std::string::npos && options[first] != '/') options.insert(at, prefix.str());
        }
        at = option_word_end(options, at);
    }
    return options;
}

Launch launch_from(const Scope& scope, const Json& definition) {
    Launch launch{.allow_network = scope.options.allow_download};
    read_optional(definition, "global", launch.global, sizes_from);
    read_optional(definition, "local", launch.local, sizes_from);
    read_optional(definition, "offset", launch.offset, sizes_from);
    read_optional(definition, "kernel", launch.kernel, string_of);
    read_optional(definition, "math", launch.math, math_from);
    read_optional(definition, "bounds", launch.bounds, bounds_from);
    read_optional(definition, "options", launch.options,
                  [&](const Json& value) { return rebase_includes(string_of(value), scope.folder); });
    return launch;
}

Image image_from(const Scope& scope, const Json& value) {
    allow_only(value, "image size order type");
    const Sizes size = read_key(value, "size", sizes_from);
    const std::string& order = read_key(value, "order", string_of);
    const ImageFormat format = image_format(order, read_key(value, "type", string_of));
    if (value.find("image")->kind == Kind::null) return image(size, format);
    return image(blob_at(scope, value, "image"), size, format);
}

Number sampler_from(const Json& value) {
    allow_only(value, "addressing filter normalized");
    std::string filter = "nearest";
    read_optional(value, "filter", filter, string_of);
    bool normalized = false;
    read_optional(value, "normalized", normalized,
                  [](const Json& flag) { return flag.expect(Kind::boolean).text == "true"; });
    return sampler(read_key(value, "addressing", string_of), filter,
                   normalized ? Coordinates::normalized : Coordinates::pixels);
}

/// Reads the arguments of one call. `code` is empty where it is a blob.
class ArgumentReader {
public:
    ArgumentReader(const Scope& scope, std::string_view code, const Launch& launch)
        : scope_(scope), code_(code), launch_(launch) {}

    std::vector<Argument> read(const Json& args) {
        if (args.kind != Kind::list && args.kind != Kind::object)
            throw FileError{"expected an object or a list, found " + args.describe()};
        std::vector<Argument> arguments;
        arguments.reserve(args.items.size());
        for (const auto& item : args.items) {
            position_ = arguments.size();
            const auto position = std::to_string(position_);
            if (args.kind == Kind::object && (item.key.empty() || is_digits(item.key)) &&
                item.key != position)
                throw FileError{fmt::format("the key {} is neither a parameter's name nor the position {}",
                                            quote(item.key), position)};
            name_ = is_digits(item.key) ? "" : item.key;
            const auto place = name_.empty() ? "argument " + position : quote(name_);
            arguments.emplace_back(name_, at_place(place, [&] { return value_from(item); }));
        }
        return arguments;
    }

private:
    [[nodiscard]] Argument::Value value_from(const Json& value) const {
        if (value.kind == Kind::string) return scope_.resolve(value.text);
        if (value.kind == Kind::number) return number_from(value);
        if (value.kind == Kind::list) {
            std::vector<Number> lanes;
            lanes.reserve(value.items.size());
            for (const auto& lane : value.items) lanes.push_back(number_from(lane));
            return lanes;
        }
        if (value.kind == Kind::null) return nullptr;
        if (value.kind != Kind::object)
            throw FileError{"expected a blob's name, a number, a list or a size, found " + value.describe()};
        if (value.find("image") != nullptr) return image_from(scope_, value);
        if (value.find("addressing") != nullptr) return sampler_from(value);
        allow_only(value, "count bytes number image addressing");
        if (value.items.size() != 1) throw FileError{"expected one of 'count', 'bytes' and 'number'"};
        const auto& key = value.items.front().key;
        if (key == "number") return number_from(value.items.front());
        return Space{read_key(value, key, size_from), key == "bytes"};
    }

    [[nodiscard]] Number number_from(const Json& value) const {
        const auto& text = numeral_of(value);
        const auto type = needs_type(text) ? parameter_type() : std::nullopt;
        return type ? parse_number(*type, text) : parse_number(text);
    }

    [[nodiscard]] std::optional<Type> parameter_type() const {
        if (code_.starts_with("op:") || code_.starts_with("slice:")) return Type::u64;
        if (!code_.starts_with(opencl_prefix)) return std::nullopt;
        const auto source =
            graph::kernel_source({code_.substr(opencl_prefix.size()), launch_.kernel, launch_.options,
                                  launch_.math == Math::native, launch_.file, launch_.bounds});
        const auto& parameters = source->kernel->parameters;
        for (std::size_t i = 0; i < parameters.size(); ++i)
            if ((name_.empty() ? i == position_ : parameters[i].name == name_) &&
                parameters[i].kind == clc::Parameter::Kind::value && parameters[i].type != Type::bytes)
                return parameters[i].type;
        return std::nullopt;
    }

    const Scope& scope_;
    std::string_view code_;
    const Launch& launch_;
    // The argument being read.
    std::string name_;
    std::size_t position_ = 0;
};

std::vector<Argument> arguments_from(const Scope& scope, const Json& definition, std::string_view code,
                                     const Launch& launch) {
    std::vector<Argument> arguments;
    read_optional(definition, "args", arguments, [&](const Json& args) {
        return ArgumentReader{scope, code, launch}.read(args);
    });
    return arguments;
}

/// Stands for the file of code that has none, so that `#include "..."` looks beside the job.
std::string inline_code_file(const Scope& scope) { return (scope.folder / "<code>").string(); }

Outputs define_code(Scope& scope, const Json& definition) {
    const auto& code = read_key(definition, "code", string_of);
    auto launch = launch_from(scope, definition);
    if (code.starts_with(opencl_prefix)) launch.file = inline_code_file(scope);
    return scope.runtime.call_all(code, launch, arguments_from(scope, definition, code, launch));
}

Outputs define_code_file(Scope& scope, const Json& definition) {
    auto launch = launch_from(scope, definition);
    launch.file = read_key(definition, "code_file", [&](const Json& v) { return path_from(scope, v); });
    auto& code = scope.code_files[launch.file];
    if (code.empty()) code = load_code(launch.file);
    return scope.runtime.call_all(code, launch, arguments_from(scope, definition, code, launch));
}

Outputs define_code_blob(Scope& scope, const Json& definition) {
    auto launch = launch_from(scope, definition);
    launch.file = inline_code_file(scope);
    auto result = scope.runtime.call(blob_at(scope, definition, "code_blob"), launch,
                                     arguments_from(scope, definition, "", launch));
    return {{{"out", 0, std::move(result)}}, 0};
}

struct Form {
    /// The key that marks this form of definition, and every key that it may have.
    std::string_view mark;
    std::string_view keys;
    Outputs (*define)(Scope&, const Json&);
};
constexpr std::array<Form, 6> forms{{
    {"file", "file key type reproducible", define_file},
    {"values", "values type", define_values},
    {"code", "code args global local offset kernel options math bounds", define_code},
    {"code_file", "code_file args global local offset kernel options math bounds", define_code_file},
    {"code_blob", "code_blob args global local offset kernel options math bounds", define_code_blob},
    {"blob", "blob as", define_reinterpreted},
}};

} // namespace

void allow_only(const Json& object, std::string_view keys) {
    const auto spaced = fmt::format(" {} ", keys);
    for (const auto& member : object.expect(Kind::object).items)
        if (!is_name(member.key) || spaced.find(" " + member.key + " ") == std::string::npos)
            throw FileError{fmt::format("unknown key {}; the keys here are: {}", quote(member.key), keys)};
}

std::vector<const Json*> references_in(const Json& definition) {
    std::vector<const Json*> references;
    for (const auto& member : definition.items) {
        if ((member.key == "blob" || member.key == "code_blob") && member.kind == Kind::string)
            references.push_back(&member);
        if (member.key != "args") continue;
        for (const auto& argument : member.items) {
            const Json* name = argument.kind == Kind::object ? argument.find("image") : &argument;
            if (name != nullptr && name->kind == Kind::string) references.push_back(name);
        }
    }
    return references;
}

Outputs define(Scope& scope, const Json& definition) {
    for (const auto& form : forms) {
        if (definition.expect(Kind::object).find(form.mark) == nullptr) continue;
        allow_only(definition, form.keys);
        return form.define(scope, definition);
    }
    allow_only(definition,
               "file key reproducible values type code code_file code_blob args global local offset kernel "
               "options math bounds blob as");
    throw FileError{"expected one of the keys 'file', 'values', 'code', 'code_file', 'code_blob' and 'blob'"};
}

} // namespace lazycl::job

namespace lazycl {

std::string load_code(const std::filesystem::path& path) {
    auto text = base::read_file(path, job::max_code_file);
    constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
    if (text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());
    // Blank lines before the prefix stay, so that messages count lines as the file does.
    const auto start = std::min(text.find_first_not_of(" \t\r\n"), text.size());
    if (text.compare(start, job::opencl_prefix.size(), job::opencl_prefix) == 0)
        text.erase(start, job::opencl_prefix.size());
    return text.insert(0, job::opencl_prefix);
}

} // namespace lazycl
