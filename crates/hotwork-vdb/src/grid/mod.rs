//! The sparse grid.

mod access;
mod any;
mod convert;
mod dense;
pub(crate) mod leaf;
mod stats;
pub(crate) mod tree;

use std::sync::Arc;

pub(crate) use access::floor;
pub use access::{Accessor, AccessorMut};
pub use any::AnyGrid;
pub(crate) use any::{each_grid, map_grid};
pub use leaf::{LEAF_SIDE, LEAF_VOXELS, Leaf, Tile};
pub use stats::Stats;
use tree::{Slot, Tree};

use crate::bounds::grow;
use crate::metadata::{self, CLASS, NAME, SAVED_AS_HALF};
use crate::{GridClass, IndexBox, MetaValue, Metadata, Transform, Value, par};

/// A sparse grid of voxels over the whole range of `[i32; 3]`, with a transform and metadata.
///
/// Every voxel has a value and a state, active or inactive. Voxels lie in [`Leaf`] bricks and constant [`Tile`]s;
/// everywhere else they are inactive and hold the background.
///
/// A clone costs almost nothing: it shares all voxels, and an edit copies only the leaves that it changes.
/// Two grids are equal when their transforms, metadata, backgrounds and every voxel's bits and state are,
/// however they are split into leaves and tiles.
#[derive(Clone)]
pub struct Grid<T> {
    pub(crate) tree: Arc<Tree<T>>,
    transform: Transform,
    metadata: Arc<Metadata>,
}

impl<T: Value> Default for Grid<T> {
    fn default() -> Self {
        Self::new(T::default())
    }
}

impl<T: Value> std::fmt::Debug for Grid<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Grid")
            .field("metadata", &self.metadata)
            .field("transform", &self.transform)
            .field("background", &self.background())
            .field("active_voxels", &self.active_voxel_count())
            .field("active_bbox", &self.active_bbox())
            .finish_non_exhaustive()
    }
}

impl<T: Value> PartialEq for Grid<T> {
    fn eq(&self, other: &Self) -> bool {
        self.transform == other.transform
            && self.metadata == other.metadata
            && self.same_voxels(other)
    }
}

impl<T: Value> Grid<T> {
    /// An empty, unnamed grid with unit voxels.
    pub fn new(background: T) -> Self {
        Self::from_parts(Arc::new(Tree::new(background)), Transform::default(), Metadata::new())
    }

    pub(crate) fn from_parts(tree: Arc<Tree<T>>, transform: Transform, metadata: Metadata) -> Self {
        Self { tree, transform, metadata: Arc::new(metadata) }
    }

    /// Other voxels with this grid's transform and metadata.
    pub(crate) fn with_tree<U>(&self, tree: Tree<U>) -> Grid<U> {
        Grid { tree: Arc::new(tree), transform: self.transform, metadata: self.metadata.clone() }
    }

    pub(crate) fn tree_mut(&mut self) -> &mut Tree<T> {
        Arc::make_mut(&mut self.tree)
    }

    /// The grid with a name.
    #[must_use]
    pub fn with_name(mut self, name: &str) -> Self {
        self.set_name(name);
        self
    }

    /// The grid with a class.
    #[must_use]
    pub fn with_class(mut self, class: GridClass) -> Self {
        self.set_class(class);
        self
    }

    /// The grid with a transform.
    #[must_use]
    pub fn with_transform(mut self, transform: Transform) -> Self {
        self.transform = transform;
        self
    }

    /// The name, which may be empty. It is the metadata's `name`.
    pub fn name(&self) -> &str {
        metadata::text(&self.metadata, NAME).unwrap_or_default()
    }

    /// Renames the grid.
    pub fn set_name(&mut self, name: &str) {
        self.metadata_mut().insert(NAME.into(), name.into());
    }

    /// What the values mean. It is the metadata's `class`.
    pub fn class(&self) -> GridClass {
        GridClass::of(&self.metadata)
    }

    /// Says what the values mean.
    pub fn set_class(&mut self, class: GridClass) {
        self.metadata_mut().insert(CLASS.into(), class.name().into());
    }

    /// Whether a `.vdb` file stores this grid's floating-point values in 16 bits.
    pub fn saved_as_half(&self) -> bool {
        self.metadata.get(SAVED_AS_HALF) == Some(&MetaValue::Bool(true))
    }

    /// Chooses whether a `.vdb` file stores this grid's floating-point values in 16 bits.
    pub fn set_saved_as_half(&mut self, half: bool) {
        self.metadata_mut().insert(SAVED_AS_HALF.into(), MetaValue::Bool(half));
    }

    /// The metadata, without the `file_*` statistics that each writer works out afresh.
    pub fn metadata(&self) -> &Metadata {
        &self.metadata
    }

    /// The metadata, to change.
    pub fn metadata_mut(&mut self) -> &mut Metadata {
        Arc::make_mut(&mut self.metadata)
    }

    /// Where the voxels are in the world.
    pub fn transform(&self) -> &Transform {
        &self.transform
    }

    /// Moves the voxels in the world. To keep them in place on another lattice, see [`resample`](Self::resample).
    pub fn set_transform(&mut self, transform: Transform) {
        self.transform = transform;
    }

