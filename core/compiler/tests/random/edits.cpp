#include "edits.hpp"

#include <algorithm>
#include <cctype>
#include <optional>
#include <span>

namespace random_kernels {
namespace {

bool in_word(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '.'; }

/// A word, a directive, one other character, or brackets with all that they hold.
struct Fragment {
    std::size_t begin = 0;
    std::size_t end = 0;
    /// For brackets, the opening one.
    std::string_view text;
    std::vector<Fragment> inner;

    [[nodiscard]] bool is_bracket() const { return text == "(" || text == "[" || text == "{"; }
    [[nodiscard]] bool takes_header() const {
        return text == "if" || text == "for" || text == "while" || text == "switch";
    }
};
using Pieces = std::vector<Fragment>;

/// Up to the closing bracket, which it passes.
Pieces read_pieces(std::string_view source, std::size_t& at) {
    Pieces fragments;
    while (at < source.size()) {
        const std::size_t begin = at;
        const char c = source[at++];
        if (c == ')' || c == ']' || c == '}') break;
        const bool is_comment = source.substr(begin, 2) == "//";
        if (is_comment || c == '#') at = std::min(source.find('\n', at), source.size());
        if (is_comment || std::isspace(static_cast<unsigned char>(c)) != 0) continue;
        while (in_word(c) && at < source.size() && in_word(source[at])) ++at;
        Fragment& fragment = fragments.emplace_back(Fragment{begin, at, source.substr(begin, at - begin)});
        if (fragment.is_bracket()) fragment.inner = read_pieces(source, at);
        fragment.end = at;
    }
    return fragments;
}

class EditLister {
public:
    explicit EditLister(std::string_view source) : source_(source) {
        std::size_t at = 0;
        top = read_pieces(source, at);
    }

    /// `begin` is where the first may start, so that the space and comments before a statement go with it.
    void statements(const Pieces& fragments, std::size_t begin) {
        std::vector<std::size_t> bounds{begin};
        for (std::size_t i = 0; i < fragments.size();) {
            i = statement(fragments, i);
            bounds.push_back(fragments[i - 1].end);
        }
        const std::size_t count = bounds.size() - 1;
        for (std::size_t run = 1; run <= count; run *= 4)
            for (std::size_t end = count; end >= run; end -= run)
                edits.push_back({bounds[end - run], bounds[end]});
    }

    /// Returns the operands, and theirs down to a few levels.
    std::vector<std::pair<Edit, int>> expressions(const Pieces& fragments) {
        std::vector<std::pair<Edit, int>> found;
        std::optional<Edit> previous;
        for (std::size_t i = 0; i < fragments.size();) {
            const std::size_t first = i;
            while (i < fragments.size() && is_operand(fragments, i)) ++i;
            if (i == first) {
                if (fragments[i].is_bracket()) expressions(fragments[i].inner);
                if (fragments[i].is_bracket() || fragments[i].text == ";") previous.reset();
                ++i;
                continue;
            }
            const Edit operand = span(fragments[first].begin, fragments[i - 1].end);
            found.emplace_back(operand, 0);
            for (std::size_t part = first; part < i; ++part) {
                for (const auto& [nested, depth] : expressions(fragments[part].inner)) {
                    edits.push_back({operand.begin, operand.end, nested.text});
                    if (depth < 2) found.emplace_back(nested, depth + 1);
                }
            }
            // The first of several may be a cast.
            if (i - first > 1 && fragments[first].text == "(")
                edits.push_back({operand.begin, fragments[first].end});
            for (const char* number : {"0", "1"}) edits.push_back({operand.begin, operand.end, number});
            if (previous)
                edits.insert(edits.end(), {{previous->end, operand.end}, {previous->begin, operand.begin}});
            previous = operand;
        }
        return found;
    }

    Pieces top;
    std::vector<Edit> edits;

private:
    [[nodiscard]] Edit span(std::size_t begin, std::size_t end) const {
        return {begin, end, std::string(source_.substr(begin, end - begin))};
    }

    static bool is_operand(const Pieces& fragments, std::size_t i) {
        const Fragment& fragment = fragments[i];
        if (fragment.takes_header() || fragment.text == "else" || fragment.text == "do" ||
            fragment.text == "return")
            return false;
        if (fragment.text == "(") return i == 0 || !fragments[i - 1].takes_header();
        return fragment.text == "[" || in_word(fragment.text[0]);
    }

    /// Lists the edits within the statement that starts at `first`, and returns the index after it.
    std::size_t statement(const Pieces& fragments, std::size_t first) {
        const auto text_at = [&](std::size_t i) { return i < fragments.size() ? fragments[i].text : ""; };
        const Fragment& head = fragments[first];
        if (head.text == "{") {
            statements(head.inner, head.begin + 1);
            if (!head.inner.empty())
                edits.push_back(
                    {head.begin, head.end, span(head.inner[0].begin, head.inner.back().end).text});
            return first + 1;
        }
        if (head.text[0] == '#') return first + 1;
        if (text_at(first + 1) == ":") return first + 2;
        if (head.text == "case" && text_at(first + 2) == ":") return first + 3;
        const std::size_t body = first + (head.takes_header() ? 2 : 1);
        if ((head.takes_header() || head.text == "do") && body < fragments.size())
            return compound(fragments, first, body);
        for (std::size_t i = first; i < fragments.size(); ++i) {
            if (fragments[i].text == ";") {
                if (i > first + 3 && fragments[first + 2].text == "=")
                    substitute(std::span{fragments}.subspan(first, i + 1 - first));
                return i + 1;
            }
            if (fragments[i].text == "{" && fragments[i - 1].text == "(" && head.text != "typedef") {
                statements(fragments[i].inner, fragments[i].begin + 1);
                return i + 1;
            }
        }
        return fragments.size();
    }

    /// Moves the value of `TYPE NAME = VALUE ;` to the next use of the name.
    void substitute(std::span<const Fragment> declaration) {
        const std::string_view name = declaration[1].text;
        const std::size_t after = declaration.back().end;
        const std::size_t use = source_.find(name, after);
        if (use == std::string_view::npos) return;
        const std::string value = span(declaration[3].begin, after - 1).text;
        edits.push_back({declaration[0].begin, use + name.size(), span(after, use).text + "(" + value + ")"});
    }

    std::size_t compound(const Pieces& fragments, std::size_t first, std::size_t body) {
        std::size_t end = statement(fragments, body);
        std::vector<Edit> bodies{span(fragments[body].begin, fragments[end - 1].end)};
        if (fragments[first].text == "do") end = std::min(end + 3, fragments.size());
        if (fragments[first].text == "if" && end + 1 < fragments.size() && fragments[end].text == "else") {
            const std::size_t otherwise = end + 1;
            end = statement(fragments, otherwise);
            bodies.push_back(span(fragments[otherwise].begin, fragments[end - 1].end));
            edits.push_back({bodies[0].end, bodies[1].end});
        }
        for (const Edit& kept : bodies)
            edits.push_back({fragments[first].begin, fragments[end - 1].end, kept.text});
        return end;
    }

    std::string_view source_;
};

} // namespace

std::vector<Edit> statement_edits(std::string_view source) {
    EditLister lister(source);
    lister.statements(lister.top, 0);
    return std::move(lister.edits);
}

std::vector<Edit> expression_edits(std::string_view source) {
    EditLister lister(source);
    lister.expressions(lister.top);
    return std::move(lister.edits);
}

} // namespace random_kernels
