//! Tables and lists, and the macros that declare their keys.
//!
//! [`keys!`] states each key once, with its type, its format and its description. From that come a
//! struct, its reader and its schema. A key that is declared and never used is dead code, which the
//! compiler reports.

use std::marker::PhantomData;

use hotwork_core::{did_you_mean, nearest};
use serde_json::{Value as Json, json};

use super::{Field, Format, OneOf};
use crate::checker::{Checker, Spot};
use crate::document::{Entry, Item, Value};
use crate::schema::is_top_level_value;

/// Most entries of any list.
const MAX_ENTRIES: usize = 10_000;

/// What the schema says of one key.
pub(crate) struct Key {
    pub name: &'static str,
    pub description: &'static str,
    pub required: bool,
    pub schema: Json,
}

/// A table whose keys are fixed.
pub(crate) trait Keys: Sized {
    /// Every key. One that is a word of Rust has `r#` before it.
    const NAMES: &[&str];
    /// Keys that the format has, and that this version cannot act on.
    const LATER: &[&str];

    fn read(table: &mut TableReader) -> Self;

    fn describe() -> Vec<Key>;
}

/// Declares a table's keys. Each is `required` or `optional`.
macro_rules! keys {
    ($(
        $(#[$outer:meta])*
        struct $table:ident {
            $($(#[doc = $doc:literal])+ $key:ident: $value:ty = $need:ident($format:expr),)*
        }
        $(later $later:expr;)?
    )+) => {$(
        $(#[$outer])*
        pub(crate) struct $table {
            $($(#[doc = $doc])+ pub $key: $crate::format::Field<$value>,)*
        }

        impl $crate::format::Keys for $table {
            const NAMES: &[&str] = &[$(stringify!($key)),*];
            const LATER: &[&str] = [$(&$later as &[&str],)? &[]][0];

            fn read(_table: &mut $crate::format::TableReader) -> Self {
                Self { $($key: _table.$need(stringify!($key), &$format),)* }
            }

            fn describe() -> Vec<$crate::format::Key> {
                vec![$($crate::format::Key {
                    name: stringify!($key),
                    description: concat!($($doc),+),
                    required: stringify!($need) == "required",
                    schema: $crate::format::Format::schema(&$format),
                }),*]
            }
        }
    )+};
}

/// Declares a table whose keys depend on the word under one key, and the format that reads it.
macro_rules! choice {
    ($(
        $(#[$outer:meta])*
        enum $choice:ident by $tag:literal {
            $($(#[doc = $doc:literal])+ $word:literal => $variant:ident($table:ty),)+
        }
        $(later $later:expr;)?
    )+) => {$(
        $(#[$outer])*
        pub(crate) enum $choice {
            $($(#[doc = $doc])+ $variant(Box<$table>),)+
        }

        impl $choice {
            pub fn format() -> $crate::format::Tagged<Self> {
                use $crate::format::{Keys, TableReader, Tagged, Variant};
                let variants = vec![$(Variant {
                    word: $word,
                    description: concat!($($doc),+),
                    describe: <$table>::describe,
                    read: |entries, at, checker| {
                        Self::$variant(Box::new(TableReader::read(entries, Some($tag), at, checker)))
                    },
                }),+];
                Tagged { tag: $tag, variants, later: [$(&$later as &[&str],)? &[]][0] }
            }
        }
    )+};
}

pub(crate) use {choice, keys};

fn plain(name: &str) -> &str {
    name.trim_start_matches("r#")
}

fn not_yet(at: &Spot, subject: &str, checker: &mut Checker) {
    checker.error(
        at,
        format!("{subject} is part of the scene format, but this version cannot do it yet"),
        "take it out, or use a later version of hotwork",
    );
}

/// Reads the keys of one table.
pub(crate) struct TableReader<'a, 'c> {
    entries: &'a [Entry],
    at: &'a Spot,
    /// Keys that an unknown key was probably meant to be.
    misspelt: Vec<&'static str>,
    checker: &'a mut Checker<'c>,
}

impl<'a, 'c> TableReader<'a, 'c> {
    /// Reads a table. `tag` is a key that has been read already.
    pub fn read<T: Keys>(
        entries: &'a [Entry],
        tag: Option<&'static str>,
        at: &'a Spot,
        checker: &'a mut Checker<'c>,
    ) -> T {
        let names = || T::NAMES.iter().map(|name| plain(name));
        let unused: Vec<&str> =
            names().filter(|name| entries.iter().all(|entry| entry.key != *name)).collect();
        let mut misspelt = Vec::new();
        for Entry { key, key_origin, .. } in entries {
            if tag == Some(key) || names().any(|name| name == key) {
                continue;
            }
            let spot = at.inner(key, key_origin);
            if T::LATER.contains(&key.as_str()) {
                not_yet(&spot, &spot.to_string(), checker);
                continue;
            }
            let near =
                nearest(key, unused.iter().copied()).or_else(|| by_another_name(key, &unused));
            misspelt.extend(near);
            let mend = match near {
                Some(near) => did_you_mean(near, [near]),
                None if !at.key.is_empty() && is_top_level_value(key) => {
                    "it is a top-level key: move it above the first `[table]` line".to_owned()
                }
                None => did_you_mean(key, tag.into_iter().chain(names())),
            };
            checker.error(&spot, format!("{spot} is an unknown key"), mend);
        }
        T::read(&mut Self { entries, at, misspelt, checker })
    }

    pub fn optional<F: Format>(&mut self, name: &str, format: &F) -> Field<F::Value> {
        let name = plain(name);
        match self.entries.iter().find(|entry| entry.key == name) {
            Some(Entry { item, .. }) => {
                format.field(item, self.at.inner(name, &item.origin), self.checker)
            }
            None => Field {
                at: self.at.inner(name, &self.at.origin),
                value: None,
                given: self.misspelt.contains(&name),
            },
        }
    }

    pub fn required<F: Format>(&mut self, name: &str, format: &F) -> Field<F::Value> {
        let field = self.optional(name, format);
        if !field.given {
            self.checker.error(
                &field.at,
                format!("{} is missing", field.at),
                format!("add `{}`: {}", plain(name), format.expected()),
            );
        }
        Field { given: true, ..field }
    }
}

/// The key that a word is a likely guess at, though it is spelt nothing like it.
fn by_another_name(word: &str, unused: &[&'static str]) -> Option<&'static str> {
    let meant: &[&str] = match word {
        "duration" | "time" => &["for", "over"],
        "for" => &["over"],
        "over" => &["for"],
        "temperature" | "temp" => &["at"],
        "medium" | "quenchant" => &["in"],
        "in" => &["medium"],
        "grade" | "material" | "alloy" => &["steel"],
        "path" | "urdf" | "filename" => &["file"],
        "radius" => &["diameter"],
        "height" => &["thickness", "length"],
        "location" | "translation" | "origin" => &["position"],
        "look_at" => &["target"],
        "target" | "joints" => &["to"],
        "intensity" => &["illuminance", "luminance"],
        "type" | "action" => &["kind", "do"],
        "robot" => &["machine"],
        _ => &[],
    };
    unused.iter().copied().find(|name| meant.contains(name))
}

fn table_schema(keys: Vec<Key>) -> Json {
    let required: Vec<&str> =
        keys.iter().filter(|key| key.required).map(|key| plain(key.name)).collect();
    let property = |mut key: Key| {
        let of_format = key.schema["description"].as_str().unwrap_or_default();
        key.schema["description"] = format!("{} {of_format}", key.description).trim().into();
        (plain(key.name).to_owned(), key.schema)
    };
    let properties: serde_json::Map<_, _> = keys.into_iter().map(property).collect();
    json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false })
}

/// A table with the keys of `T`.
pub(crate) struct Table<T>(PhantomData<T>);

impl<T> Table<T> {
    pub const OF_KEYS: Self = Self(PhantomData);
}

impl<T: Keys> Format for Table<T> {
    type Value = T;

    fn read(&self, item: &Item, at: &Spot, checker: &mut Checker) -> Option<T> {
        match &item.value {
            Value::Table(entries) => Some(TableReader::read(entries, None, at, checker)),
            _ => self.refuse(item, at, checker),
        }
    }

    fn schema(&self) -> Json {
        table_schema(T::describe())
    }

    fn expected(&self) -> String {
        format!(
            "one table, with keys such as `{}`",
            T::NAMES.first().map_or("", |name| plain(name))
        )
    }
}

/// One of the tables that a [`Tagged`] can be.
pub(crate) struct Variant<T> {
    pub word: &'static str,
    pub description: &'static str,
    pub describe: fn() -> Vec<Key>,
    pub read: fn(&[Entry], &Spot, &mut Checker) -> T,
}

/// A table whose keys depend on the word under its tag.
pub(crate) struct Tagged<T> {
    pub tag: &'static str,
    pub variants: Vec<Variant<T>>,
    /// Words that the format has, and that this version cannot act on.
    pub later: &'static [&'static str],
}

impl<T> Tagged<T> {
    fn words(&self) -> OneOf<usize> {
        OneOf(self.variants.iter().map(|variant| variant.word).zip(0..).collect())
    }
}

impl<T> Format for Tagged<T> {
    type Value = T;

    fn read(&self, item: &Item, at: &Spot, checker: &mut Checker) -> Option<T> {
        let Value::Table(entries) = &item.value else {
            return self.refuse(item, at, checker);
        };
        let Some(word) = item.get(self.tag) else {
            let meant = |entry: &&Entry| {
                nearest(&entry.key, [self.tag])
                    .or(by_another_name(&entry.key, &[self.tag]))
                    .is_some()
            };
            let is_word = |entry: &&Entry| {
                self.variants.iter().any(|variant| entry.item.text() == Some(variant.word))
            };
            if let Some(entry) = entries.iter().filter(is_word).find(meant) {
                let spot = at.inner(&entry.key, &entry.key_origin);
                return checker.fail(
                    &spot,
                    format!("{spot} is an unknown key"),
                    did_you_mean(self.tag, [self.tag]),
                );
            }
            let spot = at.inner(self.tag, &at.origin);
            return checker.fail(
                &spot,
                format!("{spot} is missing"),
                format!("add `{}`: {}", self.tag, self.words().expected()),
            );
        };
        let spot = at.inner(self.tag, &word.origin);
        if word.text().is_some_and(|word| self.later.contains(&word)) {
            not_yet(&spot, &format!("{spot} = {}", word.shown()), checker);
            return None;
        }
        let index = self.words().field(word, spot, checker).value?;
        Some((self.variants[index].read)(entries, at, checker))
    }

    fn schema(&self) -> Json {
        let variant = |variant: &Variant<T>| {
            let schema = json!({ "const": variant.word });
            let tag =
                Key { name: self.tag, description: variant.description, required: true, schema };
            table_schema(std::iter::once(tag).chain((variant.describe)()).collect())
        };
        json!({ "type": "object", "oneOf": self.variants.iter().map(variant).collect::<Vec<_>>() })
    }

    fn expected(&self) -> String {
        format!("a table such as {{ {} = \"{}\", ... }}", self.tag, self.variants[0].word)
    }
}

/// A list of values of one format.
pub(crate) struct List<F>(pub F);

impl<F: Format> Format for List<F> {
    type Value = Vec<Field<F::Value>>;

    fn read(&self, item: &Item, at: &Spot, checker: &mut Checker) -> Option<Self::Value> {
        match &item.value {
            Value::List(items) if items.len() > MAX_ENTRIES => checker.fail(
                at,
                format!("{at} has {} entries", items.len()),
                format!("the limit is {MAX_ENTRIES}"),
            ),
            Value::List(items) => {
                let field = |(index, item): (usize, &Item)| {
                    let label = item
                        .name()
                        .filter(|name| !name.trim().is_empty())
                        .map_or(index.to_string(), str::to_owned);
                    self.0.field(item, at.inner(&label, &item.origin), checker)
                };
                Some(items.iter().enumerate().map(field).collect())
            }
            Value::Table(_) if !at.key.contains('.') => checker.fail(
                at,
                format!("{at} is one table, but must be a list of them"),
                format!("write `[[{}]]`, with double brackets", at.key),
            ),
            _ => self.refuse(item, at, checker),
        }
    }

    fn schema(&self) -> Json {
        json!({ "type": "array", "items": self.0.schema(), "maxItems": MAX_ENTRIES })
    }

    fn expected(&self) -> String {
        format!("a list in square brackets, each entry {}", self.0.expected())
    }
}

/// A table whose keys are the user's own names. Its values are left to be read once the names are known.
pub(crate) struct Map {
    /// The schema of each value.
    pub each: Json,
    /// Such a table.
    pub example: &'static str,
}

impl Format for Map {
    type Value = Vec<Entry>;

    fn read(&self, item: &Item, at: &Spot, checker: &mut Checker) -> Option<Vec<Entry>> {
        match &item.value {
            Value::Table(entries) => Some(entries.clone()),
            _ => self.refuse(item, at, checker),
        }
    }

    fn schema(&self) -> Json {
        json!({ "type": "object", "additionalProperties": self.each })
    }

    fn expected(&self) -> String {
        format!("a table such as {}", self.example)
    }
}
