//! Meshes as level sets, against the exact distance from a box.

use hotwork_vdb::{ErrorKind, Grid};

/// A box around the origin, turned about z.
fn cuboid(half: [f64; 3], angle: f64) -> (Vec<[f64; 3]>, Vec<[u32; 3]>) {
    let corner =
        |n: u32| turned([0, 1, 2].map(|i| if n >> i & 1 == 0 { -half[i] } else { half[i] }), angle);
    let faces =
        [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];
    (
        (0..8).map(corner).collect(),
        faces.into_iter().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]).collect(),
    )
}

fn turned([x, y, z]: [f64; 3], angle: f64) -> [f64; 3] {
    [x * angle.cos() - y * angle.sin(), x * angle.sin() + y * angle.cos(), z]
}

fn distance_from_box(point: [f64; 3], half: [f64; 3]) -> f64 {
    let beyond = [0, 1, 2].map(|i| point[i].abs() - half[i]);
    beyond.iter().map(|c| c.max(0.0).powi(2)).sum::<f64>().sqrt()
        + beyond.into_iter().fold(f64::MIN, f64::max).min(0.0)
}

fn voxels(reach: i32) -> impl Iterator<Item = [i32; 3]> {
    (-reach..=reach).flat_map(move |x| {
        (-reach..=reach).flat_map(move |y| (-reach..=reach).map(move |z| [x, y, z]))
    })
}

#[test]
fn every_voxel_has_the_exact_signed_distance() {
    // Unturned, the faces, edges and diagonals pass exactly through voxel centres. The last has a flipped triangle.
    for (angle, flipped) in [(0.0, false), (0.6, false), (0.6, true)] {
        let half = [5.0, 5.0, 4.0];
        let (vertices, mut triangles) = cuboid(half, angle);
        if flipped {
            triangles[3].swap(0, 1);
        }
        let grid = Grid::level_set_from_mesh(&vertices, &triangles, 0.25, 3.0).unwrap();
        for index in voxels(34) {
            let exact = distance_from_box(turned(index.map(|c| 0.25 * f64::from(c)), -angle), half);
            assert!(
                (f64::from(grid.get(index)) - exact.clamp(-0.75, 0.75)).abs() < 1e-6,
                "{index:?}"
            );
            assert!(
                grid.is_active(index) == (exact.abs() < 0.75) || (exact.abs() - 0.75).abs() < 1e-9,
                "{index:?}"
            );
        }
    }
}

#[test]
fn a_hole_is_outvoted_and_overlapping_solids_are_joined() {
    let (mut vertices, mut triangles) = cuboid([10.3; 3], 0.0);
    triangles.remove(0);
    let inside = |grid: &Grid<f32>| voxels(22).filter(|&index| grid.get(index) < 0.0).count();
    assert_eq!(
        inside(&Grid::level_set_from_mesh(&vertices, &triangles, 1.0, 2.0).unwrap()),
        21 * 21 * 21
    );
    let (more, faces) = cuboid([20.3, 2.3, 2.3], 0.0);
    vertices.extend(more);
    triangles.extend(faces.into_iter().map(|face| face.map(|n| n + 8)));
    assert_eq!(
        inside(&Grid::level_set_from_mesh(&vertices, &triangles, 1.0, 2.0).unwrap()),
        21 * 21 * 21 + 20 * 25
    );
}

#[test]
fn a_large_solid_is_filled_with_tiles() {
    let (vertices, triangles) = cuboid([140.5; 3], 0.0);
    let fog =
        Grid::level_set_from_mesh(&vertices, &triangles, 1.0, 1.0).unwrap().level_set_to_fog();
    assert_eq!(fog.active_voxel_count(), 281 * 281 * 281);
    assert_eq!(fog.active_tiles().filter(|tile| tile.side == 128).count(), 8);
}

#[test]
fn bad_meshes_are_refused() {
    let (mut vertices, triangles) = cuboid([1.0; 3], 0.0);
    let kind = |vertices: &[[f64; 3]], size| {
        Grid::level_set_from_mesh(vertices, &triangles, size, 3.0).unwrap_err().kind()
    };
    assert_eq!(kind(&vertices, 1e-7), ErrorKind::TooLarge);
    assert_eq!(kind(&vertices, 0.0), ErrorKind::InvalidArgument);
    assert_eq!(kind(&vertices[..7], 0.1), ErrorKind::InvalidArgument);
    vertices[2][1] = f64::NAN;
    assert_eq!(kind(&vertices, 0.1), ErrorKind::InvalidArgument);
}
