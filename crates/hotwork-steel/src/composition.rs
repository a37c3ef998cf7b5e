//! What a steel is made of, and the text that says so: `C=0.41,Mn=0.63,G=7`.

use std::fmt;

use hotwork_core::{Mistake, did_you_mean, printable};

use crate::family::Family;

/// The elements that the models use, in weight per cent. The rest is iron.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Composition {
    /// Carbon.
    pub c: f64,
    /// Manganese.
    pub mn: f64,
    /// Silicon.
    pub si: f64,
    /// Chromium.
    pub cr: f64,
    /// Nickel.
    pub ni: f64,
    /// Molybdenum.
    pub mo: f64,
    /// Vanadium.
    pub v: f64,
    /// Tungsten.
    pub w: f64,
    /// Copper.
    pub cu: f64,
}

/// Each element's symbol, and the most of it that still makes a low-alloy steel.
const LIMITS: [(&str, f64); 9] = [
    ("C", 2.0),
    ("Mn", 2.5),
    ("Si", 2.5),
    ("Cr", 3.5),
    ("Ni", 5.0),
    ("Mo", 1.2),
    ("V", 0.6),
    ("W", 2.5),
    ("Cu", 1.5),
];

/// Elements on every mill certificate that no model uses, and the most that is only a residue.
const RESIDUES: [(&str, f64); 4] = [("P", 0.06), ("S", 0.06), ("Al", 0.1), ("N", 0.03)];

/// Ferrite alone holds 0.02 %, so with less than this there is nothing to harden.
const LEAST_CARBON: f64 = 0.03;

const EXAMPLE: &str = "write weight per cent for each element, as in C=0.41,Mn=0.63,Si=0.23,G=7";

/// A composition as a user wrote it.
pub(crate) struct Written {
    pub composition: Composition,
    pub grain_number: Option<f64>,
    /// Symbols of the residues that were given.
    pub residues: Vec<&'static str>,
}

impl Composition {
    /// Each element's symbol and amount, carbon first.
    pub fn elements(&self) -> [(&'static str, f64); 9] {
        let amounts =
            [self.c, self.mn, self.si, self.cr, self.ni, self.mo, self.v, self.w, self.cu];
        std::array::from_fn(|i| (LIMITS[i].0, amounts[i]))
    }

    /// The composition with these amounts, in the order of [`Self::elements`].
    pub const fn from_amounts([c, mn, si, cr, ni, mo, v, w, cu]: [f64; 9]) -> Self {
        Self { c, mn, si, cr, ni, mo, v, w, cu }
    }

    fn check(&self) -> Result<(), Mistake> {
        if self.cr >= 10.5 && self.c < 1.3 {
            let subject = format!("a steel with {} % Cr", self.cr);
            return Err(Family::Stainless.refuse(&subject));
        }
        // ASTM A600 tells high-speed steels by W + 1.8 Mo; its leanest class has 6.5 %.
        if self.w + 1.8 * self.mo >= 6.5 {
            let subject = format!("a steel with {} % W and {} % Mo", self.w, self.mo);
            return Err(Family::HighSpeed.refuse(&subject));
        }
        for ((symbol, amount), (_, most)) in self.elements().into_iter().zip(LIMITS) {
            if amount > most {
                return Err(Mistake::new(
                    format!(
                        "{amount} % {symbol} is more than a carbon or low-alloy steel holds, and \
                         the models describe no other kind"
                    ),
                    format!("give {symbol} in weight per cent, at most {most}"),
                ));
            }
        }
        if self.c < LEAST_CARBON {
            return Err(Mistake::new(
                format!("{} % C is too little carbon for a steel", self.c),
                format!("give C in weight per cent, from {LEAST_CARBON} to 2: C=0.45 for 1045"),
            ));
        }
        Ok(())
    }
}

impl fmt::Display for Composition {
    /// Writes the elements that are present, in the form that is read back.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let present = self.elements().into_iter().filter(|&(_, x)| x > 0.0);
        let terms: Vec<_> = present.map(|(symbol, x)| format!("{symbol}={x}")).collect();
        f.write_str(&terms.join(","))
    }
}

/// Reads `SYMBOL=AMOUNT` terms between commas. Symbols may be in any case.
pub(crate) fn parse(text: &str) -> Result<Written, Mistake> {
    let symbols = || LIMITS.iter().chain(&RESIDUES).map(|e| e.0).chain(["G"]);
    let mut given: Vec<(&'static str, f64)> = Vec::new();
    for term in text.split(',').map(str::trim).filter(|t| !t.is_empty()) {
        let bad_term = |why: &str| Mistake::new(format!("`{}` {why}", printable(term)), EXAMPLE);
        let (name, amount) =
            term.split_once('=').ok_or_else(|| bad_term("is not of the form ELEMENT=AMOUNT"))?;
        let name = name.trim();
        let symbol =
            symbols().find(|symbol| symbol.eq_ignore_ascii_case(name)).ok_or_else(|| {
                Mistake::new(
                    format!("the models do not know the element `{}`", printable(name)),
                    // A near miss is most likely another element, so list them all.
                    did_you_mean("", symbols()),
                )
            })?;
        let amount = (amount.trim().trim_end_matches('%').trim_end().parse::<f64>().ok())
            .filter(|x| x.is_finite() && *x >= 0.0)
            .ok_or_else(|| bad_term("needs a number that is not negative"))?;
        if given.iter().any(|&(earlier, _)| earlier == symbol) {
            return Err(Mistake::new(format!("{symbol} is given twice"), "give each element once"));
        }
        given.push((symbol, amount));
    }
    let amount_of = |symbol: &str| given.iter().find(|g| g.0 == symbol).map(|g| g.1);
    if amount_of("C").is_none() {
        return Err(Mistake::new("the composition has no carbon", EXAMPLE));
    }
    let composition = Composition::from_amounts(LIMITS.map(|e| amount_of(e.0).unwrap_or(0.0)));
    composition.check()?;

    let mut residues = Vec::new();
    for (symbol, most) in RESIDUES {
        match amount_of(symbol) {
            Some(amount) if amount > most => {
                return Err(Mistake::new(
                    format!("{amount} % {symbol} is more than a residue, and no model uses it"),
                    format!("give at most {most}, or leave {symbol} out"),
                ));
            }
            Some(_) => residues.push(symbol),
            None => {}
        }
    }
    let grain_number = amount_of("G");
    if let Some(number) = grain_number.filter(|g| !(1.0..=14.0).contains(g)) {
        return Err(Mistake::new(
            format!("G={number} is not a usable ASTM grain number"),
            "give G from 1 (very coarse) to 14 (very fine); 7 is usual",
        ));
    }
    Ok(Written { composition, grain_number, residues })
}
