//! The viewer, driven by its buttons, keys and pointer, on a real workshop.

mod diagnosis;
mod editing;
mod gas;
mod hand;
mod live;
mod looking;
mod paint;
mod survival;

use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use eframe::egui::{Event, Key, Modifiers, PointerButton, Pos2, Rect, Role, Vec2, pos2};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use hotwork::desk::{Opening, Options, Threads, Workshop};
use hotwork_viewer::talk::{Desk, Drawn, Lane, Line, Reply, Request, Status, Trouble};
use hotwork_viewer::{App, Seen};

use crate::support::Bench;

const PATIENCE: Duration = Duration::from_secs(180);

/// Keeps the last picture that passes, and can be cut.
struct Tap {
    line: Threads,
    wire: Arc<Mutex<Wire>>,
}

#[derive(Default)]
pub struct Wire {
    pub picture: Drawn,
    pub is_cut: bool,
}

impl Line for Tap {
    fn send(&mut self, request: Request) {
        self.line.send(request);
    }

    fn receive(&mut self) -> Option<(Lane, Result<Reply, Trouble>)> {
        let ((lane, reply), mut wire) = (self.line.receive()?, self.wire.lock().unwrap());
        if let Ok(Reply::Drawn(drawn)) = &reply {
            wire.picture = drawn.clone();
        }
        Some((lane, if wire.is_cut { Err(Trouble::Lost("it was cut".into())) } else { reply }))
    }
}

pub struct Window {
    pub harness: Harness<'static, App>,
    pub workshop: Arc<Workshop>,
    pub wire: Arc<Mutex<Wire>>,
}

pub fn rect([left, top, right, bottom]: [f32; 4]) -> Rect {
    Rect::from_min_max(pos2(left, top), pos2(right, bottom))
}

impl Window {
    /// With no file. Unsaved work is kept in the bench.
    pub fn new(bench: &Bench) -> Self {
        Self::through(bench, |workshop| workshop)
    }

    /// With something between the viewer and its workshop.
    pub fn through(bench: &Bench, desk: impl FnOnce(Arc<Workshop>) -> Arc<dyn Desk>) -> Self {
        let workshop = Workshop::new(Options { stash: Some(bench.path("stash")) });
        let wire = Arc::default();
        let line =
            Tap { line: Threads::new(desk(workshop.clone()), || ()), wire: Arc::clone(&wire) };
        // So few pixels to a point keep the pictures small.
        let builder = Harness::builder().with_size([1000.0, 900.0]).with_pixels_per_point(0.25);
        let app = App::new(Box::new(line));
        let harness =
            builder.with_step_dt(0.02).build_ui_state(|ui, app: &mut App| app.ui(ui), app);
        let mut window = Self { harness, workshop, wire };
        window.settle();
        window
    }

    /// With a file of the bench open, and its run over.
    pub fn open(bench: &Bench, name: &str) -> Self {
        let mut window = Self::new(bench);
        window.workshop.open(&bench.path(name), &Opening::default()).unwrap();
        window.until("the file is open", |window| window.seen().picture.is_some());
        window.settle();
        window
    }

    pub fn app(&self) -> &App {
        self.harness.state()
    }

    pub fn seen(&self) -> &Seen {
        self.app().seen()
    }

    pub fn status(&self) -> &Status {
        self.app().status()
    }

    /// Lays out frames until something holds.
    #[track_caller]
    pub fn until(&mut self, what: &str, holds: impl Fn(&Self) -> bool) {
        let began = Instant::now();
        loop {
            self.harness.step();
            if holds(self) {
                return;
            }
            assert!(
                began.elapsed() < PATIENCE,
                "never: {what}\n{:#?}\n{:#?}",
                self.seen(),
                self.status()
            );
            std::thread::sleep(Duration::from_millis(10));
        }
    }

    /// Until every order is carried out, the run is over and nothing plays.
    #[track_caller]
    pub fn settle(&mut self) {
        // An answer may start something more, which takes a frame or two to show.
        for _ in 0..3 {
            self.until("all is settled", |window| window.seen().is_settled);
        }
    }

    /// The picture of what is in view, once it has come at full size.
    pub fn picture(&mut self) -> Drawn {
        self.settle();
        self.until("the picture is sharp", |window| window.seen().is_sharp);
        self.wire.lock().unwrap().picture.clone()
    }

