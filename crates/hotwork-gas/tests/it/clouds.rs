//! Baked clouds, and the sun.

use hotwork_gas::{Cloud, CloudKind};
use hotwork_record::Day;

fn cloud(kind: CloudKind, cover: f64, seed: u32) -> Cloud {
    let (width_m, thickness_m, height_m) = (2000.0, 1000.0, 500.0);
    Cloud { kind, width_m, thickness_m, height_m, cover, seed, age_s: 0.0, voxels: 48 }
}

#[test]
fn a_cumulus_is_flat_below_and_billows_above() {
    let mut columns = std::collections::BTreeMap::new();
    let grid = cloud(CloudKind::Cumulus, 1.0, 3).bake().unwrap();
    for ([x, y, z], _) in grid.active_voxels() {
        let (base, top) = columns.entry((x, y)).or_insert((z, z));
        (*base, *top) = (z.min(*base), z.max(*top));
    }
    let on_base = columns.values().filter(|(base, _)| *base <= 1).count();
    let tops: std::collections::BTreeSet<_> = columns.values().map(|(_, top)| top).collect();
    assert!(4 * on_base > 3 * columns.len() && tops.len() > 12, "{on_base} of {}", columns.len());
    let [low, high] = grid.world_bbox().unwrap();
    assert!(low[2] > 499.0 && high[2] < 1501.0 && high[0] < 1001.0);
}

#[test]
fn clouds_grow_with_their_cover_and_differ_by_their_seed() {
    for kind in [CloudKind::Cumulus, CloudKind::Stratus, CloudKind::Cirrus] {
        let baked = |cover, seed| cloud(kind, cover, seed).bake().unwrap();
        assert!(baked(0.9, 1).active_voxel_count() > 2 * baked(0.3, 1).active_voxel_count());
        assert!(!baked(0.9, 1).same_voxels(&baked(0.9, 2)));
    }
}

#[test]
fn a_cloud_with_no_cover_has_dissolved() {
    for kind in [CloudKind::Cumulus, CloudKind::Stratus, CloudKind::Cirrus] {
        for seed in 0..4 {
            let left = cloud(kind, 0.0, seed).bake().unwrap().active_voxel_count();
            assert_eq!(left, 0, "{kind:?} of seed {seed}");
        }
    }
}

#[test]
fn the_sun_is_where_published_tables_have_it() {
    // Latitude, longitude, date and hour of UT, and then elevation and azimuth in degrees.
    let tables = [
        // Reda and Andreas, "Solar position algorithm for solar radiation applications", NREL (2008), A5.
        (39.742_476, -105.1786, (2003, 10, 17), 19.0 + 30.5 / 60.0, 39.888_38, 194.340_24),
    ];
    for (latitude, longitude, (year, month, day), hour, elevation, azimuth) in tables {
        let start_days = Day::days_to(year, month, day).unwrap() + hour / 24.0;
        let [latitude_rad, longitude_rad, up, round] =
            [latitude, longitude, elevation, azimuth].map(f64::to_radians);
        let table = glam::DVec3::new(up.cos() * round.sin(), up.cos() * round.cos(), up.sin());
        let own = Day { latitude_rad, longitude_rad, start_days, pace: 1.0 }.to_sun(0.0);
        let off_deg = own.angle_between(table).to_degrees();
        println!("the sun is {off_deg:.4} deg off");
        assert!(off_deg < 0.05, "{off_deg}");
    }
    assert!(Day::days_to(2100, 2, 29).is_none() && Day::days_to(2024, 13, 1).is_none());
}
