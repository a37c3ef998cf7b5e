//! Internal to hotwork, with no stable API: the protocols that carry tags, and the link to an MES.
//!
//! Every protocol works on one process image, from threads of its own. The run meets that image only
//! at the border between two cycles, so nothing on a network can hold a cycle up.

mod clock;
mod image;
pub mod mes;
mod modbus;
mod opcua;
mod poll;
mod s7;

use std::sync::Arc;
use std::thread::JoinHandle;

use hotwork_core::Mistake;
use hotwork_plc::{Clock, Controller, Modbus, OpcUaRole, Plc};

use self::image::Image;

pub use clock::make_way;

fn cannot_listen(protocol: &str, address: &str, cause: &std::io::Error) -> Mistake {
    let mend = match cause.kind() {
        std::io::ErrorKind::AddrInUse => "stop the program that has that port, or choose another",
        std::io::ErrorKind::PermissionDenied => {
            "ports below 1024 need privileges: choose a higher one"
        }
        _ => "`listen` must be an address of this computer, such as 127.0.0.1",
    };
    Mistake::new(format!("the {protocol} server cannot listen on {address}: {cause}"), mend)
}

/// A secret from the environment. `key` is the scene's key that names its variable.
fn secret(variable: &str, key: &str) -> Result<String, Mistake> {
    let value = std::env::var(variable).ok().filter(|value| !value.is_empty());
    value.ok_or_else(|| {
        let message =
            format!("the environment variable {variable}, which `{key}` names, is not set");
        Mistake::new(message, "set it to the secret before the run")
    })
}

/// The protocols of a run. They stop when this is dropped.
pub struct Link {
    image: Arc<Image>,
    threads: Vec<JoinHandle<()>>,
}

impl Link {
    /// Starts every protocol. A server listens by the time this returns, and a client keeps trying.
    pub fn open(plc: Plc) -> Result<Self, Mistake> {
        let settings = plc.link.clone();
        let mut link = Self { image: Arc::new(Image::new(plc)), threads: Vec::new() };
        let image = link.image.clone();
        if let Some(opcua) = &settings.opcua {
            link.threads.push(match &opcua.role {
                OpcUaRole::Server(listen) => opcua::serve(image.clone(), opcua, listen)?,
                OpcUaRole::Client(url) => {
                    poll::spawn(image.clone(), opcua::Client::new(opcua, url)?)
                }
            });
        }
        match settings.modbus {
            Some(Modbus::Server { listen, unit, connections }) => {
                link.threads.push(modbus::serve(image.clone(), &listen, unit, connections)?);
            }
            Some(Modbus::Client { connect, unit }) => {
                link.threads.push(poll::spawn(image.clone(), modbus::Client { connect, unit }));
            }
            None => {}
        }
        link.threads.extend(settings.s7.map(|s7| poll::spawn(image.clone(), s7::Client(s7))));
        Ok(link)
    }

    /// What paces the run, and carries its tags.
    pub fn controller(&self) -> Box<dyn Controller> {
        match self.image.plc.link.clock {
            Clock::RealTime => Box::new(clock::RealTime::new(self.image.clone())),
            Clock::Lockstep => Box::new(clock::Lockstep::new(self.image.clone())),
        }
    }

    /// What has happened since it was last asked, for whoever watches: whether each is a warning,
    /// and its words.
    pub fn news(&self) -> Vec<(bool, String)> {
        std::mem::take(&mut self.image.lock().news)
    }

    /// Ends the run at the next border, even if the controller never asks for another cycle.
    pub fn stop(&self) {
        self.image.change(|shared| shared.stopping = true);
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        self.image.change(|shared| shared.closed = true);
        // One that is still waiting for a silent peer ends by itself.
        let patience = std::time::Instant::now() + std::time::Duration::from_secs(2);
        while !self.threads.iter().all(JoinHandle::is_finished)
            && std::time::Instant::now() < patience
        {
            std::thread::sleep(std::time::Duration::from_millis(2));
        }
    }
}
