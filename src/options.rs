//! What an engine can be told about compiling and tracing. The command line maps its flags to this.

use std::path::PathBuf;

use fanjet_runtime::vm::VmOptions;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum JitMode {
    Off,
    /// Hot code is compiled on a background thread.
    #[default]
    Default,
    /// After the first few calls or turns, synchronously.
    Eager,
    /// Every function at its first call, with generic operators where there is no feedback.
    Always,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Emit {
    Bytecode,
    Graph,
    Clif,
    Asm,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProfileFormat {
    Text,
    Json,
}

macro_rules! passes {
    ($($variant:ident $name:literal,)*) => {
        /// The passes that can be switched off without changing any answer.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Pass {
            $($variant,)*
        }

        impl Pass {
            pub const ALL: &[Pass] = &[$(Self::$variant),*];

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }
    };
}

passes! {
    Inlining "inlining",
    ContextSpecialization "context-specialization",
    TransitionInsertion "transition-insertion",
    LoopPeeling "loop-peeling",
    ContextRelaxation "context-relaxation",
    LoadElimination "load-elimination",
    EscapeAnalysis "escape-analysis",
    RangeAnalysis "range-analysis",
    Truncation "truncation",
    AllocationFolding "allocation-folding",
    BarrierElimination "barrier-elimination",
    PollElimination "poll-elimination",
    Vectorization "vectorization",
    UnboxedCalls "unboxed-calls",
    // There is no such pass, but command lines may name it.
    Relayout "relayout",
    RegexpCompilation "regexp-compilation",
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub vm: VmOptions,
    pub jit: JitMode,
    /// Force every Nth deopt point that is reached, or 0.
    pub deopt_every: u32,
    /// Run the graph and Cranelift verifiers, as debug builds always do.
    pub verify: bool,
    pub disabled_passes: Vec<Pass>,
    pub natives_syntax: bool,
    pub trace_opt: bool,
    pub trace_deopt: bool,
    pub trace_elements_transitions: bool,
    pub emit: Vec<Emit>,
    /// Limits dumps to functions of this name.
    pub filter: Option<String>,
    /// The architecture whose code is dumped, if it is not the host's.
    pub target: Option<target_lexicon::Triple>,
    pub trace_turbo: Option<PathBuf>,
    pub explain: Option<PathBuf>,
    pub profile: Option<ProfileFormat>,
    pub perf_map: bool,
}

impl Options {
    pub fn runs(&self, pass: Pass) -> bool {
        !self.disabled_passes.contains(&pass)
    }
}
