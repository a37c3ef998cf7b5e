//! The text of an attribute, with its `${formula}` and `$(command)` worked out.

use hotwork_core::printable;

use super::formula::{Context, MAX_SIZE, evaluate};
use super::value::Value;
use super::{Expander, Property, yaml};

impl Value {
    /// As a property holds it: a text that spells a number is that number.
    pub fn settled(self) -> Self {
        match self {
            Self::Text(text) => Self::spelt(&text),
            other => other,
        }
    }
}

/// Where the bracket that `text` starts with closes.
fn closing(text: &str, [open, close]: [char; 2]) -> Result<usize, String> {
    let mut depth = 0;
    let closes = |&(_, c): &(usize, char)| {
        depth += i32::from(c == open) - i32::from(c == close);
        depth == 0
    };
    text.char_indices()
        .find(closes)
        .map(|(at, _)| at)
        .ok_or_else(|| format!("a `{open}` is not closed"))
}

/// A macro's `params`, each with its default. Spaces inside quotes and brackets do not part them.
pub(super) fn parameters(text: &str) -> Vec<(&str, Option<&str>)> {
    let (mut depth, mut quote) = (0, None);
    let words = text.split(|c: char| {
        match c {
            '\'' | '"' if quote.is_none() => quote = Some(c),
            _ if quote == Some(c) => quote = None,
            '{' | '(' if quote.is_none() => depth += 1,
            '}' | ')' if quote.is_none() => depth -= 1,
            _ => {}
        }
        c.is_whitespace() && depth <= 0 && quote.is_none()
    });
    let words = words.filter(|word| !word.is_empty());
    words
        .map(|word| {
            word.split_once('=')
                .map_or((word, None), |(name, default)| (name.trim_end_matches(':'), Some(default)))
        })
        .collect()
}

impl Expander<'_> {
    /// A text that is one formula keeps that formula's type.
    pub(super) fn text(&mut self, text: &str) -> Result<Value, String> {
        self.enter(text.len())
            .map_err(|cause| format!("it {cause}, as a property that uses itself does"))?;
        let value = self.pieces(text);
        self.depth -= 1;
        value
    }

    fn pieces(&mut self, whole: &str) -> Result<Value, String> {
        let (mut out, mut rest) = (String::new(), whole);
        while let Some((before, after)) = rest.split_once('$') {
            out += before;
            let (value, length) = match after.chars().next() {
                Some('{') => {
                    let end = closing(after, ['{', '}'])?;
                    let formula = self.text(&after[1..end])?.to_string();
                    (evaluate(&formula, self)?, end + 1)
                }
                Some('(') => {
                    let end = closing(after, ['(', ')'])?;
                    let command = self.text(&after[1..end])?.to_string();
                    (self.command(&command)?, end + 1)
                }
                _ => (
                    Value::Text("$".into()),
                    usize::from(after.starts_with("${") || after.starts_with("$(")),
                ),
            };
            if length + 1 == whole.len() {
                return Ok(value);
            }
            let spelt = value.to_string();
            self.work += spelt.len();
            out += &spelt;
            if out.len() > MAX_SIZE {
                return Err("its value is too large".to_owned());
            }
            rest = &after[length..];
        }
        Ok(Value::Text((out + rest).into()))
    }

    fn command(&mut self, command: &str) -> Result<Value, String> {
        let (word, rest) =
            command.trim().split_once(char::is_whitespace).unwrap_or((command.trim(), ""));
        let text = match (word, rest.trim()) {
            ("arg", name) => self.argument(name)?,
            // It stays as it is until a file is wanted, since a package that is only named need not be there.
            ("find" | "find-pkg-share", package) => format!("$(find {package})"),
            ("optenv", rest) => rest
                .split_once(char::is_whitespace)
                .map_or("", |(_, default)| default.trim())
                .to_owned(),
            // On Windows a canonical path starts with `\\?\`, after which `/` parts no folders.
            ("dirname", "") => std::path::absolute(self.folder.join("."))
                .map_err(|error| error.to_string())?
                .display()
                .to_string(),
            ("eval", formula) => return evaluate(formula, self),
            _ => {
                return Err(format!("`$({})` is not a command that hotwork runs", printable(word)));
            }
        };
        Ok(Value::Text(text.into()))
    }

    fn argument(&self, name: &str) -> Result<String, String> {
        self.arguments
            .get(name)
            .cloned()
            .ok_or_else(|| format!("the argument `{}` has no default", printable(name)))
    }

    pub(super) fn lookup(&mut self, name: &str) -> Result<Option<Value>, String> {
        let Some(scope) = self.scopes.iter().rposition(|scope| scope.properties.contains_key(name))
        else {
            return Ok(None);
        };
        match self.scopes[scope].properties[name].clone() {
            Property::Known(value) => Ok(Some(value)),
            Property::Block(..) => Err(format!("`{}` is a block, not a value", printable(name))),
            Property::Waiting(text) => {
                // It sees what stood around its definition. Taking it out meanwhile ends a loop at once.
                let inner = self.scopes.split_off(scope + 1);
                self.scopes[scope].properties.remove(name);
                let value = self.text(&text).map(Value::settled);
                let property = value.clone().map_or(Property::Waiting(text), Property::Known);
                self.scopes[scope].properties.insert(name.to_owned(), property);
                self.scopes.extend(inner);
                value.map(Some)
            }
        }
    }
}

impl Context for Expander<'_> {
    fn property(&mut self, name: &str) -> Result<Option<Value>, String> {
        self.lookup(name)
    }

    fn call(&mut self, name: &str, argument: &str) -> Option<Result<Value, String>> {
        Some(match name {
            "arg" => self.argument(argument).map(|text| Value::spelt(&text)),
            "load_yaml" => {
                self.enter(0).and_then(|()| self.read(argument)).and_then(|(path, text)| {
                    let value = yaml::read(&text, self)
                        .map_err(|cause| format!("{}: {cause}", path.display()));
                    self.depth -= 1;
                    value
                })
            }
            "message" | "warning" | "error" => Ok(Value::Text("".into())),
            "fatal" => Err(format!("the file stops itself: {}", printable(argument))),
            _ => return None,
        })
    }
}
