//! The cells that fill a body.
//!
//! Every grid is a lattice of three graded axes, straight or polar, in which a cell has at most one
//! neighbour on each of six sides. The solver sees only volumes, the links between neighbours and
//! the patches of surface, so it does not know which kind it has. Volumes and areas are exact.

mod bar;
mod clip;
mod cut;
mod lattice;
mod round;
mod spacing;

use glam::DVec3;
use hotwork_core::Mistake;

pub(crate) use lattice::{Frame, Lattice};
pub(crate) use spacing::Resolution;

use crate::Shape;

/// A piece of the surface, in the body's own axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Patch {
    /// Its middle.
    pub centre_m: DVec3,
    /// The unit vector out of the steel.
    pub normal: DVec3,
    /// Its area.
    pub area_m2: f64,
    /// Two edges of the parallelogram about its middle that it roughly fills.
    pub spans_m: [DVec3; 2],
}

/// Where a patch meets its cell.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Contact {
    pub cell: u32,
    /// From the patch to the cell's centre.
    pub depth_m: f64,
}

/// One cell, as a shape describes it.
pub(crate) struct Cell {
    pub volume_m3: f64,
    /// Area over distance of the link to the next cell along each axis.
    pub links_m: [f64; 3],
    /// Its patches, each with its depth.
    pub surface: Vec<(Patch, f64)>,
}

/// A cell's neighbours. Where there is none it names itself.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Neighbours {
    pub previous: [u32; 3],
    pub next: [u32; 3],
}

/// The cells, in lattice order.
#[derive(Clone, Debug)]
pub(crate) struct Grid {
    pub lattice: Lattice,
    /// The cell at each site of the lattice, or [`Grid::EMPTY`].
    cell_at_site: Vec<u32>,
    pub volumes_m3: Vec<f64>,
    pub neighbours: Vec<Neighbours>,
    /// Area over distance to each `next` neighbour, and 0 where there is none.
    pub links_m: Vec<[f32; 3]>,
    /// Sorted by cell.
    pub patches: Vec<Patch>,
    pub contacts: Vec<Contact>,
    /// Where each cell's patches start, and where the last one's end.
    first_patch: Vec<u32>,
}

impl Grid {
    const EMPTY: u32 = u32::MAX;

    /// The lattice that suits a shape, if it is not too large. This takes little time or memory.
    pub fn lattice_for(shape: &Shape, resolution: Resolution) -> Result<Lattice, Mistake> {
        match *shape {
            Shape::Solid(ref solid) => cut::lattice(solid, resolution),
            Shape::Bar { .. } => bar::lattice(shape.bounds_m()[1] * 2.0, resolution),
            Shape::Cylinder { diameter_m, length_m } => {
                round::lattice([0.0, 0.5 * diameter_m], length_m, resolution)
            }
            Shape::Tube { diameter_m, bore_m, length_m } => {
                round::lattice([0.5 * bore_m, 0.5 * diameter_m], length_m, resolution)
            }
        }
    }

    pub fn new(shape: &Shape, lattice: Lattice) -> Result<Self, Mistake> {
        let cell = match shape {
            Shape::Solid(solid) => return cut::grid(solid, lattice),
            Shape::Bar { .. } => bar::cell,
            Shape::Cylinder { .. } | Shape::Tube { .. } => round::cell,
        };
        Ok(Self::assemble(lattice, |lattice, site| Some(cell(lattice, site))))
    }

