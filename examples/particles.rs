//! A script steps a million particles in the host's own buffer: `cargo run --release --example particles`.

use fanjet::{Engine, Error, TypedFunction};

const PARTICLES: usize = 1_000_000;
const STEPS: i32 = 10;
const STEP_SECONDS: f64 = 0.125;

const PHYSICS: &str = "
(heights, speeds) => function step(seconds) {
  let bounces = 0;
  for (let i = 0; i < heights.length; i++) {
    speeds[i] -= gravity(heights[i]) * seconds;
    heights[i] += speeds[i] * seconds;
    if (heights[i] < 0) {
      heights[i] = -heights[i];
      speeds[i] = -speeds[i];
      bounces++;
    }
  }
  return bounces;
}";

fn gravity(height: f64) -> f64 {
    9.8 - height / 1024.0
}

fn first_height(particle: usize) -> f64 {
    (particle % 16) as f64
}

/// The same steps in Rust, to check the script against: the last height, and the bounces.
fn expected(particle: usize) -> (f64, i32) {
    let (mut height, mut speed, mut bounces) = (first_height(particle), 0.0, 0);
    for _ in 0..STEPS {
        speed -= gravity(height) * STEP_SECONDS;
        height += speed * STEP_SECONDS;
        if height < 0.0 {
            (height, speed, bounces) = (-height, -speed, bounces + 1);
        }
    }
    (height, bounces)
}

fn main() -> Result<(), Error> {
    let engine = Engine::new()?;
    engine.set(&engine.global(), "gravity", &engine.typed_function("gravity", gravity)?)?;

    // The vectors move into the engine. Nothing is copied, now or later.
    let heights = engine.typed_array((0..PARTICLES).map(first_height).collect())?;
    let speeds = engine.typed_array(vec![0.0f64; PARTICLES])?;
    let step = TypedFunction::<(f64,), i32>::new(engine.call(&engine.eval(PHYSICS)?, &[heights.clone(), speeds])?);

    let mut bounces = 0;
    for _ in 0..STEPS {
        bounces += step.call(&engine, (STEP_SECONDS,))?;
    }

    assert_eq!(bounces, (0..PARTICLES).map(|particle| expected(particle).1).sum::<i32>());
    engine.with_slice(&heights, |heights: &mut [f64]| {
        assert!(heights.iter().enumerate().all(|(particle, &height)| height == expected(particle).0));
    })?;
    println!("{PARTICLES} particles bounced {bounces} times in {STEPS} steps");
    Ok(())
}

#[test]
fn the_script_agrees_with_rust() -> Result<(), Error> {
    main()
}
