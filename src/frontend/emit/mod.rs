//! Turns one function into bytecode. This file holds registers, labels and constants.
//!
//! Registers are handed out like a stack. One that holds a variable is used in place as an operand,
//! and is written only by the last instruction of an expression; any other destination is scratch.
//! Nothing is emitted where control cannot reach.

mod assignments;
mod calls;
mod classes;
mod conditions;
mod control;
mod coroutines;
mod dynamic;
mod expressions;
mod functions;
mod generators;
mod iteration;
mod literals;
mod loops;
mod modules;
mod patterns;
mod prelude;
mod statements;
mod strings;
mod using;
mod variables;

use std::rc::Rc;

use fanjet_runtime::bytecode::{Args, Bytecode, Const, Instr, Label, Operand, Reg, Site, Test};
use fanjet_runtime::heap::Gc;
use fanjet_runtime::runtime_functions::RuntimeFn;
use fanjet_runtime::script::Script;
use fanjet_runtime::string;
use fanjet_runtime::value::Value;
use fanjet_runtime::vm::{Result, Thrown, Vm};
use oxc_ast::ast::Expression;
use oxc_span::Span;
use rustc_hash::FxHashMap;

use super::Refusal;
use super::scope::{Analysis, FunctionData, FunctionId, ScopeId, VarId};
use super::tokens::next_token;
use super::unit::Unit;
use control::Control;
use generators::Generator;

pub(super) struct Emitter<'a> {
    vm: &'a mut Vm,
    unit: &'a Rc<Unit>,
    script: Gc<Script>,
    analysis: &'a Analysis<'a>,
    id: FunctionId,
    function: &'a FunctionData<'a>,
    scope: ScopeId,
    out: Bytecode,
    /// The source offset that the next instructions get.
    position: u32,
    /// The latest expression that was found to be no constant.
    unfoldable: std::cell::Cell<Option<oxc_span::Span>>,
    constants: FxHashMap<u64, Const>,
    /// For each register in use, the variable in it.
    holders: Vec<Option<VarId>>,
    registers: FxHashMap<VarId, Reg>,
    labels: Vec<LabelState>,
    reachable: bool,
    /// The function is strict, or the walk is in a class.
    strict: bool,
    /// The latest index that a label or a handler refers to.
    pinned: u32,
    last_loop_header: Option<u32>,
    controls: Vec<Control<'a>>,
    /// Where `?.` goes when it finds nothing.
    chain_end: Option<Label>,
    /// The value of the last statement, in a script.
    completion: Option<Reg>,
    generator: Option<Generator>,
    /// Once set, the rest of the walk is skipped and the output is thrown away.
    failure: Option<Thrown>,
}

#[derive(Clone, Copy, Default)]
struct LabelState {
    pc: u32,
    used: bool,
}

/// The expression that a value came from, for an error to name. Without one, the value speaks for itself.
type Culprit<'a> = Option<&'a Expression<'a>>;

/// An argument of a runtime function.
#[derive(Clone, Copy)]
enum Input {
    Reg(Reg),
    Value(Value),
}

impl From<Reg> for Input {
    fn from(reg: Reg) -> Input {
        Input::Reg(reg)
    }
}

impl From<Value> for Input {
    fn from(value: Value) -> Input {
        Input::Value(value)
    }
}

/// Lists registers and values as the arguments of a runtime function.
macro_rules! inputs {
    ($($input:expr),*) => { &[$(super::Input::from($input)),*] };
}
use inputs;

/// The walk may use the reserve below the limit for scripts, down to this many bytes.
const STACK_MARGIN: usize = 1 << 20;
const NO_ARGS: Args = Args { first: Reg::FIRST_PARAMETER, count: 0 };

