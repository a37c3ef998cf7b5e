//! `local_scale` on every kind of geometry, against the same geometry scaled beforehand.

use glam::{DAffine3, DQuat, DVec3, Mat4, Quat, Vec2, Vec3, Vec4};
use hotwork_mesh::TriMesh;
use hotwork_record::{
    Details, Emitter, Form, Frame, Handle, HeightMap, Material, MeshInstance, Placing, Posture,
    Property, RenderMode, SpriteStyle, Sprites, tube,
};
use hotwork_render::{Picture, Renderer, Settings};

use crate::support::*;

const SCALE: Vec3 = Vec3::new(3.0, 1.0, 0.5);
const SIZE: [u32; 2] = [48; 2];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Static,
    Instanced,
    Skinned,
    Terrain,
    MeshParticles,
    CpuSprites,
    GpuSprites,
    Beam,
    Arrows,
}

/// An object of one kind at a moment, whose own geometry is multiplied by `baked`.
fn object(kind: Kind, baked: Vec3, time_s: f32) -> MeshInstance {
    let turn = DQuat::from_euler(glam::EulerRot::ZYX, 0.6 + f64::from(time_s), 0.3, -0.2);
    let placed = DAffine3::from_rotation_translation(turn, DVec3::new(0.2, -0.1, 0.9));
    let bake =
        |mesh: TriMesh| Handle::new(mesh.transformed(DAffine3::from_scale(baked.as_dvec3())));
    let ball = |radius_m: f64| {
        TriMesh::sphere(radius_m)
            .transformed(DAffine3::from_translation(radius_m * DVec3::new(0.3, 0.4, 0.5)))
    };
    let material =
        Material { color: Vec3::new(0.8, 0.4, 0.2), roughness: 0.4, ..Default::default() };
    let mut own = MeshInstance { part: 1, ..MeshInstance::new(bake(ball(0.3)), placed, material) };
    let emitter = Emitter {
        count: 9,
        size_m: Vec3::splat(0.8),
        spread_m_s: 0.6,
        drag_per_s: 0.7,
        growth: 1.5,
        ..Default::default()
    };
    let copies = |turned: f32| {
        let place = |n: usize| {
            Mat4::from_rotation_translation(
                Quat::from_rotation_z(turned * n as f32),
                Vec3::Y * (0.4 * n as f32 - 0.4),
            )
        };
        Form::Copies(Handle::new((0..3).map(|n| Placing::new(n, place(n))).collect()))
    };
    match kind {
        Kind::Static => {}
        Kind::Instanced => (own.mesh, own.form) = (bake(ball(0.15)), copies(0.4)),
        Kind::Arrows => {
            (own.mesh, own.form) = (bake(tube(&[Vec3::ZERO, 0.3 * Vec3::X], 0.12).0), copies(2.0))
        }
        Kind::MeshParticles => {
            let placings = Emitter { spin_hz: 1.0, ..emitter }.placings(placed, time_s.into());
            (own.mesh, own.form) =
                (bake(TriMesh::cuboid(DVec3::splat(0.15))), Form::Copies(Handle::new(placings)));
        }
        Kind::Beam => {
            own.mesh = bake(
                tube(&[Vec3::ZERO, Vec3::new(0.3, 0.2, 0.0), Vec3::new(-0.2, 0.6, 0.4)], 0.12).0,
            )
        }
        Kind::Skinned => {
            let share = |at: &Vec3| (at.x / 0.3).clamp(0.0, 1.0);
            let joints = ball(0.3)
                .positions
                .iter()
                .map(|at| [Vec4::Y, Vec4::new(1.0 - share(at), share(at), 0.0, 0.0)])
                .collect();
            own.details = Some(Handle::new(Details { joints, ..Default::default() }));
            let joints = vec![Mat4::from_rotation_x(0.5), Mat4::from_rotation_z(0.7 + time_s)];
            own.posture = Some(Posture { joints, weights: Vec::new() });
        }
        Kind::Terrain => {
            let heights_m = (0..65 * 65).map(|n| {
                baked.z * 0.2 * ((n % 65) as f32 / 9.0).sin() * ((n / 65) as f32 / 7.0).cos()
            });
            let map = HeightMap {
                size: [65; 2],
                extent_m: baked.truncate() * Vec2::new(0.6, 1.2),
                heights_m: heights_m.collect(),
            };
            own.form = Form::Terrain(Handle::new(map));
        }
        Kind::CpuSprites | Kind::GpuSprites => {
            let moved =
                (kind == Kind::CpuSprites).then(|| emitter.particles(placed, time_s.into()));
            let style = SpriteStyle { casts_shadow: true, streak_s: 0.1, ..Default::default() };
            let sprites = MeshInstance::sprites(
                0.2 * baked.truncate(),
                material,
                Sprites { emitter, style, moved },
            );
            (own.mesh, own.form) = (sprites.mesh, sprites.form);
        }
    }
    own
}

