//! Blades and meshes.

use glam::{DAffine3, DQuat, DVec3, EulerRot};
use hotwork_billet::{Blade, Body, Medium, Options, Shape, Solid, State};
use hotwork_mesh::TriMesh;
use hotwork_steel::{Steel, nominal_hrc};

use crate::{all, assert_near, bar_mm, body, body_with, celsius, quenched};

fn solid(mesh: &TriMesh) -> Shape {
    Shape::Solid(Solid::from_mesh(mesh).unwrap())
}

fn inside_out(mut mesh: TriMesh) -> TriMesh {
    mesh.triangles.iter_mut().for_each(|corners| corners.swap(0, 1));
    mesh
}

fn knife() -> Blade {
    Blade { tip_thickness_m: 0.0025, ..Blade::drop_point(0.25, 0.035, 0.004, 0.0005) }
}

#[test]
fn cut_cells_keep_the_volume_and_the_area_of_any_mesh() {
    let cube = TriMesh::cuboid(DVec3::new(0.04, 0.03, 0.02));
    let turned = DAffine3::from_rotation_translation(
        DQuat::from_euler(EulerRot::XYZ, 0.3, 0.9, 2.0),
        DVec3::splat(0.2),
    );
    let mut hollow = cube.clone();
    // With cells of 2 mm, the cavity's faces lie in the planes of the lattice.
    hollow.append(&inside_out(TriMesh::cuboid(DVec3::new(0.02, 0.014, 0.008))));
    let coarse = Options { cell_m: Some(0.002), ..Options::default() };
    for mesh in [cube.clone().transformed(turned), inside_out(cube), hollow, TriMesh::sphere(0.02)]
    {
        let body = body_with(solid(&mesh), "1045", coarse);
        // Single precision, which is what a mesh has.
        assert_near!(body.volume_m3() / mesh.volume_m3().abs(), 1.0, 1e-5);
        assert_near!(body.area_m2() / mesh.area_m2(), 1.0, 1e-5);
        assert_near!(body.surface().volume_m3() / body.volume_m3(), 1.0, 1e-5);
        assert!(body.surface().is_closed() && body.shape().contains(body.core_m()));
    }
}

#[test]
fn a_mesh_of_a_bar_hardens_as_the_bar_does() {
    let shapes =
        [bar_mm(60.0, 24.0, 16.0), solid(&TriMesh::cuboid(DVec3::new(0.06, 0.024, 0.016)))];
    let [bar, mesh] = shapes.map(|shape| {
        let body = body(shape, "1045");
        let hv = quenched(&body, 850.0, "water").summary(&body).hv;
        [hv.min, hv.mean].map(nominal_hrc)
    });
    assert_near!(mesh[0], bar[0], 1.0);
    assert_near!(mesh[1], bar[1], 1.0);
}

#[test]
fn a_wedge_has_the_volume_of_its_drawing() {
    let outline_m = vec![[0.0, 0.0, 0.03], [0.1, 0.0, 0.03]];
    let wedge = Blade {
        outline_m,
        thickness_m: 0.005,
        tip_thickness_m: 0.005,
        edge_m: 0.001,
        bevel_m: Some(0.01),
    };
    let body = body(Shape::Solid(wedge.solid().unwrap()), "1084");
    assert_near!(body.volume_m3() * 1e9, 100.0 * (20.0 * 5.0 + 10.0 * 3.0), 0.1);
    let shape = body.shape();
    assert!(
        shape.contains(DVec3::new(0.0, -0.015, 0.0005))
            && !shape.contains(DVec3::new(0.0, -0.0149, 0.0006))
    );
}

#[test]
fn the_half_millimetre_edge_of_a_long_blade_is_resolved() {
    let shape = Shape::Solid(knife().solid().unwrap());
    let (edge_m, spine_m) = (DVec3::new(0.0, -0.0173, 0.0), DVec3::new(0.0, 0.015, 0.0));
    let [usual, fine] = [1.0, 1.5].map(|refinement| {
        let body = body_with(shape.clone(), "1084", Options { refinement, ..Options::default() });
        assert!(body.surface().is_closed());
        let mut state = State::new(&body, celsius(815.0));
        state.advance(&body, &all(Medium::Coefficient(1500.0), 50.0), 1.0).unwrap();
        println!(
            "{} cells, {} steps, {} vertices",
            body.cell_count(),
            state.step_count(),
            body.surface().positions.len()
        );
        assert!(
            state
                .surface_temperatures_k(&body)
                .iter()
                .all(|kelvin| (323.0..1089.0).contains(kelvin))
        );
        [edge_m, spine_m].map(|at| state.temperature_at(&body, at).to_celsius())
    });
    // Alone, a sheet of 0.5 mm would by now be at 260 °C, and one of 3.2 mm at 680 °C.
    assert!((260.0..450.0).contains(&usual[0]) && (640.0..720.0).contains(&usual[1]), "{usual:?}");
    // 1 % of the span.
    assert_near!(usual[0], fine[0], 7.65);
    assert_near!(usual[1], fine[1], 7.65);
}

#[test]
fn a_1084_blade_hardens_from_edge_to_spine_in_oil_and_keeps_its_heat_balance() {
    let body = body(Shape::Solid(knife().solid().unwrap()), "1084");
    let result = quenched(&body, 815.0, "oil").result(&body);
    assert!(
        nominal_hrc(result.hv.min) >= 63.0 && nominal_hrc(result.hv.max) <= 66.0,
        "{:?}",
        result.hv
    );
    assert_near!(result.heat_lost_j / result.enthalpy_drop_j, 1.0, 1e-5);
    assert!(
        result.core_and_surface_hv.is_some()
            && result.sections.iter().all(|section| section.outline_m.len() == 1)
    );
}

#[test]
fn meshes_and_blades_that_make_no_solid_are_refused() {
    let cube = TriMesh::cuboid(DVec3::splat(0.02));
    let (mut open, mut overlapping) = (cube.clone(), cube.clone());
    open.triangles.pop();
    overlapping.append(&cube.clone().transformed(DAffine3::from_translation(DVec3::splat(0.01))));
    assert!(Solid::from_mesh(&open).unwrap_err().message.contains("not closed"));
    let in_millimetres = TriMesh::cuboid(DVec3::splat(200.0));
    assert!(Solid::from_mesh(&in_millimetres).unwrap_err().message.contains("size along X"));
    let error = Body::new(solid(&overlapping), Steel::parse("1045").unwrap(), Options::default())
        .unwrap_err();
    assert!(error.message.contains("overlaps itself"), "{error}");

    for (blade, cause) in [
        (Blade { edge_m: 0.003, ..knife() }, "thicker than its spine"),
        (Blade { outline_m: vec![], ..knife() }, "0 stations"),
        (
            Blade { outline_m: vec![[0.0, 0.03, 0.0], [0.1, 0.0, 0.03]], ..knife() },
            "station 1 of the outline has no width",
        ),
        (Blade { outline_m: vec![[0.1, 0.0, 0.03], [0.0, 0.0, 0.03]], ..knife() }, "not beyond"),
    ] {
        let error = blade.solid().unwrap_err();
        assert!(error.message.contains(cause), "{error}");
    }
}
