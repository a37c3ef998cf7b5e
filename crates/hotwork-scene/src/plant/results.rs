//! What the machines come to at the end of a run: whether each drive is enough, and the nearest pairs.

use hotwork_core::Kelvin;
use hotwork_machine::Motion;
use hotwork_record::machines::{
    AxisResult, CylinderResult, DriveResult, Input, Machinery, MotorResult, OperatorResult,
    PairResult, Vibration,
};
use hotwork_record::{Finding, Severity, Tick};

use super::cylinders::ActuatorState;
use super::loads::Load;
use super::{Actuator, Motor, finding};
use crate::model::Rounds;
use crate::{Model, State, words};

const RPM: f64 = 60.0 / std::f64::consts::TAU;
/// With fewer cycles than this to a period, ringing is more than 2 % off.
const CYCLES_A_PERIOD: f64 = 6.0;

/// One limit of a drive, and how much of it was used.
struct Limit {
    name: &'static str,
    share: f64,
    time: Option<Tick>,
    severity: Severity,
    /// What is said if it is passed.
    message: String,
}

const PEAK_TORQUE: &str = "of its peak torque";
const TOP_SPEED: &str = "of its top speed";

fn figure(value: f64) -> String {
    words::number(value, (2.0 - value.abs().max(1e-6).log10().floor()).max(0.0) as i32)
}

/// Sets a drive's margin, and gives a finding for each limit that it passed.
fn judge<'a>(
    drive: &mut DriveResult,
    mut limits: Vec<Limit>,
    inputs: impl Fn(&Limit) -> Vec<&'a Input>,
) -> Vec<Finding> {
    limits.sort_by(|a, b| b.share.total_cmp(&a.share));
    // A move at just the speed limit must not fail by its rounding.
    drive.margin_percent =
        limits.first().map(|limit| (1e6 * (1.0 - limit.share)).round() / 1e4 + 0.0);
    drive.limited_by = limits.first().map(|limit| limit.name.to_owned());
    let passed = limits.into_iter().filter(|limit| limit.share > 1.0 + 5e-7);
    passed
        .map(|limit| {
            let inputs = inputs(&limit);
            Finding {
                since: limit.time,
                ..finding("overload", limit.severity, limit.message, &inputs)
            }
        })
        .collect()
}

fn of_motor(
    name: &str,
    motor: &Motor,
    load: &Load,
    air_k: f64,
    run_s: f64,
) -> (DriveResult, Vec<Finding>) {
    let (servo, [speed_rad_s, torque_n_m]) = (&motor.servo, load.share.with.map(f64::abs));
    let rms_n_m = (load.squares[1] / run_s).sqrt();
    let mut limits = vec![
        Limit {
            name: PEAK_TORQUE,
            share: load.share.size,
            time: Some(load.share.time),
            severity: Severity::Fault,
            message: format!(
                "The motor of {name} needs {} N m at {:.0} rpm, where it can give {} N m. Slow the move, change the gear, or use a larger motor.",
                figure(torque_n_m),
                speed_rad_s * RPM,
                figure(servo.most_n_m(speed_rad_s)),
            ),
        },
        Limit {
            name: TOP_SPEED,
            share: load.fastest.size / servo.top_rad_s(),
            time: Some(load.fastest.time),
            severity: Severity::Fault,
            message: format!(
                "The motor of {name} needs {:.0} rpm, and its top speed is {:.0} rpm. Slow the move, or use a lower gear.",
                load.fastest.size * RPM,
                servo.top_rad_s() * RPM,
            ),
        },
    ];
    limits.extend(servo.rated_n_m.map(|rated_n_m| Limit {
        name: "of its rated torque",
        share: rms_n_m / rated_n_m,
        time: None,
        severity: Severity::Warning,
        message: format!(
            "The motor of {name} gives {} N m RMS, and is rated for {} N m, so it cannot keep this cycle up. Add a pause, change the gear, or use a larger motor.",
            figure(rms_n_m),
            figure(rated_n_m),
        ),
    }));
    let cooling = servo.winding.and_then(|winding| Some((winding.cooling?[0], winding.limit_k)));
    let steady_k = cooling.map(|(k_per_w, _)| servo.loss_w(rms_n_m) * k_per_w);
    if let Some(((_, limit_k), steady_k)) = cooling.zip(steady_k) {
        let is_burnt = air_k + load.hottest.size > limit_k;
        let rise_k = if is_burnt { load.hottest.size } else { steady_k.max(load.hottest.size) };
        limits.push(Limit {
            name: "of its winding's heat",
            share: rise_k / (limit_k - air_k).max(1.0),
            time: is_burnt.then_some(load.hottest.time),
            severity: if is_burnt { Severity::Fault } else { Severity::Warning },
            message: format!(
                "The winding of {name} {} {}, and may have {}. Add a pause, or use a larger motor.",
                if is_burnt { "reaches" } else { "would, over a shift of this cycle, reach" },
                Kelvin(air_k + rise_k),
                Kelvin(limit_k),
            ),
        });
    }
    let motor_result = MotorResult {
        peak_torque_nm: load.torque_n_m,
        rms_torque_nm: rms_n_m,
        rated_torque_nm: servo.rated_n_m,
        peak_speed_rpm: load.fastest.size * RPM,
        curve_rpm_nm: servo.curve.iter().map(|&[speed, torque]| [speed * RPM, torque]).collect(),
        winding_c: cooling.map(|_| Kelvin(air_k + load.hottest.size).to_celsius()),
        steady_winding_c: steady_k.map(|rise_k| Kelvin(air_k + rise_k).to_celsius()),
    };
    let mut drive = DriveResult {
        kind: "servo".to_owned(),
        energy_j: Some(load.energy_j),
        motor: Some(motor_result),
        ..DriveResult::default()
    };
    let found = judge(&mut drive, limits, |limit| {
        let next = motor.rows.partition_point(|(speed, _)| *speed < speed_rad_s);
        let rows = match limit.name {
            PEAK_TORQUE => &motor.rows[next.saturating_sub(1)..motor.rows.len().min(next + 1)],
            TOP_SPEED => &motor.rows[motor.rows.len().saturating_sub(1)..],
            _ => &[],
        };
        [&motor.input].into_iter().chain(rows.iter().map(|(_, row)| row)).collect()
    });
    (drive, found)
}

