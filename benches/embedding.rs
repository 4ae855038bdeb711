//! What it costs to cross between Rust and a script: `cargo bench --bench embedding`.

use std::hint::black_box;
use std::time::Instant;

use fanjet::{Engine, Result, TypedFunction};
use serde::{Deserialize, Serialize};

const ROUNDS: usize = 25;
const CALLS: i32 = 2_000_000;

#[derive(Serialize, Deserialize)]
struct Order {
    id: u32,
    customer: String,
    price: f64,
    is_paid: bool,
    quantities: Vec<u32>,
}

/// The nanoseconds of the best round. `prepare` is not timed, nor is dropping the result.
fn best<T, U>(mut prepare: impl FnMut() -> T, mut work: impl FnMut(T) -> Result<U>) -> Result<f64> {
    let mut best = f64::INFINITY;
    for _ in 0..ROUNDS {
        let (input, start) = (prepare(), Instant::now());
        let output = work(input)?;
        best = best.min(start.elapsed().as_nanos() as f64);
        black_box(output);
    }
    Ok(best)
}

fn sharing(engine: &Engine) -> Result<()> {
    let share = |items: Vec<f64>| engine.with_slice(&engine.typed_array(items)?, |items: &mut [f64]| items.len());
    for length in [10, 1_000_000] {
        // Filling a large vector pushes the engine out of the caches. Sharing a small one brings it back.
        let prepare = || (vec![1.0; length], share(vec![1.0])).0;
        println!("share {length} floats and borrow them back: {:.0} ns", best(prepare, share)?);
    }
    Ok(())
}

fn calls(engine: &Engine) -> Result<()> {
    engine.set(&engine.global(), "add", &engine.typed_function("add", |a: f64, b: f64| a + b)?)?;
    let calls_out = "(count) => { let sum = 0; for (let i = 0; i < count; i++) sum = add(sum, 0.5); return sum; }";
    let calls_out = TypedFunction::<(i32,), f64>::new(engine.eval(calls_out)?);
    let time = best(|| (), |()| calls_out.call(engine, (CALLS,)))?;
    println!("a typed call from optimized code: {:.1} ns", time / f64::from(CALLS));

    let add = TypedFunction::<(f64, f64), f64>::new(engine.eval("(a, b) => a + b")?);
    let time = best(|| (), |()| (0..CALLS).try_fold(0.0, |sum, _| add.call(engine, (sum, 0.5))))?;
    println!("a typed call into optimized code: {:.1} ns", time / f64::from(CALLS));
    Ok(())
}

fn conversion(engine: &Engine) -> Result<()> {
    let order = |id: u32| Order {
        id,
        customer: format!("customer {id}"),
        price: f64::from(id) / 7.0,
        is_paid: id.is_multiple_of(3),
        quantities: vec![id % 5, 2, 3],
    };
    let orders: Vec<Order> = (0..20_000).map(order).collect();
    let (json, value) = (engine.eval("JSON")?, engine.to_value(&orders)?);
    let parse = |()| {
        let text = serde_json::to_string(&orders).map_err(fanjet::Error::new)?;
        engine.call_method(&json, "parse", &[engine.to_value(&text)?])
    };
    let stringify = |()| {
        let text: String =
            engine.from_value(&engine.call_method(&json, "stringify", std::slice::from_ref(&value))?)?;
        serde_json::from_str::<Vec<Order>>(&text).map_err(fanjet::Error::new)
    };
    let times = [
        ("to_value", best(|| (), |()| engine.to_value(&orders))?, best(|| (), parse)?),
        ("from_value", best(|| (), |()| engine.from_value::<Vec<Order>>(&value))?, best(|| (), stringify)?),
    ];
    for (name, direct, text) in times {
        println!("{name} of 20,000 structs: {:.2} ms, {:.1} times as fast as JSON text", direct / 1e6, text / direct);
    }
    Ok(())
}

fn main() -> Result<()> {
    // The other benchmarks' arguments reach this too, and `cargo test --all-targets` wants no timings.
    if std::env::args().skip(1).ne(["--bench"]) {
        return Ok(());
    }
    let engine = Engine::new()?;
    sharing(&engine)?;
    calls(&engine)?;
    conversion(&engine)
}
