//! `--explain`, traces and dumps, through the command line.

mod browsers;

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value as Json;

const SUBJECT: &str = include_str!("subject.js");

/// An empty directory for one test, but for the script.
fn directory(name: &str) -> PathBuf {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("inspection").join(name);
    let _ = fs::remove_dir_all(&path);
    fs::create_dir_all(&path).unwrap();
    fs::write(path.join("subject.js"), SUBJECT).unwrap();
    path
}

fn fanjet(directory: &Path, arguments: &[&str], status: i32) -> Output {
    let output = Command::new(env!("CARGO_BIN_EXE_fanjet")).current_dir(directory).args(arguments).output().unwrap();
    assert_eq!(output.status.code(), Some(status), "{}", String::from_utf8_lossy(&output.stderr));
    output
}

fn between<'a>(text: &'a str, start: &str, end: &str) -> Option<&'a str> {
    Some(text.split_once(start)?.1.split_once(end)?.0)
}

fn record(directory: &Path) -> Json {
    let page = fs::read_to_string(directory.join("report.html")).unwrap();
    serde_json::from_str(between(&page, "id=\"run\">", "</script>").unwrap()).unwrap()
}

fn items(json: &Json) -> &[Json] {
    json.as_array().unwrap()
}

#[test]
fn the_page_is_written_however_the_script_ends() {
    let directory = directory("endings");
    for (ending, status) in [("throw 1", 1), ("process.exit(7)", 7), ("for (;;);", 3)] {
        let script = format!("function last() {{ {ending} }} last()");
        let limit = if status == 3 { "2" } else { "600" };
        fanjet(&directory, &["--timeout", limit, "--explain", "report.html", "-e", &script], status);
        let run = record(&directory);
        assert_eq!(run["sources"][0]["lines"]["1"], script);
        let last = items(&run["functions"]).iter().find(|function| function["name"] == "last").unwrap();
        assert!(status != 3 || items(&last["times"]).iter().any(|time| time.as_f64().unwrap() > 0.0));
    }
    fanjet(&directory, &["--explain", "report.html", "-e", "("], 1);
    assert!(items(&record(&directory)["compiles"]).is_empty());
}

#[test]
fn a_function_without_a_name_is_known_by_where_it_was_assigned() {
    let directory = directory("names");
    let script = "function Cliente() {} Cliente.prototype.añadir = function () {}; new Cliente().añadir();";
    fanjet(&directory, &["--explain", "report.html", "-e", script], 0);
    assert!(items(&record(&directory)["functions"]).iter().any(|function| function["name"] == "Cliente.añadir"));
}

#[test]
fn a_long_source_is_cut_but_keeps_the_lines_that_matter() {
    let directory = directory("long");
    let padding = format!("//{}\n", "<".repeat(1000)).repeat(4000);
    fs::write(directory.join("long.js"), padding + SUBJECT).unwrap();
    fanjet(&directory, &["--jit-eager", "--explain", "report.html", "long.js"], 0);
    assert!(fs::metadata(directory.join("report.html")).unwrap().len() < 5 << 20);
    let run = record(&directory);
    assert!(run["omitted"]["lines"].as_u64().unwrap() > 3000);
    assert_eq!(run["sources"][0]["lines"]["4009"], "    total += square(numbers[i]);");
}

#[test]
fn an_unusable_destination_is_refused_before_the_run() {
    let directory = directory("refusals");
    for flag in ["--explain=subject.js", "--explain=.", "--explain=absent/report.html", "--trace-turbo=subject.js"] {
        assert!(fanjet(&directory, &[flag, "-p", "1"], 2).stdout.is_empty());
    }
    assert_eq!(fs::read_to_string(directory.join("subject.js")).unwrap(), SUBJECT);
}

#[test]
fn the_summary_does_not_wait_for_the_stages() {
    let directory = directory("order");
    fanjet(&directory, &["--jit-eager", "--explain", "report.html", "subject.js"], 0);
    let page = fs::read_to_string(directory.join("report.html")).unwrap();
    let stages = page.rsplit_once("</script>").unwrap().1;
    assert!(stages.is_ascii());
    assert_eq!(stages.matches("<template id=\"stages-").count(), items(&record(&directory)["compiles"]).len());
}

