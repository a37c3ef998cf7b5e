//! One gas, advanced by steps that are as long as it can bear.

use std::sync::Arc;

use glam::DVec3;
use hotwork_record::{Gas, Outflow, SourceShape, VolumeInstance};

use crate::emitter::{Emitter, Filled, Flow, cells_of_shape};
use crate::lattice::{GAS, Placing};
use crate::solids::Mason;
use crate::step::{MOST_ITERATIONS, Projection, Step, Twin};
use crate::{Body, Fields, GasError, Lattice, cpu, memory};

/// The most of a cell that the gas crosses in a step. Advection is bounded up to 1.
const COURANT: f64 = 0.9;
/// An interval that needs more steps than this would seem to hang.
const MOST_STEPS: f64 = 20_000.0;
/// Divergence under this share of the gas's own rate is rounding.
const ROUNDING: f64 = 3e-7;

/// Where a gas is solved.
#[derive(Clone, Debug)]
pub enum Device {
    /// On rayon's threads.
    Threads,
    /// In compute shaders.
    #[cfg(feature = "gpu")]
    Gpu(hotwork_gpu::Gpu),
}

/// What a solver has done.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tally {
    /// Its steps.
    pub steps: u64,
    /// The iterations of all their projections.
    pub iterations: u64,
    /// The projections that ended above their residual.
    pub unmet: u64,
    /// The share of the root mean square divergence that the last one left, measured on its result.
    pub residual: f64,
}

/// What the next step depends on, besides the fields.
#[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Pace {
    pub steps: u64,
    pub last_step_s: f64,
    pub rate_per_s: f64,
    pub wind_m_s: DVec3,
}

/// The fields of one gas, and what advances them.
pub struct Solver {
    pub(crate) gas: Gas,
    pub(crate) twin: Box<dyn Twin>,
    pub(crate) mason: Mason,
    pub(crate) pace: Pace,
    /// For each source its cells, and the position and size that they are for.
    sources: Vec<([DVec3; 2], Arc<[Filled]>)>,
    /// For each source that has been on in the box, whether it has reached any gas.
    has_given: Vec<Option<bool>>,
    /// The share of its outflow that each source gives for now.
    pub(crate) strengths: Vec<f64>,
    flags: Vec<u8>,
    tally: Tally,
}

impl Solver {
    /// Refuses a gas that is not well formed, or that the machine has no room for. Nothing is allocated.
    pub fn check(gas: &Gas, device: &Device) -> Result<(), GasError> {
        let count =
            gas.cells.iter().fold(1_u64, |count, side| count.saturating_mul((*side).into()));
        let is_sound = gas.cells.iter().all(|side| (1..=Gas::MAX_SIDE).contains(side))
            && count <= Gas::MAX_CELLS
            && gas.size_m.min_element() > 0.0
            && (1.0..=1000.0).contains(&gas.rate_hz)
            && (0.0..=3600.0).contains(&gas.warm_up_s)
            && gas.sources.len() <= Gas::MAX_SOURCES;
        if !is_sound {
            let mend = format!(
                "give it up to {} cells a side, and {} in all",
                Gas::MAX_SIDE,
                Gas::MAX_CELLS
            );
            return Err(GasError::new("the gas's grid or clock is beyond the limits", mend));
        }
        // Frames that wait to be written are up to three copies of the fields.
        let copies = if gas.export.is_some() || gas.checkpoint_s.is_some() { 3 } else { 0 };
        let waiting = copies * 36 * count;
        match device {
            Device::Threads => memory::check_room(gas.cells, Self::bytes(gas, device) + waiting),
            #[cfg(feature = "gpu")]
            Device::Gpu(gpu) => {
                crate::gpu::check_limits(gpu, gas)?;
                let own = if gpu.is_software() { Self::bytes(gas, device) } else { 3 * count };
                memory::check_room(gas.cells, own + waiting)
            }
        }
    }

    /// The memory that a gas's fields take on a device.
    pub fn bytes(gas: &Gas, device: &Device) -> u64 {
        let lengths = Lattice::of(gas).levels().into_iter().map(|level| level.length() as u64);
        let finest = match device {
            Device::Threads => 104,
            #[cfg(feature = "gpu")]
            Device::Gpu(_) => 85,
        };
        lengths
            .zip(std::iter::once(finest).chain([28; 16]))
            .map(|(length, each)| length * each)
            .sum()
    }

