//! The twin that runs in compute shaders. Each kernel has its namesake in `cpu/`, which explains it.
//!
//! A step reads back nine numbers: whether the pressure has met its residual, and the gas's speed.

mod multigrid;
mod program;

use std::sync::Arc;

use glam::Vec4;
use hotwork_gpu::{Gpu, Shader, shader};
use hotwork_record::Gas;
use wgpu::Buffer;

use crate::emitter::{Emitter, Filled};
use crate::fields::Live;
use crate::memory::gigabytes;
use crate::solids::Solids;
use crate::step::{Projection, Step, Twin};
use crate::{Fields, GasError, Lattice};
use multigrid::Pressure;
use program::{Dispatch, Program, threads};

static COMMON: Shader = shader!("common.wgsl");
static SHADERS: [&Shader; 6] = [
    &shader!("advect.wgsl", COMMON),
    &shader!("forces.wgsl", COMMON),
    &shader!("emit.wgsl", COMMON),
    &shader!("project.wgsl", COMMON),
    &shader!("multigrid.wgsl", COMMON),
    &shader!("glance.wgsl", COMMON),
];

const STEP: u32 = 0;
const FLAGS: u32 = 1;
const VELOCITY: u32 = 2;
const SOURCE: u32 = 3;
const RESULT: u32 = 4;
const MATTER: u32 = 5;
const PARTIALS: u32 = 6;
const FLOW: u32 = 7;
const FILLED: u32 = 8;
const MOVING: u32 = 9;
const SPEEDS: u32 = 10;
const POTENTIAL: u32 = 11;
const SURPLUSES: u32 = 12;
const SOLVE: u32 = 16;
const SOLVING: u32 = 17;

/// The renderer meters a gas by a coarse picture of about so many blocks a side.
const GLANCE_SIDE: usize = 40;
/// Fields are read back in pieces, so that the GPU needs little room for that.
const PIECE_BYTES: u64 = 64 << 20;

/// As `Solve` in `multigrid.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
struct Solve {
    before: f32,
    after: f32,
    rate: f32,
    iterations: u32,
    done: u32,
    _its_own: [f32; 4],
}

/// The workgroups that cover the cells and the upper walls' layer.
fn tiles(lattice: Lattice) -> [u32; 3] {
    let [x, y, z] = (lattice.counts() + 1).to_array();
    [x.div_ceil(16), y.div_ceil(4), z.div_ceil(4)]
}

pub(crate) fn check_limits(gpu: &Gpu, gas: &Gas) -> Result<(), GasError> {
    let limits = gpu.device.limits();
    let allowed = limits.max_storage_buffer_binding_size.min(limits.max_buffer_size);
    let needed = Lattice::of(gas).length() as u64 * size_of::<Vec4>() as u64;
    if needed <= allowed {
        return Ok(());
    }
    let ([x, y, z], [needed, allowed]) = (gas.cells, [needed, allowed].map(gigabytes));
    Err(GasError::new(
        format!(
            "{x} x {y} x {z} cells need buffers of {needed}, and the graphics adapter allows {allowed}"
        ),
        "give the gas fewer `cells`, or `device = \"cpu\"`",
    ))
}

struct HeldSource {
    cells: Arc<[Filled]>,
    flow: Buffer,
    emit: Dispatch,
}

pub(crate) struct Shaders {
    gpu: Gpu,
    lattice: Lattice,
    program: Program,
    step: Buffer,
    solve: Buffer,
    flags: Buffer,
    /// What that holds.
    sent_flags: Vec<u8>,
    velocity: Buffer,
    matter: Buffer,
    potential: Buffer,
    scratch: [Buffer; 2],
    pressure: Pressure,
    /// For the axes in their order, and in the reverse.
    sweeps: [Vec<Dispatch>; 2],
    forces: Vec<Dispatch>,
    sources: Vec<Option<HeldSource>>,
    push: Dispatch,
    move_faces: Option<Dispatch>,
    divergence: Dispatch,
    finish: [Dispatch; 3],
    /// Those of the last solve, which is the guess for the next.
    iterations: u32,
}

