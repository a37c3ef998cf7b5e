//! Heat treatment for games: a piece of steel whose heat and phases move frame by frame, on threads or
//! on the GPU. Lengths are in metres and temperatures in kelvin, and a piece is centred on its origin.
//!
//! ```
//! use hotwork::treat::{Bath, Piece, Settings, Shape};
//!
//! let mut settings = Settings::default();
//! settings.temperature_k = 1088.0;
//! let mut chisel = Piece::new("1084", &Shape::Bar([0.06, 0.02, 0.004]), &settings)?;
//! let oil = Bath::named("oil")?;
//! for _frame in 0..3600 {
//!     chisel.advance(1.0 / 60.0, &oil)?;
//! }
//! assert!(chisel.state().hv > 700.0);
//! # Ok::<(), hotwork::Error>(())
//! ```

use std::path::Path;

use glam::{DVec3, Vec3};
use hotwork_billet::gpu::Twin;
use hotwork_billet::{Blade, Body, Exposure, MOST_CELLS, Options, Solid, Surroundings};
use hotwork_core::{Kelvin, Mistake};
use hotwork_gpu::{Gpu, GpuError};
use hotwork_mesh::{CREASE_RAD, TriMesh};
use hotwork_steel::Steel;

use crate::{Error, ErrorKind};

/// The most cells of a piece on the GPU.
const MOST_GPU_CELLS: usize = 1 << 24;

/// The longest time that one call may let pass: a week on threads, and an hour of the GPU's short steps.
const LONGEST_S: (f64, f64) = (604_800.0, 3600.0);

/// From liquid nitrogen to just short of melting.
const KELVINS: std::ops::RangeInclusive<f64> = 73.0..=1723.15;

/// The shape of a piece.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Shape<'a> {
    /// A bar with these sides along X, Y and Z.
    Bar([f64; 3]),
    /// A round with its axis along Z.
    Round {
        /// Across.
        diameter_m: f64,
        /// Along Z.
        length_m: f64,
    },
    /// A drop point with its tip towards +X and its spine towards +Y.
    Blade {
        /// Its length, its width, and the thickness of its spine.
        size_m: [f64; 3],
        /// The thickness left at its edge.
        edge_m: f64,
    },
    /// What a closed mesh of up to 200,000 triangles encloses, such as one that was forged. It is moved so
    /// that the middle of its bounding box is the origin.
    Mesh {
        /// Its vertices.
        positions: &'a [[f32; 3]],
        /// Three indices for each triangle.
        triangles: &'a [[u32; 3]],
    },
}

/// What is solved, and where.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Solver {
    /// Heat, phases, stress, warp and cracks, on threads.
    Full,
    /// Heat and phases, on threads.
    Heat,
    /// Heat and phases as compute shaders, within 1 K and 0.01 of a phase of the others. What is read
    /// is a frame or two old, since only [`Piece::catch_up`] waits for the GPU.
    Gpu,
}

/// How a piece starts. Take the default and set what you need.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// It starts in equilibrium at this, by default 20 °C.
    pub temperature_k: f64,
    /// The size of every cell, of which there may be 4 million, or 256³ on the GPU. By default they suit the shape.
    pub cell_m: Option<f64>,
    /// By default [`Solver::Full`].
    pub solver: Solver,
}

impl Default for Settings {
    fn default() -> Self {
        Self { temperature_k: Kelvin::ROOM.0, cell_m: None, solver: Solver::Full }
    }
}

/// What surrounds a piece. Start from [`Bath::named`] and set what you need.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Bath {
    name: String,
    /// Its temperature.
    pub temperature_k: f64,
    /// From 0 for still to 1 for violent.
    pub agitation: f64,
    /// A plane `[x, y, z, level]` in the piece's axes. Only where the product of a place with `[x, y, z]` is
    /// below `level` is the piece in the bath, and the rest is in room air. By default all of it is in.
    pub surface: Option<[f64; 4]>,
}

