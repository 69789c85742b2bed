in vec2 place;
in vec3 position;
out vec4 colour;

uniform vec2 lens_centre;
uniform vec2 lens_half_size;
uniform float lens_squareness;
uniform float rim_width;
uniform vec3 rim_colour;
uniform float lower_rim;
uniform float tint;
uniform float glare;

void main() {
    float soft = 0.1 + 0.6 * fwidth(place.y);
    vec2 offset = vec2(abs(place.x), place.y) - lens_centre;
    vec2 powers = pow(abs(offset) / lens_half_size + 1e-4, vec2(lens_squareness));
    float size = pow(powers.x + powers.y, 1.0 / lens_squareness);
    float outside = length(offset) * (1.0 - 1.0 / size);
    float rim = 1.0 - smoothstep(-soft, soft, abs(outside) - rim_width);
    rim *= offset.y < 0.0 ? lower_rim : 1.0;
    float off_bar = abs(offset.y - 0.4 * lens_half_size.y) - max(rim_width, 0.8);
    float frame = max(rim, (1.0 - smoothstep(-soft, soft, off_bar)) * step(0.0, outside));

    vec3 bulge = normalize(vec3(sign(place.x) * offset.x + 0.3 * place.x, offset.y - 10.0, 110.0));
    vec3 mirrored = reflect(normalize(position - camera_position), bulge);
    vec2 apart = abs(mirrored.xy - 0.5 * light_direction[1].xy);
    float window = (1.0 - smoothstep(0.1, 0.17, max(apart.x, 1.6 * apart.y)))
        * (0.75 + 0.5 * wobble(0.4 * place.x));
    float lens = step(outside, 0.0), shine = glare * window * lens;
    vec3 metal = rim_colour * lighting(bulge) * (1.0 + 0.7 * wobble(0.15 * place.x + outside));
    // Premultiplied alpha.
    colour = mix(vec4(vec3(shine), max(tint * lens, 0.7 * shine)), vec4(metal, 1.0), frame);
}
