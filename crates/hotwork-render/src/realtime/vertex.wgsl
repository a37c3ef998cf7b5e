// The one vertex function that every raster pass calls.

struct PlacedVertex {
    position: vec3f,
    normal: vec3f,
}

// The normal goes through the cofactor matrix, which is right for uneven, mirrored and flat
// scales alike. Its sign does not matter, since surfaces have two sides.
fn place_vertex(surface: u32, position: vec3f, normal: vec3f) -> PlacedVertex {
    let matrix = surfaces[surface].world_from_local;
    let x = matrix[0].xyz;
    let y = matrix[1].xyz;
    let z = matrix[2].xyz;
    let turned = mat3x3f(cross(y, z), cross(z, x), cross(x, y)) * normal;
    return PlacedVertex((matrix * vec4f(position, 1.0)).xyz, turned * inverseSqrt(max(dot(turned, turned), 1e-36)));
}
