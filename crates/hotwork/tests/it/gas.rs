//! Gas and weather, through the program.

use hotwork_vdb::{GridClass, VolumeFile};

use crate::support::Bench;

const PLUME: &str = r#"
duration = "0.5 s"
[[gas]]
name = "plume"
position = [2.0, -1.0, 0.5]
size = [1.0, 1.0, 2.0]
cells = [12, 12, 24]
export = "plume_####.vdb"
source = [{ position = [2.3, -0.4, 0.8], radius = "0.15 m", density = 1.0, temperature = "300 C" }]
"#;
const NO_ADAPTER: [(&str, &str); 1] = [("WGPU_ADAPTER_NAME", "no such adapter")];

/// The middle of the smoke in the world.
fn centroid(bench: &Bench, file: &str) -> glam::DVec3 {
    let grid =
        VolumeFile::open(bench.path(file)).unwrap().read(Some("density")).unwrap().to_grid::<f32>();
    let weighted = grid.active_voxels().map(|(at, density)| {
        glam::DVec3::from(grid.transform().world_from_index(at.map(f64::from))).extend(1.0)
            * f64::from(density)
    });
    weighted.sum::<glam::DVec4>().project()
}

#[test]
fn a_plume_is_exported_where_the_scene_put_it_with_no_adapter() {
    let bench = Bench::new();
    bench.write("plume.toml", PLUME);
    let said = bench.run_with(&["run", "plume.toml", "-o", "out"], &NO_ADAPTER).succeeded();
    let told = "Wrote 12 frames of the gas `plume`: out/plume_0001.vdb to out/plume_0012.vdb.";
    assert!(said.stdout.replace('\\', "/").contains(told), "{}", said.stdout);
    let frames: Vec<_> =
        bench.list("out").into_iter().filter(|name| name.ends_with(".vdb")).collect();
    assert_eq!(frames, (1..=12).map(|frame| format!("plume_{frame:04}.vdb")).collect::<Vec<_>>());
    assert!(centroid(&bench, "out/plume_0001.vdb").distance([2.3, -0.4, 0.8].into()) < 0.03);
    assert!(centroid(&bench, "out/plume_0012.vdb").z > 0.87);

    let file = VolumeFile::open(bench.path("out/plume_0012.vdb")).unwrap();
    let listed: Vec<_> = file.grids().iter().map(|grid| (grid.name.as_str(), grid.class)).collect();
    let fog = GridClass::FogVolume;
    assert_eq!(
        listed,
        [("density", fog), ("temperature", fog), ("velocity", GridClass::Staggered)]
    );
    let heat = file.read(Some("temperature")).unwrap();
    assert!(
        (heat.stats().max.unwrap()[0] - 573.15).abs() < 0.5 && heat.stats().min.unwrap()[0] > 293.0
    );
    // Only if each component is on the voxel's lower face does as much flow out of a voxel as in.
    let velocity = file.read(Some("velocity")).unwrap().to_grid::<[f32; 3]>();
    let outflow = |axis: usize| {
        let mut next = [3, 7, 6];
        next[axis] += 1;
        velocity.get(next)[axis] - velocity.get([3, 7, 6])[axis]
    };
    assert!(outflow(2).abs() > 0.01 && (0..3).map(outflow).sum::<f32>().abs() < 1e-3);
}

#[test]
fn a_buried_source_is_warned_of_and_a_vast_grid_is_refused_at_its_line() {
    let bench = Bench::new();
    let lump = "[[mesh]]\nshape = { kind = \"sphere\", diameter = \"0.7 m\" }\nposition = [2.3, -0.4, 0.8]\n";
    bench.write("plume.toml", format!("{PLUME}{lump}"));
    let said =
        bench.run_with(&["run", "plume.toml", "-o", "out", "--no-film"], &NO_ADAPTER).succeeded();
    assert!(said.stderr.contains("lies inside an obstacle"), "{}", said.stderr);
    bench.write("vast.toml", PLUME.replace("[12, 12, 24]", "[2048, 2048, 2048]"));
    bench.run(&["run", "vast.toml", "-o", "vast"]).refused(&["vast.toml:7", "GB of memory"]);
    assert!(!bench.path("vast").exists());
}

#[test]
fn steam_comes_only_from_a_hot_billet_that_is_dipped() {
    let bench = Bench::new();
    let tank = "[[zone]]\nkind = \"tank\"\nmedium = \"water\"\nposition = [2.0, -1.0, 0.0]\nsize = [1.0, 1.0, 0.65]\n";
    let bar = "[[billet]]\nname = \"bar\"\nsteel = \"1045\"\ntemperature = \"850 C\"\nposition = [2.3, -0.4, 0.3]\nshape = { kind = \"cylinder\", diameter = \"10 mm\", length = \"50 mm\" }\n";
    bench.write(
        "dip.toml",
        format!("{}{tank}{bar}", PLUME.replace("density = 1.0", "billet = \"bar\"")),
    );
    let most = |set: &str| {
        bench.run_with(&["run", "dip.toml", "-o", "out", "--no-film", "--set", set], &NO_ADAPTER);
        let grid = VolumeFile::open(bench.path("out/plume_0012.vdb")).unwrap().read(None).unwrap();
        grid.stats().max.map_or(0.0, |[most, ..]| most)
    };
    assert!(most("billet.position.2=0.3") > 0.9);
    assert_eq!(most("billet.position.2=1.5"), 0.0);
    assert!(most("billet.temperature=20 C") < 0.01);
}

