//! What a run found. It is stored as JSON, so a field added later needs a default.

use serde::{Deserialize, Serialize};

use crate::{RecordError, Sample, Tick};

/// One step of the scene, written when it ends or is cut short.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct StepRecord {
    /// The scene's `do`, such as `move` or `quench`.
    pub action: String,
    /// The scene's name for it.
    pub name: Option<String>,
    /// What it does in words, such as "Quench bar in oil at 50 °C".
    pub description: String,
    /// When it began.
    pub start: Tick,
    /// When it ended.
    pub end: Tick,
    /// Something moves, so a film shows it at its true speed if it can.
    pub moving: bool,
    /// What it took, if it is a step of forging.
    pub forging: Option<crate::ForgingStep>,
    /// Its station's place in [`crate::ControlInfo::stations`], if the scene has stations.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub station: Option<usize>,
    /// Which of its station's rounds it is in, counted from 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub round: Option<u64>,
    /// The time that it should take.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub planned: Option<Tick>,
    /// The tag that ended its wait, or what kept it from starting or going on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
}

/// How much a finding matters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    /// Worth knowing.
    #[default]
    Note,
    /// The result may not be what was meant.
    Warning,
    /// The cell would not work. The run's exit status is 1.
    Fault,
}

/// Something that the user should know, written at the tick when it happened.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Finding {
    /// A fixed word for scripts, such as `overspeed`.
    pub kind: String,
    /// How much it matters.
    pub severity: Severity,
    /// The cause and the mend, in plain words.
    pub message: String,
    /// The billet that it lies in, if it has a place.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub billet: Option<String>,
    /// That place, in the billet's own axes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub place_mm: Option<[f64; 3]>,
    /// When it happened, if that was before it could be written.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub since: Option<Tick>,
    /// The two parts, if it is about their clearance.
    #[serde(flatten)]
    pub contact: Option<crate::machines::Contact>,
    /// The keys of the scene that it came from.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub inputs: Vec<crate::machines::Input>,
}

impl Finding {
    /// One with no place, parts or inputs.
    pub fn new(kind: &str, severity: Severity, message: String) -> Self {
        Self { kind: kind.to_owned(), severity, message, ..Self::default() }
    }
}

/// The least, the volume-weighted mean and the most of a field.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Spread {
    /// The least.
    pub min: f64,
    /// The mean.
    pub mean: f64,
    /// The most.
    pub max: f64,
}

/// A billet as it stands at the end of a run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct BilletResult {
    /// Its volume.
    pub volume_m3: f64,
    /// Its bounding box in its own axes.
    pub size_m: [f64; 3],
    /// Its temperature.
    pub temperature_k: Spread,
    /// Its Vickers hardness.
    pub hv: Spread,
    /// Mean fractions in the order of [`crate::channels::phases`].
    pub phases: [f64; 4],
    /// Heat that left through its surface, less what entered.
    pub heat_lost_j: f64,
    /// How far its enthalpy fell. The difference from `heat_lost_j` is the solver's error.
    pub enthalpy_drop_j: f64,
    /// Cuts through it.
    pub sections: Vec<Section>,
    /// Its hardness along lines through its core.
    pub profiles: Vec<Profile>,
    /// The Vickers hardness at its core, and at the surface nearest to that.
    pub core_and_surface_hv: Option<[f64; 2]>,
    /// The ASTM number of its austenite grain, present or former. Lower is coarser.
    pub grain_number: Option<Spread>,
    /// The grain number of its steel when not overheated.
    pub fine_grain_number: Option<f64>,
    /// The deepest that a bare surface can have lost a tenth of its carbon.
    pub decarburised_depth_m: f64,
    /// The mean thickness of the cells at its surface, which is the finest skin that it can show.
    pub surface_cell_m: f64,
    /// Where its steel transforms on continuous cooling.
    pub cooling_diagram: Vec<Boundary>,
    /// How far its hardness may be from a real heat's, in HRC: the model's mean error on grades
    /// that it was not fitted to.
    pub uncertainty_hrc: Option<f64>,
    /// What forging did to it, if any step forges it.
    pub forging: Option<crate::ForgingResult>,
    /// Its stress, warp and crack, if they were solved.
    pub stress: Option<StressResult>,
}

