//! A runtime joined to its optimizer: what the command line and the embedding API both drive.

use std::rc::Rc;

use fanjet_runtime::vm::{Vm, VmBox};

use crate::options::Options;
use crate::tiering::Jit;

pub(crate) struct Instance {
    pub vm: VmBox,
    pub jit: Rc<Jit>,
}

impl Instance {
    pub fn new(options: Options) -> std::io::Result<Instance> {
        let vm_options = options.vm.clone();
        let jit = Jit::new(options);
        let mut vm = Vm::create(&vm_options, jit.clone())?;
        jit.attach(&mut vm);
        Ok(Instance { vm, jit })
    }
}
