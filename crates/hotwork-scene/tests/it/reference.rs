//! The committed schema and the manual agree with the parser.

use std::path::{Path, PathBuf};

use hotwork_scene::json_schema;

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
