//! Seeded random grids, with every feature that a file can hold.

use hotwork_vdb::{
    AnyGrid, Compression, Frustum, Grid, GridClass, IndexBox, Leaf, MetaValue, Transform,
    ValueType, Volume,
};
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::{Config, RngSeed, TestRunner};

pub const TYPES: [ValueType; 10] = {
    use ValueType::*;
    [Float, Double, Half, Int32, Int64, Bool, Mask, Vec3f, Vec3d, Vec3i]
};

pub const CODECS: [Compression; 3] = [Compression::None, Compression::Zip, Compression::Blosc];

pub fn config(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(0x0076_6462),
        failure_persistence: None,
        ..Config::default()
    }
}

/// The first values of a strategy.
pub fn examples<S: Strategy>(strategy: S, count: usize) -> Vec<S::Value> {
    let mut runner = TestRunner::new(config(1));
    (0..count).map(|_| strategy.new_tree(&mut runner).unwrap().current()).collect()
}

/// A number from 0 to 1 that looks random, by the finaliser of SplitMix64.
pub fn noise(seed: u64) -> f64 {
    let mixed = (seed ^ seed >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    ((mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb) >> 11) as f64 / (1_u64 << 53) as f64
}

/// Mostly near the origin, where nodes of every level meet, and sometimes very far.
fn index() -> impl Strategy<Value = [i32; 3]> {
    prop_oneof![6 => [-20..20, -20..20, 0..20], 1 => [-300..300, 0..300, 0..300], 1 => [-(1 << 30)..1 << 30, 0..9, -(1 << 30)..0]]
}

pub fn linear() -> impl Strategy<Value = Transform> {
    let (size, shift) = (|| 0.01..3.0_f64, || [-9.0..9.0_f64, -9.0..9.0, -9.0..9.0]);
    prop_oneof![
        size().prop_map(|size| Transform::uniform(size).unwrap()),
        (size(), shift())
            .prop_map(|(size, origin)| Transform::scale_translate([size; 3], origin).unwrap()),
        (size(), size())
            .prop_map(|(a, b)| Transform::scale_translate([a, -b, 1.0], [0.0; 3]).unwrap()),
        (size(), shift())
            .prop_map(|(a, origin)| Transform::scale_translate([a, 0.5, 1.0], origin).unwrap()),
        (0.1..3.0_f64, shift()).prop_map(|(angle, [x, y, z])| {
            let (sin, cos) = angle.sin_cos();
            Transform::from_rows([
                [cos, -2.0 * sin, 0.1, x],
                [sin, 2.0 * cos, 0.0, y],
                [0.0, 0.0, 0.5, z],
            ])
            .unwrap()
        }),
    ]
}

pub fn any_transform() -> impl Strategy<Value = Transform> {
    let frustum = |(linear, taper): (Transform, f64)| {
        linear.with_frustum(Frustum::new([-4.0, 0.0, 2.0], [30.0, 20.0, 40.0], taper, 3.0)).unwrap()
    };
    prop_oneof![4 => linear(), 1 => (linear(), 0.2..1.0).prop_map(frustum)]
}

/// A leaf whose inactive values are some mix of the background, its negative and up to three others.
fn leaf(origin: [i32; 3], seed: u64, background: [f64; 3]) -> Leaf<[f64; 3]> {
    let value = |n: u64| [0, 1, 2].map(|i| 200.0 * noise(seed ^ (3 * n + i)) - 100.0);
    let inactive = [background, background.map(|c| -c), value(600), value(601), value(602)];
    let inactive: Vec<_> = (0..5).filter(|i| seed >> i & 1 == 1).map(|i| inactive[i]).collect();
    let share = [0.0, 0.05, 0.5, 1.0][(seed >> 8 & 3) as usize];
    let mut leaf = Leaf::filled(origin, background, false);
    let (values, mask) = leaf.parts_mut();
    for (n, place) in values.iter_mut().enumerate() {
        if noise(seed.rotate_left(20) ^ n as u64) < share {
            // Smooth values compress, and noise does not.
            *place = if seed >> 10 & 1 == 0 { value(n as u64) } else { [(n / 8) as f64; 3] };
            mask[n / 64] |= 1 << (n % 64);
        } else if !inactive.is_empty() {
            *place = inactive[n * 7 % 11 % inactive.len()];
        }
    }
    leaf
}

pub fn grid(
    value_type: impl Strategy<Value = ValueType>,
    transform: impl Strategy<Value = Transform>,
) -> impl Strategy<Value = AnyGrid> {
    let tiles = prop::collection::vec(
        (index(), prop::sample::select(&[8, 8, 128, 4096][..]), -9.0..9.0_f64, any::<bool>()),
        0..3,
    );
    let leaves = prop::collection::vec((index(), any::<u64>()), 0..7);
    let background = prop::sample::select(&[0.0, 0.0, 1.0, 293.15][..]);
    let name = prop::sample::select(&["density", "density", "", "température ☃"][..]);
    (value_type, transform, background, tiles, leaves, name, any::<bool>()).prop_map(
        |(value_type, transform, background, tiles, leaves, name, classed)| {
            let mut grid = Grid::new([background; 3]).with_transform(transform);
            for (index, side, value, active) in tiles {
                let origin = index.map(|c: i32| c & -side);
                grid.fill(
                    &IndexBox::new(origin, origin.map(|c| c + (side - 1))),
                    [value, 1.0, -value],
                    active,
                )
                .unwrap();
            }
            leaves
                .into_iter()
                .for_each(|(origin, seed)| grid.insert_leaf(leaf(origin, seed, [background; 3])));
            let mut grid = if value_type.components() == 3 {
                AnyGrid::from(grid)
            } else {
                grid.map(|value| value[0]).into()
            }
            .to_type(value_type);
            if !name.is_empty() {
                grid.set_name(name);
            }
            match value_type {
                ValueType::Float | ValueType::Double if classed => {
                    grid.set_class(GridClass::FogVolume)
                }
                ValueType::Vec3f | ValueType::Vec3d if classed => {
                    grid.set_class(GridClass::Staggered)
                }
                _ => {}
            }
            grid
        },
    )
}

/// Up to three grids of these types with metadata of every type, and sometimes an instance of the first.
pub fn volume(types: &'static [ValueType]) -> impl Strategy<Value = Volume> {
    let grids = prop::collection::vec(grid(prop::sample::select(types), any_transform()), 0..4);
    (grids, prop::option::of(linear()), -1e6..1e6_f64).prop_map(|(mut grids, instance, x)| {
        use MetaValue::*;
        let (i, f) = (x as i32, x as f32);
        let items = [
            Bool(x > 0.0),
            Int32(i),
            Int64(i64::from(i) << 30),
            Float(f),
            Double(x),
            "a\nb\0c".into(),
            Vec2i([i, 2]),
            Vec2f([f, 2.0]),
            Vec2d([x, 2.0]),
            Vec3i([i, 2, 3]),
            Vec3f([f, 2.0, 3.0]),
            Vec3d([x, 2.0, 3.0]),
            Vec4i([i, 2, 3, 4]),
            Vec4f([f, 2.0, 3.0, 4.0]),
            Vec4d([x, 2.0, 3.0, 4.0]),
            Mat4f(std::array::from_fn(|n| f + n as f32)),
            Mat4d(std::array::from_fn(|n| x + n as f64)),
            Other { type_name: "studio_blob".into(), bytes: vec![1, 2, 255] },
        ];
        let items = items.into_iter().enumerate().map(|(n, item)| (format!("item {n}"), item));
        if let Some(first) = grids.first_mut() {
            first.metadata_mut().extend(items.clone());
            let mut copy = first.clone();
            grids.extend(instance.map(|transform| {
                copy.set_transform(transform);
                copy
            }));
        }
        let mut volume = Volume::new(grids);
        volume.metadata.extend(items.step_by(5));
        volume
    })
}
