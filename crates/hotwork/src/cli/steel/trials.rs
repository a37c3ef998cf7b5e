//! `hotwork steel jominy`, `cool` and `temper`.

use hotwork_core::{Dimension, Kelvin, parse_quantity, printable};
use hotwork_report::Units;
use hotwork_steel::jominy::{EndQuench, LENGTH_M};
use hotwork_steel::strength::{GrainEffect, tensile_strength_pa};
use hotwork_steel::{Point, Steel, UNCERTAINTY_HRC, cooling, hrc_from_hv, hv_from_hrc};
use serde_json::{Value, json};

use super::{Answer, Failure, SteelArg, celsius, hardening, hardness, seconds, temperature};

/// The distances of ISO 642 in millimetres, and of ASTM A255 in sixteenths of an inch.
const ISO_MM: [f64; 15] =
    [1.5, 3.0, 5.0, 7.0, 9.0, 11.0, 13.0, 15.0, 20.0, 25.0, 30.0, 35.0, 40.0, 45.0, 50.0];
const ASTM_SIXTEENTHS: [f64; 16] =
    [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 10.0, 12.0, 14.0, 16.0, 20.0, 24.0, 28.0, 32.0];

/// Hardness along an end-quenched bar
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  hotwork steel jominy 4140\n  hotwork steel jominy C=0.41,Mn=0.63,Cr=1.01,Mo=0.2,G=7 --at 1.5,10,25 --json"
)]
pub struct JominyArgs {
    #[command(flatten)]
    steel: SteelArg,
    /// Distances from the quenched end, in millimetres unless they have a unit [default: the standard ones]
    #[arg(long, value_name = "MM,MM,...", value_delimiter = ',', allow_hyphen_values = true)]
    at: Vec<String>,
    /// The temperature of the bar [default: the grade's usual one]
    #[arg(long, value_name = "TEMP")]
    from: Option<String>,
}

fn distance_mm(text: &str) -> Result<f64, Failure> {
    let with_unit = |_| parse_quantity(text, Dimension::Length).map(|metres| metres * 1e3);
    let mm = text
        .trim()
        .parse()
        .or_else(with_unit)
        .map_err(|error| Failure::new(format_args!("--at: {error}")))?;
    if (0.0..=LENGTH_M * 1e3 + 1e-9).contains(&mm) {
        return Ok(mm);
    }
    Err(Failure::new(format_args!(
        "--at: {} is not on the bar; give from 0 to 101.6 mm",
        printable(text)
    )))
}

pub fn jominy(args: JominyArgs, units: Units) -> Result<Answer, Failure> {
    let (steel, mut notes) = (args.steel.load()?, Vec::new());
    let from = hardening(&steel, args.from.as_deref(), &mut notes)?;
    let distances_mm = match units {
        _ if !args.at.is_empty() => {
            args.at.iter().map(|text| distance_mm(text)).collect::<Result<_, _>>()?
        }
        Units::Metric => ISO_MM.to_vec(),
        Units::Imperial => ASTM_SIXTEENTHS.map(|sixteenths| sixteenths * 25.4 / 16.0).to_vec(),
    };
    let bar = EndQuench::run(&steel, from);
    let mut text = format!(
        "{}, end-quenched from {}\n\n  distance    HRC    HV\n",
        steel.name(),
        units.temperature(from)
    );
    let mut points = Vec::new();
    for distance_mm in distances_mm {
        let hv = bar.hv_at(distance_mm / 1e3);
        let hrc = hrc_from_hv(hv).map_or("-".to_owned(), |hrc| format!("{hrc:.1}"));
        let drawn = "█".repeat((hv / 20.0).round() as usize);
        text += &format!("{:>10} {hrc:>6} {hv:>5.0}  {drawn}\n", units.length(distance_mm / 1e3));
        points.push(json!({ "distance_mm": distance_mm, "hv": hv, "hrc": hrc_from_hv(hv) }));
    }
    text += &format!(
        "\nA real heat may differ by about {UNCERTAINTY_HRC} HRC. `hotwork steel adjust` fits the grade to yours."
    );
    let json =
        json!({ "from_c": celsius(from), "points": points, "uncertainty_hrc": UNCERTAINTY_HRC });
    Ok(Answer { steel, json, text, notes })
}

