// Marches each pixel's ray through the volumes. `march.rs` describes the method.

@group(0) @binding(0) var depths: texture_depth_multisampled_2d;
// The light that volumes send towards the camera.
@group(0) @binding(1) var scattered_out: texture_storage_2d<rgba32float, write>;
// What they let through from each of the pixel's four depth samples.
@group(0) @binding(2) var transmittance_out: texture_storage_2d<rgba32float, write>;

// Steps grow once a ray has taken this many, so that any volume is crossed before the limit.
const FINE_STEPS = 384.0;
const MOST_STEPS = 2048u;
// What lies behind this much smoke is not marched.
const OPAQUE = 0.002;

// Light that has scattered many times is estimated from how enclosed a point is (see `march.rs`).
// These two are fitted to the path tracer on seven clouds.
const DIFFUSE_SPREAD = 0.2;
const DIFFUSE_GAIN = 1.15;

// The radiance that a point of a volume sends towards the camera, per unit of optical depth.
fn source(number: u32, index: vec3f, position: vec3f, direction: vec3f) -> vec3f {
    let volume = volume_at(number);
    let openness = cached(number, 0u, index).x;
    // The sum of the series in which light scatters again with the chance albedo x (1 - openness).
    let repeats = 1.0 / (1.0 - volume.albedo * (1.0 - openness));
    var once = scene.environment * (openness * repeats);
    var diffuse = vec3f(0.0);
    // The rate at which absorption thins diffuse light, in the Eddington approximation.
    let absorption = sqrt(3.0 * (1.0 - volume.albedo) * (1.0 - volume.albedo * volume.anisotropy));

    var slab = NONE;
    var optical_depths = vec4f(0.0);
    for (var lights = cache_place(number).lights; lights != 0u; lights &= lights - 1u) {
        let light = firstTrailingBit(lights);
        if slab != light / 4u {
            slab = light / 4u;
            optical_depths = cached(number, 1u + slab, index);
        }
        let depth = optical_depths[light % 4u];
        let arriving = incident(scene.lights[light], position);
        let illuminance = arriving.illuminance * unshadowed_in_air(light, position);
        let cosine = dot(arriving.direction, direction);
        once += illuminance * (exp(-depth) * phase(volume.anisotropy, cosine));
        let reach = exp(-absorption * depth) / (1.0 + DIFFUSE_SPREAD * depth * (1.0 - volume.anisotropy));
        diffuse += illuminance * reach * phase(volume.anisotropy * volume.anisotropy, cosine);
    }
    return volume.albedo * (once + diffuse * DIFFUSE_GAIN * (repeats - 1.0));
}

// Where the step from `t` must end for the sake of one volume.
fn step_end(volume: Volume, ray: IndexRay, t: f32, growth: f32) -> f32 {
    if t < ray.enter {
        return ray.enter;
    }
    if t >= ray.exit {
        return FAR;
    }
    let cell = cell_ahead(volume, ray, t);
    let exit = cell_exit(cell, ray, t);
    if cell.majorant == 0.0 {
        return exit;
    }
    // Equal steps to the cell's face, and longer ones where it is thin or a pixel is wider than a voxel.
    let pixel = t * 2.0 * length(scene.up) / f32(scene.size.y);
    let stride = growth * clamp(max(0.1 / cell.majorant, pixel), ray.voxel, 3.0 * ray.voxel);
    return min(max(t + (exit - t) / ceil((exit - t) / stride), just_past(ray, t)), exit);
}

// Interleaved gradient noise (Jimenez 2014), advanced by the golden ratio each frame.
fn step_offset(pixel: vec2u) -> f32 {
    let gradient = fract(52.9829189 * fract(dot(vec2f(pixel), vec2f(0.06711056, 0.00583715))));
    return fract(gradient + unit_float(realtime.frame * 2654435769u));
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= scene.size) {
        return;
    }
    let ahead = camera_ray(vec2f(id.xy) + 0.5 + realtime.jitter);
    let direction = normalize(ahead);
    let ends = length(ahead) * vec4f(
        distance_ahead(textureLoad(depths, id.xy, 0)),
        distance_ahead(textureLoad(depths, id.xy, 1)),
        distance_ahead(textureLoad(depths, id.xy, 2)),
        distance_ahead(textureLoad(depths, id.xy, 3)),
    );
    let reach = max(most(ends.xyz), ends.w);

    var crossed = 0u;
    var t = FAR;
    var exit = 0.0;
    for (var number = 0u; number < volume_count(); number++) {
        let ray = index_ray(volume_at(number), vec3f(0.0), direction, reach);
        if ray.enter < ray.exit {
            crossed |= 1u << number;
            t = min(t, ray.enter);
            exit = max(exit, ray.exit);
        }
    }

    let offset = step_offset(id.xy);
    var scattered = vec3f(0.0);
    var transmittance = vec4f(1.0);
    for (var step = 0u; step < MOST_STEPS && t < exit; step++) {
        let growth = exp2(max(f32(step) / FINE_STEPS - 1.0, 0.0) * 4.0);
        var end = exit;
        for (var left = crossed; left != 0u; left &= left - 1u) {
            let volume = volume_at(firstTrailingBit(left));
            end = min(end, step_end(volume, index_ray(volume, vec3f(0.0), direction, reach), t, growth));
        }

        let at = mix(t, end, offset);
        var extinction = 0.0;
        var emitted = vec3f(0.0);
        for (var left = crossed; left != 0u; left &= left - 1u) {
            let number = firstTrailingBit(left);
            let volume = volume_at(number);
            let ray = index_ray(volume, vec3f(0.0), direction, reach);
            if t >= ray.enter && t < ray.exit {
                let index = ray.origin + ray.direction * at;
                let here = extinction_in(volume, cell_ahead(volume, ray, t), index);
                if here > 0.0 {
                    extinction += here;
                    emitted += here * source(number, index, direction * at, direction);
                }
            }
        }

        if extinction > 0.0 {
            let lost = transmittance * (1.0 - exp(-extinction * (clamp(ends, vec4f(t), vec4f(end)) - t)));
            scattered += emitted * (dot(lost, vec4f(0.25)) / extinction);
            transmittance -= lost;
            let marching = ends > vec4f(end);
            if any(marching) && all(!marching | (transmittance < vec4f(OPAQUE))) {
                // Take the rest to be like this step, unless the volume ends first. Hot steel is so
                // bright that it would show through the remainder.
                let rest = select(vec4f(0.0), transmittance, marching);
                scattered += emitted * (dot(rest, vec4f(0.25)) / extinction);
                transmittance -= rest;
                break;
            }
        }
        t = end;
    }
    textureStore(scattered_out, id.xy, vec4f(scattered, 0.0));
    textureStore(transmittance_out, id.xy, transmittance);
}
