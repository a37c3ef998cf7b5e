// Draws depth from a light. The instance number is the view times 2^16, plus the surface.

@vertex
fn main(@location(0) position: vec3f, @location(1) normal: vec3f, @builtin(instance_index) instance: u32) -> @builtin(position) vec4f {
    let placed = place_vertex(instance & 0xffffu, position, normal);
    return realtime.shadow_views[instance >> 16u].clip_from_world * vec4f(placed.position, 1.0);
}
