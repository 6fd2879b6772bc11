//! Draws a game in a terminal of any size, with or without colour.

use indicatif::HumanCount;
use lanefall_engine::unstable::Contribution;
use lanefall_engine::{Piece, RuleSet, WIDTH};
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::{Color, Style, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, BorderType, Padding, Paragraph, Wrap};

use super::Scene;
use super::presses::{self, Press};
use super::scene::{COLOURS, Colour, GARBAGE, blend, preview_cells};

const KEYS: &str = "p pause · s step · + faster · - slower · space restart · q quit";
const FEW_KEYS: &str = "p s + - space q";

/// Widths in characters: of the panel of figures, of the panel of contributions without its bars,
/// of the narrowest panel of buttons, and of the longest bar.
pub(super) const FIGURES: u16 = 22;
const CONTRIBUTIONS: u16 = 32;
const BUTTONS: u16 = 23;
const BAR: usize = 6;

/// Everything that one frame of `lanefall watch` shows.
pub(crate) struct View<'a> {
    /// The names of the agent and its rules. The caller has removed any control characters.
    pub title: &'a str,
    pub scene: &'a Scene,
    pub contributions: &'a [Contribution],
    /// The frames of the falling piece so far, if the agent presses buttons.
    pub presses: &'a [Press],
    pub seed: u64,
    /// Moves a second, or `None` while paused.
    pub speed: Option<u32>,
    pub has_colour: bool,
}

