//! Reads YARN's spec strings (`PlacementConstraintParser.java`).
//!
//! YARN takes much that it then misreads, such as `java>=8`. That is refused here, with its place and the reason.

use std::str::FromStr;

use super::{Attribute, Constraint, Count, Namespace, PARTITION, Scope, UNBOUNDED};
use crate::hadoop::java::hash_bucket;

/// They keep the search for an example node quick.
const MOST_TESTS: usize = 64;
const DEEPEST: usize = 8;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message} (at character {position})")]
pub struct ParseError {
    /// In characters, counted from 1.
    pub position: usize,
    pub message: String,
}

/// One entry of a whole spec: `zk(3),notin,node,zk`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SpecEntry {
    pub tag: String,
    pub containers: u32,
    pub constraint: Constraint,
}

type Parsed<T> = Result<T, ParseError>;

impl FromStr for Constraint {
    type Err = ParseError;

    fn from_str(text: &str) -> Parsed<Self> {
        let mut parser = Parser::new(text);
        let constraint = parser.expression(0)?;
        parser.end().map(|()| constraint)
    }
}

/// Reads what the distributed shell takes as `-placement_spec`, apart from a bare attribute test.
pub fn parse_spec(text: &str) -> Parsed<Vec<SpecEntry>> {
    let mut parser = Parser::new(text);
    let entries = parser.list(':', Parser::entry)?;
    parser.end().map(|()| entries)
}

pub(super) fn is_word_character(c: char) -> bool {
    c.is_alphanumeric() || "-_./+@".contains(c)
}

