//! `--emit`: a function at each stage, on stderr.

use cranelift_codegen::ir;
use fanjet_runtime::function::{FeedbackCell, FunctionInfo};
use target_lexicon::Triple;

use super::traces::title;
use super::{Event, Observer, disassembly, place, print};
use crate::backend::Assembler;
use crate::compiler::Bailout;
use crate::compiler::graph::listing::listing;
use crate::options::{Emit, Options};
use crate::tiering::{Subject, Unit};

pub struct Dumps {
    options: Options,
    /// The listing after the latest phase of this compile.
    last_graph: String,
}

impl Dumps {
    pub fn new(options: Options) -> Dumps {
        Dumps { options, last_graph: String::new() }
    }

    /// Built-ins are shown only when the filter names them.
    fn wants(&self, stage: Emit, info: &FunctionInfo) -> bool {
        self.options.emit.contains(&stage)
            && self.options.filter.as_ref().map_or(!info.is_builtin(), |name| *name == info.name.to_string())
    }

    fn show(&self, stage: Emit, heading: &str, subject: &Subject, text: impl FnOnce() -> String) {
        if self.wants(stage, &subject.cell.info.get()) {
            print(&format!("--- {heading} of {} ({}) ---\n{}", title(subject), place(subject.location()), text()));
        }
    }
}

impl Observer for Dumps {
    fn observe(&mut self, event: &Event<'_>) {
        match *event {
            Event::Prepared { cell } if self.wants(Emit::Bytecode, &cell.info.get()) => {
                let info = cell.info.get();
                let name = super::function_name(&info);
                let text = info.bytecode.get().map(|bytecode| bytecode.listing(|_| String::new())).unwrap_or_default();
                print(&format!("--- bytecode of {name} ---\n{text}"));
            }
            Event::Started { subject, .. } => {
                self.last_graph.clear();
                self.show(Emit::Bytecode, "feedback", &subject, || feedback(&subject.cell).unwrap_or_default());
            }
            Event::Phase { subject, name, graph }
                if self.options.trace_opt && self.wants(Emit::Graph, &subject.cell.info.get()) =>
            {
                let text = listing(graph);
                let shown = if text == self.last_graph { "(no change)" } else { &text };
                self.show(Emit::Graph, name, &subject, || shown.to_owned());
                self.last_graph = text;
            }
            Event::Lowered { unit, compiled, function } => {
                self.show(Emit::Graph, "graph", &unit.subject, || listing(&compiled.graph));
                self.show(Emit::Clif, "Cranelift IR", &unit.subject, || function.display().to_string());
                if let Some(target) = &self.options.target {
                    self.show(Emit::Asm, &format!("{} code", target.architecture), &unit.subject, || {
                        cross_assemble(target, unit, function).unwrap_or_else(|Bailout(reason)| reason.to_owned())
                    });
                }
            }
            Event::Installed { unit, assembly, .. } if self.options.target.is_none() => {
                let host = Triple::host().architecture;
                self.show(Emit::Asm, &format!("{host} code"), &unit.subject, || {
                    disassembly::listing(host, unit, assembly)
                });
            }
            _ => {}
        }
    }
}

/// The bytecode, with what the interpreter has seen at each instruction.
fn feedback(cell: &FeedbackCell) -> Option<String> {
    let (info, feedback) = (cell.info.get(), cell.feedback.get()?);
    let bytecode = info.bytecode.get()?;
    Some(bytecode.listing(|pc| feedback.describe(pc, &bytecode.code[pc as usize])))
}

/// The same IR serves every target, since all that it takes from the host is addresses.
fn cross_assemble(target: &Triple, unit: &Unit, function: &ir::Function) -> Result<String, Bailout> {
    let assembly = Assembler::new(Some(target), false)?.assemble(function.clone())?;
    Ok(disassembly::listing(target.architecture, unit, &assembly))
}
