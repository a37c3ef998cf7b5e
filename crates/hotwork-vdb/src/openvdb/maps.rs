//! Transforms in a `.vdb` file, after the `read` and `write` methods in OpenVDB's `math/Maps.h`.

use super::{put_sized, read_name};
use crate::error::quoted;
use crate::input::Input;
use crate::transform::MapKind;
use crate::value::put;
use crate::{Error, Frustum, Result, Transform};

const FRUSTUM: &str = "NonlinearFrustumMap";
const WHAT: &str = "the transform";

pub(super) fn read(input: &mut Input<'_>) -> Result<Transform> {
    let name = read_name(input, "the type of the transform")?;
    if name != FRUSTUM {
        return read_linear(input, &name);
    }
    let frustum = Frustum::new(
        input.value(WHAT)?,
        input.value(WHAT)?,
        input.value(WHAT)?,
        input.value(WHAT)?,
    );
    let name = read_name(input, "the type of the transform")?;
    read_linear(input, &name)?.with_frustum(frustum).map_err(|error| input.corrupt(error))
}

fn read_linear(input: &mut Input<'_>, name: &str) -> Result<Transform> {
    let Some(kind) = MapKind::ALL.into_iter().find(|kind| kind.name() == name) else {
        return Err(Error::unsupported(format!(
            "the transform is of an unknown type, {}",
            quoted(name)
        ))
        .at(input.position()));
    };
    let transform = match kind {
        MapKind::Affine | MapKind::Unitary => {
            // OpenVDB multiplies a row vector by the matrix, so its rows are our columns.
            let mut rows = [[0.0; 4]; 3];
            for column in 0..4 {
                let entries: [f64; 3] = input.value(WHAT)?;
                input.skip(8, WHAT)?;
                rows.iter_mut().zip(entries).for_each(|(row, entry)| row[column] = entry);
            }
            Transform::from_rows(rows)
        }
        MapKind::Translation => Transform::scale_translate([1.0; 3], input.value(WHAT)?),
        _ => {
            let moved = matches!(kind, MapKind::ScaleTranslate | MapKind::UniformScaleTranslate);
            let origin = if moved { input.value(WHAT)? } else { [0.0; 3] };
            let scale = input.value(WHAT)?;
            // Four vectors follow that are derived from the scale.
            input.skip(4 * 24, WHAT)?;
            Transform::scale_translate(scale, origin)
        }
    };
    let mut transform = transform.map_err(|error| input.corrupt(error))?;
    transform.kind = kind;
    Ok(transform)
}

pub(super) fn write(out: &mut Vec<u8>, transform: &Transform) {
    let mut kind = transform.kind;
    if let Some((frustum, _)) = transform.frustum() {
        put_sized(out, FRUSTUM);
        put(out, frustum.index_min);
        put(out, frustum.index_max);
        put(out, frustum.taper);
        put(out, frustum.depth);
        kind = MapKind::Affine;
    }
    put_sized(out, kind.name());
    let column = |j: usize| transform.rows.map(|row| row[j]);
    if matches!(kind, MapKind::Affine | MapKind::Unitary) {
        for j in 0..4 {
            put(out, column(j));
            put(out, f64::from(j == 3));
        }
        return;
    }
    if !matches!(kind, MapKind::Scale | MapKind::UniformScale) {
        put(out, column(3));
    }
    if kind != MapKind::Translation {
        let scale = [0, 1, 2].map(|i| transform.rows[i][i]);
        let inverse = scale.map(f64::recip);
        for vector in
            [scale, scale.map(f64::abs), inverse, inverse.map(|x| x * x), inverse.map(|x| x / 2.0)]
        {
            put(out, vector);
        }
    }
}