    /// Clean, still air, with no obstacle yet.
    pub fn new(gas: &Gas, device: &Device) -> Result<Self, GasError> {
        Self::check(gas, device)?;
        let twin: Box<dyn Twin> = match device {
            Device::Threads => Box::new(cpu::Threads::new(gas)),
            #[cfg(feature = "gpu")]
            Device::Gpu(gpu) => Box::new(crate::gpu::Shaders::new(gpu, gas)?),
        };
        let mut solver = Self {
            gas: gas.clone(),
            twin,
            mason: Mason::new(gas),
            pace: Pace::default(),
            sources: vec![([DVec3::NAN; 2], Arc::default()); gas.sources.len()],
            has_given: vec![None; gas.sources.len()],
            strengths: vec![1.0; gas.sources.len()],
            flags: Vec::new(),
            tally: Tally::default(),
        };
        solver.place(&[])?;
        Ok(solver)
    }

    /// Whether a part of this name is in the gas's way.
    fn is_obstacle(gas: &Gas, own: &str) -> bool {
        gas.obstacles.as_ref().is_none_or(|all| all.iter().any(|name| Body::answers_to(own, name)))
    }

    /// Whether a part of this name is in the gas's way, or is one of its sources.
    pub fn feels(gas: &Gas, own: &str) -> bool {
        let is_it = |shape: &SourceShape| matches!(shape, SourceShape::Parts(name) if Body::answers_to(own, name));
        Self::is_obstacle(gas, own) || gas.sources.iter().any(|source| is_it(&source.shape))
    }

    /// Puts these bodies in place of all others.
    pub fn place(&mut self, bodies: &[Body]) -> Result<(), GasError> {
        self.mason.keep(bodies);
        for (source, (_, cells)) in self.gas.sources.iter().zip(&mut self.sources) {
            if let SourceShape::Parts(name) = &source.shape {
                *cells =
                    self.mason.cells_of(bodies.iter().filter(|b| Body::answers_to(&b.name, name)));
            }
        }
        let obstacles = bodies.iter().filter(|body| Self::is_obstacle(&self.gas, &body.name));
        let solids = self.mason.solids(obstacles);
        self.twin.set_solids(&solids)?;
        self.flags = solids.flags;
        Ok(())
    }

    /// Advances from one moment to another, in as many steps as that takes, while the wind goes to `wind_m_s`.
    pub fn advance(&mut self, from_s: f64, to_s: f64, wind_m_s: DVec3) -> Result<(), GasError> {
        let switchings = self.gas.sources.iter().flat_map(|source| [source.on_s, source.off_s]);
        // A sliver of a step would have a pressure that is all rounding.
        let within = |at_s: &f64| *at_s > from_s + 1e-5 && *at_s < to_s - 1e-5;
        let mut stops: Vec<f64> = switchings.flatten().filter(within).chain([to_s]).collect();
        stops.sort_by(f64::total_cmp);
        let mut now_s = from_s;
        for stop_s in stops {
            while now_s < stop_s {
                let steps =
                    ((stop_s - now_s) * self.steps_a_second(now_s, stop_s, wind_m_s)).ceil();
                if steps.is_nan() || steps > MOST_STEPS {
                    return Err(GasError::new(
                        format!(
                            "at {now_s:.3} s the gas would need over {MOST_STEPS} steps for one frame"
                        ),
                        "it is too fast or too viscous for its cells: lower that, or make the cells larger",
                    ));
                }
                let next_s = if steps > 1.0 { now_s + (stop_s - now_s) / steps } else { stop_s };
                self.step(now_s, next_s - now_s, wind_m_s)?;
                now_s = next_s;
            }
        }
        Ok(())
    }

    fn steps_a_second(&self, from_s: f64, to_s: f64, wind_m_s: DVec3) -> f64 {
        let (flow, per_cell) = (self.gas.flow, Placing::of(&self.gas).cell_m.recip());
        let crossing = |velocity: DVec3| (velocity.abs() * per_cell).max_element();
        let (mut rate, mut push_m_s2) = (self.pace.rate_per_s.max(crossing(wind_m_s)), 0.0_f64);
        for outflow in self.gas.sources.iter().filter_map(|source| source.at(0.5 * (from_s + to_s)))
        {
            rate = rate.max(crossing(outflow.velocity_m_s.unwrap_or_default()));
            push_m_s2 = push_m_s2
                .max(outflow.push_m_s2.length() + flow.weight_m_s2.abs() * outflow.density);
        }
        // Gas at rest must not gain more speed in a step than the next can bear.
        let falling = ((push_m_s2 + flow.buoyancy_m_s2.abs()) * per_cell.max_element()).sqrt();
        let burning = if self.gas.burns() {
            4.0 * (1.0 + self.gas.fire.expansion) / self.gas.fire.burn_s
        } else {
            0.0
        };
        // Explicit viscosity is stable up to two thirds of this step, beside a wall too.
        let diffusing = 3.0 * flow.viscosity_m2_s * per_cell.length_squared();
        (rate / COURANT).max(falling).max(burning).max(diffusing).max(2.0 * flow.swirl_per_s)
    }

