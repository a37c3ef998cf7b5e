//! The quenchants and the kinds of furnace that a scene can name.

use hotwork_billet::Surroundings;
use hotwork_core::Kelvin;

use crate::format::OneOf;

/// One of [`Surroundings::named`], and what a scene needs to know of it besides.
pub(crate) struct Quenchant {
    pub word: &'static str,
    /// There is none for a gas or for plates.
    pub liquid: Option<Liquid>,
}

pub(crate) struct Liquid {
    /// From where it freezes or turns to wax, to where it boils, burns or breaks down.
    pub range_c: [f64; 2],
    /// The colour of a tank of it, as linear RGB.
    pub color: [f32; 3],
}

const OIL: Option<Liquid> = Some(Liquid { range_c: [-10.0, 250.0], color: [0.014, 0.007, 0.002] });

static QUENCHANTS: [Quenchant; 9] = [
    Quenchant { word: "air", liquid: None },
    Quenchant { word: "oil", liquid: OIL },
    Quenchant {
        word: "water",
        liquid: Some(Liquid { range_c: [0.0, 100.0], color: [0.012, 0.04, 0.055] }),
    },
    Quenchant {
        word: "brine",
        liquid: Some(Liquid { range_c: [-7.0, 102.0], color: [0.03, 0.06, 0.055] }),
    },
    Quenchant { word: "fast oil", liquid: OIL },
    Quenchant { word: "slow oil", liquid: OIL },
    Quenchant {
        word: "salt",
        liquid: Some(Liquid { range_c: [135.0, 600.0], color: [0.2, 0.16, 0.07] }),
    },
    Quenchant { word: "blown air", liquid: None },
    Quenchant { word: "plates", liquid: None },
];

impl Quenchant {
    pub fn all() -> OneOf<&'static Self> {
        OneOf(QUENCHANTS.iter().map(|quenchant| (quenchant.word, quenchant)).collect())
    }

    pub fn liquids() -> OneOf<&'static Self> {
        OneOf(
            Self::all().0.into_iter().filter(|(_, quenchant)| quenchant.liquid.is_some()).collect(),
        )
    }
}

/// A kind of furnace, by its name in [`Surroundings::named`].
#[derive(Clone, Copy)]
pub(crate) struct Hearth(&'static str);

impl Hearth {
    pub const USUAL: Self = Self("furnace");

    pub fn all() -> OneOf<Self> {
        OneOf(["furnace", "forge", "vacuum"].map(|word| (word, Self(word))).into())
    }

    pub fn at(self, temperature: Kelvin) -> Surroundings {
        let mut inside = Surroundings::named(self.0).expect("every hearth is a named medium");
        inside.temperature = temperature;
        inside
    }
}
