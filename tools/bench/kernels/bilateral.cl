// A blur of RGBA pixels that keeps edges. The input has a border of `radius` pixels.
#define SQUARE(x) ((x) * (x))

__kernel void bilateral(__global float4* out, __global const float4* in, const float radius,
                        const float preserve) {
    int x = get_global_id(0);
    int y = get_global_id(1);
    int r = ceil(radius);
    int width = get_global_size(0);
    int in_width = width + 2 * r;

    float4 centre = in[(y + r) * in_width + x + r];
    float4 total = 0.0f;
    float weights = 0.0f;
    for (int v = -r; v <= r; ++v) {
        for (int u = -r; u <= r; ++u) {
            float4 pixel = in[(x + r + u) + (y + r + v) * in_width];
            float likeness =
                exp(-(SQUARE(centre.x - pixel.x) + SQUARE(centre.y - pixel.y) + SQUARE(centre.z - pixel.z)) *
                    preserve);
            float nearness = exp(-0.5f * (SQUARE(u) + SQUARE(v)) / radius);
            float weight = likeness * nearness;
            total += pixel * weight;
            weights += weight;
        }
    }
    out[x + y * width] = total / weights;
}
