//! Draws the meshes' depth as each light sees it, into one atlas.
//!
//! A directional light gets a view of what the camera looks at, and a second of all the meshes if
//! they reach further. Any other light gets the six faces of a cube, at a quarter of the width.

use glam::{DMat4, DVec2, DVec3, DVec4, Mat4, UVec2, UVec4, Vec4};
use hotwork_gpu::{Commands, Gpu, GpuError, shared_struct};
use hotwork_mesh::Bounds;

use super::Realtime;
use super::computed::View;
use super::meshes::{self, MeshStore};
use super::raster::{DEPTH_FORMAT, Pass};
use crate::camera::axes;
use crate::shaders::{LIGHT_POINT, Light, binding};
use crate::stage::Stage;
use crate::target::Target;

const MAX_ATLAS_SIDE: u32 = 8192;
/// Views reach a little past what they must cover, to leave room for filtering.
const OVERSCAN: f64 = 1.06;

shared_struct! {
    pub(crate) struct ShadowView {
        clip_from_world: Mat4,
        tile: Vec4,
        texel: f32,
        _padding: [u32; 3],
    }
}

struct Tile {
    clip_from_world: DMat4,
    /// In metres, at one metre if the view has perspective.
    width: f64,
    /// Its side is the full side divided by this.
    divisor: u32,
    /// The glowing surface that the light is inside, which casts no shadow from it.
    own_surface: u32,
    corner: UVec2,
}

pub(super) struct ShadowMaps {
    atlas: Target,
    /// Stands in for the atlas when the card's own rasteriser has nothing to draw.
    empty: wgpu::TextureView,
    tiles: Vec<Tile>,
    full_side: u32,
    size: [u32; 2],
}

impl ShadowMaps {
    pub fn new(gpu: &Gpu) -> Self {
        let target = || Target::new(gpu, DEPTH_FORMAT, 1, wgpu::TextureUsages::RENDER_ATTACHMENT);
        Self {
            atlas: target(),
            empty: target().view,
            tiles: Vec::new(),
            full_side: 0,
            size: [1; 2],
        }
    }

    /// Chooses the views and their tiles, and tells the shaders. Returns the atlas's size.
    pub fn plan(&mut self, stage: &Stage, realtime: &mut Realtime) -> [u32; 2] {
        self.tiles.clear();
        for (light, views) in stage.lights().iter().zip(&mut realtime.shadows) {
            let tiles = if !stage.cast.meshes.iter().any(|mesh| Pass::Shadow.draws(mesh)) {
                Vec::new()
            } else if light.kind < LIGHT_POINT {
                parallel_views(light, stage)
            } else {
                cube_views(light, stage)
            };
            *views = UVec4::new(self.tiles.len() as u32, tiles.len() as u32, 0, 0);
            self.tiles.extend(tiles);
        }

        // About two texels to a pixel, and fewer if the atlas would overflow.
        self.full_side =
            (stage.scene.size.max_element() * 3 / 2).next_power_of_two().clamp(512, 4096);
        let mut atlas = self.pack();
        while atlas.max_element() > MAX_ATLAS_SIDE {
            self.full_side /= 2;
            atlas = self.pack();
        }
        self.size = atlas.into();
        for (tile, view) in self.tiles.iter().zip(&mut realtime.shadow_views) {
            let side = self.full_side / tile.divisor;
            let half = 0.5 * side as f32 / atlas.as_vec2();
            let middle = tile.corner.as_vec2() / atlas.as_vec2() + half;
            view.clip_from_world = tile.clip_from_world.as_mat4();
            view.tile = Vec4::from((middle, half));
            view.texel = tile.width as f32 / side as f32;
        }
        self.size
    }

    /// Lays the tiles out in rows, largest first, and returns the atlas's size.
    fn pack(&mut self) -> UVec2 {
        let area: f64 = self.tiles.iter().map(|tile| f64::from(tile.divisor).powi(-2)).sum();
        let width = self.full_side * (area.sqrt() as u32).max(1);
        let mut order: Vec<_> = self.tiles.iter_mut().collect();
        order.sort_by_key(|tile| tile.divisor);
        let (mut next, mut atlas) = (UVec2::ZERO, UVec2::ONE);
        for tile in order {
            let side = self.full_side / tile.divisor;
            if next.x + side > width {
                next = UVec2::new(0, atlas.y);
            }
            tile.corner = next;
            atlas = atlas.max(next + side);
            next.x += side;
        }
        atlas
    }

