//! `report.html`, parsed as a tree.

use hotwork_record::{Recording, Severity};
use hotwork_report::{Extras, Film, Report, Units};
use roxmltree::Document;

use crate::fixture::Fixture;

/// The page's body as XML, which is strict: every element must be closed, and in order.
pub fn body(html: &str) -> String {
    let body = &html[html.find("<body>").unwrap()..html.rfind("</html>").unwrap()];
    let mut xml =
        body.replace("<br>", "<br/>").replace(" controls autoplay loop muted playsinline", "");
    let images: Vec<_> =
        xml.match_indices("<img ").map(|(at, _)| at + xml[at..].find('>').unwrap()).collect();
    images.into_iter().rev().for_each(|end| xml.insert(end, '/'));
    xml
}

pub fn texts(xml: &str, tag: &str) -> Vec<String> {
    let document = Document::parse(xml).unwrap();
    let found = document.descendants().filter(|node| node.has_tag_name(tag));
    found.map(|node| node.text().unwrap_or_default().to_owned()).collect()
}

fn with_film() -> Extras<'static> {
    Extras { film: Some(Film::Mp4(b"film")), poster_png: Some(b"poster"), ..Extras::default() }
}

#[test]
fn the_verdict_comes_first_then_the_film_and_the_figures() {
    let html = Fixture::default().report().html(&with_film());
    let order = [
        "<h1>“bar” hardens through",
        "<video",
        "Temperature through the run",
        "close up",
        "CCT",
        "<h3>Hardness</h3>",
        "Phases at the end",
        "<h2>Steps",
        "<h2>arm",
        "<h2>Findings",
    ];
    assert!(order.map(|part| html.find(part).expect(part)).is_sorted());
    let labels = texts(&body(&html), "text");
    // The quench begins at 1002 s; Ae1 is 1000 K and Ms 600 K.
    for label in ["Time from 16:42.0, s", "Ae1 727 °C", "Ms 327 °C"] {
        assert!(labels.iter().any(|text| text == label), "{label} in {labels:?}");
    }
}

#[test]
fn nothing_is_asked_of_the_outside() {
    for film in [Film::Mp4(b"film"), Film::AnimatedPng(b"film")] {
        let html = Fixture::default().report().html(&Extras { film: Some(film), ..with_film() });
        let xml = body(&html);
        let document = Document::parse(&xml).unwrap();
        let links: Vec<_> = document
            .descendants()
            .filter_map(|node| node.attribute("src").or(node.attribute("href")))
            .collect();
        assert!(links.len() >= 3 && links.iter().all(|link| link.starts_with("data:")));
        assert!(!html.contains("://") && !html.contains("@import"));
    }
}

#[test]
fn what_a_user_names_stays_text() {
    let text = "</script><script>alert('x')</script>\"><img src=x>&amp;";
    let fixture = Fixture {
        billets: vec!["<script>", text],
        text,
        severity: Severity::Fault,
        ..Fixture::default()
    };
    let html = fixture.report().html(&Extras { left_out: vec![text.to_owned()], ..with_film() });
    assert_eq!([html.matches("<script").count(), html.matches("<img").count()], [1, 1]);
    assert_eq!(texts(&body(&html), "h2")[..2], ["<script>", text]);
}

#[test]
fn the_line_under_the_film_follows_the_run() {
    let xml = body(&Fixture::default().report().html(&with_film()));
    let document = Document::parse(&xml).unwrap();
    let data = document.descendants().find_map(|node| node.attribute("data-frames")).unwrap();
    let data: serde_json::Value = serde_json::from_str(data).unwrap();
    let frames = data["frames"].as_array().unwrap();
    assert_eq!(frames[0], serde_json::json!(["0:00.0", 0, "Core 20 °C"]));
    // A click on a step shows a frame of that step.
    for (step, row) in
        document.descendants().filter_map(|node| node.attribute("data-film")).enumerate()
    {
        let frame =
            &frames[(row.parse::<f64>().unwrap() * data["perSecond"].as_f64().unwrap()) as usize];
        assert_eq!(frame[1], step);
        assert_eq!(frame[2] == "Core 850 °C", step == 1, "{frame}");
    }
}

#[test]
fn a_recording_cut_off_anywhere_still_gives_a_report_that_says_so() {
    let bytes = Fixture::default().bytes();
    let mut without_result = 0;
    for cut in (1..40).map(|i| bytes.len() * i / 40) {
        let Ok(recording) = Recording::from_bytes(bytes[..cut].to_vec()) else { continue };
        let report = Report::read(&recording).unwrap();
        assert!(texts(&body(&report.html(&Extras::default())), "h1")[0].contains("breaks off"));
        let json: serde_json::Value =
            serde_json::from_str(&report.json(&Extras::default())).unwrap();
        assert_eq!(json["complete"], false);
        assert_eq!(report.csv_files().len(), 4);
        without_result += usize::from(json["billets"]["bar"]["hv"].is_null());
    }
    assert!(without_result > 3);
}

#[test]
fn no_billet_several_billets_and_a_still_all_make_a_whole_page() {
    for billets in [vec![], vec!["a", "b", "c"]] {
        let extras = Extras {
            film: None,
            left_out: vec!["No film: nothing moves.".to_owned()],
            ..with_film()
        };
        let html =
            Fixture { billets: billets.clone(), ..Fixture::default() }.report().html(&extras);
        assert_eq!(
            texts(&body(&html), "h2"),
            [&billets[..], &["Steps", "arm", "Findings", "Scene"]].concat()
        );
        assert!(
            html.contains("<img")
                && html.contains("No film: nothing moves.")
                && !html.contains("<script")
        );
    }
}

#[test]
fn fahrenheit_and_inches_replace_every_metric_figure() {
    let html = Fixture::default().report().html(&Extras { units: Units::Imperial, ..with_film() });
    let xml = body(&html);
    assert!(xml.contains("1562 °F") && xml.contains("0.787 × 0.787 in"));
    assert!(!xml.contains("°C") && !xml.contains(" mm"));
}
