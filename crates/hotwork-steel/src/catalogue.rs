//! The named grades, and finding one from a user's text.
//!
//! A composition is near the middle of the grade's specified range. Aliases from another standard
//! are near equivalents, not identical steels.

use hotwork_core::{Kelvin, Mistake, nearest, printable};

use crate::family::Family;
use crate::{Composition, Grade};

/// Names; C, Mn, Si, Cr, Ni, Mo, V and W; the ASTM grain number; the hardening temperature in °C.
type Row = (&'static [&'static str], [f64; 8], f64, f64);

#[rustfmt::skip]
const BUILT_IN: &[Row] = &[
    (&["A36", "S275", "mild steel"],             [0.20, 1.00, 0.20, 0.0,  0.0,  0.0,  0.0,  0.0], 7.0, 900.0),
    (&["1018"],                                  [0.18, 0.75, 0.20, 0.0,  0.0,  0.0,  0.0,  0.0], 7.0, 900.0),
    (&["1020", "C20", "C22", "1.0402"],          [0.20, 0.45, 0.20, 0.0,  0.0,  0.0,  0.0,  0.0], 7.0, 900.0),
    (&["1030", "C30", "1.0528"],                 [0.31, 0.75, 0.25, 0.0,  0.0,  0.0,  0.0,  0.0], 7.0, 870.0),
    (&["1040", "C40", "EN8", "1.0511"],          [0.40, 0.75, 0.25, 0.0,  0.0,  0.0,  0.0,  0.0], 7.0, 850.0),
    (&["1045", "C45", "C45E", "Ck45", "S45C", "1.0503", "1.1191"],
                                                 [0.46, 0.75, 0.25, 0.0,  0.0,  0.0,  0.0,  0.0], 7.0, 850.0),
    (&["1050", "C50", "1.0540"],                 [0.51, 0.75, 0.25, 0.0,  0.0,  0.0,  0.0,  0.0], 7.0, 850.0),
    (&["1055", "C55", "EN9", "1.0535"],          [0.55, 0.75, 0.25, 0.0,  0.0,  0.0,  0.0,  0.0], 7.0, 830.0),
    (&["1060", "C60", "1.0601"],                 [0.60, 0.75, 0.25, 0.0,  0.0,  0.0,  0.0,  0.0], 7.0, 830.0),
    (&["1070", "C67S", "1.1231"],                [0.70, 0.75, 0.25, 0.0,  0.0,  0.0,  0.0,  0.0], 7.0, 815.0),
    (&["1075", "C75", "C75S", "1.1248"],         [0.75, 0.55, 0.25, 0.0,  0.0,  0.0,  0.0,  0.0], 7.0, 815.0),
    (&["1080"],                                  [0.81, 0.75, 0.25, 0.0,  0.0,  0.0,  0.0,  0.0], 7.0, 815.0),
    (&["1084", "C85S", "1.1269"],                [0.84, 0.75, 0.25, 0.0,  0.0,  0.0,  0.0,  0.0], 7.0, 815.0),
    (&["1095", "C100S", "1.1274"],               [0.96, 0.40, 0.25, 0.0,  0.0,  0.0,  0.0,  0.0], 7.0, 800.0),
    (&["C105", "C105U", "C105W1", "1.1545"],     [1.05, 0.25, 0.20, 0.0,  0.0,  0.0,  0.0,  0.0], 7.0, 790.0),
    (&["26C3"],                                  [1.25, 0.35, 0.20, 0.30, 0.0,  0.0,  0.0,  0.0], 7.0, 800.0),
    (&["C150"],                                  [1.50, 0.30, 0.20, 0.0,  0.0,  0.0,  0.0,  0.0], 7.0, 790.0),
    (&["W1"],                                    [1.00, 0.30, 0.25, 0.10, 0.0,  0.0,  0.0,  0.0], 7.0, 790.0),
    (&["W2", "100V1", "1.2833"],                 [0.95, 0.25, 0.25, 0.10, 0.0,  0.0,  0.20, 0.0], 8.0, 800.0),
    (&["O1", "100MnCrW4", "1.2510"],             [0.92, 1.20, 0.30, 0.50, 0.0,  0.0,  0.10, 0.5], 8.0, 800.0),
    (&["O2", "90MnCrV8", "1.2842"],              [0.90, 1.90, 0.25, 0.35, 0.0,  0.0,  0.10, 0.0], 8.0, 800.0),
    (&["L6"],                                    [0.70, 0.55, 0.25, 0.90, 1.60, 0.25, 0.0,  0.0], 7.0, 830.0),
    (&["15N20", "75Ni8", "1.5634"],              [0.75, 0.40, 0.25, 0.0,  2.00, 0.0,  0.0,  0.0], 7.0, 815.0),
    (&["80CrV2", "1080+", "1.2235"],             [0.80, 0.40, 0.30, 0.50, 0.0,  0.0,  0.20, 0.0], 8.0, 840.0),
    (&["1541", "36Mn7"],                         [0.40, 1.50, 0.25, 0.0,  0.0,  0.0,  0.0,  0.0], 7.0, 850.0),
    (&["4130", "25CrMo4", "1.7218"],             [0.30, 0.50, 0.25, 0.95, 0.0,  0.20, 0.0,  0.0], 7.0, 870.0),
    (&["4140", "42CrMo4", "EN19", "SCM440", "1.7225"],
                                                 [0.40, 0.87, 0.25, 0.95, 0.0,  0.20, 0.0,  0.0], 7.0, 850.0),
    (&["4150", "50CrMo4", "1.7228"],             [0.50, 0.87, 0.25, 0.95, 0.0,  0.20, 0.0,  0.0], 7.0, 850.0),
    (&["4340", "40NiCrMo7", "EN24", "1.6565"],   [0.40, 0.70, 0.25, 0.80, 1.75, 0.25, 0.0,  0.0], 7.0, 850.0),
    (&["5115", "16MnCr5", "1.7131"],             [0.16, 1.15, 0.25, 0.95, 0.0,  0.0,  0.0,  0.0], 7.0, 880.0),
    (&["5160", "60Cr3", "1.7177"],               [0.60, 0.87, 0.25, 0.80, 0.0,  0.0,  0.0,  0.0], 7.0, 830.0),
    (&["52100", "100Cr6", "EN31", "SUJ2", "1.3505"],
                                                 [1.00, 0.35, 0.25, 1.45, 0.0,  0.0,  0.0,  0.0], 8.0, 845.0),
    (&["6150", "51CrV4", "50CrV4", "1.8159"],    [0.50, 0.80, 0.25, 0.95, 0.0,  0.0,  0.17, 0.0], 8.0, 860.0),
    (&["8620", "20NiCrMo2-2", "1.6523"],         [0.20, 0.80, 0.25, 0.50, 0.55, 0.20, 0.0,  0.0], 7.0, 900.0),
    (&["8640", "40NiCrMo2-2", "1.6546"],         [0.40, 0.87, 0.25, 0.50, 0.55, 0.20, 0.0,  0.0], 7.0, 850.0),
    (&["8660"],                                  [0.60, 0.87, 0.25, 0.50, 0.55, 0.20, 0.0,  0.0], 7.0, 830.0),
    (&["8670"],                                  [0.70, 0.50, 0.25, 0.40, 0.85, 0.08, 0.0,  0.0], 7.0, 830.0),
    (&["9260", "60Si7", "61SiCr7"],              [0.60, 0.87, 2.00, 0.0,  0.0,  0.0,  0.0,  0.0], 7.0, 870.0),
];

