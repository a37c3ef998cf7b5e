//! Drives, and most of all those with a valve.

use std::f64::consts::FRAC_PI_4;

use hotwork_core::{Dimension, Sheet, did_you_mean, parse_quantity, printable};
use hotwork_machine::calibrate::Calibration;
use hotwork_machine::drive::{Cylinder, Input, Power, Table};
use hotwork_machine::{LIMIT_SLACK, Motion};
use hotwork_plc::{Form, Measure, Tag};

use super::calibration::measured;
use crate::build::Builder;
use crate::document::{Entry, Value};
use crate::format::Field;
use crate::keys::{DriveKeys, MachineKeys, PistonKeys, TableDriveKeys};
use crate::model::PlacedMachine;
use crate::plant::{Actuator, ActuatorTags, Source, Timings};

const USUAL_AIR_PA: f64 = 6e5;
/// Where flow controls are usually set.
const USUAL_PISTON_M_S: f64 = 0.3;
/// What makers reckon the seals leave of a cylinder's force.
const USUAL_EFFICIENCY: f64 = 0.9;

pub(super) fn real(dimension: Dimension) -> Form {
    Form::Real(Measure::Of(dimension))
}

/// What every drive with a valve has.
struct Valved<'k> {
    name: &'k Field<String>,
    ends: [&'k Field<(Motion, f64)>; 2],
    grip_friction: &'k Field<f64>,
}

/// The rest of an [`Actuator`].
pub(super) struct Works {
    kind: &'static str,
    pub cylinder: Cylinder,
    pub timings: Timings,
    pressure_pa: f64,
    is_air: bool,
}

impl Builder<'_, '_> {
    /// Adds the drives of the machine that will have this number.
    pub(in crate::build) fn drives(
        &mut self,
        keys: &MachineKeys,
        placed: &mut PlacedMachine,
        number: usize,
        calibration: &Calibration,
    ) -> Option<()> {
        let mut timed = Vec::new();
        for entry in keys.drive.entries() {
            let joint = match entry.get()? {
                DriveKeys::Servo(keys) => &keys.joint,
                DriveKeys::Pneumatic(keys) | DriveKeys::Hydraulic(keys) => &keys.joint,
                DriveKeys::Table(keys) => &keys.joint,
            };
            let axis = self.named_axis(joint, &placed.machine)?;
            if placed.machine.axes[axis].passive || placed.riggings[axis].motor.is_some() {
                let mend = "a joint has one drive, and a loose one none";
                return self.checker.fail(
                    &joint.at,
                    format!("{} names a joint that something else moves", joint.at),
                    mend,
                );
            }
            let valved = match entry.get()? {
                DriveKeys::Servo(keys) => {
                    placed.riggings[axis].motor = Some(self.motor(keys, &entry.at, placed, axis)?);
                    continue;
                }
                DriveKeys::Pneumatic(keys) | DriveKeys::Hydraulic(keys) => Valved {
                    name: &keys.name,
                    ends: [&keys.off, &keys.on],
                    grip_friction: &keys.grip_friction,
                },
                DriveKeys::Table(keys) => Valved {
                    name: &keys.name,
                    ends: [&keys.off, &keys.on],
                    grip_friction: &keys.grip_friction,
                },
            };
            let (ends, motion) =
                (self.ends(&valved, placed, axis)?, placed.machine.axes[axis].motion);
            let travel = (ends[1] - ends[0]).abs();
            let mut works = match entry.get()? {
                DriveKeys::Table(keys) => self.tabled(keys, motion, travel)?,
                DriveKeys::Pneumatic(keys) => self.cylinder(keys, motion, travel, true)?,
                DriveKeys::Hydraulic(keys) => self.cylinder(keys, motion, travel, false)?,
                DriveKeys::Servo(_) => continue,
            };
            works.cylinder.friction_n +=
                placed.riggings[axis].friction * travel / works.cylinder.stroke_m;
            let is_placed =
                keys.joints.entries().iter().any(|entry| Some(&entry.key) == joint.get());
            placed.start[axis] = if is_placed {
                placed.start[axis].clamp(ends[0].min(ends[1]), ends[0].max(ends[1]))
            } else {
                ends[0]
            };
            placed.machine.axes[axis].passive = true;
            let mut fingers = vec![(axis, 0.0)];
            if let DriveKeys::Pneumatic(keys) | DriveKeys::Hydraulic(keys) = entry.get()? {
                fingers = measured(placed, axis, ends, calibration, &mut works);
                if works.cylinder.power == Power::Timed {
                    self.refuse_given(
                        &[keys.flow.presence(), keys.delay.presence()],
                        "where the calibration gives the strokes",
                    )?;
                }
                timed.extend(
                    fingers.iter().map(|&(axis, _)| placed.machine.axes[axis].name.clone()),
                );
            }
            let name = valved
                .name
                .value
                .clone()
                .unwrap_or(format!("{}.{}", placed.name, placed.machine.axes[axis].name));
            let is_on = (placed.start[axis] - ends[1]).abs() < (placed.start[axis] - ends[0]).abs();
            let mut lamp = |ending: &str, about| {
                self.tags.offer(Tag::reading(format!("{name}.{ending}"), Form::Switch, about))
            };
            let tags = ActuatorTags {
                at_on: lamp("at_on", "The cylinder is at the end that its valve takes it to."),
                at_off: lamp(
                    "at_off",
                    "The cylinder is at the end that it has with its valve off.",
                ),
                gripped: lamp("gripped", "Its fingers hold a part firmly."),
                force: self.tags.offer(Tag::reading(
                    format!("{name}.force"),
                    real(Dimension::Force),
                    "What the piston presses with.",
                )),
                on: self.tags.offer(
                    Tag::command(format!("{name}.on"), Form::Switch, "Switches the valve.")
                        .starting_at(is_on),
                ),
            };
            let (Works { kind, cylinder, timings, pressure_pa, is_air }, input) =
                (works, self.input(&entry.at));
            let grip_friction = valved.grip_friction.value;
            self.plant.actuators.push(Actuator {
                name,
                kind,
                machine: number,
                fingers,
                ends,
                cylinder,
                timings,
                pressure_pa,
                is_air,
                grip_friction,
                tags,
                input,
            });
        }
        let mut named = calibration
            .strokes
            .iter()
            .map(|own| &own.joint)
            .chain(calibration.lags.iter().map(|own| &own.joint));
        named.find(|joint| !timed.contains(joint)).map_or(Some(()), |joint| {
            let message = format!(
                "{} has strokes of `{}`, which no cylinder moves",
                keys.calibration.at,
                printable(joint)
            );
            self.checker.fail(
                &keys.calibration.at,
                message,
                "add a `[[machine.drive]]` with `kind = \"pneumatic\"` for it",
            )
        })
    }

