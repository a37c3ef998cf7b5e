// The picture as 8-bit sRGB.

@group(0) @binding(3) var blurred: texture_2d<f32>;
@group(0) @binding(4) var<storage, read_write> bytes: array<u32>;
@group(0) @binding(5) var bilinear: sampler;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= developing.size) {
        return;
    }
    let place = 0.5 * (vec2f(id.xy) + 0.5) / vec2f(textureDimensions(blurred));
    let spread = mix(glare(id.xy), textureSampleLevel(blurred, bilinear, place, 0.0).rgb, 0.85);
    let dither = f32((id.x * 193u + id.y * 146u) & 255u) / 512.0 + 0.25;
    let shown = vec3u(min(255.0 * srgb(filmic(exposed(id.xy).rgb + developing.bloom * spread)) + dither, vec3f(255.0)));
    bytes[id.y * developing.size.x + id.x] = shown.r | (shown.g << 8u) | (shown.b << 16u) | 0xff000000u;
}
