//! Embeds fanjet: `cargo run --example embed`.

use std::time::Duration;

use fanjet::{Engine, Error, ErrorKind, Limits};

const RULES: &str = "
function total(prices, currency) {
  const sum = prices.reduce((sum, price) => sum + price, 0);
  return [sum * rate(currency), currency];
}";

fn main() -> Result<(), Error> {
    let engine = Engine::with_limits(Limits::default().heap(64 << 20).time(Duration::from_secs(1)))?;

    // JavaScript calls Rust.
    engine.register("rate", |engine, arguments| {
        let [currency] = arguments else { return Err(Error::new("rate takes one argument")) };
        match engine.from_value::<String>(currency)?.as_str() {
            "EUR" => engine.to_value(&0.5),
            other => Err(Error::new(format!("no rate for {other}"))),
        }
    })?;

    // Rust calls JavaScript. Any type that serde knows can go in or come out.
    engine.eval_named("rules.js", RULES)?;
    let total = engine.get(&engine.global(), "total")?;
    let result = engine.call(&total, &[engine.to_value(&[12, 30])?, engine.to_value("EUR")?])?;
    let (amount, currency): (f64, String) = engine.from_value(&result)?;
    println!("{amount} {currency}");

    // Errors come with their stacks.
    let error = engine.eval("total([1], 'XTS')").unwrap_err();
    println!("{}", error.stack().unwrap_or_default());

    // A limit ends the script, and the engine lives on.
    assert_eq!(engine.eval("for (;;);").unwrap_err().kind(), ErrorKind::TimeLimit);
    println!("{}", engine.from_value::<String>(&engine.eval("'still ' + 'here'")?)?);
    Ok(())
}
