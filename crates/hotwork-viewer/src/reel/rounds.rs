//! Pictures that improve while nothing changes: `realtime` by its own history, `reference` by the
//! mean of all its paths.

use glam::Vec3;
use hotwork_record::RenderMode;
use hotwork_render::{Picture, Settings};

use crate::talk::{Drawn, Shot};

/// So many viewers may each wait for a `reference` of their own.
const MOST_SUMS: usize = 4;
/// A picture draws on the one before it if their moments are this near.
const NEAR_S: f64 = 0.25;
/// About the paths of one round on a card.
const PATHS_A_ROUND: u32 = 1 << 22;

struct Sum {
    of: (Shot, u64),
    light: Vec<Vec3>,
    samples: u32,
}

/// What one renderer has drawn lately.
#[derive(Default)]
pub struct Rounds {
    last: Option<(Shot, u64)>,
    count: u32,
    sums: Vec<Sum>,
}

impl Rounds {
    /// How to draw a shot. `look` changes whenever the same shot would give another picture.
    pub fn settings(&mut self, shot: &Shot, look: u64, is_software: bool) -> Settings {
        let last = self.last.replace((shot.clone(), look));
        let follows = last.is_some_and(|(last, last_look)| {
            (last.size, last.reference, last_look) == (shot.size, false, look)
                && (&last.hidden, &last.standing_out) == (&shot.hidden, &shot.standing_out)
                && (last.time_s - shot.time_s).abs() <= NEAR_S
        });
        self.count = self.count.wrapping_add(1);
        let pixels = shot.size[0].saturating_mul(shot.size[1]).max(1);
        let is_hurried = is_software || !shot.reference || shot.round == 0;
        Settings {
            mode: if shot.reference { RenderMode::Reference } else { RenderMode::Realtime },
            size: shot.size,
            spp: if is_hurried { 1 } else { (PATHS_A_ROUND / pixels).clamp(1, 64) },
            seed: if shot.reference { self.count } else { 0 },
            follows: follows && !shot.reference,
            develop: !is_software && !shot.reference,
            ..Settings::default()
        }
    }

    /// The picture of the last [`Rounds::settings`], joined with its earlier rounds and developed.
    pub fn finish(&mut self, mut picture: Picture, settings: &Settings) -> Drawn {
        let mut samples = settings.spp;
        if let Some((shot, look)) = self.last.as_ref().filter(|(shot, _)| shot.reference) {
            let of = (Shot { round: 0, ..shot.clone() }, *look);
            let earlier =
                self.sums.iter().position(|sum| sum.of == of).map(|at| self.sums.remove(at));
            if let Some(sum) = earlier.filter(|_| shot.round > 0) {
                samples += sum.samples;
                let share = settings.spp as f32 / samples as f32;
                let pixels = picture.pixels.iter_mut().zip(sum.light);
                pixels.for_each(|(new, mean)| *new = mean.lerp(*new, share));
            }
            self.sums.truncate(MOST_SUMS - 1);
            self.sums.insert(0, Sum { of, light: picture.pixels.clone(), samples });
        }
        Drawn { size: picture.size, rgba: picture.into_rgba(), samples, ..Drawn::default() }
    }
}
