//! Soft brushes.
//!
//! A stroke is a line through points in the world. Each voxel is changed once, by its distance from the nearest part of
//! the line, so a stroke does not depend on how closely its points are spaced.

use std::collections::BTreeMap;

use crate::grid::each_grid;
use crate::transform::{distance_to_segment, length, minus};
use crate::{AnyGrid, Error, Grid, IndexBox, Leaf, Result, Value, limits};

/// What a [`Brush`] does where it has its full weight. Values are given by [component](Value::to_components).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum BrushMode {
    /// Gives voxels this value, and makes them active.
    Set([f64; 3]),
    /// Adds this amount to voxels, and makes them active.
    Add([f64; 3]),
    /// Returns voxels to the background. They become inactive where the weight is full.
    Erase,
    /// Gives each voxel the mean of itself and its six neighbours.
    Smooth,
}

/// A round brush with a soft edge.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Brush {
    /// What it does.
    pub mode: BrushMode,
    /// The distance in world units at which its weight has fallen to nothing.
    pub radius: f64,
    /// The share of the radius, from 0 to 1, that has the full weight. Beyond it the weight falls as a smoothstep.
    pub hardness: f64,
    /// The full weight, from 0 to 1.
    pub strength: f64,
}

impl Brush {
    /// A brush of hardness 0.5 and strength 1.
    pub fn new(mode: BrushMode, radius: f64) -> Self {
        Self { mode, radius, hardness: 0.5, strength: 1.0 }
    }

    /// The weight at a distance from the stroke.
    pub fn weight(&self, distance: f64) -> f64 {
        let depth = 1.0 - distance / self.radius;
        let t = if depth <= 0.0 { 0.0 } else { (depth / (1.0 - self.hardness)).min(1.0) };
        self.strength * t * t * (3.0 - 2.0 * t)
    }

    fn check(&self, points: &[[f64; 3]]) -> Result<()> {
        let value = if let BrushMode::Set(value) | BrushMode::Add(value) = self.mode {
            value
        } else {
            [0.0; 3]
        };
        if !(self.radius > 0.0
            && points
                .as_flattened()
                .iter()
                .chain(&value)
                .chain([&self.radius])
                .all(|x| x.is_finite()))
        {
            return Err(Error::invalid(
                "a stroke needs a radius above zero, and a value and points that are finite",
            ));
        }
        if ![self.hardness, self.strength].iter().all(|share| (0.0..=1.0).contains(share)) {
            return Err(Error::invalid("a brush's hardness and strength must be from 0 to 1"));
        }
        Ok(())
    }
}

/// Calls `found` with the origin of each leaf in `bounds` that `reaches`, halving the box so that most are never tried.
pub(super) fn leaves_near(
    bounds: IndexBox,
    reaches: &dyn Fn(&IndexBox) -> bool,
    found: &mut dyn FnMut([i32; 3]) -> Result<()>,
) -> Result<()> {
    if !reaches(&bounds) {
        return Ok(());
    }
    let cells = [0, 1, 2].map(|i| [bounds.min[i] >> 3, bounds.max[i] >> 3]);
    let axis = (0..3).max_by_key(|&i| cells[i][1] - cells[i][0]).unwrap_or(0);
    let [first, last] = cells[axis];
    if first == last {
        return found(bounds.min.map(|c| c & !7));
    }
    let (mut low, mut high) = (bounds, bounds);
    high.min[axis] = (first + (last - first) / 2 + 1) << 3;
    low.max[axis] = high.min[axis] - 1;
    leaves_near(low, reaches, found)?;
    leaves_near(high, reaches, found)
}

type Segment = [[f64; 3]; 2];

