//! The parts of the embedding API that a larger host uses: buffers, typed calls, classes, modules and promises.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::pin::pin;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::task::{Context, Poll, Wake, Waker};

use fanjet::{Class, Engine, Error, ErrorKind, Limits, Module, ModuleLoader, Result, TypedFunction};
use serde::{Deserialize, Serialize};

fn text(engine: &Engine, code: &str) -> String {
    engine.eval(code).and_then(|value| engine.from_value(&value)).unwrap_or_else(|error| error.to_string())
}

#[test]
fn a_vector_is_shared_and_not_copied() -> Result<()> {
    let (engine, items) = (Engine::new()?, vec![1.5f64; 1000]);
    let address = items.as_ptr();
    let array = engine.typed_array(items)?;
    engine.call(&engine.eval("(array) => array[999] *= 2")?, std::slice::from_ref(&array))?;
    engine.with_slice(&array, |items: &mut [f64]| assert_eq!((items.as_ptr(), items[999]), (address, 3.0)))?;
    assert_eq!(engine.with_slice(&array, |_: &mut [u64]| ()).unwrap_err().kind(), ErrorKind::Conversion);
    Ok(())
}

#[test]
fn no_slice_can_dangle_or_alias() -> Result<()> {
    let engine = Engine::new()?;
    let all = engine.eval("var buffer = new ArrayBuffer(8, { maxByteLength: 16 }); new Uint8Array(buffer)")?;
    let [front, back] =
        ["new Uint8Array(buffer, 0, 4)", "new Uint8Array(buffer, 4, 4)"].map(|it| engine.eval(it).unwrap());
    let length = |array| engine.with_slice(array, |bytes: &mut [u8]| bytes.len()).map_err(|error| error.kind());
    engine.with_slice(&front, |_: &mut [u8]| {
        assert_eq!((length(&back), length(&all)), (Ok(4), Err(ErrorKind::Borrowed)));
        assert_eq!(engine.eval("buffer.resize(0)").unwrap_err().kind(), ErrorKind::Borrowed);
    })?;
    engine.eval("buffer.resize(6)")?;
    assert_eq!([length(&all), length(&front), length(&back)], [Ok(6), Ok(4), Ok(0)]);
    engine.eval("buffer.transfer()")?;
    assert_eq!(length(&all), Ok(0));
    Ok(())
}

#[test]
fn a_hot_typed_function_checks_its_arguments_and_may_panic() -> Result<()> {
    let engine = Rc::new(Engine::new()?);
    let weak = Rc::downgrade(&engine);
    let half = move |n: i32| match n {
        -1 => panic!("negative"),
        -2 => f64::from(weak.upgrade().unwrap().eval("1").is_err_and(|error| error.kind() == ErrorKind::Borrowed)),
        _ => f64::from(n) / 2.0,
    };
    engine.set(&engine.global(), "half", &engine.typed_function("half", half)?)?;
    let source =
        "(n, last) => { let sum = 0; for (let i = 0; i <= n; i++) sum += half(i < n ? i : last); return sum; }";
    let sum = TypedFunction::<(i32, f64), f64>::new(engine.eval(source)?);
    assert_eq!(sum.call(&engine, (1_000_000, -2.0))?, 249_999_750_001.0);
    let misfit = sum.call(&engine, (1_000_000, 0.5)).unwrap_err();
    assert_eq!(misfit.to_string(), "TypeError: Argument 1 of half is not a 32-bit integer");
    assert_eq!(sum.call(&engine, (1_000_000, -1.0)).unwrap_err().kind(), ErrorKind::Panic);
    assert_eq!(sum.call(&engine, (2, -0.0))?, 0.5);
    let wrong = TypedFunction::<(), bool>::new(engine.eval("() => 1")?);
    assert_eq!(wrong.call(&engine, ()).unwrap_err().kind(), ErrorKind::Conversion);
    Ok(())
}

struct Tally(i32, Rc<Cell<usize>>);

impl Drop for Tally {
    fn drop(&mut self) {
        self.1.set(self.1.get() + 1);
    }
}

#[test]
fn a_class_guards_its_receiver_and_drops_its_values() -> Result<()> {
    let (engine, drops) = (Engine::new()?, Rc::new(Cell::new(0)));
    let counted = drops.clone();
    let class = Class::new("Tally", move |_, _| Ok(Tally(0, counted.clone())))
        .getter("n", |engine, tally| engine.to_value(&tally.0))
        .setter("n", |engine, tally, value| engine.from_value(value).map(|n| tally.0 = n))
        .method("visit", |engine, _, arguments| engine.call(&arguments[0], &[]));
    engine.set(&engine.global(), "Tally", &engine.class(class)?)?;
    let derived = "class Twice extends Tally { get m() { return 2 * this.n; } } var t = new Twice(); t.n = 4; `${t.m}`";
    assert_eq!(text(&engine, derived), "8");
    assert_eq!(
        text(&engine, "Object.create(t).n"),
        "TypeError: Tally.prototype.n: the value is not an instance of the class"
    );
    assert_eq!(text(&engine, "t.visit(() => t.n)"), "TypeError: Tally.prototype.n: the instance is already in use");
    assert_eq!(text(&engine, "Tally()"), "TypeError: Class constructor Tally cannot be invoked without 'new'");
    engine.eval("for (let i = 0; i < 1000; i++) new Tally(), new Array(10000)")?;
    assert!(drops.get() > 500);
    drop(engine);
    assert_eq!(drops.get(), 1001);
    Ok(())
}

