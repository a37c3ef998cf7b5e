//! The panel beside the picture, and its tabs.

mod colour;
mod findings;
mod history;
mod machines;
mod settings;
mod tree;

use std::collections::HashMap;

use egui::{Align2, FontId, ScrollArea, Ui, vec2};
use hotwork_record::Severity;

use crate::talk::{History, Probe, Rights};
use crate::{App, seen, theme};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tab {
    #[default]
    Scene,
    Look,
    Findings,
    Machines,
    Forge,
    Paint,
}

#[derive(Default)]
pub struct Panels {
    pub tab: Tab,
    /// The user has chosen it.
    pub is_chosen: bool,
    /// The chosen part, by name, and the chosen finding, by its number.
    pub part: Option<String>,
    pub finding: Option<usize>,
    pub hidden: Vec<String>,
    /// What is not at fault is drawn grey.
    pub mutes: bool,
    /// The tree has yet to scroll to the chosen part.
    must_scroll: bool,
    /// The camera has yet to go to the chosen finding.
    must_look: bool,
    /// The machines whose links are listed.
    unfolded: Vec<String>,
    /// Sliders that have been moved since the desk last answered.
    turned: HashMap<String, f64>,
    /// Each dial's value when it was first shown.
    firsts: HashMap<String, f64>,
    gesture: u64,
    filter: String,
    plot: Option<history::Plot>,
}

impl Panels {
    pub fn on(tab: Tab) -> Self {
        Self { tab, mutes: true, ..Self::default() }
    }

    pub fn choose(&mut self, part: Option<String>) {
        self.must_scroll = part.is_some();
        self.part = part;
    }

    pub fn probe(&self) -> Option<&Probe> {
        self.plot.as_ref().map(|plot| &plot.probe)
    }

    pub fn take_history(&mut self, history: History) {
        self.plot.iter_mut().for_each(|plot| plot.history.clone_from(&history));
    }
}

impl App {
    fn tabs(&self) -> Vec<(Tab, &'static str)> {
        let (status, digest) = (&self.session.status, &self.session.digest);
        let (cell, is_volume) = (&digest.cell, !status.paint.grids.is_empty());
        let (has_run, may_change) =
            (digest.run != 0 && !is_volume, status.rights >= Rights::Change);
        let is_smithy = digest.is_scene && cell.billets.len() == 1 && cell.machines.is_empty();
        let all = [
            (Tab::Scene, "Scene", has_run),
            (Tab::Look, "Look", digest.run != 0),
            (Tab::Findings, "Findings", has_run),
            (
                Tab::Machines,
                "Machines",
                !cell.machines.is_empty()
                    || digest.tags.iter().any(|tag| !tag.name.starts_with("plc.") && tag.command),
            ),
            (Tab::Forge, "Forge", may_change && (is_smithy || digest.run == 0)),
            (Tab::Paint, "Paint", may_change && is_volume),
        ];
        all.into_iter().filter(|own| own.2).map(|(tab, title, _)| (tab, title)).collect()
    }

    pub(crate) fn side_panel(&mut self, ui: &mut Ui) {
        let tabs = self.tabs();
        if tabs.iter().all(|(tab, _)| *tab != self.panels.tab) {
            self.panels.tab = tabs.first().map_or(Tab::Scene, |(tab, _)| *tab);
        }
        if self.session.is_current() && !ui.input(|input| input.pointer.any_down()) {
            self.panels.turned.clear();
        }
        self.panels.gesture += u64::from(ui.input(|input| input.pointer.any_pressed()));
        self.go_to_finding();
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            for (tab, title) in tabs {
                let response = ui.selectable_value(&mut self.panels.tab, tab, title);
                self.panels.is_chosen |= response.clicked();
                self.seen.tabs.push((title.to_owned(), seen::place(response.rect)));
                let flags = self.session.digest.findings.iter().map(|flag| flag.finding.severity);
                if let Some(worst) =
                    flags.max().filter(|worst| tab == Tab::Findings && *worst > Severity::Note)
                {
                    theme::show_mark(ui, worst);
                }
            }
        });
        ui.separator();
        let area = ScrollArea::vertical().id_salt(self.panels.tab as u8).auto_shrink(false);
        area.show(ui, |ui| match self.panels.tab {
            Tab::Scene => self.scene_tab(ui),
            Tab::Look => self.look_tab(ui),
            Tab::Findings => self.findings_tab(ui),
            Tab::Machines => self.machines_tab(ui),
            Tab::Forge | Tab::Paint => drop(self.with_tool(|tool, bench| tool.panel(ui, bench))),
        });
    }

    /// The main controls, faintly, at the foot of the picture.
    pub(crate) fn hint(&self, painter: &egui::Painter) {
        let text = match painter.ctx().input(|input| input.has_touch_screen()) {
            true if self.panels.tab == Tab::Paint => {
                "One finger paints  ·  two pan  ·  pinch zooms"
            }
            false if self.panels.tab == Tab::Paint => {
                "Drag paints  ·  Alt and drag orbits  ·  right drag pans  ·  wheel zooms  ·  F1 lists all"
            }
            true => "One finger orbits  ·  two pan  ·  pinch zooms",
            false => {
                "Drag orbits  ·  right drag pans  ·  wheel zooms  ·  WASD flies  ·  F frames  ·  F1 lists all"
            }
        };
        let font = FontId::proportional(12.0);
        let fits = |text: &&str| {
            let line = painter.layout_no_wrap((*text).to_owned(), font.clone(), theme::TEXT);
            line.size().x < painter.clip_rect().width() - 24.0
        };
        let shorter = text.rmatch_indices("  ·").map(|(at, _)| &text[..at]);
        let Some(text) = std::iter::once(text).chain(shorter).find(fits) else { return };
        let at = painter.clip_rect().left_bottom() + vec2(12.0, -8.0);
        for (shift, ink) in [(1.0, theme::SHADE), (0.0, theme::TEXT.gamma_multiply(0.75))] {
            painter.text(at + vec2(shift, shift), Align2::LEFT_BOTTOM, text, font.clone(), ink);
        }
    }
}

/// The title of a part of a tab.
fn section(ui: &mut Ui, title: &str) {
    ui.add_space(6.0);
    ui.label(egui::RichText::new(title).color(theme::MUTED).small());
}
