/* The plugin ABI, in plain C. A plugin is a shared library named lazycl-NAME.so, beside liblazycl or on
 * LAZYCL_PLUGIN_PATH, that exports `lazycl_plugin_entry`. It hands out a backend or a host language.
 *
 * - Every struct starts with its size and only ever grows. What lies past the size that its writer gave is
 *   taken as zero, so a plugin built against an older minor version keeps loading.
 * - No exception, C++ type or allocation crosses: each side frees what it allocated. A pointer that is passed
 *   in is good until the call returns, unless its entry says otherwise.
 * - "Threads: any" means that several threads may be inside the entry at once, with the same handles too.
 *   A handle is released once, from any thread, when nothing uses it any more.
 * - A plugin is never unloaded. */
#ifndef LAZYCL_PLUGIN_H
#define LAZYCL_PLUGIN_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define LAZYCL_PLUGIN_MAJOR 1
#define LAZYCL_PLUGIN_MINOR 1

typedef int32_t lazycl_status;
enum {
    LAZYCL_OK = 0,
    LAZYCL_COMPILE_ERROR = 1, /* the error text holds the log */
    LAZYCL_KERNEL_FAULT = 2,  /* a kernel broke the rules; the device is still good */
    LAZYCL_OUT_OF_MEMORY = 3, /* the library frees what it can and tries again */
    LAZYCL_DEVICE_LOST = 4,   /* every buffer of the device is gone */
    LAZYCL_UNSUPPORTED = 5,
    LAZYCL_BAD_ARGUMENT = 6,
    LAZYCL_FAILED = 7 /* anything else */
};

/* ---- Backends ---- */

/* A plugin defines these structs as it likes, or casts its own pointers to them. */
typedef struct lazycl_device lazycl_device;
typedef struct lazycl_program lazycl_program;
typedef struct lazycl_kernel lazycl_kernel;
typedef struct lazycl_buffer lazycl_buffer;
typedef struct lazycl_queue lazycl_queue;
typedef struct lazycl_event lazycl_event;

enum { LAZYCL_DEVICE_OTHER = 0, LAZYCL_DEVICE_CPU = 1, LAZYCL_DEVICE_GPU = 2 };

enum {
    /* It applies the strict rules itself, so it gets the user's source, unfused. */
    LAZYCL_STRICT = 1 << 0,
    /* Kernels work on host memory. The library then allocates all memory and passes it to `import_host`. */
    LAZYCL_SHARES_HOST_MEMORY = 1 << 1,
    LAZYCL_LITTLE_ENDIAN = 1 << 2,
    /* `float` has subnormals, infinities, NaNs and rounding to nearest. */
    LAZYCL_SUBNORMALS = 1 << 3,
    /* -cl-fp32-correctly-rounded-divide-sqrt works. */
    LAZYCL_EXACT_DIVISION = 1 << 4,
    LAZYCL_DOUBLES = 1 << 5,
    LAZYCL_ATOMICS64 = 1 << 6,
    /* `save_binary` compiles again, so the library calls it sparingly, and only when the device closes. */
    LAZYCL_SLOW_BINARIES = 1 << 7,
    /* Since 1.1, for a device without LAZYCL_SUBNORMALS: `float` has the rest of what that promises. */
    LAZYCL_NORMAL_FLOATS = 1 << 8,
    /* Since 1.1: it has no 64-bit integers, as the embedded profile allows. */
    LAZYCL_NO_LONG = 1 << 9,
    /* With LAZYCL_STRICT: it knows atomic_add_exact. Otherwise a kernel that calls that comes lowered. */
    LAZYCL_EXACT_SUMS = 1 << 12,
    /* Since 1.1: `launch` takes LAZYCL_ARG_IMAGE and LAZYCL_ARG_SAMPLER; it takes LAZYCL_ARG_NULL. Only
     * native calls need these. Without them, a strict call comes as a kernel over plain buffers. */
    LAZYCL_IMAGES = 1 << 10,
    LAZYCL_NULL_BUFFERS = 1 << 11,
    /* Since 1.1, with LAZYCL_STRICT: it knows `half` values, -cl-std=CL2.0 and CL3.0 with their uneven
     * launches, and the rest of the kernel language. Otherwise source that needs those comes lowered. */
    LAZYCL_LATER_LANGUAGE = 1 << 13
};

