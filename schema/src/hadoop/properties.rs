//! Hadoop's property files, read as `org.apache.hadoop.conf.Configuration` reads them.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashMapExt};
use roxmltree::Node;

use super::java;
use crate::{
    Diagnostic,
    text::{
        LineIndex,
        xml::{self, AttributeSpan, Doctype, Span},
    },
};

/// A `<name>` or `<value>`, which can also be written as an attribute.
#[derive(Clone, Debug)]
pub(crate) enum Slot {
    Element(Span),
    Attribute(AttributeSpan),
}

#[derive(Debug)]
pub(crate) struct Property {
    pub name: String,
    /// Hadoop ignores an entry without one.
    pub value: Option<String>,
    pub is_final: bool,
    pub span: Span,
    pub name_slot: Slot,
    pub value_slot: Option<Slot>,
    /// The index of the entry that decides this name's value, if any does.
    pub decided_by: Option<usize>,
}

pub(crate) struct PropertyFile {
    pub root: Span,
    pub properties: Vec<Property>,
    /// The address and place of each `<xi:include>`.
    pub includes: Vec<(String, usize)>,
}

impl PropertyFile {
    pub(crate) fn parse(text: &str) -> Result<Self, Box<Diagnostic>> {
        let document = xml::parse(text, Doctype::Allowed)?;
        let (mut properties, mut includes) = (Vec::new(), Vec::new());
        for element in document.descendants().filter(Node::is_element) {
            match (element.tag_name().name(), element.attribute("href")) {
                ("property", _) => properties.extend(property(element)),
                ("include", Some(address)) => includes.push((address.to_owned(), element.range().start)),
                _ => {}
            }
        }
        decide(&mut properties);
        Ok(Self { root: Span::of(document.root_element()), properties, includes })
    }
}

fn property(element: Node) -> Option<Property> {
    let read = |name: &str| {
        let children = xml::elements(element).filter(|child| child.tag_name().name() == name);
        let in_attribute = AttributeSpan::of(element, name).map(Slot::Attribute);
        let first = (element.attribute(name).map(str::to_owned), in_attribute);
        children.fold(first, |(text, slot), child| match xml::text_of(child) {
            empty if empty.is_empty() && text.is_some() => (text, slot),
            new => (Some(new).filter(|new| !new.is_empty()), Some(Slot::Element(Span::of(child)))),
        })
    };
    let (Some(mut name), Some(name_slot)) = read("name") else { return None };
    if matches!(name_slot, Slot::Element(_)) && java::trim(&name).len() != name.len() {
        name = java::trim(&name).to_owned();
    }
    let (value, value_slot) = read("value");
    let is_final = read("final").0.as_deref() == Some("true");
    Some(Property { name, value, is_final, span: Span::of(element), name_slot, value_slot, decided_by: None })
}

/// The last entry with a value wins, unless an earlier one is final.
fn decide(properties: &mut [Property]) {
    let mut deciding: HashMap<&str, usize> = HashMap::with_capacity(properties.len());
    for (index, property) in properties.iter().enumerate().filter(|(_, entry)| entry.value.is_some() || entry.is_final)
    {
        let winner = deciding.entry(&property.name).or_insert(index);
        if !properties[*winner].is_final {
            *winner = index;
        }
    }
    let winners: Vec<_> = properties.iter().map(|property| deciding.get(property.name.as_str()).copied()).collect();
    for (property, winner) in properties.iter_mut().zip(winners) {
        property.decided_by = winner;
    }
}

/// The keys of a file such as `yarn-site.xml`. Includes are not followed, and variables are not expanded.
pub fn read_properties(text: &str) -> Result<BTreeMap<String, String>, String> {
    let file = PropertyFile::parse(text).map_err(|problem| {
        format!("line {}: {}", LineIndex::new(text).position(problem.offset.unwrap_or(0)).0, problem.message)
    })?;
    let winners = file.properties.into_iter().enumerate().filter(|(index, entry)| entry.decided_by == Some(*index));
    Ok(winners.filter_map(|(_, entry)| Some((entry.name, entry.value?))).collect())
}

/// A property file with these keys. Those of one queue stand together, before those of its children.
pub fn write_properties(properties: &BTreeMap<String, String>) -> String {
    let mut sorted: Vec<_> = properties.iter().collect();
    sorted.sort_by_cached_key(|(key, _)| {
        (key.contains(".root."), key.rsplit_once('.').unwrap_or_default().0.replace('.', " "))
    });
    let entries = sorted.into_iter().map(|(key, value)| {
        let [key, value] = [key, value].map(|text| xml::escape(text));
        format!("  <property>\n    <name>{key}</name>\n    <value>{value}</value>\n  </property>\n")
    });
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<configuration>\n{}</configuration>\n",
        entries.collect::<String>()
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn entries_are_read_as_hadoop_reads_them() {
        let text = r#"<!DOCTYPE configuration [<!ENTITY ten "10">]><configuration>
            <property><name> last </name><value>1</value></property>
            <property><name>last</name><value>2</value></property>
            <property><name>last</name><value/></property>
            <property><name>final</name><value>1</value><final>true</final></property>
            <property><name>final</name><value>2</value></property>
            <group><property name="attribute" value=" "/></group>
            <property><name>joined</name><value>a<!-- b -->c<![CDATA[<]]>&ten;</value></property>
            <property><name>empty</name><value></value></property>
        </configuration>"#;
        let expected = [("last", "2"), ("final", "1"), ("attribute", " "), ("joined", "ac<10")];
        assert_eq!(read_properties(text), Ok(expected.map(|(key, value)| (key.into(), value.into())).into()));
    }

    #[test]
    fn a_broken_file_names_its_line() {
        assert!(read_properties("<configuration>\n<property></configuration>").unwrap_err().starts_with("line 2: "));
    }
}
