//! What holds for any text at all. The targets in `fuzz/` search for one that breaks it.

use std::hash::{DefaultHasher, Hash, Hasher};

use fastrand::Rng;
use queuewright_schema::{Document, Environment, SchedulerKind, diff};

use crate::random_edits::random_edit;

fn documents(text: &str) -> impl Iterator<Item = Document> {
    SchedulerKind::ALL.iter().map(move |&kind| Document::parse(kind, text))
}

/// Nothing panics, every place lies within the text, and a fix can be tried.
pub fn read(text: &str) {
    SchedulerKind::detect(text);
    for document in documents(text) {
        for problem in document.check(&Environment::new(document.kind().newest_version())) {
            assert!(problem.offset.is_none_or(|offset| text.is_char_boundary(offset)), "{problem:?}");
            problem.fixes.iter().take(1).for_each(|fix| drop(document.apply(&fix.edits)));
        }
        for node in document.model().nodes() {
            assert!(document.locate(node, None).is_none_or(|range| text.get(range).is_some()), "{}", node.path);
        }
        assert_eq!(diff(&document, &Document::parse(document.kind(), text)), []);
    }
}

/// An edit is refused, or gives a text that means what its preview did.
pub fn edit(text: &str) {
    let mut hasher = DefaultHasher::new();
    text.hash(&mut hasher);
    let mut rng = Rng::with_seed(hasher.finish());
    for mut document in documents(text).filter(|document| document.unreadable().is_none()) {
        for _ in 0..4 {
            if document.model().queues().next().is_none() {
                break;
            }
            let edit = [random_edit(&mut rng, &document)];
            let Ok(edited) = document.apply(&edit) else { continue };
            let reread = Document::parse(document.kind(), edited.text());
            assert!(*reread.model() == document.preview(&edit).unwrap(), "{edit:?}\n{}", document.text());
            reread.check_change(&document, &Environment::new(document.kind().newest_version()));
            document = edited;
        }
    }
}
