//! The flags, and what they mean for the engine.

use std::ffi::OsString;
use std::io::IsTerminal;
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{NonEmptyStringValueParser, PossibleValuesParser, TypedValueParser};
use clap::{Parser, ValueEnum, value_parser};
use fanjet_runtime::vm::VmOptions;
use target_lexicon::{Architecture, Triple};

use crate::inspect;
use crate::options::{Emit, JitMode, Options, Pass, ProfileFormat};

const USAGE: &str = "\
fanjet [OPTIONS] FILE [ARGS]...
       fanjet [OPTIONS] -e CODE | -p CODE | - [ARGS]...
       fanjet [OPTIONS] --script FILE...
       fanjet [OPTIONS]";

const EMITS: [(&str, Emit); 4] =
    [("bytecode", Emit::Bytecode), ("graph", Emit::Graph), ("clif", Emit::Clif), ("asm", Emit::Asm)];

/// A small speculative JIT for JavaScript
#[derive(Default, Parser)]
#[command(name = "fanjet", version, override_usage = USAGE, args_override_self = true)]
#[command(
    after_help = "Exit status: 0 or the script's own; 1 uncaught error; 2 bad usage; 3 heap or time limit; 13 unsettled await."
)]
pub(super) struct Arguments {
    /// The file to run (- for stdin), then its arguments. Without one, a terminal gets a REPL
    #[arg(value_name = "FILE", trailing_var_arg = true)]
    rest: Vec<OsString>,
    /// Run CODE
    #[arg(short, long, value_name = "CODE", allow_hyphen_values = true, group = "program")]
    eval: Option<String>,
    /// Run CODE and print its value
    #[arg(short, long, value_name = "CODE", allow_hyphen_values = true, group = "program")]
    print: Option<String>,
    /// Run the files as classic scripts that share one global
    #[arg(long, value_name = "FILE", num_args = 0.., group = "program")]
    script: Option<Vec<OsString>>,
    /// Start the REPL even if stdin is not a terminal
    #[arg(short, long, group = "program", conflicts_with = "rest")]
    interactive: bool,

    /// End the run with status 3 when the heap outgrows this
    #[arg(long, value_name = "MB", value_parser = value_parser!(u32).range(1..), help_heading = "Limits")]
    max_heap: Option<u32>,
    /// End the run with status 3 after this long
    #[arg(long, value_name = "SECONDS", value_parser = seconds, help_heading = "Limits")]
    pub timeout: Option<Duration>,
    /// Let the script write in this folder, or with * anywhere (repeatable)
    #[arg(long, value_name = "DIR", value_parser = NonEmptyStringValueParser::new().map(OsString::from), help_heading = "Limits")]
    pub allow_fs_write: Vec<OsString>,

    /// Interpret only
    #[arg(long, group = "tier", help_heading = "Tiers")]
    no_jit: bool,
    /// Compile after the first few calls or iterations, synchronously
    #[arg(long, group = "tier", help_heading = "Tiers")]
    jit_eager: bool,
    /// Compile every function at its first call
    #[arg(long, group = "tier", help_heading = "Tiers")]
    jit_always: bool,
    /// Switch an optional pass off (repeatable)
    #[arg(long, value_name = "NAME", value_parser = one_of(Pass::ALL.iter().map(|&pass| (pass.name(), pass))), help_heading = "Tiers")]
    disable_pass: Vec<Pass>,

    /// Write a page that explains how the script was compiled and where its time went
    #[arg(long, value_name = "FILE.html", value_parser = inspect::report_path, help_heading = "Inspection")]
    explain: Option<PathBuf>,
    /// Print the costliest lines on stderr at exit, each with a cause and advice
    #[arg(long, value_name = "FORMAT", num_args = 0..=1, require_equals = true, default_missing_value = "text", help_heading = "Inspection")]
    profile: Option<ReportFormat>,
    /// Print counters on stderr at exit
    #[arg(long, value_name = "FORMAT", num_args = 0..=1, require_equals = true, default_missing_value = "text", help_heading = "Inspection")]
    pub stats: Option<ReportFormat>,
    /// Trace each compile
    #[arg(long, help_heading = "Inspection")]
    trace_opt: bool,
    /// Trace each deoptimization
    #[arg(long, help_heading = "Inspection")]
    trace_deopt: bool,
    /// Trace each change of an array's elements kind
    #[arg(long, help_heading = "Inspection")]
    trace_elements_transitions: bool,
    /// Dump a stage of compilation on stderr (repeatable)
    #[arg(long, value_name = "STAGE", value_delimiter = ',', value_parser = one_of(EMITS), help_heading = "Inspection")]
    emit: Vec<Emit>,
    /// Dump only functions of this name
    #[arg(long, value_name = "NAME", help_heading = "Inspection")]
    filter: Option<String>,
    /// Dump this architecture's code while the host's runs
    #[arg(long, value_name = "TRIPLE", value_parser = triple, help_heading = "Inspection")]
    target: Option<Triple>,
    /// Write a Turbolizer file for each compile
    #[arg(long, value_name = "DIR", value_parser = inspect::trace_directory, help_heading = "Inspection")]
    trace_turbo: Option<PathBuf>,
    /// Write symbols for Linux perf
    #[arg(long, help_heading = "Inspection")]
    perf_map: bool,

