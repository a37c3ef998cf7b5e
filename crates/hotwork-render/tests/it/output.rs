use glam::Vec3;
use hotwork_record::Glow;
use hotwork_render::Settings;

use crate::support::*;

#[test]
fn alpha_is_what_hides_the_background_and_depth_is_where_it_is() {
    let mut frame = looking([0.0, -20.0, 0.0], [0.0; 3], 2.0);
    frame.view.environment = sky(1.0);
    frame.volumes.push(smoke(cube_of(|_| 1.0), 1.0, 1.0));
    frame.meshes.push(block([0.5, 0.2, 3.0], [0.9, -1.0, 0.0], 0.0));
    let mut renderer = renderer();
    for (mode, spp) in MODES.into_iter().zip([8, 256]) {
        let settings =
            Settings { mode, size: [SIDE; 2], spp, alpha: true, depth: true, ..Default::default() };
        let picture = draw_with(&mut renderer, &frame, settings);
        let [nothing, smoke, post] = [1, 7, 15].map(|x| {
            let number = (8 * SIDE + x) as usize;
            (
                picture.pixels[number].y,
                picture.alpha.as_ref().unwrap()[number],
                picture.depth_m.as_ref().unwrap()[number],
            )
        });
        assert_eq!(nothing, (0.0, 0.0, f32::INFINITY), "{mode:?}");
        assert!(post.1 == 1.0 && (post.2 - 18.9).abs() < 0.01, "{mode:?}: {post:?}");
        // The mean free path, of those that end within the metre.
        let opacity = 1.0 - f64::exp(-1.0);
        assert_within(smoke.1.into(), opacity, 0.01, mode);
        assert_within(smoke.2.into(), 19.5 + 1.0 - 1.0 / f64::exp_m1(1.0), 0.002, mode);
        // White smoke shows the sky's light in place of what it hides, less what the black post takes.
        assert!((0.8 * opacity..1.1 * opacity).contains(&smoke.0.into()), "{mode:?}: {smoke:?}");
    }
}

#[test]
fn the_gpu_develops_a_picture_as_the_cpu_does() {
    let mut frame = looking([1.0, -3.0, 1.0], [0.0; 3], 2.0);
    frame.view.lights.push(sun([0.3, 0.5, -1.0], 100.0));
    frame.meshes = vec![floor(0.5), block([0.2; 3], [0.0, 0.0, 0.3], 0.1)];
    frame.meshes[1].glow = Some(Glow { emissivity: 1.0, temperatures_k: vec![1300.0] });
    let settings = Settings { size: [101, 57], ..Default::default() };
    let picture = draw_with(&mut renderer(), &frame, settings);
    assert!(
        picture
            .pixels
            .iter()
            .any(|pixel| pixel.cmpgt(Vec3::splat(5.0 * picture.white_cd_m2)).any())
    );
    let developed = draw_with(&mut renderer(), &frame, Settings { develop: true, ..settings });
    assert!(developed.developed.is_some() && picture.developed.is_none());
    assert_eq!(developed.develop().len(), 3 * 101 * 57);
    let (on_the_gpu, on_the_cpu) = (developed.into_rgba(), picture.into_rgba());
    assert_eq!(on_the_gpu.len(), on_the_cpu.len());
    let worst = on_the_gpu.iter().zip(on_the_cpu).map(|(a, b)| a.abs_diff(b)).max();
    assert!(worst <= Some(1), "{worst:?}");
}
