//! The keys of the things that stand in a scene.

use glam::{DQuat, DVec3, Vec3};
use hotwork_core::Dimension::{Frequency, Length, PerLength};
use hotwork_core::Kelvin;
use hotwork_record::Tick;
use serde_json::json;

use super::{ANY_TIME, SHOP_TEMPERATURE};
use crate::document::Entry;
use crate::format::{
    Color, Field, Flag, LengthUnit, List, Map, Number, OneOf, Quantity, Rotation, Scale, Table,
    Text, TextOrInteger, Vector, choice, keys,
};
use crate::media::{Hearth, Quenchant};

const MESH_SIZE: Quantity = Quantity(Length, "0.01 mm", "10000 km");
const BILLET_SIZE: Quantity = Quantity(Length, "0.05 mm", "100 m");

/// Joints by name, each with an angle or a length.
pub(super) fn joint_positions() -> Map {
    Map {
        each: json!({ "type": "string", "examples": ["90 deg", "50 mm"] }),
        example: "{ J1 = \"90 deg\" }",
    }
}

fn sides() -> OneOf<DVec3> {
    OneOf(vec![
        ("+x", DVec3::X),
        ("-x", DVec3::NEG_X),
        ("+y", DVec3::Y),
        ("-y", DVec3::NEG_Y),
        ("+z", DVec3::Z),
    ])
}

