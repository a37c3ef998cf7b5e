//! Playing, pausing and stepping.

use egui::{Align, Button, ComboBox, Layout, Rect, Response, RichText, Shape, Stroke, Ui, vec2};

use crate::talk::{Order, Rights};
use crate::{App, theme, words};

const SPEEDS: [f64; 7] = [0.05, 0.25, 0.5, 1.0, 2.0, 5.0, 20.0];
/// A live run says so when its picture is older than this.
const BEHIND_S: f64 = 1.0;

/// A button that shows triangles and bars. Each has its middle, and its width: 0 for a bar, and
/// negative for a triangle that points left.
fn key(ui: &mut Ui, name: &str, shapes: &[(f32, f32)]) -> Response {
    let response = ui.add(Button::new("").min_size(vec2(36.0, 28.0))).accessible_name(name);
    let ink = ui.style().interact(&response).fg_stroke.color;
    for &(x, width) in shapes {
        let middle = response.rect.center() + vec2(x, 0.0);
        let (back, tip) = (middle - vec2(0.5 * width, 0.0), middle + vec2(0.5 * width, 0.0));
        let corners = vec![back - vec2(0.0, 6.0), tip, back + vec2(0.0, 6.0)];
        ui.painter().add(match width {
            0.0 => Shape::rect_filled(Rect::from_center_size(middle, vec2(3.0, 12.0)), 0.0, ink),
            _ => Shape::convex_polygon(corners, ink, Stroke::NONE),
        });
    }
    response.on_hover_text(name)
}

impl App {
    /// Whether the run is live, and takes this viewer's commands.
    pub(crate) fn may_command(&self) -> bool {
        self.session.status.live && self.session.status.rights >= Rights::Change
    }

    /// At the end of a live run it holds the cell itself. Anywhere else it only moves the view.
    pub(crate) fn play_or_pause(&mut self) {
        match self.may_command() && self.clock.follows {
            true => self.order(Order::Hold(!self.session.status.held)),
            false => self.clock.toggle(self.session.status.busy.is_some()),
        }
    }

    pub(crate) fn step(&mut self, steps: f64) {
        match self.may_command() && self.clock.follows && steps > 0.0 {
            true => self.order(Order::Cycle),
            false => self.clock.step(steps),
        }
    }

    pub(crate) fn time_bar(&mut self, ui: &mut Ui) {
        let is_wide = ui.available_width() > 620.0;
        ui.horizontal(|ui| {
            let status = &self.session.status;
            let is_held = status.held && self.clock.follows;
            let (is_going, is_live) =
                ((self.clock.is_playing || self.clock.follows) && !is_held, status.live);
            if key(ui, "To the start", &[(-6.0, 0.0), (0.0, -8.0), (6.0, -8.0)]).clicked() {
                self.clock.go_to(0.0);
            }
            if key(ui, "Step back", &[(-2.0, -8.0), (5.0, 0.0)]).clicked() {
                self.step(-1.0);
            }
            let play = match is_going {
                true => key(ui, "Pause", &[(-3.0, 0.0), (3.0, 0.0)]),
                false => key(ui, "Play", &[(1.0, 11.0)]),
            };
            if play.clicked() {
                self.play_or_pause();
            }
            if key(ui, "Step on", &[(-5.0, 0.0), (2.0, 8.0)]).clicked() {
                self.step(1.0);
            }
            if key(ui, "To the end", &[(-6.0, 8.0), (0.0, 8.0), (6.0, 0.0)]).clicked() {
                self.clock.play_from(f64::MAX);
            }
            ui.label(RichText::new(words::time(self.clock.shown_s())).monospace().size(14.0));
            if is_wide {
                ui.weak(format!("of {}", words::span(self.clock.end_s)));
            }
            if is_live {
                let status = &self.session.status;
                ui.colored_label(theme::ACCENT, if status.held { "LIVE, held" } else { "LIVE" });
                if status.behind_s > BEHIND_S {
                    theme::show_mark(ui, hotwork_record::Severity::Warning);
                    let text = format!("{:.0} s behind", status.behind_s);
                    ui.colored_label(theme::YELLOW, text).on_hover_text(
                        "The machines keep to the clock. The picture waits for the steel to be solved",
                    );
                }
            }
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                if self.may_command() {
                    let end = ui.button(if is_wide { "End the run" } else { "End" });
                    if end.on_hover_text("Stop the cell, and keep what it did in view").clicked() {
                        self.order(Order::Stop);
                    }
                }
                if is_live && self.clock.follows {
                    return;
                }
                let shown = |speed: f64| format!("{speed}×");
                let speeds = ComboBox::from_id_salt("speed")
                    .width(60.0)
                    .selected_text(shown(self.clock.speed));
                let speeds = speeds.show_ui(ui, |ui| {
                    for speed in SPEEDS {
                        ui.selectable_value(&mut self.clock.speed, speed, shown(speed));
                    }
                });
                speeds.response.accessible_name("Speed");
                if is_wide && !is_live && self.session.digest.beats.iter().any(|beat| !beat.2) {
                    ui.checkbox(&mut self.clock.skips_waits, "Shorten waits").on_hover_text(
                        "A soak plays quickly and takes little of the chart, as in the film",
                    );
                }
            });
        });
        self.gantt(ui);
    }
}
