//! `--trace-turbo`: a file for each compile, in the format of V8's graph viewer.

use std::path::PathBuf;

use fanjet_runtime::function::FunctionInfo;
use fanjet_runtime::vm::Vm;
use rustc_hash::FxHashMap;
use serde_json::{Map, Value as Json, json};
use target_lexicon::Triple;

use super::{Event, Observer, disassembly, function_name, print};
use crate::compiler::graph::listing::label;
use crate::compiler::graph::{EdgeKind, Graph, NodeId, Op, Origin};
use crate::tiering::Subject;

pub struct Turbolizer {
    directory: PathBuf,
    filter: Option<String>,
    /// By serial, the compiles that have not ended.
    traces: FxHashMap<u32, Trace>,
    has_failed: bool,
}

struct Trace {
    file_name: String,
    /// In the order of `Graph::functions`. Turbolizer counts them from -1.
    functions: Vec<Function>,
    inlinings: Map<String, Json>,
    /// Older versions of Turbolizer read these, and newer ones each node's `sourcePosition`.
    node_positions: Map<String, Json>,
    /// Each is JSON already, which takes far less memory than a tree.
    phases: Vec<String>,
}

struct Function {
    source: Json,
    /// For each instruction. Turbolizer counts UTF-16 units.
    offsets: Vec<usize>,
}

impl Function {
    fn new(info: &FunctionInfo, id: i64) -> Function {
        let script = info.script.filter(|script| !script.is_builtin);
        let (name, text) = script.as_ref().map_or(("(built-in)", ""), |it| (&*it.source.name, &*it.source.text));
        let (shown, before) = (info.source_text(), &text[..text.floor_char_boundary(info.span.start as usize)]);
        let start = before.encode_utf16().count();
        let is_ascii = shown.is_ascii();
        let offset = |&position: &u32| {
            let length = if script.is_some() { position.saturating_sub(info.span.start) } else { 0 };
            let part = &shown[..shown.floor_char_boundary(length as usize)];
            start + if is_ascii { part.len() } else { part.encode_utf16().count() }
        };
        let offsets = info.bytecode.get().iter().flat_map(|bytecode| &bytecode.positions).map(offset).collect();
        let source = json!({
            "sourceId": id, "functionName": function_name(info), "sourceName": name, "sourceText": shown,
            "startPosition": start, "endPosition": start + shown.encode_utf16().count(),
        });
        Function { source, offsets }
    }
}

impl Trace {
    fn new(subject: &Subject) -> Trace {
        const LONGEST_NAME: usize = 60;
        let name = subject.name();
        let name: String = name.chars().filter(|&c| c.is_ascii_alphanumeric() || c == '_').take(LONGEST_NAME).collect();
        Trace {
            file_name: format!("turbo-{name}-{}.json", subject.serial),
            functions: vec![Function::new(&subject.cell.info.get(), -1)],
            inlinings: Map::new(),
            node_positions: Map::new(),
            phases: Vec::new(),
        }
    }

    fn position(&self, origin: Origin) -> Json {
        let offset = self.functions[origin.function as usize].offsets.get(origin.pc as usize);
        json!({ "scriptOffset": offset.unwrap_or(&0), "inliningId": i64::from(origin.function) - 1 })
    }

    fn add_graph(&mut self, name: &str, graph: &Graph) {
        for inlined in &graph.functions[self.functions.len()..] {
            let (id, site) = (self.functions.len() as i64 - 1, self.position(inlined.call_site.unwrap_or_default()));
            self.functions.push(Function::new(&inlined.cell.info.get(), id));
            self.inlinings
                .insert(id.to_string(), json!({ "inliningId": id, "sourceId": id, "inliningPosition": site }));
        }
        let (mut nodes, mut edges) = (Vec::new(), Vec::new());
        for id in graph.live_nodes() {
            let position = self.position(graph[id].origin);
            self.node_positions.insert(id.index().to_string(), position.clone());
            nodes.push(node(graph, id, position));
            edges.extend(graph[id].inputs().iter().enumerate().map(|(index, input)| {
                let kind =
                    ["value", "context", "frame-state", "effect", "control"][graph[id].edge_kind(index) as usize];
                json!({ "source": input.index(), "target": id.index(), "index": index, "type": kind })
            }));
        }
        self.add_phase(name, "graph", json!({ "nodes": nodes, "edges": edges }));
    }

