use std::f64::consts::FRAC_PI_2;

use hotwork_core::Dimension::{self, *};
use hotwork_core::{parse_quantity, parse_temperature, parse_unit};

#[test]
fn quantities_are_read_as_people_write_them() {
    // Expected values follow from the definitions of the units; 1e-12 allows for rounding.
    let cases: &[(&str, Dimension, f64)] = &[
        ("20 mm", Length, 0.02),
        ("20mm", Length, 0.02),
        (" 20\u{a0}MM ", Length, 0.02),
        ("2e-2 m", Length, 0.02),
        (".5 metres", Length, 0.5),
        ("3/16 in", Length, 0.004_762_5),
        ("1 1/2 in", Length, 0.0381),
        ("1-1/2\"", Length, 0.0381),
        ("-1½ inches", Length, -0.0381),
        ("2 ft 6 in.", Length, 0.762),
        ("850 C", Temperature, 1123.15),
        ("850°C", Temperature, 1123.15),
        ("850 deg C", Temperature, 1123.15),
        ("1550 °F", Temperature, 1_116.483_333_333_333),
        ("−40 ºF", Temperature, 233.15),
        ("300 K", Temperature, 300.0),
        ("2 h", Time, 7200.0),
        ("2 hrs", Time, 7200.0),
        ("1 h 30 min", Time, 5400.0),
        ("10 ms", Time, 0.01),
        ("0.5 MPa", Pressure, 5e5),
        ("6 bar", Pressure, 6e5),
        ("1 psi", Pressure, 6_894.757_293_168_36),
        ("90 deg", Angle, FRAC_PI_2),
        ("-90°", Angle, -FRAC_PI_2),
        ("2.8 /m", PerLength, 2.8),
        ("2.8/m", PerLength, 2.8),
        ("3/m", PerLength, 3.0),
        ("3 1/cm", PerLength, 300.0),
        ("2.8 m^-1", PerLength, 2.8),
        ("0.05 cd/m2", Luminance, 0.05),
        ("0.05 cd/m²", Luminance, 0.05),
        ("5 lx", Illuminance, 5.0),
        ("500 W/(m² K)", HeatTransfer, 500.0),
    ];
    for &(text, dimension, expected) in cases {
        let value = parse_quantity(text, dimension).unwrap_or_else(|error| panic!("{error}"));
        assert!((value / expected - 1.0).abs() < 1e-12, "{text} gave {value}");
    }
    assert_eq!(parse_temperature("850 C").unwrap().to_string(), "850 °C");
    assert_eq!(parse_unit("mm", Length), Ok(0.001));
}

#[test]
fn each_mistake_is_named_with_its_mend() {
    let cases: &[(&str, Dimension, &str, &str)] = &[
        ("20", Length, "no unit", "\"20 mm\""),
        ("20 s", Length, "is a time, but a length is needed", "mm, cm, m"),
        ("30 m", Time, "is a length", "min"),
        ("850 deg", Temperature, "is an angle", "\"850 C\""),
        ("20 mmm", Length, "unknown unit `mmm`", "did you mean `mm`"),
        ("5 mPa", Pressure, "unknown unit", "MPa"),
        ("1,5 mm", Length, "comma", "\"1.5 mm\""),
        ("1,550 F", Temperature, "comma", "\"1550 F\" if it parts thousands"),
        ("1 550 F", Temperature, "is not a temperature", "850 C"),
        ("840-860 C", Temperature, "unknown unit", "C, F, K"),
        ("1:30 h", Time, "is not a time", "30 s"),
        ("1 h 30", Time, "is not a time", "30 s"),
        ("1.2.3 m", Length, "is not a length", "20 mm"),
        ("5 s 2 h", Time, "falling order", "30 s"),
        ("NaN C", Temperature, "does not start with a number", "850 C"),
        ("", Time, "does not start with a number", "30 s"),
        ("1e999 m", Length, "finite", "20 mm"),
        ("1/0 in", Length, "finite", "20 mm"),
        ("-300 C", Temperature, "absolute zero", "-273.15"),
    ];
    for &(text, dimension, cause, mend) in cases {
        let error = parse_quantity(text, dimension).expect_err(text);
        assert!(error.message.contains(cause) && error.mend.contains(mend), "{error}");
    }
    assert!(parse_unit("kg", Length).is_err());
}
