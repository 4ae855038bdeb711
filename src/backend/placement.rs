//! Moves the instructions that Cranelift's optimizer has put in a poor place.

use cranelift_codegen::Context;
use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::{self, Inst, Opcode, ValueDef};
use cranelift_codegen::loop_analysis::Loop;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// An invariant that costs less is computed in the loop, which spares a register.
const LEAST_HOISTED_COST: u32 = 2;

/// What an instruction costs, if it may run early. A comparison stays where its branch can absorb it.
fn cost(opcode: Opcode) -> Option<u32> {
    use Opcode::*;
    match opcode {
        Iconst | F64const | F32const | Ireduce | Uextend => Some(0),
        Iadd | Isub | Ineg | Band | Bor | Bxor | Bnot | Ishl | Ushr | Sshr | Rotl | Rotr | Sextend => Some(1),
        Imul | Smulhi | Umulhi | Bitcast | Splat | FcvtFromSint | Fdemote | Fpromote => Some(3),
        Fadd | Fsub | Fmul | Fdiv | Fneg | Fabs | Sqrt | Floor | Ceil | Trunc => Some(3),
        _ => None,
    }
}

/// Takes invariant arithmetic back out of loops.
///
/// The optimizer places a pure instruction at its first use, and hoists it from there. But it takes what uses
/// a constant out of only one loop, and after some exits it forgets that it is in a loop at all.
pub(super) fn hoist_invariants(context: &mut Context) {
    if context.loop_analysis.loops().next().is_none() {
        return;
    }
    context.compute_loop_analysis();
    let Context { func: function, domtree, loop_analysis: loops, .. } = context;
    // Of the invariants that are still in their loop, operands included.
    let mut costs = FxHashMap::<(Loop, Inst), u32>::default();
    for &block in domtree.cfg_rpo() {
        let Some(own) = loops.innermost_loop(block).filter(|_| !function.layout.is_cold(block)) else { continue };
        let before = domtree.idom(loops.loop_header(own)).expect("the entry is in no loop");
        let is_inside = |block: ir::Block| loops.is_in_loop(block, own);
        for inst in function.layout.block_insts(block).collect::<Vec<Inst>>() {
            let Some(alone) = cost(function.dfg.insts[inst].opcode()) else { continue };
            let add = |sum: u32, operand: ValueDef| Some(sum + costs.get(&(own, operand.inst()?))?);
            match operands_inside(function, inst, &is_inside).into_iter().try_fold(alone, add) {
                Some(LEAST_HOISTED_COST..) => hoist(function, inst, before, &is_inside),
                Some(total) => _ = costs.insert((own, inst), total),
                None => {}
            }
        }
    }
}

fn operands_inside(
    function: &ir::Function,
    inst: Inst,
    is_inside: &impl Fn(ir::Block) -> bool,
) -> SmallVec<[ValueDef; 2]> {
    let home = |definition: &ValueDef| match *definition {
        ValueDef::Param(block, _) => Some(block),
        other => function.layout.inst_block(other.inst()?),
    };
    let definitions = function.dfg.inst_args(inst).iter().map(|&value| function.dfg.value_def(value));
    definitions.filter(|definition| home(definition).is_none_or(is_inside)).collect()
}

/// It recurses little, since an operand that is still inside costs next to nothing.
fn hoist(function: &mut ir::Function, inst: Inst, to: ir::Block, is_inside: &impl Fn(ir::Block) -> bool) {
    while let Some(operand) = operands_inside(function, inst, is_inside).first() {
        hoist(function, operand.unwrap_inst(), to, is_inside);
    }
    let end = function.layout.last_inst(to).expect("a block has a terminator");
    function.layout.remove_inst(inst);
    function.layout.insert_inst(inst, end);
}

/// Gives each block its own copy of the integer constants that it uses, and a cold one of the floats too.
///
/// The optimizer means to do that, but loses track of a constant that it has placed twice. Addresses
/// that only a slow path needs would then hold registers through a loop, or be spilled around calls.
pub(super) fn localize_constants(function: &mut ir::Function) {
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
