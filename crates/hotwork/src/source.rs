//! Anything that can be drawn, known by its content.

use std::path::Path;

use glam::{DAffine3, DVec3};
use hotwork_core::{FileError, first_bytes};
use hotwork_record::{Frame, Handle, Recording, Tick, View, VolumeInstance};
use hotwork_scene::Bare;
use hotwork_vdb::{AnyGrid, Format, MetaValue, RawLayout, ReadOptions, Sequence, VolumeFile};

use crate::folder::RECORDING;
use crate::{Error, Monitor, RenderOptions, Scene};

pub(crate) enum Source {
    /// A recording, or the run of a scene or of a bare mesh.
    Run(Box<Recording>),
    /// A bare volume file. It goes straight to the renderer, since it may be huge.
    Volume,
    Sequence(Sequence),
}

pub(crate) fn has_extension(path: &Path, lower_case: &str) -> bool {
    hotwork_core::extension(path) == lower_case
}

pub(crate) fn open_recording(path: &Path) -> Result<Recording, Error> {
    let inside = path.join(RECORDING);
    if inside.is_file() {
        return Err(
            Error::input(path, "is a folder").with_mend(format!("give {}", inside.display()))
        );
    }
    FileError::check(path).map_err(Error::of_file)?;
    Recording::open(path).map_err(|error| Error::input(path, error))
}

/// What a file is, by its content or else by its name.
#[derive(Clone, Copy)]
pub(crate) enum Kind {
    Recording,
    Volume,
    Sequence,
    /// A mesh or a machine.
    Model,
    Scene,
}

impl Kind {
    /// It is an error if an option does not apply to that kind.
    pub fn of(path: &Path, options: &RenderOptions) -> Result<Self, Error> {
        let kind = Self::find(path, options)?;
        let (what, [set, grid, unit]) = match kind {
            Self::Recording => ("a recording", [true, true, true]),
            Self::Volume | Self::Sequence => ("a volume", [true, false, true]),
            Self::Model => ("a mesh", [true, true, false]),
            Self::Scene => ("a scene", [false, true, true]),
        };
        let given = [
            ("`--set`", set && !options.overrides.is_empty()),
            ("`--grid`", grid && options.grid.is_some()),
            ("`--unit`", unit && options.unit_m.is_some()),
            ("a flag for reading volumes", grid && options.volume != ReadOptions::default()),
        ];
        match given.into_iter().find(|(_, given)| *given) {
            Some((flag, _)) => {
                Err(Error::input(path, format_args!("{flag} does not apply to {what}"))
                    .with_mend("leave it out"))
            }
            None => Ok(kind),
        }
    }

    fn find(path: &Path, options: &RenderOptions) -> Result<Self, Error> {
        if Sequence::is_pattern(path) && !path.exists() {
            return Ok(Self::Sequence);
        }
        FileError::check(path).map_err(Error::of_file)?;
        let start = first_bytes(path)
            .map_err(|error| Error::input(path, format_args!("cannot be read: {error}")))?;
        let is_model = hotwork_cad::is_model_path(path) || hotwork_machine::is_urdf_path(path);
        let has_raw_size = options.volume.raw.size.or(RawLayout::from_name(path).size).is_some();
        let is_raw = has_raw_size && !is_model && !has_extension(path, "toml");
        if hotwork_record::is_recording(&start) || has_extension(path, "hotwork") {
            Ok(Self::Recording)
        } else if is_raw || Format::from_content(&start).or(Format::from_extension(path)).is_some()
        {
            Ok(if options.frames.is_some() && !options.turntable {
                Self::Sequence
            } else {
                Self::Volume
            })
        } else if is_model {
            Ok(Self::Model)
        } else if has_extension(path, "toml") {
            Ok(Self::Scene)
        } else {
            let meshes = hotwork_cad::EXTENSIONS.join(", .");
            Err(Error::input(path, "is not a kind of file that hotwork can draw")
                .with_mend(format!("give a scene (.toml), a recording, a volume such as .vdb, a .urdf or a mesh (.{meshes})")))
        }
    }
}

