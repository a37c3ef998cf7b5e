//! Lengths, offsets and play, from where a point or a joint was found.
//!
//! Parameters are taken in turn, lengths and zeros first. One whose effect those before it can make up
//! is left as drawn, and so is one that the noise hides. Rows count in the order that they were
//! measured, since backlash depends on the way that a joint came.

use glam::DVec3;
use hotwork_core::{Diagnostic, Dimension, Sheet, printable};

use super::fit::{Fit, fit, slopes};
use super::{
    Calibration, Kind, Parameter, Residuals, Unfixed, Values, column, joint_column, refuse_strays,
};
use crate::algebra::dot;
use crate::{Machine, Motion};

/// The joint that stands for where the measured point is on its link.
pub(super) const TARGET: &str = "(target)";
/// Less than this share of a parameter's effect is its own when others stand in for it.
const OWN_SHARE: f64 = 2e-3;
/// A parameter that is less certain than this many radians or metres is not fixed.
const VAGUE: [f64; 2] = [5e-3, 5e-4];
const MAX_ROWS: usize = 20_000;

/// The commands of one row, and for each axis the way that it came: -1, 0 or 1.
struct Command {
    positions: Vec<f64>,
    ways: Vec<f64>,
}

impl Command {
    /// Where the axes are. It holds for moves that are longer than the backlash.
    fn reached(&self, machine: &Machine) -> Vec<f64> {
        let reached = |((axis, &at), way): ((&crate::Axis, &f64), &f64)| {
            axis.play.past_dead_zone(at) - 0.5 * way * axis.play.backlash
        };
        let mut positions: Vec<f64> =
            machine.axes.iter().zip(&self.positions).zip(&self.ways).map(reached).collect();
        machine.close_loops(&mut positions);
        positions
    }
}

/// A joint may itself be called `x`, as a gantry's is.
pub(super) fn place_heading(machine: &Machine, name: &str) -> String {
    let is_taken = machine.axes.iter().any(|axis| axis.name.eq_ignore_ascii_case(name));
    if is_taken { format!("measured {name}") } else { name.to_owned() }
}

/// The commands, and the axes that have a column. `used` are the columns of measurements.
fn commands(
    machine: &Machine,
    sheet: &Sheet,
    mut used: Vec<usize>,
) -> Result<(Vec<Command>, Vec<usize>), Diagnostic> {
    let mut given = Vec::new();
    for (number, axis) in machine.axes.iter().enumerate().filter(|(_, axis)| !axis.is_loose) {
        // A joint with no column is at 0, but an empty one is more likely a slip.
        if sheet.empty.iter().any(|name| name.eq_ignore_ascii_case(&axis.name)) {
            let message = format!("the column of the joint `{}` is empty", printable(&axis.name));
            return Err(sheet.error(message, "fill it in, or take it out if the joint was at 0"));
        }
        given.extend(joint_column(sheet, &axis.name, axis.motion)?.map(|column| (number, column)));
    }
    used.extend(given.iter().map(|(_, column)| column));
    refuse_strays(sheet, machine, &used)?;
    if given.is_empty() || sheet.rows.len() > MAX_ROWS {
        let message = format!(
            "the table has {} rows, and columns for {} joints",
            sheet.rows.len(),
            given.len()
        );
        return Err(sheet.error(
            message,
            format!(
                "give each joint that moved a column under its name, and at most {MAX_ROWS} rows"
            ),
        ));
    }
    let mut last =
        Command { positions: vec![0.0; machine.axes.len()], ways: vec![0.0; machine.axes.len()] };
    let mut rows = Vec::new();
    for row in &sheet.rows {
        let from = last.positions.clone();
        for &(axis, column) in &given {
            if !rows.is_empty() && row[column] != from[axis] {
                last.ways[axis] = (row[column] - from[axis]).signum();
            }
            last.positions[axis] = row[column];
        }
        machine.lead_loops(&from, &mut last.positions);
        rows.push(Command { positions: last.positions.clone(), ways: last.ways.clone() });
    }
    Ok((rows, given.into_iter().map(|(axis, _)| axis).collect()))
}

