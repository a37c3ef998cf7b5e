//! The shapes of billets that are blades or meshes.

use hotwork_billet::{BilletError, Blade, Solid};
use hotwork_mesh::TriMesh;

use super::{Builder, build_all};
use crate::checker::Spot;
use crate::keys::{BladeKeys, SolidKeys};

impl Builder<'_, '_> {
    pub(super) fn blade(&mut self, keys: &BladeKeys, at: &Spot) -> Option<Solid> {
        let outline_m = match [keys.length.given, keys.width.given, keys.outline.given] {
            [true, true, false] => Blade::drop_point_outline(keys.length.value?, keys.width.value?),
            [false, false, true] => {
                build_all(&keys.outline, |station, _| Some(station.to_array()))?
            }
            _ => {
                let mend = "give `length` and `width` for a drop point, or else `outline` alone";
                return self.checker.fail(at, format!("{at} does not say one outline"), mend);
            }
        };
        if keys.tip_thickness.is_bad() || keys.bevel.is_bad() {
            return None;
        }
        let thickness_m = keys.thickness.value?;
        let blade = Blade {
            outline_m,
            thickness_m,
            tip_thickness_m: keys.tip_thickness.or(thickness_m),
            edge_m: keys.edge.value?,
            bevel_m: keys.bevel.value,
        };
        self.checked(at, blade.solid())
    }

    pub(super) fn solid(&mut self, keys: &SolidKeys) -> Option<Solid> {
        let (path, at) = (self.path(&keys.file)?, &keys.file.at);
        let file = self.checker.file(at, hotwork_mesh::load(&path, keys.unit.or(1.0)))?;
        // A wrong guess would give a plausible result for a part a thousand times too large.
        if file.has_unit == keys.unit.given {
            let (states, mend) = match file.has_unit {
                true => ("its own", "take `unit` out"),
                false => ("no", "add the one it was drawn in, such as `unit = \"mm\"`"),
            };
            return self.checker.fail(at, format!("{at} states {states} unit"), mend);
        }
        if keys.unit.is_bad() {
            return None;
        }
        let mut whole = TriMesh::default();
        file.parts.iter().for_each(|part| whole.append(&part.mesh));
        self.checked(at, Solid::from_mesh(&whole.transformed(file.up.z_up_from_file())))
    }

    fn checked(&mut self, at: &Spot, solid: Result<Solid, BilletError>) -> Option<Solid> {
        let refuse = |error: BilletError| {
            self.checker.error(at, format!("{at}: {}", error.message), error.mend)
        };
        solid.map_err(refuse).ok()
    }
}
