// Initialisers, flattened to a list of stores.
#include "clc/limits.hpp"
#include "clc/parse/parser.hpp"

#include <algorithm>

namespace lazycl::clc {

class Parser::InitializerList {
public:
    explicit InitializerList(Parser& parser) : parser_(parser), checker_(parser.checker_) {}

    // initializer: assignment | braced
    std::vector<Initializer> run(const CType*& type) {
        const Location at = parser_.peek().location;
        std::uint64_t count = 0;
        if (parser_.peek().is("{")) {
            count = braced({type, 0});
        } else {
            const Expr* expr = parser_.assignment();
            if (type->is_array() && !is_string_for(*type, *expr))
                checker_.fail(at, "an array's initializer must be in braces");
            count = store({type, 0}, expr);
        }
        if (type->is_array() && !type->complete) type = parser_.array_of(type->element, count, at);
        std::erase_if(stores_, [](const Initializer& store) { return !store.value; });
        return std::move(stores_);
    }

private:
    struct Object {
        const CType* type;
        std::uint64_t offset;
    };
    /// An array or record, and the element or member of it that comes next.
    struct Cursor {
        Object object;
        std::uint64_t index = 0;

        [[nodiscard]] std::uint64_t length() const {
            const CType& type = *object.type;
            if (type.is_record()) return type.fields.size();
            return type.complete ? type.count : limits::object_bytes;
        }
        [[nodiscard]] Object part() const {
            const CType& type = *object.type;
            if (type.is_array()) return {type.element, object.offset + index * type.element->size};
            return {type.fields[index].type, object.offset + type.fields[index].offset};
        }
        void advance() { index = object.type->is_union ? length() : index + 1; }
    };

    static bool is_aggregate(const CType& type) { return type.is_array() || type.is_record(); }
    static bool holds_text(const CType& type) {
        return type.is_array() &&
               (type.element == numeric_type(Scalar::i8) || type.element == numeric_type(Scalar::u8));
    }
    static bool is_string_for(const CType& type, const Expr& expr) {
        return holds_text(type) && expr.kind == ExprKind::variable && expr.variable->is_string;
    }

    /// Returns the length of a string.
    std::uint64_t store(Object object, const Expr* expr) {
        if (!object.type->is_array()) {
            stores_.push_back({object.offset, checker_.implicit(expr, object.type, "in this initializer")});
            end_ = std::max(end_, object.offset + object.type->size);
            return 0;
        }
        forget(object);
        const std::vector<std::uint8_t>& bytes = expr->variable->bytes;
        if (object.type->complete && bytes.size() - 1 > object.type->count)
            checker_.fail(expr->location, "this string doesn't fit in '{}'", spelling(*object.type));
        const CType* element = object.type->element;
        for (std::size_t i = 0; i + 1 < bytes.size(); ++i)
            store({element, object.offset + i}, checker_.constant(element, bytes[i], expr->location));
        // The literal was only the spelling of these stores.
        if (parser_.program_.constants.back() == expr->variable) parser_.program_.constants.pop_back();
        return bytes.size();
    }

    /// Drops the earlier stores into an object that a designator has come back to.
    void forget(Object object) {
        if (object.offset >= end_) return;
        for (; indexed_ < stores_.size(); ++indexed_) by_offset_.emplace(stores_[indexed_].offset, indexed_);
        const std::uint64_t end = object.offset + object.type->size;
        for (auto entry = by_offset_.lower_bound(object.offset);
             entry != by_offset_.end() && entry->first < end;) {
            const Expr*& value = stores_[entry->second].value;
            if (entry->first + value->type->size <= end) value = nullptr;
            entry = by_offset_.erase(entry);
        }
    }

