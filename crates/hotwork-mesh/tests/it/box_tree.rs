use glam::DVec3;
use hotwork_mesh::{Bounds, BoxTree, TriMesh};

#[test]
fn a_tree_finds_the_distance_to_a_cuboid_and_the_faces_over_a_point() {
    let half = DVec3::new(0.5, 1.0, 1.5);
    let mesh = TriMesh::cuboid(2.0 * half);
    let triangles: Vec<_> = mesh.corners().map(|its| its.map(|at| at.as_dvec3())).collect();
    let tree = BoxTree::new(triangles.len(), |at| triangles[at], DVec3::ZERO);
    assert_eq!(tree.bounds(), Some(Bounds { min: -half, max: half }));
    for number in 0..729 {
        let place = DVec3::from([1, 9, 81].map(|stride| f64::from(number / stride % 9)));
        let point = 0.47 * (place - 4.0);
        let beyond = point.abs() - half;
        let exact_m = beyond.max(DVec3::ZERO).length() - beyond.max_element().min(0.0);
        let found = |limit_m| tree.nearest(point, limit_m, |at| triangles[at]);
        assert!((found(9.0).unwrap().1 - exact_m).abs() < 1e-12, "{point}");
        assert_eq!(found(0.99 * exact_m), None);
    }
    let mut tops = 0;
    let is_top = |at: u32| triangles[at as usize].iter().all(|corner| corner.z == half.z);
    tree.for_each(|its| its.max.z < half.z, |at| tops += u32::from(is_top(at)));
    assert_eq!(tops, 2);
}

#[test]
fn a_tree_of_nothing_finds_nothing() {
    let none = |_| [DVec3::ZERO; 3];
    let tree = BoxTree::new(0, none, DVec3::ZERO);
    assert_eq!((tree.bounds(), tree.nearest(DVec3::ZERO, 1.0, none)), (None, None));
    tree.for_each(|_| false, |at| panic!("there is no triangle {at}"));
}
