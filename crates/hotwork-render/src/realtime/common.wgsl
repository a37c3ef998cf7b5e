// What the passes of the real-time mode share.

const MAX_SHADOW_VIEWS = 144u;
// A pixel has four depth samples, in the standard pattern of WebGPU.
const SAMPLE_X = vec4f(0.375, 0.875, 0.125, 0.625);
const SAMPLE_Y = vec4f(0.125, 0.375, 0.625, 0.875);

struct ShadowView {
    clip_from_world: mat4x4f,
    // The middle of its tile of the atlas, and half the tile's size, as texture coordinates.
    tile: vec4f,
    // A texel's width in metres, at a distance of one metre if the view has perspective.
    texel: f32,
}

// Where a volume's slabs lie in the light cache.
struct CachePlace {
    cells: vec3u,
    // Slab 0 holds how open a cell is to the environment. Each later one holds the optical depth
    // towards four lights.
    first_slab: u32,
    // The lights that matter to this volume, one bit each.
    lights: u32,
    // The box in index space that the cells span.
    lower: vec3f,
    upper: vec3f,
}

struct Realtime {
    clip_from_world: mat4x4f,
    // This frame's offset from the middle of each pixel.
    jitter: vec2f,
    // Counts the accumulated frames, from a start that the seed chooses.
    frame: u32,
    // The side of a slab of the light cache, and how many slabs lie in a row.
    slab_side: u32,
    slabs_per_row: u32,
    // A light's first shadow view, and how many it has.
    shadows: array<vec4u, MAX_LIGHTS>,
    shadow_views: array<ShadowView, MAX_SHADOW_VIEWS>,
    cache_places: array<CachePlace, MAX_VOLUMES>,
}

@group(0) @binding(20) var<uniform> realtime: Realtime;

// Depth is reversed and has no far plane, so 0 is the background.
fn distance_ahead(depth: f32) -> f32 {
    return select(FAR, scene.near / depth, depth > 0.0);
}

// The ray through one depth sample of a pixel.
fn sample_ray(pixel: vec2u, sample: u32) -> vec3f {
    return camera_ray(vec2f(pixel) + vec2f(SAMPLE_X[sample], SAMPLE_Y[sample]) + realtime.jitter);
}

fn fold_octahedron(point: vec2f) -> vec2f {
    return (1.0 - abs(point.yx)) * select(vec2f(-1.0), vec2f(1.0), point >= vec2f(0.0));
}

// A sample of the G-buffer: an octahedral normal, sixteenths of a kelvin, and the surface's number.
fn pack_sample(normal: vec3f, kelvin: f32, surface: u32) -> vec4u {
    let flat = normal.xy / dot(abs(normal), vec3f(1.0));
    let point = select(flat, fold_octahedron(flat), normal.z < 0.0);
    return vec4u(vec2u(point * 32767.0 + 32767.5), u32(clamp(kelvin * 16.0 + 0.5, 0.0, 65535.0)), surface);
}

fn sample_normal(sample: vec4u) -> vec3f {
    let point = vec2f(sample.xy) / 32767.0 - 1.0;
    let z = 1.0 - abs(point.x) - abs(point.y);
    return normalize(vec3f(select(point, fold_octahedron(point), z < 0.0), z));
}

fn sample_kelvin(sample: vec4u) -> f32 {
    return f32(sample.z) / 16.0;
}

// The corner of a slab in the light cache, in texels.
fn slab_corner(slab: u32) -> vec3u {
    let row = realtime.slabs_per_row;
    return vec3u(slab % row, slab / row % row, slab / (row * row)) * realtime.slab_side;
}