/* The last of the build options that a LAZYCL_STRICT device gets for a call whose loads out of bounds are to
 * read zero, byte by byte. To a device that doesn't know it, it is a macro like any other. */
#define LAZYCL_STRAY_LOADS_READ_ZERO "-D__LAZYCL_STRAY_LOADS_READ_ZERO__"

/* A usable device, or a reason why there is none. Null text and a zero limit mean "unknown". */
typedef struct lazycl_device_info {
    size_t struct_size;
    /* If this is set, the entry is no device: it says what is wrong, and `mend` what the user can do. */
    const char* problem;
    const char* mend;
    const char* name;
    const char* vendor;
    const char* driver;  /* its version: saved binaries are keyed on it */
    const char* version; /* as CL_DEVICE_VERSION gives it */
    uint32_t kind;       /* LAZYCL_DEVICE_... */
    uint32_t flags;      /* LAZYCL_STRICT and the rest */
    size_t compute_units;
    size_t max_group_items;
    size_t max_group_size[3];
    size_t local_bytes;
    size_t constant_bytes;
    size_t parameter_bytes;
    size_t private_bytes; /* that a whole work-group can safely have */
    size_t memory_bytes;
    size_t max_allocation;
    size_t address_bits;
    size_t constant_arguments; /* since 1.1 */
} lazycl_device_info;

enum {
    LAZYCL_ARG_BUFFER = 0,
    LAZYCL_ARG_VALUE = 1,
    LAZYCL_ARG_LOCAL = 2,
    /* A null pointer, in place of a buffer. */
    LAZYCL_ARG_NULL = 3,
    /* `value` has a uint32_t: 1 for normalised coordinates, plus 0 (no addressing), 2 (clamp to edge), 4
     * (clamp), 6 (repeat) or 8 (mirrored repeat), plus 16 (nearest) or 32 (linear). */
    LAZYCL_ARG_SAMPLER = 4,
    /* `buffer` has the pixels before the launch, and must have them after it. See `image`. */
    LAZYCL_ARG_IMAGE = 5
};

enum {
    LAZYCL_IMAGE_1D = 1,
    LAZYCL_IMAGE_1D_BUFFER,
    LAZYCL_IMAGE_1D_ARRAY,
    LAZYCL_IMAGE_2D,
    LAZYCL_IMAGE_2D_ARRAY,
    LAZYCL_IMAGE_3D
};

/* Pixels follow each other without gaps, along size[0] fastest. */
typedef struct lazycl_image {
    size_t struct_size;
    uint32_t kind;          /* LAZYCL_IMAGE_... */
    uint32_t channel_order; /* OpenCL's CL_RGBA and the rest */
    uint32_t channel_type;  /* OpenCL's CL_UNORM_INT8 and the rest */
    int written;            /* the kernel may write it */
    size_t size[3];         /* an array's last counts its layers, and those past it are 1 */
} lazycl_image;

typedef struct lazycl_arg {
    size_t struct_size;
    uint32_t kind;         /* LAZYCL_ARG_... */
    lazycl_buffer* buffer; /* never null for a buffer, even an empty one */
    const void* value;     /* not aligned */
    /* The size of the value, of the `local` buffer, or of the part of `buffer`, from its start, that the
     * kernel may use. That part may be empty, and the allocation is often larger. */
    size_t bytes;
    const lazycl_image* image; /* since 1.1; null for all but LAZYCL_ARG_IMAGE */
} lazycl_arg;

