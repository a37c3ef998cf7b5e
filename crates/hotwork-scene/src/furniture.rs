//! How furnaces and tanks look. All of it lies outside the zone, and none of it affects a result.

use glam::{DAffine3, DMat3, DQuat, DVec3, Vec3};
use hotwork_mesh::{Bounds, CREASE_RAD, TriMesh};
use hotwork_record::Material;

/// Legs are drawn for a gap to the floor within this range.
const LEG_RANGE_M: std::ops::Range<f64> = 0.02..2.0;

/// One mesh of a piece of furniture, in the world.
pub(crate) struct Piece {
    pub mesh: TriMesh,
    pub material: Material,
    /// It is at the zone's temperature.
    pub hot: bool,
}

fn piece(mesh: TriMesh, color: [f32; 3], roughness: f32, metallic: f32) -> Piece {
    Piece {
        mesh,
        material: Material { color: color.into(), roughness, metallic, ..Material::default() },
        hot: false,
    }
}

/// Adds a box between two opposite corners, with its edges rounded.
fn add_box(mesh: &mut TriMesh, a: impl Into<DVec3>, b: impl Into<DVec3>, radius_m: f64) {
    let (a, b) = (a.into(), b.into());
    let shape = TriMesh::rounded_cuboid((b - a).abs(), radius_m);
    mesh.append(&shape.transformed(DAffine3::from_translation(a.midpoint(b))));
}

/// Adds a cylinder between the middles of its ends.
fn add_rod(mesh: &mut TriMesh, a: impl Into<DVec3>, b: impl Into<DVec3>, radius_m: f64) {
    let (a, b) = (a.into(), b.into());
    let turn = DQuat::from_rotation_arc(DVec3::Z, (b - a).normalize());
    mesh.append(
        &TriMesh::cylinder(radius_m, a.distance(b))
            .transformed(DAffine3::from_rotation_translation(turn, a.midpoint(b))),
    );
}

/// Adds four bars around the Z axis. `inner` is half the size of the hole.
fn add_ring(mesh: &mut TriMesh, inner: DVec3, width_m: f64, [low, high]: [f64; 2], radius_m: f64) {
    let outer = inner + width_m;
    for side in [-1.0, 1.0] {
        add_box(mesh, [side * inner.x, -outer.y, low], [side * outer.x, outer.y, high], radius_m);
        // A hair lower, so that the faces do not coincide where the bars overlap.
        let hair = (high - low) * 0.002;
        add_box(
            mesh,
            [radius_m / 2.0 - outer.x, side * inner.y, low + hair],
            [outer.x - radius_m / 2.0, side * (outer.y - hair), high - hair],
            radius_m,
        );
    }
}

const CORNERS: [[f64; 2]; 4] = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]];

/// Adds a stand under `body` that reaches the plane z = 0, if the gap suits one.
fn add_legs(mesh: &mut TriMesh, body: Bounds, side_m: f64) {
    if !LEG_RANGE_M.contains(&body.min.z) {
        return;
    }
    let (centre, inner) = (body.centre().with_z(0.0), body.size() / 2.0 - side_m);
    let mut stand = TriMesh::default();
    for [x, y] in CORNERS {
        let corner =
            |out: f64, z: f64| [x * (inner.x + out * side_m), y * (inner.y + out * side_m), z];
        add_box(
            &mut stand,
            corner(0.0, 0.0),
            corner(1.0, body.min.z + side_m / 4.0),
            side_m / 10.0,
        );
        add_box(&mut stand, corner(-0.4, 0.0), corner(1.4, side_m / 5.0), side_m / 20.0);
    }
    if body.min.z > 5.0 * side_m {
        let low = body.min.z / 4.0;
        add_ring(
            &mut stand,
            inner + 0.2 * side_m,
            0.6 * side_m,
            [low, low + 0.7 * side_m],
            side_m / 12.0,
        );
    }
    mesh.append(&stand.transformed(DAffine3::from_translation(centre)));
}

