//! `[[tag]]`: where a controller finds each tag, and in what form.

use hotwork_core::{Mistake, printable};
use hotwork_plc::{
    Binding, Flow, Form, Link, Modbus, ModbusAddress, OpcUaRole, S7Address, Tag, Type, Width, Wire,
    overlaps,
};

use crate::build::Builder;
use crate::document::Item;
use crate::format::{Field, Keys};
use crate::keys::TagKeys;

impl Builder<'_, '_> {
    pub(super) fn variables(&mut self, rows: &[&TagKeys]) {
        for keys in rows {
            let Some((name, form)) = keys.name.get().zip(keys.variable.value) else { continue };
            if self.tags.find(name).is_some() {
                let message = format!("there is already a tag `{}`", printable(name));
                self.checker.error(
                    &keys.name.at,
                    message,
                    "give it another name, or leave `variable` out",
                );
            } else if name
                .contains(|letter: char| letter.is_whitespace() || "<>=!()".contains(letter))
            {
                let message = format!(
                    "{} holds a space or a sign, so no condition could name it",
                    keys.name.at
                );
                self.checker.error(&keys.name.at, message, "use letters, digits, `_` and `.`");
            }
            self.tags.offer(Tag::command(name, form, "A variable of the scene."));
        }
    }

    pub(super) fn bindings(&mut self, rows: &[&TagKeys], link: &Link) -> Option<Vec<Binding>> {
        let built: Vec<_> = rows.iter().map(|keys| self.binding(keys, link)).collect();
        let is_whole = built.iter().all(Option::is_some);
        let (rows, bindings): (Vec<&TagKeys>, Vec<_>) =
            rows.iter().zip(built).filter_map(|(keys, binding)| Some((*keys, binding?))).unzip();
        let mut seen = std::collections::HashSet::new();
        for (keys, binding) in
            rows.iter().zip(&bindings).filter(|(_, binding)| !seen.insert(binding.tag))
        {
            let message =
                format!("`{}` is mapped twice", printable(&self.tags.get(binding.tag).name));
            self.checker.error(
                &keys.name.at,
                message,
                "give all its addresses in one `[[tag]]`, or in one row",
            );
        }
        for (key, earlier, later) in overlaps(&bindings) {
            let field = |row: usize| match key {
                "modbus" => &rows[row].modbus,
                "s7" => &rows[row].s7,
                _ => &rows[row].opcua,
            };
            let [first, second] = [earlier, later].map(|row| {
                let (name, kind) =
                    (&self.tags.get(bindings[row].tag).name, bindings[row].wire.kind);
                let address = printable(field(row).get().map_or("", String::as_str));
                format!("`{}` ({} at {address})", printable(name), kind.word())
            });
            let mend = match key {
                "modbus" => {
                    "move one of them: an int takes one register, a real or a dint two, and an lreal four"
                }
                "s7" => "move one of them: addresses count bytes, so the one after DBD0 is DBD4",
                _ => "give each its own node",
            };
            self.checker.error(&field(later).at, format!("{second} overlaps {first}"), mend);
        }
        is_whole.then_some(bindings)
    }

    fn address<T>(
        &mut self,
        field: &Field<String>,
        parse: fn(&str) -> Result<T, Mistake>,
    ) -> Option<Option<T>> {
        match field.get() {
            Some(text) => self.mistaken(&field.at, parse(text)).map(Some),
            None => (!field.given).then_some(None),
        }
    }

    fn binding(&mut self, keys: &TagKeys, link: &Link) -> Option<Binding> {
        let modbus = self.address(&keys.modbus, ModbusAddress::parse);
        let s7 = self.address(&keys.s7, S7Address::parse);
        let id = self.tag(keys.name.get()?, &keys.name.at)?;
        let row = self.input(&keys.name.at);
        self.tags.rows.insert(id, row);
        let [start, safe] = [&keys.start, &keys.safe].map(|value| {
            (value.given && self.is_command(id, &value.at))
                .then(|| self.tag_value(id, value))
                .flatten()
        });
        let tag = &mut self.tags.tags[id.index()];
        (tag.start, tag.safe) = (start.unwrap_or(tag.start), safe);
        let (form, to_plc) = (tag.form, keys.direction.or(tag.flow == Flow::Reading));
        if !to_plc && !self.is_command(id, &keys.direction.at) {
            return None;
        }
        let (modbus, s7) = (modbus?, s7?);
        let wire = self.wire(keys, form, modbus, s7)?;
        let unit = keys.unit.value.clone();
        let binding = Binding {
            written: written(keys),
            tag: id,
            to_plc,
            wire,
            unit,
            modbus,
            s7,
            node: keys.opcua.value.clone(),
        };
        self.check_reach(keys, &binding, link)?;
        self.warn_of_slips(keys, &binding, form, link);
        Some(binding)
    }

