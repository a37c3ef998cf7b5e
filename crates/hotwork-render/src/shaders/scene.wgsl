// The frame's constants. The world is shifted so that the camera stands at its origin.

const PI = 3.14159265358979;
const FAR = 1e30;
const NONE = 0xffffffffu;

const MAX_LIGHTS = 24u;
const MAX_VOLUMES = 32u;
const BLACK_BODY_ROWS = 64u;

struct Light {
    position: vec3f,
    kind: u32,
    // The way that a directional light travels, or a spot's axis.
    direction: vec3f,
    cos_outer: f32,
    // Lux for a directional light, and otherwise candela.
    strength: vec3f,
    cos_inner: f32,
    // Of a glowing mesh: how large it is, which surface it is, and its rows of `emitters`.
    radius_squared: f32,
    surface: u32,
    first_emitter: u32,
    emitter_count: u32,
}

const LIGHT_DIRECTIONAL = 0u;
const LIGHT_POINT = 1u;
const LIGHT_GLOW = 2u;

struct Volume {
    index_from_world: mat4x4f,
    // The box in index space outside which density is zero.
    lower: vec3f,
    first_cell: u32,
    upper: vec3f,
    // The top level of the index has `top_cells` cells, each of side 2^top_shift voxels.
    top_shift: u32,
    top_cells: vec3u,
    // Turns a stored value into extinction per metre.
    extinction_scale: f32,
    albedo: vec3f,
    anisotropy: f32,
}

struct Scene {
    // `right` and `up` reach from the middle of the picture to its edge, one metre ahead.
    right: vec3f,
    light_count: u32,
    up: vec3f,
    volume_count: u32,
    forward: vec3f,
    near: f32,
    environment: vec3f,
    // The distance within which surfaces are taken to hide the environment from one another.
    occlusion_radius: f32,
    size: vec2u,
    // The rows of `black_body` are evenly spaced in 1/T: row = x + y / T.
    black_body_row: vec2f,
    lights: array<Light, MAX_LIGHTS>,
    volumes: array<Volume, MAX_VOLUMES>,
    // Colour of unit luminance, and the logarithm of luminance.
    black_body: array<vec4f, BLACK_BODY_ROWS>,
}

@group(0) @binding(10) var<uniform> scene: Scene;

fn luminance(color: vec3f) -> f32 {
    return dot(color, vec3f(0.2126, 0.7152, 0.0722));
}

// The ray through a place in the picture, as long as it takes to get one metre ahead.
fn camera_ray(pixel: vec2f) -> vec3f {
    let across = pixel / vec2f(scene.size) * 2.0 - 1.0;
    return scene.forward + across.x * scene.right - across.y * scene.up;
}

// How a light reaches a point, if nothing is in the way.
struct Incident {
    direction: vec3f,
    distance: f32,
    illuminance: vec3f,
}

fn incident(light: Light, position: vec3f) -> Incident {
    if light.kind == LIGHT_DIRECTIONAL {
        return Incident(-light.direction, FAR, light.strength);
    }
    let offset = light.position - position;
    let distance_squared = max(dot(offset, offset), 1e-12);
    let direction = offset * inverseSqrt(distance_squared);
    // The cone of glTF's KHR_lights_punctual. A point light has one that covers everything.
    let cone = saturate((-dot(direction, light.direction) - light.cos_outer) / (light.cos_inner - light.cos_outer));
    let illuminance = light.strength * (cone * cone / (distance_squared + light.radius_squared));
    return Incident(direction, sqrt(distance_squared), illuminance);
}

// Radiance of a black body in cd/m², as linear Rec. 709. Zero where it is too cold to see.
fn black_body(kelvin: f32) -> vec3f {
    let row = scene.black_body_row.x + scene.black_body_row.y / max(kelvin, 1.0);
    if row < 0.0 {
        return vec3f(0.0);
    }
    let below = min(u32(row), BLACK_BODY_ROWS - 2u);
    let value = mix(scene.black_body[below], scene.black_body[below + 1u], min(row - f32(below), 1.0));
    return value.rgb * exp(value.a);
}

// Two tangents and the normal (Duff et al. 2017).
fn frame_around(normal: vec3f) -> mat3x3f {
    let side = select(-1.0, 1.0, normal.z >= 0.0);
    let a = -1.0 / (side + normal.z);
    let b = normal.x * normal.y * a;
    return mat3x3f(
        vec3f(1.0 + side * normal.x * normal.x * a, side * b, -side * normal.x),
        vec3f(b, side + normal.y * normal.y * a, -normal.y),
        normal,
    );
}

fn polar_direction(cosine: f32, turn: f32) -> vec3f {
    let sine = sqrt(max(1.0 - cosine * cosine, 0.0));
    let angle = (2.0 * turn - 1.0) * PI;
    return vec3f(sine * cos(angle), sine * sin(angle), cosine);
}

// The output stage of O'Neill's PCG (RXS-M-XS), which spreads every bit of its input.
fn scramble(state: u32) -> u32 {
    let word = ((state >> ((state >> 28u) + 4u)) ^ state) * 277803737u;
    return (word >> 22u) ^ word;
}

// From 0 up to but not including 1.
fn unit_float(bits: u32) -> f32 {
    return bitcast<f32>(0x3f800000u | (bits >> 9u)) - 1.0;
}
