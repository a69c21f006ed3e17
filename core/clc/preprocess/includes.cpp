#include "clc/preprocess/includes.hpp"

#include "base/files.hpp"
#include "clc/limits.hpp"

#include <lazycl/error.hpp>

#include <fmt/core.h>

namespace lazycl::clc {

std::optional<HeaderName> header_name(std::span<const Token> tokens) {
    if (tokens.empty()) return std::nullopt;
    if (tokens[0].kind == Token::Kind::string)
        return HeaderName{std::string(tokens[0].text().substr(1, tokens[0].text().size() - 2))};
    if (!tokens[0].is("<")) return std::nullopt;
    HeaderName name{.angled = true};
    for (const Token& token : tokens.subspan(1)) {
        if (token.is(">")) return name;
        if (token.after_space && !name.text.empty()) name.text += ' ';
        name.text += token.text();
    }
    return std::nullopt;
}

Includes::Includes(const Source& source, std::vector<std::string> folders, SourceMap& sources)
    : folders_(std::move(folders)), sources_(sources) {
    files_.push_back({source.file, source.text});
}

SourceFile* Includes::load(const std::string& path, Location at) {
    const auto [entry, is_new] = by_path_.try_emplace(path, nullptr);
    if (!is_new) return entry->second;
    if (by_path_.size() > limits::includes)
        sources_.fail(at,
                      fmt::format("the search for included files passes the limit of {}", limits::includes));
    // Reading a pipe or a device might never end.
    std::error_code error;
    if (path.find('\0') != std::string::npos || !std::filesystem::is_regular_file(path, error))
        return nullptr;
    SourceFile*& file = by_real_path_[std::filesystem::canonical(path, error).string()];
    try {
        if (!file) file = &files_.emplace_back(SourceFile{path, base::read_file(path, limits::source_bytes)});
    } catch (const FileError& failure) {
        sources_.fail(at, failure.what());
    }
    return entry->second = file;
}

SourceFile* Includes::find(const HeaderName& name, const SourceFile& from, Location at) {
    if (!name.angled)
        if (SourceFile* file = load(std::filesystem::path(from.path).parent_path() / name.text, at))
            return file;
    for (const std::string& folder : folders_)
        if (SourceFile* file = load(std::filesystem::path(folder) / name.text, at)) return file;
    return nullptr;
}

const SourceMap::Text& Includes::open(const SourceFile& file, std::size_t depth, Location at) {
    if (depth > limits::include_depth)
        sources_.fail(at, fmt::format("includes nest deeper than the limit of {}. Does '{}' include itself?",
                                      limits::include_depth, file.path));
    if (++opened_ > limits::includes)
        sources_.fail(at,
                      fmt::format("files are included more often than the limit of {}", limits::includes));
    if ((bytes_ += file.bytes.size()) > limits::source_bytes)
        sources_.fail(
            at, fmt::format("the source is larger than the limit of {} MiB", limits::source_bytes >> 20));
    return sources_.add(file.path.empty() ? "<code>" : file.path, file.bytes);
}

std::vector<IncludedFile> Includes::searched() const {
    std::vector<IncludedFile> places;
    places.reserve(by_path_.size());
    for (const auto& [path, file] : by_path_)
        places.push_back({path, file ? std::optional(file->bytes) : std::nullopt});
    return places;
}

} // namespace lazycl::clc
