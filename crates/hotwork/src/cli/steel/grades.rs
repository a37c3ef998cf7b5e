//! `hotwork steel list`, `sheet` and `adjust`.

use std::path::{Path, PathBuf};

use hotwork_core::{Column, Dimension, Staged, extension, printable, read_columns};
use hotwork_report::{Sheet, Units};
use hotwork_steel::jominy::{self, ADJUSTMENT, LENGTH_M};
use hotwork_steel::{Catalogue, Grade, Steel, cooling, hrc_from_hv};
use serde_json::{Map, Value, json};

use super::{Answer, Failure, Reply, SteelArg, celsius, hardening, hardness};

/// Fewer readings cannot tell depth from height. More are no end-quench bar.
const READINGS: std::ops::RangeInclusive<usize> = 3..=2000;

fn identity(grade: &Grade) -> Value {
    let present = grade.composition.elements().into_iter().filter(|element| element.1 > 0.0);
    json!({
        "name": grade.name,
        "aliases": grade.aliases,
        "composition_percent": present.map(|(symbol, amount)| (symbol.to_owned(), json!(amount))).collect::<Map<_, _>>(),
        "grain_number": grade.grain_number,
        "hardening_c": celsius(grade.hardening),
    })
}

pub fn list(units: Units) -> Reply {
    let catalogue = Catalogue::built_in();
    let mut text = format!("{:<8}{:>8}  {:<44}also\n", "grade", "harden", "weight per cent");
    for grade in catalogue.grades() {
        let (from, composition) =
            (units.temperature(grade.hardening), grade.composition.to_string());
        text +=
            format!("{:<8}{from:>8}  {composition:<44}{}", grade.name, grade.aliases.join(", "))
                .trim_end();
        text += "\n";
    }
    Reply::new(
        json!({ "grades": catalogue.grades().iter().map(identity).collect::<Vec<_>>() }),
        text,
    )
}

/// A grade's data sheet, with its TTT and CCT diagrams
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  hotwork steel sheet 5160\n  hotwork steel sheet 5160 -o 5160.html --ttt ttt.svg --cct cct.svg"
)]
pub struct SheetArgs {
    #[command(flatten)]
    steel: SteelArg,
    /// Write the whole sheet as a page
    #[arg(short, long, value_name = "FILE.html")]
    output: Option<PathBuf>,
    /// Write the isothermal diagram as a picture
    #[arg(long, value_name = "FILE.svg")]
    ttt: Option<PathBuf>,
    /// Write the continuous-cooling diagram as a picture
    #[arg(long, value_name = "FILE.svg")]
    cct: Option<PathBuf>,
}

pub fn sheet(args: SheetArgs, units: Units) -> Result<Answer, Failure> {
    let steel = args.steel.load()?;
    let (grade, sheet) = (steel.grade(), Sheet { steel: &steel, units });
    let quenched_hv = cooling::quenched(&steel, grade.hardening).hv(&steel);
    let mut json = identity(grade);
    let mut text = format!("{}: {}\n\n", grade.name, grade.composition);
    for (key, at, name, meaning) in [
        ("hardening_c", Some(grade.hardening), "Harden", "the usual temperature to quench from"),
        ("acm_c", steel.acm(), "Acm", "the last carbide dissolves"),
        ("ae3_c", Some(steel.ae3()), "Ae3", "the last ferrite dissolves"),
        ("ae1_c", Some(steel.ae1()), "Ae1", "austenite starts to form"),
        ("bs_c", Some(steel.bs()), "Bs", "bainite starts"),
        ("ms_c", Some(steel.ms()), "Ms", "martensite starts"),
    ] {
        json[key] = json!(at.map(celsius));
        text.extend(at.map(|at| format!("  {name:<7}{:>8}  {meaning}\n", units.temperature(at))));
    }
    text += &format!("\nFully quenched it has {}.\n", hardness(quenched_hv));
    json["quenched_hv"] = json!(quenched_hv);
    json["quenched_hrc"] = json!(hrc_from_hv(quenched_hv));

    let wanted = [
        args.output.map(|path| (path, "html", sheet.html())),
        args.ttt.map(|path| (path, "svg", sheet.ttt_svg())),
        args.cct.map(|path| (path, "svg", sheet.cct_svg())),
    ];
    let files: Vec<_> = wanted.into_iter().flatten().collect();
    for (i, (path, extension, _)) in files.iter().enumerate() {
        check_extension(path, extension)?;
        if files[..i].iter().any(|earlier| earlier.0 == *path) {
            return Err(Failure::new(format_args!(
                "`{}` is named twice; give each diagram a file of its own",
                path.display()
            )));
        }
    }
    for (path, _, contents) in &files {
        Staged::with_bytes(path, contents.as_bytes())?.replace()?;
        text += &format!("Wrote {}\n", path.display());
    }
    if files.is_empty() {
        text += "Add `-o sheet.html` for its diagrams, and for how it hardens and tempers.";
    }
    json["files"] = files.iter().map(|file| file.0.display().to_string()).collect();
    Ok(Answer { steel, json, text, notes: Vec::new() })
}