fn staged(object: MeshInstance, time_s: f32) -> Frame {
    let mut frame = looking([1.0, -4.0, 4.0], [0.0, 0.0, 0.5], 3.0);
    (frame.view.environment, frame.time_s) = (sky(3.0), time_s.into());
    frame.view.lights.push(sun([0.5, -0.3, -1.0], 100.0));
    frame.meshes = vec![block([4.0, 4.0, 0.1], [0.0, 0.0, -0.05], 0.5), object];
    frame
}

/// As a constant, or as a formula that the shader must work out.
fn scaled(mut object: MeshInstance, scale: Vec3, by_formula: bool) -> MeshInstance {
    if by_formula {
        let text = format!("[{}, {}, {}] + 0 * position", scale.x, scale.y, scale.z);
        object.shading.formulas.push((Property::LocalScale, formula(&text)));
    } else {
        object.material.local_scale = scale;
    }
    object
}

fn shot(renderer: &mut Renderer, frame: &Frame, mode: RenderMode) -> Picture {
    let spp = if mode == RenderMode::Reference { 8 } else { 1 };
    draw_with(
        renderer,
        frame,
        Settings {
            mode,
            size: SIZE,
            spp,
            depth: mode == RenderMode::Realtime,
            ..Default::default()
        },
    )
}

/// The pixels that differ by more than a fiftieth of the mean.
fn differing(a: &Picture, b: &Picture) -> usize {
    let least = 0.02 * mean(b) as f32;
    a.pixels.iter().zip(&b.pixels).filter(|(a, b)| (*a - *b).abs().max_element() > least).count()
}

fn matches_geometry_scaled_beforehand(
    renderer: &mut Renderer,
    kind: Kind,
    scale: Vec3,
    by_formula: bool,
) {
    let what = (kind, scale, by_formula);
    let [earlier, now] = [0.3, 0.35]
        .map(|time_s| staged(scaled(object(kind, Vec3::ONE, time_s), scale, by_formula), time_s));
    let [baked_earlier, baked] =
        [0.3, 0.35].map(|time_s| staged(object(kind, scale, time_s), time_s));
    // The floor shows the shadow. Rounding may tip a sample at an edge, or the odd path.
    let (found, exact) =
        (shot(renderer, &now, RenderMode::Realtime), shot(renderer, &baked, RenderMode::Realtime));
    let unscaled =
        shot(renderer, &staged(object(kind, Vec3::ONE, 0.35), 0.35), RenderMode::Realtime);
    assert!(differing(&unscaled, &exact) > 100, "{what:?}: the scale must show");
    let rms = rms_share(&found, &exact);
    assert!(rms < 0.1 * rms_share(&unscaled, &exact), "{what:?}: {rms}");
    let depths = found.depth_m.iter().flatten().zip(exact.depth_m.iter().flatten());
    assert!(depths.filter(|(a, b)| (*a - *b).abs() > 1e-3).count() <= 2, "{what:?}");

    let found = renderer.pick(&now, Some(&earlier), SIZE).unwrap();
    let exact = renderer.pick(&baked, Some(&baked_earlier), SIZE).unwrap();
    let both = || {
        found.iter().zip(&exact).filter_map(|(a, b)| a.zip(*b)).filter(|(a, b)| a.part + b.part > 0)
    };
    let is_alike = |(a, b): &(hotwork_render::Picked, hotwork_render::Picked)| {
        (a.part, a.copy) == (b.part, b.copy)
            && (a.depth_m - b.depth_m).abs() < 1e-3
            && a.motion_px.distance(b.motion_px) < 0.01
    };
    assert!(both().count() > 30 && both().filter(|pair| !is_alike(pair)).count() <= 1, "{what:?}");
    assert!(both().any(|(own, _)| own.motion_px.length() > 0.2), "{what:?}: it must move");

    let (found, exact) = (
        shot(renderer, &now, RenderMode::Reference),
        shot(renderer, &baked, RenderMode::Reference),
    );
    assert!(differing(&found, &exact) <= 12, "{what:?}: {}", differing(&found, &exact));
}

