//! One compile at each stage: bytecode, the graph after every pass, Cranelift IR and machine code.
//!
//! A pass is recorded as the nodes that it changed. What is slow to make waits until `render`, which
//! only the compiles that get into the page reach.

use std::panic::{AssertUnwindSafe, catch_unwind};

use cranelift_codegen::ir;
use fanjet_runtime::function::FeedbackCell;
use fanjet_runtime::heap::Gc;
use rustc_hash::FxHashMap;
use serde::Serialize;
use serde_json::json;
use smallvec::SmallVec;
use target_lexicon::{Architecture, Triple};

use super::places::{FunctionId, Place, Places};
use super::report::embed;
use super::shorten;
use crate::backend::{Assembler, Assembly};
use crate::compiler::Bailout;
use crate::compiler::graph::listing::label;
use crate::compiler::graph::memory::Rep;
use crate::compiler::graph::types::Type;
use crate::compiler::graph::{Graph, NodeId, Op, Origin};
use crate::inspect::disassembly;

/// An `Origin`, as the page reads it.
type From = (u32, u32);

/// A line of a listing.
type Row = (String, Option<From>);

fn from(origin: Origin) -> From {
    (origin.function, origin.pc)
}

#[derive(Serialize)]
struct Bytecode {
    function: FunctionId,
    /// Each instruction, with its feedback.
    rows: Vec<(String, String, Option<Place>)>,
}

/// Its id; its label, type, role and the kinds of its edges, as indices of strings; its origin; its inputs.
type Node = (usize, [u32; 4], From, Vec<usize>);

#[derive(Serialize)]
struct Pass {
    name: &'static str,
    changed: Vec<Node>,
    removed: Vec<usize>,
}

/// All of a node that a pass can change.
type Version = (Op, Type, Rep, SmallVec<[NodeId; 6]>);

#[derive(Default)]
pub struct Stages {
    /// As `Graph::functions`: an index into `bytecode`, and the call.
    frames: Vec<(usize, Option<From>)>,
    bytecode: Vec<Bytecode>,
    passes: Vec<Pass>,
    strings: FxHashMap<String, u32>,
    lowered: Option<(ir::Function, Vec<Origin>)>,
    installed: Option<Assembly>,
    /// These two are needed only until it is lowered.
    cells: Vec<Gc<FeedbackCell>>,
    versions: Vec<Option<Version>>,
}

impl Stages {
    pub fn new(places: &mut Places, cell: Gc<FeedbackCell>) -> Stages {
        let mut stages = Stages::default();
        stages.add_frame(places, cell, None);
        stages
    }

    /// How many nodes and instructions it holds.
    pub fn size(&self) -> usize {
        let nodes = self.passes.iter().map(|pass| pass.changed.len());
        let rows = self.bytecode.iter().map(|bytecode| bytecode.rows.len());
        nodes.chain(rows).chain(self.lowered.iter().map(|(function, _)| function.dfg.num_insts())).sum()
    }

    fn add_frame(&mut self, places: &mut Places, cell: Gc<FeedbackCell>, call: Option<Origin>) {
        let index = self.cells.iter().position(|&known| known == cell).unwrap_or_else(|| {
            let (info, mut rows) = (cell.info.get(), Vec::new());
            if let Some(bytecode) = info.bytecode.get() {
                for (pc, (instr, &offset)) in (0..).zip(bytecode.code.iter().zip(&bytecode.positions)) {
                    let seen = cell.feedback.get().map(|feedback| feedback.describe(pc, instr)).unwrap_or_default();
                    rows.push((shorten(bytecode.describe(pc)), shorten(seen), places.within(&info, offset)));
                }
            }
            self.cells.push(cell);
            self.bytecode.push(Bytecode { function: places.function(&info), rows });
            self.cells.len() - 1
        });
        self.frames.push((index, call.map(from)));
    }

    pub fn add_pass(&mut self, places: &mut Places, name: &'static str, graph: &Graph) {
        for inlined in &graph.functions[self.frames.len()..] {
            self.add_frame(places, inlined.cell, inlined.call_site);
        }
        let mut before = std::mem::replace(&mut self.versions, vec![None; graph.len()]);
        let mut changed = Vec::new();
        for id in graph.live_nodes() {
            let node = &graph[id];
            let version = Some((node.op, node.ty, node.rep, node.inputs().into()));
            if before.get_mut(id.index()).and_then(Option::take) != version {
                changed.push(self.describe(graph, id));
            }
            self.versions[id.index()] = version;
        }
        let removed = (0..before.len()).filter(|&index| before[index].is_some()).collect();
        self.passes.push(Pass { name, changed, removed });
    }

