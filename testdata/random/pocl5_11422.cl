// {"seed":11422,"as_gpu":false,"kernels":2,"with_barriers":0,"inputs":[{"scalar":0,"count":1024},{"scalar":1,"count":1024},{"scalar":2,"count":1024},{"scalar":3,"count":1024},{"scalar":4,"count":1024},{"scalar":5,"count":1024},{"scalar":6,"count":1024},{"scalar":7,"count":1024},{"scalar":8,"count":1024},{"scalar":9,"count":1024},{"scalar":8,"count":4096}],"calls":[{"kernel":"every","global":[32],"local":[8],"offset":[],"kept":true,"arguments":[["output",160],["output",32],["output",256],["output",448],["output",256],["output",384],["output",512],["output",512],["output",640],["output",2304],["output",8192],["input",0],["input",1],["input",2],["input",3],["input",4],["input",5],["input",6],["input",7],["input",8],["input",9],["input",10]]}]}
typedef struct {
float m1;
char2 m2;
uint m3[2];
float3 m4;
bool flag; } record;
record through(record r, int keep) { if (keep) return r; }
constant ushort table[4] = {(ushort)(51), (ushort)(3), (ushort)(85)};
uchar3 f5(int* count, long4 v6, uchar3 v7) { int counter = 0;
v6--;
if ((((int)((int)0x5ef46d8eUL)) & 1)) return (convert_uchar3_rte(((char3)((char)0x29UL))) + hadd(v7, v7));
}
ushort f8(int* count, ushort2 v9, ushort v10) { int counter = 0;
int n11 = 0;
for (; n11 < ((*count) & 3); ++n11, (*count) += ((float)((float)-1.0f))) {
(*count) |= ((long)convert_long((!((char)(((char8)((char)0xffUL))).s6))));
(*count) |= ((int)((*count) % (*count)));
}
if (1) return ((ushort)(v9++, ((ushort)convert_ushort((((short)((short)0x1000UL)) <= ((short)((short)0x3ffUL)))))));
}
ushort f12(int* count, int3 v13, ushort v14) { int counter = 0;
if ((((uchar)popcount(((uchar)((uchar)0x80UL)))) && ((uchar)bitselect(((uchar)((uchar)0x41UL)), ((uchar)((uchar)0x7UL)), ((uchar)((uchar)0x80UL)))))) {
v14 |= ((uint)(++v13, ((uint)((uint)0x8892fUL))));
}
if (1) return ((ushort)f8(&counter, ((ushort2)(v14, v14)), ((ushort)sub_sat(v14, v14))));
}
#define PARAMETERS global char* out_char, global uchar* out_uchar, global short* out_short, global ushort* out_ushort, global int* out_int, global uint* out_uint, global long* out_long, global ulong* out_ulong, global float* out_float, global double* out_double, global record* out_record, global const char* in_char, global const uchar* in_uchar, global const short* in_short, global const ushort* in_ushort, global const int* in_int, global const uint* in_uint, global const long* in_long, global const ulong* in_ulong, global const float* in_float, global const double* in_double, global const record* in_record
kernel void k15(PARAMETERS) {
const int id = get_global_id(0); int counter = id;
ushort v16 = ((ushort)mad_hi(table[0], table[1], table[1]));
ushort v17;
ushort v18;
out_long[0 + id] = ((long)(in_long[id + 101] ^ in_long[id + 66]));
v17 -= ((ulong)convert_ulong(((float)native_divide(in_float[id + 80], ((float)((float)as_float((uint)0x80c59497UL)))))));
local ulong shared19[8]; ulong shared19_got;
if (get_group_id(0) != 1) {
if ((in_uint[id + 440] != in_uint[id + 105])) shared19[get_local_id(0)] = ((ulong)convert_ulong_sat_rtz(((char)min(in_char[id + 361], in_char[id + 180]))));
barrier(0); shared19_got = shared19[(get_local_id(0) + 1) % 8]; barrier(0); }
switch (((uint)convert_uint(counter)) & 3) { case 0:;
double v20 = ((double)as_double(((uchar8)((uchar)0x7bUL))));
case 1: {
++v18;
}
default: {
v18 = ((ushort)convert_ushort((in_uint[id + 143] || in_uint[id + 472])));
vstore8((((v20 += in_double[id + 17], (((double8)((double)NAN)) + vload8(id, in_double + 366))) && (trunc(vload8(id, in_double + 503)) + ((v18 & 1) ? vload8(id, in_double + 442) : ((double8)((double)as_double((ulong)0x40bdf58e0928ac8eUL)))))) ? ((double8)((vload4(id, in_double + 298) / v20), (- vload4(id, in_double + 274)))) : fmax((((double8)((double)as_double((ulong)0x3e6fffffffffffffUL))) + vload8(id, in_double + 4)), ((double8)(vload4(id, in_double + 83), vload4(id, in_double + 371))))), id, out_double + 0);
} break;
}
if ((((long)max(in_long[id + 245], in_long[id + 373])) >= ((long)(in_long[id + 224] - ((long)((long)0xb91ac32245e2b1d6UL)))))) {
v18 *= ((ushort)((ushort)f8(&counter, vload2(id, in_ushort + 67), table[2])));
}
else {
vstore3((min(vload3(id, in_short + 168), ((short3)((short)0xfd54UL))) % popcount(vload3(id, in_short + 195))), id, out_short + 0);
}
out_ulong[0 + id] = (shared19_got);
out_ushort[0 + id] = v18;
out_ushort[32 + id] = v17;
out_ushort[64 + id] = v16;
out_ushort[96 + id] = table[id & 3];
}
kernel void k21(PARAMETERS) {
const int id = get_global_id(0); int counter = id;
ushort v22 = table[3];
uint2 v23 = ((uint2)((uint)0x1af38ca4UL));
float4 v24 = vload4(id, in_float + 240);
v22 = ((uint)clz(v23.hi));
v24 = ((v23.even & 1) ? vload4(id, in_float + 67) : vload4(id, in_float + 315));
local char2 shared25[8]; char2 shared25_got;
if (get_group_id(0) != 1) {
if ((((ulong)((ulong)0x3e0ce318e4b14f37UL)) & 1)) shared25[get_local_id(0)] = (+ ((vload2(id, in_uchar + 230) < vload2(id, in_uchar + 51)) ? (shared25_got) : vload2(id, in_char + 310)));
barrier(0); shared25_got = shared25[(get_local_id(0) + 1) % 8]; barrier(0); }
v22 <<= ((uchar)mul_hi(((uchar)((in_uint[id + 334] > in_uint[id + 241]) ? in_uchar[id + 4] : in_uchar[id + 323])), ((uchar)(vload8(id, in_uchar + 319)).s6)));
int n26 = 0;
for (; n26 < 0; ++n26, --(shared25_got).s01) {
int n27 = 0;
do {
out_int[0 + id] = ((int)(((int)((int)0x1UL)) << n27));
vstore2(as_char2(((char2)((shared25_got).s0, in_char[id + 81]))), id, out_char + 0);
} while (++n27 < (n26 & 3));
if ((in_uchar[id + 404] != ((uchar)((uchar)0xfeUL)))) continue;
}
vstore2((shared25_got), id, out_char + 64);
vstore4(v24, id, out_float + 0);
vstore2(v23, id, out_uint + 0);
out_ushort[128 + id] = v22;
out_ushort[160 + id] = table[id & 3];
}
kernel void every(PARAMETERS) {
k15(out_char, out_uchar, out_short, out_ushort, out_int, out_uint, out_long, out_ulong, out_float, out_double, out_record, in_char, in_uchar, in_short, in_ushort, in_int, in_uint, in_long, in_ulong, in_float, in_double, in_record);
k21(out_char, out_uchar, out_short, out_ushort, out_int, out_uint, out_long, out_ulong, out_float, out_double, out_record, in_char, in_uchar, in_short, in_ushort, in_int, in_uint, in_long, in_ulong, in_float, in_double, in_record);
}
