//! The names of things, and finding a thing by its name.

use std::collections::HashSet;

use hotwork_core::{did_you_mean, printable};

use crate::checker::Checker;
use crate::format::Field;

/// The names in use for each kind of thing.
#[derive(Default)]
pub(super) struct Names {
    taken: HashSet<(&'static str, String)>,
    unnamed: std::collections::HashMap<&'static str, usize>,
}

impl Names {
    /// The name that a thing has, or for one with none its kind: `billet`, `billet2` and so on.
    pub fn claim(
        &mut self,
        kind: &'static str,
        name: &Field<String>,
        checker: &mut Checker,
    ) -> Option<String> {
        if !name.given {
            let count = self.unnamed.entry(kind).or_default();
            loop {
                *count += 1;
                let name = if *count == 1 { kind.to_owned() } else { format!("{kind}{count}") };
                if self.taken.insert((kind, name.clone())) {
                    return Some(name);
                }
            }
        }
        let text = name.get()?;
        if !self.taken.insert((kind, text.clone())) {
            return checker.fail(
                &name.at,
                format!("there is already a {kind} named `{}`", printable(text)),
                "give each its own name",
            );
        }
        Some(text.clone())
    }
}

/// The things of one kind. One that has an error keeps its place, so that naming it is no new error.
pub(super) struct Roster<T> {
    kind: &'static str,
    entries: Vec<(Option<String>, Option<T>)>,
    /// Every entry and every name could be read.
    complete: bool,
}

impl<T> Roster<T> {
    pub fn new(kind: &'static str, complete: bool) -> Self {
        Self { kind, entries: Vec::new(), complete }
    }

    pub fn push(&mut self, name: Option<String>, thing: Option<T>) {
        self.complete &= name.is_some();
        self.entries.push((name, thing));
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn get(&self, index: usize) -> Option<&T> {
        self.entries.get(index)?.1.as_ref()
    }

    pub fn get_mut(&mut self, index: usize) -> Option<&mut T> {
        self.entries.get_mut(index)?.1.as_mut()
    }

    /// Each name that could be read, with its index.
    pub fn names(&self) -> impl Iterator<Item = (usize, &str)> {
        self.entries
            .iter()
            .enumerate()
            .filter_map(|(index, (name, _))| Some((index, name.as_deref()?)))
    }

    /// The thing that a key names, or the only one if the key is left out.
    pub fn find(&self, field: &Field<String>, checker: &mut Checker) -> Option<usize> {
        if field.given {
            return self.find_named(field.get()?, field, checker);
        }
        let (at, kind) = (&field.at, self.kind);
        match self.entries.len() {
            1 => Some(0),
            _ if !self.complete => None,
            0 => checker.fail(
                at,
                format!("this step needs a {kind}, and the scene has none"),
                format!("add a `[[{kind}]]`"),
            ),
            count => {
                let example = printable(self.names().next()?.1);
                checker.fail(
                    at,
                    format!("{at} is missing, and the scene has {count} {kind}s"),
                    format!("say which, as in `{kind} = \"{example}\"`"),
                )
            }
        }
    }

    /// The thing of this name, which stands in `field`.
    pub fn find_named(
        &self,
        name: &str,
        field: &Field<String>,
        checker: &mut Checker,
    ) -> Option<usize> {
        let found = self.names().find(|(_, known)| *known == name).map(|(index, _)| index);
        if found.is_none() && self.complete {
            let mend = match self.entries.len() {
                0 => format!("add a `[[{}]]`", self.kind),
                _ => did_you_mean(name, self.names().map(|(_, name)| name)),
            };
            checker.error(
                &field.at,
                format!("{} names the unknown {} `{}`", field.at, self.kind, printable(name)),
                mend,
            );
        }
        found
    }

    pub fn into_things(self) -> Option<Vec<T>> {
        self.entries.into_iter().map(|(_, thing)| thing).collect()
    }
}
