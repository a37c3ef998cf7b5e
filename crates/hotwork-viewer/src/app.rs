//! The application: its state, and the layout of one frame.

use std::sync::Arc;

use egui::{CentralPanel, Context, Frame, Panel, Ui};
use hotwork_record::{Camera, Severity};

use crate::camera::Lens;
use crate::clock::Clock;
use crate::dialogs::{Chooser, Dialogs};
use crate::hand::Hand;
use crate::paint::Brush;
use crate::panels::{Panels, Tab};
use crate::screen::Screen;
use crate::session::{Answer, Session};
use crate::talk::{Digest, Line, Order, Status};
use crate::tool::{Bench, Tool};
use crate::viewport::Viewport;
use crate::{Seen, theme};

/// In a window that is narrower than this and upright, the panel lies under the picture.
const NARROW: f32 = 900.0;
/// After a longer pause between two frames, playing goes on as if it were this long.
const LONGEST_FRAME_S: f64 = 0.25;

/// The viewer.
pub struct App {
    pub(crate) session: Session,
    pub(crate) screen: Screen,
    pub(crate) clock: Clock,
    pub(crate) viewport: Viewport,
    pub(crate) panels: Panels,
    pub(crate) dialogs: Dialogs,
    pub(crate) seen: Seen,
    hand: Hand,
    brush: Brush,
    /// The camera, once it has been moved.
    pub(crate) camera: Option<Camera>,
    pub(crate) is_reference: bool,
    /// The window's clock in this frame.
    pub(crate) now_s: f64,
    /// The last piece of news that was shown, and since when.
    pub(crate) news: (u64, f64),
    /// How tall that and the progress were.
    pub(crate) progress_height: f32,
    /// The window that has been given the theme.
    context: Option<Context>,
    /// The file that the state is about, and whether its tab has been chosen for it.
    opened: (u64, bool),
    was_live: bool,
}

impl App {
    /// A viewer of whatever is at the far end of a line.
    pub fn new(line: Box<dyn Line>) -> Self {
        Self {
            session: Session::new(line),
            screen: Screen::default(),
            clock: Clock::default(),
            viewport: Viewport::default(),
            panels: Panels::default(),
            dialogs: Dialogs::default(),
            seen: Seen::default(),
            hand: Hand::default(),
            brush: Brush::default(),
            camera: None,
            is_reference: false,
            now_s: 0.0,
            news: (0, 0.0),
            progress_height: 0.0,
            context: None,
            opened: (0, false),
            was_live: false,
        }
    }

    /// Lets the system's own dialog choose files. Without one, their names are typed.
    pub fn with_chooser(mut self, chooser: Chooser) -> Self {
        self.dialogs.chooser = Some(chooser);
        self
    }

    /// What the last frame showed.
    pub fn seen(&self) -> &Seen {
        &self.seen
    }

    /// What the desk last said of itself.
    pub fn status(&self) -> &Status {
        &self.session.status
    }

    /// What it last said of the run.
    pub fn digest(&self) -> &Digest {
        &self.session.digest
    }

    /// From the world to the window, as the last frame had it.
    pub fn lens(&self) -> Lens {
        self.viewport.lens()
    }

    /// Whether the window may close now. If work is unsaved, it asks first and closes itself later.
    pub fn may_close(&mut self) -> bool {
        self.dialogs.may_close(&self.session.status)
    }

