//! Measures what a grid's value type does to the results of edits.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use hotwork_vdb::{AnyGrid, Half, LossKind, Value, ValueType};

use super::notes::Notes;

/// The greatest that `measure`, which is never negative, gives for any value and state.
fn greatest(grid: &AnyGrid, measure: impl Fn([f64; 3], bool) -> f64 + Sync) -> f64 {
    // The bits of numbers that are not negative are ordered as the numbers are.
    let most = AtomicU64::new(0);
    grid.clone().update(|value, active| {
        let bits = measure(value, active).to_bits();
        if bits > most.load(Relaxed) {
            most.fetch_max(bits, Relaxed);
        }
        (value, active)
    });
    f64::from_bits(most.into_inner())
}

fn nearest(value_type: ValueType, number: f64, active: bool) -> f64 {
    fn through<T: Value>(number: f64) -> f64 {
        T::from_components([number; 3]).to_components()[0]
    }
    match value_type {
        ValueType::Float | ValueType::Vec3f => through::<f32>(number),
        ValueType::Half => through::<Half>(number),
        ValueType::Int32 | ValueType::Vec3i => through::<i32>(number),
        ValueType::Int64 => through::<i64>(number),
        ValueType::Bool => through::<bool>(number),
        ValueType::Mask => active.into(),
        _ => number,
    }
}

/// Gives the grid another type, and notes what that loses.
pub fn convert(grid: &mut AnyGrid, to: ValueType, notes: &mut Notes) {
    let to_length = grid.value_type().components() > to.components();
    if to_length {
        notes.lose(
            Some(grid.name()),
            LossKind::Values,
            "each vector becomes its length, so its direction is lost",
            None,
        );
    }
    let error = greatest(grid, |value, active| {
        let length = || [value.iter().map(|c| c * c).sum::<f64>().sqrt(); 3];
        let exact = if to_length { length() } else { value };
        let error = |&number: &f64| match nearest(to, number, active) {
            stored if stored == number || (stored.is_nan() && number.is_nan()) => 0.0,
            stored if number.is_finite() => (stored - number).abs(),
            _ => f64::INFINITY,
        };
        exact[..grid.value_type().components()].iter().map(error).fold(0.0, f64::max)
    });
    if error > 0.0 {
        let what = if error.is_finite() {
            format!("values change by up to {error:.3e}")
        } else {
            "some values are lost".into()
        };
        let message = format!(
            "the type {} cannot hold the result, so {what}; `--value-type double` or `vec3d` can",
            to.name()
        );
        notes.lose(Some(grid.name()), LossKind::Values, &message, Some(error));
    }
    *grid = grid.to_type(to);
}

/// Does arithmetic on a grid. Integers, truth values and halves are worked in double precision and rounded once.
pub fn calculate<E>(
    grid: &mut AnyGrid,
    notes: &mut Notes,
    work: impl FnOnce(&mut AnyGrid, &mut Notes) -> Result<(), E>,
) -> Result<(), E> {
    let own = grid.value_type();
    let wide = match own {
        ValueType::Half | ValueType::Int32 | ValueType::Bool => ValueType::Double,
        ValueType::Vec3i => ValueType::Vec3d,
        // Larger integers would not survive the trip, even where the edit leaves them alone.
        ValueType::Int64 if greatest(grid, |value, _| value[0].abs()) < 2.0_f64.powi(53) => {
            ValueType::Double
        }
        _ => {
            let is_finite = |grid: &AnyGrid| grid.stats().sum.iter().all(|sum| sum.is_finite());
            let was_finite = is_finite(grid);
            work(grid, notes)?;
            if was_finite && !is_finite(grid) {
                let message = format!(
                    "some results are beyond the range of the type {}, and are lost",
                    own.name()
                );
                notes.lose(Some(grid.name()), LossKind::Values, &message, Some(f64::INFINITY));
            }
            return Ok(());
        }
    };
    *grid = grid.to_type(wide);
    work(grid, notes)?;
    convert(grid, own, notes);
    Ok(())
}