/// A piece at one moment.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct State {
    /// How much of the time that has passed this does not yet show. On threads it may be up to half a
    /// second and half a kelvin older still.
    pub behind_s: f64,
    /// Its mean temperature.
    pub temperature_k: f64,
    /// The heat that it holds above annealed stock at 20 °C.
    pub heat_j: f64,
    /// Its mean shares of ferrite with pearlite, bainite, martensite and austenite.
    pub phases: [f64; 4],
    /// The mean Vickers hardness that those have when cold.
    pub hv: f64,
    /// How far its ends have moved against its middle. Zero unless stress is solved.
    pub bow_m: [f64; 3],
    /// Where it has cracked, if it has.
    pub crack_m: Option<[f64; 3]>,
    /// Whether that crack has broken it in two.
    pub broken: bool,
}

/// A piece's closed surface. Each list but `triangles` has one entry for each vertex, and only a break
/// changes their number.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Mesh {
    /// With the warp.
    pub positions: Vec<[f32; 3]>,
    /// Of unit length.
    pub normals: Vec<[f32; 3]>,
    /// Anticlockwise as seen from outside.
    pub triangles: Vec<[u32; 3]>,
    /// Without the warp.
    pub rest_positions: Vec<[f32; 3]>,
    /// Its temperature.
    pub temperature_k: Vec<f32>,
    /// Its equivalent plastic strain.
    pub strain: Vec<f32>,
    /// The Vickers hardness that its phases have when cold.
    pub hv: Vec<f32>,
    /// The diameter of its grain.
    pub grain_size_m: Vec<f32>,
    /// XX, YY, ZZ, XY, YZ and ZX.
    pub stress_pa: Vec<[f32; 6]>,
    /// From 0 for scaled to 1 for a mirror.
    pub polish: Vec<f32>,
}

/// A piece of steel to heat and quench.
#[derive(Debug)]
pub struct Piece {
    body: Body,
    state: hotwork_billet::State,
    twin: Option<Twin>,
    clay_m: Vec<f64>,
    bath: Option<(Bath, Exposure)>,
    /// Time in that bath that has not been solved or queued.
    owed_s: f64,
    interval_s: f64,
}

fn refuse(message: impl std::fmt::Display, mend: impl Into<String>) -> Error {
    Error::input(Path::new("piece"), message).with_mend(mend)
}

fn unusable(error: Mistake) -> Error {
    refuse(error.message, error.mend)
}

fn gpu_failed(error: GpuError) -> Error {
    Error::new(ErrorKind::Graphics, Path::new("piece"), error)
}

fn diverged(error: hotwork_billet::Diverged) -> Error {
    Error::new(ErrorKind::Solver, Path::new("piece"), error)
}

fn within(what: &str, value: f64, range: std::ops::RangeInclusive<f64>) -> Result<f64, Error> {
    let mend = || format!("make it from {} to {}", range.start(), range.end());
    range
        .contains(&value)
        .then_some(value)
        .ok_or_else(|| refuse(format_args!("`{what}` is {value}"), mend()))
}

impl Shape<'_> {
    fn build(self) -> Result<hotwork_billet::Shape, Error> {
        use hotwork_billet::Shape as Built;
        let solid = match self {
            Self::Bar([length_m, width_m, thickness_m]) => {
                return Ok(Built::Bar { length_m, width_m, thickness_m });
            }
            Self::Round { diameter_m, length_m } => {
                return Ok(Built::Cylinder { diameter_m, length_m });
            }
            Self::Blade { size_m: [x, y, z], edge_m } => Blade::drop_point(x, y, z, edge_m).solid(),
            Self::Mesh { positions, triangles } => {
                let corner = |index: u32| {
                    positions
                        .get(index as usize)
                        .map(|&at| Vec3::from(at))
                        .filter(|at| at.is_finite())
                };
                let corners: Option<Vec<[Vec3; 3]>> = triangles
                    .iter()
                    .map(|&[a, b, c]| Some([corner(a)?, corner(b)?, corner(c)?]))
                    .collect();
                let corners = corners.ok_or_else(|| {
                    refuse(
                        "a triangle names a vertex that is missing or is not a number",
                        "count vertices from 0",
                    )
                })?;
                Solid::from_mesh(&TriMesh::from_triangles(&corners, CREASE_RAD))
            }
        };
        solid.map(Built::Solid).map_err(unusable)
    }
}

