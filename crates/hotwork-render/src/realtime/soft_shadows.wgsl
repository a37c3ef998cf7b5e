// Shadows that widen with the gap between what casts them and where they fall (after Fernando 2005).

override SOFT_SHADOWS = false;

const BLOCKER_TAPS = 24u;
const PENUMBRA_TAPS = 16u;

var<private> shadow_noise: vec2f;

// How far along the light the nearest thing lies ahead of a point, or zero.
fn gap_to_blocker(light: u32, position: vec3f) -> f32 {
    let view = shadow_view_for(light, position);
    let place = shadow_place(view, position);
    let depth = atlas_depth(vec2u(place.xy * atlas_size()));
    if depth <= place.z {
        return 0.0;
    }
    if scene.lights[light].kind >= LIGHT_POINT {
        return scene.near / place.z - scene.near / depth;
    }
    return (depth - place.z) / length(transpose(view.clip_from_world)[2].xyz);
}

// A point of a spiral over the unit disc.
fn spiral(tap: u32, taps: u32) -> vec2f {
    return polar_direction(0.0, fract(f32(tap) * 0.381966 + shadow_noise.x)).xy * sqrt((f32(tap) + shadow_noise.y) / f32(taps));
}

fn softly_unshadowed(light: u32, position: vec3f, normal: vec3f, to_light: vec3f) -> f32 {
    if !SOFT_SHADOWS || !HAS_MESHES || realtime.shadows[light].y == 0u {
        return unshadowed_on_surface(light, position, normal, to_light);
    }
    // Steps across the light, slid along it into the surface's own plane.
    let axes = frame_around(to_light);
    let slide = to_light / max(dot(normal, to_light), 0.1);
    let steps = mat2x3f(axes[0] - slide * dot(normal, axes[0]), axes[1] - slide * dot(normal, axes[1]));
    let view = shadow_view_for(light, position);
    let texel = view.texel * (view.clip_from_world * vec4f(position, 1.0)).w;
    let lifted = position + (normal * 2.0 + to_light) * texel;
    let widest = 1.5 * scene.focus * scene.softness;
    var gaps = vec2f(0.0);
    for (var tap = 0u; tap < BLOCKER_TAPS; tap++) {
        // Crowded at the middle, where a thin shadow is.
        let offset = spiral(tap, BLOCKER_TAPS) * (widest * f32(tap) / f32(BLOCKER_TAPS - 1u));
        let gap = gap_to_blocker(light, lifted + steps * offset);
        gaps += vec2f(gap, 1.0) * f32(gap > 0.0 && gap * scene.softness > 0.5 * length(offset));
    }
    let radius = max(scene.softness * gaps.x / max(gaps.y, 1.0), texel);
    var share = 0.0;
    for (var tap = 0u; tap < PENUMBRA_TAPS; tap++) {
        share += unshadowed_in_air(light, lifted + steps * spiral(tap, PENUMBRA_TAPS) * radius);
    }
    return share / f32(PENUMBRA_TAPS);
}
