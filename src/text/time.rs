//! The time stamps of the journal, klog and RFC 3339, to the second.

use jiff::Timestamp;

/// Seconds since 1970, in UTC. A stamp that has no year is placed in 1972, a leap year, until
/// [`Time::near`] gives it one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
pub(crate) struct Time(i64);

/// Time zones differ from UTC by a multiple of this many seconds.
pub(crate) const ZONE_STEP: i64 = 900;
const NO_YEAR: i64 = 1972;
const DAY: i64 = 86_400;
const DAYS_BEFORE_MONTH: [i64; 12] = [0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334];
const MONTHS: [&[u8; 3]; 12] =
    [b"Jan", b"Feb", b"Mar", b"Apr", b"May", b"Jun", b"Jul", b"Aug", b"Sep", b"Oct", b"Nov", b"Dec"];
const MONTH_OF_SUM: [usize; 32] = {
    let (mut table, mut month) = ([0; 32], 0);
    while month < 12 {
        table[(MONTHS[month][1].wrapping_add(MONTHS[month][2]) & 31) as usize] = month;
        month += 1;
    }
    table
};

#[inline]
fn two_digits(tens: u8, ones: u8) -> Option<i64> {
    let (tens, ones) = (tens.wrapping_sub(b'0'), ones.wrapping_sub(b'0'));
    (tens < 10 && ones < 10).then(|| i64::from(tens * 10 + ones))
}

/// Reads `03:04:05` as one word, with no branch for each digit.
#[inline]
fn clock(text: &[u8]) -> Option<i64> {
    let digits = u64::from_le_bytes(*text.first_chunk()?) ^ u64::from_le_bytes(*b"00:00:00");
    // Each byte is now a digit's value or 0, unless adding its headroom reaches its top bit.
    let headroom = u64::from_le_bytes([2, 9, 0, 5, 9, 0, 6, 9].map(|max| 0x7f - max));
    let pairs = digits.wrapping_mul(10).wrapping_add(digits >> 8);
    let part = |at: u32| (pairs >> at & 0xff) as i64;
    let is_clock = (digits | digits.wrapping_add(headroom)) & 0x8080_8080_8080_8080 == 0 && part(0) < 24;
    is_clock.then(|| part(0) * 3600 + part(24) * 60 + part(48))
}

/// How many digits eight bytes start with.
#[inline(always)]
pub(super) fn leading_digits(word: &[u8; 8]) -> usize {
    let each = |byte| u64::from_le_bytes([byte; 8]);
    // A digit is now at most 9, which is all that adding the headroom leaves below the top bit.
    let values = u64::from_le_bytes(*word) ^ each(b'0');
    ((values | values.wrapping_add(each(0x7f - 9))) & each(0x80)).trailing_zeros() as usize / 8
}

/// The text after a fraction of a second, if it starts with one.
#[inline]
fn past_fraction(text: &[u8]) -> &[u8] {
    let [b'.' | b',', rest @ ..] = text else { return text };
    let in_word = rest.first_chunk().map_or(0, leading_digits);
    &rest[in_word + rest[in_word..].iter().take_while(|byte| byte.is_ascii_digit()).count()..]
}

// The parsers run on every line, where a general date library would cost more than the search.
impl Time {
    /// Right for the years 1970 to 2099.
    #[inline]
    fn new(year: i64, month: i64, day: i64, seconds: i64) -> Option<Self> {
        let before = DAYS_BEFORE_MONTH.get(usize::try_from(month - 1).ok()?)?;
        let leap_days = (year - 1969 + i64::from(month > 2)) / 4;
        let days = (year - 1970) * 365 + leap_days + before + day - 1;
        ((1..=31).contains(&day) && (1970..2100).contains(&year)).then_some(Self(days * DAY + seconds))
    }

    /// Reads `Jan 02 03:04:05`, and returns what follows it too.
    #[inline]
    pub(super) fn journal(text: &[u8]) -> Option<(Self, &[u8])> {
        let &[a, b, c, b' ', d1, d2, b' ', ref rest @ ..] = text else { return None };
        // The sum of a month's last two letters tells it from the others.
        let month = MONTH_OF_SUM[usize::from(b.wrapping_add(c) & 31)];
        if MONTHS.get(month) != Some(&&[a, b, c]) {
            return None;
        }
        let month = month as i64 + 1;
        let day = two_digits(if d1 == b' ' { b'0' } else { d1 }, d2)?;
        Some((Self::new(NO_YEAR, month, day, clock(rest)?)?, past_fraction(&rest[8..])))
    }

    /// Reads klog's `0102 03:04:05`.
    #[inline]
    pub(super) fn klog(text: &[u8]) -> Option<Self> {
        let &[m1, m2, d1, d2, b' ', ref rest @ ..] = text else { return None };
        Self::new(NO_YEAR, two_digits(m1, m2)?, two_digits(d1, d2)?, clock(rest)?)
    }

