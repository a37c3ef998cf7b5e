//! What lies over the picture to be read: errors, news, and work in progress.

use egui::{
    Align2, Area, Context, Frame, Id, Label, ProgressBar, Rect, RichText, ScrollArea, Ui, vec2,
};
use hotwork_record::Severity;

use crate::talk::{Order, Rights};
use crate::{App, theme};

/// How long a piece of news stays.
const NEWS_S: f64 = 5.0;

fn card<T>(ui: &mut Ui, severity: Severity, content: impl FnOnce(&mut Ui) -> T) -> T {
    let rim = if severity == Severity::Note { theme::RAISED } else { theme::colour(severity) };
    let frame = Frame::new().fill(theme::PANEL.gamma_multiply(0.96)).stroke((1.0, rim));
    let row = |ui: &mut Ui| {
        if severity > Severity::Note {
            theme::show_mark(ui, severity);
        }
        ui.vertical(content).inner
    };
    frame.corner_radius(6).inner_margin(8).show(ui, |ui| ui.horizontal_top(row).inner).inner
}

fn say(ui: &mut Ui, text: &str) {
    ui.add(Label::new(text).wrap().selectable(true));
}

impl App {
    fn troubles(&mut self, ui: &mut Ui, height: f32) {
        let status = &self.session.status;
        let mut orders = Vec::new();
        if let Some(why) = &self.session.lost {
            card(ui, Severity::Warning, |ui| {
                say(ui, &format!("No connection: {}. Trying again.", why.trim_end_matches('.')))
            });
        }
        if let Some(work) = status.recovery.as_ref().filter(|_| status.rights >= Rights::Files) {
            card(ui, Severity::Warning, |ui| {
                say(ui, work);
                ui.horizontal(|ui| {
                    for (label, keeps) in [("Take it back", true), ("Forget it", false)] {
                        orders.extend(ui.button(label).clicked().then_some(keeps));
                    }
                });
            });
        }
        let errors: Vec<_> = status.problems.iter().filter(|problem| problem.is_error).collect();
        if !errors.is_empty() {
            card(ui, Severity::Fault, |ui| {
                let is_kept = self.session.digest.run != 0;
                ui.strong(if is_kept {
                    "This is the last good state, which is kept."
                } else {
                    "Mend the file, and it loads."
                });
                ScrollArea::vertical()
                    .max_height(0.5 * height)
                    .min_scrolled_height(0.5 * height)
                    .show(ui, |ui| {
                        for error in errors {
                            ui.add(
                                Label::new(RichText::new(&error.text).monospace())
                                    .wrap()
                                    .selectable(true),
                            );
                        }
                    });
            });
        }
        if let Some(why) = &self.screen.trouble {
            card(ui, Severity::Warning, |ui| say(ui, &format!("There is no picture: {why}")));
        }
        self.session.refusal.take_if(|why| {
            card(ui, Severity::Warning, |ui| {
                say(ui, why);
                ui.button("Dismiss").clicked()
            })
        });
        for keeps in orders {
            if keeps {
                self.leave_for(Order::Recover(true))
            } else {
                self.order(Order::Recover(false))
            }
        }
    }

    fn progress(&mut self, ui: &mut Ui) {
        let status = &self.session.status;
        if self.news.0 != status.news.0 {
            self.news = (status.news.0, self.now_s);
        }
        if !status.news.1.is_empty() && self.now_s < self.news.1 + NEWS_S {
            card(ui, Severity::Note, |ui| say(ui, &status.news.1));
        }
        let Some(busy) = status.busy.as_ref().filter(|_| !status.live || status.is_exporting)
        else {
            return;
        };
        let stops = card(ui, Severity::Note, |ui| {
            ui.horizontal(|ui| {
                ui.add(Label::new(&busy.what).truncate());
                if let Some(share) = busy.share {
                    let bar = ProgressBar::new(share).desired_width(90.0).desired_height(6.0);
                    ui.add(bar.fill(theme::ACCENT)).accessible_name("Progress");
                }
                busy.share.is_some()
                    && status.rights >= Rights::Change
                    && ui.small_button("Stop").clicked()
            })
        });
        if stops.inner {
            self.order(Order::Stop);
        }
    }

    pub(crate) fn notices(&mut self, context: &Context, rect: Rect) {
        let area =
            |name, pivot, at| Area::new(Id::unique(name)).pivot(pivot).fixed_pos(at).fade_in(false);
        let width = (rect.width() - 24.0).clamp(120.0, 640.0);
        area("troubles", Align2::LEFT_TOP, rect.left_top() + vec2(12.0, 12.0)).show(
            context,
            |ui| {
                ui.set_max_width(width);
                self.troubles(ui, rect.height());
            },
        );
        let foot = rect.left_bottom() + vec2(12.0, -30.0);
        let height = area("progress", Align2::LEFT_BOTTOM, foot).show(context, |ui| {
            ui.set_max_width(width);
            self.progress(ui);
            ui.min_rect().height()
        });
        // It is placed by its height in the last frame.
        if std::mem::replace(&mut self.progress_height, height.inner) != height.inner {
            context.request_repaint();
        }
    }
}
