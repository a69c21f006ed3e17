// Places in the source, and errors that show them.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lazycl::clc {

/// A byte among all the texts of a program. What a macro produced lies where the macro was used. 0 is
/// nowhere.
using Location = std::uint32_t;

struct Place {
    /// "<code>" for code given as a string.
    std::string_view file;
    /// From 1, or 0 for nowhere. A column counts characters.
    std::uint32_t line = 0;
    std::uint32_t column = 0;
};

/// The texts that a program was read from.
class SourceMap {
public:
    struct Text {
        std::string file;
        /// With no BOM, and with "\n" for each line ending.
        std::string bytes;
        Location start = 0;
        std::vector<std::uint32_t> line_starts;
        struct Renumbering {
            std::uint32_t index; // into line_starts
            std::uint32_t line;
            std::string_view file;
        };
        std::vector<Renumbering> renumberings;
    };

    /// Throws CompileError for UTF-16 and UTF-32.
    const Text& add(std::string file, std::string_view bytes);
    /// `#line`: the line after the one that holds `at` has this number, and this file if one is given.
    void renumber(Location at, std::uint32_t line, std::optional<std::string> file);

    [[nodiscard]] Place place(Location at) const;
    /// The same with a column that counts bytes, which is quicker to find.
    [[nodiscard]] Place line_of(Location at) const;
    /// "blur.cl:3:7: error: MESSAGE", then the source line and a caret.
    [[nodiscard]] std::string describe(Location at, std::string_view message) const;
    /// Throws CompileError with that text.
    [[noreturn]] void fail(Location at, std::string_view message) const;

private:
    [[nodiscard]] std::size_t text_index(Location at) const;
    std::deque<Text> texts_;
    std::deque<std::string> renamed_files_;
};

} // namespace lazycl::clc
