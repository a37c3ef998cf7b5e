//! The values of one node, after `readCompressedValues` and `writeCompressedValues` in OpenVDB's `io/Compression.h`.
//!
//! A first byte says how the inactive values are stored. Up to two of them and a mask that chooses between them may
//! follow. Then come the active values, or all values, as one chunk: plain, zipped or in a Blosc frame.

use half::f16;
use half::slice::HalfFloatSliceExt;

use crate::codec::blosc::{Blosc, grown};
use crate::codec::zip::{Unzipper, Zipper};
use crate::grid::leaf::{bit, count_ones, set_bit, word_ones};
use crate::input::{Input, put_mask};
use crate::value::put;
use crate::{Half, Result, Value};

pub(super) const ZIP: u32 = 1;
pub(super) const ACTIVE_MASK: u32 = 2;
pub(super) const BLOSC: u32 = 4;

/// The first byte: what the inactive values are.
const ALL_BACKGROUND: u8 = 0;
const ALL_NEGATED: u8 = 1;
const ALL_ONE_VALUE: u8 = 2;
const NEGATED_OR_BACKGROUND: u8 = 3;
const ONE_VALUE_OR_BACKGROUND: u8 = 4;
const TWO_VALUES: u8 = 5;
const ALL_STORED: u8 = 6;

/// How one grid stores its values.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    pub compression: u32,
    /// Bytes of a value at full precision.
    pub value_bytes: usize,
    /// The number of components, if the values are stored as halves.
    pub halves: Option<usize>,
}

/// What the first byte implies.
struct Shape {
    code: u8,
    inactive_values: usize,
    has_selection: bool,
    /// The number of values in the chunk.
    count: usize,
}

impl Layout {
    fn stored_bytes(&self) -> usize {
        self.halves.map_or(self.value_bytes, |components| 2 * components)
    }

    #[inline]
    fn shape(&self, input: &mut Input<'_>, active: &[u64]) -> Result<Shape> {
        let code = input.u8("a node's values")?;
        if code > ALL_STORED {
            return Err(input.corrupt(format_args!(
                "a node's inactive values are stored in an unknown way ({code})"
            )));
        }
        let only_active = self.compression & ACTIVE_MASK != 0 && code != ALL_STORED;
        Ok(Shape {
            code,
            inactive_values: match code {
                ALL_ONE_VALUE | ONE_VALUE_OR_BACKGROUND => 1,
                TWO_VALUES => 2,
                _ => 0,
            },
            has_selection: (NEGATED_OR_BACKGROUND..=TWO_VALUES).contains(&code),
            count: if only_active { count_ones(active) } else { active.len() * 64 },
        })
    }

    /// Reads the size of a chunk of `count` values: its bytes in the file, and whether they are compressed.
    #[inline]
    fn chunk(&self, input: &mut Input<'_>, count: usize) -> Result<(usize, bool)> {
        let plain = count * self.stored_bytes();
        if self.compression & (ZIP | BLOSC) == 0 || (count == 0 && self.halves.is_some()) {
            return Ok((plain, false));
        }
        // A size that is not positive marks a chunk that was left as it is.
        match input.value::<i64>("the size of a node's values")? {
            size if size == -(plain as i64) => Ok((plain, false)),
            size if size > 0 && size <= 2 * plain as i64 + 1024 => Ok((size as usize, true)),
            size => Err(input.corrupt(format_args!(
                "a chunk of {plain} bytes of values claims a size of {size}"
            ))),
        }
    }

    /// Moves past one node's values.
    #[inline]
    pub fn skip(&self, input: &mut Input<'_>, active: &[u64]) -> Result<()> {
        let shape = self.shape(input, active)?;
        let selection = if shape.has_selection { active.len() * 8 } else { 0 };
        input.skip(
            (shape.inactive_values * self.value_bytes + selection) as u64,
            "a node's inactive values",
        )?;
        let (size, _) = self.chunk(input, shape.count)?;
        input.skip(size as u64, "a node's values")
    }
}

