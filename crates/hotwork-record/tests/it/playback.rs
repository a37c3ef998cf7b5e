use glam::{DAffine3, DQuat, DVec3};
use hotwork_mesh::TriMesh;
use hotwork_record::{
    Cell, Ending, Heat, Part, Playback, Pose, Recording, Tick, VolumeFile, VolumePart, Writer,
    channels,
};
use hotwork_vdb::Grid;

/// A bar that turns a right angle and cools in 1000 ticks, and smoke of two frames that loops from tick 100.
fn recording() -> Recording {
    let part = Part {
        body: Some("bar".into()),
        body_from_mesh: DAffine3::from_translation(DVec3::X),
        heat: Heat::Billet { name: "bar".into(), emissivity: 0.8 },
        ..Default::default()
    };
    let volume = VolumePart { loop_s: Some(200e-6), ..Default::default() };
    let cell = Cell { parts: vec![part], volumes: vec![volume], ..Default::default() };

    let mut bytes = Vec::new();
    let mut writer = Writer::new(&mut bytes).unwrap();
    writer.write(&channels::cell(), Tick::ZERO, &cell).unwrap();
    writer.write(&channels::mesh(0), Tick::ZERO, &TriMesh::cuboid(DVec3::ONE)).unwrap();
    for (tick, degrees, kelvin) in [(0, 0.0, 1200.0), (1000, 90.0, 1000.0)] {
        let pose = Pose {
            position_m: DVec3::Z,
            rotation: DQuat::from_rotation_z(f64::to_radians(degrees)),
        };
        writer.write(&channels::pose("bar"), Tick(tick), &pose).unwrap();
        writer.write(&channels::surface_temperatures("bar"), Tick(tick), &vec![kelvin]).unwrap();
    }
    for (tick, density) in [(100, 1.0_f32), (200, 2.0)] {
        let grid = Grid::from_dense([1; 3], &[density], 0.0).unwrap();
        writer
            .write(&channels::volume(0), Tick(tick), &VolumeFile(grid.to_vdb_bytes().unwrap()))
            .unwrap();
    }
    writer.reach(Tick(1000)).unwrap();
    writer.finish(Ending::Complete).unwrap();
    Recording::from_bytes(bytes).unwrap()
}

#[test]
fn a_frame_between_samples_turns_along_the_arc_and_keeps_its_handles() {
    let recording = recording();
    let mut playback = Playback::new(&recording);
    let (first, later) = (playback.frame(Tick::ZERO).unwrap(), playback.frame(Tick(250)).unwrap());
    let bar = &later.meshes[0];
    let angle = 22.5_f64.to_radians();
    assert!(
        bar.world_from_local
            .translation
            .abs_diff_eq(DVec3::new(angle.cos(), angle.sin(), 1.0), 1e-9)
    );
    assert_eq!(bar.glow.as_ref().unwrap().temperatures_k, [1150.0]);
    assert_eq!(*bar.mesh, TriMesh::cuboid(DVec3::ONE));
    assert_eq!(bar.mesh.revision(), first.meshes[0].mesh.revision());
}

#[test]
fn an_animated_volume_starts_late_holds_each_frame_and_loops() {
    let recording = recording();
    let mut playback = Playback::new(&recording);
    let densities = [99, 100, 199, 200, 299, 300, 450].map(|tick| {
        playback.frame(Tick(tick)).unwrap().volumes.first().map(|volume| volume.grid.get([0; 3]))
    });
    assert_eq!(densities, [None, Some(1.0), Some(1.0), Some(2.0), Some(2.0), Some(1.0), Some(2.0)]);
}
