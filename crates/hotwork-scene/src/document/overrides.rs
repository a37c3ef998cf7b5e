//! `--set KEY=VALUE`, applied to the tree before anything is checked.
//!
//! A key is a dotted path. An entry of a list is chosen by its `name` or its index from 0, or is
//! left out where there is only one. An empty value takes the key away.

use hotwork_core::{did_you_mean, nearest, printable};

use super::syntax::{parse_value, value_mend};
use super::{Entry, Item, Origin, Value};
use crate::checker::{Checker, Spot};
use crate::schema::is_list_of_tables;

/// No key of a scene lies deeper than this.
const MAX_DOTS: usize = 16;

/// The message and the mend.
type Refusal = (String, String);

pub(crate) fn apply_overrides(root: &mut Item, overrides: &[String], checker: &mut Checker) {
    for flag in overrides {
        let origin = Origin::Flag(flag.clone());
        if let Err((message, mend)) = apply(root, flag, &origin) {
            let key = flag.split('=').next().unwrap_or_default().trim().to_owned();
            checker.error(&Spot { key, origin }, message, mend);
        }
    }
}

fn apply(root: &mut Item, flag: &str, origin: &Origin) -> Result<(), Refusal> {
    let well_formed = |(key, _): &(&str, &str)| {
        key.split('.').all(|part| !part.trim().is_empty()) && key.matches('.').count() <= MAX_DOTS
    };
    let (key, text) = flag.split_once('=').filter(well_formed).ok_or_else(|| {
        (
            "this is not KEY=VALUE".to_owned(),
            "write it like `--set billet.steel=1045` or `--set \"step.0.for=10 s\"`".to_owned(),
        )
    })?;
    let (key, text) = (key.trim().replace('[', ".").replace(']', ""), text.trim());
    let value = match parse_value(text, origin) {
        _ if text.is_empty() => None,
        Ok(item) => Some(item),
        Err(cause) if text.starts_with(['[', '{', '"']) => {
            return Err((format!("the value is not valid TOML: {cause}"), value_mend(text)));
        }
        Err(_) => Some(Item { value: Value::Text(text.to_owned()), origin: origin.clone() }),
    };
    if let Some((list, _)) =
        key.split_once('.').filter(|(list, _)| is_list_of_tables(list) && root.get(list).is_none())
    {
        return Err((
            format!("the scene has no `[[{list}]]`"),
            "add one to the scene file".to_owned(),
        ));
    }
    Setting { key: &key, origin }.set(root, &key, value)
}

struct Setting<'a> {
    key: &'a str,
    origin: &'a Origin,
}

impl Setting<'_> {
    /// The part of the key that has been followed when `rest` is left.
    fn followed(&self, rest: &str) -> String {
        printable(self.key[..self.key.len() - rest.len()].trim_end_matches('.'))
    }

    fn set(&self, item: &mut Item, rest: &str, value: Option<Item>) -> Result<(), Refusal> {
        let (first, later) = rest.split_once('.').unwrap_or((rest, ""));
        match &mut item.value {
            Value::Table(entries) => {
                // A joint's name may hold a dot.
                let (key, later) = if entries.iter().any(|entry| entry.key == rest) {
                    (rest, "")
                } else {
                    (first, later)
                };
                let index = match entries.iter().position(|entry| entry.key == key) {
                    Some(index) => index,
                    None if value.is_none() => {
                        let message = format!(
                            "`{}` is not in the scene, so an empty value cannot take it away",
                            printable(self.key)
                        );
                        return Err((message, "give a value after the `=`".to_owned()));
                    }
                    None => {
                        let item =
                            Item { value: Value::Table(Vec::new()), origin: self.origin.clone() };
                        entries.push(Entry {
                            key: key.to_owned(),
                            key_origin: self.origin.clone(),
                            item,
                        });
                        entries.len() - 1
                    }
                };
                match value {
                    _ if !later.is_empty() => {
                        return self.set(&mut entries[index].item, later, value);
                    }
                    Some(value) => entries[index].item = value,
                    None => _ = entries.remove(index),
                }
            }
            Value::List(items) => match (self.choose(items, rest)?, value) {
                ((index, ""), Some(value)) => items[index] = value,
                ((index, ""), None) => _ = items.remove(index),
                ((index, later), value) => return self.set(&mut items[index], later, value),
            },
            Value::Broken => {}
            _ => {
                let followed = self.followed(rest);
                return Err((
                    format!(
                        "`{followed}` is {}, which has no `{}`",
                        item.shown(),
                        printable(first)
                    ),
                    format!("set `{followed}` as a whole"),
                ));
            }
        }
        Ok(())
    }

    /// The entry of a list that the start of `rest` means, and what is then left of the key.
    fn choose<'k>(&self, items: &[Item], rest: &'k str) -> Result<(usize, &'k str), Refusal> {
        let after = |name: &str| {
            rest.strip_prefix(name)
                .and_then(|later| later.strip_prefix('.').or(later.is_empty().then_some("")))
        };
        let named = items
            .iter()
            .enumerate()
            .filter_map(|(index, item)| Some((index, after(item.name()?)?)));
        let (first, later) = rest.split_once('.').unwrap_or((rest, ""));
        let (list, count) = (self.followed(rest), items.len());
        let names = || items.iter().filter_map(Item::name);
        if let Some(found) = named.min_by_key(|(_, later)| later.len()) {
            return Ok(found);
        }
        match (first.parse::<usize>(), items) {
            (Ok(index), _) if index < count => Ok((index, later)),
            (Ok(index), _) => Err((
                format!("there is no `{list}.{index}`"),
                format!("there are {count}, and they count from 0"),
            )),
            (_, [only])
                if later.is_empty()
                    || only.get(first).is_some()
                    || nearest(first, names()).is_none() =>
            {
                Ok((0, rest))
            }
            _ if !later.is_empty()
                && items.iter().all(|item| item.get(first).is_none())
                && names().next().is_some() =>
            {
                Err((
                    format!("no `{list}` is named `{}`", printable(first)),
                    did_you_mean(first, names()),
                ))
            }
            _ => {
                let example = printable(items.first().and_then(Item::name).unwrap_or("0"));
                // A first part that no entry has as a key was meant as a name.
                let is_key = later.is_empty() || items.iter().any(|item| item.get(first).is_some());
                let rest = if is_key { rest } else { later };
                let mend = format!(
                    "say which by its name or its index, as in `{list}.{example}.{}`",
                    printable(rest)
                );
                Err((format!("`{list}` has {count} entries"), mend))
            }
        }
    }
}