/// Well-known grades that the models do not describe, so that the refusal can say why.
#[rustfmt::skip]
const REFUSED: &[(Family, &[&str])] = &[
    (Family::Stainless, &[
        "stainless", "stainless steel", "301", "302", "303", "304", "304L", "310", "316", "316L",
        "316Ti", "321", "410", "416", "420", "420HC", "430", "431", "440", "440A", "440B", "440C",
        "17-4PH", "2205", "AEB-L", "12C27", "14C28N", "154CM", "ATS-34", "AUS-8", "VG-10", "N690",
        "S30V", "S35VN", "S90V", "M390", "Elmax", "MagnaCut", "Nitro-V", "X5CrNi18-10", "X46Cr13",
        "X50CrMoV15",
    ]),
    (Family::HighSpeed, &[
        "HSS", "high-speed steel", "M1", "M2", "M3", "M4", "M7", "M35", "M42", "M50", "T1", "T15",
        "HS6-5-2", "HS18-0-1",
    ]),
    (Family::HighAlloyTool, &[
        "A2", "A6", "A8", "D2", "D3", "H11", "H13", "S7", "3V", "10V", "CruWear", "1.2344",
        "1.2379", "X153CrMoV12", "X40CrMoV5-1",
    ]),
];

/// The grades that can be named.
#[derive(Clone, Debug)]
pub struct Catalogue {
    grades: Vec<Grade>,
}

