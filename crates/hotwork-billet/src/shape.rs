//! The shapes that a billet can have, in its own axes.

use glam::DVec3;
use hotwork_core::Mistake;

use crate::Solid;

/// A point that was meant to be on the surface may have been rounded this far off it.
pub(crate) const SLACK_M: f64 = 1e-6;

/// The range of any dimension: from foil to the longest rolled bar.
const SIZES_M: (f64, f64) = (5e-5, 100.0);

/// The shape of a billet, centred on its own origin.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Shape {
    /// A rectangular bar.
    Bar {
        /// Along X.
        length_m: f64,
        /// Along Y.
        width_m: f64,
        /// Along Z.
        thickness_m: f64,
    },
    /// A round bar or a disc, with its axis along Z.
    Cylinder {
        /// Across.
        diameter_m: f64,
        /// Along Z.
        length_m: f64,
    },
    /// A tube or a ring, with its axis along Z.
    Tube {
        /// Across the outside.
        diameter_m: f64,
        /// Across the hole.
        bore_m: f64,
        /// Along Z.
        length_m: f64,
    },
    /// A blade, or whatever a closed mesh encloses.
    Solid(Solid),
}

impl Shape {
    /// The lowest and highest corners of the bounding box.
    pub fn bounds_m(&self) -> [DVec3; 2] {
        let size = match *self {
            Self::Solid(ref solid) => solid.size_m(),
            Self::Bar { length_m, width_m, thickness_m } => {
                DVec3::new(length_m, width_m, thickness_m)
            }
            Self::Cylinder { diameter_m, length_m } | Self::Tube { diameter_m, length_m, .. } => {
                DVec3::new(diameter_m, diameter_m, length_m)
            }
        };
        [-0.5 * size, 0.5 * size]
    }

    /// Whether the point is in the steel or on its surface.
    pub fn contains(&self, point_m: DVec3) -> bool {
        let [low, high] = self.bounds_m();
        let in_bounds = point_m.cmpge(low - SLACK_M).all() && point_m.cmple(high + SLACK_M).all();
        let within = |inner_m: f64, outer_m: f64| {
            (0.5 * inner_m - SLACK_M..=0.5 * outer_m + SLACK_M)
                .contains(&point_m.truncate().length())
        };
        in_bounds
            && match *self {
                Self::Bar { .. } => true,
                Self::Solid(ref solid) => solid.contains(point_m),
                Self::Cylinder { diameter_m, .. } => within(0.0, diameter_m),
                Self::Tube { diameter_m, bore_m, .. } => within(bore_m, diameter_m),
            }
    }

    /// How far a ray from a point in the steel goes along a unit vector before it first leaves.
    pub(crate) fn reach_m(&self, from_m: DVec3, direction: DVec3) -> f64 {
        const STEPS: usize = 256;
        let [low, high] = self.bounds_m();
        let step_m = (high - low).dot(direction.abs()) / STEPS as f64;
        let inside = |distance_m: f64| self.contains(from_m + distance_m * direction);
        let steps = (1..=STEPS).take_while(|&i| inside(i as f64 * step_m)).count();
        (1..24).fold(steps as f64 * step_m, |reached_m, halvings| {
            let further_m = reached_m + step_m / f64::from(1 << halvings);
            if inside(further_m) { further_m } else { reached_m }
        })
    }

    pub(crate) fn check(&self) -> Result<(), Mistake> {
        let sizes = match *self {
            // It was checked when it was made.
            Self::Solid(_) => Vec::new(),
            Self::Bar { length_m, width_m, thickness_m } => {
                vec![("length", length_m), ("width", width_m), ("thickness", thickness_m)]
            }
            Self::Cylinder { diameter_m, length_m } => {
                vec![("diameter", diameter_m), ("length", length_m)]
            }
            Self::Tube { diameter_m, bore_m, length_m } => vec![
                ("diameter", diameter_m),
                ("bore", bore_m),
                ("length", length_m),
                ("wall, half of the diameter less the bore,", 0.5 * (diameter_m - bore_m)),
            ],
        };
        sizes.into_iter().try_for_each(|(name, size_m)| check_size(name, size_m))
    }
}

impl std::fmt::Display for Shape {
    /// The shape in words, such as "25 mm round, 300 mm long".
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mm = |metres: f64| (metres * 1e5).round() / 100.0;
        let [low, high] = self.bounds_m();
        let [x, y, z] = (high - low).to_array().map(mm);
        match *self {
            Self::Solid(ref solid) => write!(f, "{x} × {y} × {z} mm {}", solid.noun()),
            Self::Bar { .. } => write!(f, "{y} × {z} mm bar, {x} mm long"),
            Self::Cylinder { .. } => write!(f, "{x} mm round, {z} mm long"),
            Self::Tube { bore_m, .. } => {
                write!(f, "{x} mm tube with a {} mm bore, {z} mm long", mm(bore_m))
            }
        }
    }
}

pub(crate) fn check_size(name: &str, size_m: f64) -> Result<(), Mistake> {
    if (SIZES_M.0..=SIZES_M.1).contains(&size_m) {
        return Ok(());
    }
    Err(Mistake::new(
        format!("the billet's {name} is {} mm", (size_m * 1e3) as f32),
        format!("make it from {} mm to {} m", (SIZES_M.0 * 1e3) as f32, SIZES_M.1),
    ))
}
