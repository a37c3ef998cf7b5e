//! The library, called as another program calls it. It keeps working, so these tests only ever grow.

use std::path::PathBuf;

use hotwork::forge::{self, Billet, Place, Strike, Tool};
use hotwork::treat::{Bath, Piece, Settings, Shape, Solver};
use hotwork::{
    Denoiser, ErrorKind, Mode, Monitor, RenderOptions, Rendered, RunOptions, Scattering, Scene,
    Units,
};

use crate::support::Bench;

const QUENCH: &str = r#"format = 1
[[billet]]
steel = "4140"
shape = { kind = "cylinder", diameter = "10 mm", length = "20 mm" }
temperature = "850 C"
[[step]]
do = "quench"
in = "oil"
for = "2 min"
"#;

/// Stops the work at its first report of progress.
struct Impatient(bool);

impl Monitor for Impatient {
    fn progress(&mut self, _task: &str, _fraction: f64) {
        self.0 = true;
    }
    fn warning(&mut self, _message: &str) {}
    fn note(&mut self, _message: &str) {}
    fn run_stopped(&mut self) {}
    fn is_cancelled(&self) -> bool {
        self.0
    }
}

#[test]
fn a_scene_is_run_and_reported_again_and_can_be_stopped() {
    let bench = Bench::new();
    bench.write("pin.toml", QUENCH);
    let scene = Scene::load(bench.path("pin.toml"), &["step.0.for=90 s".to_owned()]).unwrap();
    assert!(scene.warnings().is_empty());
    let mut options = RunOptions::default();
    assert!(options.film && options.plc && options.mes && !options.resume && !options.realtime);
    assert_eq!((options.units, &options.replay), (Units::Metric, &None::<PathBuf>));
    options.film = false;
    let first = scene.run(bench.path("out"), &options, &mut ()).unwrap();
    let json: serde_json::Value = serde_json::from_str(&first.report_json).unwrap();
    assert!(json["cycle_time_s"] == 90.0 && !first.has_fault && !first.verdict.is_empty());
    assert!(first.files.contains(&first.report) && first.files.iter().all(|file| file.is_file()));

    options.units = Units::Imperial;
    let recording = bench.path("out/recording.hotwork");
    let again = hotwork::report(recording, bench.path("again"), &options, &mut ()).unwrap();
    assert_eq!(again.report_json, first.report_json);
    assert!(bench.text("again/report.html").contains("1562 °F"));

    let stopped = scene.run(bench.path("stopped"), &options, &mut Impatient(false));
    assert_eq!(stopped.unwrap_err().kind(), ErrorKind::Cancelled);
    let blocked = scene.run(bench.path("pin.toml"), &options, &mut ());
    assert_eq!(blocked.unwrap_err().kind(), ErrorKind::Output);
}

#[test]
fn a_problem_gives_its_place_its_cause_and_its_mend() {
    let bench = Bench::new();
    bench.write("pin.toml", QUENCH.replace("\"2 min\"", "2"));
    let error = Scene::load(bench.path("pin.toml"), &[]).err().unwrap();
    let [problem] = error.problems() else { panic!("{error}") };
    assert!(problem.file().ends_with("pin.toml") && !problem.is_warning());
    assert_eq!((problem.line(), problem.column()), (Some(9), Some(7)));
    assert!(problem.key().unwrap().ends_with("for") && problem.message().contains("no unit"));
    assert!(problem.mend().unwrap().contains("\"2 min\""));
    let others = [ErrorKind::Graphics, ErrorKind::Solver, ErrorKind::Link];
    assert!(error.kind() == ErrorKind::Input && !others.contains(&error.kind()));
}

