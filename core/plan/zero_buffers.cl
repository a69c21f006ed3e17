// Zeroes 32 buffers, each of so many words.
#define FOUR(each, name) each(name##0) each(name##1) each(name##2) each(name##3)
#define ALL(each)                                                                                            \
    FOUR(each, a)                                                                                            \
    FOUR(each, b) FOUR(each, c) FOUR(each, d) FOUR(each, e) FOUR(each, f) FOUR(each, g) FOUR(each, h)
#define PARAMETERS(name) global uint *name, uint words_##name,
#define ZERO(name)                                                                                           \
    if (i < words_##name) name[i] = zero;

kernel void zero_buffers(ALL(PARAMETERS) uint zero) {
    size_t i = get_global_id(0);
    ALL(ZERO)
}
