//! A tree of upright boxes over triangles, for questions about one point or one line.
//!
//! It holds only the triangles' numbers. Between two meshes, the turned boxes of a [`crate::Hull`] are tighter.

use glam::DVec3;

use crate::{Bounds, triangle_distance_squared};

/// The most triangles in a leaf.
const LEAF: usize = 4;
/// Halving 2³² triangles leaves fewer cells than this waiting.
const MOST_WAITING: usize = 40;

#[derive(Clone, Copy, Debug)]
struct Cell {
    bounds: Bounds,
    /// A leaf's first place in the order, or else the first of two cells.
    first: u32,
    /// Zero unless it is a leaf.
    count: u32,
}

/// Boxes around numbered triangles.
#[derive(Clone, Debug)]
pub struct BoxTree {
    cells: Vec<Cell>,
    order: Vec<u32>,
}

impl BoxTree {
    /// Halves the triangles at their median, along the widest spread of their centres. Those are
    /// compared in single precision, so they are measured from an `origin` near them.
    pub fn new(count: usize, corners: impl Fn(usize) -> [DVec3; 3], origin: DVec3) -> Self {
        let centres =
            (0..count).map(&corners).map(|[a, b, c]| ((a + b + c) / 3.0 - origin).as_vec3());
        let mut items: Vec<_> = centres.zip(0_u32..).collect();
        let nothing = Bounds { min: DVec3::MAX, max: DVec3::MIN };
        let span = |first: usize, count: usize| Cell {
            bounds: nothing,
            first: first as u32,
            count: count as u32,
        };
        let (mut cells, mut ahead) = (vec![span(0, count)], vec![0]);
        while let Some(at) = ahead.pop() {
            let (first, count) = (cells[at].first as usize, cells[at].count as usize);
            if count > LEAF {
                let own = &mut items[first..first + count];
                let (low, high) = own
                    .iter()
                    .fold((own[0].0, own[0].0), |(low, high), it| (low.min(it.0), high.max(it.0)));
                let axis = (high - low).max_position();
                own.select_nth_unstable_by(count / 2, |a, b| a.0[axis].total_cmp(&b.0[axis]));
                cells[at] = span(cells.len(), 0);
                ahead.extend([cells.len() + 1, cells.len()]);
                cells.extend([span(first, count / 2), span(first + count / 2, count - count / 2)]);
            }
        }
        let mut tree = Self { cells, order: items.into_iter().map(|(_, number)| number).collect() };
        for at in (0..tree.cells.len()).rev().filter(|_| count > 0) {
            let cell = tree.cells[at];
            let half = |side: usize| tree.cells[cell.first as usize + side].bounds;
            let own = || tree.leaf(cell).iter().flat_map(|&number| corners(number as usize));
            tree.cells[at].bounds = match cell.count {
                0 => half(0).union(half(1)),
                _ => Bounds::around(own()).unwrap_or(nothing),
            };
        }
        tree
    }

    #[inline]
    fn leaf(&self, Cell { first, count, .. }: Cell) -> &[u32] {
        &self.order[first as usize..(first + count) as usize]
    }

    /// The box around them all, if there are any.
    pub fn bounds(&self) -> Option<Bounds> {
        self.order.first().map(|_| self.cells[0].bounds)
    }

    /// The triangle that scores least and under `limit`, given the least that a box can score.
    pub fn least(
        &self,
        mut limit: f64,
        of_box: impl Fn(&Bounds) -> f64,
        of_triangle: impl Fn(u32) -> f64,
    ) -> Option<(u32, f64)> {
        let (mut best, mut ahead, mut waiting) =
            (None, [(0_u32, 0.0); MOST_WAITING], usize::from(!self.order.is_empty()));
        while waiting > 0 {
            waiting -= 1;
            let (cell, bound) = (self.cells[ahead[waiting].0 as usize], ahead[waiting].1);
            if bound >= limit {
                continue;
            } else if cell.count == 0 {
                let [a, b] = [cell.first, cell.first + 1]
                    .map(|at| (at, of_box(&self.cells[at as usize].bounds)));
                let nearest_last = if a.1 < b.1 { [b, a] } else { [a, b] };
                ahead[waiting..waiting + 2].copy_from_slice(&nearest_last);
                waiting += 2;
                continue;
            }
            for &triangle in self.leaf(cell) {
                let score = of_triangle(triangle);
                if score < limit {
                    (best, limit) = (Some(triangle), score);
                }
            }
        }
        best.map(|triangle| (triangle, limit))
    }

    /// The nearest triangle and its distance, if that is under `limit_m`.
    pub fn nearest(
        &self,
        point: DVec3,
        limit_m: f64,
        corners: impl Fn(usize) -> [DVec3; 3],
    ) -> Option<(u32, f64)> {
        let found = self.least(
            limit_m * limit_m,
            |its| (its.min - point).max(point - its.max).max(DVec3::ZERO).length_squared(),
            |triangle| triangle_distance_squared(point, corners(triangle as usize)),
        );
        found.map(|(triangle, squared)| (triangle, squared.sqrt()))
    }

    /// Visits each triangle that is in no box that `misses`.
    pub fn for_each(&self, misses: impl Fn(&Bounds) -> bool, mut visit: impl FnMut(u32)) {
        let (mut ahead, mut waiting) = ([0; MOST_WAITING], usize::from(!self.order.is_empty()));
        while waiting > 0 {
            waiting -= 1;
            let cell = self.cells[ahead[waiting] as usize];
            if misses(&cell.bounds) {
                continue;
            } else if cell.count == 0 {
                ahead[waiting..waiting + 2].copy_from_slice(&[cell.first, cell.first + 1]);
                waiting += 2;
            } else {
                self.leaf(cell).iter().copied().for_each(&mut visit);
            }
        }
    }
}
