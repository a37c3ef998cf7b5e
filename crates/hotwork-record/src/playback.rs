//! Any moment of a recording as a frame to draw.

use std::collections::HashMap;

use glam::DAffine3;
use hotwork_mesh::TriMesh;
use hotwork_vdb::Grid;

use crate::{
    Channel, Frame, Glow, Handle, Heat, MeshInstance, Part, RecordError, Recording, Sample, Tick,
    VolumeFile, VolumeInstance, VolumePart, channels,
};

/// For each channel the sample that was last used, so that it keeps its handle while it lasts.
struct Held<T>(HashMap<String, (Tick, Handle<T>)>);

impl<T> Held<T> {
    fn at<S: Sample>(
        &mut self,
        recording: &Recording,
        channel: &Channel<S>,
        tick: Tick,
        open: impl FnOnce(S) -> Result<T, RecordError>,
    ) -> Result<Option<Handle<T>>, RecordError> {
        let Some(since) = recording.sample_tick(channel, tick)? else { return Ok(None) };
        if let Some((_, handle)) = self.0.get(channel.name()).filter(|(held, _)| *held == since) {
            return Ok(Some(handle.clone()));
        }
        let handle = recording.at(channel, since)?.map(open).transpose()?.map(Handle::new);
        self.0.extend(handle.clone().map(|handle| (channel.name().to_owned(), (since, handle))));
        Ok(handle)
    }
}

/// Yields the frames of a recording.
pub struct Playback<'a> {
    recording: &'a Recording,
    meshes: Held<TriMesh>,
    grids: Held<Grid<f32>>,
}

impl<'a> Playback<'a> {
    /// Reads nothing until a frame is asked for.
    pub fn new(recording: &'a Recording) -> Self {
        Self { recording, meshes: Held(HashMap::new()), grids: Held(HashMap::new()) }
    }

    /// What there is to draw at a moment. Between samples, poses and temperatures are interpolated.
    pub fn frame(&mut self, tick: Tick) -> Result<Frame, RecordError> {
        let cell = self.recording.cell();
        let mut frame = Frame { view: cell.view.clone(), ..Default::default() };
        for part in &cell.parts {
            frame.meshes.extend(self.mesh(part, tick)?);
        }
        for (number, volume) in cell.volumes.iter().enumerate() {
            frame.volumes.extend(self.volume(number, volume, tick)?);
        }
        Ok(frame)
    }

    fn mesh(&mut self, part: &Part, tick: Tick) -> Result<Option<MeshInstance>, RecordError> {
        let recording = self.recording;
        let Some(mesh) = self.meshes.at(recording, &channels::mesh(part.mesh), tick, Ok)? else {
            return Ok(None);
        };
        let world_from_body = match &part.body {
            None => DAffine3::IDENTITY,
            Some(body) => match recording.at(&channels::pose(body), tick)? {
                Some(pose) => pose.world_from_body(),
                None => return Ok(None),
            },
        };
        let glow = match &part.heat {
            Heat::Cold => None,
            &Heat::Uniform { temperature_k, emissivity } => {
                Some(Glow { emissivity, temperatures_k: vec![temperature_k] })
            }
            Heat::Billet { name, emissivity } => recording
                .at(&channels::surface_temperatures(name), tick)?
                .map(|temperatures_k| Glow { emissivity: *emissivity, temperatures_k }),
        };
        let world_from_local = world_from_body * part.body_from_mesh;
        Ok(Some(MeshInstance { mesh, world_from_local, material: part.material, glow }))
    }

    fn volume(
        &mut self,
        number: usize,
        part: &VolumePart,
        tick: Tick,
    ) -> Result<Option<VolumeInstance>, RecordError> {
        let channel = channels::volume(number);
        let period = part.loop_s.map_or(Tick::ZERO, Tick::from_seconds);
        let tick = match self.recording.first_tick(&channel) {
            Some(first) if tick > first && period > Tick::ZERO => {
                first + Tick((tick - first).0 % period.0)
            }
            _ => tick,
        };
        let open = |VolumeFile(bytes)| {
            let density = hotwork_vdb::VolumeFile::from_bytes(bytes)
                .and_then(|file| file.read_index(0)?.to_fog());
            density.map_err(RecordError::damaged)
        };
        let grid = self.grids.at(self.recording, &channel, tick, open)?;
        Ok(grid.map(|grid| VolumeInstance {
            grid,
            world_from_local: part.world_from_local,
            medium: part.medium,
        }))
    }
}
