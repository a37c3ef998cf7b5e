//! What a conversion loses or should warn of, without repeating for every frame what holds for each.

use hotwork::Monitor;
use hotwork_core::printable;
use hotwork_vdb::LossKind;
use serde_json::{Value, json};

use crate::cli::Terminal;

#[derive(Default)]
pub struct Notes {
    /// The frame that is being converted.
    pub frame: Option<i64>,
    pub losses: Vec<Value>,
    pub warnings: Vec<Value>,
    /// For each grid and opening words: the line for the worst case, and its error.
    lines: Vec<(String, String, f64)>,
}

impl Notes {
    pub fn lose(
        &mut self,
        grid: Option<&str>,
        kind: LossKind,
        message: &str,
        largest_error: Option<f64>,
    ) {
        self.losses.push(json!({
            "frame": self.frame, "grid": grid, "kind": kind.name(), "message": message, "largest_error": largest_error,
        }));
        self.add_line(grid, message, largest_error.unwrap_or(0.0));
    }

    pub fn warn(&mut self, grid: Option<&str>, message: &str) {
        self.warnings.push(json!({ "frame": self.frame, "grid": grid, "message": message }));
        self.add_line(grid, message, 0.0);
    }

    fn add_line(&mut self, grid: Option<&str>, message: &str, error: f64) {
        let opening =
            message.split(|letter: char| letter.is_ascii_digit()).next().unwrap_or_default();
        let key = format!("{grid:?} {opening}");
        let frame = self.frame.map(|frame| format!("frame {frame}, ")).unwrap_or_default();
        let grid = grid.map(|name| format!("grid `{}`: ", printable(name))).unwrap_or_default();
        let line = (key, format!("{frame}{grid}{message}"), error);
        match self.lines.iter_mut().find(|known| known.0 == line.0 && !frame.is_empty()) {
            Some(known) if line.2 > known.2 => *known = line,
            Some(_) => {}
            None => self.lines.push(line),
        }
    }

    pub fn show(&self, terminal: &mut Terminal) {
        self.lines.iter().for_each(|(_, line, _)| terminal.warning(line));
    }
}
