//! Functions, from the text that they share down to one closure.
//!
//! ```text
//! Function ──▶ FeedbackCell ──▶ FunctionInfo ──▶ Script
//! a closure    a creation site: the source: name,  the file
//!              feedback, code   kind, bytecode
//! ```

use std::any::Any;
use std::cell::{Cell, OnceCell, RefCell};
use std::ops::Range;

use crate::bytecode::Bytecode;
use crate::call::{Entry, NativeFn};
use crate::context::{Context, new_context};
use crate::dependency::Dependents;
use crate::feedback::Feedback;
use crate::heap::{self, Gc, Kind, Owned, Trace, Tracer, alloc_owned};
use crate::intrinsic::Intrinsic;
use crate::object::{Map, Object, Scalar, object_header};
use crate::realm::{self, Realm};
use crate::script::Script;
use crate::self_hosted::JsFunction;
use crate::string::{self, JsString};
use crate::value::Value;
use crate::vm::{Result, RuntimeFn, Vm};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FunctionKind {
    /// `function f() {}`: callable, and a constructor with its own `prototype`.
    Normal,
    Arrow,
    /// Methods, accessors, class initializers, top-level code and most built-ins.
    Method,
    Generator,
    /// An async function, arrow or method.
    Async,
    AsyncGenerator,
    /// A class constructor. Its bytecode throws if `NEW_TARGET` is `undefined`.
    BaseClass,
    DerivedClass,
    /// A built-in or bound function that accepts `new` and makes its own result.
    NativeConstructor,
}

impl FunctionKind {
    pub fn is_constructor(self) -> bool {
        matches!(self, Self::Normal | Self::BaseClass | Self::DerivedClass | Self::NativeConstructor)
    }

    pub fn is_class(self) -> bool {
        matches!(self, Self::BaseClass | Self::DerivedClass)
    }

    /// Whether whoever constructs it allocates the receiver.
    pub fn needs_receiver(self) -> bool {
        matches!(self, Self::Normal | Self::BaseClass)
    }
}

/// Source that the front end turns into bytecode at the first call.
pub trait LazyBody {
    /// Runs with collection switched off.
    fn compile(&self, vm: &mut Vm, info: Gc<FunctionInfo>) -> Result<Bytecode>;

    /// What it keeps for that, such as its share of a syntax tree.
    fn outside_bytes(&self) -> usize {
        0
    }

    /// What a stack trace calls the function whose name is `own`, if its source tells more than that.
    fn frame_name(&self, _own: &str) -> Option<String> {
        None
    }
}

pub enum Body {
    Source(Box<dyn LazyBody>),
    Native(NativeFn),
    /// A built-in written in JavaScript, not yet parsed.
    SelfHosted(JsFunction),
}

/// Where a built-in is, such as (`Math`, "floor"), for messages and traces.
#[derive(Clone, Copy, Debug)]
pub struct Builtin {
    pub owner: Intrinsic,
    /// Empty if the function is the intrinsic itself.
    pub name: &'static str,
    pub id: Option<BuiltinId>,
}

/// What the engine recognizes a built-in by, in any realm.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BuiltinId {
    /// A function that is an intrinsic, such as a constructor.
    Intrinsic(Intrinsic),
    /// A row of the table of runtime functions.
    Row(RuntimeFn),
    DataViewGet(Scalar),
    DataViewSet(Scalar),
}

/// What all closures of one piece of source share. V8 calls it the shared function info.
pub struct FunctionInfo {
    pub name: Gc<JsString>,
    pub kind: FunctionKind,
    pub strict: bool,
    /// The value of the `length` property.
    pub length: u16,
    /// How many arguments are copied to registers. A rest parameter does not count.
    pub parameter_count: u16,
    /// How many properties the source gives to `this`: the first guess at an instance's size.
    pub expected_fields: u16,
    pub script: Option<Gc<Script>>,
    /// The bytes of the script that `toString` shows.
    pub span: Range<u32>,
    pub builtin: Option<Builtin>,
    /// Whether `arguments.callee` throws: in strict code, or with parameters that are not simple.
    pub has_strict_arguments: bool,
    /// The body is `call_bound`.
    pub is_bound: bool,
    /// See `Member::PerSite`.
    pub per_site: bool,
    pub body: Body,
    pub bytecode: OnceCell<Bytecode>,
}

