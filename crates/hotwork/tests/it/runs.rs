#[cfg(unix)]
use hotwork_record::{Ending, Recording};

use crate::pictures::{glowing, png_frames};
use crate::support::{Bench, example};

pub const QUENCH: &str = r#"format = 1

[[billet]]
name = "pin"
steel = "4140"
shape = { kind = "cylinder", diameter = "12 mm", length = "30 mm" }
temperature = "900 C"

[[step]]
do = "quench"
in = "oil"
for = "4 min"

[film]
size = [48, 32]
fps = 4
"#;

fn bench() -> Bench {
    let bench = Bench::new();
    bench.write("scene.toml", QUENCH);
    bench
}

const RUN: [&str; 5] = ["run", "scene.toml", "-o", "out", "--no-film"];

#[test]
fn the_example_hardens_its_shaft_and_films_it() {
    let bench = Bench::new();
    let small = ["--set", "film.size=[192, 108]", "--set", "film.fps=1"];
    let said =
        bench.run(&[&["run", &example("cell.toml"), "-o", "out", "--json"], &small[..]].concat());
    assert_eq!(said.stdout, bench.text("out/report.json"));
    let report = said.json();

    // Data sheets give oil-quenched 4140 of this size about 54 to 58 HRC at the surface.
    let hardest = report["billets"]["shaft"]["hrc"]["max"].as_f64().unwrap();
    assert!((52.0..60.0).contains(&hardest), "{hardest}");
    assert!(
        report["findings"].as_array().unwrap().iter().all(|finding| finding["severity"] == "note")
    );
    assert!(glowing(&png_frames(&bench.read("out/picture.png"))[0]) > 20);
    let page = bench.text("out/report.html");
    assert!(page.contains("data:video/mp4;base64,") != bench.path("out/film.png").exists());
}

#[test]
fn the_film_is_mp4_with_ffmpeg_and_an_animated_png_without() {
    let bench = bench();
    bench.run_with(&RUN[..4], &[("PATH", "")]).succeeded();
    let film = png_frames(&bench.read("out/film.png"));
    assert!(glowing(&film[0]) > 50 && glowing(&film[film.len() - 1]) == 0, "the pin cools");
    assert_eq!(film[film.len() / 2], png_frames(&bench.read("out/picture.png"))[0]);
    let last = (film.len() - 1).to_string();
    let render = [
        "render",
        "out/recording.hotwork",
        "-o",
        "f.png",
        "--size",
        "48x32",
        "--frames",
        &format!("0-{last}"),
    ];
    assert_eq!(
        bench.run(&[&render[..], &["--json"]].concat()).json()["files"].as_array().unwrap().len(),
        film.len()
    );

    let has_ffmpeg = std::process::Command::new("ffmpeg").arg("-version").output().is_ok();
    bench.run(&RUN[..4]).succeeded();
    assert_eq!(bench.path("out/film.png").exists(), !has_ffmpeg);
    if has_ffmpeg {
        let decode = ["-v", "error", "-i", "film.mp4", "-f", "rawvideo", "-pix_fmt", "rgb24", "-"];
        let decoded = std::process::Command::new("ffmpeg")
            .args(decode)
            .current_dir(bench.path("out"))
            .output()
            .unwrap();
        assert_eq!(decoded.stdout.len(), film.len() * 48 * 32 * 3);
        assert!(glowing(&decoded.stdout.as_chunks().0[..48 * 32]) > 50);
    }
}

#[test]
fn every_file_is_the_same_at_one_thread_and_at_many() {
    let bench = Bench::new();
    for threads in ["1", "5"] {
        let run = ["run", &example("cell.toml"), "-o", threads, "--no-film"];
        bench.run_with(&run, &[("RAYON_NUM_THREADS", threads)]).succeeded();
    }
    assert!(bench.list("1").len() >= 5);
    for name in bench.list("1") {
        assert!(
            bench.read(&format!("1/{name}")) == bench.read(&format!("5/{name}")),
            "{name} differs"
        );
    }
}

#[test]
fn with_no_adapter_a_run_still_reports_and_says_what_it_left_out() {
    let bench = bench();
    let no_adapter = [("WGPU_BACKEND", "noop")];
    let said = bench.run_with(&RUN[..4], &no_adapter).succeeded();
    for text in [said.stderr, bench.text("out/report.html"), bench.text("out/report.json")] {
        assert!(text.contains("no graphics adapter"), "{text}");
    }
    bench
        .run_with(&["render", "scene.toml", "-o", "a.png"], &no_adapter)
        .refused(&["no graphics adapter", "install"]);
    assert_eq!(bench.list("."), ["out", "scene.toml"]);
}

#[test]
fn an_override_changes_the_result_and_units_change_only_the_page() {
    let bench = bench();
    let hardness = |more: &[&str]| {
        bench.run(&[&RUN[..], &["--json"], more].concat()).json()["billets"]["pin"]["hv"]["mean"]
            .as_f64()
            .unwrap()
    };
    let usual = hardness(&[]);
    assert!(hardness(&["--set", "billet.pin.steel=1020"]) < usual - 150.0);
    assert!(!bench.text("out/report.html").contains("°F"));
    assert_eq!(hardness(&["--units", "imperial"]), usual);
    assert!(bench.text("out/report.html").contains("°F"));
}