fn of_cylinder(actuator: &Actuator, own: &ActuatorState) -> (DriveResult, Vec<Finding>) {
    let name = &actuator.name;
    let ([needed, full], [pulled, held]) = (own.burden.with.map(figure), own.slip.with.map(figure));
    let limits = [
        Limit {
            name: "of its force",
            share: own.burden.size,
            time: Some(own.burden.time),
            severity: Severity::Fault,
            message: format!(
                "The cylinder {name} needs {needed} N, and can give {full} N. Raise the pressure, or use a larger bore."
            ),
        },
        Limit {
            name: "of its grip",
            share: own.slip.size,
            time: Some(own.slip.time),
            severity: Severity::Fault,
            message: format!(
                "The part would slip in {name}: it takes {pulled} N to hold, and friction gives {held} N. Slow the move, raise the pressure, or use softer pads."
            ),
        },
    ];
    let is_solved = actuator.cylinder.power != hotwork_machine::drive::Power::Timed;
    let cylinder = CylinderResult {
        strokes: own.strokes,
        longest_stroke_s: own.longest.seconds(),
        used_l: is_solved.then_some(own.piston.used_m3 * 1e3),
        grip_force_n: own.grip_force_n,
    };
    let energy_j = is_solved.then_some(own.piston.energy_j);
    let mut drive = DriveResult {
        kind: actuator.kind.to_owned(),
        energy_j,
        cylinder: Some(cylinder),
        ..DriveResult::default()
    };
    let found =
        judge(&mut drive, limits.into_iter().filter(|limit| limit.share > 0.0).collect(), |_| {
            vec![&actuator.input]
        });
    (drive, found)
}

