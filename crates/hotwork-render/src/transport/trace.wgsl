// The path tracer of both modes. `transport/mod.rs` describes the method.
//
// Each thread takes one item after another, which is a run of paths through one place of the picture.
// It advances its ray by a few bounded steps, deals with whatever the ray met, and repeats. All that it
// knows is in `Path`, so a dispatch can end after any turn and the next goes on from there.
//
// A mode supplies REALTIME, `start_path`, `end_sample`, `finish_item`, `tracked_medium`,
// `known_transmittance`, `distant_light` and `most_reflections`.

struct Round {
    // Item `i` is slice `i / places` of place `i % places`.
    items: u32,
    slices: u32,
    // The round covers these sample numbers. A slice takes every `slices`-th one.
    first_sample: u32,
    end_sample: u32,
    // The origin of the space that the triangles are in.
    mesh_origin: vec3f,
    seed: u32,
    places: u32,
    turns: u32,
    // In `realtime`, whether paths start in the volumes or on the surfaces.
    layer: u32,
}

struct Counters {
    taken: atomic<u32>,
    finished: atomic<u32>,
}

@group(0) @binding(0) var<uniform> round: Round;
@group(0) @binding(1) var<storage, read_write> counters: Counters;
@group(0) @binding(2) var<storage, read_write> paths: array<Path>;
@group(0) @binding(3) var<storage, read_write> sums: array<vec4f>;

// Whether a path may outlast a dispatch.
override RESUMES = true;
override TRACES_MESHES = true;

// Weaker paths play Russian roulette, and the survivors get this weight.
const LEAST_THROUGHPUT = 0.25;
// The optical depth of a voxel at the volume's peak.
const ONE_MAJORANT_BELOW = 0.2;
// 20 degrees.
const WIDE_TURN_COSINE = 0.94;
// Samples with nothing to trace that a thread may pass over in one turn.
const MOST_BLANKS = 16u;

fn aim_path(direction: vec3f) {
    path.direction = direction;
    path.reach = FAR;
    path.is_shadow = 0u;
}

// Aims at a light first if it has anything to give, and otherwise straight onward.
// `scattered` and `pdf` are for the light's direction; `weight` is for the onward one.
fn leave_vertex(light: LightSample, scattered: vec3f, pdf: f32, weight: vec3f, most_survival: f32) {
    path.light = path.throughput * path.chances * scattered * light.value * select(1.0, balance(light.pdf, pdf), light.pdf > 0.0);
    path.light_total = light.total;
    path.throughput *= weight;
    path.bounces++;
    path.blurred |= u32(dot(path.direction, path.onward) < WIDE_TURN_COSINE);
    let survival = min(most(path.throughput * path.chances) / LEAST_THROUGHPUT, most_survival);
    if survival < 1.0 {
        path.throughput = select(vec3f(0.0), path.throughput / max(survival, 1e-30), random() < survival);
    }
    aim_path(path.onward);
    if most(path.light) > 0.0 {
        if REALTIME && !(HAS_FIRE && light.pdf > 0.0) {
            path.gathered += path.light * known_transmittance(light);
        } else {
            path.direction = light.direction;
            if scene.softness > 0.0 && light.pdf == 0.0 {
                let across = polar_direction(0.0, random()).xy * (scene.softness * sqrt(random()));
                path.direction = normalize(frame_around(light.direction) * vec3f(across, 1.0));
            }
            path.reach = light.distance;
            path.is_shadow = 1u;
            path.transmittance = vec3f(1.0);
        }
    }
}

// What a path has met, as far as scattering goes.
struct Vertex {
    medium: Medium,
    material: Material,
    // Zero in a medium.
    face: vec3f,
    normal: vec3f,
}

fn meet_medium() -> Vertex {
    let number = path.met - MET_MEDIUM;
    let medium = tracked_medium(number, path.bounces);
    let position = path.origin + path.direction * path.reach;
    if HAS_FIRE && number != FOG && !(REALTIME && path.bounces == 0u) && scene.volumes[slot(number)].black_body > 0.0 {
        gather_fire(number, path.reach, matter_at(number, position, path.moment), 1.0 / max(medium.tint, vec3f(1e-30)));
    }
    path.origin = position;
    path.scatterings++;
    return Vertex(medium, Material(), vec3f(0.0), vec3f(0.0));
}

fn meet_ground() -> Vertex {
    path.origin += path.direction * path.reach;
    let up = normalize(from_centre(path.origin));
    return Vertex(Medium(), Material(scene.sky.ground_color, vec3f(0.0), 0.0, 1.0), up, up);
}

