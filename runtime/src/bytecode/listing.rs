//! Bytecode as text.

use std::fmt::{self, Write};

use super::{Bytecode, Operand, Reg};

impl fmt::Display for Reg {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match ["callee", "context", "new.target", "this"].get(self.index()) {
            Some(name) => f.write_str(name),
            None => write!(f, "r{}", self.0),
        }
    }
}

impl Bytecode {
    /// One instruction, such as `r5 = Add r4, r6`.
    pub fn describe(&self, pc: u32) -> String {
        let instr = &self.code[pc as usize];
        let mut operands = Vec::new();
        instr.operands(|name, operand| match operand {
            Operand::Out(_) | Operand::Site(_) => {}
            Operand::In(reg) => operands.push(reg.to_string()),
            Operand::Args(args) => {
                operands.push(format!("({})", args.regs().map(|reg| reg.to_string()).collect::<Vec<_>>().join(", ")))
            }
            Operand::Label(label) => operands.push(format!("@{}", label.0)),
            Operand::Const(index) => operands.push(format!("{:?}", self.constant(index))),
            Operand::Table(index) => {
                let table = &self.tables[index.0 as usize];
                operands.extend(
                    table.targets.iter().zip(i64::from(table.first)..).map(|(to, case)| format!("{case}: @{}", to.0)),
                );
            }
            Operand::Other(value) if matches!(name, "value" | "rhs" | "op" | "test") => {
                operands.push(format!("{value:?}"))
            }
            Operand::Other(value) => operands.push(format!("{name}={value:?}")),
        });
        let output = instr.output().map(|reg| format!("{reg} = ")).unwrap_or_default();
        format!("{output}{} {}", instr.name(), operands.join(", ")).trim_end().to_owned()
    }

    /// Every instruction, each followed by what `note` says of it, and then the handlers.
    pub fn listing(&self, note: impl Fn(u32) -> String) -> String {
        let mut text = String::new();
        for pc in 0..self.code.len() as u32 {
            let _ = writeln!(text, "{}", format!("{pc:4}  {:48}{}", self.describe(pc), note(pc)).trim_end());
        }
        for handler in &self.handlers {
            let _ =
                writeln!(text, "      {:?} throws to @{}, in {}", handler.range, handler.target.0, handler.exception);
        }
        text
    }
}
