//! A single-edged blade: its tip towards +X, its edge towards -Y, and its thickness along Z.

use glam::{DVec3, Vec3};
use hotwork_core::Mistake;

use super::Solid;
use crate::shape::check_size;

/// The most stations of an outline.
const MOST_STATIONS: usize = 2000;

/// The fewest slices along a blade.
const SLICES: f64 = 32.0;

/// A blade, as it goes into the quench.
#[derive(Clone, Debug, PartialEq)]
pub struct Blade {
    /// Stations from heel to tip, each as its X, the Y of the edge and the Y of the spine. The
    /// outline is straight between them.
    pub outline_m: Vec<[f64; 3]>,
    /// Of the spine at the heel.
    pub thickness_m: f64,
    /// Of the stock at the tip, before the bevel is ground. Less than at the heel gives a taper.
    pub tip_thickness_m: f64,
    /// The thickness left at the edge.
    pub edge_m: f64,
    /// How far the bevel reaches from the edge, or `None` for a full flat grind.
    pub bevel_m: Option<f64>,
}

impl Blade {
    /// A drop point of even thickness, with a full flat grind down to `edge_m`.
    pub fn drop_point(length_m: f64, width_m: f64, thickness_m: f64, edge_m: f64) -> Self {
        let outline_m = Self::drop_point_outline(length_m, width_m);
        Self { outline_m, thickness_m, tip_thickness_m: thickness_m, edge_m, bevel_m: None }
    }

    /// The outline of a drop point: the edge sweeps up, and the spine falls a little to meet it.
    pub fn drop_point_outline(length_m: f64, width_m: f64) -> Vec<[f64; 3]> {
        let point_m = (2.2 * width_m).min(0.6 * length_m);
        let curved = (0..=20).map(|i| {
            let along = f64::from(i) / 20.0;
            let (edge, spine) = (0.66 * along.powf(2.6), 1.0 - 0.32 * along.powf(1.8));
            [length_m - point_m * (1.0 - along), edge * width_m, spine * width_m]
        });
        std::iter::once([0.0, 0.0, width_m]).chain(curved).collect()
    }

    fn check(&self) -> Result<(), Mistake> {
        let sizes = [
            ("thickness", self.thickness_m),
            ("tip thickness", self.tip_thickness_m),
            ("edge", self.edge_m),
            ("bevel", self.bevel_m.unwrap_or(self.edge_m)),
        ];
        sizes.into_iter().try_for_each(|(name, size_m)| check_size(name, size_m))?;
        let (stations, fail) =
            (&self.outline_m, |message: String, mend: &str| Err(Mistake::new(message, mend)));
        if self.edge_m > self.thickness_m.min(self.tip_thickness_m) {
            return fail(
                "the blade's edge is thicker than its spine".into(),
                "make the edge thinner",
            );
        }
        if !(2..=MOST_STATIONS).contains(&stations.len()) {
            return fail(
                format!("the outline has {} stations", stations.len()),
                &format!("give from 2 to {MOST_STATIONS}"),
            );
        }
        for (i, &[x, edge, spine]) in stations.iter().enumerate() {
            // Only an end may come to a point.
            let wide = spine > edge || spine == edge && (i == 0 || i + 1 == stations.len());
            if !(wide && (x + edge + spine).is_finite()) {
                return fail(
                    format!("station {} of the outline has no width", i + 1),
                    "give X, then the edge's Y, then the spine's greater Y",
                );
            }
            if i > 0 && x <= stations[i - 1][0] {
                return fail(
                    format!("station {} of the outline is not beyond the one before", i + 1),
                    "list them from heel to tip",
                );
            }
        }
        Ok(())
    }

    /// The outline's stations and more between them, since a tapering bevel is not flat.
    fn stations(&self) -> impl Iterator<Item = [f64; 3]> {
        let (heel, tip) = (self.outline_m[0], self.outline_m[self.outline_m.len() - 1]);
        let between = self.outline_m.windows(2).flat_map(move |pair| {
            let [from, to] = [pair[0], pair[1]].map(DVec3::from);
            let slices = (SLICES * (to.x - from.x) / (tip[0] - heel[0])).ceil();
            (0..slices as u32).map(move |i| (from + (to - from) * f64::from(i) / slices).to_array())
        });
        between.chain([tip])
    }

    /// The six corners of the section at a station, anticlockwise as seen from the tip.
    fn section(&self, [x, edge, spine]: [f64; 3], bevel_m: f64) -> [Vec3; 6] {
        let (heel, tip) = (self.outline_m[0][0], self.outline_m[self.outline_m.len() - 1][0]);
        let stock_m = self.thickness_m
            + (self.tip_thickness_m - self.thickness_m) * (x - heel) / (tip - heel);
        // Where the blade is narrower than its bevel, the bevel runs out through the spine.
        let ground = ((spine - edge) / bevel_m).min(1.0);
        let shoulder = if ground < 1.0 { spine } else { (edge + bevel_m).min(spine) };
        let (thin, thick) =
            (0.5 * self.edge_m, 0.5 * (self.edge_m + (stock_m - self.edge_m) * ground));
        let corners = [
            (edge, -thin),
            (shoulder, -thick),
            (spine, -thick),
            (spine, thick),
            (shoulder, thick),
            (edge, thin),
        ];
        corners.map(|(y, z)| DVec3::new(x, y, z).as_vec3())
    }

    /// Its solid, about the middle of its bounding box.
    pub fn solid(&self) -> Result<Solid, Mistake> {
        self.check()?;
        let widths_m = self.outline_m.iter().map(|[_, edge, spine]| spine - edge);
        let widest_m = widths_m.fold(0.0, f64::max);
        check_size("width", widest_m)?;
        let bevel_m = self.bevel_m.unwrap_or(widest_m);
        let sections: Vec<_> =
            self.stations().map(|station| self.section(station, bevel_m)).collect();
        let mut triangles = Vec::new();
        for (slice, pair) in sections.windows(2).enumerate() {
            for i in 0..6 {
                let [a, b, c, d] =
                    [pair[0][i], pair[0][(i + 1) % 6], pair[1][(i + 1) % 6], pair[1][i]];
                // The two sides are cut along mirrored diagonals, or the blade would be twisted. They
                // alternate from slice to slice, so that what one adds to the volume the next takes off.
                let forwards = (i < 3) == (slice % 2 == 0);
                triangles.extend(if forwards {
                    [[a, b, c], [a, c, d]]
                } else {
                    [[a, b, d], [b, c, d]]
                });
            }
        }
        let (heel, tip) = (sections[0], sections[sections.len() - 1]);
        for [a, b, c] in [[0, 1, 5], [1, 4, 5], [1, 2, 4], [2, 3, 4]] {
            triangles.extend([[heel[a], heel[c], heel[b]], [tip[a], tip[b], tip[c]]]);
        }
        triangles.retain(|[a, b, c]| a != b && b != c && c != a);
        Solid::new(triangles, "blade")
    }
}
