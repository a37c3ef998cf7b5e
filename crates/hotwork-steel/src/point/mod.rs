//! The history of one point of steel, advanced along a path of temperature.
//!
//! Above Ae1 austenite forms, carbide dissolves and the grain grows. Below Ae3 austenite turns to
//! ferrite, pearlite and bainite as time allows, and below Ms to martensite whatever the time.
//! Reheating tempers. Each law is integrated in a form that is stable at any step.
//!
//! Limits: ferrite that forms on cooling does not enrich the austenite, stress does not move the
//! transformations, and martensite does not temper until it is reheated, since the as-quenched
//! hardness already holds what an ordinary quench does.

pub mod twin;

use hotwork_core::Kelvin;

use crate::grade::USUAL_GRAIN_NUMBER;
use crate::hardness::{self, AUSTENITE_HV, STOCK_LOG_RATE};
use crate::steel::FERRITE_CARBON;
use crate::tempering::{self, UNTEMPERED};
use crate::thermal::GAS_CONSTANT_J_MOL_K;
use crate::{Phases, Steel, critical, kinetics, thermal};

/// A path is followed in pieces no wider than this, over which a rate is near its middle value.
const PIECE_K: f64 = 8.0;

/// The cooling rate is timed over this range below Ae1.
const RATE_RANGE_K: f64 = 80.0;

/// The time constant with which austenite forms. A typical value.
const AUSTENITISING_S: f64 = 1.0;

/// Coarse carbide dissolves with a time constant of 200 s at 840 °C, and with the activation energy
/// of chromium's diffusion. Typical values.
const CARBIDE: (f64, Kelvin, f64) = (200.0, Kelvin::from_celsius(840.0), 250e3);

/// The share of a coarse grain's excess, in ASTM numbers, that new austenite inherits. Chosen so
/// that three cycles repair an overheated blade, as smiths find.
const GRAIN_INHERITED: f64 = 0.4;

/// The exponent of time in the growth of grains.
const GROWTH_EXPONENT: f64 = 0.211;

/// A point counts as reheated this far above the coldest that it has been.
const REHEATED_K: f64 = 5.0;

/// Austenite counts as retained once it has been this cold.
const RETAINED_BELOW_C: f64 = 100.0;

/// Fully spheroidised steel against lamellar stock. A typical ratio of their hardness.
const SPHEROIDISED: f64 = 0.72;

/// Austenite below this share counts as gone.
const TRACE: f64 = 1e-9;

/// One point of steel. Its temperature belongs to the caller.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Point {
    ferrite: f64,
    pearlite: f64,
    bainite: f64,
    martensite: f64,
    /// Scheil's sum for each product since the austenite formed.
    progress: [f64; 3],
    /// Per cent of carbon in the austenite, and so in what it turns to.
    carbon: f64,
    /// Ms of that carbon.
    ms_c: f64,
    /// The rate of the Koistinen-Marburger law for that carbon.
    martensite_per_k: f64,
    /// The coldest since austenite last formed.
    coldest_c: f64,
    /// How far the austenite has fallen through the first [`RATE_RANGE_K`] below Ae1, and how long
    /// that took.
    fall_k: f64,
    fall_s: f64,
    /// The Hollomon-Jaffe parameter.
    temper: f64,
    /// The ASTM number of the austenite grain, present or former.
    grain_number: f64,
    /// The diffusivity of carbon, integrated over the time spent as austenite.
    diffusion_m2: f64,
}

impl Point {
    /// Slowly cooled stock that is in equilibrium at `temperature`.
    pub fn new(steel: &Steel, temperature: Kelvin) -> Self {
        let celsius = temperature.to_celsius();
        let austenite = steel.equilibrium_austenite(celsius);
        let ferrite = match celsius > steel.ae1_c {
            true => steel.equilibrium_ferrite(celsius),
            false => steel.stock_ferrite,
        };
        let mut point = Self {
            ferrite,
            pearlite: (1.0 - ferrite - austenite).max(0.0),
            bainite: 0.0,
            martensite: 0.0,
            progress: [0.0; 3],
            carbon: 0.0,
            ms_c: 0.0,
            martensite_per_k: 0.0,
            coldest_c: celsius,
            fall_k: 0.0,
            fall_s: 0.0,
            temper: UNTEMPERED,
            grain_number: steel.grade().grain_number,
            diffusion_m2: 0.0,
        };
        let carbon = match steel.stock_ferrite > 0.0 {
            true => point.carbon_outside_ferrite(steel),
            false => steel.soluble_carbon(celsius),
        };
        point.set_carbon(steel, carbon);
        point
    }

