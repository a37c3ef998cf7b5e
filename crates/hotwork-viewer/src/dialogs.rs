//! What the window stops to ask: a file's name, and what to do with unsaved work.

use std::path::PathBuf;
use std::sync::mpsc::{Receiver, TryRecvError};

use egui::{Align2, Context, Grid, Id, Key, Modal, TextEdit, Ui, ViewportCommand, Window, vec2};

use crate::App;
use crate::talk::{Order, Status};

/// A system dialog that gives nothing within this time never opened.
const UNOPENED_S: f64 = 1.0;
/// The longest side of a picture or a film that is saved.
const SAVED_SIDE: f32 = 1920.0;

const CONTROLS: [(&str, &str); 17] = [
    ("Left drag, one finger", "Orbit"),
    ("Right drag, two fingers", "Pan"),
    ("Wheel, pinch", "Zoom to the pointer"),
    ("Middle or Alt drag", "Orbit while a tool has the left button"),
    ("W A S D, Q E", "Fly; faster with Shift"),
    ("Click", "Choose a part, or plot a point of steel"),
    ("Double click", "Orbit about that point"),
    ("F", "Frame the chosen part, or everything"),
    ("R", "Back to the scene's own camera"),
    ("Space", "Play or pause"),
    (", and .", "Step back or on"),
    ("Home, End", "To the start or the end"),
    ("Wheel over the time scale", "Zoom the chart"),
    ("Ctrl Z, Ctrl Y", "Undo, redo"),
    ("Ctrl O, Ctrl S, Ctrl P", "Open, save, save a picture"),
    ("Ctrl Shift G", "On the desktop, restart the graphics"),
    ("F1", "This list"),
];

/// What a file's name is wanted for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wanted {
    /// To open it.
    Open,
    /// For the scene, or the painted volume.
    SaveAs,
    /// For a picture.
    Picture,
    /// For a film.
    Film,
    /// For the recording.
    Recording,
}

/// Starts the system's dialog with a name to suggest, and returns at once. It sends the choice, if any.
pub type Chooser = Box<dyn Fn(Wanted, String) -> Receiver<PathBuf>>;

struct Asking {
    wanted: Wanted,
    name: String,
    ending: &'static str,
    /// The system's dialog, and when it was started.
    system: Option<(Receiver<PathBuf>, f64)>,
    /// The name is that of a file, which a second press replaces.
    is_taken: bool,
}

/// What would lose unsaved work.
enum Leaving {
    For(Box<Order>),
    Window,
}

#[derive(Default)]
pub struct Dialogs {
    pub chooser: Option<Chooser>,
    pub shows_controls: bool,
    asking: Option<Asking>,
    leaving: Option<Leaving>,
    /// The work is being saved or thrown away first.
    is_answered: bool,
    /// Whether the recording of a live run is to be saved first, once that has been answered.
    keeps_run: Option<bool>,
    is_closing: bool,
}

impl Dialogs {
    pub fn is_open(&self) -> bool {
        self.asking.is_some() || self.leaving.is_some()
    }

    pub fn may_close(&mut self, status: &Status) -> bool {
        let may = self.is_closing || !(status.unsaved || status.unsaved_run);
        if !may {
            self.leave(Leaving::Window);
        }
        may
    }

    fn leave(&mut self, leaving: Leaving) {
        (self.leaving, self.is_answered, self.keeps_run) = (Some(leaving), false, None);
    }
}

/// Asks whether to save something. The answer is `Some(None)` for Cancel.
fn ask_to_save(
    context: &Context,
    texts: [&str; 2],
    [save, drop]: [&str; 2],
) -> Option<Option<bool>> {
    let modal = Modal::new(Id::unique("unsaved")).show(context, |ui| {
        ui.set_max_width(420.0);
        ui.heading(texts[0]);
        ui.label(texts[1]);
        ui.horizontal(|ui| [save, drop, "Cancel"].map(|label| ui.button(label).clicked())).inner
    });
    match modal.inner {
        [saves, drops, _] if saves || drops => Some(Some(saves)),
        [.., cancels] => (cancels || modal.should_close()).then_some(None),
    }
}

