//! Calls to helpers that preserve every register, so that a slow path which rejoins hot code does
//! not make that code keep its values on the stack.
//!
//! Arguments and the result go through memory, which leaves the register allocator quite free.

use std::cell::{Cell, RefCell};

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{self, AbiParam, InstBuilder, MemFlagsData, Signature, UserFuncName};
use cranelift_codegen::isa::CallConv;
use fanjet_runtime::runtime_functions::RuntimeFn;
use fanjet_runtime::vm::Vm;
use rustc_hash::FxHashMap;

use super::{Backend, Executable};

const ARGUMENTS: usize = 3;
const LEAF_FRAME: i32 = std::mem::offset_of!(Vm, interpreter.leaf_frame) as i32;

#[derive(Default)]
pub struct Trampolines {
    made: RefCell<FxHashMap<RuntimeFn, Executable>>,
    /// The arguments after the engine, and then in the first word the result.
    mailbox: Box<[Cell<u64>; ARGUMENTS]>,
}

impl Backend {
    pub(super) fn mailbox(&self) -> usize {
        self.trampolines.mailbox.as_ptr() as usize
    }

    /// Its offset in code memory.
    pub(super) fn trampoline(&self, vm: &Vm, helper: RuntimeFn) -> Option<u32> {
        let mut made = self.trampolines.made.borrow_mut();
        if let Some(code) = made.get(&helper) {
            return Some(code.offset());
        }
        let assembly = self.assembler.assemble(self.trampoline_function(vm, helper)).ok()?;
        Some(made.entry(helper).or_insert(self.memory.install(&assembly).ok()?).offset())
    }

    fn trampoline_function(&self, vm: &Vm, helper: RuntimeFn) -> ir::Function {
        let mut function =
            ir::Function::with_name_signature(UserFuncName::default(), Signature::new(CallConv::PreserveAll));
        let signature = function.import_signature(Signature {
            params: vec![AbiParam::new(I64); 1 + ARGUMENTS],
            returns: vec![AbiParam::new(I64)],
            call_conv: self.assembler.call_conv(),
        });
        let block = function.dfg.make_block();
        let mut cursor = FuncCursor::new(&mut function);
        cursor.insert_block(block);
        let [vm, mailbox, target] = [std::ptr::from_ref(vm) as usize, self.mailbox(), helper.address()]
            .map(|address| cursor.ins().iconst(I64, address as i64));
        let flags = MemFlagsData::trusted();
        let mut arguments = vec![vm];
        arguments.extend((0..ARGUMENTS as i32).map(|index| cursor.ins().load(I64, flags, mailbox, 8 * index)));
        // Code does not record where it calls a leaf from, so a profiler finds that through this frame.
        let frame = cursor.ins().get_frame_pointer(I64);
        cursor.ins().store(flags, frame, vm, LEAF_FRAME);
        let call = cursor.ins().call_indirect(signature, target, &arguments);
        let none = cursor.ins().iconst(I64, 0);
        cursor.ins().store(flags, none, vm, LEAF_FRAME);
        let result = cursor.func.dfg.first_result(call);
        cursor.ins().store(flags, result, mailbox, 0);
        cursor.ins().return_(&[]);
        function
    }
}
