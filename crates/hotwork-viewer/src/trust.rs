//! The badge: how far the view can be trusted, from 0 to 100, and why no further.

use egui::{Button, RichText, Ui};
use hotwork_record::Severity;

use crate::talk::Doubt;
use crate::{App, theme};

/// Below this score, the badge says what to confirm.
const TRUSTED: u32 = 85;

impl App {
    /// The run's own doubts, and those of this window.
    fn doubts(&self) -> Vec<Doubt> {
        let mut doubts = self.session.digest.doubts.clone();
        let mut add = |points: f32, what: String, confirm: &str| {
            doubts.push(Doubt { what, points, confirm: confirm.to_owned() });
        };
        if let Some(shown) = &self.screen.shown {
            let pause = "Pause and let the picture sharpen, or open it on a faster device.";
            if shown.share < 1.0 {
                let what = format!(
                    "The picture has {:.0} % of the window's pixels across",
                    100.0 * shown.share
                );
                add(20.0 * (1.0 - shown.share), what, pause);
            }
            let cell = &self.session.digest.cell;
            if shown.shot.detail < 1.0 && !(cell.volumes.is_empty() && cell.gases.is_empty()) {
                let what = format!(
                    "Volumes are marched in steps {:.1} times as long",
                    1.0 / shown.shot.detail
                );
                add(10.0 * (1.0 - shown.shot.detail), what, pause);
            }
            for dropped in &shown.drawn.dropped {
                add(8.0, dropped.clone(), "Draw it with `hotwork render`.");
            }
        }
        if self.session.lost.is_some() {
            add(
                50.0,
                "The server does not answer, so this may be out of date".into(),
                "Look at the server.",
            );
        }
        if self.session.status.problems.iter().any(|problem| problem.is_error) {
            add(
                30.0,
                "The file has an error, so this is its last good state".into(),
                "Run `hotwork check`.",
            );
        }
        doubts
    }

    pub(crate) fn badge(&mut self, ui: &mut Ui) {
        let doubts = self.doubts();
        let score =
            (100.0 - doubts.iter().map(|doubt| doubt.points).sum::<f32>()).max(0.0).round() as u32;
        self.seen.trust = score;
        let ink = if score < TRUSTED { theme::YELLOW } else { theme::MUTED };
        let text = RichText::new(format!("Trust {score}")).color(ink);
        let response = ui.add(Button::new(text).min_size(egui::vec2(78.0, 0.0)));
        // A button's own rim changes its size under the pointer, and with that the picture's.
        let (corners, rim) = (ui.visuals().widgets.inactive.corner_radius, ink.gamma_multiply(0.5));
        ui.painter().rect_stroke(response.rect, corners, (1.0, rim), egui::StrokeKind::Inside);
        // The mark's room is kept, so that the bar does not jump while the camera moves.
        let (place, _) = ui.allocate_exact_size(egui::vec2(16.0, 18.0), egui::Sense::hover());
        if score < TRUSTED {
            theme::mark(ui.painter(), place.center(), 7.0, Severity::Warning);
        }
        egui::Popup::menu(&response).layout(egui::Layout::default()).show(|ui| {
            ui.set_width(340.0);
            ui.strong("How far this view can be trusted");
            if doubts.is_empty() {
                ui.label("No cycle was late, no mesh is coarse, no table was left, and no detail is dropped.");
            }
            for doubt in &doubts {
                ui.add(egui::Label::new(format!("{} (-{:.0}).", doubt.what.trim_end_matches('.'), doubt.points)).wrap());
            }
            if score < TRUSTED {
                ui.separator();
                let is_here = self.session.status.rights == crate::talk::Rights::Files;
                ui.colored_label(theme::YELLOW, if is_here { "What to confirm" } else { "Confirm on the desktop" });
                let mut mends: Vec<_> = doubts.iter().map(|doubt| &doubt.confirm).collect();
                mends.dedup();
                mends.into_iter().for_each(|mend| drop(ui.add(egui::Label::new(mend).wrap())));
            }
        });
    }
}
