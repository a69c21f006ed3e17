// A 3 x 3 filter on the inside of an image.
typedef float DATA_TYPE;

__kernel void convolution(__global DATA_TYPE* b, __global DATA_TYPE* a, int ni, int nj) {
    int j = get_global_id(0);
    int i = get_global_id(1);
    DATA_TYPE nw = 0.1, n = -0.4, ne = 0.3, w = 0.7, mid = 0.6, e = -0.2, sw = -0.9, s = 0.5, se = 0.8;
    if ((i < (ni - 1)) && (j < (nj - 1)) && (i > 0) && (j > 0)) {
        b[i * nj + j] = nw * a[(i - 1) * nj + (j - 1)] + n * a[(i - 1) * nj + j] +
                        ne * a[(i - 1) * nj + (j + 1)] + w * a[i * nj + (j - 1)] + mid * a[i * nj + j] +
                        e * a[i * nj + (j + 1)] + sw * a[(i + 1) * nj + (j - 1)] + s * a[(i + 1) * nj + j] +
                        se * a[(i + 1) * nj + (j + 1)];
    }
}
