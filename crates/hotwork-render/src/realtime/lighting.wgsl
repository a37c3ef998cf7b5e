// Looks up the shadow maps of meshes and of volumes.

// Not a depth texture, since no compute shader could write one.
@group(0) @binding(21) var shadow_atlas: texture_2d<f32>;
@group(0) @binding(23) var volume_shadows: texture_2d_array<f32>;

fn atlas_size() -> vec2f {
    return vec2f(textureDimensions(shadow_atlas));
}

fn atlas_depth(texel: vec2u) -> f32 {
    return textureLoad(shadow_atlas, texel, 0).x;
}

// The share of the four texels about a place that have nothing nearer than it.
fn compared(place: vec3f) -> f32 {
    let at = clamp(place.xy * atlas_size() - 0.5, vec2f(0.0), atlas_size() - 1.001);
    let corner = vec2u(at);
    let depths = vec4f(atlas_depth(corner), atlas_depth(corner + vec2u(1u, 0u)), atlas_depth(corner + vec2u(0u, 1u)), atlas_depth(corner + 1u));
    let lit = step(depths, vec4f(place.z));
    let row = mix(lit.xy, lit.zw, fract(at.y));
    return mix(row.x, row.y, fract(at.x));
}

// A directional light has a fine view of what the camera looks at, and perhaps a wider one.
// Any other has the six faces of a cube, in the order +X, -X, +Y, -Y, +Z, -Z.
fn shadow_view_for(light: u32, position: vec3f) -> ShadowView {
    let views = realtime.shadows[light];
    var view = views.x;
    if scene.lights[light].kind >= LIGHT_POINT {
        let offset = position - scene.lights[light].position;
        let size = abs(offset);
        let axis = select(select(2u, 1u, size.y >= size.z), 0u, size.x >= max(size.y, size.z));
        view += 2u * axis + u32(offset[axis] < 0.0);
    } else if views.y > 1u {
        let clip = realtime.shadow_views[view].clip_from_world * vec4f(position, 1.0);
        view += u32(any(abs(clip.xy) > vec2f(0.98)));
    }
    return realtime.shadow_views[view];
}

// Texture coordinates and depth. Beside a view there is nothing to cast a shadow.
fn shadow_place(view: ShadowView, position: vec3f) -> vec3f {
    let clip = view.clip_from_world * vec4f(position, 1.0);
    let place = clip.xyz / clip.w;
    let inside = all(abs(place.xy) < vec2f(0.995));
    return vec3f(view.tile.xy + view.tile.zw * vec2f(place.x, -place.y), select(1.0, saturate(place.z), inside));
}

// The share of a light that meshes let through to a point in the air.
fn unshadowed_in_air(light: u32, position: vec3f) -> f32 {
    if !HAS_MESHES || realtime.shadows[light].y == 0u {
        return 1.0;
    }
    let place = shadow_place(shadow_view_for(light, position), position);
    return compared(place);
}

// The same on a face of a mesh, or in the air if `face` is zero.
fn unshadowed_off_face(light: u32, position: vec3f, face: vec3f, to_light: vec3f) -> f32 {
    if !HAS_MESHES || realtime.shadows[light].y == 0u {
        return 1.0;
    }
    let view = shadow_view_for(light, position);
    let texel = view.texel * (view.clip_from_world * vec4f(position, 1.0)).w;
    let place = shadow_place(view, position + (face * 2.0 + to_light * dot(face, face)) * texel);
    return compared(place);
}

// The same on a surface, which is lifted clear of its own depth and filtered over 3 x 3 texels.
fn unshadowed_on_surface(light: u32, position: vec3f, normal: vec3f, to_light: vec3f) -> f32 {
    if !HAS_MESHES || realtime.shadows[light].y == 0u {
        return 1.0;
    }
    let view = shadow_view_for(light, position);
    let texel = view.texel * (view.clip_from_world * vec4f(position, 1.0)).w;
    let place = shadow_place(view, position + (normal * 2.0 + to_light) * texel);
    let at = clamp(place.xy * atlas_size(), vec2f(1.0), atlas_size() - 1.001);
    let across = 0.5 * vec3f(1.0 - fract(at.x), 1.0, fract(at.x));
    let down = 0.5 * vec3f(1.0 - fract(at.y), 1.0, fract(at.y));
    let middle = vec2u(at);
    return dot(down, across * mat3x3f(lit_row(middle - vec2u(0u, 1u), place.z), lit_row(middle, place.z), lit_row(middle + vec2u(0u, 1u), place.z)));
}

fn lit_row(middle: vec2u, depth: f32) -> vec3f {
    return step(vec3f(atlas_depth(middle - vec2u(1u, 0u)), atlas_depth(middle), atlas_depth(middle + vec2u(1u, 0u))), vec3f(depth));
}