impl App {
    /// Gives an order that closes the open file, once its unsaved work is seen to.
    pub(crate) fn leave_for(&mut self, order: Order) {
        self.dialogs.leave(Leaving::For(Box::new(order)));
    }

    pub(crate) fn ask_for_file(&mut self, wanted: Wanted, context: &Context) {
        let status = &self.session.status;
        let stem = status.file_name.rsplit_once('.').map_or(&*status.file_name, |(stem, _)| stem);
        let ending = match wanted {
            Wanted::Open => "",
            Wanted::SaveAs if status.paint.grids.is_empty() => "toml",
            Wanted::SaveAs => "vdb",
            Wanted::Picture => "png",
            Wanted::Film => "mp4",
            Wanted::Recording => "hotwork",
        };
        let name = if wanted == Wanted::Open { String::new() } else { format!("{stem}.{ending}") };
        let system =
            self.dialogs.chooser.as_ref().map(|choose| (choose(wanted, name.clone()), self.now_s));
        self.dialogs.asking = Some(Asking { wanted, name, ending, system, is_taken: false });
        context.request_repaint();
    }

    fn use_file(&mut self, wanted: Wanted, path: PathBuf) {
        let shape = self.viewport.lens().rect.size().max(vec2(1.0, 1.0));
        let size = [shape.x, shape.y]
            .map(|side| ((0.5 * SAVED_SIDE * side / shape.max_elem()) as u32 * 2).max(16));
        match wanted {
            Wanted::Open => self.leave_for(Order::Open(path)),
            Wanted::SaveAs => self.order(Order::SaveAs(path)),
            _ => {
                let mut shot = self.shot(size);
                // In a film, the scene's own camera may move, and what is at fault changes.
                shot.camera.take_if(|_| wanted == Wanted::Film && self.camera.is_none());
                shot.standing_out.take_if(|_| wanted == Wanted::Film);
                if self.dialogs.leaving.is_some() && self.session.status.live {
                    self.order(Order::Stop);
                }
                self.order(Order::Export(path, shot));
            }
        }
    }

    fn file_dialog(&mut self, context: &Context) {
        let Some(mut asking) = self.dialogs.asking.take() else { return };
        if let Some((answer, since_s)) = &asking.system {
            match answer.try_recv() {
                Ok(path) => return self.use_file(asking.wanted, path),
                Err(TryRecvError::Disconnected) if self.now_s - since_s > UNOPENED_S => return,
                Err(TryRecvError::Disconnected) => asking.system = None,
                Err(TryRecvError::Empty) => context.request_repaint_after_secs(0.05),
            }
        }
        let is_opening = asking.wanted == Wanted::Open;
        let modal = Modal::new(Id::unique("file")).show(context, |ui| {
            ui.set_width(420.0);
            ui.heading(if is_opening { "Open a file" } else { "Save to a file" });
            let field = ui.add(TextEdit::singleline(&mut asking.name).desired_width(f32::INFINITY));
            let field = field.accessible_name("File name");
            let is_entered = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
            asking.is_taken &= !field.changed();
            if ui.memory(|memory| memory.focused().is_none()) {
                field.request_focus();
            }
            ui.weak(match asking.wanted {
                _ if asking.is_taken => "There is a file of that name already.",
                Wanted::Open => {
                    "A scene, a recording, a volume or a mesh. You can also drop one on the window."
                }
                Wanted::Picture => "End it in .png, or in .exr for linear light.",
                _ => "A name with no folder goes where hotwork was started.",
            });
            let label = if asking.is_taken {
                "Replace it"
            } else if is_opening {
                "Open it"
            } else {
                "Write it"
            };
            ui.horizontal(|ui| {
                (ui.button(label).clicked() || is_entered, ui.button("Cancel").clicked())
            })
            .inner
        });
        let ((is_confirmed, is_cancelled), path) =
            (modal.inner, typed(&asking.name, asking.ending));
        if is_cancelled || modal.should_close() {
            return;
        }
        if is_confirmed && !path.as_os_str().is_empty() {
            if is_opening || asking.is_taken || !path.exists() {
                return self.use_file(asking.wanted, path);
            }
            asking.is_taken = true;
        }
        self.dialogs.asking = Some(asking);
    }