/// A welded tank with a rim, filled to the top of `zone` with a liquid of this colour.
pub(crate) fn tank(zone: Bounds, liquid_color: [f32; 3], legs: bool) -> Vec<Piece> {
    let half = zone.size() / 2.0;
    let scale_m = 2.0 * half.x.min(half.y);
    let (wall_m, bar_m) = ((0.012 * scale_m).min(0.01), (0.06 * scale_m).min(0.06));
    let (bottom, top) = (-half.z - wall_m, half.z + bar_m);

    let mut walls = TriMesh::default();
    add_ring(&mut walls, half, wall_m, [bottom, top], wall_m / 4.0);
    add_box(
        &mut walls,
        [-half.x - wall_m / 2.0, -half.y - wall_m / 2.0, bottom],
        [half.x + wall_m / 2.0, half.y + wall_m / 2.0, -half.z],
        wall_m / 4.0,
    );

    let mut frame = TriMesh::default();
    add_ring(
        &mut frame,
        half - wall_m / 4.0,
        bar_m,
        [top - bar_m / 4.0, top + bar_m / 4.0],
        bar_m / 6.0,
    );
    let bands = (half.z / (0.3 * scale_m)).round().clamp(1.0, 4.0);
    for band in 0..bands as usize {
        let low = bottom + (top - bottom) * band as f64 / bands;
        add_ring(&mut frame, half + wall_m / 2.0, bar_m / 2.0, [low, low + bar_m], bar_m / 8.0);
    }
    for [x, y] in CORNERS {
        let corner = |out: f64, z: f64| [x * (half.x + out), y * (half.y + out), z];
        add_box(&mut frame, corner(wall_m / 4.0, bottom), corner(0.8 * bar_m, top), bar_m / 8.0);
    }

    let reach = half + wall_m / 2.0;
    let [a, b, c, d] = CORNERS.map(|[x, y]| DVec3::new(x * reach.x, y * reach.y, half.z).as_vec3());
    let surface = TriMesh::from_triangles(&[[a, b, c], [a, c, d]], CREASE_RAD);

    let [walls, mut frame, surface] = [walls, frame, surface]
        .map(|mesh| mesh.transformed(DAffine3::from_translation(zone.centre())));
    if legs {
        let out = DVec3::new(0.8 * bar_m, 0.8 * bar_m, wall_m);
        add_legs(&mut frame, Bounds { min: zone.min - out, max: zone.max + out }, 1.3 * bar_m);
    }
    vec![
        piece(walls, [0.30, 0.32, 0.34], 0.45, 0.7),
        piece(frame, [0.05, 0.055, 0.06], 0.45, 0.3),
        piece(surface, liquid_color, 0.06, 0.0),
    ]
}

