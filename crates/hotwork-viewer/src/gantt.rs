//! The scale of time with its findings, and under it a row of bars for each station.

use egui::{
    Align2, FontId, Painter, Rangef, Rect, Role, ScrollArea, Sense, StrokeKind, Ui, WidgetInfo,
    pos2, vec2,
};
use hotwork_record::Severity;

use crate::clock::Clock;
use crate::talk::Bar;
use crate::{App, seen, theme, words};

const ROW: f32 = 20.0;
const RULER: f32 = 34.0;
/// More rows than this scroll.
const MOST_ROWS: f32 = 7.5;
/// The least points between two labels of the scale.
const LABELS: f32 = 56.0;

/// From moments to the window's columns, and back.
struct Scale<'a> {
    clock: &'a Clock,
    across: Rangef,
}

impl Scale<'_> {
    fn x(&self, time_s: f64) -> f32 {
        self.across.min + self.across.span() * self.clock.share(time_s).clamp(-1.0, 2.0) as f32
    }

    fn share(&self, x: f32) -> f64 {
        ((x - self.across.min) / self.across.span()).clamp(0.0, 1.0).into()
    }

    fn time_s(&self, x: f32) -> f64 {
        self.clock.time_at(self.share(x))
    }

    /// Round moments, in steps that grow and shrink with the scale, which need not be even.
    fn label(&self, painter: &Painter, top: f32) {
        let (mut x, mut last_s) = (self.across.min, self.time_s(self.across.min));
        if last_s == 0.0 {
            self.tick(painter, top, x, "0 s".to_owned());
        }
        while self.clock.end_s > 0.0 && x < self.across.max - 1.5 * LABELS {
            let least_s = self.time_s(x + LABELS);
            let (unit_s, unit) = match least_s {
                ..600.0 => (1.0, "s"),
                ..7200.0 => (60.0, "min"),
                _ => (3600.0, "h"),
            };
            // Where a wait ends, a step as long as the last would pass all that follows.
            let ahead_s = self.time_s(x + 1.5 * LABELS) - least_s;
            let reach_s = (least_s - last_s).min(2.0 * ahead_s).max(1e-6);
            let decade = 10_f64.powf((reach_s / unit_s).log10().floor());
            let steps = [1.0, 2.0, 5.0, 10.0].map(|times| times * decade);
            let step = steps.into_iter().find(|step| step * unit_s >= reach_s).unwrap_or(decade);
            let round = (least_s / unit_s / step).ceil() * step;
            (last_s, x) = (round * unit_s, self.x(round * unit_s).max(x + LABELS));
            if x < self.across.max - 0.5 * LABELS {
                self.tick(painter, top, x, format!("{} {unit}", words::number(round, 9)));
            }
        }
    }

    fn tick(&self, painter: &Painter, top: f32, x: f32, text: String) {
        painter.vline(x, top..=top + 16.0, (1.0, theme::BAR));
        painter.text(
            pos2(x + 4.0, top),
            Align2::LEFT_TOP,
            text,
            FontId::proportional(11.0),
            theme::MUTED,
        );
    }
}

fn draw(painter: &Painter, bar: &Bar, rect: Rect) {
    let is_late = bar.late_s.is_some();
    painter.rect_filled(rect, 2.0, if is_late { theme::YELLOW } else { theme::BAR });
    let (inside, mut left) =
        (painter.with_clip_rect(rect), rect.left().max(painter.clip_rect().left()) + 3.0);
    if is_late {
        // Stripes and a mark, for those who cannot tell it by its colour.
        let shown = rect.intersect(painter.clip_rect());
        for step in 0..(shown.width() / 7.0) as u32 + 2 {
            let foot = pos2(shown.left() + 7.0 * step as f32 - 4.0, rect.bottom());
            inside.line_segment([foot, foot + vec2(4.0, -4.0)], (2.0, theme::BACK));
        }
        painter.circle_filled(pos2(left + 3.0, rect.center().y), 8.0, theme::BACK);
        theme::mark(painter, pos2(left + 3.0, rect.center().y), 5.5, Severity::Warning);
        left += 14.0;
    }
    if bar.is_going {
        painter.rect_stroke(rect, 2.0, (1.0, theme::TEXT), StrokeKind::Inside);
    }
    let room = rect.right().min(painter.clip_rect().right()) - left - 1.0;
    if room > 10.0 {
        // On a late bar the name stands clear of the stripes.
        let (ink, lift) = if is_late { (theme::BACK, 2.0) } else { (theme::TEXT, 0.0) };
        let lay = |text: String| painter.layout_no_wrap(text, FontId::proportional(11.5), ink);
        if let Some(text) = shortenings(&bar.name).map(lay).find(|text| text.size().x <= room) {
            inside.galley(pos2(left, rect.center().y - 0.5 * text.size().y - lift), text, ink);
        }
    }
}

/// A name, and then fewer and fewer of its words. No word is cut, and the whole is under the pointer.
fn shortenings(name: &str) -> impl Iterator<Item = String> {
    let shorter = name.rmatch_indices(' ').map(|(at, _)| format!("{}…", &name[..at]));
    std::iter::once(name.to_owned()).chain(shorter)
}

