//! Times the viewer's pictures of a run that plays at its true speed, 60 to the second, at 1920 x 1080.
//!
//!     cargo bench --bench playing -- SCENE SECONDS [KEY=VALUE ...]
//!
//! A picture's time runs from the window's request to its pixels in memory. It holds the frame from the
//! recording, any wait for its gas, the drawing and the read-back. The steel and the machines are solved
//! beforehand, and the gas while it plays.

use std::collections::BTreeMap;
use std::error::Error;
use std::num::NonZeroU32;
use std::path::Path;
use std::time::{Duration, Instant};

use hotwork::desk::{Opening, Options, Workshop};
use hotwork_viewer::talk::{Desk, Drawn, Reply, Request, Shot};
use serde_json::json;

const FPS: f64 = 60.0;

fn run_to_its_end(workshop: &Workshop) -> Result<(), String> {
    loop {
        std::thread::sleep(Duration::from_millis(100));
        match workshop.answer(Request::Status(0))? {
            Reply::Status(status) if status.busy.is_none() && status.end_s > 0.0 => return Ok(()),
            _ => {}
        }
    }
}

/// Each picture's milliseconds in one second of the run, and what was drawn without its pixels.
fn play(workshop: &Workshop, second: u32) -> Result<Vec<(f64, Drawn)>, String> {
    let start = Instant::now();
    let draw = |number: u32| {
        let time_s = f64::from(second) + f64::from(number) / FPS;
        let shot = Shot { time_s, size: [1920, 1080], ..Shot::default() };
        let due = start + Duration::from_secs_f64(f64::from(number) / FPS);
        std::thread::sleep(due.saturating_duration_since(Instant::now()));
        let began = Instant::now();
        let Reply::Drawn(drawn) = workshop.answer(Request::Draw(shot))? else {
            return Err("the answer is no picture".to_owned());
        };
        Ok((1e3 * began.elapsed().as_secs_f64(), Drawn { rgba: Vec::new(), ..drawn }))
    };
    (0..FPS as u32).map(draw).collect()
}

fn summary(pictures: &[(f64, Drawn)]) -> serde_json::Value {
    let mut times_ms: Vec<f64> = pictures.iter().map(|(ms, _)| *ms).collect();
    times_ms.sort_by(f64::total_cmp);
    let (count, round) = (times_ms.len(), |ms: f64| (100.0 * ms).round() / 100.0);
    let mut pass_ms = BTreeMap::new();
    for (pass, ms) in pictures.iter().flat_map(|(_, drawn)| &drawn.pass_ms) {
        *pass_ms.entry(pass).or_insert(0.0) += f64::from(*ms) / count as f64;
    }
    pass_ms.values_mut().for_each(|ms| *ms = round(*ms));
    json!({
        "pictures": count,
        "mean_ms": round(times_ms.iter().sum::<f64>() / count as f64),
        "p99_ms": round(times_ms[count * 99 / 100]),
        "most_ms": round(times_ms[count - 1]),
        "late": times_ms.iter().filter(|ms| **ms > 1e3 / FPS).count(),
        "dropped": pictures.iter().filter(|(_, drawn)| !drawn.dropped.is_empty()).count(),
        "pass_ms": pass_ms,
    })
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> =
        std::env::args().skip(1).filter(|word| word != "--bench").collect();
    let [scene, seconds, overrides @ ..] = &arguments[..] else {
        println!("Give a scene and a length, such as examples/forge-cell/cell.toml 22.");
        return Ok(());
    };
    let workshop = Workshop::new(Options { stash: None });
    let opening = Opening { overrides: overrides.to_vec(), ..Opening::default() };

    // The first playing compiles each shader when it is first needed. The second keeps nothing else of it.
    for playing in ["first", "second"] {
        workshop.open(Path::new(scene), &opening)?;
        run_to_its_end(&workshop)?;
        let mut pictures = Vec::new();
        for second in 0..seconds.parse::<NonZeroU32>()?.get() {
            let own = play(&workshop, second)?;
            eprintln!("{playing} playing, second {second}: {}", summary(&own));
            pictures.extend(own);
        }
        let reply = json!({ "adapter": pictures[0].1.adapter, "playing": playing, "all": summary(&pictures) });
        println!("{reply}");
    }
    Ok(())
}