/// Working memory that is kept from node to node.
#[derive(Default)]
pub(super) struct Coder {
    plain: Vec<u8>,
    floats: Vec<f32>,
    halves: Vec<f16>,
    selection: Vec<u64>,
    blosc: Blosc,
    unzipper: Unzipper,
    zipper: Zipper,
}

/// The value after a trip through 16 bits.
pub(super) fn through_half<T: Value>(value: T) -> T {
    let mut components = value.to_components();
    components[..T::TYPE.components()]
        .iter_mut()
        .for_each(|c| *c = Half::from_f32(*c as f32).to_f32().into());
    T::from_components(components)
}

impl Coder {
    /// Reads a chunk of values to the front of `out`.
    fn read_chunk<T: Value>(
        &mut self,
        input: &mut Input<'_>,
        layout: &Layout,
        out: &mut [T],
    ) -> Result<()> {
        let position = input.position();
        let (size, compressed) = layout.chunk(input, out.len())?;
        let mut bytes = input.take(size, "a node's values")?;
        if compressed {
            let plain = grown(&mut self.plain, out.len() * layout.stored_bytes());
            let decoded = match layout.compression & BLOSC {
                0 => self.unzipper.unzip(bytes, plain),
                _ => self.blosc.decode(bytes, plain),
            };
            decoded.map_err(|error| error.at(position))?;
            bytes = plain;
        }
        if layout.halves.is_none() {
            out.iter_mut()
                .zip(bytes.chunks_exact(T::SIZE))
                .for_each(|(value, bytes)| *value = T::load(bytes));
            return Ok(());
        }
        self.halves.clear();
        self.halves.extend(bytes.as_chunks().0.iter().map(|pair| f16::from_le_bytes(*pair)));
        self.floats.resize(self.halves.len(), 0.0);
        self.halves.convert_to_f32_slice(&mut self.floats);
        for (value, floats) in out.iter_mut().zip(self.floats.chunks_exact(T::TYPE.components())) {
            *value =
                T::from_components([0, 1, 2].map(|i| floats.get(i).map_or(0.0, |&c| c.into())));
        }
        Ok(())
    }

    /// Reads all the values of a node with this mask of active values.
    pub fn read<T: Value>(
        &mut self,
        input: &mut Input<'_>,
        layout: &Layout,
        active: &[u64],
        background: T,
        out: &mut [T],
    ) -> Result<()> {
        let shape = layout.shape(input, active)?;
        let mut inactive = [
            if shape.code == ALL_BACKGROUND { background } else { background.negated() },
            background,
        ];
        for value in &mut inactive[..shape.inactive_values] {
            *value = input.value("a node's inactive values")?;
        }
        self.selection.clear();
        self.selection.resize(active.len(), 0);
        if shape.has_selection {
            input.mask(&mut self.selection, "a node's inactive values")?;
        }
        self.read_chunk(input, layout, &mut out[..shape.count])?;
        // Spread the active values to their places, from the back so that none is overwritten before it has moved.
        let mut unplaced = shape.count;
        for (word, (&active, &selection)) in active.iter().zip(&self.selection).enumerate().rev() {
            let first = word * 64;
            if unplaced == first + 64 {
                break;
            }
            let mut spread = [inactive[0]; 64];
            word_ones(selection).for_each(|n| spread[n] = inactive[1]);
            let count = active.count_ones() as usize;
            unplaced -= count;
            word_ones(active).zip(&out[unplaced..]).for_each(|(n, value)| spread[n] = *value);
            out[first..first + 64].copy_from_slice(&spread);
        }
        Ok(())
    }

