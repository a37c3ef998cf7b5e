//! Heat in the work: conduction between its material points, and what its surface meets.
//!
//! Finite volumes on the points' own lattice, by the backward Euler method. A link keeps its volume,
//! so it conducts as the inverse square of its length. Shear of the lattice is ignored.
//! The solver of `hotwork-billet` cannot serve here, since it is made for cells that never move.

use hotwork_core::Kelvin;
use hotwork_steel::thermal::{STEFAN_BOLTZMANN_W_M2_K4, enthalpy_j_m3};
use rayon::prelude::*;

use crate::Matter;
use crate::material::Material;
use crate::points::Points;

/// What lies around the work.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Around {
    /// Its temperature.
    pub temperature: Kelvin,
    /// The coefficient of heat transfer, besides radiation.
    pub convection_w_m2_k: f64,
}

impl Around {
    /// Still air.
    pub fn air(temperature: Kelvin) -> Self {
        Self { temperature, convection_w_m2_k: 15.0 }
    }

    /// The blown flame and hot walls of a forge.
    pub fn forge(temperature: Kelvin) -> Self {
        Self { temperature, convection_w_m2_k: 60.0 }
    }

    /// The whole coefficient of heat transfer of a surface at `kelvin`.
    pub(crate) fn coefficient_w_m2_k(&self, kelvin: f64, emissivity: f64) -> f64 {
        let far = self.temperature.0;
        self.convection_w_m2_k
            + emissivity * STEFAN_BOLTZMANN_W_M2_K4 * (kelvin * kelvin + far * far) * (kelvin + far)
    }
}

/// Some of the points, with the links between them.
pub(crate) struct Network {
    /// In rising order.
    pub points: Vec<u32>,
    /// Two places in `points`, and the area between them over their distance.
    links: Vec<(u32, u32, f64)>,
    /// Each point's share of the surface.
    pub bare_m2: Vec<f64>,
}

impl Network {
    pub fn new(all: &Points, points: Vec<u32>) -> Self {
        let (mut links, mut stretches) = (Vec::new(), vec![glam::Vec3::ONE; points.len()]);
        let whole = points.len() == all.at.len();
        for (from, &point) in points.iter().enumerate() {
            let site = &all.sites[point as usize];
            for (axis, next) in site.next.into_iter().enumerate() {
                let found = if whole { Ok(next as usize) } else { points.binary_search(&next) };
                let Some(to) = found.ok().filter(|&to| to < points.len()) else { continue };
                let length_m = all.at[point as usize].distance(all.at[next as usize]);
                let stretch = (length_m as f32 / site.sown_m[axis]).clamp(0.05, 20.0);
                (stretches[from][axis], stretches[to][axis]) = (stretch, stretch);
                let volume_m3 = 0.5 * (site.volume_m3 + all.sites[next as usize].volume_m3);
                let length_m = f64::from(stretch * site.sown_m[axis]);
                links.push((from as u32, to as u32, volume_m3 / length_m.powi(2)));
            }
        }
        let bare_m2 = (points.iter().zip(stretches)).map(|(&point, stretch)| {
            (all.sites[point as usize].bare_m2 / stretch).element_sum().into()
        });
        Self { bare_m2: bare_m2.collect(), points, links }
    }

    /// Scales the shares of the surface so that they make up `area_m2`.
    pub fn fit_area(&mut self, area_m2: f64) {
        let sum_m2: f64 = self.bare_m2.iter().sum();
        if sum_m2 > 0.0 {
            self.bare_m2.iter_mut().for_each(|bare_m2| *bare_m2 *= area_m2 / sum_m2);
        }
    }

