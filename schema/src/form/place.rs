//! A value as a form addresses it: a field of a node, or a part of a text that packs several values.

use serde_json::Value;

use crate::{
    Edit, EditError, Effective, Environment, Model, Node, Origin, Scheduler, catalogue::Field, edit::slot, value,
};

#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub scheduler: &'a dyn Scheduler,
    pub node: &'a Node,
    /// It runs on into the parts of a field that has a `contentSchema`: `queue-mappings`, `0`, `queue`.
    pub path: &'a [String],
}

impl Place<'_> {
    fn top(self) -> Field {
        self.scheduler.catalogue().fields_of(self.node.kind)
    }

    /// The schema of the parts, if the path starts at a packed field.
    fn content(self) -> Option<Field> {
        self.top().drawn(self.path.get(..1)?)?.content()
    }

    fn is_part(self) -> bool {
        self.path.len() > 1 && self.content().is_some()
    }

    fn packed_text(&self) -> Option<&str> {
        self.node.field(&self.path[0])?.as_str()
    }

    /// All parts of the packed field at which the path starts. None if its text has no such form.
    pub fn parts(self) -> Option<Value> {
        self.content()?;
        self.scheduler.forms().unpack(self.node, &self.path[0], self.packed_text())
    }

    pub fn value(self) -> Option<Value> {
        match self.is_part() {
            true => value::get(&self.parts()?, &self.path[1..]).cloned(),
            false => value::get(self.node.fields(), self.path).cloned(),
        }
    }

    /// What holds while the value is not set.
    pub fn effective(self, model: &Model, environment: &Environment) -> Option<Effective> {
        if !self.is_part() {
            return self.scheduler.effective(model, environment, self.node, self.path);
        }
        if self.packed_text().is_some() {
            return Some(Effective { value: self.top().drawn(self.path)?.default.clone()?, origin: Origin::Default });
        }
        let whole = self.scheduler.effective(model, environment, self.node, &self.path[..1])?;
        let parts = self.scheduler.forms().unpack(self.node, &self.path[0], whole.value.as_str())?;
        Some(Effective { value: value::get(&parts, &self.path[1..])?.clone(), ..whole })
    }

    /// The value in `base`, if that meant something else.
    pub fn earlier(self, model: &Model, base: &Model) -> Option<Option<Value>> {
        let old = base.find(&self.node.path).filter(|old| !old.same_fields(self.node))?;
        // A text of another form, such as a percentage, has no parts to compare.
        if self.is_part() && old.field(&self.path[0]).is_some() {
            Place { node: old, ..self }.parts()?;
        }
        let before = Some(Place { node: old, ..self }.value()).filter(|before| *before != self.value())?;
        let field = if self.is_part() { &self.path[..1] } else { self.path };
        let (was, is) = (self.scheduler.meaning(base, old), self.scheduler.meaning(model, self.node));
        (value::get(&was, field) != value::get(&is, field)).then_some(before)
    }

    /// The edit that sets the value or removes it. None if there is nothing to do.
    pub fn set(self, new: Option<Value>) -> Result<Option<Edit>, EditError> {
        let Some(content) = self.content().filter(|_| self.is_part()) else {
            let name = self.path.join(".");
            return Ok(match new {
                Some(new) => Some(Edit::set(self.node, name, new)),
                None => self.value().map(|_| Edit::unset(self.node, name)),
            });
        };
        self.repack(|parts| {
            let inner = &self.path[1..];
            match (new, content.descend(inner)) {
                (Some(new), Some(field)) => *slot(content, parts, inner)? = field.coerce(new),
                (Some(new), None) => *slot(content, parts, inner)? = new,
                (None, _) => _ = value::remove(parts, inner),
            }
            Ok(())
        })
    }

    /// The edit that swaps two neighbours in the list at this place.
    pub fn swap(self, from: usize, to: usize) -> Result<Option<Edit>, EditError> {
        if self.content().is_none() {
            return Ok(Some(Edit::Reorder { queue: self.node.path.to_string(), field: self.path.join("."), from, to }));
        }
        self.repack(|parts| {
            let items = value::get_mut(parts, &self.path[1..]).and_then(Value::as_array_mut);
            let missing = || EditError::NoSuchItem { field: self.path.join("."), index: from.max(to).to_string() };
            items.filter(|items| from.max(to) < items.len()).ok_or_else(missing)?.swap(from, to);
            Ok(())
        })
    }

    fn repack(self, change: impl FnOnce(&mut Value) -> Result<(), EditError>) -> Result<Option<Edit>, EditError> {
        let (forms, key) = (self.scheduler.forms(), &self.path[0]);
        let old = self.parts().ok_or_else(|| EditError::Unsafe(format!("`{key}` can only be edited as text here.")))?;
        let mut parts = old.clone();
        change(&mut parts)?;
        if parts == old {
            return Ok(None);
        }
        if value::is_empty_collection(&parts) {
            return Ok(Some(Edit::unset(self.node, key)));
        }
        let count = |parts: &Value| parts.as_array().map(Vec::len).or_else(|| Some(parts.as_object()?.len()));
        let reads_back =
            |text: &String| forms.unpack(self.node, key, Some(text)).is_some_and(|read| count(&read) == count(&parts));
        let text = forms.pack(key, self.packed_text().unwrap_or_default(), &parts).filter(reads_back);
        let refusal = || EditError::Unsafe(format!("the value has a sign that `{key}` uses to separate its parts."));
        Ok(Some(Edit::set(self.node, key, text.ok_or_else(refusal)?)))
    }
}
