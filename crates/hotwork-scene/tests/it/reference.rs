//! The committed schema and the manual agree with the parser.

use std::path::{Path, PathBuf};

use hotwork_record::Severity;
use hotwork_scene::{Control, Loaded, json_schema};
use serde_json::Value;

use crate::shop::{Shop, findings, open, record};

const MANUAL: &str = "docs/scene.md";

/// The code blocks of one language in a page.
fn blocks<'a>(page: &'a str, language: &'a str) -> impl Iterator<Item = &'a str> {
    page.split("```").filter_map(move |block| block.strip_prefix(language)?.strip_prefix('\n'))
}

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

fn read(path: &str) -> String {
    std::fs::read_to_string(in_repository(path)).unwrap().replace("\r\n", "\n")
}

#[test]
fn the_committed_schema_is_current() {
    const PATH: &str = "schema/scene.schema.json";
    if std::env::var_os("HOTWORK_UPDATE_SCHEMA").is_some() {
        std::fs::write(in_repository(PATH), json_schema()).unwrap();
    }
    assert!(
        read(PATH) == json_schema(),
        "run this test with HOTWORK_UPDATE_SCHEMA=1 to write {PATH} again"
    );
}

#[test]
fn every_example_in_the_manual_runs_without_a_warning() {
    let (manual, shop) = (read(MANUAL), Shop::new());
    shop.write("oil.csv", blocks(&manual, "csv").next().unwrap());
    shop.write_volume("plume_0001.vdb", 1.0);
    assert!(blocks(&manual, "toml").count() >= 5);
    for example in blocks(&manual, "toml") {
        let Loaded { model, warnings } =
            shop.load(example, &[]).unwrap_or_else(|errors| panic!("{errors}"));
        assert!(warnings.0.is_empty(), "{warnings}");
        let (bytes, outcome) = record(&model, Control::default());
        assert!(outcome.worst <= Some(Severity::Note), "{:?}", findings(&open(bytes)));
    }
}

#[test]
fn the_manual_names_every_key_and_every_word() {
    fn names(schema: &Value) -> Vec<&str> {
        let keys = schema["properties"]
            .as_object()
            .into_iter()
            .flat_map(|keys| keys.keys().map(String::as_str));
        let words = schema["enum"]
            .as_array()
            .into_iter()
            .flatten()
            .chain([&schema["const"]])
            .filter_map(Value::as_str);
        let inner = schema
            .as_array()
            .into_iter()
            .flatten()
            .chain(schema.as_object().into_iter().flat_map(|table| table.values()));
        keys.chain(words).chain(inner.flat_map(names)).collect()
    }
    let (manual, schema) = (read(MANUAL), serde_json::from_str(&json_schema()).unwrap());
    let named = |name: &&str| {
        ["`{}`", "`[{}]`", "`[[{}]]`"].iter().any(|form| manual.contains(&form.replace("{}", name)))
    };
    assert!(names(&schema).len() > 100);
    assert_eq!(names(&schema).into_iter().filter(|name| !named(name)).collect::<Vec<_>>(), [""; 0]);
}
