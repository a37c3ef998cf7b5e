// Lights what lies behind the media: the G-buffer, the ground and the background.
//
// Depth samples that see the same piece of surface are lit once, so only edges cost more.

@group(0) @binding(64) var looks: texture_multisampled_2d<u32>;
@group(0) @binding(42) var occlusion: texture_2d<f32>;
@group(0) @binding(0) var near_out: texture_storage_2d<rgba32float, write>;
@group(0) @binding(1) var far_out: texture_storage_2d<rgba32float, write>;
@group(0) @binding(2) var guides_out: texture_storage_2d<rgba32float, write>;
@group(0) @binding(3) var shapes_out: texture_storage_2d<rgba32float, write>;

// The guide takes this share of each light to come back from other things, shadowed or not.
const BOUNCED = 0.03;

// A tent over 3 x 3 half-size pixels, of which those at another depth count for little.
fn open_share(pixel: vec2u, depth: f32) -> f32 {
    let last = vec2i((scene.size - 1u) / 2u);
    var sum = vec2f(0.0);
    for (var y = -1; y <= 1; y++) {
        for (var x = -1; x <= 1; x++) {
            let other = textureLoad(occlusion, clamp(vec2i(pixel / 2u) + vec2i(x, y), vec2i(0), last), 0).xy;
            let gap = (other.y - depth) / depth * 40.0;
            sum += vec2f(other.x, 1.0) * (f32((2 - abs(x)) * (2 - abs(y))) / (1.0 + gap * gap * gap * gap));
        }
    }
    return (sum.x + 1e-12) / (sum.y + 1e-12);
}

struct Lit {
    direct: vec3f,
    guide: vec3f,
    distance: f32,
}

fn light_surface(position: vec3f, normal: vec3f, material: Material, own_light: u32, open: f32) -> Lit {
    let to_viewer = normalize(-position);
    let coat = coat_albedo(material, dot(normal, to_viewer));
    let albedo = coat + material.diffuse * (1.0 - coat);
    // What hides the environment is taken to be like this surface, and to pass light on.
    let enclosed = albedo * open / (1.0 - 0.9 * albedo * (1.0 - open));
    var lit = Lit(vec3f(0.0), scene.ambient * max(1.0 + dot(scene.ambient_slope, normal), 0.1) * enclosed, length(position));
    if HAS_MAP || HAS_SKY {
        // A smooth coat mirrors the surroundings, which traced paths alone would blur.
        let mirrored = reflect(-to_viewer, normal);
        let sharpness = 0.9 * saturate(1.0 - 12.0 * material.alpha);
        if sharpness > 0.0 {
            var seen = environment(mirrored);
            seen *= min(scene.map_ceiling / max(luminance(seen), 1e-30), 1.0);
            if HAS_SKY {
                seen = select(scene.ambient, sky_light(mirrored, 0.0), mirrored.z > 0.0);
            }
            lit.guide = lit.guide * (1.0 - sharpness * coat / max(albedo, vec3f(1e-6))) + seen * coat * (sharpness * open);
        }
    }

    for (var light = 0u; light < scene.light_count; light++) {
        let arriving = incident(scene.lights[light], position, 0.0);
        if light == own_light {
            continue;
        }
        if realtime.traces_surfaces != 0u {
            var unaimed = scene.lights[light];
            unaimed.cos_outer = -2.0;
            unaimed.cos_inner = -1.0;
            let spread = 0.5 - 0.5 * max(scene.lights[light].cos_outer, -1.0);
            lit.guide += enclosed * incident(unaimed, position, 0.2 * scene.focus).illuminance * (select(spread, 1.0, unaimed.kind < LIGHT_POINT) * BOUNCED / PI);
        }
        if HAS_FIRE && scene.lights[light].kind == LIGHT_FIRE {
            // A fire is wide, so its light wraps around things and its shadows are softer than its map's.
            let width = min(sqrt(scene.lights[light].radius_squared) / arriving.distance, 1.0);
            let cosine = dot(normal, arriving.direction);
            let facing = 0.5 * (cosine + sqrt(cosine * cosine + width * width));
            let share = mix(1.0, unshadowed_on_surface(light, position, normal, arriving.direction), smoothstep(0.0, width + 1e-3, cosine) * (0.9 - 1.5 * min(width, 0.5)));
            lit.guide += arriving.illuminance * albedo * (facing * share / PI);
            continue;
        }
        if dot(normal, arriving.direction) <= 0.0 || most(arriving.illuminance) <= 0.0 {
            continue;
        }
        let share = softly_unshadowed(light, position, normal, arriving.direction);
        // A light with a size makes a wider highlight, as a rougher coat would.
        var blurred = material;
        blurred.alpha = min(material.alpha + 0.3 * sqrt(scene.lights[light].radius_squared) / arriving.distance, 1.0);
        let reflected = arriving.illuminance * reflectance(blurred, normal, to_viewer, arriving.direction);
        if share > 0.0 {
            lit.direct += reflected * share * exp(-depths_to_light(light, position, arriving, 1u, 0u).tracked);
        }
    }
    return lit;
}

