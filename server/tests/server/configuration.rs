//! `queuewright.toml`

use serde_json::{Value, json};

use crate::support::*;

#[tokio::test]
async fn a_faulty_edit_is_explained_and_leaves_the_clusters_as_they_were() {
    let console = Fixture::new().await;
    let other = "[clusters.other]\nscheduler = 'yunikorn'\n";
    for (text, cause) in [
        (format!("{FILE_CLUSTER}aprovals = 2"), "line 4: unknown field `aprovals`"),
        (format!("{FILE_CLUSTER}{other}file = 'queues.yaml'"), "clusters main and other are both"),
        (other.to_owned(), "cluster other: give it a `file`"),
        (format!("{other}url = 'http://127.0.0.1:1'"), "`namespace`"),
        (format!("{other}url = 'scheduler:9080'"), "http://"),
        (format!("{other}url = 'http://me:planted@127.0.0.1:1'"), "cannot hold a name or a password"),
        (format!("{other}token = 'planted'"), "unknown field `token`"),
        (FILE_CLUSTER.replace("main", "'a/b'"), "cannot be a cluster's name"),
    ] {
        console.declare(&text).await;
        let list = console.get("/clusters").await;
        assert_eq!(column(&list["items"], "name"), json!(["main"]));
        assert_mentions(&list["notices"], cause);
        assert!(!list.to_string().contains("planted"));
    }
    console.declare(&format!("\u{feff}{}", FILE_CLUSTER.replace('\n', "\r\n"))).await;
    assert_eq!(console.get("/clusters").await["notices"], json!([]));
}

#[tokio::test]
async fn a_cluster_that_is_removed_and_declared_again_has_its_history() {
    let console = Fixture::new().await;
    console.push(&resized(128)).await;
    console.declare("").await;
    console.call("admin", "GET /clusters/main", Value::Null).await.expect(404);
    console.declare(&format!("{FILE_CLUSTER}version = '1.7'")).await;
    let cluster = console.get("/clusters/main").await;
    assert_eq!([&cluster["live"]["revision"], &cluster["environment"]["version"]], [&json!(2), &json!("1.7")]);
}

#[tokio::test]
async fn a_file_that_is_not_there_yet_is_imported_once_it_is() {
    let console = Fixture::declaring(&FILE_CLUSTER.replace("queues.yaml", "later.yaml")).await;
    assert_mentions(
        &console.call("viewer", "GET /clusters/main/config", Value::Null).await.expect(503),
        "later.yaml does not exist",
    );
    std::fs::write(console.path("later.yaml"), QUEUES).unwrap();
    console.poll().await;
    assert_eq!(console.get("/clusters/main/config").await["text"], QUEUES);
}
