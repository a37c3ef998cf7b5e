//! `hotwork steel`.

use serde_json::Value;

use crate::support::{Bench, Said};

fn steel(bench: &Bench, words: &str) -> Said {
    bench.run(&std::iter::once("steel").chain(words.split(' ')).collect::<Vec<_>>())
}

fn json_in(bench: &Bench, words: &str) -> Value {
    steel(bench, &format!("{words} --json")).json()
}

fn json(words: &str) -> Value {
    json_in(&Bench::new(), words)
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[test]
fn jominy_gives_the_points_asked_for_and_no_rockwell_under_20() {
    let answer = json("jominy C=0.2,Mn=0.8,Cr=0.5,Ni=0.5,Mo=0.2,G=7 --at 1.5,1/4in,100");
    let points = answer["points"].as_array().unwrap();
    let distances: Vec<_> = points.iter().map(|point| number(&point["distance_mm"])).collect();
    assert!(distances.iter().zip([1.5, 6.35, 100.0]).all(|(a, b)| (a - b).abs() < 1e-9));
    // The SAE band of 8620H is 41 to 48 HRC at the first sixteenth.
    assert!((41.0..=48.0).contains(&number(&points[0]["hrc"])));
    assert!(points[2]["hrc"].is_null() && number(&points[2]["hv"]) < 238.0);
    assert_eq!(answer["from_c"], 850.0);
}

#[test]
fn cool_gives_fractions_that_sum_to_one_and_follow_the_speed() {
    let keys = ["martensite", "bainite", "ferrite_pearlite", "retained_austenite"];
    for (time, most) in [("3s", 0), ("100s", 1), ("3h", 2)] {
        let answer = json(&format!("cool 42CrMo4 --from 850C --t500 {time}"));
        let shares = keys.map(|key| number(&answer[key]));
        assert!((shares.iter().sum::<f64>() - 1.0).abs() < 1e-9 && shares[most] > 0.8, "{answer}");
        assert_eq!(answer["hrc"].is_null(), number(&answer["hv"]) < 238.0);
    }
}

#[test]
fn too_cool_and_too_hot_are_both_explained() {
    let cool = json("cool 1084 --from 700C --t500 1s");
    assert!(
        number(&cool["hv"]) < 350.0 && cool["notes"][0].as_str().unwrap().contains("0 % austenite")
    );
    let [brief, long] =
        ["10s", "1h"].map(|soak| json(&format!("cool 1084 --from 1100C --t500 1s --soak {soak}")));
    assert!(number(&long["grain_number"]) < number(&brief["grain_number"]) - 2.0);
}

#[test]
fn temper_gives_a_hardness_and_finds_the_temper_for_one() {
    let forward = json("temper 1084 --at 200C --for 2h");
    assert!((60.0..=62.0).contains(&number(&forward["hrc"])));
    let back = json(&format!("temper 1084 --hrc {} --for 1h --times 2", forward["hrc"]));
    assert!((number(&back["at_c"]) - 200.0).abs() < 0.1);
    let [plain, chilled] =
        ["", " --chill -196C"].map(|more| json(&format!("temper O1 --at 100C --for 1h{more}")));
    assert!(number(&chilled["retained_austenite"]) < 0.2 * number(&plain["retained_austenite"]));
    let text = steel(&Bench::new(), "temper 1084 --at 200C --for 2h --units imperial").stdout;
    assert!(text.contains("Tempered at 392 °F"));
}

#[test]
fn every_listed_grade_has_a_sheet_with_its_diagrams() {
    let bench = Bench::new();
    let list = json("list");
    assert!(list["grades"].as_array().unwrap().len() >= 25);
    for grade in list["grades"].as_array().unwrap() {
        let name = grade["name"].as_str().unwrap();
        json_in(&bench, &format!("sheet {name} -o out/sheet.html --ttt ttt.svg --cct cct.svg"));
        for file in ["out/sheet.html", "ttt.svg", "cct.svg"] {
            let text = bench.text(file);
            assert!(
                text.contains(name) && text.contains("class=\"line c3\"") && !text.contains("NaN"),
                "{name}: {file}"
            );
        }
    }
}

#[test]
fn a_grade_adjusted_to_readings_stands_for_the_steel_and_is_never_overwritten() {
    let bench = Bench::new();
    // A lean heat of 4140, as a German spreadsheet saves it.
    let readings = "Tiefe (mm);HRC\n1,5;55\n5;54\n9;50\n15;39\n25;34\n40;31\n";
    bench.write("bar.csv", readings);
    let fit = json_in(&bench, "adjust 4140 bar.csv -o lean.toml");
    assert!(
        number(&fit["error_before_hrc"]) > 4.0 && number(&fit["error_after_hrc"]) < 2.0,
        "{fit}"
    );
    let answer = json_in(&bench, "jominy lean.toml --at 15");
    assert!(
        answer["steel"] == "lean" && (number(&answer["points"][0]["hrc"]) - 39.0).abs() < 2.0,
        "{answer}"
    );

    let saved = bench.read("lean.toml");
    steel(&bench, "adjust 1045 bar.csv -o lean.toml").refused(&["exists"]);
    assert_eq!(bench.read("lean.toml"), saved);
    assert_eq!(bench.list("").len(), 2);
}

#[test]
fn mistakes_give_status_2_and_the_cause() {
    let bench = Bench::new();
    bench.write("hv.csv", "mm,HRC\n1,600\n2,590\n3,580\n");
    for (words, cause) in [
        ("jominy 4104", "did you mean `4140`"),
        ("jominy 440C", "stainless"),
        ("jominy absent.toml", "absent.toml"),
        ("jominy 4140 --at 200", "not on the bar"),
        ("jominy 4140 --at -1", "not on the bar"),
        ("jominy 4140 --at nan", "not on the bar"),
        ("cool 4140 --from 850 --t500 5s", "has no unit"),
        ("cool 4140 --from 850F --t500 5s", "red heat"),
        ("cool 4140 --from 850C --t500 5mm", "a length"),
        ("cool 4140 --from 850C --t500 0s", "from 1 ms"),
        ("temper 4140 --at 900C --for 1h", "below Ae1"),
        ("temper 4140 --at 200C --for -1h", "from 1 ms"),
        ("temper 4140 --hrc 65 --for 1h", "as quenched down to"),
        ("temper 4140 --for 1h", "--hrc"),
        ("sheet 4140 --ttt ttt.png", "end its name in .svg"),
        ("adjust 4140 hv.csv -o mine.toml", "at most 70 HRC"),
    ] {
        steel(&bench, words).refused(&[cause]);
    }
    assert_eq!(bench.list("").len(), 1);
}
