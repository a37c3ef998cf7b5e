//! Accessors, sampling and gradients, against closed forms.

use std::collections::BTreeMap;

use hotwork_vdb::{Grid, GridClass, IndexBox, Transform, Value};
use proptest::prelude::*;

use crate::generate::{any_transform, config, linear};

/// A grid with a function's value at the centre of each voxel from -`reach` to `reach`.
pub fn field<T: Value>(
    transform: Transform,
    reach: i32,
    function: impl Fn([f64; 3]) -> T,
) -> Grid<T> {
    let mut grid = Grid::default().with_transform(transform);
    let mut writer = grid.accessor_mut();
    let side = 2 * reach + 1;
    for n in 0..side.pow(3) {
        let index = [n / side / side - reach, n / side % side - reach, n % side - reach];
        writer.set(index, function(transform.world_from_index(index.map(f64::from))));
    }
    drop(writer);
    grid
}

pub fn plane([x, y, z]: [f64; 3]) -> f64 {
    2.0 * x - 3.0 * y + 0.5 * z + 1.0
}

proptest! {
    #![proptest_config(config(40))]

    /// Trilinear sampling and central differences are exact for a linear field, even in a frustum, which is bilinear.
    #[test]
    fn a_linear_field_and_its_gradient_are_exact(transform in any_transform(), point in [-8.5..8.5, -8.5..8.5, -1.5..8.5]) {
        let grid = field(transform, 10, plane);
        let (mut accessor, world) = (grid.accessor(), transform.world_from_index(point));
        prop_assert!((accessor.sample_world(world) - plane(world)).abs() < 1e-9);
        let gradient = accessor.gradient_world(world);
        prop_assert!((0..3).all(|i| (gradient[i] - [2.0, -3.0, 0.5][i]).abs() < 1e-8), "{gradient:?}");
    }

    #[test]
    fn voxel_edits_match_a_plain_map(edits in prop::collection::vec(([-9..9, -2..2, 126..130], 0..3, -9..9), 0..300), transform in linear()) {
        let (mut grid, mut model) = (Grid::new(7).with_transform(transform), BTreeMap::new());
        let mut writer = grid.accessor_mut();
        for &(index, kind, value) in &edits {
            match kind {
                0 => writer.set(index, value),
                1 => writer.add(index, value),
                _ => writer.erase(index),
            }
            let old = model.remove(&index).unwrap_or(7);
            model.extend([Some(value), Some(old + value), None][kind as usize].map(|value| (index, value)));
        }
        drop(writer);
        prop_assert_eq!(&grid.active_voxels().collect::<BTreeMap<_, _>>(), &model);
        prop_assert_eq!(grid.active_bbox(), model.keys().map(|&index| IndexBox::new(index, index)).reduce(|a, b| a.union(&b)));
        prop_assert_eq!(grid.par_map_leaves(|leaf| leaf.origin()), grid.leaves().map(|leaf| leaf.origin()).collect::<Vec<_>>());
        let mut accessor = grid.accessor();
        for (index, ..) in edits {
            prop_assert_eq!(accessor.probe(index), model.get(&index).map_or((7, false), |value| (*value, true)));
        }
    }
}

#[test]
fn a_staggered_grid_is_sampled_from_its_faces() {
    // The velocity (x, y, z), with each component stored half a voxel below the centre.
    let grid = field(Transform::default(), 4, |point| point.map(|c| c - 0.5))
        .with_class(GridClass::Staggered);
    assert_eq!(grid.accessor().sample_index([1.25, -2.0, 0.5]), [1.25, -2.0, 0.5]);
    let coarse =
        grid.resample(&Transform::uniform(2.0).unwrap(), hotwork_vdb::Filter::Linear).unwrap();
    assert_eq!(coarse.get([1, 0, -1]), [1.0, -1.0, -3.0]);
}

#[test]
fn samples_fade_into_the_background_and_never_panic() {
    let mut grid = Grid::new(1.0_f32);
    grid.set([7, 0, 0], 3.0);
    let mut accessor = grid.accessor();
    assert_eq!(accessor.sample_index([7.5, 0.0, -0.5]), 1.5);
    assert_eq!(accessor.sample_index([1e300, f64::NEG_INFINITY, 0.0]), 1.0);
    assert!(accessor.sample_index([f64::NAN; 3]).is_nan());
}
