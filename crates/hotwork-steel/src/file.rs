//! A user's own grade, as a TOML file.
//!
//! ```toml
//! name = "4140, heat 7731"
//! steel = "4140"
//! hardenability = 0.8
//! ```

use std::collections::BTreeMap;
use std::ops::{Range, RangeInclusive};
use std::path::Path;

use hotwork_core::{
    Mistake, Source, did_you_mean, extension, parse_temperature, path_from, printable, read_text,
};
use toml::{Spanned, Value};

use crate::jominy::ADJUSTMENT;
use crate::{Catalogue, Grade, critical};

const MOST_BYTES: u64 = 1 << 16;

const KEYS: [&str; 6] =
    ["name", "steel", "grain_number", "hardening", "hardenability", "martensite_offset_hv"];

impl Grade {
    /// The grade that a user means by `text`: a name, a composition, or the path of a `.toml` file,
    /// which starts from `folder`.
    pub fn find(text: &str, folder: &Path) -> Result<Self, Mistake> {
        if extension(Path::new(text)) == "toml" {
            read(&path_from(folder, text))
        } else {
            Catalogue::built_in().find(text)
        }
    }

    /// The text of a file that [`Self::find`] reads back as this grade, to three decimals.
    pub fn to_toml(&self) -> String {
        let rounded = |x: f64| (x * 1e3).round() / 1e3;
        format!(
            "name = {}\nsteel = \"{}\"\ngrain_number = {}\nhardening = \"{} C\"\nhardenability = {}\nmartensite_offset_hv = {}\n",
            Value::from(self.name.as_str()),
            self.composition,
            rounded(self.grain_number),
            rounded(self.hardening.to_celsius()),
            rounded(self.hardenability),
            rounded(self.martensite_offset_hv),
        )
    }
}

fn read(path: &Path) -> Result<Grade, Mistake> {
    let text =
        read_text(path, MOST_BYTES).map_err(|error| Mistake::new(error.message(), error.mend))?;
    let source = Source::new(path.display().to_string(), text);
    let at = |span: Range<usize>, error: Mistake| {
        let place = source.place(span);
        Mistake::new(
            format!("{}:{}: {}", place.file, place.line.unwrap_or(1), error.message),
            error.mend,
        )
    };
    let table: BTreeMap<Spanned<String>, Value> =
        toml::from_str(source.text()).map_err(|error| {
            at(
                error.span().unwrap_or_default(),
                Mistake::new(printable(error.message()), "write the file as TOML"),
            )
        })?;
    if let Some(key) = table.keys().find(|key| !KEYS.contains(&key.get_ref().as_str())) {
        let message = format!("a grade has no key `{}`", printable(key.get_ref()));
        return Err(at(key.span(), Mistake::new(message, did_you_mean(key.get_ref(), KEYS))));
    }
    let (key, steel) = table.get_key_value("steel").ok_or_else(|| {
        at(
            0..0,
            Mistake::new(
                "`steel` is missing",
                "add steel = \"C=0.41,Mn=0.63\", or name the grade to start from",
            ),
        )
    })?;
    let found = text_of("steel", steel).and_then(|text| Catalogue::built_in().find(text));
    let mut grade = found.map_err(|error| at(key.span(), error))?;
    grade.name = printable(&path.file_stem().unwrap_or_default().to_string_lossy());
    grade.aliases.clear();
    for (key, value) in &table {
        set(&mut grade, key.get_ref(), value).map_err(|error| at(key.span(), error))?;
    }
    Ok(grade)
}

fn set(grade: &mut Grade, key: &str, value: &Value) -> Result<(), Mistake> {
    let number = |range: RangeInclusive<f64>| {
        let number = value.as_float().or(value.as_integer().map(|whole| whole as f64));
        number.filter(|number| range.contains(number)).ok_or_else(|| {
            let mend = format!("give a number from {} to {}", range.start(), range.end());
            Mistake::new(format!("`{key}` is {}", printable(&value.to_string())), mend)
        })
    };
    match key {
        "name" => grade.name = printable(text_of(key, value)?),
        "grain_number" => grade.grain_number = number(1.0..=14.0)?,
        "hardenability" => grade.hardenability = number(1.0 / ADJUSTMENT.0..=ADJUSTMENT.0)?,
        "martensite_offset_hv" => {
            grade.martensite_offset_hv = number(-ADJUSTMENT.1..=ADJUSTMENT.1)?
        }
        "hardening" => {
            let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
            grade.hardening = parse_temperature(&text)?;
            let least_c = (critical::ae3_c(&grade.composition) + 10.0).ceil();
            if !(least_c..=1300.0).contains(&grade.hardening.to_celsius()) {
                let message = format!("this steel cannot be hardened from {}", grade.hardening);
                return Err(Mistake::new(message, format!("give from {least_c} to 1300 °C")));
            }
        }
        // `steel` made the grade, and there is no other key.
        _ => {}
    }
    Ok(())
}

fn text_of<'a>(key: &str, value: &'a Value) -> Result<&'a str, Mistake> {
    value
        .as_str()
        .ok_or_else(|| Mistake::new(format!("`{key}` is not text"), "put it in double quotes"))
}
