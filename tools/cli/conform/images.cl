// Each result is one that docs/images.md fixes. images.cpp has the pixels and the answers.

#define EDGE CLK_ADDRESS_CLAMP_TO_EDGE
#define LINEAR CLK_FILTER_LINEAR
#define NORMALIZED CLK_NORMALIZED_COORDS_TRUE

float red(image2d_t picture, sampler_t sampler, float x, float y) {
    return read_imagef(picture, sampler, (float2)(x, y)).x;
}

// `zero` keeps a compiler from working out the coordinates.
kernel void sampling(global float* out, image2d_t plane, image3d_t cube, image1d_array_t rows,
                     sampler_t given, global const float* absent, float zero) {
    *out++ = red(plane, EDGE, zero + 1.99f, 1);
    *out++ = red(plane, EDGE, zero - 7, 1e30f);
    *out++ = red(plane, CLK_ADDRESS_NONE, zero + INFINITY, NAN);
    *out++ = red(plane, CLK_ADDRESS_CLAMP, zero + 4, 0);
    *out++ = read_imagef(plane, CLK_ADDRESS_CLAMP, (int2)(zero - 1, 0)).w;
    *out++ = read_imagef(plane, (int2)(zero + 9, -9)).x;
    *out++ = red(plane, EDGE | LINEAR, zero + 1.75f, 1);
    *out++ = red(plane, EDGE | LINEAR, zero + 0x1.00002p-1f, 0.5f);
    *out++ = red(plane, CLK_ADDRESS_CLAMP | LINEAR, zero + 4, 2);
    *out++ = red(plane, given, zero - 1, 0.25f);
    *out++ = red(plane, NORMALIZED | CLK_ADDRESS_MIRRORED_REPEAT, zero + 1.3f, -0.25f);
    *out++ = read_imagef(cube, EDGE | LINEAR, (float4)(zero + 1, 1.5f, 0.75f, 0)).x;
    *out++ = read_imagef(rows, EDGE | LINEAR, (float2)(zero + 1, 0.5f)).x;
    *out++ = read_imagef(rows, CLK_ADDRESS_CLAMP, (float2)(zero, 7)).x;
    *out++ = get_image_width(plane) + 10 * get_image_depth(cube) + 100 * get_image_array_size(rows);
    *out++ = absent ? *absent : -1;
}

kernel void formats(write_only image1d_t bytes, write_only image1d_t halves, read_write image1d_t shorts,
                    image1d_t colours, image1d_buffer_t signs) {
    write_imagef(bytes, 0, read_imagef(colours, 0));
    write_imagef(bytes, 1, (float4)(0.5f, 2, NAN, -read_imagef(signs, 0).x));
    write_imagef(bytes, 2, 1);
    write_imagef(bytes, -1, 1);
    write_imagef(halves, 0, (float4)(read_imagef(colours, 0).x, 0, 0, 65520));
    write_imageh(halves, 1, read_imageh(colours, 0).wzyx);
    write_imagei(shorts, 0, read_imagei(shorts, 1) * 1000);
}
