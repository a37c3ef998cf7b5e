//! Conditions on tags, such as `eye.sees and bar.core >= 850 C`.
//!
//! `not` binds tightest, then `and`, then `or`. There are no brackets, so nothing nests.

use hotwork_core::{Mistake, printable};
use serde::{Deserialize, Serialize};

use crate::{Form, TagId};

/// How a tag is compared with a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Comparison {
    /// `==`
    Equal,
    /// `!=`
    Unequal,
    /// `<`
    Below,
    /// `<=`
    AtMost,
    /// `>`
    Above,
    /// `>=`
    AtLeast,
}

/// A longer sign comes before one that it starts with.
const SIGNS: [(&str, Comparison); 8] = [
    ("==", Comparison::Equal),
    ("!=", Comparison::Unequal),
    ("<>", Comparison::Unequal),
    ("<=", Comparison::AtMost),
    (">=", Comparison::AtLeast),
    ("<", Comparison::Below),
    (">", Comparison::Above),
    ("=", Comparison::Equal),
];

impl Comparison {
    fn negated(self) -> Self {
        match self {
            Self::Equal => Self::Unequal,
            Self::Unequal => Self::Equal,
            Self::Below => Self::AtLeast,
            Self::AtMost => Self::Above,
            Self::Above => Self::AtMost,
            Self::AtLeast => Self::Below,
        }
    }
}

/// One comparison.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Test {
    /// The tag on the left.
    pub tag: TagId,
    /// The sign.
    pub is: Comparison,
    /// The value on the right, in SI units.
    pub value: f64,
}

impl Test {
    /// Whether it holds of these values. It is false of a tag that they lack.
    pub fn holds(&self, values: &[f64]) -> bool {
        let Some(&value) = values.get(self.tag.index()) else { return false };
        // Values that differ by no more than a 32-bit real's rounding are equal.
        let equal = (value - self.value).abs() <= 1e-7 * self.value.abs().min(1e6) + 1e-12;
        match self.is {
            Comparison::Equal => equal,
            Comparison::Unequal => !equal,
            Comparison::Below => !equal && value < self.value,
            Comparison::AtMost => equal || value < self.value,
            Comparison::Above => !equal && value > self.value,
            Comparison::AtLeast => equal || value > self.value,
        }
    }
}

/// True when all the tests of any one group hold.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Condition(pub Vec<Vec<Test>>);

type Lookup<'a> = &'a dyn Fn(&str) -> Result<(TagId, Form), Mistake>;

impl Condition {
    /// Reads a condition. `lookup` finds a tag by its name.
    pub fn parse(text: &str, lookup: Lookup) -> Result<Self, Mistake> {
        let words: Vec<&str> = text.split_whitespace().collect();
        let is =
            |word: &str, names: [&str; 2]| names.iter().any(|name| word.eq_ignore_ascii_case(name));
        let group = |words: &[&str]| -> Result<Vec<Test>, Mistake> {
            words.split(|word| is(word, ["and", "&&"])).map(|words| test(words, lookup)).collect()
        };
        words.split(|word| is(word, ["or", "||"])).map(group).collect::<Result<_, _>>().map(Self)
    }

    /// Whether it holds of these values.
    pub fn holds(&self, values: &[f64]) -> bool {
        self.0.iter().any(|group| group.iter().all(|test| test.holds(values)))
    }

    /// Every test.
    pub fn tests(&self) -> impl Iterator<Item = &Test> {
        self.0.iter().flatten()
    }

    /// The tag whose change from `before` to `after` made it true.
    pub fn cause(&self, before: &[f64], after: &[f64]) -> Option<TagId> {
        let group = self.0.iter().find(|group| group.iter().all(|test| test.holds(after)))?;
        group.iter().find(|test| !test.holds(before)).map(|test| test.tag)
    }
}

fn test(words: &[&str], lookup: Lookup) -> Result<Test, Mistake> {
    let negations = words.iter().take_while(|word| word.eq_ignore_ascii_case("not")).count();
    let text = words[negations..].join(" ");
    if text.is_empty() {
        return Err(Mistake::new(
            "`and`, `or` or `not` has no tag beside it",
            "write it like \"eye.sees and not arm.J1.busy\"",
        ));
    }
    let signs = SIGNS.iter().filter_map(|(sign, is)| Some((text.find(sign)?, sign.len(), *is)));
    let sign = signs.min_by_key(|(at, ..)| *at);
    let name = sign.map_or(text.as_str(), |(at, ..)| text[..at].trim());
    let (tag, form) = lookup(name).map_err(|mistake| match name {
        _ if text.contains(['(', ')']) => Mistake::new(
            "a condition has no brackets",
            "`and` binds before `or`, so write \"a and c or b and c\" for (a or b) and c",
        ),
        _ if name.starts_with('!') => Mistake::new("`!` is not known", "write `not`"),
        _ => mistake,
    })?;
    let (is, value) = match sign {
        Some((at, length, is)) => (is, form.parse(&text[at + length..])?),
        None if form == Form::Switch => (Comparison::Unequal, 0.0),
        None => {
            return Err(Mistake::new(
                format!("`{}` is a number, not a switch", printable(name)),
                "compare it with a value by <, <=, ==, !=, >= or >",
            ));
        }
    };
    Ok(Test { tag, is: if negations % 2 == 1 { is.negated() } else { is }, value })
}
