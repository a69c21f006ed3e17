// The potential and force on the particles of a box, from those of its neighbours. A group takes one box.
#define PER_BOX 100
#define THREADS 128

typedef struct {
    float v, x, y, z;
} Four;

__kernel void particles(__global Four* force, __global const Four* place, __global const float* charge,
                        __global const int* neighbours, int nneighbours, float alpha) {
    __local Four home[PER_BOX];
    __local Four away[PER_BOX];
    __local float q[PER_BOX];
    int box = get_group_id(0);
    int tx = get_local_id(0);
    int first = box * PER_BOX;
    float a2 = 2 * alpha * alpha;

    for (int w = tx; w < PER_BOX; w += THREADS) home[w] = place[first + w];
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int k = 0; k < 1 + nneighbours; k++) {
        int other = k == 0 ? box : neighbours[box * nneighbours + k - 1];
        int w = tx;
        while (w < PER_BOX) {
            away[w] = place[other * PER_BOX + w];
            q[w] = charge[other * PER_BOX + w];
            w += THREADS;
        }
        barrier(CLK_LOCAL_MEM_FENCE);

        w = tx;
        while (w < PER_BOX) {
            for (int j = 0; j < PER_BOX; j++) {
                float r2 = home[w].v + away[j].v -
                           (home[w].x * away[j].x + home[w].y * away[j].y + home[w].z * away[j].z);
                float potential = exp(-a2 * r2);
                float fs = 2 * potential;
                force[first + w].v += q[j] * potential;
                force[first + w].x += q[j] * (fs * (home[w].x - away[j].x));
                force[first + w].y += q[j] * (fs * (home[w].y - away[j].y));
                force[first + w].z += q[j] * (fs * (home[w].z - away[j].z));
            }
            w += THREADS;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}
