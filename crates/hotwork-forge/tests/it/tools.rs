//! Each tool leaves its own mark, and one that is too weak says what would be enough.

use std::f64::consts::PI;

use glam::{DAffine3, DVec2, DVec3};
use hotwork_forge::{
    Aim, Blows, Draw, Drive, Face, Fineness, Friction, Goal, Grinding, Operation, Rolls, Sides,
    Stock, Tool, Work,
};
use hotwork_mesh::TriMesh;

use crate::{
    assert_within, bar, draw, hot_job, ideal, job, last_load_kn, of_1045, perform, press,
    remark_kinds, round, squeeze,
};

/// The thickness of the work over a place, to 0.02 mm.
fn thickness_mm(work: &Work, x_mm: f64, y_mm: f64) -> f64 {
    let view = work.view();
    let inside = |i: &i32| view.contains(1e-3 * DVec3::new(x_mm, y_mm, 0.02 * f64::from(*i)));
    0.02 * (-2000..2000).filter(inside).count() as f64
}

#[test]
fn a_cross_peen_draws_along_the_bar_and_a_ball_dents_it() {
    let struck = |face: Face| {
        let mut work = of_1045(&bar([100.0, 30.0, 8.0]), 1100.0);
        let hammer = Tool { upper: face, drive: Drive::HAND, ..press(Face::FLAT, Friction::DRY) };
        let blow =
            work.strike(&hammer, Aim::default(), Goal::Spent, Fineness::INTERACTIVE).unwrap();
        assert_within(blow.energy_j, 60.0, 0.02);
        assert_within(8.0 - thickness_mm(&work, 0.0, 0.0), 1e3 * blow.depth_m, 0.25);
        (blow.depth_m, work.bounds().size() - DVec3::new(0.1, 0.03, 0.008))
    };
    let [flat, peen, ball] = [Face::HAMMER, Face::CROSS_PEEN, Face::BALL_PEEN].map(struck);
    assert!(ball.0 > peen.0 && peen.0 > 2.0 * flat.0, "{flat:?} {peen:?} {ball:?}");
    // Most of the peen's groove, a segment of a circle, goes into the length.
    let groove_m2 = 4.0 / 3.0 * peen.0 * (0.01 * peen.0).sqrt();
    assert!((0.7..1.0).contains(&(peen.1.x * 0.008 / groove_m2)), "{peen:?}");
    assert!(peen.1.x > flat.1.x.max(ball.1.x), "{flat:?} {peen:?} {ball:?}");
}

#[test]
fn a_weak_press_stalls_and_the_force_that_it_names_is_enough() {
    let pressed = |force_n| {
        let mut slug = ideal(&round(20.0, 0.0, 30.0), 100.0, 50.0, 1.0);
        let tool = Tool {
            drive: Drive::Press { speed_m_s: 0.02, force_n: Some(force_n), power_w: None },
            ..press(Face::FLAT, Friction::Shear(0.0))
        };
        perform(&mut slug, &job(Operation::Blows(Blows::once(tool, Goal::To(0.018)))));
        (slug.bounds().size().z, slug.take_remarks())
    };
    // The closed form has 43.65 kN at 24 mm, and 65.7 kN at 18 mm.
    let (height_m, remarks) = pressed(43.65e3);
    assert_within(height_m, 0.024, 0.01);
    assert!(
        remarks[0].kind == "stall" && remarks[0].message.contains("It takes 65."),
        "{remarks:?}"
    );
    let named = remarks[0].message.split("a press of ").nth(1).unwrap().split(' ').next().unwrap();
    let (height_m, remarks) = pressed(1e3 * named.parse::<f64>().unwrap());
    assert_within(height_m, 0.018, 0.001);
    assert_eq!(remarks, []);
}

#[test]
fn a_weak_hammer_stalls_and_the_blows_that_it_names_are_enough() {
    let struck = |repeat| {
        let mut slug = ideal(&round(20.0, 0.0, 30.0), 100.0, 0.0, 1.0);
        let tool = Tool {
            drive: Drive::Hammer { energy_j: 100.0, speed_m_s: 5.0 },
            ..press(Face::FLAT, Friction::Shear(0.0))
        };
        let done = perform(
            &mut slug,
            &job(Operation::Blows(Blows { repeat, ..Blows::once(tool, Goal::To(0.018)) })),
        );
        (done, slug.bounds().size().z, slug.take_remarks())
    };
    // Each blow gives a true strain of its energy over the flow stress and the volume: 4.8 blows in all.
    let (_, height_m, remarks) = struck(2);
    assert_within(height_m, 0.03 * (-200.0 / (100.0 * PI * 3.0)).exp(), 0.01);
    assert!(
        remarks[0].kind == "stall" && remarks[0].message.contains("4 more such blows"),
        "{remarks:?}"
    );
    let (done, _, remarks) = struck(6);
    assert_eq!((done.blows, remarks), (5, vec![]));
}

