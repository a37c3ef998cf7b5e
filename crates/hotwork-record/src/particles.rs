//! Particles. Each follows from its number and the time alone, so any moment can be drawn at once.
//!
//! An emitter has a fixed number of places, each of which gives birth once in a lifetime, in turn. Drag is
//! linear, so free flight has a closed form, which is all that the GPU uses. The CPU takes it in short
//! steps, and so can add eddies and bounces.

use glam::{DAffine3, Mat4, Quat, Vec3};
use serde::{Deserialize, Serialize};

use crate::Placing;

/// The CPU's steps through a lifetime.
const STEPS: f32 = 48.0;

/// A source of particles. Places and velocities are in its own frame, unless they say otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Emitter {
    /// How many are born in one lifetime.
    pub count: u32,
    /// Chooses the random numbers.
    pub seed: u32,
    /// Of each; above zero.
    pub life_s: f64,
    /// When the first is born. With none, it has always run.
    pub start_s: Option<f64>,
    /// When the last is born.
    pub stop_s: Option<f64>,
    /// The box about its origin in which they are born.
    pub size_m: Vec3,
    /// At birth.
    pub velocity_m_s: Vec3,
    /// The most that is added to that, in any direction.
    pub spread_m_s: f32,
    /// In the world.
    pub acceleration_m_s2: Vec3,
    /// The rate at which they take on the air's velocity.
    pub drag_per_s: f32,
    /// That velocity, in the world.
    pub wind_m_s: Vec3,
    /// On the CPU, the speed of the eddies that are added to it.
    pub eddies_m_s: f32,
    /// The world's Z at which they bounce, or on the GPU end.
    pub floor_m: Option<f64>,
    /// On the CPU, the share of their speed that a bounce leaves.
    pub bounce: f32,
    /// Their size at death, over that at birth.
    pub growth: f32,
    /// At birth and at death.
    pub kelvin: [f32; 2],
    /// How fast meshes tumble, in turns a second.
    pub spin_hz: f32,
    /// On the GPU, the box repeats through all space, and a box's worth about the camera is drawn.
    pub wraps: bool,
}

impl Default for Emitter {
    fn default() -> Self {
        Self {
            count: 1000,
            seed: 0,
            life_s: 1.0,
            start_s: None,
            stop_s: None,
            size_m: Vec3::ZERO,
            velocity_m_s: Vec3::ZERO,
            spread_m_s: 0.0,
            acceleration_m_s2: Vec3::ZERO,
            drag_per_s: 0.0,
            wind_m_s: Vec3::ZERO,
            eddies_m_s: 0.0,
            floor_m: None,
            bounce: 0.3,
            growth: 1.0,
            kelvin: [0.0; 2],
            spin_hz: 0.0,
            wraps: false,
        }
    }
}

/// One particle, in its emitter's frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Particle {
    /// Where it is.
    pub position_m: Vec3,
    /// The share of its life that has gone, or less than zero if it is not alive.
    pub age: f32,
    /// How it moves.
    pub velocity_m_s: Vec3,
    /// From 0 to 1.
    pub random: f32,
}

/// How sprites are drawn: as ellipses that face the camera, lit from all sides alike.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SpriteStyle {
    /// Each lies along its motion, and is longer by as far as it goes in this time.
    pub streak_s: f32,
    /// It fades out over this last share of its life.
    pub fade: f32,
    /// Whether they are drawn into the shadow maps, as opaque.
    pub casts_shadow: bool,
}

/// Sprites at one moment. Their material gives their opacity.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sprites {
    /// Makes them.
    pub emitter: Emitter,
    /// How they are drawn.
    pub style: SpriteStyle,
    /// Where the CPU has moved them to. With none, the GPU moves them.
    pub moved: Option<Vec<Particle>>,
}

/// As `scramble` in the shaders.
pub fn scramble(state: u32) -> u32 {
    let state = state.wrapping_mul(747_796_405).wrapping_add(2_891_336_453);
    let word = ((state >> ((state >> 28) + 4)) ^ state).wrapping_mul(277_803_737);
    word >> 22 ^ word
}

pub(crate) fn unit(bits: u32) -> f32 {
    (bits >> 9) as f32 / (1 << 23) as f32
}

/// An emitter's time, in lifetimes.
#[derive(Clone, Copy, Debug)]
pub struct Clock {
    /// Whole ones, which wrap.
    pub round: u32,
    /// The share of the next.
    pub share: f32,
    /// The least and the most age that a particle can have.
    pub ages: [f32; 2],
}

impl Emitter {
    /// The most particles of one emitter: on the CPU, and on the GPU.
    pub const MAX_COUNT: [u32; 2] = [200_000, 16_000_000];

    /// Its time at a moment.
    pub fn clock(&self, time_s: f64) -> Clock {
        let since = |moment_s: f64| (time_s - moment_s) / self.life_s;
        let lives = since(self.start_s.unwrap_or(0.0));
        let ages = [self.stop_s.map_or(0.0, since), self.start_s.map_or(1.0, since)];
        let (round, share) = (lives.floor() as i64 as u32, lives.rem_euclid(1.0) as f32);
        Clock { round, share, ages: ages.map(|age| age.clamp(-1.0, 2.0) as f32) }
    }

