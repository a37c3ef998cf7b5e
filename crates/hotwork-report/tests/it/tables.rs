//! The CSV files.

use std::collections::BTreeSet;

use crate::fixture::{Fixture, core_c};

#[test]
fn curves_come_back_in_celsius() {
    let files = Fixture::default().report().csv_files();
    let names: Vec<_> = files.iter().map(|file| file.0.as_str()).collect();
    assert_eq!(
        names,
        ["bar_temperatures.csv", "bar_phases.csv", "bar_hardness.csv", "arm_joints.csv"]
    );
    let mut reader = csv::Reader::from_reader(&files[0].1[..]);
    assert_eq!(reader.headers().unwrap(), vec!["time_s", "core_c", "surface_c", "arm_c"]);
    let rows: Vec<[f64; 4]> = reader.deserialize().map(Result::unwrap).collect();
    assert!(rows.len() > 1000 && rows.iter().all(|row| (row[1] - core_c(row[0])).abs() < 0.006));
    assert!(files[2].1.starts_with(b"axis,position_mm,hv,hrc\narm,-10.000,600.0,55.2\n"));
}

#[test]
fn any_names_give_distinct_plain_files_and_no_formulas() {
    let billets = vec!["../../etc", "Bar", "bar", "bar-2", "", "鋼", "C:\\x", "-rf"];
    let files = Fixture { billets, text: "=cmd|' /C calc'!A1,\"x\"\n", ..Fixture::default() }
        .report()
        .csv_files();
    let distinct: BTreeSet<_> = files.iter().map(|file| file.0.to_lowercase()).collect();
    assert_eq!(distinct.len(), 8 * 3 + 1);
    for (name, bytes) in &files {
        let stem = name.strip_suffix(".csv").unwrap();
        assert!(
            stem.starts_with(char::is_alphanumeric)
                && stem.bytes().all(|b| b.is_ascii_alphanumeric() || b"-_".contains(&b)),
            "{name}"
        );
        for row in csv::ReaderBuilder::new().has_headers(false).from_reader(&bytes[..]).records() {
            assert!(row.unwrap().iter().all(|cell| !cell.starts_with('=')), "{name}");
        }
    }
}
