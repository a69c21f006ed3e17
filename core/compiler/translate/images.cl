// Reading and writing images, by the rules of docs/images.md. Our own front end compiles this file, once for
// each format and kind of image and each sampler, so that no choice among those is left for run time.
//
// A pixel is CHANNELS of T. ONE is the T that stands for 1.0, if T is a normalised integer, and HALF says
// that T holds a half's bits. C is what a channel becomes: float, int or uint. SWIZZLE makes a colour of the
// stored channels `c`, and UNSWIZZLE the reverse. There are DIMENSIONS sizes that are filtered, then one of
// layers if LAYERED. SAMPLER is a number, or `sampler` where only the launch can tell.

#define JOIN_TOKENS(a, b) a##b
#define JOIN(a, b) JOIN_TOKENS(a, b)
#define T4 JOIN(T, 4)
#define C4 JOIN(C, 4)

#define NORMALIZED (SAMPLER & CLK_NORMALIZED_COORDS_TRUE)
#define ADDRESSING(mode) ((SAMPLER & 14) == CLK_ADDRESS_##mode)
#define REPEATS (NORMALIZED && ADDRESSING(REPEAT))

kernel void unused(global T* out) {}

uint index_of(uint4 size, int4 at) {
#if DIMENSIONS + LAYERED == 1
    return at.x;
#elif DIMENSIONS + LAYERED == 2
    return at.y * size.x + at.x;
#else
    return (at.z * size.y + at.y) * size.x + at.x;
#endif
}

bool is_inside(uint4 size, int4 at) {
    return ((uint)at.x < size.x) & (DIMENSIONS + LAYERED < 2 || (uint)at.y < size.y) &
           (DIMENSIONS + LAYERED < 3 || (uint)at.z < size.z);
}

T4 load(global const T* pixels, uint index) {
#if CHANNELS == 4
    return ((global const T4*)pixels)[index];
#elif CHANNELS == 3
    return (T4)(vload3(index, pixels), (T)0);
#elif CHANNELS == 2
    return (T4)(((global const JOIN(T, 2)*)pixels)[index], (T)0, (T)0);
#else
    return (T4)(pixels[index], (T)0, (T)0, (T)0);
#endif
}

void store(global T* pixels, uint index, T4 c) {
#if CHANNELS == 4
    ((global T4*)pixels)[index] = c;
#elif CHANNELS == 3
    vstore3(c.xyz, index, pixels);
#elif CHANNELS == 2
    ((global JOIN(T, 2)*)pixels)[index] = c.xy;
#else
    pixels[index] = c.x;
#endif
}

// The stored channels of a pixel. `at` is inside the image unless the sampler has a border, where they are
// zero.
C4 fetch(global const T* pixels, uint4 size, uint sampler, int4 at) {
    T4 stored = 0;
    if (!ADDRESSING(CLAMP) || is_inside(size, at)) stored = load(pixels, index_of(size, at));
#if HALF
    return vload_half4(0, (half*)&stored);
#elif ONE
    // This is x / ONE, correctly rounded, for every x that T holds. The first product is exact.
    float4 x = convert_float4(ONE == 127 || ONE == 32767 ? max(stored, (T4)-ONE) : stored);
#define HIGH (ONE == 255 ? 0x1.0101p-8f : ONE == 127 ? 0x1.0204p-7f : 1.0f / (ONE + 1))
    return x * HIGH + x * (float)(1.0 / ONE - HIGH);
#else
    return JOIN(convert_, C4)(stored);
#endif
}

int to_edge(int i, uint size) { return i < 0 ? 0 : i < (int)size ? i : (int)size - 1; }
int addressed(int i, uint size, uint sampler) { return ADDRESSING(CLAMP) ? i : to_edge(i, size); }

