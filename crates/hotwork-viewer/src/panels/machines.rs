//! Joints and tags, which a live run lets one jog, write and force.

use egui::{
    Align, DragValue, Label, Layout, RichText, ScrollArea, Slider, SliderClamping, TextEdit, Ui,
};
use hotwork_record::{Severity, TagInfo};

use super::section;
use super::settings::lead;
use crate::overlay::warmth;
use crate::talk::{JointNow, Order, Rights};
use crate::words::number;
use crate::{App, theme};

/// More joints than this scroll, so that the tags stay in view.
const MOST_JOINTS: f32 = 8.5;

impl App {
    fn joint(&mut self, ui: &mut Ui, joint: &JointNow, may_jog: bool) {
        let (factor, unit) =
            if joint.prismatic { (1e3, " mm") } else { (1.0_f64.to_degrees(), " °") };
        let turn = if joint.prismatic { 1.0 } else { std::f64::consts::TAU };
        let [least, most] =
            joint.range.filter(|[least, most]| least < most).unwrap_or([-turn, turn]);
        let tag = format!("{}.target", joint.name);
        lead(ui, &joint.name);
        ui.spacing_mut().slider_width = (ui.spacing().slider_width - 26.0).max(40.0);
        let mut shown = factor * self.panels.turned.get(&tag).copied().unwrap_or(joint.position);
        let slider =
            Slider::new(&mut shown, factor * least..=factor * most).clamping(SliderClamping::Edits);
        let slider = slider
            .custom_formatter(|value, _| format!("{:.1}", (10.0 * value).round() / 10.0 + 0.0))
            .suffix(unit);
        let has_target = || self.session.digest.tags.iter().any(|own| own.name == tag);
        let (is_free, slider) = (may_jog && has_target(), slider.update_while_editing(false));
        let response = ui.name_inputs(&joint.name, |ui| ui.add_enabled(is_free, slider));
        if let Some((celsius, (ink, severity))) = joint.temperature_c.map(|own| (own, warmth(own)))
        {
            ui.label(
                RichText::new(format!("{celsius:.0} °C"))
                    .small()
                    .color(if severity == Severity::Note { theme::MUTED } else { ink }),
            );
        }
        if response.changed() {
            let target = (shown / factor).clamp(least, most);
            self.panels.turned.insert(tag.clone(), target);
            self.order(Order::Write(tag, target));
        }
    }

    fn tag(&mut self, ui: &mut Ui, tag: &TagInfo, now: f64, may_command: bool) {
        let forced = self.session.status.forced.iter().find(|(name, _)| *name == tag.name);
        let (mut is_forced, now) = (forced.is_some(), forced.map_or(now, |forced| forced.1));
        let mut value = self.panels.turned.get(&tag.name).copied().unwrap_or(now);
        if may_command {
            let toggle = ui
                .toggle_value(&mut is_forced, "Force")
                .accessible_name(format!("Force {}", tag.name));
            if toggle.on_hover_text("Keep it at this value, whatever else writes it").changed() {
                self.order(Order::Force(tag.name.clone(), is_forced.then_some(value)));
            }
        }
        let is_switch = tag.kind == "bool";
        if !may_command || !(tag.command || is_forced) {
            let state = if value == 0.0 { "off" } else { "on" };
            let text = if is_switch {
                state.to_owned()
            } else {
                format!("{} {}", number((value * 1e9).round() / 1e9, 4), tag.unit)
            };
            let ink = if is_switch && value == 0.0 { theme::MUTED } else { theme::TEXT };
            ui.label(RichText::new(text.trim_end()).monospace().color(ink));
        } else {
            let mut is_on = value != 0.0;
            let speed = 0.005 * value.abs().max(1.0);
            let response = match is_switch {
                true => ui.add(egui::Checkbox::without_text(&mut is_on)),
                false => {
                    let field = DragValue::new(&mut value).speed(speed).update_while_editing(false);
                    ui.add(
                        field
                            .custom_formatter(|value, _| number(value, 4))
                            .suffix(format!(" {}", tag.unit)),
                    )
                }
            };
            if response.accessible_name(format!("Value of {}", tag.name)).changed() {
                let value = if is_switch {
                    is_on.into()
                } else if tag.kind == "int" {
                    value.round()
                } else {
                    value
                };
                self.panels.turned.insert(tag.name.clone(), value);
                let name = tag.name.clone();
                self.order(if is_forced {
                    Order::Force(name, Some(value))
                } else {
                    Order::Write(name, value)
                });
            }
        }
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
            if is_forced {
                theme::show_mark(ui, Severity::Warning);
            }
            ui.add(Label::new(&tag.name).truncate());
        });
    }

    pub(super) fn machines_tab(&mut self, ui: &mut Ui) {
        let (digest, moment) = (self.session.digest.clone(), self.session.moment());
        let may_command = self.may_command();
        if may_command {
            ui.horizontal(|ui| {
                if ui.button("End the live run").clicked() {
                    self.order(Order::Stop);
                }
                if !self.clock.follows && ui.button("Back to now").clicked() {
                    self.clock.play_from(f64::MAX);
                }
            });
            ui.weak("Move a slider to jog its joint, or drag a link in the picture.");
        } else if digest.is_scene && self.session.status.rights >= Rights::Change {
            if ui.button("Run live").clicked() {
                self.order(Order::Run { live: true });
            }
            ui.weak("A live run keeps to the wall clock, opens the scene's PLC link, and lets you jog joints and force tags.");
        }
        if !moment.joints.is_empty() {
            section(ui, "Joints");
        }
        let height = (30.0 * moment.joints.len() as f32).min(MOST_JOINTS * 30.0);
        let area =
            ScrollArea::vertical().id_salt("joints").max_height(height).min_scrolled_height(height);
        area.auto_shrink([false, true]).show_rows(ui, 24.0, moment.joints.len(), |ui, range| {
            for joint in &moment.joints[range] {
                ui.push_id(&joint.name, |ui| {
                    ui.horizontal(|ui| self.joint(ui, joint, may_command))
                });
            }
        });
        section(ui, "Tags, in SI units");
        let filter = TextEdit::singleline(&mut self.panels.filter)
            .hint_text("Filter")
            .desired_width(f32::INFINITY);
        ui.add(filter).accessible_name("Filter the tags");
        let words = self.panels.filter.to_lowercase();
        let tags = digest.tags.iter().zip(&moment.tags);
        let tags: Vec<_> = tags
            .filter(|(tag, _)| words.is_empty() || tag.name.to_lowercase().contains(&words))
            .collect();
        let area = ScrollArea::vertical()
            .id_salt("tags")
            .min_scrolled_height(240.0)
            .auto_shrink([false, true]);
        area.show_rows(ui, 24.0, tags.len(), |ui, range| {
            for &(tag, now) in &tags[range] {
                let (size, layout) = (
                    egui::vec2(ui.available_width() - 8.0, 24.0),
                    Layout::right_to_left(Align::Center),
                );
                ui.push_id(&tag.name, |ui| {
                    ui.allocate_ui_with_layout(size, layout, |ui| {
                        self.tag(ui, tag, *now, may_command)
                    })
                });
            }
        });
    }
}
