// Statements that a work-group runs together.
//
// They have no race because the writer follows, along every path, how each shared object has been used since
// the last barrier, and writes a barrier before a use that would clash. So barriers stand where a careful
// programmer would put them, and many a branch or loop begins or ends without one.
#pragma once

#include "statements.hpp"

namespace random_kernels {

class GroupStatements : public Statements {
public:
    using Statements::Statements;

    /// The whole of a kernel after its ids, which are `id`, `me`, `group` and `size`. It has a barrier.
    void group_kernel();

    /// The work-items of a group, and the lines that declare the ids.
    unsigned group_items = 1;
    std::string ids;
    /// The element of the `local` argument, `given`, which has one for each item.
    Shape given;
    /// The last groups are smaller. `me` and `size` are as in a whole one, so not every `me` is there.
    bool is_uneven = false;

private:
    // group_memory.cpp

    /// `own` is a load or store of the item's own element. `write` is any other store.
    enum Use : std::uint8_t { own = 1, read = 2, write = 4, atomic = 8 };
    /// The uses since the last barrier, in four bits for each shared object.
    using Uses = std::uint64_t;
    static constexpr Uses any_use = ~Uses{0};
    static constexpr std::size_t most_objects = 16;
    static Uses uses_of(std::size_t object, unsigned uses = 15) { return Uses{uses} << 4 * object; }

    struct Shared {
        /// A `#` stands for an index below the group's size. A scalar has none.
        std::string element;
        Shape shape;
        /// Where it is a plain array: its name, and "local" or "global".
        std::string array, space;
        /// The one kind of atomic that it may see.
        std::string atomic;
        bool in_scope = true;

        [[nodiscard]] bool is_scalar() const { return element.find('#') == std::string::npos; }
        [[nodiscard]] std::string at(const std::string& index) const;
    };

    Shape shared_shape();
    void declare_array();
    void declare_shared();
    std::size_t any_object();
    std::size_t any_array();
    void barrier();
    /// Writes a barrier if this use clashes with an earlier one. It must be the last thing before the using
    /// statement.
    void prepare(std::size_t object, Use use);
    /// Writes a barrier unless the uses so far are among these.
    void settle(Uses allowed);
    std::string any_index();
    std::string some_items();
    std::string item_value(Shape shape);
    void store(std::size_t object);
    void load(std::size_t object);
    void exchange();
    void use_freely();
    void local_atomic();
    void collective();
    void async_copy();

    // later_features.cpp
    void call_together(const std::string& scope);
    void sub_group_statement(int depth);
    void later_statement();

    // group_flow.cpp

    /// A way out of the enclosing statements.
    struct Exit {
        std::string statement;
        /// What the code at the destination was written to expect, if it is written already.
        Uses allowed = any_use;
        Uses arrived = 0;
    };

    /// An `int` from 0 to 3 that is the same in the whole group. It reads no shared object.
    std::string steady();
    /// Like `steady`, but it may, so it is good for the next statement alone.
    std::string uniform();
    std::string uniform_condition();
    /// What a loop's body will be written to expect.
    Uses loop_uses();
    void group_statement(int depth);
    void group_compound(int depth);
    void group_block(int depth);
    void leave();
    void group_if(int depth);
    void group_switch(int depth);
    void loop_body(int depth, Uses expected);
    void own_rounds(const std::string& counter);
    void group_loop(int depth);
    void flag_loop(int depth);
    void uneven_loop(int depth);
    void group_jump(int depth);
    void group_call(int depth);

    struct Routine {
        std::string name, arrays;
        Uses before = 0, after = 0;
    };
    Routine define_routine(int depth);

    /// A compiler may take a general form for the whole program if one barrier calls for it, so each program
    /// leaves out some of these.
    const bool hides_uniformity_ = one_in(2);
    const bool has_uneven_loops_ = one_in(3);
    const bool returns_early_ = one_in(2);

    std::vector<Shared> shared_;
    Uses uses_ = 0;
    std::vector<Exit*> exits_;
    std::vector<std::string> uniforms_;
    std::vector<Routine> routines_;
    bool in_routine_ = false;
    bool given_used_ = false;
    /// Of the 32 KiB that every device has, less the argument's and some for the compiler.
    unsigned local_bytes_left_ = 20 << 10;
};

} // namespace random_kernels
