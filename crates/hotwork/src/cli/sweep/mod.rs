//! `hotwork sweep` and `hotwork merge`.

pub mod case;
mod plan;
mod store;

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use hotwork::Monitor;
use hotwork_core::{Dimension, did_you_mean, parse_quantity, printable};
use hotwork_report::sweep::{Case, Requirement, Sweep};
use serde_json::json;

use self::case::Launcher;
use self::plan::{Axis, MAX_CASES, Plan};
use self::store::Store;
use super::check::SceneArgs;
use super::{Failure, Reply, Terminal};

/// Cases that are checked before any is run. If none of them loads, the sweep itself is wrong.
const TRIAL_CASES: usize = 8;

/// Run a scene over a grid or a random sample of any of its keys, and find where the process works
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hotwork sweep pin.toml -o delay --vary \"step.1.for=0 s..99 s:100\" --require \"billets.pin.hrc.min >= 55\"
  hotwork sweep pin.toml -o mix --vary billet.steel=1045,4140 --vary \"step.0.at=780 C..900 C\" --random 60
  parallel hotwork sweep pin.toml -o delay --vary '\"step.1.for=0 s..99 s:100\"' --shard {}/4 ::: 1 2 3 4

The same command goes on where it was stopped. With other --require and --show, it only makes the table and the page again.")]
pub struct Args {
    #[command(flatten)]
    scene: SceneArgs,
    /// The folder for the results [default: out/NAME-sweep, after the scene]
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    /// A key and its values: KEY=FROM..TO[:POINTS][:log], or KEY=A,B,C; may be repeated
    #[arg(long, value_name = "KEY=VALUES", required = true)]
    vary: Vec<Axis>,
    /// Draw this many cases at random, in place of the whole grid
    #[arg(long, value_name = "N")]
    random: Option<usize>,
    /// The seed of that draw
    #[arg(long, default_value_t = 0, requires = "random")]
    seed: u64,
    /// Run only every Nth case, from the Ith on
    #[arg(long, value_name = "I/N", value_parser = shard)]
    shard: Option<(usize, usize)>,
    /// How many cases run at once [default: one for each core]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    jobs: Option<u16>,
    /// Give a case up after this time on the wall clock, such as "10 min"
    #[arg(long, value_name = "TIME", value_parser = timeout)]
    timeout: Option<Duration>,
    #[command(flatten)]
    judging: Judging,
}

/// Put together the shards of a sweep that ran in folders of their own
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  hotwork merge shard-* -o all --require \"billets.pin.hrc.min >= 55\""
)]
pub struct MergeArgs {
    /// The shards' folders
    #[arg(required = true, value_name = "DIR")]
    folders: Vec<PathBuf>,
    /// The folder for the whole, which may be one of them
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    #[command(flatten)]
    judging: Judging,
}

#[derive(clap::Args)]
struct Judging {
    /// A bound on a number of report.json that a case must meet, besides having no fault; may be repeated
    #[arg(long, value_name = "PATH>=NUMBER")]
    require: Vec<Requirement>,
    /// A number of report.json for the table and the page; may be repeated [default: hardness, warp, load and time]
    #[arg(long, value_name = "PATH")]
    show: Vec<String>,
}

fn shard(text: &str) -> Result<(usize, usize), String> {
    let numbers = text
        .split_once('/')
        .and_then(|(own, all)| own.trim().parse().ok().zip(all.trim().parse().ok()));
    numbers
        .filter(|(own, all)| (1..=*all).contains(own))
        .ok_or_else(|| "write it like 2/4; shards count from 1".to_owned())
}

fn timeout(text: &str) -> Result<Duration, String> {
    let seconds = parse_quantity(text, Dimension::Time).map_err(|error| error.to_string())?;
    Duration::try_from_secs_f64(seconds)
        .ok()
        .filter(|time| !time.is_zero())
        .ok_or_else(|| "it must be above zero".to_owned())
}

