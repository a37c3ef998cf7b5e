//! Drawing out and tapering: passes of overlapping bites along the bar, on its face and then its edge.

use std::f64::consts::FRAC_PI_2;

use glam::{DAffine3, DVec2};

use super::Smith;
use crate::error::{figure, mm};
use crate::stroke::Stroke;
use crate::{Aim, Face, ForgeError, Goal, Tool, WIDE_M, Work};

/// A place within this share of its size is left alone, unless the passes are as light as that.
const CLOSE_ENOUGH: f64 = 0.03;

/// The same, for a job that would otherwise strike no blow at all.
const CLOSEST: f64 = 0.005;

/// The share of a die's length that each bite is new steel.
const FEED: f64 = 0.75;

/// The most passes that each take [`FULL_REDUCTION`] or more. Lighter ones may be more, in proportion.
const MOST_PASSES: f64 = 60.0;
const FULL_REDUCTION: f64 = 0.2;

/// Passes at the final size. Each side's bites swell the other a little, so they could go on for ever.
const FINISHING_PASSES: usize = 3;

/// The most blows of one job.
const MOST_BLOWS: usize = 20_000;

/// Drawing out to a section, or tapering to one.
#[derive(Clone, Debug)]
pub struct Draw {
    /// Flat dies that are wider than any work are cut down to a bite that suits the bar.
    pub tool: Tool,
    /// Along Z.
    pub thickness_m: f64,
    /// Along Y. With none, a bar that is drawn out spreads freely, and a taper keeps its width.
    pub width_m: Option<f64>,
    /// The stretch of the bar that is drawn out.
    pub between_m: [f64; 2],
    /// The length of a taper that ends in that section at the +X end.
    pub taper_m: Option<f64>,
    /// The share of the thickness that one pass takes.
    pub reduction: f64,
    /// How much further along each bite falls. By default three quarters of the die.
    pub feed_m: Option<f64>,
}

impl Work {
    /// How far apart flat dies that slope by `slope` would touch the steel within `half_m` of a tool's X.
    pub(crate) fn section_m(
        &self,
        tool_from_work: DAffine3,
        half_m: f64,
        slope: f64,
    ) -> Option<f64> {
        let places = self.surface.vertices.iter().map(|v| tool_from_work.transform_point3(v.at));
        let heights = places
            .filter(|at| at.x.abs() <= half_m)
            .map(|at| DVec2::new(at.z, -at.z) - slope * at.x);
        heights.reduce(DVec2::max).map(DVec2::element_sum)
    }

    fn volume_beyond_m3(&self, x_m: f64) -> f64 {
        let share = |at: f64| ((at - x_m) / (2.0 * self.points.pitch_m) + 0.5).clamp(0.0, 1.0);
        self.points().map(|(at, volume_m3, _)| share(at.x) * volume_m3).sum()
    }
}

/// The section that a job aims at: thickness and width at the tip, and how fast they grow from there.
struct Target {
    tip_m: DVec2,
    slopes: DVec2,
    /// A place within this share of its size is left alone.
    tolerance: f64,
}

impl Target {
    /// How far from the tip the finished taper holds this volume. Steel keeps the volume beyond it
    /// however it is drawn out, so this says where it will end up.
    fn distance_m(&self, volume_m3: f64) -> f64 {
        let area_m2 = |d: f64| (self.tip_m + self.slopes * d).element_product();
        let held_m3 = |d: f64| d * (area_m2(0.0) + 4.0 * area_m2(0.5 * d) + area_m2(d)) / 6.0;
        let mut ends = [0.0, volume_m3 / area_m2(0.0)];
        for _ in 0..40 {
            let middle = 0.5 * (ends[0] + ends[1]);
            ends[usize::from(held_m3(middle) > volume_m3)] = middle;
        }
        ends[0]
    }
}

