// Sparse density: a tree of cells over an atlas of bricks. `volume/index.rs` describes both.

// A cell is (payload, most and least stored value as two halves). The payload is a child node
// if CELL_IS_NODE is set, an empty cell's clear distance in cells, or a brick's place in the atlas.
@group(0) @binding(12) var<storage, read> cells: array<vec2u>;
@group(0) @binding(13) var bricks: texture_3d<f32>;
@group(0) @binding(14) var trilinear: sampler;

// Lets the compiler drop the loops over volumes in the usual case.
override ONE_VOLUME = false;
// Some volume has nodes below its top level.
override DEEP_INDEX = true;

const CELL_IS_NODE = 0x80000000u;
const BRICK_TEXELS = 9u;
// Enough for any 32-bit coordinate.
const MAX_INDEX_DEPTH = 9u;

fn volume_count() -> u32 {
    return select(scene.volume_count, 1u, ONE_VOLUME);
}

fn volume_at(number: u32) -> Volume {
    return scene.volumes[select(number, 0u, ONE_VOLUME)];
}

// A world ray in a volume's index space. Its parameter stays in metres of the world.
struct IndexRay {
    origin: vec3f,
    direction: vec3f,
    reciprocal: vec3f,
    // It is inside the volume's box between these. It misses if `exit` is not the greater.
    enter: f32,
    exit: f32,
    // The distance in which it crosses one voxel.
    voxel: f32,
}

fn nonzero(direction: vec3f) -> vec3f {
    return select(direction, vec3f(1e-20), abs(direction) < vec3f(1e-20));
}

fn least(values: vec3f) -> f32 {
    return min(values.x, min(values.y, values.z));
}

fn most(values: vec3f) -> f32 {
    return max(values.x, max(values.y, values.z));
}

fn index_ray(volume: Volume, origin: vec3f, direction: vec3f, reach: f32) -> IndexRay {
    var ray: IndexRay;
    ray.origin = (volume.index_from_world * vec4f(origin, 1.0)).xyz;
    ray.direction = nonzero((volume.index_from_world * vec4f(direction, 0.0)).xyz);
    ray.reciprocal = 1.0 / ray.direction;
    let to_lower = (volume.lower - ray.origin) * ray.reciprocal;
    let to_upper = (volume.upper - ray.origin) * ray.reciprocal;
    ray.enter = max(most(min(to_lower, to_upper)), 0.0);
    ray.exit = min(least(max(to_lower, to_upper)), reach);
    ray.voxel = least(abs(ray.reciprocal));
    return ray;
}

struct Cell {
    payload: u32,
    // Bounds on extinction per metre. They are equal in a cell with no brick.
    majorant: f32,
    minorant: f32,
    // The box in which those bounds hold.
    lower: vec3f,
    side: f32,
}

fn cell_at(volume: Volume, index: vec3f) -> Cell {
    let voxel = vec3u(clamp(index, volume.lower, volume.upper));
    var shift = select(3u, volume.top_shift, DEEP_INDEX);
    let top = voxel >> vec3u(shift);
    var entry = cells[volume.first_cell + (top.z * volume.top_cells.y + top.y) * volume.top_cells.x + top.x];
    if DEEP_INDEX {
        for (var depth = 0u; depth < MAX_INDEX_DEPTH && entry.x >= CELL_IS_NODE; depth++) {
            shift -= 3u;
            let child = (voxel >> vec3u(shift)) & vec3u(7u);
            entry = cells[volume.first_cell + entry.x - CELL_IS_NODE + child.z * 64u + child.y * 8u + child.x];
        }
    }
    let bounds = unpack2x16float(entry.y) * volume.extinction_scale;
    let side = f32(1u << shift);
    let margin = select(0.0, f32(entry.x) * side, entry.y == 0u);
    let lower = vec3f((voxel >> vec3u(shift)) << vec3u(shift));
    return Cell(entry.x, bounds.x, bounds.y, lower - margin, side + 2.0 * margin);
}

// Just past `t`: far enough to be clear of a cell's face in single precision.
fn just_past(ray: IndexRay, t: f32) -> f32 {
    return t + max(t * 1e-6, ray.voxel * 1e-3);
}

// The cell that the ray is about to cross.
fn cell_ahead(volume: Volume, ray: IndexRay, t: f32) -> Cell {
    return cell_at(volume, ray.origin + ray.direction * just_past(ray, t));
}

// Where the ray leaves that cell. It always gains on `t`.
fn cell_exit(cell: Cell, ray: IndexRay, t: f32) -> f32 {
    let face = cell.lower + select(vec3f(0.0), vec3f(cell.side), ray.direction > vec3f(0.0));
    return min(max(least((face - ray.origin) * ray.reciprocal), just_past(ray, t)), ray.exit);
}

// Extinction per metre at a point of a cell.
fn extinction_in(volume: Volume, cell: Cell, index: vec3f) -> f32 {
    if cell.majorant <= cell.minorant {
        return cell.majorant;
    }
    let slot = (vec3u(cell.payload) >> vec3u(0u, 10u, 20u)) & vec3u(1023u);
    let texel = vec3f(slot * BRICK_TEXELS) + 0.5 + clamp(index - cell.lower, vec3f(0.0), vec3f(8.0));
    let stored = textureSampleLevel(bricks, trilinear, texel / vec3f(textureDimensions(bricks)), 0.0).r;
    return stored * volume.extinction_scale;
}

// Henyey and Greenstein 1941. `cosine` is between the directions of travel before and after.
fn phase(anisotropy: f32, cosine: f32) -> f32 {
    let spread = max(1.0 + anisotropy * (anisotropy - 2.0 * cosine), 1e-8);
    return (1.0 - anisotropy * anisotropy) / (4.0 * PI * spread * sqrt(spread));
}