    /// Follows a temperature that goes evenly from `from` to `to` in `seconds`.
    #[inline]
    pub fn advance(&mut self, steel: &Steel, from: Kelvin, to: Kelvin, seconds: f64) {
        let (from_c, to_c) = (from.to_celsius(), to.to_celsius());
        // Nothing depends on time in a point that only cools further below Ms.
        if from_c <= self.ms_c && from_c.max(to_c) <= self.coldest_c + REHEATED_K {
            return self.form_martensite(to_c);
        }
        let pieces = (((to_c - from_c).abs() / PIECE_K) as usize).min(400) + 1;
        let (step_k, step_s) = ((to_c - from_c) / pieces as f64, seconds / pieces as f64);
        for piece in 0..pieces {
            let start_c = from_c + step_k * piece as f64;
            self.follow_piece(steel, start_c, start_c + step_k, step_s);
        }
    }

    fn follow_piece(&mut self, steel: &Steel, from_c: f64, to_c: f64, seconds: f64) {
        let middle_c = 0.5 * (from_c + to_c);
        if self.austenite() > TRACE {
            self.time_fall(steel, from_c, to_c, seconds);
            self.decompose(steel, from_c, to_c, seconds);
        }
        if to_c > steel.ae1_c {
            (self.fall_k, self.fall_s) = (0.0, 0.0);
            self.form_austenite(steel, from_c, to_c, seconds);
            self.dissolve_carbide(steel, middle_c, seconds);
            self.grow_grain(steel, middle_c, seconds);
            self.diffuse_carbon(steel, middle_c, seconds);
        }
        if middle_c > self.coldest_c + REHEATED_K && self.austenite() < 1.0 - TRACE {
            self.temper(middle_c.min(steel.ae1_c), seconds);
        }
        self.form_martensite(to_c);
    }

    /// The hardness of pearlite and bainite follows the cooling rate near 700 °C. Latent heat can stall
    /// the cooling just there, so the rate is a mean over a range, or until the austenite is gone.
    fn time_fall(&mut self, steel: &Steel, from_c: f64, to_c: f64, seconds: f64) {
        let floor_c = steel.ae1_c - RATE_RANGE_K;
        if self.coldest_c <= floor_c || to_c > steel.ae1_c || self.austenite() < 0.01 {
            return;
        }
        let outside_k = (from_c - steel.ae1_c).max(0.0) + (floor_c - to_c).max(0.0);
        let share = if outside_k > 0.0 { 1.0 - outside_k / (from_c - to_c) } else { 1.0 };
        self.fall_s += share * seconds;
        self.fall_k = self.fall_k.max(steel.ae1_c - to_c.max(floor_c));
    }

    /// log₁₀ of that rate in K/h, from a slow anneal to the skin of a brine quench.
    fn log_rate(&self) -> f64 {
        if self.fall_k > 0.0 {
            (3600.0 * self.fall_k / self.fall_s).log10().clamp(1.0, 6.6)
        } else {
            STOCK_LOG_RATE
        }
    }

    /// Relaxes towards the austenite of equilibrium, exactly for a target that moves evenly.
    fn form_austenite(&mut self, steel: &Steel, from_c: f64, to_c: f64, seconds: f64) {
        let (before, target) = (self.austenite(), steel.equilibrium_austenite(to_c));
        if target <= before {
            // Austenite that was cooled but never began to change also starts afresh.
            if target == 1.0 {
                (self.progress, self.coldest_c) = ([0.0; 3], to_c);
            }
            return;
        }
        let first_target = steel.equilibrium_austenite(from_c).clamp(before, target);
        let time = (seconds / AUSTENITISING_S).max(1e-12);
        let closed = -(-time).exp_m1();
        let gain =
            (first_target - before) * closed + (target - first_target) * (1.0 - closed / time);

        // Structures that hold carbide go first, and free ferrite last.
        let with_carbide = self.pearlite + self.bainite + self.martensite;
        let kept = if with_carbide > gain { 1.0 - gain / with_carbide } else { 0.0 };
        self.pearlite *= kept;
        self.bainite *= kept;
        self.martensite *= kept;
        self.ferrite = (self.ferrite - (gain - with_carbide).max(0.0)).max(0.0);

        let carbon = if steel.stock_ferrite > 0.0 {
            self.carbon_outside_ferrite(steel)
        } else {
            let fresh = gain / (before + gain).max(TRACE);
            self.carbon + (steel.eutectoid_carbon - self.carbon) * fresh
        };
        self.set_carbon(steel, carbon);
        let fine = steel.grade().grain_number;
        self.grain_number = fine + (self.grain_number - fine) * GRAIN_INHERITED.powf(gain);
        self.progress = [0.0; 3];
        self.coldest_c = to_c;
        if self.austenite() > 0.999 {
            self.temper = UNTEMPERED;
        }
    }

