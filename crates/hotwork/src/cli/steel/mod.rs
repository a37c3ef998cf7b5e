//! `hotwork steel`: what a grade does, with no shape and no scene.

mod grades;
mod trials;

use std::ops::RangeInclusive;
use std::path::Path;

use clap::Subcommand;
use hotwork::Monitor;
use hotwork_core::{Dimension, Kelvin, parse_quantity, parse_temperature, printable};
use hotwork_report::Units;
use hotwork_steel::{Grade, Steel, hrc_from_hv};
use serde_json::{Value, json};

use super::{Failure, Reply, Terminal, UnitsArg};

/// Nearly melting.
const HOTTEST_C: f64 = 1400.0;

/// From a spark to a year.
const TIMES_S: RangeInclusive<f64> = 1e-3..=3.2e7;

/// Ask what a steel will do: its data sheet, how it hardens, and how it tempers
#[derive(clap::Args)]
#[command(after_help = "\
STEEL is a grade (4140, 42CrMo4, 1084), a composition in weight per cent with an optional ASTM grain \
number (C=0.41,Mn=0.63,Cr=1.01,G=7), or a .toml file of your own.

Examples:
  hotwork steel sheet 80CrV2 -o 80CrV2.html
  hotwork steel jominy 4140 --at 5,10,25
  hotwork steel cool 1045 --from 850C --t500 8s
  hotwork steel temper 1084 --hrc 60 --for 2h")]
pub struct Args {
    #[command(subcommand)]
    command: Command,
    /// The units of the text and the pictures; JSON is always metric
    #[arg(long, global = true, value_enum, default_value = "metric")]
    units: UnitsArg,
}

#[derive(Subcommand)]
enum Command {
    /// List the grades that have names
    List,
    Sheet(grades::SheetArgs),
    Jominy(trials::JominyArgs),
    Cool(trials::CoolArgs),
    Temper(trials::TemperArgs),
    Adjust(grades::AdjustArgs),
}

pub fn run(args: Args, terminal: &mut Terminal) -> Result<Reply, Failure> {
    let units = match args.units {
        UnitsArg::Metric => Units::Metric,
        UnitsArg::Imperial => Units::Imperial,
    };
    let Answer { steel, json: more, text, mut notes } = match args.command {
        Command::List => return Ok(grades::list(units)),
        Command::Sheet(args) => grades::sheet(args, units),
        Command::Jominy(args) => trials::jominy(args, units),
        Command::Cool(args) => trials::cool(args, units),
        Command::Temper(args) => trials::temper(args, units),
        Command::Adjust(args) => grades::adjust(args, units),
    }?;
    notes.extend(steel.notes());
    notes.iter().for_each(|note| terminal.warning(note));
    let mut json = json!({ "steel": steel.name() });
    for (key, value) in more.as_object().into_iter().flatten() {
        json[key] = value.clone();
    }
    json["notes"] = json!(notes);
    Ok(Reply::new(json, text))
}

/// What a command found out about one steel.
struct Answer {
    steel: Steel,
    /// Keys besides `steel` and `notes`.
    json: Value,
    text: String,
    /// Cautions besides the steel's own.
    notes: Vec<String>,
}

#[derive(clap::Args)]
struct SteelArg {
    /// A grade such as 4140, a composition such as C=0.41,Mn=0.63,G=7, or a .toml file
    steel: String,
}

impl SteelArg {
    fn load(&self) -> Result<Steel, Failure> {
        Grade::find(&self.steel, Path::new("")).map(Steel::new).map_err(Failure::new)
    }
}

/// The value of a flag, if it lies within a range of °C.
fn temperature(
    flag: &str,
    text: &str,
    range_c: RangeInclusive<f64>,
    why: &str,
) -> Result<Kelvin, Failure> {
    let at =
        parse_temperature(text).map_err(|error| Failure::new(format_args!("{flag}: {error}")))?;
    let (least, most) = (range_c.start().ceil(), range_c.end().floor());
    if (least - 1e-6..=most + 1e-6).contains(&at.to_celsius()) {
        return Ok(at);
    }
    Err(Failure::new(format_args!("{flag} is {at}, but {why}; give from {least} to {most} °C")))
}

/// The temperature to harden from: the flag's, or the grade's usual one. One at which the steel is
/// not all austenite is allowed, with a note.
fn hardening(
    steel: &Steel,
    from: Option<&str>,
    notes: &mut Vec<String>,
) -> Result<Kelvin, Failure> {
    let Some(text) = from else { return Ok(steel.grade().hardening) };
    let from = temperature("--from", text, 510.0..=HOTTEST_C, "steel is hardened from red heat")?;
    let austenite = hotwork_steel::Point::new(steel, from).austenite();
    if austenite < 0.99 {
        notes.push(format!(
            "At {from}, {} is only {:.0} % austenite and cannot harden fully. It is usually hardened from {}.",
            steel.name(),
            100.0 * austenite,
            steel.grade().hardening,
        ));
    }
    Ok(from)
}

fn seconds(flag: &str, text: &str) -> Result<f64, Failure> {
    let seconds = parse_quantity(text, Dimension::Time)
        .map_err(|error| Failure::new(format_args!("{flag}: {error}")))?;
    // A temper of no time asks for the steel as quenched.
    if TIMES_S.contains(&seconds) || seconds == 0.0 && flag != "--t500" {
        return Ok(seconds);
    }
    Err(Failure::new(format_args!("{flag} is {}; give from 1 ms to 365 d", printable(text))))
}

/// For JSON: without the last digit's noise from the trip through kelvin.
fn celsius(at: Kelvin) -> f64 {
    (at.to_celsius() * 1e6).round() / 1e6
}

/// "61.6 HRC (740 HV)", or Vickers alone under 20 HRC.
fn hardness(hv: f64) -> String {
    hrc_from_hv(hv)
        .map_or_else(|| format!("{hv:.0} HV"), |hrc| format!("{hrc:.1} HRC ({hv:.0} HV)"))
}
