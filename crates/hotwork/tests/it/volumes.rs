//! `hotwork info` and `hotwork convert` on volumes.

use hotwork_vdb::{AnyGrid, Grid, GridClass, IndexBox, Transform, Volume, VolumeFile};
use serde_json::{Value, json};

use crate::support::{Bench, Said, data};

fn run(bench: &Bench, words: &str) -> Said {
    bench.run(&words.split(' ').collect::<Vec<_>>())
}

/// A cube of 10³ voxels of 0.1 m, from the index `at`.
fn cube(name: &str, at: i32, value: f32) -> Grid<f32> {
    let mut grid = Grid::new(0.0).with_name(name).with_transform(Transform::uniform(0.1).unwrap());
    grid.fill(&IndexBox::new([at; 3], [at + 9; 3]), value, true).unwrap();
    grid
}

fn bench() -> Bench {
    let bench = Bench::new();
    Volume::new([cube("heat", 0, 3.0), cube("density", 0, 0.5)])
        .save(bench.path("two.vdb"))
        .unwrap();
    bench
}

fn grids(bench: &Bench, name: &str) -> Vec<AnyGrid> {
    VolumeFile::open(bench.path(name)).unwrap().read_all().unwrap().grids
}

/// What `info` says of the density after these edits.
fn edited(bench: &Bench, edits: &str) -> Value {
    run(bench, &format!("convert two.vdb out.vdb --grid density {edits}")).succeeded();
    run(bench, "info out.vdb --json").json()["grids"][0].take()
}

fn is_near(actual: &Value, expected: &Value) -> bool {
    match (actual, expected) {
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_near(a, b))
        }
        // Sums differ by the order of their additions.
        _ => actual
            .as_f64()
            .zip(expected.as_f64())
            .map_or(actual == expected, |(a, b)| (a - b).abs() <= 1e-12 * b.abs().max(1.0)),
    }
}

#[test]
#[ignore = "needs HOTWORK_TEST_DATA"]
fn info_gives_the_figures_of_openvdb_and_nanovdb() {
    let expected: Value =
        serde_json::from_slice(&std::fs::read(data("volumes/expected.json")).unwrap()).unwrap();
    let bench = Bench::new();
    for (name, entry) in
        expected.as_object().unwrap().iter().filter(|(name, _)| !name.ends_with(".dds"))
    {
        let mut said = bench.run(&["info", &data(&format!("volumes/{name}")), "--json"]).json();
        let (actual, expected) =
            (said["grids"].as_array_mut().unwrap(), entry["grids"].as_array().unwrap());
        actual.sort_by_key(|grid| grid["name"].to_string());
        assert_eq!(actual.len(), expected.len(), "{name}");
        for (actual, expected) in actual.iter().zip(expected) {
            for (key, value) in
                expected.as_object().unwrap().iter().filter(|(key, _)| *key != "samples")
            {
                assert!(
                    is_near(&actual[key], value),
                    "{name}: {key} is {}, not {value}",
                    actual[key]
                );
            }
        }
    }
    let points = data("volumes/third_party/houdini16_points.vdb");
    bench.run(&["convert", &points, "out.vdb"]).refused(&["points", "ptdataidx32"]);
}

#[test]
fn convert_keeps_every_grid_and_writes_the_nanovdb_that_all_versions_read() {
    let bench = bench();
    assert_eq!(run(&bench, "convert two.vdb two.nvdb --json").json()["losses"], json!([]));
    assert!(bench.read("two.nvdb").starts_with(b"NanoVDB0"));
    run(&bench, "convert two.nvdb new.nvdb --nanovdb-version 32.9 --bare").succeeded();
    assert!(bench.read("new.nvdb").starts_with(b"NanoVDB1"));
    run(&bench, "convert new.nvdb back.vdb --compression zip").succeeded();
    assert_eq!(grids(&bench, "back.vdb"), grids(&bench, "two.vdb"));
    let text = run(&bench, "info back.vdb").succeeded().stdout;
    assert!(text.contains("heat: float") && text.contains("0.5 to 0.5, sum 500"), "{text}");
}