    fn carbon_outside_ferrite(&self, steel: &Steel) -> f64 {
        let left = steel.composition().c - FERRITE_CARBON * self.ferrite;
        (left / (1.0 - self.ferrite)).min(steel.eutectoid_carbon)
    }

    fn set_carbon(&mut self, steel: &Steel, carbon: f64) {
        if carbon != self.carbon {
            self.carbon = carbon;
            self.ms_c = critical::ms_c(steel.composition(), carbon);
            self.martensite_per_k = critical::martensite_rate_per_k(steel.composition(), carbon);
        }
    }

    /// Carbide beyond that of pearlite dissolves, or forms again, until austenite is saturated.
    fn dissolve_carbide(&mut self, steel: &Steel, celsius: f64, seconds: f64) {
        let missing = steel.soluble_carbon(celsius) - self.carbon;
        if steel.stock_ferrite > 0.0 || missing.abs() < 1e-6 {
            return;
        }
        let rate = carbide_rate_per_s(Kelvin::from_celsius(celsius));
        self.set_carbon(steel, self.carbon - missing * (-rate * seconds).exp_m1());
    }

    /// A grade that is finer than usual is pinned by its carbides, and coarsens in proportion.
    fn grow_grain(&mut self, steel: &Steel, celsius: f64, seconds: f64) {
        let ln_k_um = ln_growth_um(steel, Kelvin::from_celsius(celsius));
        let pinned = (steel.grade().grain_number - USUAL_GRAIN_NUMBER).max(0.0);
        let ln_size_um = ln_grain_um(self.grain_number - pinned);
        let added = seconds * self.austenite() * ((ln_k_um - ln_size_um) / GROWTH_EXPONENT).exp();
        self.grain_number -= NUMBERS_PER_LN_SIZE * GROWTH_EXPONENT * added.ln_1p();
    }

    fn diffuse_carbon(&mut self, steel: &Steel, celsius: f64, seconds: f64) {
        let diffusivity_m2_s = surface_diffusivity_m2_s(steel, Kelvin::from_celsius(celsius));
        self.diffusion_m2 += diffusivity_m2_s * seconds * self.austenite();
    }

    /// Ferrite, pearlite and bainite. Each takes the same share of what it can still take as its
    /// extent does of what is left to 1.
    fn decompose(&mut self, steel: &Steel, from_c: f64, to_c: f64, seconds: f64) {
        let (low_c, high_c) = (from_c.min(to_c), from_c.max(to_c));
        if low_c >= steel.ae3_c || high_c <= self.ms_c {
            return;
        }
        let speeds = steel.speeds(self.carbon, self.grain_number);
        let bs_c = critical::bs_c(steel.composition(), self.carbon);
        // The rates jump at Bs and Ms, so each range gets just the time spent in it.
        for (floor_c, ceiling_c) in [(bs_c.max(self.ms_c), steel.ae3_c), (self.ms_c, bs_c)] {
            let (bottom_c, top_c) = (low_c.max(floor_c), high_c.min(ceiling_c));
            if top_c < bottom_c {
                continue;
            }
            let share = if high_c > low_c { (top_c - bottom_c) / (high_c - low_c) } else { 1.0 };
            let celsius = 0.5 * (bottom_c + top_c);
            let rates = steel.rates_per_s(&speeds, (bs_c, self.ms_c), celsius);
            let [ferrite, pearlite, bainite] = std::array::from_fn(|i| {
                if rates[i] == 0.0 {
                    return 0.0;
                }
                let before = kinetics::extent(self.progress[i]);
                self.progress[i] += rates[i] * seconds * share;
                match kinetics::extent(self.progress[i]) {
                    1.0 => 1.0,
                    after => (after - before) / (1.0 - before),
                }
            });
            if ferrite > 0.0 {
                let room = (steel.equilibrium_ferrite(celsius) - self.ferrite).max(0.0);
                let unclaimed = 1.0 - kinetics::extent(self.progress[1]);
                self.ferrite += (ferrite * room * unclaimed).min(self.austenite());
            }
            self.pearlite += pearlite * self.austenite();
            self.bainite += bainite * self.austenite();
        }
    }