    /// What is allowed, and seldom meant.
    fn warn_of_slips(&mut self, keys: &TagKeys, row: &Binding, form: Form, link: &Link) {
        let serves_all =
            matches!(&link.opcua, Some(opcua) if matches!(opcua.role, OpcUaRole::Server(_)));
        let places = [
            (&keys.modbus, link.modbus.is_some()),
            (&keys.s7, link.s7.is_some()),
            (&keys.opcua, link.opcua.is_some()),
        ];
        let is_carried =
            serves_all || places.iter().any(|(field, is_open)| field.given && *is_open);
        let unit = form.measure().unit();
        if let Some((field, _)) = places
            .iter()
            .find(|(field, _)| field.given && !is_carried && !self.checker.has_errors())
        {
            let message = format!(
                "{} is for a protocol that `[plc]` does not have, so nothing carries the tag",
                field.at
            );
            self.checker.warn(
                &field.at,
                message,
                "add that protocol, or an address for the one that is there",
            );
        } else if row.wire.kind.whole_range().is_some()
            && !keys.unit.given
            && !keys.scale.given
            && ["m", "rad"].contains(&unit.split('/').next().unwrap_or_default())
        {
            let message = format!("{} travels as a whole number of {unit}", keys.name.at);
            self.checker.warn(
                &keys.name.at,
                message,
                "give a `unit` such as \"mm\" or \"deg\", or a `scale`",
            );
        } else if row
            .modbus
            .is_some_and(|at| at.table == hotwork_plc::Table::Holding && at.number == 40_001)
        {
            let message = format!("{} counts from zero, as on the wire", keys.modbus.at);
            self.checker.warn(
                &keys.modbus.at,
                message,
                "what a manual calls 40001 is \"holding:0\"",
            );
        }
    }

    fn wire(
        &mut self,
        keys: &TagKeys,
        form: Form,
        modbus: Option<ModbusAddress>,
        s7: Option<S7Address>,
    ) -> Option<Wire> {
        let in_bit = modbus.map(|address| address.table.has_bits() || address.bit.is_some());
        let usual = match (s7.map(|address| address.width), form, in_bit) {
            (Some(Width::Bit(_)), ..) | (None, _, Some(true)) | (None, Form::Switch, None) => {
                Type::Bool
            }
            (Some(Width::Bytes(1)), ..) => Type::USInt,
            (Some(Width::Bytes(2)), ..) | (None, Form::Switch | Form::Count, Some(false)) => {
                Type::Int
            }
            (_, Form::Real(_), _) => Type::Real,
            _ => Type::DInt,
        };
        // A switch in a whole register is a number on the wire.
        let kind = match keys.r#type.or(usual) {
            Type::Bool if in_bit == Some(false) && s7.is_none() && form == Form::Switch => {
                Type::Int
            }
            kind => kind,
        };
        let word = kind.word();
        let s7_fits = |address: S7Address| match address.width {
            Width::Bit(_) => kind == Type::Bool,
            Width::Bytes(bytes) => kind != Type::Bool && usize::from(bytes) == kind.bytes().min(4),
        };
        let ordered = [&keys.word_order, &keys.byte_order].into_iter().find(|order| order.given);
        let scaled = [
            (&keys.unit.at, keys.unit.given),
            (&keys.scale.at, keys.scale.given),
            (&keys.offset.at, keys.offset.given),
        ];
        let scaled = scaled.into_iter().find(|(_, given)| *given).map(|(at, _)| at);
        let (at, cause, mend) = if keys.r#type.is_bad() {
            return None;
        } else if kind == Type::Bool && form != Form::Switch {
            (
                &keys.name.at,
                "is a number, and does not fit into one bit".to_owned(),
                "give it a register, a word or a double word",
            )
        } else if in_bit
            .is_some_and(|in_bit| in_bit != (kind == Type::Bool) || !in_bit && kind.bytes() == 1)
        {
            (
                &keys.modbus.at,
                format!("cannot hold the type `{word}`"),
                "a coil, a discrete input or a register's bit holds a bool, and registers hold 16 bits or more",
            )
        } else if s7.is_some_and(|address| !s7_fits(address)) {
            (
                &keys.s7.at,
                format!("is not as wide as the type `{word}`"),
                "use a bit for a bool, B for a byte, W for an int, and D for a dint, a real or an lreal",
            )
        } else if let Some(order) = ordered.filter(|_| in_bit != Some(false)) {
            (&order.at, "is given, but the tag is in no Modbus register".to_owned(), "take it out")
        } else if let Some(at) = scaled.filter(|_| form == Form::Switch) {
            (at, "is given, but the tag is a switch".to_owned(), "take it out")
        } else if keys.scale.value == Some(0.0) {
            (&keys.scale.at, "is zero".to_owned(), "write 10 for tenths, or leave it out")
        } else {
            let unit = keys.unit.get().map_or(Ok((1.0, 0.0)), |unit| form.measure().to_unit(unit));
            let ((gain, offset), scale) = (self.mistaken(&keys.unit.at, unit)?, keys.scale.or(1.0));
            return Some(Wire {
                gain: gain * scale,
                offset: offset * scale + keys.offset.or(0.0),
                low_word_first: keys.word_order.or(false),
                low_byte_first: keys.byte_order.or(false),
                ..Wire::plain(kind, form)
            });
        };
        self.checker.fail(at, format!("{at} {cause}"), mend)
    }

    /// Whether the value can get to where it is going.
    fn check_reach(&mut self, keys: &TagKeys, binding: &Binding, link: &Link) -> Option<()> {
        let read_only = binding.modbus.is_some_and(|address| !address.table.is_writable());
        let is_client = matches!(link.modbus, Some(Modbus::Client { .. }));
        let (at, cause, mend) = if binding.modbus_span().is_some_and(|(_, span)| span.end > 1 << 16)
        {
            (&keys.modbus.at, "runs past the last register, 65535", "move it down")
        } else if binding.s7_span().is_some_and(|(_, span)| span.end > 1 << 16) {
            (&keys.s7.at, "runs past the last byte, 65535", "move it down")
        } else if read_only && is_client && binding.to_plc {
            (
                &keys.modbus.at,
                "is in a table that a Modbus client cannot write, so the controller would never get it",
                "use `holding` or `coil`",
            )
        } else if read_only && !is_client && !binding.to_plc {
            (
                &keys.modbus.at,
                "is in a table that the controller cannot write, and the tag is a command",
                "use `holding` or `coil`, or `direction = \"to_plc\"` if it is only to be read",
            )
        } else if binding.node.as_ref().is_some_and(|node| !is_node_id(node)) {
            (
                &keys.opcua.at,
                "is not a node id",
                "write it like \"ns=2;s=Cell.Grip\" or \"ns=3;i=1001\"; hotwork's own server needs none",
            )
        } else {
            if matches!(&link.opcua, Some(opcua) if matches!(opcua.role, OpcUaRole::Server(_)))
                && keys.opcua.given
            {
                let message =
                    format!("{} has no effect while hotwork is the server", keys.opcua.at);
                self.checker.warn(
                    &keys.opcua.at,
                    message,
                    "the server has each tag at \"ns=2;s=\" and its name",
                );
            }
            return Some(());
        };
        self.checker.fail(at, format!("{at} {cause}"), mend)
    }
}

