//! Conduction against series solutions (Carslaw and Jaeger, Conduction of Heat in Solids, chapters
//! 3 and 7), and radiation against the lumped law.
//!
//! The series need constant properties, which ferritic steel has below 20 °C. The span of 200 K is
//! a quarter of a real quench's, which makes these a harder test of steps chosen in kelvin.

use std::f64::consts::PI;

use glam::{DAffine3, DQuat, DVec3, EulerRot};
use hotwork_billet::{Exposure, Medium, Shape, Solid, State, Surroundings};
use hotwork_core::Kelvin;
use hotwork_mesh::TriMesh;

use crate::{all, assert_near, bar_mm, body, celsius, round_mm};

/// EN 1993-1-2 at 20 °C.
const CONDUCTIVITY: f64 = 53.334;
const DIFFUSIVITY: f64 = CONDUCTIVITY / (7850.0 * 439.8);
const SPAN_K: f64 = 200.0;

/// Bessel's integral, on which the midpoint rule converges exponentially.
fn bessel(order: f64, x: f64) -> f64 {
    (0..200)
        .map(|i| PI * (f64::from(i) + 0.5) / 200.0)
        .map(|t| (order * t - x * t.sin()).cos())
        .sum::<f64>()
        / 200.0
}

/// The first 40 positive roots.
fn roots(f: impl Fn(f64) -> f64) -> Vec<f64> {
    let brackets = (0..).map(|i| (0.1 * f64::from(i), 0.1 * f64::from(i + 1)));
    let bisect = |(mut low, mut high): (f64, f64)| {
        for _ in 0..40 {
            let middle = 0.5 * (low + high);
            if f(low) * f(middle) <= 0.0 { high = middle } else { low = middle }
        }
        low
    };
    brackets.filter(|&(a, b)| f(a) * f(b) < 0.0).take(40).map(bisect).collect()
}

/// The share of the span that is left at a place and time in a wall of that half thickness.
fn wall(half_m: f64, h: f64) -> impl Fn(f64, f64) -> f64 {
    let roots = roots(|z| z * z.sin() - h * half_m / CONDUCTIVITY * z.cos());
    move |x_m, seconds| {
        let decay = |z: f64| (-z * z * DIFFUSIVITY * seconds / (half_m * half_m)).exp();
        roots
            .iter()
            .map(|&z| {
                4.0 * z.sin() / (2.0 * z + (2.0 * z).sin()) * (z * x_m / half_m).cos() * decay(z)
            })
            .sum()
    }
}

/// The same in an endless cylinder.
fn cylinder(radius_m: f64, h: f64) -> impl Fn(f64, f64) -> f64 {
    let roots = roots(|z| z * bessel(1.0, z) - h * radius_m / CONDUCTIVITY * bessel(0.0, z));
    move |r_m, seconds| {
        let term = |&z: &f64| {
            let weight =
                2.0 / z * bessel(1.0, z) / (bessel(0.0, z).powi(2) + bessel(1.0, z).powi(2));
            weight
                * bessel(0.0, z * r_m / radius_m)
                * (-z * z * DIFFUSIVITY * seconds / (radius_m * radius_m)).exp()
        };
        roots.iter().map(term).sum()
    }
}

/// The worst error as a share of the span, over places and times.
fn worst_error(
    shape: Shape,
    h: f64,
    places: &[DVec3],
    times_s: &[f64],
    exact: impl Fn(DVec3, f64) -> f64,
) -> f64 {
    let body = body(shape, "1020");
    let mut state = State::new(&body, celsius(20.0));
    let (mut now_s, mut worst) = (0.0, 0.0_f64);
    for &seconds in times_s {
        state.advance(&body, &all(Medium::Coefficient(h), 20.0 - SPAN_K), seconds - now_s).unwrap();
        state.catch_up(&body).unwrap();
        now_s = seconds;
        for &place in places {
            let found = 1.0 + (state.temperature_at(&body, place).to_celsius() - 20.0) / SPAN_K;
            worst = worst.max((found - exact(place, seconds)).abs());
        }
    }
    println!("worst error {:.2} % of the span, {} cells", 100.0 * worst, body.cell_count());
    worst
}

#[test]
fn cylinders_from_wire_to_shaft_follow_the_series_within_one_per_cent() {
    for (diameter, length, h) in
        [(3.0, 60.0, 5000.0), (25.0, 100.0, 5000.0), (60.0, 40.0, 10_000.0), (300.0, 900.0, 3000.0)]
    {
        let (radius_m, half_m) = (diameter / 2e3, length / 2e3);
        let (radial, axial) = (cylinder(radius_m, h), wall(half_m, h));
        let places: Vec<_> = [0.0, 0.3, 0.6, 0.9, 1.0]
            .into_iter()
            .flat_map(|r| {
                [0.0, 0.7, 1.0]
                    .map(|z| DVec3::new(0.6 * r * radius_m, -0.8 * r * radius_m, z * half_m))
            })
            .collect();
        let slowest_s =
            radius_m * radius_m / DIFFUSIVITY * (1.0 + 2.0 * CONDUCTIVITY / (h * radius_m));
        let times_s = [0.03, 0.06, 0.1, 0.2, 0.4, 1.0].map(|share| share * slowest_s);
        let exact =
            |p: DVec3, seconds| radial(p.truncate().length(), seconds) * axial(p.z, seconds);
        assert!(
            worst_error(round_mm(diameter, length), h, &places, &times_s, exact) < 0.01,
            "{diameter} mm"
        );
    }
}

