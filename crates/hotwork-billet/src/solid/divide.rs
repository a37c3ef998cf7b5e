//! Halves long edges, so that a few large faces can still show a hot middle and cold corners.
//!
//! Whether an edge is halved depends on that edge alone, so neighbours agree and no crack opens.

use glam::Vec3;

/// The most triangles that are added.
const MOST_ADDED: usize = 8000;

/// The triangles with no edge longer than a small share of `size_m`, as small as the limit allows.
pub(super) fn long_edges(triangles: &[[Vec3; 3]], size_m: f64) -> Vec<[Vec3; 3]> {
    let attempts = [40.0, 28.0, 20.0, 14.0, 10.0, 7.0, 5.0].into_iter();
    let mut divided = attempts.filter_map(|parts| down_to(triangles, (size_m / parts) as f32));
    divided.next().unwrap_or_else(|| triangles.to_vec())
}

fn down_to(triangles: &[[Vec3; 3]], longest_m: f32) -> Option<Vec<[Vec3; 3]>> {
    let (mut waiting, mut done) = (triangles.to_vec(), Vec::new());
    while let Some(mut corners) = waiting.pop() {
        let lengths = Vec3::from([0, 1, 2].map(|i| corners[i].distance(corners[(i + 1) % 3])));
        corners.rotate_left(lengths.max_position());
        let [a, b, c] = corners;
        if lengths.max_element() <= longest_m {
            done.push(corners);
        } else if waiting.len() + done.len() < triangles.len() + MOST_ADDED {
            let middle = 0.5 * (a + b);
            waiting.extend([[a, middle, c], [middle, b, c]]);
        } else {
            return None;
        }
    }
    Some(done)
}
