use hotwork_core::Dimension::{HeatTransfer, Length, Temperature};
use hotwork_core::{Column, read_columns};

fn read(text: &str, wanted: [Column; 2]) -> Result<Vec<[f64; 2]>, String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("oil.csv");
    std::fs::write(&path, text).unwrap();
    read_columns(&path, wanted).map_err(|error| error.to_string())
}

fn curve(text: &str) -> Result<Vec<[f64; 2]>, String> {
    read(text, [Column::Quantity(Temperature), Column::Quantity(HeatTransfer)])
}

#[test]
fn a_table_is_the_same_however_it_was_saved() {
    for text in [
        "temperature (C),h (W/m2K)\n100,300.5\n500,2500\n",
        "\u{FEFF}sep=;\r\nOil no. 2, 50 C\r\n\r\nT [°C];h [W/(m² K)];note\r\n100;300,5;a\r\n;;\r\n500;2500,000;\"b; c\"\r\n",
        "htc_w_m2_k\ttemperature_c\n# measured\n3.005E+02\t100\n 2500 \t 500 C\n\n",
        "\"T, K\",\"h, kW/m2K\"\n\"373,15\",\"0,3005\"\n\"773,15\",\"2,500\"",
    ] {
        let rows = curve(text).unwrap();
        let errors = rows
            .as_flattened()
            .iter()
            .zip([373.15, 300.5, 773.15, 2500.0])
            .map(|(found, expected)| (found - expected).abs());
        assert!(rows.len() == 2 && errors.sum::<f64>() < 1e-9, "{text}: {rows:?}");
    }
    let jominy = read(
        "Hardness HRC,depth (in)\n55,1/16\n",
        [Column::Quantity(Length), Column::Number("hrc")],
    );
    assert_eq!(jominy, Ok(vec![[0.001_587_5, 55.0]]));
}

#[test]
fn what_is_ambiguous_or_missing_is_named_with_its_line() {
    for (text, line, cause) in [
        ("T,h\n100,300", 1, "such as `(W/m2K)`"),
        ("T (C),T (F),h (W/m2K)\n100,212,300", 1, "one heading for each"),
        ("T (C),h (W/m2K)\n", 1, "no rows"),
        ("T (C),h (W/m2K)\n100,300,5", 2, "more fields"),
        ("T (C),h (W/m2K)\n100,300\n\n500,\"2,500\"", 4, "part thousands"),
        ("T (C);h (W/m2K)\n100;300\n500;2.500", 3, "part thousands"),
        ("T (C),h (W/m2K)\n100,n/a", 2, "under `h (W/m2K)`, \"n/a\" is not a number"),
        ("T (C),h (W/m2K)\n#DIV/0!,1\n5,1", 2, "not a number"),
        ("T (C),h (W/m2K)\n-300,1", 2, "absolute zero"),
    ] {
        let error = curve(text).unwrap_err();
        assert!(error.contains(&format!("oil.csv:{line}:")) && error.contains(cause), "{error}");
    }
}
