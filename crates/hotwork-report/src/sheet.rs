//! A grade's data sheet: its critical temperatures, its diagrams, and how it hardens and tempers.

use hotwork_core::Kelvin;
use hotwork_record::Boundary;
use hotwork_steel::diagram::{self, Line};
use hotwork_steel::jominy::EndQuench;
use hotwork_steel::{Steel, UNCERTAINTY_HRC, cooling};

use crate::Units;
use crate::chart::{Axis, Chart};
use crate::curve::range;
use crate::page::billet::hardness_chart;
use crate::page::cooling::{draw_boundaries, product_class, temperature_axis};
use crate::page::{aside, document, key_figures};
use crate::verdict::PHASE_NAMES;
use crate::words::{Text, hardness, number, put};

/// The powers of ten of seconds that the diagrams span.
const DECADES: [i32; 2] = [-1, 5];

/// The data sheet of one steel, after a soak at its usual hardening temperature.
#[derive(Clone, Copy, Debug)]
pub struct Sheet<'a> {
    /// The steel.
    pub steel: &'a Steel,
    /// The units that it shows.
    pub units: Units,
}

impl Sheet<'_> {
    /// The whole sheet as one HTML file.
    pub fn html(&self) -> String {
        let (steel, grade, units) = (self.steel, self.steel.grade(), self.units);
        let present = grade.composition.elements().into_iter().filter(|element| element.1 > 0.0);
        let elements: Vec<_> = present
            .map(|(symbol, amount)| format!("{}\u{a0}%\u{a0}{symbol}", number(amount, 3)))
            .collect();
        let mut out = format!(
            "<header><div class=\"masthead\"><span><b>hotwork</b>Data sheet</span></div><h1>{}</h1><p class=\"lead\">{}, with grain of ASTM {}.",
            Text(&grade.name),
            elements.join(", "),
            number(grade.grain_number, 1),
        );
        if !grade.aliases.is_empty() {
            put!(out, " Also for {}.", Text(&grade.aliases.join(", ")));
        }
        out += "</p></header>\n";

        let quenched = cooling::quenched(steel, grade.hardening);
        let degrees =
            |name, at: Kelvin, remark: &str| (name, units.temperature(at), remark.to_owned());
        out += &key_figures(&[
            degrees("Harden from", grade.hardening, "after a soak"),
            ("As quenched", hardness(quenched.hv(steel)), "at the most".to_owned()),
            degrees("Ae1", steel.ae1(), "austenite starts"),
            match steel.acm() {
                Some(acm) => degrees("Acm", acm, "last carbide goes"),
                None => degrees("Ae3", steel.ae3(), "last ferrite goes"),
            },
            degrees("Bs", steel.bs(), "bainite starts"),
            degrees("Ms", steel.ms(), "martensite starts"),
        ]);
        let mut notes = grade.notes();
        notes.push(format!(
            "Everything here is computed from the composition. For a grade that the model was not fitted to, \
             the end-quench curve is off by {UNCERTAINTY_HRC} HRC on average."
        ));
        out += &aside("How far to trust it", &notes);
        out += "<div class=\"pair\">";
        out += &self.isothermal().figure(
            "Held at one temperature (TTT)",
            "Full lines mark 1 % of each reaction, and dashed lines 99 %.",
        );
        out += &self.continuous().figure("Cooled steadily (CCT)", "Lines mark 1 % of each product. Each cooling curve ends at the hardness that it gives.");
        out += &self.end_quench().figure("End quench (Jominy)", "");
        out += &self.phases().figure("Phases against cooling time", "");
        out += "</div>";
        out += &self.tempering().figure("Tempering", "After a full quench. Toughness dips for tempers of about 250 to 400 °C (480 to 750 °F).");
        document(&grade.name, &out)
    }

    /// The isothermal diagram as an SVG file.
    pub fn ttt_svg(&self) -> String {
        self.isothermal()
            .picture(&format!("{}: TTT diagram, 1 % and 99 % (dashed)", self.steel.name()))
    }

    /// The continuous-cooling diagram as an SVG file.
    pub fn cct_svg(&self) -> String {
        self.continuous().picture(&format!(
            "{}: CCT diagram, with the hardness of each cooling curve",
            self.steel.name()
        ))
    }

    fn diagram(&self, description: &str, time: &str, starts: &[Line]) -> Chart {
        let (steel, units) = (self.steel, self.units);
        let y = temperature_axis(units, [Kelvin::ROOM.0, steel.ae3().0 + 20.0]);
        let mut chart = Chart::new(description, Axis::decades(time, DECADES), y);
        let boundary = |line: &Line| Boundary {
            product: line.product.name().to_owned(),
            points: line.points.iter().map(|&(seconds, at)| [seconds, at.0]).collect(),
        };
        draw_boundaries(&mut chart, &starts.iter().map(boundary).collect::<Vec<_>>(), units);
        // Labels any closer would overlap.
        if steel.ae3().0 > steel.ae1().0 + 45.0 {
            chart.rule(units.degrees(steel.ae3()), "Ae3");
        }
        chart.rule(units.degrees(steel.ae1()), "Ae1");
        chart.rule(units.degrees(steel.ms()), "Ms");
        chart
    }

    fn isothermal(&self) -> Chart {
        let lines = diagram::isothermal(self.steel);
        let mut chart =
            self.diagram("The isothermal transformation diagram", "Time held", &lines.starts);
        for line in &lines.ends {
            let points = line.points.iter().map(|&(seconds, at)| [seconds, self.units.degrees(at)]);
            chart.line("", &format!("{} dashed", product_class(line.product.name())), points);
        }
        chart
    }

    fn continuous(&self) -> Chart {
        let (steel, units) = (self.steel, self.units);
        let lines = diagram::continuous_cooling(steel);
        let mut chart = self.diagram(
            "The continuous-cooling transformation diagram",
            "Time below Ae3",
            &lines.starts,
        );
        let foot = Kelvin::from_celsius(70.0);
        let span_k = steel.ae3().0 - Kelvin::ROOM.0;
        for (time_constant_s, point) in lines.outcomes.iter().skip(8).step_by(8).take(5) {
            let last_s = time_constant_s * (span_k / (foot.0 - Kelvin::ROOM.0)).ln();
            let times_s = (0..160).map(|i| last_s * 0.93_f64.powi(i));
            let at =
                |seconds: f64| Kelvin(Kelvin::ROOM.0 + span_k * (-seconds / time_constant_s).exp());
            chart.line("", "c7 thin", times_s.map(|seconds| [seconds, units.degrees(at(seconds))]));
            chart.note([last_s, units.degrees(foot)], hardness(point.hv(steel)));
        }
        chart
    }

    fn end_quench(&self) -> Chart {
        let (unit, per_metre) = self.units.length_unit();
        let bar = EndQuench::run(self.steel, self.steel.grade().hardening);
        let points: Vec<_> = (2..=102)
            .map(|i| 5e-4 * f64::from(i))
            .map(|at_m| [at_m * per_metre, bar.hv_at(at_m)])
            .collect();
        let x = Axis::over(format!("From the quenched end, {unit}"), [0.0, 0.051 * per_metre]);
        let reach = range(points.iter().map(|point| point[1])).unwrap_or_default();
        let (mut chart, scale) = hardness_chart("Hardness along an end-quenched bar", x, reach);
        chart.line("", "c1", points.into_iter().map(|[at, hv]| [at, scale(hv)]));
        chart
    }

    fn phases(&self) -> Chart {
        let (steel, units) = (self.steel, self.units);
        let from = steel.grade().hardening;
        let title = format!(
            "Time from {} to {}",
            number(units.degrees(from), 0),
            units.temperature(Kelvin::from_celsius(500.0))
        );
        let mut chart = Chart::new(
            "Shares of the phases against cooling time",
            Axis::decades(&title, DECADES),
            Axis::over("% of the volume", [0.0, 100.0]),
        );
        let cooled = (16 * DECADES[0]..=16 * DECADES[1]).map(|i| {
            let t500_s = 10_f64.powf(f64::from(i) / 16.0);
            (
                t500_s,
                cooling::cooled(steel, from, cooling::USUAL_SOAK_S, t500_s).phases().to_array(),
            )
        });
        let cooled: Vec<_> = cooled.collect();
        for (top, name) in PHASE_NAMES.into_iter().enumerate().rev() {
            let stacked = cooled
                .iter()
                .map(|(seconds, shares)| [*seconds, 100.0 * shares[..=top].iter().sum::<f64>()]);
            chart.area(name, &format!("p{top}"), stacked);
        }
        chart
    }

    fn tempering(&self) -> Chart {
        let (steel, units) = (self.steel, self.units);
        let quenched = cooling::quenched(steel, steel.grade().hardening);
        let ends =
            [Kelvin::from_celsius(100.0), Kelvin(cooling::hottest_temper(steel).0.min(973.15))];
        let x = Axis::over(
            format!("Tempered at, {}", units.degree_sign()),
            ends.map(|at| units.degrees(at)),
        );
        let top_hrc = hotwork_steel::nominal_hrc(quenched.hv(steel));
        let mut chart = Chart::new(
            "Hardness against tempering temperature",
            x,
            Axis::around("HRC", [20.0, top_hrc + 0.5], 20.0),
        );
        for (label, class, seconds) in
            [("10 min", "c5", 600.0), ("2 h", "c0", 7200.0), ("24 h", "c7", 86_400.0)]
        {
            let points = (0..=120).map(|i| {
                let at = Kelvin(ends[0].0 + (ends[1].0 - ends[0].0) * f64::from(i) / 120.0);
                [
                    units.degrees(at),
                    hotwork_steel::nominal_hrc(
                        cooling::held(steel, quenched, at, seconds).hv(steel),
                    ),
                ]
            });
            chart.line(label, class, points);
        }
        chart
    }
}
