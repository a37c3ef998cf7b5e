//! Disjoint sets with path halving (Tarjan and van Leeuwen 1984), for finding what hangs together.

/// The numbers below a count, which can be joined into sets.
#[derive(Clone, Debug)]
pub struct Sets(Vec<u32>);

impl Sets {
    /// Each in a set of its own.
    pub fn new(count: usize) -> Self {
        Self((0..count as u32).collect())
    }

    /// The least member of this one's set.
    #[inline]
    pub fn first_of(&mut self, mut member: usize) -> usize {
        while self.0[member] as usize != member {
            self.0[member] = self.0[self.0[member] as usize];
            member = self.0[member] as usize;
        }
        member
    }

    /// Makes one set of the sets of two members.
    #[inline]
    pub fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.first_of(a), self.first_of(b));
        self.0[a.max(b)] = a.min(b) as u32;
    }

    /// The set of each member, numbered from 0 as they first appear, and how many there are.
    pub fn numbered(mut self) -> (Vec<u32>, usize) {
        let (mut numbers, mut count) = (Vec::with_capacity(self.0.len()), 0);
        for member in 0..self.0.len() {
            let first = self.first_of(member);
            numbers.push(if first == member { count as u32 } else { numbers[first] });
            count += usize::from(first == member);
        }
        (numbers, count)
    }
}
