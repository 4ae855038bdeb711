//! The public API, as an embedder uses it.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::atomic::{AtomicIsize, AtomicU32, Ordering};
use std::sync::{Arc, RwLock};
use std::time::{Duration, Instant};

use fanjet::{Engine, Error, ErrorKind, Limits};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// The test that measures the process runs alone.
static PROCESS: RwLock<()> = RwLock::new(());

/// Only so that a failure is not a hang.
const PATIENCE: Duration = Duration::from_secs(300);

const HOT_LOOP: &str =
    "function sum(n) { let total = 0; for (let i = 0; i < n; i++) total += [i, 1][1]; return total; }";

fn with_engine(limits: Limits, test: impl FnOnce(Engine)) {
    let _shared = PROCESS.read();
    test(Engine::with_limits(limits).unwrap());
}

fn value_of<T: DeserializeOwned>(engine: &Engine, code: &str) -> T {
    engine.from_value(&engine.eval(code).unwrap()).unwrap()
}

fn failure(engine: &Engine, code: &str) -> Error {
    let error = engine.eval(code).unwrap_err();
    assert_eq!(value_of::<i32>(engine, "6 * 7"), 42, "the engine works after: {error}");
    error
}

#[test]
fn evaluates_and_calls() {
    with_engine(Limits::default(), |engine| {
        let counter =
            engine.eval("let step = 2; ({ count: 1, add(times) { return this.count += times * step; } })").unwrap();
        let three = engine.to_value(&3).unwrap();
        engine.call_method(&counter, "add", &[three]).unwrap();
        assert_eq!(engine.from_value::<u8>(&engine.get(&counter, "count").unwrap()).unwrap(), 7);
        engine.set(&engine.global(), "counter", &counter).unwrap();
        let read = engine.eval("(...rest) => counter.count + step + rest.length").unwrap();
        assert_eq!(engine.from_value::<f64>(&engine.call(&read, &vec![counter; 5]).unwrap()).unwrap(), 14.0);
        assert_eq!(value_of::<String>(&engine, "typeof console + typeof require"), "undefinedundefined");
    });
}

