#include "clc/preprocess/flatten.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace lazycl::clc {
namespace {

/// Conditionals stay for the vendor's compiler to decide, so a file is inlined wherever it might be needed.
class Inliner {
public:
    Inliner(const SourceMap& sources, NameTable& names, Includes& includes)
        : sources_(sources), names_(names), includes_(includes) {}

    FlatSource run(const Options& options, std::optional<std::size_t> nameless) {
        includes_.reset_limits();
        // The empty line ends a directive whose last character is a backslash.
        for (const std::string& directive : options.directives) add(directive + "\n\n");
        inline_file(includes_.main_file(), true, 0, nameless);
        return std::move(flat_);
    }

private:
    void add(std::string_view text) {
        flat_.with_places += text;
        flat_.without_places += text;
    }

    void end_line() {
        if (!flat_.with_places.empty() && !flat_.with_places.ends_with('\n')) add("\n");
        if (flat_.with_places.ends_with("\\\n")) add("\n");
    }

    void mark_line(const SourceMap::Text& text, std::size_t offset) {
        const Place place = sources_.line_of(text.start + offset);
        end_line();
        flat_.with_places += fmt::format("#line {} {}\n", place.line, string_literal(place.file));
    }

    SourceFile* included_file(SourceFile& from, std::uint32_t offset, const std::vector<Token>& line) {
        if (const auto known = from.included.find(offset); known != from.included.end()) return known->second;
        const std::optional<HeaderName> name = header_name(line);
        return name ? includes_.find(*name, from, line[0].location) : nullptr;
    }

    /// `certain`: no conditional but include guards lies around this place.
    void inline_file(SourceFile& file, bool certain, Location at, std::optional<std::size_t> nameless = {}) {
        const bool guarded = file.once || file.guard;
        if (guarded && inlined_.contains(&file)) return;
        if (std::count(open_.begin(), open_.end(), &file) >= (guarded ? 1 : 2)) return;
        if (certain) inlined_.insert(&file);
        const SourceMap::Text& text = includes_.open(file, open_.size(), at);
        open_.push_back(&file);
        const std::size_t number = numbers_.try_emplace(&file, numbers_.size()).first->second;
        if (file.once) add(fmt::format("#ifndef LAZYCL_ONCE_{0}\n#define LAZYCL_ONCE_{0}\n", number));
        copy_text(file, text, certain, nameless);
        end_line();
        if (file.once) add("#endif\n");
        open_.pop_back();
    }

    void copy_text(SourceFile& file, const SourceMap::Text& text, bool certain,
                   std::optional<std::size_t> nameless) {
        std::size_t copied = 0;
        const auto copy_to = [&](std::size_t offset) {
            add(std::string_view(text.bytes).substr(copied, offset - copied));
            copied = offset;
        };
        mark_line(text, 0);
        Lexer lexer(sources_, names_, text.bytes, text.start);
        bool lines_moved = false;
        for (int depth = file.guard ? -1 : 0; !lexer.peek().is_end();) {
            const Token token = lexer.next();
            if (nameless == token.location - text.start) {
                copy_to(*nameless);
                for (const std::string_view word : nameless_kernel_head) add(fmt::format("{} ", word));
            }
            if (!token.starts_line || !token.is("#") || lexer.peek().starts_line) continue;
            const Token name = lexer.next();
            const std::vector<Token> line = lexer.rest_of_line();
            const std::size_t after =
                std::min<std::size_t>(lexer.line_end() - text.start + 1, text.bytes.size());
            depth += name.text().starts_with("if") - name.is("endif");
            // The vendor's compiler gets none of our folders, so a file that we find is answered for here.
            for (std::size_t i = 0; (name.is("if") || name.is("elif")) && i + 2 < line.size(); ++i) {
                if (!line[i].is("__has_include") || !line[i + 1].is("(")) continue;
                const auto header = header_name(std::span(line).subspan(i + 2));
                if (!header || !includes_.find(*header, file, name.location)) continue;
                copy_to(line[i].location - text.start);
                while (i + 1 < line.size() && !line[i].is(")")) ++i;
                copied = line[i].location - text.start + 1;
                add(" 1 ");
            }
            SourceFile* included =
                name.is("include") ? included_file(file, name.location - text.start, line) : nullptr;
            if (included || (name.is("pragma") && !line.empty() && line[0].is("once"))) {
                copy_to(token.location - text.start);
                copied = after;
                end_line();
                if (included) inline_file(*included, certain && depth <= 0, name.location);
                lines_moved = true;
                mark_line(text, after);
            } else if (lines_moved && (name.is("endif") || name.text().starts_with("el"))) {
                // The last #line may have been in a group that is skipped.
                copy_to(after);
                mark_line(text, after);
            }
        }
        copy_to(text.bytes.size());
    }

    const SourceMap& sources_;
    NameTable& names_;
    Includes& includes_;
    FlatSource flat_;
    std::vector<const SourceFile*> open_;
    std::set<const SourceFile*> inlined_;
    std::map<const SourceFile*, std::size_t> numbers_;
};

/// Starts the line of `place` in a text whose last line is `current`.
void move_to(std::string& text, const Place& current, const Place& place) {
    const bool same_file = place.file == current.file;
    if (same_file && place.line > current.line && place.line - current.line <= 8) {
        text.append(place.line - current.line, '\n');
    } else {
        text += fmt::format("{}#line {}", text.empty() ? "" : "\n",
                            std::min<std::uint32_t>(place.line, INT32_MAX));
        text += same_file && current.line != 0 ? "\n" : " " + string_literal(place.file) + "\n";
    }
    text.append(std::min<std::size_t>(place.column - 1, 40), ' ');
}

} // namespace

FlatSource flatten_tokens(const SourceMap& sources, std::span<const Token> tokens) {
    FlatSource flat;
    // A predefined name that got this far was undefined, or is not called, and must stay so.
    std::set<std::string_view> undefined;
    Place current;
    const Token* previous = nullptr;
    for (const Token& token : tokens) {
        if (token.is_end()) break;
        if (token.name->predefined) undefined.insert(token.text());
        const bool touches = previous && !previous->expanded && !token.expanded &&
                             previous->location + previous->text().size() == token.location;
        if (!touches) {
            const Place place = sources.line_of(token.location);
            const bool same_file = place.file.data() == current.file.data() || place.file == current.file;
            if (same_file && place.line == current.line)
                flat.with_places += ' ';
            else
                move_to(flat.with_places, current, place);
            current = place;
        }
        flat.with_places += token.text();
        flat.without_places.append(token.text()).push_back(' ');
        previous = &token;
    }
    std::string head;
    for (const std::string_view name : undefined) head += fmt::format("#undef {}\n", name);
    flat.with_places = head + flat.with_places + "\n";
    return flat;
}

FlatSource flatten_files(const SourceMap& sources, NameTable& names, Includes& includes,
                         const Options& options, std::optional<std::size_t> nameless) {
    return Inliner(sources, names, includes).run(options, nameless);
}

} // namespace lazycl::clc
