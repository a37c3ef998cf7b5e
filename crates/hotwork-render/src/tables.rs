//! One long list of numbers for the shaders: blue noise, and then the frame's phase functions and
//! cumulative chances. It is a texture, because the path tracer has no storage buffer to spare.

use std::sync::{Arc, LazyLock};

use hotwork_gpu::{Commands, Gpu};
use hotwork_record::scramble;

use crate::shaders::binding;
use crate::target::{Target, fill};

const WIDTH: usize = 4096;
const NOISE_SIDE: usize = 64;

pub(crate) type Table = Arc<[f32]>;

/// Each pixel in turn goes into the largest void that those before it leave (after Ulichney 1993).
static BLUE_NOISE: LazyLock<Table> = LazyLock::new(|| {
    const REACH: usize = 10;
    let count = NOISE_SIDE * NOISE_SIDE;
    // A trace of white noise settles the ties, which would otherwise make a lattice.
    let mut energy: Vec<f32> = (0..count as u32).map(|n| 1e-3 * white_noise(n)).collect();
    let mut ranks = vec![0.0; count];
    let falloff: [f32; 2 * REACH + 1] =
        std::array::from_fn(|step| (-(step.abs_diff(REACH).pow(2) as f32) / 7.2).exp());
    for rank in 0..count {
        let least = energy.iter().copied().fold(f32::INFINITY, f32::min);
        let void = energy.iter().position(|energy| *energy == least).unwrap_or(0);
        ranks[void] = (rank as f32 + 0.5) / count as f32;
        energy[void] = f32::INFINITY;
        let wrapped = |at: usize, step: usize| (at + step + NOISE_SIDE - REACH) % NOISE_SIDE;
        for (row, down) in falloff.iter().enumerate() {
            for (column, across) in falloff.iter().enumerate() {
                let [x, y] = [wrapped(void % NOISE_SIDE, column), wrapped(void / NOISE_SIDE, row)];
                energy[y * NOISE_SIDE + x] += down * across;
            }
        }
    }
    ranks.into()
});

/// From 0 to 1, by the PCG hash that the shaders use.
pub(crate) fn white_noise(number: u32) -> f32 {
    (scramble(number) >> 8) as f32 / (1 << 24) as f32
}

/// The running sums of some weights, from 0 to 1.
pub(crate) fn cumulative(weights: &[f64]) -> impl Iterator<Item = f32> {
    let total = weights.iter().sum::<f64>().max(f64::MIN_POSITIVE);
    let sums = weights.iter().scan(0.0, move |sum, weight| {
        *sum += weight;
        Some((*sum / total) as f32)
    });
    std::iter::once(0.0).chain(sums)
}

/// The tables of one frame.
#[derive(Clone)]
pub(crate) struct TableList(Vec<Table>);

impl Default for TableList {
    fn default() -> Self {
        Self(vec![BLUE_NOISE.clone()])
    }
}

impl TableList {
    /// Where the next table will start.
    pub fn end(&self) -> u32 {
        self.0.iter().map(|table| table.len() as u32).sum()
    }

    /// Returns where the table starts.
    pub fn add(&mut self, table: &Table) -> u32 {
        if !self.0.iter().any(|known| Arc::ptr_eq(known, table)) {
            self.0.push(table.clone());
        }
        let before = self.0.iter().take_while(|known| !Arc::ptr_eq(known, table));
        before.map(|known| known.len() as u32).sum()
    }
}

pub(crate) struct Tables {
    texture: Target,
    held: Vec<Table>,
}

impl Tables {
    pub fn new(gpu: &Gpu) -> Self {
        let texture =
            Target::new(gpu, wgpu::TextureFormat::R32Float, 1, wgpu::TextureUsages::COPY_DST);
        Self { texture, held: Vec::new() }
    }

    pub fn bind(&mut self, commands: &mut Commands, TableList(wanted): &TableList) {
        if !self.held.iter().map(Arc::as_ptr).eq(wanted.iter().map(Arc::as_ptr)) {
            let mut numbers = wanted.concat();
            numbers.resize(numbers.len().next_multiple_of(WIDTH), 0.0);
            let size = [WIDTH as u32, (numbers.len() / WIDTH) as u32];
            fill(commands.gpu(), self.texture.fit(commands.gpu(), size), &numbers);
            self.held.clone_from(wanted);
        }
        commands.bind(binding::TABLES, &self.texture.view);
    }
}
