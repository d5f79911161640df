//! Patterns as sorted byte strings. Those that begin alike lie together, so the list is walked
//! like a trie, and takes hardly more memory than its text.

use std::cmp::Ordering;
use std::collections::HashMap;
use std::ops::Range;

/// The work that one request may cause, under all of its policies, counted in short comparisons.
pub const MOST_STEPS: usize = 4_000_000;
const BYTES_PER_STEP: usize = 64;
const STEPS_PER_RUN: usize = 16;

#[derive(Debug, PartialEq, Eq)]
pub struct TooCostly;

/// What is left of `MOST_STEPS`. Wildcards can be arranged so that a name must try many patterns.
#[derive(smart_default::SmartDefault)]
pub struct Budget(#[default(MOST_STEPS)] usize);

impl Budget {
    fn spend(&mut self, steps: usize) {
        self.0 = self.0.saturating_sub(steps);
    }

    fn is_spent(&self) -> bool {
        self.0 == 0
    }

    #[cfg(test)]
    pub fn used(&self) -> usize {
        MOST_STEPS - self.0
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Index {
    bytes: Box<[u8]>,
    ends: Box<[u32]>,
}

/// The keys that share their first `depth` bytes. Never empty.
#[derive(Clone, Copy)]
pub struct Branch {
    first: usize,
    end: usize,
    depth: usize,
}

impl Branch {
    pub fn key_count(self) -> usize {
        self.end - self.first
    }
}

impl Index {
    pub fn new(mut keys: Vec<Vec<u8>>) -> Self {
        keys.sort_unstable();
        keys.dedup();
        let ends = keys.iter().scan(0, |end, key| {
            // The API server stores no object that is near 4 GiB.
            *end += key.len() as u32;
            Some(*end)
        });
        Self {
            ends: ends.collect(),
            bytes: keys.concat().into(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    pub fn contains(&self, key: &[u8]) -> bool {
        let at = first_where(0..self.ends.len(), |at| self.key(at) >= key);
        at < self.ends.len() && self.key(at) == key
    }

    fn key(&self, at: usize) -> &[u8] {
        let start = at.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.bytes[start as usize..self.ends[at] as usize]
    }

    /// A key that fits a name of `length` pieces. `step` gets a branch and the position of the
    /// next piece, and says where that leads.
    pub fn search(
        &self,
        length: usize,
        budget: &mut Budget,
        mut step: impl FnMut(&mut Search<'_>, Branch, usize),
    ) -> Result<Option<&[u8]>, TooCostly> {
        if self.is_empty() {
            return Ok(None);
        }
        let root = Branch {
            first: 0,
            end: self.ends.len(),
            depth: 0,
        };
        let mut search = Search {
            index: self,
            budget,
            open: vec![(root, 0..1)],
            runs: HashMap::new(),
        };
        while let Some((branch, position)) = search.next() {
            let shortest = self.key(branch.first);
            if position == length && shortest.len() == branch.depth {
                return Ok(Some(shortest));
            }
            step(&mut search, branch, position);
            if search.budget.is_spent() {
                return Err(TooCostly);
            }
        }
        Ok(None)
    }
}

/// A binary search: `is_past` must be false, and then true.
fn first_where(mut range: Range<usize>, mut is_past: impl FnMut(usize) -> bool) -> usize {
    while !range.is_empty() {
        let middle = range.start.midpoint(range.end);
        if is_past(middle) {
            range.end = middle;
        } else {
            range.start = middle + 1;
        }
    }
    range.start
}

pub struct Search<'a> {
    index: &'a Index,
    budget: &'a mut Budget,
    /// Branches still to try, each at some positions in the name.
    open: Vec<(Branch, Range<usize>)>,
    /// The first position at which each branch after a run has been opened.
    runs: HashMap<(usize, usize), usize>,
}

impl Search<'_> {
    fn next(&mut self) -> Option<(Branch, usize)> {
        self.budget.spend(1);
        loop {
            let (branch, positions) = self.open.last_mut()?;
            match positions.next_back() {
                Some(position) => return Some((*branch, position)),
                None => self.open.pop(),
            };
        }
    }

    /// The keys of `branch` that go on with `bytes`.
    pub fn narrow(&mut self, branch: Branch, bytes: &[u8]) -> Option<Branch> {
        let mut compare = |at| {
            self.budget.spend(1 + bytes.len() / BYTES_PER_STEP);
            let rest = &self.index.key(at)[branch.depth..];
            rest[..rest.len().min(bytes.len())].cmp(bytes)
        };
        let (mut first, mut end) = (branch.first, branch.end);
        // Most steps are decided by the last key or the first: a shared suffix, or no wildcard.
        let last = compare(end - 1);
        if last == Ordering::Less {
            return None;
        }
        match compare(first) {
            Ordering::Greater => return None,
            Ordering::Equal => {}
            Ordering::Less => first = first_where(first..end, |at| compare(at).is_ge()),
        }
        if last == Ordering::Greater {
            end = first_where(first..end, |at| compare(at).is_gt());
        }
        (first < end).then_some(Branch {
            first,
            end,
            depth: branch.depth + bytes.len(),
        })
    }

    /// Goes on at `position` with the keys that have `bytes` next.
    pub fn follow(&mut self, branch: Branch, bytes: &[u8], position: usize) {
        if let Some(branch) = self.narrow(branch, bytes) {
            self.open.push((branch, position..position + 1));
        }
    }

    /// As `follow`, for a wildcard that may end at any of `positions`. No branch is tried twice at
    /// one position, as long as each is always given the same last one.
    pub fn follow_run(&mut self, branch: Branch, bytes: &[u8], positions: Range<usize>) {
        if let Some(branch) = self.narrow(branch, bytes) {
            self.budget.spend(STEPS_PER_RUN);
            let opened = self.runs.entry((branch.first, branch.depth));
            let opened = opened.or_insert(positions.end);
            self.open.push((branch, positions.start..*opened));
            *opened = positions.start.min(*opened);
        }
    }

    /// As `follow`, for each text up to the next `end` byte that `fits`, or only for the first
    /// if `one_is_enough`.
    pub fn follow_each(
        &mut self,
        mut rest: Branch,
        end: u8,
        position: usize,
        one_is_enough: bool,
        fits: impl Fn(&[u8]) -> bool,
    ) {
        let index = self.index;
        while rest.first < rest.end && !self.budget.is_spent() {
            let key = &index.key(rest.first)[rest.depth..];
            let length = key.iter().position(|byte| *byte == end);
            let Some((length, branch)) =
                length.and_then(|length| Some((length, self.narrow(rest, &key[..=length])?)))
            else {
                return;
            };
            if fits(&key[..length]) {
                self.open.push((branch, position..position + 1));
                if one_is_enough {
                    return;
                }
            }
            rest.first = branch.end;
        }
    }
}
