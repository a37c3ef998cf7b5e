//! `hotwork view`: the viewer in a window of its own.

mod guard;

use std::cell::{Cell, RefCell};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use eframe::egui::{
    Context, Key, KeyboardShortcut, Modifiers, Ui, ViewportBuilder, ViewportCommand,
};
use hotwork::desk::{Opening, Options, Threads, Workshop};
use hotwork_viewer::{App, Wanted};
use serde_json::json;
use winit::event_loop::EventLoop;

use super::opening::OpeningArgs;
use super::reply::tell;
use super::{Failure, Reply};

/// The program gives up on a graphics device that is lost so often, each time within this long.
const MOST_LOSSES: u32 = 3;
const STEADY: Duration = Duration::from_secs(20);
/// Gives the window's device up, as a driver might, for when its picture is stuck or garbled.
const RESTART: KeyboardShortcut =
    KeyboardShortcut::new(Modifiers::COMMAND.plus(Modifiers::SHIFT), Key::G);

/// Open a scene, a recording, a volume or a mesh in a window
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hotwork view                            the examples, and forging by hand
  hotwork view cell.toml --live           jog its joints and force its tags
  hotwork view out/recording.hotwork
  hotwork view smoke.vdb                  look at it, and paint it")]
pub struct Args {
    /// Anything that `render` takes
    file: Option<PathBuf>,
    /// Run the scene against the wall clock, with its PLC link open
    #[arg(long, requires = "file")]
    live: bool,
    #[command(flatten)]
    opening: OpeningArgs,
}

/// One window, on one graphics device. The viewer outlives it.
struct Window<'a> {
    app: &'a RefCell<App>,
    is_lost: Arc<AtomicBool>,
    title: String,
}

impl eframe::App for Window<'_> {
    fn logic(&mut self, context: &Context, _: &mut eframe::Frame) {
        if self.is_lost.load(Ordering::Relaxed) {
            context.send_viewport_cmd(ViewportCommand::Close);
        } else if context.input(|input| input.viewport().close_requested())
            && !self.app.borrow_mut().may_close()
        {
            context.send_viewport_cmd(ViewportCommand::CancelClose);
            context.send_viewport_cmd(ViewportCommand::Minimized(false));
        }
    }

    fn ui(&mut self, ui: &mut Ui, frame: &mut eframe::Frame) {
        if ui.input_mut(|input| input.consume_shortcut(&RESTART)) {
            frame.wgpu_render_state().iter().for_each(|state| state.device.destroy());
            self.is_lost.store(true, Ordering::Relaxed);
        }
        let mut app = self.app.borrow_mut();
        app.ui(ui);
        let title = match app.status().file_name.as_str() {
            "" => "hotwork".to_owned(),
            name => format!("{}{name} - hotwork", if app.status().unsaved { "*" } else { "" }),
        };
        if std::mem::replace(&mut self.title, title.clone()) != title {
            ui.send_viewport_cmd(ViewportCommand::Title(title));
        }
    }
}

fn choose(wanted: Wanted, name: String) -> Receiver<PathBuf> {
    let (sender, receiver) = channel();
    std::thread::spawn(move || {
        let dialog =
            rfd::FileDialog::new().set_directory(std::env::current_dir().unwrap_or_default());
        let path = if wanted == Wanted::Open {
            dialog.pick_file()
        } else {
            dialog.set_file_name(name).save_file()
        };
        path.map(|path| sender.send(path))
    });
    receiver
}

fn no_window(cause: impl std::fmt::Display) -> Failure {
    Failure::new(format_args!(
        "no window could be opened, since {cause}; use `hotwork serve` or `hotwork render`"
    ))
}

pub fn run(args: Args) -> Result<Reply, Failure> {
    if let Some(file) = args.file.as_ref().filter(|file| !hotwork_vdb::Sequence::is_pattern(file)) {
        hotwork_core::FileError::check(file)?;
    }
    let opening = args.file.as_ref().map(|file| args.opening.of(file)).transpose()?;
    let mut unopened = args.file.zip(opening.map(|own| Opening { live: args.live, ..own }));
    let mut events =
        EventLoop::with_user_event().build().map_err(|_| no_window("there is no X11 display"))?;
    guard::quieten_lost_devices();
    // The drawing device is opened first, since some drivers hang if two are opened at once.
    hotwork_gpu::Gpu::open().map_err(Failure::new)?;
    let (workshop, context) =
        (Workshop::new(Options::default()), Arc::new(Mutex::new(Context::default())));
    let woken = Arc::clone(&context);
    let wake = move || woken.lock().unwrap_or_else(PoisonError::into_inner).request_repaint();
    let app = RefCell::new(
        App::new(Box::new(Threads::new(workshop.clone(), wake))).with_chooser(Box::new(choose)),
    );
    let mut losses = 0;
    loop {
        let (is_lost, began) = (Arc::new(AtomicBool::new(false)), Instant::now());
        let has_opened = Cell::new(false);
        let create = |setup: &eframe::CreationContext| {
            has_opened.set(true);
            *context.lock().unwrap_or_else(PoisonError::into_inner) = setup.egui_ctx.clone();
            if let Some(state) = &setup.wgpu_render_state {
                let [lost, failed] = [0; 2].map(|_| Arc::clone(&is_lost));
                state
                    .device
                    .set_device_lost_callback(move |_, _| lost.store(true, Ordering::Relaxed));
                state
                    .device
                    .on_uncaptured_error(Arc::new(move |_| failed.store(true, Ordering::Relaxed)));
            }
            if let Some((file, opening)) = unopened.take() {
                let workshop = Arc::clone(&workshop);
                std::thread::spawn(move || {
                    workshop.open(&file, &opening).map_err(|why| tell(format_args!("error: {why}")))
                });
            }
            let window = Window { app: &app, is_lost: Arc::clone(&is_lost), title: String::new() };
            Ok(Box::new(window) as Box<dyn eframe::App>)
        };
        let viewport =
            ViewportBuilder::default().with_app_id("hotwork").with_inner_size([1360.0, 820.0]);
        let options = eframe::NativeOptions {
            viewport: viewport.with_min_inner_size([480.0, 360.0]),
            ..Default::default()
        };
        let window = eframe::create_native("hotwork", options, Box::new(create), &events);
        let has_broken = guard::run(&mut events, window).map_err(no_window)?;
        if !has_opened.get() && losses == 0 {
            return Err(no_window("no graphics adapter can draw on this display"));
        } else if has_opened.get() && !has_broken && !is_lost.load(Ordering::Relaxed) {
            return Ok(Reply::new(json!({}), ""));
        }
        losses = if began.elapsed() < STEADY { losses + 1 } else { 1 };
        if losses == MOST_LOSSES {
            return Err(Failure::new(
                "the window's graphics device fails again and again; update its driver. Unsaved work is offered back at the next start",
            ));
        }
        tell("The window's graphics device was lost, so the window opens again.");
    }
}
