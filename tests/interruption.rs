//! An `Interrupter` stops every built-in, whatever it is given. An embedder has no watchdog to fall back on.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use fanjet::{Engine, ErrorKind, Limits};

/// Only so that a failure is not a hang.
const PATIENCE: Duration = Duration::from_secs(120);

#[test]
fn every_built_in_can_be_interrupted() {
    let engine = Engine::with_limits(Limits::default().heap(256 << 20)).unwrap();
    engine.eval(include_str!("interruption.js")).unwrap();
    let names: Vec<String> = engine.from_value(&engine.eval("names").unwrap()).unwrap();
    let cases: i32 = engine.from_value(&engine.eval("cases.length").unwrap()).unwrap();
    let (attempt, interrupter) = (engine.eval("attempt").unwrap(), engine.interrupter());
    let attempt = fanjet::TypedFunction::<(i32, i32), ()>::new(attempt);
    let (current, is_over) = (Mutex::new((0, 0, Instant::now())), AtomicBool::new(false));
    let mut stopped = 0;
    std::thread::scope(|scope| {
        scope.spawn(|| {
            while !is_over.load(Ordering::Relaxed) {
                std::thread::sleep(Duration::from_millis(1));
                let (name, case, start) = *current.lock().unwrap();
                if start.elapsed() > PATIENCE {
                    let message = format!("{} cannot be stopped in case {case}\n", names[name as usize]);
                    std::io::Write::write_all(&mut std::io::stderr(), message.as_bytes()).unwrap();
                    std::process::exit(1);
                } else if start.elapsed() > Duration::from_millis(2) {
                    interrupter.interrupt();
                }
            }
        });
        for (name, case) in (0..names.len() as i32).flat_map(|name| (0..cases).map(move |case| (name, case))) {
            *current.lock().unwrap() = (name, case, Instant::now());
            stopped +=
                i32::from(attempt.call(&engine, (name, case)).is_err_and(|it| it.kind() == ErrorKind::Interrupted));
        }
        is_over.store(true, Ordering::Relaxed);
    });
    assert!(names.len() > 450 && stopped > 100, "{} built-ins, {stopped} stopped", names.len());
}
