//! The dimensions that a quantity can have, and the units of each.

use std::f64::consts::{PI, TAU};

/// What a quantity measures. Each says the SI or photometric unit that it is parsed into.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dimension {
    /// Metres.
    Length,
    /// Seconds.
    Time,
    /// Kelvin, on the absolute scale.
    Temperature,
    /// Radians.
    Angle,
    /// Pascals: a pressure or a stress.
    Pressure,
    /// Kilograms.
    Mass,
    /// Newtons.
    Force,
    /// Joules.
    Energy,
    /// Metres a second.
    Speed,
    /// Hertz.
    Frequency,
    /// Per metre, as an extinction coefficient is.
    PerLength,
    /// W/(m² K).
    HeatTransfer,
    /// cd/m².
    Luminance,
    /// Lux.
    Illuminance,
    /// Candela.
    LuminousIntensity,
    /// m²/s: a kinematic viscosity.
    Viscosity,
    /// Metres of rain a second.
    Rainfall,
    /// Newton metres.
    Torque,
    /// Radians a second.
    AngularSpeed,
    /// m/s².
    Acceleration,
    /// rad/s².
    AngularAcceleration,
    /// kg m².
    MomentOfInertia,
    /// N/m.
    Stiffness,
    /// N m/rad.
    TorsionalStiffness,
    /// N s/m.
    Drag,
    /// N m s/rad.
    TorsionalDrag,
    /// N m/A.
    TorquePerCurrent,
    /// Ohms.
    Resistance,
    /// K/W.
    ThermalResistance,
    /// m³/s.
    Flow,
    /// kg/m³.
    Density,
    /// Watts.
    Power,
}

/// One unit: `si = (value + offset) * times / per`. Dividing keeps "20 mm" the nearest float to 0.02.
pub(crate) struct Unit {
    /// Spellings with no spaces, the usual one first.
    pub names: &'static [&'static str],
    offset: f64,
    times: f64,
    per: f64,
}

impl Unit {
    const fn new(names: &'static [&'static str], times: f64, per: f64) -> Self {
        Self { names, offset: 0.0, times, per }
    }

    const fn from(self, offset: f64) -> Self {
        Self { offset, ..self }
    }

    pub fn to_si(&self, value: f64) -> f64 {
        (value + self.offset) * self.times / self.per
    }
}

/// The pound-force in newtons: 0.453 592 37 kg under standard gravity.
const POUND_FORCE_N: f64 = 4.448_221_615_260_5;
const SQUARE_INCH_M2: f64 = 0.0254 * 0.0254;

