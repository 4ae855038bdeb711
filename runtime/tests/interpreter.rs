//! What the optimizer relies on: feedback that covers every surprise, and resumed frames.

#[path = "common/testing.rs"]
mod testing;

use fanjet_runtime::bytecode::{Args, BinaryForm, BinaryOp, Bytecode, Const, Handler, Instr, Label, Reg, Rhs, Site};
use fanjet_runtime::feedback::{AccessFeedback, Hint, KeyFeedback};
use fanjet_runtime::function::{self, Body, Function, FunctionInfo, LazyBody};
use fanjet_runtime::heap::{self, Gc, alloc_owned};
use fanjet_runtime::interpreter::{self, ResumedFrame, Resumption, resume_frames};
use fanjet_runtime::object::{self, ElementsKind, new_array, new_object};
use fanjet_runtime::operators::same_value;
use fanjet_runtime::stack_trace::{self, stack_frames};
use fanjet_runtime::string::empty_string;
use fanjet_runtime::value::Value;
use fanjet_runtime::vm::{self, Result, Vm};
use fanjet_runtime::{script, tier};
use testing::with_vm;

const A: Reg = Reg(4);
const B: Reg = Reg(5);
const RESULT: Reg = Reg(6);

struct Assembled(std::cell::Cell<Bytecode>);

impl LazyBody for Assembled {
    fn compile(&self, _: &mut Vm, _: Gc<FunctionInfo>) -> Result<Bytecode> {
        Ok(self.0.take())
    }
}

/// A prepared function whose parameters are r4 and r5.
fn assemble(vm: &mut Vm, bytecode: Bytecode) -> Gc<Function> {
    let body = Body::Source(Box::new(Assembled(Bytecode { register_count: 8, ..bytecode }.into())));
    let info = alloc_owned(vm, FunctionInfo { parameter_count: 2, ..FunctionInfo::new(empty_string(vm), body) });
    let function = function::instantiate(vm, info, vm.realm.native_context());
    interpreter::prepare(vm, function.cell).expect("nothing is compiled");
    function
}

fn one_instruction(vm: &mut Vm, instr: Instr, constants: &[Value]) -> Gc<Function> {
    let code = vec![instr, Instr::Return { src: RESULT }];
    assemble(vm, Bytecode { code, site_count: 1, constants: constants.to_vec(), ..Bytecode::default() })
}

fn access(vm: &mut Vm, function: Gc<Function>, args: &[Value]) -> AccessFeedback {
    let _ = vm.call(function, Value::UNDEFINED, args);
    function.cell.feedback.get().unwrap().access(Site(0))
}

#[test]
fn int_arithmetic_records_every_result_that_is_no_int() {
    use BinaryOp::*;
    let edges = [0, 1, -1, 2, 7, -7, 32, i32::MAX, i32::MIN];
    with_vm(|vm| {
        for op in [Add, Sub, Mul, Div, Mod, Pow, And, Or, Xor, Shl, Sar, Shr] {
            for (a, b) in edges.into_iter().flat_map(|a| edges.map(|b| (a, b))) {
                let instr = BinaryForm { op, dst: RESULT, lhs: A, rhs: Rhs::Reg(B) }.encode().unwrap();
                let function = one_instruction(vm, instr, &[]);
                let result = vm.call(function, Value::UNDEFINED, &[a.into(), b.into()]).unwrap();
                let expected = Value::number(fanjet_runtime::operators::arithmetic(op, a.into(), b.into()));
                assert!(same_value(vm, result, expected), "{a} {op:?} {b} gave {result:?}");
                let hint = if expected.is_int() { Hint::INT } else { Hint::INT.or(Hint::OVERFLOW) };
                assert_eq!(function.cell.feedback.get().unwrap().hint(0), hint, "{a} {op:?} {b}");
            }
        }
    });
}

