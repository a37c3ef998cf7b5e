//! What users stored with a release must open, whole, in every later one. Never remake these files.

use crate::pictures::{glowing, png_frames};
use crate::support::Bench;

#[test]
fn a_scene_and_a_recording_of_format_1_still_open() {
    let bench = Bench::new();
    let fixture = |name: &str| format!("{}/tests/format-1/{name}", env!("CARGO_MANIFEST_DIR"));
    bench.run(&["check", &fixture("scene.toml")]).succeeded();

    let recording = fixture("recording.hotwork");
    let now = bench.run(&["report", &recording, "-o", "out", "--no-film", "--json"]).json();
    let then: serde_json::Value =
        serde_json::from_slice(&std::fs::read(fixture("report.json")).unwrap()).unwrap();
    for figure in [
        "/cycle_time_s",
        "/steps/1/end_s",
        "/billets/pin/hv/mean",
        "/billets/pin/phases/martensite",
        "/machines/hoist/joints/drop/position_m/end",
    ] {
        assert_eq!(now.pointer(figure).unwrap(), then.pointer(figure).unwrap(), "{figure}");
    }

    let draw = |time: &str| {
        bench
            .run(&["render", &recording, "-o", "a.png", "--size", "48x48", "--time", time])
            .succeeded();
        png_frames(&bench.read("a.png")).remove(0)
    };
    let (start, end) = (draw("0 s"), draw("end"));
    assert!(glowing(&start) > 10 && glowing(&end) == 0);
    assert!(
        end.iter().any(|[red, green, blue]| *green > 60 && red.max(blue) < &(green - 30)),
        "the green smoke is there"
    );
}

#[test]
fn the_scene_in_the_readme_runs() {
    let readme = include_str!("../../../../README.md");
    let scene = readme.split("```toml").nth(1).unwrap().split("```").next().unwrap();
    let bench = Bench::new();
    bench.write("shaft.toml", scene);
    let report = bench.run(&["run", "shaft.toml", "-o", "out", "--no-film", "--json"]).json();
    assert!(report["verdict"].to_string().contains("is tempered at 200"), "{}", report["verdict"]);
    // Data sheets give 4140 about 55 HRC after a temper at 200 °C.
    assert!((51.0..58.0).contains(&report["billets"]["shaft"]["hrc"]["mean"].as_f64().unwrap()));
}
