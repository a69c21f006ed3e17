// The force on each atom from the atoms of its neighbour list that are within a cutoff.
__kernel void lennard_jones(__global float4* force, __global float4* position, __global int* list,
                            const int neighbours, const float cutoff2, const float lj1, const float lj2,
                            const int atoms) {
    uint id = get_global_id(0);
    float4 own = position[id];
    float4 f = {0.0f, 0.0f, 0.0f, 0.0f};
    int j = 0;
    while (j < neighbours) {
        float4 other = position[list[j * atoms + id]];
        float dx = own.x - other.x;
        float dy = own.y - other.y;
        float dz = own.z - other.z;
        float r2 = dx * dx + dy * dy + dz * dz;
        if (r2 < cutoff2) {
            r2 = 1.0f / r2;
            float r6 = r2 * r2 * r2;
            float strength = r2 * r6 * (lj1 * r6 - lj2);
            f.x += dx * strength;
            f.y += dy * strength;
            f.z += dz * strength;
        }
        j++;
    }
    force[id] = f;
}
