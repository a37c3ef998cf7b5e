//! A point of steel for a shader: `twin.wgsl`, and the constants and tables that it reads.
//!
//! The shader repeats the order of [`Point::advance`], and looks every law of temperature or carbon up
//! in a table that is made from the law itself.

use hotwork_core::Kelvin;

use super::{
    AUSTENITISING_S, GRAIN_INHERITED, GROWTH_EXPONENT, PIECE_K, Point, RATE_RANGE_K, REHEATED_K,
    RETAINED_BELOW_C, carbide_rate_per_s, ln_grain_um, ln_growth_um, surface_diffusivity_m2_s,
};
use crate::grade::USUAL_GRAIN_NUMBER;
use crate::steel::FERRITE_CARBON;
use crate::{Phases, Steel, critical, kinetics, tempering, thermal};

/// It needs `table: array<vec4f>`, which holds [`table`], and the overrides of [`constants`].
pub const WGSL: &str = include_str!("twin.wgsl");

/// Rows of each table of temperature, a kelvin apart. Ae1 is this many from the first, so that no
/// interpolation rounds off its corner.
const DEGREES: (usize, usize) = (2048, 1000);

/// Rows of each table of carbon, and their step in per cent.
const CARBONS: (usize, f64) = (204, 0.01);

/// Rows of the table of extent, and the progress that it covers.
const EXTENTS: (usize, f64) = (2048, 2.1);

fn only(phase: usize) -> Phases {
    Phases::from_array(std::array::from_fn(|i| f64::from(i == phase)))
}

/// The tables one after another, in the order of the shader's offsets.
pub fn table(steel: &Steel) -> Vec<[f32; 4]> {
    let x = steel.composition();
    let degrees = || (0..DEGREES.0).map(|row| steel.ae1_c + row as f64 - DEGREES.1 as f64);
    // The first rows lie below absolute zero.
    let absolute = |celsius: f64| Kelvin::from_celsius(celsius.max(-270.0));
    let carbons = || (0..CARBONS.0).map(|row| row as f64 * CARBONS.1);
    let mut rows = Vec::new();
    rows.extend(degrees().map(Kelvin::from_celsius).map(|at| {
        let [austenite, ferrite] = [only(3), only(0)];
        let [a, f] = [austenite, ferrite].map(|phases| {
            [thermal::enthalpy_j_m3(&phases, at), steel.conductivity_w_m_k(&phases, at)]
        });
        [a[0], f[0], a[1], f[1]]
    }));
    rows.extend(degrees().map(|celsius| {
        let mobility = (-kinetics::ACTIVATION_K / absolute(celsius).0).exp();
        [
            steel.equilibrium_ferrite(celsius),
            steel.equilibrium_austenite(celsius),
            steel.soluble_carbon(celsius),
            mobility,
        ]
    }));
    rows.extend(degrees().map(absolute).map(|at| {
        [carbide_rate_per_s(at), ln_growth_um(steel, at), surface_diffusivity_m2_s(steel, at), 0.0]
    }));
    rows.extend(carbons().map(|c| {
        [critical::ms_c(x, c), critical::martensite_rate_per_k(x, c), critical::bs_c(x, c), 0.0]
    }));
    rows.extend(
        carbons().map(|c| steel.speeds(c, 0.0).map(f64::ln)).map(|[f, p, b]| [f, p, b, 0.0]),
    );
    rows.extend(
        (0..EXTENTS.0).map(|row| {
            [kinetics::extent(row as f64 * EXTENTS.1 / EXTENTS.0 as f64), 0.0, 0.0, 0.0]
        }),
    );
    rows.into_iter().map(|row| row.map(|value| value as f32)).collect()
}

/// The value of each `override` of the shader.
pub fn constants(steel: &Steel) -> Vec<(&'static str, f64)> {
    let stored = |phase| thermal::enthalpy_j_m3(&only(phase), Kelvin::ROOM);
    let fine = steel.grade().grain_number;
    vec![
        ("DEGREES", DEGREES.0 as f64),
        ("FIRST_C", steel.ae1_c - DEGREES.1 as f64),
        ("CARBONS", CARBONS.0 as f64),
        ("CARBON_STEP", CARBONS.1),
        ("EXTENTS", EXTENTS.0 as f64),
        ("MOST_PROGRESS", EXTENTS.1),
        ("AE1_C", steel.ae1_c),
        ("AE3_C", steel.ae3_c),
        ("CARBON", steel.composition().c),
        ("EUTECTOID_CARBON", steel.eutectoid_carbon),
        ("FERRITE_CARBON", FERRITE_CARBON),
        ("HAS_FERRITE", f64::from(steel.stock_ferrite > 0.0)),
        ("MARTENSITE_J_M3", stored(2) - stored(0)),
        ("MARTENSITE_W_M_K", steel.conductivity_w_m_k(&only(2), Kelvin::ROOM)),
        ("FINE_GRAIN", fine),
        ("LN_GRAIN_UM", ln_grain_um(-(fine - USUAL_GRAIN_NUMBER).max(0.0))),
        ("GRAIN_INHERITED", GRAIN_INHERITED),
        ("GROWTH_EXPONENT", GROWTH_EXPONENT),
        ("FERRITE_BY_GRAIN", kinetics::GRAIN_EXPONENT[0]),
        ("PEARLITE_BY_GRAIN", kinetics::GRAIN_EXPONENT[1]),
        ("BAINITE_BY_GRAIN", kinetics::GRAIN_EXPONENT[2]),
        ("PIECE_K", PIECE_K),
        ("RATE_RANGE_K", RATE_RANGE_K),
        ("AUSTENITISING_S", AUSTENITISING_S),
        ("REHEATED_K", REHEATED_K),
        ("RETAINED_BELOW_C", RETAINED_BELOW_C),
        ("UNTEMPERED", tempering::UNTEMPERED),
        ("TEMPER_CONSTANT", tempering::CONSTANT),
        ("DECOMPOSES_FROM", tempering::DECOMPOSITION.0),
        ("DECOMPOSES_BY", tempering::DECOMPOSITION.1),
    ]
}

/// A point as the shader's `Point`.
pub fn pack(p: &Point) -> [f32; 16] {
    let [f, q, b] = p.progress;
    let rows = [
        [p.ferrite, p.pearlite, p.bainite, p.martensite],
        [f, q, b, p.coldest_c],
        [p.carbon, p.ms_c, p.martensite_per_k, p.temper],
        [p.fall_k, p.fall_s, p.grain_number, p.diffusion_m2],
    ];
    std::array::from_fn(|i| rows[i / 4][i % 4] as f32)
}

/// The inverse of [`pack`].
pub fn unpack(packed: &[f32; 16]) -> Point {
    let row = |row: usize| -> [f64; 4] { std::array::from_fn(|i| packed[4 * row + i].into()) };
    let [ferrite, pearlite, bainite, martensite] = row(0);
    let [f, q, b, coldest_c] = row(1);
    let [carbon, ms_c, martensite_per_k, temper] = row(2);
    let [fall_k, fall_s, grain_number, diffusion_m2] = row(3);
    Point {
        ferrite,
        pearlite,
        bainite,
        martensite,
        progress: [f, q, b],
        carbon,
        ms_c,
        martensite_per_k,
        coldest_c,
        fall_k,
        fall_s,
        temper,
        grain_number,
        diffusion_m2,
    }
}