fn meet_mesh() -> Vertex {
    let weights = hit_triangle(path.met, path.origin - round.mesh_origin, path.direction).yz;
    let point = triangle_point(path.met, weights);
    let surface = surfaces[triangles[path.met].surface];
    var share = 1.0;
    if REALTIME {
        share = f32(surface.light == NONE && path.bounces > 0u);
    } else if surface.light != NONE && path.bounces > 0u {
        let chance = light_chance(surface.light, path.origin, path.light_total);
        share = balance(path.onward_pdf, glow_pdf(chance, path.met, point, point.position - path.origin));
    }
    gather(glow_at(path.met, point) * share);

    let face = faceForward(point.face_normal, path.direction, point.face_normal);
    var look = Look(surface.color, surface.roughness, surface.metallic, surface.emission, 1.0, point.smooth_normal);
    if HAS_LOOKS && surface.look != NONE {
        look = look_at(triangles[path.met].surface, spot_on(path.met, weights, path.direction));
        look.normal = bumped_towards(look.normal, point.smooth_normal, face);
    }
    // No light is aimed at emission, so a hit counts in full.
    if !REALTIME || path.bounces > 0u {
        gather(look.emission);
    }
    let slack = select(0.0, 1e-6 * length(round.mesh_origin), REALTIME);
    path.origin = point.position + round.mesh_origin + face * (point.clearance + slack);
    return Vertex(Medium(), material_from(look.color, look.roughness, look.metallic, surface.specular), face, shading_normal(look.normal, face, -path.direction));
}

// For a sky that is looked up and not traced: what the air lets through, if the ray has met the ground.
fn air_before_ground() -> vec3f {
    if path.met != MET_GROUND {
        return vec3f(1.0);
    }
    return transmittance_to_ground(altitude_at(path.origin), dot(normalize(from_centre(path.origin)), path.direction), path.reach);
}

fn meet_sky(light: vec3f) {
    gather(light);
    path.throughput *= air_before_ground();
}

// Air scatters only the sun, which needs no search among the lights.
fn scatter_in_air() {
    path.origin += path.direction * path.reach;
    let air = air_at(altitude_at(path.origin));
    let rayleigh = average(air.rayleigh) / (average(air.rayleigh) + air.aerosol);
    var cosine = sample_rayleigh();
    if random() >= rayleigh {
        cosine = sample_henyey_greenstein(AEROSOL_ANISOTROPY);
    }
    path.onward = turned(path.direction, cosine);
    let pdf = mix(henyey_greenstein(AEROSOL_ANISOTROPY, cosine), rayleigh_phase(cosine), rayleigh);
    // Nothing that a path can hit was aimed at, so a hit counts in full.
    path.onward_pdf = FAR;
    let sun = LightSample(scene.sky.to_sun, FAR, scene.sky.illuminance * sunlight_at(path.origin), 0.0, 0u, FAR);
    let scattered = air_scattering(air, dot(path.direction, sun.direction)) / air.extinction;
    leave_vertex(sun, scattered, 0.0, air_scattering(air, cosine) / (air.extinction * pdf), 1.0);
}

fn scatter(in_medium: bool) {
    // In `realtime` a lamp is softened a little, by the length of the ray that came near it.
    let blur = select(0.0, LAMP_BLUR * path.reach, REALTIME);
    var vertex: Vertex;
    if in_medium {
        vertex = meet_medium();
    } else if TRACES_MESHES && (!HAS_SKY || path.met != MET_GROUND) {
        vertex = meet_mesh();
    } else if HAS_SKY {
        vertex = meet_ground();
    }
    let reflections = select(path.bounces - path.scatterings + 1u, 0u, in_medium);
    if path.scatterings > scene.most_scatterings || reflections > most_reflections() {
        path.throughput = vec3f(0.0);
        return;
    }
    // The march and the shading pass have done the other lights.
    let light = sample_light(path.origin, REALTIME && path.bounces == 0u, blur);
    var scattered = vec3f(0.0);
    var pdf = 0.0;
    var weight = vec3f(0.0);
    var most_survival = 1.0;
    if in_medium {
        pdf = phase(vertex.medium, dot(path.direction, light.direction));
        scattered = vertex.medium.albedo * pdf;
        if path.blurred != 0u && light.pdf == 0.0 {
            scattered = vertex.medium.albedo * blunted(vertex.medium, dot(path.direction, light.direction), pdf);
        }
        let cosine = sample_phase(vertex.medium);
        path.onward = turned(path.direction, cosine);
        path.onward_pdf = phase(vertex.medium, cosine);
        weight = vertex.medium.albedo;
        // With an albedo of 1, nothing else ends a path that has strayed deep into a vast cloud.
        most_survival = select(1.0, 0.9999, path.bounces > select(1000000u, 2000u, HAS_FOG && path.met == MET_MEDIUM + FOG));
    } else if TRACES_MESHES || HAS_SKY {
        let to_viewer = -path.direction;
        if dot(vertex.face, light.direction) > 0.0 {
            scattered = reflectance(vertex.material, vertex.normal, to_viewer, light.direction);
            pdf = reflection_pdf(vertex.material, vertex.normal, to_viewer, light.direction);
        }
        path.onward = sample_reflection(vertex.material, vertex.normal, to_viewer);
        path.onward_pdf = reflection_pdf(vertex.material, vertex.normal, to_viewer, path.onward);
        if path.onward_pdf > 0.0 {
            weight = reflectance(vertex.material, vertex.normal, to_viewer, path.onward) / path.onward_pdf;
        }
        // A smooth normal can send a ray into its own triangle. Mirror it out, and lose no light.
        path.onward -= vertex.face * (2.0 * min(dot(vertex.face, path.onward), 0.0));
        most_survival = select(1.0, 0.98, path.bounces > 256u);
        // A path that has not left by its last reflection is shut in, where the rest would be a geometric series.
        if REALTIME && reflections == most_reflections() {
            path.throughput /= 1.0 - 0.9 * min(vertex.material.diffuse, vec3f(1.0));
        }
    }
    shading_face = vertex.face;
    leave_vertex(light, scattered, pdf, weight, most_survival);
}

