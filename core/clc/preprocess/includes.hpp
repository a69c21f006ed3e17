// Finds and reads included files, each once, and remembers where it looked.
#pragma once

#include "clc/kernel.hpp"
#include "clc/preprocess/lexer.hpp"

#include <map>

namespace lazycl::clc {

struct SourceFile {
    /// Empty for code given as a string.
    std::string path;
    std::string bytes;
    /// It has `#pragma once`.
    bool once = false;
    /// The X of an `#ifndef X` that spans the whole file.
    const Name* guard = nullptr;
    /// What the #include at each offset led to, since macros may have spelt it.
    std::map<std::uint32_t, SourceFile*> included;
};

/// The name between quotes or angle brackets.
struct HeaderName {
    std::string text;
    bool angled = false;
};
std::optional<HeaderName> header_name(std::span<const Token> tokens);

class Includes {
public:
    Includes(const Source& source, std::vector<std::string> folders, SourceMap& sources);

    SourceFile& main_file() { return files_.front(); }
    /// Looks beside `from` unless the name is angled, then in the -I folders. Null if there is no such file.
    SourceFile* find(const HeaderName& name, const SourceFile& from, Location at);
    /// Adds one more reading of the file to the source map, within the limits.
    const SourceMap::Text& open(const SourceFile& file, std::size_t depth, Location at);
    /// Starts the count toward the limits again, for another pass over the same files.
    void reset_limits() { bytes_ = opened_ = 0; }
    [[nodiscard]] std::vector<IncludedFile> searched() const;

private:
    SourceFile* load(const std::string& path, Location at);

    std::vector<std::string> folders_;
    SourceMap& sources_;
    std::deque<SourceFile> files_;
    std::map<std::string, SourceFile*> by_path_;
    std::map<std::string, SourceFile*> by_real_path_;
    std::size_t bytes_ = 0;
    std::size_t opened_ = 0;
};

} // namespace lazycl::clc
