//! A triangle mesh as a level set.
//!
//! Each voxel near the surface takes its exact distance from the nearest triangle. Inside and outside are found apart
//! from that, by a vote of three rays along the axes. A ray counts its winding number, so solids that overlap are
//! joined; where the triangles face both ways it counts crossings instead; and if it leaves through a hole it abstains.
//! Faces that lie within the solid still count as surface, so the distances near them are too small.

use std::collections::{BTreeMap, BTreeSet};

use super::brush::leaves_near;
use crate::grid::tree::{LOWER_SIDE, Slot, align};
use crate::transform::{cross, distance_to_segment, dot, length, minus};
use crate::{Error, Grid, GridClass, IndexBox, Leaf, Result, Transform, limits, par};

/// Corners in index space.
type Triangle = [[f64; 3]; 3];

/// The distance from a triangle, or some number of at least `bound` if it is no nearer than that.
fn distance_to_triangle(point: [f64; 3], [a, b, c]: &Triangle, bound: f64) -> f64 {
    let gap = [0, 1, 2].map(|i| {
        (a[i].min(b[i]).min(c[i]) - point[i]).max(point[i] - a[i].max(b[i]).max(c[i])).max(0.0)
    });
    if dot(gap, gap) >= bound * bound {
        return bound;
    }
    let normal = cross(minus(*b, *a), minus(*c, *a));
    let edges = [(*a, *b), (*b, *c), (*c, *a)];
    if edges.iter().all(|&(from, to)| dot(cross(minus(to, from), minus(point, from)), normal) > 0.0)
    {
        return dot(minus(point, *a), normal).abs() / length(normal);
    }
    edges
        .into_iter()
        .map(|(from, to)| distance_to_segment(point, from, to))
        .fold(f64::MAX, f64::min)
}

/// Where the line along `axis` through `point` crosses a triangle, and which way the triangle faces.
///
/// A line through an edge or a corner is taken to pass a hair to one side, and each edge is worked out from its lower
/// end, so neighbouring triangles agree exactly and no line slips between them.
fn crossing(triangle: &Triangle, axis: usize, point: [f64; 2]) -> Option<(f64, i32)> {
    let flat = triangle.map(|corner| [corner[(axis + 1) % 3], corner[(axis + 2) % 3]]);
    let sides = [(1, 2), (2, 0), (0, 1)].map(|(from, to)| {
        let (a, b, flip) = if flat[from] < flat[to] {
            (flat[from], flat[to], 1.0)
        } else {
            (flat[to], flat[from], -1.0)
        };
        let area = (b[0] - a[0]) * (point[1] - a[1]) - (b[1] - a[1]) * (point[0] - a[0]);
        let side = [area, a[1] - b[1], b[0] - a[0]].into_iter().find(|x| *x != 0.0).unwrap_or(0.0);
        (area * flip, side * flip)
    });
    let facing = [1, -1]
        .into_iter()
        .find(|&facing| sides.iter().all(|(_, side)| side * f64::from(facing) > 0.0))?;
    let total: f64 = sides.iter().map(|(area, _)| area).sum();
    let weighted: f64 =
        sides.iter().zip(triangle).map(|((area, _), corner)| area * corner[axis]).sum();
    Some((if total == 0.0 { triangle[0][axis] } else { weighted / total }, facing))
}

/// For each bundle of 8 x 8 lines along one axis, the crossings of each line.
type Lines = BTreeMap<[i32; 2], Vec<Vec<(f64, i32)>>>;

fn across(index: [i32; 3], axis: usize) -> [i32; 2] {
    [index[(axis + 1) % 3], index[(axis + 2) % 3]]
}

fn trace(triangles: &[Triangle], by_leaf: &BTreeMap<[i32; 3], Vec<u32>>, axis: usize) -> Lines {
    let mut bundles = BTreeMap::<_, BTreeSet<u32>>::new();
    for (origin, numbers) in by_leaf {
        bundles.entry(across(*origin, axis)).or_default().extend(numbers);
    }
    let traced = par::map(&bundles.into_iter().collect::<Vec<_>>(), |(origin, numbers)| {
        let line = |n: i32| {
            let point = [origin[0] + n / 8, origin[1] + n % 8].map(f64::from);
            numbers
                .iter()
                .filter_map(|&number| crossing(&triangles[number as usize], axis, point))
                .collect()
        };
        (*origin, (0..64).map(line).collect())
    });
    traced.into_iter().collect()
}

fn is_inside(lines: &[Lines; 3], index: [i32; 3]) -> bool {
    let vote = |axis: usize| {
        let [u, v] = across(index, axis);
        let Some(bundle) = lines[axis].get(&[u & !7, v & !7]) else { return -1 };
        let line = &bundle[((u & 7) * 8 + (v & 7)) as usize];
        let before = || line.iter().filter(|(position, _)| *position < f64::from(index[axis]));
        let inside = match line.iter().map(|(_, facing)| facing).sum::<i32>() {
            0 => before().map(|(_, facing)| facing).sum::<i32>() != 0,
            _ if line.len() % 2 == 0 => before().count() % 2 == 1,
            _ => return 0,
        };
        if inside { 1 } else { -1 }
    };
    (0..3).map(vote).sum::<i32>() > 0
}

