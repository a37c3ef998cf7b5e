//! What time does to the work: it cools or warms, scales, and lets carbon even out.

use glam::{DAffine3, DVec3};
use hotwork_core::Kelvin;
use hotwork_steel::{Point, carbon_diffusivity_m2_s};

use crate::error::celsius;
use crate::heat::{Network, absorb, changed_share};
use crate::material::scaling_m2_s;
use crate::{Around, Finish, Work};

/// The change of temperature that a step aims at.
const STEP_K: f64 = 25.0;

/// A heat ends when the coldest point is this near to the forge.
const HEATED_K: f64 = 20.0;

/// Scale thinner than this clings.
const CLINGING_M: f64 = 2e-5;

/// The steel that the present heat has turned to scale.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Scale {
    /// The square of its depth, and the depth that has fallen off.
    grown_m2: f64,
    shed_m: f64,
}

impl Work {
    /// Its mean temperature.
    pub fn mean_kelvin(&self) -> f64 {
        self.points.mean(|_| true, |matter| matter.kelvin).unwrap_or(self.air.0)
    }

    /// Lets `seconds` pass in air or a forge.
    pub fn advance(&mut self, seconds: f64, around: Around) {
        let emissivity = self.emissivity;
        let coefficient = |kelvin| around.coefficient_w_m2_k(kelvin, emissivity);
        self.advance_in(seconds, (around.temperature, &coefficient), true, |_| false);
    }

    /// Lets `seconds` pass in the shop's air.
    pub fn rest(&mut self, seconds: f64) {
        self.advance(seconds, Around::air(self.air));
    }

    /// Lets `seconds` pass in a bath that keeps the air off, whose coefficient of heat transfer
    /// follows the kelvin of the surface.
    pub fn advance_in_bath(
        &mut self,
        seconds: f64,
        bath: Kelvin,
        coefficient_w_m2_k: &dyn Fn(f64) -> f64,
    ) {
        self.advance_in(seconds, (bath, coefficient_w_m2_k), false, |_| false);
    }

    /// Heats it through in a forge at that temperature, and gives the seconds that it took.
    pub fn reheat(&mut self, to: Kelvin) -> f64 {
        self.descale();
        self.played = None;
        let (forge, emissivity) = (Around::forge(to), self.emissivity);
        let coefficient = |kelvin| forge.coefficient_w_m2_k(kelvin, emissivity);
        let heated = |work: &Self| work.points.matter.iter().all(|m| m.kelvin > to.0 - HEATED_K);
        let seconds = self.advance_in(1e6, (to, &coefficient), true, heated);
        self.diffuse_carbon();
        seconds
    }

    /// Knocks off all its scale. On bare steel it grows fast again.
    pub fn descale(&mut self) {
        self.shed_scale();
        self.scale = Scale::default();
    }

    /// Gives the seconds that passed before it was `done`.
    fn advance_in(
        &mut self,
        seconds: f64,
        (far, coefficient_w_m2_k): (Kelvin, &dyn Fn(f64) -> f64),
        oxidising: bool,
        done: impl Fn(&Self) -> bool,
    ) -> f64 {
        if !(seconds > 0.0 && seconds.is_finite()) {
            return 0.0;
        }
        self.refresh();
        let mut network = Network::new(&self.points, (0..self.points.at.len() as u32).collect());
        let area_m2 = self.surface.area_m2();
        network.fit_area(area_m2);
        let mut kelvin = self.mean_kelvin();
        let rate_k_s = coefficient_w_m2_k(kelvin) * (kelvin - far.0).abs() * area_m2
            / (4.5e6 * self.volume_m3);
        let (mut left_s, mut next_s) = (seconds, (0.7 * STEP_K / rate_k_s).min(5.0));
        while left_s > 0.0 && !done(self) {
            let step_s = left_s / (left_s / next_s).ceil();
            let rises_k =
                network.conduct(&self.points, &self.material, (far.0, coefficient_w_m2_k), step_s);
            absorb(&mut self.points.matter, &self.material, &rises_k, step_s);
            let before_k = std::mem::replace(&mut kelvin, self.mean_kelvin());
            self.age(step_s, Kelvin(0.5 * (before_k + kelvin)), oxidising);
            let spread_k =
                (rises_k.iter().map(|k| k * k).sum::<f64>() / rises_k.len() as f64).sqrt();
            // Near the end of a heat, steps shorten so that it does not soak for longer than it must.
            let wanted_k = STEP_K.min(0.3 * (kelvin - far.0).abs() + 1.0);
            next_s = (step_s * wanted_k / spread_k).clamp(0.3 * step_s, 2.0 * next_s).max(1e-3);
            left_s -= step_s;
        }
        self.look_for_burning();
        seconds - left_s.max(0.0)
    }

