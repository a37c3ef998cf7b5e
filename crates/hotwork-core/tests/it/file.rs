use hotwork_core::{decode_text, read_text};

#[test]
fn text_is_the_same_however_an_editor_saved_it() {
    let text = "at = \"850 °C\"\n# –\n";
    let windows = text.replace('\n', "\r\n");
    let marked = format!("\u{FEFF}{windows}");
    let saved: [Vec<u8>; 6] = [
        marked.clone().into_bytes(),
        text.replace('\n', "\r").into_bytes(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        b"at = \"850 \xB0C\"\r\n# \x96\r\n".to_vec(),
    ];
    for bytes in saved {
        assert_eq!(decode_text(&bytes).as_deref(), Some(text));
    }
    assert_eq!(decode_text(b"\x89PNG\0\0\0"), None);
}

#[test]
fn a_file_that_cannot_be_used_is_named_with_the_cause() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("scene.toml"), "format = 1").unwrap();
    let error =
        |name: &str, limit| read_text(&folder.path().join(name), limit).unwrap_err().to_string();
    assert!(error("scene.toml", 9).contains("larger than 9 bytes"));
    assert!(error("scen.toml", 99).contains("does not exist; did you mean `scene.toml`?"));
    assert!(error("cells/scene.toml", 99).contains("there is no folder"));
    assert!(error(".", 99).contains("is a folder"));
    assert_eq!(read_text(&folder.path().join("scene.toml"), 10).unwrap(), "format = 1");
}
