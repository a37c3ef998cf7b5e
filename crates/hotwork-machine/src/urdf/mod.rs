//! URDF files, read as ROS reads them.
//!
//! Links, joints, inertia, geometry and colours are read; transmissions and simulators' own elements
//! are passed over. Every error is collected, with its line.

mod geometry;
mod inertia;
mod joint;
mod package;
mod tree;

use std::collections::HashMap;
use std::path::Path;

use glam::{DAffine3, DQuat, DVec3, EulerRot};
use hotwork_core::xml::{self, Node, XmlError, child, children};
use hotwork_core::{Diagnostic, Diagnostics, Source, extension, printable, read_text};

pub(crate) use self::package::Packages;
use crate::{Machine, xacro};

pub(crate) const MAX_FILE_BYTES: u64 = 16 << 20;
const MAX_LINKS: usize = 2000;
/// After this many errors the rest add nothing.
const MAX_ERRORS: usize = 50;
/// No length or angle of a machine is this large, and products of larger ones could overflow.
const MAX_NUMBER: f64 = 1e9;

/// Whether the name ends in `.urdf` or `.xacro`, in any letter case.
pub fn is_urdf_path(path: &Path) -> bool {
    matches!(extension(path).as_str(), "urdf" | "xacro")
}

pub(crate) fn not_xml(source: &Source, error: &XmlError) -> Diagnostic {
    Diagnostic::error(source.place(error.offset..error.offset), format!("the file {}", error.cause))
        .with_mend("mend it there, or copy the file again")
}

/// The file's URDF text. That of a xacro file is its expansion, in which later errors are then shown.
fn source(path: &Path, packages: &Packages) -> Result<Source, Diagnostic> {
    let text = read_text(path, MAX_FILE_BYTES)?;
    let uses_macros = |tidy: xml::Tidy| {
        tidy.parse().is_ok_and(|document| {
            document.descendants().any(|node| node.tag_name().name().starts_with("xacro_"))
        })
    };
    let is_xacro = extension(path) == "xacro";
    Ok(match is_xacro || text.contains("<xacro:") && xml::tidy(&text).is_ok_and(uses_macros) {
        true => Source::new(
            format!("{} (expanded)", path.display()),
            xacro::expand(path, text, packages)?,
        ),
        false => Source::new(path.display().to_string(), text),
    })
}

/// Reads a machine and its meshes, from URDF or xacro.
///
/// `package://NAME/...` is looked for under `package_root`, and then in each folder from the file's
/// own upwards.
pub fn load_urdf(path: &Path, package_root: Option<&Path>) -> Result<Machine, Diagnostics> {
    let packages = Packages::new(path, package_root);
    let source = source(path, &packages)?;
    let tidy = xml::tidy(source.text()).map_err(|error| not_xml(&source, &error))?;
    let document = tidy.parse().map_err(|error| not_xml(&source, &error))?;
    let mut reader = Reader {
        source: &source,
        packages,
        colors: HashMap::new(),
        triangles: 0,
        errors: Vec::new(),
        doubts: Vec::new(),
    };
    match reader.robot(document.root_element()) {
        Some(machine) if reader.errors.is_empty() => Ok(machine),
        _ => {
            reader.errors.sort_by_key(|error| error.place.line);
            Err(Diagnostics(reader.errors))
        }
    }
}

struct Reader<'a> {
    source: &'a Source,
    packages: Packages,
    /// The colours of named materials, as linear RGB.
    colors: HashMap<&'a str, [f32; 3]>,
    triangles: usize,
    errors: Vec<Diagnostic>,
    /// Of inertias.
    doubts: Vec<Diagnostic>,
}

impl<'a> Reader<'a> {
    /// Notes an error at an element. It gives `None`, so that a reader can end with it.
    fn fail<T>(
        &mut self,
        node: Node,
        message: impl Into<String>,
        mend: impl Into<String>,
    ) -> Option<T> {
        if self.errors.len() < MAX_ERRORS {
            self.errors
                .push(Diagnostic::error(self.source.place(node.range()), message).with_mend(mend));
        }
        None
    }

