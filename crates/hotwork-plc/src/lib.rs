//! Internal to hotwork, with no stable API: tags, their addresses, and what a controller is to a run.
//!
//! A [`Tag`] is one named value in SI units. A [`Binding`] says where a controller finds it, and in
//! which type and scale. There are no sockets here: `hotwork-link` has the protocols.

mod address;
mod binding;
mod condition;
mod controller;
mod measure;
mod settings;
mod tag;
mod wire;

pub use address::{Area, ModbusAddress, S7Address, Table, Width};
pub use binding::{Binding, overlaps};
pub use condition::{Comparison, Condition, Test};
pub use controller::{Change, Controller, Part, Timing};
pub use measure::Measure;
pub use settings::{Clock, Handshake, Link, Mes, Modbus, OpcUa, OpcUaRole, Plc, S7, Security};
pub use tag::{Flow, Form, Tag, TagId, Values};
pub use wire::{Type, Wire};
