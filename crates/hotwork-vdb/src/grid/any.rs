//! A grid whose value type is known only at run time.

use std::any::Any;

use super::convert::convert;
use crate::value::with_value_type;
use crate::{Grid, GridClass, Half, IndexBox, Metadata, Stats, Transform, Value, ValueType};

/// A grid of any value type, as a file yields it.
///
/// Values pass in and out as [components](Value::to_components). For speed, or for more than is offered here,
/// take the typed grid with [`as_grid`](Self::as_grid) or [`to_grid`](Self::to_grid).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum AnyGrid {
    /// Single precision.
    Float(Grid<f32>),
    /// Double precision.
    Double(Grid<f64>),
    /// Half precision.
    Half(Grid<Half>),
    /// 32-bit integers.
    Int32(Grid<i32>),
    /// 64-bit integers.
    Int64(Grid<i64>),
    /// Truth values.
    Bool(Grid<bool>),
    /// Active states alone. A reader makes each value equal to its state, and a writer stores only the states.
    Mask(Grid<bool>),
    /// Vectors of single precision.
    Vec3f(Grid<[f32; 3]>),
    /// Vectors of double precision.
    Vec3d(Grid<[f64; 3]>),
    /// Vectors of 32-bit integers.
    Vec3i(Grid<[i32; 3]>),
}

/// Runs `$body` on the typed grid within an [`AnyGrid`].
macro_rules! each_grid {
    ($any:expr, $grid:ident => $body:expr) => {{
        use $crate::AnyGrid as A;
        match $any {
            A::Float($grid) => $body,
            A::Double($grid) => $body,
            A::Half($grid) => $body,
            A::Int32($grid) => $body,
            A::Int64($grid) => $body,
            A::Bool($grid) | A::Mask($grid) => $body,
            A::Vec3f($grid) => $body,
            A::Vec3d($grid) => $body,
            A::Vec3i($grid) => $body,
        }
    }};
}
pub(crate) use each_grid;

/// Makes an [`AnyGrid`] of the same kind from the typed grid that `$body` gives.
macro_rules! map_grid {
    ($any:expr, $grid:ident => $body:expr) => {
        $crate::grid::each_grid!($any, $grid => $crate::AnyGrid::from($body)).marked_as($any.value_type())
    };
}
pub(crate) use map_grid;

impl<T: Value> From<Grid<T>> for AnyGrid {
    fn from(grid: Grid<T>) -> Self {
        T::erase(grid)
    }
}

impl AnyGrid {
    /// Turns a grid of truth values into a mask, if that is the type that it should have.
    pub(crate) fn marked_as(self, value_type: ValueType) -> Self {
        match self {
            Self::Bool(grid) if value_type == ValueType::Mask => Self::Mask(grid.active_mask()),
            other => other,
        }
    }

    /// The type of the values.
    pub fn value_type(&self) -> ValueType {
        fn type_of<T: Value>(_: &Grid<T>) -> ValueType {
            T::TYPE
        }
        if matches!(self, Self::Mask(_)) {
            ValueType::Mask
        } else {
            each_grid!(self, grid => type_of(grid))
        }
    }

    /// The typed grid, if it holds `T`.
    pub fn as_grid<T: Value>(&self) -> Option<&Grid<T>> {
        each_grid!(self, grid => grid as &dyn Any).downcast_ref()
    }

    /// The typed grid to change, if it holds `T`.
    pub fn as_grid_mut<T: Value>(&mut self) -> Option<&mut Grid<T>> {
        each_grid!(self, grid => grid as &mut dyn Any).downcast_mut()
    }

    /// The grid with values of type `T`: a cheap clone if it has them, and otherwise converted.
    ///
    /// Numbers round to the nearest, a vector becomes its length, and a scalar fills all three components.
    pub fn to_grid<T: Value>(&self) -> Grid<T> {
        self.as_grid().cloned().unwrap_or_else(|| convert(self))
    }

    /// The grid with another value type, converted as by [`to_grid`](Self::to_grid). A mask keeps only the states.
    #[must_use]
    pub fn to_type(&self, value_type: ValueType) -> Self {
        with_value_type!(value_type, T => Self::from(self.to_grid::<T>())).marked_as(value_type)
    }

    /// The name, which may be empty.
    pub fn name(&self) -> &str {
        each_grid!(self, grid => grid.name())
    }

    /// Renames the grid.
    pub fn set_name(&mut self, name: &str) {
        each_grid!(self, grid => grid.set_name(name));
    }

    /// What the values mean.
    pub fn class(&self) -> GridClass {
        GridClass::of(self.metadata())
    }

    /// Says what the values mean.
    pub fn set_class(&mut self, class: GridClass) {
        each_grid!(self, grid => grid.set_class(class));
    }

    /// Whether a `.vdb` file stores the floating-point values in 16 bits.
    pub fn saved_as_half(&self) -> bool {
        each_grid!(self, grid => grid.saved_as_half())
    }

    /// Chooses whether a `.vdb` file stores the floating-point values in 16 bits.
    pub fn set_saved_as_half(&mut self, half: bool) {
        each_grid!(self, grid => grid.set_saved_as_half(half));
    }

    /// The metadata.
    pub fn metadata(&self) -> &Metadata {
        each_grid!(self, grid => grid.metadata())
    }

    /// The metadata, to change.
    pub fn metadata_mut(&mut self) -> &mut Metadata {
        each_grid!(self, grid => grid.metadata_mut())
    }

    /// Where the voxels are in the world.
    pub fn transform(&self) -> &Transform {
        each_grid!(self, grid => grid.transform())
    }

    /// Moves the voxels in the world.
    pub fn set_transform(&mut self, transform: Transform) {
        each_grid!(self, grid => grid.set_transform(transform));
    }

    /// The components of the background.
    pub fn background(&self) -> [f64; 3] {
        each_grid!(self, grid => grid.background().to_components())
    }

    /// The components of one voxel's value, and whether it is active.
    pub fn probe(&self, index: [i32; 3]) -> ([f64; 3], bool) {
        each_grid!(self, grid => (grid.get(index).to_components(), grid.is_active(index)))
    }

    /// The bounds of the active voxels, or `None` for an empty grid.
    pub fn active_bbox(&self) -> Option<IndexBox> {
        each_grid!(self, grid => grid.active_bbox())
    }

    /// Counts, bounds, extremes and sums of the active voxels.
    pub fn stats(&self) -> Stats {
        each_grid!(self, grid => grid.stats())
    }

    /// The bytes that the voxels take, counting those shared with other grids.
    pub fn memory_bytes(&self) -> usize {
        each_grid!(self, grid => grid.memory_bytes())
    }

    /// Whether both grids are clones or instances with no edit of voxels since.
    pub fn shares_voxels_with(&self, other: &Self) -> bool {
        self.value_type() == other.value_type()
            && each_grid!(self, grid => other.as_grid().is_some_and(|other| grid.shares_voxels_with(other)))
    }
}