#[test]
fn constants_after_the_code_are_listed_as_data() {
    let script = "function scale(x) { return x * 0.1; } for (let i = 0; i < 9; i++) scale(i + 0.5);";
    let flags = ["--jit-eager", "--emit=asm", "--target=x86_64", "--filter=scale", "-e", script];
    let listing = String::from_utf8(fanjet(&directory("constants"), &flags, 0).stderr).unwrap();
    let data: Vec<&str> = listing.lines().filter_map(|line| Some(line.split_once("  .quad 0x")?.0)).collect();
    assert!(data.iter().any(|offset| listing.contains(&format!("[{offset}]"))), "{listing}");
    assert!(!listing.contains("rip") && !listing.contains("add byte"), "{listing}");
}

#[test]
fn an_object_without_elements_has_no_transitions() {
    let script = "function F() {} F.x = Object.freeze({ a: 1 });\n[1][1e9] = 2;";
    let output = fanjet(&directory("transitions"), &["--trace-elements-transitions", "-e", script], 0);
    let trace = String::from_utf8(output.stderr).unwrap();
    assert!(trace.lines().all(|line| line.contains("[eval]:2:")) && trace.ends_with("-> Dictionary\n"), "{trace}");
}

fn check_graph(graph: &Json, positions: &Json) {
    let mut opcodes = HashMap::new();
    for node in items(&graph["nodes"]) {
        assert!(["label", "title", "properties", "opinfo"].iter().all(|&key| node[key].is_string()), "{node}");
        assert!(node["live"] == true && node["control"].is_boolean(), "{node}");
        assert!(positions[node["id"].to_string()]["scriptOffset"].is_u64(), "{node}");
        assert!(node["sourcePosition"]["scriptOffset"].is_u64() && node["sourcePosition"]["inliningId"].is_i64());
        assert_eq!(opcodes.insert(node["id"].as_u64().unwrap(), node["opcode"].as_str().unwrap()), None);
    }
    let mut inputs: HashMap<u64, Vec<&str>> = HashMap::new();
    for edge in items(&graph["edges"]) {
        let kind = edge["type"].as_str().unwrap();
        assert!(["value", "context", "frame-state", "effect", "control"].contains(&kind));
        assert!(opcodes.contains_key(&edge["source"].as_u64().unwrap()));
        let kinds = inputs.entry(edge["target"].as_u64().unwrap()).or_default();
        assert_eq!(edge["index"], kinds.len());
        kinds.push(kind);
    }
    for (id, kinds) in inputs {
        assert!(!opcodes[&id].ends_with("Phi") || kinds.last() == Some(&"control"));
    }
    let opcodes: HashSet<&str> = opcodes.into_values().collect();
    assert!(["Start", "Loop", "Phi", "EffectPhi", "End"].iter().all(|opcode| opcodes.contains(opcode)));
}

#[test]
fn a_turbolizer_file_has_the_structure_that_it_reads() {
    let directory = directory("turbolizer");
    fanjet(&directory, &["--jit-eager", "--trace-turbo", "made/here", "--filter", "sum", "subject.js"], 0);
    let files: Vec<PathBuf> = fs::read_dir(directory.join("made/here")).unwrap().map(|it| it.unwrap().path()).collect();
    assert!(!files.is_empty());
    let units: Vec<u16> = SUBJECT.encode_utf16().collect();
    let offset = |json: &Json| json.as_u64().unwrap() as usize;
    for path in files {
        let file: Json = serde_json::from_slice(&fs::read(path).unwrap()).unwrap();
        assert!(file["function"]["sourceId"] == -1 && file["function"]["functionName"] == "sum");
        for source in file["sources"].as_object().unwrap().values() {
            let text = String::from_utf16(&units[offset(&source["startPosition"])..offset(&source["endPosition"])]);
            assert_eq!(source["sourceText"], text.unwrap());
        }
        assert_eq!(file["sources"][file["inlinings"]["0"]["sourceId"].to_string()]["functionName"], "square");
        assert!(file["nodePositions"]["0"].is_object());
        for position in file["nodePositions"].as_object().unwrap().values() {
            let source = &file["sources"][position["inliningId"].to_string()];
            let span = offset(&source["startPosition"])..=offset(&source["endPosition"]);
            assert!(span.contains(&offset(&position["scriptOffset"])));
        }
        let (last, graphs) = items(&file["phases"]).split_last().unwrap();
        assert!(last["type"] == "disassembly" && last["data"].as_str().unwrap().contains("ret"));
        assert_eq!(graphs[0]["name"], "graph-building");
        for phase in graphs {
            assert_eq!(phase["type"], "graph");
            check_graph(&phase["data"], &file["nodePositions"]);
        }
    }
}
