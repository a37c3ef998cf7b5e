//! A piece of steel that is being forged.

use glam::{DAffine3, DVec2, DVec3, Mat3};
use hotwork_core::Kelvin;
use hotwork_mesh::Bounds;
use hotwork_steel::Steel;

use crate::error::{celsius, figure, mm};
use crate::layers::Stack;
use crate::material::Material;
use crate::points::{Points, Sampler, spacing_m};
use crate::stock::SIZES_M;
use crate::stroke::Stroke;
use crate::surface::{Profile, Sizes, Surface};
use crate::trail::{Move, Trail};
use crate::warmth::Scale;
use crate::{
    Blow, Fineness, FlowStress, ForgeError, Goal, Layer, MOST_LAYERS, Matter, Remark, Stock, Tool,
};

/// The longest edge of the surface, in spacings of the material points.
const EDGE_PITCHES: f64 = 1.8;

/// Settings of the work that have good defaults.
#[derive(Clone, Debug)]
pub struct Settings {
    /// Where its flow stress comes from.
    pub flow: FlowStress,
    /// Its layers from the bottom up, which share its height in proportion. None for one steel.
    pub layers: Vec<Layer>,
    /// Those layers are welded already.
    pub welded: bool,
    /// Divides the spacing of its material points.
    pub refinement: f64,
    /// Of its surface.
    pub emissivity: f64,
    /// The temperature of the shop.
    pub air: Kelvin,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            flow: FlowStress::OfSteel,
            layers: Vec::new(),
            welded: false,
            refinement: 1.0,
            emissivity: 0.8,
            air: Kelvin::ROOM,
        }
    }
}

/// Where a blow falls.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Aim {
    /// Along the work's X, and across it from its middle.
    pub at_m: DVec2,
    /// How far the work is turned about X, so that at a right angle the tool comes from its +Y side.
    pub turn_rad: f64,
    /// Tongs keep the ends of the bar from turning, so it stays straight.
    pub guided: bool,
}

/// The state of the surface.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Finish {
    /// From 0 for scale, through about 0.3 for ground, to 1 for a mirror.
    pub polish: f64,
    /// Acid has brought out its layers.
    pub etched: bool,
}

/// What has been done to the work so far.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tally {
    /// Strokes of any tool.
    pub blows: usize,
    /// The work that they did.
    pub energy_j: f64,
    /// Steel that has turned to scale and fallen off.
    pub scale_m3: f64,
    /// Steel that was cut, punched or ground away.
    pub removed_m3: f64,
    /// The net volume that strokes lost by the solver's error, and that was put back.
    pub made_good_m3: f64,
    /// The least share of its volume that any cell kept over an increment. It would invert at 0.
    pub least_volume_ratio: f64,
    /// The worst damage anywhere. The steel cracks at 1.
    pub damage: f64,
}

/// A piece of steel with all its history. A copy can be worked on from there.
#[derive(Clone, Debug)]
pub struct Work {
    pub(crate) surface: Surface,
    /// Its outline, for as long as it is round about Z.
    pub(crate) profile: Option<Profile>,
    pub(crate) points: Points,
    pub(crate) material: Material,
    pub(crate) trail: Trail,
    pub(crate) stack: Stack,
    /// What its surface is to enclose.
    pub(crate) volume_m3: f64,
    pub(crate) refinement: f64,
    pub(crate) emissivity: f64,
    pub(crate) air: Kelvin,
    pub(crate) scale: Scale,
    /// The diffusivity of carbon times the time, that the stack has yet to be given.
    pub(crate) carbon_spread_m2: f64,
    pub(crate) finish: Finish,
    pub(crate) open_seams: bool,
    pub(crate) tally: Tally,
    pub(crate) played: Option<crate::replay::Played>,
    /// The kinds of remark that are made only once, and have been.
    remarked: Vec<&'static str>,
    remarks: Vec<Remark>,
}

