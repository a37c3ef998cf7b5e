//! A film as H.264 in MP4, by way of the `ffmpeg` on the PATH.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use hotwork_core::Staged;
use hotwork_render::Picture;

use super::Encoder;
use crate::{Error, ErrorKind};

/// H.264 encoders with their quality settings, best first. Builds of ffmpeg differ in which they have.
const ENCODERS: [&[&str]; 3] = [
    &["-c:v", "libx264", "-preset", "fast", "-crf", "18"],
    &["-c:v", "libopenh264", "-b:v", "6M"],
    &["-c:v", "h264_videotoolbox", "-b:v", "6M"],
];

/// An ffmpeg that has been seen to encode H.264.
#[derive(Clone, Copy)]
pub(crate) struct Ffmpeg(&'static [&'static str]);

impl Ffmpeg {
    /// The error says why there is none.
    pub fn find() -> Result<Self, &'static str> {
        const TRIAL_SIDE: u32 = 64;
        for ffmpeg in ENCODERS.map(Self) {
            let mut command = ffmpeg.command([TRIAL_SIDE; 2], 1);
            let trial = command.args(["-f", "null", "-"]).stderr(Stdio::null()).spawn();
            let mut trial = trial.map_err(|_| "ffmpeg is not on the PATH")?;
            let fed = feed(&mut trial, &[0; (3 * TRIAL_SIDE * TRIAL_SIDE) as usize]);
            if trial.wait().is_ok_and(|status| status.success()) && fed.is_ok() {
                return Ok(ffmpeg);
            }
        }
        Err("the ffmpeg on the PATH cannot encode H.264")
    }

    fn command(self, [width, height]: [u32; 2], fps: u32) -> Command {
        let mut command = Command::new("ffmpeg");
        command
            .args(["-loglevel", "error", "-f", "rawvideo", "-pixel_format", "rgb24"])
            .args([
                "-video_size",
                &format!("{width}x{height}"),
                "-framerate",
                &fps.to_string(),
                "-i",
                "-",
            ])
            // Players want even sides, and must be told the colour space or they guess by the size.
            .args([
                "-vf",
                "pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709",
                "-pix_fmt",
                "yuv420p",
            ])
            .args([
                "-colorspace",
                "bt709",
                "-color_primaries",
                "bt709",
                "-color_trc",
                "iec61966-2-1",
            ])
            .args(self.0)
            .stdin(Stdio::piped())
            .stdout(Stdio::null());
        command
    }
}

fn feed(child: &mut Child, bytes: &[u8]) -> io::Result<()> {
    child.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe)?.write_all(bytes)
}

/// Ends the process when dropped, so that none is left behind by an error.
struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        // It has usually ended already, and then both of these may fail.
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

pub(crate) struct Mp4 {
    process: Process,
    /// ffmpeg's complaints. A pipe could fill up and stall it.
    log: File,
    staged: Staged,
}

impl Mp4 {
    pub fn new(ffmpeg: Ffmpeg, target: &Path, size: [u32; 2], fps: u32) -> Result<Self, Error> {
        let staged = Staged::new(target).map_err(Error::of_output)?;
        let start = || -> io::Result<_> {
            let log = tempfile::tempfile_in(staged.path().parent().unwrap_or(Path::new(".")))?;
            // The prefix keeps a name with a colon or a leading dash a name.
            let mut url = OsString::from("file:");
            url.push(staged.path());
            let mut command = ffmpeg.command(size, fps);
            command
                .args(["-movflags", "+faststart", "-f", "mp4", "-y"])
                .arg(url)
                .stderr(log.try_clone()?);
            Ok((Process(command.spawn()?), log))
        };
        let (process, log) = start().map_err(|error| Error::writing(target, error))?;
        Ok(Self { process, log, staged })
    }

    fn failure(&mut self) -> Error {
        let mut log = String::new();
        // Whatever can be learnt only adds to the message.
        let _ = self
            .process
            .0
            .wait()
            .and_then(|_| self.log.rewind())
            .and_then(|()| self.log.read_to_string(&mut log));
        let said = log.lines().next().unwrap_or("it gave no reason");
        Error::new(ErrorKind::Output, self.staged.target(), format_args!("ffmpeg failed: {said}"))
            .with_mend("check that the disk has room")
    }
}

impl Encoder for Mp4 {
    fn push(&mut self, picture: &Picture) -> Result<(), Error> {
        feed(&mut self.process.0, &picture.develop()).map_err(|_| self.failure())
    }

    fn finish(mut self: Box<Self>) -> Result<Staged, Error> {
        if self.process.0.wait().is_ok_and(|status| status.success()) {
            Ok(self.staged)
        } else {
            Err(self.failure())
        }
    }
}
