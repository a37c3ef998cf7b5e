//! Wavefront OBJ: polygons by object and material, with smoothing groups, and the diffuse colours
//! and textures of its material files.
//!
//! Lines, points and free-form surfaces are passed over. A material file that is missing leaves its
//! parts without a colour, since OBJ files are often sent without one. The format has no end mark,
//! so a file that is cut off between two lines cannot be told from a whole one.

use std::collections::HashMap;
use std::path::Path;

use glam::{Vec2, Vec3};
use hotwork_core::{path_from, printable, read_text};

use super::soup::{Corner, Soup};
use super::{Cause, MeshFile, Part, Texture, UpAxis, number, vector, within_limit};

const MAX_MATERIAL_FILE_BYTES: u64 = 16 << 20;

#[derive(Default)]
struct Reader<'a> {
    /// Each with its tint, if it has one.
    positions: Vec<(Vec3, Option<Vec3>)>,
    uvs: Vec<Vec2>,
    smoothing: Option<u32>,
    normals: Vec<Vec3>,
    material_files: Vec<&'a str>,
    /// The object and the material that faces now belong to.
    current: (&'a str, &'a str),
    soups: Vec<((&'a str, &'a str), Soup)>,
    soup_indices: HashMap<(&'a str, &'a str), usize>,
    triangles: usize,
}

pub(super) fn read(text: &str, path: &Path) -> Result<MeshFile, Cause> {
    // A backslash at the end of a line joins the next to it.
    let text = text.replace("\\\n", " ");
    let mut reader = Reader::default();
    for (index, line) in text.lines().enumerate() {
        reader.line(line).map_err(|cause| format!("{cause} on line {}", index + 1))?;
    }
    let (mut looks, mut sidecars) = (Looks::new(), Vec::new());
    reader.material_files.sort_unstable();
    reader.material_files.dedup();
    for name in reader.material_files {
        let path = path_from(path.parent().unwrap_or(path), name);
        if let Ok(text) = read_text(&path, MAX_MATERIAL_FILE_BYTES) {
            read_looks(&text, &mut looks);
        }
        sidecars.push(path);
    }
    let part = |((object, material), soup): ((&str, &str), Soup)| Part {
        name: if object.is_empty() { material } else { object }.to_owned(),
        color: looks.get(material).and_then(|look| look.0),
        texture: looks.get(material).and_then(|look| look.1.clone()),
        material: material.to_owned(),
        ..soup.part()
    };
    let parts = reader.soups.into_iter().map(part).collect();
    Ok(MeshFile { sidecars, ..MeshFile::new(parts, UpAxis::Z, false) })
}

/// A line's keyword, and the rest without its comment.
fn statement(line: &str) -> (&str, &str) {
    let line = line.split('#').next().unwrap_or_default().trim();
    line.split_once(char::is_whitespace)
        .map_or((line, ""), |(keyword, rest)| (keyword, rest.trim()))
}

impl<'a> Reader<'a> {
    fn line(&mut self, line: &'a str) -> Result<(), Cause> {
        match statement(line) {
            ("v", rest) => {
                let mut words = rest.split_whitespace();
                let position = vector(&mut words)?;
                let has_tint = words.clone().nth(2).is_some();
                self.positions
                    .push((position, has_tint.then(|| vector(&mut words).ok()).flatten()));
            }
            ("vt", rest) => {
                let mut words = rest.split_whitespace();
                self.uvs.push([(); 2].map(|()| number(words.next()).unwrap_or_default()).into());
            }
            ("s", group) => {
                self.smoothing = Some(group.parse().unwrap_or(u32::from(group == "on")))
            }
            // A bad normal is no reason to refuse the shape: normals are then worked out.
            ("vn", rest) => {
                self.normals.push(vector(&mut rest.split_whitespace()).unwrap_or_default())
            }
            ("o" | "g", name) => self.current.0 = name,
            ("usemtl", name) => self.current.1 = name,
            ("mtllib", name) => self.material_files.push(name),
            ("f", rest) => {
                let corners = rest
                    .split_whitespace()
                    .map(|word| self.corner(word))
                    .collect::<Result<Vec<_>, _>>()?;
                self.triangles += corners.len().saturating_sub(2);
                within_limit(self.triangles)?;
                let index = *self.soup_indices.entry(self.current).or_insert_with(|| {
                    self.soups.push((self.current, Soup::default()));
                    self.soups.len() - 1
                });
                self.soups[index].1.group = self.smoothing;
                self.soups[index].1.polygon(&corners)?;
            }
            _ => {}
        }
        Ok(())
    }

    /// A corner written `v`, `v/vt`, `v//vn` or `v/vt/vn`. Indices count from 1, or back from -1.
    fn corner(&self, word: &str) -> Result<Corner, Cause> {
        fn pick<T: Copy>(list: &[T], index: &str) -> Option<T> {
            match index.parse::<isize>().ok()? {
                index @ 1.. => list.get(index.unsigned_abs() - 1).copied(),
                index => list.get(list.len().checked_sub(index.unsigned_abs())?).copied(),
            }
        }
        let mut indices = word.split('/');
        let (position, tint) =
            indices.next().and_then(|index| pick(&self.positions, index)).ok_or_else(|| {
                format!(
                    "uses vertex `{}`, having listed {},",
                    printable(word),
                    self.positions.len()
                )
            })?;
        let uv = indices.next().and_then(|index| pick(&self.uvs, index));
        let normal = indices.next().and_then(|index| pick(&self.normals, index));
        Ok(Corner { position, normal, uv, tint })
    }
}

/// A colour and a texture, by the name of their material.
type Looks = HashMap<String, (Option<[f32; 3]>, Option<Texture>)>;

fn read_looks(text: &str, looks: &mut Looks) {
    let mut material = "";
    for line in text.lines() {
        match statement(line) {
            ("newmtl", name) => material = name,
            ("Kd" | "kd", rest) => {
                if let Ok(color) = vector(&mut rest.split_whitespace()) {
                    let color = color.clamp(Vec3::ZERO, Vec3::ONE).to_array();
                    looks.entry(material.to_owned()).or_default().0 = Some(color);
                }
            }
            ("map_Kd" | "map_kd", rest) => {
                // Options come before the name, which then cannot be told from them if it has a space.
                let name = rest.split_whitespace().next_back().filter(|_| rest.starts_with('-'));
                let texture = Texture::File(name.unwrap_or(rest).to_owned());
                looks.entry(material.to_owned()).or_default().1 = Some(texture);
            }
            _ => {}
        }
    }
}
