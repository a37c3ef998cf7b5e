//! Plain arrays of numbers, as NumPy and raw files hold them.

use super::{ScalarType, npy};
use crate::grid::each_grid;
use crate::grid::tree::Tree;
use crate::input::Source;
use crate::loss::{Losses, error_between};
use crate::output::Sink;
use crate::value::with_value_type;
use crate::{
    AnyGrid, AxisOrder, ByteOrder, Encoding, Error, Format, Grid, GridInfo, IndexBox, Result,
    Transform, Value, ValueType, WriteOptions, limits, par,
};

/// Where an array is in its file, and how it is laid out.
#[derive(Clone, Copy)]
pub(crate) struct Array {
    pub(super) start: u64,
    /// Voxels along x, y and z.
    pub(super) size: [u64; 3],
    pub(super) scalar: ScalarType,
    pub(super) big_endian: bool,
    /// 1 or 3.
    pub(super) components: usize,
    /// Whether each component has a whole array of its own, in place of lying side by side.
    pub(super) planar: bool,
    /// Whether x runs fastest and z slowest, and not the other way round.
    pub(super) x_fastest: bool,
}

impl Array {
    /// The bytes of the whole array, unless there are absurdly many.
    pub(super) fn bytes(&self) -> Option<u64> {
        self.size
            .into_iter()
            .try_fold((self.scalar.bytes() * self.components) as u64, u64::checked_mul)
    }

    pub(super) fn info(&self) -> GridInfo {
        super::info(
            "density",
            self.scalar.name(),
            self.scalar.value_type(self.components),
            Transform::default(),
        )
    }

    /// The axes from the slowest to the fastest.
    fn axes(&self) -> [usize; 3] {
        if self.x_fastest { [2, 1, 0] } else { [0, 1, 2] }
    }

    pub(crate) fn read(&self, source: &Source<'_>, info: &GridInfo) -> Result<AnyGrid> {
        Ok(
            with_value_type!(self.scalar.value_type(self.components), T => self.read_as::<T>(source, info)?.into()),
        )
    }

    /// The numbers of `count` voxels from `first` on, little-endian and with their components side by side.
    fn slab(&self, source: &Source<'_>, first: u64, count: usize) -> Result<Vec<u8>> {
        let (width, voxels) = (self.scalar.bytes(), self.size.into_iter().product::<u64>());
        let stride = width * self.components;
        let mut slab = vec![0; count * stride];
        if self.planar {
            for component in 0..self.components {
                let mut input =
                    source.at(self.start + (component as u64 * voxels + first) * width as u64);
                for (voxel, number) in slab
                    .chunks_exact_mut(stride)
                    .zip(input.take(count * width, "the voxels")?.chunks_exact(width))
                {
                    voxel[component * width..][..width].copy_from_slice(number);
                }
            }
        } else {
            slab.copy_from_slice(
                source.at(self.start + first * stride as u64).take(count * stride, "the voxels")?,
            );
        }
        if self.big_endian {
            slab.chunks_exact_mut(width).for_each(<[u8]>::reverse);
        }
        // Each 64-bit integer must fit the grid's type exactly.
        let fits = |bytes: &[u8]| match (self.scalar, self.components) {
            (ScalarType::Uint64, 1) => bytes[7] < 128,
            (ScalarType::Uint64 | ScalarType::Int64, 3) => {
                self.scalar.load(bytes).abs() < (1_u64 << 53) as f64
            }
            _ => true,
        };
        if width == 8 && !slab.chunks_exact(8).all(fits) {
            return Err(Error::unsupported(
                "an integer is too large for any grid to hold exactly; save the array as float64",
            ));
        }
        Ok(slab)
    }

    fn read_as<T: Value>(&self, source: &Source<'_>, info: &GridInfo) -> Result<Grid<T>> {
        let mut grid = info.grid(Tree::new(T::default()));
        if self.size.contains(&0) {
            return Ok(grid);
        }
        let (whole, [slow, middle, fast]) =
            (limits::dense_box(self.size, size_of::<T>())?, self.axes());
        let (width, plane) = (self.scalar.bytes(), self.size[middle] * self.size[fast]);
        let verbatim =
            ScalarType::of(T::TYPE) == self.scalar || (T::TYPE == ValueType::Int64 && width == 8);
        for first in (0..=whole.max[slow]).step_by(8) {
            let mut bounds = whole;
            (bounds.min[slow], bounds.max[slow]) = (first, whole.max[slow].min(first + 7));
            let slab = self.slab(source, first as u64 * plane, bounds.voxel_count() as usize)?;
            grid.insert_dense(&bounds, true, |index| {
                let row = (index[slow] - first) as usize * self.size[middle] as usize
                    + index[middle] as usize;
                let bytes = &slab[(row * self.size[fast] as usize + index[fast] as usize)
                    * width
                    * self.components..];
                let component = |i: usize| {
                    if i < self.components { self.scalar.load(&bytes[i * width..]) } else { 0.0 }
                };
                if verbatim { T::load(bytes) } else { T::from_components([0, 1, 2].map(component)) }
            });
        }
        Ok(grid)
    }

