//! A host loads asynchronous plug-ins, gives them a class, and survives the bad ones: `cargo run --example plugins`.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use fanjet::{Class, Engine, Error, ErrorKind, Limits, Module, ModuleLoader, Resolver, Result, Value};

const PLUGINS: &[(&str, &str)] = &[
    (
        "shopping",
        "import { Basket, price } from 'host';
         export default async function () {
           const basket = new Basket();
           for (const cents of await Promise.all(['tea', 'scones'].map((item) => price(item)))) basket.add(cents);
           return basket.total;
         }",
    ),
    ("spinning", "export default async function () { await null; for (;;); }"),
    ("hoarding", "export default async function () { for (const all = []; ; ) all.push(new Array(1e6).fill(0)); }"),
    ("confused", "import { Basket } from 'host'; export default async () => Basket.prototype.add.call({}, 1);"),
    ("nosy", "export default async () => (await import('fs')).readFileSync('secrets');"),
];

struct Basket(Vec<u32>);

/// Prices that scripts have asked for, and that the host has yet to give.
type Questions = Rc<RefCell<Vec<(String, Resolver)>>>;

struct Plugins(Questions);

impl ModuleLoader for Plugins {
    fn load(&self, engine: &Engine, name: &str) -> Result<Module> {
        match PLUGINS.iter().find(|(known, _)| *known == name) {
            Some((_, source)) => Ok(Module::Source(source.to_string())),
            None if name == "host" => host_module(engine, self.0.clone()).map(Module::Native),
            None => Err(Error::new(format!("there is no module {name}"))),
        }
    }
}

fn only(arguments: &[Value]) -> Result<&Value> {
    arguments.first().ok_or_else(|| Error::new("an argument is missing"))
}

fn host_module(engine: &Engine, questions: Questions) -> Result<Value> {
    let basket = Class::new("Basket", |_, _| Ok(Basket(Vec::new())))
        .getter("total", |engine, basket| engine.to_value(&basket.0.iter().sum::<u32>()))
        .method("add", |engine, basket, arguments| {
            basket.0.push(engine.from_value(only(arguments)?)?);
            engine.to_value(&())
        });
    let price = engine.function("price", move |engine, arguments| {
        let (item, (promise, resolver)) = (engine.from_value(only(arguments)?)?, engine.promise()?);
        questions.borrow_mut().push((item, resolver));
        Ok(promise)
    })?;
    let exports = engine.eval("({})")?;
    engine.set(&exports, "Basket", &engine.class(basket)?)?;
    engine.set(&exports, "price", &price)?;
    Ok(exports)
}

async fn run(engine: &Engine, plugin: &str, questions: &Questions) -> Result<u32> {
    let module = engine.settled(&engine.import(plugin)?).await?;
    let result = engine.call_method(&module, "default", &[])?;
    // A real host would answer from tasks of its own, while the plug-in is awaited.
    for (item, resolver) in questions.take() {
        resolver.settle(engine, engine.to_value(&(100 * item.len())))?;
    }
    engine.from_value(&engine.settled(&result).await?)
}

fn main() -> Result<()> {
    let engine = Engine::with_limits(Limits::default().heap(32 << 20).time(Duration::from_secs(3)))?;
    let questions = Questions::default();
    engine.set_module_loader(Plugins(questions.clone()));

    let mut outcomes = Vec::new();
    for plugin in ["spinning", "hoarding", "confused", "nosy", "shopping"] {
        // Any async runtime would do.
        let outcome = pollster::block_on(run(&engine, plugin, &questions));
        println!("{plugin}: {}", outcome.as_ref().map_or_else(Error::to_string, u32::to_string));
        outcomes.push(outcome.map_err(|error| error.kind()));
    }

    use ErrorKind::*;
    assert_eq!(outcomes, [Err(TimeLimit), Err(HeapLimit), Err(Exception), Err(Exception), Ok(900)]);
    Ok(())
}

#[test]
fn each_plugin_ends_as_it_should() -> Result<()> {
    main()
}
