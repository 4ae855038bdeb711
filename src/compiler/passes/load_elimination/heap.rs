//! What is known of the mutable heap at one point, and what each operator does to that.

use fanjet_runtime::heap::Gc;
use fanjet_runtime::object::Map;

use crate::compiler::access_info::Maps;
use crate::compiler::graph::memory::{Access, Place, Rep, Storage};
use crate::compiler::graph::op::Memory;
use crate::compiler::graph::{Graph, NodeId, Op};

/// Of each sort of fact, the oldest go beyond this. It keeps the pass linear.
const MOST_FACTS: usize = 40;

/// Objects and indices are identities, behind any checks of them.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Location {
    Field { object: NodeId, offset: i32, place: Place },
    Element { store: NodeId, index: NodeId, is_double: bool },
}

impl Location {
    pub fn field(graph: &Graph, object: NodeId, access: Access) -> Location {
        Location::Field { object: graph.identity(object), offset: access.offset, place: access.place }
    }

    pub fn element(graph: &Graph, store: NodeId, index: NodeId, storage: Storage) -> Location {
        Location::Element {
            store: graph.identity(store),
            index: graph.identity(index),
            is_double: storage.output_rep() == Rep::Float64,
        }
    }

    /// The one word that `memory` is for this node, if facts are kept about it.
    pub fn of(graph: &Graph, id: NodeId, memory: Memory) -> Option<Location> {
        let node = &graph[id];
        match memory {
            Memory::Field(access) if access.place == Place::RawWord => None,
            Memory::Field(access) => Some(Location::field(graph, node.value(0), access)),
            Memory::Element(storage) => Some(Location::element(graph, node.value(0), node.value(1), storage)),
            _ => None,
        }
    }

    fn may_overlap(self, other: Location, graph: &Graph) -> bool {
        use Location::*;
        match (self, other) {
            (Field { object: a, offset, place }, Field { object: b, offset: at, place: meaning }) => {
                (offset, place) == (at, meaning) && may_alias(graph, a, b)
            }
            (Element { store: a, index, is_double }, Element { store: b, index: at, is_double: also }) => {
                is_double == also && may_alias(graph, a, b) && !graph[index].ty.intersect(graph[at].ty).is_none()
            }
            _ => false,
        }
    }
}

fn may_alias(graph: &Graph, a: NodeId, b: NodeId) -> bool {
    match (graph[a].op, graph[b].op) {
        _ if a == b => true,
        (Op::Allocate(_), Op::Allocate(_) | Op::Constant(_) | Op::Parameter(_)) => false,
        (Op::Constant(_) | Op::Parameter(_), Op::Allocate(_)) | (Op::Constant(_), Op::Constant(_)) => false,
        _ => true,
    }
}

#[derive(Clone)]
pub struct KnownMaps {
    object: NodeId,
    pub maps: Maps,
    /// It has outlived a call, so it is true only if the code depends on the maps' stability.
    pub needs_stability: bool,
}

#[derive(Clone, Default)]
pub struct KnownHeap {
    values: Vec<(Location, NodeId)>,
    maps: Vec<KnownMaps>,
    /// No run gets here, though the blocks are still in the graph.
    pub is_dead: bool,
}

fn push_bounded<T>(facts: &mut Vec<T>, fact: T) {
    if facts.len() == MOST_FACTS {
        facts.remove(0);
    }
    facts.push(fact);
}

impl KnownHeap {
    pub fn value(&self, location: Location) -> Option<NodeId> {
        self.values.iter().rev().find(|(known, _)| *known == location).map(|&(_, value)| value)
    }

    pub fn learn_value(&mut self, location: Location, value: NodeId) {
        push_bounded(&mut self.values, (location, value));
    }

    pub fn maps(&self, object: NodeId) -> Option<&KnownMaps> {
        self.maps.iter().find(|known| known.object == object)
    }

    pub fn learn_maps(&mut self, object: NodeId, maps: Maps) {
        self.maps.retain(|known| known.object != object);
        push_bounded(&mut self.maps, KnownMaps { object, maps, needs_stability: false });
    }

    /// Keeps what is true on both paths. A dead one says nothing of maps, but a value has to dominate its new users.
    pub fn merge(&mut self, other: &KnownHeap) {
        self.values.retain(|&(location, value)| other.value(location) == Some(value));
        if other.is_dead {
            return;
        }
        if self.is_dead {
            (self.maps, self.is_dead) = (other.maps.clone(), false);
            return;
        }
        self.maps.retain_mut(|known| {
            let Some(also) = other.maps(known.object) else { return false };
            known.needs_stability |= also.needs_stability;
            for &map in also.maps.iter() {
                add_map(&mut known.maps, map);
            }
            true
        });
    }

    /// Forgets whatever the node may make false.
    pub fn clobber(&mut self, graph: &Graph, id: NodeId) {
        let node = &graph[id];
        match node.op.writes() {
            Memory::Nothing | Memory::Hidden | Memory::Bytes(_) => {}
            memory @ (Memory::Field(_) | Memory::Element(_)) => {
                if let Some(written) = Location::of(graph, id, memory) {
                    self.values.retain(|(known, _)| !known.may_overlap(written, graph));
                }
            }
            Memory::ItsMap => self.maps.clear(),
            Memory::NewMap(map) => {
                let object = graph.identity(node.value(0));
                let may_lead_here =
                    |old: &Gc<Map>| old.prototype == map.prototype && old.property_count + 1 == map.property_count;
                self.maps
                    .retain(|known| !(may_alias(graph, known.object, object) && known.maps.iter().any(may_lead_here)));
            }
            Memory::NewKind(from, to) => {
                let object = graph.identity(node.value(0));
                let affected =
                    |known: &&mut KnownMaps| known.maps.contains(&from) && may_alias(graph, known.object, object);
                for known in self.maps.iter_mut().filter(affected) {
                    add_map(&mut known.maps, to);
                }
                if from.elements_kind.needs_rewrite(to.elements_kind) {
                    let spared = |owner: NodeId| {
                        self.maps(owner).is_some_and(|known| !known.maps.contains(&from) && !known.needs_stability)
                    };
                    let survives = |&(known, _): &(Location, NodeId)| match known {
                        Location::Field { object, place, .. } => place != Place::Elements || spared(object),
                        Location::Element { store, .. } => {
                            graph[store].op == Op::LoadField(Access::ELEMENTS)
                                && spared(graph.identity(graph[store].value(0)))
                        }
                    };
                    self.values = self.values.iter().copied().filter(survives).collect();
                }
            }
            Memory::Everything => {
                self.values.clear();
                self.maps.retain(|known| known.maps.iter().all(|map| map.is_stable()));
                for known in &mut self.maps {
                    known.needs_stability = true;
                }
            }
        }
    }
}

fn add_map(maps: &mut Maps, map: Gc<Map>) {
    if !maps.contains(&map) {
        maps.push(map);
    }
}
