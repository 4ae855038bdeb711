//! The ways to name a program, and what the command says and returns when it ends.

use std::io::{Read, Write};

use crate::process::{fanjet, finish, press_ctrl_c, run, run_with_input};
use crate::{Outcome, folder_with};

crate::tests![
    code_on_the_command_line,
    script_on_stdin,
    data_on_stdin,
    arguments_after_the_file_are_the_scripts,
    classic_scripts_share_a_global,
    es_modules_are_strict_and_have_no_require,
    what_is_outside_the_subset_says_so,
    exit_statuses,
    bad_usage,
    missing_file,
    syntax_error,
    unsupported_syntax,
    uncaught_error,
    uncaught_value,
    long_lines_are_cut_around_the_caret,
    encodings,
    invalid_bytes,
    stdout_and_stderr_keep_their_order,
    closed_pipe,
    console_on_stderr,
    stats,
    the_command_is_position_independent,
    loading_errors_name_the_thing_and_the_line,
    typescript_that_needs_a_transform,
    deep_types,
    a_long_chain_of_imports,
    ends_of_asynchronous_scripts,
    limits_stop_the_event_loop,
    ctrl_c_stops_a_waiting_script,
    a_script_loads_what_it_wrote,
    repl,
    repl_awaits,
    ctrl_c_leaves_the_repl_running,
];

/// Stdout and stderr as a terminal would show them.
pub fn merged_output(arguments: &[&str]) -> String {
    let (mut reader, writer) = std::io::pipe().unwrap();
    let mut child = fanjet(arguments).stdout(writer.try_clone().unwrap()).stderr(writer).spawn().unwrap();
    let mut text = String::new();
    reader.read_to_string(&mut text).and_then(|_| child.wait()).unwrap();
    text
}

fn code_on_the_command_line() -> Outcome {
    run(&mut fanjet(["-e", "print(6 * 7, [1, 2], typeof require)"])).exits(0)?.prints("42 1,2 function\n")?;
    run(&mut fanjet(["-p", "-1, { list: ['a'] }"])).exits(0)?.prints("{ list: [ 'a' ] }\n")?;
    run(&mut fanjet(["-p", "process.argv.slice(1).join()", "x", "y"])).exits(0)?.prints("x,y\n")?;
    run(&mut fanjet(["-p", "typeof gc"])).prints("undefined\n")?;
    run(fanjet(["--expose-gc", "-p", "gc(), process.env.COLOUR"]).env("COLOUR", "teal")).prints("teal\n").map(drop)
}

fn script_on_stdin() -> Outcome {
    let script = b"console.log(process.argv.slice(2).length)";
    run_with_input(&mut fanjet(["-", "a", "b"]), script).exits(0)?.prints("2\n")?;
    run_with_input(&mut fanjet(["--no-jit"]), script).exits(0)?.prints("0\n").map(drop)
}

fn data_on_stdin() -> Outcome {
    let mut command = fanjet(["-p", "require('fs').readFileSync(0, 'utf8').split(' ')"]);
    run_with_input(&mut command, "größe 12".as_bytes()).exits(0)?.prints("[ 'größe', '12' ]\n").map(drop)
}

fn arguments_after_the_file_are_the_scripts() -> Outcome {
    let folder =
        folder_with("arguments", &[("main.js", b"print(process.argv[1] === __filename, process.argv.slice(2))")]);
    let run = run(fanjet(["main.js", "--help", "-e", "x"]).current_dir(folder));
    run.exits(0)?.prints("true --help,-e,x\n").map(drop)
}

fn classic_scripts_share_a_global() -> Outcome {
    let folder =
        folder_with("scripts", &[("a.js", b"var a = 1; let b = 2;"), ("b.js", b"print(this.a, b, typeof require)")]);
    run(fanjet(["--script", "a.js", "b.js"]).current_dir(folder)).exits(0)?.prints("1 2 undefined\n").map(drop)
}

