//! Draws a match in a terminal: two boards, side by side.

use indicatif::HumanCount;
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Stylize;
use ratatui::text::Line;
use ratatui::widgets::{Block, Padding, Paragraph, Wrap};

use super::match_thread::MatchSnapshot;
use super::terminal::{FIGURES, View, boxed, figure_line, keys};

/// Everything that one frame of a match shows.
pub(crate) struct MatchView<'a> {
    pub title: &'a str,
    pub snapshot: &'a MatchSnapshot,
    /// Moves a second, or `None` while paused.
    pub speed: Option<u32>,
    pub has_colour: bool,
}

impl MatchView<'_> {
    pub fn draw(&self, frame: &mut Frame<'_>) {
        let (area, keys) = (frame.area(), keys(frame.area()));
        let is_large = area.height >= 24 && area.width >= 2 * (22 + FIGURES);
        let (width, height) = if is_large { (22, 22) } else { (12, 12) };
        if area.height < height + 2 || area.width < 2 * (width + FIGURES) {
            let notes = vec![keys.into(), "The window is too small for the boards.".into()];
            let lines = [self.figures(0), self.figures(1), notes].concat();
            return frame.render_widget(Paragraph::new(lines).wrap(Wrap { trim: true }), area);
        }
        let body = 22.min(area.height - 2);
        let [title, body, help] =
            Layout::vertical([1, body, 1].map(Constraint::Length)).areas(area);
        let panels: [_; 4] =
            Layout::horizontal([width, FIGURES, width, FIGURES].map(Constraint::Length))
                .areas(body);
        let speed =
            self.speed.map_or("paused".into(), |speed| format!("{}/s", HumanCount(speed.into())));
        frame.render_widget(
            format!("{} · seed {} · {speed}", self.title, self.snapshot.seed).bold(),
            title,
        );
        frame.render_widget(keys.dim(), help);
        for (side, &[well, figures]) in panels.as_chunks().0.iter().enumerate() {
            let view = View {
                title: self.title,
                scene: &self.snapshot.sides[side].scene,
                contributions: &[],
                presses: &[],
                seed: self.snapshot.seed,
                speed: self.speed,
                has_colour: self.has_colour,
            };
            let lines = if is_large { view.large_well() } else { view.small_well() };
            frame.render_widget(Paragraph::new(lines).block(boxed()), Rect { height, ..well });
            let text =
                Paragraph::new([self.figures(side), view.queue(body.height.into())].concat());
            frame.render_widget(text.block(Block::new().padding(Padding::horizontal(1))), figures);
        }
    }

    fn figures(&self, index: usize) -> Vec<Line<'static>> {
        let (side, outcome) =
            (&self.snapshot.sides[index], self.snapshot.sides[index].scene.outcome);
        let state = match self.snapshot.winner {
            Some(winner) => {
                if winner == index {
                    "won"
                } else {
                    "lost"
                }
            }
            None => {
                if self.snapshot.is_over {
                    "drawn"
                } else {
                    "playing"
                }
            }
        };
        let figures = [
            ("Attack", HumanCount(side.totals.attack).to_string()),
            ("A piece", format!("{:.2}", side.totals.attack as f64 / outcome.pieces.max(1) as f64)),
            ("Incoming", side.pending.to_string()),
            ("Pieces", HumanCount(outcome.pieces).to_string()),
            ("Game", state.into()),
        ];
        [side.name.clone().bold().into()].into_iter().chain(figures.map(figure_line)).collect()
    }
}

#[cfg(test)]
mod tests {
    use lanefall_engine::unstable::versus::VersusRules;
    use lanefall_engine::{Search, WIDTH};
    use ratatui::Terminal;
    use ratatui::backend::TestBackend;

    use super::*;
    use crate::run::versus::default_rules;
    use crate::run::versus::matches::MatchGames;
    use crate::{AgentFile, Games};

    #[test]
    fn the_scenes_follow_a_match_to_its_end_in_a_window_of_any_size() {
        let names = ["versus", "dt20"].map(String::from);
        let files = names
            .each_ref()
            .map(|name| AgentFile::built_in(name).unwrap().with_search(Search::GREEDY));
        let games =
            MatchGames { games: Games::new(default_rules(), 0, 1), rules: VersusRules::BATTLETRIS };
        let mut game = games.start(0);
        let mut snapshot = MatchSnapshot::new(&names, &game, 0);
        while !snapshot.is_over {
            snapshot.step(&mut game, &files);
            for (side, player) in snapshot.sides.iter().zip(&game.players) {
                let scene = &side.scene;
                let row =
                    |y| (0..WIDTH).map(|x| u16::from(scene.is_filled(x, y)) << x).sum::<u16>();
                let rows =
                    (0..32).filter(|&y| !scene.is_full(y)).map(row).take_while(|&row| row != 0);
                assert_eq!(rows.collect::<Vec<_>>(), player.game().position().board().rows());
            }
        }
        assert!(snapshot.sides.iter().any(|side| side.totals.garbage > 10));

        let view =
            MatchView { title: "a match", snapshot: &snapshot, speed: None, has_colour: false };
        for (width, height) in
            (1..100).step_by(7).flat_map(|width| (0..26).map(move |y| (width, y)))
        {
            let mut terminal = Terminal::new(TestBackend::new(width, height)).unwrap();
            terminal.draw(|frame| view.draw(frame)).unwrap();
            let screen = terminal.backend().to_string();
            assert_eq!(screen.matches('╭').count() == 2, width >= 68 && height >= 14, "{screen}");
            if width >= 22 && height >= 14 {
                assert!(screen.contains("won") && screen.contains("lost"), "{screen}");
            }
        }
    }
}