    pub fn draw(
        &mut self,
        commands: &mut Commands,
        stage: &Stage,
        meshes: &mut MeshStore,
    ) -> Result<(), GpuError> {
        let view = |tile: &Tile| View {
            clip_from_world: tile.clip_from_world.as_mat4(),
            left_out: tile.own_surface,
        };
        let views: Vec<_> = self.tiles.iter().map(view).collect();
        let draws =
            if views.is_empty() { Vec::new() } else { meshes.list(commands, stage, Pass::Shadow) };
        let atlas =
            if draws.is_empty() { &self.empty } else { self.atlas.fit(commands.gpu(), self.size) };
        commands.bind(binding::SHADOW_ATLAS, atlas);
        if !draws.is_empty() {
            let mut pass = meshes::begin_pass(commands, "mesh_shadows", (&[], atlas), (0, false));
            for ((tile, view), number) in self.tiles.iter().zip(&views).zip(0_u32..) {
                let side = (self.full_side / tile.divisor) as f32;
                pass.set_viewport(tile.corner.x as f32, tile.corner.y as f32, side, side, 0.0, 1.0);
                let others = draws.iter().filter(|draw| draw.surface != view.left_out);
                meshes.draw(&mut pass, others, view.clip_from_world, number);
            }
        }
        meshes.computed.draw_shadows(commands, stage, &views, (self.size, atlas))
    }
}

fn from_rows(rows: [DVec4; 4]) -> DMat4 {
    DMat4::from_cols(rows[0], rows[1], rows[2], rows[3]).transpose()
}

fn parallel_views(light: &Light, stage: &Stage) -> Vec<Tile> {
    let casters = stage
        .cast
        .meshes
        .iter()
        .zip(&stage.cast.corners)
        .filter(|(mesh, _)| Pass::Shadow.draws(mesh));
    let corners = casters.filter_map(|(_, corners)| *corners).flatten();
    let world_from_light = axes(light.direction.as_dvec3().normalize(), DVec3::Z);
    let light_from_world = world_from_light.transpose();
    let Some(seen) = Bounds::around(corners.map(|corner| light_from_world * corner)) else {
        return Vec::new();
    };
    let Bounds { min: lower, max: upper } = seen.widened((0.01 * seen.size().length()).max(1e-9));

    let view = |low: DVec2, high: DVec2, divisor: u32| {
        let (middle, half) = (low.midpoint(high), 0.5 * OVERSCAN * (high - low));
        let clip_from_world = from_rows([
            world_from_light.x_axis.extend(-middle.x) / half.x,
            world_from_light.y_axis.extend(-middle.y) / half.y,
            (-world_from_light.z_axis).extend(upper.z) / (upper.z - lower.z),
            DVec4::W,
        ]);
        Tile {
            clip_from_world,
            width: 2.0 * half.max_element(),
            divisor,
            own_surface: light.surface,
            corner: UVec2::ZERO,
        }
    };
    let (lower, upper) = (lower.truncate(), upper.truncate());
    let focus =
        (light_from_world * (stage.viewpoint.target_m - stage.viewpoint.position_m)).truncate();
    let radius = 1.2 * stage.viewpoint.focus_radius_m();
    let (near_lower, near_upper) = (lower.max(focus - radius), upper.min(focus + radius));
    let near_size = near_upper - near_lower;
    if near_size.min_element() > 0.0
        && near_size.max_element() < 0.7 * (upper - lower).max_element()
    {
        vec![view(near_lower, near_upper, 1), view(lower, upper, 2)]
    } else {
        vec![view(lower, upper, 1)]
    }
}

fn cube_views(light: &Light, stage: &Stage) -> Vec<Tile> {
    let faces = [DVec3::X, DVec3::NEG_X, DVec3::Y, DVec3::NEG_Y, DVec3::Z, DVec3::NEG_Z];
    let view = |forward: DVec3| {
        let axes = axes(forward, DVec3::Z);
        let row = |axis: DVec3| axis.extend(-axis.dot(light.position.as_dvec3()));
        let near = DVec4::W * f64::from(stage.scene.near);
        let clip_from_world = from_rows([
            row(axes.x_axis) / OVERSCAN,
            row(axes.y_axis) / OVERSCAN,
            near,
            row(forward),
        ]);
        Tile {
            clip_from_world,
            width: 2.0 * OVERSCAN,
            divisor: 4,
            own_surface: light.surface,
            corner: UVec2::ZERO,
        }
    };
    faces.map(view).into()
}
