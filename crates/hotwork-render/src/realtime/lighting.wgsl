// Looks up the shadow maps and the light cache.

@group(0) @binding(21) var shadow_atlas: texture_depth_2d;
@group(0) @binding(22) var shadow_sampler: sampler_comparison;
@group(0) @binding(23) var light_cache: texture_3d<f32>;

// A directional light has a fine view of what the camera looks at, and perhaps a wider one.
// Any other has the six faces of a cube, in the order +X, -X, +Y, -Y, +Z, -Z.
fn shadow_view_for(light: u32, position: vec3f) -> ShadowView {
    let views = realtime.shadows[light];
    var view = views.x;
    if scene.lights[light].kind != LIGHT_DIRECTIONAL {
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
    if realtime.shadows[light].y == 0u {
        return 1.0;
    }
    let place = shadow_place(shadow_view_for(light, position), position);
    return textureSampleCompareLevel(shadow_atlas, shadow_sampler, place.xy, place.z);
}

// The same on a surface, which is lifted clear of its own depth and filtered over 3 x 3 texels.
fn unshadowed_on_surface(light: u32, position: vec3f, normal: vec3f, to_light: vec3f) -> f32 {
    if realtime.shadows[light].y == 0u {
        return 1.0;
    }
    let view = shadow_view_for(light, position);
    let texel = view.texel * (view.clip_from_world * vec4f(position, 1.0)).w;
    let place = shadow_place(view, position + (normal * 2.0 + to_light) * texel);
    let half = 0.5 / vec2f(textureDimensions(shadow_atlas));
    let other = vec2f(half.x, -half.y);
    return 0.25 * (
        textureSampleCompareLevel(shadow_atlas, shadow_sampler, place.xy + half, place.z)
        + textureSampleCompareLevel(shadow_atlas, shadow_sampler, place.xy - half, place.z)
        + textureSampleCompareLevel(shadow_atlas, shadow_sampler, place.xy + other, place.z)
        + textureSampleCompareLevel(shadow_atlas, shadow_sampler, place.xy - other, place.z)
    );
}

fn cache_place(number: u32) -> CachePlace {
    return realtime.cache_places[select(number, 0u, ONE_VOLUME)];
}

fn cached(number: u32, slab: u32, index: vec3f) -> vec4f {
    let place = cache_place(number);
    let cell = saturate((index - place.lower) / (place.upper - place.lower)) * vec3f(place.cells - 1u);
    let texel = vec3f(slab_corner(place.first_slab + slab)) + cell + 0.5;
    return textureSampleLevel(light_cache, trilinear, texel / vec3f(textureDimensions(light_cache)), 0.0);
}

// The share of a light that volumes let through to a surface. Each volume's cache counts all
// volumes between its box and the light, so the deepest is the whole.
fn transmittance_to_light(light: u32, position: vec3f, arriving: Incident) -> f32 {
    var depth = 0.0;
    for (var number = 0u; number < volume_count(); number++) {
        var body = volume_at(number);
        body.lower = cache_place(number).lower;
        body.upper = cache_place(number).upper;
        let ray = index_ray(body, position, arriving.direction, arriving.distance);
        if ray.enter < ray.exit {
            depth = max(depth, cached(number, 1u + light / 4u, ray.origin + ray.direction * ray.enter)[light % 4u]);
        }
    }
    return exp(-depth);
}