/// Fit a grade to your own end-quench readings, and save it as a file to use in place of its name
#[derive(clap::Args)]
#[command(after_help = "\
The readings are a CSV file with a column of distance, its unit in its heading, and a column of HRC:

  distance (mm),HRC
  1.5,57
  10,52
  25,38

Example:
  hotwork steel adjust 4140 readings.csv -o heat-7731.toml
  hotwork steel cool heat-7731.toml --t500 30s")]
pub struct AdjustArgs {
    #[command(flatten)]
    steel: SteelArg,
    /// The CSV file of readings
    readings: PathBuf,
    /// The grade file to write, which must not exist
    #[arg(short, long, value_name = "FILE.toml")]
    output: PathBuf,
    /// The temperature that the bar was quenched from [default: the grade's usual one]
    #[arg(long, value_name = "TEMP")]
    from: Option<String>,
}

pub fn adjust(args: AdjustArgs, units: Units) -> Result<Answer, Failure> {
    let (steel, mut notes) = (args.steel.load()?, Vec::new());
    let from = hardening(&steel, args.from.as_deref(), &mut notes)?;
    check_extension(&args.output, "toml")?;
    if args.output.exists() {
        let file = args.output.display();
        return Err(Failure::new(format_args!(
            "`{file}` exists; choose another name, or remove it"
        )));
    }
    let readings = readings(&args.readings, units)?;
    let mut grade = jominy::adjust(steel.grade(), from, &readings);
    grade.name = printable(&args.output.file_stem().unwrap_or_default().to_string_lossy());
    let [before, after] =
        [steel.grade(), &grade].map(|grade| jominy::mean_error_hrc(grade, from, &readings));
    let at_limit = grade.hardenability.ln().abs() > 0.99 * ADJUSTMENT.0.ln()
        || grade.martensite_offset_hv.abs() > 0.99 * ADJUSTMENT.1;
    if at_limit || after > 3.0 {
        notes.push(format!(
            "The readings do not look like {}: check the grade, and the unit of distance.",
            steel.name()
        ));
    }
    Staged::with_bytes(&args.output, grade.to_toml().as_bytes())?.create()?;
    let text = format!(
        "Against {} readings, {} was off by {before:.1} HRC, and adjusted it is off by {after:.1}.\n\
         Its austenite lasts {:.2} times as long, and its martensite differs by {:+.0} HV.\n\
         Wrote {}, which can stand for the steel in any command or scene.",
        readings.len(),
        steel.name(),
        grade.hardenability,
        grade.martensite_offset_hv,
        args.output.display(),
    );
    let json = json!({
        "file": args.output.display().to_string(),
        "hardenability": grade.hardenability,
        "martensite_offset_hv": grade.martensite_offset_hv,
        "error_before_hrc": before,
        "error_after_hrc": after,
    });
    Ok(Answer { steel: Steel::new(grade), json, text, notes })
}

/// Distances in metres, and HRC.
fn readings(path: &Path, units: Units) -> Result<Vec<(f64, f64)>, Failure> {
    let rows = read_columns(path, [Column::Quantity(Dimension::Length), Column::Number("HRC")])
        .map_err(|error| Failure::new(error.to_string().trim_start_matches("error: ")))?;
    let file = path.display();
    if !READINGS.contains(&rows.len()) {
        let (least, most) = READINGS.into_inner();
        return Err(Failure::new(format_args!(
            "`{file}` has {} readings; give from {least} to {most}",
            rows.len()
        )));
    }
    match rows
        .iter()
        .find(|[at_m, hrc]| !((0.0..=LENGTH_M).contains(at_m) && (0.0..=70.0).contains(hrc)))
    {
        Some(&[at_m, hrc]) => Err(Failure::new(format_args!(
            "`{file}` has {hrc} HRC at {}; a reading is at most 70 HRC, and lies on a bar of {}",
            units.length(at_m),
            units.length(LENGTH_M),
        ))),
        None => Ok(rows.into_iter().map(Into::into).collect()),
    }
}

fn check_extension(path: &Path, wanted: &str) -> Result<(), Failure> {
    if extension(path) == wanted {
        return Ok(());
    }
    Err(Failure::new(format_args!(
        "`{}` would be written as {}; end its name in .{wanted}",
        path.display(),
        wanted.to_uppercase()
    )))
}
