//! `hotwork render`.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use hotwork::{Denoiser, Mode, Scattering};
use hotwork_core::{Dimension, parse_quantity};
use hotwork_record::Film;
use hotwork_render::Renderer;
use serde_json::json;

use super::opening::OpeningArgs;
use super::{Failure, Reply, Terminal};

/// Draw a scene, a recording, a mesh or a volume
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hotwork render smoke.vdb -o smoke.png
  hotwork render cell.toml -o cell.png --time \"4 s\" --mode reference --spp 1024
  hotwork render out/recording.hotwork -o frame_####.exr --frames 0-47
  hotwork render smoke_####.vdb -o smoke.mp4
  hotwork render cloud.vdb -o cloud_####.exr --frames 0-47 --turntable --alpha --depth")]
pub struct Args {
    /// A scene, a recording, a volume or a numbered sequence of them, a mesh or a URDF
    file: PathBuf,
    /// A .png (tone-mapped), an .exr (linear RGB in cd/m²) or an .mp4 (needs ffmpeg)
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// How to draw
    #[arg(long, value_enum, default_value = "realtime")]
    mode: ModeArg,
    /// Width and height in pixels
    #[arg(long, value_name = "WxH", value_parser = size, default_value = "1280x720")]
    size: [u32; 2],
    /// Paths a pixel in reference [default: 64], or accumulated frames in realtime [default: 4 to 64]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=i64::from(Renderer::MAX_SPP)))]
    spp: Option<u32>,
    /// Chooses the random numbers
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u32,
    /// The moment to draw, such as "4 s", "2 min" or end; a bare number is seconds [default: the start]
    #[arg(long, value_name = "T", value_parser = time)]
    time: Option<f64>,
    /// Frames of the run's film, counted from 0, or of a volume sequence; numbered at the #### in OUT
    #[arg(long, value_name = "A-B", value_parser = frames, allow_hyphen_values = true)]
    frames: Option<RangeInclusive<i64>>,
    /// Draw one moment from all sides, in one turn over --frames [default: 96 frames]
    #[arg(long)]
    turntable: bool,
    /// Leave the background out and write an alpha
    #[arg(long)]
    alpha: bool,
    /// Write the distance ahead of the camera as the channel Z of an .exr
    #[arg(long)]
    depth: bool,
    /// The filter for noise [default: svgf in realtime, none in reference]
    #[arg(long, value_enum, value_name = "FILTER")]
    denoise: Option<DenoiserArg>,
    /// How often light may scatter in volumes and fog [default: multiple]
    #[arg(long, value_enum)]
    scattering: Option<ScatteringArg>,
    /// Multiplies the length of realtime's steps [default: 1]
    #[arg(long, value_name = "FACTOR")]
    step: Option<f32>,
    /// The most steps of one ray in realtime [default: 512]
    #[arg(long, value_name = "N")]
    step_limit: Option<u32>,
    /// Look-ups of density towards each light in realtime [default: 2 in very dense volumes, else 0]
    #[arg(long, value_name = "N")]
    shadow_samples: Option<u32>,
    /// Draw volumes coarser if they need more graphics memory than this [default: what the adapter has]
    #[arg(long, value_name = "MIB", value_parser = clap::value_parser!(u32).range(1..))]
    volume_memory: Option<u32>,
    #[command(flatten)]
    opening: OpeningArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum ModeArg {
    /// A march through the volumes, corrected by a few traced paths
    Realtime,
    /// An unbiased path tracer
    Reference,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum DenoiserArg {
    None,
    Bilateral,
    Svgf,
    Bmfr,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum ScatteringArg {
    Single,
    Double,
    Multiple,
}

pub fn size(text: &str) -> Result<[u32; 2], String> {
    let side =
        |side: &str| side.trim().parse().ok().filter(|side| (1..=Film::MAX_SIDE).contains(side));
    let sides = text
        .split_once(['x', 'X', '×'])
        .and_then(|(width, height)| Some([side(width)?, side(height)?]));
    sides.ok_or(format!("write it as 1280x720, with each side from 1 to {}", Film::MAX_SIDE))
}

fn time(text: &str) -> Result<f64, String> {
    match text.trim().parse() {
        Ok(seconds) => Ok(seconds),
        Err(_) if text == "end" => Ok(f64::INFINITY),
        Err(_) => parse_quantity(text, Dimension::Time).map_err(|error| error.to_string()),
    }
}

fn frames(text: &str) -> Result<RangeInclusive<i64>, &'static str> {
    // The first character may be a minus sign.
    let dash = text.match_indices('-').map(|(at, _)| at).find(|&at| at > 0);
    let (first, last) = dash.map_or((text, text), |at| (&text[..at], &text[at + 1..]));
    match (first.trim().parse(), last.trim().parse()) {
        (Ok(first), Ok(last)) if first <= last => Ok(first..=last),
        _ => Err("write the first and the last frame, as in 0-47"),
    }
}

pub fn run(args: Args, terminal: &mut Terminal) -> Result<Reply, Failure> {
    let mut options = args.opening.of(&args.file)?.render_options();
    let (mode, mode_name) = match args.mode {
        ModeArg::Realtime => (Mode::Realtime, "realtime"),
        ModeArg::Reference => (Mode::Reference, "reference"),
    };
    options.mode = mode;
    options.size = args.size;
    options.spp = args.spp;
    options.seed = args.seed;
    options.time_s = args.time;
    options.frames = args.frames;
    (options.turntable, options.alpha, options.depth) = (args.turntable, args.alpha, args.depth);
    let quality = &mut options.quality;
    quality.denoiser = args.denoise.map(|filter| match filter {
        DenoiserArg::None => Denoiser::None,
        DenoiserArg::Bilateral => Denoiser::Bilateral,
        DenoiserArg::Svgf => Denoiser::Svgf,
        DenoiserArg::Bmfr => Denoiser::Bmfr,
    });
    quality.scattering = args.scattering.map(|scattering| match scattering {
        ScatteringArg::Single => Scattering::Single,
        ScatteringArg::Double => Scattering::Double,
        ScatteringArg::Multiple => Scattering::Multiple,
    });
    (quality.step, quality.step_limit) = (args.step, args.step_limit);
    quality.shadow_samples = args.shadow_samples;
    quality.volume_bytes = args.volume_memory.map(|mib| u64::from(mib) << 20);
    terminal.catch_interrupts();
    let rendered = hotwork::render(&args.file, &args.output, &options, terminal)?;

    let files: Vec<_> = rendered.files.iter().map(|file| file.display().to_string()).collect();
    let written = match &files[..] {
        [first, .., last] => format!("{first} to {last}"),
        one => one.concat(),
    };
    let text =
        format!("Drew {written} in {:.2} s on {}.", rendered.render_seconds, rendered.adapter);
    let passes: serde_json::Map<_, _> =
        rendered.pass_seconds.into_iter().map(|(pass, seconds)| (pass, seconds.into())).collect();
    let json = json!({
        "adapter": rendered.adapter,
        "render_seconds": rendered.render_seconds,
        "mode": mode_name,
        "size_px": args.size,
        "spp": rendered.spp,
        "files": files,
        "pass_seconds": passes,
        "white_cd_m2": rendered.white_cd_m2,
        "volume_bytes": rendered.volume_bytes,
    });
    Ok(Reply::new(json, text))
}