const LENGTH: &[Unit] = &[
    Unit::new(&["mm", "millimetre", "millimeter"], 1.0, 1e3),
    Unit::new(&["cm", "centimetre", "centimeter"], 1.0, 1e2),
    Unit::new(&["m", "metre", "meter"], 1.0, 1.0),
    Unit::new(&["km", "kilometre", "kilometer"], 1e3, 1.0),
    Unit::new(&["um", "µm", "μm", "micron", "micrometre", "micrometer"], 1.0, 1e6),
    Unit::new(&["in", "inch", "inches", "\"", "″", "”"], 254.0, 1e4),
    Unit::new(&["ft", "foot", "feet", "'", "′"], 3048.0, 1e4),
    Unit::new(&["thou"], 254.0, 1e7),
];
const TIME: &[Unit] = &[
    Unit::new(&["s", "sec", "second"], 1.0, 1.0),
    Unit::new(&["min", "minute"], 60.0, 1.0),
    Unit::new(&["h", "hr", "hour"], 3600.0, 1.0),
    Unit::new(&["d", "day"], 86_400.0, 1.0),
    Unit::new(&["ms", "msec", "millisecond"], 1.0, 1e3),
    Unit::new(&["us", "µs", "μs", "microsecond"], 1.0, 1e6),
];
const TEMPERATURE: &[Unit] = &[
    Unit::new(
        &["C", "°C", "℃", "degC", "degreeC", "degreesC", "celsius", "°celsius", "degreescelsius"],
        1.0,
        1.0,
    )
    .from(273.15),
    Unit::new(
        &[
            "F",
            "°F",
            "℉",
            "degF",
            "degreeF",
            "degreesF",
            "fahrenheit",
            "°fahrenheit",
            "degreesfahrenheit",
        ],
        5.0,
        9.0,
    )
    .from(459.67),
    Unit::new(&["K", "°K", "kelvin"], 1.0, 1.0),
];
const ANGLE: &[Unit] = &[
    Unit::new(&["deg", "°", "degree"], PI, 180.0),
    Unit::new(&["rad", "radian"], 1.0, 1.0),
    Unit::new(&["turn", "rev"], TAU, 1.0),
];
const PRESSURE: &[Unit] = &[
    Unit::new(&["MPa", "N/mm2"], 1e6, 1.0),
    Unit::new(&["Pa"], 1.0, 1.0),
    Unit::new(&["kPa"], 1e3, 1.0),
    Unit::new(&["GPa"], 1e9, 1.0),
    Unit::new(&["bar"], 1e5, 1.0),
    Unit::new(&["psi"], POUND_FORCE_N, SQUARE_INCH_M2),
    Unit::new(&["ksi"], 1e3 * POUND_FORCE_N, SQUARE_INCH_M2),
];
const MASS: &[Unit] = &[
    Unit::new(&["kg", "kilogram"], 1.0, 1.0),
    Unit::new(&["g", "gram"], 1.0, 1e3),
    Unit::new(&["t", "tonne"], 1e3, 1.0),
    Unit::new(&["lb", "pound"], 0.453_592_37, 1.0),
];
const FORCE: &[Unit] = &[
    Unit::new(&["kN"], 1e3, 1.0),
    Unit::new(&["N", "newton"], 1.0, 1.0),
    Unit::new(&["MN"], 1e6, 1.0),
    Unit::new(&["lbf"], POUND_FORCE_N, 1.0),
    Unit::new(&["tf", "tonne-force"], 9806.65, 1.0),
    Unit::new(&["tonf", "ton-force"], 2000.0 * POUND_FORCE_N, 1.0),
];
const ENERGY: &[Unit] = &[
    Unit::new(&["J", "joule"], 1.0, 1.0),
    Unit::new(&["kJ"], 1e3, 1.0),
    Unit::new(&["ft-lbf", "ftlbf", "ft-lb", "ftlb"], 0.3048 * POUND_FORCE_N, 1.0),
];
const SPEED: &[Unit] = &[
    Unit::new(&["m/s"], 1.0, 1.0),
    Unit::new(&["mm/s"], 1.0, 1e3),
    Unit::new(&["m/min"], 1.0, 60.0),
    Unit::new(&["in/s"], 254.0, 1e4),
    Unit::new(&["ft/min"], 3048.0, 6e5),
    Unit::new(&["km/h"], 1e3, 3600.0),
    Unit::new(&["mph"], 1609.344, 3600.0),
];
const FREQUENCY: &[Unit] = &[Unit::new(&["Hz", "fps", "/s", "1/s", "hertz"], 1.0, 1.0)];
const PER_LENGTH: &[Unit] = &[
    Unit::new(&["/m", "1/m", "m-1", "perm"], 1.0, 1.0),
    Unit::new(&["/cm", "1/cm", "cm-1", "percm"], 1e2, 1.0),
    Unit::new(&["/mm", "1/mm", "mm-1", "permm"], 1e3, 1.0),
    Unit::new(&["/km", "1/km", "km-1", "perkm"], 1.0, 1e3),
];
const HEAT_TRANSFER: &[Unit] = &[
    Unit::new(&["W/m2K", "W/m2/K", "W/m2C", "W/m2°C", "W_m2_K", "W_m2K"], 1.0, 1.0),
    Unit::new(&["kW/m2K", "kW/m2/K"], 1e3, 1.0),
];
const LUMINANCE: &[Unit] =
    &[Unit::new(&["cd/m2", "nit"], 1.0, 1.0), Unit::new(&["kcd/m2"], 1e3, 1.0)];
const ILLUMINANCE: &[Unit] = &[
    Unit::new(&["lx", "lux"], 1.0, 1.0),
    Unit::new(&["klx", "klux"], 1e3, 1.0),
    Unit::new(&["fc", "footcandle"], 1.0, 0.3048 * 0.3048),
];
const LUMINOUS_INTENSITY: &[Unit] =
    &[Unit::new(&["cd", "candela"], 1.0, 1.0), Unit::new(&["kcd"], 1e3, 1.0)];
const TORQUE: &[Unit] = &[
    Unit::new(&["Nm", "N-m"], 1.0, 1.0),
    Unit::new(&["Ncm"], 1.0, 1e2),
    Unit::new(&["kNm"], 1e3, 1.0),
    Unit::new(&["lbf-in", "lbfin"], 0.0254 * POUND_FORCE_N, 1.0),
    Unit::new(&["lbf-ft", "lbfft"], 0.3048 * POUND_FORCE_N, 1.0),
];
const ANGULAR_SPEED: &[Unit] = &[
    Unit::new(&["rpm", "r/min", "rev/min"], TAU, 60.0),
    Unit::new(&["deg/s", "°/s"], PI, 180.0),
    Unit::new(&["rad/s"], 1.0, 1.0),
];
const ACCELERATION: &[Unit] = &[
    Unit::new(&["m/s2"], 1.0, 1.0),
    Unit::new(&["mm/s2"], 1.0, 1e3),
    Unit::new(&["in/s2"], 254.0, 1e4),
    Unit::new(&["ft/s2"], 3048.0, 1e4),
];
const ANGULAR_ACCELERATION: &[Unit] =
    &[Unit::new(&["deg/s2", "°/s2"], PI, 180.0), Unit::new(&["rad/s2"], 1.0, 1.0)];