impl View<'_> {
    pub fn draw(&self, frame: &mut Frame<'_>) {
        let (area, rows) = (frame.area(), u16::from(self.scene.height));
        // A cell is two characters wide if there is room. Otherwise a character holds two cells,
        // one above the other.
        let is_large = area.height >= rows + 4 && area.width >= 22 + FIGURES;
        let (width, height) = if is_large { (22, rows + 2) } else { (12, rows.div_ceil(2) + 2) };
        let keys = keys(area);
        if area.height < height + 2 || area.width < width + FIGURES {
            let lines = [
                self.figures(),
                vec![keys.into(), "The window is too small for the board.".into()],
            ]
            .concat();
            return frame.render_widget(Paragraph::new(lines).wrap(Wrap { trim: true }), area);
        }
        let body = height.max(22).min(area.height - 2);
        let [title, body, help] =
            Layout::vertical([1, body, 1].map(Constraint::Length)).areas(area);
        let [well, figures, reasons] = Layout::horizontal([
            Constraint::Length(width),
            Constraint::Length(FIGURES),
            Constraint::Max(CONTRIBUTIONS + 2 * BAR as u16 + 2),
        ])
        .areas(body);
        frame.render_widget(self.title.bold(), title);
        frame.render_widget(keys.dim(), help);
        let lines = if is_large { self.large_well() } else { self.small_well() };
        frame.render_widget(Paragraph::new(lines).block(boxed()), Rect { height, ..well });
        let side = Paragraph::new([self.figures(), self.queue(usize::from(body.height))].concat());
        frame.render_widget(side.block(Block::new().padding(Padding::horizontal(1))), figures);
        if !self.presses.is_empty() && reasons.width >= BUTTONS {
            let block = boxed().title(" Buttons ").padding(Padding::horizontal(1));
            let panel = Paragraph::new(presses::panel(self.presses)).block(block);
            frame.render_widget(panel, Rect { width: reasons.width.min(CONTRIBUTIONS), ..reasons });
        } else if reasons.width >= CONTRIBUTIONS {
            let block = boxed().title(" Why this move ").padding(Padding::horizontal(1));
            frame.render_widget(Paragraph::new(self.reasons(reasons.width)).block(block), reasons);
        }
    }

    fn colour(&self, [red, green, blue]: Colour) -> Color {
        if self.has_colour { Color::Rgb(red, green, blue) } else { Color::Reset }
    }

    fn cell_colour(&self, x: usize, y: usize) -> Option<Color> {
        let own = self.scene.cell(x, y).map_or(GARBAGE, |piece| COLOURS[piece as usize]);
        let own = self.scene.is_filled(x, y).then_some(own)?;
        Some(self.colour(if self.scene.is_full(y) { blend(own, [255; 3]) } else { own }))
    }

    pub(super) fn large_well(&self) -> Vec<Line<'static>> {
        let cell = |x, y| match self.cell_colour(x, y) {
            None => " ·".dim(),
            Some(colour) => if self.scene.is_new(x, y) { "▒▒" } else { "██" }.fg(colour),
        };
        (0..self.scene.height.into())
            .rev()
            .map(|y| (0..WIDTH).map(|x| cell(x, y)).collect())
            .collect()
    }

    pub(super) fn small_well(&self) -> Vec<Line<'static>> {
        let cells = |x, y| match [y + 1, y].map(|y| self.cell_colour(x, y)) {
            [None, None] => Span::raw(" "),
            [Some(upper), None] => "▀".fg(upper),
            [None, Some(lower)] => "▄".fg(lower),
            [Some(upper), Some(lower)] if upper == lower => "█".fg(upper),
            [Some(upper), Some(lower)] => "▀".fg(upper).bg(lower),
        };
        (0..self.scene.height.into())
            .step_by(2)
            .rev()
            .map(|y| (0..WIDTH).map(|x| cells(x, y)).collect())
            .collect()
    }

    fn figures(&self) -> Vec<Line<'static>> {
        let outcome = self.scene.outcome;
        let speed = match self.speed {
            _ if outcome.died => "lost".into(),
            _ if self.scene.is_over => "capped".into(),
            None => "paused".into(),
            Some(speed) => format!("{}/s", HumanCount(speed.into())),
        };
        let counts = [
            ("Score", outcome.score),
            ("Lines", outcome.lines),
            ("Level", outcome.level.into()),
            ("Pieces", outcome.pieces),
        ];
        let has_levels = self.scene.rules.set() != RuleSet::Classic;
        counts
            .into_iter()
            .filter(|&(name, _)| has_levels || name != "Level")
            .map(|(name, count)| (name, HumanCount(count).to_string()))
            .chain([("Seed", self.seed.to_string()), ("Speed", speed)])
            .map(figure_line)
            .collect()
    }

    /// Draws the coming pieces, as many as fit in a panel of `rows` lines, with the held piece
    /// beside the first. Each is left out under rules that have none.
    pub(super) fn queue(&self, rows: usize) -> Vec<Line<'static>> {
        let row = |piece: Option<Piece>, y| {
            let cell = |x| {
                if piece.into_iter().flat_map(preview_cells).any(|cell| cell == [x, y]) {
                    "██"
                } else {
                    "  "
                }
            };
            let style = piece.map_or(Style::new(), |piece| {
                Style::new().fg(self.colour(COLOURS[piece as usize]))
            });
            Span::styled((0..5).map(cell).collect::<String>(), style)
        };
        let Scene { rules, coming, held, .. } = self.scene;
        let (has_next, has_hold) = (rules.preview() > 0, rules.has_hold());
        let (heading, count) = match (has_next, has_hold) {
            (true, true) => ("Next      Hold", coming.len()),
            (true, false) => ("Next", coming.len()),
            (false, true) => ("Hold", 1),
            (false, false) => return Vec::new(),
        };
        let mut lines = vec![Line::default(), Line::from(heading.dim())];
        for (nth, &piece) in coming.iter().take(count.min(rows.saturating_sub(7) / 3)).enumerate() {
            let held = held.filter(|_| nth == 0);
            let [left, right] = if has_next { [Some(piece), held] } else { [held, None] };
            lines.extend([1, 0].map(|y| Line::from(vec![row(left, y), row(right, y)])));
            lines.push(Line::default());
        }
        lines
    }

    /// Draws a line for each feature: its value, and a bar for how much better or worse it makes
    /// the chosen move than an average placement.
    fn reasons(&self, width: u16) -> Vec<Line<'static>> {
        if self.contributions.is_empty() && self.scene.placed.is_some() {
            return vec!["This agent sees only cells.".dim().into()];
        }
        let half = (usize::from(width - CONTRIBUTIONS) / 2).clamp(2, BAR);
        let largest = self
            .contributions
            .iter()
            .fold(f64::MIN_POSITIVE, |largest, one| one.gain.abs().max(largest));
        let line = |&Contribution { name, value, gain }: &_| {
            let bar = "■".repeat((gain.abs() / largest * half as f64).round() as usize);
            let (against, behind) = if gain < 0.0 { (&bar[..], "") } else { ("", &bar[..]) };
            Line::from(vec![
                format!("{name:<18.18}").into(),
                format!("{value:>4} ").bold(),
                format!("{against:>half$}").fg(self.colour(COLOURS[Piece::Z as usize])),
                "│".dim(),
                behind.to_owned().fg(self.colour(COLOURS[Piece::S as usize])),
            ])
        };
        let heading = format!("{:<17}value {:>half$}│+", "feature", "−");
        [heading.dim().into()].into_iter().chain(self.contributions.iter().map(line)).collect()
    }
}

/// The help on the keys, as much of it as fits.
pub(super) fn keys(area: Rect) -> &'static str {
    if usize::from(area.width) >= KEYS.chars().count() { KEYS } else { FEW_KEYS }
}

