//! Cells that fill a rectangular bar.

use glam::DVec3;
use hotwork_core::Mistake;

use super::spacing::check_cell_count;
use super::{Cell, Frame, Lattice, Patch, Resolution};

pub(super) fn lattice(size_m: DVec3, resolution: Resolution) -> Result<Lattice, Mistake> {
    let spacings = size_m.to_array().map(|size| resolution.across(size, size_m.min_element()));
    check_cell_count(spacings.iter().map(|s| s.count()).product(), resolution)?;
    let edges = std::array::from_fn(|a| spacings[a].edges(-0.5 * size_m[a], 0.5 * size_m[a]));
    Ok(Lattice::new(Frame::Straight, edges))
}

pub(super) fn cell(lattice: &Lattice, site: [usize; 3]) -> Cell {
    let widths = lattice.widths(site);
    let volume_m3 = widths.element_product();
    let mut surface = Vec::new();
    for axis in 0..3 {
        for (end, sign) in [(0, -1.0), (lattice.count(axis) - 1, 1.0)] {
            if site[axis] == end {
                let (normal, depth_m) = (sign * DVec3::AXES[axis], 0.5 * widths[axis]);
                let patch = Patch {
                    centre_m: lattice.middle(site) + depth_m * normal,
                    normal,
                    area_m2: volume_m3 / widths[axis],
                    spans_m: [1, 2].map(|step| DVec3::AXES[(axis + step) % 3] * widths),
                };
                surface.push((patch, depth_m));
            }
        }
    }
    let links_m = std::array::from_fn(|axis| volume_m3 / widths[axis] / lattice.gap(site, axis));
    Cell { volume_m3, links_m, surface }
}
