in vec3 in_position;
in vec3 in_normal;
in vec2 in_texture_point;
out vec3 position;
out vec3 normal;
out vec2 texture_point;
out float light;

void main() {
    position = in_position;
    normal = in_normal;
    texture_point = in_texture_point;
    light = lighting(in_normal);
    gl_Position = clip_from_head * vec4(in_position, 1.0);
}
