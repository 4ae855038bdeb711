//! Scopes and variables: what each name means, and where its value lives.
//!
//! [`walk`] and [`collect`] note declarations and references. [`resolve`] then matches the
//! two and gives each variable a home. The emitter only reads the result.

mod classes;
mod collect;
mod dynamic;
mod excerpt;
mod modules;
mod outer;
mod resolve;
mod walk;

use std::cell::OnceCell;
use std::ops::{Index, IndexMut, Range};
use std::rc::Rc;

use fanjet_runtime::bytecode::ContextKind;
use fanjet_runtime::function::FunctionKind;
use oxc_ast::ast::{Class, Expression, FormalParameters, Statement, StringLiteral};
use oxc_span::Span;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Refusal;
use super::names::Placement;
pub(super) use classes::{is_static, method_of};
pub(super) use collect::{analyze_function, analyze_program};
pub(super) use dynamic::may_be_direct_eval;
use dynamic::{ScopeObject, VarRule};
pub(super) use excerpt::{Excerpt, analyze_excerpt};
pub(super) use modules::DEFAULT_EXPORT;
pub(super) use outer::Surroundings;
use outer::{OuterScope, OuterVariable};

macro_rules! tables {
    ($($id:ident $table:ident $item:ident),*) => {$(
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        pub(super) struct $id(u32);

        impl<'a> Index<$id> for Analysis<'a> {
            type Output = $item<'a>;

            fn index(&self, id: $id) -> &$item<'a> {
                &self.$table[id.0 as usize]
            }
        }

        impl<'a> IndexMut<$id> for Analysis<'a> {
            fn index_mut(&mut self, id: $id) -> &mut $item<'a> {
                &mut self.$table[id.0 as usize]
            }
        }
    )*};
}

tables!(ScopeId scopes Scope, VarId variables Variable, FunctionId functions FunctionData);

impl FunctionId {
    pub const OUTERMOST: FunctionId = FunctionId(0);
    /// In a source that has surroundings, this owns the variables there.
    const OUTSIDE: FunctionId = FunctionId(1);
}

impl ScopeId {
    pub const OUTERMOST: ScopeId = ScopeId(0);
}

/// Identifies a node of the tree by its address in the arena.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Node(usize);

impl Node {
    pub fn of<T>(node: &T) -> Node {
        Node(std::ptr::from_ref(node).addr())
    }
}

#[derive(Default)]
pub(super) struct Analysis<'a> {
    scopes: Vec<Scope<'a>>,
    variables: Vec<Variable<'a>>,
    functions: Vec<FunctionData<'a>>,
    pub scope_of: FxHashMap<Node, ScopeId>,
    pub function_of: FxHashMap<Node, FunctionId>,
    pub class_of: FxHashMap<Node, ClassData>,
    /// The home object of a literal with methods, and the key of a computed field.
    pub hidden_of: FxHashMap<Node, VarId>,
    /// The variables that live in cells, by cell index.
    pub cells: Vec<VarId>,
    /// For a direct `eval` or an excerpt, the scopes that it is in.
    surroundings: Option<&'a Surroundings>,
    /// Whether any scope has an `object`.
    has_objects: bool,
    pub has_tagged_template: bool,
    interface: modules::Interface<'a>,
    /// The first early error that only scopes reveal.
    refusal: Option<Refusal>,
    /// A script's completion value until a statement gives one.
    pub last_directive: Option<&'a StringLiteral<'a>>,
}

pub(super) struct Scope<'a> {
    pub parent: Option<ScopeId>,
    pub function: FunctionId,
    pub kind: ContextKind,
    /// Where its hoisted functions are created.
    start: u32,
    /// How many loops of its function surround it.
    loop_depth: u32,
    /// Whether `var` declarations stop here.
    holds_vars: bool,
    var_rule: VarRule,
    /// What a name asks when the scope does not declare it.
    pub object: Option<ScopeObject>,
    /// A direct `eval` is in it.
    sees_eval: bool,
    description: OnceCell<Rc<OuterScope>>,
    names: FxHashMap<&'a str, VarId>,
    privates: FxHashMap<&'a str, PrivateName>,
    pub variables: Vec<VarId>,
    /// Function declarations, created on entry.
    pub hoisted: Vec<(VarId, FunctionId)>,
    /// For the head of a `for (;;)`, the scope of its body and where that lies.
    loop_body: Option<(ScopeId, Span)>,
    /// Loop variables whose values this scope's context takes on entry.
    pub copies: Vec<VarId>,
    /// The size of its context. With none, it has no context.
    pub slots: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum VariableKind {
    Var,
    Parameter,
    Let,
    Const,
    /// A `catch` parameter that is a plain name, which a `var` may repeat.
    Caught,
    /// The name of a function expression, inside it.
    OwnName,
    /// `this`, a home object, a private name and so on. Set once.
    Hidden,
}

