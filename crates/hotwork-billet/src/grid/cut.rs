//! Cells that fill any closed surface: boxes, cut exactly where the surface passes through them.
//!
//! A cut cell keeps its true volume, centroid, open faces and surface, so a 0.5 mm edge has its
//! right mass and area even inside one cell. Heat flows between centroids, which is of first order
//! where the surface slants. A gap narrower than a cell does not stop heat from crossing it.

use std::collections::BTreeMap;

use glam::DVec3;
use hotwork_core::Mistake;

use super::clip::{self, Cut, Facet};
use super::spacing::{Spacing, check_cell_count};
use super::{Cell, Frame, Grid, Lattice, Patch, Resolution};
use crate::{MOST_CELLS, Solid};

/// The steel's volume in whole cells, by default: for a blade, and from 25 mm of thickness on.
const WHOLE_CELLS: (f64, f64) = (12_000.0, 40_000.0);

/// By default, the least number of cells along the mean line through the steel.
const LEAST_ACROSS: f64 = 5.0;

/// A cell with less than this share of its neighbour's volume joins it. It would only follow its
/// surface, and shorten the steps.
const SLIVER: f64 = 0.15;

/// Shares of a box below this are the rounding of a mesh in single precision.
const NOTHING: f64 = 1e-7;

/// By default each axis has equally many cells to the mean line through the steel along it. A blade
/// thus gets cells of 0.1 mm through its thickness and of several millimetres along its length.
pub(super) fn lattice(solid: &Solid, resolution: Resolution) -> Result<Lattice, Mistake> {
    let (size_m, chords_m) = (solid.size_m(), solid.chords_m());
    let cell_m = resolution.cell_m.map_or_else(
        || {
            let thick = (chords_m.min_element() / 0.025).min(1.0);
            let across_for = |cells: f64, volume_m3: f64| {
                (cells * chords_m.element_product() / volume_m3).cbrt()
            };
            let wanted = across_for(
                WHOLE_CELLS.0 + (WHOLE_CELLS.1 - WHOLE_CELLS.0) * thick,
                solid.volume_m3(),
            );
            let affordable = across_for(0.5 * MOST_CELLS as f64, size_m.element_product());
            chords_m / wanted.max(LEAST_ACROSS).min(affordable)
        },
        DVec3::splat,
    );
    let counts = (size_m * resolution.refinement / cell_m - 1e-3).ceil().max(DVec3::splat(2.0));
    check_cell_count(counts.element_product(), resolution)?;
    let edges =
        std::array::from_fn(|a| Spacing::Even(counts[a]).edges(-0.5 * size_m[a], 0.5 * size_m[a]));
    Ok(Lattice::new(Frame::Straight, edges))
}

/// The steel in one site.
#[derive(Clone, Copy, Default)]
struct Filling {
    volume_m3: f64,
    centroid_m: DVec3,
    /// The open area of the face towards the next site along each axis.
    openings_m2: DVec3,
}

pub(super) fn grid(solid: &Solid, lattice: Lattice) -> Result<Grid, Mistake> {
    let mut cuts = clip::cuts(solid, &lattice);
    let mut fillings = fill(&lattice, &cuts)?;
    join_slivers(&lattice, &mut cuts, &mut fillings);
    Ok(Grid::assemble(lattice, |lattice, site| {
        let number = lattice.number(site);
        let here = Some(fillings[number]).filter(|filling| filling.volume_m3 > 0.0)?;
        let links_m = std::array::from_fn(|axis| {
            let Some(next) = lattice.next_site(site, axis) else { return 0.0 };
            let gap_m = (fillings[lattice.number(next)].centroid_m - here.centroid_m)[axis];
            here.openings_m2[axis] / gap_m.max(0.2 * lattice.gap(site, axis))
        });
        let facets = cuts.get(&number).map_or(&[][..], |cut| &cut.facets);
        let least_depth_m =
            0.3 * here.volume_m3 / facets.iter().map(|facet| facet.area_m2).sum::<f64>();
        let surface = facets.iter().map(patch).map(|patch| {
            let least_m = least_depth_m.min(0.5 * lattice.widths(site).dot(patch.normal.abs()));
            (patch, (patch.centre_m - here.centroid_m).dot(patch.normal).max(least_m))
        });
        Some(Cell { volume_m3: here.volume_m3, links_m, surface: surface.collect() })
    }))
}

