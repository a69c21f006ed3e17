// The Arrhenius rates of forty reactions at each point of a grid, written out as a generator of mechanisms
// would.
#define RATE(r) rate[((r)-1) * n + get_global_id(0)]

__kernel void rates(__global float* rate, __global const float* temperature, float scale, int n) {
    const float t = 900.0f + temperature[get_global_id(0)] * scale;
    const float log_t = log(t);
    const float inverse = 1.0f / t;
    const float inverse2 = inverse * inverse;

    RATE(1) = exp(15.61487f + 0.45f * log_t - 9374.89f * inverse);
    RATE(2) = exp(27.32544f - 1825.12f * inverse);
    RATE(3) = exp(8.42138f + 1.77f * log_t);
    RATE(4) = 7.69e18f * inverse2;
    RATE(5) = 7.94e14f;
    RATE(6) = exp(31.72006f + 1.02f * log_t - 1787.98f * inverse);
    RATE(7) = exp(32.26337f - 7671.44f * inverse);
    RATE(8) = exp(8.99238f + 1.89f * log_t);
    RATE(9) = 8.37e18f * inverse2;
    RATE(10) = 1.29e14f;
    RATE(11) = exp(14.94358f + 2.34f * log_t - 11016.81f * inverse);
    RATE(12) = exp(28.05275f - 12779.63f * inverse);
    RATE(13) = exp(20.34772f - 0.42f * log_t);
    RATE(14) = 8.43e17f * inverse;
    RATE(15) = 5.58e11f;
    RATE(16) = exp(30.84214f - 1.05f * log_t - 20823.88f * inverse);
    RATE(17) = exp(26.35304f - 1773.82f * inverse);
    RATE(18) = exp(35.32616f + 2.45f * log_t);
    RATE(19) = 3.35e18f * inverse;
    RATE(20) = 6.75e13f;
    RATE(21) = exp(25.62725f + 2.15f * log_t - 7121.02f * inverse);
    RATE(22) = exp(15.55045f - 379.37f * inverse);
    RATE(23) = exp(11.45982f + 0.41f * log_t);
    RATE(24) = 6.52e17f * inverse2;
    RATE(25) = 4.01e14f;
    RATE(26) = exp(28.60444f + 0.68f * log_t - 14069.67f * inverse);
    RATE(27) = exp(27.84404f - 12774.27f * inverse);
    RATE(28) = exp(21.79813f + 1.24f * log_t);
    RATE(29) = 5.39e15f * inverse2;
    RATE(30) = 5.71e12f;
    RATE(31) = exp(9.92258f + 0.82f * log_t - 11763.01f * inverse);
    RATE(32) = exp(29.73700f - 17732.37f * inverse);
    RATE(33) = exp(31.61710f - 1.90f * log_t);
    RATE(34) = 4.65e17f * inverse;
    RATE(35) = 5.76e13f;
    RATE(36) = exp(33.19366f - 1.53f * log_t - 20363.81f * inverse);
    RATE(37) = exp(39.08398f - 3459.24f * inverse);
    RATE(38) = exp(24.00034f + 0.94f * log_t);
    RATE(39) = 1.78e17f * inverse2;
    RATE(40) = 8.69e11f;
}