/// A row's keys as a map's file has them.
fn written(keys: &TagKeys) -> Vec<(&'static str, String)> {
    let word = |field: &Field<bool>, words: [&str; 2]| {
        field.value.map(|second| words[usize::from(second)].to_owned())
    };
    let value = |field: &Field<Item>| {
        field.get().map(|item| item.text().map_or_else(|| item.shown(), str::to_owned))
    };
    let cells = [
        keys.name.value.clone(),
        keys.variable.value.map(|form| form.word().to_owned()),
        keys.modbus.value.clone(),
        keys.s7.value.clone(),
        keys.opcua.value.clone(),
        keys.r#type.value.map(|kind| kind.word().to_owned()),
        keys.unit.value.clone(),
        keys.scale.value.map(|scale| scale.to_string()),
        keys.offset.value.map(|offset| offset.to_string()),
        word(&keys.word_order, ["high_first", "low_first"]),
        word(&keys.byte_order, ["high_first", "low_first"]),
        word(&keys.direction, ["from_plc", "to_plc"]),
        value(&keys.start),
        value(&keys.safe),
    ];
    map_columns().zip(cells).filter_map(|(key, cell)| Some((key, cell?))).collect()
}

/// The keys of `[[tag]]`, in order.
pub fn map_columns() -> impl Iterator<Item = &'static str> {
    TagKeys::NAMES.iter().map(|name| name.trim_start_matches("r#"))
}

/// The text form of OPC 10000-6, 5.3.1.10.
fn is_node_id(text: &str) -> bool {
    let identifier = match text.strip_prefix("ns=").map(|rest| rest.split_once(';')) {
        Some(Some((index, rest))) if index.parse::<u16>().is_ok() => rest,
        Some(_) => return false,
        None => text,
    };
    match identifier.split_once('=') {
        Some(("i", number)) => number.parse::<u32>().is_ok(),
        Some(("s" | "g" | "b", name)) => !name.is_empty(),
        _ => false,
    }
}
