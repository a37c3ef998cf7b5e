// Draws what each depth sample sees. Lighting is left to a compute pass.

@group(0) @binding(0) var<storage, read> temperatures: array<f32>;

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) @interpolate(perspective, centroid) normal: vec3f,
    // Kelvin, and 1. Lavapipe scales a centroid's values by the depth of the pixel's middle, which on
    // a sliver makes a spark of a few hundred kelvin. The ratio of the two is free of that.
    @location(2) @interpolate(perspective, centroid) heat: vec2f,
    @location(3) @interpolate(flat) surface: u32,
}

@vertex
fn vertex(
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @builtin(vertex_index) vertex_number: u32,
    @builtin(instance_index) surface: u32,
) -> Varyings {
    let placed = place_vertex(surface, position, normal);
    let kelvin = temperatures[surfaces[surface].first_temperature + vertex_number * surfaces[surface].temperature_stride];
    return Varyings(realtime.clip_from_world * vec4f(placed.position, 1.0), placed.position, placed.normal, vec2f(kelvin, 1.0), surface);
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4u {
    let to_viewer = normalize(-in.position);
    let across = cross(normalize(dpdx(in.position)), normalize(dpdy(in.position)));
    let face = select(to_viewer, normalize(faceForward(across, in.position, across)), dot(across, across) > 1e-12);
    return pack_sample(shading_normal(in.normal, face, to_viewer), in.heat.x / in.heat.y, in.surface);
}
