use std::f64::consts::PI;

use glam::{DAffine3, DVec3, Vec3};
use hotwork_mesh::{CREASE_RAD, TriMesh};

fn assert_faces_out(mesh: &TriMesh) {
    for (triangle, [a, b, c]) in mesh.triangles.iter().zip(mesh.corners()) {
        let face = (b - a).cross(c - a).normalize();
        assert!(triangle.iter().all(|&corner| mesh.normals[corner as usize].dot(face) > 0.9));
    }
}

#[test]
fn primitives_are_closed_and_have_their_closed_form_sizes() {
    let (r, core) = (0.1, DVec3::new(0.8, 1.8, 2.8));
    // Steiner's formula for a box that is grown by r.
    let (faces, edges) = (core.dot(DVec3::new(core.y, core.z, core.x)), core.element_sum());
    let rounded = core.element_product() + 2.0 * r * faces + PI * r * r * (edges + 4.0 / 3.0 * r);
    let cases = [
        (TriMesh::cuboid(DVec3::new(1.0, 2.0, 3.0)), 6.0, 22.0),
        (
            TriMesh::rounded_cuboid(core + 2.0 * r, r),
            rounded,
            2.0 * faces + 2.0 * PI * r * edges + 4.0 * PI * r * r,
        ),
        (TriMesh::cylinder(0.5, 2.0), PI / 2.0, 2.5 * PI),
        (TriMesh::sphere(1.0), 4.0 / 3.0 * PI, 4.0 * PI),
        (TriMesh::capsule(1.0, 1.0), 7.0 / 3.0 * PI, 6.0 * PI),
    ];
    for (mesh, volume_m3, area_m2) in cases {
        // A sphere of 64 sides lacks 0.4 % of its volume.
        assert!((mesh.volume_m3() / volume_m3 - 1.0).abs() < 0.005, "{}", mesh.volume_m3());
        assert!((mesh.area_m2() / area_m2 - 1.0).abs() < 0.005, "{}", mesh.area_m2());
        assert!(mesh.is_closed() && mesh.piece_count() == 1);
        assert_faces_out(&mesh);
    }
}

#[test]
fn a_hole_or_a_flipped_triangle_is_not_closed() {
    let mut mesh = TriMesh::cuboid(DVec3::ONE);
    mesh.append(&mesh.clone().transformed(DAffine3::from_translation(DVec3::X * 3.0)));
    assert!(mesh.is_closed() && mesh.piece_count() == 2);
    mesh.triangles[0].swap(0, 1);
    assert!(!mesh.is_closed());
    mesh.triangles.remove(0);
    assert!(!mesh.is_closed());
}

#[test]
fn normals_are_smooth_round_a_shaft_and_sharp_at_its_ends() {
    let triangles: Vec<[Vec3; 3]> = TriMesh::cylinder(1.0, 2.0).corners().collect();
    let mesh = TriMesh::from_triangles(&triangles, CREASE_RAD);
    assert_eq!(mesh.positions.len(), 4 * 64 + 2);
    for (position, normal) in mesh.positions.iter().zip(&mesh.normals) {
        assert!(normal.abs_diff_eq(position.with_z(0.0), 1e-4) || *normal == Vec3::Z * position.z);
    }
}

#[test]
fn a_stretched_mirror_image_still_faces_out() {
    let mesh = TriMesh::sphere(1.0).transformed(DAffine3::from_scale(DVec3::new(-2.0, 1.0, 0.5)));
    assert!((mesh.volume_m3() / TriMesh::sphere(1.0).volume_m3() - 1.0).abs() < 1e-6);
    assert_faces_out(&mesh);
}
