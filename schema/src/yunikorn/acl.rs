//! Access control lists: `user1,user2 group1,group2` (`pkg/common/security/acl.go`).

use super::names::Principal;

/// An ACL's two lists as they are written, names that the scheduler drops included. Reading it allocates nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct WrittenAcl<'a> {
    users: &'a str,
    groups: &'a str,
}

impl<'a> WrittenAcl<'a> {
    /// None if the scheduler refuses it.
    pub fn parse(text: &'a str) -> Option<Self> {
        let (users, groups) = text.split_once(' ').unwrap_or((text, ""));
        (!groups.contains(' ') && text.split_whitespace().nth(2).is_none()).then_some(Self { users, groups })
    }

    pub fn admits_everyone(self) -> bool {
        let is_lone_star = |one: &str, other: &str| one.trim() == "*" && other.trim().is_empty();
        self.users == "*"
            || self.groups == "*"
            || is_lone_star(self.users, self.groups)
            || is_lone_star(self.groups, self.users)
    }

    pub fn names(self, principal: Principal) -> impl Iterator<Item = &'a str> {
        if principal == Principal::User { self.users } else { self.groups }.split(',').filter(|name| !name.is_empty())
    }
}
