//! Behind a proxy: the path prefix, cookies and protective headers.

use serde_json::{Value, json};

use crate::support::*;

async fn at(public_url: &str) -> Fixture {
    Fixture::declaring(&format!("public_url = '{public_url}'\n{FILE_CLUSTER}")).await
}

#[tokio::test]
async fn a_proxy_may_pass_the_prefix_on_or_take_it_off() {
    let console = at("https://tools.example.org/queues/").await;
    for path in ["queues/api/v1/clusters?unused", "api/v1/clusters"] {
        let list = console.call("viewer", &format!("GET //{path}"), Value::Null).await.expect(200);
        assert_eq!(column(&list["items"], "name"), json!(["main"]));
    }
    for path in ["queues", "queues?a=b", "queues/users", "users", "queuesapi/v1/clusters"] {
        let page = console.send(&[], &format!("GET //{path}"), Value::Null).await.expect(200);
        assert_mentions(&page, "/queues/assets/");
    }
    assert_eq!(console.get("/openapi.json").await["servers"], json!([{"url": "/queues"}]));

    console.declare("public_url = \"https://tools.example.org/a'b\"").await;
    assert_mentions(&console.get("/clusters").await["notices"], "public_url: its path");
}

#[tokio::test]
async fn over_tls_the_cookie_is_one_that_no_other_page_can_set() {
    for (url, name, path) in
        [("https://example.org", "__Host-", "Path=/;"), ("https://example.org/queues", "__Secure-", "Path=/queues;")]
    {
        let console = at(url).await;
        let reply = console.send(&[], "POST /session", json!({"name": "viewer", "password": PASSWORD})).await;
        let set = reply.headers["set-cookie"].to_str().unwrap();
        assert!(set.starts_with(name) && set.contains(path) && set.ends_with("; Secure"), "{set}");
        assert_eq!(reply.headers["strict-transport-security"], "max-age=31536000");

        let cookie = reply.cookie();
        console.send(&[("cookie", &cookie)], "GET /session", Value::Null).await.expect(200);
        console.send(&[("cookie", &cookie[name.len()..])], "GET /session", Value::Null).await.expect(401);
    }
}

#[tokio::test]
async fn every_answer_forbids_framing_sniffing_and_inline_code() {
    let console = Fixture::without_users("").await;
    for route in ["GET //", "GET /setup", "GET /clusters", "GET //healthz", "GET //assets/old/app.js"] {
        let headers = console.send(&[("origin", "https://elsewhere.example")], route, Value::Null).await.headers;
        let policy = headers["content-security-policy"].to_str().unwrap();
        assert!(policy.starts_with("default-src 'none'") && policy.ends_with("frame-ancestors 'none'"), "{policy}");
        assert!(!policy.contains("'unsafe-"), "{policy}");
        assert_eq!([&headers["x-content-type-options"], &headers["referrer-policy"]], ["nosniff", "same-origin"]);
        assert!(!headers.contains_key("access-control-allow-origin"));
    }
}
