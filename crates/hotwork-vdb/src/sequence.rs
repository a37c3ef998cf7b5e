//! Numbered files as the frames of an animation.

use std::ops::Range;
use std::path::{Path, PathBuf};

use crate::{AnyGrid, Error, ErrorKind, Result, VolumeFile};

/// The files of a numbered sequence, in order of frame. Frames may be missing, and each may have its own bounds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sequence {
    frames: Vec<(i64, PathBuf)>,
}

fn file_name(path: &Path) -> Option<&str> {
    path.file_name()?.to_str()
}

/// The last run of matching letters in a name.
fn last_run(name: &str, matches: fn(char) -> bool) -> Option<Range<usize>> {
    let end = name.rfind(matches)? + 1;
    Some(name[..end].trim_end_matches(matches).len()..end)
}

impl Sequence {
    /// Whether a path's file name has a run of `#` for the frame number.
    pub fn is_pattern(path: impl AsRef<Path>) -> bool {
        file_name(path.as_ref()).is_some_and(|name| name.contains('#'))
    }

    /// The path of one frame: the last run of `#` becomes the number, padded with zeros to that length.
    /// A path that is no pattern is given back as it is.
    pub fn frame_path(pattern: impl AsRef<Path>, frame: i64) -> PathBuf {
        let pattern = pattern.as_ref();
        let filled = file_name(pattern).and_then(|name| {
            let run = last_run(name, |letter| letter == '#')?;
            Some(format!(
                "{}{frame:0width$}{}",
                &name[..run.start],
                &name[run.end..],
                width = run.len()
            ))
        });
        filled.map_or_else(|| pattern.to_owned(), |name| pattern.with_file_name(name))
    }

    /// Finds the files of a pattern such as `smoke_####.vdb`, or the sequence of a member such as `smoke_0012.vdb`.
    ///
    /// A number of any length matches, and in a pattern it may be negative. Where two files have one number, the one
    /// padded like the pattern wins. Fails if no file matches.
    pub fn find(pattern_or_member: impl AsRef<Path>) -> Result<Self> {
        let path = pattern_or_member.as_ref();
        Self::search(path).map_err(|error| error.in_file(Some(path)))
    }

    fn search(path: &Path) -> Result<Self> {
        let name = file_name(path).unwrap_or_default();
        let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
        let run = last_run(name, |letter| letter == '#')
            .or_else(|| last_run(stem, |letter| letter.is_ascii_digit()))
            .ok_or_else(|| {
                Error::invalid(
                    "the name has no frame number; mark its place with #, as in smoke_####.vdb",
                )
            })?;
        let folder =
            path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let mut found = Vec::new();
        for entry in std::fs::read_dir(folder)? {
            let other = entry?.file_name();
            let number = other.to_str().and_then(|other| {
                other.strip_prefix(&name[..run.start])?.strip_suffix(&name[run.end..])
            });
            if let Some(number) = number.filter(|number| !number.starts_with('+'))
                && let Ok(frame) = number.parse::<i64>()
                && path.with_file_name(&other).is_file()
            {
                found.push((frame, number.len() != run.len(), path.with_file_name(&other)));
            }
        }
        found.sort();
        found.dedup_by_key(|(frame, ..)| *frame);
        if found.is_empty() {
            return Err(Error::new(
                ErrorKind::NotFound,
                "no file of this sequence exists; check the folder and the name",
            ));
        }
        Ok(Self { frames: found.into_iter().map(|(frame, _, path)| (frame, path)).collect() })
    }

    /// The number and path of every frame that exists, rising. There is at least one.
    pub fn frames(&self) -> &[(i64, PathBuf)] {
        &self.frames
    }

    /// The file to show at a frame: its own, or for a missing frame the last one before it, or else the first.
    pub fn at(&self, frame: i64) -> &(i64, PathBuf) {
        &self.frames[self.frames.partition_point(|(number, _)| *number <= frame).saturating_sub(1)]
    }

    /// Reads a grid, chosen as by [`VolumeFile::find`], from the file to show [`at`](Self::at) a frame.
    ///
    /// Gives `None` if that file lacks the grid, since solvers leave out grids that are empty.
    pub fn read(&self, frame: i64, name: Option<&str>) -> Result<Option<AnyGrid>> {
        let file = VolumeFile::open(&self.at(frame).1)?;
        file.find(name).ok().map(|index| file.read_index(index)).transpose()
    }
}
