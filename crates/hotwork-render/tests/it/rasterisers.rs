//! The compute rasteriser, against closed forms and against the adapter's own.

use glam::{DAffine3, DQuat, DVec3, Mat4, Vec3};
use hotwork_mesh::TriMesh;
use hotwork_record::{Form, Frame, Handle, Light, Placing};
use hotwork_render::{Picture, Renderer, Settings};

use crate::support::*;

fn by(compute: bool) -> Renderer {
    let mut renderer = renderer();
    renderer.rasterise_by_compute(compute);
    renderer
}

fn once(renderer: &mut Renderer, frame: &Frame, side: u32) -> Picture {
    draw_with(renderer, frame, Settings { size: [side; 2], depth: true, ..Default::default() })
}

#[test]
fn no_light_comes_through_the_seams_of_a_room_that_reaches_behind_the_eye() {
    let mut renderer = by(true);
    for (room, side_m) in [(TriMesh::cuboid(DVec3::ONE), 900.0), (TriMesh::sphere(0.5), 6.0)] {
        let mut frame = looking([0.3, -1.0, 0.2], [0.0; 3], 3.0);
        let mut walls =
            matt(room.transformed(DAffine3::from_scale(DVec3::splat(side_m))), [0.0; 3], 0.0);
        walls.world_from_local =
            DAffine3::from_quat(DQuat::from_axis_angle(DVec3::ONE.normalize(), 0.9));
        (frame.meshes, frame.view.environment) = (vec![walls], sky(1e4));
        let brightest =
            once(&mut renderer, &frame, 200).pixels.into_iter().map(luminance).fold(0.0, f64::max);
        // One sample of the sky would give 2500.
        assert!(brightest < 100.0, "{brightest}");
    }
}

#[test]
fn the_nearest_of_more_large_triangles_than_there_is_room_to_list_is_drawn() {
    let mut frame = looking([0.0, 0.0, 5.0], [0.0, 1e-3, 0.0], 0.05);
    let slabs = (0..700).map(|n| block([4.0, 4.0, 1e-3], [0.0, 0.0, 2e-3 * f64::from(n)], 0.5));
    frame.meshes = slabs.collect();
    for depth_m in once(&mut by(true), &frame, 32).depth_m.unwrap() {
        assert_within(depth_m.into(), 5.0 - 699.0 * 2e-3 - 0.5e-3, 2e-5, "the top slab");
    }
}

#[test]
fn both_give_one_picture_of_what_they_share_as_meshes_come_and_go() {
    let mut frame = looking([1.0, -3.0, 1.2], [0.0, 0.0, 0.4], 3.0);
    let lamp = Light::Point {
        position_m: DVec3::new(-1.0, -0.8, 1.6),
        intensity_cd: 150.0,
        color: Vec3::ONE,
    };
    frame.view.lights = vec![sun([0.5, 0.3, -1.0], 100.0), lamp];
    frame.view.environment = sky(3.0);
    // The adapter's own draws the copies, and the picture of what is unlit.
    let mut copies = block([0.3; 3], [0.8, 0.0, 0.6], 0.8);
    let place = |n: usize| Placing::new(n, Mat4::from_translation(0.5 * n as f32 * Vec3::Y));
    copies.form = Form::Copies(Handle::new((0..3).map(place).collect()));
    let mut unlit = block([0.2, 0.2, 1.0], [-0.6, 0.3, 0.5], 0.2);
    unlit.material.unlit = true;
    let (mut computed, mut own) = (by(true), by(false));
    let ball = |radius_m: f64| matt(TriMesh::sphere(radius_m), [0.0, 0.0, 0.5], 0.7);
    let ground = floor(0.5);
    for (others, softness_rad) in [
        (vec![copies.clone(), unlit.clone()], 0.0),
        (vec![ball(0.4)], 0.0),
        (vec![ball(0.3), copies, unlit], 0.03),
    ] {
        frame.meshes = others.into_iter().chain([ground.clone()]).collect();
        frame.view.quality.softness_rad = softness_rad;
        let off = rms_share(&once(&mut computed, &frame, 96), &once(&mut own, &frame, 96));
        assert!(off < 0.02, "{off}");
    }
}