struct Files(Rc<RefCell<Vec<String>>>);

impl ModuleLoader for Files {
    fn resolve(&self, specifier: &str, _: &str) -> Result<String> {
        Ok(specifier.trim_start_matches("./").to_owned())
    }

    fn load(&self, _: &Engine, name: &str) -> Result<Module> {
        self.0.borrow_mut().push(name.to_owned());
        Ok(Module::Source(match name {
            "even" => "import { odd } from './odd'; export const even = (n) => n === 0 || odd(n - 1);".into(),
            "odd" => "import { even } from 'even'; await 0; export const odd = (n) => n > 0 && even(n - 1);".into(),
            "broken" => "import { absent } from 'odd';".into(),
            "throwing" => "throw new RangeError('late');".into(),
            "panicking" => panic!("the disk is on fire"),
            _ => return Err(Error::new("not found")),
        }))
    }
}

#[test]
fn modules_load_once_and_fail_with_their_cause() -> Result<()> {
    let (engine, loads) = (Engine::new()?, Rc::default());
    assert_eq!(engine.import("even").unwrap_err().to_string(), "TypeError: The engine has no module loader");
    engine.set_module_loader(Files(Rc::clone(&loads)));
    let import = |name| pollster::block_on(engine.settled(&engine.import(name)?));
    assert!(engine.from_value::<bool>(&engine.call_method(&import("./even")?, "even", &[engine.to_value(&10)?])?)?);
    assert_eq!(*loads.borrow(), ["even", "odd"]);
    assert!(import("broken").unwrap_err().to_string().starts_with("SyntaxError"));
    assert_eq!(import("throwing").unwrap_err().to_string(), "RangeError: late");
    assert_eq!(import("absent").unwrap_err().to_string(), "Error: not found");
    assert_eq!(import("panicking").unwrap_err().kind(), ErrorKind::Panic);
    import("odd").map(drop)
}

#[derive(Default)]
struct Wakes(AtomicUsize);

impl Wake for Wakes {
    fn wake(self: Arc<Self>) {
        self.0.fetch_add(1, Ordering::Relaxed);
    }
}

#[test]
fn a_future_is_woken_when_the_host_settles_a_promise() -> Result<()> {
    let (engine, wakes) = (Engine::new()?, Arc::new(Wakes::default()));
    let waker = Waker::from(wakes.clone());
    let (promise, resolver) = engine.promise()?;
    let result = engine.call(&engine.eval("(promise) => promise.catch((error) => error.message)")?, &[promise])?;
    let mut future = pin!(engine.settled(&result));
    assert!(future.as_mut().poll(&mut Context::from_waker(&waker)).is_pending());
    engine.eval("'unrelated'")?;
    assert_eq!(wakes.0.load(Ordering::Relaxed), 0);
    resolver.settle(&engine, Err(Error::new("refused")))?;
    assert_eq!(wakes.0.load(Ordering::Relaxed), 1);
    let Poll::Ready(message) = future.poll(&mut Context::from_waker(&waker)) else { panic!("it is still pending") };
    assert_eq!(engine.from_value::<String>(&message?)?, "refused");
    Ok(())
}

#[test]
fn endless_jobs_meet_the_limits_and_are_dropped() -> Result<()> {
    let engine = Engine::with_limits(Limits::default().heap(16 << 20))?;
    engine.eval("(async () => { for (let all = []; ; ) all.push(await new Array(1e5).fill(0)); })()")?;
    assert_eq!(engine.run_jobs().unwrap_err().kind(), ErrorKind::HeapLimit);
    engine.run_jobs()
}

#[test]
fn a_script_reaches_nothing_of_the_system() -> Result<()> {
    let probe = "['process', 'require', 'setTimeout', 'console', 'Buffer'].filter((name) => name in globalThis).join()";
    assert_eq!(text(&Engine::new()?, probe), "");
    Ok(())
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Row {
    id: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<String>,
    wide: i128,
    by_id: BTreeMap<u64, f64>,
}

#[test]
fn structs_and_wide_integers_survive_the_trip() -> Result<()> {
    let engine = Engine::new()?;
    let row = |n: u64| Row {
        id: u64::MAX >> (n % 64),
        note: n.is_multiple_of(7).then(|| format!("né {n}")),
        wide: i128::MIN >> (n % 128),
        by_id: [(u64::MAX - n, 0.5)].into(),
    };
    // Enough for collections on the way.
    let rows: Vec<Row> = (0..20_000).map(row).collect();
    assert_eq!(engine.from_value::<Vec<Row>>(&engine.to_exact_value(&rows)?)?, rows);
    Ok(())
}

#[test]
fn bytes_are_an_array_unless_exact() -> Result<()> {
    let (engine, bytes) = (Engine::new()?, std::ffi::CString::new("hi").unwrap());
    for (value, name) in [(engine.to_value(&bytes)?, "Array"), (engine.to_exact_value(&bytes)?, "Uint8Array")] {
        assert_eq!(engine.from_value::<String>(&engine.get(&engine.get(&value, "constructor")?, "name")?)?, name);
        assert_eq!(engine.from_value::<std::ffi::CString>(&value)?, bytes);
    }
    Ok(())
}
