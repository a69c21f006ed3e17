// {"seed":616,"as_gpu":false,"kernels":3,"with_barriers":0,"inputs":[{"scalar":0,"count":1024},{"scalar":1,"count":1024},{"scalar":2,"count":1024},{"scalar":3,"count":1024},{"scalar":4,"count":1024},{"scalar":5,"count":1024},{"scalar":6,"count":1024},{"scalar":7,"count":1024},{"scalar":8,"count":1024},{"scalar":9,"count":1024},{"scalar":8,"count":4096}],"calls":[{"kernel":"every","global":[32],"local":[8],"offset":[],"kept":true,"arguments":[["output",32],["output",256],["output",64],["output",192],["output",384],["output",2432],["output",2560],["output",1024],["output",2560],["output",1536],["output",16384],["input",0],["input",1],["input",2],["input",3],["input",4],["input",5],["input",6],["input",7],["input",8],["input",9],["input",10]]}]}
typedef struct {
int2 m1;
float3 m2;
uchar m3[2];
uchar m4;
bool flag; } record;
record through(record r, int keep) { if (keep) return r; }
constant long3 table[4] = {(long3)(10), (long3)(4), (long3)(43)};
char f5(int* count, uint4 v6, char v7) { int counter = 0;
int n8 = 0;
do {
v6 /= (v6 & v6.s2);
} while (++n8 < ((*count) & 3));
if (1) return ((char)as_char(((uchar)rhadd(((uchar)((uchar)0x21UL)), ((uchar)((uchar)0xedUL))))));
}
ulong3 f9(int* count, ulong3 v10) { int counter = 0;
if (1) return (((((double3)((double)as_double((ulong)0xc0ac4ed9b5919cbaUL))) + ((double3)((double)as_double((ulong)0x1fcfb728473d1eUL)))) != (((double3)((double)NAN)) * ((double3)((double)-1.0f)))) ? (v10 - ((ulong3)((ulong)0x10000000000001UL))) : (~ v10));
}
float f11(int* count, float v12) { int counter = 0;
if (1) return ((float)convert_float(((short)popcount(((short)((short)0xb5a7UL))))));
}
#define PARAMETERS global char* out_char, global uchar* out_uchar, global short* out_short, global ushort* out_ushort, global int* out_int, global uint* out_uint, global long* out_long, global ulong* out_ulong, global float* out_float, global double* out_double, global record* out_record, global const char* in_char, global const uchar* in_uchar, global const short* in_short, global const ushort* in_ushort, global const int* in_int, global const uint* in_uint, global const long* in_long, global const ulong* in_ulong, global const float* in_float, global const double* in_double, global const record* in_record
kernel void k13(PARAMETERS) {
const int id = get_global_id(0); int counter = id;
double v14;
uchar4 v15 = ((!vload4(id, in_uchar + 139)) ? vload4(id, in_uchar + 92) : vload4(id, in_uchar + 202));
double v16 = v14;
out_double[0 + id] = ((double)(v15.s10 = convert_uchar2_sat_rtp(vload2(id, in_ulong + 104)), ((double)(v15.odd = v15.s10, ((double)convert_double_rtz(in_ushort[id + 47]))))));
int n17 = 0;
while (n17++ < (counter & 3)) {
int label18_turns = 0; if ((((ushort)(in_ushort[id + 368] ^ in_ushort[id + 257])) < ((ushort)(v14 = in_double[id + 37], in_ushort[id + 15])))) goto label18; {
float4 v19 = ((float4)((float)1.0f));
label18: v19 *= vload4(id, in_float + 364);
vstore4((v19 / v19.s1), id, out_float + 0);
counter = ((int)as_int(((uint)(v14++, in_uint[id + 213]))));
vstore4(v19, id, out_float + 128);
}
if (label18_turns++ < 2 && (in_char[id + 89] >= in_char[id + 210])) goto label18;
vstore2(floor(frexp(vload2(id, in_double + 204), (int2[1]){0})), id, out_double + 32);
}
float a20[4] = {((float)erfc(((float)((float)as_float((uint)0x3ff00000UL))))), in_float[id + 137]};
vstore3(add_sat(as_ulong3(as_short16(vload8(id, in_int + 186))), mad_hi(hadd(vload3(id, in_ulong + 135), ((ulong3)((ulong)0x20000000001UL))), convert_ulong3_sat(vload3(id, in_ulong + 452)), f9(&counter, vload3(id, in_ulong + 35)))), id, out_ulong + 0);
out_float[256 + id] = a20[id & 3];
out_double[96 + id] = v16;
vstore4(v15, id, out_uchar + 0);
out_double[128 + id] = v14;
vstore3(table[id & 3], id, out_long + 0);
}
kernel void k21(PARAMETERS) {
const int id = get_global_id(0); int counter = id;
float16 v22 = ((float16)((float)as_float((uint)0x45ec5fc5UL)));
long v23 = ((long)mad_hi(table[3].s2, table[1].s1, table[0].s2));
long3 v24 = table[2];
record a25 = in_record[id + 4];
a25.flag ^= (in_ulong[id + 233] >= in_ulong[id + 358]);
a25.m1 *= popcount(vload2(id, in_int + 21));
out_record[0 + id] = a25;
int n26 = 0;
while (n26++ < 1) {
int n27 = 0;
while (n27++ < (n26 & 3)) {
out_uchar[128 + id] = ((uchar)(((uchar)mad_hi(((uchar)hadd(a25.m3[1], a25.m3[1])), ((uchar)min(a25.m4, in_uchar[id + 18])), ((uchar)in_ushort[id + 90]))) >> ((uchar)(((uchar)convert_uchar((in_short[id + 150] && in_short[id + 101]))) - ((uchar)rhadd(in_uchar[id + 39], a25.m4))))));
ulong a28[4], a28_1 = in_ulong[id + 88], *a28_p = (in_double[id + 292] != ((double)((double)as_double((ulong)0x0UL)))) ? &a28_1 : a28 + 2;
}
}
v24 |= ((vload3(id, in_long + 171) * v24) & as_long3(vload3(id, in_ulong + 98)));
int n29 = 0;
do {
v24.lo = (a25.m3[1] = a25.m4, max(vload2(id, in_long + 258), vload2(id, in_long + 438)));
if ((((int)((in_char[id + 94] && in_char[id + 463]) ? a25.m1.s0 : n29)) & 1)) {
vstore3(add_sat((a25.m4++, convert_long3_sat_rte(vload3(id, in_ulong + 499))), clamp(as_long3(((ulong3)((ulong)0xfffffffffffffff9UL))), (v23 &= table[0].s1, v24), (v24 + table[1]))), id, out_long + 96);
}
} while (++n29 < 3);
++a25.m1.s01;
out_uchar[160 + id] = a25.m4;
out_uchar[192 + id] = a25.m3[1];
vstore3(a25.m2, id, out_float + 288);
vstore2(a25.m1, id, out_int + 0);
vstore3(v24, id, out_long + 192);
}
kernel void k30(PARAMETERS) {
const int id = get_global_id(0); int counter = id;
long3 v31 = table[0];
long3 v32 = ((counter & 1) ? table[1] : table[2]);
int8 v33 = vload8(id, in_int + 474);
float a34[4], a34_1 = ((float)((float)as_float((uint)0xc6fb9d35UL))), *a34_p = (in_double[id + 136] != in_double[id + 279]) ? &a34_1 : a34 + 2;
vstore16(as_uint16(convert_int16_rtp((vload16(id, in_uint + 503) ^ vload16(id, in_uint + 312)))), id, out_uint + 0);
v31 |= (table[2].s12011202).s776;
local float4 shared35[8]; float4 shared35_got;
for (int n = 0; n < 2; ++n) {
if ((((uint)((uint)0x2e84c94aUL)) != in_uint[id + 256])) shared35[get_local_id(0)] = (((float4)(a34[1], vload3(id, in_float + 100))) * (((a34_1) >= a34[2]) ? vload4(id, in_float + 419) : (shared35_got)));
barrier(0); shared35_got = shared35[(get_local_id(0) + 1) % 8]; barrier(0); }
if ((((char)(vload2(id, in_char + 431)).s1) >= ((char)f5(&counter, vload4(id, in_uint + 138), ((char)((char)0x1UL)))))) {
if ((((char)add_sat(in_char[id + 150], in_char[id + 309])) & 1)) {
(shared35_got).s02 = ((a34_1) += (*a34_p), (shared35_got).s02);
vstore2(convert_ushort2((vload2(id, in_ushort + 74) > ((ushort2)((ushort)0x4UL)))), id, out_ushort + 0);
}
else {
v31 = convert_long3_sat(vload3(id, in_float + 180));
}
(a34_1) -= ((float)select(((float)((shared35_got).s1 * (shared35_got).s2)), ((float)sqrt((*a34_p))), ((int)convert_int_rtz(((double)((double)as_double((ulong)0xd026f71631fc705eUL)))))));
}
uint2 v36 = (vload2(id, in_uint + 240) - ((uint2)((uint)0x102UL)));
vstore2(v36, id, out_uint + 512);
vstore4((shared35_got), id, out_float + 384);
out_float[512 + id] = (*a34_p);
out_float[544 + id] = (a34_1);
out_float[576 + id] = a34[id & 3];
}
kernel void every(PARAMETERS) {
k13(out_char, out_uchar, out_short, out_ushort, out_int, out_uint, out_long, out_ulong, out_float, out_double, out_record, in_char, in_uchar, in_short, in_ushort, in_int, in_uint, in_long, in_ulong, in_float, in_double, in_record);
k21(out_char, out_uchar, out_short, out_ushort, out_int, out_uint, out_long, out_ulong, out_float, out_double, out_record, in_char, in_uchar, in_short, in_ushort, in_int, in_uint, in_long, in_ulong, in_float, in_double, in_record);
k30(out_char, out_uchar, out_short, out_ushort, out_int, out_uint, out_long, out_ulong, out_float, out_double, out_record, in_char, in_uchar, in_short, in_ushort, in_int, in_uint, in_long, in_ulong, in_float, in_double, in_record);
}
