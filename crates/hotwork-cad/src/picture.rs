//! A picture of how far a lightened assembly is from its original. It needs no GPU.
//!
//! Two opposite views show the new triangles, coloured by each point's distance to the original.

use glam::{DVec2, DVec3, Vec3};
use hotwork_mesh::segment_distance;
use image::codecs::png::PngEncoder;
use image::{ExtendedColorType, ImageEncoder};
use rayon::prelude::*;

use crate::Assembly;
use crate::body::area_vector;
use crate::bvh::Bvh;

/// The side of each view, and the height of the scale under them, in pixels.
const SIDE: usize = 900;
const FOOT: usize = 90;
const PAPER: Vec3 = Vec3::splat(0.98);
const INK: Vec3 = Vec3::splat(0.15);

/// From no deviation to the most, in sRGB. It darkens steadily, so it reads in grey too.
fn ramp(share: f64) -> Vec3 {
    const STOPS: [[f32; 3]; 5] = [
        [0.86, 0.9, 0.95],
        [0.55, 0.82, 0.8],
        [0.95, 0.75, 0.25],
        [0.9, 0.38, 0.15],
        [0.6, 0.05, 0.2],
    ];
    let at = share.clamp(0.0, 0.9999) as f32 * 4.0;
    Vec3::from(STOPS[at as usize]).lerp(STOPS[at as usize + 1].into(), at.fract())
}

/// Lines through the corners of a grid three wide and five high, numbered row by row from the top.
fn strokes(letter: char) -> &'static [&'static [u8]] {
    match letter {
        '0' => &[&[0, 2, 14, 12, 0]],
        '1' => &[&[3, 1, 13], &[12, 14]],
        '2' => &[&[0, 2, 8, 6, 12, 14]],
        '3' => &[&[0, 2, 14, 12], &[6, 8]],
        '4' => &[&[0, 6, 8], &[2, 14]],
        '5' => &[&[2, 0, 6, 8, 14, 12]],
        '6' => &[&[2, 0, 12, 14, 8, 6]],
        '7' => &[&[0, 2, 13]],
        '8' => &[&[0, 2, 14, 12, 0], &[6, 8]],
        '9' => &[&[8, 6, 0, 2, 14, 12]],
        '.' => &[&[13, 13]],
        'm' => &[&[12, 6, 8, 14], &[7, 13]],
        _ => &[],
    }
}

/// How much ink a text that is centred on the origin puts at a point.
fn lettering(text: &str, point: DVec2) -> f32 {
    const PITCH: f64 = 15.0;
    let along = point.x / PITCH + text.len() as f64 / 2.0;
    let Some(letter) = text.chars().nth(along as usize).filter(|_| along >= 0.0) else {
        return 0.0;
    };
    let point = DVec3::new(along.fract() * PITCH, point.y, 0.0);
    let corner = |at: u8| DVec3::new(3.0 + 4.5 * f64::from(at % 3), 4.0 * f64::from(at / 3), 0.0);
    let lines = strokes(letter).iter().flat_map(|line| line.array_windows());
    let gap = lines
        .map(|&[from, to]| segment_distance(point, corner(from), corner(to)))
        .fold(9.0, f64::min);
    (1.5 - gap).clamp(0.0, 1.0) as f32
}

fn scale(x: f64, y: f64, most_m: f64) -> Vec3 {
    let share = (x - SIDE as f64 / 2.0) / SIDE as f64;
    if (0.0..=1.0).contains(&share) && (10.0..38.0).contains(&y) {
        return ramp(share);
    }
    let tick = (share * 4.0).round().clamp(0.0, 4.0).abs() / 4.0;
    let decimals = (2.0 - (most_m * 1e3).log10().floor()).clamp(0.0, 8.0) as usize;
    let text = format!("{:.decimals$} mm", most_m * 1e3 * tick);
    let from_tick = (share - tick) * SIDE as f64;
    let is_tick = from_tick.abs() < 1.0 && (38.0..45.0).contains(&y);
    PAPER.lerp(INK, lettering(&text, DVec2::new(from_tick, y - 53.0)).max(f32::from(is_tick)))
}

/// A PNG file. The colours run from zero to `most_m`.
pub fn deviation_picture(
    original: &Assembly,
    light: &Assembly,
    most_m: f64,
) -> Result<Vec<u8>, String> {
    let z_up = |assembly: &Assembly| assembly.flattened().transformed(assembly.up.z_up_from_file());
    let (original, light) = (z_up(original), z_up(light));
    let (before, after) = rayon::join(|| Bvh::new(&original), || Bvh::new(&light));
    let ahead = DVec3::new(-0.55, 0.7, -0.5).normalize();
    let right = ahead.cross(DVec3::Z).normalize();
    let view = glam::DMat3::from_cols(right, right.cross(ahead), ahead);
    let seen =
        hotwork_mesh::Bounds::around(light.points.iter().map(|&point| view.transpose() * point))
            .ok_or("there is nothing to draw")?;
    let pixel_m = 1.08 * seen.size().truncate().max_element() / SIDE as f64;
    let shade = |x: f64, y: f64| {
        let sign = if x < SIDE as f64 { 1.0 } else { -1.0 };
        let across =
            DVec2::new(sign * (x % SIDE as f64 - SIDE as f64 / 2.0), SIDE as f64 / 2.0 - y)
                * pixel_m;
        let (start, way) =
            (view * (seen.centre() + across.extend(-sign * seen.size().length())), ahead * sign);
        let Some((triangle, along_m)) = after.cast(start, way, f64::INFINITY, |_| true) else {
            return PAPER;
        };
        let (point, [a, b, c]) = (start + way * along_m, light.corners(triangle as usize));
        let gap_m = before.nearest(point, most_m).map_or(most_m, |found| found.1);
        let lamp = (view * DVec3::new(0.35 * sign, -0.5, sign)).normalize();
        let lit = 0.62 + 0.38 * area_vector([a, b, c]).normalize_or_zero().dot(lamp).abs();
        let flat = |point: DVec3| point.reject_from_normalized(way);
        let to_edge = [(a, b), (b, c), (c, a)]
            .map(|(from, to)| segment_distance(flat(point), flat(from), flat(to)));
        let line = (1.0 - DVec3::from(to_edge).min_element() / pixel_m / 0.8).max(0.0);
        ramp(gap_m / most_m) * (lit * (1.0 - 0.3 * line)) as f32
    };
    let row = |y: usize| {
        (0..2 * SIDE).flat_map(move |x| {
            let (x, y) = (x as f64, y as f64);
            let color = match y < SIDE as f64 {
                true => shade(x + 0.25, y + 0.25).midpoint(shade(x + 0.75, y + 0.75)),
                false => scale(x + 0.5, y + 0.5 - SIDE as f64, most_m),
            };
            (color * 255.0).round().as_u8vec3().to_array()
        })
    };
    let (pixels, mut file): (Vec<u8>, _) =
        ((0..SIDE + FOOT).into_par_iter().flat_map_iter(row).collect(), Vec::new());
    let (width, height) = (2 * SIDE as u32, (SIDE + FOOT) as u32);
    PngEncoder::new(&mut file)
        .write_image(&pixels, width, height, ExtendedColorType::Rgb8)
        .map_err(|error| error.to_string())?;
    Ok(file)
}
