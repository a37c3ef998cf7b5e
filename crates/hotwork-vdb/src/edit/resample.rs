//! The same field on another lattice.
//!
//! The new tree is built from the top down. A cube whose whole footprint in the old grid is one constant becomes a
//! tile, so the work follows the detail and not the volume. The leaves are counted before any is made.

use std::collections::BTreeSet;

use crate::grid::tree::{Slot, Tree, UPPER_SIDE, child_side};
use crate::grid::{floor, map_grid};
use crate::{
    Accessor, AnyGrid, Grid, GridClass, IndexBox, Leaf, Result, Transform, Value, ValueType,
    limits, par,
};

/// How a new voxel takes its value from the old ones.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Filter {
    /// The value and state of the old voxel nearest to its centre. Use it for labels.
    Nearest,
    /// The trilinear value at its centre, active if any old voxel that has weight in it is.
    #[default]
    Linear,
    /// The mean of trilinear samples over the voxel, one for each old voxel that it spans.
    /// A coarser grid then keeps thin features and the total amount, which is approximate where the sizes do not divide.
    /// For a finer grid it is the same as `Linear`.
    Average,
}

impl Filter {
    /// `Nearest` for integers, truth values and masks, which are usually labels, and `Average` for the others.
    pub fn default_for(value_type: ValueType) -> Self {
        if value_type.can_save_as_half() || value_type == ValueType::Half {
            Self::Average
        } else {
            Self::Nearest
        }
    }
}

/// The two lattices of a resampling.
struct Lattices<'a> {
    old: &'a Transform,
    new: &'a Transform,
}

/// A box of `to` that holds a box of `from`, widened by `margin`. `None` if it reaches past a frustum's apex.
pub(super) fn carry_box(
    bounds: &IndexBox,
    margin: f64,
    from: &Transform,
    to: &Transform,
) -> Option<IndexBox> {
    // Both maps take planes of constant index to planes, so the corners bound the rest.
    let world = bounds.corners(margin).map(|corner| from.world_from_index(corner));
    let folded = world.iter().any(|&corner| to.is_past_apex(corner) || from.is_past_apex(corner));
    (!folded).then(|| IndexBox::around(world.map(|corner| to.index_from_world(corner))))
}

impl Lattices<'_> {
    /// The old index point at a new one. A point within rounding error of a voxel centre is put on it.
    #[inline]
    fn old_point(&self, point: [f64; 3]) -> Option<[f64; 3]> {
        let world = self.new.world_from_index(point);
        let snap = |c: f64| {
            let nearest = f64::from(floor(c + 0.5));
            if (c - nearest).abs() < 1e-7 { nearest } else { c }
        };
        (!self.old.is_past_apex(world)).then(|| self.old.index_from_world(world).map(snap))
    }
}

/// What the new tree needs, found before any voxel is sampled.
struct Plan<T> {
    tree: Tree<T>,
    leaves: Vec<[i32; 3]>,
    bytes: u64,
}

impl<T: Value> Grid<T> {
    /// The same field on the lattice of another transform. A frustum is filled only within its own box.
    ///
    /// Values are not scaled or turned: distances and velocities stay in world units. The result is pruned.
    /// Fails beyond [`limits::EDIT_BYTES`].
    pub fn resample(&self, transform: &Transform, filter: Filter) -> Result<Self> {
        if transform == self.transform() {
            return Ok(self.clone());
        }
        if filter == Filter::Average && self.transform().rows().and(transform.rows()).is_some() {
            // A voxel takes at most 16 samples along an axis, so a far coarser grid is reached in steps.
            // Each but the first is by a whole factor, which keeps the amount exactly.
            let old = self.transform().voxel_size().into_iter().fold(0.0, f64::max);
            let step = transform
                .voxel_size()
                .map(|size| if size > 16.0 * old { size / 4.0 } else { size });
            if step != transform.voxel_size() {
                return self
                    .resample(&transform.with_voxel_size(step)?, filter)?
                    .resample(transform, filter);
            }
        }
        let lattices = Lattices { old: self.transform(), new: transform };
        let mut plan = Plan { tree: Tree::new(self.background()), leaves: Vec::new(), bytes: 0 };
        if let Some((reach, cubes)) = self.reach(&lattices)? {
            for origin in cubes {
                self.plan_cube(origin, UPPER_SIDE, &reach, &lattices, &mut plan)?;
            }
        }
        let leaves = par::map(&plan.leaves, |&origin| {
            let leaf = self.resample_leaf(origin, &lattices, filter);
            Slot::of(leaf)
        });
        plan.leaves
            .into_iter()
            .zip(leaves)
            .for_each(|(origin, slot)| plan.tree.set(origin, 8, slot));
        let mut grid = self.with_tree(plan.tree).with_transform(*transform);
        grid.prune();
        Ok(grid)
    }

