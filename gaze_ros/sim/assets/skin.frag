// Skin and hair. With EYE defined, also the lids, lashes and eyeball of one eye. The lids are
// curves and the eyeball is traced, so their edges are smooth and their labels exact.
in vec3 position;
in vec3 normal;
in vec2 texture_point;
in float light;
out vec4 colour;

uniform sampler2D portrait;
uniform vec3 texture_frame;  // left, top and side of the portrait
uniform vec3 skin_colour;
uniform vec3 hair_colour;
uniform float hairline;
uniform float shine;

vec3 skin(vec2 point) {
    return texture(portrait, (point - texture_frame.xy) / texture_frame.z * vec2(1, -1)).rgb;
}

vec3 lit(vec3 albedo, vec3 sight) {
    float gloss = max(dot(normalize(normal), normalize(light_direction[0] - sight)), 0.0);
    gloss *= gloss; gloss *= gloss; gloss *= gloss; gloss *= gloss;
    return albedo * light + shine * light_strength.x * gloss;
}

#ifndef EYE

void main() {
    // The portrait says nothing of the sides of the head, or of what lies below the chin.
    float half_width = 58.0 - 0.45 * max(-position.y - 50.0, 0.0);
    float plain = max(smoothstep(half_width, half_width + 12.0, abs(position.x)),
                      1.0 - smoothstep(-30.0, -12.0, position.z));
    vec3 albedo = mix(skin(texture_point), 0.85 * skin_colour, plain);
    float strand = wobble(position.x * 0.5 + position.y * 0.1 + position.z * 0.2);
    float edge = min(hairline + min(position.z, 0.0) * (hairline - 8.0) / 55.0,
                     max(position.z + 98.0, -45.0) * 2.0);
    float hair = smoothstep(-4.0, 4.0, position.y - max(edge, position.z > -98.0 ? 8.0 : -70.0)
                                       + 5.0 * strand);
    albedo = mix(albedo, hair_colour * (1.0 + 0.4 * strand), hair);
    colour = vec4(lit(albedo, normalize(position - camera_position)), 1.0);
}

#else

const float EYEBALL_RADIUS = 12.0;
const float CORNEA_RADIUS = 7.8;
const float IRIS_REACH = 10.45;

uniform vec3 eyeball;
uniform vec3 optical_axis;
uniform vec4 corners, rest_corners;  // outer and inner, now and in the portrait
uniform vec3 upper, lower, rest_upper, rest_lower;
uniform vec3 sclera_colour;
uniform vec3 iris_colour;
uniform float iris_radius;
uniform float pupil_radius;
uniform float lash_length;
uniform float lash_density;
uniform float lash_lift;
uniform float lid_shadow;
uniform float skin_reach;
uniform float limbus_blur;
uniform vec2 glint_size;
uniform vec2 glint_strength;

float along(float x, vec4 ends) { return (x - ends.x) / (ends.z - ends.x); }

// The heights of both lids: see Lids in lids.py.
vec2 lids(float x, vec4 ends, vec3 top, vec3 bottom) {
    float t = clamp(along(x, ends), 0.0, 1.0), s = 2.0 * t - 1.0;
    vec3 basis = (1.0 - s * s) * vec3(1.0, s, s * s);
    return mix(ends.y, ends.w, t) + vec2(dot(top, basis), dot(bottom, basis));
}

// Where the line of sight enters a sphere; w is negative if it misses.
vec4 enter(vec3 sight, vec3 centre, float radius) {
    vec3 offset = position - centre;
    float b = dot(offset, sight), gap = b * b - dot(offset, offset) + radius * radius;
    return vec4(position - (b + sqrt(max(gap, 0.0))) * sight, gap);
}

