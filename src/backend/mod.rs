//! From a scheduled graph to machine code that the engine can run.
//!
//! `lower` makes Cranelift IR on the engine's thread, `assemble` turns that into bytes on any
//! thread, and `CodeMemory` makes them executable. Code embeds its engine's addresses, so it has
//! no relocations.

pub mod deopt_table;
mod helpers;
mod lower;
mod memory;
mod trampolines;

use std::ops::Range;
use std::rc::Rc;

use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::isa::{self, OwnedTargetIsa, TargetIsa};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_codegen::{Context, ir};
use target_lexicon::Triple;

pub use lower::{Environment, Site};
pub use memory::{CodeMemory, Executable};
use trampolines::Trampolines;

use crate::compiler::Bailout;

/// One engine's code generator.
pub struct Backend {
    pub isa: OwnedTargetIsa,
    pub memory: Rc<CodeMemory>,
    trampolines: Trampolines,
}

impl Backend {
    pub fn new(verify: bool) -> Result<Backend, Bailout> {
        let memory = CodeMemory::new().ok_or(Bailout("the system has no memory for code"))?;
        Ok(Backend { isa: target_isa(None, verify)?, memory, trampolines: Trampolines::default() })
    }
}

/// The code generator for a target, or for this very processor.
pub fn target_isa(target: Option<&Triple>, verify: bool) -> Result<OwnedTargetIsa, Bailout> {
    let mut flags = settings::builder();
    let verify = if verify { "true" } else { "false" };
    for (name, value) in [
        ("opt_level", "speed"),
        ("enable_verifier", verify),
        ("preserve_frame_pointers", "true"),
        ("unwind_info", "false"),
    ] {
        flags.set(name, value).expect("Cranelift has this setting");
    }
    let builder = match target {
        None => cranelift_native::builder().ok(),
        Some(target) => isa::lookup(target.clone()).ok().map(|mut builder| {
            // Without this x86-64 rounds by calling the C library. Other targets lack the setting.
            let _ = builder.enable("x86-64-v2");
            builder
        }),
    };
    builder.and_then(|builder| builder.finish(settings::Flags::new(flags)).ok()).ok_or(Bailout("unsupported processor"))
}

pub struct Assembly {
    pub bytes: Vec<u8>,
    /// Ranges of the bytes in order, each with its index into `Lowered::origins`.
    pub origins: Vec<(Range<u32>, u32)>,
    /// The offset after each call in order, with the same index.
    pub returns: Vec<(u32, u32)>,
}

pub fn assemble(isa: &dyn TargetIsa, function: ir::Function) -> Result<Assembly, Bailout> {
    let mut context = Context::for_function(function);
    let code = match context.compile(isa, &mut ControlPlane::default()) {
        Ok(code) => code,
        Err(error) if matches!(error.inner, cranelift_codegen::CodegenError::Verifier(_)) => {
            panic!("{}", cranelift_codegen::print_errors::pretty_error(error.func, error.inner))
        }
        Err(_) => return Err(Bailout("too large for Cranelift")),
    };
    if !code.buffer.relocs().is_empty() {
        return Err(Bailout("this processor lacks an instruction"));
    }
    let spans = code.buffer.get_srclocs_sorted().iter().filter(|span| !span.loc.is_default());
    let origins: Vec<_> = spans.map(|span| (span.start..span.end, span.loc.bits())).collect();
    let origin_before = |offset: u32| origins.get(origins.partition_point(|(range, _)| range.end < offset));
    let returns = code.buffer.call_sites().filter_map(|call| Some((call.ret_addr, origin_before(call.ret_addr)?.1)));
    Ok(Assembly { bytes: code.code_buffer().to_vec(), returns: returns.collect(), origins })
}
