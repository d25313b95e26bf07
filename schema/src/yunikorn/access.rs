//! Whom the ACLs admit (`pkg/common/security/acl.go`, `CheckSubmitAccess` in `pkg/scheduler/objects/queue.go`).

use super::{acl::WrittenAcl, fields::Fields, names::Principal};
use crate::{
    Model,
    access::{Access, GrantSource, Right},
    acl::Acl,
};

pub(super) fn access(model: &Model) -> Access {
    let mut access = Access::new(model, |queue, right| {
        let field = if right == Right::Submit { "submitacl" } else { "adminacl" };
        Some((field, admitted(WrittenAcl::parse(queue.text(field))?), GrantSource::Written))
    });
    access.note = Some("In YuniKorn, administering a queue gives nothing beyond submitting to it.".to_owned());
    access
}

fn admitted(written: WrittenAcl) -> Acl {
    if written.admits_everyone() {
        return Acl::EVERYONE;
    }
    let [users, groups] = Principal::BOTH.map(|principal| {
        written.names(principal).filter(|name| principal.is_acl_name(name)).map(str::to_owned).collect()
    });
    Acl { everyone: false, users, groups }
}