/* Past `dimensions`, sizes are 1 and offsets 0. No global size is 0. */
typedef struct lazycl_launch {
    size_t struct_size;
    lazycl_kernel* kernel;
    uint32_t dimensions;
    size_t global[3];
    size_t local[3]; /* all zero where the choice is the device's */
    size_t offset[3];
    size_t arg_count;
    const lazycl_arg* const* args;
} lazycl_launch;

/* Where and when a command runs. A backend without queues needs only `device`. */
typedef struct lazycl_order {
    size_t struct_size;
    lazycl_device* device;
    lazycl_queue* queue;
    /* Commands of other queues that must finish first. Those queues have been flushed. */
    size_t wait_count;
    lazycl_event* const* waits;
    /* If not null, a command that is accepted stores a new event here. */
    lazycl_event** done;
} lazycl_order;

typedef void (*lazycl_device_sink)(void* context, const lazycl_device_info* info);
typedef void (*lazycl_bytes_sink)(void* context, const void* bytes, size_t size);

typedef struct lazycl_backend {
    size_t struct_size;

    /* Calls `sink` for each device, best first, and for each problem. Devices are numbered from 0 in that
     * order, problems not counted. Threads: called once in a process, before any other entry. */
    void (*list_devices)(lazycl_device_sink sink, void* context);
    /* A device may be open several times. `close` comes after all else of it is released. Threads: any. */
    lazycl_status (*open)(size_t index, lazycl_device** device);
    void (*close)(lazycl_device* device);

    /* One program serves all the kernels of a source, and outlives them. Threads: any. */
    lazycl_status (*compile)(lazycl_device* device, const char* source, const char* options,
                             lazycl_program** program);
    void (*release_program)(lazycl_program* program);
    /* `max_group_items` holds the device's limit; lower it if this kernel's is lower. Threads: any. */
    lazycl_status (*create_kernel)(lazycl_program* program, const char* name, lazycl_kernel** kernel,
                                   size_t* max_group_items);
    void (*release_kernel)(lazycl_kernel* kernel);

    /* A buffer is 128-byte aligned and starts with any contents. `size` is never 0. A device that shares host
     * memory needs `import_host` and no `allocate`, `write` or `read`; any other needs the opposite. Imported
     * memory is aligned and outlives its buffer, and the host uses it between commands. Threads: any. */
    lazycl_status (*allocate)(lazycl_device* device, size_t size, lazycl_buffer** buffer);
    lazycl_status (*import_host)(lazycl_device* device, void* memory, size_t size, lazycl_buffer** buffer);
    void (*release_buffer)(lazycl_buffer* buffer);

    /* Commands. `size` is never 0, and the two ranges of a copy never overlap. Buffers, kernels, and the host
     * memory of `write` and `read` stay good until the command has finished.
     * Threads: any, but one at a time for each queue. The library holds no lock around a command of a backend
     * without queues, so a long kernel holds up no other thread; that thread may launch the same kernel. */
    lazycl_status (*write)(const lazycl_order* order, lazycl_buffer* to, size_t offset, const void* from,
                           size_t size);
    lazycl_status (*read)(const lazycl_order* order, void* to, lazycl_buffer* from, size_t offset,
                          size_t size);
    lazycl_status (*copy)(const lazycl_order* order, lazycl_buffer* to, size_t to_offset, lazycl_buffer* from,
                          size_t from_offset, size_t size);
    lazycl_status (*zero)(const lazycl_order* order, lazycl_buffer* to, size_t offset, size_t size);
    lazycl_status (*launch)(const lazycl_order* order, const lazycl_launch* launch);

    /* Optional, all or none: in-order queues. Without them a command has finished when it returns.
     * `timed` asks for events that `event_times` can read. `flush` starts what is queued. `finish`, and
     * `wait` for an event of a flushed queue, block without spinning for long and return the failure of any
     * command they waited for. `finish` leaves nothing running even if it fails.
     * Threads: one at a time for each queue; any for events. */
    lazycl_status (*create_queue)(lazycl_device* device, int timed, lazycl_queue** queue);
    void (*release_queue)(lazycl_queue* queue);
    lazycl_status (*flush)(lazycl_queue* queue);
    lazycl_status (*finish)(lazycl_queue* queue);
    lazycl_status (*wait)(lazycl_device* device, lazycl_event* event);
    int (*has_finished)(lazycl_event* event);
    void (*release_event)(lazycl_event* event);

    /* Optional: when a finished command was queued, began and ended, in nanoseconds on the device's clock.
     * Threads: any. */
    lazycl_status (*event_times)(lazycl_event* event, uint64_t times[3]);

    /* Optional: 128-byte aligned host memory that `write` and `read` move fastest. `release_buffer` frees it.
     * Threads: any. */
    lazycl_status (*allocate_pinned)(lazycl_device* device, size_t size, lazycl_buffer** handle,
                                     void** memory);

    /* Optional, both or neither: binaries for the disk cache. `save_binary` calls `sink` once.
     * `load_binary` sees only bytes that the same device and driver saved. Threads: any. */
    lazycl_status (*save_binary)(lazycl_program* program, lazycl_bytes_sink sink, void* context);
    lazycl_status (*load_binary)(lazycl_device* device, const void* bytes, size_t size, const char* options,
                                 lazycl_program** program);
} lazycl_backend;

