//! Internals for Lanefall's own crates. **Anything here may change in any release.**

pub use crate::board::set_bits;
pub use crate::board::shape::MAX_DROPS;
pub use crate::eval::kinds::buttons::can_press_buttons;
pub use crate::eval::scored::Scored;
pub use crate::eval::{Contribution, network_value};
pub use crate::features::feature_after;
pub use crate::game::input::{Buttons, Input, Inputs, TickGame, inputs};
pub use crate::game::{
    advance, column_heights, deal, game_at, placements_including_losing, play_unchecked,
    position_on, possible_pieces, probabilities, replace_piece, with_lines,
};
pub use crate::image::{BoardSettings, CRC, PlaySettings, write_image, write_image_for_board};
#[cfg(feature = "simd")]
pub use crate::kernel::count::evaluations_on_this_thread;
pub use crate::rules::gravity::RowsPerTap;
pub use crate::rules::movegen::pose::Pose;
pub use crate::rules::scoring::points;
pub use crate::search::batch::BatchAgent;
#[cfg(feature = "simd")]
pub use crate::search::classic_games::ClassicGames;
pub use crate::search::expectimax::Executor;
pub use crate::search::games::{BatchGame, BatchStepper, LANES, can_step_together};
pub use crate::search::reaction::Plan;
pub use crate::search::{
    buttons_pressed, choose_unless_stopped, contributions, cycles_per_piece, plan, rank_one,
    step_with_executor,
};

/// What the host needs to store and to train models other than a weighted sum.
pub mod learned {
    pub use crate::eval::kinds::Kind;
    pub use crate::eval::kinds::surface::surface_value;
    pub use crate::eval::kinds::table::write_table;
    pub use crate::eval::{open, reopen};
    pub use crate::features::measure;
    pub use crate::model::buttons::{BUTTONS, CELLS};
    pub use crate::model::dqn::{LEAST_SHIFT, input_number};
    pub use crate::model::layers::{MAX_LAYERS, MAX_WIDTH, write_layer};
    pub use crate::model::surface::{
        MAX_TREES, Node, PREDICTORS, predictors, write_weighted_surface,
    };
    pub use crate::model::table::{MAX_MODELS, Threshold};
    pub use crate::model::windows::{MAX_OUTPUT, MAX_ROW_WEIGHT, WINDOWS};
}

/// What the host needs to compile the features that an agent file defines, and to weigh them.
pub mod custom {
    pub use crate::features::program::{
        Address, Checker, Fault, Fold, Input, Instruction, Interval, Name, Operand, Operator,
        Pattern, Program, Span,
    };
    pub use crate::model::custom::write_custom;
}

/// What the host needs to store and to train a value network.
pub mod network {
    pub use crate::board::columns::Columns;
    pub use crate::model::value_network::hidden::{MAX_WIDTH, is_width};
    pub use crate::model::value_network::inputs::{INPUTS, InputSet};
    pub use crate::model::value_network::{BLOCK, Header, OUTPUT_SHIFT};
    pub use crate::search::network_headers;
    #[cfg(feature = "simd")]
    pub use crate::search::training::{BestTwo, Candidate, best_two, input_rows};
}

/// What the host needs to write an agent as C.
#[cfg(feature = "simd")]
pub mod symbolic {
    pub use crate::features::symbolic::{
        SymbolicFold, symbolic_apply, symbolic_fold, symbolic_move,
    };
    pub use crate::search::symbolic::{WeightedSum, symbolic_inputs};
    pub use crate::simd::symbolic::{Operation, Operator, Recorder, Symbol};
}

/// Versus play: garbage, matches, the terms of its evaluator, and the beam search.
pub mod versus {
    pub use crate::features::versus::{Term, measure_terms};
    pub use crate::game::versus::{
        HoleSource, Match, Player, RandomHoles, Totals, VersusRules, presses,
    };
    pub use crate::game::{chain, game_on, with_bag, with_chain};
    pub use crate::model::versus::inputs::TABLE_SIZES;
    pub use crate::model::versus::network::VersusHeader;
    pub use crate::rules::attack::AttackTable;
    pub use crate::search::beam::{BeamState, NARROW_BEAM, WORDS_PER_STATE};
    pub use crate::search::foresight::{Budget, Memory};
    #[cfg(feature = "simd")]
    pub use crate::search::versus_training::{LineEnd, appraise, line_ends};
    pub use crate::search::{foresee, queue_width};
}

/// What the host needs for environments, in which a model outside the engine chooses the moves.
pub mod environment {
    pub use crate::board::columns::Columns;
    pub use crate::game::input::Steering;
    pub use crate::game::snapshot::Snapshot;
    pub use crate::game::unchecked::{columns, hold_alternative, lock, straight_drop, survives};
    #[cfg(feature = "simd")]
    pub use crate::kernel::measure::{
        LaneRecord, Measured, RECORD_FEATURES, TableRow, has_classic_drops, has_low_stack,
        measure_boards, measure_drops, transpose_rows,
    };
}
