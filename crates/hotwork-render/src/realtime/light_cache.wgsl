// Fills one slab of the light cache. `light_cache.rs` says what it holds.

struct Slab {
    world_from_cell: mat4x4f,
    volume: u32,
    number: u32,
    // The first layer of cells that this dispatch fills.
    first_layer: u32,
}

@group(0) @binding(0) var<uniform> slab: Slab;
@group(0) @binding(1) var slabs: texture_storage_3d<rgba16float, write>;

const OPENNESS_RAYS = 14u;
// Keeps all of an invocation's loops under lavapipe's limit of 65,000 turns.
const MOST_STEPS = 4096u;
// The most that half precision holds.
const DEEPEST = 60000.0;

var<private> steps_taken: u32;

// By the midpoint rule, with steps of `stride` cache cells.
fn optical_depth(origin: vec3f, direction: vec3f, reach: f32, stride: f32) -> f32 {
    var depth = 0.0;
    for (var number = 0u; number < volume_count(); number++) {
        let volume = volume_at(number);
        let ray = index_ray(volume, origin, direction, reach);
        let place = realtime.cache_places[number];
        let cells_a_voxel = vec3f(place.cells - 1u) / (place.upper - place.lower);
        let step = stride * ray.voxel / most(cells_a_voxel);
        for (var t = ray.enter; t < ray.exit && steps_taken < MOST_STEPS; steps_taken++) {
            let end = min(max(t + step, just_past(ray, t)), ray.exit);
            let middle = 0.5 * (t + end);
            let index = ray.origin + ray.direction * middle;
            let cell = cell_at(volume, index);
            // A cell with no brick is the same throughout, so it is crossed in one step.
            let next = select(end, max(cell_exit(cell, ray, middle), end), cell.majorant <= cell.minorant);
            depth += extinction_in(volume, cell, index) * (next - t);
            t = next;
        }
    }
    return min(depth, DEEPEST);
}

// The mean over all directions of 1 / (1 + optical depth), which is about what diffuses out of a white cloud.
fn openness(position: vec3f) -> f32 {
    var sum = 0.0;
    for (var number = 0u; number < OPENNESS_RAYS; number++) {
        // A Fibonacci lattice on the sphere.
        let direction = polar_direction(1.0 - (2.0 * f32(number) + 1.0) / f32(OPENNESS_RAYS), fract(f32(number) * 0.618034));
        sum += 1.0 / (1.0 + optical_depth(position, direction, FAR, 2.0));
    }
    return sum / f32(OPENNESS_RAYS);
}

@compute @workgroup_size(4, 4, 4)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let place = realtime.cache_places[slab.volume];
    let cell = id + vec3u(0u, 0u, slab.first_layer);
    if any(cell >= place.cells) {
        return;
    }
    let position = (slab.world_from_cell * vec4f(vec3f(cell), 1.0)).xyz;
    var value = vec4f(0.0);
    if slab.number == 0u {
        value.x = openness(position);
    } else {
        let first = 4u * (slab.number - 1u);
        for (var light = first; light < min(first + 4u, scene.light_count); light++) {
            if (place.lights >> light & 1u) != 0u {
                let arriving = incident(scene.lights[light], position);
                value[light - first] = optical_depth(position, arriving.direction, arriving.distance, 1.0);
            }
        }
    }
    textureStore(slabs, slab_corner(place.first_slab + slab.number) + cell, value);
}
