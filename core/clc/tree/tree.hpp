// The typed tree: a checked program in which nothing is implicit.
//
// Every load, conversion, promotion, splat and decay is a node. Operands are evaluated left to right. Scalar
// operators on constants, enums, sizeof and vec_step are folded. No node has two parents. Nodes live in the
// Program's arenas, so nothing recurses on destruction; a recursive walk goes inside with_large_stack().
#pragma once

#include "clc/tree/builtins.hpp"
#include "clc/tree/diagnostics.hpp"
#include "clc/tree/types.hpp"

#include <array>
#include <optional>

namespace lazycl::clc {

struct Expr;
struct Stmt;
struct Function;
struct Variable;

/// One store of an initialiser. The value is a scalar, vector, pointer, event or whole record. Stores are
/// made in order, and a later one may overlap an earlier one.
struct Initializer {
    std::uint64_t offset = 0;
    const Expr* value = nullptr;
};

/// The 8 bytes at `offset` in a constant are a pointer to `addend` bytes into `target`.
struct Relocation {
    std::uint64_t offset = 0;
    const Variable* target = nullptr;
    std::int64_t addend = 0;
};

struct Variable {
    /// Empty for a string literal, a temporary and a parameter without a name. It need not be unique.
    std::string name;
    const CType* type = nullptr;
    /// private, local or constant.
    Qualifiers qualifiers;
    /// At least the type's.
    std::uint32_t alignment = 1;
    Location location = 0;
    /// Its position in Function::variables, or for a constant in Program::constants.
    std::uint32_t index = 0;
    bool is_parameter = false;
    /// An `address` or `decay` node points into it. That includes every array that is indexed.
    bool address_taken = false;
    /// An `assign` or `modify` node names it or a part of it directly. Its initialiser doesn't count.
    bool assigned = false;

    /// Constants: all type->size bytes, with zeros where a relocation goes.
    std::vector<std::uint8_t> bytes;
    std::vector<Relocation> relocations;
    /// A string literal: an array of char with its final zero.
    bool is_string = false;

    /// A parameter that was declared `sampler_t`.
    bool is_sampler = false;
    /// Of an image: the parameter that has its ImageLayout.
    const Variable* layout = nullptr;
};

enum class Operator : std::uint8_t {
    none,
    // unary
    negate,
    bit_not,
    logical_not,
    // binary
    add,
    subtract,
    multiply,
    divide,
    remainder,
    bit_and,
    bit_or,
    bit_xor,
    shift_left,
    shift_right,
    // compare
    equal,
    not_equal,
    less,
    less_equal,
    greater,
    greater_equal,
    // logical
    logical_and,
    logical_or,
};
/// "-", "<<", "&&".
std::string_view spelling(Operator op);

enum class Rounding : std::uint8_t { nearest_even, toward_zero, up, down };

/// Below, a, b and c are operands[0], [1] and [2].
enum class ExprKind : std::uint8_t {
    // Lvalues. One appears only as operand a of load, address, decay, assign, modify, member, swizzle or
    // lane.

    /// `variable`.
    variable,
    /// *a. `p[i]` is deref(pointer_add(p, i)), and `p->m` is member(deref(p)).
    deref,
    /// `field` of the lvalue a. A member of a call's result goes through a temporary.
    member,
    /// A compound literal: zeroes `variable`, makes the stores of `initializers` and then is that variable,
    /// which the enclosing block lists.
    temporary,

    // An lvalue if a is one. The a of an lvalue is never itself a swizzle or a lane.

    /// Lanes `components[0 .. type->lanes)` of the vector a; one lane gives a scalar. `.hi` and `.odd` of a
    /// 3-vector name lane 3, which reads as zero and ignores stores.
    swizzle,
    /// a[b] for a vector a and a `uint` b that is not constant. b is taken modulo the number of lanes (4 for
    /// a 3-vector, whose lane 3 is as above).
    lane,

    // Values.