/// The parameters of some joints, in the order in which they are trusted.
fn candidates(machine: &Machine, joints: &[usize]) -> Vec<(usize, Kind)> {
    let mut ranked = Vec::new();
    for &number in joints {
        let joint = &machine.joints[number];
        let across = |kinds: [Kind; 3], way: DVec3| {
            let along = (way != DVec3::ZERO).then(|| way.abs().max_position());
            (0..3).filter(move |side| Some(*side) != along).map(move |side| kinds[side])
        };
        let mut offer = |rank: u8, kind| ranked.push((rank, number, kind));
        let offset_m = Some(joint.parent_from_rest.translation).filter(|own| own.length() > 1e-6);
        offset_m.iter().for_each(|_| offer(0, Kind::Length));
        across([Kind::ShiftX, Kind::ShiftY, Kind::ShiftZ], offset_m.unwrap_or_default())
            .for_each(|kind| offer(2, kind));
        let Some(drive) = joint.drive else { continue };
        across([Kind::TiltX, Kind::TiltY, Kind::TiltZ], drive.direction)
            .for_each(|kind| offer(3, kind));
        if drive.motion == Motion::Slide {
            across([Kind::RunOutX, Kind::RunOutY, Kind::RunOutZ], drive.direction)
                .for_each(|kind| offer(5, kind));
        }
        let axis = &machine.axes[drive.axis];
        if !axis.is_loose {
            offer(1, Kind::Zero);
        }
        if !axis.is_loose && axis.name == joint.name {
            offer(4, Kind::Backlash);
            offer(4, Kind::DeadZone);
        }
    }
    ranked.sort_by_key(|&(rank, joint, _)| (rank, joint));
    ranked.into_iter().map(|(_, joint, kind)| (joint, kind)).collect()
}

fn is_angle(machine: &Machine, (joint, kind): (usize, Kind)) -> bool {
    match kind {
        Kind::TiltX | Kind::TiltY | Kind::TiltZ => true,
        Kind::Zero | Kind::Backlash | Kind::DeadZone => {
            machine.joints[joint].drive.is_some_and(|drive| drive.motion == Motion::Turn)
        }
        _ => false,
    }
}

/// Fits what can be fitted, alters the machine by it, and gives the residuals.
fn identify(
    machine: &mut Machine,
    mut wanted: Vec<(usize, Kind)>,
    misfit: &dyn Fn(&Machine) -> Vec<f64>,
    found: &mut Calibration,
) -> Vec<f64> {
    let mut bones = machine.clone();
    bones.links.iter_mut().for_each(|link| *link = crate::Link::bare(""));
    let name = |joint: usize| bones.joints[joint].name.clone();
    wanted.retain(|&(joint, kind)| {
        !found.parameters.iter().any(|own| own.joint == name(joint) && own.kind == kind)
    });
    let misfit_of = |chosen: &[(usize, Kind)], values: &[f64]| {
        let mut altered = bones.clone();
        chosen
            .iter()
            .zip(values)
            .for_each(|(&(joint, kind), &by)| kind.alter(&mut altered, joint, by));
        misfit(&altered)
    };
    let effects = slopes(&|values| misfit_of(&wanted, values), &vec![0.0; wanted.len()]);
    let count = effects.first().map_or(0, Vec::len);
    let (mut chosen, mut basis, mut unfixed) = (Vec::new(), Vec::<Vec<f64>>::new(), Vec::new());
    for (&parameter, effect) in wanted.iter().zip(&effects) {
        let (mut own, size) = (effect.clone(), dot(effect, effect).sqrt());
        for known in &basis {
            let share = dot(&own, known);
            own.iter_mut().zip(known).for_each(|(own, known)| *own -= share * known);
        }
        let left = dot(&own, &own).sqrt();
        let reason = if size < 1e-6 {
            "it does not move what was measured".to_owned()
        } else if left < OWN_SHARE * size {
            let likeness = |other: &&Vec<f64>| dot(other, effect).abs() / dot(other, other).sqrt();
            let others = wanted.iter().zip(&effects).filter(|(other, _)| chosen.contains(*other));
            let twin = others.max_by(|a, b| likeness(&a.1).total_cmp(&likeness(&b.1)));
            let twin =
                twin.map(|(&(joint, kind), _)| format!("the {} of {}", kind.word(), name(joint)));
            format!("others have the same effect, most of all {}", twin.unwrap_or_default())
        } else if 2 * (chosen.len() + 1) > count {
            "there are too few measurements".to_owned()
        } else {
            basis.push(own.iter().map(|each| each / left).collect());
            chosen.push(parameter);
            continue;
        };
        unfixed.push((parameter, reason));
    }
    let Fit { values, residuals, uncertainties, .. } = loop {
        let fitted = fit(&|values| misfit_of(&chosen, values), vec![0.0; chosen.len()]);
        let is_vague = |&at: &usize| {
            fitted.uncertainties[at] > VAGUE[usize::from(!is_angle(&bones, chosen[at]))]
        };
        // Play cannot be negative, and is none unless it stands out from the noise.
        let is_absent = |&at: &usize| {
            matches!(chosen[at].1, Kind::Backlash | Kind::DeadZone)
                && fitted.values[at] < 3.0 * fitted.uncertainties[at]
        };
        let absent: Vec<usize> = (0..chosen.len()).rev().filter(is_absent).collect();
        match (0..chosen.len()).rfind(is_vague) {
            Some(vague) => {
                unfixed.push((chosen.remove(vague), "the noise hides its effect".to_owned()))
            }
            None if absent.is_empty() => break fitted,
            None => unfixed.extend(
                absent
                    .into_iter()
                    .map(|at| (chosen.remove(at), "none shows above the noise".to_owned())),
            ),
        }
    };
    for ((&(joint, kind), by), uncertainty) in chosen.iter().zip(values).zip(uncertainties) {
        let drawn = if kind == Kind::Length {
            bones.joints[joint].parent_from_rest.translation.length()
        } else {
            0.0
        };
        let values = match is_angle(&bones, (joint, kind)) {
            true => Values::Angle {
                drawn_deg: 0.0,
                fitted_deg: by.to_degrees(),
                uncertainty_deg: uncertainty.to_degrees(),
            },
            false => Values::Length {
                drawn_mm: drawn * 1e3,
                fitted_mm: (drawn + by) * 1e3,
                uncertainty_mm: uncertainty * 1e3,
            },
        };
        kind.alter(machine, joint, by);
        found.parameters.push(Parameter { joint: name(joint), kind, values });
    }
    found.unfixed.retain(|own| {
        !wanted.iter().any(|&(joint, kind)| own.joint == name(joint) && own.kind == kind)
    });
    found.unfixed.extend(unfixed.into_iter().map(|((joint, kind), reason)| Unfixed {
        joint: name(joint),
        kind,
        reason,
    }));
    residuals
}

