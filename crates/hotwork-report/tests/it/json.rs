//! The keys of `report.json`, and the verdict.

use hotwork_record::Severity;
use hotwork_report::{Extras, Report, Units};
use serde_json::{Value, json};

use crate::fixture::{END_S, Fixture};

fn parsed(report: &Report) -> Value {
    serde_json::from_str(&report.json(&Extras::default())).unwrap()
}

#[test]
fn the_promised_keys_hold_the_run() {
    let report = parsed(&Fixture::default().report());
    assert_eq!(report["cycle_time_s"], END_S);
    let step = &report["steps"][1];
    assert_eq!(
        [&step["do"], &step["start_s"], &step["end_s"]],
        [&json!("move"), &json!(1000.0), &json!(1002.0)]
    );
    assert_eq!(
        report["findings"],
        json!([{ "kind": "overspeed", "severity": "note", "message": "arm", "time_s": END_S }])
    );
    let bar = &report["billets"]["bar"];
    assert!((bar["volume_mm3"].as_f64().unwrap() - 40_000.0).abs() < 1e-6);
    assert_eq!(bar["size_mm"], json!([100.0, 20.0, 20.0]));
    assert_eq!(bar["hv"], json!({ "min": 513.0, "mean": 595.0, "max": 600.0 }));
    assert_eq!([&bar["hrc"]["min"], &bar["hrc"]["mean"]], [50.0, 55.0]);
    assert_eq!(
        bar["phases"],
        json!({ "ferrite_pearlite": 0.0, "bainite": 0.125, "martensite": 0.75, "retained_austenite": 0.125 })
    );
    // 10 s × ln(780 / 480), from samples half a second apart.
    assert!((bar["core_800_to_500_s"].as_f64().unwrap() - 4.855).abs() < 0.01);
}

#[test]
fn rockwell_under_20_is_null() {
    let report = parsed(&Fixture { core: (200.0, 0.0), ..Fixture::default() }.report());
    assert_eq!(report["billets"]["bar"]["hrc"]["min"], Value::Null);
    assert_eq!(report["billets"]["bar"]["hv"]["min"], 200.0);
}

#[test]
fn the_verdict_leads_with_what_matters_most() {
    let usual = Fixture::default();
    for (fixture, first_line) in [
        (usual.clone(), "“bar” hardens through, and ends at 50 to 55 HRC."),
        (
            Fixture { core: (200.0, 0.0), ..usual.clone() },
            "“bar” hardens only at its skin: 55 HRC there, and 200 HV at the core.",
        ),
        (
            Fixture { severity: Severity::Fault, ..usual.clone() },
            "This would not work: the run found 1 fault.",
        ),
        (Fixture { billets: vec![], ..usual.clone() }, "The cycle takes 21 min 42 s, in 3 steps."),
        (
            Fixture { billets: vec!["a\u{1b}[2J"], ..usual },
            "“a [2J” hardens through, and ends at 50 to 55 HRC.",
        ),
    ] {
        assert_eq!(fixture.report().verdict(Units::Metric).lines().next(), Some(first_line));
    }
}
