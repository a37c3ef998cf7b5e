//! The `reference` mode: an unbiased path tracer.

mod bvh;
mod geometry;
mod trace;

pub(crate) use trace::PathTracer;

#[cfg(test)]
pub(crate) const PROGRAM: &hotwork_gpu::Shader = &trace::SHADER;

#[cfg(test)]
pub(crate) const LAYOUTS: [hotwork_gpu::Layout; 6] = [
    bvh::Node::LAYOUT,
    geometry::Triangle::LAYOUT,
    geometry::Emitter::LAYOUT,
    trace::Round::LAYOUT,
    trace::Counters::LAYOUT,
    trace::Path::LAYOUT,
];
