use glam::{DAffine3, DVec3, Vec3};
use hotwork_record::{Frame, Light};
use hotwork_render::{Picture, Renderer, Settings};

use crate::support::*;

const FILM_SIDE: u32 = 48;

/// The next picture of a film, of one frame.
fn next(renderer: &mut Renderer, frame: &Frame) -> Picture {
    draw_with(
        renderer,
        frame,
        Settings { size: [FILM_SIDE; 2], follows: true, ..Default::default() },
    )
}

/// The same frame with no past and little noise.
fn alone(frame: &Frame) -> Picture {
    let mut frame = frame.clone();
    frame.view.quality.paths = Some(16_384);
    draw_with(
        &mut renderer(),
        &frame,
        Settings { size: [FILM_SIDE; 2], spp: 16, ..Default::default() },
    )
}

fn spot(x: f64) -> Light {
    Light::Spot {
        position_m: DVec3::new(x, 0.0, 2.0),
        direction: DVec3::NEG_Z,
        intensity_cd: 1000.0,
        inner_angle_rad: 0.03,
        outer_angle_rad: 0.05,
        color: Vec3::ONE,
    }
}

#[test]
fn a_light_that_is_switched_off_is_gone_at_once() {
    let mut frame = sunlit_ball([0.3, 1.0, -0.5], 8.0, 0.95);
    frame.view.lights.push(sun([-1.0, 0.0, 0.0], 3.0));
    let mut renderer = renderer();
    let lit = mean(&(0..12).map(|_| next(&mut renderer, &frame)).last().unwrap());
    frame.switched_off.push(0);
    let exact = mean(&alone(&frame));
    for _ in 0..4 {
        let left = (mean(&next(&mut renderer, &frame)) - exact).abs() / (lit - exact);
        assert!(left < 0.005, "{left}");
    }
}

#[test]
fn a_moving_beam_leaves_no_trail() {
    let mut frame = looking([0.0, -20.0, 0.0], [0.0; 3], 1.0);
    frame.volumes.push(smoke(cube_of(|_| 1.0), 1.0, 0.8));
    let mut renderer = renderer();
    let pictures = (0..16).map(|step| {
        frame.view.lights = vec![spot(-0.4 + 0.04 * f64::from(step))];
        next(&mut renderer, &frame)
    });
    let (filmed, exact) = (pictures.last().unwrap(), alone(&frame));
    let column =
        |picture: &Picture, x| (0..FILM_SIDE).map(|y| luminance(picture.at(x, y))).sum::<f64>();
    // The beam is now on column 33, and has come from the left.
    let beam = column(&exact, 33);
    for x in 0..28 {
        let trail = (column(&filmed, x) - column(&exact, x)) / beam;
        assert!(trail.abs() < 0.03, "column {x}: {trail}");
    }
    assert_within(column(&filmed, 33), beam, 0.05, "the beam");
}

#[test]
fn a_still_picture_comes_to_rest() {
    let frame = sunlit_ball([0.3, 1.0, -0.5], 8.0, 0.95);
    let mut renderer = renderer();
    let pictures: Vec<_> = (0..33).map(|_| next(&mut renderer, &frame)).collect();
    let flicker = |number: usize| rms_share(&pictures[number], &pictures[number - 1]);
    // One step of an 8-bit picture is about 1.5 % at mid-grey.
    assert!(
        flicker(32) < 0.005 && flicker(32) < 0.6 * flicker(16),
        "{} {}",
        flicker(16),
        flicker(32)
    );
    assert!(rms_share(&pictures[32], &alone(&frame)) < 0.05);
}

#[test]
fn history_follows_the_camera_and_moving_volumes_and_meshes() {
    // Each moves by two pixels a frame. A past that stayed behind would take no error away, and would
    // blur the bars of the grating, which are four pixels apart, into one another.
    let changes: [fn(&mut Frame, f64); 3] = [
        |frame, x| frame.view.camera = looking([x, -20.0, 0.0], [x, 0.0, 0.0], 1.4).view.camera,
        |frame, x| frame.volumes[0].world_from_local = DAffine3::from_translation(x * DVec3::X),
        |frame, x| {
            let bar = |number: i32| {
                let mut bar = block([0.06, 0.01, 3.0], [0.0; 3], 0.8);
                let place = DVec3::X * (x + 0.12 * f64::from(number));
                bar.world_from_local =
                    DAffine3::from_translation(place) * DAffine3::from_rotation_y(0.1);
                bar
            };
            (frame.volumes, frame.meshes) = (Vec::new(), (-8..16).map(bar).collect());
        },
    ];
    for (number, change) in changes.into_iter().enumerate() {
        let mut frame = sunlit_ball([1.0, 0.3, -0.5], 12.0, 0.95);
        frame.view.camera = looking([0.0, -20.0, 0.0], [0.0; 3], 1.4).view.camera;
        frame.view.quality.paths = Some(2048);
        let mut film = |temporal: bool| {
            let mut renderer = renderer();
            frame.view.quality.temporal = temporal;
            let pictures = (0..12).map(|step| {
                change(&mut frame, 0.06 * f64::from(step - 11));
                next(&mut renderer, &frame)
            });
            pictures.last().unwrap()
        };
        let (with, without) = (film(true), film(false));
        let exact = alone(&frame);
        let errors = [with, without].map(|picture| rms_share(&picture, &exact));
        assert!(errors[0] < 0.9 * errors[1], "{number}: {errors:?}");
    }
}

#[test]
fn paths_meet_meshes_where_they_are_now_as_others_come_and_go() {
    // The camera sees only the floor, so only traced paths know of the roofs over it and the wall beside it.
    let part = |part, mesh| hotwork_record::MeshInstance { part, ..mesh };
    let mut roofs = [-1.0, 1.0].map(|x| block([2.0, 4.0, 0.1], [x, 0.0, 1.0], 0.0));
    roofs[1].material.emission_cd_m2 = Vec3::splat(3.0);
    let [dark, bright] = roofs;
    let wall = part(0, block([0.1, 4.0, 1.0], [0.3, 0.0, 0.5], 0.0));
    let all = [wall, part(1, floor(0.5)), part(2, dark), part(3, bright)];
    let mut frame = looking([0.0, -0.1, 0.5], [0.0; 3], 0.1);
    frame.view.environment = sky(1.0);
    frame.view.quality.paths = Some(4096);
    frame.volumes.push(smoke(cube_of(|_| 1.0), 1e-3, 0.5));

    // Which meshes there are, and how far the last has risen.
    let acts: [(&[usize], f64); 6] = [
        (&[1, 2, 3], 0.0),
        (&[0, 1, 2, 3], 0.0),
        (&[0, 1, 2, 3], 1.5),
        (&[1, 2, 3], 0.5),
        (&[1, 2], 0.0),
        (&[1, 2], 2.0),
    ];
    let (mut renderer, mut before) = (renderer(), 0.0);
    for (cast, risen_m) in acts {
        frame.meshes = cast.iter().map(|number| all[*number].clone()).collect();
        frame.meshes.last_mut().unwrap().world_from_local.translation.z += risen_m;
        let pictures: Vec<_> = (0..32).map(|_| mean(&next(&mut renderer, &frame))).collect();
        let exact = mean(&draw(&mut crate::support::renderer(), &frame, MODES[1]));
        // The history keeps a few per cent of the act before.
        assert_within(pictures[31], exact, 0.06, (cast, risen_m));
        assert!((exact - before).abs() > 0.12 * exact, "{cast:?} is too like the last");
        before = exact;
    }
}
