// Shared by every shader. Positions are in head millimetres.
uniform mat4 clip_from_head;
uniform vec3 camera_position;
uniform vec3 light_direction[2];
uniform vec2 light_strength;
uniform float ambient;
uniform float noise_seed;

// A cheap, band-limited wobble between -1 and 1.
float wobble(float x) {
    vec3 saw = abs(fract(x * vec3(0.31, 0.73, 1.19) + noise_seed * vec3(1.0, 1.7, 2.3)) - 0.5);
    return dot(saw - 0.25, vec3(1.5, 1.3, 1.2));
}

float lighting(vec3 normal) {
    vec2 facing = vec2(dot(normal, light_direction[0]), dot(normal, light_direction[1]));
    return ambient * (0.85 + 0.15 * normal.y + 0.15 * normal.z)
        + dot(light_strength, max(facing + 0.15, 0.0));
}