#[test]
fn a_named_site_records_primitives_and_goes_megamorphic_at_the_fifth_map() {
    with_vm(|vm| {
        let name = vm.names.value.raw();
        let function =
            one_instruction(vm, Instr::GetNamed { dst: RESULT, object: A, name: Const(0), site: Site(0) }, &[name]);
        assert_eq!(access(vm, function, &[Value::NULL]).primitives, Hint::NULLISH);
        for (count, key) in (1..).zip(["a", "b", "c", "d", "e"]) {
            let object = new_object(vm);
            object::set(vm, object, key, 1).unwrap();
            let seen = access(vm, function, &[object.into()]);
            assert_eq!((seen.maps.len(), seen.megamorphic), if count < 5 { (count, false) } else { (0, true) });
        }
        assert_eq!(access(vm, function, &[Value::TRUE]).primitives, Hint::NULLISH.or(Hint::BOOLEAN));
    });
}

#[test]
fn a_keyed_site_records_holes_bounds_and_transitions() {
    with_vm(|vm| {
        let load = one_instruction(vm, Instr::GetKeyed { dst: RESULT, object: A, key: B, site: Site(0) }, &[]);
        let array = new_array(vm, &[1.into(), Value::HOLE]).into();
        for (index, expected) in [(0, (false, false)), (1, (true, false)), (2, (true, true))] {
            let seen = access(vm, load, &[array, index.into()]);
            assert_eq!(((seen.saw_hole, seen.out_of_bounds), seen.key), (expected, KeyFeedback::Index));
        }
        assert_eq!(access(vm, load, &[array, 0.5.into()]).key, KeyFeedback::Mixed);

        let store = one_instruction(vm, Instr::SetKeyed { object: A, key: B, src: RESULT, site: Site(0) }, &[]);
        let kinds: Vec<_> = access(vm, store, &[array, 0.into()]).maps.iter().map(|map| map.elements_kind).collect();
        assert_eq!(kinds, [ElementsKind::HoleySmi, ElementsKind::HoleyObject]);
    });
}

fn frame(function: Gc<Function>, a: i32, b: i32) -> ResumedFrame {
    let mut registers = vec![Value::UNDEFINED; 8];
    (registers[A.index()], registers[B.index()]) = (a.into(), b.into());
    ResumedFrame { function, pc: 0, registers, arguments: None, receiver: None }
}

#[test]
fn resumed_frames_execute_complete_or_unwind() {
    with_vm(|vm| {
        // `a < b ? a : b`, called by `try { return f() + b } catch (e) { return e }`.
        let branch = Instr::JumpIfLess { sense: false, lhs: A, rhs: B, target: Label(2) };
        let code = vec![branch, Instr::Return { src: A }, Instr::Return { src: B }];
        let inner = assemble(vm, Bytecode { code, ..Bytecode::default() });
        let code = vec![
            Instr::CallFunction { dst: RESULT, callee: A, args: Args { first: A, count: 0 }, site: Site(0) },
            Instr::Add { dst: RESULT, lhs: RESULT, rhs: B },
            Instr::Return { src: RESULT },
        ];
        let handlers = vec![Handler { range: 0..1, target: Label(2), exception: RESULT }];
        let outer = assemble(vm, Bytecode { code, handlers, site_count: 1, ..Bytecode::default() });
        let run = |vm: &mut Vm, how| resume_frames(vm, vec![frame(outer, 0, 100), frame(inner, 1, 2)], how).unwrap();

        assert_eq!(run(vm, Resumption::Execute), 101.into());
        assert_eq!(run(vm, Resumption::Complete(Value::TRUE)), 101.into());
        assert_eq!(run(vm, Resumption::Complete(Value::FALSE)), 102.into());
        vm.throw(7);
        assert_eq!(run(vm, Resumption::Unwind), 7.into());
        assert!(stack_frames(vm, 10).is_empty());

        let receiver = new_object(vm).into();
        let constructor = ResumedFrame { receiver: Some(receiver), ..frame(inner, 1, 2) };
        assert_eq!(resume_frames(vm, vec![constructor], Resumption::Execute).unwrap(), receiver);
    });
}