    /// The box of the new lattice that the old voxels can reach, and the top-level cubes that they reach in it.
    fn reach(&self, lattices: &Lattices<'_>) -> Result<Option<(IndexBox, BTreeSet<[i32; 3]>)>> {
        let own_box = lattices
            .new
            .frustum()
            .map(|(frustum, _)| IndexBox::around([frustum.index_min, frustum.index_max]));
        let leaves = self.leaves().map(|leaf| IndexBox::cube(leaf.origin(), 8));
        let (mut reach, mut cubes) = (None, BTreeSet::new());
        for node in leaves.chain(self.tiles().map(|tile| tile.bbox())) {
            let world = node.corners(1.0).map(|corner| lattices.old.world_from_index(corner));
            let carried = match own_box {
                Some(own) if world.iter().any(|&corner| lattices.new.is_past_apex(corner)) => own,
                _ => IndexBox::around(world.map(|corner| lattices.new.index_from_world(corner))),
            };
            let Some(part) = own_box.map_or(Some(carried), |own| own.intersection(&carried)) else {
                continue;
            };
            // Each of these cubes may need a branch of 64 KiB.
            limits::check_edit(
                part.cell_count(UPPER_SIDE)
                    .saturating_add(cubes.len() as u64)
                    .saturating_mul(1 << 16),
            )?;
            cubes.extend(part.cells(UPPER_SIDE));
            crate::bounds::grow(&mut reach, Some(part));
        }
        Ok(reach.map(|reach| (reach, cubes)))
    }

    fn plan_cube(
        &self,
        origin: [i32; 3],
        side: i32,
        reach: &IndexBox,
        lattices: &Lattices<'_>,
        plan: &mut Plan<T>,
    ) -> Result<()> {
        let cube = IndexBox::cube(origin, side);
        let footprint = carry_box(&cube, 0.5, lattices.new, lattices.old);
        let constant = footprint.and_then(|footprint| self.tree.constant_in(&footprint));
        let is_background = |(value, active): (T, bool)| !active && value.same(self.background());
        if let Some((value, active)) =
            constant.filter(|&state| side == 8 || reach.encloses(&cube) || is_background(state))
        {
            plan.tree.set(origin, side, Slot::Tile(value, active));
            return Ok(());
        }
        plan.bytes += if side == 8 { size_of::<Leaf<T>>() as u64 } else { 1 << 16 };
        limits::check_edit(plan.bytes)?;
        if side == 8 {
            plan.leaves.push(origin);
        } else if let Some(part) = cube.intersection(reach) {
            for child in part.cells(child_side(side)) {
                self.plan_cube(child, child_side(side), reach, lattices, plan)?;
            }
        }
        Ok(())
    }

    fn resample_leaf(&self, origin: [i32; 3], lattices: &Lattices<'_>, filter: Filter) -> Leaf<T> {
        let centre = origin.map(|c| f64::from(c) + 3.5);
        let steps = [0, 1, 2].map(|axis| {
            let mut next = centre;
            next[axis] += 1.0;
            match (filter, lattices.old_point(centre), lattices.old_point(next)) {
                (Filter::Average, Some(a), Some(b)) => {
                    (crate::transform::length([0, 1, 2].map(|i| b[i] - a[i])) - 1e-6)
                        .ceil()
                        .clamp(1.0, 16.0) as i32
                }
                _ => 1,
            }
            .max(1)
        });
        let staggered = T::TYPE.components() == 3 && self.class() == GridClass::Staggered;
        let mut accessor = self.accessor();
        let outside = (self.background(), false);
        Leaf::from_fn(origin, |_, index| {
            let point = index.map(f64::from);
            if filter == Filter::Nearest {
                return lattices
                    .old_point(point)
                    .map_or(outside, |old| accessor.probe(old.map(|c| floor(c + 0.5))));
            }
            let (mut value, mut active) =
                mean(&mut accessor, lattices, point, steps, None, outside.0);
            if staggered {
                for axis in 0..3 {
                    let (on_face, face_active) =
                        mean(&mut accessor, lattices, point, steps, Some(axis), outside.0);
                    value[axis] = on_face[axis];
                    active |= face_active;
                }
            }
            (T::from_components(value), active)
        })
    }
}

/// The mean of `steps` samples over a new voxel, or around its lower face on one axis of a staggered grid.
fn mean<T: Value>(
    accessor: &mut Accessor<'_, T>,
    lattices: &Lattices<'_>,
    centre: [f64; 3],
    steps: [i32; 3],
    face: Option<usize>,
    background: T,
) -> ([f64; 3], bool) {
    let shift = [0, 1, 2].map(|i| if face == Some(i) { 0.5 } else { 0.0 });
    let (mut mean, mut active, mut count) = ([0.0; 3], false, 0.0);
    for step in IndexBox::new([0; 3], steps.map(|n| n - 1)).cells(1) {
        let point = [0, 1, 2].map(|i| {
            centre[i] - shift[i] + ((f64::from(step[i]) + 0.5) / f64::from(steps[i]) - 0.5)
        });
        let sample = lattices.old_point(point).map_or((background.to_components(), false), |old| {
            accessor.interpolate([0, 1, 2].map(|i| old[i] + shift[i]))
        });
        // A running mean, under which a constant stays exactly what it is.
        count += 1.0;
        mean = [0, 1, 2].map(|i| mean[i] + (sample.0[i] - mean[i]) / count);
        active |= sample.1;
    }
    (mean, active)
}

impl AnyGrid {
    /// The same field on the lattice of another transform: see [`Grid::resample`].
    pub fn resample(&self, transform: &Transform, filter: Filter) -> Result<Self> {
        Ok(map_grid!(self, grid => grid.resample(transform, filter)?))
    }
}
