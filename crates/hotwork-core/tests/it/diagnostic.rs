use hotwork_core::{Diagnostic, Source, did_you_mean, nearest};

#[test]
fn a_diagnostic_underlines_the_value_and_gives_the_mend() {
    let source = Source::new("press.toml", "# °C\n[billet]\n  \"émissivity\" = 80\n");
    let at = source.text().find("80").unwrap();
    let diagnostic =
        Diagnostic::error(source.place(at..at + 2), "too large").with_mend("write 0.8");
    let expected = [
        "error: press.toml:3:18: too large",
        "    3 |   \"émissivity\" = 80",
        "      |                  ^^",
        " help: write 0.8",
    ];
    assert_eq!(diagnostic.to_string(), expected.join("\n"));
}

#[test]
fn any_range_of_any_text_prints_short_and_without_control_characters() {
    let source = Source::new("a", format!("\u{1b}[2J{}\n", "é".repeat(500)));
    for start in (0..1100).step_by(7) {
        let text = Diagnostic::error(source.place(start..start + 900), "\u{7}").to_string();
        assert!(
            text.lines().all(|line| line.chars().count() < 130 && !line.contains(char::is_control))
        );
    }
}

#[test]
fn only_a_close_name_is_suggested() {
    let known = ["temperature", "position", "steel", "to"];
    assert_eq!(nearest("temprature", known), Some("temperature"));
    assert_eq!(nearest("temp", known), Some("temperature"));
    assert_eq!(nearest("STELE", known), Some("steel"));
    assert_eq!(nearest("weight", known), None);
    assert_eq!(did_you_mean("x", ["oil", "air"]), "the choices are `oil`, `air`");
}
