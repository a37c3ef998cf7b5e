//! A folder with a small machine, a mesh and a volume, in which scenes are loaded and run.

use std::path::{Path, PathBuf};

use glam::DVec3;
use hotwork_core::Diagnostics;
use hotwork_mesh::{TriMesh, write_stl};
use hotwork_record::{BilletResult, Finding, Recording, StepRecord, Writer, channels};
use hotwork_scene::{Control, Loaded, Model, Outcome, load, run};
use hotwork_vdb::{Grid, Volume};

/// A column that turns, with a hook 1 m out and 1 m up that is lowered by `drop`.
const HOIST: &str = r#"<robot name="hoist">
  <link name="base"><visual><geometry><cylinder radius="0.1" length="0.2"/></geometry></visual></link>
  <link name="jib"/><link name="hook"/><link name="flange"/><link name="weight"/><link name="fan"/>
  <joint name="slew" type="revolute"><parent link="base"/><child link="jib"/>
    <origin xyz="0 0 1"/><axis xyz="0 0 1"/><limit lower="-3.14159" upper="3.14159" velocity="2"/></joint>
  <joint name="drop" type="prismatic"><parent link="jib"/><child link="hook"/>
    <origin xyz="1 0 0"/><axis xyz="0 0 -1"/><limit lower="0" upper="1" velocity="1.5"/></joint>
  <joint name="tool" type="fixed"><parent link="hook"/><child link="flange"/></joint>
  <joint name="lift" type="prismatic"><parent link="jib"/><child link="weight"/><mimic joint="drop"/></joint>
  <joint name="spin" type="continuous"><parent link="base"/><child link="fan"/></joint>
</robot>"#;

pub const MACHINE: &str = "[[machine]]\nname = \"arm\"\nfile = \"hoist.urdf\"\n";

/// A pin that is small enough to solve in moments.
pub const PIN: &str = r#"[[billet]]
name = "pin"
steel = "4140"
shape = { kind = "cylinder", diameter = "10 mm", length = "20 mm" }
refinement = 0.5
"#;

pub struct Shop(tempfile::TempDir);

impl Shop {
    pub fn new() -> Self {
        let shop = Self(tempfile::tempdir().unwrap());
        shop.write("hoist.urdf", HOIST);
        let mut stl = Vec::new();
        write_stl(&TriMesh::cuboid(DVec3::new(0.4, 0.2, 0.1)), 0.001, &mut stl).unwrap();
        shop.write("guard.stl", stl);
        shop.write_volume("smoke.vdb", 0.5);
        shop
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        std::fs::write(self.path(name), contents).unwrap();
        self.path(name)
    }

    /// A cube of 8 voxels a side, with a `heat` of 300 and then this `density`.
    pub fn write_volume(&self, name: &str, density: f32) {
        let grid =
            |name, value| Grid::from_dense([8; 3], &[value; 512], 0.0).unwrap().with_name(name);
        Volume::new([grid("heat", 300.0), grid("density", density)]).save(self.path(name)).unwrap();
    }

    pub fn load(&self, text: &str, overrides: &[&str]) -> Result<Loaded, Diagnostics> {
        let overrides: Vec<String> = overrides.iter().map(|flag| (*flag).to_owned()).collect();
        load(&self.write("scene.toml", text), &overrides)
    }

    pub fn model(&self, text: &str) -> Model {
        self.load(text, &[]).unwrap_or_else(|errors| panic!("{errors}")).model
    }

    pub fn run(&self, text: &str) -> Recording {
        open(record(&self.model(text), Control::default()).0)
    }
}

pub fn record(model: &Model, control: Control) -> (Vec<u8>, Outcome) {
    let mut bytes = Vec::new();
    let outcome = run(model, Writer::new(&mut bytes).unwrap(), control).unwrap();
    (bytes, outcome)
}

pub fn open(bytes: Vec<u8>) -> Recording {
    Recording::from_bytes(bytes).unwrap()
}

/// `[[step]]` tables from one line each, with `;` between keys.
pub fn steps(lines: &[&str]) -> String {
    lines.iter().map(|line| format!("[[step]]\n{}\n", line.replace("; ", "\n"))).collect()
}

pub fn step_records(recording: &Recording) -> Vec<StepRecord> {
    recording.samples(&channels::steps()).unwrap().into_iter().map(|(_, step)| step).collect()
}

pub fn findings(recording: &Recording) -> Vec<Finding> {
    recording.samples(&channels::findings()).unwrap().into_iter().map(|(_, found)| found).collect()
}

pub fn kinds(recording: &Recording) -> Vec<String> {
    findings(recording).into_iter().map(|finding| finding.kind).collect()
}

pub fn result(recording: &Recording, billet: &str) -> BilletResult {
    recording.last(&channels::billet_result(billet)).unwrap().unwrap()
}

/// A path in the folder of outside data.
pub fn data(path: &str) -> PathBuf {
    Path::new(&std::env::var_os("HOTWORK_TEST_DATA").expect("HOTWORK_TEST_DATA is set")).join(path)
}