    /// Writes the voxels of a box, and gives the largest change of a number.
    fn write<T: Value>(
        &self,
        sink: &mut dyn Sink,
        grid: &Grid<T>,
        bounds: &IndexBox,
    ) -> Result<f64> {
        let ([slow, middle, fast], width) = (self.axes(), self.scalar.bytes());
        let verbatim = ScalarType::of(T::TYPE) == self.scalar;
        let encode = |starts: &[[i32; 3]]| {
            let (mut bytes, mut error, mut accessor) = (Vec::new(), 0.0_f64, grid.accessor());
            for mut index in starts.iter().copied() {
                for along in
                    index[fast]..=bounds.max[fast].min(index[fast].saturating_add(PIECE - 1))
                {
                    index[fast] = along;
                    let (value, start) = (accessor.get(index), bytes.len());
                    bytes.resize(start + width * self.components, 0);
                    if verbatim {
                        value.store(&mut bytes[start..]);
                        continue;
                    }
                    for (number, place) in value
                        .to_components()
                        .into_iter()
                        .zip(bytes[start..].chunks_exact_mut(width))
                    {
                        self.scalar.store(number, place);
                        error = error.max(error_between(number, self.scalar.load(place)));
                    }
                }
            }
            if self.big_endian {
                bytes.chunks_exact_mut(width).for_each(<[u8]>::reverse);
            }
            (bytes, error)
        };
        let range = |axis: usize| bounds.min[axis]..=bounds.max[axis];
        let rows = range(slow).flat_map(|a| range(middle).map(move |b| (a, b)));
        let mut starts = rows.flat_map(|(a, b)| {
            range(fast)
                .step_by(PIECE as usize)
                .map(move |c| if self.x_fastest { [c, b, a] } else { [a, b, c] })
        });
        let mut largest = 0.0_f64;
        while let batch @ [_, ..] = &starts.by_ref().take(1024).collect::<Vec<_>>()[..] {
            for (bytes, error) in par::map_chunks(batch, 64, encode) {
                sink.write_all(&bytes)?;
                largest = largest.max(error);
            }
        }
        Ok(largest)
    }
}

/// The most voxels of a row that are encoded in one go.
const PIECE: i32 = 1024;

/// Writes a NumPy or a raw file.
pub(super) fn write(
    sink: &mut dyn Sink,
    grid: &AnyGrid,
    bounds: &IndexBox,
    format: Format,
    options: &WriteOptions,
    losses: &mut Losses,
) -> Result<()> {
    let array = Array {
        start: 0,
        size: bounds.size(),
        scalar: if let Some(Encoding::Scalar(scalar)) = options.encoding {
            scalar
        } else {
            ScalarType::of(grid.value_type())
        },
        big_endian: options.byte_order == Some(ByteOrder::Big),
        components: grid.value_type().components(),
        planar: false,
        x_fastest: format == Format::Raw || options.axes.unwrap_or_default() == AxisOrder::Zyx,
    };
    limits::check_dense(bounds, array.scalar.bytes() * array.components)?;
    if format == Format::Npy {
        sink.write_all(&npy::header(&array))?;
    } else {
        let [x, y, z] = array.size;
        let words = [
            if array.components == 3 { "x3" } else { "" },
            array.scalar.name(),
            if array.big_endian { "_be" } else { "" },
        ];
        let message = format!(
            "a raw file does not store its size and type, so keep them in its name: {x}x{y}x{z}{}_{}{}",
            words[0], words[1], words[2]
        );
        losses.add(grid, crate::LossKind::Metadata, message);
    }
    let error = each_grid!(grid, grid => array.write(sink, grid, bounds))?;
    losses.rounding(grid, array.scalar.name(), error);
    Ok(())
}
