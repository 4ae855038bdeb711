//! What code may assume instead of checking. Each assumption invalidates the code when it ends.

use std::rc::Rc;

use fanjet_runtime::dependency::{Field, Protector, Representation, Validity};
use fanjet_runtime::heap::Gc;
use fanjet_runtime::object::Map;

/// Each method answers a question, and if the answer is one that could stop being true, registers.
#[derive(Clone, Copy)]
pub struct Dependencies<'a>(pub &'a Rc<Validity>);

impl Dependencies<'_> {
    pub fn are_stable(self, maps: &[Gc<Map>]) -> bool {
        let stable = maps.iter().all(|map| map.is_stable());
        if stable {
            for map in maps.iter() {
                map.stability_dependents().add(self.0);
            }
        }
        stable
    }

    pub fn is_constant(self, field: &Field) -> bool {
        if field.is_constant() {
            field.constness_dependents.add(self.0);
        }
        field.is_constant()
    }

    /// Even `Tagged` registers, because that is how the deletion of a global is announced.
    pub fn representation(self, field: &Field) -> Representation {
        field.representation_dependents.add(self.0);
        field.representation()
    }

    pub fn is_intact(self, protector: &Protector) -> bool {
        if protector.is_intact() {
            protector.dependents.add(self.0);
        }
        protector.is_intact()
    }
}
