//! The tree of one grid of a `.vdb` file.
//!
//! The topology is read in order. The leaves are then taken a few megabytes at a time: one thread finds where each
//! starts, and all threads decode them. So the file is never in memory whole.

use std::sync::Arc;

use super::index::Entry;
use super::values::{Coder, Layout};
use crate::grid::leaf::{bit, count_ones, ones};
use crate::grid::tree::{
    Branch, LOWER_SIDE, Slot, Tree, UPPER_SIDE, align, slot_count, slot_origin,
};
use crate::input::{Input, Source};
use crate::value::{Stored, with_value_type};
use crate::{AnyGrid, Error, ErrorKind, Grid, GridInfo, Leaf, Result, Value, ValueType, par};

/// Bytes of leaves that are read and decoded together.
const BATCH_BYTES: usize = 4 << 20;

/// A leaf whose values are still to come.
struct Stub {
    origin: [i32; 3],
    mask: [u64; 8],
}

/// Reads the values of a branch with this mask of active tiles. Gives false if it only moved past them.
type ReadValues<'a, T> = &'a mut dyn FnMut(&mut Input<'_>, &[u64], T, &mut [T]) -> Result<bool>;

/// Reads the topology of a tree.
struct Topology<'a, T> {
    values: ReadValues<'a, T>,
    /// Reads the background or the value of a top-level tile.
    single: &'a dyn Fn(&mut Input<'_>) -> Result<T>,
    stubs: Vec<Stub>,
}

impl<T: Value> Topology<'_, T> {
    fn read(&mut self, input: &mut Input<'_>) -> Result<Tree<T>> {
        if input.u32("the tree")? != 1 {
            return Err(input.corrupt("the tree does not have exactly one buffer"));
        }
        let mut tree = Tree::new((self.single)(input)?);
        let (tiles, children) =
            (u64::from(input.u32("the tree")?), u64::from(input.u32("the tree")?));
        input.need(tiles * 14 + children * 8205, "the top level of the tree")?;
        for number in 0..tiles + children {
            let origin: [i32; 3] = input.value("the origin of a node")?;
            if origin != align(origin, UPPER_SIDE) || tree.root.contains_key(&origin) {
                return Err(input
                    .corrupt(format_args!("the node at {origin:?} is out of place or repeated")));
            }
            let slot = if number < tiles {
                Slot::Tile((self.single)(input)?, input.value("a tile")?)
            } else {
                self.branch(input, origin, UPPER_SIDE, tree.background)?
            };
            tree.root.insert(origin, slot);
        }
        // The leaves' values follow the sorted order of the top level, whatever order the topology had.
        if !self.stubs.is_sorted_by_key(|stub| align(stub.origin, UPPER_SIDE)) {
            self.stubs.sort_by_key(|stub| align(stub.origin, UPPER_SIDE));
        }
        Ok(tree)
    }

    fn branch(
        &mut self,
        input: &mut Input<'_>,
        origin: [i32; 3],
        side: i32,
        background: T,
    ) -> Result<Slot<T>> {
        let count = slot_count(side);
        let (mut children, mut active) = (vec![0; count / 64], vec![0; count / 64]);
        input.mask(&mut children, "a node's mask of children")?;
        input.mask(&mut active, "a node's mask of active tiles")?;
        let mut values = vec![background; count];
        let has_values = (self.values)(input, &active, background, &mut values)?;
        let state = |n: usize| {
            (
                if has_values {
                    values[n]
                } else {
                    T::from_components([f64::from(bit(&active, n)); 3])
                },
                bit(&active, n),
            )
        };
        let common = (0..count).find(|&n| !bit(&children, n)).map_or((background, false), state);
        let mut branch = Branch::new(origin, side, common);
        for n in (0..count).filter(|&n| !bit(&children, n)) {
            let (value, active) = state(n);
            branch.set(n, Slot::Tile(value, active));
        }
        input.need(count_ones(&children) as u64 * 64, "a node's children")?;
        for n in ones(&children) {
            let origin = slot_origin(origin, side, n);
            if side == UPPER_SIDE {
                branch.set(n, self.branch(input, origin, LOWER_SIDE, background)?);
            } else {
                let mut mask = [0; 8];
                input.mask(&mut mask, "a leaf's mask")?;
                self.stubs.push(Stub { origin, mask });
            }
        }
        Ok(Slot::Branch(Arc::new(branch)))
    }
}

/// The topology alone, with tiles that are true where active.
fn read_states(input: &mut Input<'_>, layout: &Layout) -> Result<(Tree<bool>, Vec<Stub>)> {
    let mut topology = Topology {
        values: &mut |input, active, _, _| layout.skip(input, active).map(|()| false),
        single: &|input| {
            input.skip(layout.value_bytes as u64, "a value of the tree").map(|()| false)
        },
        stubs: Vec::new(),
    };
    Ok((topology.read(input)?, topology.stubs))
}