fn es_modules_are_strict_and_have_no_require() -> Outcome {
    let probe = "console.log(typeof this, typeof require, (function () { return !this; })());";
    let redeclares = format!("const module = 1; {probe}");
    let files = [
        ("plain.mjs", probe),
        ("redeclares.js", &redeclares),
        ("package/package.json", "\u{feff}{ \"type\": \"module\" }"),
        ("package/source/main.js", probe),
        ("package/source/old.cjs", probe),
    ];
    let folder = folder_with("es-modules", &files.map(|(name, text)| (name, text.as_bytes())));
    for file in ["plain.mjs", "redeclares.js", "package/source/main.js"] {
        run(&mut fanjet([folder.join(file)])).exits(0)?.prints("undefined undefined true\n")?;
    }
    run(&mut fanjet([folder.join("package/source/old.cjs")])).prints("object function false\n").map(drop)
}

fn what_is_outside_the_subset_says_so() -> Outcome {
    let cases = [
        "process.chdir('.')",
        "class Lines extends require('stream').Readable {}; new Lines()",
        "import('node:child_process')",
        "require('http')",
        "console.dir(1, { numericSeparator: true })",
    ];
    let refused = |code| run(&mut fanjet(["-e", code])).exits(1)?.complains("subset that fanjet supports").map(drop);
    cases.into_iter().try_for_each(refused)
}

fn exit_statuses() -> Outcome {
    let cases = [
        ("process.exitCode = 4", 4),
        ("process.exitCode = 4; process.exit()", 4),
        ("try { process.exit(5) } finally { console.log('not reached') }", 5),
        ("[1].forEach(() => process.exit('6'))", 6),
        ("process.exitCode = 4; throw 0", 1),
        ("process.exit('soon')", 1),
    ];
    cases.into_iter().try_for_each(|(code, status)| run(&mut fanjet(["-e", code])).exits(status)?.prints("").map(drop))
}

fn bad_usage() -> Outcome {
    let cases: [(&[&str], &str); 7] = [
        (&["--jit"], "--jit"),
        (&["--no-jit", "--jit-eager", "-e", "1"], "cannot be used with"),
        (&["--disable-pass", "inline"], "inlining"),
        (&["--timeout", "0"], "positive number"),
        (&["--max-heap", "lots"], "--max-heap"),
        (&["--target", "riscv64"], "aarch64"),
        (&["--script"], "at least one file"),
    ];
    cases.into_iter().try_for_each(|(arguments, text)| run(&mut fanjet(arguments)).exits(2)?.complains(text).map(drop))
}

fn missing_file() -> Outcome {
    let folder = folder_with("missing", &[("empty/notes.txt", b"")]);
    let refused = |file: &str, text: &str| run(fanjet([file]).current_dir(&folder)).exits(2)?.complains(text).map(drop);
    refused("absent.js", "fanjet: cannot read absent.js: no such file or directory\n")?;
    refused("empty", "fanjet: cannot read empty: is a directory\n")
}

fn syntax_error() -> Outcome {
    let folder = folder_with("syntax", &[("bad.js", "console.log(1);\n\tlet é = 1 +;\n".as_bytes())]);
    let run = run(fanjet(["bad.js"]).current_dir(folder));
    run.exits(1)?.prints("")?.complains("bad.js:2:13\n\tlet é = 1 +;\n\t           ^\n\nSyntaxError: ").map(drop)
}

fn unsupported_syntax() -> Outcome {
    let run = run(&mut fanjet(["-e", "console.log(1);\n@sealed class A {}"]));
    run.exits(1)?.prints("")?.complains("[eval]:2:1\n@sealed class A {}\n^\n")?.complains("decorator").map(drop)
}

fn uncaught_error() -> Outcome {
    let script = "\
function save(user) {
  try { user.save(); } catch (cause) {
    throw new Error('not saved', { cause });
  }
}
console.log('before');
save({});";
    let run = run(fanjet(["main.js"]).current_dir(folder_with("uncaught", &[("main.js", script.as_bytes())])));
    run.exits(1)?
        .prints("before\n")?
        .complains("main.js:3:")?
        .complains("\n    throw new Error('not saved', { cause });\n")?;
    run.complains("^\n\nError: not saved\n    at save (")?.complains("main.js:7:1")?;
    run.complains("[cause]: TypeError: user.save is not a function\n").map(drop)
}

