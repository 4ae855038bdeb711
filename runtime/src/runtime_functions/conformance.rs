//! The natives that test262's `$262` object is made of.

use crate::builtins::prelude::*;
use crate::object::Buffer;
use crate::realm::new_realm;
use crate::script::{Source, SourceKind};

pub(super) fn run_script(vm: &mut Vm, args: &[Value]) -> Result<Value> {
    let text = to_string(vm, args.first().copied().unwrap_or(Value::UNDEFINED))?;
    vm.evaluate(Source::new("<script>", text.to_string()), SourceKind::Script)
}

pub(super) fn run_script_in_new_realm(vm: &mut Vm, args: &[Value]) -> Result<Value> {
    let realm = new_realm(vm)?;
    vm.in_realm(realm, |vm| run_script(vm, args))
}

pub(super) fn detach_array_buffer(vm: &mut Vm, args: &[Value]) -> Result<Value> {
    let object = args.first().and_then(|value| value.as_object()).filter(|object| object.class() == Class::ArrayBuffer);
    let buffer = object.and_then(|object| object.internal(0).cast::<Buffer>());
    buffer.ok_or_else(|| vm.throw_type_error("%ArrayBufferDetach takes an ArrayBuffer"))?.detach(vm);
    Ok(Value::UNDEFINED)
}
