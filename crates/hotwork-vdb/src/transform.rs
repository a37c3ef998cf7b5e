//! Where a grid's voxels are in the world.
//!
//! As in OpenVDB, whole index coordinates are the centres of voxels.

use crate::{Error, Result};

/// The three rows of an affine map: `world[i] = rows[i] · (x, y, z, 1)`.
pub(crate) type Rows = [[f64; 4]; 3];

/// The kinds of linear map that OpenVDB tells apart. A file's own kind is kept for writing it back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum MapKind {
    UniformScale,
    Scale,
    Translation,
    UniformScaleTranslate,
    ScaleTranslate,
    Unitary,
    Affine,
}

impl MapKind {
    pub const ALL: [Self; 7] = [
        Self::UniformScale,
        Self::Scale,
        Self::Translation,
        Self::UniformScaleTranslate,
        Self::ScaleTranslate,
        Self::Unitary,
        Self::Affine,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::UniformScale => "UniformScaleMap",
            Self::Scale => "ScaleMap",
            Self::Translation => "TranslationMap",
            Self::UniformScaleTranslate => "UniformScaleTranslateMap",
            Self::ScaleTranslate => "ScaleTranslateMap",
            Self::Unitary => "UnitaryMap",
            Self::Affine => "AffineMap",
        }
    }

    fn simplest(rows: &Rows) -> Self {
        if (0..3).any(|i| (0..3).any(|j| i != j && rows[i][j] != 0.0)) {
            return Self::Affine;
        }
        let uniform = rows[0][0] == rows[1][1] && rows[1][1] == rows[2][2];
        match (uniform, rows.iter().any(|row| row[3] != 0.0)) {
            (true, false) => Self::UniformScale,
            (true, true) => Self::UniformScaleTranslate,
            (false, false) => Self::Scale,
            (false, true) => Self::ScaleTranslate,
        }
    }
}

/// The tapering step of a frustum transform, after OpenVDB's `NonlinearFrustumMap`.
///
/// It takes a box of index space to a frustum whose near face is centred on the origin at z = 0 and is 1 wide.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Frustum {
    /// The lowest corner of the box, in index space.
    pub index_min: [f64; 3],
    /// The highest corner of the box.
    pub index_max: [f64; 3],
    /// The width of the near face over that of the far face.
    pub taper: f64,
    /// The distance between the two faces, in widths of the near face.
    pub depth: f64,
}

impl Frustum {
    /// A frustum from its four parts. [`Transform::with_frustum`] checks them.
    pub fn new(index_min: [f64; 3], index_max: [f64; 3], taper: f64, depth: f64) -> Self {
        Self { index_min, index_max, taper, depth }
    }

    fn extent(&self) -> [f64; 3] {
        [0, 1, 2].map(|i| self.index_max[i] - self.index_min[i])
    }

    /// The width of one voxel at depth `z`. It is negative beyond the apex.
    fn voxel_width(&self, z: f64) -> f64 {
        ((1.0 / self.taper - 1.0) / self.depth * z + 1.0) / self.extent()[0]
    }

    fn apply(&self, index: [f64; 3]) -> [f64; 3] {
        let extent = self.extent();
        let z = (index[2] - self.index_min[2]) * (self.depth / extent[2]);
        let across =
            |i: usize| (index[i] - self.index_min[i] - 0.5 * extent[i]) * self.voxel_width(z);
        [across(0), across(1), z]
    }

    fn invert(&self, point: [f64; 3]) -> [f64; 3] {
        let extent = self.extent();
        let across =
            |i: usize| point[i] / self.voxel_width(point[2]) + 0.5 * extent[i] + self.index_min[i];
        [across(0), across(1), point[2] * (extent[2] / self.depth) + self.index_min[2]]
    }
}

/// The map from a grid's index space to the world: any invertible affine map, with or without a [`Frustum`] before it.
///
/// Whole index coordinates are the centres of voxels. The default is the identity.
#[derive(Clone, Copy, Debug)]
pub struct Transform {
    pub(crate) rows: Rows,
    pub(crate) inverse: [[f64; 3]; 3],
    pub(crate) kind: MapKind,
    frustum: Option<Frustum>,
}

impl Default for Transform {
    fn default() -> Self {
        Self {
            rows: [[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0]],
            inverse: [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]],
            kind: MapKind::UniformScale,
            frustum: None,
        }
    }
}

impl PartialEq for Transform {
    fn eq(&self, other: &Self) -> bool {
        self.rows == other.rows && self.frustum == other.frustum
    }
}

impl Transform {
    /// Cubic voxels, with voxel (0, 0, 0) centred on the origin. Fails if the size is zero or not finite.
    pub fn uniform(voxel_size: f64) -> Result<Self> {
        Self::scale_translate([voxel_size; 3], [0.0; 3])
    }

    /// Voxels along the world's axes, with voxel (0, 0, 0) centred on `origin`. Fails like [`Self::from_rows`].
    pub fn scale_translate(voxel_size: [f64; 3], origin: [f64; 3]) -> Result<Self> {
        let [x, y, z] = voxel_size;
        Self::from_rows([
            [x, 0.0, 0.0, origin[0]],
            [0.0, y, 0.0, origin[1]],
            [0.0, 0.0, z, origin[2]],
        ])
    }