/// What a billet is left with, and the worst that it went through. Tensors are XX, YY, ZZ, XY, YZ and
/// ZX in its own axes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct StressResult {
    /// The name of its longest axis, such as `X`.
    pub long_axis: String,
    /// How far its ends have moved against its middle, across that axis.
    pub bow_m: [f64; 3],
    /// Where most of that points, in words, such as "the spine" or "+Z".
    pub bow_towards: String,
    /// The furthest that its surface lies from its first shape, even growth aside.
    pub out_of_true_m: f64,
    /// Its even growth over annealed steel at the same temperature, as a share of its size.
    pub growth: f64,
    /// Its outline as it was, and how that has moved, in the plane of the bow.
    pub outline: WarpedOutline,
    /// The least and the largest principal stress anywhere in it.
    pub range_pa: [f64; 2],
    /// The stress at its core.
    pub core_pa: [f64; 6],
    /// The stress at the surface nearest to that.
    pub surface_pa: [f64; 6],
    /// The nearest that a tension came to the fracture strength, as a share of it.
    pub peak_share: f64,
    /// That tension.
    pub peak_tension_pa: f64,
    /// Where that was.
    pub peak_place_m: [f64; 3],
    /// Its first crack.
    pub crack: Option<CrackResult>,
}

/// A cut through a billet, with its warp.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct WarpedOutline {
    /// The billet's axes that run to the right and up.
    pub axes: [String; 2],
    /// Closed loops. Each point is right and up as it was, and then how far it has moved.
    pub loops_m: Vec<Vec<[f32; 4]>>,
}

/// A crack, which is a disc.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct CrackResult {
    /// Where it started.
    pub place_m: [f64; 3],
    /// The unit vector across it.
    pub normal: [f64; 3],
    /// How far it has run.
    pub reach_m: f64,
    /// Whether it has parted the billet.
    pub severe: bool,
}

/// Hardness along a line.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Profile {
    /// Where the line runs, such as "Through the thickness".
    pub title: String,
    /// The billet's axis that it runs along, such as `Z`.
    pub axis: String,
    /// The position on that axis in metres, and the Vickers hardness there.
    pub points: Vec<[f64; 2]>,
    /// The normal stress along X, Y and Z at each of those points, if it was solved.
    pub stress_pa: Vec<[f32; 3]>,
}

/// One line of a continuous-cooling transformation diagram.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Boundary {
    /// What starts there, such as "Pearlite".
    pub product: String,
    /// Seconds since the steel fell through Ae3, and kelvin.
    pub points: Vec<[f64; 2]>,
}

/// Fields on a plane through a billet, on a regular grid of pixels, row by row from the top.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Section {
    /// Where the cut lies, such as "Along the axis".
    pub title: String,
    /// The billet's axes that run to the right and up, such as `X` and `Z`.
    pub axes: [String; 2],
    /// The width and height that the pixels cover, which are those of the billet's bounding box.
    pub size_m: [f64; 2],
    /// Columns and rows. Pixels need not be square.
    pub pixels: [usize; 2],
    /// Vickers hardness; none outside the steel.
    pub hv: Vec<Option<f32>>,
    /// The fraction of martensite; none outside the steel.
    pub martensite: Vec<Option<f32>>,
    /// The normal stress along the billet's longest axis; none outside the steel. Empty unless solved.
    pub stress_mpa: Vec<Option<f32>>,
    /// Equivalent plastic strain; none outside the steel. Empty unless it was forged.
    pub strain: Vec<Option<f32>>,
    /// The diameter of the grain, likewise.
    pub grain_um: Vec<Option<f32>>,
    /// The closed loops that bound the steel, in metres right and up from the middle of the pixels.
    pub outline_m: Vec<Vec<[f32; 2]>>,
}

/// The bytes of a file for another program.
#[derive(Clone, Debug, PartialEq)]
pub struct Export(pub Vec<u8>);

impl Sample for Export {
    fn encode(&self) -> Vec<u8> {
        self.0.clone()
    }

    fn decode(bytes: &[u8]) -> Result<Self, RecordError> {
        Ok(Self(bytes.to_vec()))
    }
}
