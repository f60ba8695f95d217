//! A directed graph on the host.

use std::collections::VecDeque;

use super::kernel::UNSEEN;

/// The edges of vertex `v` lead to `neighbours[starts[v]..starts[v + 1]]`.
pub struct Graph {
    pub starts: Vec<u32>,
    pub neighbours: Vec<u32>,
}

impl Graph {
    /// Each vertex has 2 to 10 edges, to any vertices.
    pub fn random(vertices: usize) -> Self {
        let mut random = fastrand::Rng::with_seed(1);
        let (mut starts, mut neighbours) = (vec![0], Vec::new());
        for _ in 0..vertices {
            neighbours.extend((0..random.u32(2..=10)).map(|_| random.u32(..vertices as u32)));
            starts.push(neighbours.len() as u32);
        }
        Self { starts, neighbours }
    }

    /// How many edges each vertex is from vertex 0.
    pub fn depths(&self) -> Vec<u32> {
        let mut depths = vec![UNSEEN; self.starts.len() - 1];
        let mut waiting = VecDeque::from([0]);
        depths[0] = 0;
        while let Some(vertex) = waiting.pop_front() {
            for edge in self.starts[vertex]..self.starts[vertex + 1] {
                let neighbour = self.neighbours[edge as usize] as usize;
                if depths[neighbour] == UNSEEN {
                    depths[neighbour] = depths[vertex] + 1;
                    waiting.push_back(neighbour);
                }
            }
        }
        depths
    }
}
