//! Runs Cranelift's optimizer, our own placement, and Cranelift's code generator.

use std::ops::Range;

use cranelift_codegen::binemit::Reloc;
use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::isa::{self, CallConv, OwnedTargetIsa};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_codegen::{Context, FinalizedRelocTarget, ir, print_errors};
use target_lexicon::Triple;

use super::placement;
use crate::compiler::Bailout;

#[derive(Clone)]
pub struct Assembler {
    /// One target with optimization on and off, so that `Context::compile` does not optimize again.
    optimizing: OwnedTargetIsa,
    emitting: OwnedTargetIsa,
    pub verifies: bool,
}

/// A call of other code in the same code memory, to be linked.
#[derive(Clone, Copy)]
pub struct NearCall {
    /// That of the bytes to fill in.
    pub offset: u32,
    pub kind: Reloc,
    pub addend: i64,
    /// An offset into code memory, or `OWN_START`.
    pub target: u32,
}

/// Stands for the start of the code that has the call.
pub(super) const OWN_START: u32 = u32::MAX;

#[derive(Clone, Default)]
pub struct Assembly {
    pub bytes: Vec<u8>,
    /// Ranges of the bytes in order, each with its index into `Lowered::origins`.
    pub origins: Vec<(Range<u32>, u32)>,
    /// The offset after each call in order, with the same index.
    pub returns: Vec<(u32, u32)>,
    pub near_calls: Vec<NearCall>,
    /// How far below the frame pointer the first stack slot begins.
    pub first_slot: u32,
}

impl Assembly {
    /// The bytes and calls of both, to be installed as one, and where the second begins.
    pub fn followed_by(&self, other: &Assembly) -> (Assembly, usize) {
        let (mut bytes, offset) = (self.bytes.clone(), self.bytes.len().next_multiple_of(super::memory::ALIGNMENT));
        bytes.resize(offset, 0);
        bytes.extend(&other.bytes);
        let moved = other.near_calls.iter().map(|&call| NearCall { offset: call.offset + offset as u32, ..call });
        let near_calls = self.near_calls.iter().copied().chain(moved).collect();
        (Assembly { bytes, near_calls, ..Assembly::default() }, offset)
    }
}

impl Assembler {
    /// For a target, or for this very processor.
    pub fn new(target: Option<&Triple>, verifies: bool) -> Result<Assembler, Bailout> {
        let builder = match target {
            None => cranelift_native::builder().ok(),
            Some(target) => isa::lookup(target.clone()).ok().map(|mut builder| {
                // Without this x86-64 rounds by calling the C library. Other targets lack the setting.
                let _ = builder.enable("x86-64-v2");
                builder
            }),
        };
        let isa = |level: &str| {
            let mut flags = settings::builder();
            let fixed = [("enable_verifier", "false"), ("preserve_frame_pointers", "true"), ("unwind_info", "false")];
            for (name, value) in fixed.into_iter().chain([("opt_level", level)]) {
                flags.set(name, value).expect("Cranelift has this setting");
            }
            let isa = builder.as_ref().and_then(|builder| builder.finish(settings::Flags::new(flags)).ok());
            isa.ok_or(Bailout("unsupported processor"))
        };
        Ok(Assembler { optimizing: isa("speed")?, emitting: isa("none")?, verifies })
    }

    pub fn isa(&self) -> &OwnedTargetIsa {
        &self.emitting
    }

    /// That of `extern "C"`.
    pub fn call_conv(&self) -> CallConv {
        self.emitting.default_call_conv()
    }

    pub fn assemble(&self, function: ir::Function) -> Result<Assembly, Bailout> {
        const TOO_LARGE: Bailout = Bailout("too large for Cranelift");
        if self.verifies
            && let Err(errors) = cranelift_codegen::verify_function(&function, &*self.emitting)
        {
            panic!("{}", print_errors::pretty_verifier_error(&function, None, errors));
        }
        let (mut context, control) = (Context::for_function(function), &mut ControlPlane::default());
        context.optimize(&*self.optimizing, control).map_err(|_| TOO_LARGE)?;
        placement::hoist_invariants(&mut context);
        placement::localize_constants(&mut context.func);
        let callees = context.func.params.user_named_funcs().clone();
        let code = context.compile(&*self.emitting, control).map_err(|_| TOO_LARGE)?;
        let mut near_calls = Vec::new();
        for reloc in code.buffer.relocs() {
            let FinalizedRelocTarget::ExternalName(ir::ExternalName::User(callee)) = reloc.target else {
                return Err(Bailout("this processor lacks an instruction"));
            };
            let target = callees[callee].index;
            near_calls.push(NearCall { offset: reloc.offset, kind: reloc.kind, addend: reloc.addend, target });
        }
        let spans = code.buffer.get_srclocs_sorted().iter().filter(|span| !span.loc.is_default());
        let origins: Vec<_> = spans.map(|span| (span.start..span.end, span.loc.bits())).collect();
        let origin_before = |offset: u32| origins.get(origins.partition_point(|(range, _)| range.end < offset));
        let returns =
            code.buffer.call_sites().filter_map(|call| Some((call.ret_addr, origin_before(call.ret_addr)?.1)));
        let frame = code.buffer.frame_layout().expect("a function has a frame");
        let first_slot = frame.frame_to_fp_offset - frame.stackslots[ir::StackSlot::from_u32(0)].offset;
        Ok(Assembly { bytes: code.code_buffer().to_vec(), returns: returns.collect(), origins, near_calls, first_slot })
    }
}