#[test]
fn a_resumed_export_equals_an_unbroken_one() {
    let bench = Bench::new();
    bench.write("plume.toml", format!("{PLUME}checkpoint = \"0.1 s\"\n").replace(".vdb", ".nvdb"));
    let run = |more: &[&str]| {
        bench.run_with(&[&["run", "plume.toml", "--no-film"], more].concat(), &NO_ADAPTER)
    };
    run(&["-o", "whole"]).succeeded();
    run(&["-o", "parts", "--set", "duration=0.3 s"]).succeeded();
    let made = || bench.path("parts/plume_0003.nvdb").metadata().unwrap().modified().unwrap();
    let before = made();
    run(&["-o", "parts", "--resume", "--set", "gas.swirl=9 /s"])
        .refused(&["gas1.checkpoint: ", "other settings"]);
    let said = run(&["-o", "parts", "--resume"]).succeeded();
    assert!(said.stdout.contains("Wrote 5 frames") && !said.stderr.contains("starts again"));
    assert_eq!((made(), bench.list("parts")), (before, bench.list("whole")));
    assert!(bench.read("parts/plume_0012.nvdb") == bench.read("whole/plume_0012.nvdb"));
    for lost in ["plume_0001.nvdb", "plume_0012.nvdb", "gas1.checkpoint"] {
        std::fs::remove_file(bench.path(&format!("parts/{lost}"))).unwrap();
        let said = run(&["-o", "parts", "--resume"]).succeeded().stderr;
        assert!(said.contains(lost) && said.contains("starts again"), "{said}");
        assert!(bench.read(&format!("parts/{lost}")) == bench.read(&format!("whole/{lost}")));
    }
    run(&["-o", "parts", "--resume", "--set", "gas.checkpoint="])
        .refused(&["no gas with a `checkpoint`"]);
}

#[test]
fn one_wind_carries_smoke_and_cools_steel_outdoors_only() {
    let bench = Bench::new();
    let bar = |name: &str, x: f64| {
        format!(
            "[[billet]]\nname = \"{name}\"\nsteel = \"1045\"\ntemperature = \"600 C\"\nposition = [{x}, 0, 0]\nshape = {{ kind = \"cylinder\", diameter = \"20 mm\", length = \"200 mm\" }}\n"
        )
    };
    let weather = "[weather]\nwind = { speed = \"10 m/s\", from = \"180 deg\" }\nindoors = [{ position = [-6, -1, -1], size = [2, 2, 2] }]\n";
    let gas = PLUME.replace("duration = \"0.5 s\"", "duration = \"2 min\"");
    bench.write(
        "yard.toml",
        format!("{gas}for = \"0.1 s\"\n{weather}{}{}", bar("inside", -5.0), bar("outside", -2.0)),
    );
    bench.run_with(&["run", "yard.toml", "-o", "out", "--no-film"], &NO_ADAPTER).succeeded();
    assert!(centroid(&bench, "out/plume_0002.vdb").y > -0.3);
    let recording = hotwork_record::Recording::open(&bench.path("out/recording.hotwork")).unwrap();
    let [inside, outside] = ["inside", "outside"].map(|name| {
        recording
            .at(&hotwork_record::channels::temperatures(name), recording.end())
            .unwrap()
            .unwrap()[0]
    });
    // Hilpert gives 72 W/m²K in place of about 17. With 22 kJ/m²K of steel behind it, that is a further
    // 26 % off the 430 K that are left indoors, less what the cooler bar does not radiate.
    assert!((60.0..112.0).contains(&(inside - outside)), "{inside} and {outside}");
}

#[test]
fn fields_handed_over_on_the_gpu_draw_as_those_read_back() {
    let bench = Bench::new();
    bench.write("fire.toml", "[camera]\nposition = [0.06, -0.7, 0.15]\ntarget = [0.06, 0.06, 0.15]\n[render]\npaths = 2000\n[[gas]]\npreset = \"torch\"\ncells = [14, 14, 44]\nwarm_up = \"0.125 s\"\n");
    let [threads, shaders] = ["cpu", "gpu"].map(|device| {
        let set = format!("gas.device={device}");
        bench
            .run(&[
                "render",
                "fire.toml",
                "-o",
                "fire.exr",
                "--size",
                "24x32",
                "--spp",
                "2",
                "--set",
                &set,
            ])
            .succeeded();
        pixels(&bench, "fire.exr")
    });
    let brightest = threads.iter().fold(0.0, |most, pixel| pixel.z.max(most));
    let worst = threads.iter().zip(&shaders).fold(0.0, |most, (a, b)| (a.z - b.z).abs().max(most));
    assert!(brightest > 100.0 && worst < 0.08 * brightest, "{worst} of {brightest}");
}

fn pixels(bench: &Bench, name: &str) -> Vec<glam::Vec3> {
    let blank =
        |size: exr::prelude::Vec2<usize>, _: &_| (size.0, vec![glam::Vec3::ZERO; size.area()]);
    let set = |(width, all): &mut (usize, Vec<glam::Vec3>),
               at: exr::prelude::Vec2<usize>,
               (r, g, b, _): (f32, f32, f32, f32)| {
        all[at.1 * *width + at.0] = glam::Vec3::new(r, g, b);
    };
    let image = exr::prelude::read_first_rgba_layer_from_file(bench.path(name), blank, set);
    image.unwrap().layer_data.channel_data.pixels.1
}