    /// Grows scale and lets carbon spread for `seconds` at one temperature.
    fn age(&mut self, seconds: f64, temperature: Kelvin, oxidising: bool) {
        if oxidising {
            self.scale.grown_m2 += seconds * scaling_m2_s(temperature.0);
            if self.scale.grown_m2.sqrt() - self.scale.shed_m > 0.1 * CLINGING_M
                && temperature.0 > 873.0
            {
                self.finish = Finish::default();
            }
        }
        if temperature > self.steel().ae1() {
            let carbon = self.steel().composition().c;
            self.carbon_spread_m2 += seconds * carbon_diffusivity_m2_s(carbon, temperature);
        }
    }

    /// Lets `seconds` pass at a mean temperature while another solver has the heat and the phases:
    /// the work scales, recovers and diffuses. `austenite` is the mean share before and after.
    pub fn follow(
        &mut self,
        seconds: f64,
        temperature: Kelvin,
        austenite: [f64; 2],
        oxidising: bool,
    ) {
        self.age(seconds, temperature, oxidising);
        let fresh = changed_share(austenite[0], austenite[1]).min(1.0);
        if temperature.0 > 600.0 || fresh > 0.0 {
            for matter in &mut self.points.matter {
                self.material.rest(matter, (temperature.0, austenite[1]), seconds, fresh);
            }
            self.look_for_burning();
        }
    }

    /// Takes the temperature and the phases back from that other solver.
    pub fn adopt(&mut self, at: impl Fn(DVec3) -> (Kelvin, Point)) {
        for (&place_m, matter) in self.points.at.iter().zip(&mut self.points.matter) {
            (Kelvin(matter.kelvin), matter.point) = at(place_m);
        }
        self.diffuse_carbon();
    }

    fn look_for_burning(&mut self) {
        if self.points.matter.iter().any(|matter| matter.burnt) {
            self.remark_once("burnt", |work| {
                format!(
                    "The steel was burnt: above about {} the grain boundaries of {} start to melt, \
                     and it will crack at the first tension. Keep it under {}.",
                    celsius(work.material.burning_k()),
                    work.steel().name(),
                    celsius(work.material.burning_k() - 50.0),
                )
            });
        }
    }

    /// Knocks off the scale that has grown. The work thins evenly by as much, so it keeps its layers.
    pub(crate) fn shed_scale(&mut self) {
        let depth_m = self.scale.grown_m2.sqrt() - self.scale.shed_m;
        if depth_m < CLINGING_M {
            return;
        }
        self.scale.shed_m += depth_m;
        let shadows_m2 = self.surface.shadows_m2();
        let mut lost = depth_m * self.surface.area_m2() / self.volume_m3 * shadows_m2
            / shadows_m2.element_sum();
        if self.profile.is_some() {
            lost.y = lost.x;
        }
        let (middle, before_m3) =
            (DAffine3::from_translation(self.bounds().centre()), self.volume_m3);
        self.transform(middle * DAffine3::from_scale((-lost).exp()) * middle.inverse());
        self.tally.scale_m3 += before_m3 - self.volume_m3;
    }

    /// Gives the stack the diffusion that is owed to it, at the layers' present thickness.
    pub(crate) fn diffuse_carbon(&mut self) {
        let spread_m2 = std::mem::take(&mut self.carbon_spread_m2);
        if spread_m2 > 0.0 && self.stack.is_mixed() {
            self.stack.diffuse(spread_m2 * self.thinning().powi(2));
        }
    }

    /// How many times thinner its layers are than in the stock: the median over some of its points.
    pub(crate) fn thinning(&self) -> f64 {
        let step_m = 0.1 * self.points.pitch_m;
        let gradient = |&at: &DVec3| {
            let here_m = self.trail.trace(at).1;
            DVec3::from(DVec3::AXES.map(|axis| self.trail.trace(at + step_m * axis).1 - here_m))
                .length()
        };
        let some = self.points.at.iter().step_by((self.points.at.len() / 97) | 1);
        let mut gradients: Vec<f64> = some.map(gradient).collect();
        gradients.sort_by(f64::total_cmp);
        gradients[gradients.len() / 2] / step_m
    }

    /// The least and the most per cent of carbon across its layers.
    pub fn carbon_range(&self) -> [f64; 2] {
        let mut stack = self.stack.clone();
        stack.diffuse(self.carbon_spread_m2 * self.thinning().powi(2));
        stack.carbon_range()
    }
}
