//! The interpreter wants one opcode per operator. Everyone else sees them as two families.

use super::{BinaryOp, CompareOp, Instr, Label, Operand, Reg};

#[derive(Clone, Copy, Debug)]
pub enum Rhs {
    Reg(Reg),
    Int(i32),
}

#[derive(Clone, Copy, Debug)]
pub struct BinaryForm {
    pub op: BinaryOp,
    pub dst: Reg,
    pub lhs: Reg,
    pub rhs: Rhs,
}

#[derive(Clone, Copy, Debug)]
pub struct BranchForm {
    pub op: CompareOp,
    pub sense: bool,
    pub lhs: Reg,
    pub rhs: Rhs,
    pub target: Label,
}

macro_rules! family {
    ($form:ident, $ops:ident, $view:ident, $fields:tt, $($op:ident $shape:ident $name:ident),*) => {
        impl $form {
            /// The instruction for this form, unless the operator has no immediate variant.
            pub fn encode(self) -> Option<Instr> {
                #[allow(unreachable_patterns)]
                match (self.op, self.rhs) {
                    $(($ops::$op, Rhs::$shape(rhs)) => Some(family!(@encode self, $name, rhs, $fields)),)*
                    _ => None,
                }
            }
        }

        impl Instr {
            pub fn $view(self) -> Option<$form> {
                $(family!(@decode self, $form, $ops::$op, $shape, $name, $fields);)*
                None
            }
        }
    };
    (@encode $form:ident, $name:ident, $rhs:ident, [$($field:ident)*]) => {
        Instr::$name { rhs: $rhs, $($field: $form.$field),* }
    };
    (@decode $instr:ident, $form:ident, $op:expr, $shape:ident, $name:ident, [$($field:ident)*]) => {
        if let Instr::$name { rhs, $($field),* } = $instr {
            return Some($form { op: $op, rhs: Rhs::$shape(rhs), $($field),* });
        }
    };
}

family! {
    BinaryForm, BinaryOp, as_binary, [dst lhs],
    Add Reg Add, Sub Reg Sub, Mul Reg Mul, Div Reg Div, Mod Reg Mod, Pow Reg Pow,
    And Reg And, Or Reg Or, Xor Reg Xor, Shl Reg Shl, Sar Reg Sar, Shr Reg Shr,
    Add Int AddInt, Sub Int SubInt, Mul Int MulInt, And Int AndInt, Or Int OrInt,
    Shl Int ShlInt, Sar Int SarInt, Shr Int ShrInt
}

family! {
    BranchForm, CompareOp, as_branch, [sense lhs target],
    Less Reg JumpIfLess, LessEqual Reg JumpIfLessEqual,
    Greater Reg JumpIfGreater, GreaterEqual Reg JumpIfGreaterEqual,
    Equal Reg JumpIfEqual, StrictEqual Reg JumpIfStrictEqual,
    Less Int JumpIfLessInt, LessEqual Int JumpIfLessEqualInt,
    Greater Int JumpIfGreaterInt, GreaterEqual Int JumpIfGreaterEqualInt,
    Equal Int JumpIfEqualInt, StrictEqual Int JumpIfStrictEqualInt
}

impl Instr {
    /// The register that receives the result.
    pub fn output(&self) -> Option<Reg> {
        let mut output = None;
        self.operands(|_, operand| {
            if let Operand::Out(reg) = operand {
                output = Some(reg);
            }
        });
        output
    }

    /// Whether the next instruction can follow this one. It follows `Suspend`, in a later call.
    pub fn falls_through(&self) -> bool {
        !matches!(self, Instr::Jump { .. } | Instr::JumpLoop { .. } | Instr::Return { .. } | Instr::Throw { .. })
    }
}