// The surface's normal at the vertex that is being left, or zero.
var<private> shading_face: vec3f;

// Deals with what the ray met. Returns whether the path goes on.
fn arrive() -> bool {
    let in_medium = (HAS_VOLUMES || HAS_FOG) && path.met - MET_MEDIUM <= FOG;
    if path.is_shadow != 0u {
        path.gathered += path.light * path.transmittance;
        aim_path(path.onward);
    } else if HAS_SKY && !REALTIME && path.met == MET_AIR {
        scatter_in_air();
    } else {
        let ends = path.met == NONE || (REALTIME && path.bounces >= MOST_BOUNCES);
        if ends || (HAS_SKY && (REALTIME || HAS_CLOUDS) && path.met == MET_GROUND) {
            distant_light();
        }
        if ends {
            return false;
        }
        scatter(in_medium);
    }
    return path.is_shadow != 0u || most(path.throughput) > 0.0;
}

// Moves on to the item's next sample, or to the next item. Returns whether there is one.
fn next_sample(may_take: bool) -> bool {
    if path.stage != STAGE_IDLE {
        let value = path.gathered * path.weight;
        path.sum += vec4f(value, luminance(value) * luminance(value));
        path.sample += round.slices;
        if path.sample < end_sample() {
            return true;
        }
        finish_item();
        if RESUMES {
            atomicAdd(&counters.finished, 1u);
        }
    }
    if !may_take {
        return false;
    }
    path.item = atomicAdd(&counters.taken, 1u);
    path.sample = round.first_sample + path.item / round.places;
    path.sum = vec4f(0.0);
    return path.item < round.items;
}

// The random numbers follow from place, sample and seed alone, whichever thread draws them.
// Returns whether there is anything to trace.
fn begin_path() -> bool {
    let place = path.item % round.places;
    let stream = scramble(place * 2891336453u + round.seed);
    rng = vec2u(scramble(path.sample * 2654435761u + stream), stream | 1u);
    path.stage = STAGE_ARRIVED;
    path.origin = vec3f(0.0);
    path.throughput = vec3f(1.0);
    path.gathered = vec3f(0.0);
    path.chances = vec3f(1.0);
    path.weight = vec3f(1.0);
    path.hero = ((stream >> 8u) + path.sample) % 3u;
    path.moment = select(0.0, random() - 0.5, WARPED);
    path.bounces = 0u;
    path.blurred = 0u;
    path.scatterings = 0u;
    path.met = NONE;
    // Roberts' R2 sequence spreads the samples over the place, from a random start.
    let spread = vec2u(scramble(stream + 1u), scramble(stream + 2u)) + path.sample * vec2u(3242174889u, 2447445414u);
    return start_path(place, vec2f(unit_float(spread.x), unit_float(spread.y)));
}

fn launch() {
    path.met = NONE;
    path.stage = STAGE_MESHES;
    path.cursor = select(NONE, 0u, TRACES_MESHES);
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if RESUMES {
        path = paths[id.x];
        rng = path.rng;
        if HAS_VOLUMES && path.stage == STAGE_VOLUME {
            aim_through_volume();
        }
    }
    for (var turn = 0u; turn < round.turns; turn++) {
        if path.stage == STAGE_IDLE || path.stage == STAGE_ARRIVED {
            var goes_on = path.stage == STAGE_ARRIVED && arrive();
            if goes_on {
                launch();
            }
            for (var blank = 0u; blank < select(1u, MOST_BLANKS, REALTIME) && !goes_on; blank++) {
                // A thread that cannot resume leaves new items to others while it still has turns for its own.
                if !next_sample(RESUMES || 4u * turn < round.turns) {
                    path.stage = STAGE_IDLE;
                    break;
                }
                goes_on = begin_path();
                // A path that starts at a vertex has arrived already.
                if goes_on && path.met == NONE {
                    launch();
                }
            }
            if path.stage == STAGE_IDLE {
                break;
            }
        }
        if path.stage == STAGE_MESHES {
            if TRACES_MESHES {
                cross_meshes();
            }
            if path.stage == STAGE_MESHES && path.cursor == NONE {
                leave_meshes();
            }
        }
        if HAS_SKY && !REALTIME && path.stage == STAGE_AIR {
            cross_air();
        }
        if HAS_VOLUMES && path.stage == STAGE_VOLUME {
            cross_volume();
        }
    }
    if RESUMES {
        path.rng = rng;
        paths[id.x] = path;
    }
}
