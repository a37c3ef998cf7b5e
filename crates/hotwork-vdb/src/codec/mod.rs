//! The compression schemes that OpenVDB and NanoVDB files use.

pub(crate) mod blosc;
mod blosclz;
pub(crate) mod zip;