impl Bath {
    /// `air`, `blown air`, `oil`, `fast oil`, `slow oil`, `water`, `brine`, `salt`, `plates`, `furnace`, `forge`
    /// or `vacuum`, at its usual temperature.
    pub fn named(name: &str) -> Result<Self, Error> {
        let usual = Self::usual(name)?;
        Ok(Self {
            name: name.to_owned(),
            temperature_k: usual.temperature.0,
            agitation: usual.agitation,
            surface: None,
        })
    }

    fn usual(name: &str) -> Result<Surroundings, Error> {
        let names =
            || format!("use one of {}", Surroundings::names().collect::<Vec<_>>().join(", "));
        Surroundings::named(name)
            .ok_or_else(|| refuse(format_args!("there is no bath named {name:?}"), names()))
    }

    fn exposure(&self, body: &Body) -> Result<Exposure, Error> {
        let mut bath = Self::usual(&self.name)?;
        bath.temperature = Kelvin(within("temperature_k", self.temperature_k, KELVINS)?);
        bath.agitation =
            within("agitation", self.agitation, 0.0..=f64::from(bath.can_be_agitated()))?;
        let Some([x, y, z, level]) = self.surface else {
            return Ok(if self.name == "plates" {
                Exposure::between_plates(body, &bath)
            } else {
                Exposure::all(bath)
            });
        };
        let up = DVec3::new(x, y, z);
        if up.try_normalize().is_none() || !level.is_finite() {
            return Err(refuse(
                "the bath's surface is no plane",
                "give the direction that is up, and a level",
            ));
        }
        let mut exposure = Exposure::all(Surroundings::room());
        exposure.cover(body, &bath, |patch| {
            let height: f64 = patch.spans_m.iter().map(|span| span.dot(up).abs()).sum();
            0.5 + (level - patch.centre_m.dot(up)) / height.max(1e-9 * up.length())
        });
        Ok(exposure)
    }
}

impl Piece {
    /// `grade` is a name such as `1084`, or a composition such as `C=0.41,Mn=0.63`.
    pub fn new(grade: &str, shape: &Shape<'_>, settings: &Settings) -> Result<Self, Error> {
        let steel = Steel::parse(grade).map_err(|error| refuse(error.message, error.mend))?;
        let temperature = Kelvin(within("temperature_k", settings.temperature_k, KELVINS)?);
        let gpu =
            (settings.solver == Solver::Gpu).then(Gpu::open).transpose().map_err(gpu_failed)?;
        let options = Options {
            cell_m: settings.cell_m,
            stress_refinement: (settings.solver == Solver::Full).then_some(1.0),
            most_cells: if gpu.is_some() { MOST_GPU_CELLS } else { MOST_CELLS },
            ..Options::default()
        };
        let body = Body::new(shape.build()?, steel, options).map_err(unusable)?;
        let state = hotwork_billet::State::new(&body, temperature);
        let twin = gpu.map(|gpu| Twin::new(&gpu, &body, &state)).transpose().map_err(gpu_failed)?;
        Ok(Self { body, state, twin, clay_m: Vec::new(), bath: None, owed_s: 0.0, interval_s: 0.0 })
    }

    /// Coats it with clay of the thickness, up to 0.05, that `thickness_m_at` gives for each place on its surface.
    pub fn set_clay(
        &mut self,
        mut thickness_m_at: impl FnMut([f64; 3]) -> f64,
    ) -> Result<(), Error> {
        let coat =
            self.body.patches().iter().map(|patch| {
                within("thickness_m", thickness_m_at(patch.centre_m.into()), 0.0..=0.05)
            });
        let clay_m = coat.collect::<Result<_, _>>()?;
        self.solve()?;
        (self.clay_m, self.bath) = (clay_m, None);
        Ok(())
    }

