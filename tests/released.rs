//! A program written against the first release. It must compile and pass unchanged in every later one.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use fanjet::{Engine, Error, ErrorKind, Interrupter, Limits, Result, Value};

#[test]
fn the_api_has_its_released_types_and_answers() -> Result<()> {
    fn crosses_threads<T: Clone + Send + Sync + 'static>(_: &T) {}
    fn is_an_error<T: std::error::Error>(_: &T) {}

    let limits: Limits = Limits::default().heap(64 << 20).time(Duration::from_secs(600));
    let engine: Engine = Engine::with_limits(limits)?;
    engine.register("sum", |engine: &Engine, arguments: &[Value]| {
        let numbers: Result<Vec<f64>> = arguments.iter().map(|argument| engine.from_value(argument)).collect();
        engine.to_value(&numbers?.iter().sum::<f64>())
    })?;
    let refuse: Value = engine.function("refuse", |_, _| Err(Error::new("no")))?;
    let global: Value = engine.global();
    engine.set(&global, "refuse", &refuse.clone())?;

    let total: Value = engine.call(&engine.get(&global, "sum")?, &[engine.to_value(&1)?, engine.to_value(&2.5)?])?;
    assert_eq!(engine.from_value::<f64>(&total)?, 3.5);
    let joined = engine.call_method(&engine.to_value(&["a", "b"])?, "join", &[engine.to_value("-")?])?;
    assert_eq!(engine.from_value::<String>(&joined)?, "a-b");
    assert_eq!(engine.from_value::<Vec<u8>>(&engine.eval("new Uint8Array([1, 2])")?)?, [1, 2]);

    let thrown: Error = engine.eval_named("main.js", "\nrefuse()").expect_err("it refuses");
    crosses_threads(&thrown);
    is_an_error(&thrown);
    assert_eq!((thrown.kind(), thrown.to_string().as_str()), (ErrorKind::Exception, "Error: no"));
    assert_eq!(thrown.location(), Some("main.js:2:1"));
    assert!(thrown.stack().is_some_and(|stack| stack.contains("main.js:2:1")));

    let kind = |result: Result<Value>| result.expect_err("it fails").kind();
    let interrupter: Interrupter = engine.interrupter();
    crosses_threads(&interrupter);
    interrupter.interrupt();
    assert_eq!(kind(engine.eval("for (;;);")), ErrorKind::Interrupted);
    assert_eq!(
        kind(engine.eval("{ const all = []; for (;;) all.push(new Array(1e6).fill(0)); }")),
        ErrorKind::HeapLimit
    );
    assert_eq!(kind(Engine::new()?.get(&global, "sum")), ErrorKind::ForeignValue);
    assert_eq!(kind(engine.to_value(&u64::MAX)), ErrorKind::Conversion);
    let hurried = Engine::with_limits(Limits::default().time(Duration::from_millis(1)))?;
    assert_eq!(kind(hurried.eval("for (;;);")), ErrorKind::TimeLimit);
    assert_ne!(ErrorKind::Panic, ErrorKind::System);
    Ok(())
}

const SCRIPT: &str = "function f(x) { return x + 1; } let n = 0; for (let i = 0; i < 50; i++) n = f(n); console.log(n)";

/// Runs the script with these flags, and gives what it wrote on stderr.
fn run(flags: &str) -> String {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("released");
    std::fs::create_dir_all(&folder).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_fanjet"));
    let output = command.args(flags.split(' ')).args(["-e", SCRIPT]).current_dir(folder).output().unwrap();
    let stderr = String::from_utf8_lossy(&output.stderr).into_owned();
    assert!(output.status.success() && output.stdout == b"50\n", "{flags}: {stderr}");
    stderr
}

#[test]
fn the_released_flags_are_accepted() {
    run("--max-heap 64 --timeout 600 --no-jit --expose-gc --allow-natives-syntax");
    run("--jit-always --deopt-every 7 --gc-stress 50 --verify --trace-elements-transitions --perf-map");
    run("--jit-eager --explain report.html --trace-turbo turbo");
    assert!(run("--jit-eager --trace-opt --trace-deopt --stats").contains("compiles"));
    assert!(run("--jit-eager --emit bytecode,graph --emit clif,asm --filter f --target aarch64").contains("Return"));
    let passes = "inlining context-specialization transition-insertion loop-peeling context-relaxation \
        load-elimination escape-analysis range-analysis truncation allocation-folding barrier-elimination \
        poll-elimination";
    run(&format!("--jit-eager --disable-pass {}", passes.replace(' ', " --disable-pass ")));
}

#[test]
fn the_released_counters_are_reported() {
    let stats: serde_json::Value = run("--jit-eager --stats=json").lines().last().unwrap().parse().unwrap();
    let counters = "compiles bailouts osr_entries eager_deopts lazy_deopts calls_inlined contexts_relaxed \
        transitions_inserted bytes_allocated collections major_collections compile_ms gc_ms";
    for counter in counters.split(' ') {
        assert!(stats[counter].is_number(), "{counter}");
    }
}
