//! Times commands against each other, and measures their memory.

use std::io::{self, Write};
use std::process::{Command, Stdio};
use std::time::Instant;

/// Something to time.
pub type Job<'a> = &'a dyn Fn() -> io::Result<()>;

/// A job's seconds in each round.
pub struct Times(Vec<f64>);

impl Times {
    pub fn median(&self) -> f64 {
        let mut sorted = self.0.clone();
        sorted.sort_by(f64::total_cmp);
        sorted[sorted.len() / 2]
    }

    /// The median of the ratios within each round. A shared machine changes speed between rounds.
    pub fn over(&self, other: &Self) -> f64 {
        Self(self.0.iter().zip(&other.0).map(|(own, other)| own / other).collect()).median()
    }

    pub fn plus(&self, seconds: f64) -> Self {
        Self(self.0.iter().map(|own| own + seconds).collect())
    }
}

/// The jobs take turns, after one round that warms the caches.
pub fn race<const N: usize>(rounds: usize, jobs: [Job<'_>; N]) -> io::Result<[Times; N]> {
    jobs.iter().try_for_each(|job| job())?;
    let mut times = [const { Times(Vec::new()) }; N];
    for _ in 0..rounds {
        for (job, times) in jobs.iter().zip(&mut times) {
            let start = Instant::now();
            job()?;
            times.0.push(start.elapsed().as_secs_f64());
        }
    }
    Ok(times)
}

/// Runs a command to its end. Its output goes to a pipe, since a program may cut corners for `/dev/null`.
pub fn run(command: &mut Command) -> io::Result<Vec<u8>> {
    let output = command.stdin(Stdio::null()).stderr(Stdio::inherit()).output()?;
    match output.status.code() {
        Some(0 | 1 | 3) => Ok(output.stdout),
        _ => Err(io::Error::other(format!("{command:?} failed"))),
    }
}

/// A command's peak resident memory in MB, its seconds and its output. `feed` writes its standard input.
pub fn memory(
    command: &Command,
    feed: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<(f64, f64, Vec<u8>)> {
    let mut timed = Command::new("time");
    timed.args(["-f", "%M"]).arg(command.get_program()).args(command.get_args());
    let start = Instant::now();
    let mut child = timed.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    child.stdin.take().map(|mut stdin| feed(&mut stdin)).transpose()?;
    let output = child.wait_with_output()?;
    let kib =
        String::from_utf8_lossy(&output.stderr).lines().last().and_then(|line| line.parse::<f64>().ok());
    let kib = kib.ok_or_else(|| io::Error::other("GNU time gave no figure"))?;
    Ok((kib * 1024.0 / 1e6, start.elapsed().as_secs_f64(), output.stdout))
}