fn patch(facet: &Facet) -> Patch {
    let (normal, size_m) = (facet.facing_m2.normalize(), facet.bounds_m[1] - facet.bounds_m[0]);
    let span = |axis: usize| {
        size_m[axis]
            * (DVec3::AXES[axis] - DVec3::AXES[facet.axis] * normal[axis] / normal[facet.axis])
    };
    Patch {
        centre_m: facet.moment_m3 / facet.area_m2,
        normal,
        area_m2: facet.area_m2,
        spans_m: [1, 2].map(|step| span((facet.axis + step) % 3)),
    }
}

fn previous_site(mut site: [usize; 3], axis: usize) -> Option<[usize; 3]> {
    site[axis] = site[axis].checked_sub(1)?;
    Some(site)
}

/// The steel in a box is closed by its surface and its open faces, so each face follows from the
/// one before it.
fn fill(lattice: &Lattice, cuts: &BTreeMap<usize, Cut>) -> Result<Vec<Filling>, Mistake> {
    let mut fillings = vec![Filling::default(); lattice.site_count()];
    for number in 0..fillings.len() {
        let site = lattice.site(number);
        let (widths, [facing, first, second]) =
            (lattice.widths(site), cuts.get(&number).map_or([DVec3::ZERO; 3], |cut| cut.moments));
        let behind = |axis| {
            previous_site(site, axis)
                .map_or(0.0, |site| fillings[lattice.number(site)].openings_m2[axis])
        };
        let openings_m2 = DVec3::from([0, 1, 2].map(behind)) - facing;
        let volume_m3 = (openings_m2 * widths + first).element_sum() / 3.0;
        let share = volume_m3 / widths.element_product();
        if !(-0.01..=1.01).contains(&share) {
            return Err(Mistake::new(
                format!(
                    "the mesh overlaps itself or is inside out near {:.1} mm from its middle",
                    lattice.middle(site) * 1e3
                ),
                "unite its pieces into one solid, and export it again",
            ));
        }
        let within = ((0.5 * openings_m2 * widths * widths + second) / volume_m3)
            .max(DVec3::ZERO)
            .min(widths);
        let volume_m3 = if share > NOTHING { volume_m3 } else { 0.0 };
        fillings[number] = Filling {
            volume_m3,
            centroid_m: lattice.middle(site) - 0.5 * widths + within,
            openings_m2,
        };
    }
    Ok(fillings)
}

/// Gives each sliver's steel and surface to the neighbour that it is most open to, smallest first.
fn join_slivers(lattice: &Lattice, cuts: &mut BTreeMap<usize, Cut>, fillings: &mut [Filling]) {
    let mut order: Vec<usize> = cuts.keys().copied().collect();
    order.sort_by(|&a, &b| fillings[a].volume_m3.total_cmp(&fillings[b].volume_m3));
    for number in order {
        let (site, sliver) = (lattice.site(number), fillings[number]);
        let sides = (0..3).flat_map(|axis| {
            let next = lattice.next_site(site, axis).map(|next| (lattice.number(next), number));
            let previous = previous_site(site, axis)
                .map(|previous| (lattice.number(previous), lattice.number(previous)));
            // Openness is the conductance that the face would have.
            let widths = lattice.widths(site);
            [next, previous]
                .into_iter()
                .flatten()
                .map(move |(other, owner)| (axis, other, owner, widths[axis]))
        });
        let open = sides.filter(|&(_, other, ..)| fillings[other].volume_m3 > 0.0);
        let open = open.map(|(axis, other, owner, width_m)| {
            (fillings[owner].openings_m2[axis] / width_m, axis, other)
        });
        let Some((_, across, host)) =
            open.filter(|side| side.0 > 0.0).max_by(|a, b| a.0.total_cmp(&b.0))
        else {
            continue;
        };
        if sliver.volume_m3 >= SLIVER * fillings[host].volume_m3 {
            continue;
        }
        let grown = &mut fillings[host];
        grown.volume_m3 += sliver.volume_m3;
        grown.centroid_m =
            grown.centroid_m.lerp(sliver.centroid_m, sliver.volume_m3 / grown.volume_m3);
        fillings[number].volume_m3 = 0.0;
        // Its sideways faces now lead from the host.
        for axis in (0..3).filter(|&axis| axis != across) {
            fillings[host].openings_m2[axis] += sliver.openings_m2[axis];
        }
        for facet in cuts.remove(&number).into_iter().flat_map(|cut| cut.facets) {
            cuts.entry(host).or_default().join(facet);
        }
    }
}