#[test]
fn rolls_take_about_the_load_of_the_slab_method() {
    let mut plate = ideal(&bar([80.0, 120.0, 10.0]), 100.0, 0.0, 1.0);
    let rolls = Rolls {
        diameter_m: 0.2,
        gap_m: 0.008,
        speed_m_s: 0.3,
        force_n: None,
        friction: Friction::Shear(1.0),
    };
    let mut weak = plate.clone();
    let done = perform(&mut plate, &job(Operation::Roll(rolls)));
    // Plane strain with sticking: 2k w L (π/4 + L/4h) for a bite of length L and a mean thickness h (Orowan and Pascoe).
    let bite_m = (0.1_f64 * 0.002).sqrt();
    let load_n = 2.0 / 3_f64.sqrt() * 100e6 * 0.12 * bite_m * (PI / 4.0 + bite_m / 0.036);
    assert_within(done.heaviest.peak_load_n, load_n, 0.15);
    assert_within(thickness_mm(&plate, 0.0, 0.0), 8.0, 0.015);
    assert!(plate.bounds().size().x > 0.095);

    perform(&mut weak, &job(Operation::Roll(Rolls { force_n: Some(0.5 * load_n), ..rolls })));
    assert_eq!(remark_kinds(&mut weak), ["stall"]);
    assert_within(weak.bounds().size().z, 0.01, 1e-6);
}

#[test]
fn a_punch_makes_a_hole_and_swells_the_bar_around_it() {
    for stock in [bar([80.0, 30.0, 16.0]), round(40.0, 0.0, 16.0)] {
        let mut work = of_1045(&stock, 1150.0);
        let (before_m3, width_m) = (work.volume_m3(), work.bounds().size().y);
        let punch = Tool {
            upper: Face::Round { diameter_m: 0.012, edge_m: 0.002 },
            ..press(Face::FLAT, Friction::Shear(0.3))
        };
        perform(&mut work, &job(Operation::Punch(Blows::once(punch, Goal::Spent))));
        assert!(thickness_mm(&work, 0.0, 5.0) == 0.0 && thickness_mm(&work, 8.0, 0.0) > 12.0);
        assert!(work.mesh().is_closed() && work.bounds().size().y > width_m + 0.001);
        // A drill would have taken the whole cylinder, and the punch takes only its web.
        let lost_m3 = before_m3 - work.volume_m3();
        assert!(lost_m3 < 0.5 * PI * 36e-6 * 0.016, "{lost_m3}");
        assert_within(work.tally().removed_m3, lost_m3, 0.01);
    }
}

#[test]
fn a_die_from_a_mesh_acts_as_the_same_plain_die_and_leaves_its_print() {
    let block = TriMesh::cuboid(DVec3::new(0.02, 0.1, 0.03))
        .transformed(DAffine3::from_translation(DVec3::Z));
    let [upper, lower] = [false, true].map(|lower| Face::from_mesh(&block, lower).unwrap());
    let plain = press(Face::Block { length_m: 0.02, width_m: 0.1, edge_m: 0.0 }, Friction::DRY);
    let loads_kn = [Tool { upper, lower, ..plain.clone() }, plain].map(|tool| {
        let mut work = ideal(&bar([90.0, 30.0, 20.0]), 100.0, 50.0, 1.0);
        last_load_kn(&squeeze(&mut work, &tool, 16.0, Fineness::INTERACTIVE))
    });
    assert_within(loads_kn[0], loads_kn[1], 0.05);

    let ball = Face::from_mesh(&TriMesh::sphere(0.01), false).unwrap();
    let mut work = ideal(&bar([60.0, 50.0, 20.0]), 100.0, 0.0, 1.0);
    squeeze(
        &mut work,
        &Tool { upper: ball, ..press(Face::FLAT, Friction::DRY) },
        16.0,
        Fineness::INTERACTIVE,
    );
    assert_within(thickness_mm(&work, 0.0, 0.0), 16.0, 0.015);
    assert_within(thickness_mm(&work, 5.0, 0.0), 26.0 - 75_f64.sqrt(), 0.03);
}

/// A disc with a cup of 16 mm radius and 8 mm depth in the face that looks along `side` times -Z.
fn cup(side: f32) -> Face {
    let outline =
        [[0.0, 8.0], [9.0, 8.0], [14.0, 5.0], [16.0, 0.0], [30.0, 0.0], [30.0, 20.0], [0.0, 20.0]];
    let at = |[radius, height]: [f32; 2], facet: u8| {
        let around = glam::Vec2::from_angle(f32::from(facet % 32) / 32.0 * std::f32::consts::TAU);
        1e-3 * (radius * around).extend(side * height) + 0.0
    };
    let mut triangles = Vec::new();
    for (pair, facet) in outline.windows(2).flat_map(|pair| (0..32).map(move |facet| (pair, facet)))
    {
        let [a, b, c, d] = [(0, 0), (0, 1), (1, 1), (1, 0)].map(|(i, j)| at(pair[i], facet + j));
        triangles
            .extend((a != b).then_some([a, b, c]).into_iter().chain((c != d).then_some([a, c, d])));
    }
    Face::from_mesh(&TriMesh::from_triangles(&triangles, 0.5), side < 0.0).unwrap()
}

