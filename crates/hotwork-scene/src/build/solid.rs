//! The shapes of billets that are blades or meshes.

use hotwork_billet::{Blade, Solid};
use hotwork_core::Mistake;

use super::cad::Wanted;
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
        let mesh = self.whole_mesh(keys)?;
        self.checked(&keys.file.at, Solid::from_mesh(&mesh))
    }

    /// In metres, with Z up.
    pub(super) fn whole_mesh(&mut self, keys: &SolidKeys) -> Option<hotwork_mesh::TriMesh> {
        let (SolidKeys { file, unit, part, origin, lighten }, at) = (keys, &keys.file.at);
        let file = self.model_file(&Wanted {
            file,
            unit,
            part,
            origin,
            lighten,
            chord: None,
            surface: None,
        })?;
        // A wrong guess would give a plausible result for a part a thousand times too large.
        if !file.has_unit && !keys.unit.given {
            let mend = "add the one it was drawn in, such as `unit = \"mm\"`";
            return self.checker.fail(at, format!("{at} states no unit"), mend);
        }
        if keys.unit.is_bad() {
            return None;
        }
        Some(file.merged().transformed(file.up.z_up_from_file()))
    }

    fn checked(&mut self, at: &Spot, solid: Result<Solid, Mistake>) -> Option<Solid> {
        let refuse =
            |error: Mistake| self.checker.error(at, format!("{at}: {}", error.message), error.mend);
        solid.map_err(refuse).ok()
    }
}