/// Phases and hardness after cooling exponentially towards 20 °C
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  hotwork steel cool 4140 --from 850C --t500 40s\n  hotwork steel cool 1095 --from \"2000 F\" --soak 20min --t500 1s"
)]
pub struct CoolArgs {
    #[command(flatten)]
    steel: SteelArg,
    /// The temperature at which cooling starts [default: the grade's usual one]
    #[arg(long, value_name = "TEMP")]
    from: Option<String>,
    /// The time at which it passes 500 °C
    #[arg(long, value_name = "TIME", allow_hyphen_values = true)]
    t500: String,
    /// How long it is held at heat first, which grows the grain [default: 10 min]
    #[arg(long, value_name = "TIME", allow_hyphen_values = true)]
    soak: Option<String>,
}

pub fn cool(args: CoolArgs, units: Units) -> Result<Answer, Failure> {
    let (steel, mut notes) = (args.steel.load()?, Vec::new());
    let from = hardening(&steel, args.from.as_deref(), &mut notes)?;
    let soak_s = args.soak.map_or(Ok(cooling::SPECIMEN_SOAK_S), |text| seconds("--soak", &text))?;
    let t500_s = seconds("--t500", &args.t500)?;
    let point = cooling::cooled(&steel, from, soak_s, t500_s);
    let [start, middle] = [from, Kelvin::from_celsius(500.0)].map(|at| units.temperature(at));
    let mut text = format!("{}, cooled from {start} to {middle} in {t500_s} s: ", steel.name());
    let mut json = describe(&steel, &point, &mut text);

    let grain = GrainEffect::between(steel.grade().grain_number, point.grain_number());
    text += &format!("\nGrain: ASTM {:.1}", point.grain_number());
    if grain.brittle_shift_k > 5.0 {
        text += &format!(
            ", coarsened: it yields about {:.0} MPa sooner, and its brittle transition rises by about {:.0} K",
            -grain.yield_change_pa / 1e6,
            grain.brittle_shift_k,
        );
    }
    text += &format!(
        ".\nA bare surface loses carbon to a depth of up to {}.",
        units.length(point.decarburised_depth_m())
    );
    for (key, value) in [
        ("from_c", celsius(from)),
        ("t500_s", t500_s),
        ("grain_number", point.grain_number()),
        ("grain_size_um", point.grain_size_m() * 1e6),
        ("dissolved_carbon_percent", point.dissolved_carbon()),
        ("decarburised_depth_mm", point.decarburised_depth_m() * 1e3),
    ] {
        json[key] = json!(value);
    }
    Ok(Answer { steel, json, text, notes })
}

/// Adds a point's hardness and phases to `text`, and gives them as JSON.
fn describe(steel: &Steel, point: &Point, text: &mut String) -> Value {
    let (hv, phases) = (point.hv(steel), point.phases());
    *text += &format!("{}\n\n", hardness(hv));
    let names = ["ferrite with pearlite", "bainite", "martensite", "retained austenite"];
    for (name, share) in
        names.into_iter().zip(phases.to_array()).filter(|(_, share)| *share >= 0.0005)
    {
        *text += &format!("{:>7.1} %  {name}\n", 100.0 * share);
    }
    let mut json = json!(phases);
    json["hv"] = json!(hv);
    json["hrc"] = json!(hrc_from_hv(hv));
    json["tensile_strength_mpa"] = json!(tensile_strength_pa(hv).map(|pa| pa / 1e6));
    json
}

