//! Compiling the text of a direct `eval`, inside the scopes of its call.

use std::rc::Rc;

use fanjet_runtime::eval::{self, Compiler};
use fanjet_runtime::function::FunctionInfo;
use fanjet_runtime::heap::Gc;
use fanjet_runtime::script::{Script, Source, SourceKind};
use fanjet_runtime::value::Value;
use fanjet_runtime::vm::{Result, Vm};

use super::scope::Surroundings;

/// How many scopes may surround a direct `eval`. Text that evaluates itself adds some each time.
const MAX_SCOPES: usize = 1_000;

pub(super) struct EvalSite {
    surroundings: Rc<Surroundings>,
    natives_syntax: bool,
}

impl EvalSite {
    pub fn create(vm: &mut Vm, script: Gc<Script>, surroundings: Surroundings, natives_syntax: bool) -> Value {
        eval::new_site(vm, script, Box::new(EvalSite { surroundings: Rc::new(surroundings), natives_syntax }))
    }
}

impl Compiler for EvalSite {
    fn compile(&self, vm: &mut Vm, caller: Gc<Script>, source: Rc<Source>) -> Result<Gc<FunctionInfo>> {
        if self.surroundings.depth() > MAX_SCOPES {
            return Err(
                vm.throw_range_error(format!("A direct eval is inside more than the limit of {MAX_SCOPES} scopes"))
            );
        }
        let caller = Some((caller, self.surroundings.clone()));
        super::compile(vm, source, SourceKind::DirectEval, self.natives_syntax, caller)
    }
}
