//! Tests of tags' types, addresses and conditions.

use hotwork_core::{Dimension, Mistake};
use hotwork_plc::{
    Area, Condition, Form, Measure, ModbusAddress, S7Address, Table, Tag, TagId, Type, Values,
    Width, Wire,
};

const LENGTH: Form = Form::Real(Measure::Of(Dimension::Length));

fn bytes(wire: Wire, value: f64) -> Vec<u8> {
    let mut bytes = vec![0; wire.kind.bytes()];
    wire.encode(value, &mut bytes);
    bytes
}

#[test]
fn the_four_orders_are_abcd_cdab_badc_and_dcba() {
    // 123456 is 0x47F12000 in IEEE 754.
    for (low_word_first, low_byte_first, expected) in [
        (false, false, [0x47, 0xF1, 0x20, 0x00]),
        (true, false, [0x20, 0x00, 0x47, 0xF1]),
        (false, true, [0xF1, 0x47, 0x00, 0x20]),
        (true, true, [0x00, 0x20, 0xF1, 0x47]),
    ] {
        let wire = Wire { low_word_first, low_byte_first, ..Wire::plain(Type::Real, LENGTH) };
        assert_eq!(bytes(wire, 123_456.0), expected);
        assert_eq!(wire.decode(&expected), 123_456.0);
    }
    let little =
        Wire { low_word_first: true, low_byte_first: true, ..Wire::plain(Type::LReal, LENGTH) };
    assert_eq!(bytes(little, 0.1), 0.1_f64.to_le_bytes());
}

#[test]
fn a_measure_stops_at_the_end_of_its_type_and_a_count_wraps_round() {
    let tenths = Wire { gain: 1e4, ..Wire::plain(Type::Int, LENGTH) };
    assert_eq!(bytes(tenths, -0.01234), (-123_i16).to_be_bytes());
    assert_eq!(bytes(tenths, 5.0), i16::MAX.to_be_bytes());
    assert_eq!(bytes(Wire::plain(Type::UInt, LENGTH), -1.0), [0, 0]);
    assert_eq!(bytes(Wire::plain(Type::UInt, Form::Count), 65_539.0), [0, 3]);
    assert_eq!(Wire::plain(Type::Int, Form::Count).raw(32_768.0), -32_768.0);
    assert_eq!(Wire::plain(Type::UDInt, Form::Count).decode(&[255; 4]), 4_294_967_295.0);
}

#[test]
fn units_scale_and_shift() {
    let (gain, offset) = Measure::Of(Dimension::Temperature).to_unit("F").unwrap();
    assert!((373.15 * gain + offset - 212.0).abs() < 1e-9);
    let (gain, offset) = Measure::Rate(Dimension::Angle).to_unit("deg/s").unwrap();
    assert!((std::f64::consts::PI * gain - 180.0).abs() < 1e-9 && offset == 0.0);
    assert_eq!(Measure::RateOfRate(Dimension::Length).unit(), "m/s2");
    assert_eq!(Measure::Of(Dimension::Temperature).unit(), "K");
    assert!(Measure::Of(Dimension::Length).to_unit("deg").is_err());
    assert!(Measure::Rate(Dimension::Length).parse("3 mm").is_err());
}

#[test]
fn addresses_are_read_as_their_makers_write_them() {
    for (text, area, byte, width, shown) in [
        ("M100.0", Area::Markers, 100, Width::Bit(0), "M100.0"),
        ("%DB1.DBD4", Area::Block(1), 4, Width::Bytes(4), "DB1.DBD4"),
        ("db12.dbx 3.7", Area::Block(12), 3, Width::Bit(7), "DB12.DBX3.7"),
        ("EW64", Area::Inputs, 64, Width::Bytes(2), "IW64"),
        ("AB2", Area::Outputs, 2, Width::Bytes(1), "QB2"),
    ] {
        let address = S7Address::parse(text).unwrap();
        assert_eq!(
            (address, address.to_string()),
            (S7Address { area, byte, width }, shown.to_owned())
        );
    }
    for wrong in
        ["M100", "M1.8", "DB0.DBD0", "DB1.D4", "MD70000", "MW2.1", "MW+2", "", "Ü1.0", "T5"]
    {
        assert!(S7Address::parse(wrong).is_err(), "{wrong}");
    }
    let bit = ModbusAddress { table: Table::Holding, number: 8, bit: Some(15) };
    assert_eq!(ModbusAddress::parse("Holding:8.15"), Ok(bit));
    for wrong in ["coil:1.0", "holding:65536", "holding:-1", "holding:1.16", "holding", "é0001"] {
        assert!(ModbusAddress::parse(wrong).is_err(), "{wrong}");
    }
    assert!(ModbusAddress::parse("40001").unwrap_err().mend.contains("\"holding:0\""));
}

fn condition(text: &str) -> Result<Condition, Mistake> {
    Condition::parse(text, &|name| match name {
        "a" => Ok((TagId(0), Form::Switch)),
        "b c" => Ok((TagId(1), Form::Switch)),
        "x" => Ok((TagId(2), LENGTH)),
        _ => Err(Mistake { message: "unknown".into(), mend: String::new() }),
    })
}

#[test]
fn and_binds_before_or() {
    let parsed = condition("a AND not b c or x>=20 mm").unwrap();
    for (a, b, x) in [0, 1]
        .into_iter()
        .flat_map(|a| [0, 1].into_iter().flat_map(move |b| [0.01, 0.02, 0.03].map(|x| (a, b, x))))
    {
        assert_eq!(parsed.holds(&[a.into(), b.into(), x]), a == 1 && b == 0 || x >= 0.02);
    }
    assert_eq!(parsed.cause(&[1.0, 1.0, 0.0], &[1.0, 0.0, 0.0]), Some(TagId(1)));
    assert!(condition("x == 0.1 m").unwrap().holds(&[0.0, 0.0, 0.1_f32.into()]));
    for wrong in ["x", "x > 3", "a and", "(a or a) and a", "!a", "a > maybe", "y", "not", "x >"] {
        assert!(condition(wrong).is_err(), "{wrong}");
    }
}

#[test]
fn a_command_is_taken_only_within_its_range() {
    let tag = Tag::command("x", LENGTH, "").within(0.0, 0.1);
    assert_eq!(tag.accept(0.1_f32.into()), Some(0.1));
    for wrong in [0.1001, -1e-9, f32::from_bits(0x3F80).into(), f64::NAN, f64::INFINITY] {
        assert_eq!(tag.accept(wrong), None);
    }
    assert_eq!(Tag::command("n", Form::Count, "").accept(1.5), None);
}

#[test]
fn a_freed_tag_shows_what_was_written_while_it_was_stuck() {
    let (mut values, id) = (Values::new(&[Tag::reading("x", LENGTH, "")]), TagId(0));
    values.stick(id, 1.0);
    values.set(id, 2.0);
    assert_eq!((values.get(id), values.unstuck(id)), (1.0, 2.0));
    values.free(id);
    assert_eq!(values.get(id), 2.0);
}
