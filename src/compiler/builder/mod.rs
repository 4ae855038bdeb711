//! Builds the graph by walking bytecode in order, with an abstract value for each register.
//!
//! Speculation, inlining, loop peeling and the lowering of accesses all happen on the way, where
//! constants and fresh objects are still in plain sight. A path that never ran becomes a
//! deoptimization. Within one instruction, no check may follow a side effect.

mod allocation;
mod arithmetic;
mod arrays;
mod assembler;
mod bigint;
mod bound;
mod builtins;
mod calls;
mod collections;
mod comparison;
mod data_view;
mod elements;
mod enumeration;
mod environment;
mod frame_states;
mod inlining;
mod instructions;
mod loops;
mod math;
mod prelude;
mod properties;
mod proxies;
mod speculation;
mod string_switch;
mod threading;
mod truncation;
mod variables;

use std::collections::BTreeMap;
use std::rc::Rc;

use fanjet_runtime::bytecode::{Bytecode, Reg};
use fanjet_runtime::function::{Closures, FeedbackCell, FunctionInfo};
use fanjet_runtime::heap::Gc;
use fanjet_runtime::value::Value;
use fanjet_runtime::vm::Vm;
use rustc_hash::FxHashMap;

pub use inlining::LARGEST_INLINED;
pub use speculation::fingerprint;

use super::access_info::{AccessInfoFactory, Maps};
use super::dependencies::Dependencies;
use super::graph::frame_state::ContextCallingMode;
use super::graph::memory::Access;
use super::graph::op::Parameter;
use super::graph::{Graph, InlinedFunction, NodeId, Op, Origin};
use super::liveness::Liveness;
use super::{Bailout, Decision, Request, Summary};
use crate::options::Pass;
use environment::Environment;

/// These bound the time that one compile takes.
const MOST_NODES: usize = 60_000;
const MOST_LIVENESS_BITS: usize = 40_000_000;

/// The path being built has ended, in a deoptimization, a throw or a jump.
struct Ended;

type Flow<T = NodeId> = Result<T, Ended>;

/// The function being walked: the one being compiled, or one inlined into it.
struct Frame {
    cell: Gc<FeedbackCell>,
    info: Gc<FunctionInfo>,
    liveness: Rc<Liveness>,
    /// In `Graph::functions`.
    index: u32,
    pc: u32,
    /// The paths that have jumped ahead, by target.
    pending: BTreeMap<u32, Vec<Environment>>,
    /// How often it runs for each run of the outermost function.
    frequency: f64,
    mode: ContextCallingMode,
    inlined: Option<inlining::InlinedCall>,
}

/// The bytecode of a function that has run.
fn bytecode(info: &FunctionInfo) -> &Bytecode {
    info.bytecode.get().expect("a function with feedback has bytecode")
}

struct Builder<'a> {
    vm: &'a mut Vm,
    request: &'a Request<'a>,
    dependencies: Dependencies<'a>,
    graph: Graph,
    summary: Summary,
    frame: Frame,
    /// The state at the point being built. Its control is `Dead` if no path leads there.
    env: Environment,
    analyses: FxHashMap<Gc<FunctionInfo>, Rc<Liveness>>,
    /// The maps that an object had when a method was last looked up on it: a guess for the call.
    receiver_maps: FxHashMap<NodeId, Maps>,
    budget: inlining::Budget,
    loops: loops::Nesting,
    last_join: Option<threading::Join>,
}

pub fn build(vm: &mut Vm, request: &Request<'_>) -> Result<(Graph, Summary), Bailout> {
    let cell = request.function.cell;
    let info = cell.info.get();
    let code = bytecode(&info);
    if code.code.len() > MOST_NODES / 2 || code.code.len() * usize::from(code.register_count) > MOST_LIVENESS_BITS {
        return Err(Bailout("the function is past the node budget"));
    }
    let mut graph = Graph::default();
    graph.functions.push(InlinedFunction { cell, call_site: None, is_constructor: false, closure: None });
    let (liveness, mode) = (Rc::new(Liveness::new(code)), ContextCallingMode::ChangesNativeContext);
    let mut builder = Builder {
        vm,
        request,
        dependencies: Dependencies(&request.validity),
        summary: Summary::default(),
        frame: Frame {
            cell,
            info,
            liveness,
            index: 0,
            pc: 0,
            pending: BTreeMap::new(),
            frequency: 1.0,
            mode,
            inlined: None,
        },
        env: Environment::at_start(&graph),
        graph,
        analyses: FxHashMap::default(),
        receiver_maps: FxHashMap::default(),
        budget: inlining::Budget::default(),
        loops: loops::Nesting::default(),
        last_join: None,
    };
    builder.enter();
    builder.build_range(0, code.code.len() as u32);
    if builder.is_over_budget() {
        return Err(Bailout("the function is past the node budget"));
    }
    // A loop whose back edge was never reached has to be taken apart.
    if builder.graph.uses(builder.graph.dead).next().is_some() {
        super::passes::dead_code::run(&mut builder.graph);
    }
    builder.graph.trim();
    Ok((builder.graph, builder.summary))
}

