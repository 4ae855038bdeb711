//! Drives a list of reducers to a fixpoint.
//!
//! It goes depth-first from `End`, inputs first, on an explicit stack; the revisit queue drains after
//! the stack. When it returns, no reducer changes any node that `End` depends on.

use std::collections::VecDeque;

use super::marker::{NodeMarker, TraversalState};
use super::{Graph, NodeId, Op};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reduction {
    NoChange,
    /// The other reducers get another look at the node, and its users are revisited.
    ChangedInPlace,
    /// An old node takes over every use. A new one takes only those by old nodes, so that it may
    /// wrap the original.
    Replace(NodeId),
}

pub trait Reducer {
    fn reduce(&mut self, editor: &mut GraphReducer<'_>, node: NodeId) -> Reduction;
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd)]
enum State {
    Unvisited,
    Revisit,
    OnStack,
    Visited,
}

impl TraversalState for State {
    const ALL: &[State] = &[State::Unvisited, State::Revisit, State::OnStack, State::Visited];
}

pub struct GraphReducer<'a> {
    pub graph: &'a mut Graph,
    state: NodeMarker<State>,
    /// Each node with the input to look at next.
    stack: Vec<(NodeId, usize)>,
    revisit: VecDeque<NodeId>,
}

impl GraphReducer<'_> {
    pub fn run(graph: &mut Graph, reducers: &mut [&mut dyn Reducer]) {
        let mut driver =
            GraphReducer { state: NodeMarker::new(graph), graph, stack: Vec::new(), revisit: VecDeque::new() };
        driver.push(driver.graph.end);
        loop {
            if !driver.stack.is_empty() {
                driver.reduce_top(reducers);
            } else if let Some(node) = driver.revisit.pop_front() {
                if driver.state.get(driver.graph, node) == State::Revisit {
                    driver.push(node);
                }
            } else {
                return;
            }
        }
    }

    /// Pushes a node unless it is on the stack or done.
    fn push(&mut self, node: NodeId) -> bool {
        let wanted = self.state.get(self.graph, node) <= State::Revisit;
        if wanted {
            self.state.set(self.graph, node, State::OnStack);
            self.stack.push((node, 0));
        }
        wanted
    }

    fn pop(&mut self) {
        if let Some((node, _)) = self.stack.pop() {
            self.state.set(self.graph, node, State::Visited);
        }
    }

    /// Pushes the top node's next input that needs reducing, if there is one.
    fn descend(&mut self) -> bool {
        let top = self.stack.len() - 1;
        let (node, first) = self.stack[top];
        let count = self.graph[node].inputs().len();
        (first.min(count)..count).chain(0..first.min(count)).any(|index| {
            self.stack[top].1 = index + 1;
            self.push(self.graph[node].inputs()[index])
        })
    }

    fn reduce_top(&mut self, reducers: &mut [&mut dyn Reducer]) {
        let (node, _) = self.stack[self.stack.len() - 1];
        if self.graph[node].op == Op::Dead {
            return self.pop();
        }
        if self.descend() {
            return;
        }
        let first_new = self.graph.next_id();
        self.graph.origin = self.graph[node].origin;
        match self.reduce_node(reducers, node) {
            Reduction::NoChange => self.pop(),
            Reduction::ChangedInPlace => {
                self.revisit_users(node);
                if !self.descend() {
                    self.pop();
                }
            }
            Reduction::Replace(replacement) => {
                self.pop();
                self.replace_uses(node, replacement, first_new);
            }
        }
    }

    fn reduce_node(&mut self, reducers: &mut [&mut dyn Reducer], node: NodeId) -> Reduction {
        let (mut changed_by, mut next) = (None, 0);
        while next < reducers.len() && self.graph[node].op != Op::Dead {
            next += 1;
            if changed_by != Some(next) {
                match reducers[next - 1].reduce(self, node) {
                    Reduction::NoChange => {}
                    Reduction::ChangedInPlace => (changed_by, next) = (Some(next), 0),
                    replacement => return replacement,
                }
            }
        }
        if changed_by.is_some() { Reduction::ChangedInPlace } else { Reduction::NoChange }
    }

    fn replace_uses(&mut self, node: NodeId, replacement: NodeId, first_new: NodeId) {
        self.revisit_users(node);
        let is_new = replacement >= first_new;
        // A pinned node that becomes a mere value drops out of its effect chain.
        let inherits = replacement == self.graph.dead || (is_new && self.graph[replacement].effect().is_some());
        let bypass = if inherits { None } else { self.graph[node].effect_before() };
        self.graph.move_uses(node, replacement, bypass.unwrap_or(replacement), |user| !is_new || user < first_new);
        if self.graph.uses(node).next().is_none() {
            self.graph.kill(node);
        }
        if is_new {
            self.push(replacement);
        }
    }

    /// For a reducer to replace, everywhere, a node other than the one that it was given.
    pub fn replace(&mut self, node: NodeId, replacement: NodeId) {
        self.replace_uses(node, replacement, self.graph.next_id());
    }

    pub fn revisit(&mut self, node: NodeId) {
        if self.state.get(self.graph, node) == State::Visited {
            self.state.set(self.graph, node, State::Revisit);
            self.revisit.push_back(node);
        }
    }

    fn revisit_users(&mut self, node: NodeId) {
        let users: Vec<NodeId> = self.graph.uses(node).map(|(user, _)| user).filter(|&user| user != node).collect();
        for user in users {
            self.revisit(user);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compiler::graph::op::UnaryOp;

    impl<F: FnMut(&mut GraphReducer<'_>, NodeId) -> Reduction> Reducer for F {
        fn reduce(&mut self, editor: &mut GraphReducer<'_>, node: NodeId) -> Reduction {
            self(editor, node)
        }
    }

    const ABS: Op = Op::Unary(UnaryOp::Abs);
    const SQRT: Op = Op::Unary(UnaryOp::Sqrt);

    /// `End` over a chain of `length` nodes over a constant, bottom first.
    fn chain(length: usize) -> (Graph, Vec<NodeId>) {
        let mut graph = Graph::default();
        let mut nodes = vec![graph.constant(1)];
        for below in 0..length {
            nodes.push(graph.add(ABS, &[nodes[below]]));
        }
        graph.append_input(graph.end, nodes[length]);
        (graph, nodes)
    }

    fn visits(graph: &mut Graph, mut rule: impl FnMut(&mut GraphReducer<'_>, NodeId) -> Reduction) -> Vec<NodeId> {
        let mut seen = Vec::new();
        let mut logging = |editor: &mut GraphReducer<'_>, node| {
            seen.push(node);
            rule(editor, node)
        };
        GraphReducer::run(graph, &mut [&mut logging]);
        seen
    }

    #[test]
    fn inputs_come_first_and_depth_is_no_limit() {
        let (mut graph, mut nodes) = chain(200_000);
        nodes.push(graph.end);
        assert_eq!(visits(&mut graph, |_, _| Reduction::NoChange), nodes);
    }

    #[test]
    fn the_revisit_queue_drains_after_the_stack() {
        let (mut graph, nodes) = chain(2);
        let seen = visits(&mut graph, |editor, node| {
            if node == nodes[1] {
                editor.revisit(nodes[0]);
            }
            Reduction::NoChange
        });
        assert_eq!(seen, [nodes[0], nodes[1], nodes[2], graph.end, nodes[0]]);
    }

    #[test]
    fn a_change_in_place_reruns_the_other_reducers() {
        let (mut graph, nodes) = chain(1);
        let (mut first_saw, mut second_runs) = (Vec::new(), 0);
        let mut first = |editor: &mut GraphReducer<'_>, node| {
            first_saw.extend((node == nodes[1]).then(|| editor.graph[node].op));
            Reduction::NoChange
        };
        let mut second = |editor: &mut GraphReducer<'_>, node| {
            if node != nodes[1] {
                return Reduction::NoChange;
            }
            second_runs += 1;
            editor.graph[node].op = SQRT;
            Reduction::ChangedInPlace
        };
        GraphReducer::run(&mut graph, &mut [&mut first, &mut second]);
        assert_eq!((first_saw, second_runs), (vec![ABS, SQRT], 1));
    }

    #[test]
    fn a_change_in_place_queues_the_users() {
        let (mut graph, nodes) = chain(1);
        let mut visits_of_bottom = 0;
        let seen = visits(&mut graph, |editor, node| {
            visits_of_bottom += usize::from(node == nodes[0]);
            if node == editor.graph.end && visits_of_bottom == 1 {
                editor.revisit(nodes[0]);
            }
            if node == nodes[0] && visits_of_bottom == 2 { Reduction::ChangedInPlace } else { Reduction::NoChange }
        });
        assert_eq!(seen, [nodes[0], nodes[1], graph.end, nodes[0], nodes[1]]);
    }

    #[test]
    fn an_old_replacement_takes_every_use() {
        let (mut graph, nodes) = chain(2);
        let mut newcomer = None;
        visits(&mut graph, |editor, node| {
            if node != nodes[1] {
                return Reduction::NoChange;
            }
            newcomer = Some(editor.graph.add(SQRT, &[node]));
            Reduction::Replace(nodes[0])
        });
        assert_eq!([nodes[2], newcomer.unwrap()].map(|user| graph[user].value(0)), [nodes[0]; 2]);
        assert_eq!(graph[nodes[1]].op, Op::Dead);
    }

    #[test]
    fn a_new_replacement_may_wrap_the_original_and_is_reduced() {
        let (mut graph, nodes) = chain(2);
        let mut wrapper = None;
        let seen = visits(&mut graph, |editor, node| match wrapper {
            None if node == nodes[1] => Reduction::Replace(*wrapper.insert(editor.graph.add(SQRT, &[node]))),
            _ => Reduction::NoChange,
        });
        let wrapper = wrapper.unwrap();
        assert_eq!((graph[nodes[2]].value(0), graph[wrapper].value(0)), (wrapper, nodes[1]));
        assert_eq!(seen, [nodes[0], nodes[1], wrapper, nodes[2], graph.end]);
    }
}
