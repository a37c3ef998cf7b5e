//! Times the heat solver on typical jobs. Give a word to run only the jobs whose names hold it.

use std::time::Instant;

use hotwork_billet::{Blade, Body, Exposure, Medium, Options, Shape, State, Surroundings};
use hotwork_core::{Kelvin, Mistake};
use hotwork_steel::Steel;

/// A medium, its temperature in °C, and the seconds spent in it.
type Stage = (Medium, f64, f64);

struct Job {
    name: &'static str,
    shape: Shape,
    steel: &'static str,
    cell_m: Option<f64>,
    start_c: f64,
    stages: Vec<Stage>,
    /// The interval by which the caller advances, if it is not a whole stage.
    cycle_s: Option<f64>,
    stress_refinement: Option<f64>,
}

fn bar(length_m: f64, width_m: f64, thickness_m: f64) -> Shape {
    Shape::Bar { length_m, width_m, thickness_m }
}

fn jobs() -> Result<Vec<Job>, Mistake> {
    let job = |name, shape, steel, start_c, stages| Job {
        name,
        shape,
        steel,
        cell_m: None,
        start_c,
        stages,
        cycle_s: None,
        stress_refinement: None,
    };
    let treat = |hours: f64, bath, quench_s| {
        vec![
            (Medium::Furnace, 850.0, 3600.0 * hours),
            (bath, 40.0, quench_s),
            (Medium::Furnace, 200.0, 7200.0),
            (Medium::Air, 20.0, 7200.0),
        ]
    };
    let round = |diameter_m, length_m| Shape::Cylinder { diameter_m, length_m };
    let blade = Blade::drop_point(0.25, 0.035, 0.004, 0.0005).solid().map(Shape::Solid)?;
    let thick_blade =
        Blade { bevel_m: Some(0.015), ..Blade::drop_point(0.25, 0.035, 0.0059, 0.0005) }
            .solid()
            .map(Shape::Solid)?;
    let water = vec![(Medium::Water, 20.0, 60.0)];
    let fine = |name, stress_refinement| Job {
        cell_m: Some(5e-4),
        stress_refinement,
        ..job(name, thick_blade.clone(), "1084", 815.0, water.clone())
    };
    Ok(vec![
        job("blade: heat, oil, temper", blade, "1084", 20.0, treat(0.2, Medium::Oil, 120.0)),
        job(
            "3 mm strip: heat, oil, temper",
            bar(0.25, 0.03, 0.003),
            "1084",
            20.0,
            treat(0.2, Medium::Oil, 120.0),
        ),
        job(
            "25 mm bar: heat, oil, temper",
            bar(0.3, 0.025, 0.025),
            "4140",
            20.0,
            treat(0.5, Medium::Oil, 300.0),
        ),
        job(
            "25 mm round: heat, oil, temper",
            round(0.025, 0.3),
            "4140",
            20.0,
            treat(0.5, Medium::Oil, 300.0),
        ),
        job(
            "60 mm round: heat, water, temper",
            round(0.06, 0.2),
            "1045",
            20.0,
            treat(1.5, Medium::Water, 300.0),
        ),
        job(
            "300 mm round: heat, water, temper",
            round(0.3, 0.9),
            "4340",
            20.0,
            treat(8.0, Medium::Water, 3600.0),
        ),
        Job {
            cycle_s: Some(0.01),
            ..job(
                "10 ms cycles: 10 s of air, 10 s of oil",
                bar(0.3, 0.025, 0.025),
                "4140",
                850.0,
                vec![(Medium::Air, 20.0, 10.0), (Medium::Oil, 50.0, 10.0)],
            )
        },
        fine("fine blade: 60 s of water", None),
        fine("fine blade with stress", Some(1.0)),
        fine("fine blade with finer stress", Some(2.0)),
    ])
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let word = std::env::args().skip(1).find(|arg| !arg.starts_with('-')).unwrap_or_default();
    println!("{:<42}{:>9}{:>7}{:>9}   HV min, mean, max", "job", "cells", "steps", "seconds");
    for job in jobs()?.into_iter().filter(|job| job.name.contains(&word)) {
        let started = Instant::now();
        let options = Options {
            cell_m: job.cell_m,
            stress_refinement: job.stress_refinement,
            ..Options::default()
        };
        let body = Body::new(job.shape, Steel::parse(job.steel)?, options)?;
        let mut state = State::new(&body, Kelvin::from_celsius(job.start_c));
        for (medium, celsius, seconds) in job.stages {
            let exposure = Exposure::all(Surroundings::new(medium, Kelvin::from_celsius(celsius)));
            let cycle_s = job.cycle_s.unwrap_or(seconds);
            for _ in 0..(seconds / cycle_s).round() as usize {
                state.advance(&body, &exposure, cycle_s)?;
            }
        }
        state.catch_up(&body)?;
        let (seconds, hv) = (started.elapsed().as_secs_f64(), state.summary(&body).hv);
        println!(
            "{:<42}{:>9}{:>7}{seconds:>9.2}   {:.0}, {:.0}, {:.0}",
            job.name,
            body.cell_count(),
            state.step_count(),
            hv.min,
            hv.mean,
            hv.max
        );
        if let Some((elements, warp)) = body.element_count().zip(state.warp()) {
            println!(
                "    {elements} elements, {} steps, bow {:.3} mm",
                state.stress_step_count(),
                warp.bow_m * 1e3
            );
        }
    }
    Ok(())
}