struct Parser<'a> {
    text: &'a str,
    rest: &'a str,
    tests: usize,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str) -> Self {
        Self { text, rest: text.trim_start_matches('\u{feff}'), tests: 0 }
    }

    /// `place` is a part of the text.
    fn fail<T>(&self, place: &str, message: impl Into<String>) -> Parsed<T> {
        let offset = place.as_ptr() as usize - self.text.as_ptr() as usize;
        Err(ParseError { position: self.text[..offset].chars().count() + 1, message: message.into() })
    }

    fn expected<T>(&self, what: &str) -> Parsed<T> {
        let rest = self.rest.trim_start();
        let message = match rest.chars().next() {
            None => format!("Expected {what}, but the text ends"),
            Some(';') => "YARN reads `;` as part of a name. Separate the parts with `:`".to_owned(),
            Some(found) => format!("Expected {what}, but found `{found}`"),
        };
        self.fail(rest, message)
    }

    fn take(&mut self, mark: char) -> bool {
        self.rest.trim_start().strip_prefix(mark).map(|rest| self.rest = rest).is_some()
    }

    fn require(&mut self, mark: char, what: &str) -> Parsed<()> {
        if self.take(mark) { Ok(()) } else { self.expected(what) }
    }

    fn end(&self) -> Parsed<()> {
        match self.rest.trim_start() {
            "" => Ok(()),
            rest if rest.starts_with(':') => self.fail(rest, "Put several conditions inside `and(…)` or `or(…)`"),
            _ => self.expected("the end"),
        }
    }

    fn word(&mut self, what: &str) -> Parsed<&'a str> {
        let rest = self.rest.trim_start();
        let (word, rest) = rest.split_at(rest.find(|c| !is_word_character(c)).unwrap_or(rest.len()));
        if word.is_empty() {
            return self.expected(what);
        }
        self.rest = rest;
        Ok(word)
    }

    fn list<T>(&mut self, separator: char, item: impl Fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.take(separator) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn number(&self, word: &str) -> Parsed<u32> {
        match word.parse() {
            Ok(number @ ..=UNBOUNDED) => Ok(number),
            _ => self.fail(word, format!("`{word}` is not a whole number from 0 to {UNBOUNDED}")),
        }
    }

    fn entry(&mut self) -> Parsed<SpecEntry> {
        let tag = self.word("the containers' tag")?.to_owned();
        self.require('(', "`(` and the number of containers")?;
        let containers = self.word("the number of containers").and_then(|word| self.number(word))?;
        self.require(')', "`)`")?;
        self.tests = 0;
        let constraint = if self.take(',') { self.expression(0)? } else { Constraint::ALWAYS };
        Ok(SpecEntry { tag, containers, constraint })
    }

    fn expression(&mut self, depth: usize) -> Parsed<Constraint> {
        let word = self.word("a condition")?;
        let constraint = match (word.to_lowercase().as_str(), self.rest.trim_start().chars().next()) {
            (_, Some('=' | '!')) => self.attribute(word)?,
            (_, Some('<' | '>')) => {
                return self.fail(self.rest, "YARN compares attributes as text, with `=` and `!=` only");
            }
            ("and", _) => return self.group(word, depth).map(Constraint::And),
            ("or", _) => return self.group(word, depth).map(Constraint::Or),
            ("in", _) => self.counts(Some((1, UNBOUNDED)))?,
            ("notin", _) => self.counts(Some((0, 0)))?,
            ("cardinality", _) => self.counts(None)?,
            ("delayed_or", _) => return self.fail(word, "YARN cannot evaluate a delayed `or`"),
            _ => {
                let known = "`in`, `notin`, `cardinality`, `and`, `or`, or an attribute test such as `os=linux`";
                return self.fail(word, format!("`{word}` is none of {known}"));
            }
        };
        self.tests += constraint.tests().len();
        if self.tests > MOST_TESTS {
            return self.fail(word, format!("A constraint can have at most {MOST_TESTS} tests"));
        }
        Ok(constraint)
    }

    fn group(&mut self, word: &str, depth: usize) -> Parsed<Vec<Constraint>> {
        if depth == DEEPEST {
            return self.fail(word, format!("Groups can be nested at most {DEEPEST} deep"));
        }
        self.require('(', "`(`")?;
        let children = self.list(':', |parser| parser.expression(depth + 1))?;
        self.require(')', "`:` or `)`").map(|()| children)
    }

    /// Without `bounds`, they are the last two words.
    fn counts(&mut self, bounds: Option<(u32, u32)>) -> Parsed<Constraint> {
        self.require(',', "`,` and a scope")?;
        let word = self.word("`node` or `rack`")?;
        let Some(scope) = Scope::ALL.into_iter().find(|scope| word.eq_ignore_ascii_case(scope.as_str())) else {
            return self.fail(word, format!("The scope is `node` or `rack`, not `{word}`"));
        };
        self.require(',', "`,` and a tag")?;
        let words = self.list(',', |parser| parser.word("a tag"))?;
        let (targets, (min, max)) = match (bounds, &words[..]) {
            (Some(bounds), targets) => (targets, bounds),
            (None, [targets @ .., min, max]) if !targets.is_empty() => {
                (targets, (self.number(min)?, self.number(max)?))
            }
            (None, _) => return self.expected("a tag, a minimum and a maximum"),
        };
        let count = |target: &&str| {
            let (namespace, tag) = self.target(target)?;
            Ok(Constraint::Count(Count::new(tag, scope, namespace, min, max)))
        };
        // YARN tests each tag by itself, and needs all of them to pass.
        let mut counts = targets.iter().map(count).collect::<Parsed<Vec<_>>>()?;
        Ok(if counts.len() == 1 { counts.remove(0) } else { Constraint::And(counts) })
    }

    fn target<'t>(&self, target: &'t str) -> Parsed<(Namespace, &'t str)> {
        let Some((prefix, tag)) = target.rsplit_once('/') else { return Ok((Namespace::Own, target)) };
        match Namespace::ALL.into_iter().find(|namespace| namespace.as_str() == prefix) {
            Some(_) if tag.is_empty() => self.fail(tag, format!("Expected a tag after `{target}`")),
            Some(namespace) => Ok((namespace, tag)),
            None if prefix.starts_with("app-") => {
                self.fail(target, "YARN takes the namespaces `app-id` and `app-tag` only through its Java API")
            }
            None => self.fail(target, format!("The namespace is `self`, `not-self` or `all`, not `{prefix}`")),
        }
    }

    fn attribute(&mut self, name: &str) -> Parsed<Constraint> {
        let operator = self.rest;
        let equal = !self.take('!');
        self.require('=', "`=`")?;
        if operator[..operator.len() - self.rest.trim_start().len()].contains(char::is_whitespace) {
            return self.fail(operator, "YARN keeps spaces around `=` as part of the name and the value. Remove them");
        }
        let mut values = self.list(',', |parser| parser.word("a value"))?;
        if self.rest.starts_with(['=', '!']) {
            return self.fail(values[values.len() - 1], "Test several attributes with `and(a=1:b=2)`");
        }
        if let [containers, _, scope, _, ..] = values[..]
            && Scope::ALL.iter().any(|known| scope.eq_ignore_ascii_case(known.as_str()))
        {
            return self
                .fail(name, format!("YARN reads this as an attribute. Begin a spec with `{name}({containers})`"));
        }
        if name == PARTITION && (!equal || values.len() > 1) {
            return self.fail(name, "YARN can only require one partition, and reads `!=` here as `=`");
        }
        if name != PARTITION && (name.split('/').count() > 2 || name.split('/').any(str::is_empty)) {
            return self.fail(name, format!("An attribute is named `name` or `prefix/name`, not `{name}`"));
        }
        values.sort_unstable();
        values.dedup();
        // YARN tests only the value that a `HashSet` of them yields first.
        let first = (0..values.len()).min_by_key(|&index| hash_bucket(values[index], values.len()));
        let tested = values.remove(first.unwrap_or(0));
        let ignored = values.into_iter().map(str::to_owned).collect();
        Ok(Constraint::Attribute(Attribute { ignored, ..Attribute::new(name, equal, tested) }))
    }
}
