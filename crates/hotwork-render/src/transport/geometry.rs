//! All of a frame's triangles in the shaders' world, with their hierarchy and those that glow.

use glam::{DVec3, Vec3, Vec4};
use hotwork_formula::Input;
use hotwork_gpu::shared_struct;

use super::bvh::{self, Node};
use crate::black_body_cd_m2;
use crate::lights::luminance;
use crate::shaders::{LIGHT_GLOW, Light, NONE};
use crate::stage::Stage;
use crate::surfaces::{PlacedVertex, each_copy, has_look};

shared_struct! {
    pub(crate) struct Triangle {
        corners: [Vec4; 3],
        normal_a: Vec3,
        surface: u32,
        normal_b: Vec3,
        area_pdf: f32,
        normal_c: Vec3,
        extras: u32,
    }
}

shared_struct! {
    pub(crate) struct Emitter {
        cumulative: f32,
        triangle: u32,
    }
}

impl Triangle {
    fn positions(&self) -> [Vec3; 3] {
        self.corners.map(Vec4::truncate)
    }

    fn area(&self) -> f64 {
        let [a, b, c] = self.positions().map(|corner| corner.as_dvec3());
        0.5 * (b - a).cross(c - a).length()
    }

    /// Positive wherever any of the triangle glows.
    fn brightest(&self) -> f64 {
        f64::from(luminance(black_body_cd_m2(
            self.corners.map(|corner| corner.w).into_iter().fold(0.0, f32::max),
        )))
    }
}

/// Triangles as the meshes list them.
#[derive(Default)]
pub(super) struct Soup {
    triangles: Vec<Triangle>,
    /// What looks need to know of vertices, each in the space of a triangle.
    extras: Vec<Triangle>,
}

/// The same in the order of their hierarchy.
#[derive(Default)]
pub(super) struct Tree {
    pub nodes: Vec<Node>,
    pub triangles: Vec<Triangle>,
    pub extras: Vec<Triangle>,
    order: Vec<u32>,
    cost_when_built: f32,
}

impl Tree {
    pub fn new(Soup { triangles, extras }: Soup) -> Self {
        let corners = triangles.iter().map(Triangle::positions);
        let (nodes, order) = bvh::build(corners, bvh::MAX_LEAF_TRIANGLES);
        let triangles = order.iter().map(|number| triangles[*number as usize]).collect();
        Self { cost_when_built: bvh::cost(&nodes), nodes, triangles, extras, order }
    }

    /// Keeps its hierarchy for as many other triangles, unless that would double the cost of a walk.
    pub fn refitted(mut self, soup: Soup) -> Self {
        if soup.triangles.len() == self.order.len() && !self.order.is_empty() {
            for (triangle, number) in self.triangles.iter_mut().zip(&self.order) {
                *triangle = soup.triangles[*number as usize];
            }
            bvh::refit(&mut self.nodes, |number| self.triangles[number].positions());
            if bvh::cost(&self.nodes) < 2.0 * self.cost_when_built {
                return Self { extras: soup.extras, ..self };
            }
        }
        Self::new(soup)
    }
}

/// What the shader's buffers hold.
#[derive(Default)]
pub(crate) struct Geometry {
    pub nodes: Vec<Node>,
    /// Each tree's, and then its extras.
    pub triangles: Vec<Triangle>,
    pub emitters: Vec<Emitter>,
}

impl Geometry {
    /// Also gives each glow among `lights` its rows of the emitters.
    pub fn new(stage: &Stage, lights: &mut [Light]) -> Self {
        let surfaces = 0..stage.cast.meshes.len() as u32;
        let tree = Tree::new(Soup::of(stage, surfaces, stage.viewpoint.position_m));
        let mut geometry = Self::default();
        geometry.append(&tree, [0; 2], [NONE; 8]);
        for light in lights.iter_mut().filter(|light| light.kind == LIGHT_GLOW) {
            geometry.list_emitters(light, tree.triangles.len());
        }
        geometry
    }

    /// Adds a tree, from which a walk goes on to `after`. `firsts` are the places of these nodes and triangles in their buffers.
    pub(super) fn append(&mut self, tree: &Tree, firsts: [u32; 2], after: [u32; 8]) {
        let firsts = [firsts[0] + self.nodes.len() as u32, firsts[1] + self.triangles.len() as u32];
        let first_extra = firsts[1] + tree.triangles.len() as u32;
        let moved = |own: &Triangle| Triangle { extras: own.extras + first_extra, ..*own };
        self.nodes.extend(tree.nodes.iter().map(|node| node.moved(firsts, after)));
        self.triangles.extend(tree.triangles.iter().map(moved));
        self.triangles.extend(&tree.extras);
    }

    fn list_emitters(&mut self, light: &mut Light, triangles: usize) {
        let mut glowing: Vec<_> = (self.triangles[..triangles].iter_mut().zip(0..))
            .filter(|(triangle, _)| triangle.surface == light.surface && triangle.brightest() > 0.0)
            .collect();
        let total: f64 =
            glowing.iter().map(|(triangle, _)| triangle.brightest() * triangle.area()).sum();
        light.first_emitter = self.emitters.len() as u32;
        light.emitter_count = glowing.len() as u32;
        if glowing.is_empty() {
            *light = Light::default();
        }
        let mut cumulative = 0.0;
        for (triangle, number) in &mut glowing {
            let area_pdf = triangle.brightest() / total;
            triangle.area_pdf = area_pdf as f32;
            cumulative += area_pdf * triangle.area();
            self.emitters.push(Emitter { cumulative: cumulative as f32, triangle: *number });
        }
    }
}

/// As `extra_rows` in the shader.
fn extra(vertex: &PlacedVertex) -> Triangle {
    let mut numbers = vertex.inputs;
    vertex.tangent.write_to_slice(&mut numbers[Input::TEMPERATURE..]);
    bytemuck::cast(numbers)
}

impl Soup {
    /// Those of some surfaces, about `origin_m`.
    pub fn of(stage: &Stage, surfaces: impl IntoIterator<Item = u32>, origin_m: DVec3) -> Self {
        let (mut soup, camera_m) = (Self::default(), stage.viewpoint.position_m);
        for surface in surfaces {
            let instance = &stage.cast.meshes[surface as usize];
            let has_look = has_look(instance);
            each_copy(instance, camera_m, |vertices| {
                for numbers in &instance.mesh.triangles {
                    let own = numbers.map(|number| &vertices[number as usize]);
                    soup.add(own, surface, has_look, camera_m - origin_m);
                }
            });
        }
        soup
    }

    /// Leaves out a triangle that has no area, and winds any other to face outwards.
    fn add(&mut self, mut own: [&PlacedVertex; 3], surface: u32, has_look: bool, shift_m: DVec3) {
        if own[0].winding < 0.0 {
            own.swap(1, 2);
        }
        let corners = own
            .map(|own| (own.position + shift_m).as_vec3().extend(own.inputs[Input::TEMPERATURE]));
        let [normal_a, normal_b, normal_c] = own.map(|own| own.normal);
        let extras = self.extras.len() as u32;
        let triangle =
            Triangle { corners, normal_a, normal_b, normal_c, surface, area_pdf: 0.0, extras };
        if triangle.area() > 1e-30 && triangle.area().is_finite() {
            self.triangles.push(triangle);
            self.extras.extend(has_look.then(|| own.map(extra)).into_iter().flatten());
        }
    }
}