    fn describe(&mut self, graph: &Graph, id: NodeId) -> Node {
        let node = &graph[id];
        // In the place of a type, a frame state has the names of its registers.
        let ty = match graph.frame_state(id) {
            Some(state) => state.info.registers.iter().map(|register| format!("{register} ")).collect(),
            None if !node.op.has_value() => String::new(),
            None if node.rep == Rep::Tagged => format!("{:?}", node.ty),
            None => format!("{:?} as {}", node.ty, format!("{:?}", node.rep).to_lowercase()),
        };
        let edges = (0..node.inputs().len()).map(|index| ['v', 'x', 's', 'e', 'c'][node.edge_kind(index) as usize]);
        let strings = [shorten(label(graph, id)), ty, role(node.op).to_owned(), edges.collect()].map(|string| {
            let next = self.strings.len() as u32;
            *self.strings.entry(string).or_insert(next)
        });
        (id.index(), strings, from(node.origin), node.inputs().iter().map(|input| input.index()).collect())
    }

    pub fn add_lowered(&mut self, function: &ir::Function, origins: &[Origin]) {
        self.lowered = Some((function.clone(), origins.to_vec()));
        (self.cells, self.versions) = (Vec::new(), Vec::new());
    }

    pub fn add_installed(&mut self, assembly: &Assembly) {
        self.installed = Some(assembly.clone());
    }

    fn cranelift_ir(&self) -> Vec<Row> {
        let Some((function, origins)) = &self.lowered else { return Vec::new() };
        // An instruction's line starts with its source location, such as `@002a`.
        let row = |line: &str| match line.strip_prefix('@').and_then(|line| line.split_once(' ')) {
            Some((index, text)) => {
                let origin = usize::from_str_radix(index, 16).ok().and_then(|index| origins.get(index));
                (format!("    {}", text.trim_start()), origin.copied().map(from))
            }
            None => (line.trim_start().to_owned(), None),
        };
        function.display().to_string().lines().map(row).collect()
    }

    fn machine_code(&self, target: &str) -> Vec<Row> {
        let Some((function, origins)) = &self.lowered else { return Vec::new() };
        let target: Triple = target.parse().expect("this is a target's name");
        let rows = |architecture: Architecture, assembly: &Assembly| {
            let instructions = disassembly::instructions(architecture, origins, assembly).into_iter();
            instructions.map(|it| (format!("{:04x}  {}", it.offset, it.text), it.origin.map(from))).collect()
        };
        if let Some(assembly) = &self.installed
            && target.architecture == Triple::host().architecture
        {
            return rows(target.architecture, assembly);
        }
        let assembled =
            catch_unwind(AssertUnwindSafe(|| Assembler::new(Some(&target), false)?.assemble(function.clone())));
        match assembled.unwrap_or(Err(Bailout("an internal error"))) {
            Ok(assembly) => rows(target.architecture, &assembly),
            Err(Bailout(reason)) => vec![(format!("There is no code: {reason}."), None)],
        }
    }

    pub fn render(&self) -> String {
        let mut strings = vec![""; self.strings.len()];
        for (string, &index) in &self.strings {
            strings[index as usize] = string;
        }
        embed(&json!({
            "frames": self.frames, "bytecode": self.bytecode, "strings": strings, "passes": self.passes,
            "clif": self.cranelift_ir(),
            "x86-64": self.machine_code("x86_64-unknown-linux-gnu"),
            "aarch64": self.machine_code("aarch64-unknown-linux-gnu"),
        }))
    }
}

/// What the page needs in order to place and colour a node.
fn role(op: Op) -> &'static str {
    match op {
        Op::End | Op::KeepAlive | Op::Dead | Op::EffectPhi => "hidden",
        Op::Constant(_) | Op::VirtualObject(_) => "constant",
        Op::Phi | Op::Parameter(_) => "phi",
        Op::Deoptimize(_) => "exit",
        Op::FrameState(_) => "frame",
        Op::StateWithObjects => "objects",
        _ if op.is_state() => "state",
        _ if op.begins_block() => "begin",
        _ if op.ends_block() => "end",
        _ if op.is_pure() => "pure",
        _ if op.deopt_reason().is_some() => "check",
        _ if op.may_do_anything() => "call",
        _ => "effect",
    }
}