/// Where other functions find a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Home {
    None,
    Context {
        scope: ScopeId,
        slot: u32,
    },
    Cell(u32),
    Global,
    /// In a context this many steps out from the one that the source's outermost function closes over.
    Outer {
        depth: u16,
        slot: u32,
    },
    /// In the object that this variable holds: a `var` that a sloppy `eval` adds to its caller.
    Property(VarId),
}

const EVERYWHERE: Range<u32> = 0..u32::MAX;
const NOWHERE: Range<u32> = 0..0;

pub(super) struct Variable<'a> {
    pub name: &'a str,
    pub kind: VariableKind,
    pub scope: ScopeId,
    pub home: Home,
    /// Its own function reads it from a register. Writes go to the home as well, if it has one.
    pub in_register: bool,
    /// Some use has to check that it is initialized.
    pub needs_hole: bool,
    /// The index of the parameter that it is.
    pub parameter: Option<u32>,
    /// The value of a constant that is initialized with a numeric literal.
    pub number: Option<f64>,
    /// A function declaration gives it its first value.
    pub is_function: bool,
    /// The source positions that run only after its initialization.
    initialized: Range<u32>,
    /// The sorted positions of its initializers and assignments.
    writes: Vec<u32>,
    /// One of those may run twice in one activation of its scope.
    rewritten: bool,
    written_from_afar: bool,
    read_locally: bool,
    /// Spans the uses that other functions make of it.
    captures: Option<Span>,
    /// The variable outside the source that it stands for.
    pub outer: Option<OuterVariable>,
}

impl Variable<'_> {
    /// Whether it keeps the first value it gets, `undefined` aside.
    pub fn is_immutable(&self) -> bool {
        if let Some(outer) = self.outer {
            return outer.is_immutable;
        }
        matches!(self.kind, VariableKind::Const | VariableKind::OwnName | VariableKind::Hidden)
            || self.is_written_once()
    }

    /// Whether its home keeps the first value that it gets. The copy that a turn of a loop makes is never assigned.
    pub fn is_fixed_in_home(&self) -> bool {
        self.is_immutable() || matches!(self.home, Home::Context { scope, .. } if scope != self.scope)
    }

    pub fn is_written_once(&self) -> bool {
        self.writes.len() <= 1 && !self.rewritten
    }

    /// Whether its register can serve as scratch while its first value is computed.
    pub fn is_unseen_until_initialized(&self) -> bool {
        matches!(self.kind, VariableKind::Let | VariableKind::Const) && !self.needs_hole
    }

    pub fn is_written_in(&self, span: Span) -> bool {
        self.writes.get(self.writes.partition_point(|&at| at < span.start)).is_some_and(|&at| at < span.end)
    }

    pub fn is_stored(&self) -> bool {
        self.in_register || self.home != Home::None
    }

    /// Gives it a home, for code in another source that may read it at any time.
    fn expose(&mut self) {
        self.captures = Some(Span::new(EVERYWHERE.start, EVERYWHERE.end));
        self.needs_hole |= self.initialized != EVERYWHERE;
    }

    fn expose_to_writes(&mut self) {
        self.expose();
        if !matches!(self.kind, VariableKind::Const | VariableKind::OwnName) {
            (self.written_from_afar, self.rewritten) = (true, true);
        }
    }
}

#[derive(Clone, Copy)]
pub(super) enum Code<'a> {
    Statements(&'a [Statement<'a>]),
    /// The body of a concise arrow function.
    Expression(&'a Expression<'a>),
    DefaultConstructor,
    /// The instance fields of a class, or its static fields and blocks.
    Fields {
        class: &'a Class<'a>,
        is_static: bool,
    },
}

pub(super) struct FunctionData<'a> {
    /// Never one of the async kinds: `is_async` tells that.
    pub kind: FunctionKind,
    pub is_async: bool,
    pub strict: bool,
    pub span: Span,
    /// From its parameters to its end, or all of an arrow function.
    text: Span,
    pub parameters: Option<&'a FormalParameters<'a>>,
    pub code: Code<'a>,
    pub scope: ScopeId,
    /// Differs from `scope` when parameters hold expressions, which must not see the body's variables.
    pub body_scope: ScopeId,
    parent: Option<FunctionId>,
    /// Itself, or for an arrow function the function whose `this` it uses.
    pub receiver: FunctionId,
    /// The position in its parent before which it cannot be called.
    created_at: u32,
    runs_once: bool,
    /// The name that a function expression binds.
    own_name: Option<&'a str>,
    /// Its own name, or for a member the name of its class: what `this` is taken to be an instance of.
    this_name: Option<&'a str>,
    pub placement: Option<Placement<'a>>,
    pub special: Special,
    /// Whether a script could see that `arguments` and the parameters are aliases.
    pub maps_arguments: bool,
    arguments_are_read: bool,
    arguments_escape: bool,
    /// The `var` that a sloppy function in a block is also assigned to.
    pub legacy_var: Option<VarId>,
    /// The names in `this.name = …`.
    assigned_fields: FxHashSet<&'a str>,
    /// For a constructor, the fields of its class that are not among those.
    declared_fields: usize,
    /// The sorted start positions of its inner scopes that have contexts.
    context_starts: Vec<u32>,
}