#[test]
fn every_kind_of_geometry_is_drawn_as_if_scaled_beforehand() {
    use Kind::*;
    let renderer = &mut renderer();
    for kind in
        [Static, Instanced, Skinned, Terrain, MeshParticles, CpuSprites, GpuSprites, Beam, Arrows]
    {
        matches_geometry_scaled_beforehand(renderer, kind, SCALE, false);
    }
    for kind in [Static, Skinned, GpuSprites] {
        matches_geometry_scaled_beforehand(renderer, kind, SCALE, true);
    }
}

#[test]
fn a_mirrored_surface_still_faces_outward_and_a_flat_one_is_finite() {
    let renderer = &mut renderer();
    for (kind, by_formula) in
        [(Kind::Static, false), (Kind::Static, true), (Kind::Instanced, false)]
    {
        // Were its outside taken for its back, the camera would see its far side.
        let mirror = SCALE * Vec3::new(-1.0, 1.0, 1.0);
        let mut own = scaled(object(kind, Vec3::ONE, 0.0), mirror, by_formula);
        own.material.one_sided = true;
        let (own, baked) = (staged(own, 0.0), staged(object(kind, mirror, 0.0), 0.0));
        for mode in MODES {
            let rms = rms_share(&shot(renderer, &own, mode), &shot(renderer, &baked, mode));
            assert!(rms < 0.04, "{kind:?} {mode:?}: {rms}");
        }
        for scale in [Vec3::ZERO, Vec3::new(1.0, 0.0, 1.0), Vec3::X] {
            // Every picture is checked for NaN as it is drawn.
            let frame = staged(scaled(object(kind, Vec3::ONE, 0.0), scale, by_formula), 0.0);
            assert!(MODES.iter().all(|mode| mean(&shot(renderer, &frame, *mode)) > 5.0));
        }
    }
}

#[test]
fn a_scale_that_varies_tilts_the_normal_as_its_slope_says() {
    // The top of this slab becomes the plane z = 1 + x, which is at 45 degrees to light from above.
    let renderer = &mut renderer();
    let mut slab = block([1.0, 1.0, 2.0], [0.0; 3], 0.5);
    slab.shading.formulas.push((Property::LocalScale, formula("[1, 1, 1 + position.x]")));
    let mut frame = looking([0.0, 0.0, 9.0], [0.0, 0.0, 1.0], 0.4);
    frame.view.lights.push(sun([0.0, 0.0, -1.0], 100.0));
    frame.meshes.push(slab);
    for mode in MODES {
        let exact = 0.5 * 100.0 * std::f64::consts::FRAC_1_SQRT_2 / std::f64::consts::PI;
        assert_within(mean(&draw(renderer, &frame, mode)), exact, 0.005, mode);
    }
}

#[test]
fn what_is_scaled_or_skinned_into_view_is_not_culled() {
    let renderer = &mut renderer();
    let aside = || {
        matt(
            TriMesh::cuboid(DVec3::ONE).transformed(DAffine3::from_translation(DVec3::X * 5.0)),
            [-50.0, 0.0, 0.0],
            0.5,
        )
    };
    let with_formula = |text: &str| {
        let mut own = aside();
        own.shading.formulas.push((Property::LocalScale, formula(text)));
        own
    };
    let joints = vec![Mat4::from_translation(45.0 * Vec3::X)];
    let mut pivoted = scaled(aside(), Vec3::new(-1.0, 1.0, 1.0), false);
    pivoted.material.pivot_m = 27.5 * Vec3::X;
    let shifted = [45.0 * Vec3::X, Vec3::ZERO, Vec3::ZERO];
    let details = Some(Handle::new(Details {
        morphs: vec![shifted; aside().mesh.positions.len()],
        ..Default::default()
    }));
    let all = [
        (aside(), false),
        (scaled(aside(), Vec3::new(10.0, 1.0, 1.0), false), true),
        (pivoted, true),
        (with_formula("[5 + position.x, 1, 1]"), true),
        (with_formula("[10 + 0.01 / position.y, 1, 1]"), true),
        (MeshInstance { posture: Some(Posture { joints, weights: Vec::new() }), ..aside() }, true),
        (
            MeshInstance {
                posture: Some(Posture { joints: Vec::new(), weights: vec![1.0] }),
                details,
                ..aside()
            },
            true,
        ),
    ];
    for (number, (own, is_seen)) in all.into_iter().enumerate() {
        let frame = Frame { meshes: vec![own], ..looking([0.0, -5.0, 0.0], [0.0; 3], 0.5) };
        assert!(
            renderer.pick(&frame, None, [4; 2]).unwrap().iter().all(|at| at.is_some() == is_seen),
            "{number}"
        );
    }
}

