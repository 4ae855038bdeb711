//! Turns an optimized frame back into interpreter frames.

#![allow(unsafe_code)]

use std::any::Any;

use fanjet_runtime::bytecode::{Instr, Reg};
use fanjet_runtime::function::Function;
use fanjet_runtime::heap::{Gc, HeapRef, allocate_raw};
use fanjet_runtime::interpreter::{ResumedFrame, Resumption, resume_frames};
use fanjet_runtime::object::{DOUBLE_HOLE, Object};
use fanjet_runtime::stack_trace::{StackFrame, stack_frames};
use fanjet_runtime::value::Value;
use fanjet_runtime::vm::Vm;
use fanjet_runtime::{bigint, operators};

use super::Jit;
use super::code::{Code, Unit};
use super::notes::with_notes;
use crate::backend::deopt_table::{FORCED, Frame, Point, RESULT_SLOT, Source, State, VirtualBigInt, VirtualObject};
use crate::compiler::Guess;
use crate::compiler::graph::frame_state::Combine;
use crate::compiler::graph::memory::{Rep, Shape, Storage};
use crate::compiler::graph::op::DeoptReason;
use crate::compiler::graph::{NodeId, Origin};
use crate::inspect::Event;

fn as_jit(tiers: &dyn Any) -> &Jit {
    tiers.downcast_ref().expect("only this JIT makes code")
}

/// What an ordinary entry calls in the place of its typed one, when the arguments do not fit that.
///
/// # Safety
/// The first six parameters are those of an `Entry`, and nothing has been called since.
pub unsafe extern "C" fn refuse_arguments(
    callee: Gc<Function>,
    this: Value,
    count: u32,
    a: Value,
    b: Value,
    c: Value,
    vm: &mut Vm,
) -> Value {
    let code = with_notes(callee.cell, |notes| {
        notes.record_wrong_guess(Guess::NumericArguments, 0);
        notes.code(None)
    });
    let jit = as_jit(&*vm.tiers);
    if let Some(code) = code {
        let reason = DeoptReason::WrongArgument;
        // No frame was made, so the point has no state.
        let point = &Point { state: 0, node: NodeId::START, origin: Origin::default(), reason: Some(reason) };
        jit.count(|stats| stats.eager_deopts += 1);
        jit.inspector.observe(Event::Deoptimized { unit: &code.unit, point, reason: reason.text() });
        code.unit.validity.invalidate("a check failed in another call");
    }
    jit.reset_budget(callee.cell);
    // SAFETY: as the caller promises.
    unsafe { callee.cell.entry.get()(callee, this, count, a, b, c) }
}

/// What every exit calls. It gives the result of the whole call, except to OSR code: there the frames
/// are handed back to whoever entered it, so that entering and leaving in turn takes no stack.
///
/// # Safety
/// The code with this serial is at that point, with its values in `buffer` and `frame` as its frame pointer.
pub unsafe extern "C" fn deoptimize(vm: &mut Vm, serial: u32, point: u32, buffer: *const u64, frame: usize) -> Value {
    let tiers = vm.tiers.clone();
    let jit = as_jit(&*tiers);
    let code = jit.registry.running(serial);
    let (index, forced) = ((point & !FORCED) as usize, point & FORCED != 0);
    let point = &code.unit.deopts.points[index];
    let mut values = Values { buffer, objects: Vec::new(), bigints: Vec::new() };
    let result = point.reason.is_none().then(|| values.get(Source::Slot(RESULT_SLOT as u32, Rep::Tagged)));
    if let Some(result) = result.filter(|_| !forced && code.is_valid()) {
        if result == Value::EXCEPTION {
            return result;
        }
        code.unit.validity.invalidate("a call did not return the number that it had");
    }

    let state = &code.unit.deopts.states[point.state as usize];
    vm.without_gc(|vm| {
        values.make_bigints(vm, &state.bigints);
        values.materialize(vm, &state.objects);
    });
    let mut frames = values.frames(state);
    let how = result.map_or(Resumption::Execute, |result| values.resumption(state, &frames, result));
    jit.learn_from(code, index, forced);
    if code.unit.subject.osr_pc.is_some() {
        jit.handed_back.set(Some((frames, how)));
        return Value::UNDEFINED;
    }
    // SAFETY: as the caller promises.
    vm.interpreter.exit = unsafe { jit.registry.caller(frame) }.unwrap_or_default();
    if frames[0].function.info().kind.is_constructor() && stack_frames(vm, 1).iter().any(StackFrame::is_constructing) {
        mark_as_constructed(&mut frames[0]);
    }
    resume_frames(vm, frames, how).unwrap_or(Value::EXCEPTION)
}

