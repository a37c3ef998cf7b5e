//! Which surroundings each patch of a body meets.

use crate::surroundings::Skin;
use crate::{Body, Patch, Surroundings};

/// The surroundings of every patch: one background, and zones laid over it in turn.
#[derive(Clone, Debug, PartialEq)]
pub struct Exposure {
    background: Surroundings,
    zones: Vec<Zone>,
}

#[derive(Clone, Debug, PartialEq)]
struct Zone {
    surroundings: Surroundings,
    /// How much of each patch it covers.
    shares: Vec<f32>,
}

impl Exposure {
    /// The same surroundings on the whole surface.
    pub fn all(surroundings: Surroundings) -> Self {
        Self { background: surroundings, zones: Vec::new() }
    }

    /// Lays `surroundings` over the share of each patch, from 0 to 1, that `share_of` gives.
    ///
    /// A zone that covers nothing leaves no trace, and one that covers all replaces the rest, so
    /// exposures compare equal while a billet moves about in one place.
    pub fn cover(
        &mut self,
        body: &Body,
        surroundings: &Surroundings,
        mut share_of: impl FnMut(&Patch) -> f64,
    ) {
        let shares: Vec<f32> =
            body.patches().iter().map(|patch| share_of(patch).clamp(0.0, 1.0) as f32).collect();
        if shares.iter().all(|&share| share == 1.0) {
            *self = Self::all(surroundings.clone());
        } else if shares.iter().any(|&share| share != 0.0) {
            self.zones.push(Zone { surroundings: surroundings.clone(), shares });
        }
    }

    /// The heat that leaves a patch whose surface is at `surface_k`.
    #[inline]
    pub(crate) fn flux_w_m2(&self, patch: usize, surface_k: f64, skin: Skin) -> f64 {
        let (mut flux, mut open) = (0.0, 1.0);
        for zone in self.zones.iter().rev() {
            let share = open * f64::from(zone.shares[patch]);
            if share != 0.0 {
                flux += share * zone.surroundings.flux_w_m2(surface_k, skin);
                open -= share;
            }
        }
        if open > 0.0 {
            flux += open * self.background.flux_w_m2(surface_k, skin);
        }
        flux
    }

    /// The coldest and the hottest of the surroundings, in kelvin.
    pub(crate) fn range_k(&self) -> (f64, f64) {
        let first = self.background.temperature.0;
        (self.zones.iter().map(|zone| zone.surroundings.temperature.0))
            .fold((first, first), |(low, high), kelvin| (low.min(kelvin), high.max(kelvin)))
    }
}