    /// Offers the shop's air, at the most that any cylinder asks for.
    pub(super) fn shop_air(&mut self) {
        let pressures_pa =
            self.plant.actuators.iter().filter(|own| own.is_air).map(|own| own.pressure_pa);
        self.plant.air = pressures_pa.reduce(f64::max).map(|most_pa| {
            let air = Tag::command(
                "air.pressure",
                real(Dimension::Pressure),
                "The shop's air. No cylinder gets more than its own `pressure`.",
            );
            self.tags.offer(air.starting_at(most_pa).within(0.0, most_pa.max(1.6e6)))
        });
    }

    /// An axis's position with the valve off, and on.
    fn ends(&mut self, keys: &Valved, placed: &PlacedMachine, axis: usize) -> Option<[f64; 2]> {
        let (own, [off, on]) = (&placed.machine.axes[axis], keys.ends);
        let range = own.limits.lower - LIMIT_SLACK..=own.limits.upper + LIMIT_SLACK;
        let [first, second] =
            [(off, own.limits.lower), (on, own.limits.upper)].map(|(field, usual)| {
                let end = if field.given { self.of_joint(field, own.motion)? } else { usual };
                Some(end).filter(|end| end.abs() < 1e3 && range.contains(end)).or_else(|| {
                    let cause = if field.given {
                        "is outside the joint's limits"
                    } else {
                        "is missing, and the joint has no limit to go by"
                    };
                    self.checker.fail(
                        &field.at,
                        format!("{} {cause}", field.at),
                        "give where the stroke ends",
                    )
                })
            });
        Some([first?, second?]).filter(|[off, on]| (on - off).abs() > 1e-5).or_else(|| {
            self.checker.fail(
                &on.at,
                format!("{} is the same as `off`, so there is no stroke", on.at),
                "give both ends",
            )
        })
    }

    fn cylinder(
        &mut self,
        keys: &PistonKeys,
        motion: Motion,
        travel: f64,
        is_air: bool,
    ) -> Option<Works> {
        let needed = [
            (&keys.lever, motion == Motion::Turn, "the arm on which the piston turns the joint"),
            (&keys.pressure, !is_air, "the oil's pressure"),
            (&keys.flow, !is_air, "the oil's flow"),
        ];
        if let Some((field, _, what)) =
            needed.into_iter().find(|(field, is_needed, _)| *is_needed && !field.given)
        {
            return self.checker.fail(
                &field.at,
                format!("{} is missing", field.at),
                format!("give {what}"),
            );
        }
        self.refuse_given(
            &[(keys.lever.given && motion == Motion::Slide, &keys.lever.at)],
            "on a joint that slides",
        )?;
        let (bore_m, rod_m, pressure_pa) =
            (keys.bore.value?, keys.rod.or(0.0), keys.pressure.or(USUAL_AIR_PA));
        if rod_m > 0.95 * bore_m {
            return self.checker.fail(
                &keys.rod.at,
                format!("{} leaves no room in the bore", keys.rod.at),
                "give a thinner rod",
            );
        }
        let areas_m2 = [FRAC_PI_4 * (bore_m * bore_m - rod_m * rod_m), FRAC_PI_4 * bore_m * bore_m];
        let power = match is_air {
            true => Power::Air {
                nominal_m3_s: keys
                    .flow
                    .or(Cylinder::nominal_flow_m3_s(areas_m2[0], USUAL_PISTON_M_S)),
            },
            false => Power::Oil { flow_m3_s: keys.flow.value? },
        };
        let friction_n = (1.0 - keys.efficiency.or(USUAL_EFFICIENCY)) * pressure_pa * areas_m2[1];
        let cylinder =
            Cylinder { power, areas_m2, stroke_m: travel * keys.lever.or(1.0), friction_n };
        let kind = if is_air { "pneumatic" } else { "hydraulic" };
        Some(Works {
            kind,
            cylinder,
            timings: Timings::Solved(keys.delay.or(0.0)),
            pressure_pa,
            is_air,
        })
    }

