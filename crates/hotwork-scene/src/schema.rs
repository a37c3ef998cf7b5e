//! The JSON Schema of a scene file, from the same declarations that read one.

use serde_json::{Value as Json, json};

use crate::format::{Format, Table};
use crate::keys::SceneKeys;

fn scene_schema() -> Json {
    Table::<SceneKeys>::OF_KEYS.schema()
}

/// The JSON Schema that gives editors completion in scene files.
pub fn json_schema() -> String {
    let mut schema = json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "hotwork scene",
        "description": "A scene for hotwork. Positions and sizes in arrays are in metres; every other quantity is text with its unit.",
    });
    for (key, value) in scene_schema().as_object().into_iter().flatten() {
        schema[key] = value.clone();
    }
    format!("{schema:#}\n")
}

/// Whether a top-level key is written `[[key]]`.
pub(crate) fn is_list_of_tables(key: &str) -> bool {
    scene_schema()["properties"][key]["type"] == "array"
}
