//! The access list as a form shows it. All three schedulers write it as `user1,user2 group1,group2`.

use std::fmt;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Acl {
    pub everyone: bool,
    pub users: Vec<String>,
    pub groups: Vec<String>,
}

impl Acl {
    pub const EVERYONE: Self = Self { everyone: true, users: Vec::new(), groups: Vec::new() };

    pub fn is_nobody(&self) -> bool {
        !self.everyone && self.users.is_empty() && self.groups.is_empty()
    }

    pub fn admits(&self, user: &str, groups: &[String]) -> bool {
        self.everyone
            || self.users.iter().any(|name| name == user)
            || self.groups.iter().any(|name| groups.contains(name))
    }

    /// "users a, b and group c", "everyone" or "nobody".
    pub fn words(&self) -> String {
        if self.everyone {
            return "everyone".to_owned();
        }
        let sides = [("user", &self.users), ("group", &self.groups)].into_iter().filter(|(_, names)| !names.is_empty());
        let sides =
            sides.map(|(noun, names)| format!("{noun}{} {}", if names.len() > 1 { "s" } else { "" }, names.join(", ")));
        sides.reduce(|users, groups| format!("{users} and {groups}")).unwrap_or_else(|| "nobody".to_owned())
    }

    pub fn parse(text: &str) -> Self {
        let (users, groups) = text.split_once(' ').unwrap_or((text, ""));
        if users.trim() == "*" || groups.trim() == "*" {
            return Self::EVERYONE;
        }
        let names =
            |list: &str| list.split(',').map(str::trim).filter(|name| !name.is_empty()).map(str::to_owned).collect();
        Self { everyone: false, users: names(users), groups: names(groups) }
    }
}

impl fmt::Display for Acl {
    /// Nobody is one space: YARN ignores an empty value.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.everyone, self.users.join(","), self.groups.join(",")) {
            (true, ..) => f.write_str("*"),
            (_, users, groups) if groups.is_empty() && !users.is_empty() => f.write_str(&users),
            (_, users, groups) => write!(f, "{users} {groups}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn significant_spaces_survive() {
        for text in ["*", " ", "a,b", " g", "a g,h"] {
            assert_eq!(Acl::parse(text).to_string(), text);
        }
        assert_eq!(Acl::parse("a, b"), Acl { everyone: false, users: vec!["a".into()], groups: vec!["b".into()] });
    }
}
