// Lights the G-buffer, puts the volumes in front, and adds the frame to the sum.
//
// Depth samples that see the same piece of surface are lit once, so only edges cost more.

@group(0) @binding(0) var depths: texture_depth_multisampled_2d;
@group(0) @binding(1) var gbuffer: texture_multisampled_2d<u32>;
@group(0) @binding(2) var occlusion: texture_2d<f32>;
@group(0) @binding(3) var scattered: texture_2d<f32>;
@group(0) @binding(4) var transmittances: texture_2d<f32>;
@group(0) @binding(5) var<storage, read_write> sums: array<vec4f>;

override HAS_VOLUMES = true;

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

fn radiance_of(pixel: vec2u, number: u32, depth: f32, sample: vec4u) -> vec3f {
    if depth == 0.0 {
        return scene.environment;
    }
    let position = sample_ray(pixel, number) * distance_ahead(depth);
    let to_viewer = normalize(-position);
    let normal = sample_normal(sample);
    let surface = surfaces[sample.w];
    let material = material_of(surface);

    let coat = coat_albedo(material, dot(normal, to_viewer));
    let albedo = coat + material.diffuse * (1.0 - coat);
    // What hides the environment is taken to be like this surface, and to pass light on.
    let open = open_share(pixel, depth);
    var radiance = scene.environment * albedo * open / (1.0 - 0.9 * albedo * (1.0 - open));
    radiance += surface.emissivity * black_body(sample_kelvin(sample));

    for (var light = 0u; light < scene.light_count; light++) {
        let arriving = incident(scene.lights[light], position);
        if light == surface.light || dot(normal, arriving.direction) <= 0.0 {
            continue;
        }
        var share = unshadowed_on_surface(light, position, normal, arriving.direction);
        if share > 0.0 {
            if HAS_VOLUMES {
                share *= transmittance_to_light(light, position, arriving);
            }
            // A light with a size makes a wider highlight, as a rougher coat would.
            var blurred = material;
            blurred.alpha = min(material.alpha + 0.3 * sqrt(scene.lights[light].radius_squared) / arriving.distance, 1.0);
            radiance += arriving.illuminance * share * reflectance(blurred, normal, to_viewer, arriving.direction);
        }
    }
    return radiance;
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
    var radiance = vec3f(0.0);
    var weights = vec4f(0.25);
    if HAS_VOLUMES {
        radiance = textureLoad(scattered, pixel, 0).rgb;
        weights *= textureLoad(transmittances, pixel, 0);
    }
    let depth = vec4f(textureLoad(depths, pixel, 0), textureLoad(depths, pixel, 1), textureLoad(depths, pixel, 2), textureLoad(depths, pixel, 3));
    let samples = array(textureLoad(gbuffer, pixel, 0), textureLoad(gbuffer, pixel, 1), textureLoad(gbuffer, pixel, 2), textureLoad(gbuffer, pixel, 3));

    for (var turn = 0u; turn < 4u && any(weights > vec4f(0.0)); turn++) {
        let first = select(select(select(3u, 2u, weights.z > 0.0), 1u, weights.y > 0.0), 0u, weights.x > 0.0);
        let sample = samples[first];
        let alike = vec4(
            sees_the_same(depth[first], sample, depth.x, samples[0]),
            sees_the_same(depth[first], sample, depth.y, samples[1]),
            sees_the_same(depth[first], sample, depth.z, samples[2]),
            sees_the_same(depth[first], sample, depth.w, samples[3]),
        );
        radiance += dot(weights, vec4f(alike)) * radiance_of(pixel, first, depth[first], sample);
        weights = select(weights, vec4f(0.0), alike);
    }
    sums[pixel.y * scene.size.x + pixel.x] += vec4f(radiance, 0.0);
}
