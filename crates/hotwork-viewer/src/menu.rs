//! The bar at the top, and the keys that do what it does.

use egui::{Align, Button, Context, Key, KeyboardShortcut, Label, Layout, Modifiers, RichText, Ui};

use crate::dialogs::Wanted;
use crate::talk::{Order, Rights};
use crate::{App, theme};

const fn command(key: Key) -> KeyboardShortcut {
    KeyboardShortcut::new(Modifiers::COMMAND, key)
}

const fn shifted(key: Key) -> KeyboardShortcut {
    KeyboardShortcut::new(Modifiers::COMMAND.plus(Modifiers::SHIFT), key)
}

#[derive(Clone, Copy)]
enum Action {
    Ask(Wanted),
    Save,
    Undo,
    Redo,
}

const FILE: [(&str, Action, Option<KeyboardShortcut>); 6] = [
    ("Open…", Action::Ask(Wanted::Open), Some(command(Key::O))),
    ("Save", Action::Save, Some(command(Key::S))),
    ("Save as…", Action::Ask(Wanted::SaveAs), Some(shifted(Key::S))),
    ("Save a picture…", Action::Ask(Wanted::Picture), Some(command(Key::P))),
    ("Save a film…", Action::Ask(Wanted::Film), None),
    ("Save the recording…", Action::Ask(Wanted::Recording), None),
];

impl App {
    fn can(&self, action: Action) -> bool {
        let (status, digest) = (&self.session.status, &self.session.digest);
        let is_volume = !status.paint.grids.is_empty();
        match action {
            Action::Undo => status.undo.is_some() && status.rights >= Rights::Change,
            Action::Redo => status.redo.is_some() && status.rights >= Rights::Change,
            Action::Save if status.needs_name.is_none() => {
                status.unsaved && status.rights >= Rights::Change
            }
            _ if status.rights < Rights::Files => false,
            Action::Ask(Wanted::Open) => true,
            Action::Save | Action::Ask(Wanted::SaveAs) => digest.is_scene || is_volume,
            Action::Ask(Wanted::Picture) => digest.run != 0,
            Action::Ask(Wanted::Film) => status.end_s > 0.0,
            Action::Ask(Wanted::Recording) => digest.is_scene,
        }
    }

    fn act(&mut self, action: Action, context: &Context) {
        match action {
            // The status may not show the last change yet, so the desk is left to judge these.
            Action::Undo | Action::Redo if self.session.status.rights >= Rights::Change => {
                let is_at_end = self.clock.time_s >= self.clock.end_s && self.clock.end_s > 0.0;
                if is_at_end || self.panels.tab == crate::panels::Tab::Forge {
                    self.clock.play_from(f64::MAX);
                }
                self.order(if matches!(action, Action::Undo) { Order::Undo } else { Order::Redo });
            }
            Action::Save
                if self.session.status.needs_name.is_none()
                    && self.session.status.rights >= Rights::Change =>
            {
                self.order(Order::Save);
            }
            _ if !self.can(action) => {}
            Action::Ask(wanted) => self.ask_for_file(wanted, context),
            _ => self.ask_for_file(Wanted::SaveAs, context),
        }
    }

    pub(crate) fn read_keys(&mut self, context: &Context) {
        let dropped = context
            .input(|input| input.raw.dropped_files.first().map(|file| file.path().to_owned()));
        if let Some(path) = dropped.filter(|_| self.session.status.rights >= Rights::Files) {
            self.leave_for(Order::Open(path));
        }
        if context.text_edit_focused() || self.dialogs.is_open() {
            return;
        }
        let edits = [
            (shifted(Key::Z), Action::Redo),
            (command(Key::Y), Action::Redo),
            (command(Key::Z), Action::Undo),
        ];
        // A shortcut also matches with Shift held, so those with it come first.
        let file = FILE.iter().rev().filter_map(|(_, action, keys)| Some(((*keys)?, *action)));
        for (keys, action) in edits.into_iter().chain(file) {
            if context.input_mut(|input| input.consume_shortcut(&keys)) {
                self.act(action, context);
            }
        }
        if context.egui_wants_keyboard_input() || egui::Popup::is_any_open(context) {
            return;
        }
        let pressed =
            |key| context.input(|input| !input.modifiers.command && input.key_pressed(key));
        let steps = if context.input(|input| input.modifiers.shift) { 25.0 } else { 1.0 };
        type Act = fn(&mut App, f64);
        let keys: [(Key, Act); 8] = [
            (Key::Space, |app, _| app.play_or_pause()),
            (Key::Comma, |app, steps| app.step(-steps)),
            (Key::Period, |app, steps| app.step(steps)),
            (Key::Home, |app, _| app.clock.go_to(0.0)),
            (Key::End, |app, _| app.clock.play_from(f64::MAX)),
            (Key::F, |app, _| app.frame_choice()),
            (Key::R, |app, _| app.camera = None),
            (Key::Escape, |app, _| app.panels.choose(None)),
        ];
        keys.into_iter().filter(|(key, _)| pressed(*key)).for_each(|(_, act)| act(self, steps));
        self.dialogs.shows_controls ^= pressed(Key::F1);
    }

    fn file_menu(&mut self, ui: &mut Ui) {
        for (label, action, keys) in FILE {
            let keys = keys.iter().map(|keys| ui.ctx().format_shortcut(keys));
            let button = keys.fold(Button::new(label), Button::shortcut_text);
            if ui.add_enabled(self.can(action), button).accessible_name(label).clicked() {
                self.act(action, ui.ctx());
            }
        }
        ui.menu_button("Examples", |ui| {
            for example in self.session.status.examples.clone() {
                if ui.button(&example.about).clicked() {
                    self.leave_for(Order::Example(example.name));
                }
            }
        });
    }

    pub(crate) fn menu(&mut self, ui: &mut Ui) {
        let is_wide = ui.available_width() > 700.0;
        ui.horizontal(|ui| {
            let rights = self.session.status.rights;
            if is_wide {
                ui.label(RichText::new("hotwork").color(theme::ACCENT).size(17.0));
            }
            if rights >= Rights::Files {
                ui.menu_button("File", |ui| self.file_menu(ui));
            }
            let status = &self.session.status;
            let buttons = [
                ("Undo", Action::Undo, status.undo.clone()),
                ("Redo", Action::Redo, status.redo.clone()),
                ("Save", Action::Save, Some(status.file_name.clone())),
            ];
            for (label, action, what) in buttons.into_iter().filter(|_| rights >= Rights::Change) {
                let button = ui.add_enabled(self.can(action), Button::new(label));
                if button.on_hover_text(format!("{label} {}", what.unwrap_or_default())).clicked() {
                    self.act(action, ui.ctx());
                }
            }
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                ui.toggle_value(
                    &mut self.dialogs.shows_controls,
                    if is_wide { "Controls" } else { "?" },
                );
                if self.session.digest.run != 0 {
                    self.badge(ui);
                    ui.toggle_value(&mut self.is_reference, "reference")
                        .on_hover_text("Traces paths, and converges while nothing moves");
                    if is_wide {
                        ui.selectable_value(&mut self.is_reference, false, "realtime");
                    }
                }
                let status = &self.session.status;
                let name = format!(
                    "{}{}",
                    status.file_name,
                    if status.unsaved { " (not saved)" } else { "" }
                );
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                    ui.add_space(8.0);
                    ui.add(Label::new(RichText::new(name).color(theme::MUTED)).truncate());
                });
            });
        });
    }
}
