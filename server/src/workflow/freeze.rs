//! When a freeze holds.

use jiff::{
    Timestamp, ToSpan, ZonedDateTime,
    civil::{DateTime, Time, Weekday},
    fmt::strtime,
    tz::TimeZone,
};
use queuewright_schema::wire::Freeze;

enum Span {
    Once([DateTime; 2]),
    Weekly([(Weekday, Time); 2]),
}

fn parse(freeze: &Freeze) -> Result<(Span, TimeZone), String> {
    let zone = TimeZone::get(&freeze.time_zone)
        .map_err(|_| format!("`{}` is not a time zone such as Europe/Berlin or UTC.", freeze.time_zone))?;
    let weekly = |text: &str| {
        let parts = strtime::parse("%A %H:%M", text).ok()?;
        Some((parts.weekday()?, parts.to_time().ok()?))
    };
    let once = |text: &str| DateTime::strptime("%Y-%m-%dT%H:%M", text).ok();
    let (from, until) = (&freeze.from, &freeze.until);
    match (weekly(from).zip(weekly(until)), once(from).zip(once(until))) {
        (Some((from, until)), _) if from != until => Ok((Span::Weekly([from, until]), zone)),
        (_, Some((from, until))) if from < until => Ok((Span::Once([from, until]), zone)),
        (None, None) => Err(format!(
            "A freeze cannot run from `{from}` until `{until}`. Write both like `Friday 16:00`, or both like `2027-12-20T18:00`."
        )),
        _ => Err(format!("The freeze from {from} until {until} does not end after it starts.")),
    }
}

pub fn check(freeze: &Freeze) -> Result<(), String> {
    parse(freeze).map(drop)
}

/// When the freeze ends, if it holds now.
pub fn end(freeze: &Freeze, now: Timestamp) -> Result<Option<ZonedDateTime>, String> {
    let (span, zone) = parse(freeze)?;
    let local = zone.to_datetime(now);
    let [from, until] = match span {
        Span::Once(ends) => ends,
        Span::Weekly([from, until]) => {
            let next = |after: DateTime, (day, time): (Weekday, Time)| {
                let same_week = after.date().saturating_add(after.weekday().until(day).days()).to_datetime(time);
                if same_week > after { same_week } else { same_week.saturating_add(1.week()) }
            };
            let start = next(local.saturating_sub(1.week()), from);
            [start, next(start, until)]
        }
    };
    (from <= local && local < until)
        .then(|| zone.to_zoned_datetime(until))
        .transpose()
        .map_err(|error| error.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn freeze(from: &str, until: &str) -> Freeze {
        Freeze { reason: String::new(), from: from.into(), until: until.into(), time_zone: "Europe/Berlin".into() }
    }

    fn end_at(freeze: &Freeze, now: &str) -> Option<String> {
        end(freeze, now.parse().unwrap()).unwrap().map(|end| end.timestamp().to_string())
    }

    #[test]
    fn a_weekend_is_frozen_by_the_local_clock_also_when_that_is_put_forward() {
        let weekend = freeze("Friday 16:00", "Monday 08:00");
        assert_eq!(end_at(&weekend, "2027-03-26T14:59:00Z"), None);
        for now in ["2027-03-26T15:00:00Z", "2027-03-28T12:00:00Z", "2027-03-29T05:59:00Z"] {
            assert_eq!(end_at(&weekend, now).as_deref(), Some("2027-03-29T06:00:00Z"), "{now}");
        }
        assert_eq!(end_at(&weekend, "2027-03-29T06:00:00Z"), None);
    }

    #[test]
    fn a_freeze_can_leave_just_a_gap_in_the_week_or_happen_once() {
        let but_tuesday_morning = freeze("Tuesday 12:00", "Tuesday 09:00");
        assert_eq!(end_at(&but_tuesday_morning, "2027-01-05T09:00:00Z"), None);
        assert_eq!(end_at(&but_tuesday_morning, "2027-01-05T11:00:00Z").as_deref(), Some("2027-01-12T08:00:00Z"));
        let year_end = freeze("2027-12-20T18:00", "2028-01-03T08:00");
        assert_eq!(end_at(&year_end, "2027-12-24T00:00:00Z").as_deref(), Some("2028-01-03T07:00:00Z"));
        assert_eq!(end_at(&year_end, "2028-12-24T00:00:00Z"), None);
    }

    #[test]
    fn a_freeze_that_could_never_hold_is_refused() {
        for (from, until) in [
            ("Friday 16:00", "2028-01-03T08:00"),
            ("Friday 16:00", "Friday 16:00"),
            ("2028-01-03T08:00", "2027-01-03T08:00"),
            ("soon", "later"),
        ] {
            assert!(check(&freeze(from, until)).is_err(), "{from} to {until}");
        }
    }
}
