//! Edits, against closed forms and voxel-by-voxel definitions.

use std::collections::BTreeSet;
use std::f64::consts::PI;

use hotwork_vdb::{
    AnyGrid, Brush, BrushMode, Combine, ErrorKind, Filter, Frustum, Grid, GridClass, IndexBox,
    Transform, ValueType,
};
use proptest::prelude::*;

use crate::generate::{config, grid, linear, noise};
use crate::sampling::{field, plane};

fn floats() -> impl Strategy<Value = Grid<f64>> {
    grid(Just(ValueType::Double), Just(Transform::default())).prop_map(|grid| grid.to_grid())
}

/// Voxels where the random grids have most of their detail.
fn probes() -> impl Iterator<Item = [i32; 3]> {
    (1..3000).map(|n| [0, 1, 2].map(|i| (noise(3 * n + i) * 60.0) as i32 - 30))
}

fn state(grid: &Grid<f64>, index: [i32; 3]) -> (f64, bool) {
    (grid.get(index), grid.is_active(index))
}

proptest! {
    #![proptest_config(config(40))]

    #[test]
    fn crop_and_fill_change_one_side_of_a_box(old in floats(), a in [-25..25, -25..25, -25..25], b in [-25..140, -25..25, -25..25]) {
        let (bounds, mut cropped, mut filled) = (IndexBox::new(a, b), old.clone(), old.clone());
        cropped.crop(&bounds).unwrap();
        filled.fill(&bounds, 0.25, true).unwrap();
        prop_assert!(cropped.active_bbox().is_none_or(|kept| kept.union(&bounds) == bounds));
        prop_assert_eq!(filled.active_voxel_count(), old.active_voxel_count() - cropped.active_voxel_count() + bounds.voxel_count());
        for index in probes() {
            let expected = if bounds.contains(index) { [state(&old, index), (0.25, true)] } else { [(old.background(), false), state(&old, index)] };
            prop_assert_eq!([state(&cropped, index), state(&filled, index)], expected);
        }
    }

    #[test]
    fn combining_works_voxel_by_voxel(a in floats(), b in floats()) {
        type Rule = fn((f64, bool), (f64, bool)) -> (f64, bool);
        let rules: [(Combine, Rule); 9] = [
            (Combine::Add, |a, b| (a.0 + b.0, a.1 | b.1)),
            (Combine::Subtract, |a, b| (a.0 - b.0, a.1 | b.1)),
            (Combine::Multiply, |a, b| (a.0 * b.0, a.1 | b.1)),
            (Combine::Min, |a, b| (a.0.min(b.0), a.1 | b.1)),
            (Combine::Max, |a, b| (a.0.max(b.0), a.1 | b.1)),
            (Combine::Replace, |a, b| if b.1 { b } else { a }),
            (Combine::Union, |a, b| if b.0 < a.0 { b } else { a }),
            (Combine::Intersection, |a, b| if b.0 > a.0 { b } else { a }),
            (Combine::Difference, |a, b| if -b.0 > a.0 { (-b.0, b.1) } else { a }),
        ];
        for (how, rule) in rules {
            let mut both = a.clone();
            both.combine(&b, how).unwrap();
            let origins = a.leaves().chain(b.leaves()).map(|leaf| leaf.origin()).chain(b.tiles().take(9).map(|tile| tile.origin));
            for index in probes().take(500).chain(origins).chain([[i32::MAX; 3]]) {
                prop_assert_eq!(state(&both, index), rule(state(&a, index), state(&b, index)), "{:?}", how);
            }
        }
    }

    #[test]
    fn pruning_changes_no_state_and_no_value_beyond_its_tolerance(old in floats(), tolerance in 0.0..120.0) {
        let (mut exact, mut loose) = (old.clone(), old.clone());
        exact.prune();
        loose.prune_within(tolerance);
        prop_assert_eq!(&exact, &old);
        prop_assert_eq!(loose.active_mask(), old.active_mask());
        for leaf in old.leaves() {
            prop_assert!((0..512).all(|n| (loose.get(leaf.index_at(n)) - leaf.values()[n]).abs() <= tolerance));
        }
    }

    #[test]
    fn resampling_keeps_a_linear_field(transform in linear(), filter in prop::sample::select(&[Filter::Linear, Filter::Average][..])) {
        let transform = transform.with_voxel_size([0.7, 1.0, 2.2]).unwrap();
        let grid = field(Transform::default(), 12, plane).resample(&transform, filter).unwrap();
        let inner: Vec<_> = grid.active_voxels().map(|(index, value)| (transform.world_from_index(index.map(f64::from)), value))
            .filter(|(world, _)| world.iter().all(|c| c.abs() < 10.0)).collect();
        prop_assert!(inner.len() > 4000 && inner.iter().all(|(world, value)| (value - plane(*world)).abs() < 1e-6));
    }
}

