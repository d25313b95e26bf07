//! A range of time cut into buckets. All times are in milliseconds.

use queuewright_schema::wire::{Bucket, Latency};

use crate::store::health::{checks::Point, latency::LatencySum};

const BUCKETS: usize = 90;

pub struct Strip {
    from: i64,
    pub width: f64,
}

impl Strip {
    pub fn new(from: i64, to: i64) -> Self {
        Self { from, width: (to - from) as f64 / BUCKETS as f64 }
    }

    /// Where each bucket begins, and where the last one ends. Those before `oldest` are empty.
    pub fn edges(&self, oldest: i64) -> Vec<i64> {
        (0..=BUCKETS).map(|index| (self.from + (index as f64 * self.width).round() as i64).max(oldest)).collect()
    }

    /// How many buckets have ended by then.
    fn ended_by(&self, time: i64) -> usize {
        (((time - self.from) as f64 / self.width) as usize).min(BUCKETS)
    }

    /// A step that is wider than a bucket fills each one that it covers.
    pub fn latencies(&self, sums: &[LatencySum]) -> Vec<Option<Latency>> {
        let mut buckets = vec![None; BUCKETS];
        for sum in sums {
            let first = self.ended_by(sum.since).min(BUCKETS - 1);
            let end = self.ended_by(sum.since + sum.step).max(first + 1);
            buckets[first..end]
                .fill(Some(Latency { mean_ms: sum.total_ms / f64::from(sum.polls), max_ms: sum.max_ms }));
        }
        buckets
    }
}

fn totals_at(points: &[Point], time: i64) -> [f64; 4] {
    let totals = |point: &Point| [point.ok, point.failing, point.stale, point.unknown].map(|total| total as f64);
    let next = points.partition_point(|point| point.at <= time);
    match (points[..next].last(), points.get(next)) {
        (Some(before), Some(after)) => {
            let (elapsed, whole) = ((time - before.at) as f64, (after.at - before.at) as f64);
            let [before, after] = [before, after].map(totals);
            std::array::from_fn(|status| before[status] + (after[status] - before[status]) * elapsed / whole)
        }
        (before, after) => before.or(after).map(totals).unwrap_or_default(),
    }
}

pub fn buckets(points: &[Point], edges: &[i64]) -> Vec<Bucket> {
    let totals: Vec<_> = edges.iter().map(|&edge| totals_at(points, edge)).collect();
    let bucket = |pair: &[[f64; 4]]| {
        let [ok, failing, stale, unknown] =
            std::array::from_fn(|status| (pair[1][status] - pair[0][status]).round() / 1000.0);
        Bucket { ok, failing, stale, unknown }
    };
    totals.windows(2).map(bucket).collect()
}