/* ---- Host languages: code that starts with "NAME:" ---- */

/* Element types. Data is little-endian. */
enum {
    LAZYCL_TYPE_BYTES = 0,
    LAZYCL_TYPE_I8,
    LAZYCL_TYPE_U8,
    LAZYCL_TYPE_I16,
    LAZYCL_TYPE_U16,
    LAZYCL_TYPE_I32,
    LAZYCL_TYPE_U32,
    LAZYCL_TYPE_I64,
    LAZYCL_TYPE_U64,
    LAZYCL_TYPE_F16,
    LAZYCL_TYPE_F32,
    LAZYCL_TYPE_F64
};

typedef struct lazycl_input {
    size_t struct_size;
    const char* name; /* empty if it was passed by position */
    uint32_t type;    /* LAZYCL_TYPE_... */
    const void* bytes;
    size_t size; /* in bytes */
} lazycl_input;

/* The library makes this and `run` fills it in. */
typedef struct lazycl_result {
    size_t struct_size;
    /* Gives the result `size` bytes, and returns them to be filled; null if memory is out. A later call drops
     * the earlier bytes. With no call the result is empty. */
    void* (*allocate)(struct lazycl_result* result, size_t size);
    uint32_t type;    /* starts as LAZYCL_TYPE_BYTES; the size must be a multiple of the element's */
    int reproducible; /* starts as 1; clear it if the same text and inputs may give other bytes */
} lazycl_result;

/* `text` is what follows the colon: `size` bytes and then a zero. */
typedef struct lazycl_language {
    size_t struct_size;
    int uses_network;
    /* Optional: refuses bad text at the call, before anything runs. Threads: any. */
    lazycl_status (*check)(const char* text, size_t size);
    /* Threads: any. */
    lazycl_status (*run)(const char* text, size_t size, const lazycl_input* const* inputs, size_t input_count,
                         lazycl_result* result);
} lazycl_language;

/* ---- The one symbol ---- */

typedef struct lazycl_plugin {
    size_t struct_size;
    uint32_t major; /* LAZYCL_PLUGIN_MAJOR: any other is refused */
    uint32_t minor; /* LAZYCL_PLUGIN_MINOR */
    /* Why this thread's last call failed. The text stays good until its next call. Threads: any. */
    const char* (*error_text)(void);
    /* One of the two. */
    const lazycl_backend* backend;
    const lazycl_language* language;
} lazycl_plugin;

/* Returns tables that last as long as the process. It should do nothing else: in particular, load no driver.
 * Threads: called once. */
__attribute__((visibility("default"))) const lazycl_plugin* lazycl_plugin_entry(void);

#ifdef __cplusplus
}
#endif

#endif