/// A stack trace tells by `new.target`, which is the hole here if the function no longer reads it.
fn mark_as_constructed(frame: &mut ResumedFrame) {
    let new_target = &mut frame.registers[Reg::NEW_TARGET.index()];
    if new_target.is_hole() {
        *new_target = frame.function.into();
    }
}

/// Whether OSR code ran into new ground after its loops. That is progress: a script may have any number in a row.
fn has_left_its_loops(unit: &Unit, point: &Point) -> bool {
    let (info, pc) = (unit.subject.cell.info.get(), point.origin.chain(&unit.functions).last().map_or(0, |it| it.pc));
    let Some((header, bytecode)) = unit.subject.osr_pc.zip(info.bytecode.get()) else { return false };
    let leads_back = |instr: &Instr| matches!(instr, Instr::JumpLoop { target } if target.0 <= header);
    point.reason == Some(DeoptReason::NeverRan) && !bytecode.code[pc as usize..].iter().any(leads_back)
}

/// The sort of guess that has failed, if the function can give it up as a whole.
fn wrong_guess(unit: &Unit, point: &Point) -> Option<Guess> {
    let info = unit.functions[point.origin.function as usize].cell.info.get();
    let is_arithmetic = info.bytecode.get()?.code[point.origin.pc as usize].as_binary().is_some();
    match point.reason? {
        DeoptReason::NotAnInt | DeoptReason::Overflow if is_arithmetic => Some(Guess::SmallIntegers),
        DeoptReason::OutOfBounds => Some(Guess::InBounds),
        DeoptReason::NeverRan if !has_left_its_loops(unit, point) => Some(Guess::NeverRuns),
        _ => None,
    }
}

impl Jit {
    fn learn_from(&self, code: Gc<Code>, index: usize, forced: bool) {
        let unit = &code.unit;
        let (point, cell) = (&unit.deopts.points[index], unit.subject.cell);
        self.count(|stats| {
            stats.eager_deopts += u64::from(point.reason.is_some());
            stats.lazy_deopts += u64::from(point.reason.is_none());
            stats.forced_deopts += u64::from(forced);
        });
        let reason = match point.reason {
            _ if forced => "forced",
            Some(reason) => reason.text(),
            None => unit.validity.reason.get(),
        };
        self.inspector.observe(Event::Deoptimized { unit, point, reason });
        if forced {
            self.deopt_countdown.set(self.options.deopt_every);
            // Recompiling every time would take for ever, so it happens ever more rarely.
            let count = with_notes(cell, |notes| {
                notes.forced_deopts += 1;
                notes.forced_deopts
            });
            if !count.is_power_of_two() || count.ilog2() % 2 != 0 {
                return;
            }
        } else if point.reason.is_some() {
            let failed = unit.functions[point.origin.function as usize].cell;
            let (pc, fingerprint) = (point.origin.pc, unit.fingerprints[index]);
            with_notes(failed, |notes| {
                notes.record_failure(pc, fingerprint, unit.subject.serial, self.last_serial.get());
                if let Some(guess) = wrong_guess(unit, point) {
                    notes.record_wrong_guess(guess, pc);
                }
            });
        }
        unit.validity.invalidate(if forced { "a deoptimization was forced" } else { "a check failed in another call" });
        // Older activations of code that was replaced long ago must not put off its successor.
        let is_news = with_notes(cell, |notes| {
            let is_news = notes.codes.contains(&code);
            notes.forget_invalid();
            notes.setbacks -= u32::from(is_news && (forced || has_left_its_loops(unit, point)));
            is_news
        });
        if is_news {
            self.reset_budget(cell);
        }
    }
}

/// The values of one exit.
struct Values {
    /// It has every slot that the exit's state names.
    buffer: *const u64,
    objects: Vec<HeapRef>,
    bigints: Vec<Value>,
}

impl Values {
    fn get(&self, source: Source) -> Value {
        match source {
            Source::Constant(value) => value,
            Source::BigInt(index) => self.bigints[index as usize],
            Source::Object(index) => self.objects[index as usize].into(),
            // SAFETY: the exit stored that slot.
            Source::HoleyFloat(index) if unsafe { *self.buffer.add(index as usize) } == DOUBLE_HOLE => Value::HOLE,
            Source::HoleyFloat(index) => self.get(Source::Slot(index, Rep::Float64)),
            // SAFETY: the exit stored that slot in that representation, and a heap object in it is on the stack.
            Source::Slot(index, rep) => unsafe {
                let slot = self.buffer.add(index as usize);
                match rep {
                    Rep::Tagged => Value::from_bits(*slot),
                    Rep::Int32 => Value::int(*slot.cast()),
                    Rep::Int64 => Value::number(*slot as i64 as f64),
                    Rep::Float64 => Value::number(*slot.cast()),
                    Rep::Bit => Value::boolean(*slot.cast::<u8>() != 0),
                    Rep::BigInt64 | Rep::BigUint64 => unreachable!("a BigInt has a source of its own"),
                }
            },
        }
    }

