//! A new XML file, written from top to bottom.

use super::write::{escape, escape_attribute};

pub(crate) type Attributes<'a> = [(&'a str, Option<&'a str>)];

pub(crate) struct NewXml {
    text: String,
    depth: usize,
}

impl NewXml {
    /// The file whose outermost element is `tag`.
    pub(crate) fn file(tag: &str, attributes: &Attributes, content: impl FnOnce(&mut Self)) -> String {
        let mut xml = Self { text: "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n".to_owned(), depth: 0 };
        xml.element(tag, attributes, content);
        xml.text
    }

    /// An element that holds others. An attribute without a value is left out.
    pub(crate) fn element(&mut self, tag: &str, attributes: &Attributes, content: impl FnOnce(&mut Self)) {
        self.start(tag, attributes);
        self.text += ">\n";
        let opened = self.text.len();
        self.depth += 1;
        content(self);
        self.depth -= 1;
        if self.text.len() == opened {
            return self.text.replace_range(opened - 2.., "/>\n");
        }
        self.indent();
        self.text.extend(["</", tag, ">\n"]);
    }

    /// An element that holds exactly this text.
    pub(crate) fn value(&mut self, tag: &str, attributes: &Attributes, value: &str) {
        self.start(tag, attributes);
        self.text.extend([">", &escape(value), "</", tag, ">\n"]);
    }

    fn start(&mut self, tag: &str, attributes: &Attributes) {
        self.indent();
        self.text.extend(["<", tag]);
        for (name, value) in attributes.iter().filter_map(|(name, value)| Some((*name, (*value)?))) {
            self.text.extend([" ", name, "=\"", &escape_attribute(value), "\""]);
        }
    }

    fn indent(&mut self) {
        self.text.extend(std::iter::repeat_n("  ", self.depth));
    }
}

/// Whether a text can be an element's name as it is.
pub(crate) fn is_tag(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte))
}
