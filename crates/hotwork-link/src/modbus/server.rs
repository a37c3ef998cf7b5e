//! The Modbus server's connections. Each has a thread, so a slow one holds up nobody else.
//!
//! A stream has no way to find the next frame after a bad one, so a connection that sends rubbish, or
//! leaves a frame unfinished, is closed before any more of it is read.

use std::io::{self, ErrorKind, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use hotwork_core::Mistake;

use super::tables::Tables;
use crate::cannot_listen;
use crate::image::Image;

const HEADER_BYTES: usize = 7;
/// The unit and the longest PDU.
const MAX_LENGTH: usize = 254;
/// A frame must be whole this long after its first byte, and an answer taken within the same time.
const FRAME_TIME: Duration = Duration::from_millis(1500);
/// How often the door is looked at.
const ACCEPT_INTERVAL: Duration = Duration::from_millis(5);
const GATEWAY_TARGET_FAILED: u8 = 0x0B;

/// A connection's claim to its place. The least is given up first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Standing {
    has_written: bool,
    has_asked: bool,
    heard: Instant,
}

struct Connection {
    stream: TcpStream,
    standing: Arc<Mutex<Standing>>,
    thread: JoinHandle<()>,
}

impl Connection {
    fn standing(&self) -> Standing {
        *self.standing.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        let _ = self.stream.shutdown(Shutdown::Both);
    }
}

pub(crate) fn serve(
    image: Arc<Image>,
    listen: &str,
    unit: Option<u8>,
    most: usize,
) -> Result<JoinHandle<()>, Mistake> {
    let failed = |error| cannot_listen("Modbus", listen, &error);
    let listener = TcpListener::bind(listen).map_err(failed)?;
    listener.set_nonblocking(true).map_err(failed)?;
    let address = listener.local_addr().map_err(failed)?;
    image.lock().tell(false, format!("The Modbus TCP server listens on {address}."));
    let tables = Arc::new(Tables::new(image.clone()));
    Ok(std::thread::spawn(move || {
        let mut open: Vec<Connection> = Vec::new();
        loop {
            let (closed, cut) = {
                let shared = image.lock();
                (shared.closed, shared.cut)
            };
            open.retain(|connection| !cut && !connection.thread.is_finished());
            match listener.accept() {
                _ if closed => return,
                Ok((stream, _)) if !cut && make_room(&image, &mut open, most) => {
                    open.extend(start(stream, tables.clone(), unit).ok());
                }
                Ok(_) => {}
                Err(_) => std::thread::sleep(ACCEPT_INTERVAL),
            }
            tables.forget_halves();
        }
    }))
}

/// As the guide advises, the oldest unused connection gives way. A live controller never does.
fn make_room(image: &Image, open: &mut Vec<Connection>, most: usize) -> bool {
    if open.len() < most {
        return true;
    }
    let message = format!(
        "More than {most} Modbus connections were opened, so the least used were closed. Raise `plc.modbus.connections` if they are all meant."
    );
    image.lock().complain("link_error", message);
    let weakest = open.iter().map(Connection::standing).zip(0..).min();
    let is_spare = |standing: &Standing| {
        !standing.has_written || standing.heard.elapsed() > image.plc.link.timeout
    };
    weakest
        .filter(|(standing, _)| is_spare(standing))
        .map(|(_, index)| open.swap_remove(index))
        .is_some()
}

fn start(stream: TcpStream, tables: Arc<Tables>, unit: Option<u8>) -> io::Result<Connection> {
    stream.set_nonblocking(false)?;
    stream.set_nodelay(true)?;
    stream.set_write_timeout(Some(FRAME_TIME))?;
    let standing = Arc::new(Mutex::new(Standing {
        has_written: false,
        has_asked: false,
        heard: Instant::now(),
    }));
    let (mut own, its) = (stream.try_clone()?, standing.clone());
    let thread = std::thread::Builder::new().spawn(move || {
        if let Some(what) = converse(&mut own, &tables, unit, &its) {
            let message = format!("A connection to the Modbus server {what}, and was closed. Nothing of that was acted on.");
            tables.image.lock().complain("link_error", message);
        }
        let _ = own.shutdown(Shutdown::Both);
    })?;
    Ok(Connection { stream, standing, thread })
}

/// Answers requests until the connection ends. Gives what it did wrong, if anything.
fn converse(
    stream: &mut TcpStream,
    tables: &Tables,
    unit: Option<u8>,
    standing: &Mutex<Standing>,
) -> Option<&'static str> {
    let (mut peer, mut buffer, mut filled) = (None, [0; 2 * (HEADER_BYTES + MAX_LENGTH)], 0);
    let mut deadline: Option<Instant> = None;
    loop {
        let length = usize::from(u16::from_be_bytes([buffer[4], buffer[5]]));
        if filled >= HEADER_BYTES && (buffer[2..4] != [0, 0] || !(2..=MAX_LENGTH).contains(&length))
        {
            return Some("sent something that is not Modbus TCP");
        }
        let end = HEADER_BYTES - 1 + length;
        if filled < HEADER_BYTES || filled < end {
            let left = (filled > 0).then(|| {
                let deadline = *deadline.get_or_insert_with(|| Instant::now() + FRAME_TIME);
                deadline.saturating_duration_since(Instant::now())
            });
            match stream.set_read_timeout(left).and_then(|()| stream.read(&mut buffer[filled..])) {
                Ok(count @ 1..) => filled += count,
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                _ => return (filled > 0).then_some("left a frame unfinished"),
            }
            continue;
        }
        let (asked, function, body) = (buffer[6], buffer[7], &buffer[8..end]);
        let answer = match unit {
            _ if tables.image.lock().cut => return None,
            Some(unit) if unit != asked => vec![function | 0x80, GATEWAY_TARGET_FAILED],
            _ => tables.answer(function, body, &mut peer),
        };
        *standing.lock().unwrap_or_else(PoisonError::into_inner) =
            Standing { has_written: peer.is_some(), has_asked: true, heard: Instant::now() };
        let length = (answer.len() as u16 + 1).to_be_bytes();
        stream.write_all(&[&buffer[..4], &length, &[asked], &answer].concat()).ok()?;
        buffer.copy_within(end..filled, 0);
        (filled, deadline) = (filled - end, None);
    }
}
