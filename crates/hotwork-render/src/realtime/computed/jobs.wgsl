// What the kernels of the compute rasteriser share. `mod.rs` describes the method.

// The vertices of one surface, or its triangles in one view.
struct RasterJob {
    // Counted over all the jobs of a dispatch.
    first_group: u32,
    count: u32,
    surface: u32,
    // In the pool.
    first_word: u32,
    first_placed: u32,
    // Of the shadow maps.
    view: u32,
}

struct Placed {
    position: vec3f,
    // Sixteenths of a kelvin, and the flags below.
    heat_and_flags: u32,
    // Where it was in the picture before.
    earlier: vec3f,
    normal: u32,
}

const HIDES_CLOCKWISE = 0x10000u;
const HIDES_ANTICLOCKWISE = 0x20000u;
const HAS_NORMAL = 0x40000u;
const LANES = 64u;

@group(0) @binding(1) var<storage, read> jobs: array<RasterJob>;
// Each mesh's positions and normals in turn, and its indices.
@group(0) @binding(2) var<storage, read> pool: array<u32>;

fn job_of(group: u32) -> u32 {
    var found = 0u;
    for (var step = 1u << firstLeadingBit(arrayLength(&jobs)); step > 0u; step >>= 1u) {
        if found + step < arrayLength(&jobs) && jobs[found + step].first_group <= group {
            found += step;
        }
    }
    return found;
}

fn pooled(first: u32) -> vec3u {
    return vec3u(pool[first], pool[first + 1u], pool[first + 2u]);
}
