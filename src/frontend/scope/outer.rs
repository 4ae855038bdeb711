//! Scopes as code that is compiled later sees them.
//!
//! A description holds nothing of the syntax tree, only the variables that have homes. The later code
//! gets a few scopes that stand for all those around it, and takes a variable from the descriptions
//! when it first names it.

use std::rc::Rc;

use fanjet_runtime::function::FunctionKind;
use rustc_hash::FxHashMap;

use super::collect::{Collector, Role};
use super::{
    Analysis, Code, FunctionData, FunctionId, Home, NOWHERE, PrivateName, ScopeId, ScopeObject, Special, VarId,
    VarRule, VariableKind,
};

/// All that one place in a source can see.
pub(crate) struct Surroundings {
    pub(super) scope: Rc<OuterScope>,
    pub strict: bool,
    /// Of the function whose `this` applies.
    pub(in crate::frontend) special: Special<OuterVariable>,
    /// In a field's initializer, it is an error to name `arguments`.
    pub(super) lacks_arguments: bool,
}

pub(super) struct OuterScope {
    parent: Option<Rc<OuterScope>>,
    /// How many contexts there are, as far in as this scope's own.
    contexts: u32,
    pub var_rule: VarRule,
    pub names: FxHashMap<Box<str>, OuterVariable>,
    privates: FxHashMap<Box<str>, PrivateName<OuterVariable>>,
    pub object: Option<ScopeObject<OuterVariable>>,
}

#[derive(Clone, Copy)]
pub(in crate::frontend) struct OuterVariable {
    pub kind: VariableKind,
    home: OuterHome,
    needs_hole: bool,
    pub is_immutable: bool,
    is_written_once: bool,
    number: Option<f64>,
}

#[derive(Clone, Copy)]
enum OuterHome {
    /// In the context of the scope that has this count of `contexts`.
    Slot {
        contexts: u32,
        slot: u32,
    },
    Cell(u32),
}

impl Surroundings {
    pub(super) fn scopes(&self) -> impl Iterator<Item = &Rc<OuterScope>> {
        chain(&self.scope)
    }

    pub fn depth(&self) -> usize {
        self.scopes().count()
    }

    pub(super) fn private(&self, name: &str) -> Option<PrivateName<OuterVariable>> {
        self.scopes().find_map(|scope| scope.privates.get(name).copied())
    }

    pub fn has_private(&self, name: &str) -> bool {
        self.private(name).is_some()
    }
}

fn chain(scope: &Rc<OuterScope>) -> impl Iterator<Item = &Rc<OuterScope>> {
    std::iter::successors(Some(scope), |scope| scope.parent.as_ref())
}

impl Analysis<'_> {
    /// Describes what is visible in `scope`.
    pub fn surroundings_of(&self, scope: ScopeId, strict: bool) -> Surroundings {
        let described = self.describe(scope);
        let receiver = self[self[scope].function].receiver;
        let (special, lacks_arguments) = match self.surroundings {
            Some(outer) if receiver == FunctionId::OUTSIDE => (outer.special, outer.lacks_arguments),
            _ => {
                let special = self[receiver].special.filter_map(|variable| self.describe_variable(variable));
                (special, matches!(self[receiver].code, Code::Fields { .. }))
            }
        };
        Surroundings { scope: described, strict, special, lacks_arguments }
    }

    fn describe(&self, scope: ScopeId) -> Rc<OuterScope> {
        let is_new = |&id: &ScopeId| self[id].description.get().is_none();
        let undescribed: Vec<_> = self.chain(scope).take_while(is_new).collect();
        for &id in undescribed.iter().rev() {
            self[id].description.get_or_init(|| self.describe_one(id));
        }
        self[scope].description.get().expect("the loop described it").clone()
    }

    fn describe_one(&self, id: ScopeId) -> Rc<OuterScope> {
        let scope = &self[id];
        let describe = |variable| self.describe_variable(variable);
        let names = scope.names.iter().filter_map(|(&name, &variable)| Some((name.into(), describe(variable)?)));
        let privates = scope.privates.iter().filter_map(|(&name, it)| Some((name.into(), it.filter_map(describe)?)));
        let described = OuterScope {
            parent: scope.parent.and_then(|parent| self[parent].description.get().cloned()),
            contexts: self.contexts_around(id),
            var_rule: scope.var_rule,
            names: names.collect(),
            privates: privates.collect(),
            object: scope
                .object
                .and_then(|it| Some(ScopeObject { variable: describe(it.variable)?, is_with: it.is_with })),
        };
        let is_empty = scope.slots == 0 && described.names.is_empty() && described.privates.is_empty();
        match &described.parent {
            Some(parent) if is_empty && described.object.is_none() && scope.var_rule != VarRule::Global => {
                parent.clone()
            }
            _ => Rc::new(described),
        }
    }

    fn contexts_around(&self, scope: ScopeId) -> u32 {
        let outside = self.surroundings.map_or(0, |outer| outer.scope.contexts);
        outside + self.chain(scope).filter(|&scope| self[scope].slots > 0).count() as u32
    }

    pub(super) fn describe_variable(&self, id: VarId) -> Option<OuterVariable> {
        let variable = &self[id];
        if variable.outer.is_some() {
            return variable.outer;
        }
        let home = match variable.home {
            Home::Context { scope, slot } => OuterHome::Slot { contexts: self.contexts_around(scope), slot },
            Home::Cell(index) => OuterHome::Cell(index),
            Home::None | Home::Global | Home::Outer { .. } | Home::Property(_) => return None,
        };
        Some(OuterVariable {
            kind: variable.kind,
            home,
            needs_hole: variable.needs_hole,
            is_immutable: variable.is_fixed_in_home(),
            is_written_once: variable.is_written_once(),
            number: variable.number,
        })
    }
}

