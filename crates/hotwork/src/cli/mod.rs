//! The command line. Each command is a file with its `Args` and a `run` that gives a [`Reply`].

mod cad;
mod check;
mod cloud;
mod doctor;
mod info;
mod machine;
mod opening;
mod render;
mod reply;
mod run;
mod send;
mod serve;
mod start;
mod steel;
mod sweep;
mod tags;
mod terminal;
mod view;
mod volume;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use reply::{Failure, Reply};
use terminal::Terminal;

/// A simulator for hot-metal shops: the steel, the machines that handle it, and the air around them.
#[derive(Parser)]
#[command(version, max_term_width = 100, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print one JSON object on standard output
    #[arg(long, global = true)]
    json: bool,
}

const EXAMPLES: &str = "\
Examples:
  hotwork new knife                       write a commented scene to start from
  hotwork check cell.toml                 list every mistake in a scene
  hotwork run cell.toml -o out            run it, then open out/report.html
  hotwork view cell.toml                  look at it in a window
  hotwork render smoke.vdb -o smoke.png   draw a volume, framed and lit by itself

Exit status: 0 done; 1 done, but the run has a fault; 2 could not run.";

#[derive(Subcommand)]
enum Command {
    New(start::NewArgs),
    Run(run::RunArgs),
    Sweep(sweep::Args),
    Merge(sweep::MergeArgs),
    #[command(hide = true)]
    SweepCase(sweep::case::Args),
    Check(check::Args),
    Render(render::Args),
    View(view::Args),
    Serve(serve::Args),
    Report(run::ReportArgs),
    Info(info::Args),
    Convert(Box<volume::ConvertArgs>),
    Cloud(cloud::Args),
    Steel(steel::Args),
    Machine(machine::Args),
    Tags(tags::Args),
    Send(send::Args),
    /// Print the JSON Schema of the scene file, which gives editors completion
    #[command(
        after_help = "Example:\n  hotwork schema > scene.schema.json\n\nThen start a scene with the line `#:schema scene.schema.json`."
    )]
    Schema,
    /// Say which graphics adapter and optional programs there are, and what to install
    #[command(after_help = "Example:\n  hotwork doctor")]
    Doctor,
    Completions(start::CompletionsArgs),
}

/// The values of `--units`.
#[derive(Clone, Copy, clap::ValueEnum)]
enum UnitsArg {
    /// °C and millimetres
    Metric,
    /// °F and inches
    Imperial,
}

pub fn main() -> ExitCode {
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(error) if error.use_stderr() && std::env::args_os().any(|word| word == "--json") => {
            let message = error.to_string();
            return reply::print(
                Err(Failure::new(message.trim_start_matches("error: ").trim_end())),
                true,
            );
        }
        Err(error) => error.exit(),
    };
    let mut terminal = Terminal::new();
    let result = match cli.command {
        Command::Run(args) => run::run(args, &mut terminal),
        Command::Check(args) => check::run(args, &mut terminal),
        Command::Render(args) => render::run(args, &mut terminal),
        Command::View(args) => view::run(args),
        Command::Serve(args) => serve::run(args, &mut terminal, cli.json),
        Command::Report(args) => run::report(args, &mut terminal),
        Command::Info(args) => info::run(args, &mut terminal),
        Command::Convert(args) => volume::convert(*args, &mut terminal),
        Command::Cloud(args) => cloud::run(args),
        Command::Steel(args) => steel::run(args, &mut terminal),
        Command::Machine(args) => machine::run(args),
        Command::Tags(args) => tags::run(args),
        Command::Send(args) => send::run(args),
        Command::New(args) => start::new(args),
        Command::Sweep(args) => sweep::run(args, &mut terminal),
        Command::Merge(args) => sweep::merge(args),
        Command::SweepCase(args) => sweep::case::run(args),
        Command::Doctor => Ok(doctor::run()),
        Command::Completions(args) => start::completions(args, Cli::command()),
        Command::Schema => schema(),
    };
    drop(terminal);
    reply::print(result, cli.json)
}

fn schema() -> Result<Reply, Failure> {
    let text = hotwork_scene::json_schema();
    Ok(Reply::new(serde_json::from_str(&text).map_err(Failure::new)?, text))
}
