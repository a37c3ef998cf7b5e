//! `hotwork machine`: questions about one machine, with no run.

mod calibrate;
mod state;

use std::path::PathBuf;

use hotwork_core::extension;
use hotwork_machine::{Machine, load_urdf};

use super::{Failure, Reply};

/// Answer questions about a machine, or calibrate it
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    question: Question,
}

#[derive(clap::Subcommand)]
enum Question {
    State(state::Args),
    Calibrate(calibrate::Args),
}

#[derive(clap::Args)]
struct Source {
    /// A URDF or xacro file, or a scene
    file: PathBuf,
    /// Which of a scene's machines, if it has several
    #[arg(long, value_name = "NAME")]
    machine: Option<String>,
    /// The folder that holds the packages that the file names, if they are not in or above its own
    #[arg(long, value_name = "DIR")]
    package_root: Option<PathBuf>,
}

impl Source {
    /// `as_drawn` leaves out the calibration that a scene gives it.
    fn load(&self, as_drawn: bool) -> Result<Machine, Failure> {
        let is_scene = extension(&self.file) == "toml";
        let loaded = match (is_scene, &self.machine, &self.package_root) {
            (true, name, None) => {
                hotwork_scene::load_machine(&self.file, name.as_deref(), as_drawn)
            }
            (false, None, root) => load_urdf(&self.file, root.as_deref()),
            (true, ..) => {
                return Err(Failure::new(
                    "--package-root is for a URDF file; a scene has the key `package_root`",
                ));
            }
            (false, ..) => return Err(Failure::new("--machine is for a scene; leave it out")),
        };
        loaded.map_err(Failure::of_diagnostics)
    }
}

pub fn run(args: Args) -> Result<Reply, Failure> {
    match args.question {
        Question::State(args) => state::run(args),
        Question::Calibrate(args) => calibrate::run(args),
    }
}
