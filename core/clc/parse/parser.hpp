// Tokens to the typed tree, by recursive descent. Each function is named after its rule of the grammar.
#pragma once

#include "clc/kernel.hpp"
#include "clc/parse/checker.hpp"
#include "clc/preprocess/lexer.hpp"
#include "clc/preprocess/options.hpp"

#include <unordered_set>

namespace lazycl::clc {

/// Names in nested scopes. Finding one takes the same time at any depth.
template <class Entry>
class Scopes {
public:
    void open() { starts_.push_back(declared_.size()); }
    void close() {
        for (; declared_.size() > starts_.back(); declared_.pop_back()) entries_[declared_.back()].pop_back();
        starts_.pop_back();
    }
    [[nodiscard]] std::size_t depth() const { return starts_.size(); }

    /// The pointer lasts until the name is declared again.
    Entry* find(const Name* name, bool innermost_only = false) {
        const auto found = entries_.find(name);
        if (found == entries_.end() || found->second.empty()) return nullptr;
        auto& [level, entry] = found->second.back();
        return innermost_only && level != depth() ? nullptr : &entry;
    }
    void add(const Name* name, Entry entry) {
        declared_.push_back(name);
        entries_[name].emplace_back(depth(), std::move(entry));
    }

private:
    std::unordered_map<const Name*, std::vector<std::pair<std::size_t, Entry>>> entries_;
    std::vector<const Name*> declared_;
    std::vector<std::size_t> starts_;
};

class Parser {
public:
    Parser(Program& program, std::span<const Token> tokens, const Options& options);

    /// Fills in the program, and returns its kernels in the order of the source. Of a native program only
    /// those kernels' signatures are meaningful.
    std::vector<const Function*> translation_unit();
    /// The kernels that it left out.
    [[nodiscard]] const std::vector<RefusedKernel>& refused_kernels() const { return refused_kernels_; }
    /// See Module::has_later_language.
    [[nodiscard]] bool has_later_language() const;
    [[nodiscard]] bool has_images() const { return has_images_; }
    [[nodiscard]] bool has_dropped_code() const { return checker_.has_dropped_code(); }

private:
    /// A type as a declaration or typedef has it. An array has the qualifiers of its elements.
    struct Qualified {
        const CType* type = nullptr;
        Qualifiers qualifiers;
        /// From an `aligned` on a typedef, or 0.
        std::uint32_t alignment = 0;
        bool is_sampler = false;
    };
    struct Attributes {
        std::uint32_t aligned = 0;
        std::uint32_t pack = 0;
        std::uint32_t vector_lanes = 0;
        bool packed = false;
        bool always_inline = false;
        bool noinline = false;
        bool overloadable = false;
        std::optional<std::uint32_t> unroll;
        std::optional<std::array<std::size_t, 3>> required_local;
    };
    struct Specifiers {
        Qualified base;
        /// none, typedef_, static_, extern_ or auto_.
        Word storage = Word::none;
        bool is_kernel = false;
        /// They define a struct or union that has no tag.
        CType* untagged = nullptr;
        Attributes attributes;
    };
    struct Declarator {
        const Name* name = nullptr;
        Location location = 0;
        /// A function's result.
        Qualified declared;
        Attributes attributes;
        bool is_function = false;
        std::vector<Declarator> parameters;
    };
    /// One step from the specifiers' type toward the declared one.
    struct Derivation {
        enum class Kind : std::uint8_t { pointer, array, function } kind = Kind::pointer;
        Location location = 0;
        Qualifiers qualifiers;
        std::optional<std::uint64_t> count;
        std::vector<Declarator> parameters;
    };
    /// Exactly one of `alias.type`, `variable`, `enumerator_type` and `overloads` is set.
    struct Symbol {
        Qualified alias;
        Variable* variable = nullptr;
        const CType* enumerator_type = nullptr;
        std::uint64_t enumerator = 0;
        std::vector<Function*>* overloads = nullptr;
    };
    struct Tag {
        Word keyword = Word::none;
        CType* record = nullptr;
        const CType* enumeration = nullptr;
        bool defined = false;
    };
    struct FunctionFacts {
        bool overloadable = false;
        bool defined = false;
        /// The deepest nesting in its body, and at the end in its callees too.
        std::size_t depth = 0;
        std::vector<std::pair<const Function*, Location>> calls;
        /// Why it can't run, if so.
        std::string error;
    };
    /// What a statement needs to know of those around it.
    struct Surroundings {
        Stmt* loop = nullptr;
        Stmt* breakable = nullptr;
        Stmt* switch_ = nullptr;
        /// The values of the switch's cases so far; nothing stands for `default`.
        std::unordered_set<std::optional<std::uint64_t>>* cases = nullptr;
    };
    /// Counts a level of recursion against the limit while it lives.
    class Level {
    public:
        explicit Level(Parser& parser);
        Level(const Level&) = delete;
        Level& operator=(const Level&) = delete;
        ~Level() { --parser_.depth_; }

    private:
        Parser& parser_;
    };
    class InitializerList;

    // parser.cpp
    [[nodiscard]] const Token& peek(std::size_t ahead = 0) const {
        return tokens_[std::min(position_ + ahead, tokens_.size() - 1)];
    }
    const Token& take();
    bool accept(std::string_view text);
    bool accept(Word word);
    void expect(std::string_view text);
    [[nodiscard]] bool at_name(std::size_t ahead = 0) const;
    const Token& expect_name(std::string_view what);
    [[noreturn]] void fail_expected(std::string_view what) const;
    [[noreturn]] void fail_unknown(const Token& name, std::string_view what) const;
    void skip_brackets();
    void open_scope();
    void close_scope();
    void declare(const Name* name, Location at, const Symbol& symbol);
    void order_functions();
    void place_function(Function& function, Location at, std::unordered_set<const Function*>& open);