const MOMENT_OF_INERTIA: &[Unit] = &[
    Unit::new(&["kgcm2"], 1.0, 1e4),
    Unit::new(&["kgm2"], 1.0, 1.0),
    Unit::new(&["gcm2"], 1.0, 1e7),
];
const STIFFNESS: &[Unit] = &[
    Unit::new(&["N/mm", "kN/m"], 1e3, 1.0),
    Unit::new(&["N/m"], 1.0, 1.0),
    Unit::new(&["N/um", "N/µm", "N/μm", "kN/mm"], 1e6, 1.0),
];
const TORSIONAL_STIFFNESS: &[Unit] = &[
    Unit::new(&["Nm/rad"], 1.0, 1.0),
    Unit::new(&["Nm/deg"], 180.0, PI),
    Unit::new(&["Nm/arcmin"], 10_800.0, PI),
];
const DRAG: &[Unit] = &[Unit::new(&["Ns/m"], 1.0, 1.0), Unit::new(&["Ns/mm"], 1e3, 1.0)];
const TORSIONAL_DRAG: &[Unit] =
    &[Unit::new(&["Nms/rad"], 1.0, 1.0), Unit::new(&["Nm/krpm"], 0.06, TAU)];
const TORQUE_PER_CURRENT: &[Unit] =
    &[Unit::new(&["Nm/A"], 1.0, 1.0), Unit::new(&["Ncm/A"], 1.0, 1e2)];
const RESISTANCE: &[Unit] = &[Unit::new(&["ohm", "Ω"], 1.0, 1.0)];
const THERMAL_RESISTANCE: &[Unit] = &[Unit::new(&["K/W", "C/W", "°C/W"], 1.0, 1.0)];
const FLOW: &[Unit] = &[
    Unit::new(&["l/min", "Nl/min", "lpm"], 1.0, 6e4),
    Unit::new(&["m3/h"], 1.0, 3600.0),
    Unit::new(&["gpm"], 3.785_411_784, 6e4),
    Unit::new(&["cfm", "scfm"], 0.028_316_846_592, 60.0),
];
const POWER: &[Unit] = &[
    Unit::new(&["kW"], 1e3, 1.0),
    Unit::new(&["W"], 1.0, 1.0),
    Unit::new(&["hp"], 550.0 * 0.3048 * POUND_FORCE_N, 1.0),
];
const DENSITY: &[Unit] = &[
    Unit::new(&["kg/m3"], 1.0, 1.0),
    Unit::new(&["g/cm3"], 1e3, 1.0),
    Unit::new(&["lb/in3"], 0.453_592_37, 0.0254 * SQUARE_INCH_M2),
];
const VISCOSITY: &[Unit] =
    &[Unit::new(&["mm2/s", "cSt"], 1.0, 1e6), Unit::new(&["m2/s"], 1.0, 1.0)];
const RAINFALL: &[Unit] = &[Unit::new(&["mm/h"], 1.0, 3.6e6), Unit::new(&["in/h"], 254.0, 3.6e7)];

impl Dimension {
    pub(crate) const ALL: [Self; 32] = [
        Self::Length,
        Self::Time,
        Self::Temperature,
        Self::Angle,
        Self::Pressure,
        Self::Mass,
        Self::Force,
        Self::Energy,
        Self::Speed,
        Self::Frequency,
        Self::PerLength,
        Self::HeatTransfer,
        Self::Luminance,
        Self::Illuminance,
        Self::LuminousIntensity,
        Self::Viscosity,
        Self::Rainfall,
        Self::Torque,
        Self::AngularSpeed,
        Self::Acceleration,
        Self::AngularAcceleration,
        Self::MomentOfInertia,
        Self::Stiffness,
        Self::TorsionalStiffness,
        Self::Drag,
        Self::TorsionalDrag,
        Self::TorquePerCurrent,
        Self::Resistance,
        Self::ThermalResistance,
        Self::Flow,
        Self::Density,
        Self::Power,
    ];

