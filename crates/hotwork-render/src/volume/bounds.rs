//! Where a grid's voxels lie.

use glam::{DVec3, IVec3};
use hotwork_mesh::Bounds;
use hotwork_vdb::{Grid, LEAF_SIDE};

/// Up to this share of the voxels at each end of an axis may be strays.
const STRAY_SHARE: f64 = 0.01;
/// They are strays if they lie further from the rest than this many times its size.
const STRAY_DISTANCE: f64 = 4.0;

/// The box in index space outside which density is zero, unless that is everywhere.
pub(crate) fn index_bounds(grid: &Grid<f32>) -> Option<Bounds> {
    let active = grid.active_bbox()?;
    let [min, max] = [active.min, active.max].map(|corner| IVec3::from(corner).as_dvec3());
    Some(Bounds { min, max }.widened(1.0))
}

/// The same without a few voxels that lie far from all the rest. A camera that took them in would
/// show nothing, and a light cache would have no cells left for the rest.
pub(crate) fn body_bounds(grid: &Grid<f32>) -> Option<Bounds> {
    let whole = index_bounds(grid)?;
    let cube = |origin: [i32; 3], side: f64| {
        let min = IVec3::from(origin).as_dvec3();
        Bounds { min: min - 1.0, max: min + side }
    };
    let leaves = grid.leaves().map(|leaf| {
        let voxels: u32 = leaf.active_mask().iter().map(|word| word.count_ones()).sum();
        (cube(leaf.origin(), LEAF_SIDE as f64), f64::from(voxels))
    });
    let tiles = grid
        .active_tiles()
        .map(|tile| (cube(tile.origin, tile.side.into()), f64::from(tile.side).powi(3)));
    let mut cubes: Vec<(Bounds, f64)> =
        leaves.chain(tiles).filter(|(_, voxels)| *voxels > 0.0).collect();
    let strays = STRAY_SHARE * cubes.iter().map(|(_, voxels)| voxels).sum::<f64>();

    let mut core = whole;
    for axis in 0..3 {
        cubes.sort_unstable_by(|a, b| a.0.min[axis].total_cmp(&b.0.min[axis]));
        core.min[axis] = first_after(cubes.iter(), strays)?.min[axis];
        core.max[axis] = first_after(cubes.iter().rev(), strays)?.max[axis];
    }
    let reach = STRAY_DISTANCE * core.size().max_element();
    let near = cubes.iter().map(|(cube, _)| *cube).filter(|cube| cube.distance(core) <= reach);
    let body = near.reduce(Bounds::union)?;
    Some(Bounds { min: DVec3::max(body.min, whole.min), max: DVec3::min(body.max, whole.max) })
}

/// The cube in which the count of voxels passes `skipped`.
fn first_after<'a>(
    mut cubes: impl Iterator<Item = &'a (Bounds, f64)>,
    mut skipped: f64,
) -> Option<Bounds> {
    cubes.find_map(|(cube, voxels)| {
        skipped -= voxels;
        (skipped < 0.0).then_some(*cube)
    })
}
