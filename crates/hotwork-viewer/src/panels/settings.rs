//! Sliders for the dials, and the time of each pass.

use egui::{Align, ComboBox, Grid, Layout, Slider, SliderClamping, Ui, vec2};

use super::section;
use crate::App;
use crate::dials::{self, Dial, Scale};
use crate::talk::{Order, Rights};
use crate::words::number;

const LABELS: f32 = 118.0;

/// A label of a fixed width, with room for a slider and its number after it.
pub(super) fn lead(ui: &mut Ui, label: &str) {
    ui.allocate_ui_with_layout(vec2(LABELS, 24.0), Layout::left_to_right(Align::Center), |ui| {
        ui.set_min_width(LABELS);
        ui.add(egui::Label::new(label).truncate());
    });
    ui.spacing_mut().slider_width = (ui.available_width() - 100.0).clamp(40.0, 320.0);
}

/// Gives the new value, if there is one. A slider of ratios reaches a hundred times either way from the
/// `first` value, and any other in the dial's range can be typed.
fn slider(ui: &mut Ui, dial: &Dial, value: f64, first: f64) -> Option<f64> {
    let [least, most] = match dial.scale {
        Scale::Ratios
            if dial.range[1] > 1e5 * dial.range[0]
                && (dial.range[0]..=dial.range[1]).contains(&first) =>
        {
            [(0.01 * first).max(dial.range[0]), (100.0 * first).min(dial.range[1])]
        }
        _ => dial.range,
    };
    let unit = dial.unit.replace("deg", "°").replace("m2", "m²").replace("um", "µm");
    let is_open = value.is_nan();
    let mut turned = if is_open { (least * most).sqrt() } else { value };
    let is_wide = dial.scale == Scale::Ratios || dial.scale == Scale::Whole && most > 100.0;
    let slider =
        Slider::new(&mut turned, least..=most).logarithmic(is_wide).clamping(SliderClamping::Never);
    let slider = match dial.scale {
        _ if is_open => slider.custom_formatter(|_, _| "auto".to_owned()),
        Scale::Whole => slider.integer(),
        _ => slider.custom_formatter(|value, _| number(value, 3)).suffix(format!(" {unit}")),
    };
    let response = ui.name_inputs(dial.label, |ui| ui.add(slider.update_while_editing(false)));
    response.changed().then_some(turned.clamp(dial.range[0], dial.range[1]))
}

impl App {
    pub(super) fn dials(&mut self, ui: &mut Ui, dials: &[Dial]) {
        let value = |dial: &Dial| self.panels.turned.get(&dial.key).copied().unwrap_or(dial.value);
        let mut turns = Vec::new();
        for (place, dial) in dials.iter().enumerate().filter(|(_, dial)| dial.scale != Scale::Tint)
        {
            ui.horizontal(|ui| {
                if self.session.status.rights < Rights::Dials {
                    ui.disable();
                }
                lead(ui, dial.label);
                match dial.scale {
                    Scale::Choice(words) => {
                        let mut chosen = value(dial) as usize;
                        let list = ComboBox::from_id_salt(&dial.key);
                        let list = list.show_index(ui, &mut chosen, words.len(), |at| {
                            *words.get(at).unwrap_or(&"")
                        });
                        if list.accessible_name(dial.label).changed()
                            && chosen as f64 != value(dial)
                        {
                            turns.push((dial, chosen as f64));
                        }
                    }
                    Scale::Red => {
                        let three = &dials[place..place + 3];
                        let rgb = [0, 1, 2].map(|at| value(&three[at]) as f32);
                        if let Some(rgb) = super::colour::edit(ui, dial.label, rgb) {
                            let within = |dial: &Dial, part: f32| {
                                f64::from(part).clamp(dial.range[0], dial.range[1])
                            };
                            turns.extend(
                                three
                                    .iter()
                                    .zip(rgb)
                                    .map(|(dial, part)| (dial, within(dial, part))),
                            );
                        }
                    }
                    _ => {
                        let first =
                            *self.panels.firsts.entry(dial.key.clone()).or_insert(dial.value);
                        turns.extend(
                            slider(ui, dial, value(dial), first).map(|turned| (dial, turned)),
                        );
                    }
                }
            });
        }
        for (Dial { key, .. }, value) in turns {
            self.panels.turned.insert(key.clone(), value);
            self.order(Order::Turn { key: key.clone(), value, gesture: self.panels.gesture });
        }
    }

    fn times(&self, ui: &mut Ui) {
        let Some(shown) = &self.screen.shown else { return };
        let ([width, height], drawn) = (shown.drawn.size, &shown.drawn);
        section(ui, "The last picture");
        ui.add(egui::Label::new(&drawn.adapter).wrap());
        let paths = if shown.shot.reference {
            format!(", {} paths a pixel", drawn.samples)
        } else {
            String::new()
        };
        ui.label(format!("{width} × {height} in {} ms{paths}", number(1e3 * shown.took_s, 3)));
        Grid::new("passes")
            .min_col_width(LABELS)
            .min_row_height(12.0)
            .spacing(vec2(6.0, 1.0))
            .show(ui, |ui| {
                for (pass, ms) in &drawn.pass_ms {
                    ui.weak(pass);
                    ui.monospace(format!("{ms:8.2} ms"));
                    ui.end_row();
                }
            });
    }

    pub(super) fn look_tab(&mut self, ui: &mut Ui) {
        let digest = self.session.digest.clone();
        for (title, place) in dials::places(&digest.cell) {
            let dials = dials::of(&digest.cell, place);
            if !dials.is_empty() {
                section(ui, &title);
                ui.push_id((place.table, place.index), |ui| self.dials(ui, &dials));
            }
            let may_keep = digest.is_scene && self.session.status.rights >= Rights::Change;
            if let Some(camera) = self.camera.filter(|_| place.table == "camera" && may_keep)
                && ui.button("Keep this view in the scene").clicked()
            {
                self.order(Order::KeepCamera(camera));
            }
        }
        self.times(ui);
    }
}
