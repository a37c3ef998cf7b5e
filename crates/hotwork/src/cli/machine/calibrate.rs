//! `hotwork machine calibrate`.

use std::fmt::Write;
use std::path::PathBuf;

use glam::DVec3;
use hotwork_core::{Diagnostic, Sheet, Staged, did_you_mean, extension, printable};
use hotwork_machine::calibrate::{Calibration, Parameter, Values, calibrate};

use super::Source;
use crate::cli::{Failure, Reply};

/// Fit a machine's lengths, offsets, play and strokes to measurements
#[derive(clap::Args)]
#[command(
    after_help = "A file's headings say what it holds. Beside a column for each joint that moved, as `J1 (deg)`:\n  \
    x (mm), y (mm), z (mm)     where a point of the machine was found, in its root link's frame\n  \
    measured (mm)              where that one joint was found\n  \
    time (s), pressure (bar)   strokes, each with the time counted from its command\n\n\
    Example:\n  hotwork machine calibrate gripper.urdf poses.csv strokes.csv -o gripper.calibration.json"
)]
pub struct Args {
    #[command(flatten)]
    source: Source,
    /// CSV files of measurements
    #[arg(required = true)]
    measurements: Vec<PathBuf>,
    /// The JSON file to write, for a machine's `calibration` key
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The link that the measured point is on. By default the one that grips
    #[arg(long)]
    link: Option<String>,
    /// Where that point is in the link's frame, in metres. By default at its origin
    #[arg(long, value_name = "X,Y,Z", value_parser = point_m, allow_hyphen_values = true)]
    point: Option<DVec3>,
}

fn point_m(text: &str) -> Result<DVec3, &'static str> {
    let number = |word: &str| word.trim().parse().ok().filter(|along: &f64| along.abs() < 1e3);
    let numbers: Option<Vec<f64>> = text.split(',').map(number).collect();
    let three = numbers.and_then(|numbers| <[f64; 3]>::try_from(numbers).ok());
    three.map(DVec3::from).ok_or("write three numbers in metres, as in 0,0,0.12")
}

pub fn run(args: Args) -> Result<Reply, Failure> {
    let refuse = |error: Diagnostic| Failure::of_diagnostics(error.into());
    let is_json = |path: &&PathBuf| extension(path) == "json";
    if let Some(path) = args.output.as_ref().filter(|path| !is_json(path)) {
        return Err(Failure::new(format!(
            "-o {}: a calibration is JSON; end its name in `.json`",
            path.display()
        )));
    }
    let machine = args.source.load(true)?;
    let link = match &args.link {
        None => machine.hand(),
        Some(name) => machine.link(name).ok_or_else(|| {
            let mend = did_you_mean(name, machine.links.iter().map(|link| link.name.as_str()));
            Failure::new(format!("--link {}: there is no such link; {mend}", printable(name)))
        })?,
    };
    let sheets: Result<Vec<_>, _> =
        args.measurements.iter().map(|path| Sheet::read(path)).collect();
    let found = calibrate(&machine, &sheets.map_err(refuse)?, link, args.point.unwrap_or_default())
        .map_err(refuse)?;
    let (reply, mut out) = (serde_json::json!(found), text(&found));
    match &args.output {
        Some(path) => {
            Staged::with_bytes(path, format!("{reply:#}\n").as_bytes())?.replace()?;
            let _ = writeln!(
                out,
                "\nWrote {}. Name it in the machine's `calibration` key.",
                path.display()
            );
        }
        None => out += "\nAdd `-o FILE.json` to write this for a scene.\n",
    }
    Ok(Reply::new(reply, out))
}

fn text(found: &Calibration) -> String {
    let mut out = String::new();
    for own in &found.residuals {
        let (file, unit) = (printable(&own.file), &own.unit);
        let drawn =
            own.rms_as_drawn.map_or(String::new(), |rms| format!("; as drawn {rms:.4} {unit}"));
        let _ = writeln!(
            out,
            "{file}: {} rows are met to {:.4} {unit} RMS, at worst {:.4}{drawn}",
            own.rows.len(),
            own.rms,
            own.most
        );
    }
    if !found.parameters.is_empty() {
        let _ = writeln!(out, "\n{:<34}{:>12}{:>12}", "Parameter", "Drawn", "Fitted");
    }
    for Parameter { joint, kind, values } in &found.parameters {
        let ((
            Values::Length { drawn_mm: drawn, fitted_mm: fitted, uncertainty_mm: uncertainty },
            unit,
            _,
        )
        | (
            Values::Angle { drawn_deg: drawn, fitted_deg: fitted, uncertainty_deg: uncertainty },
            _,
            unit,
        )) = (*values, "mm", "deg");
        let mark = if (fitted - drawn).abs() > 3.0 * uncertainty { "  differs" } else { "" };
        let name = format!("{} {}", printable(joint), kind.word());
        let _ =
            writeln!(out, "{name:<34}{drawn:>12.4}{fitted:>12.4} ± {uncertainty:.4} {unit}{mark}");
    }
    if !found.strokes.is_empty() {
        let _ = writeln!(out, "\n{:<34}{:>18}{:>18}", "Stroke", "Delay, ms", "Time, ms");
    }
    for own in &found.strokes {
        let pressure = own.pressure_bar.map_or(String::new(), |bar| format!(" at {bar} bar"));
        let name = format!(
            "{} {}{pressure}",
            printable(&own.joint),
            if own.rising { "rising" } else { "falling" }
        );
        let [delay, time] =
            [[own.delay_s, own.delay_uncertainty_s], [own.time_s, own.time_uncertainty_s]].map(
                |[value_s, uncertainty_s]| {
                    format!("{:.1} ± {:.1}", value_s * 1e3, uncertainty_s * 1e3)
                },
            );
        let _ = writeln!(out, "{name:<34}{delay:>18}{time:>18}");
    }
    for lag in &found.lags {
        let [joint, behind] = [&lag.joint, &lag.behind].map(|name| printable(name));
        let _ = writeln!(
            out,
            "{joint} lags {behind} by {:.1} ± {:.1} ms",
            lag.lag_s * 1e3,
            lag.uncertainty_s * 1e3
        );
    }
    if !found.unfixed.is_empty() {
        out += "\nNot fixed by these measurements, and left as drawn:\n";
    }
    for own in &found.unfixed {
        let name = format!("{} {}", printable(&own.joint), own.kind.word());
        let _ = writeln!(out, "{name:<34}{}", own.reason.replace(char::is_control, " "));
    }
    out
}
