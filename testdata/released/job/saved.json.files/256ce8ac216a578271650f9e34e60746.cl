opencl1.2:#line 1 "job/<code>"
__kernel void lazycl_kernel (global float* o, float k) { o[get_global_id(0)] = k; }