/// From one joint's commands, and where it was `measured`.
pub(super) fn fit_axis(
    machine: &mut Machine,
    sheet: &Sheet,
    found: &mut Calibration,
) -> Result<(), Diagnostic> {
    let (rows, axes) = commands(machine, sheet, sheet.column("measured").into_iter().collect())?;
    let (name, motion) = (machine.axes[axes[0]].name.clone(), machine.axes[axes[0]].motion);
    let joint =
        machine.joints.iter().position(|joint| joint.name == name).filter(|_| axes.len() == 1);
    let Some((joint, measured)) = joint.zip(joint_column(sheet, "measured", motion)?) else {
        let message =
            format!("`measured` could be of {} joints, such as `{}`", axes.len(), printable(&name));
        return Err(sheet.error(message, "give each joint a file of its own"));
    };
    let misfit = |machine: &Machine| -> Vec<f64> {
        let modelled = rows.iter().map(|row| machine.joints[joint].value(&row.reached(machine)));
        sheet.rows.iter().zip(modelled).map(|(row, modelled)| row[measured] - modelled).collect()
    };
    let wanted = [Kind::Zero, Kind::Backlash, Kind::DeadZone].map(|kind| (joint, kind));
    let (drawn, fitted) = (misfit(machine), identify(machine, wanted.to_vec(), &misfit, found));
    found.residuals.push(Residuals::new(sheet, motion, Some(&drawn), &fitted));
    Ok(())
}

/// From the joints' commands, and where the origin of `link` was found.
pub(super) fn fit_poses(
    machine: &mut Machine,
    link: usize,
    sheets: &[&Sheet],
    found: &mut Calibration,
) -> Result<(), Diagnostic> {
    let mut files = Vec::new();
    for &sheet in sheets {
        let mut sides = Vec::new();
        for (side, name) in ["x", "y", "z"].into_iter().enumerate() {
            sides.extend(
                column(sheet, &place_heading(machine, name), Dimension::Length)?
                    .map(|column| (side, column)),
            );
        }
        files.push((
            sheet,
            commands(machine, sheet, sides.iter().map(|side| side.1).collect())?.0,
            sides,
        ));
    }
    let misfit = |machine: &Machine| {
        let mut all = Vec::new();
        for (sheet, commands, sides) in &files {
            for (row, command) in sheet.rows.iter().zip(commands) {
                let point_m = machine.link_pose(link, &command.reached(machine)).translation;
                all.extend(sides.iter().map(|&(side, column)| row[column] - point_m[side]));
            }
        }
        all
    };
    let ends = machine.loops.iter().flat_map(|own| own.ends).map(|(end, _)| end).chain([link]);
    let mut joints: Vec<usize> = ends.flat_map(|end| machine.chain(end)).collect();
    joints.sort_unstable();
    joints.dedup();
    let (wanted, drawn) = (candidates(machine, &joints), misfit(machine));
    let (fitted, mut first) = (identify(machine, wanted, &misfit, found), 0);
    for (sheet, _, sides) in &files {
        let own = first..first + sheet.rows.len() * sides.len();
        found.residuals.push(Residuals::new(
            sheet,
            Motion::Slide,
            Some(&drawn[own.clone()]),
            &fitted[own.clone()],
        ));
        first = own.end;
    }
    Ok(())
}