    /// The value of every voxel that no leaf or tile covers.
    pub fn background(&self) -> T {
        self.tree.background
    }

    /// One voxel's value. For many nearby voxels an [`accessor`](Self::accessor) is faster.
    pub fn get(&self, index: [i32; 3]) -> T {
        self.tree.slot(index, 8).state(index).0
    }

    /// One voxel's state.
    pub fn is_active(&self, index: [i32; 3]) -> bool {
        self.tree.slot(index, 8).state(index).1
    }

    /// The leaf that holds a voxel, if there is one.
    pub fn leaf_at(&self, index: [i32; 3]) -> Option<&Leaf<T>> {
        if let Slot::Leaf(leaf) = self.tree.slot(index, 8) { Some(leaf) } else { None }
    }

    /// Puts a leaf in place of the voxels that it covers.
    pub fn insert_leaf(&mut self, leaf: Leaf<T>) {
        self.tree_mut().insert_leaf(Arc::new(leaf));
    }

    /// Every leaf, in OpenVDB's order: by cube of 4096³, then of 128³, then of 8³, each sorted by x, then y, then z.
    pub fn leaves(&self) -> impl Iterator<Item = &Leaf<T>> {
        self.tree.leaves().map(|leaf| &**leaf)
    }

    /// Calls `work` on every leaf, on all threads. The results are in the order of [`leaves`](Self::leaves).
    pub fn par_map_leaves<R: Send>(&self, work: impl Fn(&Leaf<T>) -> R + Sync) -> Vec<R> {
        par::map(&self.leaves().collect::<Vec<_>>(), |leaf| work(leaf))
    }

    /// Every tile that is active or differs from the background, the largest first.
    pub fn tiles(&self) -> impl Iterator<Item = Tile<T>> {
        self.tree.tiles()
    }

    /// Every active tile, the largest first.
    pub fn active_tiles(&self) -> impl Iterator<Item = Tile<T>> {
        self.tiles().filter(|tile| tile.active)
    }

    /// The index and value of every active voxel: those of the leaves, then those of the tiles.
    /// Mind that one tile may cover 4096³ voxels.
    pub fn active_voxels(&self) -> impl Iterator<Item = ([i32; 3], T)> {
        let tiled = self
            .active_tiles()
            .flat_map(|tile| tile.bbox().cells(1).map(move |index| (index, tile.value)));
        self.leaves().flat_map(Leaf::active_voxels).chain(tiled)
    }

    /// The number of active voxels, counting all that active tiles cover.
    pub fn active_voxel_count(&self) -> u64 {
        let tiled = self.active_tiles().map(|tile| tile.bbox().voxel_count());
        self.leaves()
            .map(|leaf| leaf.active_count() as u64)
            .chain(tiled)
            .fold(0, u64::saturating_add)
    }

    /// The bounds of the active voxels, or `None` for an empty grid.
    pub fn active_bbox(&self) -> Option<IndexBox> {
        let mut bounds = None;
        self.leaves().for_each(|leaf| grow(&mut bounds, leaf.active_bbox()));
        self.active_tiles().for_each(|tile| grow(&mut bounds, Some(tile.bbox())));
        bounds
    }

    /// The lowest and highest corner of a world box that holds every active voxel whole.
    pub fn world_bbox(&self) -> Option<[[f64; 3]; 2]> {
        let corners =
            self.active_bbox()?.corners(0.5).map(|corner| self.transform.world_from_index(corner));
        let extreme = |pick: fn(f64, f64) -> f64| {
            [0, 1, 2].map(|i| corners.iter().map(|c| c[i]).fold(corners[0][i], pick))
        };
        Some([extreme(f64::min), extreme(f64::max)])
    }

    /// The bytes that the voxels take, counting those shared with other grids.
    pub fn memory_bytes(&self) -> usize {
        self.tree.memory_bytes()
    }

    /// Whether both grids are clones or instances with no edit of voxels since. This takes no time.
    pub fn shares_voxels_with(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.tree, &other.tree)
    }

    /// Whether the backgrounds and all voxels have the same bits and states.
    pub fn same_voxels(&self, other: &Self) -> bool {
        let found_in = |a: &Self, b: &Self| {
            a.leaves().all(|leaf| match b.tree.slot(leaf.origin(), 8) {
                Slot::Leaf(other) => leaf.same(other),
                tile => leaf.constant().is_some_and(|state| tile.is_tile(state)),
            }) && a.tiles().all(|tile| {
                is_constant(b.tree.slot(tile.origin, tile.side as i32), (tile.value, tile.active))
            })
        };
        self.shares_voxels_with(other)
            || self.background().same(other.background())
                && found_in(self, other)
                && found_in(other, self)
    }
}

fn is_constant<T: Value>(slot: &Slot<T>, state: (T, bool)) -> bool {
    match slot {
        Slot::Tile(..) => slot.is_tile(state),
        Slot::Leaf(leaf) => leaf.constant().is_some_and(|own| tree::same_state(own, state)),
        Slot::Branch(branch) => branch.slots().all(|slot| is_constant(slot, state)),
    }
}