fn axes(model: &Model, state: &State, found: &mut Vec<Finding>) -> Vec<AxisResult> {
    let (run_s, mut results) = (state.now.seconds().max(1e-9), Vec::new());
    for (machine, placed) in
        model.machines.iter().enumerate().filter(|(_, placed)| placed.is_weighed)
    {
        for (number, (axis, rigging)) in
            placed.machine.axes.iter().zip(&placed.riggings).enumerate()
        {
            let (load, name) = (
                &state.plant.loads.axes[machine][number],
                format!("{}.{}", placed.name, axis.name),
            );
            let actuators = model.plant.actuators.iter().zip(&state.plant.actuators);
            let cylinder = actuators
                .into_iter()
                .find(|(own, _)| (own.machine, own.fingers[0].0) == (machine, number));
            let motor = rigging
                .motor
                .as_ref()
                .map(|motor| of_motor(&name, motor, load, model.air.temperature.0, run_s));
            let (drive, own) =
                motor.or(cylinder.map(|(actuator, own)| of_cylinder(actuator, own))).unzip();
            found.extend(own.into_iter().flatten());
            if let Some(limit) =
                axis.limits.effort.filter(|limit| load.effort.size > *limit && cylinder.is_none())
            {
                let unit = if axis.motion == Motion::Turn { "N m" } else { "N" };
                let [needed, limit] = [load.effort.size, limit].map(figure);
                let message = format!(
                    "{name} needs {needed} {unit}, and its file allows {limit} {unit}. Slow the move, or lighten the load."
                );
                found.push(Finding {
                    since: Some(load.effort.time),
                    ..finding("overload", Severity::Warning, message, &[&placed.input])
                });
            }
            let longest = Tick::from_seconds(load.period_s / CYCLES_A_PERIOD);
            if rigging.spring.is_some() && model.cycle > longest {
                let message = format!(
                    "{name} rings at {} Hz, which is too fast for a cycle of {} ms, so its ringing is only rough. Set `cycle` to {} ms or less.",
                    figure(1.0 / load.period_s),
                    words::number(model.cycle.seconds() * 1e3, 2),
                    words::number((longest.seconds() * 1e4).floor().max(1.0) / 10.0, 1),
                );
                found.push(finding("coarse_cycle", Severity::Note, message, &[&placed.input]));
            }
            results.push(AxisResult {
                machine: placed.name.clone(),
                joint: axis.name.clone(),
                prismatic: axis.motion == Motion::Slide,
                peak_effort: load.effort.size,
                rms_effort: (load.squares[0] / run_s).sqrt(),
                effort_limit: axis.limits.effort,
                reaction_n: load.force_n,
                reaction_nm: load.moment_n_m,
                vibration: rigging.spring.map(|_| Vibration {
                    frequency_hz: 1.0 / load.period_s,
                    deflection: load.deflection,
                    ringing: load.ringing,
                }),
                drive,
            });
        }
    }
    results
}

/// The limits that drives have passed at some moment so far, as [`at_end`] would find them. Those of
/// a whole cycle, such as a rated torque, are left out, since a pause may yet meet them.
pub(crate) fn overloads(model: &Model, state: &State) -> Vec<Finding> {
    let mut found = Vec::new();
    axes(model, state, &mut found);
    found.retain(|finding| finding.since.is_some());
    found
}

/// Notes the findings that only the whole run shows, and gives the results.
pub(crate) fn at_end(model: &Model, state: &mut State) -> Machinery {
    let (plant, mut watch) = (&model.plant, std::mem::take(&mut state.plant.watch));
    watch.close(model, state);
    let names = |pair: usize| plant.pairs[pair].bodies.map(|body| plant.bodies[body].name.clone());
    let nearest = |chart: usize| {
        let (gap_m, pair, time) = watch.readings[chart].least?;
        let ([a, b], designed_mm) =
            (names(pair), plant.charts[chart].designed_m.map(|gap_m| gap_m * 1e3));
        Some(PairResult {
            a,
            b,
            least_mm: gap_m * 1e3,
            time_s: time.seconds(),
            designed_mm,
            alarms: 0,
        })
    };
    let mut pairs: Vec<_> = watch.alarms.pairs.values().map(|(pair, _)| pair.clone()).collect();
    // Those with a designed gap come last among the charts, and say more.
    for pair in (0..plant.charts.len()).rev().filter_map(nearest) {
        if !pairs.iter().any(|known| (&known.a, &known.b) == (&pair.a, &pair.b)) {
            pairs.push(pair);
        }
    }
    pairs.sort_by(|a, b| a.least_mm.total_cmp(&b.least_mm));
    let operators = model.machines.iter().enumerate().filter(|(_, placed)| placed.is_operator).map(
        |(machine, placed)| {
            let [route_m, walking_s] =
                state.plant.walked.get(&machine).copied().unwrap_or_default();
            let chart = plant.charts.iter().position(|chart| chart.operator == Some(machine));
            OperatorResult {
                name: placed.name.clone(),
                route_m,
                walking_s,
                nearest: chart.and_then(nearest),
            }
        },
    );
    let moves = |station: &crate::model::Station| {
        station
            .steps
            .iter()
            .flat_map(|&step| &model.steps[step].legs)
            .any(|leg| leg.action.machine().is_some())
    };
    let stations = model
        .stations
        .iter()
        .zip(&state.lanes)
        .filter(|(station, _)| moves(station) || station.rounds != Rounds::Forever);
    let mut found = Vec::new();
    let result = Machinery {
        rounds: stations.map(|(_, lane)| lane.round).max().unwrap_or(0).max(1),
        axes: if state.now > Tick::ZERO { axes(model, state, &mut found) } else { Vec::new() },
        pairs,
        unchecked: watch.unchecked.iter().map(|&pair| names(pair)).collect(),
        watched: (0..plant.charts.len())
            .filter(|&chart| nearest(chart).is_some())
            .map(|chart| plant.charts[chart].name.clone())
            .collect(),
        conveyors: state.plant.belts.iter().map(|belt| belt.counts.clone()).collect(),
        operators: operators.collect(),
    };
    state.plant.watch = watch;
    state.note(found);
    result
}
