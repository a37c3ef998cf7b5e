//! The leaves of Fp4, Fp8, Fp16 and FpN grids: codes of 1 to 16 bits, spread evenly between a leaf's extremes.

use crate::LEAF_VOXELS;

/// One leaf's scale.
#[derive(Clone, Copy)]
pub(super) struct Scale {
    pub minimum: f32,
    pub quantum: f32,
    /// Codes have `1 << log_bits` bits.
    pub log_bits: u8,
}

impl Scale {
    fn top(&self) -> u32 {
        (1 << (1 << self.log_bits)) - 1
    }

    /// The scale that spans the values with codes of this width.
    pub fn spanning(values: &[f32; LEAF_VOXELS], log_bits: u8) -> Self {
        let (minimum, maximum) =
            values.iter().fold((values[0], values[0]), |(low, high), &v| (low.min(v), high.max(v)));
        let scale = Self { minimum, quantum: 0.0, log_bits };
        Self { quantum: (maximum - minimum) / scale.top() as f32, ..scale }
    }

    /// The narrowest scale that keeps every value within `tolerance`, or else the widest.
    pub fn within(values: &[f32; LEAF_VOXELS], tolerance: f64) -> Self {
        let mut narrow = (0..4).map(|log_bits| Self::spanning(values, log_bits));
        narrow
            .find(|scale| values.iter().all(|&value| scale.error(value) <= tolerance))
            .unwrap_or_else(|| Self::spanning(values, 4))
    }

    /// The nearest whole number of quanta.
    pub fn quanta(&self, amount: f64) -> u32 {
        ((amount / f64::from(self.quantum) + 0.5) as u32).min(self.top())
    }

    pub fn code(&self, value: f32) -> u32 {
        self.quanta(f64::from(value) - f64::from(self.minimum))
    }

    /// In single precision and in this order, as NanoVDB computes it.
    pub fn value(&self, code: u32) -> f32 {
        code as f32 * self.quantum + self.minimum
    }

    pub fn error(&self, value: f32) -> f64 {
        (f64::from(self.value(self.code(value))) - f64::from(value)).abs()
    }

    /// The value of the voxel at an offset. Codes fill each byte from its lowest bit.
    pub fn unpack(&self, codes: &[u8], offset: usize) -> f32 {
        let first_bit = offset << self.log_bits;
        let high = if self.log_bits == 4 { codes[first_bit / 8 + 1] } else { 0 };
        self.value(
            u32::from(u16::from_le_bytes([codes[first_bit / 8], high])) >> (first_bit % 8)
                & self.top(),
        )
    }

    /// Writes the codes of the values over zeros.
    pub fn pack(&self, values: &[f32; LEAF_VOXELS], codes: &mut [u8]) {
        for (offset, &value) in values.iter().enumerate() {
            let first_bit = offset << self.log_bits;
            let [low, high, ..] = (self.code(value) << (first_bit % 8)).to_le_bytes();
            codes[first_bit / 8] |= low;
            if self.log_bits == 4 {
                codes[first_bit / 8 + 1] = high;
            }
        }
    }
}