impl<T: Value> Grid<T> {
    /// The segments of a stroke that may reach each leaf.
    fn segments_by_leaf(
        &self,
        radius: f64,
        points: &[[f64; 3]],
    ) -> Result<BTreeMap<[i32; 3], Vec<Segment>>> {
        let transform = self.transform();
        let own_box = transform
            .frustum()
            .map(|(frustum, _)| IndexBox::around([frustum.index_min, frustum.index_max]));
        if own_box.is_none() && !points.is_empty() {
            // The stroke holds at least a cube of this side, which refuses an absurd radius at once.
            let voxels = radius.powi(3) / transform.voxel_size().into_iter().product::<f64>();
            limits::check_edit((voxels * size_of::<T>() as f64) as u64)?;
        }
        let (mut by_leaf, mut pairs) = (BTreeMap::<_, Vec<_>>::new(), 0);
        for (&a, &b) in points.iter().zip(points.iter().skip(usize::from(points.len() > 1))) {
            let around = |end: [f64; 3]| {
                IndexBox::cube([0; 3], 1)
                    .corners(radius)
                    .map(|c| transform.index_from_world(minus(end, c)))
            };
            let reaches = |part: &IndexBox| {
                let corners = part.corners(0.0).map(|corner| transform.world_from_index(corner));
                let centre =
                    [0, 1, 2].map(|i| corners.iter().map(|corner| corner[i]).sum::<f64>() / 8.0);
                let reach =
                    corners.iter().map(|corner| length(minus(*corner, centre))).fold(0.0, f64::max);
                distance_to_segment(centre, a, b) <= radius + reach
            };
            let bounds =
                own_box.unwrap_or_else(|| IndexBox::around(around(a).into_iter().chain(around(b))));
            leaves_near(bounds, &reaches, &mut |origin| {
                by_leaf.entry(origin).or_default().push([a, b]);
                pairs += 1;
                limits::check_edit(
                    by_leaf.len() as u64 * size_of::<Leaf<T>>() as u64
                        + pairs * size_of::<Segment>() as u64,
                )
            })?;
        }
        Ok(by_leaf)
    }

    /// Draws a brush along a line through world positions; one point is a dab. A frustum is painted only within its box.
    ///
    /// Only the leaves that it changes get new revisions. On a bad brush, or beyond [`limits::EDIT_BYTES`],
    /// it fails and changes nothing.
    pub fn stroke(&mut self, brush: &Brush, points: &[[f64; 3]]) -> Result<()> {
        brush.check(points)?;
        let by_leaf = self.segments_by_leaf(brush.radius, points)?;
        let before = self.clone();
        self.edit_leaves(&by_leaf.keys().copied().collect::<Vec<_>>(), |origin| {
            let (segments, before) = (&by_leaf[&origin], &before);
            let mut accessor = before.accessor();
            move |index: [i32; 3], (value, active): (T, bool)| {
                let world = before.transform().world_from_index(index.map(f64::from));
                let weight = brush.weight(
                    segments
                        .iter()
                        .map(|[a, b]| distance_to_segment(world, *a, *b))
                        .fold(f64::MAX, f64::min),
                );
                if weight <= 0.0 {
                    return (value, active);
                }
                let old = value.to_components();
                let (target, active) = match brush.mode {
                    BrushMode::Set(target) => (target, true),
                    BrushMode::Add(amount) => ([0, 1, 2].map(|i| old[i] + amount[i]), true),
                    BrushMode::Erase => {
                        (before.background().to_components(), active && weight < 1.0)
                    }
                    BrushMode::Smooth => (0..6).fold((old, active), |(mean, active), n| {
                        let mut next = index;
                        next[n / 2] = next[n / 2].saturating_add([-1, 1][n % 2]);
                        let (neighbour, on) = accessor.probe(next);
                        (
                            [0, 1, 2]
                                .map(|i| mean[i] + (neighbour.to_components()[i] - old[i]) / 7.0),
                            active || on,
                        )
                    }),
                };
                let new = if weight < 1.0 {
                    [0, 1, 2].map(|i| old[i] + (target[i] - old[i]) * weight)
                } else {
                    target
                };
                (if new == old { value } else { T::from_components(new) }, active)
            }
        });
        Ok(())
    }
}

impl AnyGrid {
    /// Draws a brush along a line through world positions: see [`Grid::stroke`].
    pub fn stroke(&mut self, brush: &Brush, points: &[[f64; 3]]) -> Result<()> {
        each_grid!(self, grid => grid.stroke(brush, points))
    }
}