#[test]
fn a_shared_name_chooses_all_its_grids_unless_it_has_a_number() {
    let bench = Bench::new();
    Volume::new([cube("a", 0, 1.0), cube("b", 0, 2.0), cube("a", 0, 3.0)])
        .save(bench.path("in.vdb"))
        .unwrap();
    for (name, sums) in [("a", &[1000.0, 3000.0][..]), ("a[1]", &[3000.0])] {
        run(&bench, &format!("convert in.vdb out.vdb --grid {name}")).succeeded();
        assert_eq!(
            grids(&bench, "out.vdb").iter().map(|grid| grid.stats().sum[0]).collect::<Vec<_>>(),
            sums
        );
    }
}

#[test]
fn convert_says_what_it_loses() {
    let bench = bench();
    let said = run(&bench, "convert two.vdb out.dds --encoding uint8 --mips --json");
    assert!(said.stderr.contains("grid `heat`: it is dropped"), "{}", said.stderr);
    let said = said.json();
    let kinds: Vec<_> =
        said["losses"].as_array().unwrap().iter().map(|loss| &loss["kind"]).collect();
    assert_eq!(kinds, ["grid", "transform", "values"]);
    assert_eq!(said["files"][0]["grids"], json!(["density"]));
    // One half lies midway between two of 255 steps.
    assert!((said["losses"][2]["largest_error"].as_f64().unwrap() - 0.5 / 255.0).abs() < 1e-7);
    assert!(
        run(&bench, "convert out.dds out.vdb --mip-level 1")
            .succeeded()
            .stderr
            .contains("mip levels")
    );
    assert_eq!(grids(&bench, "out.vdb")[0].stats().active_voxels, 125);
}

#[test]
fn each_edit_does_its_work() {
    let bench = bench();
    assert_eq!(edited(&bench, "--crop -5,-5,-5:1,2,3")["active_voxels"], 24);
    assert_eq!(edited(&bench, "--voxel-size 200mm --filter nearest")["active_voxels"], 125);
    assert_eq!(edited(&bench, "--combine two.vdb --operation multiply")["sum"], 250);
    assert_eq!(edited(&bench, "--multiply -4")["min"], -2);
    assert_eq!(edited(&bench, "--sparse=0.6")["active_voxels"], 0);
    let grid = edited(&bench, "--value-type vec3d --class staggered --name wind");
    assert_eq!(
        [&grid["sum"], &grid["class"], &grid["name"]],
        [&json!([500, 500, 500]), &json!("staggered"), &json!("wind")]
    );
    bench.write("dot.toml", "[[stroke]]\nmode = 'add'\nvalue = 0.25\nvoxels = [[1, 1, 1]]");
    assert_eq!(edited(&bench, "--strokes dot.toml --prune")["active_tiles"], 0);
    assert_eq!(edited(&bench, "--strokes dot.toml --prune=0.2")["active_tiles"], 1);
}

#[test]
fn strokes_apply_in_order_and_mistakes_have_their_line() {
    let bench = bench();
    let strokes = "[[stroke]]\nmode = 'erase'\nbox = [[0, 0, 0], [9, 9, 8]]\n\n[[stroke]]\nmode = 'set'\nvalue = 2\nhardness = 1\n\
        radius = '50 mm'\npoints = [[0, 0, 0], [0.4, 0, 0]]\n\n[[stroke]]\nmode = 'erase'\nvoxels = [[2, 0, 0]]\n";
    bench.write("s.toml", strokes);
    let grid = edited(&bench, "--strokes s.toml");
    assert_eq!([&grid["active_voxels"], &grid["sum"]], [104, 58]);
    for (from, to, words) in [
        ("hardness", "hardnes", ["s.toml:8", "`hardness`"]),
        ("'50 mm'", "0.05", ["s.toml:9", "radius"]),
        ("value = 2", "value = [1, 2, 3]", ["s.toml:5", "one number"]),
        ("hardness = 1", "hardness = 7", ["s.toml:8", "from 0 to 1"]),
    ] {
        bench.write("s.toml", strokes.replace(from, to));
        run(&bench, "convert two.vdb bad.vdb --strokes s.toml").refused(&words);
    }
}