fn uncaught_value() -> Outcome {
    let run = run(&mut fanjet(["-e", "1;\nthrow { code: 7 };"]));
    run.exits(1)?.complains("[eval]:2:1\nthrow { code: 7 };\n^\n\nUncaught { code: 7 }\n").map(drop)
}

fn long_lines_are_cut_around_the_caret() -> Outcome {
    let run = run(&mut fanjet(["-e", &format!("{0}absent;{0}", "0;".repeat(5000))]));
    let excerpt = format!("[eval]:1:10001\n…{}absent;{}0…\n{}^\n", "0;".repeat(50), "0;".repeat(46), " ".repeat(101));
    run.exits(1)?.complains(&excerpt).map(drop)
}

fn encodings() -> Outcome {
    let text = "const poem = `é\n😀`;\nconsole.log(JSON.stringify(poem), require('./data.json').key);\n";
    let utf16 =
        |text: &str, bytes: fn(u16) -> [u8; 2]| format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect();
    let windows = text.replace('\n', "\r\n");
    let files: [(&str, Vec<u8>); 7] = [
        ("clean.js", text.into()),
        ("a folder/../déjà vu.js", text.into()),
        ("bom.js", format!("\u{feff}{text}").into()),
        ("crlf.js", windows.clone().into()),
        ("shebang.js", format!("\u{feff}#!/usr/bin/env fanjet\r\n{text}").into()),
        ("little.js", utf16(&windows, u16::to_le_bytes)),
        ("big.js", utf16(text, u16::to_be_bytes)),
    ];
    let mut all: Vec<_> = files.iter().map(|(name, bytes)| (*name, &bytes[..])).collect();
    all.push(("data.json", "\u{feff}{ \"key\": \"ü\" }".as_bytes()));
    let folder = folder_with("encodings", &all);
    files.iter().try_for_each(|(name, _)| run(&mut fanjet([folder.join(name)])).prints("\"é\\n😀\" ü\n").map(drop))
}

fn invalid_bytes() -> Outcome {
    let cases: [(&[u8], &str); 4] = [
        (b"1;\nlet caf\xE9;", "[stdin]:2:8: byte 0xE9 is not valid UTF-8"),
        (b"\xFF\xFE1\0\0\xD8;\0", "[stdin]:1:2: unit 0xD800 is not valid UTF-16"),
        (b"\xFF\xFE1\0;", "[stdin]:1:2: the UTF-16 text ends in half a character"),
        (b"1\0;\0", "UTF-16 without a byte order mark"),
    ];
    cases
        .into_iter()
        .try_for_each(|(bytes, text)| run_with_input(&mut fanjet(["-"]), bytes).exits(2)?.complains(text).map(drop))
}

fn stdout_and_stderr_keep_their_order() -> Outcome {
    let text =
        merged_output(&["-e", "for (let i = 0; i < 5000; i++) console[i % 7 ? 'log' : 'error'](i); process.exit()"]);
    let expected: String = (0..5000).map(|line| format!("{line}\n")).collect();
    if text == expected { Ok(()) } else { Err("lines are lost or out of order".into()) }
}

fn closed_pipe() -> Outcome {
    let mut command = fanjet(["-e", "for (;;) console.log('yes')"]);
    let mut child = command.spawn()?;
    child.stdout.take().unwrap().read_exact(&mut [0; 20_000])?;
    let run = finish(&command, child);
    run.exits(0)?.require(run.stderr.is_empty(), || "it was not quiet".to_owned()).map(drop)
}

fn console_on_stderr() -> Outcome {
    let code = "console.assert(true, 'no'); console.assert(0, '%d left', 2); console.warn([1]); console.time(); console.timeEnd()";
    let run = run(&mut fanjet(["-e", code]));
    let is_timed = run.stdout.starts_with("default: ") && run.stdout.ends_with("s\n");
    run.exits(0)?
        .require(is_timed && run.stderr == "Assertion failed: 2 left\n[ 1 ]\n", || run.stdout.clone())
        .map(drop)
}

