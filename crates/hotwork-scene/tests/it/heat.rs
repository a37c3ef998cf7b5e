use hotwork_record::{Recording, Tick, channels};

use crate::shop::{MACHINE, PIN, Shop, findings, kinds, result, step_records, steps};

const QUENCH: &str = r#"do = "quench"; in = "oil"; for = "3 min""#;

fn celsius(recording: &Recording, billet: &str, tick: Tick) -> Vec<f64> {
    let probes_k = recording.at(&channels::temperatures(billet), tick).unwrap().unwrap();
    probes_k.into_iter().map(|kelvin| kelvin - 273.15).collect()
}

/// The mean hardness of the lengthwise section over a range of its width.
fn hv_between(recording: &Recording, billet: &str, from: f64, to: f64) -> f32 {
    let section = &result(recording, billet).sections[0];
    let columns = section.pixels[0];
    let within = |index: &usize| (from..to).contains(&((index % columns) as f64 / columns as f64));
    let values: Vec<f32> =
        (0..section.hv.len()).filter(within).filter_map(|index| section.hv[index]).collect();
    values.iter().sum::<f32>() / values.len() as f32
}

#[test]
fn a_bar_dipped_half_way_by_a_machine_hardens_at_that_end_only() {
    let recording = Shop::new().run(&format!(
        r#"{MACHINE}
[[billet]]
name = "bar"
steel = "1084"
shape = {{ kind = "bar", length = "300 mm", width = "12 mm", thickness = "8 mm" }}
temperature = "830 C"
attach = "arm.flange"
position = [0, 0, -0.15]
rotation = ["0 deg", "90 deg", "0 deg"]
refinement = 0.5
probe = [{{ name = "wet", position = [0.1, 0, 0] }}, {{ name = "dry", position = [-0.1, 0, 0] }}]
[[zone]]
kind = "tank"
medium = "water"
position = [0.8, -0.2, 0.0]
size = [0.4, 0.4, 0.5]
{}"#,
        steps(&[r#"do = "move"; to = { drop = "0.35 m" }"#, r#"do = "wait"; for = "20 min""#])
    ));
    let [_, _, wet, dry] = celsius(&recording, "bar", Tick::from_seconds(15.0))[..] else {
        panic!()
    };
    assert!(wet < 150.0 && dry > 650.0, "{wet} and {dry} °C");
    // Martensite of 0.84 % carbon is over 750 HV, and pearlite under 400.
    let (wet, dry) =
        (hv_between(&recording, "bar", 0.55, 1.0), hv_between(&recording, "bar", 0.0, 0.4));
    assert!(wet > 750.0 && dry < 400.0, "{wet} and {dry} HV");
    let bar = result(&recording, "bar");
    assert!((bar.heat_lost_j / bar.enthalpy_drop_j - 1.0).abs() < 0.005);
    assert!(!kinds(&recording).contains(&"not_austenitic".to_owned()));
}

#[test]
fn a_quench_step_is_the_same_as_a_tank_all_round() {
    let shop = Shop::new();
    let pin = format!("{PIN}temperature = \"850 C\"\n");
    let by_step = shop.run(&format!("{pin}{}", steps(&[QUENCH])));
    // The furnace is listed first, so the tank wins. The pin stands on the tank's very floor.
    let zones = "[[zone]]\nkind = \"furnace\"\ntemperature = \"900 C\"\nposition = [-1, -1, -1]\nsize = [2, 2, 2]\n\
                 [[zone]]\nkind = \"tank\"\nmedium = \"oil\"\nposition = [-0.1, -0.1, -0.01]\nsize = [0.2, 0.2, 0.2]\n";
    let by_place = shop.run(&format!("{pin}{zones}{}", steps(&[r#"do = "wait"; for = "3 min""#])));
    assert_eq!(result(&by_step, "pin"), result(&by_place, "pin"));
    assert!(result(&by_step, "pin").phases[2] > 0.9);
}

#[test]
fn a_soak_is_counted_from_when_the_core_is_there_and_a_temper_ends_cold() {
    let steps = steps(&[
        r#"do = "heat"; at = "850 C"; soak = "10 min""#,
        QUENCH,
        r#"do = "temper"; at = "500 C"; for = "1 h""#,
    ]);
    let recording = Shop::new().run(&format!("ambient = \"30 C\"\n{PIN}{steps}"));
    let [heat, _, temper] = &step_records(&recording)[..] else { panic!() };
    assert_eq!(celsius(&recording, "pin", Tick::ZERO)[0].round(), 30.0);
    // The event is met to 0.1 % of the time, over which the core moves by under 0.2 K.
    let core = celsius(&recording, "pin", heat.end - Tick::from_seconds(600.0))[0];
    assert!((840.0..840.2).contains(&core), "{core}");
    assert!(
        (celsius(&recording, "pin", temper.start + Tick::from_seconds(3600.0))[0] - 500.0).abs()
            < 0.5
    );
    assert!((31.8..=32.0).contains(&celsius(&recording, "pin", temper.end)[0]));
    // 4140 tempered at 500 °C is about 38 HRC in every data sheet.
    assert!((330.0..420.0).contains(&result(&recording, "pin").hv.mean));
    assert_eq!(kinds(&recording), [""; 0]);
}

#[test]
fn clay_and_agitation_change_a_quench_as_smiths_expect() {
    let shop = Shop::new();
    let core_after = |billet: &str, quench: &str| {
        let recording = shop.run(&format!("{PIN}temperature = \"850 C\"\n{billet}\n[[step]]\ndo = \"quench\"\nfor = \"5 s\"\n{quench}"));
        celsius(&recording, "pin", recording.end())[0]
    };
    let clay = "clay = { thickness = \"2 mm\", position = [-1, -1, -1], size = [2, 2, 2] }";
    let slowest_first = [
        core_after("", "in = \"air\""),
        core_after(clay, "in = \"oil\""),
        core_after("", "in = \"oil\""),
        core_after("", "in = \"oil\"\nagitation = 1"),
        core_after("", "in = \"brine\""),
    ];
    assert!(
        slowest_first.array_windows().all(|[slow, fast]| slow - fast > 10.0),
        "{slowest_first:?}"
    );
}

#[test]
fn a_measured_curve_cools_a_small_pin_by_the_lumped_law() {
    let shop = Shop::new();
    shop.write("bath.csv", "T (C);h (W/m2K)\n20;50,0\n900;50,0\n");
    let quench = r#"do = "quench"; in = "water"; curve = "bath.csv"; for = "75 s""#;
    let recording = shop.run(&format!("{PIN}temperature = \"60 C\"\n{}", steps(&[quench])));
    // tau = rho c V / (h A), with V / A = 2 mm. Steel's c at 45 °C is 460 J/(kg K) within 4 %, which is 0.3 K here.
    let exact = 20.0 + 40.0 * (-75.0 * 50.0 / (7850.0 * 460.0 * 0.002_f64)).exp();
    let mean = result(&recording, "pin").temperature_k.mean - 273.15;
    assert!((mean - exact).abs() < 0.5, "{mean} and {exact}");
}

#[test]
fn a_forge_heats_faster_than_a_furnace_and_a_vacuum_slower() {
    let shop = Shop::new();
    let seconds = ["forge", "furnace", "vacuum"].map(|hearth| {
        let heat = format!(r#"do = "heat"; in = "{hearth}"; at = "600 C"; soak = "0 s""#);
        shop.run(&format!("{PIN}{}", steps(&[&heat]))).end().seconds()
    });
    assert!(seconds.array_windows().all(|[fast, slow]| *slow > 1.03 * fast), "{seconds:?}");
}

#[test]
fn a_grade_file_is_found_beside_the_scene() {
    let shop = Shop::new();
    shop.write("heat.toml", "name = \"Heat 7731\"\nsteel = \"4140\"");
    assert_eq!(shop.model(&PIN.replace("4140", "heat.toml")).cell().billets[0].steel, "Heat 7731");
}

#[test]
fn a_heat_treaters_mistakes_are_findings() {
    let shop = Shop::new();
    let run = |start: &str, lines: &[&str]| {
        shop.run(&format!("{PIN}temperature = \"{start}\"\n{}", steps(lines)))
    };
    let hurried = run("20 C", &[r#"do = "heat"; at = "850 C"; for = "30 s""#, QUENCH]);
    assert_eq!(kinds(&hurried), ["not_heated_through", "not_austenitic"]);
    assert!(findings(&hurried)[1].message.contains("never became fully austenite"));
    let dawdled = run("850 C", &[r#"do = "wait"; for = "4 min""#, QUENCH]);
    assert!(findings(&dawdled)[0].message.contains("sooner"), "{:?}", findings(&dawdled));

    assert_eq!(kinds(&run("850 C", &[QUENCH])), ["untempered"]);
    let brief = r#"do = "quench"; in = "oil"; for = "2 s""#;
    assert_eq!(kinds(&run("850 C", &[brief])), ["still_hot"]);
    assert_eq!(
        kinds(&run("850 C", &[brief, r#"do = "temper"; at = "200 C"; for = "1 h""#]))[0],
        "tempered_too_soon"
    );
    let undone = run("850 C", &[QUENCH, r#"do = "temper"; at = "800 C"; for = "20 min""#]);
    assert_eq!(kinds(&undone), ["tempered_too_hot"]);
    let overheated = run("20 C", &[r#"do = "heat"; at = "1250 C"; for = "1 h""#, QUENCH]);
    assert_eq!(kinds(&overheated), ["coarse_grain", "untempered"]);

    // The iron-carbon diagram has 0.95 % C start to melt near 1350 °C, and 0.4 % C near 1450 °C.
    let hot = |steel: &str, start: &str| {
        let pin = PIN.replace("4140", steel);
        kinds(&shop.run(&format!("{pin}temperature = \"{start}\"\n{}", steps(&[QUENCH]))))
    };
    let has = |kinds: Vec<String>, kind: &str| kinds.iter().any(|found| found == kind);
    assert!(has(hot("1095", "1400 C"), "burnt") && !has(hot("4140", "1400 C"), "burnt"));
    assert!(has(hot("1095", "815 C"), "still_warm"));
    assert_eq!(kinds(&shop.run(&PIN.replace("4140", "C=0.4,Mn=2.4,Cr=0.5")))[0], "outside_data");
}