    fn emitters(&mut self, time_s: f64) -> Vec<Emitter> {
        let mut emitters = Vec::new();
        for (number, (source, held)) in self.gas.sources.iter().zip(&mut self.sources).enumerate() {
            let strength = self.strengths[number];
            let Some(full) = source.at(time_s).filter(|_| strength > 0.0) else { continue };
            let outflow @ Outflow { position_m, size_m, .. } = Outflow {
                density: full.density * strength,
                fuel: full.fuel * strength,
                // Less fuel must still be lit.
                excess_k: full.excess_k * if full.fuel > 0.0 { 1.0 } else { strength },
                ..full
            };
            if !matches!(source.shape, SourceShape::Parts(_)) && held.0 != [position_m, size_m] {
                *held = ([position_m, size_m], cells_of_shape(&self.gas, &source.shape, &outflow));
            }
            let flow = Flow::new(&self.gas, source, &outflow, time_s);
            emitters.push(Emitter { number, cells: held.1.clone(), flow });
        }
        emitters.retain(|emitter| !emitter.cells.is_empty());
        for Emitter { number, cells, .. } in &emitters {
            let reaches = || cells.iter().any(|cell| self.flags[cell.index as usize] & GAS != 0);
            self.has_given[*number] = Some(self.has_given[*number] == Some(true) || reaches());
        }
        emitters
    }

    fn step(&mut self, from_s: f64, dt_s: f64, wind_m_s: DVec3) -> Result<(), GasError> {
        let Pace { steps, last_step_s, rate_per_s, wind_m_s: last_wind } = self.pace;
        let count: f64 = self.gas.cells.iter().map(|side| f64::from(*side)).product();
        let step = Step {
            wind: wind_m_s.as_vec3().extend(0.0),
            gust: (wind_m_s - last_wind).as_vec3().extend(0.0),
            // A little is let go, so that the pressure of a sealed space cannot wander off.
            warm_start: (0.995 * dt_s / last_step_s).min(2.0) as f32,
            floor_squared: (count * (ROUNDING * rate_per_s).powi(2)) as f32,
            ..Step::new(&self.gas, dt_s)
        };
        let emitters = self.emitters(from_s + 0.5 * dt_s);
        // Turning the order about makes the splitting of second order (Strang).
        let axes = if steps % 2 == 0 { [0, 1, 2] } else { [2, 1, 0] };
        let projection = self.twin.step(&step, axes, &emitters)?;
        self.pace = Pace { steps: steps + 1, last_step_s: dt_s, rate_per_s, wind_m_s };
        self.tally.steps += 1;
        self.note(projection)
    }

    fn note(&mut self, projection: Projection) -> Result<(), GasError> {
        if !(projection.after + projection.rate).is_finite() {
            return Err(GasError::new(
                format!(
                    "the gas's velocity is no longer a number, after {} steps",
                    self.pace.steps
                ),
                "lower its `swirl`, its `expansion` or its sources' speeds",
            ));
        }
        self.pace.rate_per_s = projection.rate.into();
        self.tally.iterations += u64::from(projection.iterations);
        self.tally.unmet += u64::from(projection.iterations >= MOST_ITERATIONS);
        self.tally.residual = f64::from(projection.after / projection.before.max(1e-30)).sqrt();
        Ok(())
    }

    /// Takes these fields, and projects their velocity.
    pub fn set_fields(&mut self, fields: Fields) -> Result<(), GasError> {
        self.twin.write(fields)?;
        let projection = self.twin.project(&Step::new(&self.gas, 0.0))?;
        self.note(projection)
    }

    /// A copy of the fields.
    pub fn fields(&mut self) -> Result<Fields, GasError> {
        self.twin.read()
    }

    /// The gas as the renderer draws it. On a GPU the cells stay where they are, and it holds only
    /// until the next step.
    pub fn instance(&mut self) -> Result<VolumeInstance, GasError> {
        self.shown(false)
    }

    /// The same, which stays as it is when the gas goes on.
    pub fn snapshot(&mut self) -> Result<VolumeInstance, GasError> {
        self.shown(true)
    }

    fn shown(&mut self, is_copy: bool) -> Result<VolumeInstance, GasError> {
        Ok(match self.twin.live(is_copy)? {
            Some(live) => live.instance(&self.gas),
            None => self.twin.read()?.instance(&self.gas),
        })
    }

    /// The first source that has lain wholly inside obstacles whenever it was on.
    pub fn buried_source(&self) -> Option<usize> {
        self.has_given.iter().position(|given| *given == Some(false))
    }

    /// What it has done since it was made.
    pub fn tally(&self) -> Tally {
        self.tally
    }
}