    fn tabled(&mut self, keys: &TableDriveKeys, motion: Motion, travel: f64) -> Option<Works> {
        let (path, at) = (self.path(&keys.table)?, &keys.table.at);
        let table = Sheet::read(&path).and_then(|sheet| {
            let force = if motion == Motion::Turn { Dimension::Torque } else { Dimension::Force };
            for (name, dimension) in
                [("time", Dimension::Time), ("delay", Dimension::Time), ("force", force)]
            {
                let column = sheet.column(name);
                let is_sound = |column: usize| {
                    sheet.columns[column].1 == Some(dimension)
                        && sheet.rows.iter().all(|row| (0.0..1e9).contains(&row[column]))
                };
                if !column.map_or(name != "time", is_sound) {
                    let unit = dimension.unit_names().next().unwrap_or_default();
                    return Err(sheet.error(
                        format!(
                            "the table has no column `{name}` of {} from 0 up",
                            dimension.noun()
                        ),
                        format!("head it as in `{name} ({unit})`"),
                    ));
                }
            }
            Table::new(&sheet, &["time", "delay", "force"])
        });
        let table = table.map_err(|error| self.checker.inside_file(at, error)).ok()?;
        let is_column = |entry: &&Entry| {
            table.inputs.iter().any(|input| input.name.eq_ignore_ascii_case(&entry.key))
        };
        if let Some(stray) = keys.inputs.entries().iter().find(|entry| !is_column(entry)) {
            let at = keys.inputs.at.inner(&stray.key, &stray.key_origin);
            return self.checker.fail(
                &at,
                format!("{at} is no input of the table"),
                did_you_mean(&stray.key, table.inputs.iter().map(|input| input.name.as_str())),
            );
        }
        let sources: Vec<_> =
            table.inputs.iter().map(|input| self.table_source(keys, input, motion)).collect();
        let sources: Vec<Source> = sources.into_iter().collect::<Option<_>>()?;
        let is_air = sources.contains(&Source::Pressure);
        self.refuse_given(
            &[(keys.pressure.given && !is_air, &keys.pressure.at)],
            "unless the table has a column `pressure`",
        )?;
        let cylinder =
            Cylinder { power: Power::Timed, areas_m2: [0.0; 2], stroke_m: travel, friction_n: 0.0 };
        Some(Works {
            kind: "table",
            cylinder,
            timings: Timings::Table(table, sources),
            pressure_pa: keys.pressure.or(USUAL_AIR_PA),
            is_air,
        })
    }

    /// Where the value of one of a table's inputs comes from.
    fn table_source(
        &mut self,
        keys: &TableDriveKeys,
        input: &Input,
        motion: Motion,
    ) -> Option<Source> {
        if let Some(entry) =
            keys.inputs.entries().iter().find(|entry| entry.key.eq_ignore_ascii_case(&input.name))
        {
            let at = keys.inputs.at.inner(&entry.key, &entry.item.origin);
            let value = match (&entry.item.value, input.dimension) {
                (Value::Text(text), Some(dimension)) => parse_quantity(text, dimension).ok(),
                (&Value::Number(number, _), None) => {
                    Some(number).filter(|number| number.is_finite())
                }
                _ => None,
            };
            return value.map(Source::Fixed).or_else(|| {
                self.checker.fail(
                    &at,
                    format!("{at} is {}, which does not suit its column", entry.item.shown()),
                    format!("the table starts at {}", input.shown(input.levels[0])),
                )
            });
        }
        Some(match (input.name.to_lowercase().as_str(), input.dimension) {
            ("pressure", Some(Dimension::Pressure)) => Source::Pressure,
            ("load", Some(Dimension::Mass)) => Source::Load(1.0),
            ("load", Some(Dimension::Force)) => Source::Load(self.plant.gravity_m_s2.length()),
            ("stroke", Some(Dimension::Length)) if motion == Motion::Slide => Source::Stroke,
            ("stroke", Some(Dimension::Angle)) if motion == Motion::Turn => Source::Stroke,
            ("on", None) => Source::On,
            _ => {
                let (name, first) = (printable(&input.name), input.shown(input.levels[0]));
                let first = if input.dimension.is_some() { format!("\"{first}\"") } else { first };
                let message =
                    format!("{} has a column `{name}`, and nothing says its value", keys.table.at);
                return self.checker.fail(
                    &keys.table.at,
                    message,
                    format!("add `inputs = {{ \"{name}\" = {first} }}`"),
                );
            }
        })
    }
}