    /// Reads `2026-01-02T03:04:05.678+01:00` and its looser kin, and returns what follows it too.
    #[inline(always)]
    pub(crate) fn rfc3339(text: &[u8]) -> Option<(Self, &[u8])> {
        // Most texts that are asked are no time at all.
        if matches!(text, [_, _, _, _, b'-' | b'/', ..]) { Self::dated(text) } else { None }
    }

    /// Reads a value that starts with such a time.
    pub(crate) fn parse(text: impl AsRef<[u8]>) -> Option<Self> {
        Self::rfc3339(text.as_ref()).map(|(time, _)| time)
    }

    fn dated(text: &[u8]) -> Option<(Self, &[u8])> {
        let &[y1, y2, y3, y4, b'-' | b'/', m1, m2, b'-' | b'/', d1, d2, b'T' | b' ', ref rest @ ..] = text
        else {
            return None;
        };
        let year = two_digits(y1, y2)? * 100 + two_digits(y3, y4)?;
        let local = Self::new(year, two_digits(m1, m2)?, two_digits(d1, d2)?, clock(rest)?)?;
        let (offset, rest) = match past_fraction(&rest[8..]) {
            [b'Z', rest @ ..] => (0, rest),
            &[sign @ (b'+' | b'-'), h1, h2, b':', m1, m2, ref rest @ ..]
            | &[sign @ (b'+' | b'-'), h1, h2, m1, m2, ref rest @ ..] => {
                let offset = two_digits(h1, h2)? * 3600 + two_digits(m1, m2)? * 60;
                (if sign == b'+' { offset } else { -offset }, rest)
            }
            rest => (0, rest),
        };
        Some((Self(local.0 - offset), rest))
    }

    pub(crate) fn from_unix(seconds: i64) -> Option<Self> {
        Some(Self(seconds)).filter(|time| time.has_year() && seconds < (2100 - 1970) * 365 * DAY)
    }

    pub(crate) fn second_of_day(self) -> i64 {
        self.0.rem_euclid(DAY)
    }

    pub(crate) fn has_year(self) -> bool {
        self.0 >= (NO_YEAR + 1 - 1970) * 366 * DAY
    }

    /// Gives a stamp without a year the one that puts it nearest to `reference`.
    pub(crate) fn near(self, reference: Option<Self>) -> Self {
        let Some(reference) = reference.filter(|_| !self.has_year()) else { return self };
        let (own, year) = (self.civil(), i64::from(reference.civil().year()));
        let in_year = |year| Self::new(year, own.month().into(), own.day().into(), self.0.rem_euclid(DAY));
        let candidates = (year - 1..=year + 1).filter_map(in_year);
        candidates.min_by_key(|time| time.since(reference).abs()).unwrap_or(self)
    }

    pub(crate) fn plus(self, seconds: i64) -> Self {
        Self(self.0.saturating_add(seconds))
    }

    /// Seconds from `earlier` to this.
    pub(crate) fn since(self, earlier: Self) -> i64 {
        self.0 - earlier.0
    }

    fn civil(self) -> jiff::civil::DateTime {
        jiff::tz::Offset::UTC.to_datetime(Timestamp::from_second(self.0).unwrap_or_default())
    }
}

/// RFC 3339 in UTC. Without a year it is `--01-02T03:04:05Z`.
impl std::fmt::Display for Time {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let format = if self.has_year() { "%Y-%m-%dT%H:%M:%SZ" } else { "--%m-%dT%H:%M:%SZ" };
        self.civil().strftime(format).fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dates_agree_with_the_calendar() {
        for day in 0..3000 {
            let text = Timestamp::from_second(1_500_000_000 + day * 86_461).unwrap().to_string();
            assert_eq!(Time::rfc3339(text.as_bytes()).unwrap().0.to_string(), text);
        }
        let (time, rest) = Time::rfc3339(b"2024-03-01T01:00:00.5+02:00 x").unwrap();
        assert_eq!((time.to_string().as_str(), rest), ("2024-02-29T23:00:00Z", &b" x"[..]));
    }

    #[test]
    fn every_month_is_read_and_no_other_clock() {
        for (month, number) in MONTHS.iter().zip(1..) {
            let (time, _) = Time::journal(&[&month[..], b"  7 19:59:08"].concat()).unwrap();
            assert_eq!(time.to_string(), format!("--{number:02}-07T19:59:08Z"));
        }
        for text in
            ["Fan 07 19:59:08", "Jan 07 24:00:00", "Jan 07 19:60:08", "Jan 07 19;59:08", "Jan 07 1x:59:08"]
        {
            assert_eq!(Time::journal(text.as_bytes()), None, "{text}");
        }
    }

    #[test]
    fn a_journal_takes_its_year_across_new_year() {
        let reference = Time::rfc3339(b"2027-01-01T00:00:10Z").map(|(time, _)| time);
        let (time, _) = Time::journal(b"Dec 31 23:59:50").unwrap();
        assert_eq!(time.to_string(), "--12-31T23:59:50Z");
        assert_eq!(time.near(reference).to_string(), "2026-12-31T23:59:50Z");
    }
}
