use glam::{DVec3, Vec3};
use hotwork_mesh::Bounds;
use hotwork_record::{Frame, Light, MeshInstance, Playback, Recording, Tick};
use hotwork_scene::{Bare, Control, load, load_bare};

use crate::shop::{MACHINE, Shop, data, open, record, steps};

fn frame(recording: &Recording, seconds: f64) -> Frame {
    Playback::new(recording).frame(Tick::from_seconds(seconds)).unwrap()
}

fn world_bounds(instance: &MeshInstance) -> Bounds {
    let place = |position: &Vec3| {
        instance
            .world_from_local
            .transform_point3((*position * instance.material.local_scale).as_dvec3())
    };
    Bounds::around(instance.mesh.positions.iter().map(place)).unwrap()
}

#[test]
fn a_mesh_is_stretched_then_scaled_then_turned_and_rides_on_its_link() {
    let mesh = r#"[[mesh]]
file = "guard.stl"
unit = "mm"
attach = "arm.hook"
position = [0, 0, -0.1]
rotation = ["0 deg", "0 deg", "90 deg"]
scale = [1, 1, 2]
material = { color = 0.2, local_scale = [3, 1, 1] }
"#;
    let recording = Shop::new().run(&format!(
        "{MACHINE}{mesh}{}",
        steps(&[r#"do = "move"; to = { drop = "0.5 m" }; over = "1 s""#])
    ));
    let guard = &frame(&recording, 1.0).meshes[1];
    assert!(world_bounds(guard).size().abs_diff_eq(DVec3::new(0.2, 1.2, 0.2), 1e-6));
    assert!(world_bounds(guard).centre().abs_diff_eq(DVec3::new(1.0, 0.0, 0.4), 1e-6));
    assert_eq!(guard.material.color, Vec3::splat(0.2));
}

#[test]
fn a_furnace_glows_inside_and_leaves_its_chamber_and_its_mouth_clear() {
    let shop = Shop::new();
    let chamber = Bounds { min: DVec3::new(1.0, 2.0, 0.8), max: DVec3::new(1.5, 2.4, 1.1) };
    let zone = "[[zone]]\nkind = \"furnace\"\nposition = [1, 2, 0.8]\nsize = [0.5, 0.4, 0.3]\ntemperature = \"1200 K\"\n";
    for (opening, out) in
        [("+x", DVec3::X), ("-x", -DVec3::X), ("+y", DVec3::Y), ("-y", -DVec3::Y), ("+z", DVec3::Z)]
    {
        let meshes = frame(&shop.run(&format!("{zone}opening = \"{opening}\"")), 0.0).meshes;
        let clear =
            chamber.union(Bounds { min: chamber.min + out, max: chamber.max + out }).widened(-1e-4);
        for corners in meshes.iter().flat_map(|instance| instance.mesh.corners()) {
            assert!(
                Bounds::around(corners.map(|corner| corner.as_dvec3())).unwrap().distance(clear)
                    > 0.0,
                "{opening}"
            );
        }
        let glowing: Vec<_> = meshes
            .iter()
            .filter_map(|instance| {
                Some((instance.glow.clone()?.temperatures_k, instance.mesh.triangles.len()))
            })
            .collect();
        assert_eq!(glowing, [(vec![1200.0], 10)]);
    }
    assert!(frame(&shop.run(&format!("{zone}visible = false")), 0.0).meshes.is_empty());
}

#[test]
fn a_sequence_plays_from_its_start_at_its_rate_and_loops() {
    let shop = Shop::new();
    for number in [10, 11, 13] {
        shop.write_volume(&format!("puff_{number:04}.vdb"), number as f32);
    }
    let volume = "[[volume]]\nfile = \"puff_####.vdb\"\nrate = \"2 fps\"\nstart = \"1 s\"\n";
    let shown = |recording: &Recording| {
        [0.9, 1.0, 1.6, 2.4, 2.5, 3.0].map(|time| {
            frame(recording, time).volumes.first().map_or(0.0, |volume| volume.grid.get([0; 3]))
        })
    };
    assert_eq!(
        shown(&shop.run(&format!("duration = \"4 s\"\n{volume}"))),
        [0.0, 10.0, 11.0, 11.0, 13.0, 13.0]
    );
    assert_eq!(
        shown(&shop.run(&format!("duration = \"4 s\"\n{volume}loop = true"))),
        [0.0, 10.0, 11.0, 11.0, 13.0, 10.0]
    );
    assert_eq!(shop.run(volume).end(), Tick::from_seconds(2.5));

    shop.write("puff_0012.vdb", &std::fs::read(shop.path("smoke.vdb")).unwrap()[..200]);
    assert!(shop.load(volume, &[]).unwrap_err().to_string().contains("puff_0012.vdb"));
}

#[test]
fn a_bare_file_is_a_scene_of_its_own() {
    let shop = Shop::new();
    let show = |name: &str, options: Bare| {
        let loaded = load_bare(&shop.path(name), &options).map_err(|errors| errors.to_string())?;
        assert!(loaded.warnings.0.is_empty());
        Ok::<_, String>(frame(&open(record(&loaded.model, Control::default()).0), 0.0))
    };
    let guard = show("guard.stl", Bare { unit_m: Some(0.001), ..Bare::default() }).unwrap();
    assert!(world_bounds(&guard.meshes[0]).size().abs_diff_eq(DVec3::new(0.4, 0.2, 0.1), 1e-6));
    assert_eq!(show("hoist.urdf", Bare::default()).unwrap().meshes.len(), 1);
    assert_eq!(show("smoke.vdb", Bare::default()).unwrap().volumes[0].grid.get([0; 3]), 0.5);
    let heat = Bare { grid: Some("heat".to_owned()), ..Bare::default() };
    assert_eq!(show("smoke.vdb", heat.clone()).unwrap().volumes[0].grid.get([0; 3]), 300.0);
    assert!(show("guard.stl", heat).unwrap_err().contains("takes no `--grid`"));
    assert!(show("guard.obj", Bare::default()).unwrap_err().contains("does not exist"));
}

#[test]
#[ignore = "needs HOTWORK_TEST_DATA"]
fn the_reference_cloud_is_read_as_written() {
    let model = load(&data("volumes/reference/cloud.toml"), &[]).unwrap().model;
    let Frame { view, meshes, volumes, .. } =
        frame(&open(record(&model, Control::default()).0), 0.0);
    assert!(meshes.is_empty());
    assert_eq!(
        (view.camera.position_m, view.camera.fov_y_rad),
        (Some(DVec3::new(-2.5, -6.5, -16.0)), 28.0 * std::f64::consts::PI / 180.0)
    );
    assert_eq!(view.environment.unwrap().luminance_cd_m2, 0.05);
    assert_eq!(
        view.lights,
        [Light::Directional {
            direction: DVec3::new(0.8, -0.36, -0.48),
            illuminance_lx: 5.0,
            color: Vec3::ONE
        }]
    );
    let medium = volumes[0].medium;
    assert_eq!(
        (medium.extinction_per_m, medium.albedo, medium.anisotropy),
        (Some(2.8), Vec3::splat(0.95), 0.6)
    );
    assert_eq!(volumes[0].world_from_local, glam::DAffine3::IDENTITY);
}

#[test]
fn a_sky_with_nothing_under_it_is_looked_up_at() {
    let (shop, fair) = (Shop::new(), "[weather]\nkind = \"fair\"\n");
    let camera = |text: &str| shop.run(text).cell().view.camera;
    for (text, height_m) in [
        (fair.to_owned(), 2.0),
        ("[sky]\nground = \"300 m\"".to_owned(), 302.0),
        (format!("{fair}[camera]\nposition = [0, 0, 50]"), 50.0),
    ] {
        let camera = camera(&text);
        let (position, target) = (camera.position_m.unwrap(), camera.target_m.unwrap());
        assert_eq!(position, DVec3::Z * height_m, "{text}");
        // The horizon is in the lowest quarter of the picture.
        let share = (target - position).normalize().z.asin() / camera.fov_y_rad;
        assert!((0.25..0.5).contains(&share), "{text}: {share}");
    }
    let zoomed = camera(&format!("{fair}[camera]\nfov_y = \"10 deg\""));
    assert_eq!(zoomed.target_m, camera(fair).target_m);
    let aimed = camera(&format!("{fair}[camera]\ntarget = [0, 0, 2]"));
    assert_eq!(aimed.target_m, Some(DVec3::Z * 2.0));
    assert!(aimed.position_m.unwrap().distance(DVec3::Z * 2.0) > 1.0);
    for thing in [
        "[[mesh]]\nfile = \"guard.stl\"\nunit = \"mm\"",
        "[[volume]]\nfile = \"smoke.vdb\"",
        "[[particles]]\ncount = 3\nlife = \"1 s\"\ndiameter = \"1 cm\"",
    ] {
        assert_eq!(camera(&format!("{fair}{thing}")).position_m, None, "{thing}");
    }
}