pub(super) fn emit_function(vm: &mut Vm, unit: &Rc<Unit>, script: Gc<Script>, id: FunctionId) -> Result<Bytecode> {
    let analysis = unit.analysis();
    let function = &analysis[id];
    let mut emitter = Emitter {
        vm,
        unit,
        script,
        analysis,
        id,
        function,
        scope: function.scope,
        out: Bytecode::default(),
        position: function.span.start,
        unfoldable: None.into(),
        constants: FxHashMap::default(),
        holders: Vec::new(),
        registers: FxHashMap::default(),
        labels: Vec::new(),
        reachable: true,
        strict: function.strict,
        pinned: 0,
        last_loop_header: None,
        controls: Vec::new(),
        chain_end: None,
        completion: None,
        generator: None,
        failure: None,
    };
    emitter.whole_function();
    emitter.finish()
}

impl<'a> Emitter<'a> {
    fn finish(self) -> Result<Bytecode> {
        let Emitter { mut out, labels, failure: None, .. } = self else { return Err(Thrown) };
        let jumps = out.code.iter_mut().filter_map(Instr::label_mut);
        let cases = out.tables.iter_mut().flat_map(|table| &mut table.targets);
        for label in jumps.chain(cases) {
            *label = Label(labels[label.0 as usize].pc);
        }
        out.code.shrink_to_fit();
        out.positions.shrink_to_fit();
        Ok(out)
    }

    /// Whether the walk may go one level deeper.
    fn can_descend(&mut self) -> bool {
        if self.failure.is_none() && self.vm.stack_room() < STACK_MARGIN {
            self.refuse("Source nests more deeply than the limit of the stack");
        }
        self.failure.is_none()
    }

    fn refuse(&mut self, message: impl Into<String>) {
        if self.failure.is_none() {
            self.failure = Some(Refusal::new(message, self.position as usize).throw(self.vm, &self.script.source));
        }
    }