/// The triangles that may come within `band` of each leaf.
fn triangles_by_leaf(triangles: &[Triangle], band: f64) -> Result<BTreeMap<[i32; 3], Vec<u32>>> {
    let (mut by_leaf, mut pairs) = (BTreeMap::<_, Vec<_>>::new(), 0);
    for (number, triangle) in (0..).zip(triangles) {
        let reaches = |part: &IndexBox| {
            let (low, high) = (part.min.map(f64::from), part.max.map(f64::from));
            let reach = band + 0.5 * length(minus(high, low));
            distance_to_triangle([0, 1, 2].map(|i| 0.5 * (low[i] + high[i])), triangle, reach)
                < reach
        };
        let bounds = IndexBox::around(
            triangle.iter().flat_map(|corner| [corner.map(|c| c - band), corner.map(|c| c + band)]),
        );
        leaves_near(bounds, &reaches, &mut |origin| {
            by_leaf.entry(origin).or_default().push(number);
            pairs += 1;
            limits::check_edit(by_leaf.len() as u64 * size_of::<Leaf<f32>>() as u64 + pairs * 16)
        })?;
    }
    Ok(by_leaf)
}

impl Grid<f32> {
    /// The signed distance from a closed triangle mesh, negative inside, in the units of its vertices.
    ///
    /// Voxels within `half_width` voxels of the surface are active; 3 is usual. Small holes and triangles that face the
    /// wrong way are tolerated. For a solid of fog, follow with [`level_set_to_fog`](Self::level_set_to_fog).
    /// Fails on a vertex that is missing or not finite, and beyond [`limits::EDIT_BYTES`].
    pub fn level_set_from_mesh(
        vertices: &[[f64; 3]],
        triangles: &[[u32; 3]],
        voxel_size: f64,
        half_width: f64,
    ) -> Result<Self> {
        if !(voxel_size > 0.0 && (1.0..=1024.0).contains(&half_width)) {
            return Err(Error::invalid(
                "the voxel size must be above zero, and the half width from 1 to 1024 voxels",
            ));
        }
        let background = (half_width * voxel_size) as f32;
        let mut grid = Self::new(background)
            .with_class(GridClass::LevelSet)
            .with_transform(Transform::uniform(voxel_size)?);
        let corner = |number: u32| {
            let vertex = vertices.get(number as usize).ok_or_else(|| {
                Error::invalid(format!(
                    "a triangle uses vertex {number}, and there are {}",
                    vertices.len()
                ))
            })?;
            let index = vertex.map(|c| c / voxel_size);
            if index.iter().all(|c| c.abs() < 1e9) {
                Ok(index)
            } else {
                Err(Error::invalid(format!(
                    "vertex {number} is not finite, or lies over 1e9 voxels from the origin"
                )))
            }
        };
        let triangles = triangles
            .iter()
            .map(|[a, b, c]| Ok([corner(*a)?, corner(*b)?, corner(*c)?]))
            .collect::<Result<Vec<_>>>()?;
        let bounds = IndexBox::around(triangles.iter().flatten().copied());
        if triangles.is_empty() {
            return Ok(grid);
        }
        // The inside is filled cube by cube.
        limits::check_edit(bounds.cell_count(LOWER_SIDE).saturating_mul(256))?;
        let by_leaf = triangles_by_leaf(&triangles, half_width)?;
        let lines = [0, 1, 2].map(|axis| trace(&triangles, &by_leaf, axis));

        let split: BTreeSet<_> = by_leaf.keys().map(|origin| align(*origin, LOWER_SIDE)).collect();
        for origin in bounds.cells(LOWER_SIDE) {
            let side = if split.contains(&origin) { 8 } else { LOWER_SIDE };
            let within = IndexBox::cube(origin, LOWER_SIDE)
                .cells(side)
                .filter(|&cell| bounds.contains(cell) && is_inside(&lines, cell));
            grid.put(within.map(|cell| ((cell, side), Slot::Tile(-background, false))));
        }
        let leaves = par::map(&by_leaf.iter().collect::<Vec<_>>(), |&(&origin, numbers)| {
            let leaf = Leaf::from_fn(origin, |_, index| {
                let nearer = |bound: f64, &number: &u32| {
                    bound.min(distance_to_triangle(
                        index.map(f64::from),
                        &triangles[number as usize],
                        bound,
                    ))
                };
                let distance = numbers.iter().fold(half_width, nearer);
                let value = (distance * voxel_size) as f32;
                (if is_inside(&lines, index) { -value } else { value }, distance < half_width)
            });
            ((origin, 8), Slot::of(leaf))
        });
        grid.put(leaves.into_iter());
        Ok(grid)
    }
}
