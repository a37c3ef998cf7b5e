//! `hotwork info` for volumes.

use std::path::Path;

use hotwork_vdb::VolumeFile;
use serde_json::json;

use super::{Failure, Reply, Terminal};

#[derive(clap::Args)]
pub struct InputArgs {}

pub fn info(path: &Path, _args: &InputArgs, _terminal: &mut Terminal) -> Result<Reply, Failure> {
    let names: Vec<_> =
        VolumeFile::open(path)?.grids().iter().map(|grid| grid.name.clone()).collect();
    let grids: Vec<_> = names.iter().map(|name| json!({ "name": name })).collect();
    Ok(Reply::new(json!({ "grids": grids }), names.join("\n")))
}
