//! A link's shapes and colours.
//!
//! As in RViz, a mesh keeps its file's axes whichever of them the file calls up, STL and OBJ are in
//! metres, and a mesh's own colours win over the link's material. A file's name may be followed by `#`
//! and the name of one of its parts.

use glam::{DAffine3, DVec3};
use hotwork_cad::linear_from_srgb;
use hotwork_core::printable;
use hotwork_core::xml::{Node, child, children};
use hotwork_mesh::{MAX_TRIANGLES, Part, TriMesh};

use super::Reader;
use crate::{Link, Round};

/// A material's own colour. A malformed one is left out, as ROS leaves it.
fn own_color(material: Node) -> Option<[f32; 3]> {
    let words = child(material, "color")?.attribute("rgba")?.split_whitespace();
    let channels: Vec<f64> = words
        .map(|word| word.parse().ok().filter(|value: &f64| value.is_finite()))
        .collect::<Option<_>>()?;
    Some(channels.first_chunk::<3>()?.map(linear_from_srgb))
}

impl<'a> Reader<'a> {
    /// Notes the colour of every named material, wherever in the file it is defined.
    pub(super) fn name_colors(&mut self, robot: Node<'a, 'a>) {
        for material in robot.descendants().filter(|node| node.tag_name().name() == "material") {
            if let (Some(name), Some(color)) = (material.attribute("name"), own_color(material)) {
                self.colors.entry(name).or_insert(color);
            }
        }
    }

    pub(super) fn link(&mut self, node: Node<'a, 'a>) -> Option<Link> {
        let mut rounds = Vec::new();
        let [visuals, collisions] = ["visual", "collision"].map(|kind| {
            let mut parts = Vec::new();
            for shape in children(node, kind) {
                let own = self.shape(shape).unwrap_or_default();
                if !own.is_empty() {
                    rounds.extend(self.round(shape, parts.len()));
                }
                parts.extend(own);
            }
            parts
        });
        Some(Link {
            name: self.text(node, "name")?.to_owned(),
            visuals,
            collisions,
            rounds,
            inertia: self.inertia(node),
        })
    }

    /// What a shape that has been read is, if it is round.
    fn round(&mut self, node: Node<'a, 'a>, part: usize) -> Option<Round> {
        let shape = child(node, "geometry")?.first_element_child()?;
        let kind = shape.tag_name().name();
        let [length_m] = match kind {
            "sphere" => [0.0],
            "cylinder" | "capsule" => self.sizes(shape, "length")?,
            _ => return None,
        };
        Some(Round {
            is_visual: node.tag_name().name() == "visual",
            part,
            link_from_own: self.origin(node)?,
            is_cylinder: kind == "cylinder",
            radius_m: self.sizes::<1>(shape, "radius")?[0],
            length_m,
        })
    }

    fn shape(&mut self, node: Node<'a, 'a>) -> Option<Vec<Part>> {
        if self.triangles > MAX_TRIANGLES {
            return None;
        }
        let link_from_shape = self.origin(node);
        let geometry = self.element(node, "geometry")?;
        // Some exporters leave an empty <geometry> on a link that has no shape.
        let (parts, scale) = self.geometry(geometry.first_element_child()?)?;
        self.triangles += parts.iter().map(|part| part.mesh.triangles.len()).sum::<usize>();
        if self.triangles > MAX_TRIANGLES {
            return self.fail(
                node,
                format!("the machine has more than {MAX_TRIANGLES} triangles"),
                "use lighter meshes",
            );
        }
        let link_from_mesh = link_from_shape? * DAffine3::from_scale(scale);
        let color = child(node, "material").and_then(|material| {
            own_color(material).or_else(|| self.colors.get(material.attribute("name")?).copied())
        });
        let place = |part: Part| Part {
            color: part.color.or(color),
            mesh: part.mesh.transformed(link_from_mesh),
            ..part
        };
        Some(parts.into_iter().map(place).collect())
    }

    /// The parts of a mesh or a primitive, and the scale still to apply.
    fn geometry(&mut self, node: Node<'a, 'a>) -> Option<(Vec<Part>, DVec3)> {
        let kind = node.tag_name().name();
        let mesh = match kind {
            "mesh" => return self.mesh_file(node),
            "box" => TriMesh::cuboid(self.sizes(node, "size")?.into()),
            "sphere" => TriMesh::sphere(self.sizes::<1>(node, "radius")?[0]),
            "cylinder" | "capsule" => {
                let ([radius], [length]) =
                    (self.sizes(node, "radius")?, self.sizes(node, "length")?);
                (if kind == "cylinder" { TriMesh::cylinder } else { TriMesh::capsule })(
                    radius, length,
                )
            }
            _ => {
                return self.fail(
                    node,
                    format!("<{}> is not a shape", printable(kind)),
                    "use <mesh>, <box>, <cylinder>, <sphere> or <capsule>",
                );
            }
        };
        // A shape of no size marks a frame, and has nothing to draw.
        let part =
            (mesh.area_m2() > 0.0).then(|| Part { name: kind.to_owned(), mesh, ..Part::default() });
        Some((part.into_iter().collect(), DVec3::ONE))
    }

    fn sizes<const N: usize>(&mut self, node: Node<'a, 'a>, attribute: &str) -> Option<[f64; N]> {
        let sizes = self.numbers(node, attribute, None)?;
        if sizes.iter().any(|size| *size < 0.0) {
            return self.fail(node, format!("`{attribute}` is negative"), "give a size in metres");
        }
        Some(sizes)
    }

    fn mesh_file(&mut self, node: Node<'a, 'a>) -> Option<(Vec<Part>, DVec3)> {
        let scale = self.numbers(node, "scale", Some([1.0; 3]))?;
        let address = self.text(node, "filename")?;
        let mut named =
            address.match_indices('#').map(|(at, _)| (&address[..at], Some(&address[at + 1..])));
        let (address, part) = named
            .find(|(file, _)| hotwork_cad::is_model_path(file.as_ref()))
            .unwrap_or((address, None));
        let path = match self.packages.find(address) {
            Ok(path) => path,
            Err(missing) => {
                // Every mesh of a missing package fails alike, and one error says it all.
                let message = format!(
                    "the package `{}` was not found, so its meshes are missing",
                    printable(missing)
                );
                if self.errors.iter().any(|error| error.message == message) {
                    return None;
                }
                let mend = format!(
                    "`{address}` needs a folder `{missing}` in or above this file's folder; or set `package_root` to the folder that holds it"
                );
                return self.fail(node, message, mend);
            }
        };
        match hotwork_cad::load(&path, part, 1.0) {
            Ok(file) => Some((file.parts, scale.into())),
            Err(error) => self.fail(node, format!("the mesh {}", error.message()), error.mend),
        }
    }
}