keys! {
    /// `[[volume]]`
    struct VolumeKeys {
        /// A volume file, or a numbered sequence such as `smoke_####.vdb`.
        file: String = required(Text),
        /// Its name.
        name: String = optional(Text),
        /// The grid that is the density. By default `density`, or else the file's first.
        grid: String = optional(Text),
        /// Extinction per metre where the density is 1. By default, one that shows the shape.
        extinction: f64 = optional(Quantity(PerLength, "0 /m", "1e6 /m")),
        /// The share of extinction that is scattering: a number, or linear RGB. By default 0.9.
        albedo: Vec3 = optional(Color),
        /// Which way light scatters. By default, all ways alike.
        phase: PhaseKeys = optional(PhaseKeys::format()),
        /// Moves it from where its file puts it, in metres.
        position: DVec3 = optional(Vector::Position),
        /// Turns it about X, Y and Z in turn.
        rotation: DQuat = optional(Rotation),
        /// Scales it about its file's origin, before it is turned.
        scale: DVec3 = optional(Scale),
        /// Frames of a sequence in each second. By default 24 Hz.
        rate: f64 = optional(Quantity(Frequency, "0.001 Hz", "10000 Hz")),
        /// When a sequence's first frame appears. By default at the start.
        start: Tick = optional(ANY_TIME),
        /// Whether a sequence starts again after its last frame. By default that frame stays.
        r#loop: bool = optional(Flag),
    }

    /// `phase` with `kind = "isotropic"`
    struct IsotropicKeys {}

    /// `phase` with `kind = "hg"`
    struct HenyeyGreensteinKeys {
        /// The mean cosine of the angle of scattering: above 0 is forwards.
        g: f64 = required(Number(-0.999, 0.999)),
    }

    /// `[[mesh]]`
    struct MeshKeys {
        /// An STL, OBJ or COLLADA file. Give this or `shape`.
        file: String = optional(Text),
        /// Its name.
        name: String = optional(Text),
        /// The unit of an STL or OBJ file. By default `m`.
        unit: f64 = optional(LengthUnit),
        /// A simple shape about its own middle. Give this or `file`.
        shape: MeshShapeKeys = optional(MeshShapeKeys::format()),
        /// How it looks.
        material: MaterialKeys = optional(Table::<MaterialKeys>::OF_KEYS),
        /// A link that it rides on, such as `arm.flange`. Its position and rotation are then in that link's frame.
        attach: String = optional(Text),
        /// Where its origin stands, in metres.
        position: DVec3 = optional(Vector::Position),
        /// Turns it about X, Y and Z in turn.
        rotation: DQuat = optional(Rotation),
        /// Scales it about its origin, before it is turned.
        scale: DVec3 = optional(Scale),
    }

    /// A mesh's `shape` with `kind = "box"`
    struct BoxKeys {
        /// Its sides along X, Y and Z, in metres.
        size: DVec3 = required(Vector::Size),
        /// The radius of its edges. By default they are sharp.
        fillet: f64 = optional(MESH_SIZE),
    }

    /// A mesh's `shape` with `kind = "cylinder"`
    struct RodKeys {
        /// Across.
        diameter: f64 = required(MESH_SIZE),
        /// Along Z.
        length: f64 = required(MESH_SIZE),
    }

    /// A mesh's `shape` with `kind = "sphere"`
    struct SphereKeys {
        /// Across.
        diameter: f64 = required(MESH_SIZE),
    }

    /// A mesh's `material`
    struct MaterialKeys {
        /// Reflectance: a number, or linear RGB. By default the file's own colours, or else grey.
        color: Vec3 = optional(Color),
        /// From 0, a mirror, to 1. By default 0.6.
        roughness: f64 = optional(Number::FRACTION),
        /// From 0, paint or stone, to 1, bare metal. By default 0.
        metallic: f64 = optional(Number::FRACTION),
        /// The gloss of a non-metal, from 0, perfectly matt, to 1, the default.
        specular: f64 = optional(Number::FRACTION),
        /// Stretches what is drawn about the mesh's origin, before `scale` and `rotation`.
        local_scale: DVec3 = optional(Scale),
    }

    /// `[[machine]]`
    struct MachineKeys {
        /// A URDF file.
        file: String = required(Text),
        /// Its name, by which steps and attachments refer to it.
        name: String = optional(Text),
        /// The folder that holds the packages of `package://` paths. By default they are found by walking up from the file.
        package_root: String = optional(Text),
        /// Where its root link stands, in metres.
        position: DVec3 = optional(Vector::Position),
        /// Turns it about X, Y and Z in turn.
        rotation: DQuat = optional(Rotation),
        /// Where its joints start. One that is left out starts at 0.
        joints: Vec<Entry> = optional(joint_positions()),
    }

    /// `[[billet]]`
    struct BilletKeys {
        /// A grade such as `4140`, a composition in weight per cent such as `C=0.41,Mn=0.63,Cr=1.0`, or a `.toml` grade file.
        steel: String = required(TextOrInteger),
        /// Its name, by which steps and the report refer to it.
        name: String = optional(Text),
        /// Its shape, about its own middle.
        shape: BilletShapeKeys = required(BilletShapeKeys::format()),
        /// Its temperature at the start, at which it is in equilibrium. By default that of the air.
        temperature: Kelvin = optional(SHOP_TEMPERATURE),
        /// A link that holds it at the start, such as `arm.flange`. Its position and rotation are then in that link's frame.
        attach: String = optional(Text),
        /// Where its middle is, in metres.
        position: DVec3 = optional(Vector::Position),
        /// Turns it about X, Y and Z in turn.
        rotation: DQuat = optional(Rotation),
        /// The size of every cell. By default cells are thin at the surface and wider inside.
        cell: f64 = optional(BILLET_SIZE),
        /// Divides the size of every cell. Try 2 to see whether a result has converged.
        refinement: f64 = optional(Number(0.25, 16.0)),
        /// 0.8 for scaled steel, the default, and about 0.3 for bright steel.
        emissivity: f64 = optional(Number::FRACTION),
        /// Points whose temperature is recorded, besides the core and the surface.
        probe: Vec<Field<ProbeKeys>> = optional(List(Table::<ProbeKeys>::OF_KEYS)),
        /// A coat of clay on part of it, which slows the quench there.
        clay: ClayKeys = optional(Table::<ClayKeys>::OF_KEYS),
    }
    later ["flow_stress"];

    /// A billet's `shape` with `kind = "bar"`
    struct BarKeys {
        /// Along X.
        length: f64 = required(BILLET_SIZE),
        /// Along Y.
        width: f64 = required(BILLET_SIZE),
        /// Along Z.
        thickness: f64 = required(BILLET_SIZE),
    }

    /// A billet's `shape` with `kind = "cylinder"`
    struct CylinderKeys {
        /// Across.
        diameter: f64 = required(BILLET_SIZE),
        /// Along Z.
        length: f64 = required(BILLET_SIZE),
    }

    /// A billet's `shape` with `kind = "tube"`
    struct TubeKeys {
        /// Across the outside.
        diameter: f64 = required(BILLET_SIZE),
        /// Across the hole.
        bore: f64 = required(BILLET_SIZE),
        /// Along Z.
        length: f64 = required(BILLET_SIZE),
    }

    /// A billet's `shape` with `kind = "blade"`
    struct BladeKeys {
        /// Of a drop point, along X. Give this and `width`, or `outline`.
        length: f64 = optional(BILLET_SIZE),
        /// Of a drop point, from edge to spine, along Y.
        width: f64 = optional(BILLET_SIZE),
        /// Stations from heel to tip, each as its X, the Y of the edge and the Y of the spine, in metres.
        outline: Vec<Field<DVec3>> = optional(List(Vector::Position)),
        /// Of the spine at the heel, along Z.
        thickness: f64 = required(BILLET_SIZE),
        /// Of the stock at the tip. By default the blade does not taper.
        tip_thickness: f64 = optional(BILLET_SIZE),
        /// The thickness left at the edge.
        edge: f64 = required(BILLET_SIZE),
        /// How far the bevel reaches from the edge. By default all the way to the spine.
        bevel: f64 = optional(BILLET_SIZE),
    }

    /// A billet's `shape` with `kind = "mesh"`
    struct SolidKeys {
        /// An STL, OBJ or COLLADA file of one closed solid.
        file: String = required(Text),
        /// The unit of an STL or OBJ file, which must be given for them.
        unit: f64 = optional(LengthUnit),
    }

    /// A billet's `clay`
    struct ClayKeys {
        /// How thick the coat is.
        thickness: f64 = required(Quantity(Length, "0.01 mm", "50 mm")),
        /// The lowest corner of the box whose part of the surface is coated, in metres in the billet's own axes.
        position: DVec3 = required(Vector::Position),
        /// That box's sides, in metres.
        size: DVec3 = required(Vector::Size),
    }

    /// A billet's `probe`
    struct ProbeKeys {
        /// The name of its curve.
        name: String = required(Text),
        /// Where it is, in metres from the billet's middle, in the billet's own axes.
        position: DVec3 = required(Vector::Position),
    }

    /// `[[zone]]` with `kind = "furnace"`
    struct FurnaceKeys {
        /// Its name.
        name: String = optional(Text),
        /// The lowest corner of the chamber, in metres.
        position: DVec3 = optional(Vector::Position),
        /// The chamber's sides along X, Y and Z, in metres.
        size: DVec3 = required(Vector::Size),
        /// The temperature of its walls and its air.
        temperature: Kelvin = required(SHOP_TEMPERATURE),
        /// What it holds: still air in a `furnace`, the default, a `forge`'s flame, or a `vacuum`.
        medium: Hearth = optional(Hearth::all()),
        /// The side that is drawn open. By default the one that faces the first machine, or else `-y`.
        opening: DVec3 = optional(sides()),
        /// Whether it is drawn. By default it is.
        visible: bool = optional(Flag),
        /// Whether it is drawn on legs that reach z = 0. By default it is.
        legs: bool = optional(Flag),
    }

    /// `[[zone]]` with `kind = "tank"`
    struct TankKeys {
        /// Its name.
        name: String = optional(Text),
        /// The lowest corner of the liquid, in metres.
        position: DVec3 = optional(Vector::Position),
        /// The liquid's sides along X, Y and Z, in metres.
        size: DVec3 = required(Vector::Size),
        /// What it holds.
        medium: &'static Quenchant = required(Quenchant::liquids()),
        /// The liquid's temperature. By default 50 C for oil, 20 C for water and brine, and 230 C for salt.
        temperature: Kelvin = optional(SHOP_TEMPERATURE),
        /// How hard it is stirred, from 0, still, to 1, violently. By default it is still.
        agitation: f64 = optional(Number::FRACTION),
        /// A CSV file of surface temperature and heat transfer coefficient, in place of the built-in curve.
        curve: String = optional(Text),
        /// Whether it is drawn. By default it is.
        visible: bool = optional(Flag),
        /// Whether it is drawn on legs that reach z = 0. By default it is.
        legs: bool = optional(Flag),
    }
}