impl Work {
    /// Stock that is in equilibrium at one temperature. For layers, `steel` is their [`Layer::blend`].
    pub fn new(
        stock: &Stock,
        steel: Steel,
        temperature: Kelvin,
        settings: &Settings,
    ) -> Result<Self, ForgeError> {
        let within = ForgeError::unless_within;
        stock.check()?;
        within("temperature", temperature.0, [70.0, 1725.0], celsius)?;
        within("refinement", settings.refinement, [0.25, 16.0], figure)?;
        within(
            "number of layers",
            settings.layers.len() as f64,
            [0.0, MOST_LAYERS as f64],
            figure,
        )?;
        for layer in &settings.layers {
            within("thickness of a layer", layer.thickness_m, [1e-7, SIZES_M[1]], mm)?;
        }
        let (mut surface, profile) = match *stock {
            Stock::Bar(size_m) => {
                let volume_m3 = size_m.element_product();
                let spacing = spacing_m(volume_m3, volume_m3 / size_m, size_m, settings.refinement);
                (Surface::cuboid(size_m, 0.68 * EDGE_PITCHES * spacing.max_element()), None)
            }
            Stock::Round { diameter_m, bore_m, length_m } => {
                let profile = Profile::tube(0.5 * bore_m, 0.5 * diameter_m, length_m);
                (profile.revolve(), Some(profile))
            }
            Stock::Mesh(ref mesh) => (Surface::from_mesh(mesh), None),
        };
        let matter = Matter::new(&steel, temperature);
        let points = Points::sow(&surface, settings.refinement, |_| matter).ok_or_else(|| {
            ForgeError::new("stock", "the stock is too thin for its size", "forge a part of it")
        })?;
        if matches!(stock, Stock::Mesh(_)) {
            surface.refine(|_, _| EDGE_PITCHES * points.pitch_m);
        }
        let Bounds { min, max } = surface.bounds();
        let plain = [Layer { steel: steel.clone(), thickness_m: 1.0 }];
        let layers = if settings.layers.is_empty() { &plain[..] } else { &settings.layers };
        let mut work = Self {
            volume_m3: surface.volume_m3(),
            surface,
            profile: None,
            points,
            material: Material::new(steel, settings.flow),
            trail: Trail::new([min.z, max.z]),
            stack: Stack::new(layers, min.z, max.z),
            refinement: settings.refinement,
            emissivity: settings.emissivity,
            air: settings.air,
            scale: Scale::default(),
            carbon_spread_m2: 0.0,
            finish: Finish::default(),
            open_seams: layers.len() > 1 && !settings.welded,
            tally: Tally { least_volume_ratio: 1.0, ..Tally::default() },
            played: None,
            remarked: Vec::new(),
            remarks: Vec::new(),
        };
        profile.into_iter().for_each(|profile| work.set_profile(profile));
        Ok(work)
    }

    /// Its steel; for a stack, the mixture of its layers.
    pub fn steel(&self) -> &Steel {
        &self.material.steel
    }

    /// Whether its flow stress is a given line, and not its steel's.
    pub fn is_ideal(&self) -> bool {
        self.material.flow != FlowStress::OfSteel
    }

    /// The box around it.
    pub fn bounds(&self) -> Bounds {
        self.surface.bounds()
    }

    /// The volume that its surface encloses.
    pub fn volume_m3(&self) -> f64 {
        self.surface.volume_m3()
    }

    /// The area of that surface.
    pub fn area_m2(&self) -> f64 {
        self.surface.area_m2()
    }

    /// What has been done to it.
    pub fn tally(&self) -> Tally {
        self.tally
    }

    /// The state of its surface.
    pub fn finish(&self) -> Finish {
        self.finish
    }

    /// How many layers its stack has, counting those that lie against their own kind.
    pub fn layer_count(&self) -> usize {
        self.stack.count()
    }

