//! Walks a scheduled graph and emits Cranelift IR. The comment on each `Op` says what it must do.

mod bigints;
mod calls;
mod conditions;
mod emit;
mod exits;
mod generic;
mod heap;
mod lookups;
mod numbers;
mod prelude;
mod strings;
mod typed_arrays;
mod typed_entries;
mod values;
mod vectors;

use std::cell::Cell;

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{
    self, AbiParam, Block, BlockArg, InstBuilder, JumpTableData, SigRef, Signature, SourceLoc, StackSlot,
    StackSlotData, StackSlotKind, TrapCode, UserFuncName, Value as Ssa,
};
use fanjet_runtime::dependency::Validity;
use fanjet_runtime::vm::Vm;
use rustc_hash::FxHashMap;

use super::Backend;
use super::deopt_table::DeoptTable;
use crate::compiler::graph::cfg::{self, BlockId, Cfg};
use crate::compiler::graph::memory::Rep;
use crate::compiler::graph::{Graph, NodeId, Op, Origin};
use crate::compiler::{Bailout, Compiled};

/// Cranelift takes about a second over this many, and its time grows faster than their number.
const MOST_INSTRUCTIONS: usize = 150_000;

/// The parameters of an `Entry`.
const ENTRY: [ir::Type; 6] = [I64, I64, I32, I64, I64, I64];

/// What one piece of code is tied to.
pub struct Environment<'a> {
    pub vm: &'a Vm,
    pub validity: &'a Validity,
    /// Names the code in `Site`s and to the deoptimizer.
    pub serial: u32,
    /// Its signature is then `(registers) -> Value`, and not that of an `Entry`.
    pub is_osr: bool,
    /// The address of `(vm, serial, point, buffer, frame pointer) -> Value`.
    pub deoptimizer: usize,
    /// The address of an `Entry` that also takes `vm`, for a call whose arguments do not fit the typed entry.
    pub refuser: usize,
    /// How many deoptimization points are left until one is forced, if any ever is.
    pub countdown: Option<&'a Cell<u32>>,
    /// For a draft: the calls that are left until it hands one back to the interpreter.
    pub calls_left: Option<&'a Cell<u32>>,
}

pub struct Lowered {
    pub function: ir::Function,
    /// What source locations and sites index.
    pub origins: Vec<Origin>,
    pub deopts: DeoptTable,
}

/// What `NativeExit::site` holds. It mostly fits an instruction's immediate operand.
#[derive(Clone, Copy)]
pub struct Site {
    pub serial: u32,
    pub origin: u32,
}

impl Site {
    const ORIGIN_BITS: u32 = 20;

    pub fn pack(self) -> usize {
        (self.serial as usize) << Self::ORIGIN_BITS | self.origin as usize
    }

    pub fn unpack(word: usize) -> Site {
        Site { serial: (word >> Self::ORIGIN_BITS) as u32, origin: word as u32 & ((1 << Self::ORIGIN_BITS) - 1) }
    }
}

struct Lowering<'a> {
    backend: &'a Backend,
    environment: &'a Environment<'a>,
    graph: &'a Graph,
    schedule: &'a Cfg,
    cursor: FuncCursor<'a>,
    /// The first Cranelift block of each scheduled one.
    blocks: Vec<Block>,
    /// By node index, its value in its own representation.
    values: Vec<Option<Ssa>>,
    /// By node index, whether it is a condition that its one user emits as jumps.
    fused: Vec<bool>,
    origins: Vec<Origin>,
    origin_indices: FxHashMap<Origin, u32>,
    /// The index of the origin of what is being emitted.
    origin: u32,
    signatures: FxHashMap<Signature, SigRef>,
    /// By their place in code memory.
    near_callees: FxHashMap<u32, ir::FuncRef>,
    /// Holds the arguments of one call, or the values of one exit.
    buffer: StackSlot,
    /// For stack traces: a closure for each depth of inlining. The assembler reports where this first slot is.
    closures: StackSlot,
    /// Taken for the folded allocations that are yet to come.
    spare_room: Vec<Ssa>,
    incoming: calls::Incoming,
    exits: exits::Exits,
    out_of_code_memory: bool,
}

impl Backend {
    pub fn lower(&self, compiled: &Compiled, environment: &Environment<'_>) -> Result<Lowered, Bailout> {
        let signature = match &compiled.graph.own_entry {
            Some(entry) => self.typed_signature(&entry.signature),
            None => self.signature(if environment.is_osr { &[I64] } else { &ENTRY }, &[I64]),
        };
        self.function(compiled, environment, signature, |lowering, parameters| lowering.run(parameters))
    }

    /// For `extern "C"`.
    fn signature(&self, parameters: &[ir::Type], results: &[ir::Type]) -> Signature {
        let [params, returns] = [parameters, results].map(|types| types.iter().copied().map(AbiParam::new).collect());
        Signature { params, returns, call_conv: self.assembler.call_conv() }
    }