choice! {
    /// A volume's `phase`
    enum PhaseKeys by "kind" {
        /// Light scatters all ways alike.
        "isotropic" => Isotropic(IsotropicKeys),
        /// The phase function of Henyey and Greenstein.
        "hg" => HenyeyGreenstein(HenyeyGreensteinKeys),
    }

    /// A mesh's `shape`
    enum MeshShapeKeys by "kind" {
        /// A box.
        "box" => Box(BoxKeys),
        /// A cylinder with its axis along Z.
        "cylinder" => Cylinder(RodKeys),
        /// A sphere.
        "sphere" => Sphere(SphereKeys),
    }

    /// A billet's `shape`
    enum BilletShapeKeys by "kind" {
        /// A rectangular bar.
        "bar" => Bar(BarKeys),
        /// A round bar or a disc, with its axis along Z.
        "cylinder" => Cylinder(CylinderKeys),
        /// A tube or a ring, with its axis along Z.
        "tube" => Tube(TubeKeys),
        /// A single-edged blade, with its tip towards +X and its edge towards -Y.
        "blade" => Blade(BladeKeys),
        /// Whatever a closed mesh encloses.
        "mesh" => Mesh(SolidKeys),
    }

    /// `[[zone]]`
    enum ZoneKeys by "kind" {
        /// A chamber with hot walls.
        "furnace" => Furnace(FurnaceKeys),
        /// A bath of liquid.
        "tank" => Tank(TankKeys),
    }
}
