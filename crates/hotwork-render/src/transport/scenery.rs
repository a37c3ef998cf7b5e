//! The triangles that `realtime` traces, kept from frame to frame at a cost that follows what moves.
//!
//! Meshes start in one tree. One that changes is blanked there and gets a tree of its own, whose boxes are
//! fitted again as it moves. A walk goes through the first tree, and then through a small one over the others.

use std::collections::BTreeMap;

use glam::DVec3;
use hotwork_gpu::{Gpu, GpuError};
use rayon::prelude::*;

use super::HeldGeometry;
use super::bvh::{self, Node};
use super::geometry::{Geometry, Soup, Tree, Triangle};
use crate::shaders::NONE;
use crate::stage::Stage;
use crate::surfaces::Placement;

/// A mesh's part, and how many of that part's come before it. Unlike its number, these outlast other meshes' coming and going.
type Key = (usize, u32);

struct Member {
    surface: u32,
    placement: Placement,
    /// With none, it is in the tree of the still.
    tree: Option<Tree>,
}

pub(crate) struct Scenery {
    /// Where the camera stood at the start. The triangles lie about it.
    pub origin_m: DVec3,
    pub held: HeldGeometry,
    members: BTreeMap<Key, Member>,
    still: Tree,
    /// Whether the buffers start with that tree as it now is.
    holds_still: bool,
}

/// The meshes of a frame, all taken to be still.
fn members(stage: &Stage) -> BTreeMap<Key, Member> {
    let mut counts = BTreeMap::new();
    let members = stage.cast.meshes.iter().zip(0..).map(|(mesh, surface)| {
        let count = counts.entry(mesh.part).and_modify(|count| *count += 1).or_insert(0);
        let placement = Placement::of(mesh, stage.viewpoint.position_m);
        ((mesh.part, *count), Member { surface, placement, tree: None })
    });
    members.collect()
}

impl Scenery {
    pub fn new(gpu: &Gpu) -> Result<Self, GpuError> {
        Ok(Self {
            origin_m: DVec3::ZERO,
            held: HeldGeometry::new(gpu, &Geometry::default())?,
            members: BTreeMap::new(),
            still: Tree::default(),
            holds_still: false,
        })
    }

    /// Takes on a frame's meshes. Unless it `follows` the last, any change puts them all in one tree again.
    pub fn update(&mut self, gpu: &Gpu, stage: &Stage, follows: bool) -> Result<(), GpuError> {
        let now = members(stage);
        let is_same = |((key, a), (other, b)): ((&Key, &Member), (&Key, &Member))| {
            (key, a.surface, &a.placement) == (other, b.surface, &b.placement)
        };
        if now.len() == self.members.len() && now.iter().zip(&self.members).all(is_same) {
            return Ok(());
        }
        if follows && !self.members.is_empty() {
            self.follow(stage, now);
        } else {
            (self.origin_m, self.members) = (stage.viewpoint.position_m, now);
            self.plant_still(stage);
        }
        let sent = self.send(gpu);
        sent.inspect_err(|_| self.members.clear())
    }

    fn plant_still(&mut self, stage: &Stage) {
        let still = self.members.values().filter(|member| member.tree.is_none());
        let surfaces = still.map(|member| member.surface);
        self.still = Tree::new(Soup::of(stage, surfaces, self.origin_m));
        self.holds_still = false;
    }

    fn follow(&mut self, stage: &Stage, mut now: BTreeMap<Key, Member>) {
        let were_still = self.members.values().filter(|member| member.tree.is_none()).count();
        // For each surface that stays still, its new number.
        let mut numbers = vec![NONE; self.members.len()];
        let mut moved = Vec::new();
        for (key, member) in &mut now {
            match self.members.remove(key) {
                Some(old) if old.placement == member.placement && old.tree.is_none() => {
                    numbers[old.surface as usize] = member.surface;
                }
                Some(old) if old.placement == member.placement && old.surface == member.surface => {
                    member.tree = old.tree;
                }
                old => moved.push((member, old.and_then(|old| old.tree))),
            }
        }
        moved.into_par_iter().for_each(|(member, tree)| {
            let soup = Soup::of(stage, [member.surface], self.origin_m);
            member.tree = Some(tree.unwrap_or_default().refitted(soup));
        });
        self.members = now;

        if numbers.iter().zip(0..).filter(|(new, old)| **new == *old).count() < were_still {
            let mut blanks = 0;
            for triangle in &mut self.still.triangles {
                triangle.surface = numbers.get(triangle.surface as usize).map_or(NONE, |new| *new);
                if triangle.surface == NONE {
                    (triangle.corners, blanks) = (Default::default(), blanks + 1);
                }
            }
            self.holds_still = false;
            if 2 * blanks > self.still.triangles.len() {
                self.plant_still(stage);
            }
        }
    }

    /// The trees of what moves, for the places in the buffers that start at these.
    fn moving(&self, firsts: [u32; 2]) -> Geometry {
        let trees = self.members.values().filter_map(|member| member.tree.as_ref());
        let trees: Vec<_> = trees.filter(|tree| !tree.triangles.is_empty()).collect();
        let (top, order) = bvh::build(trees.iter().map(|tree| tree.nodes[0].corners()), 1);
        let shifted = top.iter().map(|node| node.moved([firsts[0], 0], [NONE; 8]));
        let mut moving = Geometry { nodes: shifted.collect(), ..Geometry::default() };
        for place in 0..top.len() {
            if let Some(leaf) = moving.nodes[place].triangles().next() {
                let root = moving.nodes.len();
                moving.append(trees[order[leaf] as usize], firsts, moving.nodes[place].next);
                moving.nodes[place] = moving.nodes[root];
            }
        }
        moving
    }

    fn send(&mut self, gpu: &Gpu) -> Result<(), GpuError> {
        let firsts = [self.still.nodes.len(), self.still.triangles.len() + self.still.extras.len()];
        let moving = self.moving(firsts.map(|first| first as u32));
        let sizes = [size_of::<Node>(), size_of::<Triangle>()];
        let rest: [&[u8]; 2] =
            [bytemuck::cast_slice(&moving.nodes), bytemuck::cast_slice(&moving.triangles)];
        let starts = [0, 1].map(|which| (firsts[which] * sizes[which]) as u64);
        let ends = [0, 1].map(|which| starts[which] + rest[which].len() as u64);
        if !self.holds_still || (0..2).any(|which| ends[which] > self.held.buffers[which].size()) {
            let mut still = Geometry::default();
            still.append(&self.still, [0; 2], [firsts[0] as u32; 8]);
            let first: [&[u8]; 2] =
                [bytemuck::cast_slice(&still.nodes), bytemuck::cast_slice(&still.triangles)];
            for which in 0..2 {
                // What moves may grow by half before the rest is sent again.
                let room = ends[which] + (rest[which].len() / 8 * 4 + sizes[which]) as u64;
                self.held.buffers[which] = gpu.zeroed::<u8>("the meshes", room)?;
                gpu.queue.write_buffer(&self.held.buffers[which], 0, first[which]);
            }
            self.holds_still = true;
        }
        for which in 0..2 {
            gpu.queue.write_buffer(&self.held.buffers[which], starts[which], rest[which]);
        }
        self.held.has_triangles = ends[1] > 0;
        Ok(())
    }
}
