// For each voxel, a sum of sines and cosines over the samples of an MRI scan.
#define TWO_PI 6.2831853071795864769f

struct Sample {
    float kx, ky, kz, magnitude;
};

__kernel void mri(__global float* real, __global float* imaginary, __global const float* x,
                  __global const float* y, __global const float* z, __global const struct Sample* samples,
                  int nsamples) {
    int i = get_global_id(0);
    float sx = x[i], sy = y[i], sz = z[i];
    float re = real[i], im = imaginary[i];
    for (int k = 0; k < nsamples; k++) {
        float phase = TWO_PI * (samples[k].kx * sx + samples[k].ky * sy + samples[k].kz * sz);
        re += samples[k].magnitude * cos(phase);
        im += samples[k].magnitude * sin(phase);
    }
    real[i] = re;
    imaginary[i] = im;
}