    /// `emit` starts in the first block, and is given the parameters.
    fn function(
        &self,
        compiled: &Compiled,
        environment: &Environment<'_>,
        signature: Signature,
        emit: fn(&mut Lowering<'_>, &[Ssa]),
    ) -> Result<Lowered, Bailout> {
        let types: Vec<ir::Type> = signature.params.iter().map(|parameter| parameter.value_type).collect();
        let mut function = ir::Function::with_name_signature(UserFuncName::default(), signature);
        let Compiled { graph, schedule, .. } = compiled;
        let mut lowering = Lowering {
            backend: self,
            environment,
            graph,
            schedule,
            blocks: schedule.blocks.iter().map(|_| function.dfg.make_block()).collect(),
            closures: function.create_sized_stack_slot(StackSlotData::new(StackSlotKind::ExplicitSlot, 0, 3)),
            buffer: function.create_sized_stack_slot(StackSlotData::new(StackSlotKind::ExplicitSlot, 0, 3)),
            cursor: FuncCursor::new(&mut function),
            values: vec![None; graph.len()],
            fused: vec![false; graph.len()],
            origins: Vec::new(),
            origin_indices: FxHashMap::default(),
            origin: 0,
            signatures: FxHashMap::default(),
            near_callees: FxHashMap::default(),
            spare_room: Vec::new(),
            incoming: calls::Incoming::default(),
            exits: exits::Exits::default(),
            out_of_code_memory: false,
        };
        let entry = lowering.blocks[0];
        let parameters: Vec<Ssa> = types.into_iter().map(|ty| lowering.add_parameter(entry, ty)).collect();
        lowering.begin(entry);
        lowering.set_origin(Origin::default());
        emit(&mut lowering, &parameters);
        let Lowering { origins, exits, out_of_code_memory, .. } = lowering;
        if out_of_code_memory {
            return Err(super::memory::FULL);
        }
        if function.dfg.num_insts() > MOST_INSTRUCTIONS {
            return Err(Bailout("too large for Cranelift"));
        }
        Ok(Lowered { function, origins, deopts: exits.table })
    }
}

impl Lowering<'_> {
    fn run(&mut self, parameters: &[Ssa]) {
        for (block, id) in self.schedule.blocks.iter().zip(self.blocks.clone()) {
            if block.cold {
                self.cursor.func.layout.set_cold(id);
            }
            for &phi in &block.phis {
                self.values[phi.index()] = Some(self.add_parameter(id, values::type_of(self.graph[phi].rep)));
            }
        }
        self.prologue(parameters);
        for (id, block) in self.schedule.blocks.iter().enumerate() {
            if id != 0 {
                self.begin(self.blocks[id]);
            }
            self.find_fused_conditions(block);
            for &node in &block.nodes {
                if !self.fused[node.index()] {
                    self.set_origin(self.graph[node].origin);
                    self.record_inlined_closures(node);
                    self.values[node.index()] = self.node(node);
                }
            }
            match block.end {
                Some(end) => self.terminator(end, block),
                None => self.fall_through(id, block),
            }
        }
    }

    fn set_origin(&mut self, origin: Origin) {
        self.origin = *self.origin_indices.entry(origin).or_insert_with(|| {
            self.origins.push(origin);
            self.origins.len() as u32 - 1
        });
        self.cursor.set_srcloc(SourceLoc::new(self.origin));
    }

