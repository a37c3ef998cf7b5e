//! Painting a volume by dragging in the picture.

use std::f64::consts::PI;

use eframe::egui::{Key, Modifiers, PointerButton, Role};
use egui_kittest::kittest::Queryable;
use hotwork::desk::Opening;
use hotwork_vdb::{AnyGrid, ByteOrder, Grid, IndexBox, ScalarType, Transform, Volume, VolumeFile};
use hotwork_viewer::talk::Drawn;

use super::{Window, rect};
use crate::support::Bench;

fn read(bench: &Bench, name: &str) -> Volume {
    VolumeFile::open(bench.path(name)).unwrap().read_all().unwrap()
}

fn middle(picture: &Drawn) -> f64 {
    let [width, height] = picture.size;
    picture.rgba[4 * (height / 2 * width + width / 2) as usize + 1].into()
}

#[test]
fn a_drag_paints_a_line_that_is_seen_undone_and_saved() {
    let bench = Bench::new();
    let mut window = Window::new(&bench);
    window.click("An empty volume to paint");
    let empty = window.picture();
    window.click("Paint");
    window.click("Follow the surface");
    window.slide("Hardness", 0.0);
    window.slide("Radius", 0.25);

    // A level line through the middle, across the line of sight, lies in the brush's plane.
    let camera = window.seen().camera;
    let half_m = 0.5 * camera.position_m.unwrap().cross(camera.up).normalize();
    let [from, to] = [-half_m, half_m].map(|end_m| window.place_of(end_m.into()));
    window.drag(PointerButton::Primary, from, to - from);
    assert!((middle(&window.picture()) - middle(&empty)).abs() > 8.0);
    assert_eq!(window.seen().camera, camera, "the drag was the brush's alone");

    window.press(Modifiers::NONE, Key::Num2);
    window.tap(from.lerp(to, 0.5));
    window.settle();
    assert_eq!(window.status().undo.as_deref(), Some("erasing"));
    window.press(Modifiers::COMMAND, Key::Z);
    window.save_as(&bench.path("line.vdb"));
    assert!(!window.status().unsaved);
    // The integral of the weight over a metre of line and its two round ends.
    let exact_m3 = PI * (0.3 * 0.25_f64.powi(2) + 4.0 / 15.0 * 0.25_f64.powi(3));
    let grid = read(&bench, "line.vdb").grids[0].to_grid::<f32>();
    let sum: f64 = grid.active_voxels().map(|(_, value)| f64::from(value)).sum();
    assert!((sum / 64_f64.powi(3) / exact_m3 - 1.0).abs() < 0.01, "{sum}");
    assert!(grid.accessor().sample_world(half_m.into()) > 0.98);

    // The whole drag is one step.
    window.press(Modifiers::COMMAND, Key::Z);
    assert!((middle(&window.picture()) - middle(&empty)).abs() <= 2.0);
    assert_eq!((window.status().undo.as_deref(), window.status().unsaved), (None, true));
}

#[test]
fn erasing_bites_the_near_side_of_a_file_whose_other_grid_is_kept() {
    let bench = Bench::new();
    let grid = |name: &str, value: f32| {
        let mut grid =
            Grid::new(0.0).with_name(name).with_transform(Transform::uniform(0.1).unwrap());
        grid.fill(&IndexBox::new([-20; 3], [20; 3]), value, true).unwrap();
        AnyGrid::from(grid)
    };
    let volume = Volume::new([grid("temperature", 900.0), grid("density", 1.0)]);
    volume.save(bench.path("smoke.vdb")).unwrap();
    let mut window = Window::open(&bench, "smoke.vdb");
    window.click("Paint");
    window.click("Erase");
    window.tap(rect(window.seen().picture.unwrap()).center());
    window.settle();
    window.press(Modifiers::COMMAND, Key::S);
    window.settle();

    let saved = read(&bench, "smoke.vdb");
    assert_eq!(saved.grids[0], volume.grids[0]);
    let (density, eye_m) =
        (saved.grids[1].to_grid::<f32>(), window.seen().camera.position_m.unwrap());
    // From the middle to the face that is nearest the eye. The brush sits a fifteenth of the block inside it.
    let face_m = eye_m * 2.05 / eye_m.abs().max_element();
    let at = |share: f64| density.accessor().sample_world((face_m * share).into());
    assert!(at(0.89) < 0.2 && at(0.0) == 1.0 && at(-0.89) == 1.0, "{}", at(0.89));

    // Values that are 900 times as large are drawn as much thinner.
    let extinction =
        |window: &Window| window.app().digest().cell.volumes[0].medium.extinction_per_m;
    let of_density = extinction(&window).unwrap();
    window.harness.get_by_role_and_label(Role::ComboBox, "Grid").click_accesskit();
    window.click("temperature");
    window.settle();
    assert!((of_density / extinction(&window).unwrap() / 900.0 - 1.0).abs() < 0.01);
}

#[test]
fn a_raw_file_is_read_by_its_flags_also_when_it_reloads_and_is_saved_as_openvdb() {
    let bench = Bench::new();
    let write = |value: u16| bench.write("scan.raw", value.to_be_bytes().repeat(4 * 3 * 2));
    write(300);
    let (mut window, mut opening) = (Window::new(&bench), Opening::default());
    let raw = &mut opening.volume.raw;
    (raw.size, raw.byte_order) = (Some([4, 3, 2]), Some(ByteOrder::Big));
    raw.scalar = ScalarType::from_name("uint16");
    window.workshop.open(&bench.path("scan.raw"), &opening).unwrap();
    window.until("it is open", |window| window.seen().picture.is_some());
    write(700);
    window.until("it has reloaded", |window| window.shows("Reloaded"));
    window.save_as(&bench.path("scan.vdb"));
    let grid = read(&bench, "scan.vdb").grids[0].to_grid::<f32>();
    assert_eq!(grid.active_voxels().map(|(_, value)| value).collect::<Vec<_>>(), [700.0; 24]);
}
