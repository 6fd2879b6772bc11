//! `lanefall dataset`

use std::path::PathBuf;

use clap::Args;
use serde_json::json;

use super::arguments::Flags;
use super::file_names::{Contents, check_extension};
use super::flags::{GameFlags, WorkFlags};
use super::idle_flags::{self, Player, no_effect};
use super::interrupt;
use super::output::{self, Output, progress_bar};
use crate::error::{Error, Result};
use crate::fit::options::DatasetOptions;
use crate::fit::{DatasetBuilder, FitError};
use crate::view::numbers::counted;
use crate::{AgentFile, atomic};

/// Write surfaces without holes from an agent's games, labelled by its search, for `fit`
///
/// The rules are `nes`, with the agent's level and tap rate, unless --rules says otherwise.
/// Games are played greedily, for 100 lines.
#[derive(Args)]
#[command(after_help = "Example:\n  lanefall dataset nes --level 19 --depth 1 --out level_19.csv")]
pub(super) struct Dataset {
    /// A built-in agent or an agent file
    agent: PathBuf,

    /// The CSV file to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,

    #[command(flatten)]
    options: Flags<DatasetOptions>,

    #[command(flatten)]
    game: GameFlags,

    #[command(flatten)]
    work: WorkFlags,
}

impl Dataset {
    pub fn run(self, out: &mut Output) -> Result<()> {
        let agent = AgentFile::open(&self.agent)?;
        let usual = DatasetBuilder::new(&agent).rules();
        let agent = self.game.play.apply_to(agent.with_rules(usual))?;
        let rules = agent.rules();
        let builder = (DatasetBuilder::new(&agent).with_backend(self.work.backend()))
            .with_rules(rules)
            .with_surfaces(self.options.surfaces)
            .with_game(&self.game);
        // A board is labelled with no preview, so only the hold of the greedy games can use one.
        let is_deep = agent.search().depth() > 1;
        let is_unused = self.game.play.rules.preview.is_some() && is_deep && !rules.has_hold();
        no_effect("--preview", is_unused, "the games are greedy, and a label is for no preview");
        let player = Player::of(&agent, rules);
        idle_flags::warn_of_search(
            &self.game.play,
            rules.with_preview(0).unwrap_or(rules),
            &[player],
        );
        idle_flags::warn_of_seed(&self.game, rules);
        output::warn(builder.game.killscreen_warning(rules));
        atomic::check_outputs([&self.out], [&self.agent])?;
        check_extension(&self.out, Contents::Csv)?;
        interrupt::catch()?;

        // The bar fills once while the surfaces are found, and again while they are labelled.
        let bar = progress_bar(builder.surface_count(), "surfaces");
        let arena = &mut self.work.arena()?;
        let result = interrupt::or_exit(|| {
            builder.build_with_progress(arena, |done| {
                bar.set_position(if done.labelled > 0 { done.labelled } else { done.found });
                interrupt::check()
            })
        });
        drop(bar);
        if matches!(result, Err(FitError::Interrupted)) {
            return Err(Error::failed(interrupt::NOTHING_WRITTEN));
        }
        let data = result?;
        data.save(&self.out)?;

        let found = data.rows().len() as u64;
        let short = if found < builder.surface_count() {
            ", which is all that the games showed"
        } else {
            ""
        };
        out.print(&json!({ "surfaces": found }), || {
            format!("Wrote {} to {}{short}.", counted(found, "surface"), self.out.display())
        })
    }
}
