//! Gas that is solved ahead of the pictures.

use hotwork_viewer::talk::{Desk, Reply, Request, Shot};

use super::{Window, bench_with, mean};

/// How much of a white sky smoke hides at each of these moments, in turn.
fn hidden(device: &str, times_s: [f64; 4]) -> [f64; 4] {
    let scene = format!(
        r#"format = 1
duration = "4 s"
camera = {{ position = [0.5, -2.5, 0.5], target = [0.5, 0.5, 0.5], fov_y = "22 deg" }}
environment = {{ luminance = "100 cd/m2" }}
[[gas]]
device = "{device}"
position = [0, 0, 0]
size = [1, 1, 1]
cells = [8, 8, 8]
rate = "4 Hz"
start = "0.5 s"
albedo = 0
extinction = "4 /m"
source = [{{ position = [0.5, 0.5, 0.2], radius = "0.2 m", density = 1.0, speed = "0.3 m/s" }}]
"#
    );
    let bench = bench_with("scene.toml", &scene);
    let workshop = Window::open(&bench, "scene.toml").workshop;
    let green = |time_s: f64| loop {
        let shot = Shot { time_s, size: [24, 24], ..Shot::default() };
        let Ok(Reply::Drawn(drawn)) = workshop.answer(Request::Draw(shot)) else {
            panic!("no picture at {time_s} s")
        };
        if drawn.dropped.is_empty() {
            break mean(&drawn)[1];
        }
    };
    let clear = green(0.0);
    times_s.map(|time_s| 1.0 - green(time_s) / clear)
}

#[test]
fn a_gas_on_the_adapter_shows_each_moment_as_threads_solve_it_in_whatever_order() {
    let times_s = [1.0, 3.5, 1.0, 2.0];
    let (found, exact) = (hidden("gpu", times_s), hidden("cpu", times_s));
    assert!(exact[0] > 0.0 && exact[3] > 1.2 * exact[0] && exact[1] > 1.1 * exact[3], "{exact:?}");
    for (own, other) in found.into_iter().zip(exact) {
        assert!((own / other - 1.0).abs() < 0.05, "{found:?} against {exact:?}");
    }
}