    fn text(&self) -> &'a str {
        self.unit.text()
    }

    /// Attributes the next instructions to the operator that follows `operand`.
    fn at_operator_after(&mut self, operand: Span) {
        self.position = next_token(self.text(), operand.end);
    }

    fn pc(&self) -> u32 {
        self.out.code.len() as u32
    }

    fn emit(&mut self, instr: Instr) {
        if !self.reachable {
            return;
        }
        instr.operands(|_, operand| match operand {
            Operand::Site(_) => self.out.site_count += 1,
            Operand::Label(label) => self.labels[label.0 as usize].used = true,
            Operand::Table(table) => {
                for target in &self.out.tables[table.0 as usize].targets {
                    self.labels[target.0 as usize].used = true;
                }
            }
            _ => {}
        });
        self.out.code.push(instr);
        self.out.positions.push(self.position);
        self.reachable = instr.falls_through();
    }

    /// The inline cache of the next instruction.
    fn site(&self) -> Site {
        Site(self.out.site_count)
    }

    /// Until `finish`, a label is an index into `labels`.
    fn label(&mut self) -> Label {
        self.labels.push(LabelState::default());
        Label(self.labels.len() as u32 - 1)
    }

    fn bind(&mut self, label: Label) {
        if !self.labels[label.0 as usize].used {
            return;
        }
        if self.pinned < self.pc() && matches!(self.out.code.last(), Some(&Instr::Jump { target }) if target == label) {
            self.out.code.pop();
            self.out.positions.pop();
        }
        self.labels[label.0 as usize].pc = self.pin();
        self.reachable = true;
    }

    /// The index of the next instruction, which from now on cannot move.
    fn pin(&mut self) -> u32 {
        self.pinned = self.pc();
        self.pinned
    }

    fn jump(&mut self, target: Label) {
        self.emit(Instr::Jump { target });
    }

    fn jump_if(&mut self, test: Test, sense: bool, src: Reg, target: Label) {
        self.emit(match test {
            Test::Truthy => Instr::JumpIfTruthy { sense, src, target },
            _ => Instr::JumpIfTest { test, sense, src, target },
        });
    }

    /// Emits code that runs only if the outcome of `test` equals `sense`.
    fn when(&mut self, test: Test, sense: bool, src: Reg, then: impl FnOnce(&mut Self)) {
        let skip = self.label();
        self.jump_if(test, !sense, src, skip);
        self.temporarily(then);
        self.bind(skip);
    }

    fn temp(&mut self) -> Reg {
        if self.holders.len() >= u16::MAX as usize {
            self.refuse(format!("Function needs more than the limit of {} registers", u16::MAX));
            return Reg::CALLEE;
        }
        self.holders.push(None);
        self.out.register_count = self.out.register_count.max(self.holders.len() as u16);
        Reg(self.holders.len() as u16 - 1)
    }

    fn temps(&mut self, count: usize) -> Args {
        let first = Reg(self.holders.len() as u16);
        for _ in 0..count {
            self.temp();
        }
        if self.failure.is_some() || count == 0 { NO_ARGS } else { Args { first, count: count as u16 } }
    }

    /// Frees the registers that `emit` takes.
    fn temporarily<T>(&mut self, emit: impl FnOnce(&mut Self) -> T) -> T {
        let count = self.holders.len();
        let result = emit(self);
        self.holders.truncate(count);
        result
    }

    /// A register that may be written at any time: `hint`, unless a variable is in it.
    fn scratch(&mut self, hint: Option<Reg>) -> Reg {
        hint.filter(|reg| self.holders[reg.index()].is_none()).unwrap_or_else(|| self.temp())
    }

    /// Makes a value in several steps, none of which a variable in `dst` may see.
    fn build(&mut self, dst: Reg, steps: impl FnOnce(&mut Self, Reg)) {
        let scratch = self.scratch(Some(dst));
        steps(self, scratch);
        self.copy(dst, scratch);
    }

    fn copy(&mut self, dst: Reg, src: Reg) {
        if dst != src {
            self.emit(Instr::Move { dst, src });
        }
    }

    fn constant(&mut self, value: Value) -> Const {
        *self.constants.entry(value.bits()).or_insert_with(|| {
            self.out.constants.push(value);
            Const(self.out.constants.len() as u32 - 1)
        })
    }

    fn string(&mut self, text: &str) -> Value {
        string::intern(self.vm, text).into()
    }

    fn load(&mut self, dst: Reg, value: Value) {
        if value.as_heap_ref().is_some() {
            let constant = self.constant(value);
            self.emit(Instr::LoadConstant { dst, constant });
        } else {
            self.emit(Instr::LoadImmediate { dst, value });
        }
    }

    fn loaded(&mut self, value: Value) -> Reg {
        let reg = self.temp();
        self.load(reg, value);
        reg
    }

    fn get_named(&mut self, dst: Reg, object: Reg, name: Value) {
        let name = self.constant(name);
        self.emit(Instr::GetNamed { dst, object, name, site: self.site() });
    }

    fn set_named(&mut self, object: Reg, name: Value, src: Reg) {
        let name = self.constant(name);
        self.emit(Instr::SetNamed { object, src, name, site: self.site() });
    }

    fn runtime_into(&mut self, dst: Reg, function: RuntimeFn, inputs: &[Input]) {
        self.temporarily(|this| {
            let args = match *inputs {
                [Input::Reg(first)] => Args { first, count: 1 },
                _ => this.temps(inputs.len()),
            };
            for (dst, &input) in args.regs().zip(inputs) {
                match input {
                    Input::Reg(src) => this.copy(dst, src),
                    Input::Value(value) => this.load(dst, value),
                }
            }
            this.emit(Instr::Runtime { function, dst, args });
        });
    }

    /// Calls a runtime function for its effect.
    fn runtime(&mut self, function: RuntimeFn, inputs: &[Input]) {
        self.temporarily(|this| {
            let ignored = this.temp();
            this.runtime_into(ignored, function, inputs);
        });
    }

    /// Calls a runtime function that throws. The `Throw` after it only ends the path.
    fn throw_with(&mut self, function: RuntimeFn, inputs: &[Input]) {
        self.temporarily(|this| {
            let src = this.temp();
            this.runtime_into(src, function, inputs);
            this.emit(Instr::Throw { again: true, src });
        });
    }

    fn throw_type_error(&mut self, message: &str) {
        let message = self.string(message);
        self.throw_with(RuntimeFn::ThrowTypeError, &[message.into()]);
    }

    fn throw_reference_error(&mut self, message: &str) {
        let message = self.string(message);
        self.throw_with(RuntimeFn::ThrowReferenceError, &[message.into()]);
    }
}