    /// Lays out one frame.
    pub fn ui(&mut self, ui: &mut Ui) {
        let context = ui.ctx().clone();
        if self.context.replace(context.clone()).as_ref() != Some(&context) {
            theme::apply(&context);
            self.screen.clear();
            context.request_discard("the theme is new");
        }
        let before_s = std::mem::replace(&mut self.now_s, context.input(|input| input.time));
        self.seen = Seen::default();
        self.receive(&context);
        self.keep_time(&context, (self.now_s - before_s).clamp(0.0, LONGEST_FRAME_S));
        self.read_keys(&context);

        let bar = Frame::side_top_panel(ui.style()).inner_margin(egui::Margin::symmetric(8, 6));
        Panel::top("menu").frame(bar).show(ui, |ui| self.menu(ui));
        let has_run = self.session.digest.run != 0;
        if has_run || self.panels.tab == Tab::Forge {
            let size = ui.available_size();
            let side = match size.x < NARROW && size.x < size.y {
                true => Panel::bottom("under").resizable(true).default_size(0.36 * size.y),
                false => Panel::left("beside").default_size(340.0).size_range(280.0..=640.0),
            };
            side.frame(bar).show(ui, |ui| self.side_panel(ui));
        }
        if has_run && (self.clock.end_s > 0.0 || self.session.status.busy.is_some()) {
            Panel::bottom("time").frame(bar).resizable(false).show(ui, |ui| self.time_bar(ui));
        }
        CentralPanel::no_frame().show(ui, |ui| {
            let rect = ui.max_rect();
            ui.painter().rect_filled(rect, 0.0, theme::BACK);
            if has_run {
                self.picture(ui)
            } else {
                self.welcome(ui)
            }
            self.notices(&context, rect);
        });
        self.show_dialogs(&context);

        let wait_s = self.session.send(self.now_s, self.clock.shown_s());
        context.request_repaint_after_secs(wait_s as f32);
        self.seen.time_s = self.clock.shown_s();
        self.seen.is_lost = self.session.lost.is_some();
        self.seen.is_settled =
            self.session.is_settled() && !self.clock.is_playing && !self.clock.follows;
        self.seen.finding = self.panels.finding;
    }

    fn receive(&mut self, context: &Context) {
        for answer in self.session.receive() {
            match answer {
                Answer::Drawn(drawn) => self.screen.take(context, drawn, self.now_s),
                Answer::Hit(hit) => self.take_hit(hit),
                Answer::History(history) => self.panels.take_history(history),
            }
        }
        let (status, digest) = (&self.session.status, &self.session.digest);
        if status.opened != self.opened.0 {
            let tab = if self.panels.tab == Tab::Forge { Tab::Forge } else { Tab::Scene };
            (self.opened, self.camera) = ((status.opened, false), None);
            (self.clock, self.panels) = (Clock::default(), Panels::on(tab));
            self.screen.clear();
        }
        if !self.opened.1 && digest.run != 0 && status.busy.is_none() {
            self.opened.1 = true;
            let is_wrong =
                digest.findings.iter().any(|flag| flag.finding.severity == Severity::Fault);
            if is_wrong && !self.panels.is_chosen {
                self.panels.tab = Tab::Findings;
            }
        }
    }

    fn keep_time(&mut self, context: &Context, passed_s: f64) {
        let status = &self.session.status;
        self.clock.advance(status, &self.session.digest, passed_s);
        if status.live && !std::mem::replace(&mut self.was_live, true) {
            self.clock.play_from(f64::MAX);
        }
        self.was_live = status.live;
        if self.session.is_current() && status.busy.is_none() {
            self.clock.settle();
        }
        if self.clock.is_playing && !self.clock.follows {
            context.request_repaint();
        }
    }

    pub(crate) fn order(&mut self, order: Order) {
        self.session.order(order);
    }

    /// Lends the viewer to the tool of the open tab, if that has one.
    pub(crate) fn with_tool<T>(
        &mut self,
        work: impl FnOnce(&mut dyn Tool, &mut Bench) -> T,
    ) -> Option<T> {
        let tool: &mut dyn Tool = match self.panels.tab {
            Tab::Forge => &mut self.hand,
            Tab::Paint => &mut self.brush,
            _ => return None,
        };
        let (mut orders, mut play_from_s) = (Vec::new(), None);
        let (digest, moment) = (Arc::clone(&self.session.digest), self.session.moment());
        let mut bench = Bench {
            status: &self.session.status,
            digest: &digest,
            moment: &moment,
            lens: self.viewport.lens(),
            orders: &mut orders,
            play_from_s: &mut play_from_s,
        };
        let result = work(tool, &mut bench);
        for order in orders {
            // The camera must not move under the hand as the work changes its shape.
            let is_new = matches!(order, Order::Hand(crate::hand::Order::Start(_)));
            self.camera = (!is_new).then(|| self.viewport.lens().camera());
            self.order(order);
        }
        play_from_s.into_iter().for_each(|time_s| self.clock.play_from(time_s));
        Some(result)
    }
}