/// Moves past one leaf's record, which opens with a second copy of its mask.
#[inline]
fn skip_leaf(
    input: &mut Input<'_>,
    layout: &Layout,
    value_type: ValueType,
    stub: &Stub,
) -> Result<()> {
    let mut mask = [0; 8];
    input.mask(&mut mask, "a leaf's mask")?;
    if mask != stub.mask {
        return Err(
            input.corrupt(format_args!("the two masks of the leaf at {:?} differ", stub.origin))
        );
    }
    if !matches!(value_type, ValueType::Bool | ValueType::Mask) {
        return layout.skip(input, &mask);
    }
    if input.value::<[i32; 3]>("a leaf's origin")? != stub.origin {
        return Err(
            input.corrupt(format_args!("the leaf at {:?} claims another origin", stub.origin))
        );
    }
    input.skip(if value_type == ValueType::Bool { 64 } else { 0 }, "a leaf's values")
}

pub(super) fn skip_tree(
    input: &mut Input<'_>,
    layout: &Layout,
    value_type: ValueType,
) -> Result<()> {
    read_states(input, layout)?
        .1
        .iter()
        .try_for_each(|stub| skip_leaf(input, layout, value_type, stub))
}

/// Finds the leaves that lie whole in `window`: each one's stub, and its start in the window. Also gives their end.
fn find_leaves<'a>(
    window: &[u8],
    position: u64,
    layout: &Layout,
    value_type: ValueType,
    stubs: &'a [Stub],
) -> Result<(Vec<(&'a Stub, usize)>, usize)> {
    let mut input = Input::over(window, position);
    let (mut found, mut end) = (Vec::new(), 0);
    for stub in stubs {
        match skip_leaf(&mut input, layout, value_type, stub) {
            Ok(()) => found.push((stub, end)),
            Err(error) if error.kind() == ErrorKind::Truncated && !found.is_empty() => break,
            Err(error) => return Err(error),
        }
        end = (input.position() - position) as usize;
    }
    Ok((found, end))
}

fn read_tree<T: Value>(
    input: &mut Input<'_>,
    entry: &Entry,
    layout: &Layout,
    value_type: ValueType,
) -> Result<Tree<T>> {
    let mut coder = Coder::default();
    let mut topology = Topology::<T> {
        values: &mut |input, active, background, values| {
            coder.read(input, layout, active, background, values).map(|()| true)
        },
        single: &|input| input.value("a value of the tree"),
        stubs: Vec::new(),
    };
    let mut tree = topology.read(input)?;
    if entry.leaves.is_some_and(|(start, _)| start != input.position()) {
        return Err(
            input.corrupt("the topology does not end where the grid says that its leaves start")
        );
    }
    let (mut stubs, background) = (&topology.stubs[..], tree.background);
    input.need(stubs.len() as u64 * 65, "the leaves")?;
    while !stubs.is_empty() {
        let position = input.position();
        let window = input.peek(BATCH_BYTES)?;
        let (found, end) = find_leaves(window, position, layout, value_type, stubs)?;
        let decoded = par::map_chunks(&found, 32, |run| {
            let mut coder = Coder::default();
            let decode = |&(stub, start): &(&Stub, usize)| {
                let mut input = Input::over(&window[start + 64..], position + start as u64 + 64);
                let mut leaf = Arc::new(Leaf::filled(stub.origin, background, false));
                let (values, mask) = Arc::make_mut(&mut leaf).parts_mut();
                *mask = stub.mask;
                if T::TYPE == ValueType::Bool {
                    let mut bits = stub.mask;
                    if value_type == ValueType::Bool {
                        input.skip(12, "a leaf's origin")?;
                        input.mask(&mut bits, "a leaf's values")?;
                    }
                    values.iter_mut().enumerate().for_each(|(n, value)| {
                        *value = T::from_components([f64::from(bit(&bits, n)); 3])
                    });
                } else {
                    coder.read(&mut input, layout, &stub.mask, background, values)?;
                }
                Ok(leaf)
            };
            run.iter().map(decode).collect::<Result<Vec<_>>>()
        });
        for leaves in decoded {
            leaves?.into_iter().for_each(|leaf| tree.insert_leaf(leaf));
        }
        stubs = &stubs[found.len()..];
        input.skip(end as u64, "the leaves")?;
    }
    if entry.leaves.is_some_and(|(_, end)| end != input.position()) {
        return Err(input.corrupt("the leaves do not end where the grid says that they do"));
    }
    Ok(tree)
}

fn layout_of(entry: &Entry) -> Result<Layout> {
    entry
        .layout
        .ok_or_else(|| Error::unsupported("its tree has a shape or a value type that is not known"))
}

pub(crate) fn read_grid(
    source: &Source<'_>,
    entry: &Entry,
    info: &GridInfo,
    value_type: ValueType,
) -> Result<AnyGrid> {
    let (mut input, layout) = (source.at(entry.start), layout_of(entry)?);
    let grid = with_value_type!(value_type, T => {
        debug_assert_eq!(T::SIZE, layout.value_bytes);
        AnyGrid::from(info.grid(read_tree::<T>(&mut input, entry, &layout, value_type)?))
    });
    Ok(grid.marked_as(value_type))
}

pub(crate) fn read_active_mask(
    source: &Source<'_>,
    entry: &Entry,
    info: &GridInfo,
) -> Result<Grid<bool>> {
    let (mut tree, stubs) = read_states(&mut source.at(entry.start), &layout_of(entry)?)?;
    for Stub { origin, mask } in stubs {
        tree.insert_leaf(Arc::new(Leaf::from_fn(origin, |n, _| (bit(&mask, n), bit(&mask, n)))));
    }
    Ok(info.grid(tree).active_mask())
}