#[test]
fn pruning_merges_tiles_up_to_the_top() {
    let mut grid = Grid::new(0.0_f32);
    grid.fill(&IndexBox::new([0; 3], [4095; 3]), 1.0, true).unwrap();
    grid.set([5; 3], 1.01);
    grid.prune();
    assert_eq!(grid.leaves().count(), 1);
    grid.set([5; 3], 1.0);
    grid.set([-9; 3], 2.0);
    grid.erase([-9; 3]);
    grid.prune();
    assert_eq!(
        (grid.leaves().count(), grid.tiles().map(|tile| tile.side).collect::<Vec<_>>()),
        (0, vec![4096])
    );
}

#[test]
fn averaging_keeps_the_amount_of_a_thin_sheet() {
    let mut grid = Grid::new(0.0_f64);
    grid.fill(&IndexBox::new([0, 0, 1], [29, 29, 1]), 1.0, true).unwrap();
    grid.set([2_000_001, -5, 0], 27.0);
    let coarse = |filter| {
        grid.resample(&Transform::uniform(3.0).unwrap(), filter).unwrap().stats().sum[0] * 27.0
    };
    assert!((coarse(Filter::Average) - 927.0).abs() < 1e-9);
    assert_eq!(coarse(Filter::Nearest), 0.0);
}

#[test]
fn averaging_into_far_larger_voxels_keeps_the_amount() {
    let mut grid = Grid::new(0.0_f64);
    grid.fill(&IndexBox::new([0; 3], [9, 11, 13]), 1.0, true).unwrap();
    for size in [17.0, 100.0, 1000.0] {
        let coarse = grid.resample(&Transform::uniform(size).unwrap(), Filter::Average).unwrap();
        // The samples of the first step are a little closer than the voxels that they sample.
        assert!(
            (coarse.stats().sum[0] * size.powi(3) / 1680.0 - 1.0).abs() < 0.02,
            "{size}: {}",
            coarse.stats().sum[0] * size.powi(3)
        );
    }
}

#[test]
fn a_huge_tile_is_resampled_as_tiles_and_an_absurd_edit_is_refused() {
    let mut grid = Grid::new(0.0_f32);
    grid.fill(&IndexBox::new([0; 3], [4095; 3]), 1.0, true).unwrap();
    let coarse = grid.resample(&Transform::uniform(32.0).unwrap(), Filter::Nearest).unwrap();
    assert_eq!((coarse.active_voxel_count(), coarse.leaves().count()), (128 * 128 * 128, 0));
    assert_eq!(
        grid.resample(&Transform::uniform(1e-4).unwrap(), Filter::Linear).unwrap_err().kind(),
        ErrorKind::TooLarge
    );
    let before = grid.clone();
    assert_eq!(
        grid.fill(&IndexBox::new([1; 3], [1 << 20; 3]), 2.0, true).unwrap_err().kind(),
        ErrorKind::TooLarge
    );
    assert_eq!(
        grid.stroke(&Brush::new(BrushMode::Erase, 1e7), &[[0.0; 3]]).unwrap_err().kind(),
        ErrorKind::TooLarge
    );
    assert!(grid.shares_voxels_with(&before));
}

#[test]
fn a_soft_stroke_adds_the_integral_of_its_profile() {
    let mut grid = Grid::new(0.0_f64)
        .with_transform(Transform::scale_translate([0.05, 0.04, 0.06], [9.0, 0.0, 0.0]).unwrap());
    let mut brush = Brush::new(BrushMode::Add([2.0, 0.0, 0.0]), 0.5);
    brush.hardness = 0.0;
    grid.stroke(&brush, &[[0.0; 3], [0.3, 0.4, 0.0], [1.2, 1.6, 0.0]]).unwrap();
    // With the profile 1 - 3t² + 2t³, a dab holds 4πr³/15, and a line 3πr²/10 per length. 1e-3 covers the voxel sum.
    let exact = 2.0 * (4.0 * PI * 0.125 / 15.0 + 0.3 * PI * 0.25 * 2.0);
    assert!((grid.stats().sum[0] * 0.05 * 0.04 * 0.06 / exact - 1.0).abs() < 1e-3);
    let mut eraser = Brush::new(BrushMode::Erase, 4.0);
    eraser.hardness = 1.0;
    grid.stroke(&eraser, &[[0.0; 3]]).unwrap();
    assert_eq!((grid.active_voxel_count(), grid.leaves().count()), (0, 0));
}

