//! How long work keeps in touch with its caller.

/// Hears of progress, and can stop the work. `()` is a monitor that does neither.
pub trait Monitor {
    /// A task, named in words that may change between releases, is this far along, from 0 to 1.
    fn progress(&mut self, task: &str, fraction: f64) {
        let _ = (task, fraction);
    }

    /// The work goes on, but the user should know this.
    fn warning(&mut self, message: &str) {
        let _ = message;
    }

    /// Asked after each report of progress. Once it is true, the work stops soon.
    fn is_cancelled(&self) -> bool {
        false
    }
}

impl Monitor for () {}
