//! What a calibration changes in a machine and its cylinders.

use hotwork_machine::calibrate::{Calibration, Stroke};
use hotwork_machine::drive::Power;

use super::drives::Works;
use crate::build::Builder;
use crate::keys::MachineKeys;
use crate::model::PlacedMachine;
use crate::plant::{Rigging, Timings};

impl Builder<'_, '_> {
    pub(in crate::build) fn calibration(
        &mut self,
        keys: &MachineKeys,
        machine: &mut hotwork_machine::Machine,
    ) -> Option<Calibration> {
        if !keys.calibration.given {
            return Some(Calibration::default());
        }
        let (path, at) = (self.path(&keys.calibration)?, &keys.calibration.at);
        let calibration = self.checker.file(at, Calibration::read(&path))?;
        match calibration.apply(machine) {
            Ok(()) => Some(calibration),
            Err(cause) => self.checker.file_error(
                at,
                &format!("`{}` {cause}", path.display()),
                "calibrate this machine again",
            ),
        }
    }
}

/// Gives a cylinder the strokes that were measured, and an axis of its own to each finger that lags.
pub(super) fn measured(
    placed: &mut PlacedMachine,
    axis: usize,
    ends: [f64; 2],
    calibration: &Calibration,
    works: &mut Works,
) -> Vec<(usize, f64)> {
    let name = placed.machine.axes[axis].name.clone();
    let mut fingers = vec![(axis, 0.0)];
    for lag in calibration
        .lags
        .iter()
        .filter(|lag| lag.behind == name && placed.machine.axis(&lag.joint).is_none())
        .collect::<Vec<_>>()
    {
        let follows = |joint: &hotwork_machine::Joint| {
            joint.name == lag.joint && joint.drive.is_some_and(|drive| drive.axis == axis)
        };
        let Some(own) = placed
            .machine
            .joints
            .iter()
            .position(follows)
            .and_then(|joint| placed.machine.detach(joint))
        else {
            continue;
        };
        placed.start.push(placed.start[axis]);
        placed.riggings.push(Rigging::default());
        fingers.push((own, lag.lag_s));
    }
    // The piston goes with the finger that is first.
    let first_s = fingers.iter().map(|finger| finger.1).fold(0.0, f64::min);
    fingers.iter_mut().for_each(|finger| finger.1 -= first_s);
    // A joint with a cylinder of its own was timed against another, and makes the strokes of that.
    let (of, late_s) = calibration
        .lags
        .iter()
        .find(|lag| lag.joint == name)
        .map_or((&name, 0.0), |lag| (&lag.behind, lag.lag_s));
    let strokes = |is_on: bool| -> Vec<Stroke> {
        let own = calibration.strokes.iter().filter(|stroke| {
            stroke.joint == *of && stroke.rising == (is_on == (ends[1] > ends[0]))
        });
        let mut own: Vec<_> = own
            .map(|stroke| Stroke {
                delay_s: (stroke.delay_s + late_s + first_s).max(0.0),
                ..stroke.clone()
            })
            .collect();
        own.sort_by(|a, b| a.pressure_bar.unwrap_or(0.0).total_cmp(&b.pressure_bar.unwrap_or(0.0)));
        own
    };
    let ways = [false, true].map(|is_on| {
        Some(strokes(is_on)).filter(|own| !own.is_empty()).unwrap_or_else(|| strokes(!is_on))
    });
    if !ways[0].is_empty() {
        (works.cylinder.power, works.timings) = (Power::Timed, Timings::Measured(ways));
    }
    fingers
}