    fn make_bigints(&mut self, vm: &mut Vm, bigints: &[VirtualBigInt]) {
        for virtual_bigint in bigints {
            let value = match *virtual_bigint {
                VirtualBigInt::Word { slot, signed } => {
                    // SAFETY: the exit stored that slot.
                    let word = unsafe { *self.buffer.add(slot as usize) };
                    if signed { bigint::from_i64(vm, word as i64).into() } else { bigint::from_u64(vm, word).into() }
                }
                // The operands are short, so this fails only if the script is being terminated.
                VirtualBigInt::Result(op, a, b) => {
                    operators::binary(vm, op, self.get(a), self.get(b)).unwrap_or(self.get(a))
                }
            };
            self.bigints.push(value);
        }
    }

    /// Allocates all before it fills any, as they may refer to each other. Being young, they need no barriers.
    fn materialize(&mut self, vm: &mut Vm, objects: &[VirtualObject]) {
        // SAFETY: collection is put off until they are filled as their shapes say.
        let allocate = |object: &VirtualObject| unsafe { allocate_raw(vm, object.shape.header(), object.shape.size()) };
        self.objects = objects.iter().map(allocate).collect();
        for (object, made) in objects.iter().zip(&self.objects) {
            for (index, &source) in object.fields.iter().enumerate() {
                let value = self.get(source);
                let word = match (object.shape, object.shape.storage(index)) {
                    (Shape::Array(_, site), Storage::Length) => u64::from(site) << 32 | u64::from(value.bits() as u32),
                    (_, Storage::Float64 | Storage::HoleyFloat64) => {
                        value.as_number().map_or(DOUBLE_HOLE, f64::to_bits)
                    }
                    (_, Storage::Smi | Storage::HoleySmi) => value.as_exact_int().map_or(value, Value::int).bits(),
                    _ => value.bits(),
                };
                // SAFETY: a shape's size covers its header and its fields.
                unsafe { (made.address() as *mut u64).add(1 + index).write(word) };
            }
        }
        for object in self.objects.iter().filter_map(|made| made.cast::<Object>()) {
            object.encode_fields();
        }
    }

    /// How to go on after a call that gave `result`.
    fn resumption(&self, state: &State, frames: &[ResumedFrame], result: Value) -> Resumption {
        let instr = frames.last().and_then(|frame| Some(frame.function.info().bytecode.get()?.code[frame.pc as usize]));
        match (state.frames.last(), instr) {
            _ if result == Value::EXCEPTION => Resumption::Unwind,
            (Some(&Frame::Constructor { receiver }), _) if !result.is_object() => {
                Resumption::Complete(self.get(receiver))
            }
            (Some(Frame::JavaScript { combine: Combine::Before, .. }), _) => Resumption::Execute,
            // The call made the comparison, and the instruction may want its opposite.
            (_, Some(Instr::Compare { sense, .. })) => Resumption::Complete(((result == Value::TRUE) == sense).into()),
            _ => Resumption::Complete(result),
        }
    }

    fn frames(&self, state: &State) -> Vec<ResumedFrame> {
        let (mut frames, mut arguments, mut receiver) = (Vec::new(), None, None);
        for frame in &state.frames {
            match *frame {
                Frame::Adaptor { arguments: ref sources } => {
                    arguments = Some(sources.iter().map(|&source| self.get(source)).collect());
                }
                Frame::Constructor { receiver: source } => receiver = Some(self.get(source)),
                Frame::JavaScript { function, context, pc, registers: ref live, .. } => {
                    let function = self.get(function).as_function().expect("a frame has its function");
                    let count =
                        live.iter().map(|(register, _)| register.index()).fold(Reg::NEW_TARGET.index(), usize::max);
                    let mut registers = vec![Value::UNDEFINED; count + 1];
                    registers[Reg::CONTEXT.index()] = self.get(context);
                    registers[Reg::NEW_TARGET.index()] = Value::HOLE;
                    for &(register, source) in live.iter() {
                        registers[register.index()] = self.get(source);
                    }
                    let (arguments, receiver) = (arguments.take(), receiver.take());
                    let mut frame = ResumedFrame { function, pc, registers, arguments, receiver };
                    if receiver.is_some() || function.info().kind.is_class() {
                        mark_as_constructed(&mut frame);
                    }
                    frames.push(frame);
                }
            }
        }
        frames
    }
}
