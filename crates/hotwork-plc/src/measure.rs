//! What a real tag measures, and its units.

use hotwork_core::{Dimension, Mistake, parse_quantity};

/// The dimension of a real tag.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Measure {
    /// A bare number.
    Plain,
    /// A quantity.
    Of(Dimension),
    /// A quantity per second.
    Rate(Dimension),
    /// A quantity per second squared.
    RateOfRate(Dimension),
}

impl Measure {
    /// The dimension, and the ways to write what follows its unit, the usual one first.
    fn parts(self) -> Option<(Dimension, &'static [&'static str])> {
        match self {
            Self::Plain => None,
            Self::Of(dimension) => Some((dimension, &[""])),
            Self::Rate(dimension) => Some((dimension, &["/s"])),
            Self::RateOfRate(dimension) => Some((dimension, &["/s2", "/s²", "/s^2"])),
        }
    }

    /// The SI value of text such as `90 deg/s`.
    pub fn parse(self, text: &str) -> Result<f64, Mistake> {
        let text = text.trim();
        let Some((dimension, endings)) = self.parts() else {
            let (number, per) = text.strip_suffix('%').map_or((text, 1.0), |rest| (rest, 100.0));
            let value = number.trim().parse::<f64>().ok().filter(|value| value.is_finite());
            return value.map(|value| value / per).ok_or_else(|| {
                let message = format!("`{}` is not a number", hotwork_core::printable(text));
                Mistake::new(message, "this tag has no unit: write a bare number")
            });
        };
        let Some(quantity) = endings.iter().find_map(|ending| text.strip_suffix(ending)) else {
            return Err(Mistake::new(
                format!("`{}` does not end in `{}`", hotwork_core::printable(text), endings[0]),
                format!("write it like \"{}{}\"", dimension.example(), endings[0]),
            ));
        };
        parse_quantity(quantity, dimension)
    }

    /// The gain and the offset that turn an SI value into one in `unit`.
    pub fn to_unit(self, unit: &str) -> Result<(f64, f64), Mistake> {
        if self == Self::Plain && unit != "%" {
            return Err(Mistake::new(
                "this tag is a bare number",
                "leave `unit` out, write \"%\", or use `scale`",
            ));
        }
        // A large step keeps the offset of a temperature from spoiling the gain.
        let (one, many) =
            (self.parse(&format!("1 {unit}"))?, self.parse(&format!("1000001 {unit}"))?);
        let gain = 1e6 / (many - one);
        let offset = 1.0 - one * gain;
        Ok((gain, if offset.abs() < 1e-9 { 0.0 } else { offset }))
    }

    /// The SI unit, such as `rad/s`. It is empty for a bare number.
    pub fn unit(self) -> String {
        let Some((dimension, endings)) = self.parts() else { return String::new() };
        let is_si = |unit: &&str| {
            parse_quantity(&format!("2 {unit}"), dimension).is_ok_and(|value| value == 2.0)
        };
        format!("{}{}", dimension.unit_names().find(is_si).unwrap_or("SI"), endings[0])
    }
}