#[test]
fn a_bar_follows_the_product_of_three_walls_within_one_per_cent() {
    let (half, h) = (DVec3::new(0.05, 0.02, 0.01), 6000.0);
    let walls = half.to_array().map(|half_m| wall(half_m, h));
    let shares =
        [[0.0; 3], [0.0, 0.0, 1.0], [1.0, 0.0, 0.0], [0.0, -1.0, 1.0], [1.0; 3], [0.8, 0.5, -0.4]];
    let places = shares.map(|share| half * DVec3::from(share));
    let exact = |p: DVec3, seconds| (0..3).map(|axis| walls[axis](p[axis], seconds)).product();
    assert!(
        worst_error(bar_mm(100.0, 40.0, 20.0), h, &places, &[0.5, 1.0, 3.0, 8.0, 20.0], exact)
            < 0.01
    );
}

#[test]
fn a_slanted_mesh_of_a_cylinder_follows_the_series_too() {
    // Slanted, so that no face of a cell lies along its surface.
    let (radius_m, half_m, h) = (0.0125, 0.02, 3000.0);
    let own_from_upright = DQuat::from_euler(EulerRot::XYZ, 0.5, 0.3, 0.0);
    let mesh = TriMesh::cylinder(radius_m, 2.0 * half_m)
        .transformed(DAffine3::from_quat(own_from_upright));
    let (radial, axial) = (cylinder(radius_m, h), wall(half_m, h));
    let places = [
        [0.0; 3],
        [0.5, 0.0, 0.0],
        [0.0, -0.9, 0.5],
        [0.99, 0.0, 0.0],
        [0.0, 0.0, 1.0],
        [0.6, 0.6, -0.9],
    ]
    .map(|share| own_from_upright * (DVec3::from(share) * DVec3::new(radius_m, radius_m, half_m)));
    let exact = |place: DVec3, seconds| {
        let upright = own_from_upright.inverse() * place;
        radial(upright.truncate().length(), seconds) * axial(upright.z, seconds)
    };
    let shape = Shape::Solid(Solid::from_mesh(&mesh).unwrap());
    assert!(worst_error(shape, h, &places, &[1.0, 3.0, 8.0, 20.0], exact) < 0.01);
}

#[test]
fn a_tube_heated_inside_settles_to_the_logarithmic_profile() {
    let body = body(Shape::Tube { diameter_m: 0.08, bore_m: 0.02, length_m: 0.05 }, "1020");
    let mut exposure = all(Medium::Coefficient(0.0), 0.0);
    for (sign, degrees) in [(-1.0, 20.0), (1.0, -180.0)] {
        let held = Surroundings::new(Medium::Coefficient(1e8), celsius(degrees));
        exposure.cover(&body, &held, |patch| {
            f64::from(sign * patch.normal.truncate().dot(patch.centre_m.truncate()) > 0.0)
        });
    }
    let mut state = State::new(&body, celsius(20.0));
    state.advance(&body, &exposure, 600.0).unwrap();
    for r_m in [0.01, 0.015, 0.025, 0.04] {
        let exact = 20.0 - SPAN_K * (r_m / 0.01_f64).ln() / 4_f64.ln();
        assert_near!(
            state.temperature_at(&body, DVec3::Y * r_m).to_celsius(),
            exact,
            0.01 * SPAN_K
        );
    }
}

#[test]
fn a_thin_sheet_radiating_into_a_cold_void_follows_the_lumped_law() {
    // ρ V (a + b T) dT/dt = -ε σ A T⁴ for austenite, whose specific heat is linear.
    let body = body(bar_mm(30.0, 30.0, 0.5), "1084");
    let (a, b) = (530.0 - 0.11 * 273.15, 0.11);
    let integral = |kelvin: f64| a / (3.0 * kelvin.powi(3)) + b / (2.0 * kelvin.powi(2));
    let area_m2 = 2.0 * 0.03 * 0.03 + 4.0 * 0.03 * 0.0005;
    let mass_kg = 7850.0 * 0.03 * 0.03 * 0.0005;
    let seconds = (integral(1050.0) - integral(1500.0)) * mass_kg / (0.8 * 5.670_374e-8 * area_m2);

    let mut state = State::new(&body, Kelvin(1500.0));
    state
        .advance(&body, &Exposure::all(Surroundings::new(Medium::Vacuum, Kelvin(0.0))), seconds)
        .unwrap();
    // 1 K of 450 covers the time steps, and a surface that is under 1 K colder than the middle.
    assert_near!(state.temperatures(&body).mean.0, 1050.0, 1.0);
}
