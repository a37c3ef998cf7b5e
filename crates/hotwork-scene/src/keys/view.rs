//! The keys of the camera, the lights and the film.

use glam::{DVec3, Vec3};
use hotwork_core::Dimension::{Angle, Illuminance, Luminance, LuminousIntensity, Time};
use hotwork_record::{Film, RenderMode};

use crate::format::{Color, Field, Integer, List, Number, OneOf, Quantity, Vector, choice, keys};

const INTENSITY: Quantity = Quantity(LuminousIntensity, "0 cd", "1e15 cd");

keys! {
    /// `[camera]`
    struct CameraKeys {
        /// Where the camera stands, in metres.
        position: DVec3 = optional(Vector::Position),
        /// The point that it looks at, in metres.
        target: DVec3 = optional(Vector::Position),
        /// The direction that is up in the picture. By default Z.
        up: DVec3 = optional(Vector::Direction),
        /// The angle from the bottom of the picture to its top. By default 35 deg.
        fov_y: f64 = optional(Quantity(Angle, "0.01 deg", "175 deg")),
        /// Stops of exposure over the metered one: 1 is twice as bright. EXR pictures take none.
        exposure: f64 = optional(Number(-30.0, 30.0)),
    }

    /// `[environment]`
    struct EnvironmentKeys {
        /// How bright it is, whatever its colour.
        luminance: f64 = required(Quantity(Luminance, "0 cd/m2", "1e10 cd/m2")),
        /// Its tint, as linear RGB. By default white.
        color: Vec3 = optional(Color),
    }

    /// `[[light]]` with `kind = "directional"`
    struct DirectionalKeys {
        /// The way that the light travels.
        direction: DVec3 = required(Vector::Direction),
        /// The light on a surface that faces it.
        illuminance: f64 = required(Quantity(Illuminance, "0 lx", "1e10 lx")),
        /// Its tint, as linear RGB. By default white.
        color: Vec3 = optional(Color),
    }

    /// `[[light]]` with `kind = "point"`
    struct PointKeys {
        /// Where it is, in metres.
        position: DVec3 = required(Vector::Position),
        /// Its strength.
        intensity: f64 = required(INTENSITY),
        /// Its tint, as linear RGB. By default white.
        color: Vec3 = optional(Color),
    }

    /// `[[light]]` with `kind = "spot"`
    struct SpotKeys {
        /// Where it is, in metres.
        position: DVec3 = required(Vector::Position),
        /// The axis of its cone.
        direction: DVec3 = required(Vector::Direction),
        /// Its strength on the axis.
        intensity: f64 = required(INTENSITY),
        /// It has its full strength out to this angle from the axis. By default 3/4 of the outer one.
        inner_angle: f64 = optional(Quantity(Angle, "0 deg", "90 deg")),
        /// It is dark beyond this angle from the axis. By default 45 deg.
        outer_angle: f64 = optional(Quantity(Angle, "0.1 deg", "90 deg")),
        /// Its tint, as linear RGB. By default white.
        color: Vec3 = optional(Color),
    }

    /// `[film]`
    struct FilmKeys {
        /// Width and height in pixels. By default they suit the graphics adapter.
        size: Vec<Field<u32>> = optional(List(Integer(16, Film::MAX_SIDE))),
        /// Frames a second. By default 24.
        fps: u32 = optional(Integer(1, 120)),
        /// The longest that the film may be; a longer run is sped up. By default 20 s.
        length: f64 = optional(Quantity(Time, "0.1 s", "1 h")),
        /// How frames are drawn: `realtime`, the default, or by the path tracer.
        mode: RenderMode = optional(OneOf(vec![("realtime", RenderMode::Realtime), ("reference", RenderMode::Reference)])),
        /// Paths a pixel in `reference`, or accumulated frames in `realtime`.
        spp: u32 = optional(Integer(1, 1 << 20)),
    }
}

choice! {
    /// `[[light]]`
    enum LightKeys by "kind" {
        /// Parallel light, as from the sun.
        "directional" => Directional(DirectionalKeys),
        /// Light from a point, the same in all directions.
        "point" => Point(PointKeys),
        /// A cone of light from a point.
        "spot" => Spot(SpotKeys),
    }
}
