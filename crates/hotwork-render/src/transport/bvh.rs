//! A bounding volume hierarchy, split by the binned surface area heuristic (Wald 2007).
//!
//! Each node names its successor for each octant of ray directions, so a walk takes the nearer
//! child first and yet needs no stack.

use std::ops::Range;

use glam::Vec3;
use hotwork_gpu::shared_struct;

use crate::shaders::NONE;

const BINS: usize = 16;
/// As `MAX_LEAF_TRIANGLES` in the shader.
pub(super) const MAX_LEAF_TRIANGLES: usize = 4;
/// A `shape` under this is a branch's axis.
const LEAF: u32 = 3;

shared_struct! {
    pub(crate) struct Node {
        lower: Vec3,
        first: u32,
        upper: Vec3,
        shape: u32,
        next: [u32; 8],
    }
}

impl Node {
    pub fn corners(&self) -> [Vec3; 2] {
        [self.lower, self.upper]
    }

    /// A branch has none.
    pub fn triangles(&self) -> Range<usize> {
        let first = self.first as usize;
        first..first + self.shape.saturating_sub(LEAF) as usize
    }

    /// As part of a larger tree, in which the nodes and the triangles of its own start at `firsts`, and `after` follows them.
    pub fn moved(&self, firsts: [u32; 2], after: [u32; 8]) -> Self {
        let next = |octant: usize| match self.next[octant] {
            NONE => after[octant],
            own => own + firsts[0],
        };
        let first = self.first + firsts[usize::from(self.shape >= LEAF)];
        Self { first, next: std::array::from_fn(next), ..*self }
    }
}

#[derive(Clone, Copy)]
struct Aabb {
    lower: Vec3,
    upper: Vec3,
}

impl Aabb {
    const EMPTY: Self = Self { lower: Vec3::INFINITY, upper: Vec3::NEG_INFINITY };

    fn of(points: impl IntoIterator<Item = Vec3>) -> Self {
        points
            .into_iter()
            .map(|point| Self { lower: point, upper: point })
            .fold(Self::EMPTY, Self::join)
    }

    fn join(self, other: Self) -> Self {
        Self { lower: self.lower.min(other.lower), upper: self.upper.max(other.upper) }
    }

    fn half_area(self) -> f32 {
        let size = (self.upper - self.lower).max(Vec3::ZERO);
        size.x * size.y + size.y * size.z + size.z * size.x
    }

    fn centre(self) -> Vec3 {
        self.lower.midpoint(self.upper)
    }
}

/// A triangle's box and its number.
type Item = (Aabb, u32);

/// The nodes, root first, and the triangles' numbers in the order that the leaves use.
pub(super) fn build<const N: usize>(
    triangles: impl Iterator<Item = [Vec3; N]>,
    most_a_leaf: usize,
) -> (Vec<Node>, Vec<u32>) {
    let mut items: Vec<Item> = triangles.map(Aabb::of).zip(0..).collect();
    let mut nodes = vec![Node { next: [NONE; 8], ..Default::default() }];
    let mut pending = vec![(0, 0..items.len())];
    while let Some((number, range)) = pending.pop() {
        let own = &mut items[range.clone()];
        let Aabb { lower, upper } = own.iter().map(|item| item.0).fold(Aabb::EMPTY, Aabb::join);
        let next = nodes[number].next;
        if own.len() <= most_a_leaf {
            nodes[number] = Node {
                lower,
                upper,
                first: range.start as u32,
                shape: LEAF + own.len() as u32,
                next,
            };
            continue;
        }
        let (axis, low_count) = split(own);
        let first = nodes.len() as u32;
        nodes[number] = Node { lower, upper, first, shape: axis as u32, next };
        for child in 0..2 {
            let goes_first = |octant: usize| (octant >> axis) as u32 & 1 == child;
            let next = std::array::from_fn(|octant| {
                if goes_first(octant) { first + 1 - child } else { next[octant] }
            });
            nodes.push(Node { next, ..Default::default() });
        }
        let middle = range.start + low_count;
        pending.extend([
            (first as usize + 1, middle..range.end),
            (first as usize, range.start..middle),
        ]);
    }
    (nodes, items.into_iter().map(|(_, number)| number).collect())
}

/// Fits the boxes to triangles that have moved. Children come after their parents.
pub(super) fn refit(nodes: &mut [Node], triangle: impl Fn(usize) -> [Vec3; 3]) {
    for number in (0..nodes.len()).rev() {
        let node = nodes[number];
        let Aabb { lower, upper } = if node.shape < LEAF {
            Aabb::of(nodes[node.first as usize..][..2].iter().flat_map(Node::corners))
        } else {
            Aabb::of(node.triangles().flat_map(&triangle))
        };
        nodes[number] = Node { lower, upper, ..node };
    }
}

/// About how many nodes a ray visits once it has met the root.
pub(super) fn cost(nodes: &[Node]) -> f32 {
    let area = |node: &Node| Aabb::of(node.corners()).half_area();
    nodes.iter().map(area).sum::<f32>() / area(&nodes[0])
}

/// Orders the items into two groups. Returns the axis and the size of the lower group.
fn split(items: &mut [Item]) -> (usize, usize) {
    let centres = Aabb::of(items.iter().map(|item| item.0.centre()));
    let scale = BINS as f32 / (centres.upper - centres.lower).max(Vec3::splat(1e-30));
    let bin_of = |item: &Item, axis: usize| {
        (((item.0.centre() - centres.lower) * scale)[axis] as usize).min(BINS - 1)
    };

    // With all centres in one place, no plane parts them, and any half will do.
    let mut best = (f32::INFINITY, 0, items.len() / 2);
    for axis in 0..3 {
        let mut bins = [(Aabb::EMPTY, 0_usize); BINS];
        for item in items.iter() {
            let bin = &mut bins[bin_of(item, axis)];
            *bin = (bin.0.join(item.0), bin.1 + 1);
        }
        let join = |a: (Aabb, usize), b: (Aabb, usize)| (a.0.join(b.0), a.1 + b.1);
        let mut above = bins;
        for bin in (0..BINS - 1).rev() {
            above[bin] = join(above[bin], above[bin + 1]);
        }
        let mut low = (Aabb::EMPTY, 0);
        for (bin, high) in bins.into_iter().zip(&above[1..]) {
            low = join(low, bin);
            let cost = low.0.half_area() * low.1 as f32 + high.0.half_area() * high.1 as f32;
            if low.1 > 0 && high.1 > 0 && cost < best.0 {
                best = (cost, axis, low.1);
            }
        }
    }
    let (_, axis, low_count) = best;
    items.select_nth_unstable_by(low_count, |a, b| {
        a.0.centre()[axis].total_cmp(&b.0.centre()[axis])
    });
    (axis, low_count)
}