impl Smith<'_> {
    pub(super) fn draw(&mut self, draw: &Draw) -> Result<(), ForgeError> {
        self.lay_down();
        let bounds = self.work.bounds();
        let stock_m = DVec2::new(bounds.size().z, bounds.size().y);
        let within = ForgeError::unless_within;
        within("reduction", draw.reduction, [0.02, 0.5], figure)?;
        within(
            "thickness to draw to",
            draw.thickness_m,
            [0.02 * stock_m.x, stock_m.max_element()],
            mm,
        )?;
        let width_m = draw.width_m.or(draw.taper_m.map(|_| stock_m.y));
        within("width to draw to", width_m.unwrap_or(stock_m.y), [0.02 * stock_m.y, WIDE_M], mm)?;
        let tip_m = DVec2::new(draw.thickness_m, width_m.unwrap_or(stock_m.y));
        let slopes = draw
            .taper_m
            .map_or(DVec2::ZERO, |length_m| (stock_m - tip_m).max(DVec2::ZERO) / length_m);
        let mut target =
            Target { tip_m, slopes, tolerance: CLOSE_ENOUGH.min(0.5 * draw.reduction) };
        // What lies outside the stretch is not deformed, so its length marks where the stretch is.
        let mut spared_m = [
            (draw.between_m[0] - bounds.min.x).max(0.0),
            (bounds.max.x - draw.between_m[1]).max(0.0),
        ];
        if let Some(length_m) = draw.taper_m {
            let longest_m = target.distance_m(self.work.volume_m3).max(bounds.size().x);
            within("length of the taper", length_m, [0.5 * stock_m.x, longest_m], mm)?;
            spared_m = [(bounds.size().x - length_m).max(0.0), 0.0];
        }
        let (mut levels_m, mut finishing) = (stock_m, 0);
        for _ in 0..(MOST_PASSES * (FULL_REDUCTION / draw.reduction).max(1.0)) as usize {
            let before = self.done.blows;
            for side in [1, 0].into_iter().filter(|&side| side == 0 || width_m.is_some()) {
                if !self.pass(draw, &target, side, spared_m, &mut levels_m[side])? {
                    return Ok(());
                }
            }
            if self.done.blows == 0 && target.tolerance > CLOSEST && levels_m.x <= tip_m.x {
                target.tolerance = CLOSEST;
                continue;
            }
            finishing +=
                usize::from(levels_m.x <= tip_m.x && (levels_m.y <= tip_m.y || width_m.is_none()));
            if finishing == FINISHING_PASSES
                || (finishing > 0 && (self.done.blows == before || width_m.is_none()))
            {
                break;
            }
        }
        if self.done.blows == 0 {
            let message = format!(
                "the dies miss the work: there is no steel there that is over {} % thicker than {}",
                figure(100.0 * target.tolerance),
                mm(tip_m.x)
            );
            return Err(ForgeError::new(
                "miss",
                message,
                "draw it thinner, or choose a stretch within the bar",
            ));
        }
        Ok(())
    }

    /// One pass along the face (`side` 0) or the edge (1), down to a new `level_m`. False if the tool stalls.
    fn pass(
        &mut self,
        draw: &Draw,
        target: &Target,
        side: usize,
        spared_m: [f64; 2],
        level_m: &mut f64,
    ) -> Result<bool, ForgeError> {
        let stretch =
            |work: &Work| [work.bounds().min.x + spared_m[0], work.bounds().max.x - spared_m[1]];
        let frame = |work: &Work, x_m: f64, side: usize| {
            work.frame(Aim {
                at_m: DVec2::new(x_m, 0.0),
                turn_rad: side as f64 * FRAC_PI_2,
                guided: true,
            })
        };
        let [from_m, to_m] = stretch(self.work);
        // The third largest of nine, so that no crest and no shoulder sets the pace.
        let size_m = |side| {
            let at = |i: u32| {
                frame(self.work, from_m + (to_m - from_m) * (f64::from(i) + 1.0) / 10.0, side)
            };
            let half_m = self.work.points.pitch_m;
            let mut sizes_m: Vec<f64> =
                (0..9).filter_map(|i| self.work.section_m(at(i), half_m, 0.0)).collect();
            sizes_m.sort_by(|a, b| b.total_cmp(a));
            sizes_m.get(2).or(sizes_m.first()).copied()
        };
        let (Some(tallest_m), Some(broadest_m)) = (size_m(side), size_m(1 - side)) else {
            return Ok(true);
        };
        let from_level_m = if draw.taper_m.is_some() { tallest_m.min(*level_m) } else { tallest_m };
        *level_m = (from_level_m * (1.0 - draw.reduction)).max(target.tip_m[side]);

        let mut tool = draw.tool.clone();
        if matches!(tool.upper, Face::Block { length_m, .. } if length_m >= WIDE_M) {
            let length_m = (1.1 * tallest_m.max(0.6 * broadest_m)).min(to_m - from_m);
            tool.upper =
                Face::Block { length_m, width_m: WIDE_M, edge_m: 0.12 * length_m.min(tallest_m) };
            if matches!(tool.lower, Face::Block { length_m, .. } if length_m >= WIDE_M) {
                tool.lower = tool.upper.clone();
            }
        }
        let [low, high] = tool.upper.footprint_m(0.02 * tallest_m);
        let half_m = 0.5 * (high.x - low.x);
        let feed_m = draw.feed_m.unwrap_or(2.0 * FEED * half_m);
        ForgeError::unless_within("feed", feed_m, [0.1 * half_m, 2.0 * half_m], mm)?;
        let mut x_m = from_m + if spared_m[0] > 0.0 { half_m } else { feed_m - half_m };
        while self.done.blows < MOST_BLOWS {
            let to_m = stretch(self.work)[1];
            // The last bite ends at a shoulder, or reaches well over the end of the bar.
            let last = x_m + half_m >= to_m + if spared_m[1] > 0.0 { 0.0 } else { 0.15 * half_m };
            x_m = x_m.min(if spared_m[1] > 0.0 { to_m - half_m } else { f64::INFINITY });
            let distance_m = if draw.taper_m.is_some() {
                target.distance_m(self.work.volume_beyond_m3(x_m))
            } else {
                0.0
            };
            let gaps_m = [half_m, -half_m].map(|off_m| {
                (target.tip_m[side] + target.slopes[side] * (distance_m + off_m)).max(*level_m)
            });
            let (gap_m, slope) =
                (0.5 * (gaps_m[0] + gaps_m[1]), 0.25 * (gaps_m[1] - gaps_m[0]) / half_m);
            let tool_from_work = frame(self.work, x_m, side);
            let section_m = self.work.section_m(tool_from_work, 0.8 * half_m, slope);
            if section_m.is_some_and(|section_m| section_m > gap_m * (1.0 + target.tolerance)) {
                let stroke = Stroke::new(&tool, tool_from_work, Goal::Spent, self.job.fineness);
                match self.close_to(&Stroke { guided: true, slope, ..stroke }, gap_m) {
                    Ok(false) => return Ok(false),
                    Err(error) if error.kind != "miss" => return Err(error),
                    _ => {}
                }
            }
            if last {
                return Ok(true);
            }
            // A short last bite would draw the skin out over the end in two lips.
            let left_m = stretch(self.work)[1] - x_m - half_m;
            let short_last = spared_m[1] == 0.0 && left_m > feed_m && left_m < 1.7 * feed_m;
            x_m += if short_last { left_m - 0.75 * feed_m } else { feed_m };
        }
        Err(ForgeError::new(
            "range",
            format!("the bar is not drawn out after {MOST_BLOWS} blows"),
            "use a stronger tool or a longer feed",
        ))
    }
}