    /// Emits a node, and gives its value if it has one.
    fn node(&mut self, id: NodeId) -> Option<Ssa> {
        use Op::*;
        let node = &self.graph[id];
        let (value, rep) = match node.op {
            Parameter(parameter) => (self.parameter(parameter), node.rep),
            Convert if node.rep == Rep::Float64 && self.is_number_field(node.value(0)) => {
                (self.unbox_likely_double(node.value(0)), node.rep)
            }
            Refine(_) | RefineRange(_) | Convert => (self.input(id, 0, node.rep), node.rep),
            HoleToUndefined => (self.hole_to_undefined(node.value(0)), Rep::Tagged),
            Number(_) | Int32(_) | Unary(_) | Min | Max | CountLeadingZeros | Math(_) | ToInt32 | Unsigned
            | PurifyNaN => self.arithmetic(id),
            Checked { op, minus_zero } => (self.checked(id, op, minus_zero), Rep::Int32),
            Compare(_) | Below | Identical | StrictEqual | Test(_) | IsClosure(_) | IsException | Not | HasMap(_)
            | IsPlainArray | InheritsFrom | StringCompare(_) => (self.condition_bit(id), Rep::Bit),
            BigInt(op) => (self.exact_bigint(id, op), Rep::Tagged),
            BigInt64 { op, signed } => (self.wrapping_bigint(id, op, signed), node.rep),
            CheckedBigInt(op) => (self.checked_bigint(id, op), node.rep),
            ToBigInt64 { .. } => (self.input(id, 0, node.rep), node.rep),
            IntegerToBigInt => (self.input(id, 0, Rep::Int64), node.rep),
            BigIntToNumber => (self.bigint_to_number(id), Rep::Float64),
            BoxBigInt => (self.box_bigint(node.value(0)), Rep::Tagged),
            Check(condition) => self.check(id, condition),
            CheckBounds => (self.check_bounds(id), Rep::Int32),
            Call { target, .. } => (self.call(id, target), Rep::Tagged),
            UnboxedCall { target, result } => (self.unboxed_call(id, target, result), result),
            Generic(generic) => (self.generic(id, generic), Rep::Tagged),
            Catch => (self.catch(), Rep::Tagged),
            Poll => {
                self.poll();
                return None;
            }
            Allocate(_)
            | LoadField(_)
            | StoreField { .. }
            | LoadMap
            | StoreMap(_)
            | LoadPrototype
            | LoadOwnKeys
            | TypeOf
            | Random => self.heap_operation(id)?,
            LoadElement(_)
            | StoreElement { .. }
            | LoadTyped(..)
            | StoreTyped(..)
            | FindIdentical
            | LoadTableEntry(_)
            | TransitionElementsKind { .. }
            | GrowElements => self.heap_operation(id)?,
            LengthInBuffer => (self.length_in_buffer(node.value(0)), Rep::Int32),
            StringHash => (self.string_hash(id), Rep::Int32),
            StringLength | CharCodeAt | StringFromCharCode => self.heap_operation(id)?,
            Start | Merge | Loop | If(_) | Case(_) | Phi | EffectPhi | KeepAlive | End | Dead | Constant(_) => {
                unreachable!("{:?} is in no block's list", node.op)
            }
            Branch { .. } | Switch { .. } | Return | ReturnUnboxed(_) | Deoptimize(_) | Unreachable => {
                unreachable!("it ends a block")
            }
            FrameState(_) | StateValues | VirtualObject(_) | ObjectState(..) | StateWithObjects | DeferredBigInt(_) => {
                unreachable!("only exits read a state")
            }
        };
        Some(self.convert(value, rep, node.rep, node.ty))
    }

    fn terminator(&mut self, end: NodeId, block: &cfg::Block) {
        self.set_origin(self.graph[end].origin);
        match self.graph[end].op {
            Op::Branch { .. } => {
                let [yes, no] = [block.successors[0], block.successors[1]];
                let rank =
                    |id: BlockId| (self.schedule.blocks[id].cold, u32::MAX - self.schedule.blocks[id].loop_depth, id);
                self.branch_on(self.graph[end].value(0), self.blocks[yes], self.blocks[no], rank(yes) < rank(no));
            }
            Op::Switch { first, .. } => {
                let value = self.input(end, 0, Rep::Int32);
                let index = self.ins().iadd_imm_s(value, i64::from(first.wrapping_neg()));
                let dfg = &mut self.cursor.func.dfg;
                let targets: Vec<_> = block.successors.iter().map(|&id| dfg.block_call(self.blocks[id], &[])).collect();
                let (&default, cases) = targets.split_last().expect("a switch has a default");
                let table = self.cursor.func.create_jump_table(JumpTableData::new(default, cases));
                self.ins().br_table(index, table);
            }
            Op::Return => {
                let value = self.input(end, 0, Rep::Tagged);
                self.return_tagged(value);
            }
            Op::ReturnUnboxed(rep) => {
                let (word, number) = (self.word(0), self.input(end, 0, rep));
                self.ins().return_(&[word, number]);
            }
            Op::Deoptimize(_) => {
                let exit = self.exit(end, false, None);
                self.ins().jump(exit, &[]);
            }
            _ => drop(self.ins().trap(TrapCode::unwrap_user(1))),
        }
    }

    fn fall_through(&mut self, id: BlockId, block: &cfg::Block) {
        let merge = &self.schedule.blocks[block.successors[0]];
        let position = merge.predecessors.iter().position(|&before| before == id).expect("edges go both ways");
        let mut values: Vec<Ssa> =
            merge.phis.iter().map(|&phi| self.input(phi, position, self.graph[phi].rep)).collect();
        if let Some(plan) = self.graph.vector_loops.get(&merge.begin)
            && position == 0
        {
            self.set_origin(self.graph[merge.begin].origin);
            values = self.vector_loop(plan, &merge.phis, &values);
        }
        let arguments: Vec<BlockArg> = values.into_iter().map(BlockArg::from).collect();
        let target = self.blocks[block.successors[0]];
        self.ins().jump(target, &arguments);
    }
}
