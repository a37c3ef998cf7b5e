//! NanoVDB's checksums, after `GridChecksum.h` of versions 32.4 and 32.9.
//!
//! A checksum is two CRC-32s, of which either may be all ones for "none". Up to 32.6 the head covers the header and the
//! root, and the tail is a CRC of the list of each node's CRC. Version 32.4 lists them as `uint_fast32_t`, which is
//! 64 bits on Linux, and later versions and other systems as 32 bits, so their tails differ. After 32.6 the head covers
//! the header alone, and the tail is a CRC of the CRCs of 4 KiB blocks.

use zlib_rs::crc32::crc32;

use super::layout::QUANTISED_HEAD;

pub(super) const NONE: u32 = u32::MAX;

/// The CRCs of one node: whole, and as 32.4 takes it, which leaves out the codes of a leaf of variable width.
#[derive(Clone, Copy)]
pub(super) struct NodeCrc([u32; 2]);

impl NodeCrc {
    pub fn of(node: &[u8], variable_width: bool) -> Self {
        let whole = crc32(0, node);
        Self([whole, if variable_width { crc32(0, &node[..QUANTISED_HEAD]) } else { whole }])
    }
}

/// The tails that writers up to 32.6 give: 32.4 on Linux, 32.4 elsewhere, and later versions.
pub(super) fn node_tails(nodes: &[NodeCrc]) -> [u32; 3] {
    let tail = |which: usize, width: usize| {
        let mut list = vec![0; nodes.len() * width];
        list.chunks_exact_mut(width)
            .zip(nodes)
            .for_each(|(item, node)| item[..4].copy_from_slice(&node.0[which].to_le_bytes()));
        crc32(0, &list)
    };
    [tail(1, 8), tail(1, 4), tail(0, 4)]
}

/// Where an upper node has 32 bits of flags that no version uses.
pub(super) const SPARE_AT: usize = 28;

/// The spare bits of the first node that make the tail of 32.4 on Linux equal that of later versions, so that one file
/// passes both validators with a full checksum. Also gives that tail.
///
/// A CRC is affine over GF(2), so the difference of the two tails is too, and 32 equations fix the 32 bits. They have
/// one solution, because the two lists put the node at different distances from their ends and the polynomial is primitive.
pub(super) fn reconcile(first_node: &mut [u8], nodes: &mut [NodeCrc]) -> (u32, u32) {
    let mut tails = |spare: u32| {
        first_node[SPARE_AT..SPARE_AT + 4].copy_from_slice(&spare.to_le_bytes());
        nodes[0] = NodeCrc::of(first_node, false);
        let [old, _, new] = node_tails(nodes);
        (old ^ new, old)
    };
    let target = tails(0).0;
    // Gaussian elimination. Each row is an effect on the difference, and the spare bits that have it.
    let mut rows: Vec<(u32, u32)> = Vec::new();
    let reduce = |rows: &[(u32, u32)], row: (u32, u32)| {
        rows.iter().fold(row, |row, pivot| {
            if row.0 ^ pivot.0 < row.0 { (row.0 ^ pivot.0, row.1 ^ pivot.1) } else { row }
        })
    };
    for bit in 0..32 {
        rows.push(reduce(&rows, (tails(1 << bit).0 ^ target, 1 << bit)));
    }
    let spare = reduce(&rows, (target, 0)).1;
    (spare, tails(spare).1)
}

/// The tail of versions after 32.6, taken as the bytes go by. The last block also takes what is left over.
pub(super) struct BlockTail {
    blocks_left: u64,
    filled: usize,
    block: u32,
    list: u32,
}

impl BlockTail {
    const BLOCK: usize = 4096;

    /// For this many bytes after the header.
    pub fn new(length: u64) -> Self {
        Self { blocks_left: length / Self::BLOCK as u64, filled: 0, block: 0, list: 0 }
    }

    pub fn add(&mut self, mut bytes: &[u8]) {
        while self.blocks_left > 1 && self.filled + bytes.len() >= Self::BLOCK {
            let (rest_of_block, later) = bytes.split_at(Self::BLOCK - self.filled);
            self.list = crc32(self.list, &crc32(self.block, rest_of_block).to_le_bytes());
            (self.blocks_left, self.filled, self.block, bytes) =
                (self.blocks_left - 1, 0, 0, later);
        }
        self.block = crc32(self.block, bytes);
        self.filled += bytes.len();
    }

    pub fn finish(&self) -> u32 {
        if self.blocks_left == 0 { self.list } else { crc32(self.list, &self.block.to_le_bytes()) }
    }
}
