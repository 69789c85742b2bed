// A strip that runs from ear to ear: along x across the face, then back along the temples.
in vec2 in_place;
out vec2 place;
out vec3 position;
uniform float lens_depth;

void main() {
    place = in_place;
    float across = min(abs(in_place.x), 68.0), back = abs(in_place.x) - across;
    position = vec3(sign(in_place.x) * (across + 0.12 * back), in_place.y,
                    lens_depth - 0.0014 * across * across + 0.1 * in_place.y - back);
    gl_Position = clip_from_head * vec4(position, 1.0);
}
