//! Work shared between threads where the `parallel` feature is on. Results keep the order of their inputs.

#[cfg(feature = "parallel")]
use rayon::prelude::*;

/// Calls `work` on every job. The dynamic call keeps rayon from being compiled once per value type.
fn run(jobs: &mut [&mut (dyn FnMut() + Send)]) {
    #[cfg(feature = "parallel")]
    jobs.par_iter_mut().for_each(|job| job());
    #[cfg(not(feature = "parallel"))]
    jobs.iter_mut().for_each(|job| job());
}

/// Maps each run of `size` items to one result. The runs do not depend on the number of threads.
pub(crate) fn map_chunks<I: Sync, R: Send>(
    items: &[I],
    size: usize,
    work: impl Fn(&[I]) -> R + Sync,
) -> Vec<R> {
    let work = &work;
    let mut results: Vec<Option<R>> = items.chunks(size).map(|_| None).collect();
    let mut jobs: Vec<_> = results
        .iter_mut()
        .zip(items.chunks(size))
        .map(|(result, chunk)| move || *result = Some(work(chunk)))
        .collect();
    run(&mut jobs.iter_mut().map(|job| job as _).collect::<Vec<_>>());
    results.into_iter().flatten().collect()
}

/// Maps each item, where an item is about a leaf's worth of work.
pub(crate) fn map<I: Sync, R: Send>(items: &[I], work: impl Fn(&I) -> R + Sync) -> Vec<R> {
    map_chunks(items, 16, |chunk| chunk.iter().map(&work).collect::<Vec<_>>())
        .into_iter()
        .flatten()
        .collect()
}
