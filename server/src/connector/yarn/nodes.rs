//! Nodes as a ResourceManager shows them (`NodeInfo.java`).

use std::collections::BTreeMap;

use queuewright_schema::{
    constraints::{NodeFacts, PARTITION, short_name},
    value::to_text,
};
use serde_json::Value;

use super::{
    replies::{items, number},
    rest::json_of,
};

/// Those in any other state have no containers.
pub const ENDPOINT: &str = "nodes?states=RUNNING,UNHEALTHY,DECOMMISSIONING";

pub fn parse(body: &[u8]) -> Result<Vec<NodeFacts>, String> {
    let json = json_of(body)?;
    Ok(items(&json.get("nodes").ok_or("it lists no `nodes`")?["node"]).iter().map(facts).collect())
}

fn facts(node: &Value) -> NodeFacts {
    let attribute = |found: &Value| {
        let name = format!("{}/{}", to_text(&found["prefix"]), to_text(&found["name"]));
        (short_name(&name).to_owned(), to_text(&found["value"]))
    };
    let mut attributes: BTreeMap<_, _> =
        items(&node["nodeAttributesInfo"]["nodeAttributeInfo"]).iter().map(attribute).collect();
    let labels = &node["nodeLabels"];
    let partition = labels.get(0).unwrap_or(labels).as_str().filter(|name| !name.is_empty());
    attributes.extend(partition.map(|name| (PARTITION.to_owned(), name.to_owned())));
    let tag =
        |found: &Value| (to_text(&found["allocationTag"]), number(&found["allocationsCount"]).unwrap_or(0.0) as u32);
    NodeFacts {
        name: to_text(&node["id"]),
        closed: node["state"] != "RUNNING",
        rack: Some(to_text(&node["rack"])),
        attributes: Some(attributes),
        tags: items(&node["allocationTags"]["allocationTagInfo"]).iter().map(tag).collect(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    /// The members are as Hadoop 3.4.1 and 3.5.0 write them.
    #[test]
    fn nodes_are_read_with_and_without_their_lists() {
        let reply = json!({"nodes": {"node": [
            {"id": "a:1", "rack": "/r", "state": "UNHEALTHY", "nodeAttributesInfo": {}, "allocationTags": {}},
            {"id": "b:1", "rack": "/r", "state": "RUNNING", "nodeLabels": ["gpu"],
             "nodeAttributesInfo": {"nodeAttributeInfo": [{"prefix": "rm.yarn.io", "name": "java", "value": "1.80"}]},
             "allocationTags": {"allocationTagInfo": [{"allocationTag": "web", "allocationsCount": 2}]}},
        ]}});
        let attributes = json!({"java": "1.80", "yarn_node_partition/": "gpu"});
        assert_eq!(
            json!(super::parse(reply.to_string().as_bytes()).unwrap()),
            json!([
                {"name": "a:1", "closed": true, "rack": "/r", "attributes": {}, "tags": {}},
                {"name": "b:1", "closed": false, "rack": "/r", "attributes": attributes, "tags": {"web": 2}},
            ])
        );
        assert_eq!(super::parse(br#"{"nodes": {}}"#), Ok(Vec::new()));
    }
}
