#include "clc/analysis/walk.hpp"
#include "clc/lowering/function_writer.hpp"
#include "clc/lowering/loops.hpp"

#include <algorithm>

namespace lazycl::clc {
namespace {

bool mentions(const Expr& root, const Variable& variable) {
    bool found = false;
    for_each_expr(root, [&](const Expr& expr) { found |= expr.variable == &variable; });
    return found;
}

bool has_statement(const Stmt& root, StmtKind kind) {
    bool found = false;
    for_each_stmt(root, [&](const Stmt& stmt) { found |= stmt.kind == kind; });
    return found;
}

bool is_barrier(const Stmt* stmt) {
    return stmt->kind == StmtKind::expression && stmt->value->kind == ExprKind::builtin &&
           stmt->value->builtin == Builtin::barrier && !stmt->value->operands[0]->has_effects;
}

std::string_view linkage(const Function& function, const Conduct& conduct) {
    // Once these are inlined, the item and what they borrow need not be in memory.
    if (function.is_kernel || conduct.asks_for_item || !conduct.borrowed.empty())
        return "static __attribute__((always_inline)) ";
    // LLVM may move the address of a `local` variable into a static function that it is always passed to.
    // PoCL then misses it there when it gives each group its own variable.
    for (const Variable* parameter : function.parameters) {
        const CType& type = *parameter->type;
        if (type.is_pointer() ? type.pointee.space == AddressSpace::local || type.element->holds_pointer
                              : type.holds_pointer)
            return "";
    }
    return "static ";
}

} // namespace

Lines FunctionWriter::write(const std::string& name) {
    std::vector<std::string> parameters;
    const Conduct& conduct = unit_.conduct(function_);
    if (conduct.asks_for_item) parameters.emplace_back("const lz_item* item");
    for (const Variable* variable : conduct.borrowed) {
        const std::string star = variable->type->is_array() ? "" : "* ";
        Qualifiers qualifiers = variable->qualifiers;
        qualifiers.is_const = false;
        parameters.push_back(types_.object(*variable->type, star + unit_.entry_name(*variable), qualifiers));
    }
    for (const Variable* variable : function_.parameters) parameters.push_back(parameter(*variable));
    Blocks around;
    find_landings(*function_.body, around);
    flush();

    contents(*function_.body);
    const auto& statements = function_.body->statements;
    if (!function_.result->is_void() && (statements.empty() || statements.back()->kind != StmtKind::return_))
        lines_.add(fmt::format("return {};", types_.zero(*function_.result).text));

    for (const auto& entry : names_) types_.release(entry.second);
    // A function can't be declared to return a pointer to an array in the usual order.
    Lines text;
    std::string result = types_.type(*function_.result);
    if (result.find('(') != std::string::npos) {
        text.add(fmt::format("typedef {};", types_.object(*function_.result, name + "result")));
        result = name + "result";
    }
    text.open_function(fmt::format("{}{} {}", linkage(function_, conduct), result, name), parameters);
    text.append(top_);
    text.append(lines_);
    text.close();
    return text;
}

std::string FunctionWriter::parameter(const Variable& variable) {
    const CType& type = *variable.type;
    const std::string& name = name_of(variable);
    if (type.is_pointer() && !variant_.spaces.empty() && !in_memory(variable)) {
        Qualifiers pointee = type.pointee;
        pointee.space = variant_.spaces[variable.index];
        return types_.object(*type.element, "* " + name, pointee);
    }
    if (unit_.nans.holding(variable) == Holding::flagged) top_.add(fmt::format("bool {}loose = 0;", name));
    if (!unit_.in_entry(variable)) {
        if (!variable.address_taken) return types_.value(type, name);
        top_.add(types_.variable(variable, name) + ";");
    }
    store(place(variable), {name + "argument"});
    return types_.value(type, name + "argument");
}

const std::string& FunctionWriter::name_of(const Variable& variable) {
    std::string& name = names_[&variable];
    if (name.empty()) name = types_.claim(variable.name);
    return name;
}

void FunctionWriter::hoist(const Variable& variable) {
    if (!hoisted_.insert(&variable).second) return;
    if (!unit_.in_entry(variable)) top_.add(types_.variable(variable, name_of(variable)) + ";");
    if (unit_.nans.holding(variable) == Holding::flagged)
        top_.add(fmt::format("bool {}loose = 0;", name_of(variable)));
}

void FunctionWriter::find_landings(const Stmt& stmt, Blocks& around) {
    if (stmt.kind == StmtKind::label || stmt.kind == StmtKind::case_) {
        const bool is_case = stmt.kind == StmtKind::case_;
        const auto first =
            is_case ? std::find(around.begin(), around.end(), stmt.target->body) : around.begin();
        for (const Stmt* block : landings_[&stmt] = {first, around.end()})
            for (const Variable* variable : block->variables) hoist(*variable);
    }
    if (stmt.kind == StmtKind::block) around.push_back(&stmt);
    for (const Stmt* inner : stmt.statements) find_landings(*inner, around);
    if (stmt.body) find_landings(*stmt.body, around);
    if (stmt.otherwise) find_landings(*stmt.otherwise, around);
    if (stmt.kind == StmtKind::block) around.pop_back();
}

void FunctionWriter::clear_blocks(const Blocks& entered) {
    for (const Stmt* block : entered)
        for (const Variable* variable : block->variables)
            if (hoisted_.contains(variable)) clear(*variable);
    flush();
}

void FunctionWriter::flush() {
    for (const std::string& effect : effects_) lines_.add(effect + ";");
    effects_.clear();
}

/// Memory that is kept across a barrier must stay in scope to the kernel's end: see `Unit::in_entry`.
void FunctionWriter::hoist_over_barriers(const Stmt& block) {
    const auto& variables = block.variables;
    const auto is_memory = [](const Variable* variable) { return in_memory(*variable); };
    if (!unit_.conduct(function_).waits || std::none_of(variables.begin(), variables.end(), is_memory))
        return;
    const bool ends_early = &block != function_.body && unit_.waits(block);
    for (const Variable* variable : variables)
        if (unit_.in_entry(*variable) || (ends_early && in_memory(*variable))) hoist(*variable);
}

void FunctionWriter::contents(const Stmt& block) {
    hoist_over_barriers(block);
    clear_blocks({&block});
    open_blocks_.push_back(&block);
    for (const Stmt* stmt : block.statements) statement(*stmt);
    open_blocks_.pop_back();
}

std::string FunctionWriter::label(const Stmt& stmt) {
    return fmt::format("label{}", labels_.try_emplace(&stmt, labels_.size() + 1).first->second);
}

void FunctionWriter::statement(const Stmt& stmt) {
    switch (stmt.kind) {
    // Names are unique within the function, so a block needs no braces of its own.
    case StmtKind::block: return contents(stmt);
    case StmtKind::expression: drop(*stmt.value); return flush();
    case StmtKind::declare: return declare(stmt);
    case StmtKind::if_: return can_split(stmt) ? split_at_barriers(stmt) : if_statement(stmt);
    case StmtKind::loop: return loop(stmt);
    case StmtKind::switch_: return switch_statement(stmt);
    case StmtKind::case_:
        if (stmt.is_default) return lines_.add("default:;");
        return lines_.add(
            fmt::format("case {}:;", literal(stmt.target->value->type->scalar, stmt.bits).text));
    case StmtKind::label: return lines_.add(label(stmt) + ":;");
    case StmtKind::goto_: {
        const Blocks& blocks = landings_.at(stmt.target);
        const auto entered =
            std::mismatch(blocks.begin(), blocks.end(), open_blocks_.begin(), open_blocks_.end());
        clear_blocks({entered.first, blocks.end()});
        return lines_.add(fmt::format("goto {};", label(*stmt.target)));
    }
    case StmtKind::break_: return lines_.add("break;");
    case StmtKind::continue_: return lines_.add("continue;");
    case StmtKind::return_: {
        may_have_returned_ = true;
        const Code result =
            stmt.value ? value(*stmt.value, wanted_by(unit_.nans.holding(function_))) : Code{};
        flush();
        return lines_.add(result.text.empty() ? "return;" : fmt::format("return {};", result.text));
    }
    }
}

void FunctionWriter::declare(const Stmt& stmt) {
    const Variable& variable = *stmt.variable;
    const CType& type = *variable.type;
    if (hoisted_.contains(&variable)) {
        clear(variable);
        initialize(variable, stmt.initializers);
        return flush();
    }
    const std::string& name = name_of(variable);
    const Holding holding = unit_.nans.holding(variable);
    const Expr* first = stmt.initializers.size() == 1 ? stmt.initializers[0].value : nullptr;
    const bool at_once = first && first->type == &type && !mentions(*first, variable) &&
                         (!in_memory(variable) || type.lanes != 3);
    const bool loose = at_once && stores_loosely(holding, *first);
    std::string start = in_memory(variable) ? types_.zero_initializer(type) : types_.zero(type).text;
    if (at_once) start = value(*first, loose ? Want::number : Want::bits).item();
    flush();
    lines_.add(fmt::format("{} = {};", types_.variable(variable, name), start));
    if (holding == Holding::flagged) lines_.add(fmt::format("bool {}loose = {:d};", name, loose));
    if (!at_once) initialize(variable, stmt.initializers);
    flush();
}

void FunctionWriter::if_statement(const Stmt& stmt) {
    const Code condition = value(*stmt.value);
    flush();
    lines_.open(fmt::format("if ({})", condition.text));
    contents(*stmt.body);
    const Stmt* rest = stmt.otherwise;
    for (; rest && rest->kind == StmtKind::if_; rest = rest->otherwise) {
        lines_.reopen(fmt::format("else if ({})", enclosed_value(*rest->value).text));
        contents(*rest->body);
    }
    if (rest) {
        lines_.reopen("else");
        contents(*rest);
    }
    lines_.close();
}

/// It is an `if` around barriers, and every work-item goes through it from start to end.
bool FunctionWriter::can_split(const Stmt& stmt) const {
    const auto& inside = stmt.body->statements;
    if (!function_.is_kernel || open_blocks_.size() > 1 || may_have_returned_ || stmt.otherwise ||
        std::none_of(inside.begin(), inside.end(), is_barrier))
        return false;
    // No jump may pass over it, into it or out of it.
    std::map<const Stmt*, int> sides;
    int side = -1;
    for (const Stmt* top : function_.body->statements) {
        if (top == &stmt || side == 0) ++side;
        for_each_stmt(*top, [&](const Stmt& inner) { sides[&inner] = side; });
    }
    bool plain = !has_statement(stmt, StmtKind::return_);
    for (const auto& [inner, where] : sides)
        plain &= inner->kind != StmtKind::goto_ || (where != 0 && sides.at(inner->target) == where);
    return plain;
}

/// PoCL 5 can crash on a barrier under a condition, so only the code between the barriers stays under it.
void FunctionWriter::split_at_barriers(const Stmt& stmt) {
    const std::string head = fmt::format("if ({})", keep(value(*stmt.value), *stmt.value->type).text);
    for (const Variable* variable : stmt.body->variables) hoist(*variable);
    clear_blocks({stmt.body});
    open_blocks_.push_back(stmt.body);
    lines_.open(head);
    for (const Stmt* inner : stmt.body->statements) {
        if (is_barrier(inner)) lines_.close();
        statement(*inner);
        if (is_barrier(inner)) lines_.open(head);
    }
    lines_.close();
    open_blocks_.pop_back();
}

void FunctionWriter::loop(const Stmt& stmt) {
    if (!unit_.on_cpu()) opaque_tests_.merge(receding_tests(stmt));
    const std::string condition = stmt.value ? enclosed_value(*stmt.value).text : "";
    const std::string step = stmt.step ? enclosed_effects(*stmt.step).text : "";
    if (stmt.unroll)
        lines_.add(*stmt.unroll == 0 ? "#pragma unroll" : fmt::format("#pragma unroll {}", *stmt.unroll));
    else if (variant_.unroll != 0 && stmt.body->statements.size() <= 2 &&
             !has_statement(*stmt.body, StmtKind::loop))
        lines_.add(fmt::format("#pragma unroll {}", variant_.unroll));
    lines_.open(stmt.test_first ? fmt::format("for (; {}; {})", condition, step) : "do");
    contents(*stmt.body);
    lines_.close(stmt.test_first ? "" : fmt::format(" while ({});", condition));
}

void FunctionWriter::switch_statement(const Stmt& stmt) {
    const Code selector = value(*stmt.value);
    Blocks entered;
    for (const Stmt* mark : stmt.cases)
        for (const Stmt* block : landings_.at(mark))
            if (std::find(entered.begin(), entered.end(), block) == entered.end()) entered.push_back(block);
    clear_blocks(entered);
    lines_.open(fmt::format("switch ({})", selector.text));
    contents(*stmt.body);
    lines_.close();
}

} // namespace lazycl::clc
