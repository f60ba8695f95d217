//! Finds cycles among functions.

use std::{collections::HashMap, hash::Hash};

#[derive(Default)]
pub(super) struct CallGraph<F> {
    pub(super) calls: HashMap<F, Vec<F>>,
    pub(super) roots: Vec<F>,
}

impl<F: Copy + Eq + Hash> CallGraph<F> {
    /// A cycle that a root reaches, with its first function repeated at the end.
    pub(super) fn find_cycle(&self) -> Option<Vec<F>> {
        let mut is_on_path = HashMap::new();
        let mut path = vec![(None, self.roots.iter())];
        while let Some((caller, callees)) = path.last_mut() {
            let Some(&callee) = callees.next() else {
                is_on_path.extend(caller.map(|caller| (caller, false)));
                path.pop();
                continue;
            };
            match (is_on_path.get(&callee), self.calls.get(&callee)) {
                (Some(true), _) => {
                    let callers = path.iter().filter_map(|&(caller, _)| caller);
                    return Some(callers.skip_while(|&f| f != callee).chain([callee]).collect());
                }
                (None, Some(next)) => {
                    is_on_path.insert(callee, true);
                    path.push((Some(callee), next.iter()));
                }
                _ => {}
            }
        }
        None
    }
}