/// Hardness after a full quench and a temper, or the temper that gives a hardness
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  hotwork steel temper 1084 --at 200C --for 2h\n  hotwork steel temper 5160 --hrc 57 --for 1h --times 2 --units imperial\n  hotwork steel temper O1 --chill -78C --at 175C --for 2h"
)]
#[command(group(clap::ArgGroup::new("aim").required(true)))]
pub struct TemperArgs {
    #[command(flatten)]
    steel: SteelArg,
    /// The temperature of the temper
    #[arg(long, value_name = "TEMP", group = "aim", allow_hyphen_values = true)]
    at: Option<String>,
    /// Find the temperature that gives this Rockwell C hardness
    #[arg(long, group = "aim")]
    hrc: Option<f64>,
    /// The time at temperature
    #[arg(long = "for", value_name = "TIME", allow_hyphen_values = true)]
    time: String,
    /// How many such tempers there are
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u8).range(1..=20))]
    times: u8,
    /// The temperature that it was quenched from [default: the grade's usual one]
    #[arg(long, value_name = "TEMP")]
    from: Option<String>,
    /// Chill it to this between the quench and the temper: -78C in dry ice, -196C in nitrogen
    #[arg(long, value_name = "TEMP", allow_hyphen_values = true)]
    chill: Option<String>,
}

pub fn temper(args: TemperArgs, units: Units) -> Result<Answer, Failure> {
    let (steel, mut notes) = (args.steel.load()?, Vec::new());
    let from = hardening(&steel, args.from.as_deref(), &mut notes)?;
    let each_s = seconds("--for", &args.time)?;
    let mut hard = cooling::quenched(&steel, from);
    let mut text = format!("{}, quenched from {}", steel.name(), units.temperature(from));
    if let Some(chill) = &args.chill {
        let chill =
            temperature("--chill", chill, -270.0..=20.0, "a chill is colder than the room")?;
        hard = cooling::held(&steel, hard, chill, 3600.0);
        text += &format!(" and chilled to {}", units.temperature(chill));
    }
    text += &format!(": {}\n", hardness(hard.hv(&steel)));

    let at = match (&args.at, args.hrc) {
        // The measurements reach 700 °C, even for steels whose Ae1 is a little lower.
        (Some(at), _) => temperature(
            "--at",
            at,
            0.0..=steel.ae1().to_celsius().max(710.0),
            "a temper is warm and below Ae1, where the steel would harden anew",
        )?,
        (None, hrc) => {
            temper_for(&steel, hard, hrc.unwrap_or(f64::NAN), each_s * f64::from(args.times))?
        }
    };
    if at > steel.ae1() {
        notes.push(format!("{at} is above this steel's Ae1 of {}, so some of it may harden anew. The result is for Ae1.", steel.ae1()));
    }
    let held_at = Kelvin(at.0.min(steel.ae1().0));
    let point =
        (0..args.times).fold(hard, |point, _| cooling::held(&steel, point, held_at, each_s));
    if (250.0..=400.0).contains(&at.to_celsius()) {
        notes.push(
            "Many steels are less tough after a temper at 250 to 400 °C than after a cooler one."
                .to_owned(),
        );
    }
    let repeats = if args.times > 1 { format!("{} × ", args.times) } else { String::new() };
    text +=
        &format!("Tempered at {} for {repeats}{}: ", units.temperature(at), printable(&args.time));
    let mut json = describe(&steel, &point, &mut text);
    for (key, value) in [
        ("at_c", json!(celsius(at))),
        ("for_s", json!(each_s)),
        ("times", json!(args.times)),
        ("from_c", json!(celsius(from))),
        ("quenched_hrc", json!(hrc_from_hv(hard.hv(&steel)))),
    ] {
        json[key] = value;
    }
    Ok(Answer { steel, json, text, notes })
}

fn temper_for(steel: &Steel, hard: Point, hrc: f64, seconds: f64) -> Result<Kelvin, Failure> {
    if !(20.0..=70.0).contains(&hrc) {
        return Err(Failure::new(format_args!(
            "--hrc is {hrc}; the Rockwell C scale runs from 20 to 70"
        )));
    }
    cooling::temper_for(steel, hard, hv_from_hrc(hrc), seconds).ok_or_else(|| {
        let softest = cooling::held(steel, hard, cooling::hottest_temper(steel), seconds);
        Failure::new(format_args!(
            "no temper of that length gives {hrc} HRC; {} can be had from {} as quenched down to {}",
            steel.name(),
            hardness(hard.hv(steel)),
            hardness(softest.hv(steel)),
        ))
    })
}
