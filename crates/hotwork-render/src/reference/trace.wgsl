// The path tracer. `trace.rs` describes the method.
//
// Each thread takes one item after another, which is a run of paths through one pixel. It advances
// its ray by a few bounded steps, deals with whatever the ray met, and repeats. All that it knows
// is in `Path`, so a dispatch can end after any turn and the next goes on from there.

struct Round {
    // Item `i` is slice `i / pixels` of pixel `i % pixels`.
    items: u32,
    slices: u32,
    // The round covers these sample numbers. A slice takes every `slices`-th one.
    first_sample: u32,
    end_sample: u32,
    seed: u32,
    turns: u32,
}

struct Counters {
    taken: atomic<u32>,
    finished: atomic<u32>,
}

struct Path {
    origin: vec3f,
    // Zero in a thread that has no item, as in a cleared buffer.
    stage: u32,
    direction: vec3f,
    // The distance to the nearest thing met so far.
    reach: f32,
    throughput: vec3f,
    // That thing: a triangle, MET_VOLUME plus a volume's number, or NONE.
    met: u32,
    // What the item's paths have gathered.
    sum: vec3f,
    item: u32,
    // Of a shadow ray: what it adds to `sum` if it gets through, and the share that has so far.
    light: vec3f,
    transmittance: f32,
    // Where the path goes once the shadow ray is done, and the chance per steradian of that.
    onward: vec3f,
    onward_pdf: f32,
    // The node or volume that the ray is in, and how far along it is in that volume.
    cursor: u32,
    t: f32,
    // Optical depth, by the majorant, to the next place where density is looked up.
    depth_left: f32,
    is_shadow: u32,
    rng: vec2u,
    sample: u32,
    bounces: u32,
}

@group(0) @binding(0) var<uniform> round: Round;
@group(0) @binding(1) var<storage, read_write> counters: Counters;
@group(0) @binding(2) var<storage, read_write> paths: array<Path>;
@group(0) @binding(3) var<storage, read_write> sums: array<vec4f>;

override HAS_VOLUMES = true;

// Steps in one turn. Fewer waste time on finding out what comes next, and more leave lanes idle.
const MESH_STEPS = 32u;
const VOLUME_STEPS = 8u;

const STAGE_IDLE = 0u;
const STAGE_MESHES = 1u;
const STAGE_VOLUME = 2u;
const STAGE_ARRIVED = 3u;

const MET_VOLUME = 0x80000000u;

// Weaker paths and shadow rays play Russian roulette, and the survivors get this weight.
const LEAST_THROUGHPUT = 0.25;
const LEAST_TRANSMITTANCE = 0.25;

var<private> path: Path;
var<private> ray: IndexRay;

fn free_path() -> f32 {
    return -log(1.0 - random());
}

fn aim_through_volume() {
    ray = index_ray(volume_at(path.cursor), path.origin, path.direction, path.reach);
}

fn enter_volume(number: u32) {
    path.stage = STAGE_ARRIVED;
    if HAS_VOLUMES && number < volume_count() {
        path.stage = STAGE_VOLUME;
        path.cursor = number;
        aim_through_volume();
        path.t = ray.enter;
        path.depth_left = free_path();
    }
}

fn launch() {
    path.met = NONE;
    if HAS_MESHES {
        path.stage = STAGE_MESHES;
        path.cursor = 0u;
    } else {
        enter_volume(0u);
    }
}

fn cross_meshes() {
    var walk = Walk(path.cursor, path.reach, path.met);
    var blocked = false;
    for (var step = 0u; step < MESH_STEPS && walk.node != NONE && !blocked; step++) {
        walk = walk_on(walk, path.origin, path.direction);
        blocked = path.is_shadow != 0u && walk.triangle != NONE;
    }
    path.cursor = walk.node;
    path.reach = walk.reach;
    path.met = walk.triangle;
    if blocked {
        path.transmittance = 0.0;
        path.stage = STAGE_ARRIVED;
    } else if walk.node == NONE {
        enter_volume(0u);
    }
}