impl<'a> Collector<'a> {
    /// Puts scopes around the outermost function: one for each stretch of `outer` that ends in an object.
    pub(super) fn surround(&mut self, outer: &'a Surroundings) {
        let role = Role::new(FunctionKind::Method, self.analysis[FunctionId::OUTERMOST].span);
        let outside = self.new_function(role, None, Code::Statements(&[]));
        debug_assert_eq!(outside, FunctionId::OUTSIDE);
        self.analysis[outside].parent = None;
        let mut stretch = self.analysis[outside].scope;
        self.analysis[ScopeId::OUTERMOST].parent = Some(stretch);
        for scope in outer.scopes() {
            self.analysis[stretch].parent = None;
            self.analysis[stretch].description.get_or_init(|| scope.clone());
            let Some(ScopeObject { variable, is_with }) = scope.object else { continue };
            let variable = self.stand_in("object", variable);
            self.analysis[stretch].object = Some(ScopeObject { variable, is_with });
            self.analysis.has_objects = true;
            if scope.parent.is_some() {
                let next = self.new_scope(outside, self.analysis[stretch].kind, 0, 0);
                self.analysis[stretch].parent = Some(next);
                stretch = next;
            }
        }
        let special = outer.special.filter_map(|variable| Some(self.stand_in("this", variable)));
        let FunctionData { kind, this_name, .. } = self.analysis[FunctionId::OUTERMOST];
        let receiver = if kind == FunctionKind::Arrow { outside } else { FunctionId::OUTERMOST };
        self.analysis[FunctionId::OUTERMOST].receiver = receiver;
        (self.analysis[receiver].special, self.analysis[receiver].this_name) = (special, this_name);
    }

    /// Makes a variable that stands for one outside.
    pub(super) fn stand_in(&mut self, name: &'a str, outer: OuterVariable) -> VarId {
        let id = self.new_variable(self.analysis[FunctionId::OUTSIDE].scope, name, outer.kind);
        let home = match outer.home {
            OuterHome::Slot { contexts, slot } => {
                let all = self.analysis.surroundings.map_or(0, |outer| outer.scope.contexts);
                Home::Outer { depth: (all - contexts) as u16, slot }
            }
            OuterHome::Cell(index) => Home::Cell(index),
        };
        let variable = &mut self.analysis[id];
        (variable.home, variable.outer, variable.number) = (home, Some(outer), outer.number);
        variable.rewritten = !outer.is_written_once;
        if outer.needs_hole {
            variable.initialized = NOWHERE;
        }
        id
    }

    /// Looks for `name` in the scopes that `stretch` stands for.
    pub(super) fn find_outside(&mut self, stretch: ScopeId, name: &'a str) -> Option<VarId> {
        let first = self.analysis[stretch].description.get()?.clone();
        let last = chain(&first).find(|scope| scope.object.is_some() || scope.names.contains_key(name))?;
        let variable = self.stand_in(name, *last.names.get(name)?);
        self.analysis[stretch].names.insert(name, variable);
        Some(variable)
    }

    pub(super) fn find_private_outside(&mut self, name: &'a str) -> Option<PrivateName> {
        let private = self.analysis.surroundings?.private(name)?.filter_map(|it| Some(self.stand_in(name, it)))?;
        let stretch = self.analysis[FunctionId::OUTSIDE].scope;
        self.analysis[stretch].privates.insert(name, private);
        Some(private)
    }
}
