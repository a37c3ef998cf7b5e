//! The shares of a volume that each structure takes.

/// Volume fractions that sum to 1. Carbide counts with the structure that holds it.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Phases {
    /// The soft structures of stock and of slow cooling.
    pub ferrite_pearlite: f64,
    /// Bainite.
    pub bainite: f64,
    /// Martensite, fresh or tempered.
    pub martensite: f64,
    /// Austenite: retained if the steel is cold, and not yet transformed if it is hot.
    pub retained_austenite: f64,
}

impl Phases {
    /// The keys of the fractions in files, in the order of [`Self::to_array`].
    pub const KEYS: [&str; 4] = ["ferrite_pearlite", "bainite", "martensite", "retained_austenite"];

    /// The fractions in the order of [`Self::KEYS`].
    pub fn to_array(self) -> [f64; 4] {
        [self.ferrite_pearlite, self.bainite, self.martensite, self.retained_austenite]
    }

    /// The inverse of [`Self::to_array`].
    pub fn from_array(
        [ferrite_pearlite, bainite, martensite, retained_austenite]: [f64; 4],
    ) -> Self {
        Self { ferrite_pearlite, bainite, martensite, retained_austenite }
    }
}
