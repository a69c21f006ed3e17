// GPT-2's kernels, as a user would write them. gpt2.py calls them.
#define G 64
float group_sum(float v, local float* t) {
    int l = get_local_id(0), n = get_local_size(0);
    t[l] = v;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int s = n / 2; s > 0; s /= 2) {
        if (l < s) t[l] += t[l + s];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    v = t[0];
    barrier(CLK_LOCAL_MEM_FENCE);
    return v;
}
float group_max(float v, local float* t) {
    int l = get_local_id(0), n = get_local_size(0);
    t[l] = v;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int s = n / 2; s > 0; s /= 2) {
        if (l < s) t[l] = fmax(t[l], t[l + s]);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    v = t[0];
    barrier(CLK_LOCAL_MEM_FENCE);
    return v;
}
kernel void embed(global float* out, global const float* wte, global const float* wpe, global const long* tok,
                  int pos, int d) {
    int i = get_global_id(0), t = i / d, c = i % d;
    out[i] = wte[tok[t] * d + c] + wpe[(pos + t) * d + c];
}
kernel void layer_norm(global float* out, global const float* x, global const float* g, global const float* b,
                       int d) {
    local float t[256];
    int l = get_local_id(0), row = get_group_id(0) * d;
    float s = 0, v = 0;
    for (int c = l; c < d; c += 256) s += x[row + c];
    float mean = group_sum(s, t) / d;
    for (int c = l; c < d; c += 256) {
        float e = x[row + c] - mean;
        v = fma(e, e, v);
    }
    float r = 1.f / sqrt(group_sum(v, t) / d + 1e-5f);
    for (int c = l; c < d; c += 256) out[row + c] = (x[row + c] - mean) * r * g[c] + b[c];
}
kernel void bias_gelu(global float* out, global const float* x, global const float* b, int n) {
    int i = get_global_id(0);
    float v = x[i] + b[i % n];
    out[i] = 0.5f * v * (1.f + tanh(0.7978845608f * (v + 0.044715f * v * v * v)));
}
kernel void bias_residual(global float* out, global const float* x, global const float* b,
                          global const float* r, int n) {
    int i = get_global_id(0);
    out[i] = r[i] + (x[i] + b[i % n]);
}
// Adds the bias, gives q, and appends to the caches: K is [d][ctx], V is [ctx][d].
kernel void split_qkv(global float* q, global float* kc, global float* vc, global const float* x,
                      global const float* b, int pos, int d, int ctx) {
    int i = get_global_id(0), t = i / d, c = i % d, at = t * 3 * d + c;
    q[i] = x[at] + b[c];
    kc[c * ctx + pos + t] = x[at + d] + b[d + c];
    vc[(pos + t) * d + c] = x[at + 2 * d] + b[2 * d + c];
}
// One group a (query, head). The order depends on the query's position alone, so prefill equals decode.
kernel void attention(global float* out, global const float* q, global const float* kc,
                      global const float* vc, int pos, int d, int ctx, int heads) {
    local float p[1024], qs[G], t[G];
    int l = get_local_id(0), h = get_group_id(0) % heads, row = get_group_id(0) / heads, hd = d / heads,
        n = pos + row + 1;
    if (l < hd) qs[l] = q[row * d + h * hd + l];
    barrier(CLK_LOCAL_MEM_FENCE);
    float m = -INFINITY, sum = 0, scale = 1.f / sqrt((float)hd);
    for (int j = l; j < n; j += G) {
        float s = 0;
#pragma unroll 16
        for (int c = 0; c < hd; c++) s = fma(qs[c], kc[(h * hd + c) * ctx + j], s);
        p[j] = s * scale;
        m = fmax(m, p[j]);
    }
    m = group_max(m, t);
    for (int j = l; j < n; j += G) sum += p[j] = exp(p[j] - m);
    sum = group_sum(sum, t);
    if (l < hd) {
        float a = 0;
#pragma unroll 16
        for (int j = 0; j < n; j++) a = fma(p[j], vc[j * d + h * hd + l], a);
        out[row * d + h * hd + l] = a / sum;
    }
}