    pub fn shows(&self, words: &str) -> bool {
        self.harness.query_all_by_label_contains(words).next().is_some()
    }

    /// Presses the button, the tab or the box of this name, once it is there.
    #[track_caller]
    pub fn click(&mut self, label: &str) {
        self.until(label, |window| window.harness.query_all_by_label(label).next().is_some());
        self.harness.query_all_by_label(label).last().unwrap().click_accesskit();
        self.harness.run_steps(2);
    }

    /// Sets the slider of this name.
    #[track_caller]
    pub fn slide(&mut self, label: &str, value: f64) {
        self.harness.get_by_role_and_label(Role::Slider, label).set_value_accesskit(value);
        self.harness.run_steps(2);
    }

    pub fn press(&mut self, modifiers: Modifiers, key: Key) {
        self.harness.key_press_modifiers(modifiers, key);
        self.harness.run_steps(2);
    }

    /// Answers the dialog that asks for a file.
    pub fn name_file(&mut self, path: &Path) {
        self.until("a name is asked for", |window| {
            window.harness.query_by_label("File name").is_some()
        });
        self.harness.run_steps(2);
        self.press(Modifiers::COMMAND, Key::A);
        self.harness.event(Event::Text(path.to_str().unwrap().to_owned()));
        self.press(Modifiers::NONE, Key::Enter);
    }

    pub fn save_as(&mut self, path: &Path) {
        self.settle();
        self.press(Modifiers::COMMAND | Modifiers::SHIFT, Key::S);
        self.name_file(path);
        self.settle();
    }

    /// Where a point of the world is in the window.
    pub fn place_of(&self, point_m: [f64; 3]) -> Pos2 {
        self.app().lens().project(point_m.into()).unwrap()
    }

    pub fn button(&mut self, button: PointerButton, pos: Pos2, pressed: bool) {
        self.harness.hover_at(pos);
        self.harness.event(Event::PointerButton {
            pos,
            button,
            pressed,
            modifiers: Modifiers::NONE,
        });
        self.harness.step();
    }

    /// One click, long enough after the last not to be a double one.
    pub fn tap(&mut self, at: Pos2) {
        self.harness.run_steps(20);
        self.button(PointerButton::Primary, at, true);
        self.button(PointerButton::Primary, at, false);
    }

    pub fn drag(&mut self, button: PointerButton, from: Pos2, by: Vec2) {
        self.button(button, from, true);
        for step in 1..=4_u8 {
            self.harness.hover_at(from + by * f32::from(step) / 4.0);
            self.harness.step();
        }
        self.button(button, from + by, false);
    }
}

/// The mean of red, green and blue over a picture.
pub fn mean(picture: &Drawn) -> [f64; 3] {
    let pixels = picture.rgba.as_chunks::<4>().0;
    [0, 1, 2].map(|part| {
        pixels.iter().map(|pixel| f64::from(pixel[part])).sum::<f64>() / pixels.len() as f64
    })
}

/// Two blocks under an even sky, seen from the front.
const BLOCKS: &str = r#"# My two blocks.
format = 1

[camera]
position = [0.0, -4.0, 0.0]   # from the front
target = [0.0, 0.0, 0.0]

[environment]
luminance = "100 cd/m2"

[[mesh]]   # the one on the left
name = "left"
shape = { kind = "box", size = [0.5, 0.5, 0.5] }
position = [-0.5, 0.0, 0.0]
material = { color = [0.6, 0.1, 0.1], roughness = 0.5 }   # red

[[mesh]]
name = "<script>alert(1)</script>"
shape = { kind = "box", size = [0.2, 0.2, 0.2] }
position = [0.5, 0.0, 0.0]
"#;

const QUENCH: &str = r#"format = 1

[[billet]]
name = "pin"
steel = "4140"
shape = { kind = "cylinder", diameter = "20 mm", length = "40 mm" }
temperature = "850 C"
stress = false

[[step]]
do = "quench"
in = "water"
for = "40 s"
"#;

fn bench_with(name: &str, scene: &str) -> Bench {
    let bench = Bench::new();
    bench.write(name, scene);
    bench
}
