//! Adds to the API's description what is the same for every route.

use queuewright_schema::wire::{ChangeFilter, Problem};
use serde_json::{Value, json};
use utoipa::OpenApi;

use super::{PREFIX, Site, problem};

#[derive(OpenApi)]
#[openapi(info(title = "Queuewright"), components(schemas(Problem, ChangeFilter)))]
struct Shared;

pub fn complete(routes: utoipa::openapi::OpenApi) -> Value {
    let mut description = json!(Shared::openapi().nest(PREFIX, routes));
    description["components"]["securitySchemes"] = json!({"token": {"type": "http", "scheme": "bearer"}});
    description["security"] = json!([{"token": []}]);
    for (path, operations) in description["paths"].as_object_mut().into_iter().flatten() {
        for (_, operation) in operations.as_object_mut().into_iter().flatten() {
            operation["responses"]["default"] = json!({
                "description": "What went wrong.",
                "content": {problem::CONTENT_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}},
            });
            let from_query = operation["parameters"].as_array().cloned().unwrap_or_default();
            operation["parameters"] = path_parameters(path).chain(from_query).collect();
        }
    }
    description
}

pub fn served_at(description: &Value, site: &Site) -> Value {
    let mut description = description.clone();
    if !site.prefix.is_empty() {
        description["servers"] = json!([{"url": site.prefix}]);
    }
    description
}

fn path_parameters(path: &str) -> impl Iterator<Item = Value> {
    path.split('/').filter_map(|part| part.strip_prefix('{')?.strip_suffix('}')).map(|name| {
        let kind = if matches!(name, "id" | "revision") { "integer" } else { "string" };
        json!({"name": name, "in": "path", "required": true, "schema": {"type": kind}})
    })
}