    fn facts(self) -> (&'static str, &'static str, &'static [Unit]) {
        match self {
            Self::Length => ("a length", "20 mm", LENGTH),
            Self::Time => ("a time", "30 s", TIME),
            Self::Temperature => ("a temperature", "850 C", TEMPERATURE),
            Self::Angle => ("an angle", "90 deg", ANGLE),
            Self::Pressure => ("a pressure", "100 MPa", PRESSURE),
            Self::Mass => ("a mass", "5 kg", MASS),
            Self::Force => ("a force", "250 kN", FORCE),
            Self::Energy => ("an energy", "60 J", ENERGY),
            Self::Speed => ("a speed", "0.5 m/s", SPEED),
            Self::Frequency => ("a frequency", "24 Hz", FREQUENCY),
            Self::PerLength => ("an amount per length", "2.8 /m", PER_LENGTH),
            Self::HeatTransfer => ("a heat transfer coefficient", "500 W/m2K", HEAT_TRANSFER),
            Self::Luminance => ("a luminance", "100 cd/m2", LUMINANCE),
            Self::Illuminance => ("an illuminance", "500 lx", ILLUMINANCE),
            Self::LuminousIntensity => ("a luminous intensity", "1000 cd", LUMINOUS_INTENSITY),
            Self::Viscosity => ("a kinematic viscosity", "15 mm2/s", VISCOSITY),
            Self::Rainfall => ("a rate of rain", "5 mm/h", RAINFALL),
            Self::Torque => ("a torque", "2.4 N m", TORQUE),
            Self::AngularSpeed => ("an angular speed", "3000 rpm", ANGULAR_SPEED),
            Self::Acceleration => ("an acceleration", "5 m/s2", ACCELERATION),
            Self::AngularAcceleration => {
                ("an angular acceleration", "400 deg/s2", ANGULAR_ACCELERATION)
            }
            Self::MomentOfInertia => ("a moment of inertia", "0.3 kg cm2", MOMENT_OF_INERTIA),
            Self::Stiffness => ("a stiffness", "200 N/mm", STIFFNESS),
            Self::TorsionalStiffness => {
                ("a torsional stiffness", "20000 N m/rad", TORSIONAL_STIFFNESS)
            }
            Self::Drag => ("a force per speed", "20 N s/m", DRAG),
            Self::TorsionalDrag => ("a torque per speed", "0.5 N m s/rad", TORSIONAL_DRAG),
            Self::TorquePerCurrent => ("a torque per current", "0.5 N m/A", TORQUE_PER_CURRENT),
            Self::Resistance => ("a resistance", "2.5 ohm", RESISTANCE),
            Self::ThermalResistance => ("a thermal resistance", "1.2 K/W", THERMAL_RESISTANCE),
            Self::Flow => ("a flow", "200 l/min", FLOW),
            Self::Power => ("a power", "7.5 kW", POWER),
            Self::Density => ("a density", "7850 kg/m3", DENSITY),
        }
    }

    /// The dimension in words, with its article: "a length".
    pub fn noun(self) -> &'static str {
        self.facts().0
    }

    /// A quantity of this dimension as a user would write it: "20 mm".
    pub fn example(self) -> &'static str {
        self.facts().1
    }

    /// The usual spelling of each unit, the commonest unit first.
    pub fn unit_names(self) -> impl Iterator<Item = &'static str> {
        self.units().iter().map(|unit| unit.names[0])
    }

    pub(crate) fn units(self) -> &'static [Unit] {
        self.facts().2
    }

    /// The first dimension that has a unit with this spelling.
    pub(crate) fn of_unit(spelling: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|each| each.unit(spelling).is_some())
    }

    /// The unit with this spelling. Spaces, brackets, full stops and a word's plural do not matter.
    /// Nor does letter case, except where a leading `m` or `M` could be read as milli or mega.
    pub(crate) fn unit(self, spelling: &str) -> Option<&'static Unit> {
        let plain: String = spelling
            .chars()
            .filter(|c| !c.is_whitespace() && !"^()·⋅*.".contains(*c))
            .map(|c| match c {
                '²' => '2',
                '¹' => '1',
                '⁻' | '−' => '-',
                'º' | '˚' => '°',
                c => c,
            })
            .collect();
        if ["mPa", "mN", "Mm"].contains(&plain.as_str()) {
            return None;
        }
        let find = |text: &str| {
            let matches =
                |unit: &&Unit| unit.names.iter().any(|name| name.eq_ignore_ascii_case(text));
            self.units().iter().find(matches)
        };
        let singular = plain.strip_suffix(['s', 'S']).filter(|stem| stem.len() > 1);
        find(&plain).or_else(|| find(singular?))
    }
}
