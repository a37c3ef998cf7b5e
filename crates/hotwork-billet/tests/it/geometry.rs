//! Cells, patches and the drawing surface add up to the shape; bad shapes are refused.

use std::f64::consts::PI;

use glam::DVec3;
use hotwork_billet::{Body, Curve, Medium, Options, Shape, State};

use crate::{all, assert_near, bar_mm, body, celsius, quenched, round_mm};

#[test]
fn cells_and_patches_have_the_exact_volume_and_area() {
    let tube = Shape::Tube { diameter_m: 0.04, bore_m: 0.03, length_m: 0.1 };
    let cases = [
        (bar_mm(200.0, 40.0, 3.0), 24_000.0, 17_440.0),
        (round_mm(20.0, 30.0), PI * 3000.0, PI * 800.0),
        (round_mm(400.0, 2.0), PI * 80_000.0, PI * 80_800.0),
        (tube, PI * 17_500.0, PI * 7350.0),
    ];
    for (shape, volume_mm3, area_mm2) in cases {
        let body = body(shape, "1045");
        assert_near!(body.volume_m3() * 1e9 / volume_mm3, 1.0, 1e-9);
        assert_near!(body.area_m2() * 1e6 / area_mm2, 1.0, 1e-9);
        // Gauss: the flux of position out of a closed surface is three times its volume.
        let flux: f64 = body.patches().iter().map(|p| p.area_m2 * p.centre_m.dot(p.normal)).sum();
        assert_near!(flux / body.volume_m3(), 3.0, 1e-9);

        let surface = body.surface();
        assert!(surface.is_closed() && surface.positions.len() < 5000, "{}", body.shape());
        // A polygon of 40 sides has 0.41 % less area than its circle.
        assert_near!(surface.volume_m3() / body.volume_m3(), 1.0, 0.005);
        for (corners, triangle) in surface.corners().zip(&surface.triangles) {
            let facing = (corners[1] - corners[0]).cross(corners[2] - corners[0]).normalize();
            assert!(facing.dot(surface.normals[triangle[0] as usize]) > 0.99);
        }
    }
}

#[test]
fn the_drawing_surface_shows_corners_cooling_first() {
    let body = body(bar_mm(100.0, 30.0, 20.0), "1045");
    let mut state = State::new(&body, celsius(1100.0));
    state.advance(&body, &all(Medium::Air, 20.0), 20.0).unwrap();
    let vertices: Vec<_> =
        body.surface().positions.iter().zip(state.surface_temperatures_k(&body)).collect();
    let coldest = vertices.iter().min_by(|a, b| a.1.total_cmp(&b.1)).unwrap();
    assert!(coldest.0.abs().as_dvec3().distance(0.5 * body.size_m()) < 1e-6);
    let hottest_k = vertices.iter().map(|vertex| f64::from(vertex.1)).fold(0.0, f64::max);
    let temperatures = state.temperatures(&body);
    assert_near!(hottest_k, temperatures.surface.0, 0.5);
    assert!(temperatures.core > temperatures.surface);
}

#[test]
fn sections_show_the_shape_and_agree_with_samples() {
    let body = body(Shape::Tube { diameter_m: 0.06, bore_m: 0.02, length_m: 0.08 }, "1045");
    let state = quenched(&body, 850.0, "water");
    assert!(state.sample(&body, DVec3::ZERO).is_none());
    let result = state.result(&body);
    assert_near!(result.enthalpy_drop_j / result.heat_lost_j, 1.0, 1e-5);
    let across = &result.sections[1];
    let filled = across.hv.iter().flatten().count() as f64 / across.hv.len() as f64;
    assert_near!(filled, PI / 4.0 * (1.0 - 1.0 / 9.0), 0.005);
    assert_eq!([result.sections[0].outline_m.len(), across.outline_m.len()], [2, 2]);
    let wall = &result.profiles[0].points;
    assert_near!(wall[0][0], 0.01, 1e-5);
    assert_near!(wall[wall.len() - 1][0], 0.03, 1e-5);
    assert_near!(wall[wall.len() / 2][1], result.core_and_surface_hv.unwrap()[0], 0.5);
}

#[test]
fn bad_shapes_and_settings_are_refused_with_the_cause() {
    let usual = Options::default();
    let cases = [
        (bar_mm(100.0, 0.0, 5.0), usual, "width is 0 mm"),
        (bar_mm(f64::NAN, 10.0, 5.0), usual, "length is NaN"),
        (round_mm(-3.0, 10.0), usual, "diameter is -3 mm"),
        (round_mm(1e9, 10.0), usual, "to 100 m"),
        (Shape::Tube { diameter_m: 0.02, bore_m: 0.03, length_m: 0.1 }, usual, "wall"),
        (round_mm(10.0, 10.0), Options { emissivity: 80.0, ..usual }, "emissivity is 80"),
        (round_mm(10.0, 10.0), Options { cell_m: Some(0.0), ..usual }, "cell size is 0"),
        // Allocating these first would take every byte there is.
        (bar_mm(1e5, 1e5, 1e5), Options { cell_m: Some(1e-4), ..usual }, "the limit is 4000000"),
        (round_mm(1e4, 1e5), Options { cell_m: Some(1e-4), ..usual }, "the limit is 4000000"),
    ];
    for (shape, options, cause) in cases {
        let error = Body::check(&shape, &options).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    let at = celsius(100.0);
    for points in [vec![], vec![(at, -1.0)], vec![(at, f64::NAN)], vec![(at, 1.0), (at, 2.0)]] {
        assert!(Curve::new(points).is_err());
    }
}

#[test]
fn default_cells_stay_few_at_the_extremes_of_size() {
    for shape in [
        bar_mm(1e5, 1e5, 0.05),
        bar_mm(0.05, 0.05, 0.05),
        round_mm(0.05, 1e5),
        round_mm(3000.0, 3000.0),
        bar_mm(300.0, 300.0, 300.0),
    ] {
        let body = body(shape, "1045");
        assert!(body.cell_count() < 60_000, "{} cells in a {}", body.cell_count(), body.shape());
        let mut state = State::new(&body, celsius(900.0));
        state.advance(&body, &all(Medium::Brine, 20.0), 0.2).unwrap();
        let temperatures = state.temperatures(&body);
        assert!(
            temperatures.least.0 > celsius(19.0).0 && temperatures.most.0 < celsius(901.0).0,
            "{temperatures:?}"
        );
    }
}