vec3 eye(vec3 sight, float pixel) {
    vec4 white = enter(sight, eyeball, EYEBALL_RADIUS);
    float cornea_offset = IRIS_REACH
        - sqrt(CORNEA_RADIUS * CORNEA_RADIUS - iris_radius * iris_radius);
    vec3 cornea_centre = eyeball + cornea_offset * optical_axis;
    vec4 cornea = enter(sight, cornea_centre, CORNEA_RADIUS);
    vec3 iris_centre = eyeball + IRIS_REACH * optical_axis;
    float above_limbus = dot(cornea.xyz - iris_centre, optical_axis);
    float soft = limbus_blur + 0.6 * pixel;
    float on_cornea = smoothstep(-soft, soft, above_limbus) * smoothstep(0.0, 6.0, cornea.w);

    // The iris is a disc behind the cornea, seen through it.
    vec3 cornea_normal = (cornea.xyz - cornea_centre) / CORNEA_RADIUS;
    vec3 bent = refract(sight, cornea_normal, 1.0 / 1.376);
    float reach = (above_limbus + 0.6) / max(-dot(bent, optical_axis), 0.2);
    vec3 radial = cornea.xyz + reach * bent - iris_centre + 0.6 * optical_axis;
    float radius = length(radial);
    float fibres = wobble(5.0 * radial.x / radius + 3.0 * radial.y / radius);
    vec3 iris = iris_colour * (1.0 + 0.25 * fibres - 0.05 * radial.y)
        * (1.0 - 0.45 * smoothstep(0.7, 1.0, radius / iris_radius));
    iris = mix(0.02 + 0.2 * iris_colour, iris, smoothstep(-soft, soft, radius - pupil_radius));

    vec3 white_normal = normalize(white.xyz - eyeball);
    vec3 hit = mix(white.xyz, cornea.xyz, on_cornea);
    float t = along(hit.x, corners), s = 2.0 * t - 1.0;
    vec3 flesh = skin_colour * vec3(0.95, 0.72, 0.7);
    vec3 sclera = sclera_colour * (1.0 - 0.33 * s * s + 0.04 * wobble(hit.x + hit.y));
    vec3 albedo = mix(mix(sclera, 0.75 * flesh, smoothstep(0.84, 0.93, t)), iris, on_cornea);

    vec2 edges = lids(hit.x, corners, upper, lower);
    float shade = 1.0 - lid_shadow * (1.0 - smoothstep(0.0, 3.2, edges.x - hit.y));
    shade *= 1.0 - 0.2 * (1.0 - smoothstep(0.0, 1.0, hit.y - edges.y));
    vec3 seen = albedo * shade * mix(lighting(white_normal), light, 0.5);

    vec3 mirrored = reflect(sight, normalize(mix(white_normal, cornea_normal, on_cornea)));
    vec2 apart = vec2(distance(mirrored, light_direction[0]),
                      distance(mirrored, light_direction[1]));
    vec2 glints = 1.0 - smoothstep(0.5 * glint_size, glint_size + 0.15 * pixel, apart);
    seen += dot(glints, glint_strength) * shade * (0.3 + 0.7 * on_cornea);

    // Seen from above or below, the thickness of a lid hides the eyeball.
    seen = mix(seen, flesh * light * 1.1, smoothstep(0.0, 0.3 + pixel, edges.y - hit.y));
    return mix(seen, flesh * light * 0.55, smoothstep(0.0, 0.3 + pixel, hit.y - edges.x));
}

void main() {
    vec3 sight = normalize(position - camera_position);
    float pixel = min(length(fwidth(position.xy)) * 0.6, 3.0);
    vec2 edges = lids(position.x, corners, upper, lower);
    vec2 rest = lids(position.x, rest_corners, rest_upper, rest_lower);
    float t = along(position.x, corners);
    float beyond = max(max(-t, t - 1.0), 0.0) * 26.0;

    // The portrait's skin travels with each lid, less and less with distance from it.
    bool above = position.y > 0.5 * (edges.x + edges.y);
    float gap = above ? position.y - edges.x : edges.y - position.y;
    float travel = above ? rest.x - edges.x + 0.45 : rest.y - edges.y - 0.45;
    float follow = (1.0 - smoothstep(0.8, skin_reach + 1.3 * abs(travel), gap))
        * (1.0 - smoothstep(0.0, 3.0, beyond));
    vec3 albedo = skin(texture_point + vec2(0.0, travel * follow));
    // A lowered lid unfolds skin that the portrait does not show.
    float unfolded = smoothstep(2.0, 8.0, travel) * smoothstep(0.6, 2.2, gap)
        * (1.0 - smoothstep(0.6 * travel, 2.5 + 1.2 * abs(travel), gap));
    albedo = mix(albedo, 0.78 * skin_colour, above ? 0.7 * unfolded : 0.0);

    float soft = 0.15 + 0.6 * pixel;
    float open = smoothstep(-soft, soft, -gap) * smoothstep(0.0, 2.0 * soft, edges.x - edges.y);
    vec3 seen = mix(lit(albedo, sight), eye(sight, pixel), open);

    // The lashes are a sheet that grows forwards from the upper lid.
    vec3 tip = position - sight * lash_length / max(-sight.z, 0.4);
    float at_root = position.y - edges.x;
    float at_tip = tip.y - lids(tip.x, corners, upper, lower).x - lash_lift * lash_length;
    float crossing = clamp(at_root / (at_root - at_tip + 1e-4), -1.0, 2.0);
    float x = mix(position.x, tip.x, crossing), lash_t = along(x, corners);
    float sheet = step(0.0, crossing) * max(1.0 - crossing, 0.0) * (0.75 + 0.7 * wobble(1.6 * x))
        * smoothstep(-0.05, 0.1, lash_t) * (1.0 - smoothstep(0.6, 0.92, lash_t));
    float roots = (1.0 - smoothstep(0.2, 0.7 + soft, abs(at_root - 0.3)))
        * smoothstep(-0.05, 0.08, t) * (1.0 - smoothstep(0.7, 1.0, t));
    float lashes = min(lash_density * max(sheet, 0.85 * roots), 0.92);
    colour = vec4(mix(seen, vec3(0.04), lashes), 1.0);
}

#endif
