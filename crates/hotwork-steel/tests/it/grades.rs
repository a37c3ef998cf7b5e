//! Naming a steel.

use hotwork_steel::{Catalogue, Grade, Steel};

use crate::{assert_near, steel};

#[test]
fn a_grade_is_found_by_any_of_its_names_however_they_are_written() {
    for name in ["4140", "42CrMo4", "42crmo4", "AISI 4140", "4140H", "1.7225", " en 19 "] {
        assert_eq!(steel(name).name(), "4140");
    }
    assert_eq!(steel("O-1").name(), "O1");
    assert_eq!(steel("C20").name(), "1020");
}

#[test]
fn every_name_leads_to_its_own_grade_and_every_grade_is_usable() {
    let catalogue = Catalogue::built_in();
    assert!(catalogue.grades().len() >= 25);
    for grade in catalogue.grades() {
        for name in grade.aliases.iter().chain([&grade.name]) {
            assert_eq!(&catalogue.find(name).unwrap(), grade);
        }
        assert_eq!(steel(&grade.composition.to_string()).composition(), &grade.composition);
        let steel = Steel::new(grade.clone());
        assert!(steel.ms() < steel.bs() && steel.bs() < steel.ae1(), "{}", grade.name);
        assert!(grade.hardening.0 > steel.ae3().0 + 20.0, "{}", grade.name);
    }
}

#[test]
fn a_composition_is_read_in_weight_per_cent() {
    let steel = steel("C=0.41, mn=0.63 %,Si=0.23,Cr=1.01,Mo=0.2,S=0.02,G=9");
    assert_eq!(steel.name(), "C=0.41,Mn=0.63,Si=0.23,Cr=1.01,Mo=0.2,G=9");
    assert_eq!(steel.grade().grain_number, 9.0);
    assert_eq!(steel.notes(), ["The models take no account of S at residual levels."]);
    // Andrews's formula, by hand.
    assert_near!(steel.ae1().to_celsius(), 740.02, 0.01);
}

#[test]
fn what_cannot_be_used_is_refused_with_the_cause() {
    for (text, cause) in [
        ("4104", "did you mean `4140`"),
        ("42CrMo", "did you mean `42CrMo4`"),
        ("unobtainium", "unknown steel `unobtainium`"),
        ("", "unknown steel"),
        ("440C", "stainless"),
        ("AISI 304", "stainless"),
        ("1.4301", "stainless"),
        ("C=0.4,Cr=13", "stainless"),
        ("M2", "high-speed"),
        ("C=0.85,W=6,Mo=5,Cr=4,V=2", "high-speed"),
        ("D2", "high-alloy tool steel"),
        ("C=41", "weight per cent, at most 2"),
        ("C=0.004", "too little carbon"),
        ("Mn=0.7", "no carbon"),
        ("C=0.4,C=0.5", "given twice"),
        ("C=0.4,Xx=1", "element `Xx`"),
        ("C=nan", "needs a number"),
        ("C=0.4,Mn=-1", "not negative"),
        ("C=0,41", "ELEMENT=AMOUNT"),
        ("C=0.4,G=70", "grain number"),
        ("C=0.4,S=0.3", "more than a residue"),
    ] {
        let error = Steel::parse(text).unwrap_err().to_string();
        assert!(error.contains(cause), "{text}: {error}");
    }
}

#[test]
fn a_grade_outside_the_measurements_says_so() {
    assert!(steel("4140").notes().is_empty());
    assert!(steel("1084").notes()[0].contains("extrapolated"));
    assert!(steel("C150").notes()[1].contains("1.15 %"));
    assert!(steel("O1").notes()[1].contains("0.5 % W"));
}

fn from_file(text: &str) -> Result<Grade, String> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("mine.toml"), text).unwrap();
    Grade::find("mine.toml", folder.path()).map_err(|error| error.to_string())
}

#[test]
fn a_users_grade_is_read_from_a_file_and_written_back() {
    let plain = from_file("steel = \"O1\"").unwrap();
    assert_eq!((plain.name.as_str(), plain.composition.w, plain.grain_number), ("mine", 0.5, 8.0));
    let text = "name = 'heat \"7\"'\nsteel = 'C=0.5,Cr=1'\ngrain_number = 9\nhardening = '1562 F'\nhardenability = 0.5\nmartensite_offset_hv = -20";
    let grade = from_file(text).unwrap();
    assert_eq!(
        (grade.grain_number, grade.hardenability, grade.martensite_offset_hv),
        (9.0, 0.5, -20.0)
    );
    assert_near!(grade.hardening.to_celsius(), 850.0, 1e-9);
    assert_eq!(
        from_file(&grade.to_toml()).unwrap(),
        Grade { hardening: crate::celsius(850.0), ..grade }
    );
}

#[test]
fn a_grade_file_is_found_by_a_path_from_windows() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("aciers trempés")).unwrap();
    std::fs::write(folder.path().join("aciers trempés/mine.TOML"), "steel = 'O1'").unwrap();
    let grade = Grade::find(r".\aciers trempés\mine.TOML", folder.path()).unwrap();
    assert_eq!((grade.name.as_str(), grade.composition.w), ("mine", 0.5));
}

#[test]
fn a_mistake_in_a_grade_file_names_its_line() {
    for (text, cause) in [
        (
            "steel = '4140'\nhardenabilty = 2",
            "mine.toml:2: a grade has no key `hardenabilty`; did you mean `hardenability`?",
        ),
        ("name = 'x'", "`steel` is missing"),
        ("\n\nsteel = 'mine.toml'", "mine.toml:3: unknown steel"),
        ("steel = 4140", "double quotes"),
        ("steel = '4140'\nhardening = 850", "has no unit"),
        ("steel = '4140'\nhardening = '850 F'", "cannot be hardened from"),
        ("steel = '4140'\nhardenability = nan", "from 0.05 to 20"),
        ("steel = ", "mine.toml:1:"),
    ] {
        let error = from_file(text).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}