C4 lz_read_at_pixel(global const T* pixels, uint4 size, uint sampler, int4 at) {
    at.x = addressed(at.x, size.x, sampler);
    at.y = DIMENSIONS > 1 ? addressed(at.y, size.y, sampler) : to_edge(at.y, size.y);
    at.z = DIMENSIONS > 2 ? addressed(at.z, size.z, sampler) : to_edge(at.z, size.z);
    C4 c = fetch(pixels, size, sampler, at);
    return (C4)(SWIZZLE);
}

// A coordinate in pixels, from -1 to size + 1.
float in_pixels(float s, uint size, uint sampler) {
    float extent = (int)size;
    if (REPEATS) s -= floor(s);
    if (NORMALIZED && ADDRESSING(MIRRORED_REPEAT)) s = fabs(s - 2 * rint(0.5f * s));
    float u = NORMALIZED ? s * extent : s;
    return u > -1 ? (u < extent + 1 ? u : extent + 1) : -1;
}

int wrapped(int i, uint size, uint sampler) {
    return addressed(!REPEATS ? i : i < 0 ? i + (int)size : i < (int)size ? i : i - (int)size, size, sampler);
}

int nearest(float s, uint size, uint sampler) {
    return wrapped((int)floor(in_pixels(s, size, sampler)), size, sampler);
}

#define LAYER(s, size) to_edge((int)rint(s), size)

#if FILTERS
// The two pixels around a coordinate, then the bits of the second one's weight.
int3 around(float s, uint size, uint sampler) {
    float t = in_pixels(s, size, sampler) - 0.5f, first = floor(t);
    return (int3)(wrapped((int)first, size, sampler), wrapped((int)first + 1, size, sampler),
                  as_int(t - first));
}

#define BLEND(first, second, axis) mix(first, second, as_float(axis.s2))
#define ROW(j, k)                                                                                            \
    BLEND(fetch(pixels, size, sampler, (int4)(x.s0, j, k, 0)),                                               \
          fetch(pixels, size, sampler, (int4)(x.s1, j, k, 0)), x)
#define PLANE(k) BLEND(ROW(y.s0, k), ROW(y.s1, k), y)

float4 filtered(global const T* pixels, uint4 size, uint sampler, float4 at) {
    int3 x = around(at.x, size.x, sampler);
#if DIMENSIONS == 1
    int layer = LAYER(at.y, size.y);
    return ROW(layer, 0);
#elif DIMENSIONS == 2
    int3 y = around(at.y, size.y, sampler);
    int layer = LAYER(at.z, size.z);
    return PLANE(layer);
#else
    int3 y = around(at.y, size.y, sampler), z = around(at.z, size.z, sampler);
    return BLEND(PLANE(z.s0), PLANE(z.s1), z);
#endif
}
#endif

C4 unfiltered(global const T* pixels, uint4 size, uint sampler, float4 at) {
    int y = DIMENSIONS > 1 ? nearest(at.y, size.y, sampler) : LAYER(at.y, size.y);
    int z = DIMENSIONS > 2 ? nearest(at.z, size.z, sampler) : LAYER(at.z, size.z);
    return fetch(pixels, size, sampler, (int4)(nearest(at.x, size.x, sampler), y, z, 0));
}

C4 lz_read_at_point(global const T* pixels, uint4 size, uint sampler, float4 at) {
#if FILTERS
    C4 c = SAMPLER & CLK_FILTER_LINEAR ? filtered(pixels, size, sampler, at)
                                       : unfiltered(pixels, size, sampler, at);
#else
    C4 c = unfiltered(pixels, size, sampler, at);
#endif
    return (C4)(SWIZZLE);
}

void lz_write(global T* pixels, uint4 size, int4 at, C4 c) {
    c = (C4)(UNSWIZZLE);
    T4 stored;
#if HALF
    vstore_half4(c, 0, (half*)&stored);
#elif ONE
    stored = JOIN(JOIN(convert_, T4), _sat_rte)(c * (float)ONE);
#elif FILTERS
    stored = c;
#else
    stored = JOIN(JOIN(convert_, T4), _sat)(c);
#endif
    if (is_inside(size, at)) store(pixels, index_of(size, at), stored);
}