#[test]
fn the_page_gives_no_hardness_for_steel_that_ends_hot() {
    let bench = bench();
    for (time, shown) in [("1 s", false), ("4 min", true)] {
        bench.run(&[&RUN[..], &["--set", &format!("step.for={time}")]].concat()).succeeded();
        assert_eq!(bench.text("out/report.html").contains("Mean hardness"), shown);
    }
}

#[test]
fn a_run_replaces_its_own_files_and_no_others() {
    let bench = bench();
    bench.write("out/report.html", "mine");
    bench.run(&RUN).refused(&["report.html", "did not make it", "-o"]);
    assert_eq!((bench.list("out").len(), bench.text("out/report.html")), (1, "mine".into()));

    std::fs::rename(bench.path("out/report.html"), bench.path("out/notes.html")).unwrap();
    bench.run(&RUN).succeeded();
    bench.run(&[&RUN[..], &["--set", "billet.name=rod"]].concat()).succeeded();
    let files = bench.list("out");
    assert!(
        files.iter().any(|name| name.contains("rod"))
            && !files.iter().any(|name| name.contains("pin")),
        "{files:?}"
    );
    assert_eq!(bench.text("out/notes.html"), "mine");

    bench.write("out/report.json", "edited");
    bench.run(&RUN).refused(&["report.json", "changed since"]);
    assert_eq!((bench.list("out"), bench.text("out/report.json")), (files, "edited".into()));
}

#[test]
fn a_ledger_cannot_make_a_run_remove_a_file_outside_its_folder() {
    let bench = bench();
    bench.write("empty", "");
    bench.write("out/.hotwork-files", r#"{"name":"../empty","fingerprint":[0,0]}"#);
    bench.run(&RUN).succeeded();
    assert!(bench.path("empty").exists());
}

#[test]
fn a_recording_alone_gives_the_same_report_and_a_cut_one_what_it_holds() {
    let bench = bench();
    let report = bench.run(&[&RUN[..], &["--json"]].concat()).json();
    std::fs::remove_file(bench.path("scene.toml")).unwrap();
    assert_eq!(
        bench.run(&["report", "out/recording.hotwork", "--no-film", "--json"]).json(),
        report
    );

    let whole = bench.read("out/recording.hotwork");
    bench.write("cut.hotwork", &whole[..whole.len() * 2 / 3]);
    assert_eq!(bench.run(&["info", "cut.hotwork", "--json"]).json()["ending"], "cut_off");
    bench.run(&["report", "cut.hotwork", "-o", "cut"]).succeeded();
    bench
        .run(&["render", "cut.hotwork", "-o", "cut.png", "--size", "32x32", "--time", "end"])
        .succeeded();
}

#[cfg(unix)]
mod interruptions {
    use std::process::{Command, Stdio};

    use super::*;
    use crate::support::Said;

    /// Takes minutes to run.
    fn long_bench() -> Bench {
        let bench = Bench::new();
        let cycle = "[[step]]\ndo = 'heat'\nat = '900 C'\nfor = '10 min'\n[[step]]\ndo = 'quench'\nin = 'water'\nfor = '1 min'\n";
        bench.write("scene.toml", format!("{QUENCH}\n{}", cycle.repeat(1000)));
        bench
    }

    fn recording(bench: &Bench) -> Option<Recording> {
        Recording::open(&bench.path("out/recording.hotwork"))
            .ok()
            .filter(|recording| recording.end().0 > 0)
    }

    fn signalled(bench: &Bench, signal: &str) -> Said {
        let mut run =
            bench.command(&RUN[..4]).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        while recording(bench).is_none() {
            assert!(run.try_wait().unwrap().is_none(), "the run ended by itself");
            std::thread::sleep(std::time::Duration::from_millis(20));
        }
        bench.run(&RUN).refused(&["another run"]);
        Command::new("sh").args(["-c", &format!("kill -{signal} {}", run.id())]).status().unwrap();
        run.wait_with_output().unwrap().into()
    }

    #[test]
    fn ctrl_c_leaves_a_recording_and_a_report_up_to_that_moment() {
        let bench = long_bench();
        signalled(&bench, "INT").refused(&["stopped", "recording.hotwork"]);
        assert_eq!(recording(&bench).unwrap().ending(), Ending::Stopped);
        assert!(bench.text("out/report.html").contains("stopped"));
    }

    #[test]
    fn a_killed_run_leaves_a_recording_that_opens_and_a_folder_that_can_be_used_again() {
        let bench = long_bench();
        signalled(&bench, "KILL");
        assert_eq!(recording(&bench).unwrap().ending(), Ending::CutOff);
        bench.write("scene.toml", QUENCH);
        bench.run(&RUN).succeeded();
    }

    #[test]
    fn a_write_that_fails_is_named_and_leaves_a_recording_that_opens() {
        let bench = long_bench();
        let limited = "ulimit -f 2000; exec \"$0\" \"$@\"";
        let mut shell = Command::new("sh");
        shell
            .args(["-c", limited, env!("CARGO_BIN_EXE_hotwork")])
            .args(RUN)
            .current_dir(bench.path("."));
        Said::from(shell.output().unwrap()).refused(&[
            "recording.hotwork",
            "cannot be written",
            "opens up to",
        ]);
        assert_eq!(recording(&bench).unwrap().ending(), Ending::CutOff);
    }
}