fn describe(ui: &mut Ui, bar: &Bar) {
    ui.strong(&bar.name);
    let [start, length] = [words::time(bar.start_s), words::span(bar.end_s - bar.start_s)];
    ui.label(format!("From {start}, for {length}{}", if bar.is_going { " so far" } else { "" }));
    if let Some(late_s) = bar.late_s {
        let cause = bar.cause.as_deref().unwrap_or("its cause is not known");
        ui.colored_label(theme::YELLOW, format!("{} late: {cause}", words::span(late_s)));
    }
}

impl App {
    pub(crate) fn gantt(&mut self, ui: &mut Ui) {
        let digest = self.session.digest.clone();
        let (whole, ruler) =
            ui.allocate_exact_size(vec2(ui.available_width(), RULER), Sense::click_and_drag());
        ruler.widget_info(|| WidgetInfo::slider(true, self.clock.shown_s(), "Time"));
        let names = if digest.stations.len() > 1 { 86.0 } else { 8.0 };
        let across = Rangef::new(
            whole.left() + names,
            (whole.right() - 10.0).max(whole.left() + names + 1.0),
        );
        let scale = Scale { clock: &self.clock, across };
        let (painter, now) = (ui.painter_at(whole), scale.x(self.clock.shown_s()));
        scale.label(&painter, whole.top());
        let rail = whole.bottom() - 9.0;
        painter.hline(across, rail, (4.0, theme::RAISED));
        painter.hline(across.min..=now.clamp(across.min, across.max), rail, (4.0, theme::BAR));
        for severity in [Severity::Warning, Severity::Fault] {
            let mut last = f32::MIN;
            for flag in digest.findings.iter().filter(|flag| flag.finding.severity == severity) {
                let x = scale.x(flag.time_s);
                if across.contains(x) && x > last + 6.0 {
                    theme::mark(&painter, pos2(x, rail), 6.5, severity);
                    last = x;
                }
            }
        }
        if across.contains(now) {
            painter.vline(now, whole.y_range(), (2.0, theme::ACCENT));
            painter.circle_filled(pos2(now, rail), 5.0, theme::ACCENT);
        }
        self.seen.time_bar = Some(seen::place(Rect::from_x_y_ranges(across, whole.y_range())));

        let rows = ScrollArea::vertical().id_salt("stations").max_height(MOST_ROWS * ROW);
        let height = ROW * digest.stations.len() as f32;
        let rows = rows.min_scrolled_height(height.min(MOST_ROWS * ROW)).show(ui, |ui| {
            let (rect, response) =
                ui.allocate_exact_size(vec2(whole.width(), height), Sense::click());
            response.widget_info(|| WidgetInfo::labeled(Role::Figure, true, "Gantt chart"));
            let top = |station: usize| rect.top() + ROW * station as f32;
            let labels = ui.painter_at(rect.with_max_x(across.min - 4.0));
            for (station, name) in digest.stations.iter().enumerate().filter(|_| names > 8.0) {
                let at = pos2(rect.left(), top(station) + 0.5 * ROW);
                labels.text(
                    at,
                    Align2::LEFT_CENTER,
                    name,
                    FontId::proportional(12.0),
                    theme::MUTED,
                );
            }
            let painter = ui.painter_at(Rect::from_x_y_ranges(across, rect.y_range()));
            let (mut hovered, mut reached) = (None, vec![f32::MIN; digest.stations.len()]);
            // Late bars lie on top, and of the others one to a column is enough.
            let (late, timely) =
                (digest.bars.iter().filter(|bar| bar.late_s.is_some()), digest.bars.iter());
            for bar in timely.filter(|bar| bar.late_s.is_none()).chain(late) {
                let (left, y) = (scale.x(bar.start_s), top(bar.station));
                let end_s = if bar.is_going { self.clock.end_s } else { bar.end_s };
                let right = (scale.x(end_s) - 1.0).max(left + 1.5);
                let Some(reached) = reached.get_mut(bar.station) else { continue };
                let place = Rect::from_x_y_ranges(left..=right, y + 1.5..=y + ROW - 1.5);
                let is_hidden = bar.late_s.is_none() && (right - *reached).abs() < 1.5;
                if !is_hidden && place.intersects(painter.clip_rect()) {
                    *reached = right;
                    draw(&painter, bar, place);
                    if response.hover_pos().is_some_and(|at| place.expand(1.5).contains(at)) {
                        hovered = Some(bar);
                    }
                }
            }
            painter.vline(now, rect.y_range(), (2.0, theme::ACCENT));
            if let Some(bar) = hovered {
                response.clone().on_hover_ui_at_pointer(|ui| describe(ui, bar));
            }
            response
        });

        let pointed = ruler
            .interact_pointer_pos()
            .or(rows.inner.interact_pointer_pos().filter(|_| rows.inner.clicked()));
        let (time_s, about) =
            (pointed.map(|at| scale.time_s(at.x)), ruler.hover_pos().map(|at| scale.share(at.x)));
        time_s.into_iter().for_each(|time_s| self.clock.go_to(time_s));
        if let Some(about) = about {
            let (times, scroll) = ui.input(|input| (input.zoom_delta(), input.smooth_scroll_delta));
            let (times, shift) = (times * (scroll.y / 200.0).exp(), scroll.x / across.span());
            self.clock.zoom(times.into(), about, shift.into());
        }
    }
}
