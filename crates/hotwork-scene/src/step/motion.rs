//! Machines move, and the billets that they hold move with them.

use hotwork_machine::smooth_progress;

use crate::model::Action;
use crate::{Model, State};

pub(super) fn drive_joints(model: &Model, state: &mut State) {
    let Some(Action::Move { machine, targets, over }) = state.leg(model).map(|leg| &leg.action)
    else {
        return;
    };
    let elapsed = state.now - state.cursor.leg_start;
    let (placed, moving) = (&model.machines[*machine], &mut state.machines[*machine]);
    for &(axis, target) in targets {
        let start = moving.move_start[axis];
        moving.positions[axis] = if elapsed >= *over {
            target
        } else {
            start + (target - start) * smooth_progress(elapsed.seconds() / over.seconds())
        };
    }
    moving.world_from_links = placed.machine.link_poses(placed.world_from_root, &moving.positions);
}

pub(super) fn carry_billets(model: &Model, state: &mut State) {
    let Some(Action::Move { machine, .. }) = state.leg(model).map(|leg| &leg.action) else {
        return;
    };
    for billet in &mut state.billets {
        if let Some((holder, link_from_billet)) =
            billet.hold.filter(|(holder, _)| holder.machine == *machine)
        {
            billet.world_from_billet =
                state.machines[holder.machine].world_from_links[holder.link] * link_from_billet;
        }
    }
}