impl Catalogue {
    /// The grades that come with hotwork.
    pub fn built_in() -> Self {
        let grade =
            |&(names, [c, mn, si, cr, ni, mo, v, w], grain_number, hardening_c): &Row| Grade {
                name: names[0].to_owned(),
                aliases: names[1..].iter().map(|&name| name.to_owned()).collect(),
                grain_number,
                hardening: Kelvin::from_celsius(hardening_c),
                ..Grade::of(Composition::from_amounts([c, mn, si, cr, ni, mo, v, w, 0.0]))
            };
        Self { grades: BUILT_IN.iter().map(grade).collect() }
    }

    /// Every grade.
    pub fn grades(&self) -> &[Grade] {
        &self.grades
    }

    /// The grade of that name, or of that composition if the text holds an `=`.
    ///
    /// Case, spaces, hyphens and a standard's prefix do not matter: `aisi 4140` and `O-1` are found.
    pub fn find(&self, text: &str) -> Result<Grade, Mistake> {
        if text.contains('=') {
            return Grade::from_composition(text);
        }
        let wanted = key(text);
        // The letter of a hardenability band, as in 4140H, names the same steel.
        let banded = (wanted.strip_suffix('H')).filter(|k| k.bytes().all(|b| b.is_ascii_digit()));
        if let Some(grade) = self.with_key(&wanted).or_else(|| self.with_key(banded?)) {
            return Ok(grade.clone());
        }
        let quoted = format!("`{}`", printable(text));
        if let Some(family) = refused_family(&wanted) {
            return Err(family.refuse(&quoted));
        }
        let otherwise = "give a composition such as C=0.41,Mn=0.63,Cr=1.01; `hotwork steel list` \
                         shows every grade";
        let mend = match nearest(text, self.grades.iter().flat_map(names)) {
            Some(name) => format!("did you mean `{name}`? If not, {otherwise}"),
            None => format!("name a grade such as 1045, 1084 or 4140, or {otherwise}"),
        };
        Err(Mistake::new(format!("unknown steel {quoted}"), mend))
    }

    fn with_key(&self, wanted: &str) -> Option<&Grade> {
        (self.grades.iter()).find(|grade| names(grade).any(|name| key(name) == wanted))
    }
}

fn names(grade: &Grade) -> impl Iterator<Item = &str> {
    std::iter::once(&grade.name).chain(&grade.aliases).map(String::as_str)
}

/// A name without the differences that do not matter.
fn key(name: &str) -> String {
    let mut key = name.to_uppercase();
    key.retain(|c| !c.is_whitespace() && c != '-' && c != '_');
    let bare = ["AISI", "SAE", "ASTM", "DIN", "CPM"].iter().find_map(|p| key.strip_prefix(p));
    bare.unwrap_or(&key).to_owned()
}

fn refused_family(wanted: &str) -> Option<Family> {
    let listed = REFUSED.iter().find(|(_, names)| names.iter().any(|name| key(name) == wanted));
    // EN 10027-2 gives whole ranges of material numbers to these families.
    let numbered =
        |ranges: &[&str]| wanted.len() == 6 && ranges.iter().any(|r| wanted.starts_with(r));
    match listed {
        Some(&(family, _)) => Some(family),
        None if numbered(&["1.40", "1.41", "1.43", "1.44", "1.45"]) => Some(Family::Stainless),
        None if numbered(&["1.32", "1.33"]) => Some(Family::HighSpeed),
        None => None,
    }
}