    /// How much warmer each point is after `seconds` with its phases as they are, when its share of
    /// the surface meets `far_k` through the coefficient that `coefficient_w_m2_k` gives for its kelvin.
    pub fn conduct(
        &self,
        all: &Points,
        material: &Material,
        (far_k, coefficient_w_m2_k): (f64, impl Fn(f64) -> f64),
        seconds: f64,
    ) -> Vec<f64> {
        let count = self.points.len();
        let (mut own, mut flux, mut conductivity) =
            (vec![0.0; count], vec![0.0; count], vec![0.0; count]);
        let kelvin = |i: u32| all.matter[self.points[i as usize] as usize].kelvin;
        for (i, &point) in self.points.iter().enumerate() {
            let (matter, volume_m3) =
                (&all.matter[point as usize], all.sites[point as usize].volume_m3);
            conductivity[i] =
                material.steel.conductivity_w_m_k(&matter.point.phases(), Kelvin(matter.kelvin));
            own[i] = matter.capacity_j_m3_k() * volume_m3 / seconds;
            if self.bare_m2[i] > 0.0 {
                let depth_m = (0.5 * volume_m3 / self.bare_m2[i]).min(0.5 * all.pitch_m);
                let resistance =
                    coefficient_w_m2_k(matter.kelvin).recip() + depth_m / conductivity[i];
                own[i] += self.bare_m2[i] / resistance;
                flux[i] = self.bare_m2[i] / resistance * (far_k - matter.kelvin);
            }
        }
        let mut diagonal = own;
        let links: Vec<(u32, u32, f64)> = (self.links.iter())
            .map(|&(a, b, shape_m)| {
                let w_k = 0.5 * shape_m * (conductivity[a as usize] + conductivity[b as usize]);
                for (here, there) in [(a, b), (b, a)] {
                    diagonal[here as usize] += w_k;
                    flux[here as usize] += w_k * (kelvin(there) - kelvin(here));
                }
                (a, b, w_k)
            })
            .collect();
        conjugate_gradients(&diagonal, &links, flux)
    }
}

/// Solves a matrix with that diagonal and the negatives of `links` beside it.
fn conjugate_gradients(
    diagonal: &[f64],
    links: &[(u32, u32, f64)],
    mut left: Vec<f64>,
) -> Vec<f64> {
    let measure = |left: &[f64]| left.iter().zip(diagonal).map(|(r, d)| r * r / d).sum::<f64>();
    let (mut answer, mut pushed) = (vec![0.0; left.len()], vec![0.0; left.len()]);
    let mut direction: Vec<f64> = left.iter().zip(diagonal).map(|(r, d)| r / d).collect();
    let mut size = measure(&left);
    let enough = 1e-5 * size;
    for _ in 0..500 {
        if size <= enough {
            break;
        }
        pushed.iter_mut().zip(diagonal.iter().zip(&direction)).for_each(|(q, (d, p))| *q = d * p);
        for &(a, b, value) in links {
            pushed[a as usize] -= value * direction[b as usize];
            pushed[b as usize] -= value * direction[a as usize];
        }
        let step = size / direction.iter().zip(&pushed).map(|(p, q)| p * q).sum::<f64>();
        answer.iter_mut().zip(&direction).for_each(|(x, p)| *x += step * p);
        left.iter_mut().zip(&pushed).for_each(|(r, q)| *r -= step * q);
        let turn = measure(&left) / size;
        size *= turn;
        direction
            .iter_mut()
            .zip(left.iter().zip(diagonal))
            .for_each(|(p, (r, d))| *p = r / d + turn * *p);
    }
    answer
}

/// Gives every point the heat that would warm it by its `rises_k` over `seconds`. Its phases follow,
/// and take or give their latent heat.
pub(crate) fn absorb(matter: &mut [Matter], material: &Material, rises_k: &[f64], seconds: f64) {
    matter.par_iter_mut().zip(rises_k).with_min_len(512).for_each(|(matter, rise_k)| {
        let (from_k, before) = (matter.kelvin, matter.point);
        let target = enthalpy_j_m3(&before.phases(), Kelvin(from_k + rise_k));
        let capacity = matter.capacity_j_m3_k();
        // How much too warm an end of the step is, with the phases that it would have.
        let mut excess_k = |to_k: f64| {
            matter.point = before;
            matter.point.advance(&material.steel, Kelvin(from_k), Kelvin(to_k), seconds);
            (enthalpy_j_m3(&matter.point.phases(), Kelvin(to_k)) - target) / capacity
        };
        let mut to_k = from_k + rise_k;
        let mut excess = excess_k(to_k);
        let mut bracket = [to_k - excess.max(0.0), to_k - excess.min(0.0)];
        for _ in 0..7 {
            if excess.abs() < 1.0 {
                break;
            }
            to_k = 0.5 * (bracket[0] + bracket[1]);
            excess = excess_k(to_k);
            bracket[usize::from(excess > 0.0)] = to_k;
        }
        matter.kelvin = to_k - excess;
        let fresh = changed_share(before.austenite(), matter.point.austenite());
        let grain_number = material.rest(
            matter,
            (0.5 * (from_k + matter.kelvin), matter.point.austenite()),
            seconds,
            fresh,
        );
        matter.point.set_grain_number(grain_number);
    });
}

/// The share of the shrinking phase that went when austenite changed from one share to another.
pub(crate) fn changed_share(from: f64, to: f64) -> f64 {
    let had = if to > from { 1.0 - from } else { from };
    if had > 0.3 { (to - from).abs() / had } else { (to - from).abs() / 0.3 }
}