    /// `bits` of a scalar, zero-extended; or a null pointer or null event. It may be a NaN with any bits.
    constant,
    /// The value of the lvalue a, which is not an array.
    load,
    /// &a, where a is no swizzle or lane.
    address,
    /// The address of the first element of the array lvalue a.
    decay,
    /// Lane by lane, from a's scalar to ours, by `rounding` and `saturate`. Casts, implicit conversions and
    /// convert_* all come here. To `bool` is a != 0; from `bool` gives 0 or 1. The two scalars differ.
    convert,
    /// as_type: the bits of a, which has the same size. From a 3-vector the fourth lane is zero; to one it is
    /// dropped.
    reinterpret,
    /// The scalar a, which has our scalar type, in every lane.
    splat,
    /// The lanes of all operands in a row: two or more scalars and vectors of our scalar type.
    vector,
    /// The pointer a as another pointer type: of the same address space, or to or from the generic one.
    pointer_cast,
    /// The pointer a as a `ulong`, and the `ulong` a as a pointer.
    pointer_to_integer,
    integer_to_pointer,
    /// (void)a.
    discard,

    /// `op` a. negate and bit_not: a has our type. logical_not: `bool` to `bool`, or any vector to a mask,
    /// which is a signed integer vector of the same lane size with -1 for true.
    unary,
    /// a `op` b, from add to shift_right. Both have our type, in shifts too; a shift's count is taken modulo
    /// the lane's bits. Scalar integers are at least as wide as `int`; the lanes of a vector are not
    /// promoted.
    binary,
    /// a `op` b, of one type. Scalars and pointers give `bool`, and vectors a mask.
    compare,
    /// a && b or a || b. On `bool` it short-circuits. On two vectors of one type it evaluates both and gives
    /// a mask.
    logical,
    /// The pointer a, moved by b elements. b is a `long`; `op` is add or subtract.
    pointer_add,
    /// a - b in elements, a `long`.
    pointer_difference,
    /// a ? b : c, where b and c have our type, which may be void. A `bool` a evaluates one of them. An
    /// integer
    /// vector a, of our lane size, evaluates all three and chooses by each lane's top bit.
    conditional,
    /// a, dropped, then b.
    comma,
    /// a = b, where b has a's type. Gives the value stored.
    assign,
    /// a `op`= b, and ++ and --. Finds a's address, loads it, converts that to `computation`, evaluates b
    /// (which has that type), applies `op`, converts back as a cast does, and stores. Gives the value stored,
    /// or if `postfix` the one loaded. For a pointer a, `computation` is its type and b is a `long`.
    modify,
    /// `function`, with operands of its parameters' types.
    call,
    /// `builtin`: see builtins.hpp.
    builtin,
};

struct Expr {
    ExprKind kind = ExprKind::constant;
    Operator op = Operator::none;
    Builtin builtin{};
    bool is_lvalue = false;
    /// Lvalues: where the object is, and how it may be used.
    Qualifiers qualifiers;
    /// It or something beneath it assigns, makes a temporary, calls a user's function, or calls a built-in
    /// that stores, synchronises or prints.
    bool has_effects = false;
    bool postfix = false;
    /// An atomic whose memory order is not relaxed: a fence stands before it, and one after.
    bool fenced = false;

    /// convert and vstore_half. Always filled in: toward_zero is the default from floating to integer, and
    /// nearest_even otherwise. It means nothing between integers.
    Rounding rounding = Rounding::nearest_even;
    /// convert: set by _sat between integers, and always from floating to an integer other than `bool`.
    bool saturate = false;
    /// vload, vstore and their half forms: the lanes moved. Element `offset * width` of p is the first.
    std::uint8_t width = 1;
    /// vloada_half and vstorea_half: a width of 3 steps by 4, and the address is aligned to the whole step.
    bool aligned = false;

    Location location = 0;
    /// The levels from here down; 1 for a leaf.
    std::uint32_t depth = 1;
    const CType* type = nullptr;
    std::vector<const Expr*> operands;

