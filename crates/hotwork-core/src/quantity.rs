//! Text such as `"20 mm"`, `"1 1/2 in"` or `"1550 °F"` as a number in SI units.
//!
//! A quantity is a decimal number, a fraction or a mixed number, and then a unit. Times and lengths
//! may have several such parts, largest first (`"1 h 30 min"`). A comma is never guessed at, because
//! `1,500` is a thousand times larger in one country than in the next.

use crate::{Dimension, Kelvin, Mistake, nearest, printable};

/// The value of `text` in the SI unit of `dimension`. It is always finite.
pub fn parse_quantity(text: &str, dimension: Dimension) -> Result<f64, Mistake> {
    let fail = |cause: &str, mend: String| Mistake {
        message: format!("\"{}\" {cause}", printable(text)),
        mend,
    };
    let such_as = || format!("write {} such as \"{}\"", dimension.noun(), dimension.example());
    let plain = plain_digits(text);
    if let Some(mend) = comma_mend(&plain) {
        return Err(fail("has a comma in its number", mend));
    }
    let (sign, mut rest) = match plain.strip_prefix('-') {
        Some(rest) => (-1.0, rest),
        None => (1.0, plain.strip_prefix('+').unwrap_or(&plain)),
    };
    let may_have_parts = matches!(dimension, Dimension::Time | Dimension::Length);
    let mut total = 0.0;
    let mut last_unit = f64::INFINITY;
    loop {
        let Some((value, after)) = split_number(rest, dimension) else {
            return Err(fail("does not start with a number", such_as()));
        };
        let after = after.trim_start();
        let unit_end =
            after.find(|c: char| may_have_parts && c.is_ascii_digit()).unwrap_or(after.len());
        let (spelling, next) = after.split_at(unit_end);
        let Some(unit) = dimension.unit(spelling) else {
            return Err(if after.is_empty() && last_unit.is_infinite() {
                fail("has no unit", add_a_unit(&plain, dimension, dimension.unit_names()))
            } else if after.is_empty()
                || after.starts_with(|c: char| c.is_ascii_digit() || ".:".contains(c))
            {
                fail(&format!("is not {}", dimension.noun()), such_as())
            } else {
                let (cause, mend) = wrong_unit(after, dimension);
                fail(&cause, mend)
            });
        };
        if unit.to_si(1.0) >= last_unit {
            return Err(fail("has parts that are not in falling order of size", such_as()));
        }
        last_unit = unit.to_si(1.0);
        total += unit.to_si(sign * value);
        rest = next;
        if rest.is_empty() {
            break;
        }
    }
    if !total.is_finite() {
        Err(fail("is not a finite number", such_as()))
    } else if dimension == Dimension::Temperature && total < 0.0 {
        Err(fail(
            "is below absolute zero",
            "nothing is colder than -273.15 C; check the sign and the unit".to_owned(),
        ))
    } else {
        Ok(total)
    }
}

/// A temperature such as `"850 C"`, `"1550 °F"` or `"1123 K"`.
pub fn parse_temperature(text: &str) -> Result<Kelvin, Mistake> {
    parse_quantity(text, Dimension::Temperature).map(Kelvin)
}

/// The size in SI units of a unit named alone: 0.001 for `"mm"`.
pub fn parse_unit(text: &str, dimension: Dimension) -> Result<f64, Mistake> {
    match dimension.unit(text) {
        Some(unit) => Ok(unit.to_si(1.0) - unit.to_si(0.0)),
        None => Err(Mistake {
            message: format!("\"{}\" is not the unit of {}", printable(text), dimension.noun()),
            mend: wrong_unit(text, dimension).1,
        }),
    }
}

/// Replaces the signs and fractions of word processors by those of a keyboard.
fn plain_digits(text: &str) -> String {
    const FRACTIONS: [(char, &str); 9] = [
        ('½', " 1/2"),
        ('¼', " 1/4"),
        ('¾', " 3/4"),
        ('⅛', " 1/8"),
        ('⅜', " 3/8"),
        ('⅝', " 5/8"),
        ('⅞', " 7/8"),
        ('⅓', " 1/3"),
        ('⅔', " 2/3"),
    ];
    let mut plain = String::with_capacity(text.len());
    for c in text.chars() {
        match (c, FRACTIONS.iter().find(|(glyph, _)| *glyph == c)) {
            (_, Some((_, fraction))) => plain.push_str(fraction),
            ('−' | '–', _) => plain.push('-'),
            ('⁄', _) => plain.push('/'),
            (c, _) => plain.push(if c.is_whitespace() { ' ' } else { c }),
        }
    }
    plain.trim().to_owned()
}

