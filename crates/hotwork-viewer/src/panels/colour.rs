//! A colour as a scene file has it, in linear red, green and blue, with a field to pick it from.

use egui::ecolor::{Hsva, HsvaGamma};
use egui::{
    Button, Color32, DragValue, Mesh, Popup, PopupCloseBehavior, Rgba, Sense, Ui, Vec2, vec2,
};

use crate::theme;

const WIDTH: f32 = 220.0;
/// A gradient is drawn with so many cells a side.
const CELLS: u32 = 12;

/// A gradient with a ring at `at`. Gives the place that is pressed. Both go from 0 to 1, right and down.
fn field(ui: &mut Ui, height: f32, at: Vec2, colour: impl Fn(Vec2) -> HsvaGamma) -> Option<Vec2> {
    let (rect, response) = ui.allocate_exact_size(vec2(WIDTH, height), Sense::click_and_drag());
    let (mut mesh, row) = (Mesh::default(), CELLS + 1);
    for corner in 0..row * row {
        let share = vec2((corner % row) as f32, (corner / row) as f32) / CELLS as f32;
        mesh.colored_vertex(rect.min + share * rect.size(), colour(share).into());
        if corner % row > 0 && corner > row {
            mesh.add_triangle(corner - row - 1, corner - row, corner);
            mesh.add_triangle(corner - row - 1, corner, corner - 1);
        }
    }
    ui.painter().add(mesh);
    for (width, ink) in [(4.0, theme::BACK), (2.0, Color32::WHITE)] {
        ui.painter().circle_stroke(rect.min + at * rect.size(), 6.0, (width, ink));
    }
    let pressed = response.interact_pointer_pos()?;
    Some(((pressed - rect.min) / rect.size()).clamp(Vec2::ZERO, Vec2::splat(1.0)))
}

/// To three decimals, so that it reads well in the file.
fn linear(colour: HsvaGamma) -> [f32; 3] {
    Hsva::from(colour).to_rgb().map(|part| (1e3 * part).round() / 1e3)
}

fn pick(ui: &mut Ui, rgb: &mut [f32; 3]) {
    // Grey and black have no hue of their own, so the last that was picked is kept.
    let id = ui.scope_id().with("picked");
    let last = ui.data(|data| data.get_temp::<HsvaGamma>(id)).filter(|own| linear(*own) == *rgb);
    let now = last.unwrap_or_else(|| Hsva::from_rgb(*rgb).into());
    let shade = |at: Vec2| HsvaGamma { s: at.x, v: 1.0 - at.y, ..now };
    let shaded = field(ui, 150.0, vec2(now.s, 1.0 - now.v.min(1.0)), shade).map(shade);
    let hue = field(ui, 22.0, vec2(now.h, 0.5), |at| HsvaGamma { h: at.x, s: 1.0, v: 1.0, a: 1.0 });
    if let Some(picked) = shaded.or(hue.map(|at| HsvaGamma { h: at.x, ..now })) {
        *rgb = linear(picked);
        ui.data_mut(|data| data.insert_temp(id, picked));
    }
}

/// Gives the new colour, if there is one.
pub(super) fn edit(ui: &mut Ui, label: &str, before: [f32; 3]) -> Option<[f32; 3]> {
    let mut rgb = before;
    let swatch = Button::new("").fill(Rgba::from_rgb(rgb[0], rgb[1], rgb[2]));
    let swatch = ui.add(swatch.min_size(vec2(32.0, 22.0))).accessible_name(label);
    let popup = Popup::menu(&swatch).close_behavior(PopupCloseBehavior::CloseOnClickOutside);
    popup.show(|ui| pick(ui, &mut rgb));
    for (part, name) in rgb.iter_mut().zip(["Red", "Green", "Blue"]) {
        let number = DragValue::new(part).speed(0.004).fixed_decimals(2);
        ui.add(number.update_while_editing(false)).accessible_name(name).on_hover_text(name);
    }
    (rgb != before).then_some(rgb)
}