    fn leaving_dialog(&mut self, context: &Context) {
        if self.dialogs.leaving.is_none()
            || self.dialogs.asking.is_some()
            || !self.session.is_current()
        {
            return;
        }
        let status = &self.session.status;
        // The run is asked about first, since changes that are thrown away cannot be had back.
        if status.unsaved_run && self.dialogs.keeps_run != Some(false) {
            self.ask_about_the_run(context);
        } else if status.unsaved {
            self.ask_about_the_changes(context);
        } else if let Some(Leaving::For(order)) = self.dialogs.leaving.take() {
            self.order(*order);
        } else {
            self.dialogs.is_closing = true;
            context.send_viewport_cmd(ViewportCommand::Close);
        }
    }

    fn ask_about_the_run(&mut self, context: &Context) {
        let status = &self.session.status;
        if self.dialogs.keeps_run.is_some() {
            // Unless it is still being written, that has failed or was cancelled, and nothing is left.
            self.dialogs.leaving.take_if(|_| !status.is_exporting);
            return;
        }
        let length = crate::words::span(status.end_s + status.behind_s);
        let text = format!(
            "Its recording of {length} is in no file.\nOnce saved, it can be viewed, reported and replayed."
        );
        match ask_to_save(context, ["Save the live run?", &text], ["Save it", "Throw it away"]) {
            Some(Some(keeps)) => {
                self.dialogs.keeps_run = Some(keeps);
                if keeps {
                    self.ask_for_file(Wanted::Recording, context);
                }
            }
            Some(None) => self.dialogs.leaving = None,
            None => {}
        }
    }

    fn ask_about_the_changes(&mut self, context: &Context) {
        // It was to be saved and is not, so the reason is shown and nothing is left.
        if self.dialogs.is_answered {
            self.dialogs.leaving = None;
            return;
        }
        let status = &self.session.status;
        let text = format!("{} has changes that are in no file.", status.file_name);
        match ask_to_save(context, ["Save your changes?", &text], ["Save them", "Throw them away"])
        {
            Some(Some(true)) if status.needs_name.is_some() => {
                self.ask_for_file(Wanted::SaveAs, context)
            }
            Some(Some(saves)) => self.order(if saves { Order::Save } else { Order::Discard }),
            Some(None) => self.dialogs.leaving = None,
            None => return,
        }
        self.dialogs.is_answered = true;
    }

    pub(crate) fn show_dialogs(&mut self, context: &Context) {
        self.file_dialog(context);
        self.leaving_dialog(context);
        let window = Window::new("Controls of the viewer").collapsible(false).resizable(false);
        let window = window.anchor(Align2::RIGHT_TOP, vec2(-12.0, 48.0));
        window.open(&mut self.dialogs.shows_controls).show(context, controls);
    }
}

/// A typed name, in which `~` is the home folder. Without an extension it gets this one.
fn typed(name: &str, ending: &str) -> PathBuf {
    let path = PathBuf::from(name.trim().trim_matches('"'));
    let home = path.strip_prefix("~").ok().zip(std::env::home_dir());
    let path = home.map_or(path.clone(), |(within, home)| home.join(within));
    if path.extension().is_none() && !path.is_dir() { path.with_extension(ending) } else { path }
}

fn controls(ui: &mut Ui) {
    Grid::new("controls").spacing(vec2(18.0, 0.0)).show(ui, |ui| {
        for (keys, meaning) in CONTROLS {
            ui.label(keys);
            ui.weak(meaning);
            ui.end_row();
        }
    });
}
