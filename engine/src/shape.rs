//! The orientations of each piece and its straight drops, as tables built at compile time.
//!
//! The order of these tables is the tie order, which never changes: orientations clockwise from
//! the flat one, and within an orientation from left to right.

use crate::{Piece, WIDTH};

/// The most straight drops that one piece has.
pub(crate) const MAX_DROPS: usize = 34;

/// Top row first; `/` ends a row.
const PICTURES: [&[&str]; 7] = [
    &["####", "#/#/#/#"],
    &["##/##"],
    &[".#./###", "#./##/#.", "###/.#.", ".#/##/.#"],
    &[".##/##.", "#./##/.#"],
    &["##./.##", ".#/##/#."],
    &["#../###", "##/#./#.", "###/..#", ".#/.#/##"],
    &["..#/###", "#./#./##", "###/#..", "##/.#/.#"],
];

/// One orientation of a piece, inside its bounding box.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shape {
    pub width: u8,
    pub height: u8,
    /// Each column's cells. Bit 0 is the top row of the box, so bits run down as on a board.
    pub cells: [u8; 4],
    /// The same, four bits a column.
    pub nibbles: u16,
    /// The lowest filled row of each column, from the bottom of the box.
    pub bottom: [u8; 4],
    /// One more than the highest filled row of each column.
    pub top: [u8; 4],
    /// `eroded_cells` for each set of full rows, which is a mask laid out like `cells`.
    pub eroded: [u8; 16],
}

impl Shape {
    const NONE: Self = Self {
        width: 0,
        height: 0,
        cells: [0; 4],
        nibbles: 0,
        bottom: [0; 4],
        top: [0; 4],
        eroded: [0; 16],
    };

    const fn from_picture(picture: &str) -> Self {
        let picture = picture.as_bytes();
        let mut shape = Self { height: 1, ..Self::NONE };
        let mut i = 0;
        while i < picture.len() {
            if picture[i] == b'/' {
                shape.height += 1;
                shape.width = 0;
            } else {
                shape.cells[shape.width as usize] |=
                    ((picture[i] == b'#') as u8) << (shape.height - 1);
                shape.width += 1;
            }
            i += 1;
        }
        let mut x = 0;
        while x < shape.width as usize {
            let cells = shape.cells[x];
            shape.nibbles |= (cells as u16) << (4 * x);
            shape.top[x] = shape.height - cells.trailing_zeros() as u8;
            shape.bottom[x] = shape.top[x] - cells.count_ones() as u8;
            let mut full = 0u8;
            while full < 16 {
                let eroded = full.count_ones() * (cells & full).count_ones();
                shape.eroded[full as usize] += eroded as u8;
                full += 1;
            }
            x += 1;
        }
        shape
    }

    /// How many columns the shape can be dropped in.
    #[inline(always)]
    pub const fn drops(&self) -> usize {
        WIDTH + 1 - self.width as usize
    }
}

/// Everything that the kernels look up about one piece.
pub(crate) struct Geometry {
    shapes: [Shape; 4],
    rotations: u8,
    /// The rotation and leftmost column of each straight drop.
    drops: [(u8, u8); MAX_DROPS],
    drop_count: u8,
}

impl Geometry {
    const fn new(pictures: &[&str]) -> Self {
        let mut this = Self {
            shapes: [Shape::NONE; 4],
            rotations: 0,
            drops: [(0, 0); MAX_DROPS],
            drop_count: 0,
        };
        while (this.rotations as usize) < pictures.len() {
            let shape = Shape::from_picture(pictures[this.rotations as usize]);
            let mut x = 0;
            while x < shape.drops() {
                this.drops[this.drop_count as usize] = (this.rotations, x as u8);
                this.drop_count += 1;
                x += 1;
            }
            this.shapes[this.rotations as usize] = shape;
            this.rotations += 1;
        }
        this
    }

    #[inline(always)]
    pub const fn shapes(&self) -> &[Shape] {
        self.shapes.split_at(self.rotations as usize).0
    }

    #[inline(always)]
    pub const fn shape(&self, rotation: u8) -> &Shape {
        &self.shapes[rotation as usize % 4]
    }

    #[inline(always)]
    pub const fn drops(&self) -> &[(u8, u8)] {
        self.drops.split_at(self.drop_count as usize).0
    }
}

static GEOMETRY: [Geometry; 7] = [
    Geometry::new(PICTURES[0]),
    Geometry::new(PICTURES[1]),
    Geometry::new(PICTURES[2]),
    Geometry::new(PICTURES[3]),
    Geometry::new(PICTURES[4]),
    Geometry::new(PICTURES[5]),
    Geometry::new(PICTURES[6]),
];

impl Piece {
    #[inline(always)]
    pub(crate) const fn geometry(self) -> &'static Geometry {
        &GEOMETRY[self as usize]
    }

    /// How many ways there are to drop the piece straight down: 9, 17 or 34.
    #[inline]
    pub const fn drop_count(self) -> usize {
        self.geometry().drop_count as usize
    }
}
