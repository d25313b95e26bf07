//! Slows down password guessing, name by name.

use std::{
    collections::HashMap,
    sync::Mutex,
    time::{Duration, Instant},
};

use crate::sha256;

const FREE_ATTEMPTS: u32 = 5;
/// Short, because anyone can make a name wait by guessing at it.
const LONGEST_WAIT: Duration = Duration::from_secs(60);
const FORGOTTEN_AFTER: Duration = Duration::from_secs(15 * 60);

#[derive(Default)]
pub struct Throttle(Mutex<HashMap<String, (u32, Instant)>>);

impl Throttle {
    /// Counts an attempt before its result is known, so that parallel guesses count too.
    /// The error is how long to wait.
    pub fn admit(&self, name: &str, now: Instant) -> Result<(), Duration> {
        let mut names = self.0.lock().unwrap();
        names.retain(|_, (_, last)| now.duration_since(*last) < FORGOTTEN_AFTER);
        let (attempts, last) = names.entry(key(name)).or_insert((0, now));
        if let Some(excess) = attempts.checked_sub(FREE_ATTEMPTS) {
            let pause = Duration::from_secs(5 << excess.min(8)).min(LONGEST_WAIT);
            let wait = (*last + pause).duration_since(now);
            if !wait.is_zero() {
                return Err(wait);
            }
        }
        (*attempts, *last) = (*attempts + 1, now);
        Ok(())
    }

    pub fn forgive(&self, name: &str) {
        self.0.lock().unwrap().remove(&key(name));
    }
}

/// Of a fixed size, however long the name that was sent.
fn key(name: &str) -> String {
    sha256(&name.to_ascii_lowercase())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_wait_doubles_up_to_a_minute() {
        let (throttle, mut now) = (Throttle::default(), Instant::now());
        for _ in 0..FREE_ATTEMPTS {
            assert_eq!(throttle.admit("editor", now), Ok(()));
        }
        for seconds in [5, 10, 20, 40, 60, 60] {
            assert_eq!(throttle.admit("Editor", now), Err(Duration::from_secs(seconds)));
            now += Duration::from_secs(seconds);
            assert_eq!(throttle.admit("editor", now), Ok(()));
        }
        assert_eq!(throttle.admit("approver", now), Ok(()));
        throttle.forgive("editor");
        assert_eq!(throttle.admit("editor", now), Ok(()));
    }
}
