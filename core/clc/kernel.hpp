// What the rest of the library knows about a kernel: its signature, and what it reads, writes and observes.
#pragma once

#include <lazycl/fork_size.hpp>
#include <lazycl/image_format.hpp>

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace lazycl::clc {

struct Program;  // the typed tree
struct Function; // a function in it
struct Analysis; // what extent() and the compiler need beyond the fields below

struct Source {
    /// The file's path, for messages and quoted includes. Empty for code given as a string.
    std::string file;
    /// A whole `.cl` file, or `(params){body}` for one nameless kernel.
    std::string text;
    std::string options;
    /// Only signatures are parsed, and every fact is the cautious one.
    bool native = false;
};

struct Parameter {
    enum class Kind : std::uint8_t {
        value,
        input,  // a pointer to const global or to constant
        output, // a pointer to global that is not const
        local,
    };
    std::string name;
    /// The type as a message shows it: "global const float*".
    std::string spelling;
    Kind kind = Kind::value;
    /// The scalar and vector width of the value or pointee; `bytes` and 1 for structs, unions and void.
    Type type = Type::bytes;
    std::uint8_t lanes = 1;
    /// The size of the value or pointee; 1 for void.
    std::size_t bytes = 1;
    bool constant_space = false;

    /// False if the pointer is used for nothing but plain loads.
    bool written = true;
    /// Nothing is done with the pointer but to store at the work-item's own id: get_global_id(0) (1), or the
    /// row-major id over 2 or 3 dimensions, spelt with get_global_size. 0 otherwise.
    std::uint8_t own_id_dimensions = 0;
    /// `f32` or `f64` if the kernel does nothing with the buffer but atomic_add_exact of that type.
    std::optional<Type> summed{};

    /// An image is an input or an output. The value at `layout` has its ImageLayout.
    ImageKind image = ImageKind::none;
    std::size_t layout = 0;
    /// The image may be given to read_imagef or write_imagef; to one of the forms for integers.
    bool as_floats = false;
    bool as_integers = false;
    bool is_sampler = false;

    /// These are set in a copy of the kernel for the calls that have them, so that they are compiled in.
    std::optional<ImageFormat> format{};
    std::optional<std::uint32_t> sampler{};
    bool is_null = false;
};

struct Kernel {
    /// As the source declares it. A nameless kernel is declared under the name `lazycl_kernel`.
    std::string name;
    std::vector<Parameter> parameters;
    std::optional<std::array<std::size_t, 3>> required_local;

    /// The `local` size need not divide the launch.
    bool takes_uneven_groups = false;
    /// If it calls work-group or sub-group functions: the most work-items that a group may have, and the
    /// `local` memory that each needs for them, which `local_bytes` includes.
    std::size_t exchange_slots = 0;
    std::size_t exchange_bytes = 0;

    bool observes_group = true;
    bool order_dependent = true;
    /// What makes a strict kernel so, and where: "blur.cl:12: ...".
    std::string order_dependence{};
    /// Some parameter is `summed`.
    bool sums_exactly = false;
    /// It has a loop or a backward goto, so its run time can't be told from its size.
    bool loops = true;
    /// Every buffer is touched at element get_global_id(0) alone, and the group is not observed.
    bool elementwise = false;
    /// Bytes of private arrays and structs in one work-item, and of the `local` variables it declares.
    std::size_t private_bytes = 0;
    std::size_t local_bytes = 0;
    /// Bytes of all of a work-item's variables, with a function's counted again for each call in the source.
    /// That is what a driver may need that inlines everything.
    std::size_t stack_bytes = 0;

    /// Null for native kernels.
    std::shared_ptr<const Program> program;
    const Function* function = nullptr;
    std::shared_ptr<const Analysis> analysis;

    /// How many of the last parameters are images' layouts, which the source doesn't declare.
    std::size_t layouts = 0;
    /// It has an image or a sampler.
    bool uses_images = false;
    [[nodiscard]] std::span<const Parameter> declared_parameters() const {
        return std::span{parameters}.first(parameters.size() - layouts);
    }
};

struct IncludedFile {
    std::string path;
    /// Empty for a place that was searched in vain: a file appearing there changes the result too.
    std::optional<std::string> text;
};

/// A kernel that needs something which we can't run.
struct RefusedKernel {
    std::string name;
    /// What a call of it throws, as a CompileError.
    std::string error;
};

struct Module {
    std::vector<Kernel> kernels;
    /// If nothing else is left, `compile` throws the first one's error.
    std::vector<RefusedKernel> refused;
    /// The same program with no need of any file, and the options that go with it (no -I). `#line` keeps the
    /// user's places. A native module's macros and conditionals are left for the vendor's compiler.
    std::string source;
    std::string options;
    /// The same, free of paths: equal for equal programs wherever their files lie. Ids are made from it.
    std::string identity;
    std::vector<IncludedFile> includes;
    /// A compiler must know atomic_add_exact to take `source`.
    bool has_exact_sums = false;
    /// Somewhere it names an image or sampler type.
    bool has_images = false;
    /// It must know `half` values, OpenCL C 2.0, enums of 64 bits or constants such as HALF_MAX, or must go
    /// on past what it refuses.
    bool has_later_language = false;
};

/// Preprocesses, parses, checks and analyses. Throws CompileError. Thread-safe, and safe on a small stack.
Module compile(const Source& source);

/// Fills in the facts of a kernel whose signature, `program` and `function` are set. Throws CompileError for
/// a write through a cast-away const.
void analyze(Kernel& kernel);

/// What is certain about one pointer parameter in one launch, in bytes from the start of its buffer.
struct Extent {
    /// Accesses that certainly happen reach down to `low` and up to just before `high`.
    std::int64_t low = 0;
    std::int64_t high = 0;
    /// All of [0, overwritten) is certainly stored, and nothing is loaded before it is stored.
    std::uint64_t overwritten = 0;
    /// As `low` and `high`, of the stores alone.
    std::int64_t low_store = 0;
    std::int64_t high_store = 0;
};

/// `values` has a word for each parameter: a by-value scalar's bytes, zero-extended; anything for the others.
/// This runs at every call, so it takes tens of nanoseconds and doesn't allocate.
Extent extent(const Kernel& kernel, std::size_t parameter, const ForkSize& fork,
              std::span<const std::uint64_t> values);
/// Whether any `extent` may depend on the value of the parameter at this position.
bool extents_depend_on(const Kernel& kernel, std::size_t scalar);

} // namespace lazycl::clc