    std::uint64_t bits = 0;
    std::array<std::uint8_t, 16> components{};
    const Variable* variable = nullptr;
    const Field* field = nullptr;
    const Function* function = nullptr;
    const CType* computation = nullptr;
    std::vector<Initializer> initializers;
};

enum class StmtKind : std::uint8_t {
    /// `statements`. Its private `variables` are zero each time it is entered, by a jump too.
    block,
    /// `value`, dropped. It is never an lvalue.
    expression,
    /// The declaration of the private `variable` is reached: zero it, then make the stores of `initializers`.
    /// Local and constant variables have no such statement.
    declare,
    /// if (`value`) `body` else `otherwise`. `otherwise` is null, a block or another if_.
    if_,
    /// while, do and for. `value` (the condition) and `step` may be null. `continue` goes to the step, then
    /// to the condition. A for's first clause is a statement before it, in a block around both.
    loop,
    /// switch (`value`) `body`, on an integer at least as wide as `int`. `cases` lists its case_ statements.
    switch_,
    /// A mark in a block: `case bits:`, of the switch's type and zero-extended, or `default:`. It may lie in
    /// a block or loop nested in the body. `target` is the switch.
    case_,
    /// A mark in a block, with a `name` that is unique in the function.
    label,
    /// `target` is the label.
    goto_,
    /// `target` is the loop or switch.
    break_,
    continue_,
    /// `value` has the function's result type, or is null if that is void.
    return_,
};

struct Stmt {
    StmtKind kind = StmtKind::block;
    Location location = 0;
    /// The condition of an if_ or loop is a `bool`.
    const Expr* value = nullptr;
    const Expr* step = nullptr;
    /// Always a block.
    const Stmt* body = nullptr;
    const Stmt* otherwise = nullptr;
    const Stmt* target = nullptr;
    std::vector<const Stmt*> statements;
    /// Blocks: the private variables and temporaries declared directly in it.
    std::vector<const Variable*> variables;
    std::vector<const Stmt*> cases;
    const Variable* variable = nullptr;
    std::vector<Initializer> initializers;
    std::string name;
    std::uint64_t bits = 0;
    bool is_default = false;
    /// Loops: false for do-while.
    bool test_first = true;
    /// Gotos: the label comes earlier in the source.
    bool backward = false;
    /// Loops: `#pragma unroll N` or opencl_unroll_hint(N); 0 if no count was given, and 1 for `nounroll`.
    std::optional<std::uint32_t> unroll;
};

struct Function {
    std::string name;
    Location location = 0;
    /// Its position in Program::functions.
    std::uint32_t index = 0;
    const CType* result = nullptr;
    /// Those that are declared, then a `uint4` for each image among them, with the bytes of its ImageLayout.
    std::vector<const Variable*> parameters;
    /// The parameters, then every private variable, temporary and local variable. Only a kernel has local
    /// ones, but one kernel may call another.
    std::vector<const Variable*> variables;
    const Stmt* body = nullptr;
    /// The functions it calls directly, once each.
    std::vector<const Function*> callees;
    bool is_kernel = false;
    bool has_goto = false;
    bool always_inline = false;
    bool noinline = false;
    std::optional<std::array<std::size_t, 3>> required_local;
};

struct Program {
    /// Those with a body, each after all that it calls. There is no recursion.
    std::vector<const Function*> functions;
    /// Every object in the constant space: at program scope, in functions, and string literals.
    std::vector<const Variable*> constants;
    /// The complete structs and unions, each after those that it holds by value.
    std::vector<const CType*> records;
    /// `sources.fail(node.location, message)` throws a located CompileError; `sources.place` gives the line.
    SourceMap sources;

    TypeTable types;
    std::deque<Expr> expr_arena;
    std::deque<Stmt> stmt_arena;
    std::deque<Variable> variable_arena;
    std::deque<Function> function_arena;
};

} // namespace lazycl::clc