    /// Koistinen and Marburger (1959): each kelvin of new cold below Ms takes the same share of
    /// the austenite that is left.
    #[inline]
    fn form_martensite(&mut self, celsius: f64) {
        if celsius >= self.coldest_c {
            return;
        }
        let new_cold_k = self.coldest_c.min(self.ms_c) - celsius;
        self.coldest_c = celsius;
        if new_cold_k > 0.0 && self.austenite() > TRACE {
            let formed = -self.austenite() * (-self.martensite_per_k * new_cold_k).exp_m1();
            self.martensite += formed;
            // Fresh martensite dilutes the tempering of the old.
            self.temper += (UNTEMPERED - self.temper) * formed / self.martensite.max(TRACE);
        }
    }

    /// Retained austenite that decomposes joins the tempered martensite, which it resembles.
    fn temper(&mut self, celsius: f64, seconds: f64) {
        let left_before = tempering::austenite_left(self.temper);
        self.temper = tempering::advance(self.temper, Kelvin::from_celsius(celsius).0, seconds);
        if self.coldest_c < RETAINED_BELOW_C && left_before > 0.0 {
            let decomposed = 1.0 - tempering::austenite_left(self.temper) / left_before;
            self.martensite += decomposed * self.austenite();
        }
    }

    /// The share of austenite.
    #[inline]
    pub fn austenite(&self) -> f64 {
        (1.0 - self.ferrite - self.pearlite - self.bainite - self.martensite).max(0.0)
    }

    /// The share of free ferrite, which [`Self::phases`] counts together with pearlite.
    pub fn ferrite(&self) -> f64 {
        self.ferrite
    }

    /// The share of each structure.
    #[inline]
    pub fn phases(&self) -> Phases {
        Phases {
            ferrite_pearlite: self.ferrite + self.pearlite,
            bainite: self.bainite,
            martensite: self.martensite,
            retained_austenite: self.austenite(),
        }
    }

    /// The Vickers hardness that these phases have at room temperature, mixed by volume.
    pub fn hv(&self, steel: &Steel) -> f64 {
        let (x, fit) = (steel.composition(), &steel.coefficients);
        let soft_hv = |log_rate| hardness::ferrite_pearlite_hv(x, fit, log_rate);
        let martensite = hardness::martensite_hv(self.carbon) + steel.grade().martensite_offset_hv;
        let log_rate = self.log_rate();
        let pearlite = soft_hv(log_rate).min(martensite);
        let bainite = hardness::bainite_hv(x, fit, self.carbon, log_rate);
        let bainite = bainite.max(soft_hv(log_rate.min(3.0))).min(martensite);

        let hard = self.martensite + self.austenite();
        let quenched = match hard > TRACE {
            true => (self.martensite * martensite + self.austenite() * AUSTENITE_HV) / hard,
            false => martensite,
        };
        // No structure stays harder than martensite that has had the same temper.
        let softest = SPHEROIDISED * soft_hv(STOCK_LOG_RATE);
        let tempered = |hv: f64| match self.temper > UNTEMPERED {
            true => tempering::tempered_hv(x, self.carbon, hv, self.temper).max(softest.min(hv)),
            false => hv,
        };
        let cap = tempered(martensite);
        hard * tempered(quenched)
            + self.bainite * bainite.min(cap)
            + (self.ferrite + self.pearlite) * pearlite.min(cap)
    }

