//! OPC UA over its binary TCP protocol, as a server and as a client.

mod certificates;
mod client;
mod nodes;
mod server;

use hotwork_core::Mistake;
use hotwork_plc::{OpcUa, Type};
use opcua::types::{DataTypeId, Variant};

pub(crate) use client::Client;
pub(crate) use server::serve;

const APPLICATION_NAME: &str = "hotwork";
const APPLICATION_URI: &str = "urn:hotwork";

/// The user and the password, if there is one.
fn login(settings: &OpcUa) -> Result<Option<(String, String)>, Mistake> {
    let with_password = |(user, variable): &(String, String)| {
        Ok((user.clone(), crate::secret(variable, "plc.opcua.password_env")?))
    };
    settings.login.as_ref().map(with_password).transpose()
}

fn runtime() -> Result<tokio::runtime::Runtime, Mistake> {
    let built = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build();
    built.map_err(|error| {
        Mistake::new(format!("OPC UA cannot start: {error}"), "close some programs, and try again")
    })
}

/// The types of OPC 30000, which maps IEC 61131-3 to OPC UA.
fn data_type(kind: Type) -> DataTypeId {
    match kind {
        Type::Bool => DataTypeId::Boolean,
        Type::SInt => DataTypeId::SByte,
        Type::USInt => DataTypeId::Byte,
        Type::Int => DataTypeId::Int16,
        Type::UInt => DataTypeId::UInt16,
        Type::DInt => DataTypeId::Int32,
        Type::UDInt => DataTypeId::UInt32,
        Type::Real => DataTypeId::Float,
        Type::LReal => DataTypeId::Double,
    }
}

/// A raw number that fits its type.
fn variant(kind: Type, raw: f64) -> Variant {
    match kind {
        Type::Bool => (raw != 0.0).into(),
        Type::SInt => (raw as i8).into(),
        Type::USInt => (raw as u8).into(),
        Type::Int => (raw as i16).into(),
        Type::UInt => (raw as u16).into(),
        Type::DInt => (raw as i32).into(),
        Type::UDInt => (raw as u32).into(),
        Type::Real => (raw as f32).into(),
        Type::LReal => raw.into(),
    }
}

/// The number in a value, and its type unless that has 64 whole bits.
fn number(value: &Variant) -> Option<(f64, Option<Type>)> {
    Some(match *value {
        Variant::Boolean(on) => (on.into(), Some(Type::Bool)),
        Variant::SByte(raw) => (raw.into(), Some(Type::SInt)),
        Variant::Byte(raw) => (raw.into(), Some(Type::USInt)),
        Variant::Int16(raw) => (raw.into(), Some(Type::Int)),
        Variant::UInt16(raw) => (raw.into(), Some(Type::UInt)),
        Variant::Int32(raw) => (raw.into(), Some(Type::DInt)),
        Variant::UInt32(raw) => (raw.into(), Some(Type::UDInt)),
        Variant::Int64(raw) => (raw as f64, None),
        Variant::UInt64(raw) => (raw as f64, None),
        Variant::Float(raw) => (raw.into(), Some(Type::Real)),
        Variant::Double(raw) => (raw, Some(Type::LReal)),
        _ => return None,
    })
}