    // braced: { ([designation] (assignment | braced)), ... [,] }
    /// Returns the number of elements that it gives an array.
    std::uint64_t braced(Object object) {
        const Level level(parser_);
        const Location at = parser_.take().location;
        forget(object);
        std::uint64_t count = 0;
        if (object.type->is_vector()) {
            Exprs lanes;
            while (!parser_.peek().is("}")) {
                lanes.push_back(parser_.assignment());
                if (!parser_.accept(",")) break;
            }
            store(object, checker_.vector_literal(object.type, std::move(lanes), true, at));
        } else if (is_aggregate(*object.type) && !(holds_text(*object.type) && at_lone_string())) {
            count = parts(object);
        } else if (!parser_.peek().is("}")) {
            count = parser_.peek().is("{") ? braced(object) : store(object, parser_.assignment());
            parser_.accept(",");
        }
        parser_.expect("}");
        return count;
    }

    [[nodiscard]] bool at_lone_string() const {
        std::size_t ahead = 0;
        while (parser_.peek(ahead).kind == Token::Kind::string) ++ahead;
        return ahead > 0 && (parser_.peek(ahead).is("}") || parser_.peek(ahead).is(","));
    }

    std::uint64_t parts(Object object) {
        std::vector<Cursor> path{{object}};
        std::uint64_t count = 0;
        while (!parser_.peek().is("}")) {
            if (parser_.peek().is(".") || parser_.peek().is("[")) designation(path);
            while (path.size() > 1 && path.back().index == path.back().length()) {
                path.pop_back();
                path.back().advance();
            }
            const Location at = parser_.peek().location;
            check_room(path.back(), at);
            count = std::max(count, path[0].index + 1);
            if (parser_.peek().is("{")) {
                braced(path.back().part());
            } else {
                // Without braces, a value goes to the first part that it can initialise.
                const Expr* expr = parser_.assignment();
                for (Object part = path.back().part(); is_aggregate(*part.type); part = path.back().part()) {
                    if (part.type->is_record() ? part.type == expr->type : is_string_for(*part.type, *expr))
                        break;
                    check_room(path.emplace_back(Cursor{part}), at);
                }
                store(path.back().part(), expr);
            }
            path.back().advance();
            if (!parser_.accept(",")) break;
        }
        return count;
    }

    void check_room(const Cursor& cursor, Location at) const {
        if (cursor.index >= cursor.length())
            checker_.fail(at, "too many initializers for '{}'", spelling(*cursor.object.type));
    }

    // designation: (. name | [ conditional ])+ =
    void designation(std::vector<Cursor>& path) {
        path.resize(1);
        for (;;) {
            const CType& type = *path.back().object.type;
            const Token& opening = parser_.take();
            if (opening.is(".")) {
                const Token& name = parser_.expect_name("the name of a member");
                const std::vector<std::size_t> indices = Checker::member_path(type, name.text());
                if (indices.empty())
                    checker_.fail(name.location, "'{}' has no member '{}'", spelling(type), name.text());
                for (std::size_t i = 0; i < indices.size(); ++i) {
                    if (i > 0) path.push_back({path.back().part()});
                    path.back().index = indices[i];
                }
            } else {
                if (!type.is_array()) checker_.fail(opening.location, "can't index a '{}'", spelling(type));
                const auto last = static_cast<std::int64_t>(path.back().length()) - 1;
                path.back().index = parser_.bounded_constant("the index in a designator", 0, last);
                parser_.expect("]");
            }
            if (!parser_.peek().is(".") && !parser_.peek().is("[")) break;
            path.push_back({path.back().part()});
        }
        parser_.expect("=");
    }

    Parser& parser_;
    Checker& checker_;
    std::vector<Initializer> stores_;
    /// Past the last byte stored so far.
    std::uint64_t end_ = 0;
    /// The first `indexed_` stores by offset. It is filled only when designators go backward.
    std::multimap<std::uint64_t, std::size_t> by_offset_;
    std::size_t indexed_ = 0;
};

std::vector<Initializer> Parser::initializer(const CType*& type) { return InitializerList(*this).run(type); }

} // namespace lazycl::clc
