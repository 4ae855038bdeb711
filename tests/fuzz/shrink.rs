//! Makes a failing program smaller, one subtree at a time.

use crate::generator::{Grammar, Node};

/// Each attempt runs the engine twice.
const MOST_ATTEMPTS: usize = 250;

fn at<'n, 'a>(root: &'n mut Node<'a>, path: &[usize]) -> &'n mut Node<'a> {
    path.iter().fold(root, |node, &index| &mut node.children[index])
}

/// The nearest nodes below this one that could stand in its place.
fn nearest_of_sort<'a>(node: &Node<'a>, sort: &str) -> Vec<Node<'a>> {
    let fits = |child: &Node| child.sort == sort || (sort == "Compound" && matches!(child.sort, "Block" | "Statement"));
    let search = |child: &Node<'a>| if fits(child) { vec![child.clone()] } else { nearest_of_sort(child, sort) };
    node.children.iter().flat_map(search).collect()
}

/// Works from the root down, so that the largest parts go first.
pub fn shrink<'a>(grammar: &Grammar<'a>, mut program: Node<'a>, mut fails: impl FnMut(&Node) -> bool) -> Node<'a> {
    let mut pending: std::collections::VecDeque<Vec<usize>> = [Vec::new()].into();
    let mut attempts = 0..MOST_ATTEMPTS;
    while let Some(path) = pending.pop_front() {
        let node = at(&mut program, &path).clone();
        if node.children.is_empty() {
            continue;
        }
        let candidates = [grammar.simplest(node.sort)].into_iter().chain(nearest_of_sort(&node, node.sort));
        let mut programs = candidates.zip(&mut attempts).map(|(candidate, _)| {
            let mut smaller = program.clone();
            *at(&mut smaller, &path) = candidate;
            smaller
        });
        match programs.find(|smaller| fails(smaller)) {
            Some(smaller) => {
                program = smaller;
                pending.push_front(path);
            }
            None => pending.extend((0..node.children.len()).map(|index| [&path[..], &[index]].concat())),
        }
    }
    program
}