    /// Appends the values of a node. Those in the slots that `children` marks are not kept.
    pub fn write<T: Value>(
        &mut self,
        out: &mut Vec<u8>,
        layout: &Layout,
        active: &[u64],
        children: &[u64],
        background: T,
        values: &[T],
    ) {
        let (code, inactive) = classify(active, children, background, values);
        let rounded = |value: T| if layout.halves.is_some() { through_half(value) } else { value };
        out.push(code);
        if matches!(code, ALL_ONE_VALUE | ONE_VALUE_OR_BACKGROUND | TWO_VALUES) {
            put(out, rounded(inactive[0]));
        }
        if code == TWO_VALUES {
            put(out, rounded(inactive[1]));
        }
        if (NEGATED_OR_BACKGROUND..=TWO_VALUES).contains(&code) {
            self.selection.clear();
            self.selection.resize(active.len(), 0);
            for (n, value) in values.iter().enumerate() {
                set_bit(&mut self.selection, n, !bit(active, n) && value.same(inactive[1]));
            }
            put_mask(out, &self.selection);
        }
        let plain = grown(&mut self.plain, values.len() * T::SIZE);
        let mut length = 0;
        for (&word, values) in active.iter().zip(values.chunks_exact(64)) {
            let stored = if code == ALL_STORED { u64::MAX } else { word };
            let places = plain[length..].chunks_exact_mut(T::SIZE);
            if stored == u64::MAX {
                values.iter().zip(places).for_each(|(value, place)| value.store(place));
            } else {
                word_ones(stored).zip(places).for_each(|(n, place)| values[n].store(place));
            }
            length += stored.count_ones() as usize * T::SIZE;
        }
        let mut scalar_bytes = T::SIZE / T::TYPE.components();
        if layout.halves.is_some() {
            self.floats.clear();
            for value in plain[..length].chunks_exact(T::SIZE) {
                self.floats.extend(
                    T::load(value).to_components()[..T::TYPE.components()]
                        .iter()
                        .map(|&c| c as f32),
                );
            }
            self.halves.resize(self.floats.len(), f16::ZERO);
            self.halves.convert_from_f32_slice(&self.floats);
            plain
                .as_chunks_mut()
                .0
                .iter_mut()
                .zip(&self.halves)
                .for_each(|(place, half)| *place = half.to_le_bytes());
            (length, scalar_bytes) = (2 * self.halves.len(), 2);
        }
        self.write_chunk(out, layout, length, scalar_bytes);
    }

    fn write_chunk(
        &mut self,
        out: &mut Vec<u8>,
        layout: &Layout,
        length: usize,
        scalar_bytes: usize,
    ) {
        let plain = &self.plain[..length];
        if layout.compression & (ZIP | BLOSC) == 0 || (length == 0 && layout.halves.is_some()) {
            return out.extend_from_slice(plain);
        }
        put(out, -(length as i64));
        let start = out.len();
        let compressed = match layout.compression & BLOSC {
            0 => length > 16 && self.zipper.zip(plain, out),
            _ => self.blosc.encode(plain, scalar_bytes, out),
        };
        if compressed {
            let size = (out.len() - start) as i64;
            out[start - 8..start].copy_from_slice(&size.to_le_bytes());
        } else {
            out.extend_from_slice(plain);
        }
    }
}

/// The shortest way to store a node's inactive values, and the values for a clear and a set bit of its selection mask.
fn classify<T: Value>(
    active: &[u64],
    children: &[u64],
    background: T,
    values: &[T],
) -> (u8, [T; 2]) {
    let (mut found, mut count) = ([background; 2], 0);
    for ((active, children), values) in active.iter().zip(children).zip(values.chunks_exact(64)) {
        for n in word_ones(!(active | children)) {
            if !found[..count].iter().any(|known| known.same(values[n])) {
                if count == 2 {
                    return (ALL_STORED, found);
                }
                found[count] = values[n];
                count += 1;
            }
        }
    }
    if count == 2 && found[0].same(background) {
        found.swap(0, 1);
    }
    let code = match (count, found[0].same(background.negated())) {
        (0 | 1, _) if found[0].same(background) => ALL_BACKGROUND,
        (1, true) => ALL_NEGATED,
        (1, false) => ALL_ONE_VALUE,
        _ if !found[1].same(background) => TWO_VALUES,
        (_, true) => NEGATED_OR_BACKGROUND,
        (_, false) => ONE_VALUE_OR_BACKGROUND,
    };
    (code, found)
}