#[test]
fn a_mesh_becomes_a_level_set_or_fog() {
    let bench = Bench::new();
    let corners = "v 20.5 0 0\nv -20.5 0 0\nv 0 20.5 0\nv 0 -20.5 0\nv 0 0 20.5\nv 0 0 -20.5\n";
    bench.write(
        "gem.obj",
        format!(
            "{corners}f 1 3 5\nf 3 2 5\nf 2 4 5\nf 4 1 5\nf 3 1 6\nf 2 3 6\nf 4 2 6\nf 1 4 6\n"
        ),
    );
    run(&bench, "convert gem.obj gem.vdb --unit mm --voxel-size 1mm --half-width 2").succeeded();
    assert_eq!(grids(&bench, "gem.vdb")[0].background()[0] as f32, 0.002);
    run(&bench, "convert gem.vdb fog.vdb --fog").succeeded();
    // The centred octahedral number for 20: (2n + 1)(2n² + 2n + 3) / 3.
    assert_eq!(grids(&bench, "fog.vdb")[0].stats().active_voxels, 41 * 843 / 3);
    run(&bench, "convert gem.obj gem.vdb").refused(&["--voxel-size"]);
}

#[test]
fn raw_voxels_take_their_layout_from_flags() {
    let bench = Bench::new();
    bench.write("scan.bin", [1, 2, 0, 3]);
    run(&bench, "convert scan.bin out.raw --raw-size 2x1x1 --raw-type uint16 --raw-byte-order big --encoding uint16").succeeded();
    assert_eq!(bench.read("out.raw"), [2, 1, 3, 0]);
    run(&bench, "convert out.raw out.npy --raw-size 4x1x1 --out-axes zyx").succeeded();
    assert_eq!(
        run(&bench, "info out.npy --json").json()["grids"][0]["index_bbox"][1],
        json!([0, 0, 3])
    );
    assert_eq!(
        run(&bench, "info out.npy --npy-axes zyx --json").json()["grids"][0]["index_bbox"][1],
        json!([3, 0, 0])
    );
    run(&bench, "info out.raw").refused(&["size", "256x256x256"]);
}

#[test]
fn a_sequence_is_converted_whole_or_not_at_all() {
    let bench = Bench::new();
    for (frame, grids) in
        [(1, vec![]), (2, vec![cube("density", 0, 1.0)]), (5, vec![cube("density", 4, 1.0)])]
    {
        Volume::new(grids).save(bench.path(&format!("in_{frame:03}.vdb"))).unwrap();
    }
    let said = run(&bench, "info in_###.vdb --json").json();
    assert_eq!(
        (&said["missing_frames"], &said["frames"][2]["grids"][0]["index_bbox"][0]),
        (&json!([[3, 4]]), &json!([4, 4, 4]))
    );
    run(&bench, "convert in_###.vdb a#.npy --grid density --crop 0,0,0:15,15,15").succeeded();
    assert_eq!(
        ["a1.npy", "a2.npy", "a5.npy"].map(|name| bench.read(name).len()),
        [128 + 4 * 4096; 3]
    );
    run(&bench, "convert in_###.vdb b#.vdb --grid smoke").refused(&["smoke", "`density`"]);
    run(&bench, "convert in_###.vdb b.vdb").refused(&["sequence"]);

    let (whole, before) = (bench.read("in_005.vdb"), bench.list("."));
    bench.write("in_005.vdb", &whole[..whole.len() - 9]);
    run(&bench, "convert in_###.vdb b#.nvdb").refused(&["in_005.vdb", "byte", "cut short"]);
    assert_eq!(bench.list("."), before);
}

#[test]
fn a_flag_that_does_not_apply_is_refused() {
    let bench = bench();
    for (words, expected) in [
        ("info two.vdb --mip-level 1", "--mip-level"),
        ("info two.vdb --grid smoke", "`heat`, `density`"),
        ("info none.vdb", "none.vdb"),
        ("convert two.vdb out.vdb --tolerance 1mm", "mesh"),
        ("convert two.vdb out.png", ".nvdb"),
        ("convert two.vdb out.vdb --encoding fp8", "NanoVDB"),
        ("convert two.vdb out.vdb --unit mm", "mesh"),
        ("convert two.vdb out.vdb --fog", "level set"),
        ("convert two.vdb out.vdb --name one", "--grid"),
        ("convert two.vdb out.vdb --voxel-size 0.1", "mm"),
        ("convert two.vdb out.vdb --voxel-size 0.000001mm", "limit"),
        ("convert two.vdb nowhere/out.vdb", "nowhere"),
    ] {
        run(&bench, words).refused(&[expected]);
    }
    assert_eq!(bench.list("."), ["two.vdb"]);
}

