//! Reads and writes 50 million active voxels, in turn with OpenVDB, and measures peak memory.
//!
//! `HOTWORK_OPENVDB=PREFIX cargo bench -p hotwork-vdb --bench openvdb`
//!
//! Each measurement is a fresh process that reads a file which OpenVDB wrote, from the page cache, and writes it again.
//! The two take turns, and the medians are given. CPU time and peak memory come from `/proc`, so only on Linux.

#[path = "../peers/compile.rs"]
mod compile;

use std::path::Path;
use std::process::{Command, ExitCode};
use std::time::Instant;

use compile::{openvdb, output, prefixes};
use hotwork_vdb::{Compression, Grid, Leaf, Volume, VolumeFile, WriteOptions};

const REPEATS: usize = 7;

/// A ball of billowing fog. Its class is left unknown, because OpenVDB will not zip a fog volume.
fn ball() -> Grid<f32> {
    const RADIUS: f32 = 228.7;
    let mut grid = Grid::new(0.0).with_name("density");
    let cells = || (-232..232).step_by(8);
    for origin in cells().flat_map(|x| cells().flat_map(move |y| cells().map(move |z| [x, y, z]))) {
        let empty = Leaf::filled(origin, 0.0, false);
        let mut leaf = empty.clone();
        let (values, mask) = leaf.parts_mut();
        for (n, value) in values.iter_mut().enumerate() {
            let [x, y, z] = empty.index_at(n).map(|c| c as f32);
            let depth = 1.0 - (x * x + y * y + z * z).sqrt() / RADIUS;
            if depth > 0.0 {
                *value = depth * (1.1 + (0.11 * x + (0.07 * y).sin()).sin() * (0.13 * z).cos());
                mask[n / 64] |= 1 << (n % 64);
            }
        }
        if leaf.active_count() > 0 {
            grid.insert_leaf(leaf);
        }
    }
    grid
}

/// CPU seconds of all this process's threads.
fn cpu_s() -> f64 {
    let threads = std::fs::read_dir("/proc/self/task").into_iter().flatten().flatten();
    let first_number = |text: String| text.split(' ').next()?.parse::<f64>().ok();
    threads
        .filter_map(|thread| {
            first_number(std::fs::read_to_string(thread.path().join("schedstat")).ok()?)
        })
        .sum::<f64>()
        * 1e-9
}

fn peak_bytes() -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    Some(1024.0 * status.split("VmHWM:").nth(1)?.split_whitespace().next()?.parse::<f64>().ok()?)
}

fn timed<R>(work: impl FnOnce() -> R) -> R {
    let (cpu, wall) = (cpu_s(), Instant::now());
    let result = work();
    println!("{} {}", wall.elapsed().as_secs_f64(), cpu_s() - cpu);
    result
}

/// Our side of one measurement. It prints what the peer prints, and then the peak memory over the grid's size.
fn measure(input: &str, out: &str, codec: &str) {
    let volume = timed(|| VolumeFile::open(input).unwrap().read_all().unwrap());
    let mut options = WriteOptions::default();
    options.compression = Some(if codec == "zip" { Compression::Zip } else { Compression::Blosc });
    timed(|| volume.save_with(out, &options).unwrap());
    println!("{}", peak_bytes().unwrap_or(f64::NAN) / volume.grids[0].memory_bytes() as f64);
}

/// Runs one measurement, and gives its numbers and the megabytes that it wrote.
fn run(program: &Path, input: &Path, out: &Path, codec: &str, threads: usize) -> Vec<f64> {
    let mut command = Command::new(program);
    command
        .arg("time")
        .args([input, out])
        .args([codec, &threads.to_string()])
        .env("RAYON_NUM_THREADS", threads.to_string());
    let mut numbers: Vec<f64> =
        output(&mut command).split_whitespace().map(|word| word.parse().unwrap()).collect();
    numbers.resize(5, f64::NAN);
    numbers.push(out.metadata().unwrap().len() as f64 / 1e6);
    numbers
}

fn row(name: &str, runs: &[Vec<f64>]) -> [f64; 6] {
    let medians = std::array::from_fn(|column| {
        let mut numbers: Vec<_> = runs.iter().map(|run| run[column]).collect();
        numbers.sort_by(f64::total_cmp);
        numbers[numbers.len() / 2]
    });
    let [read, read_cpu, write, write_cpu, peak, size] = medians;
    let peak = if peak.is_nan() { String::new() } else { format!("{peak:.2}") };
    println!(
        "| {name} | {read:.3} ({read_cpu:.3}) | {write:.3} ({write_cpu:.3}) | {size:.0} | {peak} |"
    );
    medians
}

fn main() -> ExitCode {
    if let [_, command, input, out, codec, _] = &std::env::args().collect::<Vec<_>>()[..]
        && command == "time"
    {
        measure(input, out, codec);
        return ExitCode::SUCCESS;
    }
    let (peer, version) = openvdb(prefixes("HOTWORK_OPENVDB").last().unwrap());
    let (ours, folder) = (std::env::current_exe().unwrap(), tempfile::tempdir().unwrap());
    let [seed, input, out, nano] =
        ["seed.vdb", "in.vdb", "out.vdb", "in.nvdb"].map(|name| folder.path().join(name));
    let grid = ball();
    println!(
        "{} active voxels, {:.0} MB in memory\n",
        grid.active_voxel_count(),
        grid.memory_bytes() as f64 / 1e6
    );
    Volume::new([grid]).save(&seed).unwrap();
    println!(
        "| Codec, threads, library | Read, s (CPU s) | Write, s (CPU s) | File, MB | Peak memory / grid |\n| --- | --- | --- | --- | --- |"
    );
    let (cores, mut met) = (std::thread::available_parallelism().unwrap().get(), true);
    for (codec, threads, repeats) in
        [("blosc", cores, REPEATS), ("blosc", 1, REPEATS), ("zip", cores, 3)]
    {
        run(&peer, &seed, &input, codec, cores);
        let turn = |program: &Path| {
            let numbers = run(program, &input, &out, codec, threads);
            std::fs::remove_file(&out).unwrap();
            numbers
        };
        let (theirs, own): (Vec<_>, Vec<_>) =
            (0..repeats).map(|_| (turn(&peer), turn(&ours))).unzip();
        let theirs = row(&format!("{codec}, {threads}, OpenVDB {version}"), &theirs);
        let own = row(&format!("{codec}, {threads}, hotwork-vdb"), &own);
        met &= own[0] <= theirs[0] && own[2] <= theirs[2] && (own[4] < 1.5 || own[4].is_nan());
    }
    run(&ours, &seed, &nano, "blosc", cores);
    row(
        &format!("NanoVDB with blosc, {cores}, hotwork-vdb"),
        &[run(&ours, &nano, &out.with_extension("nvdb"), "blosc", cores)],
    );
    println!(
        "\n{}",
        if met {
            "At least as fast, and within 1.5 times the grid's size."
        } else {
            "A target is missed."
        }
    );
    if met { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
