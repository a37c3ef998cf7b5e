//! The 8 x 8 x 8 bricks that hold a grid's voxels, and the tiles that stand for constant regions.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::{IndexBox, Value};

/// Voxels along one edge of a [`Leaf`].
pub const LEAF_SIDE: usize = 8;
/// Voxels in a [`Leaf`].
pub const LEAF_VOXELS: usize = 512;

/// A brick of 8 x 8 x 8 voxels, each with a value and an active state.
///
/// The voxel at `origin + (x, y, z)` has the offset `64 x + 8 y + z`, so z runs fastest, as in OpenVDB.
pub struct Leaf<T> {
    origin: [i32; 3],
    /// Zero until someone asks, so that an edit costs no shared counter.
    revision: AtomicU64,
    mask: [u64; 8],
    values: [T; LEAF_VOXELS],
}

impl<T: Clone> Clone for Leaf<T> {
    /// The copy gets a revision of its own.
    fn clone(&self) -> Self {
        Self {
            origin: self.origin,
            revision: AtomicU64::new(0),
            mask: self.mask,
            values: self.values.clone(),
        }
    }
}

impl<T> std::fmt::Debug for Leaf<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Leaf").field("origin", &self.origin).finish_non_exhaustive()
    }
}

/// The offset of a voxel within its leaf.
#[inline]
pub(crate) fn offset_of(index: [i32; 3]) -> usize {
    ((index[0] & 7) << 6 | (index[1] & 7) << 3 | index[2] & 7) as usize
}

#[inline]
pub(crate) fn bit(mask: &[u64], n: usize) -> bool {
    mask[n >> 6] >> (n & 63) & 1 != 0
}

#[inline]
pub(crate) fn set_bit(mask: &mut [u64], n: usize, on: bool) {
    mask[n >> 6] = mask[n >> 6] & !(1 << (n & 63)) | u64::from(on) << (n & 63);
}

pub(crate) fn count_ones(mask: &[u64]) -> usize {
    mask.iter().map(|word| word.count_ones() as usize).sum()
}

/// The positions of the set bits of one word, rising.
#[inline]
pub(crate) fn word_ones(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let n = (word != 0).then(|| word.trailing_zeros() as usize)?;
        word &= word - 1;
        Some(n)
    })
}

/// The positions of the set bits, rising.
#[inline]
pub(crate) fn ones(mask: &[u64]) -> impl Iterator<Item = usize> {
    mask.iter().enumerate().flat_map(|(i, &word)| word_ones(word).map(move |n| i * 64 + n))
}

impl<T: Value> Leaf<T> {
    /// The leaf that holds the voxel `index`, with one value and state throughout.
    #[inline]
    pub fn filled(index: [i32; 3], value: T, active: bool) -> Self {
        Self {
            origin: index.map(|c| c & !7),
            revision: AtomicU64::new(0),
            mask: [if active { u64::MAX } else { 0 }; 8],
            values: [value; LEAF_VOXELS],
        }
    }

    /// The index of the lowest voxel, a multiple of 8 on each axis.
    #[inline]
    pub fn origin(&self) -> [i32; 3] {
        self.origin
    }

    /// All values, active or not, by offset.
    #[inline]
    pub fn values(&self) -> &[T; LEAF_VOXELS] {
        &self.values
    }

    /// The active states: bit `offset % 64` of word `offset / 64`.
    #[inline]
    pub fn active_mask(&self) -> &[u64; 8] {
        &self.mask
    }

    /// The values and the active states, to change. The leaf gets a new revision.
    #[inline]
    pub fn parts_mut(&mut self) -> (&mut [T; LEAF_VOXELS], &mut [u64; 8]) {
        *self.revision.get_mut() = 0;
        (&mut self.values, &mut self.mask)
    }

    /// Whether the voxel at an offset is active. Panics from an offset of 512.
    #[inline]
    pub fn is_active(&self, offset: usize) -> bool {
        bit(&self.mask, offset)
    }

