//! Work shared between threads where the `parallel` feature is on. Results keep the order of their inputs.

use std::sync::{Mutex, PoisonError};

/// Calls `job` with every number under `count`, at least `grain` in a row on one thread.
/// The dynamic call keeps rayon from being compiled once for each use and value type.
fn run(count: usize, grain: usize, job: &(dyn Fn(usize) + Sync)) {
    let run = |first: usize| {
        // glibc grows a worker thread's heap by one system call a page, which takes a quarter of the time of reading a
        // file. Asking for room once, and giving it back, grows it for all the leaves of this run.
        drop(std::hint::black_box(Vec::<u8>::with_capacity(100 << 10)));
        (first * grain..count.min((first + 1) * grain)).for_each(job);
    };
    #[cfg(feature = "parallel")]
    rayon::iter::ParallelIterator::for_each(
        rayon::iter::IntoParallelIterator::into_par_iter(0..count.div_ceil(grain)),
        run,
    );
    #[cfg(not(feature = "parallel"))]
    (0..count.div_ceil(grain)).for_each(run);
}

fn collect<R: Send>(count: usize, grain: usize, work: &(dyn Fn(usize) -> R + Sync)) -> Vec<R> {
    let results: Vec<_> = (0..count).map(|_| Mutex::new(None)).collect();
    run(count, grain, &|n| {
        *results[n].lock().unwrap_or_else(PoisonError::into_inner) = Some(work(n))
    });
    results
        .into_iter()
        .filter_map(|result| result.into_inner().unwrap_or_else(PoisonError::into_inner))
        .collect()
}

/// Maps each run of `size` items to one result. The runs do not depend on the number of threads.
pub(crate) fn map_chunks<I: Sync, R: Send>(
    items: &[I],
    size: usize,
    work: impl Fn(&[I]) -> R + Sync,
) -> Vec<R> {
    collect(items.len().div_ceil(size), 1, &|n| {
        work(&items[n * size..items.len().min((n + 1) * size)])
    })
}

/// Maps each item, where an item is about a leaf's worth of work.
pub(crate) fn map<I: Sync, R: Send>(items: &[I], work: impl Fn(&I) -> R + Sync) -> Vec<R> {
    collect(items.len(), 16, &|n| work(&items[n]))
}