#[test]
fn brushes_set_and_smooth() {
    let mut grid = Grid::new(1.0_f64);
    let mut brush = Brush::new(BrushMode::Set([15.0, 0.0, 0.0]), 0.9);
    brush.strength = 0.5;
    grid.stroke(&brush, &[[0.0; 3]]).unwrap();
    assert_eq!(grid.active_voxels().collect::<Vec<_>>(), [([0; 3], 8.0)]);
    grid.stroke(&Brush::new(BrushMode::Smooth, 4.0), &[[0.0; 3]]).unwrap();
    assert_eq!((grid.active_voxel_count(), grid.get([0; 3]), grid.get([0, -1, 0])), (7, 2.0, 2.0));
    brush.radius = f64::NAN;
    assert_eq!(grid.stroke(&brush, &[[0.0; 3]]).unwrap_err().kind(), ErrorKind::InvalidArgument);
}

#[test]
fn an_edit_renews_only_the_leaves_that_it_changes() {
    let old = field(Transform::default(), 20, |point| plane(point) as f32);
    let known: BTreeSet<_> = old.leaves().map(|leaf| leaf.revision()).collect();
    assert_eq!(known.len(), 216);
    let renewed = |edit: &dyn Fn(&mut Grid<f32>)| {
        let mut grid = old.clone();
        edit(&mut grid);
        grid.leaves().filter(|leaf| !known.contains(&leaf.revision())).count()
    };
    let mut speck = Grid::new(0.0);
    speck.set([9; 3], 1.0);
    assert_eq!(renewed(&|grid| grid.set([3; 3], 99.0)), 1);
    assert_eq!(renewed(&|grid| grid.set([3; 3], old.get([3; 3]))), 0);
    assert_eq!(
        renewed(&|grid| grid
            .stroke(&Brush::new(BrushMode::Erase, 3.0), &[[8.0, 4.0, 4.0]])
            .unwrap()),
        2
    );
    assert_eq!(renewed(&|grid| grid.crop(&IndexBox::new([-99; 3], [99, 99, 3])).unwrap()), 36);
    assert_eq!(renewed(&|grid| grid.combine(&speck, Combine::Add).unwrap()), 1);
    assert_eq!(renewed(&|grid| *grid = AnyGrid::from(grid.clone()).to_fog().unwrap()), 0);
    assert_eq!(
        old,
        field(Transform::default(), 20, |point| plane(point) as f32),
        "a clone's edits leave the original alone"
    );
}

#[test]
fn a_level_set_becomes_a_ramp_of_fog_and_a_vector_its_length() {
    let mut grid = Grid::new(0.3_f32).with_class(GridClass::LevelSet);
    grid.fill(&IndexBox::new([0; 3], [127; 3]), -0.3, false).unwrap();
    grid.set([-1, 0, 0], -0.15);
    grid.set([-2, 0, 0], 0.1);
    let fog = AnyGrid::from(grid).to_fog().unwrap();
    assert_eq!(
        [[64; 3], [-1, 0, 0], [-2, 0, 0], [-99; 3]].map(|index| fog.get(index)),
        [1.0, 0.5, 0.0, 0.0]
    );
    assert_eq!(
        (fog.active_voxel_count(), fog.class()),
        (128 * 128 * 128 + 1, GridClass::FogVolume)
    );
    let vectors =
        Grid::from_dense([2, 1, 1], &[[3.0_f32, 0.0, -4.0], [f32::NAN; 3]], [0.0; 3]).unwrap();
    assert_eq!(AnyGrid::from(vectors).to_fog().unwrap().stats().sum[0], 5.0);
}

#[test]
fn a_frustum_becomes_straight_voxels_with_the_same_field() {
    let transform = Transform::uniform(2.0)
        .unwrap()
        .with_frustum(Frustum::new([-10.0; 3], [10.0; 3], 0.4, 1.5))
        .unwrap();
    let fog = AnyGrid::from(field(transform, 10, plane)).to_fog().unwrap();
    assert!(fog.transform().rows().is_some());
    for point in [[0.0; 3], [-7.0, 6.5, 8.0], [7.0, 7.0, -8.0]] {
        let world = transform.world_from_index(point);
        assert!((f64::from(fog.accessor().sample_world(world)) - plane(world)).abs() < 1e-5);
    }
}