fn is_below_the_eye(cloud_layer: u32) -> bool {
    return scene.sky.clouds.layers[cloud_layer].x > 0.0 && scene.sky.clouds.layers[cloud_layer].y < scene.sky.altitude;
}

fn light_sample(pixel: vec2u, number: u32, depth: f32, sample: vec4u) -> Lit {
    if SOFT_SHADOWS {
        shadow_noise = blue_noise(pixel).zw;
    }
    let place = vec2f(pixel) + 0.5 + 2.0 * realtime.jitter;
    let direction = normalize(select(camera_ray(place), sample_ray(pixel, number), HAS_MESHES));
    var position = sample_ray(pixel, number) * distance_ahead(depth);
    let on_mesh = HAS_MESHES && depth > 0.0;
    if !on_mesh && scene.transparent != 0u {
        return Lit(vec3f(0.0), vec3f(0.0), FAR);
    }
    let ground = select(FAR, ground_distance(scene.sky.altitude, direction.z), HAS_SKY && scene.transparent == 0u);
    let on_ground = HAS_SKY && ground < FAR && (!on_mesh || ground * 1.001 < length(position));
    if !on_mesh && !on_ground {
        var radiance = environment(direction);
        if HAS_SKY {
            let sun = sun_disc(direction, 0.5 * pixel_angle()) * exp(-air_depth_to_space(scene.sky.altitude, direction.z));
            radiance = max(sky_light(direction, 0.0) - shadowed_sky_light(place), vec3f(0.0)) + sun + stars(direction);
            if HAS_CLOUDS {
                radiance = behind_clouds(radiance, clouds_in_view(place));
            }
        }
        return Lit(radiance, vec3f(0.0), FAR);
    }

    var normal = sample_normal(sample);
    var material = Material(scene.sky.ground_color, vec3f(0.0), 0.0, 1.0);
    var own_light = NONE;
    var open = 1.0;
    var glow = vec3f(0.0);
    if on_ground {
        position = direction * ground;
        normal = normalize(from_centre(position));
    } else if HAS_MESHES {
        let surface = surfaces[sample.w];
        material = material_of(surface);
        own_light = surface.light;
        open = open_share(pixel, depth);
        glow = surface.emission + surface.emissivity * black_body(sample_kelvin(sample));
        if HAS_LOOKS && surface.look != NONE {
            let look = textureLoad(looks, pixel, number);
            let paint = unpack_color_and_roughness(look);
            let metal_and_open = unpack4x8unorm(sample.z).xy;
            material = material_from(paint.rgb, paint.a, metal_and_open.x, surface.specular);
            open *= metal_and_open.y;
            glow = unpack_light(look);
        }
    }
    var lit = light_surface(position, normal, material, own_light, open);
    lit.direct += glow;
    if HAS_SKY && scene.transparent == 0u {
        var air = aerial(place, lit.distance);
        if on_ground {
            // The sky's table reaches the ground too, and is far finer near the horizon.
            air.transmittance = transmittance_to_ground(scene.sky.altitude, direction.z, ground);
            air.light = under_clouds(sky_light(direction, 0.0) * (1.0 - air.shadowed), air.transmittance);
        }
        lit.direct = lit.direct * air.transmittance + air.light;
        // From under them all none hides the ground, though their coarse picture reaches over the horizon.
        if HAS_CLOUDS && on_ground && (is_below_the_eye(0u) || is_below_the_eye(1u) || is_below_the_eye(2u)) {
            let clouds = clouds_in_view(place);
            lit.direct = behind_clouds(lit.direct, clouds);
            lit.guide *= clouds.a;
        }
    }
    return lit;
}