impl Source {
    /// Whether a frame has no file of its own, and so is the one before it.
    pub fn repeats(&self, number: i64) -> bool {
        matches!(self, Self::Sequence(sequence) if sequence.at(number).0 != number)
    }

    /// A scene is run only as far as `until`.
    pub fn open(
        path: &Path,
        options: &RenderOptions,
        until: Option<Tick>,
        monitor: &mut dyn Monitor,
    ) -> Result<Self, Error> {
        let scene = match Kind::of(path, options)? {
            Kind::Recording => return Ok(Self::Run(Box::new(open_recording(path)?))),
            Kind::Volume => return Ok(Self::Volume),
            Kind::Sequence => {
                return Sequence::find(path)
                    .map(Self::Sequence)
                    .map_err(|error| volume_error(path, &error));
            }
            Kind::Model => {
                let bare = Bare { unit_m: options.unit_m, ..Default::default() };
                Scene::of(path, hotwork_scene::load_bare(path, &bare).map_err(Error::of_scene)?)
            }
            Kind::Scene => Scene::load(path, &options.overrides)?,
        };
        for warning in scene.warnings() {
            monitor.warning(warning.to_string().trim_start_matches("warning: "));
        }
        Ok(Self::Run(Box::new(scene.record_in_memory(until, monitor)?)))
    }
}

/// The volume's own message starts with its file, which the error then repeats.
fn volume_error(path: &Path, error: &hotwork_vdb::Error) -> Error {
    let path = error.path().unwrap_or(path);
    Error::input(path, error.to_string().trim_start_matches(&format!("{}: ", path.display())))
}

pub(crate) fn volume_frame(path: &Path, options: &RenderOptions) -> Result<Frame, Error> {
    let grid = VolumeFile::open_with(path, &options.volume).and_then(|file| {
        frame_of(Some(file.read(options.grid.as_deref())?), is_from_houdini(&file))
    });
    grid.map_err(|error| volume_error(path, &error))
}

/// A frame that has no file shows the one before it.
pub(crate) fn sequence_frame(
    sequence: &Sequence,
    number: i64,
    options: &RenderOptions,
) -> Result<Frame, Error> {
    let (_, path) = sequence.at(number);
    let frame = VolumeFile::open_with(path, &options.volume).and_then(|file| {
        // Solvers leave a grid out of the frames in which it is empty.
        let index = file.find(options.grid.as_deref()).ok();
        frame_of(index.map(|index| file.read_index(index)).transpose()?, is_from_houdini(&file))
    });
    frame.map_err(|error| volume_error(path, &error))
}

pub(crate) fn is_from_houdini(file: &VolumeFile) -> bool {
    matches!(file.metadata().get("creator"), Some(MetaValue::String(creator)) if creator.contains("Houdini"))
}

/// The volume stays where its file puts it. Houdini's smoke rises along Y, so the camera turns to suit.
pub(crate) fn bare_view(y_is_up: bool) -> View {
    let mut view = View::default();
    // Smoke sends its light all around, and so looks about half as bright as paper does.
    view.camera.exposure_stops = 0.7;
    if y_is_up {
        view.camera.up = DVec3::Y;
    }
    view
}

fn frame_of(grid: Option<AnyGrid>, y_is_up: bool) -> hotwork_vdb::Result<Frame> {
    let mut frame = Frame { view: bare_view(y_is_up), ..Default::default() };
    if let Some(grid) = grid {
        let grid = Handle::new(grid.to_fog()?);
        frame.volumes.push(VolumeInstance {
            grid,
            world_from_local: DAffine3::IDENTITY,
            medium: Default::default(),
            fields: Default::default(),
        });
    }
    Ok(frame)
}
