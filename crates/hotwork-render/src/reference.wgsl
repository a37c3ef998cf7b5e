// The path tracer with no shortcut: paths start at the camera, and every shadow ray is traced.

const REALTIME = false;
const LAMP_BLUR = 0.0;
const MOST_BOUNCES = NONE;

fn start_path(place: u32, within: vec2f) -> bool {
    aim_path(normalize(camera_ray(vec2f(vec2u(place % scene.size.x, place / scene.size.x)) + within)));
    return true;
}

fn end_sample() -> u32 {
    return round.end_sample;
}

fn most_reflections() -> u32 {
    return NONE;
}

fn finish_item() {
    sums[path.item] += path.sum;
}

fn tracked_medium(number: u32, bounces: u32) -> Medium {
    return medium_of(number);
}

// Never called.
fn known_transmittance(light: LightSample) -> vec3f {
    return vec3f(0.0);
}

// Procedural clouds cannot be traced, and so neither can the air around them.
fn clouded_sky() {
    let direction = path.direction;
    var light = sky_around(direction, 0.0, path.met == MET_GROUND, air_before_ground());
    if path.bounces == 0u {
        if path.met != MET_GROUND {
            light = sky_light(direction, 0.0) + stars(direction) + sun_disc(direction, 1e-5) * exp(-air_depth_to_space(scene.sky.altitude, direction.z));
        }
        let across = vec2f(dot(direction, scene.right) / dot(scene.right, scene.right), -dot(direction, scene.up) / dot(scene.up, scene.up)) / dot(direction, scene.forward);
        let clouds = clouds_in_view((0.5 + 0.5 * across) * vec2f(scene.size));
        meet_sky(behind_clouds(light, clouds));
        path.throughput *= clouds.a;
        return;
    }
    meet_sky(light);
}

fn distant_light() {
    if path.bounces == 0u && scene.transparent != 0u {
        return;
    }
    if HAS_SKY && HAS_CLOUDS {
        clouded_sky();
        return;
    }
    if HAS_SKY {
        // After a bounce the sun has been aimed at.
        gather(night_glow(max(path.direction.z, 1e-6)) + select(vec3f(0.0), sun_disc(path.direction, 1e-5) + stars(path.direction), path.bounces == 0u));
        return;
    }
    var share = 1.0;
    if HAS_MAP && path.bounces > 0u {
        // The map is the first light.
        share = balance(path.onward_pdf, light_chance(0u, path.origin, path.light_total) * map_pdf(path.direction));
    }
    gather(environment(path.direction) * share);
}
