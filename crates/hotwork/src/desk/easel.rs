//! Draws what is shown, and takes another device if the driver gives its own up.

use std::sync::Arc;
use std::time::Duration;

use hotwork_gpu::Gpu;
use hotwork_record::{Camera, Frame};
use hotwork_render::Renderer;
use hotwork_viewer::reel::Rounds;
use hotwork_viewer::talk::{Drawn, Shot};

use super::board::{Reader, Shown};
use super::job::guarded;
use super::words;
use crate::Monitor;
use crate::gas::{Gases, outlined};

/// Gas is solved for so long before a picture shows how far it has got.
const GAS_PATIENCE: Duration = Duration::from_millis(250);

/// Reading the timers waits for the GPU again, so of pictures that follow each other one in so many is timed.
const TIMED_ONE_IN: u32 = 8;

/// Makes the frames of shots.
#[derive(Default)]
pub(super) struct Stage {
    pub reader: Reader,
    /// With the run that they are of.
    gases: (u64, Gases),
    patience: Option<Duration>,
}

impl Stage {
    pub fn frame(
        &mut self,
        shown: &Shown,
        shot: &Shot,
        gpu: &Gpu,
        monitor: &mut dyn Monitor,
    ) -> Result<Frame, String> {
        shot.camera.as_ref().map_or(Ok(()), check)?;
        let reel = self.reader.reel(shown)?;
        let mut frame = outlined(reel.frame(shot).map_err(words)?, &shown.cell);
        if self.gases.0 != shown.run {
            let tape = Arc::clone(&shown.tape);
            let watched = |patience| Gases::watched(patience, Box::new(move || tape.recording()));
            self.gases = (shown.run, self.patience.map(watched).unwrap_or_default());
        }
        self.gases
            .1
            .fill(&mut frame, (&reel.recording, &shown.path), gpu, monitor)
            .map_err(words)?;
        if let Some(canvas) = &shown.canvas {
            canvas.fill(&mut frame);
            frame
                .volumes
                .iter_mut()
                .zip(&shown.cell.volumes)
                .for_each(|(own, part)| own.medium = part.medium);
        }
        Ok(frame)
    }
}

/// A camera may have come over the network.
pub(super) fn check(camera: &Camera) -> Result<(), String> {
    let places = camera.position_m.into_iter().chain(camera.target_m).chain([camera.up]);
    let is_sound =
        places.into_iter().all(|place| place.is_finite() && place.abs().max_element() < 1e9)
            && (1e-4..3.1).contains(&camera.fov_y_rad)
            && camera.exposure_stops.abs() <= 30.0
            && (0.0..=10.0).contains(&camera.shutter_s);
    if is_sound {
        Ok(())
    } else {
        Err("the camera is out of range; press R for the scene's own".into())
    }
}

/// What belongs to one graphics device.
struct Painter {
    gpu: Gpu,
    renderer: Renderer,
    stage: Stage,
    rounds: Rounds,
    /// How many pictures ago the passes were timed, and what they took.
    timing: (u32, Vec<(&'static str, f64)>),
    /// What the renderer has warned of, and the file that that was about.
    dropped: (std::path::PathBuf, Vec<String>),
}

#[derive(Default)]
pub(super) struct Easel(Option<Painter>);

impl Easel {
    /// Also says whether its gas has yet to catch up, so that the same shot should be drawn again.
    pub fn draw(&mut self, shown: &Shown, shot: &Shot) -> Result<(Drawn, bool), String> {
        let mut attempt = || {
            self.0.take_if(|own| own.gpu.is_lost());
            let own = match &mut self.0 {
                Some(own) => own,
                none => none.insert(Painter::new(Gpu::open().map_err(words)?)),
            };
            let drawn = guarded(|| own.draw(shown, shot));
            Ok::<_, String>((own.gpu.is_lost(), drawn))
        };
        match attempt()? {
            (true, _) => attempt()?.1,
            (false, drawn) => drawn,
        }
    }
}

impl Painter {
    fn new(gpu: Gpu) -> Self {
        let stage = Stage { patience: Some(GAS_PATIENCE), ..Stage::default() };
        Self {
            renderer: Renderer::timed(&gpu),
            gpu,
            stage,
            rounds: Rounds::default(),
            timing: Default::default(),
            dropped: Default::default(),
        }
    }

    fn draw(&mut self, shown: &Shown, shot: &Shot) -> Result<(Drawn, bool), String> {
        let frame = self.stage.frame(shown, shot, &self.gpu, &mut ())?;
        let settings = self.rounds.settings(shot, shown.look, self.gpu.is_software());
        self.timing.0 = if settings.follows { (self.timing.0 + 1) % TIMED_ONE_IN } else { 0 };
        self.renderer.set_timed(self.timing.0 == 0);
        let picture = self.renderer.render(&frame, &settings, &mut |_| true).map_err(words)?;
        if self.timing.0 == 0 {
            self.timing.1 = self.renderer.take_pass_seconds().map_err(words)?;
        }
        if self.dropped.0 != shown.path {
            self.dropped = (shown.path.clone(), Vec::new());
        }
        self.dropped.1.extend(self.renderer.take_warnings());
        let behind_s = self.stage.gases.1.behind_s();
        let late = (behind_s > 0.0)
            .then(|| format!("The gas is still being solved, and is {behind_s:.1} s behind"));
        let drawn = Drawn {
            adapter: self.gpu.adapter_name().to_owned(),
            pass_ms: (self.timing.1.iter())
                .map(|&(pass, seconds)| (pass.to_owned(), 1e3 * seconds as f32))
                .collect(),
            dropped: self.dropped.1.iter().cloned().chain(late).collect(),
            ..self.rounds.finish(picture, &settings)
        };
        Ok((drawn, behind_s > 0.0))
    }
}
