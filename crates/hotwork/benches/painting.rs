//! Times a brush stroke on a cloud of 512³ voxels, from the order to the picture.
//!
//!     cargo bench --bench painting
//!
//! The times are those of the brush, of bringing the GPU's bricks up to date, and of the picture, for one piece of a stroke.
//! Two frames at 60 Hz are 33 ms. On a card the picture is the viewer's at 1920 x 1080, and on a software adapter a thumbnail.

use std::error::Error;
use std::time::Instant;

use glam::DVec3;
use hotwork::desk::Canvas;
use hotwork_gpu::Gpu;
use hotwork_record::{Frame, Scattering};
use hotwork_render::{Renderer, Settings};
use hotwork_vdb::{Grid, Leaf, Volume};
use hotwork_viewer::paint::{Mode, Order, Stroke, Tip};
use serde_json::json;

const SIDE: i32 = 512;
const PIECES: usize = 30;

/// A ball that fills the cube, with no leaf that is even.
fn cloud() -> Grid<f32> {
    let mut grid = Grid::new(0.0).with_name("density");
    let leaves = SIDE / 8;
    for n in 0..leaves.pow(3) {
        let origin = [n % leaves, n / leaves % leaves, n / (leaves * leaves)].map(|c| 8 * c);
        let off_centre = DVec3::from(origin.map(|c| f64::from(c + 4 - SIDE / 2)));
        if off_centre.length() < f64::from(SIDE / 2) {
            let mut leaf = Leaf::filled(origin, 0.0, true);
            for (value, offset) in leaf.parts_mut().0.iter_mut().zip(0..) {
                *value = 0.5 + ((offset * 37 + n) % 512) as f32 / 512.0;
            }
            grid.insert_leaf(leaf);
        }
    }
    grid
}

fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    (10.0 * times[times.len() / 2]).round() / 10.0
}

fn timed_ms<E>(work: impl FnOnce() -> Result<(), E>) -> Result<f64, E> {
    let started = Instant::now();
    work()?;
    Ok(1e3 * started.elapsed().as_secs_f64())
}

fn main() -> Result<(), Box<dyn Error>> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("cloud.vdb");
    Volume::new([cloud()]).save(&path)?;
    let mut canvas = Canvas::open(&path)?;
    let centre_m = canvas.state().centre_m();
    let eye_m = centre_m - 1200.0 * DVec3::Y;

    let gpu = Gpu::open()?;
    let mut renderer = Renderer::new(&gpu);
    let mut frame = Frame::default();
    (frame.view.camera.position_m, frame.view.camera.target_m) = (Some(eye_m), Some(centre_m));
    let mut settings = Settings { size: [1920, 1080], develop: true, ..Default::default() };
    if gpu.is_software() {
        (frame.view.quality.scattering, settings.size) = (Scattering::Single, [48, 48]);
    }
    canvas.fill(&mut frame);
    let whole_ms = timed_ms(|| renderer.send_volumes(&frame))?;
    let (adapter, bricks) = (gpu.adapter_name(), renderer.brick_counts().0);
    println!(
        "{}",
        json!({ "adapter": adapter, "bricks": bricks, "whole_grid_ms": whole_ms.round() })
    );

    // The second radius is the one that the viewer starts with on such a grid.
    let modes = [Mode::Add(1.0), Mode::Add(1.0), Mode::Erase, Mode::Smooth];
    for (row, (mode, radius_m)) in modes.into_iter().zip([16.0, 32.0, 32.0, 32.0]).enumerate() {
        let tip = Tip { mode, radius_m, hardness: 0.3, strength: 1.0 };
        let (mut times, mut last, mut changed) = (Vec::new(), Vec::new(), 0);
        let sent_before = renderer.brick_counts().1;
        for piece in 0..PIECES {
            let [x, z] = [0.2 * radius_m * piece as f64 - 100.0, 90.0 * row as f64 - 135.0];
            let points_m = vec![centre_m + DVec3::new(x, 0.0, z)];
            let stroke = Stroke { tip, points_m, eye_m: Some(eye_m), goes_on: piece > 0 };
            let brush = timed_ms(|| canvas.apply(&Order::Stroke(stroke)))?;
            canvas.fill(&mut frame);
            let send = timed_ms(|| renderer.send_volumes(&frame))?;
            let mut rgba = Vec::new();
            let draw = timed_ms(|| {
                let picture = renderer.render(&frame, &settings, &mut |_| true);
                picture.map(|picture| rgba = picture.into_rgba())
            })?;
            times.push([brush, send, draw, brush + send + draw]);
            changed += usize::from(piece > 0 && rgba != last);
            last = rgba;
        }
        let column = |n: usize| median(times.iter().map(|row| row[n]).collect());
        let reply = json!({
            "mode": mode,
            "radius_voxels": radius_m,
            "pieces_that_changed_the_next_picture": format!("{changed} of {}", PIECES - 1),
            "bricks": (renderer.brick_counts().1 - sent_before) / PIECES,
            "brush_ms": column(0),
            "send_ms": column(1),
            "draw_ms": column(2),
            "all_ms": column(3),
        });
        println!("{reply}");
    }
    Ok(())
}