    /// The affine map `world[i] = rows[i] · (x, y, z, 1)`. Fails unless it is finite and can be inverted.
    pub fn from_rows(rows: [[f64; 4]; 3]) -> Result<Self> {
        let cofactor = |i: usize, j: usize| {
            let (a, b) = (rows[(i + 1) % 3], rows[(i + 2) % 3]);
            a[(j + 1) % 3] * b[(j + 2) % 3] - a[(j + 2) % 3] * b[(j + 1) % 3]
        };
        let determinant: f64 = (0..3).map(|j| rows[0][j] * cofactor(0, j)).sum();
        let kind = MapKind::simplest(&rows);
        let inverse = [0, 1, 2].map(|i| {
            [0, 1, 2].map(|j| match kind {
                MapKind::Affine => cofactor(j, i) / determinant,
                _ if i == j => 1.0 / rows[i][i],
                _ => 0.0,
            })
        });
        if !(determinant.is_normal()
            && rows.as_flattened().iter().chain(inverse.as_flattened()).all(|x| x.is_finite()))
        {
            return Err(Error::invalid(
                "a transform must be finite, and its voxels must have a size on every axis",
            ));
        }
        Ok(Self { rows, inverse, kind, frustum: None })
    }

    /// This transform's affine part, applied after `frustum`. Fails if the frustum is flat or not finite.
    pub fn with_frustum(mut self, frustum: Frustum) -> Result<Self> {
        let mut sizes = frustum.extent().into_iter().chain([frustum.taper, frustum.depth.abs()]);
        if !sizes.all(|size| size.is_normal() && size > 0.0) {
            return Err(Error::invalid(
                "a frustum needs a box, a taper and a depth that are finite and not flat",
            ));
        }
        self.frustum = Some(frustum);
        Ok(self)
    }

    /// The rows of `world_from_index`, as in [`Self::from_rows`], or `None` for a frustum.
    pub fn rows(&self) -> Option<[[f64; 4]; 3]> {
        self.frustum.is_none().then_some(self.rows)
    }

    /// The frustum and the rows of the affine map that follows it, if the transform is not linear.
    pub fn frustum(&self) -> Option<(Frustum, [[f64; 4]; 3])> {
        self.frustum.map(|frustum| (frustum, self.rows))
    }

    /// OpenVDB's name for this kind of map, such as `UniformScaleMap`.
    pub fn map_name(&self) -> &'static str {
        if self.frustum.is_some() { "NonlinearFrustumMap" } else { self.kind.name() }
    }

    /// The world position of a point of index space.
    #[inline]
    pub fn world_from_index(&self, index: [f64; 3]) -> [f64; 3] {
        let [x, y, z] = self.frustum.map_or(index, |frustum| frustum.apply(index));
        self.rows.map(|row| row[0] * x + row[1] * y + row[2] * z + row[3])
    }

    /// The point of index space at a world position.
    #[inline]
    pub fn index_from_world(&self, world: [f64; 3]) -> [f64; 3] {
        let point = self.undo_affine(world);
        self.frustum.map_or(point, |frustum| frustum.invert(point))
    }

    #[inline]
    fn undo_affine(&self, world: [f64; 3]) -> [f64; 3] {
        let [x, y, z] = [0, 1, 2].map(|i| world[i] - self.rows[i][3]);
        self.inverse.map(|row| row[0] * x + row[1] * y + row[2] * z)
    }

    /// Whether a world position lies at or beyond a frustum's apex, where the map folds over.
    #[inline]
    pub(crate) fn is_past_apex(&self, world: [f64; 3]) -> bool {
        self.frustum.is_some_and(|frustum| frustum.voxel_width(self.undo_affine(world)[2]) <= 0.0)
    }

    /// The lengths of a voxel's three edges. For a frustum it is the voxel in the middle of the near face.
    pub fn voxel_size(&self) -> [f64; 3] {
        let Some(Frustum { index_min: min, index_max: max, .. }) = self.frustum else {
            return [0, 1, 2].map(|j| length(self.rows.map(|row| row[j])));
        };
        self.voxel_size_at([0.5 * (min[0] + max[0]), 0.5 * (min[1] + max[1]), min[2]])
    }

    pub(crate) fn voxel_size_at(&self, index: [f64; 3]) -> [f64; 3] {
        let here = self.world_from_index(index);
        [0, 1, 2].map(|axis| {
            let mut next = index;
            next[axis] += 1.0;
            let there = self.world_from_index(next);
            length([0, 1, 2].map(|i| there[i] - here[i]))
        })
    }

    /// A linear transform with the axes and origin of this one's affine part, and voxels of another size.
    pub fn with_voxel_size(&self, voxel_size: [f64; 3]) -> Result<Self> {
        let old = [0, 1, 2].map(|j| length(self.rows.map(|row| row[j])));
        Self::from_rows(self.rows.map(|row| {
            let [x, y, z] = [0, 1, 2].map(|j| row[j] / old[j] * voxel_size[j]);
            [x, y, z, row[3]]
        }))
    }
}

pub(crate) fn length([x, y, z]: [f64; 3]) -> f64 {
    (x * x + y * y + z * z).sqrt()
}

pub(crate) fn dot(a: [f64; 3], b: [f64; 3]) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

pub(crate) fn cross(a: [f64; 3], b: [f64; 3]) -> [f64; 3] {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

pub(crate) fn minus(a: [f64; 3], b: [f64; 3]) -> [f64; 3] {
    [a[0] - b[0], a[1] - b[1], a[2] - b[2]]
}

pub(crate) fn distance_to_segment(point: [f64; 3], a: [f64; 3], b: [f64; 3]) -> f64 {
    let (along, from_a) = (minus(b, a), minus(point, a));
    let share = if a == b { 0.0 } else { (dot(from_a, along) / dot(along, along)).clamp(0.0, 1.0) };
    length(minus(from_a, along.map(|c| c * share)))
}