    /// Force every Nth deopt point that is reached
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..), help_heading = "Testing")]
    deopt_every: Option<u32>,
    /// Collect every N allocations, and poison what is freed
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..), help_heading = "Testing")]
    gc_stress: Option<u32>,
    /// Run the graph, Cranelift and heap verifiers
    #[arg(long, help_heading = "Testing")]
    verify: bool,
    /// Accept %OptimizeFunctionOnNextCall(f) and its kin
    #[arg(long, help_heading = "Testing")]
    allow_natives_syntax: bool,
    /// Define gc()
    #[arg(long, help_heading = "Testing")]
    pub expose_gc: bool,
}

#[derive(Clone, Copy, ValueEnum)]
pub(super) enum ReportFormat {
    Text,
    Json,
}

/// What to run.
pub(super) enum Program<'a> {
    Module(&'a OsString),
    Scripts(Vec<&'a OsString>),
    Code { text: &'a str, print: bool },
    Stdin,
    Repl,
}

fn one_of<T: Copy + Send + Sync + 'static>(
    choices: impl IntoIterator<Item = (&'static str, T)>,
) -> impl TypedValueParser<Value = T> {
    let choices: Vec<_> = choices.into_iter().collect();
    PossibleValuesParser::new(choices.iter().map(|(name, _)| *name))
        .map(move |given| choices.iter().find(|(name, _)| *name == given).expect("clap has checked the name").1)
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let limit = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    limit.filter(|limit| !limit.is_zero()).ok_or("expected a positive number of seconds, such as 1 or 0.5")
}

fn triple(text: &str) -> Result<Triple, &'static str> {
    let full = if text.contains('-') { text.to_owned() } else { format!("{text}-unknown-linux-gnu") };
    let is_supported = |triple: &Triple| matches!(triple.architecture, Architecture::X86_64 | Architecture::Aarch64(_));
    full.parse().ok().filter(is_supported).ok_or("expected x86_64 or aarch64, alone or in a target triple")
}

impl Arguments {
    pub fn of_process() -> Arguments {
        // Building the parser is a tenth of start-up, and whatever follows the file belongs to the script.
        let rest: Vec<OsString> = std::env::args_os().skip(1).collect();
        match rest.first() {
            Some(file) if !file.as_encoded_bytes().starts_with(b"-") => Arguments { rest, ..Arguments::default() },
            _ => Arguments::parse(),
        }
    }

    pub fn program(&self) -> Program<'_> {
        if let Some(text) = self.eval.as_ref().or(self.print.as_ref()) {
            return Program::Code { text, print: self.print.is_some() };
        }
        match (&self.script, self.rest.first()) {
            (Some(files), _) => Program::Scripts(files.iter().chain(&self.rest).collect()),
            (None, Some(file)) if file == "-" => Program::Stdin,
            (None, Some(file)) => Program::Module(file),
            (None, None) if self.interactive || std::io::stdin().is_terminal() => Program::Repl,
            (None, None) => Program::Stdin,
        }
    }

    /// `process.argv`, without the executable.
    pub fn script_arguments(&self) -> Vec<OsString> {
        let mut arguments = self.rest.clone();
        if let Program::Module(file) = self.program() {
            arguments[0] = std::path::absolute(file).map_or_else(|_| file.clone(), Into::into);
        }
        arguments
    }

    /// Whether the engine itself prints while the script runs, so that stdout must not lag.
    pub fn engine_prints(&self) -> bool {
        let traces = self.trace_opt || self.trace_deopt || self.trace_elements_transitions;
        traces || !self.emit.is_empty() || self.allow_natives_syntax
    }

    /// Whether something is written at exit, which a signal must not skip.
    pub fn reports_at_exit(&self) -> bool {
        self.stats.is_some() || self.explain.is_some() || self.profile.is_some()
    }

    pub fn heap_limit(&self) -> usize {
        self.max_heap.map_or(VmOptions::default().heap_limit, |megabytes| (megabytes as usize) << 20)
    }

    pub fn options(&self) -> Options {
        let modes = [(self.no_jit, JitMode::Off), (self.jit_eager, JitMode::Eager), (self.jit_always, JitMode::Always)];
        Options {
            vm: VmOptions {
                heap_limit: self.heap_limit(),
                gc_stress: self.gc_stress.unwrap_or(0),
                verify_heap: self.verify,
            },
            jit: modes.into_iter().find(|&(given, _)| given).map(|(_, mode)| mode).unwrap_or_default(),
            deopt_every: self.deopt_every.unwrap_or(0),
            verify: self.verify,
            disabled_passes: self.disable_pass.clone(),
            natives_syntax: self.allow_natives_syntax,
            trace_opt: self.trace_opt,
            trace_deopt: self.trace_deopt,
            trace_elements_transitions: self.trace_elements_transitions,
            emit: self.emit.clone(),
            filter: self.filter.clone(),
            target: self.target.clone(),
            trace_turbo: self.trace_turbo.clone(),
            explain: self.explain.clone(),
            profile: self.profile.map(|format| match format {
                ReportFormat::Text => ProfileFormat::Text,
                ReportFormat::Json => ProfileFormat::Json,
            }),
            perf_map: self.perf_map,
        }
    }
}