#[test]
fn errors_have_places_and_stacks() {
    with_engine(Limits::default(), |engine| {
        let error = engine.eval_named("app.js", "function save(user) {\n  user.save();\n}\nsave({});").unwrap_err();
        assert_eq!(
            (error.kind(), &*error.to_string()),
            (ErrorKind::Exception, "TypeError: user.save is not a function")
        );
        assert_eq!(error.location(), Some("app.js:2:8"));
        assert!(error.stack().unwrap().contains("\n    at save (app.js:2:8)\n"), "{error:?}");
        assert_eq!(failure(&engine, "1;\nlet x = ;").location(), Some("[eval]:2:9"));
        assert_eq!(failure(&engine, "throw null").to_string(), "null");
        assert!(failure(&engine, "(function down() { down(); })()").to_string().starts_with("RangeError"));
    });
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
enum Shape {
    Point,
    Circle(f64),
    Line(i32, i32),
    Label { text: String },
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Drawing {
    shapes: Vec<Shape>,
    layers: BTreeMap<u32, bool>,
    author: Option<char>,
    scale: (f64, u64),
}

#[test]
fn converts_with_serde() {
    with_engine(Limits::default(), |engine| {
        let shapes =
            vec![Shape::Point, Shape::Circle(0.5), Shape::Line(-1, 2), Shape::Label { text: "é😀".to_owned() }];
        let drawing =
            Drawing { shapes, layers: [(7, true)].into(), author: None, scale: (f64::INFINITY, (1 << 53) - 1) };
        engine.set(&engine.global(), "drawing", &engine.to_value(&drawing).unwrap()).unwrap();
        assert_eq!(
            value_of::<String>(&engine, "JSON.stringify([drawing.shapes, drawing.layers, drawing.author])"),
            r#"[["Point",{"Circle":0.5},{"Line":[-1,2]},{"Label":{"text":"é😀"}}],{"7":true},null]"#
        );
        assert_eq!(value_of::<Drawing>(&engine, "({ ...drawing, ignored() {} })"), drawing);
        assert_eq!(
            value_of::<BTreeMap<u8, Vec<u8>>>(&engine, "new Map([[1, new Set([2])], [3, Uint8Array.of(4)]])").len(),
            2
        );
        assert!(value_of::<f64>(&engine, "-0").is_sign_negative());
        assert!(engine.from_value::<f64>(&engine.to_value(&f64::from_bits(u64::MAX)).unwrap()).unwrap().is_nan());

        assert_eq!(engine.to_value(&(1_u64 << 53)).unwrap_err().kind(), ErrorKind::Conversion);
        for code in ["1.5", "'1'", "256", "() => 1"] {
            assert_eq!(engine.from_value::<u8>(&engine.eval(code).unwrap()).unwrap_err().kind(), ErrorKind::Conversion);
        }
        let cycle = engine.eval("const cycle = []; cycle.push(cycle); cycle").unwrap();
        assert!(engine.from_value::<serde_json::Value>(&cycle).unwrap_err().to_string().contains("circular"));
    });
}

#[test]
fn converts_sequences_of_any_length_and_fields_in_any_order() {
    with_engine(Limits::default(), |engine| {
        for length in [0, 1, 63, 64, 65, 128, 1000] {
            // The elements kind changes partway.
            let item = |i: i32| match i {
                ..70 => serde_json::json!(i),
                70..200 => serde_json::json!(f64::from(i) + 0.5),
                _ => serde_json::json!([[i], []]),
            };
            let items: Vec<_> = (0..length).map(item).collect();
            assert_eq!(engine.from_value::<Vec<serde_json::Value>>(&engine.to_value(&items).unwrap()).unwrap(), items);
        }
        let drawing = Drawing { shapes: vec![], layers: [].into(), author: Some('é'), scale: (1.0, 2) };
        let code = "({ é: 0, scale: [1, 2], author: 'é', more: 0, most: 0, layers: {}, shapes: [] })";
        assert_eq!(value_of::<Drawing>(&engine, code), drawing);
    });
}

#[test]
fn callbacks_re_enter_and_throw() {
    with_engine(Limits::default(), |engine| {
        engine.register("apply", |engine, arguments| engine.call(&arguments[0], &arguments[1..])).unwrap();
        engine.register("refuse", |_, _| Err(Error::new("no"))).unwrap();
        assert_eq!(value_of::<i32>(&engine, "apply(apply, (x) => x + 1, 2)"), 3);
        assert_eq!(value_of::<String>(&engine, "try { refuse() } catch (error) { error.message }"), "no");
        assert!(value_of::<bool>(
            &engine,
            "const mine = {}; try { apply(() => { throw mine; }) } catch (e) { e === mine }"
        ));
        assert!(failure(&engine, "(function down() { apply(down); })()").to_string().contains("call stack"));
    });
}

#[test]
fn a_panic_is_an_error_that_scripts_cannot_catch() {
    with_engine(Limits::default(), |engine| {
        engine.register("explode", |_, _| panic!("out of cheese")).unwrap();
        let error = failure(&engine, "for (let i = 0; ; i++) try { if (i > 1e6) explode(); } catch {}");
        assert_eq!((error.kind(), &*error.to_string()), (ErrorKind::Panic, "Rust code panicked: out of cheese"));
    });
}

#[test]
fn foreign_values_are_errors() {
    with_engine(Limits::default(), |engine| {
        let foreign = Engine::new().unwrap().eval("() => 1").unwrap();
        assert_eq!(engine.call(&foreign, &[]).unwrap_err().kind(), ErrorKind::ForeignValue);
        assert_eq!(engine.set(&engine.global(), "f", &foreign).unwrap_err().kind(), ErrorKind::ForeignValue);
        engine.register("smuggle", move |_, _| Ok(foreign.clone())).unwrap();
        assert_eq!(failure(&engine, "smuggle()").to_string(), "TypeError: the value belongs to another engine");
    });
}

#[test]
fn an_engine_cannot_be_re_entered_through_another() {
    with_engine(Limits::default(), |outer| {
        let (outer, inner) = (Rc::new(outer), Engine::new().unwrap());
        let (back, seen) = (Rc::downgrade(&outer), Rc::new(Cell::new(None)));
        let record = seen.clone();
        let call_back = move |inner: &Engine, _: &[_]| {
            record.set(back.upgrade().unwrap().eval("1").err().map(|error| error.kind()));
            inner.to_value(&())
        };
        inner.register("back", call_back).unwrap();
        outer.register("forth", move |outer, _| inner.eval("back()").and(outer.to_value(&()))).unwrap();
        outer.eval("forth()").unwrap();
        assert_eq!(seen.get(), Some(ErrorKind::System));
    });
}

#[test]
fn handles_survive_collections_and_closures_are_freed() {
    with_engine(Limits::default().heap(32 << 20), |engine| {
        let kept: Vec<_> = (0..100).map(|n| engine.eval(&format!("['item ' + {n}]")).unwrap()).collect();
        let token = Rc::new(RefCell::new(()));
        for _ in 0..100 {
            let token = token.clone();
            engine.function("forgotten", move |engine, _| engine.to_value(&*token.borrow())).unwrap();
        }
        engine.eval("for (var i = 0, ring = []; i < 1e6; i++) ring[i & 63] = ['x' + i];").unwrap();
        assert!(Rc::strong_count(&token) < 50);
        for (n, value) in kept.iter().enumerate() {
            assert_eq!(engine.from_value::<[String; 1]>(value).unwrap(), [format!("item {n}")]);
        }
        drop(engine);
        assert_eq!(Rc::strong_count(&token), 1);
    });
}

#[test]
fn limits_end_the_script_but_not_the_engine() {
    with_engine(Limits::default().heap(16 << 20), |engine| {
        let code = "(() => { for (let list; ; ) try { list = { list }; } catch {} })()";
        assert_eq!(failure(&engine, code).kind(), ErrorKind::HeapLimit);
        assert_eq!(value_of::<u32>(&engine, &format!("{HOT_LOOP} sum(1e6)")), 1_000_000);
    });
    with_engine(Limits::default().time(Duration::from_millis(500)), |engine| {
        engine
            .register("swallow", |engine, arguments| engine.call(&arguments[0], &[]).or(Ok(engine.global())))
            .unwrap();
        assert_eq!(failure(&engine, "for (;;) swallow(() => { for (;;); })").kind(), ErrorKind::TimeLimit);
    });
}

#[test]
fn another_thread_interrupts() {
    with_engine(Limits::default(), |engine| {
        let (interrupter, (started, wait)) = (engine.interrupter(), std::sync::mpsc::channel());
        let thread = std::thread::spawn(move || wait.recv().map(|()| interrupter.interrupt()));
        engine.register("started", move |engine, _| engine.to_value(&started.send(()).is_ok())).unwrap();
        assert_eq!(failure(&engine, "for (let i = 0; ; i++) if (i === 3e6) started();").kind(), ErrorKind::Interrupted);
        thread.join().unwrap().unwrap();
    });
}

#[test]
fn errors_limits_and_interrupters_cross_threads() {
    fn is_shareable<T: Send + Sync + Clone + std::fmt::Debug + 'static>(value: T) -> T {
        std::thread::spawn(move || value).join().unwrap()
    }
    with_engine(is_shareable(Limits::default()), |engine| {
        is_shareable(engine.interrupter()).interrupt();
        let error: Box<dyn std::error::Error + Send + Sync> = is_shareable(failure(&engine, "1")).into();
        assert_eq!(error.to_string(), "the script was interrupted");
    });
}

#[test]
fn four_engines_run_at_once() {
    // No script can start a round before all four have ended the one before.
    const ROUNDS: &str = "
        var total = 0;
        for (let round = 1; round <= 5; round++) {
          total += sum(4e5);
          for (count(1); count(0) < 4 * round; );
        }
        total + id";
    let (_shared, ended) = (PROCESS.read(), Arc::new(AtomicU32::new(0)));
    std::thread::scope(|scope| {
        for id in 1..=4_u32 {
            let ended = ended.clone();
            let run = move || {
                let engine = Engine::with_limits(Limits::default().time(PATIENCE)).unwrap();
                let count = move |engine: &Engine, arguments: &[_]| {
                    std::thread::yield_now();
                    engine.to_value(&ended.fetch_add(engine.from_value(&arguments[0])?, Ordering::SeqCst))
                };
                engine.register("count", count).unwrap();
                assert_eq!(value_of::<u32>(&engine, &format!("{HOT_LOOP} var id = {id}; {ROUNDS}")), 2_000_000 + id);
                // The engine brings its own stack, so the thread's can be small.
                assert_eq!(
                    value_of::<u32>(&engine, "(function down(n) { return n && down(n - 1) + 1; })(10000)"),
                    10_000
                );
            };
            std::thread::Builder::new().stack_size(256 << 10).spawn_scoped(scope, run).unwrap();
        }
    });
}

/// Counts the blocks that have not been freed.
struct Counting(AtomicIsize);

#[global_allocator]
static ALLOCATOR: Counting = Counting(AtomicIsize::new(0));

// SAFETY: every call goes unchanged to the system's allocator, whose contract is the same.
#[allow(unsafe_code)]
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        self.0.fetch_add(1, Ordering::Relaxed);
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        self.0.fetch_add(1, Ordering::Relaxed);
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        self.0.fetch_sub(1, Ordering::Relaxed);
        unsafe { System.dealloc(block, layout) }
    }
}