    /// Links up the cells that `cell_at` finds at the sites of the lattice.
    fn assemble(
        lattice: Lattice,
        mut cell_at: impl FnMut(&Lattice, [usize; 3]) -> Option<Cell>,
    ) -> Self {
        let mut grid = Self {
            cell_at_site: vec![Self::EMPTY; lattice.site_count()],
            lattice,
            volumes_m3: Vec::new(),
            neighbours: Vec::new(),
            links_m: Vec::new(),
            patches: Vec::new(),
            contacts: Vec::new(),
            first_patch: vec![0],
        };
        for number in 0..grid.lattice.site_count() {
            let Some(found) = cell_at(&grid.lattice, grid.lattice.site(number)) else { continue };
            let cell = grid.volumes_m3.len() as u32;
            grid.cell_at_site[number] = cell;
            grid.volumes_m3.push(found.volume_m3);
            grid.links_m.push(found.links_m.map(|link| link as f32));
            grid.neighbours.push(Neighbours { previous: [cell; 3], next: [cell; 3] });
            for (patch, depth_m) in found.surface {
                grid.patches.push(patch);
                grid.contacts.push(Contact { cell, depth_m });
            }
            grid.first_patch.push(grid.patches.len() as u32);
        }
        for number in 0..grid.lattice.site_count() {
            let site = grid.lattice.site(number);
            let Some(cell) = grid.cell_at(site) else { continue };
            for axis in 0..3 {
                match grid.lattice.next_site(site, axis).and_then(|site| grid.cell_at(site)) {
                    Some(next) if grid.links_m[cell][axis] > 0.0 => {
                        grid.neighbours[cell].next[axis] = next as u32;
                        grid.neighbours[next].previous[axis] = cell as u32;
                    }
                    _ => grid.links_m[cell][axis] = 0.0,
                }
            }
        }
        grid
    }

    pub fn len(&self) -> usize {
        self.volumes_m3.len()
    }

    pub fn cell_at(&self, site: [usize; 3]) -> Option<usize> {
        let cell = self.cell_at_site[self.lattice.number(site)];
        (cell != Self::EMPTY).then_some(cell as usize)
    }

    /// The sites and cells around these coordinates, with weights that sum to 1. Where there are
    /// none, it is the nearest cell alone.
    pub fn stencil(&self, at: DVec3) -> impl Iterator<Item = ([usize; 3], usize, f64)> {
        let corners = self.lattice.stencil(at);
        let mut found = corners.map(|(site, weight)| {
            Some((site, self.cell_at(site).filter(|_| weight > 0.0)?, weight))
        });
        if found.iter().all(Option::is_none) {
            found[0] = self.nearest(corners[0].0, at).map(|(site, cell)| (site, cell, 1.0));
        }
        let sum: f64 = found.iter().flatten().map(|corner| corner.2).sum();
        found.into_iter().flatten().map(move |(site, cell, weight)| (site, cell, weight / sum))
    }

    /// Searches ever larger boxes about a site.
    fn nearest(&self, about: [usize; 3], at: DVec3) -> Option<([usize; 3], usize)> {
        let lattice = &self.lattice;
        (1..usize::BITS - 1).find_map(|doublings| {
            let along = |axis: usize| {
                about[axis].saturating_sub(1 << doublings)
                    ..(about[axis] + (1 << doublings)).min(lattice.count(axis))
            };
            let sites =
                along(0).flat_map(|x| along(1).flat_map(move |y| along(2).map(move |z| [x, y, z])));
            let distance = |site| lattice.middle(site).distance_squared(at);
            let cells = sites.filter_map(|site| Some((site, self.cell_at(site)?)));
            cells.min_by(|a, b| distance(a.0).total_cmp(&distance(b.0)))
        })
    }

    /// The cell that counts most at these coordinates: the one that holds them, if there is one.
    pub fn cell_near(&self, at: DVec3) -> usize {
        self.cell_at(self.lattice.site_holding(at)).unwrap_or_else(|| {
            self.stencil(at).max_by(|a, b| a.2.total_cmp(&b.2)).map_or(0, |(_, cell, _)| cell)
        })
    }

    /// The site of every cell.
    pub fn sites(&self) -> Vec<[usize; 3]> {
        let filled =
            (0..self.cell_at_site.len()).filter(|&number| self.cell_at_site[number] != Self::EMPTY);
        filled.map(|number| self.lattice.site(number)).collect()
    }

    /// The middle of every cell's site.
    pub fn centres_m(&self) -> Vec<DVec3> {
        self.sites().into_iter().map(|site| self.lattice.centre_m(site)).collect()
    }

    #[inline]
    pub fn patches_of(&self, cell: usize) -> std::ops::Range<usize> {
        self.first_patch[cell] as usize..self.first_patch[cell + 1] as usize
    }
}
