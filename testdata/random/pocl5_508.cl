// {"seed":508,"as_gpu":false,"kernels":2,"with_barriers":0,"inputs":[{"scalar":0,"count":1024},{"scalar":1,"count":1024},{"scalar":2,"count":1024},{"scalar":3,"count":1024},{"scalar":4,"count":1024},{"scalar":5,"count":1024},{"scalar":6,"count":1024},{"scalar":7,"count":1024},{"scalar":8,"count":1024},{"scalar":9,"count":1024},{"scalar":8,"count":4096}],"calls":[{"kernel":"every","global":[32],"local":[8],"offset":[],"kept":true,"arguments":[["output",32],["output",32],["output",64],["output",64],["output",384],["output",2944],["output",2560],["output",512],["output",768],["output",256],["output",16384],["input",0],["input",1],["input",2],["input",3],["input",4],["input",5],["input",6],["input",7],["input",8],["input",9],["input",10]]}]}
typedef struct {
short m1;
ulong2 m2;
ulong m3[2];
short2 m4;
bool flag; } record;
record through(record r, int keep) { if (keep) return r; }
constant uint table[4] = {(uint)(48), (uint)(71), (uint)(99)};
long2 f5(int* count, long2 v6) { int counter = 0;
long2 v8 = v6;
if ((((char)((char)0xbfUL)) & 1)) return convert_long2_sat_rtn((((ushort2)((ushort)0x3fbeUL)) >> ((ushort2)((ushort)0x8UL))));
}
ushort4 f9(int* count, float2 v10, ushort4 v11) { int counter = 0;
if (1) return (v10 += v10, ((ushort4)(v11.s1, v11.s323)));
}
uint3 f12(int* count, uchar3 v13, uint3 v14) { int counter = 0;
--v13;
if (1) return ((uint3)(((uint)(- v14.s1)), rotate(v14.s22, v14.odd)));
}
#define PARAMETERS global char* out_char, global uchar* out_uchar, global short* out_short, global ushort* out_ushort, global int* out_int, global uint* out_uint, global long* out_long, global ulong* out_ulong, global float* out_float, global double* out_double, global record* out_record, global const char* in_char, global const uchar* in_uchar, global const short* in_short, global const ushort* in_ushort, global const int* in_int, global const uint* in_uint, global const long* in_long, global const ulong* in_ulong, global const float* in_float, global const double* in_double, global const record* in_record
kernel void k15(PARAMETERS) {
const int id = get_global_id(0); int counter = id;
long4 v16 = (counter >>= counter, vload4(id, in_long + 39));
uint v17 = table[0];
float2 v18 = vload2(id, in_float + 45);
vstore2((- (as_uint2(vload2(id, in_uint + 99)) | clamp(vload2(id, in_uint + 228), vload2(id, in_uint + 456), vload2(id, in_uint + 116)))), id, out_uint + 0);
int label19_turns = 0; if ((((float)as_float(v17)) >= ((float)(in_float[id + 322] + v18.hi)))) goto label19; {
uint v20 = ((uint)(table[2] >> table[2]));
label19: v20 += ((float)((float)1.0f));
out_uint[64 + id] = ((uint)(--v17));
switch (((uchar)(in_uchar[id + 373] * in_ushort[id + 356])) & 3) { case 0:;
long4 v21 = v16;
case 1: {
out_uint[96 + id] = ((uint)(table[0] - v17));
} break;
default: {
vstore3((counter |= in_int[id + 18], v21.s310), id, out_long + 0);
v16 >>= convert_long4_sat_rtp(rhadd(vload4(id, in_ulong + 86), vload4(id, in_ulong + 346)));
} break;
}
out_uint[128 + id] = v20;
}
if (label19_turns++ < 2 && (((uchar)((uchar)0x15UL)) & 1)) goto label19;
local ulong shared22[8]; ulong shared22_got;
if (get_group_id(0) != 1) {
if ((counter & 1)) shared22[get_local_id(0)] = ((ulong)abs_diff(((ulong)as_ulong(vload8(id, in_char + 0))), ((ulong)min((shared22_got), ((ulong)((ulong)0x0UL))))));
barrier(0); shared22_got = shared22[(get_local_id(0) + 1) % 8]; barrier(0); }
vstore2(convert_int2(((uchar2)(((uchar)(+ in_uchar[id + 153])), ((uchar)as_uchar(((char)((char)0xb6UL))))))), id, out_int + 0);
int n23 = 0;
while (n23++ < 3) {
out_uint[160 + id] = ((uint)(((uint)hadd(in_uint[id + 479], v17)) ^ ((uint)clamp(v17, v17, v17))));
}
out_ulong[0 + id] = (shared22_got);
vstore2(v18, id, out_float + 0);
out_uint[192 + id] = v17;
vstore4(v16, id, out_long + 96);
out_uint[224 + id] = table[id & 3];
}
kernel void k24(PARAMETERS) {
const int id = get_global_id(0); int counter = id;
uint v25 = table[0];
uint v26 = ((uint)mul_hi(v25, v25));
long v27 = ((long)((long)0x1a2f4bbUL));
float v28 = in_float[id + 165];
out_long[224 + id] = ((long)rotate(in_long[id + 442], in_long[id + 391]));
local uint4 shared29[8]; uint4 shared29_got;
for (int n = 0; n < 2; ++n) {
if ((((ushort)((ushort)0xffffUL)) >= ((ushort)((ushort)0x7UL)))) shared29[get_local_id(0)] = mad24((counter = ((int)((int)0x2UL)), (shared29_got)), ((shared29_got) - vload4(id, in_uint + 129)), sub_sat(vload4(id, in_uint + 428), vload4(id, in_uint + 81)));
barrier(0); shared29_got = shared29[(get_local_id(0) + 1) % 8]; barrier(0); }
int label30_turns = 0; if ((((uint)(--counter, v26)) != ((uint)(v25 >> table[0])))) goto label30; {
float v31 = in_float[id + 289];
label30: v31 -= in_short[id + 67];
switch (((long)((in_uchar[id + 399] < ((uchar)((uchar)0xfcUL))) ? v27 : in_long[id + 356])) & 3) { case 0:;
uint4 v32 = (shared29_got);
case 1: {
vstore4(add_sat(v32, vload4(id, in_uint + 147)), id, out_uint + 256);
++v28;
}
default: {
v28 *= ((float)((v28 >= v31) ? in_float[id + 370] : v28));
out_float[64 + id] = ((float)(((vload4(id, in_int + 54) < vload4(id, in_int + 447)) ? ((float4)((float)2.0f)) : vload4(id, in_float + 32))).s1);
} break;
}
int n33 = 0;
while (n33++ < 3) {
v28 += ((float)as_float(convert_ushort2_sat(vload2(id, in_float + 221))));
}
out_float[96 + id] = v31;
}
if ((((int)(counter >> in_int[id + 96])) & 1)) {
out_record[0 + id] = through(in_record[id], id & 4);
out_record[0 + id].flag ^= (((float)((float)as_float((uint)0xb3000001UL))) >= v28);
out_record[0 + id].m4 = convert_short2_sat_rte(vload2(id, in_char + 330));
vstore4(convert_uint4_rte(vload4(id, in_uchar + 304)), id, out_uint + 384);
}
else {
float2 a35[4] = {(vload2(id, in_float + 270) * v28), vload2(id, in_float + 274)};
}
vstore4((shared29_got), id, out_uint + 512);
out_float[128 + id] = v28;
out_long[256 + id] = v27;
out_uint[640 + id] = v26;
out_uint[672 + id] = v25;
}
kernel void every(PARAMETERS) {
k15(out_char, out_uchar, out_short, out_ushort, out_int, out_uint, out_long, out_ulong, out_float, out_double, out_record, in_char, in_uchar, in_short, in_ushort, in_int, in_uint, in_long, in_ulong, in_float, in_double, in_record);
k24(out_char, out_uchar, out_short, out_ushort, out_int, out_uint, out_long, out_ulong, out_float, out_double, out_record, in_char, in_uchar, in_short, in_ushort, in_int, in_uint, in_long, in_ulong, in_float, in_double, in_record);
}
