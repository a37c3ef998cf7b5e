//! Every tag's value at any moment, without reading all the changes before it each time.

use std::collections::HashSet;

use hotwork_record::{Changes, RecordError, Recording, Tick, channels};

/// The values are kept after so many samples, or more where there are more tags than that.
const SAMPLES_BETWEEN: usize = 2000;

#[derive(Default)]
pub(super) struct Log {
    /// The values with all changes before each tick, and perhaps some at it.
    kept: Vec<(Tick, Vec<f64>)>,
    /// The joints whose winding has a tag, which only those do whose heat is known.
    pub wound: HashSet<String>,
}

impl Log {
    pub fn at(&mut self, recording: &Recording, tick: Tick) -> Result<Vec<f64>, RecordError> {
        if self.kept.is_empty() {
            let tags = recording.control()?.tags;
            self.kept.push((Tick::ZERO, tags.iter().map(|tag| tag.start).collect()));
            let joints = tags.iter().filter_map(|tag| tag.name.strip_suffix(".winding"));
            self.wound = joints.map(str::to_owned).collect();
        }
        let place = self.kept.partition_point(|(since, _)| *since <= tick) - 1;
        let ((since, mut values), is_last) =
            (self.kept[place].clone(), place + 1 == self.kept.len());
        for (count, sample) in recording.stream_from(&channels::tags(), since).enumerate() {
            let (at, Changes(changes)) = sample?;
            if at > tick {
                break;
            }
            if is_last && (count + 1) % SAMPLES_BETWEEN.max(values.len()) == 0 {
                self.kept.push((at, values.clone()));
            }
            for (id, value) in changes.into_iter().filter(|(_, value)| value.is_finite()) {
                values.get_mut(id.index()).into_iter().for_each(|own| *own = value);
            }
        }
        Ok(values)
    }
}