fn stats() -> Outcome {
    let names = "compiles bailouts osr_entries eager_deopts lazy_deopts calls_inlined contexts_relaxed \
                 transitions_inserted bytes_allocated collections compile_ms gc_ms";
    let json = run(&mut fanjet(["--stats=json", "-e", "process.stderr.write('unfinished'); process.exit(9)"]));
    let text = run(&mut fanjet(["--stats", "-e", "throw 1"]));
    names.split(' ').try_for_each(|name| json.exits(9)?.counter(name).and(text.exits(1)?.complains(name)).map(drop))
}

fn the_command_is_position_independent() -> Outcome {
    const SHARED_OBJECT: u16 = 3;
    let mut header = [0; 18];
    std::fs::File::open(env!("CARGO_BIN_EXE_fanjet"))?.read_exact(&mut header)?;
    assert_eq!(u16::from_le_bytes([header[16], header[17]]), SHARED_OBJECT, "the type in its ELF header");
    Ok(())
}

fn loading_errors_name_the_thing_and_the_line() -> Outcome {
    let files = [("node_modules/bad/package.json", "{"), ("node_modules/shut/package.json", r#"{ "exports": {} }"#)];
    let folder = folder_with("loading-errors", &files.map(|(name, text)| (name, text.as_bytes())));
    let cases =
        [("absent", "'absent'"), ("bad", "bad/package.json"), ("shut/in.js", "'./in.js'"), ("net", "'node:net'")];
    for (specifier, named) in cases {
        for code in [format!("\nimport '{specifier}';"), format!("\nrequire('{specifier}');")] {
            let run = run(fanjet(["-e", &code]).current_dir(&folder));
            run.exits(1)?.complains("[eval]:2:")?.complains(named)?;
        }
    }
    Ok(())
}

fn typescript_that_needs_a_transform() -> Outcome {
    let cases = [
        ("enum A {}", "`enum`"),
        ("namespace A { export const a = 1; }", "`namespace`"),
        ("class A { constructor(private a) {} }", "parameter property"),
        ("import a = require('fs');", "`import =`"),
        ("export = 1;", "`export =`"),
        ("<number>1;", "angle brackets"),
        ("1 + 2 as number * 3;", "SyntaxError"),
        ("let a: = 1;", "ERR_INVALID_TYPESCRIPT_SYNTAX"),
    ];
    for (code, name) in cases {
        let folder = folder_with("transform", &[("main.ts", format!("console.log(1);\n{code}").as_bytes())]);
        run(&mut fanjet([folder.join("main.ts")])).exits(1)?.prints("")?.complains("main.ts:2:")?.complains(name)?;
    }
    run(&mut fanjet(["-e", "let a: number"])).exits(1)?.complains("SyntaxError").map(drop)
}

fn deep_types() -> Outcome {
    const DEPTH: usize = 100_000;
    let code = format!("type A = {}0{};\nconsole.log(1);", "Map<0, keyof ".repeat(DEPTH), ">".repeat(DEPTH));
    let folder = folder_with("deep-types", &[("main.ts", code.as_bytes())]);
    run(&mut fanjet([folder.join("main.ts")])).exits(0)?.prints("1\n").map(drop)
}

fn a_long_chain_of_imports() -> Outcome {
    let folder = folder_with("import-chain", &[("1000.mjs", b"export const end = 'reached';")]);
    for link in 0..1000 {
        std::fs::write(folder.join(format!("{link}.mjs")), format!("export * from './{}.mjs';", link + 1))?;
    }
    run(fanjet(["-p", "require('./0.mjs').end"]).current_dir(folder)).exits(0)?.prints("reached\n").map(drop)
}

fn ends_of_asynchronous_scripts() -> Outcome {
    let cases = [
        ("Promise.reject(new Error('lost'))", 1, "^\n\nError: lost"),
        ("Promise.reject(42)", 1, "ERR_UNHANDLED_REJECTION"),
        ("setTimeout(() => absent); setTimeout(console.log, 1, 'too late')", 1, "[eval]:1:18"),
        ("await 0;\nabsent", 1, "[eval]:2:1"),
        ("await new Promise(() => {})", 13, "never settled"),
        ("process.on('uncaughtException', () => absent); throw 0", 7, "ReferenceError"),
        ("process.on('exit', (code) => (process.exitCode = code + 4)); throw 0", 5, "Uncaught 0"),
    ];
    for (code, status, text) in cases {
        run(&mut fanjet(["-e", code])).exits(status)?.prints("")?.complains(text)?;
    }
    Ok(())
}

const ENDLESS: [&str; 5] = [
    "setTimeout(() => {}, 1e9)",
    "process.stdin.resume()",
    "(function again() { queueMicrotask(again); })()",
    "(function again() { process.nextTick(again); })()",
    "(function again() { setImmediate(again); })()",
];

fn limits_stop_the_event_loop() -> Outcome {
    for code in ENDLESS {
        let mut command = fanjet(["--timeout", "0.5", "--stats", "-e", &format!("console.log('before'); {code}")]);
        let mut child = command.spawn()?;
        let _open = child.stdin.take();
        // The counters show that the loop stopped by itself, and not by the watchdog's force.
        finish(&command, child).exits(3)?.prints("before\n")?.complains("time limit")?.complains("compiles")?;
    }
    let run = run(&mut fanjet(["--max-heap", "8", "-e", "for (;;) setTimeout(print, 1e9)"]));
    run.exits(3)?.complains("heap limit").map(drop)
}

fn ctrl_c_stops_a_waiting_script() -> Outcome {
    for code in ENDLESS {
        let mut command = fanjet(["--stats", "-e", &format!("console.log('before'); console.error('ready'); {code}")]);
        let mut child = command.spawn()?;
        let _open = child.stdin.take();
        press_ctrl_c(&mut child)?;
        finish(&command, child).prints("before\n")?.complains("compiles")?;
    }
    Ok(())
}

fn a_script_loads_what_it_wrote() -> Outcome {
    let code = "try { require('./made'); } catch { require('fs').writeFileSync('made.js', 'module.exports = 1'); }
                require('./made')";
    let folder = folder_with("written", &[("notes.txt", b"")]);
    run(fanjet(["-p", code]).current_dir(&folder)).exits(1)?.complains("--allow-fs-write")?;
    run(fanjet(["--allow-fs-write=.", "-p", code]).current_dir(&folder)).exits(0)?.prints("1\n").map(drop)
}

fn repl_awaits() -> Outcome {
    let input = "const { setTimeout: sleep } = await import('timers/promises')\nlet [a] = await sleep(1, [2]); class B {}\n\
                 await (a + 1)\n[\nawait a, B.name]\nawait Promise.reject(new Error('caught'))\na\n";
    let run = run_with_input(&mut fanjet(["-i"]), input.as_bytes());
    let is_right = run.stdout.ends_with("\nundefined\nundefined\n3\n[ 2, 'B' ]\n2\n");
    run.exits(0)?.complains("Error: caught")?.require(is_right, || run.stdout.clone()).map(drop)
}

fn repl() -> Outcome {
    let input = "let n = 2\nfunction twice(x) {\n  return `${x}\n${x}`;\n}\ntwice(n)\n{ n }\nabsent\n_.n + 1\n'open\n[\n.break\n.exit\n4\n";
    let run = run_with_input(&mut fanjet(["-i"]), input.as_bytes());
    let values = run.stdout.split_once('\n').map(|(_banner, values)| values);
    let expected = "undefined\nundefined\n'2\\n2'\n{ n: 2 }\n3\n";
    run.exits(0)?.require(values == Some(expected), || run.stdout.clone())?;
    run.complains("ReferenceError: absent is not defined")?.complains("SyntaxError").map(drop)
}

fn ctrl_c_leaves_the_repl_running() -> Outcome {
    let mut command = fanjet(["-i"]);
    let mut child = command.spawn()?;
    child.stdin.take().unwrap().write_all(b"let kept = 41\nconsole.error('ready'); for (;;);\nkept + 1\n")?;
    press_ctrl_c(&mut child)?;
    let run = finish(&command, child);
    run.exits(0)?.complains("Interrupted")?.require(run.stdout.ends_with("\n42\n"), || run.stdout.clone()).map(drop)
}