#[test]
fn render_draws_every_format_alike_and_takes_the_reading_flags() {
    let bench = Bench::new();
    bench.write("scan.bin", (0..6 * 5 * 4).map(|n| n as u8 % 7).collect::<Vec<_>>());
    let picture = |input: &str| {
        run(&bench, &format!("render {input} -o out.png --size 32x24 --spp 1")).succeeded();
        bench.read("out.png")
    };
    let raw = picture("scan.bin --raw-size 6x5x4");
    assert_ne!(raw, picture("scan.bin --raw-size 4x5x6"));
    for name in ["a.nvdb", "a.dds", "a.npy"] {
        run(&bench, &format!("convert scan.bin {name} --raw-size 6x5x4")).succeeded();
        assert!(picture(name) == raw, "{name}");
    }
    run(&bench, "render a.npy -o out.png --mip-level 1").refused(&["--mip-level"]);
    bench.write("a.toml", "format = 1");
    run(&bench, "render a.toml -o out.png --mip-level 1").refused(&["volumes", "a scene"]);
}

#[test]
fn an_edit_that_the_type_cannot_hold_is_a_measured_loss() {
    let bench = bench();
    let error = |edits: &str| {
        let said =
            run(&bench, &format!("convert two.vdb out.vdb --grid heat {edits} --json")).json();
        said["losses"].as_array().unwrap().last().map(|loss| loss["largest_error"].clone())
    };
    assert_eq!(error("--value-type int32 --multiply 2"), None);
    assert_eq!(error("--value-type int32 --multiply 0.25"), Some(json!(0.25)));
    assert_eq!(error("--value-type int32 --multiply 1e9"), Some(json!(3e9 - f64::from(i32::MAX))));
    assert_eq!(error("--value-type bool"), Some(json!(2.0)));
    // JSON has null for an infinite error.
    assert_eq!(error("--value-type half --multiply 1e6"), Some(Value::Null));
    assert_eq!(error("--multiply 1e40"), Some(Value::Null));
}

#[test]
fn doubtful_edits_and_outputs_are_warned_of() {
    let bench = bench();
    let mut shell = Grid::new(0.3_f32)
        .with_class(GridClass::LevelSet)
        .with_transform(Transform::uniform(0.1).unwrap());
    shell.fill(&IndexBox::new([0; 3], [9; 3]), -0.1, true).unwrap();
    Volume::new([shell]).save(bench.path("sdf.vdb")).unwrap();
    bench.write("far.toml", "[[stroke]]\nmode = 'erase'\nradius = '1 m'\npoints = [[50, 0, 0]]");
    bench.write("a_2x1x1_uint8.raw", [4, 8]);
    for (words, expected) in [
        ("sdf.vdb o.vdb --crop 0,0,0:4,4,4", "surface open"),
        ("sdf.vdb o.vdb --voxel-size 0.4m", "0.75 voxels"),
        ("sdf.vdb o.vdb --multiply -1", "no longer a true level set"),
        ("sdf.vdb o.vdb --strokes far.toml", "no longer a true level set"),
        ("two.vdb o.vdb --strokes far.toml", "far.toml:1 changes no voxel"),
        ("two.vdb o.vdb --crop 50,0,0:60,9,9", "leaves nothing"),
        ("two.vdb o.vdb --combine two.vdb --operation union", "two level sets"),
        ("a_2x1x1_uint8.raw o.dds", "`--multiply 1.25e-1`"),
        ("--sparse a_2x1x1_uint8.raw o.npy", "`--encoding uint8`"),
    ] {
        let said = run(&bench, &format!("convert {words}")).succeeded();
        assert!(said.stderr.contains(expected), "{words}: {}", said.stderr);
    }
    assert_eq!(
        run(&bench, "convert sdf.vdb o.vdb --crop 0,0,0:4,4,4 --fog").succeeded().stderr,
        ""
    );
}

#[test]
fn sequences_combine_frame_by_frame_and_uneven_dense_frames_get_a_hint() {
    let bench = Bench::new();
    for frame in [1, 2] {
        Volume::new([cube("density", frame, frame as f32)])
            .save(bench.path(&format!("in{frame}.vdb")))
            .unwrap();
    }
    let said =
        run(&bench, "convert in#.vdb out#.npy --combine in#.vdb --operation multiply").succeeded();
    assert!(said.stderr.contains("`--crop 1,1,1:11,11,11`"), "{}", said.stderr);
    assert_eq!(
        ["out1.npy", "out2.npy"].map(|name| grids(&bench, name)[0].stats().sum[0]),
        [1000.0, 4000.0]
    );
    run(&bench, "convert in1.vdb o.vdb --combine in#.vdb --operation add").refused(&["sequence"]);
}
