// Reading a factor of matmul. Its "format" says what it is stored as: `real`, or 16 bits that widen exactly.
#define REALS 0
#define HALVES 1
#define BFLOATS 2
#define ELEMENT_BYTES(format) ((format) == REALS ? BITS / 8 : 2)

typedef global const uchar* Place;

INLINE Place advanced(Place from, long elements, const int format) {
    return from + elements * ELEMENT_BYTES(format);
}

INLINE real element(Place from, long index, const int format) {
    if (format == HALVES) return vload_half(index, (global const half*)from);
    if (format == BFLOATS) return as_float((uint)((global const ushort*)from)[index] << 16);
    return ((global const real*)from)[index];
}

// Four neighbours. If `aligned`, they start at a multiple of four.
INLINE real4 four_elements(Place from, const int format, const bool aligned) {
    if (format == REALS) return aligned ? LOAD_ALIGNED(real, 4, from) : vload4(0, (global const real*)from);
    const ushort4 bits = aligned ? LOAD_ALIGNED(ushort, 4, from) : vload4(0, (global const ushort*)from);
    return JOIN(convert_, real4)(format == HALVES ? vloada_half4(0, (const half*)&bits)
                                                  : as_float4(convert_uint4(bits) << 16));
}

// The `i`th neighbour, where only `spare` are known to follow the first. Past those, the last is repeated.
INLINE real element_or_last(Place from, const int i, int spare, const int format) {
    return element(from, i == 0 ? 0 : min(i, spare), format);
}
