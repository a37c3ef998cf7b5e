// The path tracer with the shortcuts of `realtime`. `bounce.rs` describes them.

const REALTIME = true;
const LAMP_BLUR = 0.2;
// By then a path's medium is so thin that it has all but left.
const MOST_BOUNCES = 512u;
// Of a careful picture's paths, the share that goes to all probes alike.
const EVEN_SHARE = 0.4;

// A path that has nothing to trace is left as one that has ended.
fn start_path(place: u32, within: vec2f) -> bool {
    let corner = vec2u(place % realtime.probes.x, place / realtime.probes.x) * realtime.probe_side;
    let pixel = corner + vec2u(within * vec2f(min(vec2u(realtime.probe_side), scene.size - corner)));
    var guide = textureLoad(surface_guides, pixel, 0).rgb;
    // Without meshes the guide is of one ray, which at the horizon may be the only one to meet the ground.
    var at = vec2f(pixel) + select(0.5 + 2.0 * realtime.jitter, vec2f(random(), random()), HAS_MESHES);
    var start = 1u;
    if round.layer == VOLUME_LAYER {
        guide = textureLoad(volume_guides, pixel, 0).rgb;
        at = vec2f(pixel) + 0.5 + 2.0 * realtime.jitter;
        start = textureLoad(starts, pixel, 0)[path.sample % 4u];
    }
    aim_path(normalize(camera_ray(at)));
    if path.sample >= end_sample() || start == 0u || most(guide) <= 0.0 {
        path.weight = vec3f(0.0);
        return false;
    }
    sums[2u * path.item + 1u] += vec4f(guide / probe_paths(), 1.0);
    if round.layer == VOLUME_LAYER {
        path.weight = textureLoad(stopped_shares, pixel, 0).rgb;
        path.reach = bitcast<f32>((start & ~63u) | 32u);
        path.met = MET_MEDIUM + (start & 63u);
    }
    return true;
}

// A probe's noise grows with its light, so a careful picture gives the bright ones more.
fn probe_paths() -> f32 {
    var paths = budget[round.layer];
    if CAREFUL {
        let place = path.item % round.places;
        let pixel = min(vec2u(place % realtime.probes.x, place / realtime.probes.x) * realtime.probe_side + realtime.probe_side / 2u, scene.size - 1u);
        let guide = select(textureLoad(surface_guides, pixel, 0), textureLoad(volume_guides, pixel, 0), round.layer == VOLUME_LAYER);
        paths *= min(EVEN_SHARE + (1.0 - EVEN_SHARE) * luminance(guide.rgb) / max(budget[round.layer + 2u], 1e-30), 8.0);
    }
    return clamp(floor(paths + 0.4), 1.0, f32(round.end_sample - round.first_sample));
}

fn end_sample() -> u32 {
    return round.first_sample + u32(probe_paths());
}

// A frame takes as long as its longest path.
fn most_reflections() -> u32 {
    return select(4u, NONE, CAREFUL);
}

fn finish_item() {
    if any(path.sum != vec4f(0.0)) {
        sums[2u * path.item] += path.sum / probe_paths();
    }
}

fn tracked_medium(number: u32, bounces: u32) -> Medium {
    return simplified(medium_of(number), bounces);
}

fn known_transmittance(light: LightSample) -> vec3f {
    let depths = depths_to_light(light.light, path.origin, Incident(light.direction, light.distance, vec3f(0.0)), path.bounces, realtime.shadow_samples);
    return exp(-depths.tracked) * unshadowed_off_face(light.light, path.origin, shading_face, light.direction);
}

// The march and the shading pass have done what the camera sees by itself.
fn distant_light() {
    if path.bounces == 0u {
        return;
    }
    if !HAS_SKY {
        let radiance = environment(path.direction);
        gather(radiance * select(1.0, min(scene.map_ceiling / max(luminance(radiance), 1e-30), 1.0), HAS_MAP));
        return;
    }
    let altitude = altitude_at(path.origin);
    let span = scene.sky.cloud_altitude - scene.sky.altitude;
    let height = saturate((altitude - scene.sky.altitude) / select(span, 1.0, span == 0.0));
    meet_sky(sky_around(path.direction, height, path.met == MET_GROUND, air_before_ground()));
}
