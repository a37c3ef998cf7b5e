//! A formula's text as tokens.

use std::ops::Range;

use hotwork_core::printable;

use crate::FormulaError;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Token<'a> {
    Number(f64),
    /// With any dots in it.
    Name(&'a str),
    /// Without its quotes.
    Text(&'a str),
    Sign(&'static str),
    End,
}

const SIGNS: [&str; 21] = [
    "<=", ">=", "==", "!=", "&&", "||", "<", ">", "!", "+", "-", "*", "/", "%", "^", "(", ")", "[",
    "]", ",", ".",
];

/// The tokens with their places, and [`Token::End`] last.
pub(crate) fn tokens(text: &str) -> Result<Vec<(Token<'_>, Range<usize>)>, FormulaError> {
    let (mut tokens, mut rest) = (Vec::new(), text.trim_start());
    while let Some(first) = rest.chars().next() {
        let start = text.len() - rest.len();
        let fail = |length: usize, message: String, mend: &str| {
            FormulaError::new(&(start..start + length), message, mend)
        };
        let word = |from: usize| {
            let ends = |c: char| !(c.is_ascii_alphanumeric() || c == '_' || c == '.');
            rest[from..].find(ends).map_or(rest.len(), |length| from + length)
        };
        let (token, length) =
            if rest.trim_start_matches('.').starts_with(|c: char| c.is_ascii_digit()) {
                let mut length = word(0);
                if rest[..length].ends_with(['e', 'E']) && rest[length..].starts_with(['+', '-']) {
                    length = word(length + 1);
                }
                let value = rest[..length].parse().ok().filter(|value: &f64| value.is_finite());
                let value = value.ok_or_else(|| {
                    let message = format!("`{}` is not a number", printable(&rest[..length]));
                    fail(
                        length,
                        message,
                        "numbers are bare and in SI units, and a product needs its `*`",
                    )
                })?;
                (Token::Number(value), length)
            } else if first.is_ascii_alphabetic() || first == '_' {
                (Token::Name(&rest[..word(0)]), word(0))
            } else if first == '\'' || first == '"' {
                let unclosed = || fail(1, "this quote is never closed".into(), "close it");
                let length = rest[1..].find(first).ok_or_else(unclosed)?;
                (Token::Text(&rest[1..=length]), length + 2)
            } else if let Some(sign) = SIGNS.into_iter().find(|sign| rest.starts_with(sign)) {
                (Token::Sign(sign), sign.len())
            } else {
                let message =
                    format!("`{}` has no meaning in a formula", printable(&first.to_string()));
                return Err(fail(first.len_utf8(), message, instead_of(first)));
            };
        tokens.push((token, start..start + length));
        rest = rest[length..].trim_start();
    }
    let end = text.trim_end().len();
    tokens.push((Token::End, end..end));
    Ok(tokens)
}

/// The mend for a sign that formulas do not have.
fn instead_of(sign: char) -> &'static str {
    match sign {
        '=' => "compare with `==`",
        '?' | ':' => "write `if(condition, this, that)`",
        '#' => "write a colour as its red, green and blue from 0 to 1, such as `[1, 0, 0]`",
        '×' | '·' | '⋅' | '∙' | '•' | '∗' => "write `*`",
        '÷' | '⁄' | '∕' => "write `/`",
        '−' | '–' | '—' | '‐' | '‑' => "write the keyboard's `-`",
        '≤' | '⩽' => "write `<=`",
        '≥' | '⩾' => "write `>=`",
        '≠' => "write `!=`",
        '&' | '∧' => "write `&&`",
        '|' | '∨' => "write `||` for or, and `abs(x)` for a size",
        '~' | '¬' => "write `!` for not",
        '²' | '³' | '¹' | '⁰' | '⁴'..='⁹' | '⁻' => "write a power with `^`, as in `x^2`",
        '½' | '¼' | '¾' | '⅐'..='⅞' => "write a fraction with `/`, as in `1 / 2`",
        '√' => "write `sqrt(x)`",
        'π' => "write `pi`",
        '°' => "numbers are bare and in SI units: radians, as in `30 * pi / 180`, and kelvin",
        '{' | '}' => "group with `(` and `)`, and write a vector as `[x, y, z]`",
        '‘' | '’' | '“' | '”' | '„' | '`' => "write a straight quote, `'`",
        '！'..='～' => "it is a full-width sign, so type it again at half width",
        _ if sign.is_alphabetic() => "names have only the letters a to z, digits and `_`",
        _ => "take it out",
    }
}