impl Shaders {
    pub fn new(gpu: &Gpu, gas: &Gas) -> Result<Self, GasError> {
        let lattice = Lattice::of(gas);
        let (length, all) = (lattice.length() as u64, tiles(lattice));
        let field = || gpu.zeroed::<Vec4>("the gas", length);
        let (velocity, matter, one, two) = (&field()?, &field()?, &field()?, &field()?);
        let potential = gpu.zeroed::<f32>("the gas", length)?;
        let flags = gpu.zeroed::<u8>("the gas", length)?;
        let [x, y, z] = lattice.counts().to_array();
        let measuring = [x.div_ceil(16), y.div_ceil(16), z.div_ceil(4)];
        let sums =
            [measuring, threads(lattice.length() / 4)].map(|groups| groups.iter().product::<u32>());
        let partials = gpu.zeroed::<[f32; 2]>("the gas", sums[0].max(sums[1]).into())?;
        let (step, solve) = (gpu.uniform(&Step::new(gas, 0.0)), gpu.zeroed::<Solve>("the gas", 1)?);
        let usual = [
            (STEP, &step),
            (FLAGS, &flags),
            (VELOCITY, velocity),
            (MATTER, matter),
            (PARTIALS, &partials),
            (POTENTIAL, &potential),
            (SOLVE, &solve),
            (SOLVING, &solve),
        ];
        gpu.check()?;
        let mut program = Program::new(gpu, &SHADERS, &usual)?;
        let pressure = Pressure::new(gpu, &mut program, lattice, &potential, sums[0])?;

        let sweeps = [[0.0, 1.0, 2.0], [2.0, 1.0, 0.0]].map(|axes: [f64; 3]| {
            let ways = [
                ("advect_matter", [matter, one, two, matter]),
                ("advect_momentum", [velocity, one, two, one]),
            ];
            let sweeps = ways.iter().flat_map(|way| [0, 1, 2].map(|turn| (way, turn)));
            let sweep = |((entry, way), turn): (&(&'static str, [&Buffer; 4]), usize)| {
                let constants = [("AXIS", axes[turn]), ("IS_FIRST", f64::from(turn == 0))];
                program.dispatch(
                    entry,
                    &constants,
                    &[(SOURCE, way[turn]), (RESULT, way[turn + 1])],
                    all,
                )
            };
            sweeps.map(sweep).collect()
        });
        let mut over_all =
            |entry, buffers: &[(u32, &Buffer)]| program.dispatch(entry, &[], buffers, all);
        let mut forces = Vec::from_iter(
            (gas.flow.swirl_per_s > 0.0).then(|| over_all("curl", &[(RESULT, two)])),
        );
        forces.push(over_all("accelerate", &[(SOURCE, two), (RESULT, velocity)]));
        let push = over_all("push", &[(VELOCITY, one), (SOURCE, velocity), (RESULT, two)]);
        let divergence = over_all(
            "divergence",
            &[(VELOCITY, two), (SOURCE, matter), (SURPLUSES, &pressure.residual)],
        );
        let subtract = over_all("subtract", &[(VELOCITY, two), (RESULT, velocity)]);
        let measure = program.dispatch("measure", &[], &[(SOURCE, matter)], measuring);
        gpu.check()?;
        Ok(Self {
            gpu: gpu.clone(),
            lattice,
            program,
            step,
            solve,
            flags,
            sent_flags: vec![0; lattice.length()],
            velocity: velocity.clone(),
            matter: matter.clone(),
            potential,
            scratch: [one.clone(), two.clone()],
            finish: [subtract, measure, pressure.total.clone()],
            pressure,
            sweeps,
            forces,
            sources: gas.sources.iter().map(|_| None).collect(),
            push,
            move_faces: None,
            divergence,
            iterations: 0,
        })
    }

    fn emit(&mut self, Emitter { number, cells, flow }: &Emitter) -> Result<Dispatch, GasError> {
        let held = match self.sources[*number].take().filter(|held| Arc::ptr_eq(&held.cells, cells))
        {
            Some(held) => held,
            None => {
                let (flow, filled) = (self.gpu.uniform(flow), self.gpu.storage("a source", cells)?);
                let buffers = [
                    (FLOW, &flow),
                    (FILLED, &filled),
                    (VELOCITY, &self.scratch[0]),
                    (RESULT, &self.velocity),
                ];
                let emit = self.program.dispatch("emit", &[], &buffers, threads(cells.len()));
                HeldSource { cells: cells.clone(), flow, emit }
            }
        };
        self.gpu.queue.write_buffer(&held.flow, 0, bytemuck::bytes_of(flow));
        Ok(self.sources[*number].insert(held).emit.clone())
    }

    /// From the second scratch field into the velocity.
    fn project_scratch(&mut self) -> Result<Projection, GasError> {
        self.program
            .submit(self.move_faces.iter().chain([&self.divergence]).chain(&self.pressure.begin));
        let mut batch = self.iterations;
        loop {
            (0..batch).for_each(|_| self.program.submit(&self.pressure.iterate));
            self.program.submit(&self.finish);
            let Solve { before, after, rate, iterations, done, .. } =
                self.gpu.read(&self.solve)?[0];
            if done != 0 {
                self.iterations = iterations;
                return Ok(Projection { before, after, iterations, rate });
            }
            batch = 1 + iterations / 4;
        }
    }

    fn read_field<T: bytemuck::Pod>(&self, field: &Buffer) -> Result<Vec<T>, GasError> {
        let mut values = Vec::with_capacity(self.lattice.length());
        for start in (0..field.size()).step_by(PIECE_BYTES as usize) {
            let size = PIECE_BYTES.min(field.size() - start);
            let piece = self.gpu.zeroed::<u8>("the gas", size)?;
            self.gpu.submit(|encoder| encoder.copy_buffer_to_buffer(field, start, &piece, 0, size));
            values.extend(self.gpu.read::<T>(&piece)?);
        }
        Ok(values)
    }
}

impl Twin for Shaders {
    fn set_solids(&mut self, Solids { flags, moving }: &Solids) -> Result<(), GasError> {
        let plane = self.lattice.plane();
        let planes = || flags.chunks(plane).zip(self.sent_flags.chunks(plane)).map(|(a, b)| a != b);
        if let (Some(first), Some(last)) =
            (planes().position(|new| new), planes().rposition(|new| new))
        {
            let changed = first * plane..(last + 1) * plane;
            self.gpu.queue.write_buffer(&self.flags, changed.start as u64, &flags[changed.clone()]);
            self.sent_flags[changed.clone()].copy_from_slice(&flags[changed]);
            self.program.submit(&self.pressure.weigh);
        }
        let faces = self.gpu.storage("the obstacles", moving)?;
        let buffers = [(MOVING, &faces), (SPEEDS, &self.scratch[1])];
        self.move_faces = (!moving.is_empty())
            .then(|| self.program.dispatch("move_faces", &[], &buffers, threads(moving.len())));
        Ok(())
    }