/// A line of the panel of figures.
pub(super) fn figure_line((name, figure): (&'static str, String)) -> Line<'static> {
    Line::from(vec![name.dim(), format!(" {figure:>0$}", 19 - name.len()).bold()])
}

pub(super) fn boxed() -> Block<'static> {
    Block::bordered().border_type(BorderType::Rounded).border_style(Style::new().dim())
}

#[cfg(test)]
mod tests {
    use lanefall_engine::unstable::contributions;
    use lanefall_engine::{Game, GameId};
    use ratatui::Terminal;
    use ratatui::backend::TestBackend;

    use super::*;
    use crate::AgentFile;

    /// A stored sample, so that the snapshots outlast any change of the built-in agents.
    const STORED_GUIDELINE: &str =
        concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/guideline-v1.toml");

    /// Draws an agent's game after 30 moves, in a terminal of each size.
    fn screens(name: &str, has_colour: bool, sizes: &[(u16, u16)]) -> Vec<TestBackend> {
        let file = AgentFile::open(name).unwrap();
        let (agent, mut game) = (file.agent(), Game::new(file.rules(), GameId::new(0, 0)));
        let (mut scene, mut reasons) = (Scene::new(&game), Vec::new());
        for _ in 0..30 {
            let (position, played) = (*game.position(), game.step(&agent));
            reasons = played
                .into_iter()
                .flat_map(|played| contributions(&agent, &position, played.placement()))
                .collect();
            scene.follow(&game, played);
        }
        let view = View {
            title: file.name().unwrap(),
            scene: &scene,
            contributions: &reasons,
            presses: &[],
            seed: 0,
            speed: Some(5),
            has_colour,
        };
        let screen = |&(width, height): &_| {
            let mut terminal = Terminal::new(TestBackend::new(width, height)).unwrap();
            terminal.draw(|frame| view.draw(frame)).unwrap();
            terminal.backend().clone()
        };
        sizes.iter().map(screen).collect()
    }

    #[test]
    fn the_view_matches_its_snapshots() {
        let all = [
            screens(STORED_GUIDELINE, false, &[(90, 24), (44, 16), (24, 9)]),
            screens("dqn", false, &[(80, 24)]),
        ]
        .concat();
        let drawn: String = all.iter().map(|screen| format!("{screen}\n")).collect();
        assert!(drawn == include_str!("../../tests/data/watch.txt"), "\n{drawn}");
    }

    #[test]
    fn only_what_the_rules_have_is_shown() {
        for (name, expected) in [
            ("dt20", [false, false, false]),
            ("dqn", [true, false, false]),
            ("neuro", [true, true, false]),
            ("guideline", [true, true, true]),
        ] {
            let screen = screens(name, false, &[(90, 24)])[0].to_string();
            assert_eq!(
                ["Level", "Next", "Hold"].map(|word| screen.contains(word)),
                expected,
                "{name}"
            );
        }
    }

    #[test]
    fn the_buttons_are_shown_as_they_are_pressed() {
        let file = AgentFile::open("conv-buttons").unwrap();
        let game = Game::new(file.rules(), GameId::new(0, 0));
        let (scene, all) = (Scene::new(&game), presses::next_move(&file.agent(), &game));
        let view = View {
            title: "",
            scene: &scene,
            contributions: &[],
            presses: &all,
            seed: 0,
            speed: None,
            has_colour: false,
        };
        let mut terminal = Terminal::new(TestBackend::new(80, 24)).unwrap();
        terminal.draw(|frame| view.draw(frame)).unwrap();
        // A piece that has found its column is brought down.
        let (drawn, last) = (terminal.backend().to_string(), all.len() - 1);
        assert!(drawn.contains(" ←  → [↓] ↺  ↻ "), "{drawn}");
        assert!(drawn.contains(&format!("{last}  down")), "{drawn}");
    }

    #[test]
    fn it_uses_colour_only_when_it_may() {
        for has_colour in [false, true] {
            let is_coloured = |screen: &TestBackend| {
                screen
                    .buffer()
                    .content()
                    .iter()
                    .any(|cell| (cell.fg, cell.bg) != (Color::Reset, Color::Reset))
            };
            let all = screens("dt20", has_colour, &[(80, 24), (40, 14)]);
            assert!(all.iter().all(|screen| is_coloured(screen) == has_colour));
        }
    }

    #[test]
    fn a_window_of_any_size_shows_the_score_if_it_can() {
        let sizes: Vec<_> = (1..100)
            .step_by(3)
            .flat_map(|width| (0..26).map(move |height| (width, height)))
            .collect();
        for (screen, (width, height)) in screens("neuro", true, &sizes).iter().zip(&sizes) {
            assert_eq!(
                screen.to_string().contains("Score"),
                *width >= 5 && *height >= 1,
                "{width} by {height}"
            );
        }
    }
}