impl FunctionInfo {
    /// A strict, non-constructible function without source, for the caller to fill in.
    pub fn new(name: Gc<JsString>, body: Body) -> FunctionInfo {
        FunctionInfo {
            name,
            kind: FunctionKind::Method,
            strict: true,
            length: 0,
            parameter_count: 0,
            expected_fields: 0,
            script: None,
            span: 0..0,
            builtin: None,
            has_strict_arguments: true,
            is_bound: false,
            per_site: false,
            body,
            bytecode: OnceCell::new(),
        }
    }

    /// What `Function.prototype.toString` gives.
    pub fn source_text(&self) -> String {
        match self.script.filter(|script| !script.is_builtin) {
            Some(script) => script.source.text[self.span.start as usize..self.span.end as usize].to_owned(),
            None if self.builtin.is_none() => "function () { [native code] }".to_owned(),
            None => format!("function {}() {{ [native code] }}", self.name),
        }
    }

    /// Whether an assignment that fails at this instruction throws.
    pub fn is_strict_at(&self, pc: u32) -> bool {
        self.strict || self.bytecode.get().is_some_and(|code| code.strict_ranges.iter().any(|it| it.contains(&pc)))
    }

    pub fn builtin_id(&self) -> Option<BuiltinId> {
        self.builtin?.id
    }

    /// Whether this is part of the library, in Rust or in JavaScript.
    pub fn is_builtin(&self) -> bool {
        self.script.is_none_or(|script| script.is_builtin)
    }
}

impl Trace for FunctionInfo {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.mark(self.name);
        tracer.option(self.script);
        if let Some(bytecode) = self.bytecode.get() {
            bytecode.trace(tracer);
        }
    }
}

impl Owned for FunctionInfo {
    fn outside_bytes(&self) -> usize {
        match (self.bytecode.get(), &self.body) {
            (Some(bytecode), _) => bytecode.outside_bytes(),
            (None, Body::Source(body)) => body.outside_bytes(),
            (None, _) => 0,
        }
    }
}

/// How many closures a creation site has made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Closures {
    None,
    One,
    Many,
}

/// The optimizer's notes on one feedback cell. The runtime only keeps them alive.
#[derive(Default)]
pub struct TierState(pub Option<Box<dyn TierNotes>>);

pub trait TierNotes: Any + Trace {}

impl Trace for TierState {
    fn trace(&self, tracer: &mut Tracer) {
        if let Some(notes) = &self.0 {
            notes.trace(tracer);
        }
    }
}

/// Feedback and code for the closures of one creation site in one realm.
#[repr(C)]
pub struct FeedbackCell {
    /// Where every call goes: the interpreter, a built-in's adaptor, or optimized code.
    pub entry: Cell<Entry>,
    /// The entry signature has no room for the engine, so entries find it here.
    pub(crate) vm: *mut Vm,
    /// Replaced once, when a self-hosted built-in is parsed.
    pub info: Cell<Gc<FunctionInfo>>,
    pub realm: Gc<Realm>,
    /// The map that new closures start with.
    pub closure_map: Gc<Map>,
    /// Made at the first call.
    pub feedback: OnceCell<Feedback>,
    pub closures: Cell<Closures>,
    /// Code that is specialized to the one closure.
    pub one_closure: Dependents,
    pub tier: RefCell<TierState>,
}

impl Trace for FeedbackCell {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.mark(self.info.get());
        tracer.mark(self.realm);
        tracer.mark(self.closure_map);
        if let Some(feedback) = self.feedback.get() {
            feedback.trace(tracer);
        }
        self.tier.borrow().trace(tracer);
    }
}

impl Owned for FeedbackCell {
    fn outside_bytes(&self) -> usize {
        self.feedback.get().map_or(0, Feedback::outside_bytes)
    }
}

