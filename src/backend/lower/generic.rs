//! Generic operators: calls of the runtime, some after a look in the megamorphic cache.

use cranelift_codegen::ir::Value as Ssa;
use fanjet_runtime::key::Key;
use fanjet_runtime::object::ElementsKind;
use fanjet_runtime::runtime_functions::ValueType;

use super::prelude::*;
use crate::compiler::graph::op::Generic;

impl Lowering<'_> {
    pub fn generic(&mut self, id: NodeId, generic: Generic) -> Ssa {
        match generic {
            _ if !self.graph[id].values().first().is_some_and(|&first| self.graph[first].ty.maybe(Kinds::OBJECT)) => {
                self.call_generic(id, generic)
            }
            Generic::GetNamed(key) => {
                let key = self.tagged(key.raw());
                self.get_by_cache(id, key, |this| this.call_generic(id, generic))
            }
            // Only a value that is a name already can match an entry.
            Generic::GetKeyed if self.input_type(id, 1).maybe(Kinds::STRING) => {
                let key = self.input(id, 1, Rep::Tagged);
                self.get_by_cache(id, key, |this| this.call_generic(id, generic))
            }
            _ => self.call_generic(id, generic),
        }
    }

    /// A helper takes the node's values, in registers or as a list, and then the operator's constants.
    fn call_generic(&mut self, id: NodeId, generic: Generic) -> Ssa {
        let raw = |key: Key| key.raw().bits() as usize;
        let array =
            |kind: ElementsKind, site: u32| vec![kind.fast_index().expect("sites have fast kinds"), site as usize];
        let mut arguments = self.tagged_inputs(id);
        let (helper, constants) = match generic {
            Generic::Binary(op) => (RuntimeFn::Binary, vec![op as usize]),
            Generic::Unary(op) => (RuntimeFn::Unary, vec![op as usize]),
            Generic::Compare(op) => (RuntimeFn::Compare, vec![op as usize]),
            Generic::ToNumber => (RuntimeFn::ToNumber, vec![]),
            Generic::ToString => (RuntimeFn::ToString, vec![]),
            Generic::Concat => (RuntimeFn::Concat, vec![]),
            Generic::CoerceThis => (RuntimeFn::CoerceThis, vec![]),
            Generic::GetNamed(key) => (RuntimeFn::GetNamed, vec![raw(key)]),
            Generic::SetNamed { key, strict } => (RuntimeFn::SetNamed, vec![raw(key), strict.into()]),
            Generic::GetKeyed => (RuntimeFn::GetKeyed, vec![]),
            Generic::HasKeyed => (RuntimeFn::HasKeyed, vec![]),
            Generic::SetKeyed { strict } => (RuntimeFn::SetKeyed, vec![strict.into()]),
            Generic::DefineKeyed => (RuntimeFn::DefineKeyed, vec![]),
            Generic::InstanceOf => (RuntimeFn::InstanceOf, vec![]),
            Generic::LoadGlobal { key, or_undefined } => (RuntimeFn::LoadGlobal, vec![raw(key), or_undefined.into()]),
            Generic::StoreGlobal { key, strict } => (RuntimeFn::StoreGlobal, vec![raw(key), strict.into()]),
            Generic::StoreCell => (RuntimeFn::StoreCell, vec![]),
            Generic::Construct => (RuntimeFn::Construct, vec![]),
            Generic::CallList => (RuntimeFn::CallList, vec![]),
            Generic::ConstructList => (RuntimeFn::ConstructList, vec![]),
            Generic::CreateArray { kind, site } => (RuntimeFn::CreateArray, array(kind, site)),
            Generic::CopyArray { kind, site } => (RuntimeFn::CopyArray, array(kind, site)),
            Generic::NewArray { kind, site } => (RuntimeFn::NewArray, array(kind, site)),
            Generic::NewContext { slots } => (RuntimeFn::NewContext, vec![slots as usize]),
            Generic::CloneContext => (RuntimeFn::CloneContext, vec![]),
            Generic::CreateClosure(cell) => (RuntimeFn::CreateClosure, vec![cell.address()]),
            Generic::StoreOfArguments => (RuntimeFn::StoreOfArguments, vec![]),
            Generic::CreateRest { skip } => (RuntimeFn::CreateRest, vec![skip.into()]),
            Generic::Runtime(RuntimeFn::DeoptimizeNow) => {
                // Its argument may be an inlined function, whose own code is not what is running.
                arguments.clear();
                (RuntimeFn::Invalidate, vec![std::ptr::from_ref(self.environment.validity) as usize])
            }
            Generic::Runtime(function) => {
                arguments = self.row_arguments(id, function, arguments);
                (function, vec![])
            }
            Generic::ThrowUninitialized => (RuntimeFn::ThrowUninitialized, vec![]),
            Generic::Throw { again } => (RuntimeFn::Throw, vec![again.into()]),
        };
        match helper {
            RuntimeFn::Construct | RuntimeFn::CreateArray => {
                arguments = vec![self.fill_buffer(0, &arguments), self.word(arguments.len())];
            }
            RuntimeFn::StoreOfArguments | RuntimeFn::CreateRest => arguments = vec![self.received_arguments()],
            _ => {}
        }
        arguments.extend(constants.into_iter().map(|constant| self.word(constant)));
        let realm = self.realm(id);
        let result = self.call_in_realm(helper, realm, &arguments);
        self.after_call(id, result);
        result
    }

    /// The node's values as the function's row takes them.
    fn row_arguments(&mut self, id: NodeId, function: RuntimeFn, tagged: Vec<Ssa>) -> Vec<Ssa> {
        let parameters = function.signature().expect("only a row with a signature is called").parameters;
        let mut arguments = Vec::new();
        for (index, parameter) in parameters.iter().enumerate() {
            match parameter {
                ValueType::Rest => {
                    arguments.extend([self.fill_buffer(0, &tagged[index..]), self.word(tagged.len() - index)]);
                }
                ValueType::Boolean => {
                    let is_true = self.compare(IntCC::Equal, tagged[index], Value::TRUE.bits() as i64);
                    arguments.push(self.ins().uextend(I32, is_true));
                }
                ValueType::Int32 => arguments.push(self.input(id, index, Rep::Int32)),
                ValueType::Number => arguments.push(self.input(id, index, Rep::Float64)),
                _ => arguments.push(tagged[index]),
            }
        }
        arguments
    }
}
