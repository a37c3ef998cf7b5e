//! The scene's list of tags: offering one, and finding it by name in a condition or a value.

use std::collections::{BTreeSet, HashMap};

use hotwork_core::{Mistake, nearest, printable};
use hotwork_plc::{Change, Condition, Flow, Tag, TagId};

use crate::build::Builder;
use crate::checker::Spot;
use crate::document::{Entry, Item, Value};
use crate::format::{Field, Format, TagValue};

#[derive(Default)]
pub(crate) struct TagList {
    pub tags: Vec<Tag>,
    by_name: HashMap<String, TagId>,
    /// The `[[tag]]` or the row that maps each.
    pub rows: HashMap<TagId, hotwork_record::machines::Input>,
    /// Those that the scene names.
    pub named: BTreeSet<TagId>,
    /// An error has kept some device from offering its tags, so an unknown name is no new error.
    pub incomplete: bool,
}

impl TagList {
    /// Adds a tag. If its name is taken it gets a number.
    pub fn offer(&mut self, mut tag: Tag) -> TagId {
        let (id, stem) = (TagId(self.tags.len() as u32), tag.name.clone());
        for number in 2.. {
            if !self.by_name.contains_key(&tag.name) {
                break;
            }
            tag.name = format!("{stem}_{number}");
        }
        self.by_name.insert(tag.name.clone(), id);
        self.tags.push(tag);
        id
    }

    pub fn get(&self, id: TagId) -> &Tag {
        &self.tags[id.index()]
    }

    pub fn find(&self, name: &str) -> Option<TagId> {
        self.by_name.get(name).copied()
    }

    fn unknown(&self, name: &str) -> Mistake {
        let names = || self.tags.iter().map(|tag| tag.name.as_str());
        let near = nearest(name, names()).or_else(|| {
            names().find(|known| known.strip_suffix(name).is_some_and(|rest| rest.ends_with('.')))
        });
        let mend = match near {
            None if name.starts_with("safety.") && self.find("safety.ok").is_none() => {
                "add a `[safety]` table, which gives the cell those tags".to_owned()
            }
            Some(near) => {
                format!("did you mean `{}`? `hotwork tags` lists them all", printable(near))
            }
            None => {
                "`hotwork tags` lists them; a `[[tag]]` with `variable = \"bool\"` makes a new one"
                    .to_owned()
            }
        };
        Mistake { message: format!("there is no tag `{}`", printable(name)), mend }
    }
}

impl Builder<'_, '_> {
    pub(super) fn mistaken<T>(&mut self, at: &Spot, result: Result<T, Mistake>) -> Option<T> {
        result.map_or_else(
            |Mistake { message, mend }| self.checker.fail(at, format!("{at}: {message}"), mend),
            Some,
        )
    }

    /// The tag of this name, which stands at `at`.
    pub(crate) fn tag(&mut self, name: &str, at: &Spot) -> Option<TagId> {
        let found = self.tags.find(name);
        if found.is_none() && !self.tags.incomplete {
            return self.mistaken(at, Err(self.tags.unknown(name)));
        }
        self.tags.named.extend(found);
        found
    }

    pub(crate) fn condition(&mut self, text: &Field<String>) -> Option<Condition> {
        let (tags, unknown) = (&self.tags, std::cell::Cell::new(false));
        let parsed = Condition::parse(text.get()?, &|name| {
            let found = tags.find(name).map(|id| (id, tags.get(id).form));
            unknown.set(found.is_none());
            found.ok_or_else(|| tags.unknown(name))
        });
        if unknown.get() && tags.incomplete {
            return None;
        }
        let condition = self.mistaken(&text.at, parsed)?;
        self.tags.named.extend(condition.tests().map(|test| test.tag));
        Some(condition)
    }

    /// A value for a tag, in SI units and within its range.
    pub(crate) fn tag_value(&mut self, id: TagId, value: &Field<Item>) -> Option<f64> {
        let (item, at, tag) = (value.get()?, &value.at, self.tags.get(id).clone());
        let text = match &item.value {
            Value::Bool(on) => on.to_string(),
            Value::Number(number, _) => number.to_string(),
            _ => item.text()?.to_owned(),
        };
        let value = self.mistaken(at, tag.form.parse(&text))?;
        tag.accept(value).or_else(|| {
            let [least, most] = tag.range.map(|end| tag.shown(end));
            let message = format!(
                "{at} is {}, which is out of the range of `{}`",
                item.shown(),
                printable(&tag.name)
            );
            self.checker.fail(at, message, format!("it goes from {least} to {most}"))
        })
    }

    /// Whether a tag can be written. If not, that is noted.
    pub(super) fn is_command(&mut self, id: TagId, at: &Spot) -> bool {
        let tag = self.tags.get(id);
        if tag.flow == Flow::Reading {
            let message = format!(
                "{at}: `{}` is a reading, which only the cell writes",
                printable(&tag.name)
            );
            self.checker.error(
                at,
                message,
                "name a command; to force a reading, add a `[[fault]]` with `kind = \"stuck\"`",
            );
        }
        tag.flow == Flow::Command
    }

    /// A table of commands with their values. Names without quotes arrive as tables within it.
    pub(crate) fn changes(
        &mut self,
        entries: &[Entry],
        prefix: &str,
        at: &Spot,
    ) -> Option<Vec<Change>> {
        let each = entries.iter().map(|Entry { key, key_origin, item }| {
            let (name, at) = (format!("{prefix}{key}"), at.inner(key, key_origin));
            if let Value::Table(inner) = &item.value {
                return self.changes(inner, &format!("{name}."), &at);
            }
            let id = self.tag(&name, &at).filter(|id| self.is_command(*id, &at))?;
            let value =
                TagValue.field(item, Spot { origin: item.origin.clone(), ..at }, self.checker);
            Some(vec![(id, self.tag_value(id, &value)?)])
        });
        let all: Vec<_> = each.collect();
        Some(all.into_iter().collect::<Option<Vec<_>>>()?.concat())
    }
}
