// The flux of an ideal gas through the four faces of each cell of an unstructured mesh.
// A neighbour of -1 is a wall, and -2 the far field.
#define GAMMA 1.4f
#define FACES 4

typedef struct {
    float x, y, z;
} Vec;

typedef struct {
    float density, energy, pressure, speed, sound;
    Vec momentum, velocity;
} Cell;

inline float inner(Vec a, Vec b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

inline void read_cell(__global const float* state, int i, int n, Cell* c) {
    c->density = 1.0f + state[i];
    c->momentum.x = state[i + n];
    c->momentum.y = state[i + 2 * n];
    c->momentum.z = state[i + 3 * n];
    c->energy = 2.5f + state[i + 4 * n];
    c->velocity.x = c->momentum.x / c->density;
    c->velocity.y = c->momentum.y / c->density;
    c->velocity.z = c->momentum.z / c->density;
    float squared = inner(c->velocity, c->velocity);
    c->speed = sqrt(squared);
    c->pressure = (GAMMA - 1.0f) * (c->energy - 0.5f * c->density * squared);
    c->sound = sqrt(GAMMA * c->pressure / c->density);
}

inline void carry(const Cell* c, Vec normal, float* density, Vec* momentum, float* energy) {
    float across = 0.5f * inner(c->velocity, normal);
    *density += 0.5f * inner(c->momentum, normal);
    *energy += across * (c->energy + c->pressure);
    momentum->x += across * c->momentum.x + 0.5f * normal.x * c->pressure;
    momentum->y += across * c->momentum.y + 0.5f * normal.y * c->pressure;
    momentum->z += across * c->momentum.z + 0.5f * normal.z * c->pressure;
}

__kernel void flux(__global float* fluxes, __global const int* neighbours, __global const float* normals,
                   __global const float* state, __constant float* far, int n) {
    const int i = get_global_id(0);
    if (i >= n) return;
    Cell own, other;
    read_cell(state, i, n, &own);
    float density = 0.0f, energy = 0.0f;
    Vec momentum = {0.0f, 0.0f, 0.0f};

    for (int j = 0; j < FACES; j++) {
        int nb = neighbours[i + j * n];
        Vec normal;
        normal.x = normals[i + j * n];
        normal.y = normals[i + (j + FACES) * n];
        normal.z = normals[i + (j + 2 * FACES) * n];
        if (nb >= 0) {
            read_cell(state, nb, n, &other);
            float viscosity =
                -sqrt(inner(normal, normal)) * 0.1f * (own.speed + other.speed + own.sound + other.sound);
            density += viscosity * (own.density - other.density);
            energy += viscosity * (own.energy - other.energy);
            momentum.x += viscosity * (own.momentum.x - other.momentum.x);
            momentum.y += viscosity * (own.momentum.y - other.momentum.y);
            momentum.z += viscosity * (own.momentum.z - other.momentum.z);
            carry(&own, normal, &density, &momentum, &energy);
            carry(&other, normal, &density, &momentum, &energy);
        } else if (nb == -1) {
            momentum.x += normal.x * own.pressure;
            momentum.y += normal.y * own.pressure;
            momentum.z += normal.z * own.pressure;
        } else if (nb == -2) {
            carry(&own, normal, &density, &momentum, &energy);
            density += 0.5f * (normal.x * far[0] + normal.y * far[1] + normal.z * far[2]);
            energy += 0.5f * (normal.x * far[3] + normal.y * far[4] + normal.z * far[5]);
        }
    }
    fluxes[i] = density;
    fluxes[i + n] = momentum.x;
    fluxes[i + 2 * n] = momentum.y;
    fluxes[i + 3 * n] = momentum.z;
    fluxes[i + 4 * n] = energy;
}
