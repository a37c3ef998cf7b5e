//! Rough guides from hardness and grain to strength and toughness. None was checked against tests.

use crate::point::grain_size_m;

/// Tensile strength, at 3.3 MPa for each point of Vickers hardness. `None` above 650 HV, where steel
/// breaks in tension before it shows that strength.
pub fn tensile_strength_pa(hv: f64) -> Option<f64> {
    (hv <= 650.0).then_some(3.3e6 * hv)
}

/// What a change of grain size does, by the Hall-Petch law with Pickering's slopes for ferrite.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GrainEffect {
    /// The gain in yield strength; negative for a coarser grain.
    pub yield_change_pa: f64,
    /// How much warmer the steel turns brittle under impact; negative for a finer grain.
    pub brittle_shift_k: f64,
}

impl GrainEffect {
    /// The effect of going from one ASTM grain number to another.
    pub fn between(from_number: f64, to_number: f64) -> Self {
        let per_root_mm = |number: f64| (1e3 * grain_size_m(number)).sqrt().recip();
        let finer = per_root_mm(to_number) - per_root_mm(from_number);
        Self { yield_change_pa: 17.4e6 * finer, brittle_shift_k: -11.5 * finer }
    }
}