    /// The latent heat taken up for each kelvin by which a step that led from `before` to this
    /// point would have ended warmer. An estimate, for linearising a heat balance.
    #[inline]
    pub fn latent_capacity_j_m3_k(
        &self,
        steel: &Steel,
        before: &Self,
        at: Kelvin,
        seconds: f64,
    ) -> f64 {
        let celsius = at.to_celsius();
        if celsius < self.ms_c && celsius < before.coldest_c {
            return thermal::martensite_latent_j_m3(celsius)
                * self.martensite_per_k
                * self.austenite();
        }
        if celsius > steel.ae1_c && self.austenite() > before.austenite() {
            let slope = steel.equilibrium_austenite(celsius + 0.05)
                - steel.equilibrium_austenite(celsius - 0.05);
            let time = (seconds / AUSTENITISING_S).max(1e-12);
            return thermal::latent_j_m3(celsius) * 10.0 * slope * (1.0 + (-time).exp_m1() / time);
        }
        0.0
    }

    /// Where this point's austenite starts to turn to martensite.
    pub fn ms(&self) -> Kelvin {
        Kelvin::from_celsius(self.ms_c)
    }

    /// Per cent of carbon in the austenite, or in what it has turned to.
    pub fn dissolved_carbon(&self) -> f64 {
        self.carbon
    }

    /// How far tempering has taken the carbon out of its martensite, from 0 when fresh to 1 after
    /// about 2 h at 430 °C.
    pub(crate) fn tempering(&self) -> f64 {
        ((self.temper - UNTEMPERED) / 7.0).clamp(0.0, 1.0)
    }

    /// How fast it last cooled as austenite, just below Ae1.
    pub fn cooling_rate_k_s(&self) -> f64 {
        10_f64.powf(self.log_rate()) / 3600.0
    }

    /// The ASTM number of the austenite grain, present or former. Lower is coarser.
    pub fn grain_number(&self) -> f64 {
        self.grain_number
    }

    /// Gives it the grain that recrystallisation after forging leaves.
    pub fn set_grain_number(&mut self, grain_number: f64) {
        self.grain_number = grain_number;
    }

    /// The mean diameter of that grain.
    pub fn grain_size_m(&self) -> f64 {
        grain_size_m(self.grain_number)
    }

    /// How deep a bare surface with this history has lost a tenth of its carbon or more, in a gas
    /// that takes all that reaches it. An upper bound: scale and coatings slow the loss.
    pub fn decarburised_depth_m(&self) -> f64 {
        // Carbon follows erf(x / 2√(Dt)), which is 0.9 at 1.163.
        2.0 * 1.163 * self.diffusion_m2.sqrt()
    }
}

fn carbide_rate_per_s(at: Kelvin) -> f64 {
    let (time_s, known_at, activation_j_mol) = CARBIDE;
    (activation_j_mol / GAS_CONSTANT_J_MOL_K * (1.0 / known_at.0 - 1.0 / at.0)).exp() / time_s
}

/// ln k of the law of grain growth, d = k t^0.211 in micrometres (from the CQT project).
fn ln_growth_um(steel: &Steel, at: Kelvin) -> f64 {
    let x = steel.composition();
    let activation = 89_098.0 + 3581.0 * x.c + 1211.0 * x.ni + 1443.0 * x.cr + 4031.0 * x.mo;
    11.2473 - activation / (GAS_CONSTANT_J_MOL_K * at.0)
}

/// In austenite with this much carbon, in weight per cent (Tibbetts 1980).
pub fn carbon_diffusivity_m2_s(carbon: f64, at: Kelvin) -> f64 {
    4.7e-5 * (-1.6 * carbon - (37_000.0 - 6600.0 * carbon) / (1.987 * at.0)).exp()
}

/// The same, halfway to a bare surface.
fn surface_diffusivity_m2_s(steel: &Steel, at: Kelvin) -> f64 {
    carbon_diffusivity_m2_s(0.5 * steel.composition().c, at)
}

/// Two ASTM numbers halve the grain's diameter.
const NUMBERS_PER_LN_SIZE: f64 = 2.0 / std::f64::consts::LN_2;

/// The mean diameter of a grain of that ASTM number.
pub fn grain_size_m(grain_number: f64) -> f64 {
    1e-6 * ln_grain_um(grain_number).exp()
}

/// ASTM E112: G = -6.644 log₁₀(d in mm) - 2.954.
fn ln_grain_um(grain_number: f64) -> f64 {
    3.0 * std::f64::consts::LN_10 - (grain_number + 2.954) / NUMBERS_PER_LN_SIZE
}
