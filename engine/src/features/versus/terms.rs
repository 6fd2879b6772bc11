//! The list of the terms of versus play.

/// Declares `Term`, with a name for each variant.
macro_rules! terms {
    ($($(#[doc = $doc:literal])+ $variant:ident = $name:ident,)*) => {
        /// Something that the versus evaluator weighs. A term's position in this list is its number in
        /// stored agents, so a new one goes last.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Term {
            $($(#[doc = $doc])+ $variant,)*
        }

        impl Term {
            /// Every term, in order.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The term's name in agent files.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => stringify!($name),)*
                }
            }
        }
    };
}

terms! {
    // The move. A search adds these up over all its moves.

    /// The rows that the move sends, by the default attack table.
    Attack = attack,
    /// 1 for one line with no spin.
    Single = single,
    /// 1 for two lines with no spin.
    Double = double,
    /// 1 for three lines with no spin.
    Triple = triple,
    /// 1 for four lines.
    Tetris = tetris,
    /// 1 for one line with a full spin.
    SpinSingle = spin_single,
    /// 1 for two lines with a full spin.
    SpinDouble = spin_double,
    /// 1 for three lines with a full spin.
    SpinTriple = spin_triple,
    /// 1 for any lines with a mini spin.
    MiniSpin = mini_spin,
    /// 1 if the board is left empty.
    PerfectClear = perfect_clear,
    /// 1 for a T that clears no line with a spin.
    WastedT = wasted_t,
    /// 1 for an I that clears fewer than four lines.
    WastedI = wasted_i,
    /// For a spin or a tuck, the rows that the piece is soft dropped from row 20.
    SoftDrop = soft_drop,

    // What the move leaves, apart from the board.

    /// 1 if the last clear was a tetris or a spin.
    BackToBack = back_to_back,
    /// The moves in a row that have cleared lines, up to 6.
    Combo = combo,
    /// 1 if a T is in hold.
    HeldT = held_t,
    /// 1 if an I is in hold.
    HeldI = held_i,
    /// If a T-slot would clear two lines or more, the pieces to place before a T is likely to come.
    SlotWait = slot_wait,

    // The board as the move leaves it.

    /// The height of the highest column.
    MaxHeight = max_height,
    /// How far that is above 10.
    HeightAbove10 = height_above_10,
    /// How far that is above 15.
    HeightAbove15 = height_above_15,
    /// How far the highest of the four middle columns, where pieces appear, is above 12.
    MiddleAbove12 = middle_above_12,
    /// 1 if the first T-slot is flat, and would clear no line.
    FlatSlot0 = flat_slot_0,
    /// 1 if it is flat, and would clear one line.
    FlatSlot1 = flat_slot_1,
    /// 1 if it is flat, and would clear two lines.
    FlatSlot2 = flat_slot_2,
    /// 1 if it is upright, and would clear no line.
    UprightSlot0 = upright_slot_0,
    /// 1 if it is upright, and would clear one line.
    UprightSlot1 = upright_slot_1,
    /// 1 if it is upright, and would clear two lines.
    UprightSlot2 = upright_slot_2,
    /// 1 if it is upright, and would clear three lines.
    UprightSlot3 = upright_slot_3,
    /// 1 if clearing the first T-slot leaves a second.
    SecondSlot = second_slot,
    /// The lines that the second would clear.
    SecondSlotLines = second_slot_lines,

    // The board after playing each of the two T-slots that clears two lines or more.

    /// Empty cells with a filled cell somewhere above.
    Holes = holes,
    /// Holes beside a cell that is open to the sky.
    Overhangs = overhangs,
    /// Rows that hold a hole.
    RowsWithHoles = rows_with_holes,
    /// Filled cells with a hole somewhere below.
    HoleDepth = hole_depth,
    /// The rows in which a cell covers one of the highest holes.
    TopHoleDepth = top_hole_depth,
    /// Changes between filled and empty along the rows of the stack, with the walls filled.
    RowTransitions = row_transitions,
    /// The square of an eighth of the sum of the heights, with that eighth rounded down.
    TotalHeightSquared = total_height_squared,
    /// The rows, up to 4, that lack only a cell of the well with nothing above it. The well is the first
    /// of the lowest columns.
    ReadyRows = ready_rows,
    /// Up to 4 more such rows.
    MoreReadyRows = more_ready_rows,
    /// 1 if there are four such rows.
    TetrisReady = tetris_ready,
    /// 1 if there is such a row, and the well is at a wall.
    WellAtWall = well_at_wall,
    /// The same, one column from a wall.
    WellOneIn = well_one_in,
    /// The same, two columns from a wall.
    WellTwoIn = well_two_in,
    /// The same, three columns from a wall.
    WellThreeIn = well_three_in,
    /// The sum of the steps in height between neighbours. For this and the next four terms, the well
    /// takes the height of the column to its left, or else to its right.
    Bumpiness = bumpiness,
    /// The sum of the squares of the steps between columns, each taken as at most 8.
    BumpinessSquared = bumpiness_squared,
    /// The steps of 1.
    StepsOf1 = steps_of_1,
    /// The columns that are two or more below both neighbours. A wall is high.
    Pits = pits,
    /// How much deeper than two the pits are, in all.
    PitDepth = pit_depth,
    /// 1 if a row lacks only a cell that is open to the sky, between the tops of two columns. One
    /// overhang makes that a T-slot.
    Notch = notch,
    /// On a checkerboard, how many more cells of one colour than of the other the heights cover.
    Parity = parity,
}