    /// Whether it has layers of more than one steel.
    pub fn has_pattern(&self) -> bool {
        self.stack.is_mixed()
    }

    /// Whether it has been stacked or folded, and not struck since.
    pub fn has_open_seams(&self) -> bool {
        self.open_seams
    }

    /// Its material points: where each is, its volume and its history.
    pub fn points(&self) -> impl Iterator<Item = (DVec3, f64, &Matter)> {
        let Points { at, sites, matter, .. } = &self.points;
        at.iter().zip(sites).zip(matter).map(|((at, site), matter)| (*at, site.volume_m3, matter))
    }

    /// Finds the history of the steel at any place.
    pub fn sampler(&self) -> Sampler<'_> {
        Sampler::new(&self.points)
    }

    /// Where the steel at a point was in the stock.
    pub fn rest_m(&self, point_m: DVec3) -> DVec3 {
        self.trail.trace(point_m).0
    }

    /// The remarks since they were last taken.
    pub fn take_remarks(&mut self) -> Vec<Remark> {
        std::mem::take(&mut self.remarks)
    }

    pub(crate) fn remark(&mut self, kind: &'static str, message: String) {
        self.remarks.push(Remark { kind, message });
    }

    pub(crate) fn remark_once(
        &mut self,
        kind: &'static str,
        message: impl FnOnce(&Self) -> String,
    ) {
        if !self.remarked.contains(&kind) {
            self.remarked.push(kind);
            self.remark(kind, message(self));
        }
    }

    pub(crate) fn sizes(&self, Fineness(fineness): Fineness) -> Sizes {
        let pitch_m = self.points.pitch_m;
        Sizes {
            longest_m: EDGE_PITCHES * pitch_m,
            shortest_m: 0.5 * pitch_m / fineness,
            tolerance_m: 0.03 * pitch_m / fineness,
        }
    }

    pub(crate) fn set_profile(&mut self, profile: Profile) {
        let (sizes, mut drawn) = (self.sizes(Fineness::ACCURATE), profile.clone());
        drawn.tidy(Sizes { tolerance_m: 0.2 * sizes.tolerance_m, ..sizes });
        drawn.refine(sizes.longest_m);
        let widening = (profile.volume_m3() / drawn.volume_m3()).sqrt();
        drawn.vertices.iter_mut().for_each(|vertex| vertex.at.x *= widening);
        self.surface = drawn.revolve();
        self.profile = Some(profile);
    }

    /// Moves, turns or stretches all of it.
    pub(crate) fn transform(&mut self, new_from_old: DAffine3) {
        let m = new_from_old.matrix3;
        let upright = m.abs_diff_eq(
            glam::DMat3::from_diagonal(DVec3::new(m.x_axis.x, m.x_axis.x, m.z_axis.z)),
            1e-7,
        );
        let stays_round =
            upright && m.z_axis.z > 0.0 && new_from_old.translation.truncate().length() < 1e-8;
        self.profile = self.profile.take().filter(|_| stays_round);
        for vertex in self.profile.iter_mut().flat_map(|profile| &mut profile.vertices) {
            vertex.at = m * vertex.at + new_from_old.translation.z * DVec3::Z;
        }
        let places = self.surface.vertices.iter_mut().map(|vertex| &mut vertex.at);
        places.chain(&mut self.points.at).for_each(|at| *at = new_from_old.transform_point3(*at));
        let (turn, swelling) = (
            Mat3::from_quat(new_from_old.to_scale_rotation_translation().1.as_quat()),
            m.determinant(),
        );
        if !turn.abs_diff_eq(Mat3::IDENTITY, 1e-6) {
            self.points.matter.iter_mut().for_each(|matter| matter.turn(turn));
        }
        self.points.sites.iter_mut().for_each(|site| site.volume_m3 *= swelling);
        self.volume_m3 *= swelling;
        self.trail.push(Move::Affine(new_from_old.inverse()));
    }

    /// Moves it so that the middle of its box is the origin.
    pub fn centre(&mut self) {
        self.transform(DAffine3::from_translation(-self.bounds().centre()));
    }

    /// Sows its points afresh if many have been stretched out of their lattice.
    pub(crate) fn refresh(&mut self) {
        if self.points.worn_m3 > 0.15 * self.volume_m3 {
            let sampler = self.sampler();
            let sown = Points::sow(&self.surface, self.refinement, |at| *sampler.nearest(at));
            self.points = sown.unwrap_or_else(|| self.points.clone());
        }
    }

    pub(crate) fn frame(&self, aim: Aim) -> DAffine3 {
        let middle = self.bounds().centre().with_x(aim.at_m.x);
        DAffine3::from_translation(-aim.at_m.y * DVec3::Y)
            * DAffine3::from_rotation_x(aim.turn_rad)
            * DAffine3::from_translation(-middle)
    }

    /// One stroke of a tool. Only the dies draw heat meanwhile, so let its time pass afterwards.
    pub fn strike(
        &mut self,
        tool: &Tool,
        aim: Aim,
        goal: Goal,
        fineness: Fineness,
    ) -> Result<Blow, ForgeError> {
        if !(aim.at_m.is_finite() && aim.turn_rad.is_finite()) {
            return Err(ForgeError::new(
                "range",
                "the blow's aim is not a number",
                "give its place",
            ));
        }
        let stroke = Stroke::new(tool, self.frame(aim), goal, fineness);
        self.undergo(&Stroke { guided: aim.guided, ..stroke })
    }

    pub(crate) fn undergo(&mut self, stroke: &Stroke) -> Result<Blow, ForgeError> {
        stroke.check()?;
        self.shed_scale();
        self.refresh();
        let kelvin = self.open_seams.then(|| self.mean_kelvin());
        let blow = stroke.run(self)?;
        self.tally.blows += usize::from(stroke.rolling.is_none());
        self.tally.energy_j += blow.energy_j;
        if let Some(kelvin) = kelvin.filter(|_| blow.energy_j > 0.0) {
            self.close_seams(kelvin);
        }
        self.look_for_cracks();
        Ok(blow)
    }

    fn close_seams(&mut self, kelvin: f64) {
        self.open_seams = false;
        let least_k = self.material.welding_k();
        if kelvin < least_k {
            let message = format!(
                "The layers were first struck at {}, and {} welds only from about {}, so they will \
                 part. Bring the stack to {} before the first blow.",
                celsius(kelvin),
                self.steel().name(),
                celsius(least_k),
                celsius(least_k + 100.0),
            );
            self.remark("cold_weld", message);
        }
    }

    pub(crate) fn look_for_cracks(&mut self) {
        if self.tally.damage < 1.0 {
            return;
        }
        self.remark_once("crack", |work| {
            let worst = work.points().max_by(|a, b| a.2.damage.total_cmp(&b.2.damage));
            let Some((at, _, matter)) = worst else { return String::new() };
            let (cause, mend) = match (matter.burnt, matter.point.austenite() > 0.5) {
                (true, _) => ("it was burnt", "Cut the burnt part off, and heat the rest less"),
                (_, true) if matter.kelvin > 1273.0 => {
                    ("it has been pulled too far", "Take longer bites, or strain it less")
                }
                (_, true) => ("it is too cold to stretch so far", "Reheat it before it falls below 900 °C"),
                _ => ("it is too cold to stretch so far", "Work it at forging heat, or anneal it between passes"),
            };
            let [x, y, z] = (at - work.bounds().centre()).to_array().map(|m| format!("{:.1}", 1e3 * m));
            format!(
                "The steel cracked under tension at [{x}, {y}, {z}] mm from its middle, at {}: {cause}. {mend}.",
                celsius(matter.kelvin),
            )
        });
    }
}
