// A path tracer for matte, mirrored and glowing spheres, with four rays for each pixel.

typedef struct { float3 centre, colour; float radius; uint material; } Sphere;
typedef struct { float3 origin, direction; } Ray;

enum { MATTE, MIRROR };
#define BOUNCES 4
constant float2 OFFSETS[4] = {{0.375f, 0.125f}, {0.875f, 0.375f}, {0.125f, 0.625f}, {0.625f, 0.875f}};

static inline float random(uint* state) {
    *state ^= *state << 13;
    *state ^= *state >> 17;
    *state ^= *state << 5;
    return as_float(0x40000000 | *state >> 9) - 3.0f;
}

static inline float fused_dot(float3 a, float3 b) { return fma(a.x, b.x, fma(a.y, b.y, a.z * b.z)); }

static inline float3 unit(float3 vector) { return vector * (1.0f / sqrt(fused_dot(vector, vector))); }

static inline float3 follow(Ray ray, global const Sphere* restrict spheres, uint count, uint* state) {
    float3 tint = 1.0f;
    for (uint bounce = 0; bounce < BOUNCES; bounce++) {
        uint nearest = 0;
        float least = INFINITY;
        for (uint k = 0; k < count; k++) {
            const float3 gap = spheres[k].centre - ray.origin;
            const float along = fused_dot(gap, ray.direction), radius = spheres[k].radius;
            const float square = fma(along, along, radius * radius - fused_dot(gap, gap));
            if (square > 0.0f) {
                const float distance = along - sqrt(square);
                if (distance > 1e-3f && distance < least) nearest = k, least = distance;
            }
        }
        if (least == INFINITY) return tint * fma(ray.direction.y, 0.25f, 0.5f);

        global const Sphere* sphere = spheres + nearest;
        ray.origin = fma(ray.direction, (float3)least, ray.origin);
        const float3 normal = unit(ray.origin - sphere->centre);
        tint *= sphere->colour;
        switch (sphere->material) {
        case MATTE: {
            const float x = random(state), y = random(state), z = random(state);
            ray.direction = unit(normal + unit((float3)(x, y, z)));
            break;
        }
        case MIRROR:
            ray.direction -= normal * (2.0f * fused_dot(normal, ray.direction));
            break;
        default:
            return tint;
        }
    }
    return 0.0f;
}

kernel __attribute__((reqd_work_group_size(16, 8, 1)))
void render(global float3* restrict picture, global const Sphere* restrict spheres, uint side,
            uint count) {
    const uint x = get_global_id(0), y = get_global_id(1);
    if (x >= side || y >= side) return;
    uint state = (y * side + x) * 0x9e3779b9 | 1;
    const float scale = 1.0f / side;
    float3 light = 0.0f;
    for (uint k = 0; k < 4; k++) {
        const float2 point = ((float2)(x, y) + OFFSETS[k]) * scale;
        const Ray ray = {(float3)0.0f, unit((float3)(point.x - 0.5f, 0.5f - point.y, 1.0f))};
        light += follow(ray, spheres, count, &state);
    }
    picture[y * side + x] = light * 0.25f;
}