fn comma_mend(text: &str) -> Option<String> {
    let (before, after) = text.split_once(',')?;
    let digits = leading_digits(after);
    if digits == 0 || !before.ends_with(|c: char| c.is_ascii_digit()) {
        return None;
    }
    let (pointed, joined) = (printable(&text.replace(',', ".")), printable(&text.replace(',', "")));
    Some(if text.contains('.') || after.contains(',') {
        "use a point for decimals, and nothing between thousands".to_owned()
    } else if digits == 3 && before != "0" {
        format!(
            "write \"{joined}\" if it parts thousands, or \"{pointed}\" if it is a decimal comma"
        )
    } else {
        format!("use a decimal point: \"{pointed}\"")
    })
}

pub(crate) fn leading_digits(text: &str) -> usize {
    text.bytes().take_while(u8::is_ascii_digit).count()
}

/// Splits off a leading `1.5`, `2e-3`, `3/16`, `1 1/2` or `1-1/2`.
fn split_number(text: &str, dimension: Dimension) -> Option<(f64, &str)> {
    let text = text.trim_start();
    if let Some(fraction) = split_fraction(text) {
        return Some(fraction);
    }
    let whole = leading_digits(text);
    let mut end = whole;
    if let Some(decimals) = text[end..].strip_prefix('.') {
        end += 1 + leading_digits(decimals);
    }
    if let Some(exponent) = text[end..].strip_prefix(['e', 'E']) {
        let unsigned = exponent.strip_prefix(['+', '-']).unwrap_or(exponent);
        if leading_digits(unsigned) > 0 {
            end = text.len() - unsigned.len() + leading_digits(unsigned);
        }
    }
    let value: f64 = text[..end].parse().ok()?;
    let rest = &text[end..];
    // "1-1/2" is how inches are written; for anything else it could as well be a range.
    let joined = rest.strip_prefix('-').filter(|_| dimension == Dimension::Length);
    match split_fraction(joined.unwrap_or(rest.trim_start())) {
        Some((fraction, rest)) if end == whole && fraction < 1.0 => Some((value + fraction, rest)),
        _ => Some((value, rest)),
    }
}

fn split_fraction(text: &str) -> Option<(f64, &str)> {
    let (above, rest) = text.split_at(leading_digits(text));
    let rest = rest.strip_prefix('/')?;
    let (below, rest) = rest.split_at(leading_digits(rest));
    Some((above.parse::<f64>().ok()? / below.parse::<f64>().ok()?, rest))
}

/// The mend for a bare number, which offers the first two of `units`.
pub fn add_a_unit<'a>(
    number: &str,
    dimension: Dimension,
    units: impl IntoIterator<Item = &'a str>,
) -> String {
    let number = printable(number);
    let choices: Vec<String> =
        units.into_iter().take(2).map(|unit| format!("\"{number} {unit}\"")).collect();
    format!("write {} with its unit, such as {}", dimension.noun(), choices.join(" or "))
}

/// The cause and the mend for a spelling that is no unit of `wanted`.
fn wrong_unit(spelling: &str, wanted: Dimension) -> (String, String) {
    let use_one = format!("use one of {}", wanted.unit_names().collect::<Vec<_>>().join(", "));
    if let Some(found) = Dimension::of_unit(spelling) {
        let cause = format!("is {}, but {} is needed", found.noun(), wanted.noun());
        return (cause, format!("{use_one}, as in \"{}\"", wanted.example()));
    }
    let known = wanted.units().iter().flat_map(|unit| unit.names.iter().copied());
    let mend = match nearest(spelling, known) {
        Some(near) => format!("did you mean `{near}`? For {}, {use_one}", wanted.noun()),
        None => format!("for {}, {use_one}", wanted.noun()),
    };
    (format!("has the unknown unit `{}`", printable(spelling)), mend)
}