// A medium that is cheaper to trace, for light that is this many bounces from the camera.
//
// Scattering into the tip of a forward peak is taken as no scattering at all (Joseph et al. 1976), and
// the more so the more the direction is blurred already. Later still the medium is thinned in a way
// that keeps the rate at which diffuse light is absorbed, which bounds the length of paths.
fn simplified(medium: Medium, bounces: u32) -> Medium {
    if bounces == 0u || scene.most_scatterings != NONE {
        return medium;
    }
    var simple = medium;
    var scattering = medium.albedo;
    var absorption = 1.0 - medium.albedo;
    if HAS_TABLES && medium.table < RAYLEIGH && bounces <= select(TABLE_BOUNCES.x, TABLE_BOUNCES.y, CAREFUL) {
        simple.cut = medium.peak;
        scattering *= 1.0 - medium.peak;
    } else {
        var plan = BRISK_PLAN;
        if CAREFUL {
            plan = CAREFUL_PLAN;
        }
        let cap = max(plan.x - plan.y * f32(bounces - 1u), plan.z);
        let thinning = min(plan.w / f32(bounces), 1.0);
        let kept = min((1.0 - medium.lobes.xy) / (1.0 - cap), vec2f(1.0)) * vec2f(medium.lobes.z, 1.0 - medium.lobes.z);
        simple.table = NONE;
        simple.lobes = vec3f(min(medium.lobes.xy, vec2f(cap)), kept.x / (kept.x + kept.y));
        scattering *= (kept.x + kept.y) * thinning;
        absorption /= thinning;
    }
    simple.tint *= scattering + absorption;
    simple.albedo = scattering / (scattering + absorption);
    return simple;
}

// A picture of several frames can afford longer paths.
override CAREFUL = false;
// The most that a lobe's mean cosine may be after one bounce, its fall with each more, and its least.
// Then the bounce after which the medium is thinned.
const BRISK_PLAN = vec4f(0.9, 0.02, 0.4, 24.0);
const CAREFUL_PLAN = vec4f(0.95, 0.015, 0.3, 80.0);
// Until then a table keeps its shape, and loses only its diffraction peak: brisk, and careful.
const TABLE_BOUNCES = vec2u(4u, 8u);

// The optical depth of one volume between a point and a light.
fn volume_depth(number: u32, light: u32, position: vec3f, arriving: Incident, samples: u32) -> f32 {
    let map = volume_maps[slot(number) * scene.light_count + light];
    if map.tile.z == 0.0 {
        return 0.0;
    }
    // The map is too coarse for the skin of a dense volume, so that is looked up.
    var depth = 0.0;
    var start = position;
    if SHADOW_SAMPLES_TAKEN && map.tile.w > 0.0 {
        let step = min(map.tile.w, arriving.distance / f32(samples + 1u));
        for (var sample = 0u; sample < samples; sample++) {
            depth += step * matter_at(number, start + arriving.direction * (0.5 * step), 0.0).extinction;
            start += arriving.direction * step;
        }
    }
    let place = saturate(place_in_map(map, scene.lights[light], start));
    let slice = place.z * f32(3u * realtime.map_layers);
    let layer = min(u32(slice / 3.0), realtime.map_layers - 1u);
    let texel = (map.tile.xy + 0.5 + place.xy * (map.tile.z - 1.0)) / vec2f(textureDimensions(volume_shadows));
    let depths = textureSampleLevel(volume_shadows, trilinear, texel, layer, 0.0);
    return depth + dot(depths, saturate(1.0 - abs(slice - f32(3u * layer) - vec4f(0.0, 1.0, 2.0, 3.0))));
}

override SHADOW_SAMPLES_TAKEN = true;

struct Depths {
    // In the media as they are tracked after so many bounces.
    tracked: vec3f,
    // In transport mean free paths, and the part of that which absorbs.
    diffuse: f32,
    absorbing: f32,
}

fn deepened(depths: Depths, medium: Medium, depth: f32, bounces: u32) -> Depths {
    return Depths(
        depths.tracked + depth * simplified(medium, bounces).tint,
        depths.diffuse + depth * medium.diffuse,
        depths.absorbing + depth * medium.absorbing,
    );
}

// The optical depth of all the volumes and the fog between a point and a light.
fn depths_to_light(light: u32, position: vec3f, arriving: Incident, bounces: u32, samples: u32) -> Depths {
    var depths = Depths();
    for (var number = 0u; number < volume_count(); number++) {
        depths = deepened(depths, scene.media[slot(number)], volume_depth(number, light, position, arriving, samples), bounces);
    }
    if HAS_FOG {
        depths = deepened(depths, scene.media[FOG], fog_depth(position, arriving.direction, arriving.distance), bounces);
    }
    return depths;
}

// About the share of a light that diffuses so deep, by the two-stream approximation.
fn diffused(depths: Depths) -> f32 {
    return exp(-0.7 * sqrt(3.0 * depths.absorbing * depths.diffuse)) / (1.0 + 0.3 * depths.diffuse);
}