// One step to the next face of a cell or tentative collision. A path is delta tracked (Woodcock
// et al. 1965), and a shadow ray is residual ratio tracked (Novák et al. 2014).
fn track(volume: Volume) {
    let is_shadow = path.is_shadow != 0u;
    let cell = cell_ahead(volume, ray, path.t);
    let control = select(0.0, cell.minorant, is_shadow);
    let rate = cell.majorant - control;
    let exit = cell_exit(cell, ray, path.t);
    let cell_depth = rate * (exit - path.t);
    let collides = path.depth_left < cell_depth;
    // In a very dense medium a free path can be too short to change `t` at all.
    let t = select(exit, max(path.t + path.depth_left / rate, path.t * 1.0000002), collides);
    path.transmittance *= exp(control * (path.t - t));
    path.depth_left -= cell_depth;
    path.t = t;
    if !collides {
        return;
    }

    let real = saturate((extinction_in(volume, cell, ray.origin + ray.direction * t) - control) / rate);
    // A path goes on, with no change of weight, if the collision is not real. A shadow ray loses
    // weight instead, and once that is low it goes on only by the same kind of chance.
    let kept = select(LEAST_TRANSMITTANCE, path.transmittance, is_shadow) * (1.0 - real);
    let roulette = random() * LEAST_TRANSMITTANCE;
    path.transmittance = max(kept, LEAST_TRANSMITTANCE);
    path.depth_left = free_path();
    if roulette >= kept {
        path.transmittance = 0.0;
        path.reach = t;
        path.met = MET_VOLUME + path.cursor;
        ray.exit = t;
    }
}

// Overlapping volumes are tracked one after another, and the nearest collision counts.
fn cross_volume() {
    let volume = volume_at(path.cursor);
    for (var step = 0u; step < VOLUME_STEPS && path.t < ray.exit; step++) {
        track(volume);
    }
    if !(path.t < ray.exit) {
        let blocked = path.is_shadow != 0u && path.transmittance == 0.0;
        if ONE_VOLUME || blocked {
            path.stage = STAGE_ARRIVED;
        } else {
            enter_volume(path.cursor + 1u);
        }
    }
}

fn aim_path(direction: vec3f) {
    path.direction = direction;
    path.reach = FAR;
    path.is_shadow = 0u;
}

// Veach's power heuristic.
fn balance(pdf: f32, other_pdf: f32) -> f32 {
    let ratio = other_pdf / pdf;
    return 1.0 / (1.0 + ratio * ratio);
}

// Aims at a light first if it has anything to give, and otherwise straight onward.
// `scattered` and `pdf` are for the light's direction; `weight` is for the onward one.
fn leave_vertex(light: LightSample, scattered: vec3f, pdf: f32, weight: vec3f, most_survival: f32) {
    path.light = path.throughput * scattered * light.value * select(1.0, balance(light.pdf, pdf), light.pdf > 0.0);
    path.throughput *= weight;
    path.bounces++;
    let survival = min(most(path.throughput) / LEAST_THROUGHPUT, most_survival);
    if survival < 1.0 {
        path.throughput = select(vec3f(0.0), path.throughput / survival, random() < survival);
    }
    aim_path(path.onward);
    if most(path.light) > 0.0 {
        path.direction = light.direction;
        path.reach = light.distance;
        path.is_shadow = 1u;
        path.transmittance = 1.0;
    }
}

fn scatter_in_volume() {
    let volume = volume_at(path.met - MET_VOLUME);
    path.origin += path.direction * path.reach;
    let light = sample_light(path.origin);
    let pdf = phase(volume.anisotropy, dot(path.direction, light.direction));
    path.onward = sample_phase(volume.anisotropy, path.direction);
    path.onward_pdf = phase(volume.anisotropy, dot(path.direction, path.onward));
    // With an albedo of 1, nothing else ends a path that has strayed deep into a vast cloud.
    leave_vertex(light, volume.albedo * pdf, pdf, volume.albedo, select(1.0, 0.9999, path.bounces > 1000000u));
}

