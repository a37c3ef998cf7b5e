// Where a point was in the picture before.

struct History {
    // The most pictures that a probe's past may count for. Zero if there is no past.
    most_pictures: f32,
    // The share of the new picture in the blend.
    blend: f32,
    // Whether anything has changed, so that the past must be checked against the present.
    changed: u32,
    interval: f32,
    // The focus of the picture before, over this one's.
    focus_ratio: f32,
}

@group(0) @binding(43) var<uniform> history: History;
// From the present world to a pixel of the picture before, times the distance ahead, and that distance.
// The first is for what stands still. Those of the volumes and the fog follow, and then the surfaces'.
@group(0) @binding(44) var<storage, read> motions: array<mat4x4f>;
// A surface that is not rigid has a zero at the end of its matrix, and its motion in the G-buffer.
@group(0) @binding(65) var shifts: texture_multisampled_2d<f32>;
override HAS_DEFORMED = true;

// The place in the picture, and the ratio of its old distance to its new.
fn earlier(place: vec2f, distance: f32, layer: u32) -> vec3f {
    let pixel = vec2u(place);
    let ahead = camera_ray(place);
    var position = vec4f(normalize(ahead) * distance, 1.0);
    var motion = 0u;
    if distance >= FAR {
        position = vec4f(ahead, 0.0);
    } else if layer == SURFACE_LAYER {
        let surface = textureLoad(shapes, pixel, 0).z;
        motion = select(0u, FOG + 2u + u32(surface), surface >= 0.0);
        if HAS_DEFORMED && motions[motion][3].w == 0.0 {
            for (var sample = 0u; sample < 4u; sample++) {
                if HAS_COMPUTED {
                    let own = computed_sample(pixel, sample);
                    if own.y >> 16u == u32(surface) && own.w >> 16u == realtime.stamp {
                        return vec3f(place + unpack2x16float(own.z), unpack2x16float(own.w).x);
                    }
                }
                let shift = textureLoad(shifts, pixel, sample).xyz;
                if textureLoad(depths, pixel, sample) > 0.0 && textureLoad(gbuffer, pixel, sample).w == u32(surface) && shift.z > 0.0 {
                    return vec3f(place + shift.xy, shift.z);
                }
            }
        }
    } else {
        let medium = textureLoad(starts, pixel, 0).x & 63u;
        motion = 1u + medium;
        if WARPED && medium < FOG && scene.volumes[slot(medium)].velocity_upper.x > 0.0 {
            position -= vec4f(velocity_at(medium, position.xyz) * history.interval, 0.0);
        }
    }
    let seen = motions[motion] * position;
    if seen.z <= 0.0 {
        return vec3f(-1e9);
    }
    let before = seen.xy / seen.z;
    return vec3f(before, seen.z * length(camera_ray(before)) / length(position.xyz));
}
