//! The JSON Schema of a scene file, from the same declarations that read one.

use std::sync::LazyLock;

use serde_json::{Value as Json, json};

use crate::format::{Format, Table};
use crate::keys::SceneKeys;

static SCENE: LazyLock<Json> = LazyLock::new(|| Table::<SceneKeys>::OF_KEYS.schema());

/// The JSON Schema that gives editors completion in scene files.
pub fn json_schema() -> String {
    let mut schema = json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "hotwork scene",
        "description": "A scene for hotwork. Positions and sizes in arrays are in metres; every other quantity is text with its unit.",
    });
    for (key, value) in SCENE.as_object().into_iter().flatten() {
        schema[key] = value.clone();
    }
    format!("{schema:#}\n")
}

/// Whether a top-level key is written `[[key]]`.
pub(crate) fn is_list_of_tables(key: &str) -> bool {
    SCENE["properties"][key]["type"] == "array"
}

/// Whether a key belongs above the first table. TOML gives one that stands lower to the table before it.
pub(crate) fn is_top_level_value(key: &str) -> bool {
    SCENE["properties"][key]["type"]
        .as_str()
        .is_some_and(|kind| kind != "array" && kind != "object")
}
