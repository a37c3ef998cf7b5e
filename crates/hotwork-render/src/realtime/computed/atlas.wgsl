// Joins the shadow maps of the two rasterisers in one texture.

@group(0) @binding(0) var atlas_out: texture_storage_2d<r32float, write>;
// One empty texel, if the card's own has drawn nothing.
@group(0) @binding(1) var drawn: texture_2d<f32>;
@group(0) @binding(4) var<storage, read> nearest: array<f32>;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(atlas_out);
    if all(id.xy < size) {
        let other = textureLoad(drawn, min(id.xy, textureDimensions(drawn) - 1u), 0).x;
        textureStore(atlas_out, id.xy, vec4f(max(nearest[id.y * size.x + id.x], other)));
    }
}
