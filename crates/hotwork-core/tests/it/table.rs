use hotwork_core::Dimension::{HeatTransfer, Length, Temperature, Time};
use hotwork_core::{Column, Sheet, read_columns};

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
        "T,h\nC,W/m2K\n100,300.5\n500,2500",
        "surface;coefficient;note\n\n[°C];(W/(m² K));\n100;300,5;a\n500;2\u{A0}500;b",
        "T (C),h (W/m2K)\n°C,-\n100,300.5\n500,2 500",
        "T（C）,h（W/m2K）\n100,300.5\n500,\"2,500.0\"",
        "T (C);h (W/m2K)\n100;300,5\n500;2.500,0",
        "T (C),h (W/m2K)\n１００,３００．５\n＋500,２５００",
        "h,T,note\n300.5 W/m2K,100 C,\n2.5 kW/m2K,932 F,",
        "Bath,Coefficient\n50 C,9 W/m2K\nT (C),h (W/m2K)\n100,300.5\n500,2500",
    ] {
        let rows = curve(text).unwrap();
        let errors = rows
            .as_flattened()
            .iter()
            .zip([373.15, 300.5, 773.15, 2500.0])
            .map(|(found, expected)| (found - expected).abs());
        assert!(rows.len() == 2 && errors.sum::<f64>() < 1e-9, "{text}: {rows:?}");
    }
    for text in [
        "Hardness HRC,depth (in)\n55,1/16\n",
        "Hardness,depth\nHRC,in\n55,1/16\n",
        "HRC,depth\n-,in\n55,0.0625\n",
        "Hardness (HRC),depth\n55 HRC,1/16 in\n",
    ] {
        let jominy = read(text, [Column::Quantity(Length), Column::Number("hrc")]);
        assert_eq!(jominy, Ok(vec![[0.001_587_5, 55.0]]), "{text}");
    }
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
        ("T (C),h (W/m2K)\nF,W/m2K\n100,300", 2, "another unit than the `F`"),
        ("T/°C,h (W/m2K)\nC,Btu/h ft2 F\n100,300", 2, "another unit"),
        ("T,h\nC,Btu/h ft2 F\n100,300", 1, "lacks the headings"),
        ("T,h\n100 C,300 W/m2K\n500,2500", 3, "has no unit"),
        ("T,bath,h\n100 C,50 C,300 W/m2K", 1, "lacks the headings"),
        ("T (C),h (W/m2K)\n100,\n500,", 2, "under `h (W/m2K)`, the cell is empty"),
        ("T (C),h (W/m2K)\n(20),300", 2, "no minus in front"),
        ("T (C),h (W/m2K)\n5,1\n20.5-,300", 3, "no minus in front"),
        ("", 1, "the file is empty"),
        ("\u{FEFF}\r\n", 1, "the file is empty"),
        ("T (C),h (W/m2K)\n100,25 00", 2, "is not a heat transfer"),
        ("T (C),h (W/m2K)\n100,\"1,300.5\"\n500,\"2,5\"", 3, "part thousands"),
        ("T (C),h (W/m2K)\n-300,1", 2, "absolute zero"),
    ] {
        let error = curve(text).unwrap_err();
        assert!(error.contains(&format!("oil.csv:{line}:")) && error.contains(cause), "{error}");
    }
}

#[test]
fn a_sheet_finds_its_units_anywhere_and_passes_over_an_empty_column() {
    for text in [
        "time (s),x (mm),y (mm),run\n0,-0.5,,1000\n1500,2,,2",
        "time,x,y,run\ns,mm,mm,-\n0,-0.5,,1000\n1500,2,,2",
        "time (s),x (mm),y (mm),run\n0 s,-0.5 mm,,1000\n25 min,2mm,,2",
        "time;x;y;run\n0 s;−0,5 mm;;1 000\n1\u{202F}500 s;2 mm;;2",
    ] {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(file.path(), text).unwrap();
        let sheet = Sheet::read(file.path()).unwrap_or_else(|error| panic!("{error}"));
        let columns = [("time", Some(Time)), ("x", Some(Length)), ("run", None)];
        assert_eq!(sheet.columns, columns.map(|(name, its)| (name.to_owned(), its)), "{text}");
        assert_eq!(sheet.empty, ["y"], "{text}");
        assert_eq!(sheet.rows, [[0.0, -0.0005, 1000.0], [1500.0, 0.002, 2.0]], "{text}");
    }
}

#[test]
fn dates_labels_and_a_title_are_not_taken_for_numbers_or_headings() {
    let read = |text: &str| {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(file.path(), text).unwrap();
        Sheet::read(file.path()).map(|sheet| sheet.rows).map_err(|error| error.to_string())
    };
    for text in [
        "day;time (s);x (m)\n31.12.2025;0,5;1\n01.01.2026;2;3",
        "pose,time (s),x (m)\n1s,0.5,1\n1n,2,3",
        "Arm,left,second try\ntime (s),x (m),s\n0.5,1,a\n2,3,b",
    ] {
        assert_eq!(read(text), Ok(vec![vec![0.5, 1.0], vec![2.0, 3.0]]), "{text}");
    }
    for (top, under) in [("", "1"), ("n/a", "1"), ("#REF!", "1"), ("", "2 mm")] {
        let error = read(&format!("time (s),x (m),on\n0.5,1,{top}\n2,3,{under}")).unwrap_err();
        assert!(error.contains(":2:") && error.contains("under `on`"), "{error}");
    }
    assert_eq!(read("time (s),x (m),note\n1,1,\n2,2,7\n3,3,").unwrap()[1], [2.0, 2.0]);
    let mixed = read("time (s),x (m),y\n0.5,1,500 mm\n2,3,2 m");
    assert_eq!(mixed, Ok(vec![vec![0.5, 1.0, 0.5], vec![2.0, 3.0, 2.0]]));
    assert!(read("time,x\n0 s,1 m\n1 s,#N/A").unwrap_err().contains("not a number"));
}
