// A picture is resized in floats, then sharpened into bytes. The sampler does the filtering and the edges.

// The mean of `taps` filtered reads that are spread evenly over the new pixel.
kernel void resize(read_only image2d_t picture, sampler_t sampler, int2 taps, write_only image2d_t resized) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    float2 size = convert_float2(get_image_dim(resized));
    float4 sum = 0;
    for (int j = 0; j < taps.y; ++j) {
        for (int i = 0; i < taps.x; ++i) {
            float2 within = ((float2)(i, j) + 0.5f) / convert_float2(taps);
            sum += read_imagef(picture, sampler, (convert_float2(at) + within) / size);
        }
    }
    write_imagef(resized, at, sum / ((float)taps.x * taps.y));
}

constant sampler_t linear = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;

// An unsharp mask. Reads at a pixel's four corners make a 3 x 3 binomial blur.
kernel void sharpen(read_only image2d_t picture, float amount, write_only image2d_t sharpened) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    float4 blurred = 0;
    for (int corner = 0; corner < 4; ++corner)
        blurred += read_imagef(picture, linear, convert_float2(at + (int2)(corner % 2, corner / 2))) / 4;
    float4 pixel = read_imagef(picture, at);
    write_imagef(sharpened, at, pixel + amount * (pixel - blurred));
}
