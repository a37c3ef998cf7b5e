// Reads the G-buffer, from whichever of the two rasterisers drew the nearer thing.

@group(0) @binding(30) var depths: texture_depth_multisampled_2d;
@group(0) @binding(31) var gbuffer: texture_multisampled_2d<u32>;
@group(0) @binding(66) var<storage, read> computed_depths: array<vec4f>;
// As `pack_sample` in two words, then the shift, and then the ratio of distances and the frame's stamp.
@group(0) @binding(67) var<storage, read> computed_samples: array<vec4u>;

// The compute rasteriser has drawn some of the meshes.
override HAS_COMPUTED = false;

fn depth_at(pixel: vec2u, sample: u32) -> f32 {
    let depth = textureLoad(depths, pixel, sample);
    if HAS_COMPUTED {
        return max(depth, computed_depths[pixel.y * scene.size.x + pixel.x][sample]);
    }
    return depth;
}

fn computed_sample(pixel: vec2u, sample: u32) -> vec4u {
    return computed_samples[4u * (pixel.y * scene.size.x + pixel.x) + sample];
}

// `depth` is that of `depth_at`.
fn sample_at(pixel: vec2u, sample: u32, depth: f32) -> vec4u {
    if HAS_COMPUTED && depth > textureLoad(depths, pixel, sample) {
        let both = computed_sample(pixel, sample).xy;
        return vec4u(both.x & 0xffffu, both.x >> 16u, both.y & 0xffffu, both.y >> 16u);
    }
    // Where nothing was drawn, it may hold an earlier frame.
    return select(vec4u(0u), textureLoad(gbuffer, pixel, sample), depth > 0.0);
}
