// Halves. A check gives the expected bits.
#ifdef DECLARATIONS
#define H(bits) as_half((ushort)U(bits))
#define CHECK_H(expected, actual) CHECK(expected, as_ushort(actual))
typedef struct {
    char tag;
    half value;
    half3 lanes;
} half_holder;
half half_unchanged(half x) { return x; }
#else
// Each operator rounds once, to nearest even.
CHECK_H(0x3c00, H(0x3c00) + H(0x1000));
CHECK_H(0x3c02, H(0x3c01) + H(0x1000));
CHECK_H(0x3c00, H(0x3c00) + H(0x1000) + H(0x1000));
CHECK_H(0x3c01, (half)(H(0x3c00) + (float)H(0x1000) + H(0x1000)));
CHECK_H(0x3555, H(0x3c00) / 3);
CHECK_H(0x7bff, H(0x7bff) + H(0x4bff));
CHECK_H(0x7c00, H(0x7bff) + H(0x4c00));
CHECK_H(0x8000, H(0x8001) * H(0x3800));
CHECK_H(0x0002, H(0x0003) * H(0x3800));
CHECK_H(0x0000, H(0xbc00) + H(0x3c00));
CHECK_H(0x3da8, sqrt(H(0x4000)));
CHECK_H(0x0010, fma(H(0x3c01), H(0x3c01), H(0xbc02)));
// The product is halfway between two halves, and the addend too small for a float to keep.
CHECK_H(0x6a01, fma(H(0x6801), H(0x3e00), H(0x8001)));
CHECK_H(0x3c01, 1.000488281250000000000000000001h);
CHECK_H(0x2e66, 0.1h);

// An integer beside a half becomes one first.
CHECK(2, sizeof(H(0) + 1L));
CHECK(4, sizeof(H(0) + 1.0f));
CHECK(1, I(2049) == H(0x6800));
int whole = I(2049);
CHECK(2048, whole += H(0x3c00));
half counted = H(0x6800);
CHECK_H(0x6800, ++counted);
CHECK_H(0x6801, counted += F(1.5f));

// Conversions.
CHECK_H(0x7c00, (half)I(65520));
CHECK_H(0x7bff, convert_half_rtz(L(0x7fffffffffffffff)));
CHECK_H(0xe801, convert_half_rtn(I(-2049)));
CHECK_H(0x0001, convert_half_rtp(F(0x1p-149f)));
CHECK_H(0x0001, (half)F(0x1.000002p-25f));
CHECK_H(0xfc00, (half)F(-0x1p127f));
CHECK(0x7fffffff, (int)H(0x7c00));
CHECK(255, convert_uchar(H(0x5c00)));
CHECK(2, convert_int_rte(H(0x4100)));
CHECK(1, (bool)H(0x0001));
CHECK_F(0x1p-24f, (float)H(0x0001));

// A computed NaN is canonical, and one that is moved keeps its bits.
CHECK_H(0x7e00, H(0xfc01) * 1);
CHECK_H(0x7e00, -H(0x7e00));
CHECK_H(0x7e00, fabs(H(0xfd00)));
CHECK_H(0x7e00, (half)as_float(U(0xffc12345)));
CHECK(0x7fc00000, as_uint((float)H(0xfc01)));
CHECK(0x7e007e00, as_uint(nan((ushort2)(U(1)))));
CHECK_H(0xfc01, half_unchanged(H(0xfc01)));
CHECK_H(0xfc01, select(H(0), H(0xfc01), (short)I(1)));
CHECK_H(0xfc01, bitselect(H(0xfc00), H(0x0001), H(0x00ff)));
CHECK(0x7c01fc02, as_uint(as_half2(U(0xfc027c01)).yx));
CHECK(1, signbit(H(0xfc01)));
CHECK_H(0xbc00, copysign(H(0x3c00), H(0xfc01)));

// Steps are a half's.
CHECK_H(0x3c01, nextafter(H(0x3c00), H(0x4000)));
CHECK_H(0x8001, nextafter(H(0x0000), H(0xbc00)));
CHECK_H(0x8000, nextafter(H(0x8001), H(0x3c00)));
CHECK_H(0x7bff, nextafter(H(0x7c00), H(0x0000)));
CHECK_H(0x8000, nextafter(H(0x0000), H(0x8000)));
CHECK(0xffff0000, as_uint(isnormal((half2)(H(0x03ff), H(0x0400)))));
CHECK(0x0000ffff, as_uint((half2)(H(0x3c00), H(0x7e00)) < 2));

// A formula is that of floats, rounded at its end.
CHECK_H(0x5fd0, length((half2)(H(0x5cb0), H(0x5e40))));
CHECK_H(0x3c01, dot((half3)(H(0x3c00), H(0x1000), H(0x1000)), (half3)(1)));
CHECK_H(0x0000, mix(H(0xfbff), H(0x7bff), H(0x3800)));
CHECK_H(0x8000, min(H(0x0000), H(0x8000)));

// Memory.
half_holder holder = {1, H(0x7d55), (half3)(1, 2, H(0x4200))};
CHECK(16, sizeof holder);
CHECK(0x7d55, ((ushort*)&holder)[U(1)]);
CHECK(0x0000420040003c00, as_ulong(holder.lanes));
vstore2(holder.lanes.zy, 1, (global half*)scratch + 1);
CHECK(0x42000000, scratch[1]);
CHECK(0x40004200, as_uint(vload2(0, (global half*)scratch + 3)));
#endif