    fn add_phase(&mut self, name: &str, kind: &str, data: Json) {
        self.phases.push(json!({ "name": name, "type": kind, "data": data }).to_string());
    }

    fn text(mut self) -> String {
        // Turbolizer tells the format's version by this entry.
        self.node_positions.insert("0".to_owned(), self.position(Origin::default()));
        let sources = self.functions.iter().map(|it| (it.source["sourceId"].to_string(), it.source.clone()));
        format!(
            "{{\"function\":{},\n\"phases\":[\n{}],\n\"nodePositions\":{},\n\"sources\":{},\n\"inlinings\":{}}}\n",
            self.functions[0].source,
            self.phases.join(",\n"),
            Json::Object(self.node_positions),
            Json::Object(sources.collect()),
            Json::Object(self.inlinings),
        )
    }
}

fn node(graph: &Graph, id: NodeId, position: Json) -> Json {
    let (node, label) = (&graph[id], label(graph, id));
    let opcode: String = format!("{:?}", node.op).chars().take_while(char::is_ascii_alphanumeric).collect();
    let is_control = node.op.begins_block() || node.op.ends_block() || node.op == Op::End;
    let [values, effects, controls] =
        [EdgeKind::Value, EdgeKind::Effect, EdgeKind::Control].map(|kind| node.inputs_of(kind).len());
    let [value, effect, control] =
        [node.op.has_value() || node.op.is_state(), effects != 0 || node.op == Op::Start, is_control].map(u8::from);
    let mut described = json!({
        "id": id.index(), "label": label, "title": label, "live": true, "opcode": opcode, "control": is_control,
        "properties": if node.op.is_pure() { "Pure" } else if node.op.may_deoptimize() { "MayDeoptimize" } else { "" },
        "opinfo": format!("{values} v {effects} eff {controls} ctrl in, {value} v {effect} eff {control} ctrl out"),
        "sourcePosition": position,
    });
    if node.op.has_value() {
        described["type"] = format!("{:?}", node.ty).into();
    }
    described
}

impl Turbolizer {
    pub fn new(directory: PathBuf, filter: Option<String>) -> Turbolizer {
        Turbolizer { directory, filter, traces: FxHashMap::default(), has_failed: false }
    }

    fn write(&mut self, serial: u32) {
        let Some(trace) = self.traces.remove(&serial) else { return };
        let path = self.directory.join(&trace.file_name);
        if let Err(error) = std::fs::create_dir_all(&self.directory).and_then(|()| std::fs::write(&path, trace.text()))
            && !std::mem::replace(&mut self.has_failed, true)
        {
            print(&format!("fanjet: cannot write {}: {error}", path.display()));
        }
    }
}

impl Observer for Turbolizer {
    fn observe(&mut self, event: &Event<'_>) {
        match *event {
            Event::Started { subject, .. } if self.filter.as_ref().is_none_or(|name| *name == subject.name()) => {
                self.traces.insert(subject.serial, Trace::new(&subject));
            }
            Event::Phase { subject, name, graph } => {
                if let Some(trace) = self.traces.get_mut(&subject.serial) {
                    trace.add_graph(name, graph);
                }
            }
            Event::Installed { unit, assembly, .. } => {
                if let Some(trace) = self.traces.get_mut(&unit.subject.serial) {
                    let listing = disassembly::listing(Triple::host().architecture, unit, assembly);
                    trace.add_phase("disassembly", "disassembly", listing.into());
                }
                self.write(unit.subject.serial);
            }
            Event::Discarded { subject, .. } | Event::BailedOut { subject, .. } => self.write(subject.serial),
            _ => {}
        }
    }

    fn finish(&mut self, _: &mut Vm, _: super::Ending) {
        let unfinished: Vec<u32> = self.traces.keys().copied().collect();
        for serial in unfinished {
            self.write(serial);
        }
    }
}