    /// A particle at its birth, with the age that it has now. The shader has a twin of this.
    fn born(&self, number: u32, clock: Clock) -> Particle {
        let own = scramble(number ^ scramble(self.seed));
        let lives = clock.share - (number as f32 + unit(own)) / self.count as f32;
        let mut state = own
            .wrapping_add(clock.round.wrapping_sub((lives < 0.0).into()).wrapping_mul(0x9e37_79b9));
        let mut random = || {
            state = scramble(state);
            unit(state)
        };
        let position_m = (Vec3::new(random(), random(), random()) - 0.5) * self.size_m;
        let (height, turn) = (2.0 * random() - 1.0, (2.0 * random() - 1.0) * std::f32::consts::PI);
        let way = (glam::Vec2::from_angle(turn) * (1.0 - height * height).sqrt()).extend(height);
        let velocity_m_s = self.velocity_m_s + way * (self.spread_m_s * random().sqrt());
        let age = lives - lives.floor();
        let age = if age >= clock.ages[0] && age < clock.ages[1] { age } else { -1.0 };
        Particle { position_m, age, velocity_m_s, random: random() }
    }

    /// How far a particle goes in free flight, and its velocity then.
    pub fn flight(&self, velocity_m_s: Vec3, pull_m_s2: Vec3, seconds: f32) -> (Vec3, Vec3) {
        // The means over that time of the decay, and of its integral.
        let x = f64::from(self.drag_per_s * seconds);
        let (first, second) =
            if x < 1e-4 { (1.0, 0.5) } else { (-(-x).exp_m1() / x, ((-x).exp_m1() + x) / (x * x)) };
        let net = pull_m_s2 - velocity_m_s * self.drag_per_s;
        (
            (velocity_m_s + net * (seconds * second as f32)) * seconds,
            velocity_m_s + net * (seconds * first as f32),
        )
    }

    /// What would accelerate a particle at rest, in the emitter's frame.
    pub fn pull_m_s2(&self, world_from_local: DAffine3) -> Vec3 {
        let pull = self.acceleration_m_s2 + self.wind_m_s * self.drag_per_s;
        Some((world_from_local.matrix3.inverse() * pull.as_dvec3()).as_vec3())
            .filter(|pull| pull.is_finite())
            .unwrap_or_default()
    }

    /// Every particle at a moment, and the seconds that each has spent off the floor.
    fn fly(
        &self,
        world_from_local: DAffine3,
        time_s: f64,
    ) -> impl Iterator<Item = (Particle, f32)> {
        let (clock, pull) = (self.clock(time_s), self.pull_m_s2(world_from_local));
        let up = world_from_local.matrix3.row(2).as_vec3();
        let floor_m = self.floor_m.map(|floor_m| (floor_m - world_from_local.translation.z) as f32);
        let (life_s, is_free) = (self.life_s as f32, floor_m.is_none() && self.eddies_m_s == 0.0);
        // About four eddies fit in the distance that their speed covers in a lifetime.
        let waves_per_m = 12.0 / (self.eddies_m_s * life_s).max(1e-6);
        (0..self.count.min(Self::MAX_COUNT[0])).map(move |number| {
            let mut own = self.born(number, clock);
            let (mut left_s, mut aloft_s) = (own.age * life_s, 0.0);
            while left_s > 0.0 {
                let step_s = if is_free { left_s } else { left_s.min(life_s / STEPS) };
                let mut pull = pull;
                if self.eddies_m_s > 0.0 {
                    // The flow of Arnold, Beltrami and Childress, which has no sources and mixes well.
                    let at = own.position_m * waves_per_m + 40.0 * own.random;
                    let (sine, cosine) = (at.map(f32::sin), at.map(f32::cos));
                    let eddy = Vec3::new(sine.z + cosine.y, sine.x + cosine.z, sine.y + cosine.x);
                    pull += eddy * (0.58 * self.eddies_m_s * self.drag_per_s);
                }
                let (gone_m, velocity_m_s) = self.flight(own.velocity_m_s, pull, step_s);
                (own.position_m, own.velocity_m_s) = (own.position_m + gone_m, velocity_m_s);
                match floor_m
                    .map(|floor_m| floor_m - up.dot(own.position_m))
                    .filter(|depth| *depth > 0.0)
                {
                    Some(depth_m) => {
                        own.position_m += up * depth_m;
                        let falling = up.dot(velocity_m_s).min(0.0);
                        own.velocity_m_s = (velocity_m_s - 2.0 * falling * up) * self.bounce;
                    }
                    None => aloft_s += step_s,
                }
                left_s -= step_s.max(f32::MIN_POSITIVE);
            }
            (own, aloft_s)
        })
    }

    /// Every particle at a moment, as the CPU moves them.
    pub fn particles(&self, world_from_local: DAffine3, time_s: f64) -> Vec<Particle> {
        self.fly(world_from_local, time_s).map(|(particle, _)| particle).collect()
    }

    /// The same as tumbling copies of a mesh.
    pub fn placings(&self, world_from_local: DAffine3, time_s: f64) -> Vec<Placing> {
        let placing = |(Particle { position_m, age, random, .. }, aloft_s): (Particle, f32)| {
            let [x, y, z] = [1, 2, 3].map(|salt| unit(scramble(random.to_bits() ^ salt)) - 0.5);
            let turns = if self.spin_hz > 0.0 { random + self.spin_hz * aloft_s } else { 0.0 };
            let turn = Quat::from_axis_angle(
                Vec3::new(x, y, z).normalize_or(Vec3::X),
                turns * std::f32::consts::TAU,
            );
            let scale = Vec3::splat(1.0 + (self.growth - 1.0) * age);
            let matrix = Mat4::from_scale_rotation_translation(scale, turn, position_m);
            let kelvin = self.kelvin[0] + (self.kelvin[1] - self.kelvin[0]) * age;
            Placing {
                local_from_copy: if age < 0.0 { Mat4::ZERO } else { matrix },
                age,
                random,
                value: 0.0,
                kelvin,
            }
        };
        self.fly(world_from_local, time_s).map(placing).collect()
    }
}