pub fn run(args: Args, terminal: &mut Terminal) -> Result<Reply, Failure> {
    let path = &args.scene.scene;
    let plan = Plan {
        format: store::FORMAT,
        hotwork_version: env!("CARGO_PKG_VERSION").to_owned(),
        scene: path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
        scene_text: hotwork_core::read_text(path, 4 << 20)?,
        set: args.scene.set.clone(),
        vary: args.vary,
        random: args.random.map(|count| (count, args.seed)),
    };
    let is_twice =
        |(at, axis): &(usize, &Axis)| plan.vary[..*at].iter().any(|other| other.key == axis.key);
    if let Some((_, axis)) = plan.vary.iter().enumerate().find(is_twice) {
        return Err(Failure::new(format_args!(
            "`{}` is varied twice; give all its values in one `--vary`",
            printable(&axis.key)
        )));
    } else if plan.count().is_none() {
        return Err(Failure::new(format_args!(
            "a sweep has from 1 to {MAX_CASES} cases; use fewer points, or `--random N`"
        )));
    }
    let cases = plan.cases();
    let mut trials = cases.iter().step_by(cases.len().div_ceil(TRIAL_CASES)).chain(cases.last());
    let mut errors = None;
    if !trials.any(|values| {
        hotwork_scene::load(path, &plan.overrides(values))
            .map_err(|found| errors = Some(found))
            .is_ok()
    }) {
        return Err(Failure::of_diagnostics(errors.unwrap_or_default()));
    }
    let folder = args.output.unwrap_or_else(|| {
        let mut name = args.scene.folder(None).into_os_string();
        name.push("-sweep");
        name.into()
    });
    let store = Store::make(&folder, &plan)?;
    let (own, shards) = args.shard.unwrap_or((1, 1));
    let mine =
        (own - 1..cases.len()).step_by(shards).map(|index| (index, plan.overrides(&cases[index])));
    let left: Vec<_> =
        mine.filter(|(index, set)| store.read(*index, set).is_none_or(|done| done.retry)).collect();

    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let jobs = args.jobs.map_or(cores, usize::from).min(left.len()).max(1);
    let (next, stopped) = (AtomicUsize::new(0), AtomicBool::new(false));
    let is_stopped = || stopped.load(Ordering::Relaxed);
    let threads = if args.jobs.is_some() { 1 } else { (cores / jobs).max(1) };
    let launcher =
        Launcher { scene: path, threads, longest: args.timeout, is_stopped: &is_stopped };
    terminal.catch_interrupts();
    std::thread::scope(|scope| {
        let (sender, finished) = mpsc::channel();
        for sender in vec![sender; jobs] {
            let (left, next, launcher) = (&left, &next, &launcher);
            scope.spawn(move || {
                while let Some((index, set)) =
                    left.get(next.fetch_add(1, Ordering::Relaxed)).filter(|_| !is_stopped())
                    && let Some(done) = launcher.run(set.clone())
                    && sender.send((*index, done)).is_ok()
                {}
            });
        }
        let mut count = 0;
        loop {
            match finished.recv_timeout(Duration::from_millis(50)) {
                Ok((index, done)) => {
                    store
                        .write(index, &done)
                        .inspect_err(|_| stopped.store(true, Ordering::Relaxed))?;
                    count += 1;
                }
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return Ok::<_, Failure>(()),
            }
            terminal.progress("Sweeping", count as f64 / left.len().max(1) as f64);
            stopped.fetch_or(terminal.is_cancelled(), Ordering::Relaxed);
        }
    })?;
    if terminal.is_cancelled() {
        return Err(Failure::new(format_args!(
            "the sweep was stopped; the same command goes on from what is in {}",
            folder.display()
        )));
    }
    conclude(&store, args.judging)
}

pub fn merge(args: MergeArgs) -> Result<Reply, Failure> {
    let shards =
        args.folders.iter().map(|folder| Store::open(folder)).collect::<Result<Vec<_>, _>>()?;
    let plan = &shards[0].plan;
    if let Some(other) = shards
        .iter()
        .find(|shard| Plan { scene: plan.scene.clone(), ..shard.plan.clone() } != *plan)
    {
        let [first, other] = [&shards[0], other].map(|shard| shard.folder.display());
        return Err(Failure::new(format_args!(
            "{other} is not a shard of the same sweep as {first}; leave it out"
        )));
    }
    let whole = Store::make(&args.output, plan)?;
    for (index, values) in plan.cases().iter().enumerate() {
        let found = shards
            .iter()
            .chain([&whole])
            .filter_map(|shard| shard.read(index, &plan.overrides(values)));
        found.min_by_key(|done| done.retry).map_or(Ok(()), |done| whole.write(index, &done))?;
    }
    let count = plan.count().unwrap_or(0);
    match done_cases(&whole).len() {
        done if done < count => Err(Failure::new(format_args!(
            "those folders have {done} of the {count} cases; add the other shards, or finish them"
        ))),
        _ => conclude(&whole, args.judging),
    }
}

fn done_cases(store: &Store) -> Vec<Case> {
    let case = |(index, values): (usize, Vec<_>)| {
        let done = store.read(index, &store.plan.overrides(&values))?;
        Some(Case {
            number: index + 1,
            values,
            results: done.results,
            faults: done.faults,
            error: done.error,
        })
    };
    store.plan.cases().into_iter().enumerate().filter_map(case).collect()
}

/// Writes the table and the page, once every case is there.
fn conclude(store: &Store, judging: Judging) -> Result<Reply, Failure> {
    let (plan, cases) = (&store.plan, done_cases(store));
    let (done, count) = (cases.len(), plan.count().unwrap_or(0));
    if done < count {
        let text = format!(
            "This shard is done, and {done} of {count} cases are in {}. The last shard there writes the table, or else `hotwork merge` does.",
            store.folder.display()
        );
        return Ok(Reply::new(json!({ "cases": count, "done": done }), text));
    }
    let mut sweep = Sweep {
        title: plan.scene.clone(),
        inputs: plan.vary.iter().map(Axis::input).collect(),
        is_grid: plan.random.is_none(),
        cases,
        outputs: judging.show,
        requirements: judging.require,
    };
    let paths = sweep.paths();
    let mut named =
        sweep.outputs.iter().chain(sweep.requirements.iter().map(|requirement| &requirement.path));
    if let Some(unknown) = named.find(|path| !paths.is_empty() && !paths.contains(path.as_str())) {
        let mend = did_you_mean(unknown, paths);
        return Err(Failure::new(format_args!(
            "no case has a number at `{}`; {mend}. The cases are kept, so the mended command is quick",
            printable(unknown)
        )));
    }
    if sweep.outputs.is_empty() {
        sweep.outputs = sweep.usual_outputs();
    }
    let table = store.replace(store::TABLE, &sweep.csv())?;
    let page = store.replace(store::PAGE, sweep.html().as_bytes())?;
    let mut json = sweep.json();
    (json["cases"], json["done"]) = (json!(count), json!(done));
    let verdict = sweep
        .sentences()
        .iter()
        .map(|sentence| sentence.replace(char::is_control, " ") + "\n")
        .collect::<String>();
    Ok(Reply::new(
        json,
        format!("{verdict}\nTable: {}\nPage:  {}", table.display(), page.display()),
    ))
}