#[test]
fn motion_is_that_of_the_scaled_point_and_leaves_no_ghost() {
    let renderer = &mut renderer();
    for by_formula in [false, true] {
        let frame = |stretch: f32| {
            let mut own = scaled(
                block([1.0, 0.01, 1.0], [0.0; 3], 0.0),
                Vec3::new(stretch, 1.0, 1.0),
                by_formula,
            );
            // Stripes, which would smear if the past were taken from the wrong place.
            own.material.emission_cd_m2 = Vec3::ONE;
            own.shading
                .formulas
                .push((Property::Emission, formula("50 + 50 * sin(20 * position.x)")));
            Frame { meshes: vec![own], ..looking([0.0, -30.0, 0.0], [0.0; 3], 3.0) }
        };
        // A point now 15.5 pixels right of the middle was half as far at half the scale.
        let picked =
            renderer.pick(&frame(2.0), Some(&frame(1.0)), SIZE).unwrap()[24 * 48 + 39].unwrap();
        assert!(picked.motion_px.distance(Vec2::new(-7.75, 0.0)) < 0.01, "{picked:?}");

        let settings = |follows| Settings { size: SIZE, follows, ..Default::default() };
        let film = [2.8, 2.6, 2.4, 2.2, 2.0]
            .map(|stretch| draw_with(renderer, &frame(stretch), settings(stretch < 2.8)));
        let alone = draw_with(renderer, &frame(2.0), settings(false));
        assert!(film[4] != alone, "the film must draw on its past");
        assert!((0..48).all(|y| (0..7).chain(41..48).all(|x| film[4].at(x, y) == Vec3::ZERO)));
        let worst =
            (10..38).map(|x| (film[4].at(x, 24) - alone.at(x, 24)).abs().x).fold(0.0, f32::max);
        assert!(worst < 6.0, "{by_formula}: {worst} of 100");
    }
}

#[test]
fn the_compute_rasteriser_draws_what_the_cards_own_does() {
    let film = |by_compute: bool| {
        let mut renderer = Renderer::timed(&hotwork_gpu::Gpu::open().unwrap());
        renderer.rasterise_by_compute(by_compute);
        let ball = object(Kind::Static, Vec3::ONE, 0.0);
        let mut mirrored = scaled(ball.clone(), Vec3::new(-1.0, 1.0, 2.0), false);
        (mirrored.material.one_sided, mirrored.world_from_local.translation.y) = (true, -0.6);
        let pictures = [1.0, 1.1].map(|stretch| {
            let mut frame = staged(scaled(ball.clone(), Vec3::new(stretch, 0.8, 1.0), true), 0.0);
            frame.meshes.push(mirrored.clone());
            draw_with(
                &mut renderer,
                &frame,
                Settings { size: [96; 2], follows: true, ..Default::default() },
            )
        });
        (pictures, renderer.take_pass_seconds().unwrap())
    };
    let ((found, passes), (exact, _)) = (film(true), film(false));
    let has = |name: &str| passes.is_empty() || passes.iter().any(|pass| pass.0 == name);
    assert!(has("computed_shadows") && has("computed_gbuffer"), "{passes:?}");
    // They differ in where within a pixel they take the normal.
    assert!(
        found.iter().zip(&exact).all(|(a, b)| rms_share(a, b) < 0.02),
        "{}",
        rms_share(&found[1], &exact[1])
    );
}