    // recovery.cpp
    void outer_declaration();
    void skip_declaration(std::size_t start, const std::string& error);
    void check_not_refused(const Token& name) const;

    // specifiers.cpp
    std::optional<Qualified> typedef_name(const Token& token);
    bool starts_type(std::size_t ahead = 0);
    bool starts_declaration();
    bool qualifier(Qualifiers& qualifiers);
    void add_qualifiers(Qualifiers& qualifiers, Qualifiers added, Location at) const;
    Specifiers specifiers(bool storage_allowed);
    bool named_type(Specifiers& specifiers, Qualified& named);
    const CType* basic_type(std::span<const Word> words, Location at) const;
    void attributes(Attributes& found);
    void attribute(Attributes& found);
    std::int64_t bounded_constant(std::string_view what, std::int64_t low, std::int64_t high);

    // records.cpp
    const CType* record_specifier(Specifiers& specifiers);
    std::vector<Declarator> member_declarations();
    void lay_out(CType& record, const std::vector<Declarator>& members, const Attributes& attributes,
                 Location at);
    const CType* enumerators();
    const CType* enum_specifier();
    Tag* find_tag(const Token& name, Word keyword, bool innermost_only);

    // declarators.cpp
    Declarator declarator(const Specifiers& specifiers, bool needs_name);
    void derivations(Declarator& result, std::vector<Derivation>& steps);
    bool starts_nested_declarator();
    Derivation array_suffix();
    Derivation parameter_list();
    void derive(Declarator& result, Derivation& step);
    const CType* pointer_to(const CType* type, Qualifiers qualifiers);
    const CType* array_of(const CType* element, std::optional<std::uint64_t> count, Location at);
    Qualified type_name();
    void check_object_type(const CType& type, Location at, std::string_view what) const;

    // declarations.cpp
    void declaration();
    void static_assertion();
    void typedef_declaration(const Specifiers& specifiers, const Declarator& declarator);
    void variable_declaration(const Specifiers& specifiers, const Declarator& declarator);
    void constant_declaration(const Specifiers& specifiers, const Declarator& declarator);
    void add_constant(Variable& constant);
    Function& function_declaration(const Specifiers& specifiers, const Declarator& declarator);
    void function_definition(Function& function, const Declarator& declarator);
    void check_kernel(const Function& kernel) const;

    // images.cpp
    /// Without a type for any other name.
    static Qualified image_or_sampler(std::string_view name);
    bool access_qualifier(std::optional<ImageAccess>& found);
    void apply_access(Qualified& base, std::optional<ImageAccess> access, Location at) const;
    static void add_layouts(std::vector<Declarator>& parameters);
    static void link_layouts(Function& function);

    // initializers.cpp
    /// An array without a length gets one.
    std::vector<Initializer> initializer(const CType*& type);

    // statements.cpp
    Stmt& new_statement(StmtKind kind, Location at);
    Stmt& emit(StmtKind kind, Location at);
    const Expr* full(const Expr* expr);
    template <class Contents>
    Stmt& block_of(Contents contents);
    void function_body(Function& function);
    void block_items();
    const Stmt* substatement();
    void statement();
    bool mark(Attributes& found);
    void case_label();
    const Stmt* if_statement();
    const Expr* bracketed_condition();
    void loop_statement(const Attributes& attributes);
    const Stmt* loop_body(Stmt& loop);
    void switch_statement();
    void jump_statement();
    void return_statement();

    // expressions.cpp
    const Expr* expression();
    const Expr* assignment();
    const Expr* conditional();
    const Expr* binary(int lowest);
    const Expr* cast();
    const Expr* compound_literal(const Qualified& type, Location at);
    const Expr* unary();
    const CType* type_or_operand(bool bracketed);
    const Expr* type_property();
    const Expr* postfix(const Expr* operand);
    const Expr* primary();
    const Expr* string();
    const Expr* identifier();
    const Expr* call(const Token& name, const std::vector<Function*>* overloads);
    Exprs arguments();

    Program& program_;
    std::span<const Token> tokens_;
    const Options& options_;
    Checker checker_;
    std::size_t position_ = 0;
    std::size_t depth_ = 0;
    /// How many operands of sizeof and the like lie around this place.
    std::size_t unevaluated_ = 0;
    std::size_t constant_bytes_ = 0;
    bool has_images_ = false;
    bool has_later_language_ = false;

    Scopes<Symbol> symbols_;
    Scopes<Tag> tags_;
    /// Functions are one to a name in the whole program, whatever scope declares them.
    std::unordered_map<const Name*, std::vector<Function*>> functions_;
    std::unordered_map<const Function*, FunctionFacts> facts_;
    /// Constants declared `extern` and not yet defined, each with its first use or 0.
    std::unordered_map<const Name*, std::pair<Variable*, Location>> externs_;
    std::vector<Function*> definitions_;
    /// What refused declarations would have declared, each with the error.
    std::unordered_map<const Name*, std::string> refused_names_;
    std::vector<RefusedKernel> refused_kernels_;
    std::string first_refusal_;

    Surroundings around_;
    std::unordered_map<const Name*, const Stmt*> labels_;
    std::vector<std::pair<Stmt*, const Name*>> gotos_;
};

} // namespace lazycl::clc
