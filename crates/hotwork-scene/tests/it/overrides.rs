use hotwork_record::Tick;

use crate::shop::{PIN, Shop, steps};

fn scene() -> String {
    format!(
        "{PIN}{}",
        steps(&[
            r#"do = "wait"; for = "1 s""#,
            r#"do = "heat"; name = "pre.heat"; at = "600 C"; for = "2 s""#
        ])
    )
}

#[test]
fn an_entry_is_chosen_by_name_by_index_or_as_the_only_one() {
    let shop = Shop::new();
    let model = |flags: &[&str]| {
        shop.load(&scene(), flags).unwrap_or_else(|errors| panic!("{errors}")).model
    };
    for flag in [
        "billet.pin.steel=1045",
        "billet.0.steel=\"1045\"",
        "billet[0].steel = '1045'",
        "billet.steel=1045",
    ] {
        assert_eq!(model(&[flag]).cell().billets[0].steel, "1045", "{flag}");
    }
    assert_eq!(model(&["step.0.for=10 s"]).planned_end(), Tick(12_000_000));
    assert_eq!(model(&["step.pre.heat.for=", "step.1.soak=1 min"]).planned_end(), Tick(61_000_000));
    assert_eq!(model(&["step.0="]).step_count(), 1);
    assert!(model(&["billet.steel=C=0.41,Mn=0.63"]).cell().billets[0].steel.contains("C=0.41"));

    let flags = [
        "title=2026",
        "camera.position=[1, 2, 3]",
        "camera.position.2=0.5",
        "billet.shape.length=1 1/2 in",
    ];
    let cell = model(&flags).cell().clone();
    assert_eq!(
        (cell.title.as_str(), cell.view.camera.position_m),
        ("2026", Some([1.0, 2.0, 0.5].into()))
    );
    assert!(cell.billets[0].shape.contains("38.1"), "{}", cell.billets[0].shape);
    assert_eq!(cell.overrides, flags);
}

#[test]
fn a_bad_override_is_reported_at_its_flag() {
    let shop = Shop::new();
    for (flag, cause, mend) in [
        ("steel", "not KEY=VALUE", "billet.steel=1045"),
        ("billet.stel=1045", "unknown key", "`steel`"),
        ("billet.pen.steel=1045", "no `billet` is named `pen`", "`pin`"),
        ("billet.steel=4104", "4104", "4140"),
        ("step.0.for=10", "bare number", "\"10 s\""),
        ("cycle=10", "bare number", "such as \"10 ms\" or \"10 s\""),
        ("cycle=0.01", "bare number", "such as \"0.01 s\""),
        ("step.2.for=10 s", "no `step.2`", "count from 0"),
        ("step.for=10 s", "2 entries", "`step.0.for`"),
        ("machine.file=a.urdf", "no `[[machine]]`", "add one"),
        ("billet.steel.c=0.4", "has no `c`", "as a whole"),
        ("camera.position=[1, 2", "not valid TOML", "commas"),
        ("duration=", "not in the scene", "give a value"),
    ] {
        let errors = shop.load(&scene(), &[flag]).unwrap_err();
        let [error] = &errors.0[..] else { panic!("{errors}") };
        assert_eq!(error.place.to_string(), format!("--set {flag}"));
        assert!(
            error.message.contains(cause) && error.mend.as_ref().unwrap().contains(mend),
            "{error}"
        );
    }
}

#[test]
fn an_empty_scene_is_warned_of_unless_flags_fill_it() {
    let said = |flags: &[&str]| Shop::new().load("# Lost.\n", flags).unwrap().warnings.to_string();
    assert!(said(&[]).contains("the scene is empty"));
    assert_eq!(said(&["duration=1 s"]), "");
}
