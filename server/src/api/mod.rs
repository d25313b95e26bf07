//! The HTTP API. A handler extracts, authorises, calls and returns a wire type; its doc becomes OpenAPI text.

mod accounts;
mod audit;
mod changes;
mod clusters;
mod constraints;
mod drafts;
mod extract;
mod health;
mod metrics;
mod openapi;
mod placement;
mod policy;
mod problem;
mod session;
mod site;
mod sso;
mod webhooks;

use std::sync::Arc;

use axum::{
    Router,
    extract::{DefaultBodyLimit, Request, State},
    middleware,
    response::IntoResponse,
    routing::{any, get},
};
use queuewright_schema::{limits::MAX_BYTES, wire::ProblemCode};
use tower_http::{
    catch_panic::CatchPanicLayer,
    compression::{CompressionLayer, CompressionLevel},
    trace::TraceLayer,
};
use utoipa_axum::{router::OpenApiRouter, routes};

pub(crate) use self::site::Site;
use crate::{
    console::Console,
    error::{Error, Result},
};

type App = State<Arc<Console>>;

const PREFIX: &str = "/api/v1";

/// JSON writes a line end or a quote as two bytes, and some clients write a letter beyond ASCII as three times its own.
const MAX_PROPOSAL_BYTES: usize = 3 * MAX_BYTES + (1 << 20);

fn routes() -> OpenApiRouter<Arc<Console>> {
    let proposals = OpenApiRouter::new()
        .routes(routes!(changes::propose_change))
        .routes(routes!(changes::edit_change))
        .routes(routes!(drafts::get_draft, drafts::save_draft))
        .layer(DefaultBodyLimit::max(MAX_PROPOSAL_BYTES));
    OpenApiRouter::new()
        .routes(routes!(session::get_setup))
        .routes(routes!(session::who_am_i, session::sign_in, session::sign_out))
        .routes(routes!(sso::start_sso))
        .routes(routes!(sso::finish_sso))
        .routes(routes!(session::change_password))
        .routes(routes!(session::look_up_invitation))
        .routes(routes!(session::accept_invitation))
        .routes(routes!(accounts::list_users, accounts::invite_user))
        .routes(routes!(accounts::update_user))
        .routes(routes!(accounts::issue_reset_link))
        .routes(routes!(accounts::list_tokens, accounts::create_token))
        .routes(routes!(accounts::revoke_token))
        .routes(routes!(audit::list_audit))
        .routes(routes!(audit::export_audit))
        .routes(routes!(audit::list_cluster_audit))
        .routes(routes!(audit::export_cluster_audit))
        .routes(routes!(policy::get_policy, policy::set_policy))
        .routes(routes!(policy::get_pause, policy::pause, policy::resume))
        .routes(routes!(clusters::get_schema))
        .routes(routes!(clusters::list_clusters))
        .routes(routes!(clusters::get_cluster))
        .routes(routes!(clusters::get_config))
        .routes(routes!(clusters::list_live_queues))
        .routes(routes!(clusters::refresh_cluster))
        .routes(routes!(clusters::check_connection))
        .routes(routes!(placement::list_examples, placement::save_example))
        .routes(routes!(placement::remove_example))
        .routes(routes!(placement::replay_change))
        .routes(routes!(clusters::list_revisions))
        .routes(routes!(clusters::get_revision))
        .routes(routes!(clusters::list_queue_history))
        .routes(routes!(clusters::get_drift))
        .routes(routes!(clusters::adopt_drift))
        .routes(routes!(clusters::revert_drift))
        .routes(routes!(clusters::apply_again))
        .routes(routes!(constraints::list_constraints))
        .routes(routes!(constraints::fetch_constraint))
        .routes(routes!(constraints::judge_nodes))
        .routes(routes!(constraints::list_nodes))
        .routes(routes!(constraints::list_constraint_history))
        .routes(routes!(health::get_health))
        .routes(routes!(health::get_queue_use))
        .routes(routes!(health::get_scheduler_settings))
        .routes(routes!(webhooks::list_webhooks))
        .routes(routes!(webhooks::test_webhook))
        .routes(routes!(webhooks::list_deliveries))
        .routes(routes!(health::get_health_settings, health::update_health_settings))
        .routes(routes!(changes::list_changes))
        .routes(routes!(changes::list_cluster_changes))
        .routes(routes!(changes::get_change))
        .routes(routes!(changes::comment_on_change))
        .routes(routes!(changes::approve_change))
        .routes(routes!(changes::request_changes))
        .routes(routes!(changes::apply_change))
        .routes(routes!(changes::override_change))
        .routes(routes!(changes::get_impact))
        .routes(routes!(changes::reject_change))
        .routes(routes!(changes::withdraw_change))
        .routes(routes!(changes::retry_change))
        .routes(routes!(changes::roll_back_change))
        .routes(routes!(changes::accept_change))
        .merge(proposals)
}

/// The API, with the pages for every other path.
pub fn router(console: Arc<Console>) -> Router {
    let (api, description) = routes().split_for_parts();
    let description = Arc::new(openapi::complete(description));
    let describe = async move |State(console): App| axum::Json(openapi::served_at(&description, &Site::of(&console)));
    let api = api.route("/openapi.json", get(describe));
    let not_found = async |request: Request| Error::not_found(format!("There is nothing at {}.", request.uri().path()));
    let routed = Router::new()
        .nest(PREFIX, api)
        .route("/api", any(not_found))
        .route("/api/", any(not_found))
        .route("/api/{*rest}", any(not_found))
        .route("/healthz", get(healthz))
        .route("/metrics", get(metrics::metrics))
        .method_not_allowed_fallback(async || {
            Error::new(ProblemCode::MethodNotAllowed, "This path does not take that method.")
        })
        .layer(CatchPanicLayer::custom(|_| Error::Internal(anyhow::anyhow!("a handler panicked")).into_response()))
        .layer(CompressionLayer::new().quality(CompressionLevel::Precise(1)))
        .layer(TraceLayer::new_for_http().on_failure(()))
        .merge(crate::assets::router())
        .with_state(console.clone());
    Router::new().fallback_service(routed).layer(middleware::from_fn_with_state(console, site::enter))
}

/// Whether the console itself works. Its clusters have no say in that.
async fn healthz(State(console): App) -> Result<&'static str> {
    crate::store::users::has_admin(&mut *console.db.read().await?).await?;
    Ok("ok\n")
}
