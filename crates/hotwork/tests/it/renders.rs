use crate::pictures::{glowing, grey_exr, mean, png_frames};
use crate::runs::QUENCH;
use crate::support::{Bench, data, example};

#[test]
fn a_bare_volume_mesh_or_machine_is_framed_and_lit_in_both_modes() {
    let bench = Bench::new();
    for file in ["smoke.vdb", "arm/turret.stl", "arm/arm.urdf"] {
        for mode in ["realtime", "reference"] {
            let render = [
                "render",
                &example(file),
                "-o",
                "a.exr",
                "--size",
                "32x32",
                "--spp",
                "16",
                "--mode",
                mode,
                "--json",
            ];
            let reply = bench.run(&render).json();
            assert!(
                reply["adapter"].is_string() && reply["render_seconds"].as_f64().unwrap() > 0.0
            );

            let pixels = grey_exr(bench.path("a.exr"));
            let is_subject = |pixel: usize| (pixels[pixel] / pixels[0] - 1.0).abs() > 0.1;
            let rows: Vec<usize> =
                (0..32).filter(|row| (0..32).any(|column| is_subject(32 * row + column))).collect();
            assert!(
                rows.len() >= 14 && rows[0] > 0 && rows[rows.len() - 1] < 31,
                "{file} {mode}: {rows:?}"
            );
        }
    }
}

#[test]
fn an_exr_holds_luminance_whatever_the_exposure_and_a_png_follows_it() {
    let bench = Bench::new();
    bench.write("sky.toml", "format = 1\n[environment]\nluminance = '1234 cd/m2'\n");
    let draw = |name: &str, stops: &str| {
        bench
            .run(&[
                "render",
                "sky.toml",
                "-o",
                name,
                "--size",
                "3x2",
                "--set",
                &format!("camera.exposure={stops}"),
            ])
            .succeeded();
    };
    draw("a.exr", "-3");
    assert!(grey_exr(bench.path("a.exr")).iter().all(|pixel| (pixel - 1234.0).abs() < 0.01));
    draw("dark.png", "-3");
    draw("usual.png", "0");
    assert!(
        png_frames(&bench.read("dark.png"))[0][0][0] + 80
            < png_frames(&bench.read("usual.png"))[0][0][0]
    );
}

#[test]
fn a_moment_of_a_scene_is_that_moment_of_its_recording() {
    let bench = Bench::new();
    bench.write("scene.toml", QUENCH);
    bench.run(&["run", "scene.toml", "-o", "out", "--no-film"]).succeeded();
    let draw = |file: &str, time: &str| {
        bench.run(&["render", file, "-o", "a.png", "--size", "32x32", "--time", time]).succeeded();
        png_frames(&bench.read("a.png")).remove(0)
    };
    assert!(glowing(&draw("scene.toml", "0 s")) > 50);
    assert_eq!(glowing(&draw("scene.toml", "1 min")), 0);
    let (direct, replayed) = (draw("scene.toml", "2 s"), draw("out/recording.hotwork", "2"));
    assert!(
        direct.as_flattened().iter().zip(replayed.as_flattened()).all(|(a, b)| a.abs_diff(*b) <= 4)
    );
}

#[test]
fn a_volume_that_dwarfs_the_rest_of_the_scene_is_pointed_out() {
    let bench = Bench::new();
    bench.write("scene.toml", format!("{QUENCH}[[volume]]\nfile = '{}'\n", example("smoke.vdb")));
    let said = |scale: &str| {
        bench
            .run(&["render", "scene.toml", "-o", "a.png", "--size", "8x8", "--set", scale])
            .succeeded()
            .stderr
    };
    assert!(said("volume.scale=1").contains("`scale`"));
    assert_eq!(said("volume.scale=0.001"), "");
}

#[test]
fn a_sequence_of_volumes_is_drawn_by_its_own_numbers_across_a_gap() {
    let bench = Bench::new();
    for (number, x) in [(7, 0), (9, 20)] {
        let mut grid = hotwork_vdb::Grid::new(0.0_f32);
        grid.fill(&hotwork_vdb::IndexBox::new([x, 0, 0], [x + 9, 9, 9]), 1.0, true).unwrap();
        bench.write(&format!("puff_{number:04}.vdb"), grid.to_vdb_bytes().unwrap());
    }
    bench
        .run(&[
            "render",
            "puff_####.vdb",
            "-o",
            "film/##.exr",
            "--size",
            "24x16",
            "--frames",
            "0-99",
        ])
        .succeeded();
    assert_eq!(bench.list("film"), ["07.exr", "08.exr", "09.exr"]);
    let [first, held, last] =
        ["07", "08", "09"].map(|name| grey_exr(bench.path(&format!("film/{name}.exr"))));
    assert!(first == held && first != last, "one camera sees the puff move");

    let misspelt = [
        "render",
        "puff_####.vdb",
        "-o",
        "a.png",
        "--size",
        "8x8",
        "--frames",
        "7-9",
        "--grid",
        "desnity",
    ];
    assert!(bench.run(&misspelt).stderr.contains("nothing to draw"));
}

#[test]
#[ignore = "needs HOTWORK_TEST_DATA"]
fn the_reference_cloud_matches_mitsuba() {
    let bench = Bench::new();
    let scene = data("volumes/reference/cloud.toml");
    bench
        .run(&[
            "render",
            &scene,
            "-o",
            "a.exr",
            "--mode",
            "reference",
            "--size",
            "160x120",
            "--spp",
            "1024",
        ])
        .succeeded();
    let (ours, theirs) =
        (grey_exr(bench.path("a.exr")), grey_exr(data("volumes/reference/cloud.exr")));
    let mean_error = mean(ours.iter().copied()) / mean(theirs.iter().copied()) - 1.0;
    let rms = mean(ours.iter().zip(&theirs).map(|(a, b)| (a - b).powi(2))).sqrt();
    println!("mean {:+.3} %, rms {rms:.5}", 100.0 * mean_error);
    assert!(mean_error.abs() < 0.005 && rms < 0.01);
}