/// The variables that a function has without declaring them, each present only if it is used.
#[derive(Clone, Copy, Default)]
pub(super) struct Special<V = VarId> {
    pub this: Option<V>,
    pub new_target: Option<V>,
    pub callee: Option<V>,
    pub own_name: Option<V>,
    pub arguments: Option<V>,
    /// For a method, the home object. It belongs to the class or the literal.
    pub home: Option<V>,
    /// For a constructor, the function that adds the fields. It belongs to the class.
    pub fields: Option<V>,
}

impl<V> Special<V> {
    /// Converts those that have no name to be found by.
    fn filter_map<W>(self, mut convert: impl FnMut(V) -> Option<W>) -> Special<W> {
        let [this, new_target, callee, home, fields] =
            [self.this, self.new_target, self.callee, self.home, self.fields].map(|it| it.and_then(&mut convert));
        Special { this, new_target, callee, home, fields, own_name: None, arguments: None }
    }
}

impl FunctionData<'_> {
    pub fn expected_fields(&self) -> usize {
        self.assigned_fields.len() + self.declared_fields
    }

    pub fn pushes_context_in(&self, span: Span) -> bool {
        let starts = &self.context_starts;
        starts.get(starts.partition_point(|&at| at < span.start)).is_some_and(|&at| at < span.end)
    }

    pub fn has_simple_parameters(&self) -> bool {
        self.parameters.is_none_or(|list| {
            list.rest.is_none()
                && list.items.iter().all(|item| item.initializer.is_none() && item.pattern.is_binding_identifier())
        })
    }
}

/// One side of a class: its instances, or the constructor itself.
#[derive(Clone, Copy)]
pub(super) struct ClassSide {
    pub home: VarId,
    /// The private symbol that marks the objects that have this side's private methods.
    pub brand: Option<VarId>,
    pub initializer: Option<FunctionId>,
}

pub(super) struct ClassData {
    pub constructor: FunctionId,
    pub instance: ClassSide,
    pub statics: ClassSide,
    /// The variables that hold private symbols.
    pub symbols: Vec<VarId>,
}

#[derive(Clone, Copy)]
pub(super) struct PrivateName<V = VarId> {
    /// A field's own symbol, or else the brand.
    pub symbol: V,
    pub member: PrivateMember<V>,
}

#[derive(Clone, Copy)]
pub(super) enum PrivateMember<V = VarId> {
    Field,
    Method(V),
    Accessor { getter: Option<V>, setter: Option<V> },
}

impl<V> PrivateName<V> {
    fn filter_map<W>(self, mut convert: impl FnMut(V) -> Option<W>) -> Option<PrivateName<W>> {
        let member = match self.member {
            PrivateMember::Field => PrivateMember::Field,
            PrivateMember::Method(method) => PrivateMember::Method(convert(method)?),
            PrivateMember::Accessor { getter, setter } => {
                PrivateMember::Accessor { getter: getter.and_then(&mut convert), setter: setter.and_then(&mut convert) }
            }
        };
        Some(PrivateName { symbol: convert(self.symbol)?, member })
    }
}

impl<'a> Analysis<'a> {
    /// `scope` and those around it.
    pub fn chain(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(scope), |&scope| self[scope].parent)
    }

    pub fn lookup(&self, scope: ScopeId, name: &str) -> Option<VarId> {
        self.chain(scope).find_map(|scope| self[scope].names.get(name).copied())
    }

    pub fn lookup_private(&self, scope: ScopeId, name: &str) -> Option<PrivateName> {
        self.chain(scope).find_map(|scope| self[scope].privates.get(name).copied())
    }

    pub fn owner(&self, variable: VarId) -> FunctionId {
        self[self[variable].scope].function
    }

    /// Whether code at `position` in `function` can run before `variable` is initialized.
    pub fn may_be_uninitialized(&self, variable: VarId, mut function: FunctionId, mut position: u32) -> bool {
        let initialized = &self[variable].initialized;
        if *initialized == EVERYWHERE {
            return false;
        }
        while function != self.owner(variable)
            && let Some(parent) = self[function].parent
        {
            (position, function) = (self[function].created_at, parent);
        }
        !initialized.contains(&position)
    }
}