impl<'a> Builder<'a> {
    /// Fills the registers from the parameters, or from the frame that is being replaced.
    fn enter(&mut self) {
        let (function, info) = (self.request.function, self.frame.info);
        self.env.registers = vec![self.graph.undefined(); bytecode(&info).register_count.into()];
        let pc = self.request.osr.as_ref().map_or(0, |osr| osr.pc);
        for reg in self.frame.liveness.clone().before(pc).iter() {
            let parameter = match reg {
                _ if self.request.osr.is_some() => Parameter::Osr(reg),
                Reg::CALLEE => Parameter::Callee,
                Reg::NEW_TARGET => Parameter::NewTarget,
                Reg::THIS => Parameter::This,
                Reg(index) => match index.checked_sub(Reg::FIRST_PARAMETER.0) {
                    Some(index) if index < info.parameter_count => Parameter::Argument(index),
                    _ => continue,
                },
            };
            self.env[reg] = self.graph.add(Op::Parameter(parameter), &[self.graph.start]);
        }
        let specializes = function.cell.closures.get() != Closures::Many && self.runs(Pass::ContextSpecialization);
        if specializes {
            function.cell.one_closure.add(&self.request.validity);
            self.env[Reg::CALLEE] = self.constant(function);
            self.graph.functions[0].closure = Some(function.address());
        }
        match &self.request.osr {
            Some(osr) => {
                if specializes && osr.registers[Reg::CONTEXT.index()] == function.context.into() {
                    self.env[Reg::CONTEXT] = self.constant(function.context);
                }
                self.speculate_on_osr_values(osr);
                self.jump_to(osr.pc);
            }
            None => self.env[Reg::CONTEXT] = self.context_of(self.env[Reg::CALLEE]),
        }
    }

    /// The context of a closure.
    fn context_of(&mut self, function: NodeId) -> NodeId {
        match self.known(function).and_then(Value::as_function) {
            Some(function) if self.runs(Pass::ContextSpecialization) => self.constant(function.context),
            _ => self.load(function, Access::FUNCTION_CONTEXT),
        }
    }

    /// Builds the instructions from `start` up to `end`.
    fn build_range(&mut self, start: u32, end: u32) {
        let mut pc = start;
        while pc < end && !self.is_over_budget() {
            match self.frame.liveness.loop_end(pc) {
                Some(last) => {
                    self.build_loop(pc, last);
                    pc = last;
                }
                None => self.build_instruction(pc),
            }
            pc += 1;
        }
    }

    fn build_instruction(&mut self, pc: u32) {
        self.arrive_at(pc);
        self.build_current();
    }

    fn build_current(&mut self) {
        if self.is_reachable() && self.instruction(bytecode(&self.frame.info).code[self.frame.pc as usize]).is_err() {
            self.env.control = self.graph.dead;
        }
    }

    fn move_to(&mut self, pc: u32) {
        self.frame.pc = pc;
        self.graph.origin = Origin { function: self.frame.index, pc };
    }

    fn is_over_budget(&self) -> bool {
        self.graph.len() > MOST_NODES
    }

    fn runs(&self, pass: Pass) -> bool {
        self.request.options.runs(pass)
    }

    fn access_infos(&mut self) -> AccessInfoFactory<'_> {
        AccessInfoFactory { vm: self.vm, dependencies: self.dependencies }
    }

    fn decide(&mut self, decision: Decision) {
        self.summary.decisions.push((self.graph.origin, decision));
    }
}