fn sees_the_same(depth: f32, sample: vec4u, other_depth: f32, other: vec4u) -> bool {
    let turn = abs(vec2i(sample.xy) - vec2i(other.xy));
    return sample.w == other.w && max(turn.x, turn.y) < 3000 && abs(depth - other_depth) <= 0.02 * depth;
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let pixel = id.xy;
    if any(pixel >= scene.size) {
        return;
    }
    var depth = vec4f(0.0);
    var samples: array<vec4u, 4>;
    if HAS_MESHES {
        depth = vec4f(depth_at(pixel, 0u), depth_at(pixel, 1u), depth_at(pixel, 2u), depth_at(pixel, 3u));
        samples = array(sample_at(pixel, 0u, depth[0]), sample_at(pixel, 1u, depth[1]), sample_at(pixel, 2u, depth[2]), sample_at(pixel, 3u, depth[3]));
    }
    let nearest = max(most(depth.xyz), depth.w);
    let farthest = min(least(depth.xyz), depth.w);
    let divide = select(2.0, 0.5 * (nearest + farthest), nearest > 1.02 * farthest);

    // Light and distance, each times its share.
    var near = vec4f(0.0);
    var far = vec4f(0.0);
    var near_share = 0.0;
    var background = 0.0;
    var guide = vec3f(0.0);
    var shape = vec3f(32767.0, 32767.0, -1.0);
    var weights = vec4f(0.25);
    for (var turn = 0u; turn < select(1u, 4u, HAS_MESHES) && any(weights > vec4f(0.0)); turn++) {
        let first = select(select(select(3u, 2u, weights.z > 0.0), 1u, weights.y > 0.0), 0u, weights.x > 0.0);
        let sample = samples[first];
        let alike = vec4(
            sees_the_same(depth[first], sample, depth.x, samples[0]),
            sees_the_same(depth[first], sample, depth.y, samples[1]),
            sees_the_same(depth[first], sample, depth.z, samples[2]),
            sees_the_same(depth[first], sample, depth.w, samples[3]),
        );
        let share = dot(weights, vec4f(alike));
        let lit = light_sample(pixel, first, depth[first], sample);
        guide += share * lit.guide;
        if depth[first] > divide {
            near += share * vec4f(lit.direct, lit.distance);
            near_share += share;
        } else {
            far += share * vec4f(lit.direct, lit.distance);
            background += select(0.0, share, lit.distance >= FAR);
        }
        if depth[first] > 0.0 && depth[first] >= 0.98 * nearest {
            shape = vec3f(sample.xyw);
        }
        weights = select(weights, vec4f(0.0), alike);
    }
    if near_share == 1.0 {
        far = near;
        near = vec4f(0.0);
        near_share = 0.0;
    }
    far /= 1.0 - near_share;
    textureStore(near_out, pixel, vec4f(near.rgb, select(FAR, near.w / near_share, near_share > 0.0)));
    textureStore(far_out, pixel, vec4f(far.rgb, select(far.w, FAR, background > 0.0)));
    textureStore(guides_out, pixel, vec4f(guide, near_share));
    textureStore(shapes_out, pixel, vec4f(shape, background / (1.0 - near_share)));
}
