//! The 95% confidence intervals. The tests beside this file check their coverage by simulation.

use lanefall_engine::Outcome;
use statrs::distribution::{Beta, ContinuousCDF, Gamma, StudentsT};

use super::Summary;

/// The probability in each tail outside a 95% confidence interval.
const TAIL: f64 = 0.025;

/// Below this many lines in all, it matters that lines come in whole numbers.
const FEW_LINES: f64 = 1000.0;

/// The interval of lines per death. It is Garwood's exact interval for a Poisson rate, widened if the
/// games vary more than exponentially distributed ones would, or if they cleared few lines.
pub(super) fn of_lines_per_death(
    outcomes: &[Outcome],
    lines: f64,
    deaths: f64,
) -> (f64, Option<f64>) {
    let mut low = lines / gamma_quantile(deaths + 1.0, 1.0 - TAIL);
    if deaths == 0.0 {
        return (low, None);
    }
    let mut high = lines / gamma_quantile(deaths, TAIL);
    if lines < FEW_LINES {
        let (least, most) = of_count_ratio(lines, deaths);
        (low, high) = (low.min(least), most.map_or(high, |most| high.max(most)));
    }
    // This widening uses the standard error of a ratio, which assumes nothing about the distribution.
    let estimate = lines / deaths;
    let residual = |game: &Outcome| game.lines as f64 - estimate * f64::from(game.died);
    let error = outcomes.iter().map(|game| residual(game).powi(2)).sum::<f64>().sqrt() / deaths;
    let spread = if lines > 0.0 { libm::exp(1.96 * error / estimate) } else { 1.0 };
    (low.min(estimate / spread), Some(high.max(estimate * spread)))
}

/// The interval of an agent's lines per death divided by those of a baseline that cleared some lines.
pub(super) fn of_ratio(agent: &Summary, baseline: &Summary) -> (f64, Option<f64>) {
    if agent.lines == 0 {
        return (0.0, agent.ci95.1.map(|high| high / baseline.ci95.0));
    }
    let exposure = agent.lines as f64 / baseline.lines as f64;
    let (low, high) = of_count_ratio(baseline.deaths as f64, agent.deaths as f64);
    let (low, high) = (exposure * low, high.map(|high| exposure * high));

    // That takes the lines as exact and the games as exponential. The agents' own intervals do not, so
    // the result is widened to those.
    let figures = |summary: &Summary| (summary.lines_per_death, summary.ci95);
    match of_quotient(figures(agent), figures(baseline)) {
        Some((_, least, most)) => (low.min(least), high.map(|high| high.max(most))),
        None => (low, high),
    }
}

/// The quotient of two positive estimates, and the ends of its interval, if both have closed intervals. This is Zou
/// and Donner's method of variance estimates recovery.
pub(crate) fn of_quotient(
    dividend: (Option<f64>, (f64, Option<f64>)),
    divisor: (Option<f64>, (f64, Option<f64>)),
) -> Option<(f64, f64, f64)> {
    let log_margins = |(estimate, (low, high)): (Option<f64>, (f64, Option<f64>))| {
        let estimate = estimate.filter(|&estimate| estimate > 0.0)?;
        Some((estimate, libm::log(estimate / low), libm::log(high? / estimate)))
    };
    let ((own, own_down, own_up), (other, other_down, other_up)) =
        (log_margins(dividend)?, log_margins(divisor)?);
    let factor = |first, second| libm::exp(libm::hypot(first, second));
    let ratio = own / other;
    Some((ratio, ratio / factor(own_down, other_up), ratio * factor(own_up, other_down)))
}

/// The interval of the ratio of two Poisson rates, from a count of each. Given their total, the first
/// count is binomial, and Clopper and Pearson's interval for its share converts to one for the ratio.
fn of_count_ratio(first: f64, second: f64) -> (f64, Option<f64>) {
    let odds =
        |a, b, p| Beta::new(a, b).ok().map(|beta| beta.inverse_cdf(p)).map(|x| x / (1.0 - x));
    (odds(first, second + 1.0, TAIL).unwrap_or(0.0), odds(first + 1.0, second, 1.0 - TAIL))
}

/// Clopper and Pearson's exact interval for the probability of a success.
pub(crate) fn of_share(successes: u64, failures: u64) -> (f64, f64) {
    let (low, high) = of_count_ratio(successes as f64, failures as f64);
    let share = |odds: f64| odds / (1.0 + odds);
    (share(low), high.map_or(1.0, share))
}

/// The total of one count over the total of another, from a pair of counts for each game. It has an
/// interval, by the standard error of a ratio, if there are two games or more and they differ.
pub(crate) fn of_rate(games: &[[u64; 2]]) -> (f64, Option<(f64, f64)>) {
    let [events, exposure] = [0, 1].map(|i| games.iter().map(|game| game[i]).sum::<u64>() as f64);
    let rate = events / exposure.max(1.0);
    let mean_exposure = exposure.max(1.0) / games.len().max(1) as f64;
    let residuals =
        games.iter().map(|game| (game[0] as f64 - rate * game[1] as f64) / mean_exposure);
    (rate, of_mean(residuals, 0.0).1.map(|(low, high)| ((rate + low).max(0.0), rate + high)))
}

/// The mean of some values, and its interval if there are two or more and not all are zero.
///
/// This is Student's interval, widened in two ways. Games are skewed, and for an exponential
/// distribution the margin must grow by 4 / n to keep its coverage; games that scored nothing do not
/// count toward that n. And the margin allows for one game that differs from the others by `unseen`.
pub(super) fn of_mean(
    values: impl ExactSizeIterator<Item = f64> + Clone,
    unseen: f64,
) -> (f64, Option<(f64, f64)>) {
    let count = values.len() as f64;
    let mean = values.clone().fold(0.0, |sum, value| sum + value) / count.max(1.0);
    let not_zero = values.clone().filter(|&value| value != 0.0).count() as f64;
    let ci95 = (count > 1.0 && not_zero > 0.0).then(|| {
        let variance = values.map(|value| (value - mean).powi(2)).sum::<f64>() / (count - 1.0);
        let plain = student_quantile(count - 1.0) * (variance / count).sqrt();
        let margin = libm::hypot(plain * (1.0 + 4.0 / not_zero), 2.0 * unseen / count);
        (mean - margin, mean + margin)
    });
    (mean, ci95)
}

/// How much of a figure an early loss would cost, if any game was capped, and otherwise 0. Capped games
/// are much alike, so a sample that happens to hold no loss shows far too little variance.
pub(super) fn early_loss(outcomes: &[Outcome], figure: fn(&Outcome) -> u64) -> f64 {
    let capped = outcomes.iter().filter(|game| !game.died);
    capped.clone().map(figure).sum::<u64>() as f64 / capped.count().max(1) as f64
}

/// How many standard errors a 95% interval reaches either way, when they are estimated with this much `freedom`.
pub(crate) fn student_quantile(freedom: f64) -> f64 {
    StudentsT::new(0.0, 1.0, freedom).map_or(f64::NAN, |student| student.inverse_cdf(1.0 - TAIL))
}

fn gamma_quantile(shape: f64, p: f64) -> f64 {
    Gamma::new(shape, 1.0).map_or(f64::NAN, |gamma| gamma.inverse_cdf(p))
}