#[test]
fn a_picture_is_drawn_with_options_and_one_out_of_range_is_refused() {
    let bench = Bench::new();
    bench.write("pin.toml", QUENCH);
    let mut options = RenderOptions::default();
    assert_eq!((options.mode, options.size, options.seed), (Mode::Realtime, [1280, 720], 0));
    (options.size, options.spp, options.time_s) = ([16, 16], Some(1), Some(0.0));
    options.overrides = vec!["billet.steel=1045".to_owned()];
    let render = |options: &RenderOptions| {
        hotwork::render(bench.path("pin.toml"), bench.path("pin.png"), options, &mut ())
    };
    let Rendered {
        adapter,
        render_seconds,
        spp,
        files,
        pass_seconds: _,
        volume_bytes: _,
        white_cd_m2,
        ..
    } = render(&options).unwrap();
    assert!(!adapter.is_empty() && render_seconds > 0.0 && white_cd_m2 > 0.0 && spp == 1);
    assert!(files == [bench.path("pin.png")] && files[0].is_file());

    (options.mode, options.quality.step_limit, options.quality.shadow_samples) =
        (Mode::Reference, Some(1), Some(0));
    for scattering in [Scattering::Single, Scattering::Double, Scattering::Multiple] {
        for denoiser in [Denoiser::None, Denoiser::Bilateral, Denoiser::Svgf, Denoiser::Bmfr] {
            (options.quality.scattering, options.quality.denoiser) =
                (Some(scattering), Some(denoiser));
            assert!(render(&options).unwrap_err().to_string().contains("from 4 to 16384"));
        }
    }
}

#[test]
fn every_hammer_spends_its_energy_and_a_twist_keeps_the_steel() {
    let mut bar = Billet::bar("1045", [0.08, 0.012, 0.012], 1420.0).unwrap();
    let [low, high] = bar.bounds_m();
    assert!((low[0] + 0.04).abs() < 1e-6 && (high[2] - 0.006).abs() < 1e-6);
    for tool in [Tool::Hammer, Tool::CrossPeen, Tool::BallPeen, Tool::PowerHammer] {
        let mut strike = Strike::new(tool, [0.0, 0.0]);
        assert!(strike.tool == tool && strike.held && strike.quality != forge::Quality::Accurate);
        (strike.energy_j, strike.quality) = (Some(5.0), forge::Quality::Interactive);
        strike.turn_rad = std::f64::consts::FRAC_PI_2;
        let impact = bar.clone().strike(&strike).unwrap();
        // The stroke is solved in steps, and the last is cut to fit.
        assert!((impact.energy_j - 5.0).abs() < 0.25, "{tool:?}: {impact:?}");
        // Work is the mean load times the depth.
        assert!(
            impact.load_n * impact.depth_m > 0.9 * impact.energy_j && impact.seconds > 0.0,
            "{tool:?}: {impact:?}"
        );
    }
    bar.twist(1.0).unwrap();
    assert!((bar.volume_m3() / (0.08 * 0.012 * 0.012) - 1.0).abs() < 0.01);
    let mesh = bar.mesh();
    let lengths = [mesh.normals.len(), mesh.damage.len(), mesh.grain_size_m.len()];
    assert_eq!(lengths, [mesh.positions.len(); 3]);

    assert!(bar.take_findings().is_empty());
    bar.advance(900.0, Place::Forge(1725.0)).unwrap();
    let findings = bar.take_findings();
    assert!(findings.iter().any(|found| found.kind == "burnt" && !found.message.is_empty()));
    bar.advance(600.0, Place::Oil).unwrap();
    assert!((bar.temperature_k() - 323.15).abs() < 5.0);

    let stack = Billet::stack(&[("1084", 0.004), ("15N20", 0.004)], 0.05, 0.02, 1500.0).unwrap();
    assert!(matches!(stack.layer_brightness(), [plain, nickel] if plain < nickel));
}

#[test]
fn a_stirred_bath_cools_a_piece_faster() {
    let mut settings = Settings::default();
    (settings.temperature_k, settings.solver) = (1100.0, Solver::Heat);
    let [still, stirred] = [0.0, 1.0].map(|agitation| {
        let mut piece = Piece::new("4140", &Shape::Bar([0.02; 3]), &settings).unwrap();
        let mut oil = Bath::named("oil").unwrap();
        oil.agitation = agitation;
        piece.advance(10.0, &oil).and_then(|()| piece.catch_up()).unwrap();
        let mesh = piece.mesh();
        assert_eq!([mesh.normals.len(), mesh.grain_size_m.len()], [mesh.positions.len(); 2]);
        piece.state()
    });
    assert!(stirred.temperature_k < still.temperature_k && still.crack_m.is_none());
}