    fn step(
        &mut self,
        step: &Step,
        axes: [usize; 3],
        emitters: &[Emitter],
    ) -> Result<Projection, GasError> {
        self.gpu.queue.write_buffer(&self.step, 0, bytemuck::bytes_of(step));
        self.program.submit(self.sweeps[usize::from(axes[0] != 0)].iter().chain(&self.forces));
        let emits =
            emitters.iter().map(|emitter| self.emit(emitter)).collect::<Result<Vec<_>, _>>()?;
        self.program.submit(emits.iter().chain([&self.push]));
        self.project_scratch()
    }

    fn project(&mut self, step: &Step) -> Result<Projection, GasError> {
        self.gpu.queue.write_buffer(&self.step, 0, bytemuck::bytes_of(step));
        let (from, to) = (&self.velocity, &self.scratch[1]);
        self.gpu.submit(|encoder| encoder.copy_buffer_to_buffer(from, 0, to, 0, from.size()));
        self.project_scratch()
    }

    fn read(&mut self) -> Result<Fields, GasError> {
        Ok(Fields {
            lattice: self.lattice,
            velocity: self.read_field(&self.velocity)?,
            matter: self.read_field(&self.matter)?,
            potential: self.read_field(&self.potential)?,
        })
    }

    fn write(&mut self, fields: Fields) -> Result<(), GasError> {
        let queue = &self.gpu.queue;
        queue.write_buffer(&self.velocity, 0, bytemuck::cast_slice(&fields.velocity));
        queue.write_buffer(&self.matter, 0, bytemuck::cast_slice(&fields.matter));
        queue.write_buffer(&self.potential, 0, bytemuck::cast_slice(&fields.potential));
        queue.submit([]);
        Ok(self.gpu.wait()?)
    }

    fn live(&mut self, is_copy: bool) -> Result<Option<Live>, GasError> {
        let block =
            self.lattice.cells.iter().fold(1, |most, count| count.div_ceil(GLANCE_SIDE).max(most));
        let blocks = self.lattice.cells.map(|count| count.div_ceil(block) as u32);
        let both =
            self.gpu.zeroed::<[Vec4; 2]>("the gas", blocks.iter().product::<u32>().into())?;
        let (constants, buffers) =
            ([("BLOCK", block as f64)], [(SOURCE, &self.matter), (RESULT, &both)]);
        let glance =
            self.program.dispatch("glance", &constants, &buffers, blocks.map(|n| n.div_ceil(4)));
        self.program.submit([&glance]);
        let mut buffer = self.matter.clone();
        if is_copy {
            buffer = self.gpu.zeroed::<u8>("the gas", buffer.size())?;
            self.gpu
                .submit(|encoder| encoder.copy_buffer_to_buffer(&self.matter, 0, &buffer, 0, None));
        }
        let both: Vec<[Vec4; 2]> = self.gpu.read(&both)?;
        Ok(Some(Live {
            buffer: Arc::new(buffer),
            block: block as u32,
            means: both.iter().map(|[mean, _]| *mean).collect(),
            peaks: both.iter().fold(Vec4::ZERO, |most, [_, peak]| most.max(*peak)),
        }))
    }
}
