//! The camera, the lights and the film.

use glam::{DVec3, Vec3};
use hotwork_record::{
    Camera, Cell, Environment, Film, Light, LightScript, Motion, Quality, Script, Tick, View,
};

use super::{air, weather};
use crate::checker::Checker;
use crate::format::Field;
use crate::keys::{
    CameraKeys, EnvironmentKeys, FilmKeys, LightKeys, MotionKeys, RenderKeys, SceneKeys, TurnKeys,
};

pub(super) fn view(scene: &SceneKeys, checker: &mut Checker) -> View {
    if let Some(extra) = scene.light.entries().get(View::MAX_LIGHTS) {
        let message = format!("the scene has {} lights", scene.light.entries().len());
        checker.error(&extra.at, message, format!("the limit is {}", View::MAX_LIGHTS));
    }
    if scene.sky.given && scene.environment.given {
        let at = &scene.environment.at;
        checker.error(
            at,
            format!("{at} would be hidden by the `[sky]`"),
            "take one of the two out",
        );
    }
    let environment = scene.environment.get().map(|keys| environment(keys, checker));
    View {
        camera: scene.camera.get().map(|keys| camera(keys, checker)).unwrap_or_default(),
        environment,
        lights: scene
            .light
            .entries()
            .iter()
            .filter_map(|keys| light(keys.get()?, checker))
            .collect(),
        sky: scene.sky.get().map(air::sky).or_else(|| weather::usual_sky(scene)),
        fog: scene.fog.get().map(|keys| air::fog(keys, checker)),
        quality: scene.render.get().map(quality).unwrap_or_default(),
    }
}

/// With a sky and nothing else to frame, what the camera leaves open is filled in as for someone who
/// stands on the ground and looks north, with the horizon near the bottom of the picture.
pub(super) fn face_an_empty_sky(cell: &mut Cell) {
    const EYE_M: f64 = 2.0;
    /// It suits the usual field of view. Zooming must not turn the camera.
    const RISE_DEG: f64 = 14.0;
    /// About as far as low clouds are, so that a turn about the target goes round some.
    const SIGHT_M: f64 = 1000.0;
    let is_empty = cell.parts.is_empty()
        && cell.volumes.is_empty()
        && cell.gases.is_empty()
        && cell.machines.is_empty()
        && cell.billets.is_empty();
    let Some(sky) = cell.view.sky.filter(|_| is_empty) else { return };
    let camera = &mut cell.view.camera;
    let (up, north) = RISE_DEG.to_radians().sin_cos();
    let eye_m = DVec3::Z * (sky.ground_m + EYE_M);
    // It steps back from a target that is overhead or underfoot.
    let is_in_line = camera.target_m.is_some_and(|target| target.truncate().length() < EYE_M);
    let back_m = if is_in_line { 5.0 * EYE_M } else { 0.0 };
    let position_m = *camera.position_m.get_or_insert(eye_m - DVec3::Y * back_m);
    camera.target_m.get_or_insert(position_m + SIGHT_M * DVec3::new(0.0, north, up));
}

fn environment(keys: &EnvironmentKeys, checker: &mut Checker) -> Environment {
    if !keys.file.given && !keys.luminance.given {
        let at = &keys.luminance.at;
        checker.error(
            at,
            format!("{at} is missing"),
            "add `luminance`, such as \"100 cd/m2\", or a `file`",
        );
    }
    if !keys.file.given && keys.turn.given {
        checker.error(
            &keys.turn.at,
            format!("{} has no picture to turn", keys.turn.at),
            "add a `file`, or take it out",
        );
    }
    Environment {
        luminance_cd_m2: keys.luminance.or(1.0) as f32,
        color: tint(&keys.color, checker),
        turn_rad: keys.turn.or(0.0),
    }
}

fn quality(keys: &RenderKeys) -> Quality {
    let usual = Quality::default();
    Quality {
        scattering: keys.scattering.or(usual.scattering),
        denoiser: keys.denoise.value,
        step: keys.step.or(usual.step.into()) as f32,
        step_limit: keys.step_limit.or(usual.step_limit),
        shadow_samples: keys.shadow_samples.value,
        paths: keys.paths.value,
        softness_rad: keys.soft_shadows.or(0.0) as f32,
        temporal: keys.temporal.or(usual.temporal),
    }
}

fn timed(by_m: DVec3, turn_rad: DVec3, start: &Field<Tick>, over: &Field<Tick>) -> Option<Motion> {
    Some(Motion {
        by_m,
        turn_rad,
        start_s: start.or(Tick::ZERO).seconds(),
        over_s: over.value?.seconds(),
    })
}

fn turning(motion: &Field<TurnKeys>) -> Option<Motion> {
    let keys = motion.get()?;
    timed(
        DVec3::ZERO,
        keys.axis.or(DVec3::Z).normalize() * keys.turn.value?,
        &keys.start,
        &keys.over,
    )
}

pub(super) fn motion(motion: &Field<MotionKeys>, checker: &mut Checker) -> Option<Motion> {
    let keys = motion.get()?;
    if !keys.turn.given && (keys.axis.given || !keys.by.given) {
        let mend = if keys.axis.given {
            "add `turn`, or take `axis` out"
        } else {
            "add `by`, `turn` or both"
        };
        checker.error(&motion.at, format!("{} does not say how far to go", motion.at), mend);
    }
    timed(
        keys.by.or(DVec3::ZERO),
        keys.axis.or(DVec3::Z).normalize() * keys.turn.or(0.0),
        &keys.start,
        &keys.over,
    )
}

