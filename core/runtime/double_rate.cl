#pragma OPENCL EXTENSION cl_khr_fp64 : enable

#define FOUR_TIMES(statement) statement statement statement statement

// Sixteen fmas a round, of either type. The store never happens, but the driver can't know that.
kernel void spin(global float* out, uint float_rounds, uint double_rounds) {
    float x = get_global_id(0) * 0x1p-32f;
    double y = x;
    for (uint i = 0; i < float_rounds; ++i) {
        FOUR_TIMES(FOUR_TIMES(x = fma(x, x, -1.5f);))
    }
    for (uint i = 0; i < double_rounds; ++i) {
        FOUR_TIMES(FOUR_TIMES(y = fma(y, y, -1.5);))
    }
    if (x + y == 5) *out = 1;
}