    /// Saves time up until there is this much, and solves it at once: 0 near the camera, and seconds far from
    /// it. No heat is lost, and the result is as accurate. A change of bath ends the wait.
    pub fn set_update_interval(&mut self, seconds: f64) -> Result<(), Error> {
        self.interval_s = within("seconds", seconds, 0.0..=LONGEST_S.1)?;
        Ok(())
    }

    /// Lets time pass in a bath: up to a week at once, or an hour on the GPU.
    pub fn advance(&mut self, seconds: f64, bath: &Bath) -> Result<(), Error> {
        within(
            "seconds",
            seconds,
            0.0..=if self.twin.is_some() { LONGEST_S.1 } else { LONGEST_S.0 },
        )?;
        if self.bath.as_ref().is_none_or(|(known, _)| known != bath) {
            let mut exposure = bath.exposure(&self.body)?;
            let mut clay_m = self.clay_m.iter().copied();
            exposure.coat_with_clay(&self.body, |_| clay_m.next().unwrap_or_default());
            self.solve()?;
            self.bath = Some((bath.clone(), exposure));
        }
        self.owed_s += seconds;
        // A GPU that has fallen behind gets longer steps later, in place of a longer queue.
        if self.owed_s >= self.interval_s && !self.twin.as_ref().is_some_and(Twin::is_busy) {
            self.solve()?;
        }
        if let Some(twin) = &mut self.twin {
            twin.collect(&self.body, &mut self.state).map_err(gpu_failed)?;
        }
        Ok(())
    }

    fn solve(&mut self) -> Result<(), Error> {
        let (Some((_, exposure)), seconds) = (&self.bath, std::mem::take(&mut self.owed_s)) else {
            return Ok(());
        };
        match &mut self.twin {
            Some(twin) => twin.advance(&self.body, exposure, seconds).map_err(gpu_failed),
            None => self.state.advance(&self.body, exposure, seconds).map_err(diverged),
        }
    }

    /// Solves all the time that has passed, and waits for it.
    pub fn catch_up(&mut self) -> Result<(), Error> {
        self.solve()?;
        match &mut self.twin {
            Some(twin) => twin.wait(&self.body, &mut self.state).map_err(gpu_failed),
            None => self.state.catch_up(&self.body).map_err(diverged),
        }
    }

    /// A piece that nobody looks at is never copied back.
    fn ask(&mut self) {
        self.twin.iter_mut().for_each(Twin::ask);
    }

    /// Its latest figures. On the GPU this also asks for newer ones, which a later [`Self::advance`] brings.
    pub fn state(&mut self) -> State {
        self.ask();
        let (summary, crack) = (self.state.summary(&self.body), self.state.crack());
        State {
            behind_s: self.owed_s + self.twin.as_ref().map_or(0.0, Twin::lag_s),
            temperature_k: self.state.temperatures(&self.body).mean.0,
            heat_j: self.state.enthalpy_j(&self.body),
            phases: summary.phases.to_array(),
            hv: summary.hv.mean,
            bow_m: self.state.warp().unwrap_or_default().bow_m.into(),
            crack_m: crack.map(|crack| crack.start.place_m.into()),
            broken: crack.is_some_and(|crack| crack.severe),
        }
    }

    /// Its latest surface, which like [`Self::state`] asks for a newer one.
    pub fn mesh(&mut self) -> Mesh {
        self.ask();
        let surface = self.state.surface(&self.body);
        let arrays = |vectors: Vec<Vec3>| vectors.into_iter().map(Into::into).collect();
        Mesh {
            positions: arrays(surface.mesh.positions),
            normals: arrays(surface.mesh.normals),
            triangles: surface.mesh.triangles,
            rest_positions: arrays(surface.rest_m),
            temperature_k: surface.temperature_k,
            strain: surface.strain,
            hv: surface.hv,
            grain_size_m: surface.grain_size_m,
            stress_pa: surface.stress_pa,
            polish: surface.polish,
        }
    }
}