    fn robot(&mut self, robot: Node<'a, 'a>) -> Option<Machine> {
        if robot.tag_name().name() != "robot" {
            let message = format!(
                "the file starts with <{}>, so it is not URDF",
                printable(robot.tag_name().name())
            );
            return self.fail(robot, message, "give a URDF file, which starts with <robot>");
        }
        let link_count = children(robot, "link").count();
        if !(1..=MAX_LINKS).contains(&link_count) || children(robot, "joint").count() > MAX_LINKS {
            let mend = format!("a machine has from 1 to {MAX_LINKS} links, and one joint fewer");
            return self.fail(
                robot,
                format!(
                    "the robot has {link_count} links and {} joints",
                    children(robot, "joint").count()
                ),
                mend,
            );
        }
        self.name_colors(robot);
        let links: Vec<_> =
            children(robot, "link").map(|node| self.link(node).map(|link| (node, link))).collect();
        let joints: Vec<_> = children(robot, "joint").map(|node| self.joint(node)).collect();
        let (links, joints) = (
            links.into_iter().collect::<Option<_>>()?,
            joints.into_iter().collect::<Option<Vec<_>>>()?,
        );
        self.tree(robot.attribute("name").unwrap_or_default(), links, &joints)
    }

    fn text(&mut self, node: Node<'a, 'a>, attribute: &str) -> Option<&'a str> {
        let tag = node.tag_name().name();
        node.attribute(attribute).map(str::trim).or_else(|| {
            self.fail(
                node,
                format!("<{tag}> has no `{attribute}`"),
                format!("add {attribute}=\"...\""),
            )
        })
    }

    fn element(&mut self, node: Node<'a, 'a>, name: &'static str) -> Option<Node<'a, 'a>> {
        let tag = node.tag_name().name();
        child(node, name).or_else(|| self.fail(node, format!("<{tag}> has no <{name}>"), "add one"))
    }

    /// An attribute of `N` numbers. Without a default it must be there.
    fn numbers<const N: usize>(
        &mut self,
        node: Node<'a, 'a>,
        attribute: &str,
        default: Option<[f64; N]>,
    ) -> Option<[f64; N]> {
        if default.is_some() && !node.has_attribute(attribute) {
            return default;
        }
        let text = self.text(node, attribute)?;
        // Limits are often written as 1e16 or inf to mean that there is none.
        let largest = if node.tag_name().name() == "limit" { f64::INFINITY } else { MAX_NUMBER };
        let number = |word: &str| word.parse().ok().filter(|value: &f64| value.abs() <= largest);
        let values: Option<Vec<f64>> = text.split_whitespace().map(number).collect();
        values.and_then(|values| values.try_into().ok()).or_else(|| {
            let mend = match N {
                _ if text.contains('$') => {
                    "that is a xacro formula: end the file's name in `.xacro`".to_owned()
                }
                1 => "write one finite number, with a decimal point".to_owned(),
                _ => {
                    format!("write {N} finite numbers with decimal points, and spaces between them")
                }
            };
            self.fail(node, format!("`{attribute}` is \"{}\"", printable(text)), mend)
        })
    }

    /// The pose that an element's `<origin>` gives it. Roll, pitch and yaw turn about fixed X, Y and Z.
    fn origin(&mut self, node: Node<'a, 'a>) -> Option<DAffine3> {
        let Some(origin) = child(node, "origin") else {
            return Some(DAffine3::IDENTITY);
        };
        let translation = DVec3::from(self.numbers(origin, "xyz", Some([0.0; 3]))?);
        let rotation = if origin.has_attribute("quat_xyzw") {
            let unit = glam::DVec4::from(self.numbers(origin, "quat_xyzw", None)?).try_normalize();
            DQuat::from_vec4(unit.or_else(|| {
                self.fail(origin, "`quat_xyzw` is zero", "write \"0 0 0 1\" for no turn")
            })?)
        } else {
            let [roll, pitch, yaw] = self.numbers(origin, "rpy", Some([0.0; 3]))?;
            DQuat::from_euler(EulerRot::ZYX, yaw, pitch, roll)
        };
        Some(DAffine3::from_rotation_translation(rotation, translation))
    }
}
