//! Per-node traversal state that costs nothing to reset.
//!
//! A marker with *n* states reserves the graph's next *n* marks and reads any lower mark as its
//! first state. So all nodes, even those made later, start out in that state.

use std::marker::PhantomData;
use std::ops::Range;

use super::{Graph, NodeId};

pub trait TraversalState: Copy + PartialEq + 'static {
    /// Every state, starting with the one that nodes begin in.
    const ALL: &[Self];
}

impl TraversalState for bool {
    const ALL: &[bool] = &[false, true];
}

/// Only the newest marker of a graph is valid. Using an older one panics, in every build.
pub struct NodeMarker<State> {
    marks: Range<u32>,
    /// Tells markers apart even when the marks have started again from zero.
    serial: u64,
    state: PhantomData<State>,
}

impl<State: TraversalState> NodeMarker<State> {
    pub fn new(graph: &mut Graph) -> NodeMarker<State> {
        let count = State::ALL.len() as u32;
        if graph.next_traversal_state.checked_add(count).is_none() {
            for node in graph.nodes.iter_mut() {
                node.traversal_state = 0;
            }
            graph.next_traversal_state = 0;
        }
        let first = graph.next_traversal_state;
        graph.next_traversal_state += count;
        graph.markers_made += 1;
        NodeMarker { marks: first..first + count, serial: graph.markers_made, state: PhantomData }
    }

    fn check(&self, graph: &Graph) {
        assert!(self.serial == graph.markers_made, "a node marker was used after a newer one was made");
    }

    pub fn get(&self, graph: &Graph, node: NodeId) -> State {
        self.check(graph);
        State::ALL[graph[node].traversal_state.saturating_sub(self.marks.start) as usize]
    }

    pub fn set(&self, graph: &mut Graph, node: NodeId, state: State) {
        self.check(graph);
        let index = State::ALL.iter().position(|&other| other == state).expect("`ALL` lists every state");
        graph[node].traversal_state = self.marks.start + index as u32;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_marker_resets_every_node_without_touching_it() {
        let mut graph = Graph::default();
        let node = graph.constant(1);
        NodeMarker::new(&mut graph).set(&mut graph, node, true);
        let mark = graph[node].traversal_state;
        assert!(!NodeMarker::<bool>::new(&mut graph).get(&graph, node));
        assert_eq!(graph[node].traversal_state, mark);
    }

    #[test]
    fn nodes_made_midway_are_in_the_first_state() {
        let mut graph = Graph::default();
        NodeMarker::<bool>::new(&mut graph);
        let marker = NodeMarker::new(&mut graph);
        let (old, start) = (graph.constant(1), graph.start);
        marker.set(&mut graph, old, true);
        let new = graph.constant(2);
        assert_eq!([old, new, start].map(|node| marker.get(&graph, node)), [true, false, false]);
    }

    #[test]
    #[should_panic(expected = "after a newer one")]
    fn a_stale_marker_is_detected() {
        let mut graph = Graph::default();
        let stale = NodeMarker::<bool>::new(&mut graph);
        NodeMarker::<bool>::new(&mut graph);
        stale.get(&graph, graph.start);
    }

    #[test]
    fn overflow_clears_the_marks() {
        let mut graph = Graph { next_traversal_state: u32::MAX - 2, ..Graph::default() };
        let node = graph.constant(1);
        NodeMarker::new(&mut graph).set(&mut graph, node, true);
        let marker = NodeMarker::<bool>::new(&mut graph);
        assert!(!marker.get(&graph, node));
        marker.set(&mut graph, node, true);
        assert!(marker.get(&graph, node));
    }
}
