//! Progress bars, warnings and Ctrl-C.

use std::io::IsTerminal;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use hotwork::{Monitor, Problem};
use indicatif::{ProgressBar, ProgressStyle};

use super::reply::tell;

/// A task that ends sooner than this shows no bar.
const PATIENCE: Duration = Duration::from_millis(300);
/// With no terminal to draw a bar on, progress is a line this often.
const LOG_INTERVAL: Duration = Duration::from_secs(10);
const BAR_STEPS: u64 = 1000;

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

pub struct Terminal {
    task: String,
    /// When the task began, or its progress was last logged.
    since: Instant,
    bar: Option<ProgressBar>,
}

impl Terminal {
    pub fn new() -> Self {
        Self { task: String::new(), since: Instant::now(), bar: None }
    }

    /// From now on, Ctrl-C asks the work to stop in good order, and a second one ends the program.
    pub fn catch_interrupts(&mut self) {
        let handler = || {
            if INTERRUPTED.swap(true, Ordering::Relaxed) {
                std::process::exit(2);
            }
        };
        if let Err(error) = ctrlc::set_handler(handler) {
            self.warning(&format!("Ctrl-C will end the program at once: {error}"));
        }
    }

    pub fn show(&mut self, warnings: &[Problem]) {
        warnings.iter().for_each(|warning| tell(format_args!("{warning}\n")));
    }

    fn clear(&mut self) {
        if let Some(bar) = self.bar.take() {
            bar.finish_and_clear();
        }
    }
}

impl Monitor for Terminal {
    fn progress(&mut self, task: &str, fraction: f64) {
        if task != self.task {
            self.clear();
            (self.task, self.since) = (task.to_owned(), Instant::now());
        }
        let position = (fraction * BAR_STEPS as f64) as u64;
        if let Some(bar) = &self.bar {
            bar.set_position(position);
        } else if self.since.elapsed() > PATIENCE && std::io::stderr().is_terminal() {
            let style = ProgressStyle::with_template(
                "{msg} {bar:40.yellow/black.bright} {percent:>3} %  {eta} left",
            );
            let style =
                style.unwrap_or_else(|_| ProgressStyle::default_bar()).progress_chars("━╸─");
            let bar = ProgressBar::new(BAR_STEPS)
                .with_style(style)
                .with_message(task.to_owned())
                .with_position(position);
            bar.reset_eta();
            self.bar = Some(bar);
        } else if self.since.elapsed() > LOG_INTERVAL {
            tell(format_args!("{task}: {:.0} %", 100.0 * fraction));
            self.since = Instant::now();
        }
    }

    fn warning(&mut self, message: &str) {
        self.clear();
        tell(format_args!("warning: {message}"));
    }

    fn is_cancelled(&self) -> bool {
        INTERRUPTED.load(Ordering::Relaxed)
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        self.clear();
    }
}
