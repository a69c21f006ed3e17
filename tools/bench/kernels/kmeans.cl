// Gives each point the nearest centre. The points are stored a feature at a time.
__kernel void kmeans(__global int* member, __global float* points, __global float* centres, int npoints,
                     int ncentres, int nfeatures) {
    unsigned int id = get_global_id(0);
    int best = 0;
    if (id < npoints) {
        float least = FLT_MAX;
        for (int c = 0; c < ncentres; c++) {
            float dist = 0;
            for (int f = 0; f < nfeatures; f++)
                dist += (points[f * npoints + id] - centres[c * nfeatures + f]) *
                        (points[f * npoints + id] - centres[c * nfeatures + f]);
            if (dist < least) {
                least = dist;
                best = c;
            }
        }
        member[id] = best;
    }
}