fn scatter_on_surface() {
    let point = triangle_point(path.met, hit_triangle(path.met, path.origin, path.direction).yz);
    let surface = surfaces[triangles[path.met].surface];
    var share = 1.0;
    if surface.light != NONE && path.bounces > 0u {
        let chance = light_chance(surface.light, path.origin);
        share = balance(path.onward_pdf, glow_pdf(chance, path.met, point, point.position - path.origin));
    }
    path.sum += path.throughput * glow_at(path.met, point) * share;

    let to_viewer = -path.direction;
    let face = faceForward(point.face_normal, path.direction, point.face_normal);
    let normal = shading_normal(point.smooth_normal, face, to_viewer);
    let material = material_of(surface);
    path.origin = point.position + face * point.clearance;

    let light = sample_light(path.origin);
    var scattered = vec3f(0.0);
    var pdf = 0.0;
    if dot(face, light.direction) > 0.0 {
        scattered = reflectance(material, normal, to_viewer, light.direction);
        pdf = reflection_pdf(material, normal, to_viewer, light.direction);
    }
    path.onward = sample_reflection(material, normal, to_viewer);
    path.onward_pdf = reflection_pdf(material, normal, to_viewer, path.onward);
    var weight = vec3f(0.0);
    if path.onward_pdf > 0.0 {
        weight = reflectance(material, normal, to_viewer, path.onward) / path.onward_pdf;
    }
    // A smooth normal can send a ray into its own triangle. Mirror it out, and lose no light.
    path.onward -= face * (2.0 * min(dot(face, path.onward), 0.0));
    leave_vertex(light, scattered, pdf, weight, select(1.0, 0.98, path.bounces > 256u));
}

// Deals with what the ray met. Returns whether the path goes on.
fn arrive() -> bool {
    if path.is_shadow != 0u {
        path.sum += path.light * path.transmittance;
        aim_path(path.onward);
    } else if path.met == NONE {
        path.sum += path.throughput * scene.environment;
        return false;
    } else if HAS_VOLUMES && (!HAS_MESHES || path.met >= MET_VOLUME) {
        scatter_in_volume();
    } else if HAS_MESHES {
        scatter_on_surface();
    }
    return path.is_shadow != 0u || most(path.throughput) > 0.0;
}

// Moves on to the item's next sample, or to the next item. Returns whether there is one.
fn next_sample() -> bool {
    if path.stage != STAGE_IDLE {
        path.sample += round.slices;
        if path.sample < round.end_sample {
            return true;
        }
        sums[path.item] += vec4f(path.sum, 0.0);
        atomicAdd(&counters.finished, 1u);
    }
    path.item = atomicAdd(&counters.taken, 1u);
    path.sample = round.first_sample + path.item / (scene.size.x * scene.size.y);
    path.sum = vec3f(0.0);
    return path.item < round.items;
}

// The random numbers follow from pixel, sample and seed alone, whichever thread draws them.
fn start_path() {
    let pixel = path.item % (scene.size.x * scene.size.y);
    let stream = scramble(pixel * 2891336453u + round.seed);
    rng = vec2u(scramble(path.sample * 2654435761u + stream), stream | 1u);
    // Roberts' R2 sequence spreads the samples over the pixel, from a random start.
    let spread = vec2u(scramble(stream + 1u), scramble(stream + 2u)) + path.sample * vec2u(3242174889u, 2447445414u);
    let corner = vec2f(vec2u(pixel % scene.size.x, pixel / scene.size.x));
    path.origin = vec3f(0.0);
    path.throughput = vec3f(1.0);
    path.bounces = 0u;
    aim_path(normalize(camera_ray(corner + vec2f(unit_float(spread.x), unit_float(spread.y)))));
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    path = paths[id.x];
    rng = path.rng;
    if HAS_VOLUMES && path.stage == STAGE_VOLUME {
        aim_through_volume();
    }
    for (var turn = 0u; turn < round.turns; turn++) {
        if path.stage == STAGE_IDLE || path.stage == STAGE_ARRIVED {
            if path.stage == STAGE_IDLE || !arrive() {
                if !next_sample() {
                    path.stage = STAGE_IDLE;
                    break;
                }
                start_path();
            }
            launch();
        }
        if HAS_MESHES && path.stage == STAGE_MESHES {
            cross_meshes();
        }
        if HAS_VOLUMES && path.stage == STAGE_VOLUME {
            cross_volume();
        }
    }
    path.rng = rng;
    paths[id.x] = path;
}
