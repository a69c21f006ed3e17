// One Jacobi step of a seven-point stencil on the inside of a box.
#define AT(i, j, k) ((i) + nx * ((j) + ny * (k)))

__kernel void stencil(__global float* next, __global float* a, float c0, float c1, int nx, int ny, int nz) {
    int i = get_global_id(0) + 1;
    int j = get_global_id(1) + 1;
    int k = get_global_id(2) + 1;
    if (i < nx - 1 && j < ny - 1 && k < nz - 1) {
        next[AT(i, j, k)] = c1 * (a[AT(i, j, k + 1)] + a[AT(i, j, k - 1)] + a[AT(i, j + 1, k)] +
                                  a[AT(i, j - 1, k)] + a[AT(i + 1, j, k)] + a[AT(i - 1, j, k)]) -
                            a[AT(i, j, k)] * c0;
    }
}