pub(super) fn script(scene: &SceneKeys, checker: &mut Checker) -> Script {
    let camera = scene.camera.get().and_then(|keys| {
        if keys.motion.given && !(keys.position.given && keys.target.given) {
            let at = &keys.motion.at;
            checker.error(
                at,
                format!("{at} needs a place to start from"),
                "give the camera a `position` and a `target`, or draw with `--turntable`",
            );
        }
        motion(&keys.motion, checker)
    });
    let light = |keys: &LightKeys| {
        let (motion, on, off) = match keys {
            LightKeys::Directional(keys) => (turning(&keys.motion), &keys.on, &keys.off),
            LightKeys::Point(keys) => {
                let shift = keys
                    .motion
                    .get()
                    .and_then(|keys| timed(keys.by.value?, DVec3::ZERO, &keys.start, &keys.over));
                (shift, &keys.on, &keys.off)
            }
            LightKeys::Spot(keys) => (motion(&keys.motion, checker), &keys.on, &keys.off),
        };
        if on.value.is_some() && on.value == off.value {
            checker.error(
                &off.at,
                format!("{} is the same moment as `on`", off.at),
                "move one of the two",
            );
        }
        LightScript {
            motion,
            on_s: on.value.map(Tick::seconds),
            off_s: off.value.map(Tick::seconds),
        }
    };
    let lights = scene.light.entries().iter().filter_map(Field::get).map(light).collect();
    Script {
        camera,
        sun: scene.sky.get().and_then(|keys| turning(&keys.motion)),
        lights,
        day: scene.sky.get().and_then(|keys| weather::day(keys, checker)),
        weather: weather::weather(scene, checker),
    }
}

fn camera(keys: &CameraKeys, checker: &mut Checker) -> Camera {
    let usual = Camera::default();
    let up = keys.up.or(usual.up);
    if let (Some(position), Some(target)) = (keys.position.value, keys.target.value) {
        let at = &keys.target.at;
        if position.distance(target) < 1e-6 {
            checker.error(at, format!("{at} is where the camera stands"), "move one of the two");
        } else if keys.up.get().is_some()
            && (target - position).normalize().cross(up.normalize()).length() < 1e-6
        {
            checker.error(
                &keys.up.at,
                format!("{} lies along the line of sight", keys.up.at),
                "give a direction across it",
            );
        }
    }
    // Looking straight down is common, and the default up has no meaning there.
    let sight = keys
        .target
        .value
        .zip(keys.position.value)
        .map(|(target, position)| (target - position).normalize_or_zero());
    let vertical = !keys.up.given && sight.is_some_and(|sight| sight.cross(up).length() < 1e-6);
    Camera {
        position_m: keys.position.value,
        target_m: keys.target.value,
        up: if vertical { DVec3::Y } else { up },
        fov_y_rad: keys.fov_y.or(usual.fov_y_rad),
        exposure_stops: keys.exposure.or(usual.exposure_stops),
        shutter_s: keys.shutter.or(usual.shutter_s),
    }
}

pub(super) fn tint(color: &Field<Vec3>, checker: &mut Checker) -> Vec3 {
    if color.get().is_some_and(|color| color.max_element() < 1e-6) {
        checker.error(
            &color.at,
            format!("{} is black, which is no tint", color.at),
            "to put a light out, set its strength to zero",
        );
    }
    color.or(Vec3::ONE)
}

fn light(keys: &LightKeys, checker: &mut Checker) -> Option<Light> {
    Some(match keys {
        LightKeys::Directional(keys) => Light::Directional {
            color: tint(&keys.color, checker),
            direction: keys.direction.value?,
            illuminance_lx: keys.illuminance.value? as f32,
        },
        LightKeys::Point(keys) => Light::Point {
            color: tint(&keys.color, checker),
            position_m: keys.position.value?,
            intensity_cd: keys.intensity.value? as f32,
        },
        LightKeys::Spot(keys) => {
            let outer_angle_rad = keys.outer_angle.or(45.0_f64.to_radians());
            let inner_angle_rad = keys.inner_angle.or(0.75 * outer_angle_rad);
            if inner_angle_rad > outer_angle_rad && !keys.outer_angle.is_bad() {
                let at = &keys.inner_angle.at;
                let message = format!(
                    "{at} is wider than the outer angle of {:.1} deg",
                    outer_angle_rad.to_degrees()
                );
                checker.error(at, message, "narrow it, or widen `outer_angle`");
            }
            Light::Spot {
                color: tint(&keys.color, checker),
                position_m: keys.position.value?,
                direction: keys.direction.value?,
                intensity_cd: keys.intensity.value? as f32,
                inner_angle_rad,
                outer_angle_rad,
            }
        }
    })
}

pub(super) fn film(keys: &FilmKeys, checker: &mut Checker) -> Film {
    let usual = Film::default();
    let size = keys.size.get().and_then(|sides| match &sides[..] {
        [width, height] => Some([width.value?, height.value?]),
        _ => checker.fail(
            &keys.size.at,
            format!("{} has {} numbers", keys.size.at, sides.len()),
            "give width and height, such as [1280, 720]",
        ),
    });
    Film {
        size,
        fps: keys.fps.or(usual.fps),
        length_s: keys.length.or(usual.length_s),
        mode: keys.mode.or(usual.mode),
        spp: keys.spp.value,
    }
}