    /// The index of the voxel at an offset.
    #[inline]
    pub fn index_at(&self, offset: usize) -> [i32; 3] {
        let [x, y, z] = self.origin;
        [x + (offset >> 6 & 7) as i32, y + (offset >> 3 & 7) as i32, z + (offset & 7) as i32]
    }

    /// The number of active voxels.
    pub fn active_count(&self) -> usize {
        count_ones(&self.mask)
    }

    /// The index and value of each active voxel, by offset.
    pub fn active_voxels(&self) -> impl Iterator<Item = ([i32; 3], T)> {
        ones(&self.mask).map(|offset| (self.index_at(offset), self.values[offset]))
    }

    /// The bounds of the active voxels, if there are any.
    pub fn active_bbox(&self) -> Option<IndexBox> {
        let (mut xs, mut plane) = (0_u8, 0_u64);
        for (x, word) in self.mask.iter().enumerate() {
            xs |= u8::from(*word != 0) << x;
            plane |= word;
        }
        let (mut ys, mut zs) = (0_u8, 0_u8);
        for (y, row) in plane.to_le_bytes().into_iter().enumerate() {
            ys |= u8::from(row != 0) << y;
            zs |= row;
        }
        let used = [xs, ys, zs];
        (xs != 0).then(|| IndexBox {
            min: [0, 1, 2].map(|i| self.origin[i] + used[i].trailing_zeros() as i32),
            max: [0, 1, 2].map(|i| self.origin[i] + used[i].ilog2() as i32),
        })
    }

    /// A number, never zero, that no leaf with other contents has in this process.
    ///
    /// An edit gives new revisions to the leaves that it changes and to no others, and a cloned grid keeps them.
    /// So a cache, such as a GPU's copy, need only take the leaves whose revisions it has not seen.
    pub fn revision(&self) -> u64 {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        match self.revision.load(Relaxed) {
            0 => {
                let fresh = NEXT.fetch_add(1, Relaxed);
                self.revision
                    .compare_exchange(0, fresh, Relaxed, Relaxed)
                    .map_or_else(|other| other, |_| fresh)
            }
            known => known,
        }
    }

    #[inline]
    pub(crate) fn state(&self, offset: usize) -> (T, bool) {
        (self.values[offset], self.is_active(offset))
    }

    #[inline]
    pub(crate) fn set(&mut self, offset: usize, (value, active): (T, bool)) {
        let (values, mask) = self.parts_mut();
        values[offset] = value;
        set_bit(mask, offset, active);
    }

    pub(crate) fn from_fn(
        origin: [i32; 3],
        mut state: impl FnMut(usize, [i32; 3]) -> (T, bool),
    ) -> Self {
        let mut leaf = Self::filled(origin, T::default(), false);
        for offset in 0..LEAF_VOXELS {
            leaf.set(offset, state(offset, leaf.index_at(offset)));
        }
        leaf
    }

    pub(crate) fn same(&self, other: &Self) -> bool {
        self.mask == other.mask && self.values.iter().zip(&other.values).all(|(a, b)| a.same(*b))
    }

    /// The one value and state of all the voxels, if they agree.
    pub(crate) fn constant(&self) -> Option<(T, bool)> {
        let (value, active) = self.state(0);
        let word = if active { u64::MAX } else { 0 };
        (self.mask == [word; 8] && self.values.iter().all(|v| v.same(value)))
            .then_some((value, active))
    }
}

/// A cube of voxels that share one value and state, and take no memory of their own.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Tile<T> {
    /// The index of the lowest voxel, a multiple of `side` on each axis.
    pub origin: [i32; 3],
    /// Voxels along one edge: 8, 128 or 4096.
    pub side: u32,
    /// The value of every voxel.
    pub value: T,
    /// The state of every voxel.
    pub active: bool,
}

impl<T> Tile<T> {
    /// The voxels that the tile covers.
    pub fn bbox(&self) -> IndexBox {
        IndexBox::cube(self.origin, self.side as i32)
    }
}