/// Every callable object. A bound function or a built-in with state keeps that in its context.
#[repr(C)]
pub struct Function {
    pub object: Object,
    pub context: Gc<Context>,
    pub cell: Gc<FeedbackCell>,
    /// The map of the objects that `new` last made with this function as `new.target`.
    pub instance_map: Cell<Option<Gc<Map>>>,
}

crate::object::object_layout!(Function, Kind::Function);

impl Value {
    #[inline(always)]
    pub fn as_function(self) -> Option<Gc<Function>> {
        self.cast()
    }

    pub fn is_callable(self) -> bool {
        self.as_function().is_some()
    }

    pub fn is_constructor(self) -> bool {
        self.as_function().is_some_and(|function| function.info().kind.is_constructor())
    }
}

impl Function {
    pub fn info(&self) -> Gc<FunctionInfo> {
        self.cell.info.get()
    }

    pub fn realm(&self) -> Gc<Realm> {
        self.cell.realm
    }
}

/// Gives a function with source its bytecode, unless it has that. Collection must be put off.
pub fn generate_bytecode(vm: &mut Vm, info: Gc<FunctionInfo>) -> Result<()> {
    if let (Body::Source(body), None) = (&info.body, info.bytecode.get()) {
        let bytecode = body.compile(vm, info)?;
        info.bytecode.get_or_init(|| bytecode);
        vm.write_barrier(info);
    }
    Ok(())
}

pub fn new_feedback_cell(vm: &mut Vm, info: Gc<FunctionInfo>, realm: Gc<Realm>) -> Gc<FeedbackCell> {
    let closure_map = realm::closure_map(vm, realm, info.kind);
    feedback_cell_with_map(vm, info, realm, closure_map)
}

pub(crate) fn feedback_cell_with_map(
    vm: &mut Vm,
    info: Gc<FunctionInfo>,
    realm: Gc<Realm>,
    closure_map: Gc<Map>,
) -> Gc<FeedbackCell> {
    let cell = FeedbackCell {
        entry: Cell::new(crate::call::default_entry(&info)),
        vm,
        info: Cell::new(info),
        realm,
        closure_map,
        feedback: OnceCell::new(),
        closures: Cell::new(Closures::None),
        one_closure: Dependents::default(),
        tier: RefCell::default(),
    };
    alloc_owned(vm, cell)
}

#[inline]
pub fn new_closure(vm: &mut Vm, cell: Gc<FeedbackCell>, context: Gc<Context>) -> Gc<Function> {
    match cell.closures.get() {
        Closures::None => cell.closures.set(Closures::One),
        Closures::One => expect_many_closures(cell),
        Closures::Many => {}
    }
    let object = object_header(vm, cell.closure_map);
    heap::alloc(vm, Function { object, context, cell, instance_map: Cell::new(None) })
}

pub fn expect_many_closures(cell: Gc<FeedbackCell>) {
    cell.closures.set(Closures::Many);
    cell.one_closure.invalidate("a second closure was made");
}

/// The first closure of a new creation site, such as a script's top-level function.
pub fn instantiate(vm: &mut Vm, info: Gc<FunctionInfo>, context: Gc<Context>) -> Gc<Function> {
    let cell = new_feedback_cell(vm, info, context.realm);
    new_closure(vm, cell, context)
}

/// A function written in Rust. It reads `state` back with `Call::state`.
pub fn new_native(vm: &mut Vm, name: &str, length: u16, body: NativeFn, state: &[Value]) -> Gc<Function> {
    let info = FunctionInfo { length, ..FunctionInfo::new(string::intern(vm, name), Body::Native(body)) };
    let info = alloc_owned(vm, info);
    let context = state_context(vm, state);
    instantiate(vm, info, context)
}

/// A context that holds the state of a built-in closure.
pub fn state_context(vm: &mut Vm, state: &[Value]) -> Gc<Context> {
    let native = vm.realm.native_context();
    if state.is_empty() {
        return native;
    }
    let context = new_context(vm, native, state.len() as u32);
    for (slot, &value) in state.iter().enumerate() {
        context.set(vm, slot as u32, value);
    }
    context
}
