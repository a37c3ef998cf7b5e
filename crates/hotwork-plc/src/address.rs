//! Addresses of Modbus and of Siemens S7.

use std::fmt;

use hotwork_core::Mistake;

/// One of the four tables of Modbus.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Table {
    /// Bits that a client reads and writes.
    Coil,
    /// Bits that a client reads.
    Discrete,
    /// Registers that a client reads and writes.
    Holding,
    /// Registers that a client reads.
    Input,
}

impl Table {
    /// All four.
    pub const ALL: [Self; 4] = [Self::Coil, Self::Discrete, Self::Holding, Self::Input];

    /// Its name in an address.
    pub fn word(self) -> &'static str {
        ["coil", "discrete", "holding", "input"][self as usize]
    }

    /// Whether it holds bits.
    pub fn has_bits(self) -> bool {
        matches!(self, Self::Coil | Self::Discrete)
    }

    /// Whether a client can write it.
    pub fn is_writable(self) -> bool {
        matches!(self, Self::Coil | Self::Holding)
    }
}

/// Such as `holding:0`, `coil:12` or `input:3.15`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ModbusAddress {
    /// The table.
    pub table: Table,
    /// Counted from zero, as on the wire.
    pub number: u16,
    /// One bit of a register, where 0 is the least significant.
    pub bit: Option<u8>,
}

/// A number in plain digits.
fn digits<T: std::str::FromStr>(text: &str) -> Option<T> {
    text.bytes().all(|byte| byte.is_ascii_digit()).then(|| text.parse().ok())?
}

impl ModbusAddress {
    /// Reads one.
    pub fn parse(text: &str) -> Result<Self, Mistake> {
        let lower = text.trim().to_ascii_lowercase();
        let wrong = |mend: String| {
            let message = format!("`{}` is not a Modbus address", hotwork_core::printable(text));
            Mistake::new(message, mend)
        };
        let Some((word, place)) = lower.split_once(':') else {
            return Err(wrong(match Self::of_reference(&lower) {
                Some(meant) => format!("name the table, and count from zero: \"{meant}\""),
                None => "write `coil`, `discrete`, `holding` or `input`, a colon and a number, as in \"holding:0\"".to_owned(),
            }));
        };
        let table = (Table::ALL.into_iter().find(|table| table.word() == word.trim()))
            .ok_or_else(|| wrong(hotwork_core::did_you_mean(word, Table::ALL.map(Table::word))))?;
        let (number, bit) = place.split_once('.').map_or((place, None), |(a, b)| (a, Some(b)));
        let number =
            digits(number.trim()).ok_or_else(|| wrong("numbers go from 0 to 65535".to_owned()))?;
        let bit = bit.map(|bit| {
            digits(bit)
                .filter(|bit| *bit < 16 && !table.has_bits())
                .ok_or_else(|| wrong("only a register has bits, from .0 to .15".to_owned()))
        });
        Ok(Self { table, number, bit: bit.transpose()? })
    }

    /// What a Modicon reference such as `40001` means.
    fn of_reference(text: &str) -> Option<Self> {
        let (first, rest) = text.split_at_checked(1).filter(|_| matches!(text.len(), 5 | 6))?;
        let table = match first {
            "0" => Table::Coil,
            "1" => Table::Discrete,
            "3" => Table::Input,
            "4" => Table::Holding,
            _ => return None,
        };
        Some(Self { table, number: digits::<u16>(rest)?.checked_sub(1)?, bit: None })
    }
}

impl fmt::Display for ModbusAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.table.word(), self.number)?;
        self.bit.map_or(Ok(()), |bit| write!(f, ".{bit}"))
    }
}

/// A part of an S7's memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Area {
    /// `I`, or `E` in German.
    Inputs,
    /// `Q`, or `A` in German.
    Outputs,
    /// `M`
    Markers,
    /// `DBn`
    Block(u16),
}

/// What an S7 address spans.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Width {
    /// This bit of the byte.
    Bit(u8),
    /// One, two or four bytes.
    Bytes(u8),
}

/// Such as `M100.0`, `QW4` or `DB1.DBD4`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct S7Address {
    /// The area.
    pub area: Area,
    /// The first byte.
    pub byte: u16,
    /// The size.
    pub width: Width,
}

impl S7Address {
    /// Reads one, with or without the `%` that TIA Portal puts before it.
    pub fn parse(text: &str) -> Result<Self, Mistake> {
        let upper = text.to_ascii_uppercase().replace(' ', "");
        Self::read(upper.strip_prefix('%').unwrap_or(&upper)).ok_or_else(|| {
            Mistake::new(
                format!("`{}` is not an S7 address", hotwork_core::printable(text)),
                "write it like M100.0, IB2, QW4, DB1.DBX0.7 or DB1.DBD4; bits go from 0 to 7, and bytes up to 65535",
            )
        })
    }

    fn read(text: &str) -> Option<Self> {
        let (area, rest) = match text.strip_prefix("DB") {
            Some(rest) => {
                let (number, rest) = rest.split_once(".DB")?;
                (Area::Block(digits(number).filter(|number| *number > 0)?), rest)
            }
            None => match text.split_at_checked(1)? {
                ("I" | "E", rest) => (Area::Inputs, rest),
                ("Q" | "A", rest) => (Area::Outputs, rest),
                ("M", rest) => (Area::Markers, rest),
                _ => return None,
            },
        };
        let (width, byte) = match rest.split_at_checked(1)? {
            ("B", byte) => (Width::Bytes(1), byte),
            ("W", byte) => (Width::Bytes(2), byte),
            ("D", byte) => (Width::Bytes(4), byte),
            _ => {
                let (byte, bit) = rest.strip_prefix('X').unwrap_or(rest).split_once('.')?;
                (Width::Bit(digits(bit).filter(|bit| *bit < 8)?), byte)
            }
        };
        Some(Self { area, byte: digits(byte)?, width })
    }
}

impl fmt::Display for S7Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.area {
            Area::Inputs => f.write_str("I"),
            Area::Outputs => f.write_str("Q"),
            Area::Markers => f.write_str("M"),
            Area::Block(number) => write!(f, "DB{number}.DB"),
        }?;
        match (self.width, self.area) {
            (Width::Bit(bit), Area::Block(_)) => write!(f, "X{}.{bit}", self.byte),
            (Width::Bit(bit), _) => write!(f, "{}.{bit}", self.byte),
            (Width::Bytes(1), _) => write!(f, "B{}", self.byte),
            (Width::Bytes(2), _) => write!(f, "W{}", self.byte),
            (Width::Bytes(_), _) => write!(f, "D{}", self.byte),
        }
    }
}