#[test]
fn closed_dies_are_filled_and_the_rest_goes_into_a_round_flash() {
    let mut work = ideal(&round(24.0, 0.0, 30.0), 100.0, 0.0, 1.0);
    let tool = Tool { upper: cup(1.0), lower: cup(-1.0), ..press(Face::FLAT, Friction::DRY) };
    let blow = squeeze(&mut work, &tool, 2.0, Fineness::INTERACTIVE);
    assert_within(work.volume_m3(), PI * 144e-6 * 0.03, 0.005);
    assert_within(thickness_mm(&work, 8.0, 8.0), 2.0 + 16.0 - 1.2 * (128_f64.sqrt() - 9.0), 0.03);
    let size = work.bounds().size();
    assert_within(size.x, size.y, 0.05);
    // A common rule of thumb is 3 to 8 times the flow stress over the whole plan, for a simple shape with flash.
    let times = blow.peak_load_n / (100e6 * PI / 4.0 * size.x * size.y);
    assert!((3.0..8.0).contains(&times), "{times}");
}

#[test]
fn stock_from_a_mesh_is_forged_as_any_other() {
    let mut ball = ideal(&Stock::Mesh(TriMesh::sphere(0.015)), 100.0, 0.0, 1.0);
    let before_m3 = ball.volume_m3();
    squeeze(&mut ball, &press(Face::FLAT, Friction::DRY), 12.0, Fineness::INTERACTIVE);
    assert_within(ball.bounds().size().z, 0.012, 0.01);
    assert_within(ball.bounds().size().x, ball.bounds().size().y, 0.02);
    assert_within(ball.volume_m3(), before_m3, 1e-3);
}

#[test]
fn a_slender_round_is_laid_down_under_a_short_die() {
    let mut rod = ideal(&round(20.0, 0.0, 100.0), 100.0, 0.0, 1.0);
    let die = Face::Block { length_m: 0.02, width_m: 0.1, edge_m: 0.0 };
    perform(
        &mut rod,
        &job(Operation::Blows(Blows::once(press(die, Friction::DRY), Goal::To(0.014)))),
    );
    assert!(rod.bounds().size().x > 0.1);
    assert_within(thickness_mm(&rod, 0.0, 0.0), 14.0, 0.01);
}

#[test]
fn the_lightest_passes_and_the_least_change_of_size_are_struck() {
    // A place within half a light pass of its size is left alone, and dies meet their gap to 1 %.
    for (reduction, to_mm, share) in [(0.02, 9.4, 0.01), (0.025, 9.4, 0.0125), (0.2, 9.8, 0.01)] {
        let mut work = ideal(&bar([30.0, 12.0, 10.0]), 100.0, 0.0, 1.0);
        perform(&mut work, &job(Operation::Draw(Draw { reduction, ..draw(to_mm, None) })));
        for x_mm in [-8.0, 0.0, 8.0] {
            assert_within(thickness_mm(&work, x_mm, 0.0), to_mm, share);
        }
    }
}

#[test]
fn a_taper_reaches_its_tip_and_spares_the_rest() {
    let mut work = of_1045(&bar([100.0, 16.0, 16.0]), 1200.0);
    perform(
        &mut work,
        &hot_job(Operation::Draw(Draw { taper_m: Some(0.06), ..draw(6.0, None) }), 950.0),
    );
    let tip_mm = 500.0 * work.bounds().size().x;
    for from_tip_mm in [8.0, 30.0, 50.0] {
        assert_within(thickness_mm(&work, tip_mm - from_tip_mm, 0.0), 6.0 + from_tip_mm / 6.0, 0.1);
    }
    assert_within(thickness_mm(&work, 10.0 - tip_mm, 0.0), 16.0, 0.01);
    assert!(work.bounds().size().y < 0.0175);
}

#[test]
fn upsetting_cutting_and_grinding_give_the_sizes_asked_for() {
    let mut work = ideal(&bar([60.0, 30.0, 20.0]), 100.0, 50.0, 1.0);
    perform(&mut work, &job(Operation::Cut([-0.01, 0.03])));
    assert_within(work.volume_m3(), 24e-6, 0.003);
    let mut bevelled = work.clone();
    perform(
        &mut bevelled,
        &job(Operation::Grind(Grinding::Bevel { edge_m: 0.002, width_m: 0.02 }, Sides::Both)),
    );
    assert_within(bevelled.volume_m3(), 24e-6 - 0.04 * 0.02 * 0.009, 0.01);
    perform(
        &mut work,
        &job(Operation::Upset(Blows::once(
            press(Face::FLAT, Friction::Shear(0.0)),
            Goal::To(0.025),
        ))),
    );
    assert!(
        work.bounds().size().truncate().abs_diff_eq(DVec2::new(0.025, 0.03 * 1.6_f64.sqrt()), 1e-3)
    );
}
