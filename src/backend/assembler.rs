//! Runs Cranelift's optimizer and code generator, each followed by a pass of our own.

use std::ops::Range;

use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::{self, Opcode};
use cranelift_codegen::isa::{self, CallConv, OwnedTargetIsa};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_codegen::{Context, print_errors};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use target_lexicon::{Architecture, Triple};

use super::relayout;
use crate::compiler::Bailout;

#[derive(Clone)]
pub struct Assembler {
    /// One target with optimization on and off, so that `Context::compile` does not optimize again.
    optimizing: OwnedTargetIsa,
    emitting: OwnedTargetIsa,
    pub verifies: bool,
    pads_jumps: bool,
}

pub struct Assembly {
    pub bytes: Vec<u8>,
    /// Ranges of the bytes in order, each with its index into `Lowered::origins`.
    pub origins: Vec<(Range<u32>, u32)>,
    /// The offset after each call in order, with the same index.
    pub returns: Vec<(u32, u32)>,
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
        // Verified runs pad on any processor, so that tests cover it.
        let pads_jumps = target.is_none() && (verifies || relayout::host_needs_padding());
        Ok(Assembler { optimizing: isa("speed")?, emitting: isa("none")?, verifies, pads_jumps })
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
        localize_constants(&mut context.func);
        let rearranges =
            self.emitting.triple().architecture == Architecture::X86_64 && flags_die_at_once(&context.func);
        let code = context.compile(&*self.emitting, control).map_err(|_| TOO_LARGE)?;
        if !code.buffer.relocs().is_empty() {
            return Err(Bailout("this processor lacks an instruction"));
        }
        let spans = code.buffer.get_srclocs_sorted().iter().filter(|span| !span.loc.is_default());
        let origins: Vec<_> = spans.map(|span| (span.start..span.end, span.loc.bits())).collect();
        let origin_before = |offset: u32| origins.get(origins.partition_point(|(range, _)| range.end < offset));
        let returns =
            code.buffer.call_sites().filter_map(|call| Some((call.ret_addr, origin_before(call.ret_addr)?.1)));
        let assembly = Assembly { bytes: code.code_buffer().to_vec(), returns: returns.collect(), origins };
        let rearranged = rearranges.then(|| relayout::run(&assembly, self.pads_jumps));
        assert!(!(self.verifies && matches!(rearranged, Some(None))), "the code cannot be taken apart");
        Ok(rearranged.flatten().unwrap_or(assembly))
    }
}

/// Whether each overflow flag is read only by the branch that ends its block, as `relayout` requires.
fn flags_die_at_once(function: &ir::Function) -> bool {
    let (dfg, layout, mut read) = (&function.dfg, &function.layout, FxHashSet::default());
    layout.blocks().flat_map(|block| layout.block_insts(block)).all(|user| {
        dfg.inst_values(user).all(|value| match dfg.value_def(value) {
            ir::ValueDef::Result(source, 1) => {
                dfg.insts[user].opcode() == Opcode::Brif
                    && layout.inst_block(source) == layout.inst_block(user)
                    && read.insert(value)
            }
            _ => true,
        })
    })
}

/// Gives each block its own copy of the integer constants that it uses, and a cold one of the floats too.
///
/// The optimizer means to do that, but loses track of a constant that it has placed twice. Addresses
/// that only a slow path needs would then hold registers through a loop, or be spilled around calls.
fn localize_constants(function: &mut ir::Function) {
    let (mut cursor, mut copies) = (FuncCursor::new(function), FxHashMap::default());
    while let Some(block) = cursor.next_block() {
        copies.clear();
        while let Some(user) = cursor.next_inst() {
            let mut values: SmallVec<[ir::Value; 8]> = cursor.func.dfg.inst_values(user).collect();
            for value in &mut values {
                let Some(definition) = cursor.func.dfg.value_def(*value).inst() else { continue };
                let wanted = match cursor.func.dfg.insts[definition].opcode() {
                    Opcode::F64const => cursor.func.layout.is_cold(block),
                    opcode => opcode == Opcode::Iconst,
                };
                if wanted && cursor.func.layout.inst_block(definition) != Some(block) {
                    *value = *copies.entry(*value).or_insert_with(|| {
                        let copy = cursor.func.dfg.clone_inst(definition);
                        cursor.insert_inst(copy);
                        cursor.func.dfg.first_result(copy)
                    });
                }
            }
            cursor.func.dfg.overwrite_inst_values(user, values.into_iter());
        }
    }
}