/// A box furnace around `zone`, open on the side that faces `opening`, which is along an axis.
pub(crate) fn furnace(zone: Bounds, opening: DVec3, legs: bool) -> Vec<Piece> {
    // It is built with its mouth towards +Z and, unless it is a pit, its roof towards +Y.
    let upright = opening.z == 0.0;
    let roof = if upright { DVec3::Z } else { DVec3::Y };
    let world_from_own = DAffine3::from_mat3_translation(
        DMat3::from_cols(roof.cross(opening), roof, opening),
        zone.centre(),
    );
    let half = (world_from_own.matrix3.transpose() * zone.size()).abs() / 2.0;
    let wall_m = (0.7 * half.x.min(half.y)).min(0.4);
    let (outer, bar_m) = (half + wall_m, 0.36 * wall_m);

    // The bricks stand a little back from the lining, so that the two never lie in one plane.
    let gap_m = wall_m / 100.0;
    let mut bricks = TriMesh::default();
    add_ring(
        &mut bricks,
        half + gap_m,
        0.3 * wall_m,
        [-half.z - gap_m, half.z - wall_m / 20.0],
        gap_m,
    );
    add_brick_course(&mut bricks, half + gap_m, 0.68 * wall_m);

    let mut shell = TriMesh::default();
    add_ring(
        &mut shell,
        half + 0.25 * wall_m,
        0.75 * wall_m,
        [-half.z - wall_m / 2.0, half.z - wall_m / 10.0],
        wall_m / 20.0,
    );
    add_box(
        &mut shell,
        -outer + gap_m,
        [outer.x - gap_m, outer.y - gap_m, -half.z - gap_m],
        wall_m / 20.0,
    );

    let mut frame = TriMesh::default();
    let hoops = (half.z / half.x.max(half.y)).round().clamp(1.0, 5.0) + 1.0;
    for hoop in 0..=hoops as usize {
        let low = -outer.z - gap_m + (outer.z + half.z - bar_m) * hoop as f64 / hoops;
        add_ring(&mut frame, outer - 0.7 * bar_m, bar_m, [low, low + bar_m], bar_m / 8.0);
    }
    for [x, y] in CORNERS {
        let corner =
            |out: f64, z: f64| [x * (outer.x + out * bar_m), y * (outer.y + out * bar_m), z];
        add_box(
            &mut frame,
            corner(-0.75, -outer.z),
            corner(0.25, half.z - 2.0 * gap_m),
            bar_m / 8.0,
        );
    }

    let mut fittings = TriMesh::default();
    if upright {
        add_door_and_flue(half, wall_m, [&mut shell, &mut frame, &mut fittings]);
    }
    let mut cabinet = TriMesh::default();
    let bay =
        |index: f64| -outer.z + bar_m / 2.0 + (outer.z + half.z - bar_m) * (index + 0.5) / hoops;
    // On each side a burner with its supply pipe, and in the front bay a control box.
    for side in [-1.0, 1.0] {
        let at = |out: f64, y: f64, z: f64| [side * (outer.x + out * wall_m), y, z];
        let (burner, controls) = (bay(0.0), bay(hoops - 1.0));
        add_rod(&mut frame, at(-0.1, 0.0, burner), at(0.1, 0.0, burner), 0.5 * wall_m);
        add_rod(&mut fittings, at(0.0, 0.0, burner), at(0.7, 0.0, burner), 0.28 * wall_m);
        let supply = |out: f64| at(out, 0.6 * wall_m - outer.y, burner);
        add_rod(&mut fittings, at(0.45, 0.0, burner), supply(0.45), 0.1 * wall_m);
        add_rod(&mut fittings, supply(0.6), supply(-0.1), 0.12 * wall_m);
        let reach_m = wall_m.min(0.6 * half.z);
        add_box(
            &mut cabinet,
            at(-0.1, -0.6 * reach_m, controls - 0.6 * reach_m),
            at(0.35, 0.8 * reach_m, controls + 0.6 * reach_m),
            wall_m / 20.0,
        );
        add_box(
            &mut frame,
            at(0.3, 0.15 * reach_m, controls - 0.4 * reach_m),
            at(0.37, 0.6 * reach_m, controls + 0.4 * reach_m),
            wall_m / 50.0,
        );
        for knob in [-0.3, 0.0, 0.3] {
            let [y, z] = [-0.25 * reach_m, controls + knob * reach_m];
            add_rod(&mut frame, at(0.3, y, z), at(0.43, y, z), 0.08 * reach_m);
        }
    }

    let [bricks, shell, mut frame, fittings, cabinet, lining] =
        [bricks, shell, frame, fittings, cabinet, lining(half)]
            .map(|mesh| mesh.transformed(world_from_own));
    if legs {
        let body = Bounds { min: -outer, max: outer.with_z(half.z) }.transformed(world_from_own);
        add_legs(&mut frame, body, 1.2 * bar_m);
    }
    vec![
        piece(shell, [0.045, 0.11, 0.17], 0.42, 0.0),
        piece(frame, [0.035, 0.037, 0.04], 0.5, 0.3),
        piece(fittings, [0.55, 0.55, 0.56], 0.35, 1.0),
        piece(cabinet, [0.55, 0.56, 0.52], 0.45, 0.0),
        piece(bricks, [0.50, 0.42, 0.32], 0.95, 0.0),
        Piece { hot: true, ..piece(lining, [0.30, 0.27, 0.22], 1.0, 0.0) },
    ]
}