#[test]
#[cfg(target_os = "linux")]
fn ten_thousand_engines_leak_nothing() {
    let _alone = PROCESS.write();
    let read = |path: &str| std::fs::read_to_string(path).unwrap_or_default();
    let has_machine_code = || read("/proc/self/maps").contains(" r-xp 00000000 00:00 0 \n");
    let has_engine_threads = || {
        let mut tasks = std::fs::read_dir("/proc/self/task").unwrap();
        tasks.any(|task| read(&format!("{}/comm", task.unwrap().path().display())).starts_with("fanjet"))
    };
    let run = |count: u32| {
        for turn in 0..count {
            let engine = Engine::with_limits(Limits::default().time(PATIENCE)).unwrap();
            let global = engine.global();
            engine.register("global", move |_, _| Ok(global.clone())).unwrap();
            let is_hot = turn % 100 == 0;
            let turns = if is_hot { 300_000 } else { 100 };
            let code =
                format!("{HOT_LOOP} global().kept = [new Uint8Array(1e5).fill(1), /a+/.exec('aa')]; sum({turns})");
            assert_eq!(value_of::<u32>(&engine, &code), turns);
            assert!(!is_hot || has_machine_code());
        }
    };
    let cycle = |count: u32| {
        run(count);
        std::thread::scope(|scope| (0..8).for_each(|_| drop(scope.spawn(|| run(count / 80)))));
        // A compile thread finishes its job before it ends.
        let start = Instant::now();
        while has_engine_threads() {
            assert!(start.elapsed() < PATIENCE, "a thread outlived its engine");
            std::thread::sleep(Duration::from_millis(10));
        }
        assert!(!has_machine_code());
        let kilobytes = |name| -> isize {
            read("/proc/self/status").split(name).nth(1).unwrap().split_whitespace().next().unwrap().parse().unwrap()
        };
        [ALLOCATOR.0.load(Ordering::Relaxed), kilobytes("VmRSS:"), kilobytes("VmSize:")]
    };
    let (before, after) = (cycle(800), cycle(10_000));
    // A block for each hot engine would exceed the first, and a page for each engine the second. The test harness
    // allocates a little too, and the system's allocator may reserve an arena or two.
    let allowed = [50, 20_000, 600_000];
    assert!((0..3).all(|field| after[field] - before[field] <= allowed[field]), "{before:?} grew to {after:?}");
}
