//! Moves the steel's history between the forge's material points and a body's cells.

use std::sync::OnceLock;

use glam::DVec3;
use hotwork_billet::{Body, Matter, Shape, Solid, State as Steel, Tensor};
use hotwork_core::Kelvin;
use hotwork_forge::Work;

use crate::model::Billet;

/// Gives the work the temperature and the phases that the body has reached.
pub(super) fn take(work: &mut Work, billet: &Billet, steel: &Steel) {
    work.adopt(|place_m| {
        let matter = steel.matter_at(&billet.body, place_m);
        (matter.temperature, matter.point)
    });
}

/// A billet of the work's shape, in place of one that was `stock` and then `earlier`, and its state.
pub(super) fn give(
    work: &Work,
    stock: &Billet,
    earlier: &Billet,
    steel: &Steel,
) -> Result<(Billet, Steel), String> {
    let solid = Solid::from_mesh(&work.lightened_mesh(hotwork_billet::MOST_TRIANGLES));
    let body = solid
        .and_then(|solid| {
            Body::new(Shape::Solid(solid), work.steel().clone(), stock.body.options())
        })
        .map_err(|error| format!("its forged shape cannot be divided into cells: {error}"))?;
    let (sampler, polish) = (work.sampler(), work.finish().polish);
    let mut state = Steel::from_matter(&body, |place_m| {
        let [kelvin, strain] =
            sampler.blend(place_m, |matter| [matter.kelvin, matter.strain.into()]);
        let nearest = sampler.nearest(place_m);
        let s = nearest.stress_pa.as_dmat3();
        Matter {
            temperature: Kelvin(kelvin),
            point: nearest.point,
            rest_m: work.rest_m(place_m),
            strain,
            polish,
            stress_pa: Tensor {
                normal: DVec3::new(s.x_axis.x, s.y_axis.y, s.z_axis.z),
                shear: DVec3::new(s.x_axis.y, s.y_axis.z, s.z_axis.x),
            },
        }
    });
    state.continue_from(&body, steel, &earlier.body);
    state.catch_up(&body).map_err(|cause| cause.to_string())?;
    let billet = Billet {
        name: stock.name.clone(),
        probes_m: stock.probes_m.clone(),
        clay_m: stock.clay.map(|clay| clay.on(&body)),
        body,
        stock: stock.stock.clone(),
        work: OnceLock::new(),
        dies_mesh: stock.dies_mesh.clone(),
        ..*stock
    };
    Ok((billet, state))
}