/// Firebricks laid round the mouth of a chamber that is open towards +Z.
fn add_brick_course(mesh: &mut TriMesh, half: DVec3, depth_m: f64) {
    const MOST_IN_A_ROW: f64 = 16.0;
    let joint_m = depth_m / 50.0;
    for (along, across, reach_m) in
        [(DVec3::X, DVec3::Y, half.x + depth_m), (DVec3::Y, DVec3::X, half.y)]
    {
        let count = (2.0 * reach_m / depth_m).round().clamp(1.0, MOST_IN_A_ROW);
        let edge = |brick: usize| reach_m * (2.0 * brick as f64 / count - 1.0);
        for (brick, side) in (0..count as usize).flat_map(|brick| [(brick, -1.0), (brick, 1.0)]) {
            let inner_m = half.dot(across) + joint_m / 2.0;
            let a = along * (edge(brick) + joint_m)
                + across * side * inner_m
                + DVec3::Z * (half.z - depth_m / 2.0);
            let b = along * (edge(brick + 1) - joint_m)
                + across * side * (inner_m + depth_m)
                + DVec3::Z * half.z;
            add_box(mesh, a, b, 2.0 * joint_m);
        }
    }
}

/// The five inner faces of a chamber that is open towards +Z.
fn lining(half: DVec3) -> TriMesh {
    let facing_in = TriMesh::cuboid(2.0 * half);
    let closed = |corners: &[Vec3; 3]| corners.iter().any(|corner| corner.z < 0.0);
    let triangles: Vec<[Vec3; 3]> =
        facing_in.corners().filter(closed).map(|[a, b, c]| [a, c, b]).collect();
    TriMesh::from_triangles(&triangles, CREASE_RAD)
}

/// A lifting door, raised between its rails, and a flue behind it.
fn add_door_and_flue(half: DVec3, wall_m: f64, [shell, frame, fittings]: [&mut TriMesh; 3]) {
    let (bar_m, front) = (0.36 * wall_m, half.z);
    let (side_m, sill, lintel) =
        (half.x + 0.72 * wall_m, half.y + 0.7 * wall_m, 3.0 * half.y + 1.2 * wall_m);
    add_box(
        shell,
        [-side_m, sill, front + bar_m / 20.0],
        [side_m, lintel, front + 0.7 * bar_m],
        bar_m / 8.0,
    );
    for height in [sill + bar_m / 2.0, lintel - bar_m / 2.0] {
        add_box(
            frame,
            [-side_m, height - 0.55 * bar_m, front],
            [side_m, height + 0.55 * bar_m, front + 0.85 * bar_m],
            bar_m / 8.0,
        );
    }
    let gantry = lintel + 2.0 * bar_m;
    for side in [-1.0, 1.0] {
        add_box(
            frame,
            [side * side_m, -half.y - wall_m, front - bar_m / 4.0],
            [side * (side_m + bar_m), gantry, front + bar_m],
            bar_m / 8.0,
        );
        add_rod(
            fittings,
            [side * half.x / 2.0, lintel, front + 0.4 * bar_m],
            [side * half.x / 2.0, gantry, front + 0.4 * bar_m],
            bar_m / 6.0,
        );
    }
    let reach_m = side_m + 1.2 * bar_m;
    add_box(
        frame,
        [-reach_m, gantry - bar_m / 2.0, front - 0.35 * bar_m],
        [reach_m, gantry + bar_m / 2.0, front + 1.1 * bar_m],
        bar_m / 8.0,
    );

    let flue = |height: f64| [0.0, height, -0.55 * half.z];
    let (roof, radius_m) = (half.y + wall_m, (0.7 * wall_m).min(0.4 * half.z));
    add_rod(frame, flue(roof - bar_m), flue(roof + bar_m), 1.3 * radius_m);
    add_rod(fittings, flue(roof), flue(gantry + 2.0 * wall_m), radius_m);
    add_rod(frame, flue(gantry + 1.7 * wall_m), flue(gantry + 2.02 * wall_m), 1.12 * radius_m);
}
